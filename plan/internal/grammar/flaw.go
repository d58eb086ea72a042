package grammar

import "slices"

// flaw is a reason to think that a candidate is not what was meant, and the words that it is about.
type flaw struct {
	name  string
	words span
	// grave is true where no weight outweighs it, so that the candidate is at most a choice.
	grave bool
}

// flaws returns what is amiss with a candidate, whatever the weights make of it.
func (r *reader) flaws(c *candidate) (found []flaw) {
	for i := range (r.all() &^ c.used).all() {
		if name, grave := r.flawOfLeftover(c, i); name != "" {
			found = append(found, flaw{name, one(i), grave})
		}
	}
	for _, p := range c.parts {
		found = append(found, r.flawsOfPart(c, p)...)
	}
	return slices.Concat(found, r.flawsOfVerb(c), r.flawsOfSource(c))
}

// graveWords returns the words of a candidate's grave flaws, and whether it has any.
func (c *candidate) graveWords() (words span, has bool) {
	for _, f := range c.flaws {
		if f.grave {
			words, has = words|f.words, true
		}
	}
	return words, has
}

func (c *candidate) isGrave() bool { _, has := c.graveWords(); return has }

// holding returns the flaws whose words are not 0.
func holding(all ...flaw) []flaw {
	return slices.DeleteFunc(all, func(f flaw) bool { return f.words == 0 })
}
