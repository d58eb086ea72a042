package pane

import (
	"context"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/internal/workbench"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/viewer"
)

// Asker puts the gate's questions on behalf of a job.
func (e *Env) Asker(job *jobs.Job) workbench.Asker {
	return func(_ context.Context, question *workbench.Question) (workbench.Answer, error) {
		return jobs.Ask(job, func(reply func(workbench.Answer)) func() { return e.showGate(question, reply).Close })
	}
}

// showGate shows what would be lost. Cancel has the focus, so that a stray Enter or
// Space loses nothing. A paragraph that the question leaves empty takes no room.
func (e *Env) showGate(question *workbench.Question, reply func(workbench.Answer)) *kit.Dialog {
	dialog := &kit.Dialog{Title: question.Title, Width: 54, OnDismiss: func() { reply(workbench.Answer{}) }}
	where := kit.Note(question.Where)
	if question.Production {
		where = kit.NewProse(question.Where, kit.Bold, kit.Red)
	}
	what := kit.Pad(0, 4, kit.Fill(kit.Surface, 6, e.quotation(question.What)))
	body := container.NewVBox(where, what, kit.Paragraph(strings.Join(question.Reasons, " ")))
	for _, finding := range question.Findings {
		body.Add(kit.NewProse(finding.Message, kit.Body, kit.Amber))
	}
	body.Add(kit.NewProse(question.Affected, kit.Bold, kit.Ink))
	if len(question.Keys) > 0 {
		body.Add(kit.Pad(0, 4, changeList(question.Keys)))
	}
	if question.Undoable {
		body.Add(kit.Note(question.Undo))
	} else {
		body.Add(kit.NewProse(question.Undo, kit.Body, kit.Amber))
	}

	name := kit.NewEntry("")
	run := kit.NewDanger(question.Verb, dialog.Closing(func() { reply(workbench.Answer{Yes: true, Name: name.Text}) }))
	if question.Name != "" {
		run.Disable()
		name.OnChanged = func(typed string) { run.SetEnabled(typed == question.Name) }
		body.Add(kit.Paragraph(question.NamePrompt))
		body.Add(kit.Pad(0, 4, name))
	}
	dialog.Body, dialog.Buttons = body, []*kit.Button{run}
	return e.Dialogs.Show(dialog)
}

// quotation shows a statement. A long one scrolls, so that what it would change stays in view.
func (e *Env) quotation(text string) fyne.CanvasObject {
	if len(text) <= 300 && strings.Count(text, "\n") < 6 {
		return kit.NewProse(text, kit.Mono, kit.Ink)
	}
	lines := viewer.NewText(e.Jobs)
	lines.ShowPlain(text)
	return kit.Pad(4, 0, kit.Sized(0, 9, lines.Rows))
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

// Approver asks, on behalf of a job, before something first goes to a model.
func (e *Env) Approver(job *jobs.Job) workbench.Approver {
	return func(_ context.Context, disclosure workbench.Disclosure) (bool, error) {
		return jobs.Ask(job, func(reply func(bool)) func() {
			explanation := kit.Paragraph(disclosure.Explanation + "\nEndpoint: " + disclosure.Endpoint)
			dialog := &kit.Dialog{Title: "Send rows to the model?", Width: 42, Body: explanation}
			if disclosure.Request != "" {
				dialog, _ = e.TextDialog("Send this to the model?", explanation, disclosure.Request)
			}
			dialog.Dismiss, dialog.OnDismiss = "Cancel", func() { reply(false) }
			dialog.Buttons = []*kit.Button{kit.NewPrimary("Send", nil, dialog.Closing(func() { reply(true) }))}
			return e.Dialogs.Show(dialog).Close
		})
	}
}
