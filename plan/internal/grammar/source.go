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

// source is what an objective could be about: a table, one key, or the keys of some families.
type source struct {
	table    *inventory.Group
	rows     providers.KeyRows
	families []*inventory.Family
	// key is set where the source is one key.
	key string
	// subtree is every key that matches the pattern, of whatever family, and spelled says that
	// the objective has the name or the pattern written out.
	subtree, spelled bool
	// ids is the collection that rows.Via names.
	ids *inventory.Family
	// places are the segments of the name.
	places []place
	// idPlaces are those of the collection of ids.
	idPlaces []place
	// guessed are the words that only resemble the name.
	guessed span

	words, noun span
	cost        int
	// doubt is the question to ask if nothing else settles the source, and writeDoubt the one to
	// ask before changing it. loose is true if the name ends in a word that was not said.
	doubt, writeDoubt string
	// sibling is the question to ask where other keys fit the words as well, unless a member tells them apart.
	sibling string
	// nameless is the one to ask where little but an id was said, unless a field or a member fits too.
	nameless string
	loose    bool
}

// place is one segment of a name, and how the objective gives it.
type place struct {
	inventory.Segment
	// value is the segment's whole text, or with open only its start.
	value string
	open  bool
	mention
	// tail is true for the end of the segment before it.
	tail bool
	// id is the tokens that give a varying segment.
	id span
}

func (s *source) family() *inventory.Family {
	if len(s.families) == 0 || slices.ContainsFunc(s.families, func(f *inventory.Family) bool {
		return f.Type != s.families[0].Type
	}) {
		return &inventory.Family{}
	}
	return s.families[0]
}

// holdsElements reports whether the source's keys are collections, and not records.
func (s *source) holdsElements() bool {
	family := s.family()
	return isCollection(family.Type) || (family.Type == inventory.TypeHash && len(family.Fields) == 0)
}

func (s *source) hasID() bool {
	return slices.ContainsFunc(s.places, func(p place) bool { return p.id != 0 })
}

// keysMeant is the same for two sources that have the same keys.
func (s *source) keysMeant() string {
	if s.key != "" || s.spelled || len(s.families) == 0 {
		return s.display()
	}
	meant := s.rows.Via
	for _, p := range s.places {
		meant += when(p.id != 0, " "+p.value)
	}
	var names []string
	for _, family := range s.families {
		names = append(names, family.Names[0])
	}
	slices.Sort(names)
	return fmt.Sprint(meant, names)
}

func (s *source) display() string {
	switch {
	case s.table != nil:
		return shown(s.table.Name)
	case s.key != "":
		return shown(s.key)
	}
	return shown(s.rows.Pattern)
}

// What it costs to assume a part of a name.
const (
	namespaceCost = 1
	unsaidCost    = 4
	mergedCost    = 2
	// unnamedCost is for a source that only its fields or members point to.
	unnamedCost = 5
)

// tableSources returns the tables that are named, and those that a column may point to.
func (r *reader) tableSources() (found []*source) {
	for i := range r.inventory.Groups {
		table := &r.inventory.Groups[i]
		for _, m := range slices.Concat(r.links(table.Name), r.links(table.Table)) {
			// "Order by" is grammar even where there is a table of orders.
			if !r.is(m.words.first(), "order") || !r.is(m.words.end(), "by") || m.words.first() <= 1 {
				found = append(found, &source{table: table, words: m.words, noun: m.words, cost: 2 * m.cost})
			}
		}
		if i < maxTargets {
			found = append(found, &source{table: table, cost: unnamedCost})
		}
	}
	for _, place := range r.find("table|collection") {
		if at := place.end(); len(r.inventory.Groups) == 0 && !r.inventory.Complete && r.content(at) {
			table := &inventory.Group{Name: r.tokens[at].text, Table: r.tokens[at].text}
			found = append(found, &source{table: table, words: one(at), noun: one(at)})
		}
	}
	return found
}

// keySources returns the keys and the families that the words could name.
func (r *reader) keySources() []*source {
	var named []*source
	for _, family := range contentsOf(r.inventory).Families {
		for _, places := range r.namings(family) {
			named = append(named, r.sourceOf(places, family))
		}
	}
	families := slices.Concat(named, r.merged(named))
	found := slices.Concat(families, r.subtrees(families), r.spelledSources())
	found = append(found, &source{rows: providers.KeyRows{Pattern: "*"}, subtree: true, cost: mergedCost})
	return append(found, r.joins(found)...)
}

