package grammar

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"time"

	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
)

// maxTokens is the size of a span. A quoted value is one token, whatever its length.
const maxTokens = 63

// span is a set of token positions.
type span uint64

func one(i int) span { return run(i, i+1) }

// run is the positions from from up to but not including to.
func run(from, to int) span {
	if from < 0 || from >= to || to > maxTokens {
		return 0
	}
	return span(1)<<to - span(1)<<from
}

func (s span) first() int     { return bits.TrailingZeros64(uint64(s)) }
func (s span) end() int       { return bits.Len64(uint64(s)) }
func (s span) size() int      { return bits.OnesCount64(uint64(s)) }
func (s span) has(i int) bool { return s&one(i) != 0 }

func (s span) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; s != 0 && yield(s.first()); s &= s - 1 {
		}
	}
}

// cue is the phrases that mean one thing, with bars between them.
type cue string

// has reports whether a word is one of the phrases.
func (c cue) has(word string) bool {
	for phrase := range strings.SplitSeq(string(c), "|") {
		if phrase == word {
			return true
		}
	}
	return false
}

// sentence is an objective without its courtesies.
type sentence struct {
	text   string
	tokens []token
	// readsOnly is set where a clause that forbids a write was dropped.
	readsOnly bool
	// wished is set where words such as "we would like to" were dropped from its start.
	wished bool

	places map[string]span
	found  map[cue][]span
	// forms has where each name could be meant.
	forms map[string][]span
	// runs has the same by the words as typed, in lower case.
	runs map[string][]span

	now time.Time
}

func newSentence(text string, tokens []token) *sentence {
	s := &sentence{text: text, tokens: tokens, places: map[string]span{}, found: map[cue][]span{}}
	for i, t := range tokens {
		if !t.quoted {
			s.places[t.word] |= one(i)
		}
	}
	return s
}

// prepare lexes an objective and drops what does not bear on its meaning. If it
// cannot, it returns a question.
func (d Database) prepare(text string) (*sentence, string) {
	tokens, ok := lex(text)
	tokens = mergeDates(d.withoutColons(tokens), d.Now)
	switch {
	case !ok:
		return nil, "A quote is opened and never closed. Where does the quoted text end?"
	case len(tokens) > maxTokens:
		return nil, "This is too long for the built-in drafter, which takes one short request with any long value in quotes. What is the one thing to do?"
	}
	s := newSentence(text, tokens).trimmed().withoutProhibition()
	s.now = d.Now
	s.mendSlips()
	s.indexForms()
	return s, ""
}

// withoutColons parts a word from the colon after it, unless the two are a prefix or a key.
func (d Database) withoutColons(tokens []token) (parted []token) {
	for i, t := range tokens {
		word, ends := strings.CutSuffix(t.text, ":")
		prefix := d.inventory().LookupPrefix(t.text) == inventory.Present ||
			(i > 0 && cue("under|prefix|with").has(tokens[i-1].word))
		if !ends || t.quoted || t.mark || strings.Contains(word, ":") || i == len(tokens)-1 || prefix {
			parted = append(parted, t)
		} else {
			parted = append(appendWord(parted, word, t.start), token{text: ":", word: ":", mark: true, start: t.end - 1,
				end: t.end})
		}
	}
	return parted
}

func (s *sentence) all() span { return run(0, len(s.tokens)) }

// word returns the lower-case word at i, or "".
func (s *sentence) word(i int) string {
	if i < 0 || i >= len(s.tokens) {
		return ""
	}
	return s.tokens[i].word
}

// find returns every place where a cue occurs, longest first.
func (s *sentence) find(c cue) []span {
	found, known := s.found[c]
	if known {
		return found
	}
	for phrase := range strings.SplitSeq(string(c), "|") {
		ends, size := ^span(0), 0
		for word := range strings.SplitSeq(phrase, " ") {
			ends, size = (ends&s.places[word])<<1, size+1
			if ends == 0 {
				break
			}
		}
		for end := range ends.all() {
			found = append(found, run(end-size, end))
		}
	}
	slices.SortStableFunc(found, func(a, b span) int { return cmp.Or(b.size()-a.size(), a.first()-b.first()) })
	s.found[c] = found
	return found
}

// startsAt returns the longest phrase of a cue that starts at i, or 0.
func (s *sentence) startsAt(i int, c cue) span {
	for _, place := range s.find(c) {
		if place.first() == i {
			return place
		}
	}
	return 0
}

// endsAt returns the longest phrase of a cue that ends just before i, or 0.
func (s *sentence) endsAt(i int, c cue) span {
	for _, place := range s.find(c) {
		if place.end() == i {
			return place
		}
	}
	return 0
}

