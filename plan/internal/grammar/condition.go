package grammar

import (
	"slices"
	"strconv"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

const (
	negation   cue = "not|no|never|non|without|except|except for|excluding|other than|apart from|besides|but not|but keep|but leave|but spare|!=|<>|missing|lacking|lack|lacks|no longer|nobody|no one|nothing"
	mentioning cue = "contains|containing|contain|includes|including|mentions|mentioning|mention|matching"
	// linking may stand between a negation, a column and a value.
	linking cue = article + "|is|are|was|were|be|been|has|have|had|of|at|on|in|from|as|still|yet|currently|already|any|that|which|who|marked|set to|got|get|#|:"
)

// comparisons are tried in order, so that a phrase comes before those inside it.
var comparisons = []struct {
	cue cue
	is  providers.Comparison
}{
	{atLeast, providers.GreaterOrEqual}, {atMost, providers.LessOrEqual},
	{above + "|longer than|past|beyond", providers.Greater}, {below + "|shorter than", providers.Less},
	{mentioning, providers.Contains},
	{startingWith, providers.StartsWith}, {endingWith, providers.EndsWith},
	{"equal to|equals|=|==|exactly", providers.Equal},
}

var opposites = map[providers.Comparison]providers.Comparison{
	providers.Equal: providers.NotEqual, providers.NotEqual: providers.Equal,
	providers.Less: providers.GreaterOrEqual, providers.GreaterOrEqual: providers.Less,
	providers.Greater: providers.LessOrEqual, providers.LessOrEqual: providers.Greater,
}

// comparatives compare a column that they imply.
var comparatives = []struct {
	cue, column cue
	is          providers.Comparison
}{
	{"older than|over the age of", "age", providers.Greater}, {"younger than|under the age of", "age", providers.Less},
	{"cheaper than|less expensive than", "price|cost|unitprice", providers.Less},
	{"more expensive than|pricier than", "price|cost|unitprice", providers.Greater},
	{"heavier than", "weight|weightkg", providers.Greater}, {"lighter than", "weight|weightkg", providers.Less},
	{"named|called", "name|username|fullname|displayname|nickname|title", providers.Equal},
}

// takeConditions accounts for every condition.
func (q *query) takeConditions() {
	q.try(q.takeRowID)
	q.try(q.takeLifetime)
	for _, comparative := range comparatives {
		if c, place := q.columnLike(comparative.column), q.peek(comparative.cue); c != nil && place != 0 {
			q.try(func() bool { return q.claim(place) && q.compare(c, comparative.is, place.end(), true) })
		}
	}
	for i := range q.tokens {
		q.try(func() bool {
			link, ok := q.takeColumn(func(l columnLink) bool { return l.words.first() == i && !l.opaque })
			tests := []func(columnLink) bool{q.timeTest, q.followingTest, q.leadingTest, q.flagTest, q.presenceTest}
			return ok && slices.ContainsFunc(tests, func(test func(columnLink) bool) bool {
				return q.try(func() bool { return test(link) })
			})
		})
	}
	for _, step := range []func(int) bool{q.valueAt, q.bareTimeAt, q.bareComparisonAt, q.exceptionAt, q.referenceAt,
		q.idAt} {
		for i := range q.tokens {
			q.try(func() bool { return q.free().has(i) && step(i) })
		}
	}
	q.try(q.takeEmpty)
	q.try(q.takeKeyType)
	// Between two conditions, "but" is "and".
	if but := q.peek("but"); len(q.intent.Filters) > 1 && !q.is(q.before(but.first(), article), every+"|everything|anything") {
		q.claim(but)
	}
}

// filter adds a condition. A second value for one column is an alternative to the first.
func (q *query) filter(c *column, is providers.Comparison, value providers.Cell) bool {
	q.intent.Filters = slices.Clone(q.intent.Filters)
	for i, f := range q.intent.Filters {
		if f.Column == c.name && f.Is == providers.Contains && is == providers.Equal {
			return false
		}
		if f.Column == c.name && (f.Is == providers.Equal || f.Is == providers.NotEqual) && f.Value != providers.Null {
			q.intent.Filters[i].Others = append(slices.Clip(f.Others), value)
			return (is == providers.Equal || is == f.Is) && (q.take("or|and|nor|,|/") || q.versus == c) &&
				value != providers.Null
		}
	}
	orNull := is == providers.NotEqual && c.sparse && value != providers.Null
	q.intent.Filters = append(q.intent.Filters, providers.Filter{Column: c.name, Is: is, Value: value, OrNull: orNull})
	return is != ""
}

// negated accounts for a negation that leads to the token at i.
func (q *query) negated(i int) bool {
	for ; i > 0; i-- {
		if spares := q.endsAt(i, excludes); q.claim(q.endsAt(i, negation)) ||
			(spares&q.reader.excluded != 0 && q.claim(spares)) {
			return true
		}
		if !q.is(i-1, linking+"|with|ones|those|passed|completed|enabled|using|ever") {
			break
		}
	}
	return false
}

func negate(is providers.Comparison, negated bool) providers.Comparison {
	if negated {
		return opposites[is]
	}
	return is
}

func numberCell(text string) providers.Cell {
	return providers.Cell{Kind: providers.KindNumber, Text: text}
}

// takeRowID accounts for the id in "user 3", where users are a table.
func (q *query) takeRowID() bool {
	if q.table == nil || q.noun == 0 || q.plural(q.noun) {
		return false
	}
	keys := slices.DeleteFunc(slices.Clone(q.table.Columns), func(c inventory.Column) bool { return !c.Primary })
	at := q.after(q.noun.end(), "#|number")
	// A generated key is not the number that people know a document by.
	if len(keys) != 1 || !q.content(at) || (q.tokens[at].number == "" && !q.isID(at)) ||
		(strings.EqualFold(keys[0].Type, "objectId") && len(q.tokens[at].text) != 24) {
		return false
	}
	q.used |= run(q.noun.end(), at)
	return q.compare(q.named(keys[0].Name), providers.Equal, at, true)
}

// compare accounts for the value at i and adds the condition. With sure, any word may be the value.
func (q *query) compare(c *column, is providers.Comparison, i int, sure bool) bool {
	if strings.HasPrefix(q.word(i), "@") && is == providers.Equal && strings.Contains(c.example(), "@") {
		is = providers.EndsWith
	}
	if is == providers.Contains || is == providers.StartsWith || is == providers.EndsWith {
		return q.compareText(c, is, q.after(i, "the word|the text|the letter"))
	}
	if value, linked := q.storedAt(c, i); linked && value.piece && is == providers.Equal &&
		!q.properName(run(i, min(i+2, len(q.tokens)))) {
		return q.containing(c, value)
	}
	return q.compareWhole(c, is, i, sure)
}

func (q *query) compareWhole(c *column, is providers.Comparison, i int, sure bool) bool {
	cell, end, ok := q.operand(c, i, sure)
	switch {
	case !ok || (is != providers.Equal && is != providers.NotEqual && cell.Kind != providers.KindNumber):
		return false
	case c.kind == inventory.List:
		return is == providers.Equal && q.filter(c, providers.Contains, providers.Text(strconv.Quote(cell.Text)))
	case is == providers.Equal:
		is = q.widened(end)
	}
	q.doubtValue(c, cell, i)
	ok = q.filter(c, is, cell)
	if ok && q.is(end, "or|nor") && !q.isGrammar(end+1) {
		q.try(func() bool { return q.compare(c, is, end+1, false) })
	}
	return ok
}

func (q *query) compareText(c *column, is providers.Comparison, i int) bool {
	return (q.content(i) || i == len(q.tokens)-1) && (c.kind == inventory.Text || c.kind == inventory.List) &&
		q.claim(one(i)) && q.filter(c, is, providers.Text(q.tokens[i].text))
}

// containing reads a word that is a piece of some values, as "timeout" is of an error.
func (q *query) containing(c *column, value storedValue) bool {
	q.spent += value.cost
	if q.isOrder() {
		q.suspect("%s is only a part of some values of %s. Are all of those meant?", q.quote(value.words), c.label())
	}
	q.take("because of|due to")
	return q.claim(value.words) && q.filter(c, providers.Contains, providers.Text(value.text))
}

// widened accounts for "or more" after a value, and returns how the value is compared.
func (q *query) widened(end int) providers.Comparison {
	switch {
	case q.claim(q.startsAt(end, orMore)):
		return providers.GreaterOrEqual
	case q.claim(q.startsAt(end, orLess)):
		return providers.LessOrEqual
	}
	return providers.Equal
}

// doubtValue asks about a plain word that no sampled row has, which may be no value at all.
func (q *query) doubtValue(c *column, cell providers.Cell, i int) {
	plain := q.tokens[i].root != "" && q.tokens[i].word == q.tokens[i].text
	if cell.Kind == providers.KindText && c.sample.Seen > 0 && !c.has(cell.Text) && (plain || c.sample.Repeats()) {
		q.spent += synonymCost
		q.suspect("No sampled %s is %s. Which do you mean, such as %s?", c.label(), shown(cell.Text), list(firstFew(c.sample.Common())))
	}
}

func firstFew(names []string) []string { return names[:min(len(names), 6)] }

// operand accounts for the value that starts at i, which must suit the column, and returns where it ends.
func (q *query) operand(c *column, i int, sure bool) (cell providers.Cell, end int, ok bool) {
	if !q.free().has(i) || q.tokens[i].mark {
		return cell, i, false
	}
	switch t := q.tokens[i]; {
	case t.word == "null":
		return providers.Null, i + 1, q.claim(one(i))
	case c.kind == inventory.Flag && q.is(i, "true|yes|on|enabled|false|no|off|disabled"):
		return q.truth(c, q.is(i, "true|yes|on|enabled")), i + 1, q.claim(one(i))
	case c.isNumber() || (c.isTime() && t.number != ""):
		amount := q.amountAt(i, c)
		return numberCell(amount.text), amount.words.end(), q.claim(amount.words)
	}
	if value, linked := q.storedAt(c, i); linked && !value.piece {
		q.spent += value.cost
		return providers.Text(value.text), value.words.end(), q.claim(value.words)
	}
	return q.newText(c, i, sure)
}

// newText accounts for a text at i that the sample does not have.
func (q *query) newText(c *column, i int, sure bool) (cell providers.Cell, end int, ok bool) {
	for end = i + 1; end < len(q.tokens) && q.free().has(end) && q.properName(run(i, end+1)); {
		end++
	}
	if !sure && (c.kind != inventory.Text || q.isValue(i)) {
		return cell, i, false
	}
	unlike := q.is(i, describing) || q.isGrammar(i) || (q.known.has(i) && !q.properName(one(i)))
	if !q.isID(i) && q.tokens[i].number == "" && (unlike || (!sure && !q.properName(run(i, end)))) {
		return cell, i, false
	}
	text, ok := q.value(run(i, end))
	return providers.Text(text), end, ok && (!c.builtIn || c.name != keyquery.Type)
}

// describing words say something of a value, and are seldom one.
const describing cue = "like|similar|known|different|wrong|incorrect|longer|shorter|long|short|duplicated|repeated|unique|taken|given|" +
	"low|high|missing|unset|negative|positive|descending|ascending|desc|asc|sorted|ordered|grouped|breakdown|distribution"

// storedAt returns the sampled value of a column that is mentioned at i.
func (q *query) storedAt(c *column, i int) (storedValue, bool) {
	for _, value := range q.valueLinks(c.sample) {
		if value.words.first() == i && q.isFree(value.words) {
			return value, true
		}
	}
	return storedValue{}, false
}

// truth returns yes or no as the column spells it.
func (q *query) truth(c *column, holds bool) providers.Cell {
	side := map[bool]int{false: 1}[holds]
	for _, pair := range [][2]string{{"1", "0"}, {"yes", "no"}, {"on", "off"}, {"True", "False"}} {
		if c.has(pair[0]) || c.has(pair[1]) {
			return providers.Cell{Text: pair[side], Kind: map[string]providers.CellKind{"1": providers.KindNumber}[pair[0]]}
		}
	}
	return providers.Cell{Kind: providers.KindBool, Text: strconv.FormatBool(holds)}
}

// followingTest reads what follows a column: "age is over 30", "status shipped".
func (q *query) followingTest(link columnLink) bool {
	at := q.after(link.words.end(), "is|are|was|were|of|at|that|which|still|currently|set to|#|:|id|level|count|number|code|has|have|been|gone|went|dropped|fell")
	sure := q.is(at-1, "is|are|was|were|to|:")
	// "Above level 50"
	for _, comparison := range comparisons[:4] {
		if lead := q.endsAt(link.words.first(), comparison.cue); q.isNumber(at) && q.claim(lead) {
			return q.compare(link.column, negate(comparison.is, q.negated(lead.first())), at, false)
		}
	}
	negated := q.claim(q.startsAt(at, "not|!=|<>|other than|not equal to"))
	if negated {
		at, sure = q.after(at, "not|!=|<>|other than|not equal to"), true
	}
	q.used |= run(link.words.end(), at)
	if next, ok := q.comparisonAt(link.column, at, negated); ok {
		// "Over 10 and under 20" goes on about the same column.
		q.try(func() bool {
			_, ok := q.comparisonAt(link.column, next+1, false)
			return ok && q.is(next, "and|but") && q.claim(one(next))
		})
		return true
	}
	// With no verb, a word is a value only where a condition was introduced: "names of Ada" has none.
	lead := q.before(link.words.first(), article)
	sure = sure || (q.is(lead, "with|where|whose|having") && !q.is(at-1, "of"))
	if q.is(at-1, "of") && !link.isNumber() || (q.is(lead, "by") && link.isMeasure()) {
		return false
	}
	return q.compare(link.column, negate(providers.Equal, negated || q.negated(link.words.first())), at, sure)
}

// comparisonAt accounts for a comparison and its value, and returns where they end.
func (q *query) comparisonAt(c *column, at int, negated bool) (end int, ok bool) {
	before := q.used
	ok = q.try(func() bool {
		if q.is(at, "between|from") && q.claim(one(at)) && q.compare(c, providers.GreaterOrEqual, at+1, false) {
			next := (q.used &^ before).end()
			q.take("inclusive")
			return !negated && q.is(next, "and|to") && q.claim(one(next)) && q.compare(c, providers.LessOrEqual, next+1, false)
		}
		if q.is(at, "negative|positive") && c.isNumber() {
			is := map[bool]providers.Comparison{true: providers.Less, false: providers.Greater}[q.is(at, "negative")]
			return q.claim(one(at)) && q.filter(c, negate(is, negated), providers.Int(0))
		}
		for _, comparison := range comparisons {
			if place := q.startsAt(at, comparison.cue); q.claim(place) {
				return q.compare(c, negate(comparison.is, negated), place.end(), true)
			}
		}
		return false
	})
	return (q.used &^ before).end(), ok
}

// leadingTest reads what comes before a column: "more than 5 stars", "the Sales department", "out of stock".
func (q *query) leadingTest(link columnLink) bool {
	at := link.words.first()
	if !link.isNumber() {
		return q.leadingText(link)
	}
	if link.isMeasure() && !link.builtIn && !link.sparse &&
		q.claim(q.endsAt(q.before(at, "any")+1, "out of|no|nothing|without|empty")) {
		q.take("left")
		return q.filter(link.column, providers.Equal, providers.Int(0))
	}
	for from := max(0, at-6); from < at; from++ {
		if q.try(func() bool {
			end, ok := q.comparisonAt(link.column, from, q.negated(from))
			return ok && end <= at && q.after(end, "in|of|a|their|its|the|on") >= at
		}) {
			return true
		}
	}
	if n := q.tokens[max(at-1, 0)].ordinal; n > 1 && q.claim(one(at-1)) {
		return q.filter(link.column, providers.Equal, providers.Int(n))
	}
	from := q.before(at, orMore+"|"+orLess)
	return from > 0 && q.is(from-1, "with|have|has|having|had|at|only|on|made") && q.compare(link.column, providers.Equal, from, false)
}

func (q *query) leadingText(link columnLink) bool {
	at := link.words.first()
	// "That mention refunds in the subject"
	if text := q.before(q.before(at, article)+1, "in"); text < at-1 && q.claim(q.endsAt(text, mentioning)) {
		return q.compareText(link.column, providers.Contains, text)
	}
	for _, value := range q.valueLinks(link.sample) {
		if from := value.words.first(); value.words.end() == at && q.isFree(value.words) {
			return q.compare(link.column, negate(providers.Equal, q.negated(from)), from, true)
		}
	}
	return q.is(at-2, article) && q.is(at-3, "in|from|with|on") && !q.isGrammar(at-1) &&
		q.compare(link.column, negate(providers.Equal, q.negated(at-1)), at-1, true)
}

// flagTest reads "active users" and "users who are not active".
func (q *query) flagTest(link columnLink) bool {
	at := link.words.first()
	if link.kind != inventory.Flag || link.builtIn || q.is(at-1, "by|per") || q.is(link.words.end(), "of|for") &&
		q.noun.first() > at+1 {
		return false
	}
	holds := !q.negated(at) && !q.claim(q.startsAt(link.words.end(), "off|disabled|turned off|false"))
	q.claim(q.startsAt(link.words.end(), "enabled|turned on|flag"))
	return q.flag(link.column, holds)
}

func (q *query) flag(c *column, holds bool) bool {
	if !holds && c.sparse {
		return q.filter(c, providers.NotEqual, q.truth(c, true))
	}
	return q.filter(c, providers.Equal, q.truth(c, holds))
}

// presenceTest reads "without an email" and "that have a coupon".
func (q *query) presenceTest(link columnLink) bool {
	at, end := link.words.first(), link.words.end()
	if link.builtIn {
		return false
	}
	absent := q.claim(q.startsAt(end, "is null|is missing|is not set|is unknown|is unset|is empty|missing|not set")) ||
		q.claim(q.endsAt(at, "null|empty|blank")) || q.negated(at)
	had := q.is(q.before(at, article+"|any"), "with|have|has|having") && at > q.noun.first() && (link.sparse || q.is(at-1, "a|an"))
	if !absent && !had && !q.claim(q.startsAt(end, "is not null|not null|is set|is present|is not missing")) {
		return false
	}
	q.claim(q.startsAt(end, "set"))
	if link.cost > guessCost {
		q.suspect("No field is called %s. Is %s meant?", q.quote(link.words), link.label())
	}
	return q.absence(link.column, absent)
}

// absence adds the condition that a column has no value, or else that it has one. An empty text is none.
func (q *query) absence(c *column, absent bool) bool {
	switch {
	// What every row counts is lacking where the count is 0.
	case c.isMeasure() && c.has("0") && !c.sparse && q.table == nil:
		return q.filter(c, negate(providers.NotEqual, absent), providers.Int(0))
	case c.has("") && absent:
		q.intent.Filters = append(slices.Clip(q.intent.Filters),
			providers.Filter{Column: c.name, Is: providers.Equal, Value: providers.Text(""), OrNull: true})
		return true
	case c.has(""):
		return q.filter(c, providers.Greater, providers.Text(""))
	}
	return q.filter(c, negate(providers.NotEqual, absent), providers.Null)
}
