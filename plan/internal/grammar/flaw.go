package grammar

import (
	"cmp"
	"slices"
	"strings"

	"keyplan/providers"
)

// flaw is a reason to think that a candidate is not what was meant, and the words that it is about.
type flaw struct {
	name  string
	words span
	// grave is true where no weight outweighs it, so that the candidate is at most a choice.
	grave bool
}

const (
	totals  cue = "count|count by|count distinct|estimate|sum|average"
	lookups cue = "read|look up|server|groups|pending"
	ended   cue = "deleted|removed|erased|gone|wiped|purged|cleared|dropped|revoked|flushed|evicted"
	ridding cue = removeVerb + "|" + ended + "|can go|can all go|should go|must go|has to go|have to go|take down|tear down|reset|unlock|lift|cancel|free|let go|log|sign|end|stop|expire|dump"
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

// needs has the words of which an action must leave one over.
var needs = map[string]cue{
	"persist": negation + "|" + forever + "|" + removeVerb + "|stop|strip|off|take|keep|cancel|stay|lift|disable",
	"gain":    gainVerb + "|by|more|extra|up|another|plus", "lose": lossVerb + "|by|off|down|less|fewer|from|remove|minus",
	"expire":  expiry + "|ttls|" + expiring + "|" + writeVerb + "|" + modal + "|keep|let|live|last|have|vanish|disappear|die|go",
	"set":     writeVerb + "|" + modal + "|to|=|->|as|now|be|becomes|zero|turn|close|open|off|on|back",
	"average": "average|avg|mean|typical|averaged|averages", "delete": ridding, "remove": ridding + "|take|pull|off|out|strip|not|no longer",
}

// flaws returns what is amiss with a candidate, whatever the weights make of it.
func (r *reader) flaws(c *candidate) (found []flaw) {
	left := r.all() &^ c.used
	for i := range left.all() {
		if name, grave := r.flawOfLeftover(c, i); name != "" {
			found = append(found, flaw{name, one(i), grave})
		}
	}
	if !r.hasVerb(c) {
		found = append(found, flaw{name: "no verb", grave: true})
	}
	for _, p := range c.parts {
		found = append(found, r.flawsOfPart(c, p)...)
	}
	return append(found, r.flawsOfSource(c)...)
}

// hasVerb reports whether some word asks for a candidate's action, where that takes one.
func (r *reader) hasVerb(c *candidate) bool {
	words := needs[c.action.name]
	if c.find(change).what == "one" {
		words = "increment|incr|decrement|decr|bump|increase|decrease|another|tick|record|count|log|add"
	}
	if words == "" || r.within(r.all()&^c.used, words) != 0 {
		return true
	}
	// A verb may be the new state itself, as in "suspend the riders", or undo a name, as "unmute" does.
	set := c.find(assignment)
	return c.action.name == "set" && r.term(set.words.first()).opens && set.link.how != same ||
		c.action.name == "set" && set.core != 0 && (set.named || r.term(set.core.first()).opens) ||
		cue("delete|remove|set").has(c.action.name) && slices.ContainsFunc(r.terms, func(t term) bool {
			return strings.HasPrefix(t.word, "un") && (t.kind == "WORD" || t.kind == "RARE")
		})
}

// graveWords returns the words of a candidate's grave flaws, and whether it has any.
func (c *candidate) graveWords() (words span, has bool) {
	for _, f := range c.flaws {
		if f.grave {
			words, has = words|f.words, true
		}
	}
	return words, has
}

func (c *candidate) isGrave() bool { _, has := c.graveWords(); return has }

// holding returns the flaws whose words are not 0.
func holding(all ...flaw) []flaw {
	return slices.DeleteFunc(all, func(f flaw) bool { return f.words == 0 })
}

func (r *reader) flawsOfPart(c *candidate, p *part) []flaw {
	t, reads := r.term(p.words.first()), Reads(c.action.op)
	isAside := func(t term) bool { return t.side == "aside" && t.zone != "spared" }
	// "Suspend the riders" is no condition on suspended.
	commands := t.opens && reads && p.column != nil &&
		(r.startsAt(p.words.first(), writeVerb) != 0 && r.is(p.words.first()+1, article) ||
			t.word == "enable" || t.word == "disable" ||
			cue("WORD|RARE").has(t.kind) && strings.Contains(p.column.name+" "+whereText(p.filters), strings.TrimSuffix(t.word, "e")+"ed"))
	return holding(
		flaw{"condition aside", when0(p.role == condition && isAside(t) && !r.leans, p.words), false},
		flaw{"second guess", when0(r.isSecondGuess(c, p), p.words), true},
		flaw{"no value", when0(r.isNoValue(c, p), p.core), true},
		flaw{"denied aside", when0(!reads && isAside(r.term(p.denial.first())), p.denial), true},
		flaw{"vague value", when0(p.role == condition && !p.named && p.vague, p.words), false},
		flaw{"half a column", when0(p.named && p.link.headless, p.link.words), false},
		flaw{"verb as column", when0(commands, one(p.words.first())), true},
		flaw{"kind as member", when0(!reads && p.role == member && p.what == "new" && t.kind == "-s", p.words), true},
	)
}

// isSecondGuess reports whether a condition is only a word in a remark whose subject is a condition already.
func (r *reader) isSecondGuess(c *candidate, p *part) bool {
	guessed := func(p *part) bool {
		return p.role == condition && !p.named && strings.HasPrefix(r.term(p.words.first()).zone, "told")
	}
	return guessed(p) && slices.ContainsFunc(c.parts, func(other *part) bool {
		return guessed(other) && other.words.end() < p.words.first()
	})
}

// isNoValue reports whether a new value is rather grammar, as in "the right one" and "change the banner text".
func (r *reader) isNoValue(c *candidate, p *part) bool {
	at := p.core.first()
	return p.role == assignment && p.core.size() == 1 && !r.is(at-1, "to|=|at|is|as") && (r.is(at, "one") ||
		p.what == "new" && r.term(at).kind == "WORD" && r.is(r.opening(r.request), "change|update|edit|fix|correct") && c.source.words.has(at-1))
}

func (r *reader) flawsOfSource(c *candidate) (found []flaw) {
	s := c.source
	for _, p := range s.places {
		found = append(found, flaw{"half a name", when0(p.link.missing > 0, p.link.words), false})
	}
	// "The parcels" are parcel:* before they are counter:parcels.
	named := func(other *source) bool {
		return other.words == s.words && len(other.unsaid) == 0 && other.kind != keysUnder && other.kind != theServer
	}
	return holding(append(found,
		flaw{"one of many", when0(s.key == "" && !r.plural(s.noun) && r.is(s.words.first()-1, "a|an") && !Reads(c.action.op), s.words), true},
		flaw{"another's name", when0(c.action.name == "delete" && len(s.unsaid) > 0 && c.roles == 0 &&
			slices.ContainsFunc(r.sources, named), s.words), true},
		flaw{"no name", when0(c.action.name == "delete" && c.used == 0, r.request), true},
	)...)
}

// flawOfLeftover judges a token that a candidate does not use. The name is "" where that is harmless.
func (r *reader) flawOfLeftover(c *candidate, i int) (name string, grave bool) {
	t := r.terms[i]
	switch verb := cue("remove|change|gain|lose|keep").has(t.kind) || r.is(i, "up|give|extend|unlock|enable|disable|lift|dump") && !r.is(i+1, "me|us|to"); {
	case Reads(c.action.op) && t.opens && verb:
		return "write " + t.side, !r.is(i, "dump")
	case Reads(c.action.op) && r.is(i, ended+"|becomes|become|changed"):
		return "passive write " + t.side, true
	case t.side != "request":
		name = r.flawOfAside(c, i)
		return name, name != ""
	case c.source.kind == allKeys && c.roles&picks == 0 && cue("person|persons|-s").has(t.kind):
		return "other things", true
	case r.isUnserved(c, i):
		return "unserved " + t.kind, !lenient.has(t.kind)
	}
	if name = r.flawOfGrammar(c, i); name != "" || !r.plain.has(i) {
		return name, name != "" && name != "by"
	}
	name = r.flawOfWord(c, i)
	return name, name == "describes"
}

func (r *reader) flawOfAside(c *candidate, i int) string {
	t := r.terms[i]
	isName := cue("NUMBER|ID|KEY|QUOTED").has(t.kind) || c.view.here(i) == "value"
	switch {
	case isName && c.source.key == "" && c.roles&picks == 0 && r.within(r.request, backReference+"|there") != 0:
		return "pronoun"
	case c.action.name == "add" && r.startsAt(i, "no longer") != 0:
		return "not"
	case t.opens && t.kind == "show" && t.zone != "chat" && !Reads(c.action.op) && !r.is(i, "need|want|give"):
		return "read aside"
	case t.kind == "per" && strings.HasPrefix(t.zone, "asked") && c.view.columnWords.has(i+1) && !c.used.has(i+1):
		return "per aside"
	}
	return when(t.kind == "count" && c.action.op == providers.OpSelect, "count aside")
}

// isUnserved reports whether a token asks for something that a candidate does not do.
func (r *reader) isUnserved(c *candidate, i int) bool {
	kind := r.terms[i].kind
	if sorted := c.find(order); kind == "sort" && sorted.role != 0 &&
		r.startsAt(i, cue(either(sorted.reverse, string(ascending), string(descending)))) == 0 {
		return false
	}
	actions, speaks := served[kind]
	return speaks && !actions.has(c.action.name) || literals.has(kind) && !r.is(i, "*")
}

func (r *reader) flawOfGrammar(c *candidate, i int) string {
	t, ungrouped := r.terms[i], c.roles&(group|order) == 0 && !c.used.has(i+1)
	switch {
	case t.kind == "not" && !r.isExpected(c, i),
		r.is(i, "false|off") && slices.ContainsFunc(c.parts, func(p *part) bool { return p.role == condition && p.sense == "yes" }):
		return "not"
	case r.is(i, "per") && ungrouped && Reads(c.action.op):
		return "per"
	case t.kind == "per" && ungrouped && !r.is(i, "across") && r.plain.has(i+1):
		return "by"
	case r.is(i, "both") && c.source.key != "" && c.roles&otherKey == 0 && !Reads(c.action.op):
		return "both"
	}
	return when(r.is(i, "if|unless|when|whenever") && !Reads(c.action.op), "if")
}

// flawOfWord judges a word that is in no class.
func (r *reader) flawOfWord(c *candidate, i int) string {
	t, s := r.terms[i], c.source
	switch here := c.view.here(i); {
	case slices.ContainsFunc(s.places, func(p place) bool { return closely(r.links(p.Text)).has(i) }):
		return "repeated"
	case s.key == "" && s.kind != theServer && r.describes(s, i):
		return "describes"
	case here != "":
		return here + " left"
	case t.tie != "":
		return t.tie + " elsewhere"
	}
	return "unknown " + cmp.Or(when(c.action.name == "count by", "in total"), when(s.key != "", "on key"),
		when(c.roles&picks == 0, "on all"), "on some")
}

// describes reports whether a word stands where it picks some of the rows: "virtual cards", "cards that are virtual".
func (r *reader) describes(s *source, i int) bool {
	t := r.terms[i]
	before := s.words.has(i+1) && !s.words.has(i-1)
	after := r.is(r.before(i, "still|already|currently|not"), "is|are|were|was") || r.is(i-1, "still")
	with := t.tie == "" && r.is(r.before(i, article), "with|without") && s.words.end() < i
	return !t.opens && cue("WORD|RARE|NAME|-ed|-ing|COMPOUND").has(t.kind) && !r.is(i, thing+"|"+things+"|cached|/") &&
		(before || with || after && !r.request.has(i+1))
}
