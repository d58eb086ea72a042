package explorer

import (
	"slices"

	"keyplan/providers"
)

// Changes are the rows that differ from an earlier reading, by their first cell. Each has a flag for each column.
type Changes map[providers.Cell][]bool

// ticking are the columns that differ at every reading.
var ticking = []string{"ttl", "ttl (ms)", "idle"}

// ChangesFrom compares the grid with an earlier one, and reports whether anything was added, changed or removed.
func (g *Grid) ChangesFrom(old *Grid) (changes Changes, differs bool) {
	if !slices.Equal(g.Columns, old.Columns) || len(g.Columns) == 0 {
		return nil, false
	}
	earlier, changes := old.Source.Rows, Changes{}
	byFirst := make(map[providers.Cell][]providers.Cell, len(earlier))
	for _, row := range earlier {
		byFirst[row[0]] = row
	}
	for at, row := range g.Source.Rows {
		was := byFirst[row[0]]
		if at < len(earlier) && earlier[at][0] == row[0] {
			was = earlier[at] // first cells may repeat
		}
		if slices.Equal(was, row) || (was == nil && at >= len(earlier) && old.Source.Next != nil) {
			continue
		}
		flags := make([]bool, len(g.Columns))
		for column, name := range g.Columns {
			flags[column] = was == nil || (!slices.Contains(ticking, name) && old.cellOf(was, column) != g.cellOf(row, column))
		}
		if slices.Contains(flags, true) {
			changes[row[0]] = flags
		}
	}
	return changes, len(changes) > 0 || (g.Source.Next == nil && len(g.Source.Rows) < len(earlier))
}
