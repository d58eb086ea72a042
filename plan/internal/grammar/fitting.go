package grammar

import (
	"fmt"

	"keyplan/providers"
)

// Candidates returns the most promising n candidates and the trail of their traits, for fitting the weights.
// A question has no traits, and so weighs 0.
func (d Database) Candidates(objective string, n int, wanted func(providers.Intent) bool) ([]*Candidate, []Noted) {
	s, _ := d.prepare(objective)
	if s == nil {
		return nil, nil
	}
	r := d.readerOf(s, true)
	found := d.rank(r, n, wanted)
	for _, c := range found {
		// Of two with the same words, the one that does not guess the end of a key explains more.
		c.Explained = 2 * (c.used & r.plain & (r.nouns | r.fields | r.values) & r.request).size()
		if places := c.source.places; c.source.key == "" || len(places) == 0 || wordsOf(places[len(places)-1:]) != 0 {
			c.Explained++
		}
		c.Ends = []int32{c.source.last, c.whole.last}
		for i := range (r.all() &^ c.used).all() {
			c.Ends = append(c.Ends, c.leftovers[i].last, c.view.left[i].last)
		}
		c.Conditions = []string{fmt.Sprint(c.source.pattern, c.view.shape, c.action.name, c.roles&^condition,
			c.Intent.Columns, c.Intent.OrderBy, c.Intent.N)}
		for _, p := range c.parts {
			if c.Ends = append(c.Ends, p.last); p.role == condition {
				c.Conditions = append(c.Conditions, whereText(p.filters)+fmt.Sprint(p.filters[0].Related))
			}
		}
	}
	return found, r.trail
}

// Best returns the likeliest candidate with the traits that say how sure it is, for fitting. It may be nil.
func (d Database) Best(objective string) (*Candidate, []Noted) {
	s, _ := d.prepare(objective)
	if s == nil {
		return nil, nil
	}
	r := d.readerOf(s, false)
	found := pool(d.rank(r, Weighed, nil))
	if len(found) == 0 || found[0].Grave || r.doubt(found[0]).Question != "" {
		return nil, nil
	}
	var sure evidence
	r.tracing = true
	for _, trait := range r.sureTraits(found) {
		r.note(&sure, trait[:]...)
	}
	found[0].Ends = []int32{sure.last}
	return found[0], r.trail
}
