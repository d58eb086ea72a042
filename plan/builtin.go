package plan

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"keyplan/internal/texts"
	"keyplan/plan/internal/grammar"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// Builtin returns the drafter that needs no model, account or network. It drafts
// only what it can account for word by word, and otherwise asks.
func Builtin() Drafter { return builtin{} }

type builtin struct{}

func (builtin) Name() string { return "built-in" }

func (builtin) draft(_ context.Context, request Request) (*Draft, error) {
	return request.builtinDraft(), nil
}

func (r Request) builtinDraft() *Draft {
	typed, likeness := r.asTyped()
	if likeness == grammar.Surely && len(typed.Review.Findings) == 0 {
		return typed
	}
	reading := r.database().Read(r.objectives()...)
	if reading.Question == "" {
		return r.checked(reading.Statement, reading.Why)
	}
	// A pattern where a key belongs is answered better by the question than by a finding.
	if likeness != grammar.Prose && !slices.ContainsFunc(typed.Review.Findings, func(f providers.Finding) bool {
		return f.Code == providers.WildcardKey
	}) {
		return typed
	}
	draft := &Draft{Outcome: NoStatement, Question: reading.Question}
	for _, choice := range reading.Choices {
		if len(choice.Ignored) > 0 {
			choice.Why += ` It ignores "` + texts.Escape(strings.Join(choice.Ignored, `", "`)) + `".`
		}
		if review := r.checked(choice.Statement, "").Review; review.Statement.Problem == nil {
			draft.Choices = append(draft.Choices, Choice{choice.Statement, choice.Why, choice.Ignored, review})
		}
	}
	return draft
}

// Settled reports whether a partial reading is enough for an objective, since that is a statement
// or gives a whole name.
func Settled(request Request) bool {
	typed, likeness := request.asTyped()
	return (likeness == grammar.Surely && len(typed.Review.Findings) == 0) ||
		request.database().Read(request.objectives()...).Exact
}

// MissingWord returns a lower-case word of the objective to look for in the names that a partial
// reading lacks, or "".
func MissingWord(request Request) string {
	return request.database().MissingWord(request.objectives()...)
}

// NamedTables returns the tables whose values could bear on the objective.
func NamedTables(request Request) []*inventory.Group {
	return request.database().NamedTables(request.objectives()...)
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
	likeness := r.database().Typed(draft.Statement, draft.Review.Statement)
	// SQL on a table may have a command of its own.
	if keyquery.Of(draft.Review.Statement) != nil && draft.Statement != clean(r.Objective) {
		likeness = grammar.Plausibly
	}
	return draft, likeness
}

func (r Request) database() grammar.Database {
	return grammar.Database{Inventory: r.Inventory, Keyed: r.Engine.Capabilities.TablesAreDerivedGroupings,
		Compose: r.Dialect.Compose, Now: cmp.Or(r.Now, time.Now()).UTC()}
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
