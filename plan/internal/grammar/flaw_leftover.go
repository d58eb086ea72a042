package grammar

import (
	"cmp"
	"slices"
	"strings"

	"keyplan/providers"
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
	"high": "pop last|add first|greatest|rank|rank up|trim|set|expire|gain|" + lookups,
	"low":  "add|least|rank|rank up|" + lookups,
	"new":  "greatest|trim|server|set|add|insert|read|rename|copy", "old": "least|trim|pop", "-est": "least|greatest|server",
	"first": "pop|add first|rank|rank up|read", "last": "pop last|trim|add|append|read|server|expire|ttl|look up|pop",
	"sort": "count by|sum|average|rank|rank up|trim", "compare": "gain|lose|expire|ttl|nearby|distance|count by",
	"ttl": "ttl|expire|persist", "forever": "persist|delete|ttl",
}

// flawOfLeftover judges a token that a candidate does not use. The name is "" where that is harmless.
func (r *reader) flawOfLeftover(c *candidate, i int) (name string, grave bool) {
	t := r.terms[i]
	if name = r.limitsChange(c, i); name != "" || t.side != "request" {
		name = cmp.Or(name, r.flawOfAside(c, i))
		return name, name != ""
	}
	if c.source.key != "" && r.is(i-1, "from") && r.is(i+1, "to") && c.find(assignment).core.has(i+2) { // the old value
		return "repeated", false
	} else if name = r.asksForMore(c, i); name != "" {
		return name, true
	} else if r.isUnserved(c, i) {
		return "unserved " + t.kind, !r.isLenient(c, i)
	}
	if name = r.flawOfGrammar(c, i); name != "" || !r.plain.has(i) {
		return name, name != "" && name != "by"
	}
	name = r.flawOfWord(c, i)
	unset := c.roles&assignment != 0 && r.is(i-1, ",|and") && (r.request &^ c.used).has(i+1)
	return name, cue("describes|text test|counts other|part of it").has(name) || name == "value left" && !Reads(c.action.op) ||
		name == "column left" && unset
}

// limitsChange names the flaw of a write where the words from i on, in any clause, set it a condition or spare some.
func (r *reader) limitsChange(c *candidate, i int) string {
	forbids := r.startsAt(i, "do not|never")
	switch {
	case Reads(c.action.op):
	case r.startsAt(i, "provided|providing|as long as|as soon as|unless|only if") != 0,
		c.action.name == "set" && r.is(i, "while") && !r.is(i+1, "you"):
		return "if"
	case c.action.op == providers.OpDeleteRows && r.is(i, "stay|remain") && r.is(i-1, "can|should|must|may"):
		return "spared"
	case r.terms[i].side != "request" && r.is(forbids.end(), writeVerb) && forbids != 0 &&
		c.source.words&run(i, r.nextStop(i)) != 0:
		return "not"
	}
	return ""
}

// asksForMore names the flaw where a token speaks of other things, or of another change, than a candidate does.
func (r *reader) asksForMore(c *candidate, i int) string {
	switch reads := Reads(c.action.op); {
	case reads && r.startsAt(i, ended+"|becomes|become|changed|should be called") != 0 && r.term(i+1).kind != "compare":
		return "passive write"
	case c.source.kind == allKeys && c.roles&(picks|order|group|measure) == 0 &&
		cue("person|persons|-s").has(r.terms[i].kind):
		return "other things"
	case r.is(i, "details|payloads|records|hashes") && c.listsIDs():
		return "only ids"
	case !reads && (r.changesOther(c, i) || r.changesMembers(c, i)):
		return "changes other"
	}
	return when(r.isInOtherTable(c, i), "other table")
}

// isLenient reports whether a token of some class may be meant loosely. In a write, "over 400" and "under tmp" are not.
func (r *reader) isLenient(c *candidate, i int) bool {
	compares := r.terms[i].kind == "compare" && r.isNumber(i+1) && c.roles&(change|lifetime|limit) == 0 &&
		(!r.is(i, "to") || !c.find(assignment).core.has(i+1))
	return lenient.has(r.terms[i].kind) &&
		(Reads(c.action.op) || !compares && (!r.is(i, "under") || c.used.has(r.after(i+1, article+"|new|key|name"))))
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
	switch {
	case c.takesAll() && isName && r.within(r.request, backReference+"|there") != 0:
		return "pronoun"
	case r.describesAside(c, i):
		return "describes"
	case r.deniesAside(c, i):
		return "not"
	case t.opens && !Reads(c.action.op) && r.wishToRead(i) != "":
		return r.wishToRead(i)
	case t.kind == "per" && strings.HasPrefix(t.zone, "asked") && c.view.columnWords.has(i+1) && !c.used.has(i+1):
		return "per aside"
	}
	return when(t.kind == "count" && c.action.op == providers.OpSelect, "count aside")
}

// describesAside reports whether a word picks some of the rows that an aside names: "damaged books are a nuisance".
func (r *reader) describesAside(c *candidate, i int) bool {
	t := r.terms[i]
	if !c.source.words.has(i + 1) {
		return false
	}
	isKind := r.plain.has(i) && t.speech == t.kind && !r.repeating(c.source).has(i)
	return c.takesAll() && t.tie == "value" || c.source.key == "" && c.changesRows() && isKind
}

// deniesAside reports whether the words from i on deny something that a candidate has or does.
func (r *reader) deniesAside(c *candidate, i int) bool {
	ranged := slices.ContainsFunc(c.parts, func(p *part) bool { return len(p.filters) == 2 })
	return c.action.name == "add" && r.startsAt(i, "no longer") != 0 ||
		ranged && r.startsAt(i, excluded+"|not counting|leaving out") != 0 ||
		r.is(i, "not|outside") && (c.source.ids|c.find(otherKey).words).has(r.after(i+1, article)) ||
		c.source.key == "" && r.is(i, "ignoring|excluding") && c.used&run(i, r.nextStop(i)) == 0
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
	if r.isOfColumn(c, i) || r.isOfPart(c, i) {
		return false
	}
	if kind == "much" {
		return c.action.name == "list" && c.roles&shownColumn == 0 && c.rows != "one"
	}
	actions, speaks := served[kind]
	return speaks && !actions.has(c.action.name) || literals.has(kind) && !r.is(i, "*") && !r.is(i-1, "per")
}

// isOfPart reports whether a token only goes with a part or with the verb: "top 3 largest", "with a ttl of an hour",
// "clear them first".
func (r *reader) isOfPart(c *candidate, i int) bool {
	switch r.terms[i].kind {
	case "ttl":
		return c.roles&lifetime != 0 || r.is(i-2, "keep|keeping")
	case "first":
		return !r.request.has(i+1) && !Reads(c.action.op)
	}
	return r.is(i, "top") && c.roles&(order|extreme) != 0 && c.find(limit).words.has(i+1)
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
	case t.kind == "per" && ungrouped && !r.is(i, "across") && (r.plain.has(i+1) || r.is(i+1, "prefix|key prefix")):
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
	case r.is(i, "later|after|onwards|onward|earlier"):
		return c.source.ids.has(r.before(i, "and|or")) && !r.request.has(i+1)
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
	return r.is(i, "per") && Reads(c.action.op) && c.source.kind != theServer && !r.is(i+1, "key") ||
		r.is(i, "each") && totals.has(c.action.name) && !r.request.has(i+1)
}