// namings returns the ways in which the objective could give a family's segments.
func (r *reader) namings(family *inventory.Family) [][]place {
	places, taken := make([]place, len(family.Segments)), span(0)
	for i, segment := range family.Segments {
		places[i] = place{Segment: segment, value: segment.Text, open: segment.Class != inventory.Literal}
	}
	if family.Tail != "" {
		places = append(places, place{Segment: inventory.Segment{Text: family.Tail}, value: family.Tail, tail: true})
	}
	// Close links go first, so that a word is not lost to a segment that it only resembles.
	for _, limit := range []int{0, 3 * guessCost} {
		for i := range places {
			for _, m := range r.links(places[i].Text) {
				if places[i].words == 0 && m.cost <= limit && m.words&(taken|r.verb()|r.excluded) == 0 &&
					!r.is(m.words.first()-1, "per|except") {
					places[i].mention, taken = m, taken|m.words
				}
			}
		}
	}
	all := [][]place{places}
	for i := range places {
		for _, known := range all {
			for _, bound := range r.idsAt(family, known, i) {
				if len(all) < 12 && bound.id&wordsOf(known) == 0 {
					all = append(all, slices.Replace(slices.Clone(known), i, i+1, bound))
				}
			}
		}
	}
	return all
}

// verb is the opening word where it can only be a verb.
func (r *reader) verb() span {
	if len(r.tokens) > 1 && (r.is(0, readVerb+"|"+deleteVerb+"|count|top|set") && !r.is(0, "search|report|view|release")) {
		return one(0)
	}
	return 0
}

func wordsOf(places []place) (all span) {
	for _, p := range places {
		all |= p.words | p.id
	}
	return all
}

func isRecord(family *inventory.Family) bool { return len(family.Fields) > 0 && family.Value.Seen == 0 }

// sourceOf prices one naming of some families.
func (r *reader) sourceOf(places []place, families ...*inventory.Family) *source {
	s := &source{families: families, places: places, words: wordsOf(places)}
	said, open := false, false
	for i, p := range places {
		colon := when(i > 0 && !p.tail, ":")
		s.rows.Pattern += colon + inventory.EscapeGlob(p.value) + when(p.open, "*")
		s.key, open = s.key+colon+p.value, open || p.open
		r.price(s, p, !said, i == len(places)-1)
		said = said || p.words|p.id != 0
	}
	if open {
		s.key = ""
	}
	if s.noun == 0 && !slices.ContainsFunc(places, r.identifies) {
		s.cost += unnamedCost
		s.loose = open || s.words == 0 || s.loose
		if s.words != 0 {
			s.nameless = fmt.Sprintf("No name here is %s. Is %s meant?", r.quote(s.words), s.display())
		}
	}
	return s
}

// price adds to a source what one place of its name assumes. leading says that nothing before it was said.
func (r *reader) price(s *source, p place, leading, last bool) {
	s.cost += p.cost
	switch {
	case p.words != 0:
		s.noun = p.words
		if p.cost >= guessCost && r.guessesAt(p.words, p.Text) {
			s.guessed |= p.words
		}
		// "Jobs" alone does not say completed_jobs, nor "teachers" headTeacher.
		partial := last && !p.open && p.cost >= partCost && p.words.size() == 1
		s.loose = s.loose || partial && (r.is(p.words.first(), thing+"|"+things) || r.plural(p.words) && !r.saysPlural(p))
	case last && cue("profile|info|data|detail|meta").has(words.Form(p.Text)):
		s.cost += namespaceCost // such a key is the thing itself
	case slices.ContainsFunc(r.links(p.Text), func(m mention) bool { return m.words&r.excluded != 0 }):
		s.cost += ignoredCost
	case p.Class == inventory.Literal && p.Text != "" && s.words != 0:
		r.assume(s, p.Text, leading, last)
	}
}

// saysPlural reports whether a segment ends in a plural that its mention has too, as "matches" does not match-events.
func (r *reader) saysPlural(p place) bool {
	parts := words.Split(p.Text)
	return words.Plural(p.Text) &&
		slices.ContainsFunc(r.wordLinks(parts[len(parts)-1]), func(m mention) bool { return m.words == p.words })
}

// identifies reports whether an id says by itself which keys are meant. A date does not.
func (r *reader) identifies(p place) bool {
	last := p.id.end() - 1
	return (r.isID(last) && r.tokens[last].date == "") || p.id.size() > 2
}

