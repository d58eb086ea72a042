package grammar

import (
	"encoding/json"
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

func setting(c *column, what string, core span, value providers.Cell) part {
	return part{role: assignment, what: what, column: c, core: core, values: []providers.Cell{value}}
}

// findAssignments offers new values for a column, and amounts to change it by.
func (v *view) findAssignments(c *column) {
	own := v.isOwn(c)
	if !v.mayWrite || c.kind == inventory.List || !own && (c.builtIn || v.hasElements() && v.shape != "stream") {
		return
	}
	for _, value := range v.valuesOf(c) {
		if p := setting(c, "value", value.words, providers.Text(value.text)); !value.shared && !value.opposite {
			v.noteValue(&p, value)
			v.attach(p, true)
		}
	}
	switch {
	case c.kind == inventory.Flag || c.sort == "state" && len(c.sample.Values) <= 6:
		v.findStates(c)
	case c.isTime():
		v.findDates(c)
	}
	if c.isNumber() || own && (c.isUnixTime() || c.sample == noSample && !v.isDocument(c)) {
		v.findAmounts(c)
	}
	for _, place := range v.find(cue(when(v.shape == oneTable, "null"))) {
		v.attach(setting(c, "null", place, providers.Null), false)
	}
	v.findNewTexts(c)
}

// isOwn reports whether a column is all that a key or one of its elements holds.
func (v *view) isOwn(c *column) bool {
	return c.builtIn && cue("value key|value hash|score zset|member list").has(c.name+" "+v.shape)
}

// isDocument reports whether a column is the whole of a key that holds a document, which only another may replace.
func (v *view) isDocument(c *column) bool {
	return c.builtIn && v.shape == "key" && (len(v.families[0].Fields) > 0 || v.families[0].Type == inventory.TypeJSON)
}

func (v *view) findDates(c *column) {
	for _, d := range v.periods {
		if p := setting(c, "time", d.words, c.moment(d.from)); strings.HasPrefix(d.how, "date") && d.to.Sub(d.from) == day {
			v.note(&p.evidence, "new date", d.how)
			v.attach(p, true)
		}
	}
}

// findNewTexts offers the texts that a column does not hold yet.
func (v *view) findNewTexts(c *column) {
	own := v.isOwn(c)
	for _, place := range v.texts {
		p, at := setting(c, "new", place, providers.Null), place.first()
		cell, fits := v.newText(&p, place)
		takes := c.kind == inventory.Text || own && c.name == keyquery.Value && v.tokens[at].quoted
		if v.isDocument(c) {
			takes = strings.HasPrefix(cell.Text, "{") && json.Valid([]byte(cell.Text))
		}
		// "Add customer Emil" and "rename it to Emil" give a name.
		names := cue("name|title").has(c.word) && (v.nouns.has(at-1) || v.is(v.opening(v.request), "rename"))
		plain := fits || own || names
		if p.values[0] = cell; takes && !c.has(cell.Text) && (plain || v.isPlaced(c, at)) {
			v.attach(p, !c.isNew() && (plain || c.sort == "state" || v.is(at-1, "named|called")))
		}
	}
}

// isPlaced reports whether the token at i stands where a column's new value does.
func (v *view) isPlaced(c *column, i int) bool {
	return v.is(i-1, "to|as|=|:|is|be|->|now|at|into|named|called|value") || v.tokens[i].quoted ||
		c.isNew() && v.is(i-1, "of") || closely(c.links).end() == i
}

// findStates offers each state of a column that has few, since a verb may mean one without naming it.
func (v *view) findStates(c *column) {
	states, what := []providers.Cell{c.truth(true), c.truth(false)}, "flag"
	if c.kind != inventory.Flag {
		states, what = nil, "state"
		for _, value := range c.sample.Common() {
			states = append(states, providers.Text(value))
		}
	}
	for n, state := range states {
		p := part{role: assignment, what: what, column: c, values: []providers.Cell{state},
			sense: "is " + words.Root(strings.ToLower(state.Text))}
		if c.kind == inventory.Flag {
			p.sense = either(n == 0, "yes", "no")
			for _, place := range v.find(cue(either(n == 0, "true|yes|on|enable|enabled", "false|no|off|disable|disabled|not"))) {
				// "Disabled" does not turn off a flag of that name.
				if q := p; n == 0 || !slices.Contains(c.links, link{words: place}) {
					q.core, q.what = place, "said flag"
					v.attach(q, true)
				}
			}
		}
		v.note(&p.evidence, "state", p.sense)
		v.attach(p, true)
	}
}

func (v *view) findAmounts(c *column) {
	adds := len(c.path) == 1 && !c.isID() && v.shape != "stream"
	for i := range v.tokens {
		for _, a := range v.amountsAt(i, c) {
			p := setting(c, "number", a.words, numberCell(a.text))
			v.note(&p.evidence, "amount", a.how, when(c.builtIn, c.name))
			// No statement changes a number by a share of it.
			_, unit, _ := v.unitAt(i)
			if q := p; adds && a.text != "0" && (!cue("%|percent").has(unit) || cue("pct|percent|percentage").has(c.word)) {
				q.role = change
				v.attach(q, true)
			}
			v.note(&p.evidence, "new number", when(c.has(a.text), "stored"), when(c.isID(), "id"))
			if c.kind != inventory.Flag || len(a.text) < 4 {
				v.attach(p, true)
			}
		}
	}
	if adds && v.shape != "keys" {
		v.attach(part{role: change, what: "one", column: c, values: []providers.Cell{numberCell("1")}}, c.builtIn)
	}
	if !c.isID() && v.find("reset|zero|zeroed|clear|wipe|none|nothing|no|blank|empty|restart|free|out") != nil {
		v.attach(part{role: assignment, what: "zero", sense: "zero", column: c, values: []providers.Cell{numberCell("0")}}, c.builtIn)
	}
}

// newFields returns the words that could be fields which a hash or a stream does not have yet.
func (v *view) newFields() (found []*column) {
	const most = 6
	writes := v.mayWrite && v.within(v.all(), writeVerb+"|log") != 0
	for i := range (v.plain | v.places["="]>>1).all() {
		t := v.tokens[i]
		introduced := v.is(i+1, fieldWord+"|=") || v.is(v.before(i, "named|called"), fieldWord)
		placed := v.is(i+1, assigns+"|is|set to|:|of|for|in|on") ||
			(v.is(v.before(i, article), "with|and|,") || v.term(i-1).opens) && v.content(i+1)
		known := t.word == "id" && isStreamID(v.word(v.after(i+1, "="))) || v.closestHere[i] == 1 ||
			v.columnWords.has(i) && !introduced
		if !known && t.number+t.date == "" && !strings.ContainsAny(t.text, ":*{[@") && !v.term(i).opens &&
			!v.is(i, fieldWord+"|named|called") && (introduced || placed && writes) && len(found) < most {
			found = append(found, &column{name: t.text, path: []string{t.text}, sample: noSample, links: []link{{words: one(i)}},
				sort: either(introduced, newField, likeField)})
		}
	}
	return found
}
