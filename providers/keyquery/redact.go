package keyquery

import (
	"slices"
	"strings"

	"keyplan/internal/texts"
)

// endsTerm are the words after which a literal no longer belongs to the name before them.
var endsTerm = setOf(", and or from where set on group order having limit union join")

// secretTokens marks the values that a query compares with, or gives to, a secret's name.
func secretTokens(ts tokens) []bool {
	secret := make([]bool, len(ts))
	// With keys('user:1:password') or member = 'token', the secret is the value.
	valueIsSecret := slices.ContainsFunc(ts, func(t token) bool {
		return t.kind == textLiteral && texts.IsSecretName(t.value())
	})
	namesSecret := func(t token) bool {
		return t.isName() && (texts.IsSecretName(t.value()) || (valueIsSecret && spells(t, Value)))
	}
	for from := 0; from < len(ts); from++ {
		to := termEnd(ts, from)
		term := ts[from:to]
		named := slices.IndexFunc(term, namesSecret)
		for i, t := range term {
			isPattern := ts.sourceAt(from + i - 2)
			// A text in double quotes or in none is a slip, but still the secret.
			isValue := t.isLiteral() || t.kind == unclosed || (t.kind == quotedName && i > named && !namesSecret(t)) ||
				lacksQuotes(term, named, i)
			secret[from+i] = isValue && !isPattern && (named >= 0 || texts.HoldsSecret(t.text))
		}
		from = to
	}
	return secret
}

// lacksQuotes reports whether token i of a term is a bare word that is given to the name at named. It may be a field.
func lacksQuotes(term tokens, named, i int) bool {
	t := term[i]
	return named >= 0 && i > named+1 && term[named+1].is("=") && t.kind == bareWord && t.isName() &&
		!t.is("true", "false") && !slices.ContainsFunc(term[named+2:], func(t token) bool { return t.is("(", ".") })
}

// termEnd returns where a condition, an assignment or an item of a list ends.
func termEnd(ts tokens, from int) int {
	for at, depth, between := from, 0, false; at < len(ts); at++ {
		switch t := ts[at]; {
		case t.is("select"):
			return at
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		case t.is("between") || (t.is("and") && between):
			between = !between
		case endsTerm[t.word] && (depth <= 0 || !t.is(",")):
			return at
		}
	}
	return len(ts)
}

// redact hides the secrets of a query, whether or not it parses.
func redact(text string, ts tokens) string {
	var out strings.Builder
	done := 0
	for i, secret := range secretTokens(ts) {
		if secret {
			out.WriteString(text[done:ts[i].start] + "'***'")
			done = ts[i].end()
		}
	}
	return texts.HideURLs(out.String() + text[done:])
}
