package explorer

import (
	"strings"

	"keyplan/providers"
	"keyplan/providers/tokenizer"
)

// WithoutSecrets returns an editor's text fit to be stored. Passwords are hidden, in
// comments too. A statement that held one becomes a comment where the dialect has
// those, so that it cannot be run with the stars in place of the password.
func WithoutSecrets(dialect providers.Dialect, text string) string {
	text, mark := tokenizer.CleanBuffer(text), commentMark(dialect)
	var kept strings.Builder
	for line := range strings.Lines(text) {
		if lead, comment, found := strings.Cut(line, mark); found && mark != "" {
			line = lead + mark + hide(dialect, comment, "")
		}
		kept.WriteString(line)
	}
	return hide(dialect, kept.String(), mark)
}

// commentMark returns what starts a line that the dialect skips, or "".
func commentMark(dialect providers.Dialect) string {
	for _, mark := range []string{"#", "--"} {
		if statements := dialect.Parse(mark + " comment\nword"); len(statements) == 1 && statements[0].Line == 2 {
			return mark
		}
	}
	return ""
}

// hide puts mark before each line of a statement that it changes.
func hide(dialect providers.Dialect, text, mark string) string {
	var kept strings.Builder
	line := 1
	for _, statement := range dialect.Parse(text) {
		// A comment above may hold the same words.
		for ; line < statement.Line; line++ {
			before, after, _ := strings.Cut(text, "\n")
			kept.WriteString(before + "\n")
			text = after
		}
		before, after, found := strings.Cut(text, statement.Text)
		if !found {
			return kept.String() // what cannot be placed cannot be vouched for
		}
		hidden := statement.Redacted
		if hidden != statement.Text && mark != "" {
			hidden = mark + " " + strings.ReplaceAll(hidden, "\n", "\n"+mark+" ")
		}
		kept.WriteString(before + hidden)
		text, line = after, line+strings.Count(before+statement.Text, "\n")
	}
	return kept.String() + text
}
