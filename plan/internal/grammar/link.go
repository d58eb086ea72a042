package grammar

import (
	"cmp"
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
	maxParts = 12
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
	if parts := words.Split(name); len(parts) <= maxParts {
		found = append(found, s.partLinks(parts)...)
		found = append(found, s.initials(strings.ToLower(name))...)
	}
	slices.SortStableFunc(found, func(a, b mention) int { return 100*(b.words.size()-a.words.size()) + a.cost - b.cost })
	s.linked[name] = found
	return found
}

// partLinks starts from each mention of a part of a name, and adds the words near it that link to the others.
func (s *sentence) partLinks(parts []string) (found []mention) {
	for from, part := range parts {
		if len(parts) == 1 || (!affixes.has(part) && !isDigits(part)) {
			for _, m := range s.wordLinks(part) {
				found = append(found, s.withParts(m, slices.Concat(parts[:from], parts[from+1:]))...)
			}
		}
		// One token may be several parts, as charge_card is of tasks.charge_card.
		for to := from + 2; to <= len(parts) && to-from < len(parts); to++ {
			for _, place := range s.forms[words.Join(parts[from:to])] {
				found = append(found, s.withParts(mention{words: place}, slices.Concat(parts[:from], parts[to:]))...)
			}
		}
	}
	return found
}

// withParts adds to a mention the words near it that link to other parts of its name, and prices those that none does.
// The mention may also stand alone, if those words have another use.
func (s *sentence) withParts(m mention, parts []string) []mention {
	alone, unsaid := mention{m.words, m.cost + min(len(parts), 2)*partCost}, 0
	for _, part := range parts {
		reach := run(max(0, m.words.first()-2), min(m.words.end()+2, maxTokens)) &^ m.words
		beside := (one(m.words.end()) | one(m.words.first()-1)) & s.places[part]
		links := s.wordLinks(part)
		switch at := slices.IndexFunc(links, func(other mention) bool { return other.words&^reach == 0 }); {
		case affixes.has(part) && beside != 0 && part != "by":
			m.words |= beside
		case affixes.has(part):
			unsaid++
		case at >= 0:
			m = mention{m.words | links[at].words, m.cost + links[at].cost}
		default:
			unsaid += partCost
		}
	}
	m.cost += min(unsaid, 2*partCost)
	if m.words == alone.words {
		return []mention{m}
	}
	return []mention{m, alone}
}

// wordLinks returns the words that could mean one lower-case word of a name.
func (s *sentence) wordLinks(part string) []mention {
	found, known := s.linked[" "+part]
	if known {
		return found
	}
	stem, root := words.Stem(part), words.Root(part)
	for i := range s.tokens {
		if cost, ok := s.linkCost(i, part, stem, root); ok {
			found = append(found, mention{one(i), cost})
		}
	}
	// "Rate limit" is one word of ratelimit/api.
	for _, place := range s.forms[stem] {
		if place.size() > 1 {
			found = append(found, mention{words: place})
		}
	}
	for _, place := range s.find(phrases[stem]) {
		found = append(found, mention{place, formCost})
	}
	s.linked[" "+part] = found
	return found
}

// linkCost reports whether the token at i could mean a word of a name, and what it costs to take it so.
func (s *sentence) linkCost(i int, part, stem, root string) (int, bool) {
	t := &s.tokens[i]
	switch said := words.Stem(t.word); {
	case t.number != "" || s.is(i, functionWord):
	case said == stem:
		return 0, true
	case t.root == "":
	case t.root == root:
		return formCost, true
	case slices.Contains(synonymsOf()[stem], said):
		return synonymCost, true
	case s.known.has(i) || s.isGrammar(i) || len(words.Split(t.text)) > 1:
	case words.Shortens(stem, said) && !masking.IsCommon(stem):
		return synonymCost, true
	case len(part) == 1:
		return synonymCost, part[0] == said[0] &&
			(s.is(i, person+"|"+persons+"|"+thing+"|"+things) || s.isNumber(i+1) || s.isID(i+1))
	default:
		return guessCost, resembles(said, stem) || resembles(t.word, part)
	}
	return 0, false
}

// resembles reports whether a word is a relative of a name, short for it or a slip for it. A common
// word is neither short nor a slip.
func resembles(word, name string) bool {
	return words.Akin(word, name) ||
		((words.Shortens(word, name) || words.Shortens(strings.TrimSuffix(word, "o"), name) ||
			words.Misspells(word, name)) && !masking.IsCommon(word))
}

// initials finds "rate limit" for rl and "frequency cap" for fcap: words whose starts make up a name.
func (s *sentence) initials(name string) (found []mention) {
	if len(name) < 2 || len(name) > 10 || masking.IsCommon(words.Stem(name)) {
		return nil
	}
	for from := range s.tokens {
		if end := s.spell(name, from); end > from+1 {
			found = append(found, mention{run(from, end), synonymCost})
		}
	}
	return found
}

// spell returns where the words from i on end that start with the pieces of a name, or 0.
func (s *sentence) spell(name string, i int) int {
	if name == "" {
		return i
	}
	word := s.word(i)
	for n := 1; n <= min(len(name), len(word)) && word[n-1] == name[n-1] && s.tokens[i].root != "" &&
		!s.is(i, functionWord); n++ {
		if end := s.spell(name[n:], i+1); end > 0 && (n > 1 || !s.isGrammar(i)) {
			return end
		}
	}
	return 0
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
	s.noteAliases(contentsOf(inv).Families)
}

