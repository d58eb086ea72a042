package keyquery

import (
	"slices"
	"strings"
)

// write is what an UPDATE or DELETE does. Its translation is a SELECT of the key, of the
// member and the position where it works on elements, of each new value, and last of the
// columns that the WHERE reads.
type write struct {
	target      *source
	assignments []assignment
	// recheck is the SELECT without its ORDER BY and LIMIT.
	recheck string
}

func (w *write) setsExpiry() bool {
	return slices.ContainsFunc(w.assignments, func(a assignment) bool { return a.path == nil })
}

// assignment is one item of SET.
type assignment struct {
	// path is nil for ttl.
	path  path
	value expr
	// copies is the field of the same key that the value is, or nil.
	copies path
}

func (t *translator) writeStatement(with string) {
	verb := t.take()
	if verb.is("delete") {
		t.expect("from")
	}
	if !t.tokens.sourceAt(t.at) {
		t.expected("keys('…') or elements('…')")
	}
	t.scope = &scope{}
	r := t.addRelation()
	t.write = &write{target: r.source}
	identity := []string{Key}
	if r.source.Elements {
		identity = append(identity, Member, Position)
	}
	for _, name := range identity {
		t.columns = append(t.columns, resultColumn{expr: r.use(column{builtIn: name}), name: name})
	}
	if verb.is("update") {
		if r.source.Elements {
			t.fail(verb, "UPDATE works on keys(…). Elements can be deleted.")
		}
		t.expect("set")
		t.separated(func() { t.assign(r) })
	}
	where := t.condition("where")
	if t.write.setsExpiry() {
		r.use(column{builtIn: TTL}) // the gate shows the expiry that is replaced
	}
	for _, c := range slices.Clone(r.source.columns) {
		name := c.builtIn
		if len(c.uses) > 0 {
			name = c.uses[0].value()
		}
		if name != "" && !slices.Contains(identity, name) {
			t.columns = append(t.columns, resultColumn{expr: r.use(c), name: name})
		}
	}
	t.write.recheck = with + "SELECT " + selectList(t.columns) + " FROM " + r.sql + where
	t.sql = t.write.recheck + t.orderBy(t.expr) + t.limit()
}

func (t *translator) assign(r *relation) {
	name := t.name("ttl or a field")
	var a assignment
	switch builtIn := slices.IndexFunc(r.source.Columns(), func(other string) bool { return spells(name, other) }); {
	case builtIn < 0:
		var ok bool
		if a.path, ok = parsePath(name.value()); !ok {
			t.fail(name, `this is no path. Write one as "$.a.b" or "$.a[0]".`)
		}
	case !spells(name, TTL):
		t.fail(name, `UPDATE sets ttl, hash fields and members of JSON. For a field called %s, write "$.%[1]s".`, strings.ToLower(name.value()))
	}
	if slices.ContainsFunc(t.write.assignments, func(other assignment) bool { return slices.Equal(other.path, a.path) }) {
		t.fail(name, "this is set twice.")
	}
	t.expect("=")
	first := t.next()
	a.value = t.expr()
	if a.path == nil && a.value.quoted && !IsNumber(first.value()) {
		t.fail(first, "ttl is a number of seconds, such as 86400 for a day, or NULL for never.")
	} else if a.path == nil {
		a.value = t.number(a.value)
	} else if a.value.of == r {
		a.copies = r.source.columns[a.value.column].path
	}
	t.write.assignments = append(t.write.assignments, a)
	t.columns = append(t.columns, resultColumn{expr: a.value, name: name.value()})
}