// within returns the first phrase of a cue that lies among some tokens, or 0.
func (s *sentence) within(tokens span, c cue) (first span) {
	for _, place := range s.find(c) {
		if place&^tokens == 0 && place.first() < first.first() {
			first = place
		}
	}
	return first
}

// is reports whether the token at i is by itself a phrase of the cue.
func (s *sentence) is(i int, c cue) bool { return slices.Contains(s.find(c), one(i)) }

// after returns the first position from i on that no phrase of the cue covers.
func (s *sentence) after(i int, c cue) int {
	for s.startsAt(i, c) != 0 {
		i = s.startsAt(i, c).end()
	}
	return i
}

// before returns the last position below i that no phrase of the cue covers, or -1.
func (s *sentence) before(i int, c cue) int {
	for s.endsAt(i, c) != 0 {
		i = s.endsAt(i, c).first()
	}
	return i - 1
}

// typed returns the objective's own text from the first to the last of some tokens.
func (s *sentence) typed(tokens span) string {
	if tokens == 0 {
		return ""
	}
	start := s.tokens[tokens.first()].start
	return s.text[start:max(start, s.tokens[tokens.end()-1].end)]
}

func (s *sentence) trimmed() *sentence {
	from, to := s.after(0, preamble), len(s.tokens)
	for to > from {
		ending := s.endsAt(to, farewell)
		// In "set greeting to please", the courtesy is the value.
		if ending == 0 || (!s.tokens[to-1].mark && s.is(ending.first()-1, assigns)) {
			break
		}
		to = ending.first()
	}
	shorter := newSentence(s.text, s.tokens[from:max(from, to)])
	shorter.wished = s.wishes(from)
	return shorter
}

// withoutProhibition turns "do not delete user 1, just show it" into "show user 1".
func (s *sentence) withoutProhibition() *sentence {
	for _, negation := range s.find(prohibition) {
		verb := s.startsAt(negation.end(), forbidden)
		if verb == 0 {
			continue
		}
		end := verb.end()
		for end < len(s.tokens) && s.startsAt(end, clauseBreak) == 0 {
			end++
		}
		object := s.tokens[verb.end():end]
		head := s.tokens[:s.before(negation.first(), clauseBreak+"|and|please")+1]
		rest := slices.Concat(head, s.tokens[s.after(end, clauseBreak):])
		pronouns := slices.IndexFunc(rest, func(t token) bool { return pronoun.has(t.word) })
		if pronouns >= 0 && len(head) == 0 {
			rest = slices.Replace(rest, pronouns, pronouns+1, object...)
		}
		shorter := newSentence(s.text, rest).trimmed()
		if len(shorter.tokens) == 0 {
			return s
		}
		// "Set it without overwriting" and "delete it, but not if ..." are conditions.
		shorter.readsOnly = len(head) > 0 || pronouns < 0 || shorter.word(0) == s.word(verb.first())
		return shorter
	}
	return s
}

// indexForms notes every run of up to four words, as names may be several.
func (s *sentence) indexForms() {
	s.forms, s.runs = map[string][]span{}, map[string][]span{}
	for from := range s.tokens {
		text := ""
		for to := from; to < min(from+8, len(s.tokens)) && !s.tokens[to].mark; to++ {
			text += when(to > from, " ") + strings.ToLower(s.tokens[to].text)
			s.runs[text] = append(s.runs[text], run(from, to+1))
			if handle, ok := strings.CutPrefix(text, "@"); ok {
				s.runs[handle] = append(s.runs[handle], run(from, to+1))
			}
		}
		var parts []string
		for to := from; to < min(from+4, len(s.tokens)); to++ {
			t := s.tokens[to]
			if t.mark || t.word == "'s" || len(t.text) > 200 || len(words.Split(t.text)) == 0 ||
				strings.ContainsAny(t.text, ":*@{+") {
				break
			}
			parts = append(parts, words.Split(t.text)...)
			if form := words.Join(parts); form != "" {
				s.forms[form] = append(s.forms[form], run(from, to+1))
			}
		}
	}
}

func (s *sentence) isNumber(i int) bool { return s.word(i) != "" && s.tokens[i].number != "" }

// plural reports whether the last of some tokens is a plural.
func (s *sentence) plural(tokens span) bool {
	return tokens != 0 && tokens.end() <= len(s.tokens) && words.Plural(s.tokens[tokens.end()-1].text)
}

// content reports whether the token at i could be a name or a value: it is quoted,
// or it is no word of the grammar.
func (s *sentence) content(i int) bool {
	if i < 0 || i >= len(s.tokens) {
		return false
	}
	return s.tokens[i].quoted || (!s.tokens[i].mark && !s.is(i, functionWord) && !s.is(i, vague))
}
