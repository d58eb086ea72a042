package grammar

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

const day = 24 * time.Hour

// period is the moments from one up to another. An end that is zero is open.
type period struct{ from, to time.Time }

// periodOf returns a year, a month or a day as ISO 8601 writes them.
func periodOf(text string) (period, bool) {
	if len(text) < 4 || len(text) > len(time.DateOnly) || !isDigits(text[:4]) || !isDate(text) {
		return period{}, false
	}
	start, err := time.Parse(time.DateOnly[:len(text)], text)
	step := map[int][3]int{4: {1, 0, 0}, 7: {0, 1, 0}, 10: {0, 0, 1}}[len(text)]
	return period{start, start.AddDate(step[0], step[1], step[2])}, err == nil && step != [3]int{}
}

// dateIn writes a date as an example segment has one after its stem. A month among days is only their start.
func dateIn(date, example, stem string) (value string, open bool) {
	example = strings.TrimPrefix(example, stem)
	for _, separator := range []string{"-", "", "_", ".", "/"} {
		for _, layout := range []string{time.DateOnly, "2006-01"} {
			layout = strings.ReplaceAll(layout, "-", separator)
			when, err := time.Parse(layout, example[:min(len(layout), len(example))])
			written := strings.ReplaceAll(date, "-", separator)
			if err == nil && when.Year() > 2000 && when.Year() < 2100 && len(written) <= len(example) {
				return stem + written, len(written) < len(example)
			}
		}
	}
	return "", false
}

// relations turn the period of a date into the one that is asked for.
var relations = []struct {
	cue   cue
	apply func(period) period
}{
	{"since|since before|on or after|from|starting", func(p period) period { return period{from: p.from} }},
	{"on or before|up to|until|through|by", func(p period) period { return period{to: p.to} }},
	{"after|later than|newer than|>", func(p period) period { return period{from: p.to} }},
	{"before|earlier than|older than|prior to|<", func(p period) period { return period{to: p.from} }},
	{"in|on|during|for|of|over|dated|=", func(p period) period { return p }},
}

// periodAt accounts for the words at i that say when.
func (q *query) periodAt(i int) (period, bool) {
	if p, ok := q.agoAt(i); ok {
		return p, true
	}
	first, end := q.dateAt(q.after(i, "between|from"))
	if last, after := q.dateAt(end + 1); end > 0 && after > 0 && q.is(end, "and|to|through|until|-") {
		return period{first.from, last.to}, q.claim(run(i, after))
	}
	for _, relation := range relations {
		place := q.startsAt(i, relation.cue)
		if p, end := q.dateAt(place.end()); place != 0 && end > 0 {
			// "Orders from March" are those of March.
			if q.is(i, "from") && !q.claim(q.startsAt(end, "on|onwards|onward")) {
				return p, q.claim(run(i, end))
			}
			return relation.apply(p), q.claim(run(i, end))
		}
	}
	p, end := q.dateAt(i)
	return p, end > 0 && q.tokens[i].number == "" && q.claim(run(i, end))
}

// dateAt returns the period that is named at i and where its words end, or 0.
func (q *query) dateAt(i int) (period, int) {
	if i >= len(q.tokens) {
		return period{}, 0
	}
	for _, text := range []string{q.tokens[i].date, q.tokens[i].text} {
		if p, ok := periodOf(text); ok {
			return p, i + 1
		}
	}
	back := map[bool]int{true: -1}[q.is(i, "last")]
	switch {
	case !q.is(i, "this|last"):
	case q.is(i+1, "year"):
		p, _ := periodOf(strconv.Itoa(q.now.Year() + back))
		return p, i + 2
	case q.is(i+1, "month"):
		p, _ := periodOf(q.now.AddDate(0, back, 1-q.now.Day()).Format("2006-01"))
		return p, i + 2
	case q.is(i+1, "week"):
		monday := q.now.Truncate(day).AddDate(0, 0, 7*back-(int(q.now.Weekday())+6)%7)
		q.suspect("A week may start on another day, or mean seven days. Is the one from Monday %s meant?", monday.Format(time.DateOnly))
		return period{monday, monday.AddDate(0, 0, 7)}, i + 2
	}
	return period{}, 0
}