// assume prices a fixed segment that the objective leaves out.
func (r *reader) assume(s *source, text string, leading, last bool) {
	question := fmt.Sprintf("The objective does not say %s, which is part of the name. Is that meant?", shown(text))
	from, to := inventory.Span(r.inventory.Keys, text+":")
	// Trips are trip:* before they are events:trips.
	if leading && (to-from)*2 <= r.inventory.Keys.Len() && r.namesOtherGroup(s) {
		s.cost, s.writeDoubt = s.cost+margin, question
		s.nameless = when(s.words.size() == 1, question)
	}
	if leading && ((to-from)*2 > r.inventory.Keys.Len() || !masking.IsCommon(words.Form(text))) {
		s.cost += namespaceCost
		return
	}
	s.cost += map[bool]int{true: synonymCost, false: unsaidCost}[leading]
	// A name of several words needs no more where it starts only one key.
	s.loose = s.loose || (last && (s.noun.size() < 2 || r.hasSiblings(s.families[0].Names[0])))
	if (leading && s.words.size() < 2 || last) && masking.IsCommon(words.Form(text)) && !thing.has(words.Form(text)) {
		s.writeDoubt = question
	}
	if qualifier.has(text) || (strings.HasSuffix(text, "ed") && text != "feed" &&
		(!last || r.hasSiblings(s.families[0].Names[0]))) {
		s.doubt = question
	}
}

func (r *reader) hasSiblings(key string) bool {
	from, to := inventory.Span(r.inventory.Keys, strings.TrimSuffix(key, lastSegment(key)))
	return to-from > 1
}

// namesOtherGroup reports whether the first segment that was said is also the prefix of other keys.
func (r *reader) namesOtherGroup(s *source) bool {
	at := slices.IndexFunc(s.places, func(p place) bool { return p.words != 0 })
	return at > 0 && (r.namesGroup(s.places[at].words.first()) || r.inventory.GroupOf(s.places[at].Text+":") != nil)
}

// merged joins the sources that differ only in words that were not said, as person:alice and
// person:bob do. Each alone is then a guess.
func (r *reader) merged(sources []*source) (found []*source) {
	var groups [][]*source
	byForm := map[string][]int{}
	for _, s := range sources {
		form := fmt.Sprint(s.family().Type, s.family().Encoding, when(s.words == 0, s.places[0].Text))
		for _, p := range s.places {
			form += when(!p.tail, ":") + "," + when(p.words|p.id != 0, fmt.Sprint(p.value, p.open))
		}
		at := slices.IndexFunc(byForm[form], func(g int) bool { return alike(groups[g][0].family(), s.family()) })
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
				places[i] = place{Segment: inventory.Segment{Class: inventory.ClassName}, open: !p.tail ||
					!places[i-1].open, tail: p.tail}
			}
		}
		s.sibling = eitherOf(group[0].display(), group[1].display())
		if s.key == "" {
			s.cost += mergedCost
		}
	}
	s := r.sourceOf(places, families...)
	s.cost += mergedCost
	return s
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
	seen := map[string]bool{}
	for _, s := range sources {
		end := len(s.places)
		for end > 0 && s.places[end-1].words|s.places[end-1].id == 0 {
			end--
		}
		if end == 0 || end == len(s.places) || s.places[end].tail ||
			slices.ContainsFunc(s.places[:end], func(p place) bool { return p.open }) {
			continue
		}
		under := r.sourceOf(append(slices.Clone(s.places[:end]),
			place{Segment: inventory.Segment{Class: inventory.ClassName}, open: true}))
		if id := fmt.Sprint(under.rows.Pattern, under.words); !seen[id] {
			seen[id] = true
			under.subtree, under.families = true, contentsOf(r.inventory).Matching(under.rows.Pattern)
			under.cost += guessCost
			// It may be only that one key, or records that have other keys under them.
			if (s.key != "" && len(under.families) == 1) || slices.ContainsFunc(sources, func(other *source) bool {
				return other.words == under.words && other.rows.Pattern == under.rows.Pattern && len(other.family().Fields) > 0 &&
					len(other.families) < len(under.families) && other.sibling == "" && r.find("keys") == nil
			}) {
				under.cost += margin
			}
			found = append(found, under)
		}
	}
	return found
}

// spelledSources returns the keys, prefixes and patterns that are written out.
func (r *reader) spelledSources() (found []*source) {
	for i, t := range r.tokens {
		s := &source{words: one(i), noun: one(i), spelled: true,
			rows: providers.KeyRows{Pattern: inventory.EscapeGlob(t.text)}}
		key, presence := r.inventory.Lookup(t.text)
		written := strings.ContainsAny(t.text, ":*") && !t.mark && jsonLength(t.text) == 0 && !r.is(i-1, "select")
		lead := r.endsAt(r.before(i, article+"|prefix")+1, startingWith)
		present := presence == inventory.Present && lead == 0 && (written || t.quoted || t.root == "")
		switch {
		case !present && r.widen(s, lead, written):
			found = append(found, s)
		// One that is absent may be a key to create.
		case present || (written && !strings.Contains(t.text, "*") && !r.is(0, readVerb)):
			s.key, s.families = t.text, []*inventory.Family{cmp.Or(r.inventory.FamilyOf(t.text),
				&inventory.Family{Type: key.Type})}
			found = append(found, s)
		}
	}
	return found
}

