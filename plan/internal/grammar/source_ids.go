package grammar

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
)

// binding is how some words fill a varying segment of a name.
type binding struct {
	words span
	// value is the segment's whole text, or with open only its start.
	value string
	open  bool
	// stored is true if a key has it. how says in which way it was found, for a trait.
	stored bool
	how    string
}

// bindings returns the ways in which the objective could fill a segment of a family's names.
func (r *reader) bindings(family *inventory.Family, at int) (found []binding) {
	if at >= len(family.Segments) || family.Segments[at].Class == inventory.Literal {
		return nil
	}
	segment := family.Segments[at]
	parts := partsAt(family, at, len(family.Names))
	for i := range r.plain.all() {
		t := &r.tokens[i]
		if segment.Class == inventory.ClassInt && t.root != "" && t.number == "" && segment.Text == "" {
			continue
		}
		if lead := r.endsAt(i, startingWith+"|starting"); lead != 0 &&
			slices.ContainsFunc(parts, func(part string) bool {
				return strings.HasPrefix(part, t.text)
			}) {
			found = append(found, binding{lead | one(i), t.text, true, true, "starting"})
		} else if b := storedID(parts, segment.Text, t); b.stored {
			b.words = one(i)
			found = append(found, b)
		} else if value, open := dateIn(t.date, parts[0], segment.Text); t.date != "" && value != "" {
			stored := slices.ContainsFunc(parts, func(part string) bool { return strings.HasPrefix(part, value) })
			found = append(found, binding{one(i), value, open, stored, either(open, "month", "date")})
		} else if value := fitID(segment, *t); value != "" && t.date == "" {
			value = cmp.Or(when(strings.HasPrefix(parts[0], "0"), padded(value, parts)), value)
			found = append(found, binding{words: one(i), value: value, how: "fits"})
		}
	}
	for _, e := range r.entities {
		if slices.Contains(parts, e.id) && (e.family != family || at == idPlace(family)) {
			kin := cmp.Or(when(e.family == family, "own"), when(sharesWord(family.Pattern(), e.family), "kin"), "other")
			found = append(found, binding{e.words, e.id, false, true, kin + " record " + e.how.String()})
		}
	}
	return append(found, r.piecedIDs(parts[:min(len(parts), 2000)], segment.Text)...)
}

// partsAt returns the segment at a place of at most n of a family's names.
func partsAt(family *inventory.Family, at, n int) []string {
	var parts []string
	separator := family.Separator()
	for i := range inventory.Spread(0, len(family.Names), n) {
		name := strings.TrimSuffix(family.Names[i], family.Tail)
		for range at {
			_, name, _ = strings.Cut(name, separator)
		}
		part, _, _ := strings.Cut(name, separator)
		parts = append(parts, part)
	}
	return parts
}

// storedID finds the segment that a token is, or is the distinctive end or start of.
func storedID(parts []string, stem string, t *token) (b binding) {
	text := strings.TrimPrefix(either(t.inWords(), t.number, t.text), "@")
	for _, part := range parts {
		id, rest := strings.Trim(strings.TrimPrefix(part, stem), "{}"), len(part)-len(text)
		switch {
		case rest == 0 && strings.EqualFold(part, text):
			return binding{value: part, stored: true, how: "same"}
		case rest <= 0:
		case len(id) == len(text) && strings.EqualFold(id, text), t.number != "" && strings.TrimLeft(id, "0") == t.number:
			b = binding{value: part, stored: true, how: "without stem"}
		case b.stored || t.root != "" || t.date != "":
		case strings.ContainsRune("-_./", rune(part[rest-1])) && strings.EqualFold(part[rest:], text):
			b = binding{value: part, stored: true, how: "end"} // W52 ends 2026-W52
		// People shorten a long hash, but 10.0.0.7 is not 10.0.0.74.
		case len(text) >= 6 && rest >= 6 && strings.HasPrefix(part, text):
			b = binding{value: part, stored: true, how: "start"}
		}
	}
	return b
}

