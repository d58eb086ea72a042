package plan

import (
	"context"
	"fmt"
	"slices"

	"keyplan/plan/internal/grammar"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Builtin returns the drafter that needs no model, account or network. It drafts
// only what it can account for word by word, and otherwise asks.
func Builtin() Drafter { return builtin{} }

type builtin struct{}

func (builtin) Name() string { return "built-in" }

func (builtin) draft(_ context.Context, request Request) (*Draft, error) {
	return request.builtinDraft(), nil
}

func (request Request) builtinDraft() *Draft {
	typed, likeness := request.asTyped()
	if likeness == grammar.Surely && len(typed.Review.Findings) == 0 {
		return typed
	}
	reading := request.database().Read(request.objectives()...)
	if reading.Question == "" {
		statement, err := request.Dialect.Compose(reading.Intent)
		if err == nil {
			return request.checked(statement, reading.Why)
		}
		reading.Question = err.Error() + request.seen(reading.Intent) + " What should be done instead?"
	}
	// A pattern where a key belongs is answered better by the question than by a finding.
	if likeness != grammar.Prose && !slices.ContainsFunc(typed.Review.Findings, func(f providers.Finding) bool {
		return f.Code == providers.WildcardKey
	}) {
		return typed
	}
	return &Draft{Outcome: NoStatement, Question: reading.Question}
}

// seen gives the count that no command can, where the reading has it.
func (r Request) seen(intent providers.Intent) string {
	if intent.Op != providers.OpCountKeys || r.Inventory == nil || !r.Inventory.Complete || r.Inventory.Sampled {
		return ""
	}
	from, to := inventory.Span(r.Inventory.Keys, intent.Prefix)
	return fmt.Sprintf(" The reading holds %d.", to-from)
}

// asTyped takes the objective as a statement, corrected where the check is certain.
func (r Request) asTyped() (*Draft, grammar.Typed) {
	draft := r.checked(clean(r.Objective), "The objective is already a statement, so it is kept as typed.")
	for _, finding := range draft.Review.Findings {
		// Another name is another meaning, and so is a read in place of a write.
		if finding.Fix == "" || finding.Code == providers.UnknownName {
			continue
		}
		fixed := r.checked(finding.Fix, finding.Message)
		if draft.Review.Statement.Problem != nil || fixed.Review.Statement.ReadOnly == draft.Review.Statement.ReadOnly {
			if draft.Review.Statement.Problem == nil &&
				r.database().Typed(draft.Statement, draft.Review.Statement) == grammar.Prose {
				return draft, grammar.Prose
			}
			draft = fixed
		}
		break
	}
	if draft.Review.Statement.Problem != nil || draft.Review.Rest > 0 ||
		slices.ContainsFunc(draft.Review.Findings, func(f providers.Finding) bool {
			return f.Code == providers.UnknownCommand || f.Code == providers.WrongArity
		}) {
		return draft, grammar.Prose
	}
	return draft, r.database().Typed(draft.Statement, draft.Review.Statement)
}

func (r Request) database() grammar.Database {
	return grammar.Database{Inventory: r.Inventory, Keyed: r.Engine.Capabilities.TablesAreDerivedGroupings}
}

// maxFollowUps bounds how far back the built-in drafter reads.
const maxFollowUps = 8

// objectives returns the earlier objectives and then this one.
func (r Request) objectives() []string {
	var all []string
	for _, turn := range r.Earlier[max(0, len(r.Earlier)-maxFollowUps):] {
		all = append(all, clean(turn.Objective))
	}
	return append(all, clean(r.Objective))
}

// NamedKeys returns the few whole keys that the objective spells out or implies, as
// "user 7" does user:7, and that a partial reading leaves open. Look them up and
// merge them with [inventory.Inventory.With] before [Make].
func NamedKeys(request Request) []string {
	if CheckObjective(request.Objective) != nil {
		return nil
	}
	return request.database().NamedKeys(request.objectives()...)
}