// widen makes a source of one token the keys that it matches or starts, if there may be any. lead is a
// "starting with" before it, and written says that it has the marks of a key.
func (r *reader) widen(s *source, lead span, written bool) bool {
	text, pattern := r.tokens[s.words.first()].text, s.rows.Pattern
	switch {
	case written && strings.Contains(text, "*"):
		pattern = text
	case lead != 0 && r.inventory.LookupPrefix(text) == inventory.Present:
		pattern, s.words = pattern+"*", run(lead.first(), s.words.end())
	case written:
		pattern = strings.TrimSuffix(pattern, ":") + ":*"
	default:
		return false
	}
	families := contentsOf(r.inventory).Matching(pattern)
	if len(families) == 0 && (r.inventory.Complete || !strings.HasSuffix(strings.TrimSuffix(text, ":"), "*")) {
		return false
	}
	s.subtree, s.rows.Pattern, s.families = true, pattern, families
	return true
}

// joins follows the ids in each collection into the keys that they name.
func (r *reader) joins(sources []*source) (found []*source) {
	for _, ids := range sources {
		for n, link := range ids.family().Links {
			if ids.key == "" || (ids.loose && ids.words != 0) || (ids.words == 0 && ids.family().Type != inventory.TypeZSet) {
				break
			}
			s := r.sourceOf(r.namings(link.To)[0], link.To)
			// The ids of a collection are those of the keys beside it, unless the objective says otherwise.
			beside := n == 0 && (len(ids.family().Links) == 1 || segmentAt(ids.key, 0) == segmentAt(link.To.Names[0], 0))
			if s.words == 0 && (!beside || ids.words == 0) {
				continue
			}
			s.rows.Via, s.rows.Prefix, s.rows.Suffix = ids.key, link.Prefix, link.Suffix
			// The ids may also name keys beside the family, whose names all start with more than the prefix.
			stem, _, _ := strings.Cut(strings.TrimPrefix(s.rows.Pattern, link.Prefix), "*")
			if link.Prefix != "" && stem != "" && len(r.links(stem)) == 0 {
				s.rows.Pattern = link.Prefix + "*" + link.Suffix
			}
			s.idPlaces = ids.places
			s.ids, s.words, s.doubt = ids.family(), s.words|ids.words, cmp.Or(ids.doubt, ids.sibling, ids.nameless)
			s.loose, s.cost = false, ids.cost+min(n, 1)*guessCost
			s.writeDoubt = fmt.Sprintf("That changes the keys that %s lists, and not the list. Is that meant?", ids.display())
			found = append(found, s)
		}
	}
	return found
}

// shortest returns a source's pattern without the wildcards that it can spare. room:* says the
// same as room:*:* where no key is shorter.
func (r *reader) shortest(s *source) string {
	pattern := s.rows.Pattern
	for strings.HasSuffix(pattern, ":*:*") && !s.spelled && r.inventory.Complete &&
		len(contentsOf(r.inventory).Matching(strings.TrimSuffix(pattern, ":*"))) == len(s.families) {
		pattern = strings.TrimSuffix(pattern, ":*")
	}
	return pattern
}

// narrowed returns the filters that leave out the other families which match a source's pattern.
func (r *reader) narrowed(s *source, elements bool) (filters []providers.Filter) {
	if s.subtree || s.key != "" || s.rows.Via != "" {
		return nil
	}
	add := func(column string, is providers.Comparison, value providers.Cell) {
		filter := providers.Filter{Column: column, Is: is, Value: value}
		if !slices.ContainsFunc(filters, func(f providers.Filter) bool { return f.Column == column && f.Value == value }) {
			filters = append(filters, filter)
		}
	}
	for _, other := range contentsOf(r.inventory).Matching(s.rows.Pattern) {
		switch {
		case slices.Contains(s.families, other):
		case len(other.Segments) > len(s.families[0].Segments):
			add(keyPart(len(s.families[0].Segments)), providers.Equal, providers.Null)
		case other.Type != s.family().Type && !elements:
			add("type", providers.Equal, providers.Text(string(s.family().Type)))
		case other.Pattern() == s.rows.Pattern: // only their ids look different
		default:
			add("key", providers.Unlike, providers.Text(other.Pattern()))
		}
	}
	return filters
}
