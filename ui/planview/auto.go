package planview

import (
	"fmt"
	"strings"

	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/plan/auto"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// ask runs AUTO, and shows each step as it ends.
func (v *View) ask(objective string) {
	jobs.Start(v.env.Jobs, &v.slot, "The model is working", func(job *jobs.Job) (*auto.Report, error) {
		return v.env.Conn.Auto(job, workbench.AutoRequest{Objective: objective, Approve: v.env.Approver(job),
			OnStep: func(step auto.Step) { job.Post(func() { v.addStep(step) }) }})
	}, func(report *auto.Report, err error) {
		if err != nil {
			v.fail(err)
			return
		}
		v.env.Say("AUTO ended: " + string(report.Outcome) + ". " + report.Used.String())
		if report.Outcome != auto.Answered {
			v.say(report.Answer, kit.Amber)
			return
		}
		open := func() { v.env.ShowText("Answer", nil, report.Answer) }
		v.steps.Add(kit.Pad(2, 0, container.NewHBox(kit.NewQuiet("Open the whole answer", theme.DocumentIcon(), open))))
		v.say(report.Answer+"\nUsed: "+report.Used.String(), kit.Ink)
	})
	v.showWaiting()
}

func (v *View) addStep(step auto.Step) {
	var failure error
	if step.Result == nil {
		failure = providers.Errorf(providers.CodeStatement, "%s", workbench.StepOutcome(step))
	}
	show := func() { v.host.ShowResult(v.env.Conn.RowsDocument(step.SQL, step.Result), failure) }
	outcome := kit.NewQuiet(texts.Escape(texts.Shorten(workbench.StepOutcome(step), 30)), nil, show)
	line := fmt.Sprintf("%d. %s", len(v.steps.Objects)+1, strings.Join(strings.Fields(step.SQL), " "))
	v.steps.Add(kit.Beside(kit.NewLine(line, kit.Mono, kit.Ink), outcome))
	v.say("Used so far: "+step.Used.String(), kit.Muted)
	show()
}
