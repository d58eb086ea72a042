package grammar

import (
	"cmp"
	"slices"
	"strings"

	"keyplan/providers/inventory"
)

// flawOfWord judges a word that is in no class.
func (r *reader) flawOfWord(c *candidate, i int) string {
	t, s, here, own := r.terms[i], c.source, c.view.here(i), r.repeating(c.source)
	switch {
	case own.has(i):
		return "repeated"
	case r.is(i, thing+"|"+things+"|named|called|existing|results|cached|stored|true|yes|around|inclusive|utc|junk"):
		return "generic"
	case r.picksSome(c, own, i):
		return "describes"
	case r.missesTextTest(c, i):
		return "text test"
	case r.countsOther(c, i):
		return "counts other"
	case c.action.name == "delete" && (r.is(i-1, "its") || here == "column" && (s.key != "" || r.is(i-1, "the|'s"))):
		return "part of it"
	case here != "":
		return here + " left"
	case t.tie != "":
		return t.tie + " elsewhere"
	}
	return "unknown " + cmp.Or(when(c.action.name == "count by", "in total"), when(s.key != "", "on key"),
		when(c.roles&picks == 0, "on all"), "on some")
}

// repeating returns the words that say again what a source's name does.
func (r *reader) repeating(s *source) (own span) {
	for _, p := range s.places {
		own |= closely(r.links(p.Text)) | when0(p.Class == inventory.ClassDate, r.places["daily"])
		// What a record owns is often stored under its id: allergies:15 for pet 15.
		if label := r.before(p.id.words.first(), idLink); p.id.words != 0 && len(s.family().Fields) == 0 &&
			r.nouns.has(label) && r.hasID(label, p.id.value) {
			own |= one(label)
		}
	}
	for _, segment := range s.family().Segments {
		own |= when0(s.spelled, closely(r.links(segment.Text)))
	}
	return own
}

// picksSome reports whether a word stands where it picks some of what a candidate is about.
func (r *reader) picksSome(c *candidate, own span, i int) bool {
	t, s := r.terms[i], c.source
	switch noun := t.speech == t.kind; {
	case s.kind == theServer: // "the varnish hit rate"
		return noun && s.words.has(i+1) && cue("RARE|NAME").has(t.kind)
	case c.action.name == "count" && noun && t.tie == "" && r.is(i-1, "are|were") && !r.request.has(i+1):
		return true
	}
	rows := s.words&^s.ids | own&^c.used | r.places["ones"] | when0(s.kind == allKeys, r.places["keys"])
	return s.key == "" && (r.describes(rows, i) || r.narrows(c, i)) && !r.isExplained(c, i)
}

// narrows reports whether a word stands as a name does that picks rows: "books in French", "Bob's orders".
func (r *reader) narrows(c *candidate, i int) bool {
	t := r.terms[i]
	placed := r.is(r.before(i, article), "in|from|of|by|at") || r.is(i+1, "'s")
	return placed && (t.kind == "NAME" || t.tie == "value" && !Reads(c.action.op))
}

// isInOtherTable reports whether a word names the rows of a table that a candidate does not read, or is a value
// there where the candidate picks no rows: "members with unpaid fines", "how many issues has grace posted".
func (r *reader) isInOtherTable(c *candidate, i int) bool {
	table := c.source.table
	names := func(other *source) bool { return other.table != table && other.words == one(i) }
	return table != nil && (r.closestNoun[i] == 1 && r.plural(one(i)) && slices.ContainsFunc(r.sources, names) &&
		!closely(r.tableLinks(table)).has(i) ||
		r.plain.has(i) && r.terms[i].tie == "value" && c.view.here(i) == "" && c.roles&picks == 0)
}

// isExplained reports whether a describing word picks nothing, or a part says what it means: "highest paid",
// "French speaking", "guests (no user id)".
func (r *reader) isExplained(c *candidate, i int) bool {
	speech := r.terms[i].speech
	return speech == "loose" && Reads(c.action.op) || speech == "link-ing" && c.used.has(i-1) || c.find(order).core.has(i-1) || slices.ContainsFunc(c.parts, func(p *part) bool {
		return p.role == condition && p.named && strings.HasPrefix(r.term(p.words.first()).zone, "bare after")
	})
}

// missesTextTest reports whether a token asks for a part of a text, where a candidate compares the whole.
func (r *reader) missesTextTest(c *candidate, i int) bool {
	return r.startsAt(i, startingWith+"|"+endingWith+"|"+textTests[0].cue) != 0 &&
		slices.ContainsFunc(c.parts, func(p *part) bool { return p.vague && p.what == "value" && p.core.first() > i })
}

// countsOther reports whether a candidate counts rows where the words count a unit or a column: "how many kilos".
func (r *reader) countsOther(c *candidate, i int) bool {
	number := func(column *column) bool { return column.sort == "number" && closely(column.links).has(i) }
	return cue("count|count by").has(c.action.name) && (c.form() != "key of string" ||
		!r.is(i, "characters|character|chars|bytes")) && (r.terms[i].opens || r.term(i-1).kind == "count") &&
		(isUnit(r.word(i)) || r.is(i, "bits") && c.view.shape == "key" || slices.ContainsFunc(c.view.columns, number))
}

// describes reports whether a word stands where it picks some of the rows that a noun names:
// "virtual cards", "cards that are virtual", "cards with insurance".
func (r *reader) describes(noun span, i int) bool {
	t := r.terms[i]
	before := noun.has(i+1) && !noun.has(i-1)
	after := r.is(r.before(i, "still|already|currently|not"), "is|are|were|was") || r.is(i-1, "still|that|who|which")
	with := t.tie == "" && r.is(r.before(i, article), "with|without|whose") && noun.end() < i
	return (!t.opens || before && t.speech == t.kind && t.kind != "WORD" && t.kind != "-ing") &&
		cue("WORD|RARE|NAME|-ed|-ing|COMPOUND").has(t.kind) && !r.is(i, "/|starting|word|left") &&
		(before || with || after && !r.request.has(i+1))
}
