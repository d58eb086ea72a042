package grammar

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
)

// How the objective gives the name of a key that the reading lacks.
const (
	// A sibling has a new last segment, as "shelf east" has. A declared name is spelled out or is called a key, and a
	// bare one is any word.
	sibling, declared, bare = "sibling", "declared", "bare"
)

// typeNouns are what people call a key of each type, and the words that suit only that type.
var typeNouns = []struct {
	kind          inventory.ValueType
	nouns, suited cue
}{
	{inventory.TypeZSet, "sorted set|sorted sets|zset|zsets|sorted-set", "leaderboard|score|scores|top|bottom|rank"},
	{inventory.TypeHash, "hash|hashes|hashmap|hash map", fieldWord},
	{inventory.TypeList, "list|lists", "queue|push|enqueue|prepend|pop"},
	{inventory.TypeSet, "set|sets", "members"},
	{inventory.TypeStream, "stream|streams", ""},
	{inventory.TypeString, "string|strings", ""},
	{inventory.TypeJSON, "json|json documents", ""},
}

// newKeys returns the keys that the reading lacks and that no family's names lead to.
func (r *reader) newKeys(known []*source) (found []*source) {
	for _, s := range known {
		for _, next := range r.siblingsOf(s) {
			same := func(other *source) bool {
				return other.key == next.key && other.words == next.words && other.family().Type == next.family().Type
			}
			if !slices.ContainsFunc(known, same) && !slices.ContainsFunc(found, same) {
				found = append(found, next)
			}
		}
	}
	for i, t := range r.tokens {
		how := r.newNameAt(i)
		_, presence := r.inventory.Lookup(t.text)
		if how == "" || presence == inventory.Present ||
			slices.ContainsFunc(known, func(s *source) bool { return s.key == t.text }) {
			continue
		}
		for _, family := range r.familiesFor(t.text) {
			s := &source{kind: oneKey, key: t.text, pattern: inventory.EscapeGlob(t.text), invented: how,
				families: []*inventory.Family{family}}
			// Where nothing was read, a key that is spelled out is as likely as any.
			if presence != inventory.Absent && how == declared {
				s.invented = ""
			} else {
				r.note(&s.evidence, "new key", how, r.term(i).tie, when(family.Type != "", "typed")+when(family.Names != nil, " alike"))
			}
			found = append(found, r.spelledAt(i, s, cmp.Or(s.invented, "key")))
		}
	}
	return found
}

// newNameAt says how the token at i would be the name of a new key, or is "".
func (r *reader) newNameAt(i int) string {
	t, noun := r.tokens[i], r.before(i, "named|called")
	coined := strings.Contains(t.text, "_") && !t.quoted || t.root != "" && len(words.Split(t.text)) > 1
	switch {
	case !r.mayBeKey(i):
		return ""
	case strings.Contains(t.text, ":") && !t.quoted, r.is(noun, "key|hash|list|zset|stream|counter") && i > 1,
		noun < i-1 && r.is(noun, "set|string|queue"):
		return declared
	case !r.mayWrite || !r.plain.has(i) || r.nouns.has(i) && !r.is(i-1, "to|as") || r.is(noun, fieldWord):
		return ""
	case coined && !(r.fields | r.values).has(i):
		return declared
	}
	return when(t.quoted || r.is(i-1, "set|to|as|under|into|in|called|named"), bare)
}

// mayBeKey is false for grammar, a number, a document, a URL, and a pattern or a part of one.
func (r *reader) mayBeKey(i int) bool {
	t := r.tokens[i]
	return r.content(i) && !r.is(i, "called|named") && strings.ContainsFunc(t.text, unicode.IsLetter) && t.number == "" &&
		jsonLength(t.text) == 0 &&
		!strings.Contains(t.text, "://") && !strings.Contains(t.text, "*") && !strings.HasSuffix(t.text, ":") &&
		r.endsAt(i, startingWith+"|"+endingWith) == 0
}

// familiesFor returns what a new key could be: of any type, of one that the objective speaks of, or like the keys
// beside it.
func (r *reader) familiesFor(key string) []*inventory.Family {
	families, group := []*inventory.Family{{}}, parentOf(key)
	for _, family := range r.contents.Families {
		if name := family.Names[0]; group != "" && parentOf(name) == group &&
			(family.Type != inventory.TypeString || len(family.Fields) > 0) && family.Type != families[len(families)-1].Type {
			families = append(families, family)
		}
	}
	families = families[:min(len(families), 3)]
	for _, noun := range typeNouns {
		said := r.within(r.all()&^one(r.opening(r.request)), noun.nouns) | r.within(r.all(), noun.suited)
		if said != 0 && !slices.ContainsFunc(families, func(f *inventory.Family) bool { return f.Type == noun.kind }) {
			families = append(families, &inventory.Family{Type: noun.kind})
		}
	}
	if r.within(r.all(), "the hash|the list|the set|the sorted set|the stream") != 0 && len(families) > 1 {
		return families[1:]
	}
	return families
}

// siblingsOf returns the keys whose last segment is a word beside the noun of a source that leaves it unsaid.
func (r *reader) siblingsOf(s *source) (found []*source) {
	last := len(s.places) - 1
	if last < 1 || wordsOf(s.places[last:]) != 0 || s.places[last-1].link.words == 0 || s.places[last].tail ||
		s.places[last].Class == inventory.ClassInt || s.kind == keysUnder ||
		slices.ContainsFunc(s.places[:last], func(p place) bool { return p.open }) {
		return nil
	}
	family := s.family()
	if family.Type == inventory.TypeString && len(family.Fields) == 0 {
		family = &inventory.Family{Type: family.Type, Mark: family.Mark}
	}
	for _, i := range []int{r.after(s.noun.end(), idLink+"|for|of|,"), r.before(s.noun.first(), "'s")} {
		if !r.plain.has(i) || s.words.has(i) || r.term(i).opens || strings.ContainsAny(r.tokens[i].text, ":*{[") {
			continue
		}
		id := binding{words: one(i), value: r.tokens[i].text, how: "new " + either(i < s.noun.first(), "before", "after")}
		places := append(slices.Clone(s.places[:last]), place{Segment: inventory.Segment{Class: inventory.ClassName},
			value: id.value, id: id})
		next := r.sourceOf(oneKey, places, family)
		if !r.exists(next.key) {
			next.invented = sibling
			r.note(&next.evidence, "new key", sibling, r.term(i).tie, r.term(i).speech)
			found = append(found, next)
		}
	}
	return found
}
