package grammar

import (
	"slices"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// leadsText stands before a text that is to be stored.
const leadsText cue = "to|=|as|:|->|value|text|with|saying|say|says|read|containing|holding"

// findTexts lists the places that could be a text which the sample lacks.
func (r *reader) findTexts() {
	add := func(place span) {
		if place != 0 && !slices.Contains(r.texts, place) {
			r.texts = append(r.texts, place)
		}
	}
	last := len(r.tokens) - 1
	add(when0(r.is(last, article) || r.mayWrite && r.content(last), one(last)))
	for _, lead := range r.find(textTests[0].cue + "|" + startingWith + "|" + endingWith) {
		add(when0(r.content(lead.end()), one(lead.end())))
	}
	for i := range (r.plain &^ r.places["called"] &^ r.places["named"]).all() {
		end := i + 1
		for r.plain.has(end) && (r.term(end).kind == "NAME" || r.isNumber(end)) && r.term(i).kind == "NAME" {
			end++
		}
		add(one(i))
		add(run(i, end))
		if to := (r.all() &^ r.plain &^ run(0, i)).first(); r.term(i-1).opens && r.is(to, "to|into|under|as") {
			add(run(i, to))
		}
	}
	for i := range r.tokens {
		for end := i + 1; r.mayStartText(i) && end <= min(r.nextStop(i), i+8); end++ {
			if r.mayEndText(i, end) {
				add(run(i, end))
			}
		}
	}
}

// mayStartText reports whether the words before the token at i lead to a text, and no more of them follow.
func (r *reader) mayStartText(i int) bool {
	return r.is(i-1, "to|=|as|:") && r.plain.has(i) ||
		r.mayWrite && r.is(i-1, leadsText) && !r.is(r.after(i, article), leadsText)
}

// mayEndText reports whether a text that starts at i may end before the token at end. What looks like a remark may be
// part of it.
func (r *reader) mayEndText(i, end int) bool {
	_, lifetime := r.durationAt(r.after(end, "for|with|a|an|expiring|in|after"))
	return r.nouns&run(i, end) != run(i, end) && (!r.is(end-1, functionWord) || r.content(i) && end == len(r.tokens)) &&
		r.within(run(i, end), expiry+"|"+forever) == 0 &&
		(end == r.nextStop(i) || r.term(end).zone != r.term(end-1).zone || r.is(end, "and") ||
			lifetime != 0 && r.is(end, "for|with")) ||
		end == i+1 && end == len(r.tokens) && r.is(i, "on|no|up")
}

// newText weighs a text that a column's sample lacks, and reports whether it looks like the column's own.
func (v *view) newText(p *part, place span) (cell providers.Cell, fits bool) {
	c, t := p.column, v.term(place.first())
	text := either(place.size() == 1, v.tokens[place.first()].text, v.typed(place))
	looks, own := inventory.Classify(text), inventory.Classify(c.example())
	fits = looks == own && looks.Class != inventory.Literal
	name := roleNames[p.role]
	v.note(&p.evidence, "new", name, t.kind, either(place.size() > 1, "words", t.tie))
	v.note(&p.evidence, "new speech", name, t.speech)
	v.note(&p.evidence, "new in", name, c.sort, either(fits, "fits", either(own.Class == inventory.Literal, "words", "misfit")))
	v.note(&p.evidence, "new after", name, v.term(place.first()-1).word)
	return providers.Text(text), fits
}

var textTests = []struct {
	cue, after cue
	is         providers.Comparison
}{
	{"contains|containing|contain|includes|including|mentions|mentioning|mention|about",
		"in the name|in their name|in its name|in their names|in the key|in the key name|somewhere in the name",
		providers.Contains},
	{startingWith, "", providers.StartsWith}, {endingWith, "", providers.EndsWith},
}

// findTextTests compares a column with a text that need not be stored.
func (v *view) findTextTests(c *column) {
	if c.kind != inventory.Text || c.name == keyquery.Member {
		return
	}
	isName := c.name == keyquery.Key || c.place > 0 || v.shape == oneTable && cue("name|title").has(c.word)
	for _, place := range v.texts {
		p := v.where(c, "new", place, providers.Equal, providers.Null)
		cell, fits := v.newText(&p, place)
		near := slices.ContainsFunc(c.links, func(l link) bool {
			return v.after(l.words.end(), "is|=|of|:|not") == place.first()
		})
		if called := v.is(place.first()-1, "named|called|titled") &&
			(c.word == "name" || c.word == "title"); !c.has(cell.Text) &&
			c.place == 0 && (near || fits || called) {
			p.filters[0].Value = cell
			v.attach(p, fits || called)
		}
		for _, test := range textTests {
			lead := v.endsAt(v.before(place.first(), article+"|word|letter")+1, test.cue) | v.startsAt(place.end(), test.after)
			if lead != 0 && (len(c.links) > 0 || isName) && c.mayTest(test.is, cell.Text) {
				q := v.where(c, "text", lead|place, test.is, providers.Text(c.inOwnCase(cell.Text)))
				v.note(&q.evidence, "text", v.word(lead.first()), v.term(place.first()).kind, few(place.size()))
				v.attach(q, isName)
			}
		}
	}
}

// inOwnCase returns a text in lower case where it is compared with a segment that has no capitals.
func (c *column) inOwnCase(text string) string {
	return either(c.place > 0 && c.example() == strings.ToLower(c.example()), strings.ToLower(text), text)
}

// mayTest reports whether a column may be tested for a part of its text. Of a segment only the start is asked, and that
// of a key is its pattern.
func (c *column) mayTest(is providers.Comparison, text string) bool {
	if c.place > 0 {
		return is == providers.StartsWith && !strings.ContainsAny(text, ": ")
	}
	return c.name != keyquery.Key || is != providers.StartsWith
}
