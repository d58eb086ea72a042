package grammar

import (
	"slices"
	"strings"

	"keyplan/plan/internal/words"
)

const (
	// ridding is what people say to have something deleted, and popping to have it taken off an end.
	ridding cue = removeVerb + "|" + ended + "|can go|can all go|should go|must go|has to go|have to go|take down|tear down|take|" +
		"reset|unlock|lift|cancel|free|let go|log|sign|end|stop|expire|dump"
	popping  cue = removeVerb + "|pop|lpop|rpop|zpopmin|zpopmax|dequeue|take|pull|consume|grab|serve|process|shift|draw"
	headward cue = "front|head|the start|start of|beginning|top|prepend|lpush|left|first|next|ahead"
	tailward cue = "right|back|end|tail|last|final|rpop|zpopmax|leader|winner|" + highest
)

// verbs has by action the words of which a candidate must leave one over, and those that ask for another action.
var verbs = map[string]struct{ needed, other cue }{
	"read":         {other: "exist|exists|in the database"},
	"exists":       {needed: "exist|exists|existence|is|are|there|have|has|does|do|did|if|whether|present|still|got|any|check"},
	"field values": {needed: "values|value|vals|hvals|only|just|without|amounts|numbers"},
	"memory":       {needed: "memory|mem|ram|space|big|large|size|bytes|kb|mb|footprint|heavy|weigh|room|huge|fat"},
	"rank":         {other: ascending + "|from the bottom|from the lowest"},
	"both":         {other: "union|combine|combined|merge|merged|either|difference|diff"},
	"average":      {needed: "average|avg|mean|typical|averaged|averages"},
	"delete":       {needed: ridding},
	"remove":       {needed: ridding + "|pull|off|strip|not|no longer|opt|withdraw"},
	"expire":       {needed: removeVerb + "|" + ended + "|give|get|gets|keep|kept|hold|cache|extend|live|last|stay|hang|valid|vanish|disappear|die|go|end|lapse"},
	"persist":      {needed: negation + "|" + forever + "|" + removeVerb + "|stop|strip|off|take|keep|cancel|stay|lift|disable"},
	"set":          {writeVerb + "|" + modal + "|to|=|->|as|now|be|becomes|keep|new|use|log|remember|zero|turn|close|open|off|on|back", "extend|append"},
	"append":       {needed: "append|appending|end|after|tack|concatenate|suffix"},
	"insert":       {needed: "add|append|push|publish|emit|write|create|insert|new|register|log|book|record|enter|make|award|enrol|enroll|put|save|store"},
	"add":          {other: headward},
	"add first":    {needed: headward},
	"gain":         {gainVerb + "|by|more|extra|up|another|plus|put", "drop|cut|shave|down"},
	"lose":         {needed: lossVerb + "|by|off|down|less|fewer|from|remove|minus"},
	"pop":          {popping, tailward},
	"pop last":     {needed: tailward},
	"rename":       {needed: "rename|renamed|move|call|key name|name of the key|name of key"},
	"copy":         {needed: "copy|copied|duplicate|clone|backup|back up|back|snapshot"},
	"move":         {needed: "move|transfer|switch|promote|shift"},
	"acknowledge":  {needed: "ack|acknowledge|xack|acknowledged"},
}

// flawsOfVerb returns where the words ask for another action than a candidate's.
func (r *reader) flawsOfVerb(c *candidate) (found []flaw) {
	if other := r.within(r.request&^c.used, verbs[c.action.name].other); other != 0 && c.roles&order == 0 &&
		(c.action.name != "add" || c.view.shape == "list") {
		found = append(found, flaw{"other end", other, true})
	}
	// To rename is to set only a name, and not to another key's.
	if set := c.find(assignment); c.action.name == "set" && r.is(r.opening(r.request), "rename|copy") &&
		(!cue("name|title|label").has(set.column.word) || r.nouns.has(set.core.first()) ||
			r.term(set.core.first()).kind == "KEY") {
		found = append(found, flaw{"other end", one(r.opening(r.request)), true})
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
	return found
}

// hasVerb reports whether some word asks for a candidate's action, where that takes one.
func (r *reader) hasVerb(c *candidate) bool {
	name, needed := c.action.name, verbs[c.action.name].needed
	if cue("sum|distinct").has(name) && (c.rows == "one" || slices.ContainsFunc(c.parts, picksOne)) {
		needed = "sum|total|add|added|altogether|combined|how much|how many|distinct|unique|different"
	} else if name == "ttl" && c.source.family().Type == "" {
		needed = expiry + "|" + expiring + "|left"
	} else if c.find(change).what == "one" {
		needed = "increment|incr|decrement|decr|bump|increase|decrease|another|tick|record|count|log|add"
	}
	switch {
	case name == "pop last" && r.within(r.all(), popping) == 0,
		strings.HasPrefix(name, "add") && r.is(r.opening(r.request), "pop|remove|delete"):
		return false
	case name == "persist" && r.within(r.all(), writeVerb+"|"+modal+"|keep|stop|let|leave|want|need|strip|cancel|prevent|never expire|no more|pin") == 0 &&
		!r.ordersChange(r.opening(r.request)):
		return false
	case needed == "" || r.within(r.all()&^r.remarks()&^c.used&^r.startsAt(r.opening(r.request), ended), needed) != 0:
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

// commands reports whether the word that opens a clause orders a change, even if it also names something.
func (r *reader) commands(c *candidate, i int) bool {
	t, object := r.terms[i], r.is(r.after(i+1, "up|out"), article+"|all|every|it|them|their|his|her")
	switch {
	case r.is(i+1, "is|are|was|were"):
		return false
	case cue("remove|change|gain|lose|keep").has(t.kind),
		r.is(i, "up|give|extend|unlock|lift") && !r.is(i+1, "me|us|to|just|only"):
		return object || !c.used.has(i) || r.is(i, "extend")
	case r.is(i, "enable|disable|double|copy"), r.is(i, "end") && object,
		r.is(i, "dump") && r.within(r.all(), "cache") != 0:
		return true
	case r.ordersChange(i) && (object || !c.used.has(i) && !r.is(i+1, "for|on|of")):
		return !r.is(i, "open|check|recheck|pull|pop|verify|confirm|ping")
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