// noteAliases marks synonyms and abbreviations, which may still be slips for something else.
func (s *sentence) noteAliases(families []*inventory.Family) {
	aliases := func(name string) (found span) {
		for _, m := range s.links(name) {
			if m.words.size() == 1 && m.cost <= synonymCost && !s.isGrammar(m.words.first()) {
				found |= m.words
			}
		}
		return found
	}
	for _, family := range families {
		for _, segment := range family.Segments {
			s.nouns |= aliases(segment.Text)
		}
		for _, field := range family.Fields {
			s.fields |= aliases(field.Path[len(field.Path)-1])
		}
	}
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
	// piece is true if text is only something that several values, or a long one, contain.
	piece bool
}

// valueLinks returns the sampled values of a field that the objective mentions, the longest and closest first.
func (s *sentence) valueLinks(field *inventory.Field) []storedValue {
	found, known := s.values[field]
	if known {
		return found
	}
	var exact span
	for value := range field.Values {
		for _, place := range s.runs[strings.ToLower(value)] {
			m := mention{words: place}
			if s.typed(place) != value {
				m.cost = formCost
			}
			found, exact = append(found, storedValue{text: value, mention: m}), exact|place
		}
		if len(value) == 2 {
			for _, place := range s.find(places()[strings.ToLower(value)]) {
				found, exact = append(found, storedValue{text: value, mention: mention{place, formCost}}), exact|place
			}
		}
	}
	if field.Kind == inventory.Text || field.Kind == inventory.List {
		if (field.Repeats() || len(field.Values) <= 12) && (len(field.Values) > 1 || field.Seen < 5) {
			found = append(found, s.looseValueLinks(field, exact)...)
		}
		for _, value := range found {
			exact |= value.words
		}
		found = append(found, s.pieceLinks(field, exact)...)
	}
	slices.SortFunc(found, func(a, b storedValue) int {
		return cmp.Or(b.words.size()-a.words.size(), a.cost-b.cost, strings.Compare(a.text, b.text),
			a.words.first()-b.words.first())
	})
	s.values[field] = found
	return found
}

// looseValueLinks returns the values that some words fit better than any other: "failed" for
// FAILURE, "atlas" for celery@atlas.
func (s *sentence) looseValueLinks(field *inventory.Field, taken span) (found []storedValue) {
	best, ties := map[span]storedValue{}, map[span]bool{}
	for value := range field.Values {
		if value < "A" || (len(words.Split(value)) > 3 && strings.Contains(value, " ")) {
			continue
		}
		for _, m := range s.links(value) {
			if m.words&^taken == 0 || s.isTooLoose(m, value) {
				continue
			}
			// The parts that all values share, such as a package's name, are not held against it.
			m.cost = min(m.cost+1, guessCost)
			if other, seen := best[m.words]; !seen || m.cost < other.cost {
				best[m.words], ties[m.words] = storedValue{text: value, mention: m}, false
			} else if m.cost == other.cost && other.text != value {
				ties[m.words] = true
			}
		}
	}
	for place, value := range best {
		if !ties[place] {
			found = append(found, value)
		}
	}
	return found
}

// isTooLoose reports whether a mention says too little of a value: it is a general word, a synonym
// of one part, or a mere relative, as "rides" is of rider.
func (s *sentence) isTooLoose(m mention, value string) bool {
	at, parts := m.words.first(), words.Split(value)
	word := strings.ToLower(s.tokens[at].text)
	starts := slices.ContainsFunc(parts, func(part string) bool {
		return strings.HasPrefix(part, word[:min(len(word), 3)])
	})
	vague := s.isGrammar(at) || s.is(at, thing+"|"+things) || (len(parts) > 1 && (s.known.has(at) || !starts))
	return (vague && m.words.size() == 1 && m.cost > 0) ||
		s.guessesAt(one(at), value) && !slices.ContainsFunc(parts, func(part string) bool {
			return words.Misspells(word, part) || words.Shortens(word, part) || words.Shortens(part, word)
		})
}

// guessesAt reports whether some words link to a name by resemblance alone.
func (s *sentence) guessesAt(place span, name string) bool {
	guessed := false
	for _, part := range words.Split(name) {
		for _, m := range s.wordLinks(part) {
			if m.words&place != 0 && m.cost < guessCost {
				return false
			}
			guessed = guessed || m.words&place != 0
		}
	}
	return guessed && !slices.ContainsFunc(s.mentions(name), func(m mention) bool { return m.words&place != 0 })
}

// pieceLinks returns the words that some of a field's values contain, as an error does "deadlock".
func (s *sentence) pieceLinks(field *inventory.Field, taken span) (found []storedValue) {
	for i := range (s.all() &^ taken &^ s.known).all() {
		t := s.tokens[i]
		if len(t.text) < 3 || !s.content(i) || s.isGrammar(i) ||
			s.is(i, thing+"|"+things+"|"+persons+"|"+readChatter+"|"+operator) {
			continue
		}
		piece, having := words.Stem(strings.ToLower(t.text)), 0
		for value := range field.Values {
			if strings.Contains(strings.ToLower(value), piece) && words.SetOf(value).Names(piece) {
				having++
			}
		}
		if having > 0 && having < len(field.Values) && (t.number == "" || field.Repeats()) {
			found = append(found, storedValue{piece, mention{one(i), guessCost}, true})
		}
	}
	return found
}
