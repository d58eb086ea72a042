package grammar

import (
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// superlatives returns the words that may ask for an order or for one end of it.
func (r *reader) superlatives() (found []span) {
	for i, t := range r.terms {
		if _, size := r.classAt(i); cue("high|low|new|old|first|last|sort|-est").has(t.kind) && (size > 0 || t.kind == "-est") {
			found = append(found, run(i, i+max(size, 1)))
			if r.is(i, "most|least") && r.is(i+1, "expensive|costly|valuable|popular") {
				found = append(found, run(i, i+2))
			}
		}
	}
	return found
}

// rulesOut reports whether some words plainly ask for the other direction, of times or else of numbers.
func (r *reader) rulesOut(place span, down, times bool) bool {
	up := ascending + "|lowest|smallest|least|fewest|min|minimum"
	downward := descending + "|highest|largest|biggest|greatest|most|max|maximum"
	if times {
		up, downward = ascending+"|"+oldest, descending+"|"+newest
	}
	return r.startsAt(place.first(), map[bool]cue{true: up, false: downward}[down]) == place && place != 0
}

// noteDirection weighs a superlative against the direction that it is taken for.
func (v *view) noteDirection(p *part, of string) {
	direction := either(p.reverse, "down", "up")
	t := v.term(p.core.first())
	v.note(&p.evidence, "direction", direction, t.kind, of)
	v.note(&p.evidence, "direction of", direction, strings.ToLower(v.typed(p.core)))
	if p.sense = direction + " " + of; p.column != nil {
		v.note(&p.evidence, "direction in", direction, t.word, p.column.word)
		v.noteScale(p, v.word(p.core.end()-1), p.reverse != v.is(p.core.first(), "least"))
	}
}

// scales are the adjectives that speak of one measure, by their start, with the words that its columns have.
var scales = []struct{ more, less, columns cue }{
	{"pric|expensiv|dear|cost|valuabl|rich", "cheap|poor", "price|cost|amount|total|fee|fare|rate|cent|usd|eur|gbp|balance|value|bid|gold|coin"},
	{"slow|long", "fast|quick|short", "duration|latency|ms|sec|second|minute|min|time|runtime|elapsed|took|length|day|night|km|word|page|hour|s"},
	{"heav", "light", "weight|kg|g|gram|lb|byte|size"},
	{"big|larg|fat", "small|tin", "size|byte|kb|mb|amount|total|capacity|seat|area|length|memory|count|qty"},
	{"hot|warm", "cold|cool", "temp|temperature|c|celsius"},
	{"old", "young", "age"}, {"far", "near|clos", "distance|km|mile"}, {"popular|busi", "quiet", "view|play|like|hit|click|visit|count"},
}

// noteScale weighs an adjective such as "cheaper" against a column and a direction.
func (v *view) noteScale(p *part, adjective string, more bool) {
	starts := func(c cue) bool {
		return slices.ContainsFunc(strings.Split(string(c), "|"), func(start string) bool {
			return strings.HasPrefix(adjective, start)
		})
	}
	for _, scale := range scales {
		if up := starts(scale.more); up || starts(scale.less) {
			fits := slices.ContainsFunc(words.Split(p.column.name), func(word string) bool {
				return scale.columns.has(words.Stem(word))
			})
			v.note(&p.evidence, "scale", either(up == more, "right way", "wrong way"), when(fits, "fits"),
				when(p.column.isTime(), "time"))
		}
	}
}

func (v *view) findOrders(c *column) {
	sortable := c.isTime() || c.kind == inventory.Number && (!c.isID() || len(c.links) > 0 || c.place > 0)
	if !sortable && (len(c.links) == 0 || v.find(sortCue) == nil) || c.name == keyquery.Member {
		return
	}
	cues := v.superlatives()
	for _, reverse := range []bool{false, true} {
		for _, place := range append(cues, 0) {
			if v.rulesOut(place, reverse, c.isTime()) || place == 0 && len(cues) == 0 && v.within(v.all(), "by") == 0 {
				continue
			}
			p := part{role: order, what: either(place == 0, "bare", "cue"), column: c, core: place, reverse: reverse}
			v.noteDirection(&p, c.sort+when(c.builtIn, " of "+v.shape))
			v.attach(p, place != 0 && sortable)
		}
	}
}

// findTotals offers a column as what to add up, and as what to group by.
func (v *view) findTotals(c *column) {
	if c.name != keyquery.Position && (c.isNumber() && (!c.isID() || v.shape == "list" && c.builtIn) ||
		c.isTime() && !c.builtIn) {
		v.attach(part{role: measure, column: c}, c.kind == inventory.Number)
	}
	if c.builtIn && c.place == 0 && c.name != keyquery.Type && c.name != keyquery.Value && c.name != keyquery.Member {
		return
	}
	p := part{role: group, column: c, what: when(c.sample.Repeats(), "few")}
	if c.place > 0 && len(v.families[0].Segments) >= c.place {
		// "Per tenant" is the segment after tenant, or the first one for "prefix".
		named := closely(v.links(v.families[0].Segments[max(c.place-2, 0)].Text))
		if c.place == 1 {
			named = v.within(v.all(), "prefix|prefixes|namespace|namespaces")
		}
		v.note(&p.evidence, "group by part", when(v.is(named.first()-1, perCue), "per"), when(named != 0, "named"))
	}
	v.attach(p, c.sample.Repeats() || c.place > 0)
}

func setting(c *column, what string, core span, value providers.Cell) part {
	return part{role: assignment, what: what, column: c, core: core, values: []providers.Cell{value}}
}

// findAssignments offers new values for a column, and amounts to change it by.
func (v *view) findAssignments(c *column) {
	own := c.name == keyquery.Value && (v.shape == "key" || v.shape == "hash") || c.name == keyquery.Score && v.shape == "zset"
	if !v.mayWrite || c.kind == inventory.List || c.builtIn && !own || !c.builtIn && v.hasElements() {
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
	if c.isNumber() {
		v.findAmounts(c)
	}
	for _, place := range v.find(cue(when(v.shape == oneTable, "null"))) {
		v.attach(setting(c, "null", place, providers.Null), false)
	}
	v.findNewTexts(c, own)
}

func (v *view) findDates(c *column) {
	for _, d := range v.periods {
		if p := setting(c, "time", d.words, c.moment(d.from)); strings.HasPrefix(d.how, "date") && d.to.Sub(d.from) == day {
			v.note(&p.evidence, "new date", d.how)
			v.attach(p, true)
		}
	}
}

// findNewTexts offers the texts that a column does not hold yet. own is true for the key's own value.
func (v *view) findNewTexts(c *column, own bool) {
	for _, place := range v.newTexts() {
		p := setting(c, "new", place, providers.Null)
		cell, fits := v.newText(&p, place)
		placed := v.is(place.first()-1, "to|as|=|:|is|be|->|now|at|into|named|called") || v.tokens[place.first()].quoted
		// "Add customer Emil" and "rename it to Emil" give a name.
		names := cue("name|title").has(c.word) && (v.nouns.has(place.first()-1) || v.is(v.opening(v.request), "rename"))
		placed = placed || names || closely(c.links).end() == place.first()
		if p.values[0] = cell; c.kind == inventory.Text && !c.has(cell.Text) && (placed || fits || own) {
			v.attach(p, fits || own || names || c.sort == "state" || v.is(place.first()-1, "named|called"))
		}
	}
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
	adds := len(c.path) == 1 && !c.isID()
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
			v.attach(p, true)
		}
	}
	if adds && v.shape != "keys" {
		v.attach(part{role: change, what: "one", column: c, values: []providers.Cell{numberCell("1")}}, c.builtIn)
	}
	if !c.isID() {
		v.attach(part{role: assignment, what: "zero", sense: "zero", column: c, values: []providers.Cell{numberCell("0")}}, c.builtIn)
	}
}

