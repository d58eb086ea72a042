package grammar

import (
	"fmt"
	"slices"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// A reading may account for every word and still rest on too little. It then keeps its rank and
// becomes the first choice, under a question, since a wrong draft costs more than a keystroke.

// doubtOfRest returns the question that a reading's unlinked words call for, or "".
func (q *query) doubtOfRest(left leftovers) string {
	unsure := q.otherNames() | q.unheardAsides() | q.unsaidState()
	if left.passed.size() > 1 {
		unsure |= left.passed
	}
	switch {
	case unsure != 0:
		return fmt.Sprintf("The nearest reading, on %s, makes no use of %s. Is it what you mean?",
			q.display(), quoted(q.reader.wordsAt(unsure)))
	case q.lacksSomeone():
		return fmt.Sprintf("The objective does not say who is meant, and this takes in all of %s. Whose do you mean?",
			q.display())
	case q.writes():
	case q.tellsChange():
		return fmt.Sprintf("That may ask for a change. Should %s be read, or changed?", q.display())
	case q.is(0, "who") && q.readsAmount():
		return fmt.Sprintf("%s has a number for that, and no names. Is the number meant?", q.display())
	}
	return ""
}

// otherNames returns the words of the request that are the prefix of other keys, and play no part here.
func (q *query) otherNames() (names span) {
	for i := range (q.nouns &^ q.words &^ q.referred &^ q.aside &^ q.within(q.all(), software)).all() {
		verb := q.isGrammar(i) && !q.is(i-1, "on|in|the|a|an|per|by")
		used := q.namesRows(i) || q.linked.has(i) && (q.isID(i+1) || q.isNumber(i+1) || q.isField(i) || q.isValue(i))
		if q.namesGroup(i) && !verb && !used && !q.isOwnName(i) {
			names |= one(i)
		}
	}
	return names
}

// isOwnName reports whether a word is in the source's name.
func (q *query) isOwnName(i int) bool {
	return q.repeatsName(i) || slices.Contains(q.nameWords(), q.word(i))
}

// unheardAsides returns what an aside says of this database, where that is too much to be small talk.
func (q *query) unheardAsides() (unheard span) {
	const totalled cue = tally + "|count by|count per|together|combined|in total|added up"
	for _, clause := range q.reader.asides {
		var names span
		for i := range (clause &^ q.linked &^ q.reader.excluded).all() {
			// After a request without a verb, a number may be a new value.
			told := q.reader.verbless && q.isNumber(i) && !q.writes() && q.key != ""
			if told || q.key == "" && q.isOtherID(i) && !q.tokens[i].quoted {
				unheard |= one(i)
			} else if (q.known | q.nouns).has(i) && q.tokens[i].root != "" && !q.isGrammar(i) && !q.repeatsName(i) {
				names |= one(i)
			}
		}
		if names.size() > 1 {
			unheard |= names
		} else if q.asks(clause) {
			unheard |= names & q.nouns
		}
		if op := q.intent.Op; op == providers.OpRead || op == providers.OpSelect {
			unheard |= q.within(clause&^q.linked&^q.reader.excluded, totalled)
		}
	}
	return unheard
}

// unsaidState returns "still out" where nothing in the reading stands for that state.
func (q *query) unsaidState() span {
	for _, still := range q.find("still|already|yet to") {
		if next := still.end(); q.key == "" && next == q.mainEnd()-1 && !q.linked.has(next) && len(q.intent.Filters) == 0 &&
			!q.is(next, "there|exist|exists|around|here|have|stored") {
			return still | one(next)
		}
	}
	return 0
}

// lacksSomeone reports whether one person is spoken of, and the reading picks no rows: "log her out".
func (q *query) lacksSomeone() bool {
	return q.key == "" && !q.hasID() && q.ids == nil && len(q.intent.Filters) == 0 &&
		q.within(q.all()&^q.aside, "her|him|his|hers|she|he|this guy|that guy") != 0
}

// tellsChange reports whether rows are the subject of a verb that gives them something: "starter accounts get 5".
func (q *query) tellsChange() bool {
	verb := q.within(q.all()&^q.aside&^q.linked, "get|gets|become|becomes|go to|move to")
	return q.reader.verbless && verb != 0 && q.noun != 0 && q.noun.first() < verb.first() && q.find(relative) == nil
}

// readsAmount reports whether the answer is one value or field that holds an amount.
func (q *query) readsAmount() bool {
	if q.intent.Op == providers.OpRead {
		return q.family().Type == inventory.TypeString && q.family().Value.Kind == inventory.Number &&
			!q.linked.has(1) && !q.is(1, finite)
	}
	if q.intent.Op != providers.OpReadMembers || len(q.intent.Members) != 1 {
		return false
	}
	c := q.named(q.intent.Members[0])
	return c != nil && c.isMeasure() && !q.is(1, finite+"|owns")
}
