package grammar

import (
	"cmp"
	"slices"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// find returns the candidate's first part of a role, or an empty one.
func (c *candidate) find(of role) *part {
	for _, p := range c.parts {
		if p.role == of {
			return p
		}
	}
	return &part{}
}

// gather puts each part in its place in an intent.
func (c *candidate) gather() (in providers.Intent, keys providers.KeyRows) {
	in.Op, in.Reverse = c.action.op, c.action.reverse
	var row []providers.Cell
	for _, p := range c.parts {
		switch p.role {
		case condition:
			if !c.spares(p) {
				in.Filters = joined(in.Filters, c.filtersOf(p))
			}
		case member:
			in.Members = append(in.Members, textsOf(p.values)...)
		case shownColumn, measure, assignment:
			if row = append(row, p.values...); p.column != nil {
				in.Columns = append(in.Columns, p.column.name)
			}
		case otherKey:
			in.Others = append(in.Others, p.other.key)
		case via:
			keys = providers.KeyRows{Via: p.other.key, Prefix: p.ids.Prefix, Suffix: p.ids.Suffix}
		case order:
			in.OrderBy, in.Reverse = p.column.name, p.reverse
		case extreme:
			in.Reverse = !p.reverse
		case having:
			in.Total = &p.filters[0]
		case group:
			in.GroupBy, in.GroupWidth, in.Join = p.column.name, int(p.n), p.join
		case change, radius:
			if in.Values = textsOf(p.values); in.Op == providers.OpUpdateRows {
				in.Columns, row, in.Relative = []string{p.column.name}, []providers.Cell{numberCell(signed(in).Values[0])}, true
				in.Values, in.Reverse = nil, false
			}
		case position:
			in.From.Value, in.To.Value = p.values[0].Text, p.values[1].Text
		case limit, lifetime:
			in.N, in.TTL = cmp.Or(p.n, in.N), cmp.Or(p.ttl, in.TTL)
		}
	}
	if c.action.name == "remove" && in.Op == providers.OpUpdateRows {
		row = slices.Repeat([]providers.Cell{providers.Null}, len(in.Columns))
	}
	if row != nil {
		in.Rows = [][]providers.Cell{row}
	}
	return in, keys
}

// spares reports whether a condition is left out of a read, since every row passes it.
func (c *candidate) spares(p *part) bool { return p.needless && p.denial == 0 && Reads(c.action.op) }

// joined adds a condition's filters to others. Tests of two columns of the same related rows become one, which
// one row must pass.
func joined(all, more []providers.Filter) []providers.Filter {
	for i, f := range all {
		if f.Related == nil || more[0].Related == nil || f.Is != providers.Equal || more[0].Is != providers.Equal {
			continue
		}
		both, to := *f.Related, *more[0].Related
		tests := slices.DeleteFunc(slices.Clone(to.Filters), func(test providers.Filter) bool {
			return slices.ContainsFunc(both.Filters, func(other providers.Filter) bool { return other.Column == test.Column })
		})
		if both.Table == to.Table && both.Keys == to.Keys && both.Here == to.Here && both.There == to.There &&
			(to.Total != nil || len(tests) > 0 && tests[len(tests)-1].Column == to.Filters[len(to.Filters)-1].Column) {
			both.Filters, both.Total = slices.Concat(both.Filters, tests), cmp.Or(both.Total, to.Total)
			all[i].Related = &both
			return all
		}
	}
	return append(all, more...)
}

func textsOf(cells []providers.Cell) (texts []string) {
	for _, cell := range cells {
		texts = append(texts, cell.Text)
	}
	return texts
}

// filtersOf returns a condition's filters. One on the members of keys is a test of their elements.
func (c *candidate) filtersOf(p *part) []providers.Filter {
	if p.column == nil || !p.column.builtIn || p.column.name != keyquery.Member || c.view.shape != "keys" {
		return p.filters
	}
	inner, is := p.filters[0], providers.Equal
	if inner.Is == providers.NotEqual || inner.Is == providers.Lacks {
		inner.Is, is = inverses[inner.Is], providers.NotEqual
	}
	return []providers.Filter{{Is: is, Related: &providers.Related{Here: keyquery.Key, There: keyquery.Key,
		Keys: providers.KeyRows{Pattern: c.source.pattern, Elements: true}, Filters: []providers.Filter{inner}}}}
}

// intent returns what a candidate does, as a native command where one does all of it. Op is empty if its parts
// do not fit.
func (c *candidate) intent() providers.Intent {
	in, keys := c.gather()
	s, shape := c.source, c.view.shape
	if in.N == 0 && Reads(in.Op) {
		in.N = c.unsaidLimit()
	}
	if in.GroupBy != "" && len(in.Columns) == 0 {
		in.Columns, in.GroupBy = []string{in.GroupBy}, ""
	}
	switch {
	// "The episodes" are not featured:episodes, but "the top players" may be those of a leaderboard.
	case !c.fitsTotal(), c.find(via).vague && !c.isScored():
		return providers.Intent{}
	case shape == theServer:
		topic := s.topic
		topic.N = in.N
		return only(in.N == 0 || topic.Op == providers.OpSlowLog, topic)
	case shape == oneTable:
		return c.onTable(in)
	case s.key != "":
		if native := c.onKey(in); native.Op != "" || shape == "key" && in.Op != providers.OpUpdateRows {
			return native
		}
	case in.Op == providers.OpEstimate:
		return c.estimate(in)
	case in.Op == providers.OpCountRows && c.roles == via && s.ids == 0 && !s.spelled:
		return providers.Intent{Op: providers.OpLength, Key: keys.Via, Type: c.find(via).other.family().Type}
	}
	return c.onRows(in, c.spanning(keys))
}

// spanning gives some rows the pattern of the candidate's source, or the narrower one of the ids that they go by.
func (c *candidate) spanning(keys providers.KeyRows) providers.KeyRows {
	keys.Pattern, keys.Elements = c.view.shortest(c.source), c.view.hasElements()
	if keys.Via != "" && inventory.MatchGlob(keys.Pattern, keys.Prefix+"*"+keys.Suffix) {
		keys.Pattern = inventory.EscapeGlob(keys.Prefix) + "*" + inventory.EscapeGlob(keys.Suffix)
	}
	return keys
}

func (c *candidate) onTable(in providers.Intent) providers.Intent {
	if in.Table = c.source.table; in.Op == providers.OpSelect && (c.showsTooFew() || c.view.columnWords&^c.used != 0) {
		in.Columns = nil
	}
	// The rows that refer to nothing are not the top group.
	if in.N > 0 {
		in.Filters = c.withGroup(in.Filters)
	}
	return only(in.TTL == 0, in)
}

// withGroup adds to some filters that a row has the column to group by.
func (c *candidate) withGroup(filters []providers.Filter) []providers.Filter {
	if by := c.find(group); by.column != nil && by.column.sparse && by.join == nil &&
		!slices.ContainsFunc(c.parts, func(p *part) bool { return p != by && p.column == by.column }) {
		return append(filters, providers.Filter{Column: by.column.name, Is: providers.NotEqual, Value: providers.Null})
	}
	return filters
}

// showsTooFew reports whether more columns may be wanted than a candidate shows: "names" fits first_name and
// last_name, and "title and link" lists something that it does not.
func (c *candidate) showsTooFew() bool {
	r, shown := c.view.reader, span(0)
	for _, p := range c.parts {
		shown |= when0(p.role == shownColumn, p.words)
	}
	more := r.within(r.all(), "and what|and which|and where|and who|and when|and how|whole record|full record") != 0
	return slices.ContainsFunc(c.parts, func(p *part) bool {
		next, previous := r.after(p.words.end()+1, article), r.before(p.words.first(), article)
		listed := r.is(p.words.end(), "and") && r.content(next) && !shown.has(next) ||
			r.is(previous, "and|,") && r.content(previous-1) && !shown.has(previous-1) && !c.source.words.has(previous-1)
		tied := p.named && c.view.isTied(p) && (c.source.table != nil || p.link.missing > 0)
		return p.role == shownColumn && p.named && (more || listed || tied || p.link.headless || r.isAside(p.words))
	})
}

// isTied reports whether the words for a part's column fit another as well.
func (v *view) isTied(p *part) bool {
	return slices.ContainsFunc(v.columns, func(other *column) bool {
		return other != p.column && slices.ContainsFunc(other.links, func(l link) bool {
			return l.words&p.link.words != 0 && l.words.size() >= p.link.words.size() && l.cost() <= p.link.cost()
		})
	})
}

// fitsTotal is false for a sum of times, and for the top ones of a single total.
func (c *candidate) fitsTotal() bool {
	total := c.find(measure).column
	return total == nil || (c.roles&group != 0 || c.roles&(extreme|limit|having) == 0) &&
		(!total.isTime() || !cue("sum|average").has(c.action.name))
}

func only(holds bool, in providers.Intent) providers.Intent {
	if holds {
		return in
	}
	return providers.Intent{}
}

// defaultLimit is taken where the objective asks for the top ones and gives no number.
const defaultLimit = 10

// unsaidLimit is how many rows a superlative asks for: one, or ten where they are in the plural.
func (c *candidate) unsaidLimit() int64 {
	p, r := cmp.Or(c.find(order).orNil(), c.find(extreme).orNil()), c.view.reader
	if p == nil || p.core == 0 || r.term(p.core.first()).kind == "sort" || r.is(p.words.end(), "first") {
		return 0
	}
	noun := c.source.noun
	if p.role == extreme {
		noun = c.find(group).words
	}
	several := r.plural(noun) && (noun.first() < p.core.first() || noun.first() <= p.words.end()+1) &&
		!r.is(noun.first()-1, "in|of|on|the|among|across") ||
		r.plural(one(p.words.end())) || r.is(p.words.end(), persons)
	// "The client with the most tokens" is one, and so is "which day had the most".
	with := r.before(p.core.first(), article)
	single := noun != 0 && !r.plural(noun) && noun.end() <= p.core.first() ||
		r.is(with, "with|had") && r.content(with-1) && !r.plural(one(with-1)) && r.term(with-2).kind != "at"
	if several && !single && r.within(r.request, "is|has|was|one") == 0 {
		return defaultLimit
	}
	return 1
}

func (p *part) orNil() *part {
	if p.role == 0 {
		return nil
	}
	return p
}

// onRows returns the key query.
func (c *candidate) onRows(in providers.Intent, keys providers.KeyRows) providers.Intent {
	if !c.fitsQuery(in, keys) {
		return providers.Intent{}
	}
	if keys.Via == "" {
		in.Filters = slices.Concat(c.view.narrowed(c.source, keys.Elements), in.Filters)
	}
	in.Filters = c.withGroup(in.Filters)
	if in.Keys = &keys; in.Op == providers.OpSelect {
		in.Columns = c.listed(in.Columns)
	}
	return in
}

func (c *candidate) fitsQuery(in providers.Intent, keys providers.KeyRows) bool {
	isQuery := slices.Contains([]providers.Op{providers.OpSelect, providers.OpCountRows, providers.OpDeleteRows}, in.Op) ||
		c.roles&(group|measure) != 0 || !keys.Elements
	return isQuery && (Reads(in.Op) || !c.isScored()) && (in.Op != providers.OpUpdateRows || in.TTL == 0)
}

// isScored reports whether the rows are picked or sorted by their place in a collection of ids.
func (c *candidate) isScored() bool {
	return slices.ContainsFunc(c.parts, func(p *part) bool { return p.requires != nil })
}

// listed returns the columns of a listing, or nil for all. It adds the key, and an order that * would not show.
func (c *candidate) listed(asked []string) []string {
	sorted := c.find(order).column
	hidden := sorted != nil && (sorted.builtIn && sorted.name != keyquery.Value && !c.isScored() || len(sorted.path) > 1)
	switch {
	case c.view.hasElements() || c.find(shownColumn).what == "all" || slices.Contains(asked, keyquery.Value):
		return nil
	case len(asked) == 0 && !hidden && !c.picksByName():
		return nil
	case sorted != nil && sorted.place == 0:
		asked = append(asked, sorted.name)
	}
	return unique(slices.Insert(asked, 0, keyquery.Key))
}

// picksByName reports whether a listing leaves out some names and asks nothing of the values.
func (c *candidate) picksByName() bool {
	return c.roles == condition && !slices.ContainsFunc(c.parts, func(p *part) bool {
		return p.column == nil || p.column.place == 0 || p.filters[0].Is != providers.NotEqual
	})
}

func unique(all []string) (kept []string) {
	for _, text := range all {
		if !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}
