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
	return regexp.MustCompile(`(?i)_key["']?\s*(?:=|:\s*")|password\s+(?:e?'|\$|%L)|\bsecret\b[\s\w]*\(`)
})

var (
	assigns      = WordsOf("= == := => to by (")
	settingVerbs = WordsOf("set pragma attach")
	accounts     = WordsOf("role user group")
	beforeValue  = WordsOf("= == <> != like ( ,")
	afterName    = WordsOf(". =")
	startsValue  = WordsOf("null default true false case not")
)

// redactor hides spans of a statement, from left to right.
type redactor struct {
	text string
	tokens
	// broken is true if the statement did not parse. Nothing then shows where a secret ends.
	broken bool
	// strict is true where even a bare word after PASSWORD is one.
	strict bool

	out     strings.Builder
	copied  int
	secrets []string
}

func (r *redactor) hide(from, to int) {
	to = min(to, len(r.text))
	if from >= r.copied && from < to {
		r.out.WriteString(r.text[r.copied:from] + hidden)
		r.secrets, r.copied = append(r.secrets, r.text[from:to]), to
	}
}

// redact returns the statement with its secrets hidden, and the text that it hid.
func (d *Dialect) redact(text string, ts tokens, broken bool) (string, []string) {
	r := redactor{text: text, tokens: ts, broken: broken}
	r.strict = broken || settingVerbs(ts.word(0)) || accounts(ts.word(1))
	definesSecret := ts.word(0) == "create" && ts.word(ts.skip(0, createOptions)) == "secret"
	rows, inSecretTerm := d.secretRows(ts), secretTerms(ts)
	for i, t := range ts {
		// Between tokens stand comments, and the rows that a piece leaves out.
		gap := text[ts.at(i-1).end():t.start]
		if carriesSecret(gap) || (i > rows && strings.ContainsAny(gap, `'$(`)) {
			r.hide(int(t.start)-len(gap), int(t.start))
		}
		switch {
		case definesSecret && (t.opens() || t.kind == stringLiteral || t.kind == unclosed), ts.match(i, ":", "/", "/"):
			r.hide(int(t.start), len(text))
		case t.kind != bareWord && carriesSecret(t.text):
			r.hide(int(t.start), r.secretEnd(i))
		case r.lacksQuotes(i):
			r.hide(int(t.start), int(t.start)+strings.IndexAny(r.text[t.start:]+" ", " \t\r\n"))
		case namesSecret(t, r.strict):
			r.hideValueAfter(i)
		case i > rows || inSecretTerm[i]:
			r.hideValue(i)
		}
	}
	if r.secrets == nil {
		return text, nil
	}
	return r.out.String() + text[r.copied:], r.secrets
}

// hideValue hides token i if it could be a secret: text, a number as long as a PIN, or what
// SQLite takes for text though it is in double quotes.
func (r *redactor) hideValue(i int) {
	t := r.at(i)
	text := t.kind == stringLiteral || t.kind == unclosed || (t.kind == bareWord && t.fault() != "")
	quoted := t.kind == quotedName && beforeValue(r.word(i-1)) && !afterName(r.word(i+1))
	switch {
	case text && r.broken:
		r.hide(int(t.start), len(r.text))
	case text || quoted || (t.kind == number && len(t.text) >= 4):
		r.hide(int(t.start), t.end())
	}
}

// lacksQuotes reports whether token i is a bare word that is given to a secret's name. It may be a column.
func (r *redactor) lacksQuotes(i int) bool {
	return i > 1 && r.at(i).kind == bareWord && r.word(i-1) == "=" && r.namesSecretColumn(i-2) &&
		!startsValue(r.word(i)) && r.word(i+1) != "." && r.word(i+1) != "("
}

// hideValueAfter hides what is given to the name at i, as in PASSWORD 'x' or key = 'x'.
func (r *redactor) hideValueAfter(i int) {
	value := r.skip(i+1, assigns)
	// The secret may be on its way into a function that hashes it.
	if value > i+1 && r.word(value+1) == "(" {
		value += 2
	}
	if kind := r.at(value).kind; kind == stringLiteral || (r.strict && kind != endOfText && r.word(value) != "null") {
		r.hide(int(r.at(value).start), r.secretEnd(value))
	}
}

func carriesSecret(text string) bool {
	if len(text) < len("pwd=") || !strings.ContainsAny(text, "=:'$%(") {
		return false
	}
	// The expression is slow, and most strings of a large INSERT hold none of these.
	folded := lower(text)
	has := func(part string) bool { return strings.Contains(folded, part) }
	cued := has("password") || has("secret") || has("_key")
	return (cued && embeddedSecret().MatchString(text)) || texts.HoldsSecret(text) || texts.HideURLs(text) != text
}

// namesSecret reports whether a secret is likely to follow the token. A plain key
// counts only among settings, as it is a common name of a column.
func namesSecret(t token, setting bool) bool {
	if !t.isName() || t.word == "authorization" {
		return false
	}
	name := lower(t.unquoted())
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
	}
	return texts.IsSecretName(t.unquoted()) || endsIn("identified", "footer_key") ||
		(setting && endsIn("key", "key_id", "connection_string"))
}

// secretEnd returns where the secret that starts with token i ends.
func (r *redactor) secretEnd(i int) int {
	t, next := r.at(i), r.at(i+1)
	touches := int(next.start) == t.end() && next.word != "," && next.word != ")" && next.word != "::"
	if r.broken || t.kind != stringLiteral || touches || next.kind == stringLiteral || next.word == "||" {
		return len(r.text)
	}
	return t.end()
}

// scrub hides every word of the secrets in a message, since an engine may quote
// any part of them.
func scrub(message string, secrets []string) string {
	separates := func(r rune) bool { return strings.ContainsRune(" \t\n'\"=:@/,;()$", r) }
	var words []string
	for _, secret := range secrets {
		words = append(words, strings.FieldsFunc(secret, separates)...)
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
