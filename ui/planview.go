package ui

import (
	"fmt"
	"strings"
	"sync/atomic"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/plan"
	"keyplan/plan/auto"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// The modes of the plan view.
const (
	planMode = "PLAN"
	autoMode = "AUTO"
)

// planView turns an objective into a draft, or in AUTO into an answer.
type planView struct {
	tab  *tab
	root fyne.CanvasObject
	slot jobs.Slot

	objective, followUp *kit.Entry
	mode                *kit.Select
	start, sent, setUp  *kit.Button
	editor              *editor
	hint, reason        *kit.Prose
	credit              *kit.Line
	problem             *kit.Banner
	scroll              *container.Scroll
	body                *fyne.Container
	draftArea, footer   *fyne.Container
	steps               *fyne.Container

	// turns are the objective and its follow-ups, with what each gave.
	turns []plan.Turn
}

func newPlanView(t *tab) *planView {
	v := &planView{tab: t, objective: kit.NewEntry("What do you want to do?"), followUp: kit.NewEntry(""), mode: kit.NewSelect([]string{planMode, autoMode}, planMode),
		hint: note(""), reason: prose(""), credit: kit.NewLine("", kit.Caption, kit.Muted), problem: kit.NewBanner(kit.ErrorTint, 6), steps: kit.Column()}
	v.editor = newEditor(t, workbench.Shared, "", 2)
	v.editor.drafted, v.editor.box.MostRows = true, 6
	v.editor.onChanged = v.explain
	v.start = kit.NewButton("Draft", nil, v.submit)
	v.objective.OnSubmitted = func(string) { v.submit() }
	v.objective.OnOverflow = func(text string) { v.fail(plan.CheckObjective(text)) }
	v.followUp.OnSubmitted = func(text string) { v.draft(text, v.turns) }
	v.mode.OnChanged = func(mode string) {
		v.start.SetText(map[string]string{planMode: "Draft", autoMode: "Ask"}[mode])
		v.slot.Drop()
		v.clear()
	}
	v.setUp = kit.NewQuiet("Set up a model…", nil, t.app.showModelDialog)
	v.sent = kit.NewQuiet("What was sent", nil, func() {
		dialog, _ := t.app.textDialog("What was sent", nil, func() string { return v.turns[len(v.turns)-1].Draft.Sent })
		t.app.dialogs.Show(dialog)
	})

	run := kit.NewPrimary("Run   "+runKeys, theme.MediaPlayIcon(), func() { t.run(v.editor) })
	v.draftArea = kit.Hidden(kit.Column(kit.Beside(v.editor.box, kit.Column(run)), v.editor.verdict, v.editor.findings.root))
	v.footer = kit.Hidden(kit.Column(v.credit, kit.Pad(2, 0, kit.Beside(v.followUp, v.sent, v.setUp))))
	v.body = kit.Column(v.hint, v.problem.Container, v.draftArea, v.reason, v.steps, v.footer)
	v.scroll = container.NewVScroll(kit.Pad(0, 10, v.body))
	v.root = kit.Frame(kit.Pad(8, 10, kit.Beside(v.objective, kit.Sized(6, 0, v.start), v.mode)), v.scroll, nil)
	v.refreshHint()
	return v
}

// refreshHint explains the empty view, with an example from the database itself.
func (v *planView) refreshHint() {
	if v.slot.Busy() || v.footer.Visible() || v.reason.Visible() || v.problem.Visible() {
		v.hint.Set("")
		return
	}
	if v.mode.Selected == autoMode {
		v.hint.Set("In AUTO a model answers your question by running read-only queries of its own, within a budget. The rows are sent to the model.")
		return
	}
	example, drafter := "", "The built-in drafter is at work, so nothing leaves this machine."
	if inventory := v.tab.conn.Inventory(); inventory != nil && len(inventory.Groups) > 0 {
		group := inventory.Groups[0]
		if example = fmt.Sprintf(", such as “show all %s”", group.Name); group.Prefix != "" {
			example = fmt.Sprintf(", such as “list every entry under the %s prefix”", texts.Shorten(strings.TrimSuffix(group.Prefix, ":"), 40))
		}
	}
	if config, ok := v.tab.app.bench.Model(); ok {
		drafter = config.Model + " drafts, at " + config.Endpoint() + "."
	}
	v.hint.Set("Say it in plain words" + example + ". You get one command, checked against what is really here. Nothing runs until you press Run.\n" + drafter)
}

// edited reports whether the user has changed the draft.
func (v *planView) edited() bool {
	return v.draftArea.Visible() && v.editor.text() != v.turns[len(v.turns)-1].Draft.Statement
}

func (v *planView) clear() {
	v.tab.fold(false)
	v.draftArea.Hide()
	v.footer.Hide()
	v.steps.RemoveAll()
	v.problem.Set("")
	v.say("", kit.Ink)
}

func (v *planView) say(text string, ink fyne.ThemeColorName) {
	v.reason.SetInked(text, ink)
	v.refreshHint()
	v.body.Refresh()
}

func (v *planView) fail(err error) {
	if err != nil {
		v.tab.fold(false)
		v.problem.Set(workbench.Message(err))
		v.say("", kit.Ink)
	}
}

func (v *planView) submit() {
	if v.mode.Selected == autoMode {
		v.ask()
	} else {
		v.draft(v.objective.Text, nil)
	}
}

func (v *planView) draft(objective string, earlier []plan.Turn) {
	t := v.tab
	jobs.Start(t.jobs, &v.slot, "Drafting", func(job *jobs.Job) (*workbench.Plan, error) {
		// A model may send faster than the window paints, so only the latest text is shown.
		var latest atomic.Pointer[string]
		stream := func(soFar string) {
			if latest.Swap(&soFar) == nil {
				job.Post(func() { v.say(tail(*latest.Swap(nil), 600), kit.Muted) })
			}
		}
		return t.conn.Plan(job, workbench.PlanRequest{Objective: objective, Earlier: earlier, OnText: stream, Approve: t.app.approver(job)})
	}, func(drafted *workbench.Plan, err error) {
		if err != nil {
			// The follow-up stays in its box, like the objective.
			kit.SetVisible(v.footer, earlier != nil)
			v.fail(err)
			return
		}
		v.turns = append(earlier, plan.Turn{Objective: objective, Draft: drafted.Draft})
		v.show(drafted)
	})
	// The last draft goes at once, so that Run can never take it for the new one.
	v.clear()
	v.sayWaiting()
}

func tail(text string, limit int) string {
	return text[len(texts.Head(text, max(0, len(text)-limit))):]
}

func (v *planView) show(drafted *workbench.Plan) {
	v.credit.Set("Drafted by: " + drafted.DraftedBy + ". " + strings.TrimSuffix(drafted.Grounding, ".") + ".")
	kit.SetVisible(v.sent, drafted.Sent != "")
	kit.SetVisible(v.setUp, drafted.Sent == "" && drafted.Outcome != plan.Drafted)
	v.followUp.SetText("")
	v.footer.Show()
	if drafted.Outcome != plan.Drafted {
		v.followUp.SetPlaceHolder("Answer here, and press Enter")
		v.say("No statement. "+strings.TrimSpace(drafted.Rationale+" "+drafted.Question), kit.Amber)
		return
	}
	v.followUp.SetPlaceHolder("Refine the draft, and press Enter")
	v.draftArea.Show()
	v.editor.set(drafted.Statement)
	if v.editor.held == "" && len(drafted.Statement) > 300 {
		v.editor.box.Replace(drafted.Statement, 0) // the command and its key come first
	}
	v.editor.checking.Drop() // the draft comes checked, against the reading that it was made from
	v.editor.showReview(drafted.Review, drafted.Grounded)
	v.explain()
	v.tab.say("Drafted. Nothing has run.")
}

// explain gives the drafter's reason, for as long as that is about the text in the box.
func (v *planView) explain() {
	if !v.draftArea.Visible() {
		return
	}
	text, ink := "Why: "+v.turns[len(v.turns)-1].Draft.Rationale, kit.Ink
	if v.edited() {
		text, ink = "You have edited the draft.", kit.Muted
	}
	if text != v.reason.Text() {
		v.say(text, ink)
	}
}

// ask runs AUTO, and shows each step as it ends.
func (v *planView) ask() {
	t, objective := v.tab, v.objective.Text
	jobs.Start(t.jobs, &v.slot, "The model is working", func(job *jobs.Job) (*auto.Report, error) {
		return t.conn.Auto(job, workbench.AutoRequest{Objective: objective, Approve: t.app.approver(job),
			OnStep: func(step auto.Step) { job.Post(func() { v.addStep(step) }) }})
	}, func(report *auto.Report, err error) {
		if err != nil {
			v.fail(err)
			return
		}
		t.say("AUTO ended: " + string(report.Outcome) + ". " + report.Used.String())
		if report.Outcome != auto.Answered {
			v.say(string(report.Outcome)+": "+report.Answer, kit.Amber)
			return
		}
		v.steps.Add(kit.Pad(2, 0, container.NewHBox(kit.NewQuiet("Open the whole answer", theme.DocumentIcon(), func() {
			dialog, _ := t.app.textDialog("Answer", nil, func() string { return report.Answer })
			t.app.dialogs.Show(dialog)
		}))))
		v.say(report.Answer+"\nUsed: "+report.Used.String(), kit.Ink)
	})
	v.clear()
	v.sayWaiting()
}

func (v *planView) sayWaiting() {
	if config, ok := v.tab.app.bench.Model(); ok {
		v.say("Waiting for "+config.Model+"… Esc stops.", kit.Muted)
	}
}

func (v *planView) addStep(step auto.Step) {
	show := func() {
		if step.Result != nil {
			v.tab.results.showRows(step.SQL, step.Result, nil)
		} else {
			v.tab.results.showRows(step.SQL, nil, providers.Errorf(providers.CodeStatement, "%s", workbench.StepOutcome(step)))
		}
	}
	outcome := kit.NewQuiet(texts.Escape(texts.Shorten(workbench.StepOutcome(step), 30)), nil, show)
	v.steps.Add(kit.Beside(kit.NewLine(fmt.Sprintf("%d. %s", len(v.steps.Objects)+1, strings.Join(strings.Fields(step.SQL), " ")), kit.Mono, kit.Ink), outcome))
	v.say("Used so far: "+step.Used.String(), kit.Muted)
	show()
}
