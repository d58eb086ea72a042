package workbench

import (
	"context"
	"errors"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/plan/auto"
	"keyplan/providers"
)

// Message returns an error as a sentence for the user. A URL that was given in place of a path loses its password.
func Message(err error) string {
	text := texts.HideURLs(err.Error())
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
