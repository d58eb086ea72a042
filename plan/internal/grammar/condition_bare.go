package grammar

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// These conditions name no column: a value, a comparison or an id stands alone.

// valueAt reads a sampled value that stands without its column: "pending orders".
func (q *query) valueAt(i int) bool {
	if c := q.oppositeFlag(i); c != nil {
		q.evidence++
		return q.claim(one(i)) && q.flag(c, q.negated(i))
	}
	c, _ := q.storedColumn(i)
	if c == nil {
		return q.lackAt(i)
	}
	// "The pro plan" and "failed status" also name the column.
	q.takeColumn(func(l columnLink) bool { return l.column == c && !q.is(l.words.first()-1, "by|per") })
	// "Cash vs card" asks for each.
	if _, other := q.storedAt(c, i+2); other && q.is(i+1, "vs|versus") && q.claim(one(i+1)) {
		q.versus = c
		return q.compare(c, providers.Equal, i, false) && q.compare(c, providers.Equal, i+2, false)
	}
	return q.compare(c, negate(providers.Equal, q.negated(i)), i, false)
}

// lackAt reads "unassigned", where some rows have no assignee.
func (q *query) lackAt(i int) bool {
	rest, ok := strings.CutPrefix(q.word(i), "un")
	at := slices.IndexFunc(q.columns, func(c *column) bool {
		return ok && (c.sparse || q.table != nil) && slices.ContainsFunc(words.Split(c.name), func(part string) bool {
			return words.Akin(part, rest) || words.Root(part) == words.Root(rest)
		})
	})
	if at < 0 {
		return false
	}
	q.used, q.evidence = q.used|one(i), q.evidence+1
	return q.absence(q.columns[at], !q.negated(i))
}

// storedColumn returns a column that has a value which is mentioned at i. Each such column is tried.
func (q *query) storedColumn(i int) (*column, storedValue) {
	var columns []*column
	var values []storedValue
	for _, c := range q.columns {
		value, ok := q.storedAt(c, i)
		if !ok || (c.kind != inventory.Text && c.kind != inventory.List) || !q.standsAsValue(value) {
			continue
		}
		if len(values) > 0 && value.words.size() > values[0].words.size() {
			columns, values = nil, nil
		}
		// A hash may hold a copy of one of its fields in a document.
		if slices.ContainsFunc(columns, func(other *column) bool {
			return maps.Equal(other.sample.Values, c.sample.Values)
		}) {
			continue
		}
		columns, values = append(columns, c), append(values, value)
	}
	if len(columns) == 0 {
		return nil, storedValue{}
	}
	at := q.branch(min(len(columns), 3))
	q.evidence++
	return columns[at], values[at]
}

// standsAsValue reports whether a value can be meant without its column. A word of the grammar can
// where it describes the rows, or is in capitals as US is.
func (q *query) standsAsValue(value storedValue) bool {
	i := value.words.first()
	t := q.tokens[i]
	switch {
	// In "trips of comfort drivers", the drivers are other keys.
	case value.cost > 0 && q.plural(value.words) && q.namesGroup(i):
		return false
	case i == 0 && (q.is(1, article+"|"+every+"|"+backReference) || q.ordersState(value.text)):
		return false
	case value.words.size() > 1 || !q.isGrammar(i):
		return value.words.size() > 1 || t.number == ""
	}
	describes := !q.is(i, functionWord) &&
		(q.noun.has(i+1) && (i > 0 || q.isPlural()) || q.is(i-1, "is|are|still|as|to") ||
			(q.is(0, yesOrNo) && q.words.has(i-1)))
	return describes || (t.text == value.text && t.text != t.word && i > 0)
}

// oppositeFlag returns the flag that a word such as "inactive" or "disabled" denies, or nil.
func (q *query) oppositeFlag(i int) *column {
	word := q.word(i)
	for _, c := range q.columns {
		parts := words.Split(c.path[len(c.path)-1])
		for _, prefix := range []string{"un", "in", "non-", "de", "dis"} {
			rest, ok := strings.CutPrefix(word, prefix)
			if rest = strings.Replace(rest, "activate", "active", 1); prefix == "dis" && strings.HasPrefix(rest, "able") {
				rest = "en" + rest
			}
			if ok && c.kind == inventory.Flag && slices.ContainsFunc(parts, func(part string) bool {
				return len(part) > 2 && words.Root(part) == words.Root(rest)
			}) {
				return c
			}
		}
	}
	return nil
}

