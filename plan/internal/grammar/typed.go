package grammar

import (
	"slices"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Typed tells how much an objective that parses as a statement looks like one, since
// "set theme to dark" and "delete all users" parse too.
type Typed int

// An objective that is Plausibly a statement is taken as one only if nothing is drafted from it.
const (
	Prose Typed = iota
	Plausibly
	Surely
)

// Typed judges an objective that parsed as the given statement.
func (d Database) Typed(objective string, statement providers.Statement) Typed {
	tokens, _ := lex(objective)
	if len(tokens) == 0 || strings.HasPrefix(objective, "{") {
		return Surely
	}
	s := newSentence(objective, tokens[:min(len(tokens), maxTokens)])
	shouted := tokens[0].text == strings.ToUpper(tokens[0].text)
	if d.Keyed && s.find("keys (|elements (") != nil {
		return Surely
	} else if d.Keyed {
		return d.typedCommand(s, statement, shouted)
	}
	has := func(c cue) bool { return s.find(c) != nil }
	formed := (s.is(0, "select|with|explain") && has("from")) || has("insert into|delete from|create table|drop table|alter table|create index") || (s.is(0, "update") && has("set"))
	switch {
	case !formed || has("the|than|please|whose|me|every"):
		return Prose
	case shouted || has("*|(|;"):
		return Surely
	case has("=|<|>|<=|>=|group by|join"):
		return Plausibly
	}
	return Prose
}

// onlyLooksTyped reports whether a write in lower case has none of the options that
// would tell the command from the English: "set staff kim", "move banner 1".
func (s *sentence) onlyLooksTyped(statement providers.Statement) bool {
	last := len(s.tokens) - 1
	switch when(!statement.ReadOnly, s.word(0)) {
	case "set":
		return !s.is(3, "ex|px|exat|pxat|nx|xx|keepttl|get")
	case "expire":
		return last != 3 || !s.is(3, "nx|xx|gt|lt")
	case "move":
		return true
	case "copy", "rename":
		return last == 2
	case "put":
		return last == 2 || s.is(last, vague)
	}
	return false
}

// hasProse reports whether a word follows the first that is no argument of any command.
func (s *sentence) hasProse() bool {
	for i := 1; i < len(s.tokens); i++ {
		// A command's own options are words too, but none of these.
		if t := s.tokens[i]; (s.is(i, functionWord) && len(t.word) > 1 && !s.is(i, "by|before|after")) ||
			s.is(i, "=|?|,") || (unitOf(t.word) != 0 && len(t.word) > 2 && !s.is(i, "min")) {
			return true
		}
	}
	return false
}

func (d Database) typedCommand(s *sentence, statement providers.Statement, shouted bool) Typed {
	keys := slices.Concat(statement.Reads, statement.Writes)
	named := !slices.ContainsFunc(keys, func(key string) bool {
		_, presence := d.inventory().Lookup(key)
		return presence != inventory.Present && !strings.Contains(key, ":")
	})
	english := s.is(0, readVerb+"|"+changeVerb+"|"+deleteVerb+"|append|copy|expire|sort|scan|keys|range|prefix|touch|watch|echo|wait|restore")
	switch {
	case s.hasProse():
	case len(keys) > 0 && named && (shouted || !english):
		return Surely
	case !shouted && s.onlyLooksTyped(statement):
	case len(keys) > 0 && (named || (shouted && !s.is(0, deleteVerb))):
		return Plausibly
	case len(keys) > 0:
	case !english && (shouted || (statement.ReadOnly && len(s.tokens) == 1)):
		return Plausibly
	case statement.ReadOnly && strings.ContainsAny(s.text, ":*"):
		return Surely
	}
	return Prose
}
