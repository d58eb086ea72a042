package grammar

import (
	"cmp"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/plan/internal/words"
	"keyplan/providers"
)

// Read returns the meaning of the last objective. Those before it, if any, are what
// it answers or refines.
func (d Database) Read(objectives ...string) Reading {
	_, reading := d.resolve(objectives)
	return reading
}

func (d Database) resolve(objectives []string) (string, Reading) {
	whole := objectives[0]
	reading := d.read(whole)
	for _, followUp := range objectives[1:] {
		whole, reading = d.follow(whole, reading, followUp)
	}
	return whole, reading
}

// follow returns the one objective that an earlier one and its follow-up amount to.
func (d Database) follow(earlier string, before Reading, followUp string) (string, Reading) {
	s, _ := d.prepare(followUp)
	if s == nil || len(s.tokens) == 0 {
		return followUp, d.read(followUp)
	}
	if reading, ok := before.chosen(s); ok && s.is(0, "yes") {
		return earlier, reading
	}
	var tries []string
	if it := s.find("it|that key|its"); it != nil && before.Intent.Key != "" {
		t := s.tokens[it[0].first()]
		tries = append(tries, followUp[:t.start]+texts.Quote(before.Intent.Key)+
			when(t.word == "its", "'s")+followUp[s.tokens[it[0].end()-1].end:])
	}
	// A follow-up that opens like a request stands alone. Any other is a part of the earlier one.
	from := s.after(0, "no|yes|,|i mean|i meant|make it|make that|only|just|use|try|rather|what about|how about|same for|the same for")
	if from < len(s.tokens) && s.startsAt(from,
		readVerb+"|"+writeVerb+"|"+yesOrNo+"|what|how|which|who|count") == 0 {
		tries = append(tries, d.splices(earlier, before, s, run(from, len(s.tokens)))...)
		if reading, ok := before.chosen(s); ok {
			return earlier, reading
		}
		// "User 3" after "delete a user" must not turn into reading it.
		if first, _ := d.prepare(earlier); first != nil &&
			first.startsAt(0, writeVerb) != 0 {
			return d.firstOf(tries, before)
		}
	}
	if whole, reading := d.firstOf(append(tries, followUp), before); reading.Question == "" {
		return whole, reading
	}
	return followUp, d.read(followUp)
}

// chosen returns the one choice that an answer picks: by its number, by a yes, or by words that only it has.
func (r Reading) chosen(answer *sentence) (Reading, bool) {
	var picked []Choice
	for i, choice := range r.Choices {
		has := words.SetOf(choice.Statement + " " + choice.Why)
		said := slices.DeleteFunc(slices.Clone(answer.tokens), func(t token) bool {
			return t.mark || (functionWord + "|one|mean|meant|yes|option|choice").has(t.word)
		})
		n := int64(0)
		if len(said) == 1 {
			n, _ = said[0].whole()
		}
		numbered := n == int64(i+1) && !strings.Contains(r.Question, "How many")
		named := len(said) > 0 && n == 0 && len(choice.Ignored) == 0 && len(r.Choices) > 1 &&
			!slices.ContainsFunc(said, func(t token) bool { return !has.Names(t.text) })
		if numbered || named || (len(r.Choices) == 1 && len(said) == 0 && answer.is(0, "yes")) {
			picked = append(picked, choice)
		}
	}
	if len(picked) != 1 {
		return Reading{}, false
	}
	return Reading{Statement: picked[0].Statement, Why: picked[0].Why}, true
}

func (d Database) firstOf(tries []string, before Reading) (string, Reading) {
	for _, try := range tries {
		if reading := d.read(try); reading.Question == "" {
			return try, reading
		}
	}
	return "", Reading{Question: "The follow-up does not fit the earlier objective. What is the whole request, in one sentence?", unexplained: before.unexplained}
}

// splices returns the ways in which a fragment could belong to an earlier objective:
// in place of a word of the same kind, in place of what was not understood, or
// at the end.
func (d Database) splices(earlier string, before Reading, s *sentence, fragment span) []string {
	old, _ := d.prepare(earlier)
	if old == nil || len(old.tokens) == 0 {
		return nil
	}
	text := s.typed(fragment)
	replace := func(place span) string {
		return earlier[:old.tokens[place.first()].start] + text + earlier[old.tokens[place.end()-1].end:]
	}
	var tries []string
	if at := before.answerAt; at > 0 {
		link := when(before.answerLink != "" && !s.is(fragment.first(), functionWord), before.answerLink+" ")
		answer := fragment &^ s.startsAt(fragment.first(), cue(old.word(len(old.tokens)-1)))
		tries = append(tries, earlier[:at]+" "+link+s.typed(cmp.Or(answer, fragment))+earlier[at:])
	}
	if alike := old.partsLike(s, fragment); len(alike) == 1 {
		tries = append(tries, replace(alike[0]))
	}
	if before.unexplained != "" {
		tries = append(tries, strings.Replace(earlier, before.unexplained,
			s.typed(cmp.Or(fragment&^s.startsAt(fragment.first(), article), fragment)), 1))
	}
	whole := old.typed(old.all())
	if link := old.find(assigns); link != nil && s.tokens[fragment.first()].quoted {
		tries = append(tries, earlier[:old.tokens[link[0].end()-1].end]+" "+text)
	}
	// Words added to a value would become part of it.
	if !slices.Contains([]providers.Op{providers.OpSet, providers.OpSetMembers}, before.Intent.Op) ||
		!s.content(fragment.first()) {
		tries = append(tries, whole+" "+text)
	}
	if before.Question != "" && old.is(0, deleteVerb) && before.unexplained == "" {
		tries = append(tries, "delete "+text)
	}
	return tries
}

// partsLike returns the parts of a sentence that are of the same kind as a fragment of another.
func (s *sentence) partsLike(other *sentence, fragment span) (alike []span) {
	_, isTime := other.durationAt(fragment.first())
	last := other.tokens[fragment.end()-1]
	for i, t := range s.tokens {
		switch _, place := s.durationAt(i); {
		case isTime == fragment && place != 0:
			alike = append(alike, place)
		case fragment.size() == 1 && last.number != "" && t.number != "":
			alike = append(alike, one(i))
		case fragment.size() == 2 && t.word == other.word(fragment.first()) && s.content(i+1):
			alike = append(alike, run(i, i+2))
		case fragment.size() == 1 && strings.Contains(last.text, ":") && strings.Contains(t.text, ":"):
			alike = append(alike, one(i))
		}
	}
	return alike
}