// agoAt reads a time that is counted from now: "in the last 7 days", "older than a week".
func (q *query) agoAt(i int) (period, bool) {
	const (
		recent cue = "in the last|in the past|within the last|within the past|over the last|over the past|for the last|from the last|from the past|the last|last|past|within|in|newer than|younger than|less than|under|for"
		old    cue = "older than|more than|over|at least|in over|in more than|for over|for more than|for at least|longer than|for longer than"
	)
	if ahead := q.startsAt(i, "in the next|within the next|over the next|next"); ahead != 0 {
		length, place := q.lengthAt(ahead.end())
		return period{q.now, q.now.Add(length)}, length > 0 && q.claim(ahead|place)
	}
	if past := q.startsAt(i, "in the past|in the future"); past != 0 && !q.content(past.end()) {
		return map[bool]period{true: {to: q.now}, false: {from: q.now}}[q.is(i+2, "past")], q.claim(past)
	}
	lead := max(q.startsAt(i, recent), q.startsAt(i, old))
	length, place := q.durationAt(lead.end())
	if lead.size() > 1 && q.is(lead.end()-1, "last|past") {
		length, place = q.lengthAt(lead.end())
	}
	if lead == 0 || length == 0 || !q.claim(lead|place) {
		return period{}, false
	}
	q.claim(q.startsAt(place.end(), "ago|old"))
	// "Not seen for over a day" says the same as "not seen in a day".
	denied := q.peek(negation)&run(0, i) != 0
	if (lead == q.startsAt(i, old) || q.is(lead.end()-1, "for")) && !denied {
		return period{to: q.now.Add(-length)}, true
	}
	return period{from: q.now.Add(-length)}, true
}

// lengthAt reads a length of time, which may be a unit alone: "the last hour".
func (s *sentence) lengthAt(i int) (time.Duration, span) {
	if length, place := s.durationAt(i); place != 0 {
		return length, place
	}
	return unitOf(s.word(i)), one(i)
}

// during adds the conditions of a period, or with outside of all before or after it.
func (q *query) during(c *column, p period, outside bool) bool {
	if slices.ContainsFunc(q.tokens, func(t token) bool {
		return t.yearless
	}) && c.example() > c.moment(q.now.AddDate(0, 2, 0)).Text {
		q.suspect("%s has times to come, and the objective gives no year. Which year is meant?", c.label())
		if q.branch(2) == 0 {
			p = period{nextYear(p.from), nextYear(p.to)}
		}
	}
	if outside {
		if !p.from.IsZero() && !p.to.IsZero() {
			return false
		}
		p.from, p.to = p.to, p.from
	}
	return (p.from.IsZero() || q.filter(c, providers.GreaterOrEqual, c.moment(p.from))) &&
		(p.to.IsZero() || q.filter(c, providers.Less, c.moment(p.to)))
}

func nextYear(t time.Time) time.Time {
	if t.IsZero() {
		return t
	}
	return t.AddDate(1, 0, 0)
}

// moment writes a time as the column has them.
func (c *column) moment(t time.Time) providers.Cell {
	switch example := c.example(); {
	case c.kind == inventory.UnixSeconds:
		return providers.Int(t.Unix())
	case c.kind == inventory.UnixMillis:
		return providers.Int(t.UnixMilli())
	case c.builtIn && len(example) < len(time.DateOnly):
		return providers.Text(t.Format("20060102"))
	case len(example) > len(time.DateOnly) && !t.Equal(t.Truncate(day)):
		return providers.Text(t.Format(time.DateOnly) + example[10:11] + t.Format(time.TimeOnly))
	}
	return providers.Text(t.Format(time.DateOnly))
}

// timeTest reads a column of times and the period after it.
func (q *query) timeTest(link columnLink) bool {
	at := q.after(link.words.end(), "is|are|was|were|at|date|time|due|falls")
	// "Expired licences" are those whose time has come.
	if past := q.peek("expired|overdue|lapsed|past due") | q.within(link.words, "expired"); link.isTime() && past != 0 && !q.saysWhen(at) {
		q.used |= past
		return q.during(link.column, period{to: q.now}, q.negated(min(past.first(), link.words.first())))
	}
	for q.words.has(at) {
		at++
	}
	// "Logged in in March" has the word twice.
	for _, from := range []int{at, at + 1, at - 1} {
		if link.isTime() && q.try(func() bool {
			q.used &^= one(from) & link.words &^ one(link.words.first())
			p, ok := q.periodAt(from)
			return ok && (from <= at || q.is(at, "in|up|on")) && q.during(link.column, p, q.negated(link.words.first()))
		}) {
			q.used |= run(link.words.end(), from)
			return true
		}
	}
	return false
}

