package grammar

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// columnKind is how a column's values are written and compared.
type columnKind int

const (
	textual columnKind = iota
	numeric
	boolean
	temporal
	// structured values have parts, which a search of their text would not respect.
	structured
)

func kindOf(column inventory.Column) columnKind {
	has := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool {
			return strings.Contains(strings.ToLower(column.Type), part)
		})
	}
	switch {
	case has("bool"):
		return boolean
	case has("[", "array", "json"):
		return structured
	case has("date", "timestamp"):
		return temporal
	case has("int", "num", "dec", "real", "float", "double", "long", "serial") &&
		!has("interval", "point", "enum", "range"):
		return numeric
	}
	return textual
}

// cellAt accounts for the value that starts at i, which must suit the column.
func (q *query) cellAt(column inventory.Column, i int) (providers.Cell, bool) {
	if i >= len(q.tokens) || q.tokens[i].mark {
		return providers.Cell{}, false
	}
	switch t := q.tokens[i]; {
	case t.word == "null":
		return providers.Null, q.claim(one(i))
	case kindOf(column) == numeric:
		number, ok := q.number(i)
		// A column that names its unit, as price_cents does, takes no other.
		if !slices.ContainsFunc(words.Split(column.Name), isUnit) {
			q.claim(q.startsAt(i+1, "years old|years|dollars|euros"))
		}
		return providers.Cell{Kind: providers.KindNumber, Text: number}, ok
	case kindOf(column) == boolean:
		return truth(q.is(i, "true|yes|1")), q.is(i, "true|yes|1|false|no|0") && q.claim(one(i))
	case kindOf(column) == temporal || (isDate(t.text) && t.number == ""):
		return providers.Text(t.text), isDate(t.text) && q.claim(one(i))
	}
	end := i + 1
	for end < len(q.tokens) && q.properName(run(i, end+1)) {
		end++
	}
	text, ok := q.value(run(i, end))
	isColumn := slices.ContainsFunc(q.table.Columns, func(c inventory.Column) bool {
		return c.Name == q.typed(run(i, end))
	})
	return providers.Text(text), ok && !isColumn && !q.is(i, describing)
}

// describing words say something of a value, and are seldom one.
const describing cue = "like|similar|known|different|wrong|incorrect|longer|shorter|long|short|duplicated|repeated|unique|taken|given"

func isUnit(word string) bool {
	return unitOf(word) != 0 || cue("cents|pence|months|thousands|millions").has(word)
}

func truth(holds bool) providers.Cell {
	return providers.Cell{Kind: providers.KindBool, Text: strconv.FormatBool(holds)}
}

func (q *query) filter(column string, is providers.Comparison, value providers.Cell) bool {
	q.intent.Filters = append(q.intent.Filters, providers.Filter{Column: column, Is: is, Value: value})
	return true
}

// takeID accounts for the id in "user 3".
func (q *query) takeID() {
	keys := slices.DeleteFunc(slices.Clone(q.table.Columns), func(c inventory.Column) bool { return !c.Primary })
	at := q.after(q.noun.end(), "#|number")
	if q.noun == 0 || len(keys) != 1 || !q.content(at) || q.plural(q.noun) ||
		(!q.tokens[at].inWords() && inventory.Classify(q.tokens[at].text).Class == inventory.Literal) {
		return
	}
	// A generated key is not the number that people know a document by.
	if strings.EqualFold(keys[0].Type, "objectId") && len(q.tokens[at].text) != 24 {
		return
	}
	before := q.used
	if cell, ok := q.cellAt(keys[0], at); ok {
		q.used |= run(q.noun.end(), at)
		q.filter(keys[0].Name, providers.Equal, cell)
	} else {
		q.used = before
	}
}

// comparisons are tried in order, so that a phrase comes before those inside it.
var comparisons = []struct {
	cue cue
	is  providers.Comparison
}{
	{atLeast + "|since|on or after", providers.GreaterOrEqual}, {atMost + "|on or before", providers.LessOrEqual},
	{above + "|after|later than", providers.Greater}, {below + "|before|earlier than", providers.Less},
	{"not equal to|not|!=|<>|other than|different from|does not equal", providers.NotEqual},
	{"contains|containing|contain|includes|including", providers.Contains},
	{startingWith, providers.StartsWith}, {endingWith, providers.EndsWith},
	{"equal to|equals|=|==|exactly|set to|on|in|during", providers.Equal},
}

