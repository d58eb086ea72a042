package workbench

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/plan/auto"
	"keyplan/providers"
)

// Message returns an error as a sentence for the user.
func Message(err error) string {
	text := err.Error()
	if _, ours := errors.AsType[*providers.Error](err); ours {
		return text
	}
	if errors.Is(err, context.Canceled) {
		return "Stopped."
	}
	if text != "" && 'a' <= text[0] && text[0] <= 'z' {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}

// Where says which connection and database a question is about.
func (q *Question) Where() string {
	where := texts.Name(q.Connection)
	// A connection that was saved without a name has its address and engine for one.
	if q.Connection != q.Status.Address && !strings.HasPrefix(q.Connection, q.Status.Address+" (") {
		where += " (" + texts.Escape(q.Status.Address) + ")"
	}
	if q.Status.Database != "" {
		where += ", database " + texts.Name(q.Status.Database)
	}
	return where
}

// Affected is a sentence on how many keys or rows would change, or "" if that is not known.
func (q *Question) Affected() string {
	if q.Impact == nil || q.Impact.Affected == providers.Unknown {
		return ""
	}
	count := explorer.Count(q.Impact.Affected, "existing "+q.Labels.Item, "existing "+q.Labels.Items)
	fate := " would change"
	if q.removes {
		fate = " would be deleted"
	}
	switch {
	case q.Impact.Affected == 0:
		return "No existing " + q.Labels.Item + " changes."
	case len(q.Impact.Changes) == 0:
		return count + fate + "."
	case q.Impact.Affected > int64(len(q.Impact.Changes)):
		return count + fate + ", among them:"
	}
	return count + fate + ":"
}

// Summary says what a bulk write did. verb is its past tense: "Imported".
func Summary(verb string, result providers.BulkResult) string {
	sentences := []string{fmt.Sprintf("%s %s.", verb, explorer.Keys(result.Done))}
	if result.Skipped > 0 {
		sentences = append(sentences, fmt.Sprintf("Left %s unchanged.", explorer.Count(result.Skipped, "existing key", "existing keys")))
	}
	if result.Expired > 0 {
		sentences = append(sentences, fmt.Sprintf("Left out %s.", explorer.Count(result.Expired, "expired key", "expired keys")))
	}
	return strings.Join(append(sentences, result.Notes...), " ")
}

// DecisionWord says in a word whether a model's statement may run.
func DecisionWord(decision auto.Decision) string {
	if decision.Allowed {
		return "allowed"
	}
	return "refused"
}

// StepOutcome says what came of a model's statement.
func StepOutcome(step auto.Step) string {
	switch {
	case !step.Decision.Allowed:
		return "refused: " + step.Decision.Reason
	case step.Result == nil:
		return "failed: " + step.Failure
	}
	return explorer.RowsOf(step.Result)
}
