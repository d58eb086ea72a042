package keyquery

import (
	"encoding/hex"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers/keyquery/internal/vtab"
)

// relation is one thing in a FROM: a source, a subquery, a table of WITH, or json_each().
type relation struct {
	// name is what the query calls it, and alias what the translation does.
	name, alias string
	sql         string
	// source is nil for the others, which have columns.
	source  *source
	columns []resultColumn
	// starred says that a * is among its columns, and walksJSON that it is json_each() or json_tree().
	starred, walksJSON bool
	// shared are the names that USING has given to a relation before it.
	shared []string
	// keptWhole is true after RIGHT or FULL JOIN, where the relations before it may have no row.
	keptWhole bool
}

// scope is what names mean in one SELECT.
type scope struct {
	outer     *scope
	relations []*relation
	results   []resultColumn
	// late is true in HAVING and ORDER BY, and inAggregate within such a function's brackets.
	late, inAggregate bool
	aggregates        int
}

func (t *translator) from() string {
	sql := t.addRelation().sql
	for {
		join := t.joinOperator()
		if join == "" {
			return sql
		}
		left := t.scope.relations
		right := t.addRelation()
		if !right.walksJSON {
			t.joins = true
		} else if join == " JOIN " {
			join = " CROSS JOIN " // keeps the source outermost, so that it is read once
		}
		sql, right.keptWhole = sql+join+right.sql, join == " right JOIN " || join == " full JOIN "
		if t.accept("using", "(") {
			sql += " ON " + t.using(left, right)
		} else {
			sql += t.condition("on")
		}
	}
}

func (t *translator) joinOperator() string {
	if t.accept(",") || t.accept("join") || t.accept("inner", "join") {
		return " JOIN "
	}
	side := t.acceptOne("left", "right", "full", "cross")
	if side == "" {
		return ""
	}
	t.accept("outer")
	t.expect("join")
	return " " + side + " JOIN "
}

func (t *translator) using(left []*relation, right *relation) string {
	var equalities []string
	t.separated(func() {
		name := t.name("a column")
		ours, found := t.among(left, name)
		if !found {
			ours = t.member(left[0], name)
		}
		equalities = append(equalities, t.compare(ours, "=", t.member(right, name)).sql)
		right.shared = append(right.shared, name.value())
	})
	t.expect(")")
	return strings.Join(equalities, " AND ")
}

var jsonColumns = []string{"key", "value", "type", "atom", "fullkey", "path"}

func (t *translator) addRelation() *relation {
	r, first := &relation{name: t.next().value(), alias: t.newName()}, t.next()
	switch stars := len(t.stars); {
	case t.tokens.sourceAt(t.at):
		r.source = t.source()
		r.sql = r.source.table
	case t.accept("json_each", "(") || t.accept("json_tree", "("):
		r.sql, r.walksJSON = first.word+"("+joined(t.list())+")", true
		for _, name := range jsonColumns {
			r.columns = append(r.columns, resultColumn{name: name})
		}
	case t.accept("("):
		within := t.scope
		t.scope = within.outer
		r.sql, r.columns = t.subquery(nil)
		t.scope, r.starred = within, len(t.stars) > stars
	default:
		table := t.commonTable(t.name("keys('…') or elements('…')"))
		r.sql, r.columns, r.starred = table.sql, table.columns, table.starred
	}
	if t.accept("as") || t.next().isName() {
		r.name = t.name("an alias").value()
	}
	r.sql += " " + r.alias
	t.scope.relations = append(t.scope.relations, r)
	return r
}

func (t *translator) commonTable(name token) *relation {
	for _, table := range slices.Backward(t.common) {
		if strings.EqualFold(table.name, name.value()) {
			return table
		}
	}
	t.fail(name, "there is no table %s. Keys are read by a pattern, as in %s.",
		texts.ShortName(name.value()), texts.Escape(Source{Pattern: texts.Shorten(name.value(), 60) + ":*"}.String()))
	return nil
}

func (t *translator) source() *source {
	s := &source{table: t.newName(), columns: []column{{builtIn: Key}}}
	s.Elements = t.take().is("elements")
	t.expect("(")
	s.at = t.next()
	if s.at.kind != textLiteral && s.at.kind != bytesLiteral && s.at.kind != quotedName {
		t.expected("a pattern in quotes, such as 'user:*',")
	}
	s.Pattern = t.bytesOf(t.take())
	t.expect(")")
	t.sources = append(t.sources, s)
	return s
}

func (t *translator) bytesOf(literal token) string {
	if literal.kind != bytesLiteral {
		return literal.value()
	}
	decoded, err := hex.DecodeString(literal.text[2 : len(literal.text)-1])
	if err != nil {
		t.fail(literal, "x'…' takes two hex digits for each byte.")
	}
	return string(decoded)
}

// relation returns the one that a name before a dot stands for.
func (t *translator) relation(name token) *relation {
	for s := t.scope; s != nil; s = s.outer {
		for _, r := range s.relations {
			if strings.EqualFold(r.name, name.value()) {
				t.reach(s)
				return r
			}
		}
	}
	t.fail(name, `no source is called %s. A nested field is written as "$.a.b".`, texts.ShortName(name.value()))
	return nil
}

// reach notes a use of a scope's names, which from within a subquery makes that run for each row.
func (t *translator) reach(target *scope) {
	walksJSON := len(t.scope.relations) == 0 || t.scope.relations[0].walksJSON
	if target != t.scope && (target != t.scope.outer || !walksJSON) {
		t.joins = true
	}
}

