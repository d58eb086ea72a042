package grammar

import (
	"slices"
	"strings"

	"keyplan/plan/internal/masking"
	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
)

// What a link between a word and a name costs. One spelled alike costs nothing.
const (
	formCost    = 1
	synonymCost = 2
	guessCost   = 3
	// partCost is for each word of a name that the objective leaves out.
	partCost = 2
)

// affixes are the words of a name that people leave out when they say it.
const affixes cue = "at|on|is|has|id|ids|num|count|date|time|ts|ms|no|of|by|in|made|key"

// links returns the places that could mean a name, the longest and closest first. Beyond
// [sentence.mentions], it takes other forms of a word, abbreviations, typos and a part of the name.
func (s *sentence) links(name string) []mention {
	found, known := s.linked[name]
	if known || name == "" {
		return found
	}
	for _, m := range s.mentions(name) {
		if m.words.size() > 1 || !s.is(m.words.first(), functionWord) {
			found = append(found, mention{m.words, m.cost / 3})
		}
	}
	if parts := words.Split(name); len(parts) <= 6 && len(name) < 60 && !strings.Contains(name, "@") {
		found = append(found, s.partLinks(parts)...)
		found = append(found, s.initials(strings.ToLower(name))...)
	}
	slices.SortStableFunc(found, func(a, b mention) int { return 100*(b.words.size()-a.words.size()) + a.cost - b.cost })
	s.linked[name] = found
	return found
}

// partLinks starts from each word that links to a part of a name, and adds those near it that link to the others.
func (s *sentence) partLinks(parts []string) (found []mention) {
	for anchor, part := range parts {
		if len(parts) > 1 && (affixes.has(part) || isDigits(part)) {
			continue
		}
		for _, m := range s.wordLinks(part) {
			for i, other := range parts {
				if i != anchor {
					m = s.withPart(m, other)
				}
			}
			found = append(found, m)
		}
	}
	return found
}

func (s *sentence) withPart(m mention, part string) mention {
	reach := run(max(0, m.words.first()-2), min(m.words.end()+2, maxTokens)) &^ m.words
	if affixes.has(part) {
		beside := (one(m.words.end()) | one(m.words.first()-1)) & s.places[part]
		return mention{m.words | beside, m.cost + 1 - min(1, beside.size())}
	}
	for _, other := range s.wordLinks(part) {
		if other.words&^reach == 0 {
			return mention{m.words | other.words, m.cost + other.cost}
		}
	}
	return mention{m.words, m.cost + partCost}
}

// wordLinks returns the words that could mean one lower-case word of a name.
func (s *sentence) wordLinks(part string) []mention {
	found, known := s.linked[" "+part]
	if known {
		return found
	}
	stem, root := words.Stem(part), words.Root(part)
	for i, t := range s.tokens {
		switch {
		case t.root == "" || s.is(i, functionWord):
		case words.Stem(t.word) == stem:
			found = append(found, mention{one(i), 0})
		case t.root == root:
			found = append(found, mention{one(i), formCost})
		case slices.Contains(synonymsOf()[stem], words.Stem(t.word)):
			found = append(found, mention{one(i), synonymCost})
		case !s.known.has(i) && !s.isGrammar(i) && (resembles(words.Stem(t.word), stem) || resembles(t.word, part)):
			found = append(found, mention{one(i), guessCost})
		}
	}
	for _, place := range s.find(phrases[stem]) {
		found = append(found, mention{place, formCost})
	}
	s.linked[" "+part] = found
	return found
}

// resembles reports whether a word or a name is short for the other, or the word a slip for
// the name. A common word is neither short nor a slip.
func resembles(word, name string) bool {
	return (words.Shortens(name, word) && !masking.IsCommon(name)) ||
		((words.Shortens(word, name) || words.Shortens(strings.TrimSuffix(word, "o"), name) ||
			words.Misspells(word, name)) && !masking.IsCommon(word))
}

