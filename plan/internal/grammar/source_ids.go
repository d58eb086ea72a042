package grammar

import (
	"slices"
	"strings"

	"keyplan/plan/internal/words"
	"keyplan/providers/inventory"
)

// How the ids in an objective fill the varying places of a name.

// idsAt returns the ways in which the objective could fill the varying segment at a place.
func (r *reader) idsAt(family *inventory.Family, places []place, at int) (found []place) {
	if places[at].Class == inventory.Literal {
		return nil
	}
	stored := r.storedIDs(family, at)
	for id, mentioned := range r.piecedIDs(family, at, wordsOf(places)) {
		found = append(found, place{Segment: places[at].Segment, value: id, mention: places[at].mention, id: mentioned})
	}
	slices.SortFunc(found, func(a, b place) int { return strings.Compare(a.value, b.value) })
	// An id fills the first open place, unless the words say otherwise.
	later := slices.ContainsFunc(places[:at], func(p place) bool { return p.open })
	for i, t := range r.tokens {
		if t.mark || t.word == "'s" || r.excluded.has(i) {
			continue
		}
		bound := places[at]
		bound.value, bound.open = idOf(t, stored[i], family, at)
		if bound.value == "" {
			continue
		}
		label, attached := r.labelOf(i, family, places, at)
		if _, seen := stored[i]; t.date != "" || attached || (seen && (t.number == "" || r.isID(i) || r.standsAsID(i, places))) {
			if later && label != 0 {
				bound.cost += margin
			}
			bound.id = label | one(i)
			bound.cost += min(label.size(), 1)
			found = append(found, bound)
		}
	}
	return found
}

// idOf returns the segment that a token makes at a place, or "". With open it is only the segment's start.
func idOf(t token, stored string, family *inventory.Family, at int) (id string, open bool) {
	switch segment := family.Segments[at]; {
	case stored != "":
		return stored, false
	case t.date != "":
		return dateIn(t.date, segmentAt(strings.TrimSuffix(family.Names[0], family.Tail), at), segment.Text)
	default:
		return fitID(segment, t), false
	}
}

// standsAsID reports whether a number without a noun is an id: "the comments on 2317", "users 1 and 2",
// "the 2026 exam".
func (r *reader) standsAsID(i int, places []place) bool {
	named, long := wordsOf(places) != 0, len(r.tokens[i].text) > 2
	listed := r.is(i-1, "and|,") && r.isNumber(r.before(i, "and|,")) && r.find("between") == nil
	return r.is(i+1, "'s") || (named && (listed || isDate(r.tokens[i].text))) ||
		(r.is(r.before(i, "#"), "on|in|for|of|about") && !r.content(i+1) && (named || long))
}

// storedIDs returns by token the segments at a place that the family's keys really have.
func (r *reader) storedIDs(family *inventory.Family, at int) map[int]string {
	stored, stem := map[int]string{}, family.Segments[at].Text
	var tries []int
	for i := range r.tokens {
		if r.content(i) && !r.isGrammar(i) {
			tries = append(tries, i)
		}
	}
	for _, name := range family.Names {
		part := segmentAt(strings.TrimSuffix(name, family.Tail), at)
		for _, i := range tries {
			t := &r.tokens[i]
			if part == t.text || (stored[i] == "" && sameID(part, stem, t)) {
				stored[i] = part
			}
		}
	}
	return stored
}

// piecedIDs returns the segments at a place that are several words and numbers, as 37/plan is,
// and whose pieces the objective all has.
func (r *reader) piecedIDs(family *inventory.Family, at int, taken span) map[string]span {
	found := map[string]span{}
	for _, name := range family.Names[:min(len(family.Names), 5000)] {
		part := segmentAt(strings.TrimSuffix(name, family.Tail), at)
		id, all := strings.TrimPrefix(part, family.Segments[at].Text), span(0)
		if !strings.ContainsAny(id, "/_.-") {
			continue
		}
		for piece := range strings.FieldsFuncSeq(id, func(r rune) bool { return strings.ContainsRune("/_.-", r) }) {
			var last span
			for _, place := range r.forms[words.Stem(strings.ToLower(piece))] {
				if place&(all|taken) == 0 {
					last = place
				}
			}
			if all |= last; last == 0 {
				all = 0
				break
			}
		}
		if all.size() > 1 {
			found[part] = all
		}
	}
	return found
}

func sameID(part, stem string, t *token) bool {
	id := strings.Trim(strings.TrimPrefix(part, stem), "{}")
	switch {
	case t.number != "":
		return strings.TrimLeft(id, "0") == t.number
	case len(t.text) == len(part) || len(t.text) == len(id):
		return strings.EqualFold(part, t.text) || strings.EqualFold(id, t.text)
	}
	// W52 ends 2026-W52.
	at := len(part) - len(t.text) - 1
	return at > 0 && t.root == "" && part[at] == '-' && strings.EqualFold(part[at+1:], t.text)
}

func segmentAt(name string, at int) string {
	for ; at > 0; at-- {
		_, name, _ = strings.Cut(name, ":")
	}
	part, _, _ := strings.Cut(name, ":")
	return part
}

// labelOf reports whether the token at i stands as the id of a place does: after the word of the
// segment before it, or after a noun for its owner, whose tokens it returns.
func (r *reader) labelOf(i int, family *inventory.Family, places []place, at int) (label span, attached bool) {
	noun, said := r.before(i, idLink), wordsOf(places)
	if _, length := r.durationAt(i); length != 0 {
		return 0, false
	}
	for j, p := range places {
		// A word names the next varying segment.
		next := j + slices.IndexFunc(places[j:], func(p place) bool { return p.Class != inventory.Literal })
		if p.words.has(noun) || (p.words.has(r.before(i, "for|of")) && !r.plural(p.words)) {
			return run(noun+1, i), next == at || next < j
		}
	}
	// The orders of user 7 are not order:7, but the friends of user 7 may be friends:7.
	owns := !r.plural(said) || !isRecord(family) || at < len(places)-1 ||
		(family.Type == inventory.TypeHash && words.Plural(places[max(at-1, 0)].Text))
	if at < len(places)-1 && r.areOtherKinds(places[max(at-1, 0)].words, noun) {
		return run(noun, i), false
	}
	if (r.is(noun, thing+"|"+person+"|"+idNoun) || r.nouns.has(noun)) && !r.plural(one(noun)) && !said.has(noun) {
		return run(noun, i), owns && said != 0 || r.is(noun, thing)
	}
	return 0, r.is(i+1, "'s") && said != 0
}

// areOtherKinds reports whether an id's owner and its label each name a kind of key. "Customers with
// restaurant 7" is then not customer:7.
func (r *reader) areOtherKinds(owner span, label int) bool {
	return owner != 0 && r.namesGroup(owner.first()) && r.namesGroup(label)
}
