package planview

import (
	"strings"
	"sync/atomic"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/plan"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

func (v *View) draft(objective string, earlier []plan.Turn) {
	jobs.Start(v.env.Jobs, &v.slot, "Drafting", func(job *jobs.Job) (*workbench.Plan, error) {
		// A model may send faster than the window paints, so only the latest text is shown.
		var latest atomic.Pointer[string]
		stream := func(soFar string) {
			alreadyPosted := latest.Swap(&soFar) != nil
			if !alreadyPosted {
				job.Post(func() { v.say(tail(*latest.Swap(nil), 600), kit.Muted) })
			}
		}
		request := workbench.PlanRequest{Objective: objective, Earlier: earlier, OnText: stream, Approve: v.env.Approver(job)}
		return v.env.Conn.Plan(job, request)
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
	v.showWaiting()
}

func tail(text string, limit int) string {
	return text[len(texts.Head(text, max(0, len(text)-limit))):]
}

func (v *View) show(drafted *workbench.Plan) {
	v.credit.Set("Drafted by: " + drafted.DraftedBy + ". " + strings.TrimSuffix(drafted.Grounding, ".") + ".")
	kit.SetVisible(v.sent, drafted.Sent != "")
	kit.SetVisible(v.setUp, drafted.Sent == "" && drafted.Outcome != plan.Drafted)
	v.followUp.SetText("")
	v.footer.Show()
	if drafted.Outcome != plan.Drafted {
		v.followUp.SetPlaceHolder("Answer here, and press Enter")
		v.say(strings.TrimSpace(drafted.Rationale+" "+drafted.Question), kit.Amber)
		v.offer(drafted)
		v.env.Say("No statement yet. Nothing has run.")
		return
	}
	v.followUp.SetPlaceHolder("Refine the draft, and press Enter")
	v.draftArea.Show()
	v.editor.Drafted = true
	cursor := len(drafted.Statement)
	if cursor > 300 {
		cursor = 0 // the command and its key come first
	}
	v.editor.SetAt(drafted.Statement, cursor)
	v.editor.ShowReview(drafted.Review, drafted.Grounded) // against the reading that the draft was made from
	v.explain()
	v.env.Say("Drafted. Nothing has run.")
}

// explain gives the drafter's reason, for as long as that is about the text in the box.
func (v *View) explain() {
	if !v.draftArea.Visible() {
		return
	}
	text, ink := v.lastDraft().Rationale, kit.Ink
	if text != "" && v.edited() {
		text, ink = "You have edited the draft.", kit.Muted
	}
	if text != v.reason.Text() {
		v.say(text, ink)
	}
}