// saysWhen reports whether the words at i name a period.
func (q *query) saysWhen(i int) bool {
	trial := *q
	_, ok := trial.periodAt(i)
	return ok
}

const createdColumn cue = "createdat|created|createdon|createddate|creationtime|date|timestamp|placedat|orderedat|orderdate|ts"

// bareTimeAt reads a period that names no column: "orders from March".
func (q *query) bareTimeAt(i int) bool {
	before := q.used
	p, ok := q.periodAt(i)
	// "Lasted over an hour" is a length, and no age.
	if !ok || q.is(i-1, "lasted|lasting|took|taking") {
		return false
	}
	c, said := q.timeColumn(), q.used&^before
	// One day or month of a name is a part of the pattern.
	if c != nil && c.builtIn && c.kind == inventory.Date && q.tokens[said.end()-1].date != "" && said.size() <= 2 &&
		!p.from.IsZero() && !p.to.IsZero() && q.peek(negation) == 0 {
		return false
	}
	q.claim(q.endsAt(i, "placed|made|created|added|dated|came in|opened|signed up|registered|joined|happened"))
	return c != nil && q.during(c, p, q.negated(i))
}

func (q *query) isDatePlace(at int) bool {
	names := q.family().Names
	if len(names) == 0 {
		return false
	}
	value, _ := dateIn("2000-01-01", segmentAt(names[0], at), "")
	return value != ""
}

// timeColumn returns the column that says when a row came to be, or nil.
func (q *query) timeColumn() *column {
	for at, p := range q.places {
		if p.open && q.isDatePlace(at) && q.rows.Via == "" {
			example := segmentAt(q.family().Names[0], at)
			return builtIn(keyPart(at), inventory.Date, &inventory.Field{Values: map[string]int{example: 1}})
		}
	}
	// "Failed last week" is about failed_at, even where "failed" has picked the rows.
	for _, link := range q.mentioned {
		if link.isTime() && link.words&^q.used == 0 && link.cost <= partCost && link.words&q.noun != link.words ||
			link.isTime() && q.ids != nil && link.words&q.words != 0 {
			return link.column
		}
	}
	if c := q.named(keyquery.Score); c != nil && c.isTime() {
		return c
	}
	if c := q.columnLike(createdColumn); c != nil && c.isTime() {
		return c
	}
	return q.guess((*column).isTime, "which time it is about")
}

const (
	expiring cue = "expire|expires|expiring|expired|time out|timing out"
	forever  cue = "persistent|permanent|non-expiring|immortal|forever|live forever|lives forever|stay forever|stick around forever|around forever"
)

// takeLifetime reads a condition on when keys expire.
func (q *query) takeLifetime() bool {
	ttl := q.named(keyquery.TTL)
	if ttl == nil || !ttl.builtIn {
		return false
	}
	if q.take(forever) {
		return q.filter(ttl, providers.Equal, providers.Null)
	}
	place := q.peek(expiry + "|ttls|" + expiring)
	if q.intent.Op == providers.OpExpire && place == 0 {
		place = q.peek("one|any")
	}
	if !q.claim(place) || slices.ContainsFunc(q.mentioned, func(l columnLink) bool {
		return !l.builtIn && l.words&place != 0 && l.cost <= 1
	}) &&
		!q.is(place.first(), "ttl|ttls") && !q.is(q.before(place.first(), linking), negation) {
		return false
	}
	q.claim(q.startsAt(place.end(), "set|at all|yet"))
	if q.negated(q.before(place.first(), "ever|going to|set to") + 1) {
		return q.filter(ttl, providers.Equal, providers.Null)
	}
	at := q.after(place.end(), "is|of|in|within|the|next")
	q.used |= run(place.end(), at)
	if _, ok := q.comparisonAt(ttl, at, false); ok {
		return true
	}
	if unit := unitOf(q.word(at)); unit != 0 && q.claim(one(at)) {
		return q.filter(ttl, providers.LessOrEqual, providers.Int(int64(unit/time.Second)))
	}
	if _, length := q.durationAt(at); length != 0 {
		return q.compare(ttl, providers.LessOrEqual, at, false)
	}
	had := q.is(q.before(place.first(), article), "with|have|has|having") || q.is(place.first(), "expire|expiring")
	return had && q.filter(ttl, providers.NotEqual, providers.Null)
}

