package workbench

import (
	"context"

	"keyplan/explorer"
	"keyplan/providers/inventory"
)

// Resolve returns the key that each mention names, or "". It asks the database only about
// names that the reading cannot speak for, and all of those at once. It needs a reading.
func (c *Connection) Resolve(ctx context.Context, mentions []explorer.Mention) []string {
	inv, exists := c.Inventory(), map[string]bool{}
	targets := make([][]string, len(mentions))
	var unsure []string
	for i, mention := range mentions {
		targets[i] = mention.Targets(inv)
		for _, name := range targets[i] {
			_, presence := inv.Lookup(name)
			exists[name] = presence == inventory.Present
			if presence == inventory.NotSeen {
				unsure = append(unsure, name)
			}
		}
	}
	if len(unsure) > 0 {
		infos, _ := c.Describe(ctx, unsure) // a link that is missing harms nothing
		for _, info := range infos {
			exists[info.Name] = info.Exists
		}
	}
	keys := make([]string, len(mentions))
	for i, names := range targets {
		for _, name := range names {
			if exists[name] {
				keys[i] = name
				break
			}
		}
	}
	return keys
}