// bareComparisonAt reads a comparison that names no column: "over 100 requests", "more than 5 items".
func (q *query) bareComparisonAt(i int) bool {
	at := i
	for _, comparison := range comparisons[:4] {
		at = max(at, q.startsAt(i, comparison.cue).end())
	}
	if q.is(i, "between") {
		at = i + 3
	}
	exact := at == i && q.is(i-1, "at|with|have|has|is|are|to") && q.tokens[i].number != "" && q.measure() != nil &&
		!q.isID(i)
	if at >= len(q.tokens) || (at == i && !exact && !q.is(i, "negative|positive") && q.startsAt(i+1, orMore) == 0) {
		return false
	}
	c := q.comparedColumn(at)
	if c == nil {
		return false
	}
	end, ok := q.comparisonAt(c, i, q.negated(i))
	if !ok && at == i {
		ok, end = q.compare(c, providers.Equal, i, false), q.after(i+1, orMore)
	}
	// The plural after a number says what the key counts.
	if c.builtIn && q.plural(one(end)&q.free()) && (c.name == keyquery.Length || unitOf(q.word(end)) == 0) {
		q.claim(one(end))
	}
	return ok
}

// comparedColumn returns the column that the amount at i is about.
func (q *query) comparedColumn(i int) *column {
	keys := q.table == nil && !q.elements
	inUnit := func(c *column) bool { return !c.builtIn && c.isMeasure() && q.convertedAt(i, c).words != 0 }
	switch {
	case slices.ContainsFunc(q.columns, inUnit):
		q.evidence++
		return q.guess(inUnit, "what to compare")
	case keys && q.quantityAt(i, sizes).words != 0:
		return q.named(map[bool]string{true: keyquery.Length, false: keyquery.Memory}[q.is(i+1, "characters|chars")])
	case keys && (q.holdsElements() || q.is(i+1, "fields")):
		return q.named(keyquery.Length)
	case q.measure() != nil:
		return q.measure()
	}
	return q.guess(func(c *column) bool { return c.isMeasure() && !c.builtIn }, "what to compare")
}

// takeEmpty reads "empty carts" and "out of stock", where stock is what the keys count.
func (q *query) takeEmpty() bool {
	none := q.peek("out of|no")
	if c := q.measure(); c != nil && (q.words.has(none.end()) && q.claim(none) || q.take("sold out")) {
		q.take("left")
		return q.filter(c, providers.Equal, providers.Int(0))
	}
	return false
}

// takeKeyType reads "hashes" and "keys of type list".
func (q *query) takeKeyType() bool {
	for _, noun := range typeNouns {
		place := q.peek(noun.plural + "|" + noun.exact)
		typed := q.plural(place) || q.is(place.end(), "keys|type") || q.is(place.first()-1, "type")
		if q.subtree && typed && place.first() > 0 && q.claim(place) {
			q.take("type")
			return q.filter(q.named(keyquery.Type), negate(providers.Equal, q.negated(place.first())),
				providers.Text(string(noun.kind)))
		}
	}
	return false
}

// exceptionAt reads "except W52", which leaves out the keys with that in their names.
func (q *query) exceptionAt(i int) bool {
	lead := q.startsAt(i, "except|except for|excluding|but not|but|other than|apart from|besides|but keep|but leave")
	if q.table != nil || q.elements || !q.claim(lead) {
		return false
	}
	found := false
	for at := q.after(lead.end(), article+"|"+thing+"|"+person); q.free().has(at); at = q.after(at+1, ",|and|or") {
		glob := q.namesWith(at)
		if glob == "" {
			break
		}
		q.used, found = q.used|run(lead.end(), at+1), true
		q.filter(builtIn(keyquery.Key, inventory.Text, noSample), providers.Unlike, providers.Text(glob))
	}
	return found
}

// namesWith returns the pattern of the source's keys that have the token at i as a segment, or "".
func (q *query) namesWith(i int) string {
	t := &q.tokens[i]
	for _, family := range q.families {
		for _, name := range family.Names {
			parts := strings.Split(name, ":")
			at := slices.IndexFunc(parts, func(part string) bool { return part == t.date || sameID(part, "", t) })
			switch {
			case strings.ContainsAny(name, "*?["):
			case name == t.text || (at == len(parts)-1 && len(q.places) > 0 && strings.Count(q.rows.Pattern, "*") == 1):
				return name
			case at >= 0:
				return "*:" + parts[at] + when(at < len(parts)-1, ":*")
			}
		}
	}
	return ""
}

