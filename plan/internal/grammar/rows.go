package grammar

import (
	"cmp"
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

const (
	average cue = "average|avg|mean|on average"
	total   cue = "sum|sum up|add up|total|combined|in total|altogether|total up|overall"
	perCue  cue = "per|by|for each|in each|each|of each|on each|grouped by|group by|broken down by|split by|bucketed by|for every"
	spread  cue = "breakdown|distribution|histogram|split|counts|break down|broken down|group|tally"
	tally   cue = "how often|how many of each|how many each|how many times each|count of each|count each|with counts"
	sortCue cue = "sorted by|sort by|ordered by|order by|ranked by|in order of|by|sorted on"
	// keysWord says that the rows are keys, whatever they hold.
	keysWord cue = "keys|key|everything|anything|keyspace|namespace|prefix|under|stuff"
	dataWord cue = "data|details|contents|payload|payloads|full|values|info|fields"
)

// readRows reads, counts or sums up the rows that pass the conditions.
func (q *query) readRows() bool {
	if q.isOrder() || q.is(0, "keep") {
		return false
	}
	group := q.takeGroup()
	q.takeConditions()
	if !q.takeTotal(cmp.Or(group, q.versus)) && !q.selectRows() {
		return false
	}
	if q.ids != nil && q.intent.Op == providers.OpCountRows && q.evidence == 0 {
		q.spent += margin // the scores alone answer it
	}
	native := q.hasCommand()
	q.take(dataWord + "|where|whose|having|" + every)
	return !native && (!q.elements || q.key != "" || q.evidence > 0)
}

// hasCommand reports whether one collection is only read or counted, which a command of its own does.
func (q *query) hasCommand() bool {
	plain := len(q.intent.Filters) == 0 && q.intent.OrderBy == "" && q.evidence == 0
	return q.picksMember() || (q.elements || q.ids != nil) && plain && (q.intent.Op == providers.OpCountRows ||
		(q.intent.Op == providers.OpSelect && (q.elements || q.peek(dataWord) == 0)))
}

func (q *query) picksMember() bool {
	f := q.intent.Filters
	return q.elements && len(f) == 1 && f[0].Column == keyquery.Member && f[0].Is == providers.Equal
}

// takeGroup accounts for the column to group by, or returns nil.
func (q *query) takeGroup() *column {
	for _, find := range []func() (columnLink, bool){q.groupAfterCue, q.groupAsked, q.groupWithMost} {
		var link columnLink
		if q.try(func() (ok bool) { link, ok = find(); return ok }) {
			q.take(spread + "|" + tally + "|break|down|grouped|each")
			return link.column
		}
	}
	return q.takeKeyGroup()
}

// groupAfterCue reads "per country" and "breakdown of plans".
func (q *query) groupAfterCue() (link columnLink, ok bool) {
	counter := q.peek(howMany + "|" + spread + "|break|" + average + "|sum|total|how much|most common|most popular|most frequent")
	counted := counter != 0 && (counter.first() < q.peek(perCue).first() || !q.isField(counter.first()))
	sorted := q.peek(descending+"|"+ascending+"|sorted|sort|ordered|ranked") != 0 ||
		(q.peek(highest+"|"+lowest+"|"+newest+"|"+oldest) != 0 && !counted && q.peek("per|each") == 0)
	groups := func(c *column) bool {
		return !sorted && (counted || c.kind == inventory.Flag || (c.kind == inventory.Text && (c.closed() || c.builtIn)) ||
			(q.peek("per") != 0 && c.sample.Repeats()))
	}
	if q.try(func() bool {
		link, ok = q.columnAfter(perCue, groups)
		// "Orders by user 7" is a condition.
		return ok && !q.isID(link.words.end()) && !q.isNumber(link.words.end())
	}) {
		return link, true
	}
	return q.columnAfter("breakdown of|distribution of|histogram of|break down|split of|mix of|most common|most popular|most frequent|of each", anyColumn)
}

// groupAsked reads "firmware breakdown", and "which plans do they have, and how many of each".
func (q *query) groupAsked() (columnLink, bool) {
	counted := q.peek(spread+"|"+tally) != 0
	return q.takeColumn(func(l columnLink) bool {
		return q.is(l.words.end(), spread) || (counted && l.sample.Repeats() && q.is(l.words.first()-1, "what|which"))
	})
}

// groupWithMost reads "which country has the most players" and "which carrier is used most".
func (q *query) groupWithMost() (columnLink, bool) {
	most := q.peek("most|fewest|least|most often|most common|most frequently|most popular")
	ofRows := q.words.has(most.end()) || q.is(most.end(), things) || (q.content(most.end()) && q.isValue(most.end()))
	lead := q.startsAt(0, "which|what|the")
	if lead == 0 || most == 0 || (!ofRows && most.end() != q.mainEnd()) {
		return columnLink{}, false
	}
	q.used, q.intent.Reverse = q.used|most, !q.is(most.first(), "most")
	return q.columnFrom(1, func(c *column) bool { return ofRows || c.kind == inventory.Text })
}

// takeKeyGroup reads "by prefix" and "per tenant", where the tenant is a segment of the name.
func (q *query) takeKeyGroup() *column {
	per := q.peek(perCue)
	at := -1
	switch noun := q.after(per.end(), "key|top level|top-level"); {
	case per == 0:
		return nil
	case q.table != nil || q.elements:
	case q.is(noun, "prefix|namespace|prefixes"):
		at = strings.Count(q.rows.Pattern, ":")
	default:
		at = q.placeCalled(noun)
	}
	if at < 0 {
		return q.guessGroup(per)
	}
	q.used |= run(per.first(), q.after(per.end(), "key|top level|top-level")+1)
	q.take(spread + "|down")
	return &column{name: keyPart(at), path: []string{"segment"}, builtIn: true, sample: noSample}
}

// placeCalled returns the varying place of the source's name that the word at i stands for, or -1.
func (q *query) placeCalled(i int) int {
	for at, p := range q.places {
		labelled := at > 0 && slices.ContainsFunc(q.links(q.places[at-1].Text), func(m mention) bool {
			return m.words == one(i)
		})
		dated := q.is(i, "day|date") && q.isDatePlace(at)
		if p.open && (labelled || dated || (p.Class == inventory.ClassName && q.is(i, thing))) {
			return at
		}
	}
	return -1
}

// guessGroup offers the columns of few values, where the word after "by" names none.
func (q *query) guessGroup(per span) *column {
	at := q.after(per.end(), article)
	if q.noun == 0 || !q.free().has(at) || !q.isUnknown(at) || q.isField(at+1) || q.content(at+1) && q.nouns.has(at+2) ||
		q.peek(highest+"|"+lowest) != 0 || q.branch(2) == 1 {
		return nil
	}
	c := q.guess(func(c *column) bool {
		return c.kind == inventory.Text && c.sample.Repeats() && len(c.sample.Values) > 1 && !c.isNamedIn(q)
	}, "what to group by")
	if c != nil {
		q.spent += margin
		q.used |= run(per.first(), at+1)
		q.suspect("No field is called %s. Is %s meant?", q.quote(one(at)), c.label())
	}
	return c
}

// isNamedIn reports whether the objective has one of the column's values.
func (c *column) isNamedIn(q *query) bool { return len(q.valueLinks(c.sample)) > 0 }

// takeTotal accounts for a count, a sum or their like, for each value of group if that is not nil.
func (q *query) takeTotal(group *column) bool {
	op, c := q.takeAggregate(group != nil)
	if op == "" && group != nil {
		op, c = q.impliedTotal()
	}
	if c == nil && group == nil && op != providers.OpCountRows {
		return false
	}
	if c != nil {
		q.intent.Columns = []string{c.name}
	}
	q.intent.Op = op
	if group != nil {
		q.intent.GroupBy = group.name
		// Each day has one key, so the average per day is that of the keys.
		if op == providers.OpAverage && group.name == keyPart(len(q.places)-1) && strings.Count(q.rows.Pattern, "*") == 1 {
			q.intent.GroupBy = ""
		}
		if c == nil {
			q.intent.Op, q.intent.Columns, q.intent.GroupBy = providers.OpCountBy, []string{group.name}, ""
		}
		if top := q.peek("top"); top != 0 && q.claim(top) {
			q.intent.N, _ = q.count()
		}
		if group.sparse && !slices.ContainsFunc(q.intent.Filters, func(f providers.Filter) bool {
			return f.Column == group.name
		}) {
			q.filter(group, providers.NotEqual, providers.Null)
		}
	}
	q.take(howMany + "|" + total + "|units|how much|across|among|values|value|" + fieldWord)
	q.claim(q.peek("level") &^ q.known)
	return group == nil || (op != providers.OpDistinct && op != providers.OpCountDistinct)
}

// impliedTotal reads "revenue per city", which does not say that it is a sum.
func (q *query) impliedTotal() (providers.Op, *column) {
	// "Jobs per queue" counts what the queues hold.
	if q.holdsElements() && !q.elements && q.ids == nil && q.peek(keysWord) == 0 && q.take(things) {
		return providers.OpSum, q.named(keyquery.Length)
	}
	link, ok := q.takeColumn(func(l columnLink) bool { return l.isMeasure() && !l.builtIn })
	summed := q.is(link.words.first(), "revenue|total|amount|bytes|spend|sales")
	if !ok || (!summed && q.namesGroup(link.words.first())) {
		return "", nil
	}
	if !summed {
		q.suspect("That could be the sum or the average of %s. Which do you mean?", link.label())
		if q.branch(2) == 1 {
			return providers.OpAverage, link.column
		}
	}
	return providers.OpSum, link.column
}

func (q *query) takeAggregate(grouped bool) (providers.Op, *column) {
	counter := q.peek(howMany)
	counted := counter != 0 && (counter.first() == 0 || !q.isField(counter.first()) || !q.isField(counter.first()-1))
	if link, ok := q.columnAfter("distinct|unique|different|distinct values of|unique values of|kinds of", anyColumn); ok {
		return map[bool]providers.Op{true: providers.OpCountDistinct, false: providers.OpDistinct}[counted], link.column
	}
	if c := q.amount(average); c != nil {
		return providers.OpAverage, c
	}
	if link, ok := q.columnAfter("how many|how much|total number of", (*column).isMeasure); ok {
		return providers.OpSum, link.column
	}
	if counted {
		return q.counting()
	}
	if c := q.amount(total + "|how much"); c != nil {
		return providers.OpSum, c
	}
	// "The user with the highest age" asks for a row, and "the highest age of users" for a number.
	for op, c := range map[providers.Op]cue{
		providers.OpMax: "max|maximum|highest|largest|biggest|greatest|latest", providers.OpMin: "min|minimum|lowest|smallest|earliest",
	} {
		place := q.peek(c)
		wantsRow := q.peek("who|which") != 0 || q.noun.first() < place.first() || q.freeNumber() >= 0
		var link columnLink
		if (grouped || !wantsRow) && q.try(func() (ok bool) {
			link, ok = q.columnAfter(c, func(c *column) bool { return c.isNumber() || c.isTime() })
			return ok && q.noun.first() != link.words.end()
		}) {
			return op, link.column
		}
	}
	return "", nil
}

// counting tells what "how many" counts: the rows, or what is in them.
func (q *query) counting() (providers.Op, *column) {
	what := q.after(q.peek(howMany).end(), "total|of|the")
	switch {
	case q.table != nil || q.elements || q.peek(keysWord) != 0:
	case q.holdsElements() && q.free().has(what) && q.is(what, things):
		return providers.OpSum, q.named(keyquery.Length)
	case q.holdsElements() && q.words.has(what) && q.plural(one(what)) && q.isPluralName(),
		q.measure() != nil && len(q.intent.Filters) == 0 && q.isPluralName():
		q.suspect("That could count the keys of %s, or add up what they hold. Which do you mean?", q.display())
		if q.branch(2) == 0 {
			return providers.OpSum, map[bool]*column{true: q.named(keyquery.Length), false: q.measure()}[q.holdsElements()]
		}
	}
	if q.family().Encoding != "" && q.peek(keysWord+"|days") == 0 {
		q.suspect("That counts the keys of %s, and not what they hold. Which of them is meant?", q.display())
	}
	return providers.OpCountRows, nil
}

// isPluralName reports whether each key is named for many things, as views:home is.
func (q *query) isPluralName() bool {
	return slices.ContainsFunc(q.places, func(p place) bool {
		return p.words == q.noun && strings.HasSuffix(p.Text, "s") && strings.EqualFold(q.typed(p.words), p.Text)
	})
}

// amount accounts for a cue and the column of numbers that it is about.
func (q *query) amount(c cue) *column {
	numeric := func(c *column) bool { return c.isNumber() }
	// "By total trips" names trips_total.
	if place := q.peek(c); place != 0 && q.is(place.first()-1, "by") && q.isField(place.first()) {
		return nil
	}
	if link, ok := q.columnAfter(c, numeric); ok {
		return link.column
	}
	var found *column
	q.try(func() bool {
		place := q.peek(c)
		// "The total of order 7" may name a column.
		if slices.ContainsFunc(q.mentioned, func(l columnLink) bool {
			return l.words == place
		}) && !q.is(0, "sum|add") || !q.claim(place) {
			return false
		}
		if link, ok := q.takeColumn(func(l columnLink) bool { return l.isMeasure() }); ok {
			found = link.column
		} else if found = q.measure(); found == nil && q.holdsElements() && !q.elements && q.take(things) {
			found = q.named(keyquery.Length)
		} else if found == nil && (q.content(place.end()) && q.free().has(place.end()) || q.take("value|amount")) {
			found = q.guess(func(c *column) bool { return c.isMeasure() && !c.builtIn }, "which number it is about")
		}
		return found != nil
	})
	return found
}

func (q *query) freeNumber() int {
	for i := range (q.free() &^ q.aside).all() {
		if q.tokens[i].number != "" && !q.is(i, "one") {
			return i
		}
	}
	return -1
}

// superlatives order by a column that they imply.
var superlatives = []struct {
	cue, column cue
	reverse     bool
}{
	{"cheapest|least expensive", "price|cost|unitprice", false}, {"most expensive|priciest|dearest", "price|cost|unitprice|fare|total|amount", true},
	{"oldest", "age", true}, {"youngest", "age", false}, {"heaviest", "weight", true}, {"lightest", "weight", false},
	{"highest paid|best paid|highest-paid", "salary", true}, {"lowest paid|lowest-paid", "salary", false},
	{"richest", "balance|coin|credit|gold", true},
}

// takeOrder accounts for the ordering, and reports whether it picks the rows at one end.
func (q *query) takeOrder() (picks bool) {
	down, up := q.take(descending), q.take(ascending)
	link, ok := q.columnAfter(sortCue, anyColumn)
	for _, superlative := range superlatives {
		if c := q.columnLike(superlative.column); !ok && c != nil && q.take(superlative.cue) {
			q.intent.OrderBy, q.intent.Reverse = c.name, superlative.reverse
			return !q.take("first")
		}
	}
	const highs, lows = highest + "|" + newest + "|last|longest|most recently|heaviest|slowest|busiest|hottest", lowest + "|" + oldest + "|shortest|least recently|fastest|quickest|quietest"
	end := max(q.peek(lows), q.peek(highs))
	if !ok {
		link, ok = q.columnAfter(lows+"|"+highs, func(c *column) bool { return c.isNumber() || c.isTime() })
	}
	if !ok {
		link.column = q.impliedOrder(end, down || up)
	}
	if link.column == nil {
		return false
	}
	low := slices.Contains(q.find(lows), end)
	q.used |= end
	q.take("top|order|sort|sorted|rank|ranked|by")
	q.intent.OrderBy, q.intent.Reverse = link.name, down || (end != 0 && !low)
	if (low && down) || (end != 0 && !low && up) {
		q.suspect("The objective asks for both ends of the order. Should the highest or the lowest come first?")
	}
	return end != 0
}

// impliedOrder returns the column that a word such as "newest" or "biggest" is about, or nil.
func (q *query) impliedOrder(end span, directed bool) *column {
	keys := q.table == nil && !q.elements
	asKeys := keys && q.peek("keys|key") != 0
	switch at := end.first(); {
	case end == 0 && !directed:
		return nil
	case q.startsAt(at, newest+"|"+oldest+"|last") != 0:
		return q.timeColumn()
	case q.measure() != nil && !asKeys:
		return q.measure()
	case keys && q.holdsElements() && q.ids == nil && !asKeys && q.is(at, "biggest|largest|longest|busiest|smallest|shortest|most|fewest"):
		q.claim(q.startsAt(end.end(), things))
		return q.named(keyquery.Length)
	case keys && q.is(at, "biggest|largest|smallest|heaviest") && (q.peek("keys|key|entries|values") != 0 || len(q.family().Fields) == 0):
		return q.named(keyquery.Memory)
	}
	return q.orderedMeasure(end)
}

// orderedMeasure returns the number that is mentioned, or else a guess.
func (q *query) orderedMeasure(end span) *column {
	if link, ok := q.takeColumn(func(l columnLink) bool { return l.isMeasure() }); ok {
		return link.column
	}
	suits := func(c *column) bool { return c.isMeasure() && !c.builtIn }
	sized := func(c *column) bool {
		return c.isMeasure() && cue("size|bytes|amount|total").has(c.lastWord()) && len(words.Split(c.name)) == 1
	}
	bySize := q.is(end.first(), "biggest|largest|smallest")
	if bySize && slices.ContainsFunc(q.columns, sized) {
		suits = sized
	}
	c := q.guess(suits, "what to order by")
	if c != nil && !bySize {
		q.suspect("The objective does not say what to order by. Is %s meant?", c.label())
	}
	return c
}

// defaultLimit is offered where the objective asks for the top and gives no number.
const defaultLimit = 10

// takeLimit accounts for how many rows are wanted. picks says that they are those at one end of the order.
func (q *query) takeLimit(picks bool) {
	// A number that stands by no such word is a value whose column is not known.
	if at := q.freeNumber(); at == 0 || at > 0 && picks && (q.linkedOrder(at+1) || q.noun.has(at+1) && q.plural(q.noun)) ||
		q.is(at-1, "first|limit|to|only|just|the|me|any|which|last|"+highest+"|"+lowest+"|"+newest+"|"+oldest+"|"+readVerb) {
		q.intent.N, _ = q.count()
		q.take("first|limit|limited to|any|sample")
	}
	if picks && q.intent.N == 0 {
		q.intent.N = 1
		single := q.is(0, "who") || (q.is(0, "which|what") && q.content(1) && !q.plural(one(1)) && q.is(2, finite))
		if !single && (q.plural(q.noun) && !q.spelled && q.peek("who|row|record|one|"+thing) == 0 || q.peek(things+"|keys") != 0) {
			q.intent.N = defaultLimit
			q.suspect("The objective gives no number. How many should be read from %s?", q.display())
		}
	}
}

func (q *query) linkedOrder(i int) bool {
	return strings.HasSuffix(q.word(i), "est") || q.is(i, "most|least")
}

func (q *query) selectRows() bool {
	q.intent.Op = providers.OpSelect
	q.takeLimit(q.takeOrder())
	if q.elements && q.key == "" && len(q.intent.Filters) == 0 {
		return false
	}
	shown := q.takeProjection()
	// "The total of all orders" may be a sum, and "describe" asks for the columns.
	if q.is(0, "describe") || (q.find("total of|total for|amount of") != nil && q.plural(q.noun) && len(shown) > 0) {
		q.suspect("That could be each one, or all of them added up. Which do you mean?")
	}
	// "The cart" is one of them, and which one is not said.
	several := q.peek(every+"|"+keysWord+"|"+things+"|"+persons) != 0 || q.spelled || q.isPlural() || q.find("list|scan|browse|which|what") != nil
	if !several && q.table == nil && !q.elements && len(q.intent.Filters) == 0 && q.intent.OrderBy == "" {
		q.suspect("%s is more than one key. Which one do you mean?", q.display())
	}
	q.intent.Columns = q.columnsToShow(shown)
	// "What firmware is there" names no rows, and asks for the values.
	if whole := len(q.intent.Filters)+len(q.intent.OrderBy) == 0; whole && len(shown) == 1 && q.noun == 0 &&
		q.named(shown[0]).sample.Repeats() {
		q.intent.Op, q.intent.Columns = providers.OpDistinct, shown
	}
	return true
}

// isPlural reports whether the objective speaks of the source in the plural.
func (q *query) isPlural() bool {
	return q.plural(q.noun) || slices.ContainsFunc(slices.Concat(q.places, q.idPlaces), func(p place) bool {
		return q.plural(p.words)
	})
}

// takeProjection accounts for the columns that are asked for: "names of", "with their emails".
func (q *query) takeProjection() (names []string) {
	for i := range q.tokens {
		link, ok := q.takeColumn(func(l columnLink) bool {
			lead, next := q.before(i, article), l.words.end()
			asked := q.is(next, "of|for|from|and|,|do|does") || q.is(lead, "their|its|'s|and|,|what|which") ||
				(q.words.has(i-1) && l.cost <= 1) || (q.is(lead, readVerb+"|is|are|me|all") && lead < q.noun.first() &&
				!q.words.has(next))
			return l.words.first() == i && asked && !strings.HasSuffix(q.word(i), "ed")
		})
		if ok {
			names = append(names, link.name)
			q.take(fieldWord)
		}
	}
	return names
}

// columnsToShow adds to the columns that were asked for the key, and those that picked the rows.
func (q *query) columnsToShow(asked []string) []string {
	if q.table != nil || (q.elements && len(asked) == 0) {
		return asked
	}
	names := append([]string{map[bool]string{true: keyquery.Member, false: keyquery.Key}[q.elements]}, asked...)
	whole := len(asked) == 0 && len(q.family().Fields) > 0
	picked := []string{q.intent.OrderBy}
	for _, filter := range q.intent.Filters {
		picked = append(picked, filter.Column)
	}
	for _, name := range picked {
		if c := q.named(name); c != nil && !slices.Contains(names, name) {
			names, whole = append(names, name), whole && !c.builtIn && len(c.path) == 1
		}
	}
	if q.peek(dataWord) != 0 || (whole && (len(names) > 1 || q.ids != nil)) {
		return nil
	}
	return names
}
