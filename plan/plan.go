// Package plan turns an objective and an inventory into one checked statement, or
// into one question. It runs nothing: no function here is given a provider.
package plan

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/tokenizer"
)

// Limits of one plan.
const (
	// MaxObjective is in characters.
	MaxObjective = 4000
	// TimeLimit covers a model's draft and its repair turn together.
	TimeLimit = 90 * time.Second
)

// Request is what a drafter works from.
type Request struct {
	Objective string
	Engine    *providers.Engine
	Dialect   providers.Dialect
	// Inventory is nil for an ungrounded run.
	Inventory *inventory.Inventory
	// Earlier, when set, makes Objective a follow-up that answers the last question
	// or refines the last draft.
	Earlier []Turn
	// Now, if set, stands in for the clock, from which the built-in drafter counts "yesterday".
	Now time.Time
	// OnText, if not nil, is given a model's reply as it grows. It starts again
	// from nothing in the repair turn.
	OnText func(soFar string)
}

// Turn is an objective and what came of it.
type Turn struct {
	Objective string
	Draft     *Draft
}

// Outcome is how a plan ended.
type Outcome string

// The outcomes.
const (
	// Drafted has a statement, even if findings are left.
	Drafted     Outcome = "statement"
	NoStatement Outcome = "no-statement"
	// Unanswered is a model's reply that holds neither a statement nor a refusal.
	Unanswered Outcome = "unanswered"
)

// Draft is the result of a plan.
type Draft struct {
	Outcome   Outcome
	Statement string
	// Rationale is the reason for the statement, or why a reply is Unanswered.
	Rationale string
	// Question, with NoStatement, says what is missing and asks one question.
	Question string
	// Choices, with NoStatement, are up to [MaxChoices] statements that may be meant, best first.
	Choices []Choice
	// Review is set with a statement.
	Review    providers.Review
	Grounded  bool
	DraftedBy string
	// Sent is the text of every request to a model, and "" for the built-in drafter.
	Sent string
}

// MaxChoices is how many choices a draft offers.
const MaxChoices = 3

// Choice is a checked statement that an objective may mean.
type Choice struct {
	Statement string
	// Rationale is its meaning in words, and names what it ignores.
	Rationale string
	// Ignored are the objective's words that it does not account for.
	Ignored []string
	Review  providers.Review
}

// Pick returns the draft that the choice at i, counted from 0, becomes.
func (d *Draft) Pick(i int) *Draft {
	choice := d.Choices[i]
	return &Draft{Outcome: Drafted, Statement: choice.Statement, Rationale: choice.Rationale, Review: choice.Review,
		Grounded: d.Grounded, DraftedBy: d.DraftedBy}
}

// Drafter is [Builtin] or [WithModel].
type Drafter interface {
	// Name is fit to show: "built-in", or the model's name.
	Name() string
	draft(ctx context.Context, request Request) (*Draft, error)
}

// Make drafts a statement and checks it.
func Make(ctx context.Context, drafter Drafter, request Request) (*Draft, error) {
	if err := CheckObjective(request.Objective); err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, providers.Errorf(providers.CodeStopped, "Stopped before anything was drafted.")
	}
	ctx, cancel := context.WithTimeout(ctx, TimeLimit)
	defer cancel()
	draft, err := drafter.draft(ctx, request)
	if err != nil {
		return nil, err
	}
	draft.Grounded, draft.DraftedBy = request.Inventory != nil, drafter.Name()
	return draft, nil
}

// CheckObjective refuses an objective that is empty or over [MaxObjective].
func CheckObjective(objective string) error {
	switch length := utf8.RuneCountInString(clean(objective)); {
	case length == 0:
		return providers.Errorf(providers.CodeInvalid, "The objective is empty. Say what you want to do, such as \"list every user\".")
	case length > MaxObjective:
		return providers.Errorf(providers.CodeTooLarge, "The objective has %d characters, over the limit of 4,000. Shorten it, or type a long value in the console.", length)
	}
	return nil
}

func clean(objective string) string { return strings.TrimSpace(tokenizer.CleanBuffer(objective)) }

// checked returns the draft of a statement, with its findings.
func (r Request) checked(statement, rationale string) *Draft {
	draft := &Draft{Outcome: Drafted, Statement: statement, Rationale: rationale, Review: providers.ReviewFirst(r.Dialect,
		statement, r.Inventory)}
	draft.Review.Findings = append(draft.Review.Findings, ValueFindings(draft.Review.Statement, r.Inventory)...)
	if draft.Review.Rest > 0 {
		draft.flagSeveral()
	}
	return draft
}

// flagSeveral records that more than one statement was offered, unless the
// check has said so.
func (d *Draft) flagSeveral() {
	for _, finding := range d.Review.Findings {
		if finding.Code == providers.NotOneCommand {
			return
		}
	}
	d.Review.Findings = append(d.Review.Findings, providers.Finding{Code: providers.NotOneCommand,
		Message: "More than one statement was drafted, and Run takes only the first. Check that it does the whole job."})
}
