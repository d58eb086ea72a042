package ui

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/widget"

	"keyplan/internal/workbench"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// asker puts the gate's questions on behalf of a job.
func (a *App) asker(job *jobs.Job) workbench.Asker {
	return func(_ context.Context, question *workbench.Question) (workbench.Answer, error) {
		return jobs.Ask(job, func(reply func(workbench.Answer)) func() { return a.showGate(question, reply).Close })
	}
}

func dangerButton(label string, tapped func()) *kit.Button {
	button := kit.NewButton(label, nil, tapped)
	button.Importance = widget.DangerImportance
	return button
}

// showGate shows what a write would do. Cancel has the focus, so that a stray
// Enter or Space loses nothing.
func (a *App) showGate(question *workbench.Question, reply func(workbench.Answer)) *kit.Dialog {
	dialog := &kit.Dialog{Title: question.Title, Width: 50, OnDismiss: func() { reply(workbench.Answer{}) }}
	where := prose(question.Where)
	if question.Production {
		where = kit.NewProse(question.Where, kit.Bold, kit.Red)
	}
	body := container.NewVBox(where, kit.Pad(0, 4, kit.Fill(kit.Surface, 6, a.quotation(question.What))), prose(strings.Join(question.Reasons, " ")))
	for _, finding := range question.Findings {
		body.Add(kit.NewProse(finding.Message, kit.Body, kit.Amber))
	}
	body.Add(prose(question.Affected))
	if len(question.Keys) > 0 {
		body.Add(kit.Pad(0, 4, changeList(question.Keys)))
	}
	if question.Undoable {
		body.Add(note(question.Undo))
	} else {
		body.Add(kit.NewProse(question.Undo, kit.Body, kit.Amber))
	}

	name := kit.NewEntry("")
	run := dangerButton(question.Verb, func() {
		dialog.Close()
		reply(workbench.Answer{Yes: true, Name: name.Text})
	})
	if question.Name != "" {
		run.Disable()
		name.OnChanged = func(typed string) { run.SetEnabled(typed == question.Name) }
		body.Add(prose(question.NamePrompt))
		body.Add(kit.Pad(0, 4, name))
	}
	dialog.Body, dialog.Buttons = body, []*kit.Button{run}
	return a.dialogs.Show(dialog)
}

// quotation shows a statement. A long one scrolls, so that what it would change stays in view.
func (a *App) quotation(text string) fyne.CanvasObject {
	if len(text) <= 300 && strings.Count(text, "\n") < 6 {
		return kit.NewProse(text, kit.Mono, kit.Ink)
	}
	lines := newTextView(a.jobs)
	lines.showPlain(text)
	return kit.Pad(4, 0, kit.Sized(0, 9, lines.rows))
}

// changeLine is one line of the list of keys that would change.
type changeLine struct {
	label, text, detail string
	ink                 fyne.ThemeColorName
}

// changeList shows each key, and under it the old and the new value.
func changeList(changes []workbench.ChangedKey) fyne.CanvasObject {
	var lines []changeLine
	for _, change := range changes {
		lines = append(lines, changeLine{text: change.Name, detail: change.Facts, ink: kit.Ink})
		if change.Before != "" {
			lines = append(lines, changeLine{label: "before", text: change.Before, ink: kit.Red})
		}
		if change.After != "" {
			lines = append(lines, changeLine{label: "after", text: change.After, ink: kit.Green})
		}
	}
	rows := kit.NewRows(func(p *kit.Painter, row int, _, y, height float32) {
		line, left, fit := lines[row], float32(0), kit.Mono.FitMiddle
		if line.label != "" {
			p.Text(kit.Em(), y, height, line.label, kit.Caption, kit.Muted)
			left, fit = 4.6*kit.Em(), kit.Mono.Fit
		}
		right := p.TextBefore(p.Size.Width-10, y, height, line.detail, kit.Caption, kit.Muted)
		p.Text(left, y, height, fit(line.text, right-left-8), kit.Mono, line.ink)
	})
	rows.Dense = true
	rows.Reset(len(lines), -1)
	return kit.Card(kit.Sized(0, 1.42*float32(min(len(lines), 9)), rows))
}

// approver asks, on behalf of a job, before something first goes to a model.
func (a *App) approver(job *jobs.Job) workbench.Approver {
	return func(_ context.Context, disclosure workbench.Disclosure) (bool, error) {
		return jobs.Ask(job, func(reply func(bool)) func() {
			explanation := prose(disclosure.Explanation + "\nEndpoint: " + disclosure.Endpoint)
			dialog := &kit.Dialog{Title: "Send rows to the model?", Width: 42, Body: explanation}
			if disclosure.Request != "" {
				dialog, _ = a.textDialog("Send this to the model?", explanation, func() string { return disclosure.Request })
			}
			dialog.Dismiss, dialog.OnDismiss = "Cancel", func() { reply(false) }
			dialog.Buttons = []*kit.Button{kit.NewPrimary("Send", nil, func() {
				dialog.Close()
				reply(true)
			})}
			return a.dialogs.Show(dialog).Close
		})
	}
}

// confirm asks before a loss that is no write. Writes have the gate.
func (a *App) confirm(title, message, verb string, then func()) {
	dialog := &kit.Dialog{Title: title, Width: 36, Body: prose(message)}
	dialog.Buttons = []*kit.Button{dangerButton(verb, func() {
		dialog.Close()
		then()
	})}
	a.dialogs.Show(dialog)
}
