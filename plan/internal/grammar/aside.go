package grammar

import (
	"slices"
	"strings"

	"keyplan/providers"
)

// An aside is a clause beside the request. It may be a piece of the request, say what the request
// is about, say what it must leave out, or only give a reason. Each reading is priced by how well
// its use of the aside fits that.

// aside is a clause with the words that a reading left over in it.
type aside struct {
	clause span
	// bearing words could narrow or change a request, and unknown ones mean nothing here.
	bearing, unknown span
}

func (q *query) asideOf(clause span) aside {
	a := aside{clause: clause}
	for i := range (q.free() & clause).all() {
		switch {
		case q.repeatsName(i):
		case q.bears(i):
			a.bearing |= one(i)
		case !q.is(i, functionWord+"|"+judgement+"|"+asking+"|"+readChatter) && !q.namesRows(i):
			a.unknown |= one(i)
		}
	}
	return a
}

func (q *query) bears(i int) bool {
	listed := q.is(i+1, "and|or") && q.linked.has(i+2) || q.is(i-1, "and|or") && q.linked.has(i-2)
	return q.tokens[i].root == "" || q.isNumber(i) || q.isValue(i) || (listed && q.nouns.has(i)) ||
		q.is(i, operator+"|"+howMany+"|"+deleteVerb+"|many")
}

// weighAside returns the words of an aside that bear on the request and were not used, and what
// it costs to take the aside as this reading does.
func (q *query) weighAside(clause span) (ignored span, cost int) {
	a := q.asideOf(clause)
	switch spares := q.within(clause, "stay|stays|keep|kept|leave|spare|spared|alone|untouched|remain"); {
	case clause&q.reader.excluded != 0:
		return q.unmetExclusion(a), 0
	case spares&q.free() != 0 && q.writes() && q.key == "" && q.intent.Op != providers.OpPersist:
		return spares, 0
	case q.isRealRequest(clause):
		return a.bearing | a.unknown, 0
	case a.unknown == 0 && !q.isStatement(clause) && !q.readsPart():
		return a.bearing, 0 // it is a piece of the request
	case q.key == "" && q.noun&clause != 0:
		return q.unmetBackground(a), 0
	case q.linked&clause != 0:
		return q.weighUsedAside(a)
	}
	return q.weighChat(a)
}

// isRealRequest reports whether an aside asks for more than the clause that was taken for the request.
func (q *query) isRealRequest(clause span) bool {
	names := q.words&clause != 0
	if q.asks(clause) {
		return q.reader.verbless || (names && q.words&^q.aside == 0 && q.intent.Op == providers.OpRead)
	}
	return q.reader.verbless && (names || q.known&clause != 0) && !q.follows(clause) && !q.isStatement(clause)
}

// follows reports whether an aside was typed after the request, as a reason mostly is.
func (q *query) follows(clause span) bool { return q.tokens[clause.first()].start > q.tokens[0].start }

// unmetBackground returns the words that may pick among the rows which an aside names. "Some carts are
// broken, delete those" means only some, but "the carts are broken, delete them all" does not.
func (q *query) unmetBackground(a aside) span {
	left := a.bearing&^q.within(a.clause, "by") | a.unknown&^q.chatBefore((q.words&a.clause).first())
	verb := q.within(a.clause, finite)
	if verb != 0 && q.within(q.all()&^q.aside, "all|every|everyone") != 0 &&
		q.within(a.clause, relative+"|"+negation+"|some|few|many|several|lots|bunch|couple|most|there") == 0 {
		left &^= run(verb.first(), a.clause.end()) & (a.unknown | q.within(a.clause, "stale|unused|empty"))
	}
	return left
}

// chatBefore returns the tokens before the word at i that do not describe it.
func (q *query) chatBefore(i int) span {
	for q.content(i - 1) {
		i--
	}
	return run(0, i)
}

// unmetExclusion returns the words of "not the delayed ones", unless the reading leaves those out anyway.
func (q *query) unmetExclusion(a aside) span {
	left := (a.bearing | a.unknown) &^ q.startsAt(a.clause.first(), excludes) &^ q.within(a.clause, "alone|intact|though|rest|others|other")
	if q.linked&a.clause != 0 {
		return left | q.startsAt(a.clause.first(), excludes)&q.free()
	}
	namesOthers := left&q.nouns != 0
	for i := range left.all() {
		if !q.subtree && (namesOthers && !q.isValue(i) && q.tokens[i].root != "" || q.picksOtherValue(i)) {
			left &^= one(i)
		}
	}
	return left
}

// picksOtherValue reports whether the column that has the value at i must already equal another.
func (q *query) picksOtherValue(i int) bool {
	return slices.ContainsFunc(q.intent.Filters, func(f providers.Filter) bool {
		c := q.named(f.Column)
		return c != nil && f.Is == providers.Equal &&
			slices.ContainsFunc(q.valueLinks(c.sample), func(v storedValue) bool { return v.words.has(i) })
	})
}

// weighUsedAside prices taking a name or a condition from a clause that also says other things.
func (q *query) weighUsedAside(a aside) (ignored span, cost int) {
	conditions := (q.linked &^ q.words) & a.clause
	if conditions != 0 && q.key == "" {
		ignored = q.within(run(a.clause.first(), conditions.first()), negation) & q.free()
		if q.writes() && q.follows(a.clause) {
			ignored |= a.unknown
		}
	}
	// Of two things in the aside, "it" may be either.
	for i := range a.bearing.all() {
		if q.isOtherID(i) && q.writes() {
			ignored |= one(i)
		}
	}
	switch {
	case q.reader.refersBack || (conditions == 0 && q.key != ""):
		return ignored, 0
	case q.follows(a.clause) && (a.unknown.size() > 1 || q.isStatement(a.clause)) && !q.writes():
		return ignored, margin
	}
	return ignored, 1
}

// isOtherID reports whether a token is the id of something that the database may hold.
func (q *query) isOtherID(i int) bool {
	label := q.before(i, "#")
	return (q.isID(i) && q.tokens[i].date == "" && !strings.Contains(q.tokens[i].text, " ") || q.isNumber(i) && (q.is(label, person) || q.nouns.has(label))) &&
		(q.nouns.has(label) || !q.is(label, "ticket|issue|incident|pr|bug"))
}

// weighChat prices passing over a whole aside. For many rows, an id or a value in it may say which are meant.
func (q *query) weighChat(a aside) (ignored span, cost int) {
	if q.writes() {
		ignored = q.within(a.clause, "only|except|unless|ones|excluding")
	}
	if q.key != "" {
		for i := range a.bearing.all() {
			if q.isOtherID(i) {
				cost += margin + 1
			}
		}
		return ignored, cost
	}
	if start := a.clause.first(); q.writes() && q.startsAt(start, "for the|for a|in case|just to") == 0 {
		ignored |= q.startsAt(start, "for|in|from|just")
	}
	for i := range a.bearing.all() {
		blocks, price := q.weighUnusedCondition(i, a.clause)
		if cost += price; blocks {
			ignored |= one(i)
		}
	}
	return ignored, cost
}

func (q *query) weighUnusedCondition(i int, clause span) (blocks bool, cost int) {
	switch refers := q.reader.refersBack; {
	case q.isOtherID(i):
		return q.writes() || refers, margin + 1
	case !q.isValue(i):
	case refers:
		return q.writes() && !q.follows(clause), margin + 1
	case q.writes() || !q.follows(clause):
		return false, 1
	}
	return false, 0
}
