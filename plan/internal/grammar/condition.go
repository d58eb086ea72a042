package grammar

import (
	"cmp"
	"slices"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// where returns a condition on a column.
func (v *view) where(c *column, what string, core span, is providers.Comparison, value providers.Cell) part {
	return part{role: condition, what: what, column: c, core: core,
		filters: []providers.Filter{{Column: c.name, Is: is, Value: value, AnyCase: is == providers.Contains}}}
}

func (v *view) findConditions(c *column) {
	switch {
	case c.name == keyquery.Position && c.builtIn, c.name == keyquery.Member && v.isInside():
	case c.name == keyquery.Type && c.builtIn:
		v.findTypeTests(c)
	default:
		v.findValueTests(c)
		v.findTextTests(c)
		v.findPresenceTests(c)
		if c.isTime() {
			v.findTimeTests(c)
			v.findRanges(c)
		} else if c.isNumber() && c.name != keyquery.Member {
			v.findRanges(c)
			v.findSigns(c)
			v.findVersus(c)
		} else if c.place > 0 || c.builtIn && c.name == keyquery.Key {
			v.findRanges(c)
		}
	}
}

func (v *view) findTypeTests(c *column) {
	for _, noun := range typeNouns {
		for _, place := range v.find(noun.nouns) {
			if !v.is(place.first()-1, "sorted") && (v.plural(place) || !v.term(place.first()).opens) {
				v.attach(v.where(c, "type", place, providers.Equal, providers.Text(string(noun.kind))), true)
			}
		}
	}
	for _, place := range v.find("collection|collections") {
		v.attach(v.where(c, "type", place, providers.NotEqual, providers.Text(string(inventory.TypeString))), true)
	}
}

// valuesOf returns the stored values of a column that the objective mentions, or calls a record by.
func (v *view) valuesOf(c *column) []valueLink {
	found := slices.Clip(v.valueLinks(c.sample))
	for _, e := range v.entities {
		if c.has(e.id) && !slices.Contains(v.families, e.family) || c.has(e.id) && c.isID() && c.word != "id" {
			found = append(found, valueLink{link: e.link, text: e.id,
				record: either(sharesWord(c.name, e.family), "kin", "other")})
		}
	}
	return found
}

// noteValue weighs the link to a stored value.
func (v *view) noteValue(p *part, value valueLink) {
	t, name := v.term(value.words.first()), roleNames[p.role]
	p.vague = value.how > synonym || value.missing > 0
	if value.how <= synonym {
		v.valueWords |= value.words
	}
	if value.record != "" {
		v.note(&p.evidence, "record", value.record, value.how.String(), p.column.sort)
		return
	}
	v.note(&p.evidence, "value", value.how.String(), value.wholeness(), when(value.opposite, "opposite")+when(value.shared, "shared"))
	v.noteCloser(&p.evidence, "value and name", value.link, v.closestNoun)
	v.noteCloser(&p.evidence, "value and column", value.link, v.closestHere)
	if t.opens {
		v.note(&p.evidence, "value opens", name, t.kind, value.how.String())
	}
	v.note(&p.evidence, "value is", name, t.kind, either(value.how == same, "same", "other"))
	v.note(&p.evidence, "value speech", name, t.speech, either(value.how == same, "same", "other"))
	v.note(&p.evidence, "value tie", name, t.tie, either(value.how == same, "same", "other"))
	v.note(&p.evidence, "value of", name, either(len(p.column.sample.Values) == 1, "the only", p.column.sort), value.how.String())
}

// findValueTests compares a column with its stored values, one or a list.
func (v *view) findValueTests(c *column) {
	values := v.valuesOf(c)
	for _, value := range values {
		p := v.where(c, "value", value.words, providers.Equal, providers.Text(value.text))
		if c.kind == inventory.List && !value.shared && !isDigits(value.text) {
			value.text = `"` + value.text + `"`
		}
		if value.shared || c.kind == inventory.List {
			p = v.where(c, "piece", value.words, providers.Contains, providers.Text(value.text))
		}
		if v.noteValue(&p, value); value.opposite {
			p.invert()
		}
		v.attach(p, true)
		for p.what == "value" && !value.opposite {
			next := v.after(p.core.end(), ",|or|and|nor|/|vs|versus|&|the|in|on")
			at := slices.IndexFunc(values, func(other valueLink) bool {
				return other.words.first() == next && next > p.core.end() && !other.shared && other.text != value.text
			})
			if at < 0 {
				break
			}
			f := p.filters[0]
			f.Others = append(slices.Clip(f.Others), providers.Text(values[at].text))
			v.note(&p.evidence, "or", v.word(next-1), values[at].how.String())
			p.filters, p.core = []providers.Filter{f}, run(p.core.first(), values[at].words.end())
			v.attach(p, true)
		}
	}
}

// findPresenceTests reads a column's mention alone: "verified", "with a phone", and denied "no ttl".
func (v *view) findPresenceTests(c *column) {
	if len(c.links) == 0 || c.builtIn && c.name != keyquery.TTL && c.name != keyquery.Value {
		return
	}
	test := func(what string, is providers.Comparison, value providers.Cell) {
		p := v.where(c, what, 0, is, value)
		p.sense = "yes"
		if family := v.families; c.name == keyquery.TTL && len(family) > 0 {
			v.note(&p.evidence, "some expire", few(min(family[0].Expiring, 1)), few(min(family[0].Read-family[0].Expiring, 1)))
		}
		v.note(&p.evidence, "presence", what, when(c.sparse, "sparse"), when(c.has("0"), "has 0"))
		v.attach(p, false)
	}
	switch {
	case c.kind == inventory.Flag && (len(c.sample.Values) != 1 || !c.sparse || c.has(c.truth(true).Text)):
		test("flag", providers.Equal, c.truth(true))
	case c.kind == inventory.List:
		test("filled", providers.NotEqual, providers.Text("[]"))
	case c.has(""):
		test("filled", providers.NotEqual, providers.Text(""))
	case c.has("0") || c.kind == inventory.Number && c.name != keyquery.TTL && !c.isID():
		test("some", providers.Greater, numberCell("0"))
	}
	if c.kind != inventory.Flag && !c.has("") {
		test("set", providers.NotEqual, providers.Null)
	}
}

func (v *view) findTimeTests(c *column) {
	for _, d := range v.periods {
		p := part{role: condition, what: "time", column: c, core: d.words}
		if !d.from.IsZero() {
			p.filters = append(p.filters, providers.Filter{Column: c.name, Is: providers.GreaterOrEqual,
				Value: c.moment(d.from)})
		}
		if !d.to.IsZero() {
			p.filters = append(p.filters, providers.Filter{Column: c.name, Is: providers.Less, Value: c.moment(d.to)})
		}
		v.note(&p.evidence, "period", d.how)
		v.note(&p.evidence, "passing", "time", c.share(p.filters...), cmp.Or(when(strings.Contains(d.how, "next"), "next")))
		v.attach(p, true)
		// A time that has not been set is often 0, which is before everything.
		if last := v.parts[len(v.parts)-1]; c.has("0") && d.from.IsZero() && last.column == c {
			p.filters = append(slices.Clip(p.filters), providers.Filter{Column: c.name, Is: providers.Greater,
				Value: numberCell("0")})
			v.note(&p.evidence, "period", "not 0")
			v.attach(p, true)
		}
	}
}
