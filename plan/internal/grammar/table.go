package grammar

import (
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

const rowNouns cue = "rows|row|records|record|entries|documents|document|docs|table|collection|data|contents|details"

// query is an attempt on one table.
type query struct {
	attempt
	table *inventory.Group
	noun  span
	// columns are the mentions that no rule has accounted for yet.
	columns []named
}

func readTables(s *sentence, inv *inventory.Inventory) Reading {
	var best []query
	nearest, about, bestCost := s.all(), "", 0
	for _, q := range findTables(s, inv) {
		cost := q.cost()
		if !q.read() {
			continue
		}
		q.takeFiller(filler + "|" + rowNouns)
		switch left := q.free(); {
		case left != 0 && left.size() < nearest.size():
			nearest, about = left, shown(q.table.Name)
		case left != 0:
		case len(best) == 0 || cost < bestCost:
			best, bestCost = []query{q}, cost
		case cost == bestCost && q.table != best[0].table:
			best = append(best, q)
		}
	}
	switch {
	case len(best) == 0:
		return askAboutLeftovers(s, nearest, about, inv)
	case len(best) > 1:
		return Reading{Question: eitherOf(shown(best[0].table.Name), shown(best[1].table.Name))}
	case best[0].question != "":
		return Reading{Question: best[0].question}
	}
	return Reading{Intent: best[0].intent, Why: explain(best[0].intent)}
}

// cost ranks the tables that fit: one that is named beats one known by a column, and
// an exact name beats a plural.
func (q *query) cost() int {
	if q.noun == 0 {
		return 3
	}
	if text := q.typed(q.noun); strings.EqualFold(text, q.table.Name) {
		return 0
	} else if words.Form(text) == words.Form(q.table.Name) {
		return 1
	}
	return 2
}

func findTables(s *sentence, inv *inventory.Inventory) []query {
	var found []query
	add := func(table *inventory.Group, noun span) {
		if len(found) < maxTargets {
			found = append(found, query{
				attempt: attempt{sentence: s, used: noun, intent: providers.Intent{Table: table}}, table: table, noun: noun,
			})
		}
	}
	for i := range inv.Groups {
		table := &inv.Groups[i]
		mentions := s.mentions(table.Name)
		if table.Table != table.Name {
			mentions = append(mentions, s.mentions(table.Table)...)
		}
		for _, m := range mentions {
			add(table, m.words)
		}
	}
	// "The average salary" names no table, and only one may have that column.
	for i := 0; len(found) == i && i < len(inv.Groups) && len(inv.Groups) <= maxTargets; i++ {
		add(&inv.Groups[i], 0)
	}
	for _, place := range s.find("table|collection") {
		if at := place.end(); len(inv.Groups) == 0 && !inv.Complete && s.content(at) {
			add(&inventory.Group{Name: s.tokens[at].text, Table: s.tokens[at].text}, one(at))
		}
	}
	return found
}

func (q *query) read() bool {
	names := make([]string, len(q.table.Columns))
	for i, column := range q.table.Columns {
		names[i] = column.Name
	}
	// "Order by" is grammar even where there is a table of orders.
	if q.is(q.noun.first(), "order") && q.is(q.noun.end(), "by") && q.noun.first() > 1 {
		return false
	}
	var ok bool
	q.columns, ok = q.bind(names, q.free()&^q.startsAt(0, "count|list|show|set|update|delete"))
	if !ok || (q.noun == 0 && len(q.columns) == 0) {
		return false
	}
	q.widenColumns()
	switch {
	case q.opens(deleteVerb):
		return q.deleteRows()
	case q.opens("set|update|change"):
		return q.updateRows()
	case q.opens("add|insert|create"):
		return q.insertRow()
	}
	q.takeID()
	if !q.takeFilters() {
		return false
	}
	ok = q.summarise() || q.selectRows()
	q.take(asking + "|" + every + "|where|whose|having|were|was|exist|*")
	return ok
}

// widenColumns lets "customer 7" be customer_id and "name" be product_name in products,
// where nothing else has that word.
func (q *query) widenColumns() {
	taken := q.used
	for _, column := range q.columns {
		taken |= column.words
	}
	for _, column := range q.table.Columns {
		parts := words.Split(column.Name)
		if len(parts) < 2 {
			continue
		}
		last := len(parts) - 1
		for _, place := range q.forms[words.Join(parts[:last])] {
			if id := q.after(place.end(), idLink); parts[last] == "id" &&
				place&taken == 0 && q.word(id) != "" && q.tokens[id].number != "" {
				q.columns = append(q.columns, named{column.Name, mention{words: place}})
			}
		}
		for _, place := range q.forms[words.Stem(parts[last])] {
			if place&taken == 0 && words.Join(parts[:last]) == words.Form(q.table.Table) {
				q.columns = append(q.columns, named{column.Name, mention{words: place}})
			}
		}
	}
	slices.SortFunc(q.columns, func(a, b named) int { return a.words.first() - b.words.first() })
}

// columnAt accounts for the column that is mentioned at i, after any small words.
func (q *query) columnAt(i int) (string, bool) {
	at := q.after(i, article+"|of|their|its|column|field")
	if q.noun.has(at) {
		at = q.after(q.noun.end(), "'s")
	}
	for _, column := range q.columns {
		if column.words.first() == at && q.claim(column.words) {
			return column.name, true
		}
	}
	return "", false
}

// columnAfter accounts for a cue and the column that follows it.
func (q *query) columnAfter(c cue) (string, bool) {
	for _, place := range q.find(c) {
		if before := q.used; q.claim(place) {
			if name, ok := q.columnAt(place.end()); ok {
				return name, true
			}
			q.used = before
		}
	}
	return "", false
}

func (q *query) column(name string) inventory.Column {
	return q.table.Columns[slices.IndexFunc(q.table.Columns, func(c inventory.Column) bool { return c.Name == name })]
}

// columnLike returns the one column that has one of some forms, or "".
func (q *query) columnLike(forms cue) string {
	found := ""
	for _, column := range q.table.Columns {
		if forms.has(words.Form(column.Name)) {
			if found != "" {
				return ""
			}
			found = column.Name
		}
	}
	return found
}

func (q *query) summarise() bool {
	set := func(op providers.Op, column string) bool {
		q.intent.Op, q.intent.Columns = op, []string{column}
		q.take("values|value|across|among|overall|" + fieldWord)
		return true
	}
	if q.peek(howMany) != 0 {
		if column, ok := q.columnAfter("per|by|for each|in each|each|grouped by|group by|of each|broken down by"); ok {
			q.take(howMany)
			return set(providers.OpCountBy, column)
		}
		q.take(howMany + "|total|in total|altogether")
		q.intent.Op = providers.OpCountRows
		return true
	}
	// "The user with the highest age" asks for a row, and "the highest age of users" for a number.
	wantsRow := q.peek("who|which") != 0 ||
		slices.ContainsFunc(q.tokens, func(t token) bool { return t.number != "" && q.isFree(q.places[t.word]) })
	for _, summary := range []struct {
		op  providers.Op
		cue cue
	}{
		{providers.OpDistinct, "distinct|unique|different|distinct values of|unique values of"},
		{providers.OpAverage, "average|avg|mean"}, {providers.OpSum, "sum|sum up|add up|total|combined"},
		{providers.OpMax, "max|maximum|highest|largest|biggest|greatest|latest"},
		{providers.OpMin, "min|minimum|lowest|smallest|earliest"},
	} {
		extreme := summary.op == providers.OpMax || summary.op == providers.OpMin
		if place := q.peek(summary.cue); extreme && (wantsRow || (q.noun != 0 && q.noun.first() < place.first())) {
			continue
		}
		before := q.used
		if column, ok := q.columnAfter(summary.cue); ok {
			arithmetic := summary.op == providers.OpSum || summary.op == providers.OpAverage
			if (!arithmetic || kindOf(q.column(column)) == numeric) &&
				(!extreme || q.noun.first() != q.used.end() || q.noun == 0) {
				return set(summary.op, column)
			}
			q.used = before
		}
	}
	return false
}

// superlatives order by a column that they imply.
var superlatives = []struct {
	cue, column cue
	reverse     bool
}{
	{"cheapest|least expensive", "price|cost|unitprice", false},
	{"most expensive|priciest|dearest", "price|cost|unitprice", true},
	{"oldest", "age", true}, {"youngest", "age", false}, {"heaviest", "weight", true}, {"lightest", "weight", false},
	{"highest paid|best paid|highest-paid", "salary", true}, {"lowest paid|lowest-paid", "salary", false},
	{"highest rated|best rated|top rated|top-rated|highest-rated", "rating", true}, {"lowest rated|worst rated", "rating", false},
	{newest, createdColumn, true}, {oldest, createdColumn, false},
}

const createdColumn cue = "createdat|created|createdon|createddate|date|timestamp|placedat|orderedat|orderdate"

// takeOrder accounts for the ordering, and reports whether it picks the rows at one end.
func (q *query) takeOrder() (picks bool) {
	down, up := q.take(descending), q.take(ascending)
	q.intent.OrderBy, _ = q.columnAfter("sorted by|sort by|ordered by|order by|ranked by|in order of|by|sorted on")
	for _, superlative := range superlatives {
		if column := q.columnLike(superlative.column); q.intent.OrderBy == "" && column != "" && q.take(superlative.cue) {
			q.intent.OrderBy, q.intent.Reverse = column, superlative.reverse
			return !q.take("first")
		}
	}
	if q.intent.OrderBy == "" {
		q.intent.OrderBy, q.intent.Reverse = q.columnAfter(highest + "|" + newest)
		if !q.intent.Reverse {
			q.intent.OrderBy, _ = q.columnAfter(lowest + "|earliest")
		}
		if q.intent.OrderBy != "" {
			q.take("top")
		} else if down || up {
			q.ask("The objective gives an order but no column. Which column should %s be ordered by?", shown(q.table.Name))
		}
		return q.intent.OrderBy != ""
	}
	low := q.take(lowest + "|earliest")
	high := !low && q.take(highest+"|"+newest+"|last")
	if (high && up) || (low && down) {
		q.ask("The objective asks for both ends of the order. Should the highest or the lowest come first?")
	}
	q.intent.Reverse = down || high
	q.take("order|sort|sorted|rank")
	return high || low
}

func (q *query) selectRows() bool {
	q.intent.Op = providers.OpSelect
	picks := q.takeOrder()
	n, at := q.count()
	// A number that stands by no such word is a value whose column is not known.
	if at >= 0 && !q.is(at-1,
		"first|limit|limit to|to|only|just|the|me|any|"+highest+"|"+lowest+"|"+newest+"|last|"+readVerb) && at > 0 {
		return false
	}
	q.intent.N = n
	if n > 0 {
		q.take("first|limit|limited to|any|sample")
	} else if picks && (q.plural(q.noun) && q.peek("who|row|record") == 0) {
		q.ask("The objective gives no number. How many should be read from %s?", shown(q.table.Name))
	} else if picks {
		q.intent.N = 1
	}
	for _, column := range q.columns {
		// "Users with an email" is a filter, not a choice of columns.
		if q.isFree(column.words) && q.is(q.before(column.words.first(), article), "with|have|has|having|is|are|that") &&
			column.words.first() > q.noun.first() {
			return false
		}
		if q.claim(column.words) {
			q.intent.Columns = append(q.intent.Columns, column.name)
		}
	}
	if len(q.intent.Columns) > 0 || q.peek(every) != 0 {
		q.take(fieldWord)
	}
	// "The total of all orders" may be a sum, and "describe" asks for the columns.
	if q.is(0, "describe") ||
		(q.find("total of|total for|amount of") != nil && q.plural(q.noun) && len(q.intent.Columns) > 0) {
		return false
	}
	return q.noun != 0 || len(q.intent.Filters) > 0 || q.intent.OrderBy != ""
}

func (q *query) deleteRows() bool {
	// "Delete everything for customer 1" is about other rows than that one.
	q.takeID()
	if len(q.intent.Filters) > 0 && q.isFree(q.endsAt(q.before(q.noun.first(), article)+1, within)) {
		return false
	}
	q.intent.Op = providers.OpDeleteRows
	ok := q.takeFilters()
	q.take(every + "|where|whose|with|that|who|which|are|is|have|has|and")
	if len(q.intent.Filters) == 0 {
		q.ask("With no condition this would delete all of %s, which the built-in drafter does not draft. Which ones should go?", shown(q.table.Name))
	} else if q.is(q.noun.first()-1, "a|an") && !slices.ContainsFunc(q.intent.Filters, q.picksOneRow) {
		q.ask("Several rows of %s may fit, and all of them would go. Should all go, or which one?", shown(q.table.Name))
	}
	// "Remove task 1 from project 2" may only take it out of the project.
	unlinks := len(q.intent.Filters) > 1 && q.picksOneRow(q.intent.Filters[0]) &&
		q.peek("from").first() > q.noun.first() && q.peek("from") != 0
	return ok && q.noun != 0 && !unlinks
}

func (q *query) picksOneRow(filter providers.Filter) bool {
	return filter.Is == providers.Equal && q.column(filter.Column).Primary
}

// takeCell accounts for a column's new value, which starts at i.
func (q *query) takeCell(name string, i int) bool {
	cell, ok := q.cellAt(q.column(name), i)
	if len(q.intent.Rows) == 0 {
		q.intent.Rows = [][]providers.Cell{nil}
	}
	q.intent.Columns, q.intent.Rows[0] = append(q.intent.Columns, name), append(q.intent.Rows[0], cell)
	return ok
}

func (q *query) updateRows() bool {
	q.takeID()
	q.intent.Op = providers.OpUpdateRows
	for _, column := range q.columns {
		next := q.after(column.words.end(), "of|for|the")
		for q.used.has(next) {
			next++
		}
		if link := q.startsAt(next, "to|="); column.words.first() < q.peek("where|whose|with").first() &&
			q.isFree(column.words|link) && link != 0 {
			q.claim(column.words | link)
			if !q.takeCell(column.name, link.end()) {
				return false
			}
		} else if at := column.words.first(); len(q.intent.Columns) > 0 &&
			q.is(at-1, "and|,") && at < q.peek("where|whose|with").first() && q.used.has(at-2) {
			// In "set status to done and hours 5", the hours are no condition.
			return false
		}
	}
	ok := q.takeFilters()
	q.take(every + "|set|where|whose|with|and")
	if len(q.intent.Filters) == 0 {
		q.ask("With no condition this would change all of %s, which the built-in drafter does not draft. Which ones should change?", shown(q.table.Name))
	}
	return ok && q.noun != 0 && len(q.intent.Columns) > 0
}

func (q *query) insertRow() bool {
	q.intent.Op = providers.OpInsertRows
	if name, place := q.columnLike("name|title"), q.peek("named|called"); name != "" &&
		q.claim(place) && !q.takeCell(name, place.end()) {
		return false
	}
	for _, column := range q.columns {
		at := q.after(column.words.end(), "=|of|is|set to|as")
		if q.claim(run(column.words.first(), at)) && !q.takeCell(column.name, at) {
			return false
		}
	}
	q.take("new|with|and|to|into")
	return q.noun != 0 && len(q.intent.Columns) > 0
}