// idAt reads an id that stands without a column: a member that the keys hold, or the value of
// the one column that has such ids.
func (q *query) idAt(i int) bool {
	t, family := q.tokens[i], q.family()
	if q.holdsElements() && !q.elements {
		held := q.peek("contain|contains|containing|have|has|with|include|includes|in|on|hold|holds|belong") != 0
		member, ok := q.memberAt(i)
		unseen := held && q.isID(i) && t.date == "" && !strings.Contains(t.text, ":") && !family.Member.Whole
		return ok && (unseen || q.seen && (held || t.number == "")) && !q.is(i-1, highest+"|"+lowest+"|first|last") &&
			q.filter(builtIn(keyquery.Key, inventory.Text, noSample), providers.Holds, providers.Text(member))
	}
	if t.number != "" && q.is(i-1, "a|an|returned|returning|got|with") && !q.content(i+1) {
		return q.codeAt(i)
	}
	return t.date == "" && (family.Type != "" || q.table != nil) && q.valueLikeAt(i)
}

// codeAt reads "that got a 404", where a column has a few such numbers.
func (q *query) codeAt(i int) bool {
	code := q.tokens[i].number
	c := q.guess(func(c *column) bool {
		return c.has(code) && c.sample.Repeats() && len(code) >= 3
	}, "which field is "+code)
	q.take("returned|returning")
	return c != nil && q.compare(c, negate(providers.Equal, q.negated(i)), i, true)
}

// valueLikeAt reads an id as the value of the one column that has such ids.
func (q *query) valueLikeAt(i int) bool {
	t := q.tokens[i]
	if !q.isID(i) && (t.number == "" || !q.is(q.before(i, idLink), person)) {
		return false
	}
	class := inventory.Classify(t.text)
	c := q.guess(func(c *column) bool {
		if q.is(q.before(i, idLink), person) && t.number != "" {
			return (c.isNumber() && !c.isMeasure() || c.name == keyquery.Value) && c.has(t.number) && words.Form(c.name) != "id"
		}
		return class.Class != inventory.Literal && (c.has(t.text) ||
			(class.Class != inventory.ClassInt && class != inventory.Segment{Class: inventory.ClassID} &&
				inventory.Classify(c.example()) == class))
	}, "which field has "+shown(t.text))
	if c == nil {
		return false
	}
	q.evidence++
	if label := q.before(i, idLink); q.is(label, person+"|"+idNoun) {
		q.claim(run(label, i))
	}
	return q.compare(c, negate(providers.Equal, q.negated(i)), i, true)
}

// memberAt accounts for a member of the source's collection at i and the noun before it, and
// returns it as it is stored: 42 may be user:42.
func (q *query) memberAt(i int) (string, bool) {
	if !q.free().has(i) || !q.content(i) || (q.isGrammar(i) && !q.tokens[i].quoted) {
		return "", false
	}
	t := &q.tokens[i]
	member, seen := storedMember(q.families, t)
	if !seen && !q.couldBeMember(i, member) {
		return "", false
	}
	label := q.before(i, idLink)
	if q.is(label, "one") {
		return "", false // it does not say which
	}
	if q.is(label, thing+"|"+person+"|"+idNoun) || q.nouns.has(label) && q.free().has(label) && !q.plural(one(label)) {
		q.used |= run(label, i)
	}
	// A collection that was read only in part may hold the id of any key that it links to.
	q.seen = seen || (!q.family().Member.Whole && slices.ContainsFunc(q.family().Links, func(link inventory.Link) bool {
		_, presence := q.reader.inventory.Lookup(link.Prefix + member + link.Suffix)
		return presence == inventory.Present && (q.isID(i) || words.SetOf(link.Prefix).Names(q.word(label)))
	}))
	if q.seen {
		q.evidence++
	}
	return member, q.claim(one(i))
}

// couldBeMember reports whether a token that the sample lacks is written as a member would be.
func (q *query) couldBeMember(i int, member string) bool {
	// A word of some key's name is a new member where it is the verb's object.
	object := q.intent.Op == providers.OpAdd && i == 1 && q.nouns.has(i) && !q.namesGroup(i)
	return object || q.isID(i) || (q.isNumber(i) && (isDigits(member) || member != q.tokens[i].text))
}

// storedMember returns a token as some collections would hold it, and whether one does.
func storedMember(families []*inventory.Family, t *token) (member string, seen bool) {
	stem := ""
	for _, family := range families {
		if family.Member.Values[t.text] > 0 {
			return t.text, true
		}
		for value := range family.Member.Values {
			stem = value[:strings.LastIndexAny(value, ":-_")+1]
			if sameID(value, stem, t) && (!seen || value < member) {
				member, seen = value, true
			}
		}
	}
	return cmp.Or(member, when(t.number != "" && strings.HasSuffix(stem, ":"), stem)+t.text), seen
}
