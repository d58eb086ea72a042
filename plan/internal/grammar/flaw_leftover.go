package grammar

import (
	"cmp"
	"slices"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

const (
	totals  cue = "count|count by|count distinct|estimate|sum|average"
	lookups cue = "read|look up|server|groups|pending"
	ended   cue = "deleted|removed|erased|gone|wiped|purged|cleared|dropped|revoked|flushed|evicted"
	// literals are the kinds of token that are written as data is, and so mean something.
	literals cue = "NUMBER|ID|QUOTED|DATE|KEY|AMOUNT|ORDINAL"
	// lenient are the classes of word that people also use loosely, as in "over all projects".
	lenient cue = "compare|sum|spread|distinct"
)

// served has the actions that answer to a class of word without a part for it.
var served = map[string]cue{
	"count": totals + "|" + lookups + "|ttl|memory|consumers|rank|distance", "sum": totals + "|" + lookups + "|memory|gain",
	"average": "average", "spread": "count by|sum|average", "distinct": "distinct|count distinct|estimate|count|count by",
	"high": "greatest|rank|rank up|trim|set|expire|gain|" + lookups, "low": "least|rank|rank up|" + lookups,
	"new": "greatest|trim|server|set|add|insert|read", "old": "least|trim|pop", "-est": "least|greatest|server",
	"first": "pop|add first|rank|rank up|read", "last": "trim|add|read|server|expire|ttl|look up|pop",
	"sort": "count by|sum|average|rank|rank up|trim", "compare": "gain|lose|expire|ttl|nearby|distance|count by",
	"ttl": "ttl|expire|persist", "forever": "persist|delete|ttl",
}

// flawOfLeftover judges a token that a candidate does not use. The name is "" where that is harmless.
func (r *reader) flawOfLeftover(c *candidate, i int) (name string, grave bool) {
	switch t := r.terms[i]; {
	case t.side != "request":
		name = r.flawOfAside(c, i)
		return name, name != ""
	case Reads(c.action.op) && r.is(i, ended+"|becomes|become|changed") && r.term(i+1).kind != "compare":
		return "passive write", true
	case c.source.kind == allKeys && c.roles&picks == 0 && cue("person|persons|-s").has(t.kind):
		return "other things", true
	case r.is(i, "details|payloads|records|hashes") && c.listsIDs():
		return "only ids", true
	case !Reads(c.action.op) && (r.changesOther(c, i) || r.changesMembers(c, i)):
		return "changes other", true
	case r.isInOtherTable(c, i):
		return "other table", true
	case r.isUnserved(c, i):
		return "unserved " + t.kind, !r.isLenient(c, i)
	}
	if name = r.flawOfGrammar(c, i); name != "" || !r.plain.has(i) {
		return name, name != "" && name != "by"
	}
	name = r.flawOfWord(c, i)
	return name, cue("describes|text test|counts other|part of it").has(name) || name == "value left" && !Reads(c.action.op)
}

// isLenient reports whether a token of some class may be meant loosely. In a write, "over 400" and "under tmp" are not.
func (r *reader) isLenient(c *candidate, i int) bool {
	compares := r.terms[i].kind == "compare" && r.isNumber(i+1) && c.roles&(change|lifetime|limit) == 0
	return lenient.has(r.terms[i].kind) &&
		(Reads(c.action.op) || !compares && (!r.is(i, "under") || c.used.has(r.after(i+1, article))))
}

// changesOther reports whether a token that a write leaves over speaks of another change.
func (r *reader) changesOther(c *candidate, i int) bool {
	set := c.find(assignment)
	switch {
	case !r.plain.has(i):
		return c.action.name == "remove" && r.is(i, "onto|into")
	case set.named && set.link.words.has(r.before(i, "to|=")) && !set.core.has(i-1): // a new value
		return set.core != 0 && !set.core.has(r.after(i+1, "to|="))
	case c.source.key == "":
		return false
	}
	return r.is(i-1, "all|every") && r.plural(one(i)) && !isCollection(c.source.family().Type) ||
		c.action.op == providers.OpDelete && r.terms[i].tie == "value" && r.is(i-1, "for|of|from|by")
}

// changesMembers reports whether a token says that the change is to what a collection's members stand for, where a
// candidate adds or removes a member: "add 5 to the score of every online player".
func (r *reader) changesMembers(c *candidate, i int) bool {
	owned := c.view.shape == "set" && r.is(r.before(i, article), "to|from") && r.is(i+1, "of") && !r.is(i, "list|set|group")
	return cue("add|add first|remove").has(c.action.name) && c.roles&member != 0 &&
		(owned || r.is(i, "every|each") && c.source.words.has(i+1))
}

// listsIDs reports whether a candidate reads the members of a key, which are the ids of others.
func (c *candidate) listsIDs() bool {
	return c.action.op == providers.OpSelect && c.view.isInside() && len(c.source.family().Links) > 0
}

// takesAll reports whether a candidate is about many rows and picks none of them.
func (c *candidate) takesAll() bool {
	return c.source.key == "" && c.source.kind != theServer && c.roles&picks == 0
}

func (r *reader) flawOfAside(c *candidate, i int) string {
	t := r.terms[i]
	isName := cue("NUMBER|ID|KEY|QUOTED|DATE").has(t.kind) || c.view.here(i) == "value" ||
		t.tie == "noun" && r.within(r.request, "its") != 0
	all := c.takesAll()
	switch {
	case all && isName && r.within(r.request, backReference+"|there") != 0:
		return "pronoun"
	case all && t.tie == "value" && c.source.words.has(i+1):
		return "describes"
	case c.action.name == "add" && r.startsAt(i, "no longer") != 0:
		return "not"
	case t.opens && !Reads(c.action.op) && r.wishToRead(i) != "":
		return r.wishToRead(i)
	case t.kind == "per" && strings.HasPrefix(t.zone, "asked") && c.view.columnWords.has(i+1) && !c.used.has(i+1):
		return "per aside"
	}
	return when(t.kind == "count" && c.action.op == providers.OpSelect, "count aside")
}

// wishToRead names the flaw of a write beside the clause that opens at i, if that wants to see or to know something.
func (r *reader) wishToRead(i int) string {
	t := r.terms[i]
	return cmp.Or(when(t.kind == "show" && t.zone != "chat" && !r.is(i, "need|want|give"), "read aside"),
		when(strings.HasPrefix(t.zone, "asked") && r.startsAt(i, "how many|is there|are there") != 0, "question aside"))
}

// isUnserved reports whether a token asks for something that a candidate does not do.
func (r *reader) isUnserved(c *candidate, i int) bool {
	kind := r.terms[i].kind
	if sorted := c.find(order); kind == "sort" && sorted.role != 0 &&
		r.startsAt(i, cue(either(sorted.reverse, string(ascending), string(descending)))) == 0 {
		return false
	}
	// "Clear them first" picks nothing.
	if r.isOfColumn(c, i) || kind == "first" && !r.request.has(i+1) && !Reads(c.action.op) {
		return false
	}
	if kind == "much" {
		return c.action.name == "list" && c.roles&shownColumn == 0 && c.rows != "one"
	}
	actions, speaks := served[kind]
	return speaks && !actions.has(c.action.name) || literals.has(kind) && !r.is(i, "*") && !r.is(i-1, "per")
}

// isOfColumn reports whether a token belongs to the name of a column: "the number of opens", "last changed".
func (r *reader) isOfColumn(c *candidate, i int) bool {
	beside := func(p *part) bool {
		return p.named && p.column != nil && (p.words.has(r.after(i+1, "of")) || p.words.has(i-1)) &&
			(p.column.isNumber() || p.column.isTime())
	}
	return cue("count|last").has(r.terms[i].kind) && slices.ContainsFunc(c.parts, beside) || r.is(i, "of") && c.used.has(i-1)
}

func (r *reader) flawOfGrammar(c *candidate, i int) string {
	t, ungrouped := r.terms[i], c.roles&(group|order) == 0 && !c.used.has(i+1)
	switch {
	case r.isLostNegation(c, i):
		return "not"
	case ungrouped && r.asksForGroups(c, i):
		return "per"
	case t.kind == "or" && r.joinsConditions(c, i):
		return "or"
	case t.kind == "per" && ungrouped && !r.is(i, "across") && r.plain.has(i+1):
		return "by"
	case c.source.key == "" && r.isState(c, i):
		return "describes"
	case r.is(i, "both") && c.source.key != "" && c.roles&otherKey == 0 && !Reads(c.action.op):
		return "both"
	}
	return when(r.is(i, "if|unless|when|whenever") && !Reads(c.action.op), "if")
}

// isState reports whether a word that is mostly grammar or a verb says which rows: "hires still out", "open tasks".
func (r *reader) isState(c *candidate, i int) bool {
	return r.is(i, "out") && r.is(i-1, "still") && !r.plain.has(i+1) ||
		r.is(i, "open") && c.source.noun.has(i+1) && r.plural(c.source.noun)
}

// isLostNegation reports whether a token denies something that a candidate does not.
func (r *reader) isLostNegation(c *candidate, i int) bool {
	has := func(is func(*part) bool) bool { return slices.ContainsFunc(c.parts, is) }
	switch {
	case r.is(i, "false|off|lost"):
		return has(func(p *part) bool { return p.role == condition && p.sense == "yes" })
	case r.is(i, "leave|spare|ignore|skip") && r.plain.has(i) && r.is(i-1, "and|but"):
		return !Reads(c.action.op)
	case r.is(i, "but"):
		return r.within(run(0, i), "all|every|everything|everyone") != 0 && c.roles&condition != 0 &&
			!has(func(p *part) bool { return p.denial != 0 })
	}
	return r.terms[i].kind == "not" && !r.isExpected(c, i)
}

// joinsConditions reports whether conditions stand on both sides of a token.
func (r *reader) joinsConditions(c *candidate, i int) bool {
	var all span
	for _, p := range c.parts {
		all |= when0(p.role == condition, p.words)
	}
	return all.first() < i && all.end() > i
}

func (r *reader) asksForGroups(c *candidate, i int) bool {
	return r.is(i, "per") && Reads(c.action.op) && c.source.kind != theServer || r.is(i, "each") && totals.has(c.action.name) && !r.request.has(i+1)
}

// flawOfWord judges a word that is in no class.
func (r *reader) flawOfWord(c *candidate, i int) string {
	t, s, here := r.terms[i], c.source, c.view.here(i)
	var own span
	for _, p := range s.places {
		own |= closely(r.links(p.Text))
	}
	switch generic := r.is(i, thing+"|"+things+"|results|cached|stored|true|yes|around|inclusive|utc|junk"); {
	case own.has(i), r.is(i, "daily") && slices.ContainsFunc(s.places, func(p place) bool {
		return p.Class == inventory.ClassDate
	}):
		return "repeated"
	case generic:
		return "generic"
	case s.key == "" && s.kind != theServer && (r.describes(s.words&^s.ids|own&^c.used|r.places["ones"], i) || r.narrows(c, i)) &&
		!r.isExplained(c, i):
		return "describes"
	case r.missesTextTest(c, i):
		return "text test"
	case r.countsOther(c, i):
		return "counts other"
	case c.action.name == "delete" && (r.is(i-1, "its") || here == "column" && (s.key != "" || r.is(i-1, "the|'s"))):
		return "part of it"
	case here != "":
		return here + " left"
	case t.tie != "":
		return t.tie + " elsewhere"
	}
	return "unknown " + cmp.Or(when(c.action.name == "count by", "in total"), when(s.key != "", "on key"),
		when(c.roles&picks == 0, "on all"), "on some")
}

// narrows reports whether a word stands as a name does that picks rows: "books in French", "Bob's orders".
func (r *reader) narrows(c *candidate, i int) bool {
	t := r.terms[i]
	placed := r.is(r.before(i, article), "in|from|of|by|at") || r.is(i+1, "'s")
	return placed && (t.kind == "NAME" || t.tie == "value" && !Reads(c.action.op))
}

// isInOtherTable reports whether a word names the rows of a table that a candidate does not read, or is a value
// there where the candidate picks no rows: "members with unpaid fines", "how many issues has grace posted".
func (r *reader) isInOtherTable(c *candidate, i int) bool {
	table := c.source.table
	names := func(other *source) bool { return other.table != table && other.words == one(i) }
	return table != nil && (r.closestNoun[i] == 1 && r.plural(one(i)) && slices.ContainsFunc(r.sources, names) &&
		!closely(r.tableLinks(table)).has(i) ||
		r.plain.has(i) && r.terms[i].tie == "value" && c.view.here(i) == "" && c.roles&picks == 0)
}

// isExplained reports whether a describing word picks nothing, or a part says what it means: "highest paid",
// "French speaking", "guests (no user id)".
func (r *reader) isExplained(c *candidate, i int) bool {
	speech := r.terms[i].speech
	return speech == "loose" && Reads(c.action.op) || speech == "link-ing" && c.used.has(i-1) || c.find(order).core.has(i-1) || slices.ContainsFunc(c.parts, func(p *part) bool {
		return p.role == condition && p.named && strings.HasPrefix(r.term(p.words.first()).zone, "bare after")
	})
}

// missesTextTest reports whether a token asks for a part of a text, where a candidate compares the whole.
func (r *reader) missesTextTest(c *candidate, i int) bool {
	return r.startsAt(i, startingWith+"|"+endingWith+"|"+textTests[0].cue) != 0 &&
		slices.ContainsFunc(c.parts, func(p *part) bool { return p.vague && p.what == "value" && p.core.first() > i })
}

// countsOther reports whether a candidate counts rows where the words count a unit or a column: "how many kilos".
func (r *reader) countsOther(c *candidate, i int) bool {
	number := func(column *column) bool { return column.sort == "number" && closely(column.links).has(i) }
	return cue("count|count by").has(c.action.name) && (r.terms[i].opens || r.term(i-1).kind == "count") &&
		(isUnit(r.word(i)) || slices.ContainsFunc(c.view.columns, number))
}

// describes reports whether a word stands where it picks some of the rows that a noun names:
// "virtual cards", "cards that are virtual", "cards with insurance".
func (r *reader) describes(noun span, i int) bool {
	t := r.terms[i]
	before := noun.has(i+1) && !noun.has(i-1)
	after := r.is(r.before(i, "still|already|currently|not"), "is|are|were|was") || r.is(i-1, "still|that|who|which")
	with := t.tie == "" && r.is(r.before(i, article), "with|without|whose") && noun.end() < i
	return !t.opens && cue("WORD|RARE|NAME|-ed|-ing|COMPOUND").has(t.kind) && !r.is(i, "/|starting|word|left") &&
		(before || with || after && !r.request.has(i+1))
}
