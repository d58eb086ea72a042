package grammar

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"keyplan/plan/internal/masking"
	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// The kinds of source.
const (
	oneKey = "key"
	// someKeys are those of one family, and mergedKeys those of several that are alike.
	someKeys, mergedKeys = "keys", "merged"
	// keysUnder are all that match a pattern, of whatever family.
	keysUnder, allKeys   = "under", "all"
	oneTable, theServer  = "table", "server"
	maxSources, maxNames = 28, 6
)

// source is what an objective could be about.
type source struct {
	evidence
	kind     string
	table    *inventory.Group
	families []*inventory.Family
	// key is set where the source is one key. pattern matches its keys.
	key, pattern string
	places       []place
	// topic is what a question to the server reads.
	topic providers.Intent
	// words are the tokens that name it: noun those of the last word of its name, and ids those of its varying parts.
	words, noun, ids span
	// spelled is true if the objective has the name or the pattern written out.
	spelled bool
	// invented says how the objective names a key that is like none in the reading, or is "".
	invented string
	// unsaid are the fixed parts of the name that the objective leaves out.
	unsaid []string
}

// place is one segment of a name, and how the objective gives it.
type place struct {
	inventory.Segment
	// value is the segment's whole text, or with open only its start.
	value string
	open  bool
	link  link
	id    binding
	// tail is true for the end of the segment before it.
	tail bool
}

func wordsOf(places []place) (all span) {
	for _, p := range places {
		all |= p.link.words | p.id.words
	}
	return all
}

// family returns the first of the source's families, or an empty one if their types differ.
func (s *source) family() *inventory.Family {
	if len(s.families) == 0 || slices.ContainsFunc(s.families, func(f *inventory.Family) bool {
		return f.Type != s.families[0].Type
	}) {
		return &inventory.Family{}
	}
	return s.families[0]
}

func (s *source) display() string {
	if s.table != nil {
		return shown(s.table.Name)
	}
	return either(s.kind == allKeys, "all keys", shown(cmp.Or(s.key, s.pattern, "the server")))
}

// findSources keeps the sources that promise to explain most.
func (r *reader) findSources(keyed bool) {
	all := r.tableSources()
	if keyed {
		for _, family := range r.contents.Families {
			for _, places := range r.namings(family) {
				all = append(all, r.sourceOf(someKeys, places, family))
			}
		}
		all = append(all, r.merged(all)...)
		whole := &source{kind: allKeys, pattern: "*", families: r.contents.Families}
		all = slices.Concat(all, r.subtrees(all), r.spelledSources())
		all = append(all, r.newKeys(all)...)
		r.sources = append(r.serverSources(), whole)
	}
	promise := map[*source]float32{}
	for _, s := range all {
		var pointed span
		for _, family := range s.families {
			pointed |= r.pointers[family]
		}
		promise[s] = s.score + 3*float32((s.words&^r.next).size()) + 2*float32((pointed&^s.words).size())
	}
	slices.SortStableFunc(all, func(a, b *source) int { return cmp.Compare(promise[b], promise[a]) })
	r.sources = append(r.sources, all[:min(len(all), maxSources)]...)
}

func (r *reader) tableSources() (found []*source) {
	for i := 0; r.inventory.Keys == nil && i < len(r.inventory.Groups); i++ {
		table := &r.inventory.Groups[i]
		for _, l := range slices.Concat(r.tableLinks(table), r.links(when(table.Name != table.Table, table.Name)),
			[]link{{}}) {
			s := &source{kind: oneTable, table: table, words: l.words, noun: l.words}
			r.noteName(s, l, "table")
			found = append(found, s)
		}
	}
	for _, place := range r.find("table|collection") {
		if at := place.end(); len(r.inventory.Groups) == 0 && !r.inventory.Complete && r.content(at) {
			table := &inventory.Group{Name: r.tokens[at].text, Table: r.tokens[at].text}
			s := &source{kind: oneTable, table: table, words: one(at), noun: one(at)}
			r.noteName(s, link{words: one(at)}, "table")
			found = append(found, s)
		}
	}
	return found
}