// spells reports whether a token is a name: in any letter case, unless it is quoted.
func spells(written token, name string) bool {
	return written.value() == name || (written.kind == bareWord && strings.EqualFold(written.text, name))
}

func (r *relation) column(i int) expr {
	if r.walksJSON {
		return expr{sql: r.alias + "." + jsonColumns[i], isName: true}
	}
	return expr{sql: r.alias + "." + vtab.ColumnName(i), kind: r.columns[i].kind, label: r.columns[i].name, isName: true}
}

func (r *relation) all() []resultColumn {
	columns := make([]resultColumn, len(r.columns))
	for i := range columns {
		columns[i] = resultColumn{expr: r.column(i), name: r.columns[i].name}
	}
	return columns
}

func (r *relation) use(c column) expr {
	at := r.source.use(c)
	label := c.builtIn
	if len(c.uses) > 0 {
		label = c.uses[0].value()
	}
	return expr{sql: r.alias + "." + vtab.ColumnName(at), kind: c.kind(), label: label, isName: true, of: r, column: at}
}

// declared returns a column that a relation is known to have.
func (r *relation) declared(name token) (expr, bool) {
	if r.source != nil {
		builtIn := r.source.Columns()
		if i := slices.IndexFunc(builtIn, func(other string) bool { return spells(name, other) }); i >= 0 {
			return r.use(column{builtIn: builtIn[i]}), true
		}
	}
	i := slices.IndexFunc(r.columns, func(c resultColumn) bool { return c.name == name.value() })
	if i < 0 {
		i = slices.IndexFunc(r.columns, func(c resultColumn) bool { return spells(name, c.name) })
	}
	if i < 0 {
		return expr{}, false
	}
	return r.column(i), true
}

// member returns a column or a field of one relation.
func (t *translator) member(r *relation, name token) expr {
	if found, ok := r.declared(name); ok {
		return found
	} else if r.source != nil {
		return t.field(r, name, false)
	}
	return t.missing(name, r.starred)
}

func (t *translator) missing(name token, starred bool) expr {
	if !starred || t.starred != nil {
		t.fail(name, "there is no column %s here.", texts.ShortName(name.value()))
	}
	return null
}

func (t *translator) field(r *relation, name token, guessed bool) expr {
	steps, ok := parsePath(name.value())
	if !ok {
		t.fail(name, `this is no path. Write one as "$.a.b" or "$.a[0]".`)
	}
	return r.use(column{path: steps, uses: []token{name}, guessed: guessed})
}

// among returns the one column of that name which some relations are known to have.
func (t *translator) among(relations []*relation, name token) (found expr, ok bool) {
	for _, r := range relations {
		shared := slices.ContainsFunc(r.shared, func(other string) bool { return spells(name, other) })
		switch other, has := r.declared(name); {
		case !has:
		case shared && ok && r.keptWhole:
			found = expr{sql: "coalesce(" + found.sql + ", " + other.sql + ")", kind: commonKind(found, other),
				label: found.label, isName: true}
		case shared:
		case ok:
			t.fail(name, "%s is ambiguous. Give each source an alias, and put one before it, as in u.key.", texts.ShortName(name.value()))
		default:
			found, ok = other, true
		}
	}
	return found, ok
}

// aliased returns the result's column that a name stands for. In "sum(total) AS total",
// total is the sum in HAVING and ORDER BY, and elsewhere the field.
func (s *scope) aliased(name token) (expr, bool) {
	for _, c := range s.results {
		hidden := c.aggregate || slices.Contains(c.mentions, name.value())
		if c.aliased && spells(name, c.name) && (!hidden || (s.late && !s.inAggregate)) {
			return c.expr, true
		}
	}
	return expr{}, false
}

// resolve returns what a name without a dot stands for.
func (t *translator) resolve(name token) expr {
	starred := false
	for s := t.scope; s != nil; s = s.outer {
		if found, ok := t.resolveIn(s, name); ok {
			t.reach(s)
			return found
		}
		starred = starred || slices.ContainsFunc(s.relations, func(r *relation) bool { return r.starred })
	}
	return t.missing(name, starred)
}

func (t *translator) resolveIn(s *scope, name token) (found expr, ok bool) {
	aliased, isAlias := s.aliased(name)
	if isAlias && s.late && !s.inAggregate {
		return aliased, true
	}
	if found, ok = t.among(s.relations, name); ok {
		return found, true
	} else if isAlias {
		return aliased, true
	}
	sources := slices.DeleteFunc(slices.Clone(s.relations), func(r *relation) bool { return r.source == nil })
	for i, r := range sources {
		field := t.field(r, name, len(sources) > 1)
		if i > 0 {
			field = expr{sql: "_either(" + found.sql + ", " + field.sql + ", " + Text(name.value()) + ")",
				kind: textKind, label: field.label, isName: true}
		}
		found = field
	}
	return found, len(sources) > 0
}

// star returns the columns that * gives of a relation.
func (t *translator) star(r *relation) (columns []resultColumn) {
	if r.source == nil {
		return r.all()
	}
	t.stars = append(t.stars, r.source)
	names := []string{Key}
	if t.starred != nil {
		names = t.starred(r.source.Source)
	}
	for _, name := range names {
		c := column{builtIn: name}
		if !slices.Contains(r.source.Columns(), name) {
			c = column{guessed: true}
			c.path, _ = parsePath(name) // it was written by FieldColumn
		}
		e := r.use(c)
		e.label = name
		columns = append(columns, resultColumn{expr: e, name: name})
	}
	return columns
}
