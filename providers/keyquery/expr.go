package keyquery

import (
	"encoding/hex"
	"strconv"
	"strings"
)

// kind is what an expression gives, where it does not give NULL.
type kind uint8

const (
	// mixedKind may be a number or a text.
	mixedKind kind = iota
	numberKind
	textKind
)

// expr is a translated expression. Its sql can be an operand of anything.
type expr struct {
	sql  string
	kind kind
	// label names the field that it comes from, for a note.
	label string
	// digits is the spelling of a bare number, and truthWord that of true or false.
	digits, truthWord string
	// quoted is true for a text in quotes, and isJSON for a call that makes JSON.
	quoted, isJSON   bool
	isName, collated bool
	// of is set for a column of a source.
	of     *relation
	column int
}

var null = expr{sql: "NULL"}

func number(sql string) expr { return expr{sql: "(" + sql + ")", kind: numberKind} }

// constant keeps SQLite from taking a bare number for the number of a column.
func (e expr) constant() expr {
	if e.digits != "" {
		return number(e.sql + " + 0")
	}
	return e
}

// builtIn returns the name of the source's column that the expression is, or "".
func (e expr) builtIn() string {
	if e.of == nil {
		return ""
	}
	return e.of.source.columns[e.column].builtIn
}

// inOneCollection reports whether it is the position or score of the elements of one key.
func (e expr) inOneCollection() bool {
	if name := e.builtIn(); name != Position && name != Score {
		return false
	}
	_, exact := e.of.source.Start()
	return exact
}

func commonKind(all ...expr) kind {
	common, known := mixedKind, false
	for _, e := range all {
		if e.sql != null.sql && known && e.kind != common {
			return mixedKind
		} else if e.sql != null.sql {
			common, known = e.kind, true
		}
	}
	return common
}

func joined(all []expr) string {
	parts := make([]string, len(all))
	for i, e := range all {
		parts[i] = e.sql
	}
	return strings.Join(parts, ", ")
}

// The levels of precedence, as SQLite has them.
const (
	orLevel = iota + 1
	andLevel
	notLevel
	equalLevel
	lessLevel
	bitLevel
	sumLevel
	productLevel
	concatLevel
	collateLevel
	signLevel
)

var levels = map[string]int{
	"or": orLevel, "and": andLevel,
	"=": equalLevel, "==": equalLevel, "<>": equalLevel, "!=": equalLevel, "is": equalLevel, "not": equalLevel,
	"in": equalLevel, "between": equalLevel, "like": equalLevel, "glob": equalLevel,
	"isnull": equalLevel, "notnull": equalLevel,
	"<": lessLevel, "<=": lessLevel, ">": lessLevel, ">=": lessLevel,
	"&": bitLevel, "|": bitLevel, "<<": bitLevel, ">>": bitLevel,
	"+": sumLevel, "-": sumLevel, "*": productLevel, "/": productLevel, "%": productLevel,
	"||": concatLevel, "->": concatLevel, "->>": concatLevel, "collate": collateLevel,
}

func (t *translator) expr() expr { return t.above(0) }

// above reads an expression whose operators bind more tightly than a level.
func (t *translator) above(level int) expr {
	defer t.deeper()()
	left := t.operand()
	for chain := 0; levels[t.next().word] > level && chain < maxChain; chain++ {
		left = t.operation(left)
	}
	// Some operations repeat an operand, which nested ones would multiply.
	if levels[t.next().word] > level || len(left.sql) > 8*maxQueryBytes {
		t.fail(t.next(), "this expression is too long. For many values, use IN (…).")
	}
	return left
}

// list reads expressions and their closing bracket.
func (t *translator) list() []expr {
	all := t.expressions()
	t.expect(")")
	return all
}

// expressions reads a list that is in brackets, and may be empty.
func (t *translator) expressions() (all []expr) {
	size := 0
	if !t.next().is(")") {
		t.separated(func() {
			all = append(all, t.expr())
			size += len(all[len(all)-1].sql)
			if size > 8*maxQueryBytes {
				t.fail(t.next(), "this list is too long.")
			}
		})
	}
	return all
}

func (t *translator) operation(left expr) expr {
	operator := t.take().word
	switch level := levels[operator]; level {
	case orLevel, andLevel:
		return number(t.truth(left).sql + " " + operator + " " + t.truth(t.above(level)).sql)
	case equalLevel:
		return t.predicate(left, operator)
	case lessLevel:
		return t.compare(left, operator, t.above(level))
	case collateLevel:
		collation := t.acceptOne("nocase", "binary", "rtrim")
		if collation == "" {
			t.expected("NOCASE, BINARY or RTRIM")
		}
		return expr{sql: "(" + left.sql + " COLLATE " + collation + ")", kind: left.kind, quoted: left.quoted, collated: true}
	case concatLevel:
		result := expr{sql: "(" + left.sql + " " + operator + " " + t.above(level).sql + ")", kind: textKind}
		if operator == "->>" {
			result.kind = mixedKind
		}
		return result
	default:
		return number(t.number(left).sql + " " + operator + " " + t.number(t.above(level)).sql)
	}
}