// findMembers offers the members of one key, or a stream's consumer groups.
func (v *view) findMembers() {
	if !v.isInside() {
		return
	}
	c := builtIn(keyquery.Member, inventory.Text, noSample)
	if at := slices.IndexFunc(v.columns, func(c *column) bool { return c.builtIn && c.name == keyquery.Member }); at >= 0 {
		c = v.columns[at]
	} else if v.shape == "stream" {
		c.sample = &inventory.Field{Values: map[string]int{}}
		for _, name := range v.families[0].ConsumerGroups {
			c.sample.Values[name] = 1
		}
	}
	for _, value := range v.valuesOf(c) {
		if p := (part{role: member, what: "value", column: c, core: value.words, words: value.words,
			values: []providers.Cell{providers.Text(value.text)}}); !value.shared && !value.opposite {
			v.noteValue(&p, value)
			v.keep(p)
		}
	}
	for _, place := range v.newTexts() {
		p := part{role: member, what: "new", column: c, core: place, words: place}
		cell, _ := v.newText(&p, place)
		if p.values = []providers.Cell{cell}; !c.has(cell.Text) && v.shape != "stream" &&
			(v.shape != "bitmap" || isDigits(cell.Text)) {
			v.keep(p)
		}
	}
	if v.shape == "geo" {
		v.findGeography()
	}
}

