package planview

import (
	"strconv"
	"strings"

	"keyplan/internal/workbench"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// offer lists the statements that an objective may mean. The first gets the keyboard, where
// a digit picks one and any other letter starts an answer.
func (v *View) offer(asked *workbench.Plan) {
	typed := func(r rune) {
		if at := int(r - '1'); at >= 0 && at < len(asked.Choices) {
			v.pick(asked, at)
			return
		}
		v.env.Focus(v.followUp)
		v.followUp.TypedRune(r)
	}
	for i, choice := range asked.Choices {
		number, ink := strconv.Itoa(i+1), kit.Muted
		statement := strings.Join(strings.Fields(choice.Statement), " ")
		if !choice.Review.Statement.ReadOnly {
			ink = kit.Amber
		}
		words := kit.Column(kit.Paragraph(choice.Rationale), kit.NewLine(statement, kit.Mono, ink))
		card := kit.NewCard(number, kit.Across(kit.NewWord(number, kit.Bold, kit.Accent), words, nil),
			func() { v.pick(asked, i) })
		card.Button.OnRune = typed
		v.steps.Add(kit.Pad(2, 2, card.Container))
		if i == 0 {
			defer v.env.Focus(card.Button)
		}
	}
}

func (v *View) pick(asked *workbench.Plan, at int) {
	pick := func(*jobs.Job) (*workbench.Plan, error) { return v.env.Conn.Pick(asked, at), nil }
	jobs.Start(v.env.Jobs, &v.slot, "", pick, func(picked *workbench.Plan, err error) {
		if err == nil {
			v.turns[len(v.turns)-1].Draft = picked.Draft
			v.clear()
			v.show(picked)
			v.env.Focus(v.Objective)
		}
	})
}
