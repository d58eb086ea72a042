package grammar

import (
	"slices"
	"strings"
)

const (
	// opensRequest starts a clause that asks for something.
	opensRequest cue = readVerb + "|" + writeVerb + "|" + yesOrNo + "|" + howMany + "|what|which|who|how|when|where|why|did|was|were|any|anyone|" +
		"keep|need|i need|i want|we need|top|sum|average|ban|block|unblock|unban|cancel"
	// continues starts a clause that belongs to the one before it.
	continues cue = "and|or|with|without|only|except|excluding|but|by|per|sorted|grouped|ordered|broken|split|count per|count by|counted|where|whose|just|not|if|unless|limit|to|from|in|for|including|" +
		"apart|other than|besides|ones|the ones|those|" + highest + "|" + lowest + "|" + newest + "|" + oldest
	reasonWord    cue = "because|cause|cuz|since|so|as"
	subject       cue = "i|we|they|he|she|it|that|nobody|someone|there|the|support|people"
	purpose       cue = "review|report|meeting|dashboard|postmortem|audit|demo|standup|retro|call|slides|deck|launch|incident|investigation"
	backReference cue = "them|those|these|they|their|her|his|she|he|him|it|its"
	// restricts makes an aside bear on what a request changes.
	restricts cue = "only|except|unless|keep|ones|if|spare|excluding"
)

// framing is one way to take an objective: one clause is the request, and the others are asides.
type framing struct {
	*sentence
	cost int
	// left is a further request, which is not drafted.
	left string
	// refersBack is true if the request has a word that may stand for something in an aside.
	refersBack bool
}

// clauses cuts a sentence at its marks and at the words that start a reason.
func (s *sentence) clauses() (all []span) {
	start := 0
	for i := 0; i <= len(s.tokens); i++ {
		mark := s.is(i, ",|;|.|?|!|-|--|—|–|:|(|)|...|?!|??|!!")
		reason := s.is(i, reasonWord) && (s.is(i+1, subject) || s.is(i, "because|cause|cuz")) && !s.is(i+2, "last|past") &&
			i > start
		reason = reason || (i > start+1 && s.turnsAt(start, i))
		if i < len(s.tokens) && !mark && !reason {
			continue
		}
		clause := run(start, i)
		next := s.after(start, preamble)
		listed := s.is(start-1, ",") && (s.isID(start) || decimal(s.word(start)) != "") && (s.isID(start-2) || decimal(s.word(start-2)) != "")
		switch last := len(all) - 1; {
		case next >= i:
		case last >= 0 && s.tokens[start-1].mark && (listed || s.startsAt(start, continues) != 0) &&
			s.startsAt(s.after(next, "and|but"), opensRequest) == 0:
			all[last] = run(all[last].first(), i)
		default:
			all = append(all, clause)
		}
		start = i + map[bool]int{true: 1}[mark]
	}
	return all
}

// turnsAt reports whether a clause turns at i from its background to a request, or from that to its purpose.
func (s *sentence) turnsAt(start, i int) bool {
	if s.startsAt(s.after(start, preamble), opensRequest) != 0 {
		end := i + 1
		for end < i+5 && end < len(s.tokens) && !s.is(end, purpose) && !s.tokens[end].mark {
			end++
		}
		return (s.is(i, "for") && s.is(i+1, "the|our|a|my|tomorrow|an") && s.is(end, purpose) && !s.content(end+1)) ||
			(s.is(i, "until|while|before|otherwise") && s.content(i+1) && s.tokens[i+1].root != "" && s.tokens[i+1].date == "" && !s.is(i+1, expiry+"|"+expiring) && s.content(i+2))
	}
	told := s.is(start, "we|i|they") && s.is(s.before(i, "just"), "to|should|can") && s.startsAt(i, deleteVerb+"|"+emptyVerb) != 0
	return (told && s.find(negation) == nil) || (i <= start+4 && s.endsAt(i, "wants|wants to know|wants to see|needs to know|is asking|is asking for|asked for|asks|would like") != 0 && !s.is(i, "to|for"))
}

// framings returns the ways to take a sentence, each with its request moved to the front.
func (s *sentence) framings() (found []framing) {
	clauses := s.clauses()
	requests := slices.DeleteFunc(slices.Clone(clauses), func(c span) bool {
		told := slices.ContainsFunc(s.find("should|needs to|must"), func(place span) bool { return place&c != 0 })
		told = told || (s.endsAt(c.first(), "wants|asked for|asking for|would like") != 0)
		start := s.after(c.first(), preamble+"|and|but")
		return (!told && s.startsAt(start, opensRequest) == 0) || (s.is(start, "do") && c.end()-start <= 2)
	})
	cost := 0
	if len(requests) == 0 {
		requests = clauses
	} else if requests[0] != clauses[0] && !s.is(clauses[0].first(), subject) {
		// The first clause may be a request without a verb.
		requests = append(requests, clauses[0])
	}
	for _, request := range requests[:min(len(requests), 3)] {
		f := framing{cost: cost}
		from, to := s.after(request.first(), preamble+"|and|but"), request.end()
		if second := s.secondRequest(from, to); second > 0 {
			f.left = s.typed(run(s.after(second, ",|and|then|also"), to))
			to = s.before(second, ",") + 1
		}
		tokens := newSentence(s.text, s.tokens[from:max(from, to)]).trimmed().tokens
		size := len(tokens)
		for _, other := range clauses {
			start := s.after(other.first(), preamble+"|and|but")
			if other.first() > request.first() && slices.Contains(requests, other) && s.startsAt(start, writeVerb) != 0 {
				f.left = s.typed(run(start, other.end()))
			} else if other != request {
				tokens = slices.Concat(tokens, []token{{text: ",", word: ",", mark: true}}, s.tokens[other.first():other.end()])
			}
		}
		if size == 0 || len(tokens) > maxTokens {
			continue
		}
		f.sentence = s.with(tokens)
		f.aside = run(size, len(tokens))
		f.refersBack = slices.ContainsFunc(tokens[:size], func(t token) bool { return backReference.has(t.word) })
		found, cost = append(found, f), cost+1
	}
	return found
}

// secondRequest returns where "and" or "then" leads to another verb, or 0.
func (s *sentence) secondRequest(from, to int) int {
	for i := from + 2; i < to; i++ {
		next := s.after(i, "and|then|also")
		if next > i && next+1 < to && s.startsAt(next, readVerb+"|"+writeVerb+"|how|what|which|who|tell me") != 0 &&
			!s.is(next+1, "of|for|to|is|=") && !s.known.has(next) {
			return i
		}
	}
	return 0
}

// with returns a sentence of other tokens from the same objective.
func (s *sentence) with(tokens []token) *sentence {
	next := newSentence(s.text, tokens)
	next.readsOnly, next.now = s.readsOnly, s.now
	next.indexForms()
	return next
}

// mainEnd is where the request ends and its asides start.
func (s *sentence) mainEnd() int { return min(s.aside.first(), len(s.tokens)) }

// wordsAt returns some tokens as they were typed, with neighbours joined.
func (s *sentence) wordsAt(tokens span) (phrases []string) {
	for i := range tokens.all() {
		if last := len(phrases) - 1; tokens.has(i - 1) {
			phrases[last] = strings.Join([]string{phrases[last], s.tokens[i].text}, " ")
		} else {
			phrases = append(phrases, s.tokens[i].text)
		}
	}
	return phrases
}