// fitID returns the segment that a token makes in a varying place, or "".
func fitID(segment inventory.Segment, t token) string {
	text := either(t.inWords(), t.number, t.text)
	got := inventory.Classify(text)
	switch {
	case got.Class == inventory.Literal || strings.ContainsAny(text, ":*{ "):
	case got == segment && (got.Class != inventory.ClassDate || len(text) >= len("2006-01-02")):
		return text
	case got.Text == "" && got.Class == segment.Class && segment.Text != "":
		return segment.Text + text
	}
	return ""
}

// piecedIDs returns the segments that are several words and numbers, as 37/plan is, and whose
// pieces the objective all has. A segment of words may also be said in the plural.
func (r *reader) piecedIDs(parts []string, stem string) (found []binding) {
	said := map[string]span{}
	for _, part := range parts {
		id, all := strings.TrimPrefix(part, stem), span(0)
		if isDigits(id) || len(id) > 40 {
			continue
		}
		for _, piece := range words.Split(id) {
			at := slices.IndexFunc(r.forms[words.Stem(piece)], func(place span) bool { return place&all == 0 })
			if at < 0 {
				all = 0
				break
			}
			all |= r.forms[words.Stem(piece)][at]
		}
		if all&r.plain != 0 && !strings.EqualFold(r.typed(all), id) && !strings.EqualFold(r.typed(all), part) {
			said[part] = all
		}
	}
	for _, part := range slices.Sorted(maps.Keys(said)) {
		found = append(found, binding{said[part], part, false, true, either(said[part].size() > 1, "pieces", "form")})
	}
	return found[:min(len(found), 4)]
}

// noteID weighs the words that fill a segment, mostly by the noun that labels them.
func (r *reader) noteID(s *source, at int) {
	id, family := s.places[at].id, s.families[0]
	t, label := r.term(id.words.first()), r.before(id.words.first(), idLink)
	stored := either(id.stored, "stored", either(r.inventory.Complete, "absent", "unseen"))
	if stored == "unseen" {
		stored = "stored"
	}
	// A word labels the next varying segment.
	whose := cmp.Or(r.term(label).tie, r.term(label).kind)
	for j, p := range s.places {
		if p.link.words.has(label) {
			next := j + slices.IndexFunc(s.places[j:], func(p place) bool { return p.Class != inventory.Literal })
			whose = either(next == at, "own", either(next < j, "own later", "other place"))
		}
	}
	// The orders of user 7 are not order:7, but the friends of user 7 may be friends:7.
	holds := either(len(family.Fields) > 0 && family.Value.Seen == 0, "record", "other") + when(at < len(s.places)-1, " under")
	r.note(&s.evidence, "id", id.how, t.kind, stored)
	r.note(&s.evidence, "id label", whose, t.kind)
	r.note(&s.evidence, "id of", whose, holds, cmp.Or(when(s.noun == 0, "unnamed"), when(r.plural(s.noun), "plural")))
	r.note(&s.evidence, "id after", r.term(id.words.first()-1).word, t.kind)
	r.note(&s.evidence, "id before", r.term(id.words.end()).kind, r.term(id.words.end()).tie, t.kind)
	r.note(&s.evidence, "id in", t.zone)
	if whose == "noun" {
		r.note(&s.evidence, "id of another", when(r.hasID(label, id.value), "that has it"), holds)
	}
}

// hasID reports whether the keys that the noun at i names have an id.
func (r *reader) hasID(i int, id string) bool {
	return slices.ContainsFunc(r.contents.Families, func(f *inventory.Family) bool {
		at := idPlace(f)
		if at < 1 || len(f.Names) == 0 || !closely(r.links(f.Segments[at-1].Text)).has(i) {
			return false
		}
		parts := f.Split(f.Names[0])
		parts[at] = id
		_, presence := r.inventory.Lookup(strings.Join(parts, f.Separator()) + f.Tail)
		return presence == inventory.Present
	})
}