// comparatives compare a column that they imply.
var comparatives = []struct {
	cue, column cue
	is          providers.Comparison
}{
	{"older than|over the age of", "age", providers.Greater}, {"younger than|under the age of", "age", providers.Less},
	{"cheaper than|less expensive than", "price|cost|unitprice", providers.Less},
	{"more expensive than|pricier than", "price|cost|unitprice", providers.Greater},
	{"heavier than", "weight", providers.Greater},
	{"lighter than", "weight", providers.Less}, {"named|called", "name|title", providers.Equal},
}

// takeFilters accounts for every condition. It fails on "or", which filters cannot say.
func (q *query) takeFilters() bool {
	for _, comparative := range comparatives {
		if name, place := q.columnLike(comparative.column), q.peek(comparative.cue); name != "" &&
			q.claim(place) && !q.compare(name, comparative.is, place.end()) {
			return false
		}
	}
	for _, column := range q.columns {
		for _, try := range []func(named) bool{q.nullFilter, q.valueFilter, q.leadingFilter, q.flagFilter} {
			before, filters := q.used, len(q.intent.Filters)
			if q.claim(column.words) && try(column) {
				break
			}
			q.used, q.intent.Filters = before, q.intent.Filters[:filters]
		}
	}
	q.takeDate()
	// Two values for one column mean either of them.
	for i, filter := range q.intent.Filters {
		if slices.ContainsFunc(q.intent.Filters[:i], func(f providers.Filter) bool {
			return f.Column == filter.Column && f.Is == providers.Equal
		}) {
			return false
		}
	}
	return true
}

// takeDate reads "orders in 2026-02" where the table has one column of dates.
func (q *query) takeDate() {
	dates := slices.DeleteFunc(slices.Clone(q.table.Columns), func(c inventory.Column) bool {
		return kindOf(c) != temporal && !strings.HasSuffix(c.Name, "_at") &&
			!strings.Contains(strings.ToLower(c.Name), "date")
	})
	if at := q.after(q.noun.end(), "placed|made"); len(dates) == 1 &&
		createdColumn.has(words.Form(dates[0].Name)) && q.is(at, "in|on|during|after|before|since") {
		if _, ok := q.comparisonAt(dates[0].Name, at); ok {
			q.used |= run(q.noun.end(), at)
		}
	}
}

func (q *query) nullFilter(column named) bool {
	lead, end := q.before(column.words.first(), article+"|any")+1, column.words.end()
	if kindOf(q.column(column.name)) == boolean {
		return false
	}
	switch {
	case q.claim(q.startsAt(end, "is not null|not null|is set|is present|is not missing")):
		return q.filter(column.name, providers.NotEqual, providers.Null)
	case q.claim(q.startsAt(end, "is null|is missing|is not set|is unknown|is unset")):
	// "No stock" is 0 more often than it is null.
	case kindOf(q.column(column.name)) != numeric &&
		q.claim(q.endsAt(lead, "no|without|missing|do not have|does not have|lacking|null")):
		q.claim(run(lead, column.words.first()))
	case q.is(lead-1, "with|have|has") && q.is(lead, "a|an") &&
		end == len(q.tokens) && kindOf(q.column(column.name)) != numeric:
		return q.filter(column.name, providers.NotEqual, providers.Null)
	default:
		return false
	}
	return q.filter(column.name, providers.Equal, providers.Null)
}

// valueFilter reads what follows a column: "age is over 30", "status shipped".
func (q *query) valueFilter(column named) bool {
	at := q.after(column.words.end(), "is|are|was|of|that|which|#|:")
	q.used |= run(column.words.end(), at)
	if q.is(at, "between|from") && q.is(at+2, "and|to") {
		q.used |= one(at) | one(at+2)
		q.take("inclusive")
		return q.compare(column.name, providers.GreaterOrEqual, at+1) && q.compare(column.name, providers.LessOrEqual, at+3)
	}
	if next, ok := q.comparisonAt(column.name, at); ok {
		// "Over 10 and under 20" goes on about the same column.
		if before := q.used; q.is(next, "and|but") && q.claim(one(next)) {
			if _, ok := q.comparisonAt(column.name, next+1); !ok {
				q.used = before
			}
		}
		return true
	}
	is := providers.Equal
	if q.claim(q.startsAt(at+1, orMore)) {
		is = providers.GreaterOrEqual
	} else if q.claim(q.startsAt(at+1, orLess)) {
		is = providers.LessOrEqual
	}
	// With no verb, the next word is a value only where a condition was introduced:
	// "names of Ada" and "by age descending" have none.
	lead := q.before(column.words.first(), article)
	introduced := q.is(lead, "with|where|whose|in|for|from|of|having|have|has|and|by") ||
		q.is(column.words.first(), "aged|priced|rated|titled")
	grammar := q.startsAt(at, descending+"|"+ascending+"|sorted|ordered|limit|order|"+fieldWord+"|"+rowNouns) != 0 ||
		slices.ContainsFunc(q.columns, func(other named) bool { return other.words.has(at) })
	viaOf := q.is(at-1, "of") && kindOf(q.column(column.name)) != numeric
	return (q.is(at-1, "is|are|was") || (introduced && !viaOf && (!q.is(lead, "by") ||
		strings.HasSuffix(words.Form(column.name), "id")))) && !grammar && q.compare(column.name, is, at)
}

