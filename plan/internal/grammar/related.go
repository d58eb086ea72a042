package grammar

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// related returns the parts that bring other sources to bear on a view of one.
func (v *view) related(s *source) []*part {
	extra := &view{reader: v.reader, shape: v.shape, families: v.families, columns: v.columns}
	for _, other := range v.sources {
		said := other.words &^ s.words
		switch family := other.family(); {
		case other.table != nil:
			extra.findForeignKeys(s, other)
		case other == s || len(other.families) == 0 || other.invented != "" && s.kind != oneKey:
		case said == 0 && other.kind != oneKey && (other.words != 0 || v.pointers[family]&v.fields&^s.words == 0):
		case s.kind == oneKey:
			if other.follows(s) {
				extra.addOther(part{role: otherKey, evidence: other.evidence, words: said, other: other}, s)
			}
		case v.shape != "keys" || s.kind == allKeys:
		case other.kind == oneKey:
			extra.findCollection(s, other)
		case other.kind != keysUnder && !slices.Contains(s.families, family):
			extra.findReferences(s, other)
		}
	}
	return extra.parts
}

// follows reports whether a source is a key of the same kind as another, and is named after it.
func (s *source) follows(first *source) bool {
	own, before := s.words&^first.words, first.words&^s.words
	alike := s.family().Type == first.family().Type && s.family().Encoding == first.family().Encoding
	return s.kind == oneKey && s.key != first.key && own != 0 && before != 0 && own.first() > before.first() &&
		(alike || s.family().Type == "")
}

func (v *view) addOther(p part, s *source) {
	v.note(&p.evidence, "other", either(p.other.family() == s.family(), "same family", "other family"),
		p.other.invented)
	v.add(p)
}

// findCollection offers a collection whose members name the source's keys: to read those keys, or to leave them out.
func (v *view) findCollection(s, ids *source) {
	links := ids.family().Links
	at := slices.IndexFunc(links, func(l inventory.Link) bool { return slices.Contains(s.families, l.To) })
	if at < 0 {
		v.findListedColumn(s, ids)
		return
	}
	p := &part{role: via, what: string(ids.family().Type), evidence: ids.evidence, words: ids.words &^ s.words,
		other: ids, ids: links[at], vague: ids.words&^s.words == 0 && len(ids.unsaid) > len(s.unsaid)}
	v.note(&p.evidence, "via", few(at), few(len(links)), when(s.noun != 0, "rows named"))
	v.note(&p.evidence, "via says", when(p.words != 0, "own words"), when(ids.words&s.words != 0, "shares"), when(ids.noun&s.words != 0, "noun"))
	test := *p
	test.role, test.what = condition, "listed"
	test.filters = []providers.Filter{{Is: providers.Equal,
		Related: &providers.Related{Here: keyquery.Key, There: keyquery.Member,
			Keys: providers.KeyRows{Pattern: ids.pattern, Elements: true}, Prefix: p.ids.Prefix, Suffix: p.ids.Suffix}}}
	if test.words != 0 {
		v.add(test)
	}
	v.keep(*p)
	p = v.parts[len(v.parts)-1]
	for _, inner := range v.viewOf(ids, string(ids.family().Type)).parts {
		if c := inner.column; c != nil && c.builtIn && (c.name == keyquery.Score || c.name == keyquery.Position) &&
			inner.role&(order|condition) != 0 {
			outer := *inner
			outer.requires = p
			v.parts = append(v.parts, &outer)
		}
	}
}

// findListedColumn offers that a column is among the ids in a collection: "trips of riders on the watchlist".
func (v *view) findListedColumn(s, ids *source) {
	for _, l := range ids.family().Links {
		for _, c := range v.columns {
			if said := ids.words &^ s.words; said != 0 && !c.builtIn && c.isID() && sharesWord(c.name, l.To) {
				related := &providers.Related{Here: c.name, There: keyquery.Member,
					Keys: providers.KeyRows{Pattern: ids.pattern, Elements: true}}
				v.add(part{role: condition, what: "listed column", evidence: ids.evidence, words: said | closely(c.links)&^s.words,
					other: ids, filters: []providers.Filter{{Is: providers.Equal, Related: related}}})
			}
		}
	}
}