// namings returns the likeliest ways in which the objective could give a family's segments.
func (r *reader) namings(family *inventory.Family) [][]place {
	all := [][]place{nil}
	segments := family.Segments
	if family.Tail != "" {
		segments = append(slices.Clip(segments), inventory.Segment{Text: family.Tail})
	}
	for at, segment := range segments {
		unsaid := place{Segment: segment, value: segment.Text, open: segment.Class != inventory.Literal,
			tail: at == len(family.Segments)}
		var next [][]place
		links, ids := r.links(segment.Text), r.bindings(family, at)
		for _, known := range all {
			for _, l := range append(links[:min(len(links), 3):min(len(links), 3)], link{}) {
				for _, id := range append(slices.Clip(ids), binding{value: unsaid.value, open: unsaid.open}) {
					p := unsaid
					p.link, p.id, p.value, p.open = l, id, id.value, id.open
					// Among very many prefixes, each is a name all the same.
					if at == 0 && segment.Class == inventory.ClassName && id.stored && !id.open {
						p = place{Segment: inventory.Segment{Text: id.value}, value: id.value, link: link{words: id.words}}
					}
					if (l.words|id.words)&wordsOf(known) == 0 && l.words&id.words == 0 {
						next = append(next, append(slices.Clip(known), p))
					}
				}
			}
		}
		slices.SortStableFunc(next, func(a, b []place) int { return worth(b) - worth(a) })
		// The best that has no id stays, since a number may be something else.
		open := slices.IndexFunc(next, func(places []place) bool {
			return !slices.ContainsFunc(places, func(p place) bool { return p.id.words != 0 })
		})
		if all = slices.Clip(next[:min(len(next), maxNames)]); open >= maxNames {
			all = append(all, next[open])
		}
	}
	return slices.DeleteFunc(all, func(places []place) bool {
		return worth(places)+12 < worth(all[0]) && wordsOf(places) == 0
	})
}

func worth(places []place) (n int) {
	for _, p := range places {
		n += 6*p.link.words.size() - p.link.cost() + map[bool]int{true: 6, false: 2}[p.id.stored]*min(p.id.words.size(), 2)
	}
	return n
}

// sourceOf weighs one naming of some families.
func (r *reader) sourceOf(kind string, places []place, families ...*inventory.Family) *source {
	s := &source{kind: kind, families: families, places: places, words: wordsOf(places)}
	open, last := false, -1
	for i, p := range places {
		mark := when(i > 0 && !p.tail, families[0].Separator())
		s.pattern += mark + inventory.EscapeGlob(p.value) + when(p.open, "*")
		s.key, open, s.ids = s.key+mark+p.value, open || p.open, s.ids|p.id.words
		if p.link.words != 0 {
			s.noun = p.link.words
		}
		if p.Class == inventory.Literal && p.Text != "" {
			last = i
		}
	}
	if s.key = when(!open, s.key); open && kind != keysUnder && !places[len(places)-1].open && s.words != 0 {
		s.key = r.onlyMatch(s)
		r.note(&s.evidence, "only match", when(s.key != "", "one"), when(s.ids != 0, "id"))
	}
	if s.key != "" {
		s.kind, s.pattern = oneKey, inventory.EscapeGlob(s.key)
	}
	for i, p := range places {
		position := cmp.Or(when(i == len(places)-1, "end"), when(i == last, "last"), when(i == 0, "first"), "middle")
		switch {
		case p.link.words != 0:
			r.noteName(s, p.link, either(p.Class == inventory.Literal, position, "stem"))
		case p.Class == inventory.Literal && p.Text != "":
			r.noteUnsaid(s, i, position)
		}
		if p.id.words != 0 {
			r.noteID(s, i)
		}
	}
	r.note(&s.evidence, "source", s.kind, when(s.noun != 0, "noun"), when(s.ids != 0, "id"))
	return s
}

// onlyMatch returns the key that a source's pattern matches if there is just one, as site:*:posts:142 may.
func (r *reader) onlyMatch(s *source) (key string) {
	for _, family := range s.families {
		for _, name := range family.Names {
			if !r.inventory.Complete || !inventory.MatchGlob(s.pattern, name) {
				continue
			} else if key != "" {
				return ""
			}
			key = name
		}
	}
	return key
}

func (r *reader) noteName(s *source, l link, position string) {
	if l.words == 0 {
		r.note(&s.evidence, "unnamed", position)
		return
	}
	t := r.term(l.words.end() - 1)
	r.note(&s.evidence, "name", l.how.String(), l.wholeness(), when(l.opposite, "opposite"))
	r.noteCloser(&s.evidence, "name", l, r.closestNoun)
	r.noteCloser(&s.evidence, "name and field", l, r.closestField)
	r.note(&s.evidence, "name at", position, l.wholeness())
	r.note(&s.evidence, "name is", t.kind, either(l.how == same, "same", "other"))
	r.note(&s.evidence, "name speech", t.speech, either(l.how == same, "same", "other"))
	r.note(&s.evidence, "name in", t.zone, when(r.term(l.words.first()).opens, "opens"))
	r.note(&s.evidence, "name after", r.term(l.words.first()-1).word)
	r.note(&s.evidence, "name before", r.term(l.words.end()).kind, r.term(l.words.end()).tie)
}