// comparisonAt accounts for a comparison and its value, and returns where they end.
func (q *query) comparisonAt(name string, at int) (end int, ok bool) {
	for _, comparison := range comparisons {
		place := q.startsAt(at, comparison.cue)
		if place == 0 {
			continue
		}
		before := q.used
		dated := place.end() < len(q.tokens) && isDate(q.tokens[place.end()].text)
		ordered := comparison.is[0] == '<' && comparison.is != providers.NotEqual || comparison.is[0] == '>'
		suits := (dated || !q.is(at, "on|in|during")) && (!ordered || dated || kindOf(q.column(name)) == numeric)
		if suits && q.claim(place) && q.compare(name, comparison.is, place.end()) {
			return (q.used &^ before).end(), true
		}
		q.used = before
		break
	}
	return 0, false
}

// leadingFilter reads "more than 5 stars" and "in the Sales department".
func (q *query) leadingFilter(column named) bool {
	at := q.before(column.words.first(), "in")
	if at < 1 {
		return false
	}
	if kindOf(q.column(column.name)) == numeric {
		for _, comparison := range comparisons[:4] {
			if q.claim(q.endsAt(at, comparison.cue)) {
				return q.compare(column.name, comparison.is, at)
			}
		}
		return false
	}
	return q.is(at-1, article) && q.is(at-2, "in|from|with") && !q.is(at, highest+"|"+lowest) &&
		at == column.words.first()-1 && q.compare(column.name, providers.Equal, at)
}

// flagFilter reads "active users" and "users who are not active".
func (q *query) flagFilter(column named) bool {
	at := column.words.first()
	lead := q.before(at, "not")
	if column.words.end() != q.noun.first() && (!q.is(lead, "are|is|were") || at < q.noun.first()) {
		return false
	}
	holds := !q.claim(q.endsAt(at, "not"))
	switch kind := kindOf(q.column(column.name)); {
	case kind == boolean:
		return q.filter(column.name, providers.Equal, truth(holds))
	case kind == numeric && (strings.HasPrefix(column.name, "is_") || cue("active|enabled|verified|paid|published|archived|deleted|done|completed").has(column.name)):
		return q.filter(column.name,
			map[bool]providers.Comparison{true: providers.NotEqual, false: providers.Equal}[holds], providers.Int(0))
	}
	return false
}

// compare accounts for a value at i. A year, a month or a day stands for all of its
// moments, so "after 2026-03" starts in April.
func (q *query) compare(name string, is providers.Comparison, i int) bool {
	column := q.column(name)
	cell, ok := q.cellAt(column, i)
	textOnly := is == providers.Contains || is == providers.StartsWith || is == providers.EndsWith
	if !ok || (textOnly && kindOf(column) != textual) ||
		(cell.Kind == providers.KindNull && is != providers.Equal && is != providers.NotEqual) {
		return false
	}
	start, next, dated := period(cell.Text)
	timed := kindOf(column) == temporal ||
		(kindOf(column) == textual && (q.tokens[i].number == "" || !q.is(i-1, "is|=|equals")) && q.tokens[i].word != "")
	if !dated || !timed || textOnly {
		return q.filter(name, is, cell)
	}
	switch is {
	case providers.Equal:
		return q.filter(name, providers.GreaterOrEqual, start) && q.filter(name, providers.Less, next)
	case providers.Greater:
		return q.filter(name, providers.GreaterOrEqual, next)
	case providers.LessOrEqual:
		return q.filter(name, providers.Less, next)
	}
	return is != providers.NotEqual && q.filter(name, is, start)
}

// period returns the first day of a year, month or day, and the first day after it.
func period(text string) (start, next providers.Cell, ok bool) {
	for layout, step := range map[string][3]int{"2006": {1, 0, 0}, "2006-01": {0, 1, 0}, time.DateOnly: {0, 0, 1}} {
		if day, err := time.Parse(layout, text); err == nil && isDate(text) {
			return providers.Text(day.Format(time.DateOnly)),
				providers.Text(day.AddDate(step[0], step[1], step[2]).Format(time.DateOnly)), true
		}
	}
	return start, next, false
}