var distanceUnits = map[string]string{"km": "km", "kilometer": "km", "kilometre": "km", "m": "m", "meter": "m",
	"metre": "m",
	"mi":    "mi", "mile": "mi", "ft": "ft", "foot": "ft"}

// findGeography offers a radius, and a centre as two numbers, which people write with the latitude first.
func (v *view) findGeography() {
	const longitude cue = "lon|lng|long|longitude"
	for i, t := range v.tokens {
		if number, unit, place := v.unitAt(i); number != "" && distanceUnits[words.Stem(unit)] != "" {
			v.keep(part{role: radius, words: place, values: []providers.Cell{numberCell(number),
				providers.Text(distanceUnits[words.Stem(unit)])}})
		}
		second := v.after(i+1, ",|and|/|lat|latitude|"+longitude)
		if strings.Contains(t.number, ".") && v.isNumber(second) {
			centre := []providers.Cell{numberCell(v.tokens[second].number), numberCell(t.number)}
			if v.is(i-1, longitude) {
				slices.Reverse(centre)
			}
			v.keep(part{role: member, what: "centre", words: run(i, second+1), values: centre})
		}
	}
}

// findSettings offers the parts that have no column.
func (v *view) findSettings() {
	for i := range v.tokens {
		if n, ok := v.tokens[i].whole(); ok && n > 0 && n <= 100_000 {
			v.keep(part{role: limit, what: v.terms[i].kind, words: one(i), n: n})
		}
		for _, p := range v.totalTests(i) {
			v.keep(p)
		}
		if ttl, place := v.durationAt(i); place != 0 {
			v.keep(part{role: lifetime, words: place, ttl: ttl})
		}
	}
	for _, place := range v.superlatives() {
		for _, reverse := range []bool{false, true} {
			p := part{role: extreme, core: place, words: place, reverse: reverse}
			if v.noteDirection(&p, "total"); !v.rulesOut(place, reverse, false) {
				v.keep(p)
			}
		}
	}
	for _, place := range v.find("data|details|contents|payload|payloads|full|values|info|fields|records|hashes|hold") {
		v.keep(part{role: shownColumn, what: "all", words: place})
	}
}

// totalTests returns the ways to compare how many rows there are with the number at i.
func (v *view) totalTests(i int) (found []part) {
	const plainly = above + "|" + atLeast + "|" + orMore + "|" + below + "|" + atMost + "|" + orLess + "|exactly"
	if _, whole := v.tokens[i].whole(); !whole || isUnit(v.word(i+1)) || strings.ContainsAny(v.word(i), "$€£") {
		return nil
	}
	for _, by := range v.comparisonsOf(one(i)) {
		if slices.Contains(v.find(plainly), by.words) {
			found = append(found, part{role: having, core: one(i) | by.words, words: one(i) | by.words,
				filters: []providers.Filter{{Is: by.is, Value: numberCell(v.tokens[i].number)}}})
		}
	}
	return found
}
