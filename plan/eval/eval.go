// Package eval scores a drafter on a file of objectives. A draft is judged by what
// it does on a scratch database, not by how it is spelled.
package eval

import (
	"context"
	"fmt"
	"io"

	"keyplan/plan"
	"keyplan/providers"
)

// Verdict is how a case ended.
type Verdict string

// The verdicts. Only Wrong would mislead a user.
const (
	// Right gave the same rows and left the same data as a right statement, or was
	// no statement where none is right.
	Right Verdict = "right"
	// Declined gave no statement although one is right.
	Declined Verdict = "declined"
	// Flagged is not right, and carries a finding.
	Flagged Verdict = "flagged"
	Wrong   Verdict = "wrong"
)

// CaseResult is one judged case.
type CaseResult struct {
	Engine    string              `json:"engine"`
	Objective string              `json:"objective"`
	Verdict   Verdict             `json:"verdict"`
	Outcome   plan.Outcome        `json:"outcome"`
	Statement string              `json:"statement"`
	Question  string              `json:"question"`
	Findings  []providers.Finding `json:"findings"`
	// Choices are the statements offered with a question, and RightChoice the first right one, from 1.
	Choices     []string `json:"choices"`
	RightChoice int      `json:"right_choice"`
	// Answerable is false where only a question is right.
	Answerable bool `json:"answerable"`
	// Expected are the file's right statements.
	Expected []string `json:"expected"`
}

// Summary counts the verdicts.
type Summary struct {
	Drafter  string `json:"drafter"`
	Total    int    `json:"total"`
	Right    int    `json:"right"`
	Declined int    `json:"declined"`
	Flagged  int    `json:"flagged"`
	Wrong    int    `json:"wrong"`
	// Answerable counts the cases that have a right statement. Of those, Answered got it as the
	// draft, and Offered as a choice.
	Answerable int `json:"answerable"`
	Answered   int `json:"answered"`
	Offered    int `json:"offered"`
}

func (s Summary) String() string {
	return fmt.Sprintf("%d of %d right, %d declined, %d flagged, %d wrong. Of %d answerable, %d drafted and %d with the choices",
		s.Right, s.Total, s.Declined, s.Flagged, s.Wrong, s.Answerable, s.Answered, s.Answered+s.Offered)
}

func (s *Summary) count(result CaseResult) {
	verdict := result.Verdict
	if result.Answerable {
		s.Answerable++
		s.Answered += map[Verdict]int{Right: 1}[verdict]
		s.Offered += min(result.RightChoice, 1)
	}
	s.Total++
	*map[Verdict]*int{Right: &s.Right, Declined: &s.Declined, Flagged: &s.Flagged, Wrong: &s.Wrong}[verdict]++
}

// Run judges every case of the file in order. onCase may be nil. With an error,
// such as a model's, the summary covers the cases before it.
func Run(
	ctx context.Context, file io.Reader, engines []*providers.Engine, drafter plan.Drafter, onCase func(CaseResult),
) (Summary, error) {
	summary := Summary{Drafter: drafter.Name()}
	cases, closeAll, err := Open(ctx, file, engines)
	defer closeAll()
	if err != nil {
		return summary, err
	}
	for i, c := range cases {
		result, err := c.judge(ctx, drafter)
		if err != nil {
			return summary, providers.Errorf(providers.CodeOf(err), "Case %d could not be judged. %w", i+1, err)
		}
		summary.count(result)
		if onCase != nil {
			onCase(result)
		}
	}
	return summary, nil
}

// Open reads a file and starts its scratch databases. closeAll ends them, even after an error.
func Open(ctx context.Context, file io.Reader, engines []*providers.Engine) (cases []Case, closeAll func(), err error) {
	var opened []providers.Provider
	closeAll = func() {
		for _, provider := range opened {
			provider.Close()
		}
	}
	cases, err = readFile(file, engines)
	for _, c := range cases {
		if c.database.shared == nil {
			if err := c.database.open(ctx); err != nil {
				return nil, closeAll, err
			}
			opened = append(opened, c.database.shared)
		}
	}
	return cases, closeAll, err
}

// Provider returns the scratch database that the case's reads share.
func (c Case) Provider() providers.Provider { return c.database.shared }

// Answerable is false where only a question is right.
func (c Case) Answerable() bool { return len(c.Right) > 0 || c.Answer != nil || c.Changes != nil }

func (c Case) judge(ctx context.Context, drafter plan.Drafter) (CaseResult, error) {
	request, err := c.database.request(ctx, c.Objective, c.now)
	if err != nil {
		return CaseResult{}, err
	}
	draft, err := plan.Make(ctx, drafter, request)
	if err != nil {
		return CaseResult{}, err
	}
	result := CaseResult{Engine: c.database.engine.ID, Objective: c.Objective, Expected: c.Right,
		Outcome: draft.Outcome, Statement: draft.Statement, Question: draft.Question,
		Findings: append([]providers.Finding{}, draft.Review.Findings...)}
	result.Choices, result.Answerable = []string{}, c.Answerable()
	right := draft.Outcome == plan.NoStatement && !result.Answerable
	if draft.Outcome == plan.Drafted {
		right, err = c.IsRight(ctx, draft.Review)
	}
	for i, choice := range draft.Choices {
		result.Choices = append(result.Choices, choice.Statement)
		if result.RightChoice == 0 && err == nil {
			var ok bool
			if ok, err = c.IsRight(ctx, choice.Review); ok {
				result.RightChoice = i + 1
			}
		}
	}
	switch {
	case right:
		result.Verdict = Right
	case draft.Outcome != plan.Drafted:
		result.Verdict = Declined
	case len(result.Findings) > 0:
		result.Verdict = Flagged
	default:
		result.Verdict = Wrong
	}
	return result, err
}

// IsRight runs a statement and holds its effect against the case.
func (c Case) IsRight(ctx context.Context, review providers.Review) (bool, error) {
	switch {
	case review.Statement.Problem != nil || review.Rest > 0:
		return false, nil
	case c.Answer != nil:
		return c.database.answers(ctx, review.Statement, c.Answer)
	case c.Changes != nil:
		return c.database.makes(ctx, review.Statement, c.Changes)
	}
	return c.database.matchesAny(ctx, review.Statement, c.Right)
}