// quantity is a number with its unit.
type quantity struct {
	text  string
	words span
}

// The units of a quantity, each with its factor.
var (
	sizes = map[string]float64{"b": 1, "byte": 1, "character": 1, "char": 1, "kb": 1 << 10, "kib": 1 << 10,
		"kilobyte": 1 << 10,
		"mb":       1 << 20, "mib": 1 << 20, "meg": 1 << 20, "megabyte": 1 << 20, "gb": 1 << 30, "gib": 1 << 30}
	money = map[string]float64{"dollar": 1, "euro": 1, "buck": 1, "pound": 1, "usd": 1, "eur": 1, "gbp": 1,
		"cent": 0.01, "pence": 0.01}
	distances = map[string]float64{"km": 1000, "kilometer": 1000, "kilometre": 1000, "meter": 1, "metre": 1,
		"mile": 1609.344}
	weights = map[string]float64{"g": 1, "gram": 1, "kg": 1000, "kilo": 1000, "kilogram": 1000, "lb": 453.59237}
	// multiples say nothing that the column does not.
	multiples = map[string]float64{"k": 1000, "%": 1, "percent": 1, "+": 1, "x": 1, "time": 1, "year": 1, "degree": 1,
		"kg": 1, "star": 1, "unit": 1}
)

// formatted writes a number without the noise that scaling leaves.
func formatted(n float64) string { return strconv.FormatFloat(math.Round(n*1e6)/1e6, 'f', -1, 64) }

// scaledAt reads "5 kb", "5kb" or "$5" at i, in the unit whose factor is 1.
func (s *sentence) scaledAt(i int, units map[string]float64) (float64, span) {
	number, unit, place := s.unitAt(i)
	if strings.ContainsAny(s.word(i), "$€£") && units[unit] == 0 {
		unit, place = "usd", one(i)
	}
	n, err := strconv.ParseFloat(number, 64)
	if factor := units[words.Stem(unit)]; factor > 0 && err == nil {
		return n * factor, place
	}
	return 0, 0
}

func (s *sentence) quantityAt(i int, units map[string]float64) quantity {
	n, place := s.scaledAt(i, units)
	return quantity{formatted(n), place}
}

func (s *sentence) unitAt(i int) (number, unit string, place span) {
	word := s.word(i)
	if word != "" && s.tokens[i].number != "" {
		return s.tokens[i].number, s.word(i + 1), run(i, i+2)
	}
	unit = strings.TrimLeft(word, "0123456789.$")
	return decimal(word[:len(word)-len(unit)]), unit, one(i)
}

// convertedAt reads an amount at i whose unit is of the kind that a column's name gives, in the column's unit.
func (q *query) convertedAt(i int, c *column) quantity {
	name := c.lastWord()
	unit := unitOf(name)
	switch {
	case c.builtIn && (c.name == keyquery.TTL || c.name == keyquery.Idle):
		unit = time.Second
	case c.builtIn || name == "size":
		name = "byte"
	}
	if length, place := q.durationAt(i); place != 0 && unit != 0 {
		return quantity{formatted(float64(length) / float64(unit)), place}
	}
	for _, units := range []map[string]float64{sizes, money, distances, weights} {
		n, place := q.scaledAt(i, units)
		if factor := units[words.Stem(name)]; factor > 0 && place != 0 {
			return quantity{formatted(n / factor), place}
		}
	}
	return quantity{}
}

// amountAt reads the number at i in the unit of a column.
func (q *query) amountAt(i int, c *column) quantity {
	if amount := q.convertedAt(i, c); amount.words != 0 {
		return amount
	}
	for _, units := range []map[string]float64{multiples, money} {
		if amount := q.quantityAt(i, units); amount.words != 0 && unitOf(c.lastWord()) == 0 {
			amount.words |= q.startsAt(amount.words.end(), "old")
			return amount
		}
	}
	return quantity{q.tokens[i].number, one(i) * span(min(1, len(q.tokens[i].number)))}
}
