package grammar

import (
	"cmp"
	"slices"
	"time"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// role is what a part does in a statement, or a set of such.
type role uint16

const (
	condition role = 1 << iota
	member
	shownColumn
	assignment
	otherKey
	// via is a collection whose members are the ids of the rows.
	via
	order
	// extreme orders groups by their totals.
	extreme
	// having is a condition on those.
	having
	limit
	// position is a place in a list or a ranking, or a run of them.
	position
	measure
	group
	// change is an amount to add or to take away.
	change
	lifetime
	radius

	repeatable = condition | member | shownColumn | assignment | otherKey
)

var roleNames = map[role]string{condition: "where", member: "member", shownColumn: "show", assignment: "set",
	otherKey: "other", via: "via", order: "order", extreme: "extreme", having: "having", limit: "limit",
	position: "position",
	measure:  "measure", group: "group", change: "by", lifetime: "for", radius: "radius"}

// part is one meaning that some words could have for some rows. A candidate is made of parts
// that share no word.
type part struct {
	evidence
	role role
	// what tells parts of one role apart. sense is something that any word of the request may speak for, such as
	// "descending".
	what, sense string
	// core are the tokens of its value or cue, and words those with the column's mention and any negation.
	core, words span
	// denial is the negation among the words, if there is one.
	denial span
	column *column
	// named is true if the column is mentioned, and link says how.
	named bool
	link  link
	// vague is true for a value that is only like the words.
	vague bool
	// needless is true for a condition that all rows pass.
	needless bool
	filters  []providers.Filter
	values   []providers.Cell
	n        int64
	ttl      time.Duration
	reverse  bool
	// other is a further key or a collection of ids, and join the keys whose column a group is.
	other *source
	ids   inventory.Link
	join  *providers.Related
	// among has the foreign keys of which the part takes one, where no word says which.
	among []providers.Related
	// requires is a part without which this one means nothing.
	requires *part
	// passed is kept by [part.holders].
	passed map[string]bool
}

// view is one way to see the keys of some families, or a table, as rows.
type view struct {
	*reader
	// shape is table, keys, elements or key, or for the inside of one key its type or encoding.
	shape    string
	families []*inventory.Family
	columns  []*column
	parts    []*part
	// columnWords and valueWords are the tokens that could be a column or a value here.
	columnWords, valueWords span
	// closestHere has by token the cost of its closest link to a column.
	closestHere closeness
	// left has by token the evidence against leaving such a one over.
	left []evidence
}

type viewID struct {
	first, last *inventory.Family
	table       *inventory.Group
	size        int
	shape       string
	all         bool
}

func isCollection(kind inventory.ValueType) bool {
	return cue("list|set|zset|stream").has(string(kind))
}

// shapes returns the ways to see a source.
func (s *source) shapes() []string {
	family := s.family()
	holds := isCollection(family.Type) || (family.Type == inventory.TypeHash && family.Value.Seen+family.Member.Seen > 0)
	switch {
	case s.kind == oneTable || s.kind == theServer:
		return []string{s.kind}
	case s.kind != oneKey && holds:
		return []string{"keys", "elements"}
	case s.kind != oneKey:
		return []string{"keys"}
	case family.Encoding != "":
		return []string{"key", map[inventory.Encoding]string{inventory.HyperLogLog: "hll", inventory.Bitmap: "bitmap",
			inventory.Geo: "geo"}[family.Encoding]}
	case holds:
		return []string{"key", string(family.Type)}
	}
	return []string{"key"}
}

func (r *reader) viewOf(s *source, shape string) *view {
	const maxPooled = 30
	families := r.kinOf(s)
	id := viewID{table: s.table, size: len(families), shape: shape, all: s.kind == allKeys}
	if len(families) > 0 {
		id.first, id.last = families[0], families[len(families)-1]
	}
	if v := r.views[id]; v != nil {
		return v
	}
	v := &view{reader: r, shape: shape, families: families[:min(len(families), maxPooled)]}
	switch r.views[id] = v; {
	case s.table != nil:
		v.columns = tableColumns(s.table, r.contents.Tables[s.table.Name])
	case s.kind != allKeys:
		v.columns = keyColumns(v.families, v.hasElements())
	}
	if kind := s.family().Type; shape == "key" && !isCollection(kind) && kind != inventory.TypeHash &&
		s.family().Value.Seen == 0 && s.family().Encoding == "" {
		v.columns = append(v.columns, builtIn(keyquery.Value, inventory.Text, noSample))
	}
	if shape == "keys" || shape == "elements" {
		v.columns = append(v.columns, partColumns(v.families)...)
	}
	if shape == "keys" {
		for _, name := range []string{keyquery.TTL, keyquery.Memory, keyquery.Length, keyquery.Idle} {
			v.columns = append(v.columns, builtIn(name, inventory.Number, noSample))
		}
		v.columns = append(v.columns, builtIn(keyquery.Type, inventory.Text, noSample),
			builtIn(keyquery.Key, inventory.Text, noSample))
	}
	v.findParts()
	return v
}

func (v *view) hasElements() bool { return !cue("table|keys|key|server").has(v.shape) }

// isInside reports whether the rows are the elements of one key.
func (v *view) isInside() bool { return v.hasElements() && v.shape != "elements" }

// kinOf returns the families whose samples tell what a source's fields may hold. For tenant:acme
// those are all the tenants.
func (r *reader) kinOf(s *source) []*inventory.Family {
	own := s.family()
	if len(own.Names) != 1 || s.key == "" || len(own.Fields) == 0 || len(own.Segments) < 2 {
		return s.families
	}
	return slices.Insert(slices.DeleteFunc(slices.Clone(r.contents.Families), func(other *inventory.Family) bool {
		return other == own || len(other.Names) > 1 || len(other.Segments) != len(own.Segments) ||
			other.Segments[0] != own.Segments[0] || other.Type != own.Type || !alike(own, other)
	}), 0, own)
}

func (v *view) findParts() {
	for _, c := range v.columns {
		// In "all but book 3", the noun before a part of the name is its label.
		if v.describe(c); c.place > 1 && c.place == len(v.families[0].Segments) {
			c.links = slices.DeleteFunc(slices.Clone(v.links(v.families[0].Segments[c.place-2].Text)), func(l link) bool {
				return l.how != same || !v.isNumber(l.words.end()) && !v.isID(l.words.end())
			})
		}
		if !c.builtIn {
			v.columnWords |= closely(c.links)
			v.closestHere.add(c.links)
		}
	}
	for _, c := range v.columns {
		if v.shape != "key" && !c.opaque {
			v.findConditions(c)
			v.findOrders(c)
			v.findTotals(c)
		}
		v.findAssignments(c)
		if !c.builtIn || v.shape == "keys" && c.place == 0 {
			v.attach(part{role: shownColumn, column: c}, false)
		}
	}
	if v.shape == "stream" || v.shape == "key" && v.families[0].Type == inventory.TypeHash {
		for _, c := range v.newFields() {
			if v.findAssignments(c); c.sort == newField {
				v.attach(part{role: shownColumn, column: c}, false)
			}
		}
	}
	if v.isInside() {
		v.findMembers()
	}
	v.findSettings()
	v.weighLeftovers()
}

// rivals counts the stored columns that are of a column's sort.
func (v *view) rivals(c *column) (n int) {
	for _, other := range v.columns {
		if other.sort == c.sort {
			n++
		}
	}
	return n
}

// attach adds a part with each mention of its column, and if that is optional with none.
func (v *view) attach(p part, optional bool) {
	c, name := p.column, roleNames[p.role]
	v.note(&p.evidence, name, p.what, c.sort)
	for _, l := range c.links {
		q := p
		// "Opened since May" is not closed before May.
		if l.opposite && (p.what == "time" || !q.invert()) ||
			c.builtIn && c.name == keyquery.Key && v.closestHere[l.words.first()] == 1 {
			continue
		}
		q.words, q.named, q.link = p.core|l.words, true, l
		v.noteCloser(&q.evidence, "column", l, v.closestHere)
		v.note(&q.evidence, "column", l.how.String(), l.wholeness(), when(l.opposite, "opposite"))
		v.noteCloser(&q.evidence, "column and name", l, v.closestNoun)
		v.note(&q.evidence, "column of", name, l.wholeness(), either(l.how <= otherForm, "close", "loose"))
		v.note(&q.evidence, "column is", name, v.term(l.words.end()-1).kind, when(len(c.path) > 1, "nested"))
		v.note(&q.evidence, "column speech", name, v.term(l.words.end()-1).speech, either(l.how == same, "same", "other"))
		if c.builtIn {
			v.note(&q.evidence, "built in", c.name, v.term(l.words.first()).word)
			v.note(&q.evidence, "built in but", name, when(v.closestHere[l.words.first()] == 1, "stored"))
		}
		if p.core != 0 {
			v.noteGap(&q.evidence, name+" "+p.what, l.words, p.core)
		}
		v.add(q)
	}
	if p.words = p.core; optional {
		v.note(&p.evidence, "no column", name, p.what, c.sort)
		v.note(&p.evidence, "no column among", name, p.what, few(v.rivals(c)))
		v.note(&p.evidence, "no column named", name, c.word)
		v.note(&p.evidence, "no column but", name, c.sort, when(closely(c.links) != 0, "linked"))
		v.add(p)
	}
}

// noteGap weighs what stands between some words and those that they go with.
func (v *view) noteGap(e *evidence, name string, words, with span) {
	between := run(min(words.end(), with.end()), max(words.first(), with.first())) &^ (words | with)
	side := cmp.Or(when(words&with != 0, "same"), either(words.first() < with.first(), "before", "after"))
	v.note(e, "gap", name, side, few(between.size()))
	for i := range between.all() {
		if v.note(e, "gap has", name, v.terms[i].kind); between.size() <= 3 {
			v.note(e, "gap word", name, side, v.terms[i].word)
		}
	}
}

// add weighs a part's surroundings and keeps it. A condition is also kept with each negation near it.
func (v *view) add(p part) {
	if p.role == condition {
		for _, place := range slices.Concat(v.find(negation), v.find(spares), v.find(cue(when(p.sense == "yes", "lost")))) {
			q := p
			if v.mayDeny(place, &p) && q.invert() {
				v.noteGap(&q.evidence, "not", place, cmp.Or(when0(place.first() > p.words.first(), p.core), p.words))
				v.note(&q.evidence, "not", p.what, either(place.first() < p.words.first(), "before", "after"), v.term(place.end()-1).word)
				v.note(&q.evidence, "not in", v.term(place.first()).zone, few(place.size()), v.term(place.first()).word)
				q.words, q.denial = q.words|place, place
				v.keep(q)
			}
		}
	}
	v.keep(p)
}

// mayDeny reports whether a negation stands where it could be about a condition.
func (v *view) mayDeny(place span, p *part) bool {
	const reach = 7
	t, at := v.term(place.first()), place.first()
	switch {
	case place.size() == 1 && t.word == "but" && v.within(run(0, at), every) == 0: // "paid but still unshipped"
		return false
	case place&p.words != 0 || place.end()+reach <= p.words.first() || at >= p.words.end()+reach:
		return false
	case at < p.words.first() || p.core != 0 && at < p.core.first() &&
		t.side == v.term(p.core.first()).side: // but "out of Dublin" says where from
		return t.word != "out" || p.what != "value" || v.term(p.core.first()).kind == "WORD"
	case t.side != "request" && t.zone != "spared": // "company 7 did not pay"
		return false
	case v.plain.has(place.end()) && v.is(place.end()-1, "no|not"): // "used passes are no good"
		return v.is(place.end(), "given|filled|present")
	}
	return v.within(run(p.words.end(), at), "and|but|with|or") == 0
}

func when0(holds bool, words span) span {
	if holds {
		return words
	}
	return 0
}

func (v *view) keep(p part) {
	if name := roleNames[p.role]; p.words != 0 {
		first, before, after := v.term(p.words.first()), v.term(p.words.first()-1), v.term(p.words.end())
		v.note(&p.evidence, "in", name, first.zone, when(first.opens, "opens"))
		v.note(&p.evidence, "after", name, before.word)
		v.note(&p.evidence, "after a", name, p.what, before.kind)
		v.note(&p.evidence, "before", name, after.word)
		v.note(&p.evidence, "before a", name, p.what, after.kind+" "+after.tie)
		v.note(&p.evidence, "amid", name, before.speech, when(p.named, "named"))
		v.note(&p.evidence, "amid and", name, after.speech, when(p.named, "named"))
		if p.core != 0 && p.core.first() > p.words.first() {
			v.note(&p.evidence, "value after", name, v.term(p.core.first()-1).word)
		}
	}
	v.parts = append(v.parts, &p)
}

var inverses = map[providers.Comparison]providers.Comparison{
	providers.Equal: providers.NotEqual, providers.NotEqual: providers.Equal,
	providers.Less: providers.GreaterOrEqual, providers.GreaterOrEqual: providers.Less,
	providers.Greater: providers.LessOrEqual, providers.LessOrEqual: providers.Greater,
	providers.Contains: providers.Lacks, providers.Lacks: providers.Contains,
}

// invert makes a condition or the assignment of a flag say the opposite, and reports whether it can.
func (p *part) invert() bool {
	if p.role == assignment && p.what == "flag" {
		holds := p.values[0] != p.column.truth(true)
		p.values = []providers.Cell{p.column.truth(holds)}
		return true
	}
	if p.role != condition || len(p.filters) != 1 || inverses[p.filters[0].Is] == "" {
		return false
	}
	f := p.filters[0]
	isTest := f.Value == providers.Null || f.Related != nil
	if f.Is = inverses[f.Is]; p.what == "flag" {
		f.Is, f.Value = providers.Equal, p.column.truth(f.Value != p.column.truth(true))
	}
	// A row that lacks the column does not have the value either.
	f.OrNull = !isTest && !f.OrNull && p.column != nil && p.column.sparse &&
		(p.what == "flag" || p.what == "filled" || p.what == "some" || p.column.isTime() && f.Is == providers.Less ||
			f.Is == providers.NotEqual || f.Is == providers.Lacks)
	p.filters, p.sense = []providers.Filter{f}, map[string]string{"yes": "no", "no": "yes"}[p.sense]
	return true
}