// findReferences offers conditions on other keys that the source's keys hold the ids of, or the other way round.
func (v *view) findReferences(s, other *source) {
	far, keys := v.viewOf(other, "keys"), providers.KeyRows{Pattern: other.pattern}
	for _, c := range v.columns {
		if prefix, suffix, ok := c.refersTo(other); ok {
			v.borrow(far, s, other, "of", providers.Related{Keys: keys, Here: c.name, There: keyquery.Key,
				Prefix: prefix, Suffix: suffix})
		}
	}
	for _, c := range far.columns {
		if prefix, suffix, ok := c.refersTo(s); ok {
			v.borrow(far, s, other, "with", providers.Related{Keys: keys, Here: keyquery.Key, There: c.name, Prefix: prefix,
				Suffix: suffix, Filters: []providers.Filter{{Column: c.name, Is: providers.NotEqual, Value: providers.Null}}})
		}
	}
}

// refersTo reports whether a column's values are ids of a source's keys, and what makes names of them.
// Since small numbers fit anything, those must also be named after the keys.
func (c *column) refersTo(s *source) (prefix, suffix string, ok bool) {
	family := s.family()
	if strings.Count(s.pattern, "*") != 1 || strings.Contains(s.pattern, `\`) || len(c.sample.Values) < 2 || c.name == keyquery.Member ||
		(c.kind != inventory.Text && (c.kind != inventory.Number || c.place == 0 && !sharesWord(c.name, family))) {
		return "", "", false
	}
	prefix, suffix, _ = strings.Cut(s.pattern, "*")
	for _, prefix := range slices.Compact([]string{prefix, prefix[:strings.LastIndex(prefix, family.Separator())+1]}) {
		if c.names(family, prefix, suffix) {
			return prefix, suffix, true
		}
	}
	return "", "", false
}

// names reports whether over two thirds of some of a column's values make names of a family.
func (c *column) names(family *inventory.Family, prefix, suffix string) bool {
	const tried = 60
	if c.some == nil {
		all := slices.Sorted(maps.Keys(c.sample.Values))
		for i := range inventory.Spread(0, len(all), tried) {
			c.some = append(c.some, all[i])
		}
	}
	hits := 0
	for _, value := range c.some {
		if _, found := slices.BinarySearch(family.Names, prefix+value+suffix); found {
			hits++
		}
	}
	return hits*3 > len(c.some)*2
}

// borrow makes parts of the best conditions and groups of related keys or rows.
func (v *view) borrow(far *view, s, other *source, how string, to providers.Related) {
	const most = 8
	to.Filters = slices.Concat(v.narrowed(other, false), to.Filters)
	said := other.words &^ s.words
	inner := slices.DeleteFunc(slices.Clone(far.parts), func(p *part) bool {
		return how == "with" && v.saysHowMany(p, other.noun, said) || p.words&said != 0 || p.words == 0 ||
			p.column == nil || p.column.builtIn || p.column.name == to.There ||
			(p.role != condition && (p.role != group || how != "of"))
	})
	slices.SortStableFunc(inner, func(a, b *part) int { return cmp.Compare(b.promise(), a.promise()) })
	for _, p := range append(inner[:min(len(inner), most)], &part{role: condition}) {
		if p.words|said == 0 {
			continue
		}
		outer, related := *p, to
		related.Filters = slices.Concat(to.Filters, p.filters)
		outer.words, outer.what = p.words|said, how+either(p.words == 0, " any", " some")
		v.note(&outer.evidence, "related", roleNames[p.role], outer.what, either(other.noun&said != 0, "named", "unnamed"))
		v.note(&outer.evidence, "related by", far.shape, outer.what, when(p.column != nil && !p.named, "?")+p.what)
		if p.column == far.columns[0] && v.after(other.noun.end(), idLink) == p.words.first() {
			v.note(&outer.evidence, "labelled", "first", far.shape)
		}
		if outer.join = &related; p.role == condition {
			outer.join, outer.column, outer.filters = nil, nil, []providers.Filter{{Is: providers.Equal, Related: &related}}
			outer.needless = outer.what == "of any" && v.alwaysRefers(to)
		}
		v.add(outer)
	}
	if how == "with" && other.noun&said != 0 {
		v.countRelated(other.noun, said, to)
	}
}

// saysHowMany reports whether a condition's words rather say how many related rows there are: "more than 3 orders",
// "no injured players".
func (v *view) saysHowMany(p *part, noun, said span) bool {
	return cue("range|equal").has(p.what) && !p.named && (said|v.nouns).has(p.core.end()) ||
		v.is(p.denial.first(), "no|without") && noun != 0 && p.words.end() <= noun.first()
}

// alwaysRefers reports whether every row of a table is known to hold a reference.
func (v *view) alwaysRefers(to providers.Related) bool {
	return to.Table != nil &&
		slices.ContainsFunc(v.columns, func(c *column) bool { return c.name == to.Here && c.sample.Whole && !c.sparse })
}

// countRelated offers conditions on how many related rows there are, where a number stands before their noun.
func (v *view) countRelated(noun, said span, to providers.Related) {
	for i := range run(max(0, noun.first()-3), noun.first()).all() {
		for _, p := range v.totalTests(i) {
			related, total := to, p.filters[0]
			p.role, p.what, p.words = condition, "with count", p.words|said
			p.filters, related.Total = []providers.Filter{{Is: providers.Equal, Related: &related}}, &total
			// A row with no related ones is in no group of them.
			if passes("0", total) {
				p.filters[0].Is, total.Is, p.denial = providers.NotEqual, inverses[total.Is], p.core
			}
			v.note(&p.evidence, "counts", few(noun.first()-i))
			v.keep(p)
		}
	}
}

// promise is about what a part gains, before it is known which action the words are left to.
func (p *part) promise() float32 { return p.score + 2*float32(p.words.size()) }

// narrowed returns the filters that leave out the other families which match a source's pattern.
func (r *reader) narrowed(s *source, elements bool) (filters []providers.Filter) {
	if s.kind != someKeys && s.kind != mergedKeys {
		return nil
	}
	add := func(column string, is providers.Comparison, value providers.Cell) {
		if !slices.ContainsFunc(filters, func(f providers.Filter) bool { return f.Column == column && f.Value == value }) {
			filters = append(filters, providers.Filter{Column: column, Is: is, Value: value})
		}
	}
	for _, other := range r.contents.Matching(s.pattern) {
		switch {
		case slices.Contains(s.families, other):
		case len(other.Segments) > len(s.families[0].Segments) && other.Mark == "":
			add(keyquery.Part(len(s.families[0].Segments)+1), providers.Equal, providers.Null)
		case other.Type != s.family().Type && !elements:
			add(keyquery.Type, providers.Equal, providers.Text(string(s.family().Type)))
		case other.Pattern() == s.families[0].Pattern(), len(other.Fields) > 0 &&
			alike(other, s.families[0]): // only their ids look different
		case len(other.Names) == 1 && len(other.Fields) == 0 && strings.HasSuffix(s.pattern, "*") && !strings.HasSuffix(s.pattern, other.Separator()+"*"):
			// It is one of them, whose id follows a stem as theirs do.
		default:
			add(keyquery.Key, providers.Unlike, providers.Text(other.Pattern()))
		}
	}
	return filters
}

// shortest returns a source's pattern without the wildcards that it can spare. room:* says the
// same as room:*:* where no key is shorter.
func (r *reader) shortest(s *source) string {
	pattern := s.pattern
	for strings.HasSuffix(pattern, ":*:*") && !s.spelled && r.inventory.Complete &&
		len(r.contents.Matching(strings.TrimSuffix(pattern, ":*"))) == len(s.families) {
		pattern = strings.TrimSuffix(pattern, ":*")
	}
	return pattern
}
