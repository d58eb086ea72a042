package grammar

import (
	"strings"
)

const (
	// opensRequest starts a clause that asks for something.
	opensRequest cue = readVerb + "|" + writeVerb + "|" + yesOrNo + "|" + howMany + "|what|which|who|whose|how|when|where|why|did|was|were|any|anyone|" +
		"keep|need|i need|i want|we need|we want|top|sum|add up|average|split|break|group|sort|rank|stop|let|apply|cut|shorten"
	// continues starts a clause that belongs to the one before it.
	continues cue = "and|or|with|without|only|except|excluding|but|by|per|sorted|grouped|ordered|broken|where|whose|just the|if|unless|limit|including|" +
		"apart|other than|besides|ones|the ones|those|" + highest + "|" + lowest + "|" + newest + "|" + oldest
	// excludes starts an aside that says what is not meant.
	excludes cue = "not|but not|leave|but leave|keep|but keep|spare|ignore|ignoring|skip|do not touch|do not count|do not include|never mind|rather than"
	subject  cue = "i|we|they|he|she|it|nobody|someone|somebody|everyone|there|people|some|this|looks like|seems"
	finite   cue = "is|are|was|were|has|have|had|did not|does not|do not|keeps|looks|seems|says|said|got|went|wants|needs|will|can not"
	relative cue = "that|which|who|whose|where|if|whether|when|with|what|how"
	// wants follows whoever the request is made for.
	wants         cue = "wants|wants to know|wants to see|needs|needs to know|is asking|is asking for|are asking for|asked for|asks|would like|asked me to|wants us to|wants me to"
	wish          cue = "need|want|i need|we need|i want|we want|need to|want to|would like to"
	modal         cue = "should|must|needs to|need to|has to|have to|ought to|can"
	purpose       cue = "review|report|meeting|dashboard|postmortem|audit|demo|standup|retro|call|slides|deck|launch|incident|investigation|gesture|thing|precaution|courtesy|test|check"
	backReference cue = "them|those|these|they|their|her|his|she|he|him|it|its|that|this|ones|one|theirs"
)

// clauses cuts a sentence at its marks, and at the words that start a reason.
func (s *sentence) clauses() (all []span) {
	start := 0
	for i := 0; i <= len(s.tokens); i++ {
		mark := s.isStop(i)
		if i < len(s.tokens) && !mark && (i == start || !s.turnsAt(start, i)) {
			continue
		}
		switch last := len(all) - 1; {
		case s.after(start, preamble) >= i:
		case last >= 0 && s.goesOn(start):
			all[last] = run(all[last].first(), i)
		default:
			all = append(all, run(start, i))
		}
		start = i
		if mark {
			start++
		}
	}
	return all
}

func (s *sentence) isStop(i int) bool {
	return i < len(s.tokens) && s.tokens[i].mark && strings.Trim(s.word(i), ",;.?!-—–:()") == ""
}

// goesOn reports whether what follows the mark before i is more of the same clause.
func (s *sentence) goesOn(i int) bool {
	if !s.isStop(i-1) || s.startsAt(i, excludes) != 0 {
		return false
	}
	item := func(i int) bool { return s.isID(i) || s.isNumber(i) || s.is(i, "lat|lon|lng|long") }
	listed := s.is(i-1, ",") && item(i) && item(i-2)
	return (listed || s.startsAt(i, continues) != 0) && s.startsAt(s.after(i, preamble+"|and|but"), opensRequest) == 0 &&
		!s.isStatement(run(i, s.nextStop(i))&^s.startsAt(i, "and|but|or"))
}

func (s *sentence) nextStop(i int) int {
	for i < len(s.tokens) && !s.isStop(i) {
		i++
	}
	return i
}

