package keyquery

import (
	"slices"
	"strconv"
	"strings"

	"keyplan/providers/keyquery/internal/vtab"
)

// resultColumn is one column of a SELECT.
type resultColumn struct {
	expr
	name    string
	aliased bool
	// aggregate is true if it calls an aggregate function, and mentions has the names in it.
	aggregate bool
	mentions  []string
}

func (t *translator) startsQuery() bool { return t.next().is("select", "with", "values") }

// subquery reads a query and its closing bracket. first is as in [translator.compound].
func (t *translator) subquery(first func([]resultColumn)) (string, []resultColumn) {
	defer t.deeper()()
	inSight := len(t.common)
	with := t.with()
	sql, columns := t.compound(first)
	t.common = t.common[:inSight]
	t.expect(")")
	return "(" + with + sql + ")", columns
}

func (t *translator) with() string {
	if !t.accept("with") {
		return ""
	}
	t.accept("recursive")
	var tables []string
	t.separated(func() {
		table := &relation{name: t.name("a name").value(), sql: t.newName()}
		var names []string
		if t.accept("(") {
			t.separated(func() { names = append(names, t.name("a column").value()) })
			t.expect(")")
		}
		t.expect("as")
		_ = t.accept("materialized") || t.accept("not", "materialized")
		t.expect("(")
		stars := len(t.stars)
		declare := func(columns []resultColumn) {
			table.columns, table.starred = slices.Clone(columns), len(t.stars) > stars
			for i := range min(len(names), len(columns)) {
				table.columns[i].name = names[i]
			}
		}
		t.common = append(t.common, table)
		sql, columns := t.subquery(func(first []resultColumn) {
			declare(first)
			for i := range table.columns {
				table.columns[i].kind = mixedKind // a recursive SELECT may add the other kind
			}
		})
		declare(columns)
		tables = append(tables, table.sql+" AS "+sql)
	})
	return "WITH " + strings.Join(tables, ", ") + " "
}

// compound reads SELECTs joined by UNION and the like, with their ORDER BY and LIMIT. first,
// unless it is nil, is given the columns of the first, which a recursive one needs.
func (t *translator) compound(first func([]resultColumn)) (string, []resultColumn) {
	outer := t.scope
	defer func() { t.scope = outer }()
	cores := []core{t.core(outer)}
	if first != nil {
		first(cores[0].columns)
	}
	for t.next().is("union", "intersect", "except") {
		operator := t.take().word + " " + t.acceptOne("all")
		next := t.core(outer)
		next.operator = operator
		cores = append(cores, next)
	}
	sql, columns := combined(cores)
	if len(cores) > 1 && t.next().is("order") {
		whole := &relation{alias: t.newName(), columns: columns}
		sql, t.scope = "SELECT * FROM ("+sql+") "+whole.alias, &scope{relations: []*relation{whole}}
		t.scope.results = whole.all()
	}
	t.scope.late = true
	return sql + t.orderBy(t.resultTerm) + t.limit(), columns
}

// core is one SELECT of a compound query.
type core struct {
	// operator joins it to the one before, and rest is what follows its columns.
	operator, quantifier, rest string
	columns                    []resultColumn
}

// combined writes SELECTs as one query. Where that looks for equal rows, a column that has both
// numbers and text is all text.
func combined(cores []core) (sql string, columns []resultColumn) {
	columns = slices.Clone(cores[0].columns)
	compares := cores[0].quantifier == "distinct"
	for _, c := range cores[1:] {
		compares = compares || c.quantifier == "distinct" || c.operator != "union all"
		for i := range min(len(columns), len(c.columns)) {
			columns[i].expr = expr{kind: commonKind(columns[i].expr, c.columns[i].expr)}
		}
	}
	var written strings.Builder
	for _, c := range cores {
		list := slices.Clone(c.columns)
		for i := range min(len(columns), len(list)) {
			if compares && columns[i].kind == mixedKind {
				list[i].expr = spelled(list[i].expr)
			}
		}
		written.WriteString(" " + c.operator + " SELECT " + c.quantifier + " " + selectList(list) + c.rest)
	}
	return written.String(), columns
}

// core reads one SELECT, and leaves its scope in place.
func (t *translator) core(outer *scope) core {
	t.scope = &scope{outer: outer}
	if t.accept("values") {
		return t.values()
	}
	t.expect("select")
	quantifier, sql := t.acceptOne("distinct", "all"), ""
	// The names in the list are those of the FROM, so that is read first.
	listAt, fromAt, fromEnd := t.at, t.findFrom(), 0
	if fromAt > 0 {
		t.at = fromAt + 1
		sql = " FROM " + t.from()
		t.at, fromEnd = listAt, t.at
	}
	var columns []resultColumn
	t.separated(func() { columns = append(columns, t.resultColumns()...) })
	if fromAt > 0 {
		t.expect("from")
		t.at = fromEnd
	}
	t.scope.results = columns
	sql += t.condition("where")
	if t.accept("group", "by") {
		var terms []string
		t.separated(func() { terms = append(terms, t.groupTerm()) })
		sql, t.blocks = sql+" GROUP BY "+strings.Join(terms, ", "), true
	}
	t.scope.late = true
	return core{quantifier: quantifier, columns: columns, rest: sql + t.condition("having") + t.windows()}
}

