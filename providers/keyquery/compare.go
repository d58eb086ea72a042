package keyquery

import (
	"cmp"
	"strconv"
	"strings"
)

// conversion returns the number under which a call counts the texts that are no numbers.
func (t *translator) conversion(label string) string {
	t.conversions = append(t.conversions, label)
	return strconv.Itoa(len(t.conversions) - 1)
}

// number reads an expression as a number. Text that is none becomes NULL.
func (t *translator) number(e expr) expr {
	if e.kind == numberKind || e.sql == null.sql {
		return e
	}
	return expr{sql: "_number(" + e.sql + ", " + t.conversion(e.label) + ")", kind: numberKind}
}

// asText makes text of what may be a text or a number. SQLite never takes 0 and '0' for the same.
func asText(e expr) expr {
	if e.kind != mixedKind {
		return e
	}
	return spelled(e)
}

func spelled(e expr) expr {
	if e.kind == textKind || e.sql == null.sql {
		return e
	}
	return expr{sql: "_text(" + e.sql + ")", kind: textKind, label: e.label, collated: e.collated}
}

// truth reads an expression as a condition. SQLite would take the text true for false.
func (t *translator) truth(e expr) expr {
	if e.kind == numberKind {
		return e
	}
	return number("CASE " + e.sql + " WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE " + t.number(e).sql + " <> 0 END")
}

// alike returns two operands so that they are equal when they mean the same.
func (t *translator) alike(a, b expr) (expr, expr) {
	switch {
	case b.truthWord != "" && a.kind == textKind:
		return a, expr{sql: "'" + b.truthWord + "'", kind: textKind}
	case b.truthWord != "" && a.kind == mixedKind:
		return t.truth(a), b
	case a.truthWord != "" && b.truthWord == "" && b.kind != numberKind:
		b, a = t.alike(b, a)
		return a, b
	case a.kind == numberKind || b.kind == numberKind:
		return t.number(a), t.number(b)
	}
	return asText(a), asText(b)
}

// meetsID reports whether it is the column that holds a stream's ids, and other a whole id in quotes.
func (e expr) meetsID(other expr) bool {
	_, isID := streamID(strings.Trim(other.sql, "'"))
	return e.builtIn() == Member && other.quoted && isID && !e.collated
}

// inexact reports whether it is a bare number that SQLite would round.
func (e expr) inexact() bool {
	_, err := strconv.ParseInt(e.digits, 10, 64)
	return e.digits != "" && err != nil
}

// compare writes a comparison as the operands ask for it: with a number as numbers, and
// with quoted text as bytes. Two fields are in order as numbers if both are numbers.
func (t *translator) compare(a expr, operator string, b expr) expr {
	byBytes := levels[operator] != lessLevel || a.quoted || b.quoted || a.collated || b.collated
	switch {
	case levels[operator] == lessLevel && (a.meetsID(b) || b.meetsID(a)):
		return number("_ids(" + a.sql + ", " + b.sql + ") " + operator + " 0")
	case a.kind == textKind && b.inexact():
		b.sql = "'" + b.digits + "'"
	case b.kind == textKind && a.inexact():
		a.sql = "'" + a.digits + "'"
	case a.kind == numberKind || b.kind == numberKind || byBytes:
		a, b = t.alike(a, b)
		return number(a.sql + " " + operator + " " + b.sql)
	}
	conversion := t.conversion(cmp.Or(a.label, b.label))
	return number("_compare(" + a.sql + ", " + b.sql + ", " + conversion + ") " + operator + " 0")
}

// predicate reads what follows an operator of [equalLevel].
func (t *translator) predicate(left expr, operator string) expr {
	switch operator {
	case "isnull", "notnull":
		return number(left.sql + " " + operator)
	case "not":
		if t.accept("null") {
			return number(left.sql + " NOTNULL")
		}
		if !t.next().is("in", "between", "like", "glob") {
			t.expected("IN, BETWEEN, LIKE or GLOB")
		}
		return number("NOT " + t.predicate(left, t.take().word).sql)
	case "is":
		negated := t.accept("not")
		if t.accept("distinct", "from") != negated {
			operator = "IS NOT"
		}
	case "between":
		low := t.compare(left, ">=", t.above(equalLevel))
		t.expect("and")
		return number(low.sql + " AND " + t.compare(left, "<=", t.above(equalLevel)).sql)
	case "like", "glob":
		sql := left.sql + " " + operator + " " + t.above(equalLevel).sql
		if t.accept("escape") {
			sql += " ESCAPE " + t.above(lessLevel).sql
		}
		return number(sql)
	case "in":
		return t.in(left)
	}
	return t.compare(left, operator, t.above(equalLevel))
}

func (t *translator) in(left expr) expr {
	t.expect("(")
	if t.startsQuery() {
		first := t.next()
		sql, columns := t.subquery(nil)
		if len(columns) > 1 {
			t.fail(first, "the query after IN must give one column.")
		}
		left, right := t.alike(left, expr{sql: "c0", kind: columns[0].kind, label: columns[0].label})
		return number(left.sql + " IN (SELECT " + right.sql + " FROM " + sql + ")")
	}
	var (
		numbers, others []expr
		terms           []string
		size            int
	)
	for _, item := range t.list() {
		switch {
		case item.kind == numberKind && item.truthWord == "" && !item.inexact():
			numbers = append(numbers, item)
		case item.kind != numberKind && left.kind != numberKind:
			others = append(others, asText(item))
		case len(terms) > maxChain || size > 8*maxQueryBytes:
			t.fail(t.tokens[t.at-1], "this list is too long. Put its values in quotes.")
		default:
			terms = append(terms, t.compare(left, "=", item).sql)
			size += len(left.sql)
		}
	}
	if numbers != nil {
		terms = append(terms, t.number(left).sql+" IN ("+joined(numbers)+")")
	}
	if others != nil || terms == nil {
		terms = append(terms, asText(left).sql+" IN ("+joined(others)+")")
	}
	return number(strings.Join(terms, " OR "))
}