// turnsAt reports whether a clause turns at i from its background to a request, or from that to its reason.
func (s *sentence) turnsAt(start, i int) bool {
	switch {
	case s.is(i, "because|cause|cuz|coz|bc|otherwise"):
		return !s.is(i+1, "of")
	case s.is(i, "since|so|as|until|while|before") && s.is(i+1, subject+"|that|the|support|my|our"):
		return !s.tellsPast(i) && !s.is(i+2, "last|past|start|beginning|end|week|month|year|same|"+expiring) && !s.isNumber(i+2)
	case s.is(i, "so"):
		return s.startsAt(s.after(i, preamble), opensRequest) != 0 || i > start+2 && !s.is(i+1, "far|many|much|long")
	case s.is(i, "and") && s.is(i+1, "i|we|he|she|need"):
		return s.isStatement(run(start, i))
	case s.is(i, "for|as") && s.is(i+1, "the|our|a|my|an"):
		end := s.nextStop(i)
		return end-i <= 5 && s.is(end-1, purpose)
	}
	return s.startsAt(s.after(start, preamble), opensRequest) == 0 && i <= start+6 && s.endsAt(i, wants) != 0 &&
		!s.is(i, "to|for|know|see") && !s.is(s.endsAt(i, wants).first()-1, relative) && !s.isID(s.endsAt(i, wants).first()-1)
}

// tellsPast reports whether the words from i on say when, as "before it was changed" does.
func (s *sentence) tellsPast(i int) bool {
	end := s.nextStop(i)
	return s.is(i, "since|until|before") && (s.within(run(i, end), "was|were") != 0 || strings.HasSuffix(s.word(end-1), "ed"))
}

// isStatement reports whether a clause tells something, and so asks for nothing.
func (s *sentence) isStatement(clause span) bool {
	start := s.opening(clause)
	if s.startsAt(start, opensRequest) != 0 || s.within(clause, modal) != 0 && s.within(clause, expiring+"|be|go") != 0 {
		return false
	}
	verb := s.within(clause, finite)
	for i := range (clause &^ one(start)).all() {
		verb |= when0(cue("say-ed|say-s|mishap-ed").has(s.speechAt(i)), one(i))
	}
	return s.startsAt(start, subject) != 0 || (verb != 0 && s.within(run(start, verb.first()), relative) == 0)
}

// asks reports whether a clause has the form of a question or an order.
func (s *sentence) asks(clause span) bool {
	start := s.opening(clause)
	can := s.within(clause, "can")
	told := s.within(clause, modal) != 0 && !s.isStatement(clause) &&
		(can == 0 || s.is(s.after(can.end(), "all|just|now"), "go|be|have|get|stay|i|we|you|"+expiring))
	return told || s.endsAt(clause.first(), wants) != 0 ||
		(s.startsAt(start, opensRequest) != 0 && (!s.is(start, "do") || clause.end()-start > 2 && !s.is(start+1, "not")))
}

// wishes reports whether the verb at i follows words such as "we want to".
func (s *sentence) wishes(i int) bool { return i == 0 && s.wished || s.endsAt(i, wish) != 0 }

// opening returns the place of a clause's first word after its courtesies.
func (s *sentence) opening(clause span) int { return s.after(clause.first(), preamble+"|and|but|only") }

// secondRequest returns where "and" or "then" leads to another verb with an object of its own, or 0.
func (s *sentence) secondRequest(from, to int) int {
	for i := from + 2; i < to; i++ {
		next := s.after(i, "and|then|also")
		verb := s.startsAt(next, readVerb+"|"+writeVerb+"|how|what|which|who|tell me|count the|count all")
		tally := s.startsAt(next, "how often|how many of each|how many times|how many each|how many per")
		if next > i && next+1 < to && verb != 0 && tally == 0 && !s.is(next+1, "of|for|to|is|=") {
			return i
		}
	}
	return 0
}

// wordsAt returns some tokens as they were typed, with neighbours joined.
func (s *sentence) wordsAt(tokens span) (phrases []string) {
	for i := range tokens.all() {
		if tokens.has(i - 1) {
			phrases[len(phrases)-1] += " " + s.tokens[i].text
		} else {
			phrases = append(phrases, s.tokens[i].text)
		}
	}
	return phrases
}