func selectList(columns []resultColumn) string {
	items := make([]string, len(columns))
	for i, c := range columns {
		items[i] = c.sql + " AS " + vtab.ColumnName(i)
	}
	return strings.Join(items, ", ")
}

// findFrom returns the position of this SELECT's FROM, or 0.
func (t *translator) findFrom() int {
	for at, depth := t.at, 0; at < len(t.tokens) && depth >= 0; at++ {
		switch next := t.tokens[at]; {
		case next.is("("):
			depth++
		case next.is(")"):
			depth--
		case depth > 0:
		case next.is("from") && !t.tokens[at-1].is("distinct"):
			return at
		case next.is("union", "intersect", "except"):
			return 0
		}
	}
	return 0
}

func (t *translator) values() core {
	var (
		rows    []string
		columns []resultColumn
	)
	t.separated(func() {
		t.expect("(")
		row := t.list()
		for i, value := range row {
			if i == len(columns) {
				columns = append(columns, resultColumn{expr: value, name: "column" + strconv.Itoa(i+1)})
			}
			columns[i].expr = expr{sql: "column" + strconv.Itoa(i+1), kind: commonKind(columns[i].expr, value)}
		}
		rows = append(rows, "("+joined(row)+")")
	})
	t.scope.results = columns
	return core{columns: columns, rest: " FROM (VALUES " + strings.Join(rows, ", ") + ")"}
}

// resultColumns reads one item of a SELECT's list, which is several columns if it is a *.
func (t *translator) resultColumns() (columns []resultColumn) {
	first, from := t.next(), t.at
	switch {
	case t.accept("*"):
		for _, r := range t.scope.relations {
			columns = append(columns, t.star(r)...)
		}
		if columns == nil {
			t.fail(first, "* needs a FROM.")
		}
		return columns
	case first.isName() && t.tokens.at(from+1).is(".") && t.tokens.at(from+2).is("*"):
		t.at += 3
		return t.star(t.relation(first))
	}
	aggregates := t.scope.aggregates
	c := resultColumn{expr: t.expr()}
	c.name, c.aggregate = t.written(from), t.scope.aggregates > aggregates
	if last := t.tokens[t.at-1]; c.isName && last.isName() {
		c.name = last.value()
	}
	for _, mentioned := range t.tokens[from:t.at] {
		if mentioned.isName() {
			c.mentions = append(c.mentions, mentioned.value())
		}
	}
	if t.accept("as") || t.next().isName() {
		if t.next().kind == textLiteral {
			c.name = t.take().value()
		} else {
			c.name = t.name("a name for the column").value()
		}
		c.aliased = true
	}
	return []resultColumn{c}
}

// condition reads a WHERE or HAVING, if one comes next.
func (t *translator) condition(keyword string) string {
	if !t.accept(keyword) {
		return ""
	}
	return " " + keyword + " " + t.truth(t.expr()).sql
}

// resultTerm reads a term that may be the number of a result's column.
func (t *translator) resultTerm() expr {
	first := t.next()
	term := t.expr()
	number, err := strconv.Atoi(term.digits)
	switch results := t.scope.results; {
	case err != nil:
		return term
	case number >= 1 && number <= len(results):
		return results[number-1].constant()
	case len(t.stars) == 0 || t.starred != nil:
		t.fail(first, "the result has no column %d.", number)
	}
	return null
}

func (t *translator) groupTerm() string { return asText(t.resultTerm().constant()).sql }

// orderBy reads an ORDER BY, if one comes next. In both directions numbers come first, then
// other text, and then NULL.
func (t *translator) orderBy(term func() expr) string {
	if !t.accept("order", "by") {
		return ""
	}
	var terms []string
	t.separated(func() {
		by, direction := term().constant(), t.acceptOne("asc", "desc")
		sql, nulls := by.sql, " NULLS LAST"
		if by.kind != numberKind && !by.collated {
			sql = rankOf(by, direction == "desc", 0)
		}
		if by.inOneCollection() {
			nulls = "" // all are NULL or none is, and the engine may have them in order
		} else {
			t.blocks = true
		}
		if t.accept("nulls", "first") {
			nulls = " NULLS FIRST"
		}
		t.accept("nulls", "last")
		terms = append(terms, sql+" "+direction+nulls)
	})
	return " ORDER BY " + strings.Join(terms, ", ")
}

func rankOf(e expr, descending bool, flags int) string {
	if descending {
		flags |= rankDescending
	}
	if e.builtIn() == Member {
		flags |= rankIDs
	}
	return "_rank(" + e.sql + ", " + strconv.Itoa(flags) + ")"
}

func (t *translator) limit() string {
	if !t.accept("limit") {
		return ""
	}
	t.scope = &scope{}
	sql := " LIMIT " + t.expr().sql
	if word := t.acceptOne("offset", ","); word != "" {
		sql += " " + word + " " + t.expr().sql
	}
	return sql
}
