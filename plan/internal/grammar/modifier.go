package grammar

import (
	"slices"
	"strings"
	"time"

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
	if c.place > 1 && len(v.families[0].Segments) >= c.place {
		// "Per tenant" is the segment after tenant.
		named := closely(v.links(v.families[0].Segments[c.place-2].Text))
		v.note(&p.evidence, "group by part", when(v.is(named.first()-1, perCue), "per"), when(named != 0, "named"))
	}
	v.attach(p, c.sample.Repeats() || c.place > 1 || c.place == 1 && c.links == nil)
	if c.kind == inventory.Date && isDate(c.example()[:min(len(c.example()), 7)]) {
		v.findPeriodGroups(c)
	}
}

// findPeriodGroups offers to group dates by how they start.
func (v *view) findPeriodGroups(c *column) {
	for _, unit := range []struct {
		cue   cue
		start string
	}{{"year|yearly|annual", "2006"}, {"month|monthly", "2006-01"}, {"day|daily|date", time.DateOnly}} {
		if place := v.within(v.all(), unit.cue); place != 0 && len(c.example()) > len(unit.start) {
			v.attach(part{role: group, what: "period", column: c, core: place, n: int64(len(unit.start))}, true)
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
		} else if ttl = scaled(v.tokens[i].number, time.Second); ttl > 0 && v.nextStop(i) == i+1 &&
			v.is(i-1, "to|of|=|"+expiry) && v.within(v.all(), expiry) != 0 {
			v.keep(part{role: lifetime, what: "bare", words: one(i), ttl: ttl})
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
