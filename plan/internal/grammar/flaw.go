package grammar

import (
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
)

// flaw is a reason to think that a candidate is not what was meant, and the words that it is about.
type flaw struct {
	name  string
	words span
	// grave is true where no weight outweighs it, so that the candidate is at most a choice.
	grave bool
}

// ridding is what people say to have something deleted.
const ridding cue = removeVerb + "|" + ended + "|can go|can all go|should go|must go|has to go|have to go|take down|tear down|take|reset|unlock|lift|cancel|free|let go|log|sign|end|stop|expire|dump"

// needs has by action the words of which a candidate must leave one over.
var needs = map[string]cue{
	"persist": negation + "|" + forever + "|" + removeVerb + "|stop|strip|off|take|keep|cancel|stay|lift|disable",
	"gain":    gainVerb + "|by|more|extra|up|another|plus|put", "lose": lossVerb + "|by|off|down|less|fewer|from|remove|minus",
	"expire":  removeVerb + "|" + ended + "|give|get|gets|keep|kept|hold|cache|extend|live|last|stay|hang|valid|vanish|disappear|die|go|lapse",
	"set":     writeVerb + "|" + modal + "|to|=|->|as|now|be|becomes|zero|turn|close|open|off|on|back",
	"insert":  "add|create|insert|new|register|log|book|record|enter|make|award|enrol|enroll|put|save|store",
	"average": "average|avg|mean|typical|averaged|averages", "delete": ridding, "remove": ridding + "|pull|off|strip|not|no longer|opt",
}

// flaws returns what is amiss with a candidate, whatever the weights make of it.
func (r *reader) flaws(c *candidate) (found []flaw) {
	for i := range (r.all() &^ c.used).all() {
		if name, grave := r.flawOfLeftover(c, i); name != "" {
			found = append(found, flaw{name, one(i), grave})
		}
	}
	if !r.hasVerb(c) {
		found = append(found, flaw{name: "no verb", grave: true})
	}
	for i := range when0(Reads(c.action.op), r.all()).all() {
		// "We want to cut costs" tells why, where another clause asks.
		if t := r.terms[i]; t.opens && (i >= r.request.first() || !r.wishes(i)) && r.commands(c, i) {
			found = append(found, flaw{"write " + r.terms[i].side, one(i), true})
		}
	}
	for _, p := range c.parts {
		found = append(found, r.flawsOfPart(c, p)...)
	}
	return append(found, r.flawsOfSource(c)...)
}

// hasVerb reports whether some word asks for a candidate's action, where that takes one.
func (r *reader) hasVerb(c *candidate) bool {
	name, verbs := c.action.name, needs[c.action.name]
	if cue("sum|distinct").has(name) && (c.rows == "one" || slices.ContainsFunc(c.parts, picksOne)) {
		verbs = "sum|total|add|added|altogether|combined|how much|how many|distinct|unique|different"
	} else if c.find(change).what == "one" {
		verbs = "increment|incr|decrement|decr|bump|increase|decrease|another|tick|record|count|log|add"
	}
	switch {
	case verbs == "" || r.within(r.all()&^r.remarks()&^c.used&^r.startsAt(r.opening(r.request), ended), verbs) != 0:
		return true
	case name == "remove" && r.term(r.opening(r.request)).speech == "do undo", name == "set" && r.impliesVerb(c.find(assignment)):
		return true
	case name == "expire":
		return r.within(r.all(), expiry+"|ttls|"+expiring) != 0
	}
	return cue("delete|remove|set").has(name) && slices.ContainsFunc(r.terms, c.undoneBy)
}

// impliesVerb reports whether a new value needs no verb such as "set". The verb may be the new state itself, as in
// "suspend the riders", and "dog fee 4" needs none.
func (r *reader) impliesVerb(set *part) bool {
	return r.ordersChange(r.opening(r.request)) && set.words != 0 && set.what != "zero" ||
		r.term(set.words.first()).opens && set.link.how != same ||
		set.core != 0 && (set.named && set.link.words.first() < set.core.first() || r.term(set.core.first()).opens ||
			set.core.end() == len(r.tokens) && set.what != "new")
}

// remarks returns the small words of the asides, such as the "out" of "before it goes out", which ask for nothing.
func (r *reader) remarks() (words span) {
	for i, t := range r.terms {
		words |= when0(t.side == "aside" && t.kind == "at" && !r.next.has(i), one(i))
	}
	return words
}

// undoneBy reports whether a word with "un" may ask for a candidate. To delete rows it must undo what their table
// is named after, as "unenroll" does and "unhide" does not.
func (c *candidate) undoneBy(t term) bool {
	done, undoes := strings.CutPrefix(t.word, "un")
	return undoes && cue("WORD|RARE").has(t.kind) && (c.source.table == nil || c.action.name != "delete" ||
		strings.Contains(strings.ToLower(c.source.table.Table), words.Root(done)))
}

