package relational

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"keyplan/internal/texts"
)

// hidden stands in for a secret.
const hidden = "'***'"

// embeddedSecret matches a string or comment that carries a secret: a connection
// string, or SQL inside a DO block.
var embeddedSecret = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:password|passwd|pwd|secret|_token|_key)["']?\s*(?:=|:\s*")|password\s+(?:e?'|\$|%L)|\bsecret\b[\s\w]*\(`)
})

var (
	assigns      = WordsOf("= == := => to by (")
	settingVerbs = WordsOf("set pragma attach")
	accounts     = WordsOf("role user group")
)

// redactor hides spans of a statement, which it is given from left to right.
type redactor struct {
	text    string
	out     strings.Builder
	copied  int
	secrets []string
}

func (r *redactor) hide(from, to int) {
	if to = min(to, len(r.text)); from >= r.copied && from < to {
		r.out.WriteString(r.text[r.copied:from] + hidden)
		r.secrets, r.copied = append(r.secrets, r.text[from:to]), to
	}
}

// redact returns the statement with its secrets hidden, and the text that it hid.
// In a broken statement nothing shows where a secret ends, so all the rest goes.
func redact(text string, ts tokens, broken bool) (string, []string) {
	r := redactor{text: text}
	definesSecret := ts.word(0) == "create" && ts.word(ts.skip(0, createOptions)) == "secret"
	// Where the verb is one of these, even a bare word after PASSWORD is one.
	strict := broken || settingVerbs(ts.word(0)) || accounts(ts.word(1))
	storesSecret := ts.word(0) == "insert" && slices.ContainsFunc(ts.inside(ts.find(0, is("("))), func(t token) bool { return namesSecret(t, false) })
	for i, t := range ts {
		// Between tokens stand comments, and the rows that a piece leaves out.
		if gap := text[ts.at(i-1).end():t.start]; carriesSecret(gap) || (storesSecret && strings.ContainsAny(gap, "'$")) {
			r.hide(int(t.start)-len(gap), int(t.start))
		}
		switch {
		case storesSecret && t.kind == stringLiteral:
			r.hide(int(t.start), secretEnd(text, ts, i, broken))
		case definesSecret && (t.opens() || t.kind == stringLiteral || t.kind == unclosed):
			r.hide(int(t.start), len(text))
		case t.kind != bareWord && carriesSecret(t.text):
			r.hide(int(t.start), secretEnd(text, ts, i, broken))
		case ts.match(i, ":", "/", "/"):
			r.hide(int(t.start), len(text))
		case namesSecret(t, strict):
			value := ts.skip(i+1, assigns)
			// The secret may be on its way into a function that hashes it.
			if value > i+1 && ts.word(value+1) == "(" {
				value += 2
			}
			if kind := ts.at(value).kind; kind == stringLiteral || (strict && kind != endOfText && ts.word(value) != "null") {
				r.hide(int(ts[value].start), secretEnd(text, ts, value, broken))
			}
		}
	}
	if r.secrets == nil {
		return text, nil
	}
	return r.out.String() + text[r.copied:], r.secrets
}

func carriesSecret(text string) bool {
	if len(text) < len("pwd=") || !strings.ContainsAny(text, "=:'$%(") {
		return false
	}
	// The expression is slow, and most strings of a large INSERT hold none of these.
	folded := lower(text)
	cued := slices.ContainsFunc([]string{"passw", "pwd", "secret", "_token", "_key"}, func(part string) bool { return strings.Contains(folded, part) })
	return (cued && embeddedSecret().MatchString(text)) || texts.HideURLs(text) != text
}

// namesSecret reports whether a secret is likely to follow the token. Keys and
// tokens count only among settings, as they are common names of columns.
func namesSecret(t token, setting bool) bool {
	if !t.isName() {
		return false
	}
	name := lower(t.unquoted())
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
	}
	return endsIn("password", "passwd", "pwd", "secret", "passphrase", "identified", "footer_key") ||
		(setting && endsIn("key", "key_id", "token", "connection_string"))
}

// secretEnd returns where the secret that starts with token i ends.
func secretEnd(text string, ts tokens, i int, broken bool) int {
	next := ts.at(i + 1)
	touches := int(next.start) == ts[i].end() && next.word != "," && next.word != ")" && next.word != "::"
	if broken || ts[i].kind != stringLiteral || touches || next.kind == stringLiteral || next.word == "||" {
		return len(text)
	}
	return ts[i].end()
}

// scrub hides every word of the secrets in a message, since an engine may quote
// any part of them.
func scrub(message string, secrets []string) string {
	var words []string
	for _, secret := range secrets {
		words = append(words, strings.FieldsFunc(secret, func(r rune) bool { return strings.ContainsRune(" \t\n'\"=:@/,;()$", r) })...)
	}
	slices.SortFunc(words, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, word := range words {
		if len(word) > 2 {
			pairs = append(pairs, word, "***", lower(word), "***")
		} else {
			pairs = append(pairs, `"`+word+`"`, `"***"`, "'"+word+"'", hidden)
		}
	}
	return strings.NewReplacer(pairs...).Replace(message)
}