// noteUnsaid weighs a fixed segment that the objective leaves out.
func (r *reader) noteUnsaid(s *source, at int, position string) {
	text, prefix := s.places[at].Text, ""
	for _, p := range s.places[:at+1] {
		prefix += p.value + s.families[0].Separator()
	}
	s.unsaid = append(s.unsaid, words.Form(text))
	// What most keys start with tells none of them apart.
	from, to := inventory.Span(r.inventory.Keys, prefix)
	share := either((to-from)*2 > r.inventory.Keys.Len(), "most", "some")
	said := cmp.Or(when(wordsOf(s.places[:at]) != 0, "after said"), when(s.words != 0, "before said"))
	r.note(&s.evidence, "unsaid", position, said, share)
	r.note(&s.evidence, "unsaid is", either(masking.IsCommon(words.Form(text)), "common", "rare"), when(strings.HasSuffix(text, "ed"), "-ed"), said)
	r.note(&s.evidence, "unsaid word", words.Form(text), said)
}

// merged joins the sources that differ only in words that were not said, as person:alice and person:bob do.
func (r *reader) merged(sources []*source) (found []*source) {
	var groups [][]*source
	byForm := map[string][]int{}
	for _, s := range sources {
		family := s.family()
		form := string(family.Type) + string(family.Encoding) + family.Separator() + when(s.words == 0, s.places[0].Text)
		for _, p := range s.places {
			form += when(!p.tail, ":") + ","
			if said := p.link.words | p.id.words; said != 0 {
				form += fmt.Sprint(when(p.link.missing == 0 || p.id.words != 0, fmt.Sprint(p.value, p.open)), said)
			}
		}
		at := slices.IndexFunc(byForm[form], func(g int) bool { return alike(groups[g][0].family(), family) })
		if at < 0 {
			at, byForm[form], groups = len(byForm[form]), append(byForm[form], len(groups)), append(groups, nil)
		}
		groups[byForm[form][at]] = append(groups[byForm[form][at]], s)
	}
	for _, group := range groups {
		if len(group) > 1 {
			found = append(found, r.merge(group))
		}
	}
	return found
}

func (r *reader) merge(group []*source) *source {
	places := slices.Clone(group[0].places)
	var families []*inventory.Family
	for _, s := range group {
		families = append(families, s.families...)
		for i, p := range s.places {
			if p.value != places[i].value || p.open != places[i].open {
				start := sharedStart(p.value, places[i].value)
				places[i] = place{Segment: inventory.Segment{Class: inventory.ClassName}, open: !p.tail ||
					!places[i-1].open, tail: p.tail}
				// "The template cache" is template.cache.sidebar and template.cache.footer.
				at := slices.IndexFunc(r.links(start), func(l link) bool { return l.words == p.link.words })
				if at >= 0 && !p.tail {
					places[i].Text, places[i].value, places[i].link = start, start, r.links(start)[at]
				}
			}
		}
		r.note(&s.evidence, "one of", few(len(group)), s.kind, when(s.words != 0, "said"))
	}
	return r.sourceOf(mergedKeys, places, families...)
}

// sharedStart returns the words that two names start with, up to the mark after them.
func sharedStart(a, b string) string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return a[:strings.LastIndexAny(a[:n], "._-/|")+1]
}

// alike reports whether two families have mostly the same fields.
func alike(a, b *inventory.Family) bool {
	shared := 0
	for _, field := range a.Fields {
		if slices.ContainsFunc(b.Fields, func(other *inventory.Field) bool { return slices.Equal(other.Path, field.Path) }) {
			shared++
		}
	}
	return shared*2 >= max(len(a.Fields), len(b.Fields))
}

// subtrees returns all the keys under the last segment that was said.
func (r *reader) subtrees(sources []*source) (found []*source) {
	type subtree struct {
		pattern string
		words   span
	}
	seen := map[subtree]bool{}
	for _, s := range sources {
		end := len(s.places)
		for end > 0 && wordsOf(s.places[end-1:end]) == 0 {
			end--
		}
		if end == 0 || end == len(s.places) || s.places[end].tail ||
			slices.ContainsFunc(s.places[:end], func(p place) bool { return p.open }) {
			continue
		}
		rest := place{Segment: inventory.Segment{Class: inventory.ClassName}, open: true}
		under := r.sourceOf(keysUnder, append(slices.Clone(s.places[:end]), rest), s.families...)
		if id := (subtree{under.pattern, under.words}); !seen[id] {
			seen[id] = true
			if under.families = r.contents.Matching(under.pattern); len(under.families) > len(s.families) ||
				s.key != "" {
				found = append(found, under)
			}
		}
	}
	return found
}
