package grammar

import (
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

const (
	// signOut ends sessions, and so also links to that name.
	signOut    cue = "log out|logout|sign out|log off|force logout"
	removeVerb cue = deleteVerb + "|" + emptyVerb + "|" + signOut + "|clean up|clean out|cleanup|prune|blow away|reset|unlock|lift|zap|dump out|ditch|toss|bin|scrap|axe|throw|chuck|get rid|sweep"
	changeVerb cue = "set|change|update|mark|make|switch|move|turn|flag|flip|put|reset|upgrade|downgrade|promote|demote|bump|raise|lower|fix|correct|rename|enable|disable|assign|reassign|transfer|hand|hand over"
	shouldBe   cue = "should be|should now be|needs to be|need to be|must be|has to be|should say|should be set to"
	gainVerb   cue = "give|add|grant|award|credit|top up|bump|increase|increment|raise|refund|restock|incr"
	expiryVerb cue = writeVerb + "|apply|let|have|keep|slap|stop|cut|shorten"
	lossVerb   cue = "take|take away|deduct|subtract|remove|decrease|decrement|dock|reduce|lower|charge|decr"
	writeVerb  cue = removeVerb + "|" + changeVerb + "|" + gainVerb + "|" + lossVerb + "|insert|create|expire|extend|persist|trim|kick|push|pop|copy|cap"
)

// orders accounts for the opening verb, which may also be a word of the source.
func (q *query) orders(c cue) bool {
	verb := q.startsAt(0, c)
	if verb == 0 || q.readsOnly {
		return false
	}
	q.used |= verb
	return true
}

// deleteRows deletes the rows that pass the conditions.
func (q *query) deleteRows() bool {
	if !q.orders(removeVerb) {
		return false
	}
	q.intent.Op = providers.OpDeleteRows
	q.takeConditions()
	// "Delete everything for customer 1" is about other rows than that one, and "remove task 1
	// from project 2" may only take it out of the project.
	owner := q.is(q.before(q.noun.first(), article), "for|of|from") && !q.is(q.before(q.noun.first(), article)-1, "rid")
	if q.table != nil && len(q.intent.Filters) > 0 && !q.plural(q.noun) &&
		(owner || (len(q.intent.Filters) > 1 && q.peek("from") != 0)) {
		return false
	}
	if q.is(0, "reset") && q.family().Expiring == 0 {
		q.suspect("To reset could mean to delete, or to set to some value. Should %s be deleted?", q.display())
	}
	return q.changesMany("deleted") && (!q.elements || len(q.intent.Filters) > 0 && !q.picksMember())
}

// changesMany holds a write against what the objective says of how many rows it means.
func (q *query) changesMany(done string) bool {
	conditions := len(q.intent.Filters)
	one := q.table != nil && conditions > 0 && slices.ContainsFunc(q.table.Columns, func(c inventory.Column) bool {
		return c.Primary && c.Name == q.intent.Filters[0].Column
	})
	several := q.meansSeveral()
	q.take(every + "|everywhere|any|anything|where|whose|with|that|who|which|are|is|have|has|and|under|matching|for good|away|out|off")
	switch {
	case q.words == 0 && q.evidence == 0 && conditions == 0:
		return q.subtree && q.peek("keys|database|db") != 0 &&
			q.lacks(-1, "", "The built-in drafter does not draft a change to a whole database. Which keys should be %s?", done)
	case one:
	case !several && conditions == 0:
		return q.lacks(q.noun.end()-1, "", "No id is given. Which %s should be %s?", q.typed(q.noun|q.words), done)
	case !several:
		q.suspect("Several of %s may fit, and all would be %s. Is that meant?", q.display(), done)
	case conditions == 0 && q.table != nil:
		q.suspect("With no condition all of %s would be %s. Is that meant, or only some?", q.display(), done)
	}
	return true
}

func (q *query) meansSeveral() bool {
	sweeps := q.startsAt(0, emptyVerb+"|bust|purge|invalidate|"+signOut) != 0 || q.is(q.words.end()-1, "cache")
	return q.peek(every+"|keys|hashes|those|them|everywhere|any|anything|"+things+"|"+persons) != 0 ||
		q.isPlural() || q.spelled || q.namesIDs() || (sweeps && q.peek("a|an|this|that") == 0)
}

// namesIDs reports whether the objective has a plural for the kind of id that the keys have.
func (q *query) namesIDs() bool {
	return slices.ContainsFunc(q.family().Segments, func(s inventory.Segment) bool {
		return q.plural(q.peek(classNouns[s.Class]))
	})
}

// expireRows gives keys an expiry, or takes it away.
func (q *query) expireRows() bool {
	word := q.peek(expiry + "|ttls|" + expiring + "|go away|disappear|vanish|age out|auto-expire|last|live")
	told := (q.peek("should|must|need to|needs to|ought to") != 0 || q.find("can expire|may expire|could expire") != nil) &&
		q.startsAt(0, yesOrNo+"|should|which|what|how|can") == 0
	// "TTL of 90 days, please" may be an order too.
	if q.is(0, expiry) && q.is(1, "of") && q.aside != 0 {
		told = true
	}
	if q.table != nil || q.elements || q.readsOnly || (!told && q.startsAt(0, expiryVerb) == 0) {
		return false
	}
	if q.try(func() bool { return q.persists(word) }) {
		q.intent.Op = providers.OpPersist
	} else if q.try(func() bool { return q.takeExpiry(word) }) {
		q.intent.Op = providers.OpExpire
	} else {
		return false
	}
	q.claim(q.startsAt(0, expiryVerb))
	q.take("should|must|can|may|could|need to|needs to|ought to|to|after|from now|automatically|so they|so that they|them|it|be|get|do|does")
	if q.key != "" {
		q.intent.Key = q.key
		return true
	}
	q.takeConditions()
	return q.changesMany("changed")
}

func (q *query) persists(word span) bool {
	if q.is(0, "persist") || q.take(forever+"|must not expire|should not expire|should never expire|must never expire") {
		q.take("around")
		return q.is(0, "persist|make|keep|let") || q.find("should|must") != nil
	}
	removed := q.is(0, "remove|clear|drop|delete|take|stop|unset") && (q.after(1, article+"|all") == word.first() || q.is(0, "stop"))
	q.take("off")
	return q.claim(word) && (removed || q.is(word.first()-2, "should") && q.negated(word.first()))
}

// takeExpiry accounts for the word that asks for an expiry, and for the time nearest to it.
func (q *query) takeExpiry(word span) bool {
	// "Give them a day" needs no such word, and one that is denied is a condition.
	if q.is(q.before(word.first(), linking), negation) {
		word = 0
	}
	if (!q.claim(word) && !q.is(0, "give|put|slap")) || q.startsAt(0, deleteVerb) != 0 {
		return false
	}
	for i := range q.free().all() {
		length, place := q.durationAt(i)
		compared := q.is(i-1, "than|over|under|last|past|least") || q.is(place.end(), "ago|old")
		if !compared && q.claim(place) {
			if q.intent.TTL = length; q.is(i-1, "by") || (q.is(0, "add") && q.is(place.end(), "to")) {
				return false
			}
			return true
		}
	}
	return word != 0 && q.is(0, "expire|set|give|put|add|extend") && q.peek("now|immediately") == 0 &&
		q.lacks(len(q.tokens)-1, "in", "After how long should %s expire?", q.display())
}

// updateRows sets fields of one key, or of the rows that pass the conditions.
func (q *query) updateRows() bool {
	if q.elements || q.readsOnly || (!q.try(q.takeAssignments) && !q.try(q.takeVerbAsValue)) {
		return false
	}
	if q.incomplete {
		return true
	}
	q.take(shouldBe + "|to|as|be|set|back|now|" + fieldWord)
	if q.key != "" {
		return q.onFields()
	}
	q.intent.Op = providers.OpUpdateRows
	q.takeConditions()
	// In "set status to done and hours 5", the hours are no condition.
	for _, link := range q.mentioned {
		if q.is(link.words.first()-1, "and|,") && link.words.first() < q.peek("where|whose|with").first() &&
			link.words.first() > q.sentence.places["to"].first() && !slices.Contains(q.intent.Columns, link.name) {
			return false
		}
	}
	return q.changesMany("changed")
}

// onFields turns the assignments into the intent on one key.
func (q *query) onFields() bool {
	for i, name := range q.intent.Columns {
		c := q.named(name)
		if len(c.path) > 1 {
			q.intent.Op = providers.OpUpdateRows
			return true
		}
		q.intent.Members, q.intent.Values = append(q.intent.Members, c.path[0]),
			append(q.intent.Values, q.intent.Rows[0][i].Text)
	}
	return q.onKey(providers.OpSetMembers)
}

func (q *query) assign(c *column, value providers.Cell) bool {
	var row []providers.Cell
	if len(q.intent.Rows) > 0 {
		row = slices.Clip(q.intent.Rows[0])
	}
	q.intent.Columns, q.intent.Rows = append(slices.Clip(q.intent.Columns), c.name), [][]providers.Cell{append(row, value)}
	if value.Kind == providers.KindText && c.sample.Repeats() && !c.has(value.Text) {
		q.note = "No sampled " + c.label() + " has that value yet."
	}
	return !c.builtIn && c.kind != inventory.List
}

// takeAssignments reads "set the plan to pro" and "mark them offline".
func (q *query) takeAssignments() bool {
	if !q.orders(changeVerb) && (q.peek(shouldBe) == 0 || q.startsAt(0, opensRequest) != 0) {
		return false
	}
	for i := range q.peek("where|whose").first() {
		q.try(func() bool { return i < len(q.tokens) && q.assignmentAt(i) })
	}
	if len(q.intent.Columns) > 0 {
		return true
	}
	for i := range slices.Backward(q.tokens) {
		placed := q.is(q.before(i, article+"|not"), "to|as|into|be") || (q.is(0, "put") && q.is(q.before(i, article), "on|in")) ||
			(q.is(0, "mark|make|set|flag|turn") && i == q.mainEnd()-1)
		if placed && q.try(func() bool { return q.stateAt(i) }) {
			return true
		}
	}
	if q.try(q.takeNewState) {
		return true
	}
	return q.takeBareField()
}

// takeBareField reads a field that is to change and has no value after it.
func (q *query) takeBareField() bool {
	link, ok := q.takeColumn(func(l columnLink) bool { return !l.builtIn })
	if !ok && q.startsAt(0, "enable|disable|turn|switch") != 0 {
		link.column = q.soleFlag()
		ok = link.column != nil
	}
	switch {
	case !ok:
		return false
	case link.kind == inventory.Flag && (q.is(0, "enable|disable") || q.peek("on|off") != 0 || q.is(link.words.first(), "on")):
		off := q.is(0, "disable") || q.take("off")
		return q.assign(link.column, q.truth(link.column, !off))
	}
	return q.freeNumber() < 0 && q.lacks(q.mainEnd()-1, "to", "What should %s be set to?", link.label())
}

// soleFlag returns the one flag of a key that is only a switch, or nil.
func (q *query) soleFlag() *column {
	flags := slices.DeleteFunc(slices.Clone(q.columns), func(c *column) bool {
		return c.builtIn || c.kind != inventory.Flag
	})
	if q.key == "" || len(flags) != 1 || !cue("enabled|active|on|boolean|value|state").has(flags[0].lastWord()) {
		return nil
	}
	return flags[0]
}

// takeNewState reads a value that no row has yet, for the column whose old value picks the rows.
func (q *query) takeNewState() bool {
	at := q.peek("to|" + shouldBe).end()
	for i := range (q.free() & run(0, at)).all() {
		if c, value := q.storedColumn(i); c != nil && !value.piece && q.content(at) && !q.isGrammar(at) && q.claim(one(at)) {
			q.suspect("No sampled value is %s. Should it be the new %s?", q.quote(one(at)), c.label())
			return q.assign(c, providers.Text(q.tokens[at].text))
		}
	}
	return false
}

// assignmentAt reads a column at i, whose row may be named next, and the value after "to".
func (q *query) assignmentAt(i int) bool {
	link, ok := q.takeColumn(func(l columnLink) bool { return l.words.first() == i && !l.builtIn })
	to := q.nextLink(link.words.end(), "to|=|as|to be|"+shouldBe)
	between := run(link.words.end(), to.first())
	if !ok || !q.claim(to) || (between != 0 && !q.is(between.first(), "of|for|on|in|back|from|version|"+fieldWord)) {
		return false
	}
	q.claim(q.startsAt(link.words.end(), "version"))
	if q.key != "" && q.is(to.first()-2, "from") {
		q.claim(run(to.first()-2, to.first()))
	}
	if words.Misspells(q.word(i), strings.ToLower(link.path[len(link.path)-1])) {
		q.suspect("No field is called %s. Is %s meant?", q.quote(link.words), link.label())
	}
	cell, end, ok := q.operand(link.column, to.end(), true)
	q.claim(q.startsAt(end, "and|,"))
	return ok && q.assign(link.column, cell)
}

// stateAt reads a new value that stands without its column.
func (q *query) stateAt(i int) bool {
	if c := q.oppositeFlag(i); c != nil {
		return q.claim(one(i)) && q.assign(c, q.truth(c, false))
	}
	if link, ok := q.takeColumn(func(l columnLink) bool { return l.words.first() == i && l.kind == inventory.Flag }); ok {
		return q.assign(link.column, q.truth(link.column, !q.negated(i)))
	}
	c, value := q.storedColumn(i)
	if c == nil || value.piece || !q.claim(value.words) {
		return false
	}
	q.takeColumn(func(l columnLink) bool { return l.column == c })
	q.spent += value.cost
	return q.assign(c, providers.Text(value.text))
}

// takeVerbAsValue reads a verb whose outcome the data has a word for: "ban" sets banned, and
// "cancel" sets a status to cancelled.
func (q *query) takeVerbAsValue() bool {
	verb := q.word(0)
	if q.tokens[0].root == "" || q.words.has(0) || q.isGrammar(0) && !q.is(0, "enable|disable|refund|unlock") ||
		strings.HasSuffix(verb, "ed") || strings.HasSuffix(verb, "ing") || words.Plural(verb) {
		return false
	}
	// "Complete orders" may describe them.
	if q.key == "" && !q.is(1, every+"|the|any") && q.plural(q.noun) && q.within(q.all(), relative+"|older than|rated") == 0 {
		q.suspect("%s could describe %s, or be what to do to them. Which do you mean?", q.quote(one(0)), q.display())
	}
	return q.assignOutcome(verb)
}

// assignOutcome sets the flag or the value that is the verb's participle.
func (q *query) assignOutcome(verb string) bool {
	outcome := func(name string) bool {
		return slices.ContainsFunc(words.Split(name), func(part string) bool {
			return (strings.HasSuffix(part, "ed") && words.Root(part) == q.tokens[0].root) || (part == "active" && verb == "activate")
		})
	}
	q.used, q.evidence = q.used|one(0), q.evidence+1
	if c := q.oppositeFlag(0); c != nil {
		return !strings.HasPrefix(verb, "in") && q.assign(c, q.truth(c, false))
	}
	for _, c := range q.columns {
		if c.kind == inventory.Flag && outcome(c.path[len(c.path)-1]) {
			return q.assign(c, q.truth(c, true))
		}
		if c.closed() && !c.builtIn {
			values := c.sample.Common()
			if at := slices.IndexFunc(values, outcome); at >= 0 && len(words.Split(values[at])) == 1 {
				return q.assign(c, providers.Text(values[at]))
			}
		}
	}
	return false
}

// insertRow adds a row to a table.
func (q *query) insertRow() bool {
	if q.table == nil || q.noun == 0 || !q.opens("add|insert|create") {
		return false
	}
	q.intent.Op = providers.OpInsertRows
	take := func(c *column, at int) bool {
		cell, _, ok := q.operand(c, at, true)
		return ok && q.assign(c, cell)
	}
	if name, place := q.columnLike("name|title"), q.peek("named|called"); name != nil && q.claim(place) &&
		!take(name, place.end()) {
		return false
	}
	for i := range q.tokens {
		if link, ok := q.takeColumn(func(l columnLink) bool { return l.words.first() == i }); ok {
			at := q.after(link.words.end(), "=|of|is|set to|as")
			if q.used |= run(i, at); !take(link.column, at) {
				return false
			}
		}
	}
	q.take("new|with|and|to|into")
	return len(q.intent.Columns) > 0
}
