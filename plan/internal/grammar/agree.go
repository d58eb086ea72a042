package grammar

import (
	"fmt"
	"maps"
	"slices"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// covers reports whether a candidate does or shows all that another does.
func (c *Candidate) covers(other *Candidate) bool {
	a, b := c.Intent, other.Intent
	switch {
	case c == other:
		return true
	case a.Op == providers.OpRead && c.view.shape == "key":
		return a.Key == b.Key && len(b.Others) == 0 && (b.Op == providers.OpReadMembers || b.Op == providers.OpExists)
	case a.Op == providers.OpMemory && b.Op == providers.OpLength && b.Type == inventory.TypeString:
		return a.Key == b.Key
	}
	return c.action.name == other.action.name && c.gist() == other.gist()
}

// isOnlyRow reports whether a candidate reads or deletes the one key that another finds by a value.
func (c *Candidate) isOnlyRow(other *Candidate) bool {
	same := cue("read list|delete delete").has(c.action.name + " " + other.action.name)
	return same && c.roles == 0 && len(other.parts) == 1 && other.parts[0].holders()[c.source.key] &&
		len(other.parts[0].holders()) == 1 && other.parts[0].column.sample.Whole
}

// gist is the same for candidates that differ only in the columns that they list, or in a pattern that picks
// the same rows.
func (c *Candidate) gist() string {
	if c.essence != "" {
		return c.essence
	}
	var said []string
	rows := slices.Clone(c.source.families)
	for _, p := range c.parts {
		if p.role == shownColumn && c.action.op == providers.OpSelect || c.spares(p) {
			continue
		}
		said = append(said, p.gist())
		// Only the keys that have a field can pass a test of it.
		if p.role == condition && p.column != nil && !p.column.builtIn && !p.filters[0].OrNull && p.what != "set" {
			rows = slices.DeleteFunc(rows, func(f *inventory.Family) bool { return !p.column.isOf(f) })
		}
	}
	for _, family := range rows {
		said = append(said, fmt.Sprintf("%p", family))
	}
	for _, p := range c.source.places {
		said = append(said, when(p.id.words != 0, p.value))
	}
	slices.Sort(said)
	c.essence = fmt.Sprint(c.action.name, c.action.reverse, c.view.shape, c.source.key,
		when(c.source.spelled, c.source.pattern), c.source.topic,
		when(c.Intent.Table != nil, c.source.display()), c.Intent.N, slices.DeleteFunc(said, func(text string) bool {
			return text == ""
		}))
	return c.essence
}

// gist is the same for parts that do the same in other words.
func (p *part) gist() string {
	if p.role == via || p.what == "listed" && p.filters[0].Is == providers.Equal {
		return "in " + p.other.pattern
	}
	// Two conditions that the same keys pass say the same. Of a part of the keys, it takes more to tell.
	if holders := p.holders(); len(holders) > 20 || len(holders) > 2 && p.column.sample.Whole {
		return fmt.Sprint(slices.Sorted(maps.Keys(holders)))
	}
	text := fmt.Sprint(p.role, whereText(p.filters), p.values, p.reverse, p.n, p.ttl)
	if p.other != nil {
		text += p.other.pattern
	}
	if p.column != nil {
		text += p.column.name
	}
	return text + when(p.join != nil || len(p.filters) > 0 && p.filters[0].Related != nil, fmt.Sprint(p.words))
}

func (c *Candidate) agrees(other *Candidate) bool { return c.covers(other) || other.covers(c) }

// chanceOf returns the chance of a statement, with that of the candidates which agree with it.
func chanceOf(statement string, found []*Candidate) (chance float64) {
	for _, c := range found {
		for _, other := range found {
			if c.Statement != statement {
				break
			} else if c.agrees(other) {
				chance += other.chance
			}
		}
	}
	return chance
}