// picksOne reports whether a part is a condition that at most one of the sampled rows passes.
func picksOne(p *part) bool {
	return p.role == condition && p.column != nil && p.filters[0].Is == providers.Equal && p.filters[0].Others == nil &&
		len(p.column.sample.Values) == p.column.sample.Seen && p.column.sample.Seen > 0
}

// commands reports whether the word that opens a clause orders a change, even if it also names something.
func (r *reader) commands(c *candidate, i int) bool {
	t, object := r.terms[i], r.is(r.after(i+1, "up|out"), article+"|all|every|it|them|their|his|her")
	switch {
	case cue("remove|change|gain|lose|keep").has(t.kind), r.is(i, "up|give|extend|unlock|lift") && !r.is(i+1, "me|us|to"):
		return object || !c.used.has(i) || r.is(i, "extend")
	case r.is(i, "enable|disable|double"), r.is(i, "end") && object, r.is(i, "dump") && r.within(r.all(), "cache") != 0:
		return true
	case r.ordersChange(i) && (object || !c.used.has(i) && !r.is(i+1, "for|on|of")):
		return !r.is(i, "open|check|recheck|pull|pop|verify|confirm")
	case !cue("WORD|RARE").has(t.kind):
		return false
	case strings.HasPrefix(t.word, "un") && object, c.used.has(i) && r.is(i+1, "it|them|him"):
		return true
	}
	return c.takesForState(i)
}

// takesForState reports whether a candidate reads the verb at i as the state that it leads to. "Suspend riders" is no
// condition on suspended, and "ack alarm 7" does not read ack.
func (c *candidate) takesForState(i int) bool {
	state := strings.TrimSuffix(c.view.term(i).word, "e") + "ed"
	return c.source.words.has(i) && strings.Contains(c.source.pattern, state) ||
		slices.ContainsFunc(c.parts, func(p *part) bool {
			return p.column != nil && p.words.has(i) && (strings.Contains(p.column.name+" "+whereText(p.filters), state) ||
				p.role == shownColumn && p.column.sort == "flag" && c.source.words.has(i+1))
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

func (r *reader) flawsOfSource(c *candidate) (found []flaw) {
	s := c.source
	for _, p := range s.places {
		found = append(found, flaw{"half a name", when0(p.link.missing > 0, p.link.words), false},
			flaw{"opposite", when0(p.link.opposite && c.action.op == providers.OpAdd, p.link.words), true})
	}
	// "The parcels" are parcel:* before they are counter:parcels.
	named := func(other *source) bool {
		return other.words == s.words && len(other.unsaid) == 0 && other.kind != keysUnder && other.kind != theServer
	}
	return holding(append(found,
		flaw{"one of many", when0(s.key == "" && !r.plural(s.noun) && r.is(s.words.first()-1, "a|an") && c.changesRows(), s.words), true},
		flaw{"another's name", when0(c.action.name == "delete" && len(s.unsaid) > 0 && c.roles == 0 &&
			slices.ContainsFunc(r.sources, named), s.words), true},
		flaw{"one for many", when0(!Reads(c.action.op) && r.speaksOfMany(c), s.noun), true},
		flaw{"widening", when0(s.words.size() > 1 && r.widens(one(s.words.end()-1)), s.words), true},
		flaw{"other table", r.asksForOther(s), true},
		flaw{"one of many", r.oneRowOfMany(c), true},
		flaw{"no name", when0(c.action.name == "delete" && c.used == 0, r.request), true},
	)...)
}

// changesRows reports whether a candidate changes what is there, and so must pick it.
func (c *candidate) changesRows() bool {
	return !Reads(c.action.op) && c.action.op != providers.OpInsertRows
}

// oneRowOfMany returns the "it" of a write to a table whose conditions may pick several rows.
func (r *reader) oneRowOfMany(c *candidate) span {
	several := c.source.table != nil && c.roles&condition != 0 && !r.plural(c.source.noun) &&
		!slices.ContainsFunc(c.parts, picksOne)
	return when0(several && !Reads(c.action.op), r.within(r.request, "it"))
}

// speaksOfMany reports whether a candidate is about one of some keys, where the objective speaks of several.
func (r *reader) speaksOfMany(c *candidate) bool {
	s := c.source
	if c.view.shape != "key" || s.spelled || s.noun == 0 || c.roles&otherKey != 0 || len(s.family().Names) < 2 {
		return false
	}
	singular := slices.ContainsFunc(s.places, func(p place) bool {
		return p.link.words == s.noun && !words.Plural(p.Text)
	})
	each := r.within(r.request&run(0, s.noun.first()), "every") != 0 && len(s.family().Fields) == 0
	return s.ids == 0 && r.within(r.request, "all|every") != 0 ||
		!isCollection(s.family().Type) && (each || r.plural(s.noun) && singular && len(s.family().Fields) > 0)
}