// initials finds "rate limit" for rl.
func (s *sentence) initials(name string) (found []mention) {
	for from := 0; len(name) >= 2 && len(name) <= 4 && from+len(name) <= len(s.tokens); from++ {
		spelled := !masking.IsCommon(name)
		for i := 0; spelled && i < len(name); i++ {
			t := s.tokens[from+i]
			spelled = t.root != "" && t.word[0] == name[i] && !s.isGrammar(from+i)
		}
		if spelled {
			found = append(found, mention{run(from, from+len(name)), synonymCost})
		}
	}
	return found
}

// isGrammar reports whether a word has a meaning in any database.
func (s *sentence) isGrammar(i int) bool {
	return s.is(i, functionWord) || s.is(i, vague) || s.is(i, asking) || s.is(i, chatter) || s.is(i, writeVerb) ||
		s.is(i, howMany+"|"+highest+"|"+lowest+"|"+average)
}

// isID reports whether a token is written as no word is: dev-0007, an address, a long number.
func (s *sentence) isID(i int) bool {
	if i < 0 || i >= len(s.tokens) || s.tokens[i].mark || s.tokens[i].ordinal > 0 {
		return false
	}
	t := s.tokens[i]
	if _, length := s.durationAt(i); length != 0 || s.quantityAt(i, sizes).words != 0 {
		return false
	}
	if t.number != "" {
		return len(t.text) >= 6 && isDigits(strings.TrimPrefix(t.text, "+"))
	}
	return t.quoted || strings.ContainsAny(t.text, "0123456789_@") || inventory.Classify(t.text).Class != inventory.Literal
}

// noteKnown marks the words that are the very name of something, and so no slip for another.
func (s *sentence) noteKnown(inv *inventory.Inventory) {
	stems := map[string]span{}
	for i, t := range s.tokens {
		stems[words.Stem(t.word)] |= one(i)
	}
	note := func(name string, known *span) {
		for _, part := range words.Split(name) {
			*known |= stems[words.Stem(part)]
		}
	}
	for _, family := range contentsOf(inv).Families {
		for _, segment := range family.Segments {
			note(segment.Text, &s.nouns)
		}
		for _, field := range slices.Concat(family.Fields, family.ElementFields) {
			note(field.Name(), &s.known)
		}
	}
	for i := 0; inv.Keys == nil && i < len(inv.Groups); i++ {
		note(inv.Groups[i].Name, &s.nouns)
		for _, column := range inv.Groups[i].Columns {
			note(column.Name, &s.known)
		}
	}
	s.known |= s.nouns
}

func contentsOf(inv *inventory.Inventory) *inventory.Contents {
	if inv.Contents == nil {
		return &inventory.Contents{}
	}
	return inv.Contents
}

// storedValue is a sampled value and where the objective mentions it.
type storedValue struct {
	text string
	mention
	// part is true if the words are only a piece of the value.
	part bool
}

// valueLinks returns the sampled values of a field that the objective mentions.
func (s *sentence) valueLinks(field *inventory.Field) []storedValue {
	found, known := s.values[field]
	if known {
		return found
	}
	repeats := field.Repeats() || len(field.Values) <= 12
	for value := range field.Values {
		lower := strings.ToLower(value)
		for _, place := range s.runs[lower] {
			found = append(found, storedValue{value, mention{place, map[bool]int{false: 1}[s.typed(place) == value]}, false})
		}
		if repeats && field.Kind != inventory.Number && len(s.runs[lower]) == 0 && lower >= "a" {
			found = append(found, s.looseValueLinks(value)...)
		}
	}
	slices.SortFunc(found, func(a, b storedValue) int {
		return 1000*(100*(b.words.size()-a.words.size())+a.cost-b.cost) + strings.Compare(a.text, b.text)
	})
	s.values[field] = found
	return found
}

func (s *sentence) looseValueLinks(value string) (found []storedValue) {
	parts := len(words.Split(value))
	for _, m := range s.links(value) {
		at := m.words.first()
		if !(s.isGrammar(at) || s.is(at, thing+"|"+things) || (parts > 1 && s.nouns.has(at))) || m.words.size() > 1 ||
			m.cost == 0 {
			found = append(found, storedValue{value, mention{m.words, m.cost + 1}, m.words.size() < parts && m.cost >= partCost})
		}
	}
	return found
}
