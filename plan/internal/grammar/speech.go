package grammar

import (
	"slices"
	"strings"

	"keyplan/plan/internal/masking"
	"keyplan/plan/internal/words"
)

// speechAt returns the part of speech of the word at i, or "" for a noun of no class. That is a class of
// [words.Class], a class of [words.Verb] with its ending, or for an order "do" and its class. It is "may do"
// where the word could as well be a noun.
func (s *sentence) speechAt(i int) string {
	if s.word(i) == "" || s.tokens[i].mark {
		return ""
	}
	classes, ending := words.Verb(s.word(i))
	other := words.Class(s.word(i))
	if classes == nil {
		return other
	}
	determined := s.is(i-1, article+"|my|our|their|its|his|'s|all|every|each|per|by|of|these|those|no|many") || s.isNumber(i-1)
	placed := s.is(i-1, "i|we|they|you|he|she|it|to|not|never|who|that|should|can|will|must|ever") ||
		s.is(i+1, article+"|all|every|everyone|everything|it|them|him|her|their|his|its|this|those|these|me|us")
	isVerb := !determined && (placed || other == "" && !masking.IsCommon(words.Stem(s.word(i))))
	order := slices.IndexFunc(classes, cue("undo|join|state|alter|read").has)
	switch {
	case ending == "" && order >= 0 && (i == 0 || s.isStop(i-1) || s.endsAt(i, preamble) != 0):
		return either(isVerb, "do ", "may do ") + classes[order]
	case isVerb || other == "" && len(ending) > len("-s"):
		return classes[0] + ending
	}
	return other
}

// ordersChange reports whether the word at i can only be an order to change something.
func (r *reader) ordersChange(i int) bool {
	class, orders := strings.CutPrefix(r.term(i).speech, "do ")
	return orders && class != "read"
}

// picksNothing reports whether a word that a candidate leaves over only dresses those that it uses: "owned by
// bob", "the dedupe markers". Keys with fields may have such things of their own, as in "the user tokens".
func (r *reader) picksNothing(c *candidate, i int) bool {
	switch class, _, _ := strings.Cut(r.term(i).speech, "-"); class {
	case "link":
		return c.used.has(r.after(i+1, article+"|by|in|on|at|to|as|from|with|for|of")) && !c.source.noun.has(i+1)
	case "kind":
		return c.source.words.has(i-1) && c.source.table == nil && len(c.source.family().Fields) == 0
	case "loose", "adverb":
		return !c.changesRows() || c.source.key != ""
	}
	return r.term(i).speech == "remark"
}

// mended are the words that a slip is taken for. None of them is a verb that changes something.
const mended cue = "show|list|find|count|what|which|many|fetch|display|average|without|with|details|between|number|total|highest|lowest|" +
	"latest|oldest|newest|biggest|before|after|across|where|please|expiry|their|there|than|have|from|breakdown"

// mendSlips takes a word such as "shwo" or "avergae" for the one that was meant.
func (s *sentence) mendSlips() {
	for i, t := range s.tokens {
		if _, size := s.classAt(i); size > 0 || t.root == "" || t.number != "" || i > 0 && t.text != t.word ||
			words.IsEnglish(t.word) || masking.IsCommon(words.Stem(t.word)) {
			continue
		}
		for word := range strings.SplitSeq(string(mended), "|") {
			// "Slowest" is no slip for "lowest", nor "numbers" for "number".
			if words.Misspells(t.word, word) && (len(t.word) == len(word) || len(word) > 5) && t.word[0] == word[0] &&
				!strings.HasPrefix(t.word, word) {
				s.tokens[i].word, s.places[word], s.found = word, s.places[word]|one(i), map[cue][]span{}
			}
		}
	}
}
