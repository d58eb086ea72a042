package mongodb

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
	"keyplan/providers"
)

const hidden = `"***"`

// secretFollows matches the signs of a secret that are not its name: db.auth(), a URL, an escape.
var secretFollows = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`:\\?/\\?/|\\u00|\.auth\s*\(`) })

// broken hides everything after the first sign of a secret, whose end it cannot know.
func broken(text string, code providers.FindingCode, message string) providers.Statement {
	text = strings.TrimRight(text, " \t\r\n")
	shown := text
	if found := secretFollows().FindStringIndex(text); found != nil {
		shown = text[:found[1]]
	}
	for name := range strings.FieldsFuncSeq(shown, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) }) {
		if texts.IsSecretName(name) {
			shown = shown[:strings.Index(shown, name)+len(name)]
			break
		}
	}
	if shown != text {
		shown += " " + hidden
	}
	return providers.Statement{Text: text, Redacted: shown, Problem: &providers.Finding{Code: code, Message: message}}
}

// redact returns valid JSON with its secrets hidden, and the secrets.
func redact(text string) (string, []string) {
	var out strings.Builder
	var secrets []string
	copied, signsIn := 0, gjson.Get(text, "saslStart").Exists() || gjson.Get(text, "saslContinue").Exists()
	walk(gjson.Parse(text), 0, func(key string, value gjson.Result) bool {
		if !isSecret(key, value) && (!signsIn || key != "payload") {
			return true
		}
		out.WriteString(text[copied:value.Index] + hidden)
		copied = value.Index + len(value.Raw)
		// The server's errors may quote any value within.
		walk(value, 0, func(_ string, part gjson.Result) bool {
			if part.Type != gjson.JSON {
				secrets = append(secrets, part.String())
			}
			return true
		})
		return false
	})
	return out.String() + text[copied:], secrets
}

// isSecret reports whether a member is a secret's field, holds one in its text, or compares
// one as in {"$eq": ["$password", "x"]}.
func isSecret(key string, value gjson.Result) bool {
	// These are a projection, an order or a flag.
	if listed("0 1 -1 true false null", value.Raw) {
		return false
	}
	if strings.HasPrefix(key, "$") && value.IsArray() {
		return slices.ContainsFunc(value.Array(), func(operand gjson.Result) bool {
			return strings.HasPrefix(operand.Str, "$") && texts.IsSecretName(operand.Str)
		})
	}
	return texts.IsSecretName(key) || texts.HoldsSecret(value.Str) || texts.HideURLs(value.Str) != value.Str
}

// scrub returns a message of the driver's or the server's fit to show.
func scrub(message string, secrets ...string) string {
	for _, secret := range secrets {
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	return texts.Escape(texts.Shorten(message, 2000))
}