func (t *translator) operand() expr {
	switch next := t.next(); {
	case next.isLiteral():
		return t.literal(t.take())
	case t.accept("null"):
		return null
	case next.is("true", "false"):
		return expr{sql: t.take().word, kind: numberKind, truthWord: next.word}
	case next.is("current_date", "current_time", "current_timestamp"):
		t.volatile = true
		return expr{sql: t.take().word, kind: textKind}
	case t.accept("not"):
		return number("NOT " + t.truth(t.above(notLevel)).sql)
	case next.is("-", "+", "~"):
		return t.signed(t.take().word, t.above(signLevel))
	case t.accept("("):
		return t.bracketed()
	case t.accept("exists", "("):
		sql, _ := t.subquery(nil)
		return number("EXISTS " + sql)
	case t.accept("case"):
		return t.caseOf()
	case t.accept("cast", "("):
		return t.cast()
	case next.kind == bareWord && t.tokens.at(t.at+1).is("(") && (next.isName() || next.is("like", "glob")):
		return t.call()
	}
	name := t.name("a value or a name")
	if t.accept(".") {
		if t.next().kind != bareWord && t.next().kind != quotedName {
			t.expected("a name")
		}
		return t.member(t.relation(name), t.take())
	}
	return t.resolve(name)
}

func (t *translator) literal(literal token) expr {
	if literal.kind != numberLiteral {
		value := t.bytesOf(literal)
		if strings.Contains(value, "\x00") {
			return expr{sql: "CAST(x'" + hex.EncodeToString([]byte(value)) + "' AS TEXT)", kind: textKind, quoted: true}
		}
		return expr{sql: "'" + strings.ReplaceAll(value, "'", "''") + "'", kind: textKind, quoted: true}
	}
	digits := literal.text
	if n, err := strconv.ParseInt(digits, 0, 64); err == nil && strings.ContainsAny(digits, "xX") {
		digits = strconv.FormatInt(n, 10)
	}
	if _, ok := parseDecimal(digits); !ok {
		t.fail(literal, "this is no number. Put text in single quotes, and a field that starts with a digit in double quotes.")
	}
	return expr{sql: digits, kind: numberKind, digits: digits}
}

func (t *translator) signed(sign string, operand expr) expr {
	result := number(sign + " " + t.number(operand).sql)
	if sign == "-" && operand.digits != "" && operand.digits[0] != '-' {
		result.digits = sign + operand.digits
	}
	return result
}

func (t *translator) bracketed() expr {
	if t.startsQuery() {
		sql, columns := t.subquery(nil)
		return expr{sql: sql, kind: columns[0].kind, label: columns[0].label}
	}
	inner := t.expr()
	t.expect(")")
	return inner
}

func (t *translator) caseOf() expr {
	var (
		subject *expr
		results []expr
		sql     strings.Builder
	)
	if !t.next().is("when") {
		subject = new(t.expr())
	}
	t.expect("when")
	for more := true; more && sql.Len() <= 8*maxQueryBytes; more = t.accept("when") {
		condition := t.expr()
		if subject != nil {
			condition = t.compare(*subject, "=", condition)
		}
		t.expect("then")
		results = append(results, t.expr())
		sql.WriteString(" WHEN " + t.truth(condition).sql + " THEN " + results[len(results)-1].sql)
	}
	if t.accept("else") {
		results = append(results, t.expr())
		sql.WriteString(" ELSE " + results[len(results)-1].sql)
	}
	t.expect("end")
	return expr{sql: "CASE" + sql.String() + " END", kind: commonKind(results...)}
}

// castTypes are by the names that people use. A BLOB is text here, as text holds any bytes.
var castTypes = map[string]string{
	"integer": "INTEGER", "int": "INTEGER", "bigint": "INTEGER", "real": "REAL", "float": "REAL", "double": "REAL",
	"numeric": "NUMERIC", "decimal": "NUMERIC", "text": "TEXT", "varchar": "TEXT", "char": "TEXT", "blob": "TEXT",
}

func (t *translator) cast() expr {
	operand := t.expr()
	t.expect("as")
	to := castTypes[t.next().word]
	if to == "" {
		t.expected("INTEGER, REAL, NUMERIC or TEXT")
	}
	t.take()
	t.expect(")")
	if to == "TEXT" {
		return expr{sql: "CAST(" + operand.sql + " AS TEXT)", kind: textKind, label: operand.label}
	}
	return number("CAST(" + t.number(operand).sql + " AS " + to + ")")
}
