package browse

import (
	"strings"

	"keyplan/providers/inventory"
)

// A scan for counts alone keeps up to keptPerGroup names of a group. The groups share
// keptNames evenly, and past its share a group keeps one name in keptOneIn, so that a
// large one among very many small ones still shows its shapes.
const (
	keptPerGroup = 1000
	keptNames    = 200_000
	keptOneIn    = 100
)

// fullScan gathers a whole scan.
type fullScan struct {
	names sorter
	keys  int64
	// counts is nil if every name is kept. Then sorting finds the repeats, and seen is not used.
	counts map[string]*prefixCount
	seen   NameSet
}

// prefixCount counts the keys of one prefix.
type prefixCount struct{ seen, kept int64 }

func (c *fullScan) add(names []string) {
	for _, name := range names {
		if c.counts == nil {
			c.keys++
			c.names.add(name)
		} else if c.seen.Add(name) {
			c.keys++
			keep := c.count(inventory.PrefixOf(name))
			if keep {
				c.names.add(strings.Clone(name)) // or it would hold on to its whole page
			}
		}
	}
}

// count counts a key, and reports whether its name is to be kept.
func (c *fullScan) count(prefix string) bool {
	if prefix == "" {
		return true
	}
	t := c.counts[prefix]
	if t == nil {
		t = new(prefixCount)
		c.counts[strings.Clone(prefix)] = t
	}
	t.seen++
	keep := t.kept < keptPerGroup && (t.kept < int64(max(1, keptNames/len(c.counts))) || t.seen%keptOneIn == 0)
	if keep {
		t.kept++
	}
	return keep
}

func (c *fullScan) inventory(complete bool) (*inventory.Inventory, *packedNames) {
	keys, omitted := c.names.sorted(), map[string]int64{}
	for prefix, t := range c.counts {
		if t.seen > t.kept {
			omitted[prefix] = t.seen - t.kept
		}
	}
	return inventory.GroupSample(keys, omitted, plainGroup, complete), keys
}
