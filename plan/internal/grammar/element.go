package grammar

import (
	"slices"
	"strconv"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// findMembers offers the members of one key, or a stream's consumer groups and ids.
func (v *view) findMembers() {
	c := builtIn(keyquery.Member, inventory.Text, noSample)
	if at := slices.IndexFunc(v.columns, func(c *column) bool { return c.builtIn && c.name == keyquery.Member }); at >= 0 {
		c = v.columns[at]
	} else if v.shape == "stream" {
		c.sample, c.sort = &inventory.Field{Values: map[string]int{}}, "entry"
		for _, name := range v.families[0].ConsumerGroups {
			c.sample.Values[name] = 1
		}
		v.findRanges(c)
	}
	for _, value := range v.valuesOf(c) {
		if p := (part{role: member, what: "value", column: c, core: value.words, words: value.words,
			values: []providers.Cell{providers.Text(value.text)}}); !value.shared && !value.opposite {
			v.noteValue(&p, value)
			v.keep(p)
		}
	}
	for _, place := range v.texts {
		p := part{role: member, what: either(v.shape == "stream", "entry", "new"), column: c, core: place, words: place}
		cell, _ := v.newText(&p, place)
		if p.values = []providers.Cell{cell}; !c.has(cell.Text) && (v.shape != "stream" || isStreamID(cell.Text)) &&
			(v.shape != "bitmap" || isDigits(cell.Text)) {
			v.keep(p)
		}
	}
	switch v.shape {
	case "geo":
		v.findGeography()
	case "list", "zset":
		v.findPositions()
	}
}

func isStreamID(text string) bool {
	millis, sequence, _ := strings.Cut(text, "-")
	return isDigits(millis) && isDigits(sequence) && (len(millis) != 4 || len(sequence) != 2)
}

// How a position is counted.
const ordinal, fromZero, fromOne = "ordinal", "from 0", "from 1"

// findPositions offers one position, or those from one to another, as they are counted from 0.
func (v *view) findPositions() {
	offer := func(from, to amount) {
		p := part{role: position, what: from.how, sense: from.how, words: run(from.words.first(), to.words.end()),
			values: []providers.Cell{numberCell(from.text), numberCell(to.text)}}
		p.words |= v.endsAt(p.words.first(), "between|from")
		v.note(&p.evidence, "position", v.shape, from.how, when(from != to, "range")+when(from.text == "0", " 0"))
		v.keep(p)
	}
	for i := range v.tokens {
		for _, from := range v.positionsAt(i) {
			offer(from, from)
			next, excluded := v.secondEnd(v.after(from.words.end(), element))
			for _, to := range v.positionsAt(v.after(next, article+"|index|position|rank|place")) {
				if to.how == from.how && !excluded {
					offer(from, to)
				}
			}
		}
	}
}

func (r *reader) positionsAt(i int) []amount {
	if r.word(i) == "" {
		return nil
	}
	at := func(n int64, words span, how string) amount { return amount{strconv.FormatInt(n, 10), words, how} }
	t, back := r.tokens[i], r.startsAt(i+1, "to last|last|from last|from the end|from the back")
	switch n, whole := t.whole(); {
	case t.ordinal > 1 && back != 0:
		return []amount{at(-t.ordinal, one(i)|back, ordinal)}
	case t.ordinal > 0 || t.word == "last":
		return []amount{at(t.ordinal-1, one(i), ordinal)}
	case whole && n > 0:
		return []amount{at(n, one(i), fromZero), at(n-1, one(i), fromOne)}
	case whole:
		return []amount{at(n, one(i), fromZero)}
	}
	return nil
}

// isMiscounted reports whether nothing tells from where a position counts. An index counts from 0, and a place in a
// ranking from 1.
func (r *reader) isMiscounted(c *candidate, p *part) bool {
	indexed := r.within(r.all(), "index|indexes|indices|offset|offsets|0|zero") != 0
	return p.what == fromZero && !indexed || p.what == fromOne && (indexed || c.view.shape == "list")
}

var distanceUnits = map[string]string{"km": "km", "kilometer": "km", "kilometre": "km", "m": "m", "meter": "m",
	"metre": "m", "mi": "mi", "mile": "mi", "ft": "ft", "foot": "ft"}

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
