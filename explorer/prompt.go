package explorer

import (
	"regexp"
	"strings"
	"sync"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// sqlForms match the start of a statement in SQL, an end that asks for more, a write
// that may yet get its WHERE, and what is quoted.
var sqlForms = sync.OnceValue(func() (forms struct{ start, dangling, write, quoted *regexp.Regexp }) {
	forms.start = regexp.MustCompile(`(?i)^(select|with|insert|update|delete\s+from|create|alter)\b`)
	forms.dangling = regexp.MustCompile(`(?i)([,=<>+|]|\b(select|from|where|and|or|not|set|by|join|on|as|in|` +
		`into|values|having|limit|like|union))$`)
	forms.write = regexp.MustCompile(`(?i)^(update|delete)\b`)
	forms.quoted = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	return forms
})

// IsComplete reports whether a text is one statement that asks for nothing more, so
// that Enter may run it. An UPDATE or DELETE in SQL needs its WHERE or a semicolon.
func IsComplete(dialect providers.Dialect, text string) bool {
	statements := dialect.Parse(text)
	if len(statements) != 1 {
		return false
	}
	statement, forms := statements[0], sqlForms()
	if statement.Problem != nil && statement.Problem.Code == providers.BadQuoting {
		return false
	}
	if !forms.start.MatchString(statement.Text) || strings.HasSuffix(strings.TrimSpace(text), ";") {
		return true
	}
	bare := strings.ToLower(forms.quoted.ReplaceAllString(statement.Text, "x"))
	return statement.Problem == nil && !forms.dangling.MatchString(bare) &&
		strings.Count(bare, "(") <= strings.Count(bare, ")") &&
		(!forms.write.MatchString(bare) || strings.Contains(bare, "where"))
}

// HelpTopic returns what a text such as "help set" asks about, and false for any other text.
func HelpTopic(text string) (string, bool) {
	text = strings.TrimSpace(text)
	first, topic, _ := strings.Cut(text, " ")
	return strings.Join(strings.Fields(topic), " "), strings.EqualFold(first, "help") && !strings.Contains(text, "\n")
}

// Help lists the syntax of a command, of its subcommands, or else of the commands that start with topic.
func Help(dialect providers.Dialect, topic string) (*providers.Result, error) {
	completer, ok := dialect.(providers.Completer)
	if !ok {
		return nil, providers.Errorf(providers.CodeUnsupported, "Keyplan has no list of this database's statements.")
	}
	result := &providers.Result{Columns: []string{"syntax"}}
	add := func(line string) {
		completion := completer.Complete(line, nil)
		for _, candidate := range completion.Candidates {
			hint := completer.Complete(line[:completion.From]+candidate+" ", nil).Hint
			if hint != "" && hint != completion.Hint {
				result.Rows = append(result.Rows, []providers.Cell{providers.Text(hint)})
			}
		}
	}
	add(topic + " ")
	if own := completer.Complete(topic+" ", nil).Hint; len(result.Rows) == 0 && own != "" {
		result.Rows = [][]providers.Cell{{providers.Text(own)}}
	} else if len(result.Rows) == 0 {
		add(topic)
	}
	if len(result.Rows) == 0 {
		return nil, providers.Errorf(providers.CodeNotFound, "No command starts with %s.", texts.ShortName(topic))
	}
	return result, nil
}
