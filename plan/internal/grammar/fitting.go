package grammar

import (
	"fmt"

	"keyplan/providers"
)

// Candidates returns the most promising n candidates with their traits, for fitting the weights.
// A question has no traits, and so weighs 0.
func (d Database) Candidates(objective string, n int, wanted func(providers.Intent) bool) []*Candidate {
	s, _ := d.prepare(objective)
	if s == nil {
		return nil
	}
	r := d.readerOf(s, true)
	found := d.rank(r, n, wanted)
	for _, c := range found {
		c.Traits = r.traits(c.candidate)
		c.Conditions = []string{fmt.Sprint(c.source.pattern, c.view.shape, c.action.name, c.roles&^condition,
			c.Intent.Columns, c.Intent.OrderBy, c.Intent.N)}
		for _, p := range c.parts {
			if p.role == condition {
				c.Conditions = append(c.Conditions, whereText(p.filters)+fmt.Sprint(p.filters[0].Related))
			}
		}
	}
	return found
}

// Best returns the likeliest candidate with the traits that say how sure it is, for fitting. It may be nil.
func (d Database) Best(objective string) *Candidate {
	s, _ := d.prepare(objective)
	if s == nil {
		return nil
	}
	r := d.readerOf(s, false)
	found := pool(d.rank(r, Weighed, nil))
	if len(found) == 0 || found[0].Grave || r.doubt(found[0]).Question != "" {
		return nil
	}
	found[0].Traits = r.sureTraits(found)
	return found[0]
}
