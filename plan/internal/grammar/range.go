package grammar

import (
	"slices"
	"strconv"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// What stands between the ends of a range, and after them.
const (
	upTo      cue = "and|to|-|–|through|thru|until|till|and ending at|up to|up until|up to and including|to and including"
	excluding cue = "up to but not including|to but not including|up to but excluding|up to , but not including ,|up to , but not including|" +
		"up to , but excluding ,|up to , but excluding|up to and not including|until but not including|and stopping before|stopping before"
	included cue = "inclusive|inclusively|included|both included|both inclusive|including both"
	excluded cue = "exclusive|end exclusive|end excluded|excluding the end|half-open|excluded|not included|excluding|not including|but not including"
)

// secondEnd returns where the second end of a range starts if its first ends at i, or else -1.
func (s *sentence) secondEnd(i int) (at int, isExcluded bool) {
	if link := s.startsAt(i, excluding); link != 0 {
		return link.end(), true
	} else if link = s.startsAt(i, upTo); link != 0 {
		return link.end(), false
	}
	return -1, false
}

// closing returns the words from i on that say whether a range has its second end, which they may repeat.
func (s *sentence) closing(i int) (words span, isExcluded bool) {
	at := s.after(i, ",|(")
	if words = s.startsAt(at, excluded); words != 0 && s.word(words.end()) == s.word(i-1) {
		words |= one(words.end())
	} else if words != 0 && s.content(words.end()) {
		words = 0
	}
	repeated := when0(s.is(at, "including") && s.word(at+1) == s.word(i-1), run(at, at+2))
	return words | repeated | s.startsAt(at, included), words != 0
}

// test returns a comparison of a column. said is its words, for a trait.
func (v *view) test(c *column, what string, core span, said string, filters ...providers.Filter) part {
	p := part{role: condition, what: what, column: c, core: core, filters: filters}
	v.note(&p.evidence, "compare", said, string(filters[0].Is), when(strings.HasSuffix(said, "than"), c.word))
	if strings.HasSuffix(said, "than") {
		v.noteScale(&p, said, filters[0].Is == providers.Greater)
	}
	v.note(&p.evidence, "passing", what, c.share(filters...), when(c.isID(), "id"))
	return p
}

// findRanges compares a column with one number or name, or with two.
func (v *view) findRanges(c *column) {
	for i := range v.tokens {
		if from, to := v.rangeAt(i); from != "" && c.isNumber() {
			ends := []providers.Filter{v.bound(c, providers.GreaterOrEqual, from), v.bound(c, providers.LessOrEqual, to)}
			v.attach(v.test(c, "between", one(i), "-", ends...), true)
			continue
		}
		for _, a := range v.boundsAt(i, c) {
			a.words |= v.endsAt(i, cue(when(c.builtIn, "id|number")))
			for _, by := range v.comparisonsOf(a.words) {
				equal := by.is == providers.Equal
				if !c.mayCompare(by, a) || !equal && v.missorts(c, a.text) {
					continue
				}
				p := v.test(c, either(equal, "equal", "range"), a.words|by.words, by.said, v.bound(c, by.is, a.text))
				if c.isID() && equal && v.shape != oneTable {
					p.filters[0].Value = providers.Text(a.text)
				}
				v.note(&p.evidence, "amount", a.how, when(c.builtIn, c.name))
				v.attach(p, true)
				v.findOthers(p)
			}
			v.findBetween(c, a)
		}
	}
}

// missorts reports whether a key ends in a number among others of another length, where 10 comes before 2.
func (v *view) missorts(c *column, key string) bool {
	stem := strings.TrimRight(key, "0123456789")
	if !c.builtIn || c.name != keyquery.Key || stem == key {
		return false
	}
	from, to := inventory.Span(v.inventory.Keys, stem)
	for at := range inventory.Spread(from, to, 1000) {
		if id, _, _ := strings.Cut(v.inventory.Keys.At(at).Name[len(stem):], ":"); isDigits(id) && len(stem+id) != len(key) {
			return true
		}
	}
	return false
}

// mayCompare is false for a number that the words do not mean as an amount: a year, a telephone's, a TTL of -1.
func (c *column) mayCompare(by comparison, a amount) bool {
	switch by.said {
	case "before", "after", "since":
		return !isDate(a.text) || c.low > 1000 && c.high < 3000 || !c.isNumber()
	case "from":
		return len(a.text) < 8 || !c.isNumber()
	}
	return by.is != providers.Equal || c.name == keyquery.Key && strings.Contains(a.text, ":") ||
		c.isNumber() && (a.text != "-1" || c.name != keyquery.TTL)
}

func (v *view) findBetween(c *column, from amount) {
	at, lead := from.words.end(), v.endsAt(from.words.first(), "between|from|starting at|starting from")
	next, open := v.secondEnd(at)
	for _, to := range v.boundsAt(v.after(next, "id|key|number"), c) {
		if v.missorts(c, from.text) || v.missorts(c, to.text) || !c.isNumber() && c.sort != "entry" && from.text > to.text {
			continue
		}
		last, isExcluded := v.closing(to.words.end())
		end := map[bool]providers.Comparison{false: providers.LessOrEqual, true: providers.Less}[open || isExcluded]
		p := v.test(c, "between", lead|run(from.words.first(), to.words.end())|last, v.word(at)+" "+v.term(lead.first()).word,
			v.bound(c, providers.GreaterOrEqual, v.inUnitOf(from, to)), v.bound(c, end, to.text))
		v.note(&p.evidence, "amounts", from.how, to.how)
		v.attach(p, true)
	}
}

// boundsAt returns what the token at i could bound a column by: a number, or a name that looks like the column's.
func (v *view) boundsAt(i int, c *column) []amount {
	if i < 0 || i >= len(v.tokens) || c.isNumber() {
		return v.amountsAt(i, c)
	}
	switch t := v.tokens[i]; {
	case c.name == keyquery.Member && isStreamID(t.text),
		c.name == keyquery.Key && !t.mark && (strings.Contains(t.text, ":") || v.is(0, "keys") && v.plain.has(i) && t.root != ""):
		return []amount{{t.text, one(i), "spelled"}}
	case c.isUnixTime() && len(t.number) > 8:
		return []amount{{t.number, one(i), "time"}}
	case c.place > 0 && !c.isTime():
		return v.segmentAt(i, c)
	}
	return nil
}

// segmentAt is [view.boundsAt] for a segment of keys: an id as long as theirs, one of their words, or a letter.
func (v *view) segmentAt(i int, c *column) []amount {
	t, own := v.tokens[i], inventory.Classify(c.example())
	if id := fitID(own, t); own.Class != inventory.Literal && len(id) == len(c.example()) {
		return []amount{{id, one(i), "id"}}
	}
	word := c.inOwnCase(t.text)
	if own.Class == inventory.Literal && t.root != "" && (len(word) == 1 && !v.content(i+1) || c.has(word)) {
		return []amount{{word, one(i), "word"}}
	}
	return nil
}

// bound returns a filter on a column of numbers or of names. The start of a name stands for all that have it.
func (v *view) bound(c *column, is providers.Comparison, text string) providers.Filter {
	if c.isNumber() || c.isUnixTime() {
		return providers.Filter{Column: c.name, Is: is, Value: numberCell(text)}
	}
	past := map[providers.Comparison]providers.Comparison{providers.LessOrEqual: providers.Less,
		providers.Greater: providers.GreaterOrEqual}[is]
	if past != "" && c.name != keyquery.Member && !c.has(text) && !v.isLeaf(text) {
		text, _ = inventory.PrefixEnd(text)
		is = past
	}
	return providers.Filter{Column: c.name, Is: is, Value: providers.Text(text)}
}

// isLeaf reports whether a key exists and has none under it.
func (r *reader) isLeaf(key string) bool {
	return r.exists(key) && r.inventory.LookupPrefix(key+":") != inventory.Present
}

// findSigns reads the words that compare a number with 0.
func (v *view) findSigns(c *column) {
	// The server reports -1 for a key that never expires.
	if never := v.within(v.all(), "-1"); never != 0 && c.builtIn && c.name == keyquery.TTL {
		v.attach(v.where(c, "set", never, providers.Equal, providers.Null), false)
	}
	for _, sign := range []struct {
		cue cue
		is  providers.Comparison
	}{{"negative|overdrawn|in the red|below zero", providers.Less}, {"positive", providers.Greater},
		{"out of stock|sold out|empty|run out|ran out|used up|exhausted", providers.Equal}} {
		for _, place := range v.find(sign.cue) {
			// A flag named sold_out is not 0 where it is sold out.
			if c.kind != inventory.Flag || closely(c.links)&place == 0 {
				v.attach(v.test(c, "sign", place, v.word(place.first()), v.bound(c, sign.is, "0")), true)
			}
		}
	}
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
