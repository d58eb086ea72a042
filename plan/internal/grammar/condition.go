package grammar

import (
	"cmp"
	"slices"
	"strconv"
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
		for _, noun := range typeNouns {
			for _, place := range v.find(noun.exact + "|" + noun.plural) {
				v.attach(v.where(c, "type", place, providers.Equal, providers.Text(string(noun.kind))), true)
			}
		}
	default:
		v.findValueTests(c)
		v.findTextTests(c)
		v.findPresenceTests(c)
		if c.isTime() {
			v.findTimeTests(c)
		} else if c.isNumber() && c.name != keyquery.Member {
			v.findNumberTests(c)
		}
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

// newTexts returns the places that could be a text which the sample lacks.
func (r *reader) newTexts() (found []span) {
	if last := len(r.tokens) - 1; r.is(last, article) {
		found = append(found, one(last))
	}
	for _, lead := range r.find(textTests[0].cue + "|" + startingWith + "|" + endingWith) {
		if at := lead.end(); r.content(at) && !r.plain.has(at) {
			found = append(found, one(at))
		}
	}
	for i := range r.plain.all() {
		found = append(found, one(i))
		end := i + 1
		for r.plain.has(end) && (r.term(end).kind == "NAME" || r.isNumber(end)) && r.term(i).kind == "NAME" {
			end++
		}
		if r.is(i-1, "to|=|as|:") && end == i+1 {
			for end < min(r.nextStop(i), i+8) && !cue("forever|ttl").has(r.term(end).kind) {
				// What looks like a remark may be part of the text.
				if r.term(end).zone != r.term(end-1).zone && end > i+1 {
					found = append(found, run(i, end))
				}
				end++
			}
		} else if to := (r.all() &^ r.plain &^ run(0, i)).first(); r.term(i-1).opens && r.is(to, "to|into") {
			end = to
		}
		if end > i+1 {
			found = append(found, run(i, end))
		}
	}
	return found
}

// newText weighs a text that a column's sample lacks, and reports whether it looks like the column's own.
func (v *view) newText(p *part, place span) (cell providers.Cell, fits bool) {
	c, t := p.column, v.term(place.first())
	text := either(place.size() == 1, v.tokens[place.first()].text, v.typed(place))
	looks, own := inventory.Classify(text), inventory.Classify(c.example())
	fits = looks == own && looks.Class != inventory.Literal
	name := roleNames[p.role]
	v.note(&p.evidence, "new", name, t.kind, either(place.size() > 1, "words", t.tie))
	v.note(&p.evidence, "new speech", name, t.speech)
	v.note(&p.evidence, "new in", name, c.sort, either(fits, "fits", either(own.Class == inventory.Literal, "words", "misfit")))
	v.note(&p.evidence, "new after", name, v.term(place.first()-1).word)
	return providers.Text(text), fits
}

var textTests = []struct {
	cue cue
	is  providers.Comparison
}{
	{"contains|containing|contain|includes|including|mentions|mentioning|mention|about", providers.Contains},
	{startingWith, providers.StartsWith}, {endingWith, providers.EndsWith},
}

// findTextTests compares a column with a text that need not be stored.
func (v *view) findTextTests(c *column) {
	if c.kind != inventory.Text || c.name == keyquery.Member {
		return
	}
	isName := c.name == keyquery.Key || v.shape == oneTable && cue("name|title").has(c.word)
	for _, place := range v.newTexts() {
		p := v.where(c, "new", place, providers.Equal, providers.Null)
		cell, fits := v.newText(&p, place)
		near := slices.ContainsFunc(c.links, func(l link) bool {
			return v.after(l.words.end(), "is|=|of|:|not") == place.first()
		})
		if called := v.is(place.first()-1, "named|called|titled") &&
			(c.word == "name" || c.word == "title"); !c.has(cell.Text) &&
			c.place == 0 && (near || fits || called) {
			p.filters[0].Value = cell
			v.attach(p, fits || called)
		}
		for _, test := range textTests {
			if lead := v.endsAt(v.before(place.first(), article+"|word")+1, test.cue); lead != 0 &&
				(len(c.links) > 0 || isName) && v.mayPass(c, test.is, cell.Text) {
				q := v.where(c, "text", lead|place, test.is, cell)
				v.note(&q.evidence, "text", v.word(lead.first()), v.term(place.first()).kind, few(place.size()))
				v.attach(q, isName)
			}
		}
	}
}

// mayPass is false for a start that no key has, which is rather that of a segment.
func (v *view) mayPass(c *column, is providers.Comparison, text string) bool {
	return c.name != keyquery.Key || is != providers.StartsWith || v.inventory.LookupPrefix(text) != inventory.Absent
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

func (v *view) findNumberTests(c *column) {
	test := func(what string, core span, said string, filters ...providers.Filter) part {
		p := part{role: condition, what: what, column: c, core: core, filters: filters}
		v.note(&p.evidence, "compare", said, string(filters[0].Is), when(strings.HasSuffix(said, "than"), c.word))
		if strings.HasSuffix(said, "than") {
			v.noteScale(&p, said, filters[0].Is == providers.Greater)
		}
		v.note(&p.evidence, "passing", what, c.share(filters...), when(c.isID(), "id"))
		return p
	}
	for i := range v.tokens {
		if from, to := v.rangeAt(i); from != "" {
			v.attach(test("between", one(i), "-", c.between(from, to)...), true)
			continue
		}
		for _, a := range v.amountsAt(i, c) {
			for _, by := range v.comparisonsOf(a.words) {
				value := numberCell(a.text)
				p := test(either(by.is == providers.Equal, "equal", "range"), a.words|by.words, by.said,
					providers.Filter{Column: c.name, Is: by.is, Value: value})
				if c.isID() && by.is == providers.Equal && v.shape != oneTable {
					p.filters[0].Value = providers.Text(a.text)
				}
				v.note(&p.evidence, "amount", a.how, when(c.builtIn, c.name))
				v.attach(p, true)
				v.findOthers(p)
			}
			if at := a.words.end(); v.is(at, "and|to|-|–|through") {
				for _, b := range v.amountsAt(at+1, c) {
					lead := v.endsAt(i, "between|from")
					p := test("between", lead|run(i, b.words.end()), v.word(at)+" "+v.term(lead.first()).word,
						c.between(v.inUnitOf(a, b), b.text)...)
					v.note(&p.evidence, "amounts", a.how, b.how)
					v.attach(p, true)
				}
			}
		}
	}
	for _, sign := range []struct {
		cue cue
		is  providers.Comparison
	}{{"negative|overdrawn|in the red|below zero", providers.Less}, {"positive", providers.Greater},
		{"out of stock|sold out|empty|run out|ran out|used up|exhausted", providers.Equal}} {
		for _, place := range v.find(sign.cue) {
			// A flag named sold_out is not 0 where it is sold out.
			if c.kind != inventory.Flag || closely(c.links)&place == 0 {
				v.attach(test("sign", place, v.word(place.first()), providers.Filter{Column: c.name, Is: sign.is, Value: numberCell("0")}), true)
			}
		}
	}
	v.findVersus(c)
}

// between returns the filters that pass the numbers from one to another, both included.
func (c *column) between(from, to string) []providers.Filter {
	return []providers.Filter{{Column: c.name, Is: providers.GreaterOrEqual, Value: numberCell(from)},
		{Column: c.name, Is: providers.LessOrEqual, Value: numberCell(to)}}
}

// rangeAt returns the ends of a range that is one token, such as 10-20 or the 1990s.
func (s *sentence) rangeAt(i int) (from, to string) {
	if decade, ok := strings.CutSuffix(s.word(i), "0s"); ok && len(decade) == 3 && isDigits(decade) && s.is(i-1, "the") {
		return decade + "0", decade + "9"
	}
	if from, to, _ = strings.Cut(s.word(i), "-"); isDigits(from) && isDigits(to) && s.tokens[i].date == "" {
		return from, to
	}
	return "", ""
}

// findOthers reads on from a number that a column equals to the others of a list: "1, 3 or 6".
func (v *view) findOthers(p part) {
	f := p.filters[0]
	for next := v.after(p.core.end(), ",|or|and"); p.what == "equal" && next > p.core.end() && v.isNumber(next); {
		f.Others = append(slices.Clip(f.Others), providers.Cell{Kind: f.Value.Kind, Text: v.tokens[next].number})
		v.note(&p.evidence, "or", v.word(next-1), "number")
		p.filters, p.core = []providers.Filter{f}, p.core|run(p.core.end(), next+1)
		v.attach(p, true)
		next = v.after(next+1, ",|or|and")
	}
}

// findVersus compares two columns of one row: "stock below the reorder level".
func (v *view) findVersus(c *column) {
	for _, other := range v.columns {
		for _, l := range other.links {
			if other == c || other.kind != inventory.Number || other.builtIn || c.builtIn || other.isID() || c.isID() {
				break
			}
			for _, by := range v.comparisonsOf(run(v.before(l.words.first(), article+"|their|its|own")+1, l.words.end()))[1:] {
				p := part{role: condition, what: "versus", column: c, core: l.words | by.words,
					filters: []providers.Filter{{Column: c.name, Is: by.is, Versus: other.name}}}
				v.note(&p.evidence, "compare", by.said, string(by.is))
				v.note(&p.evidence, "versus", l.wholeness(), strconv.FormatBool(c.low <= other.high && other.low <= c.high))
				v.attach(p, true)
			}
		}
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
