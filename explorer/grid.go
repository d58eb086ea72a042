package explorer

import (
	"cmp"
	"context"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Grid is the loaded rows of a result as they are shown: sorted, filtered, and
// with the JSON rows of a declared namespace spread over their columns. It never
// changes, so the next can be made in the background.
type Grid struct {
	Columns []string
	// Source is the latest page, with the rows of all pages so far.
	Source *providers.Result
	Arrangement

	// members are the JSON members that columns after the key show.
	members []string
	// fields are those of stream entries that are columns.
	fields []string
	// order holds the positions of the shown rows, or is nil if that is all of them in order.
	order []int
}

// Arrangement is the user's sort and filter.
type Arrangement struct {
	// SortBy is a column counted from 1, or 0 for the database's order.
	SortBy     int
	Descending bool
	// Filter must occur in some cell of a row, in any letter case.
	Filter string
}

// NewGrid shows a result. inventory may be nil.
func NewGrid(result *providers.Result, inv *inventory.Inventory) *Grid {
	grid := &Grid{Columns: result.Columns, Source: result}
	grid.spreadEntries()
	if !result.Keyed || len(result.Columns) != 2 || result.Columns[1] != "value" || len(result.Rows) == 0 || inv == nil {
		return grid
	}
	group := inv.GroupOf(result.Rows[0][0].Text)
	if group == nil || !group.Declared || !spreadable(result.Rows, group.Prefix) {
		return grid
	}
	for _, column := range rowColumns(group) {
		grid.members = append(grid.members, column.Name)
	}
	if len(grid.members) > 0 {
		grid.Columns = append([]string{result.Columns[0]}, grid.members...)
	}
	return grid
}

// maxSpreadBytes bounds a value that is spread, as each of its cells walks all of it.
const maxSpreadBytes = 64 << 10

func spreadable(rows [][]providers.Cell, prefix string) bool {
	return !slices.ContainsFunc(rows, func(row []providers.Cell) bool {
		return !strings.HasPrefix(row[0].Text, prefix) || row[1].Partial() || len(row[1].Text) > maxSpreadBytes
	})
}

// Extended returns the grid with a further page. Call it once on a grid, as the two share their rows.
func (g *Grid) Extended(page *providers.Result) *Grid {
	next, source := *g, *page
	source.Rows = append(g.Source.Rows, page.Rows...)
	source.Total = max(source.Total, g.Source.Total)
	next.Source = &source
	if g.fields != nil {
		next.spreadEntries()
	}
	if g.members != nil && !spreadable(page.Rows, inventory.PrefixOf(g.Source.Rows[0][0].Text)) {
		next.Columns, next.members, next.SortBy = source.Columns, nil, 0
	}
	return next.Arranged(next.Arrangement)
}

// Flatten returns the pages of a result in the grid's columns. The whole value
// follows as a last column, so that a member which is no column is not lost.
func (g *Grid) Flatten(page *providers.Result) *providers.Result {
	if g.members == nil {
		return page
	}
	flat := &providers.Result{Columns: append(slices.Clip(g.Columns), page.Columns[1]), Release: page.Release}
	for _, row := range page.Rows {
		cells := make([]providers.Cell, len(g.Columns), len(flat.Columns))
		for column := range cells {
			cells[column] = g.cellOf(row, column)
		}
		flat.Rows = append(flat.Rows, append(cells, row[1]))
	}
	if page.Next != nil {
		flat.Next = func(ctx context.Context) (*providers.Result, error) {
			next, err := page.Next(ctx)
			if err != nil {
				return nil, err
			}
			return g.Flatten(next), nil
		}
	}
	return flat
}

// Len is the number of rows shown.
func (g *Grid) Len() int {
	if g.order == nil {
		return len(g.Source.Rows)
	}
	return len(g.order)
}

// Row returns a shown row as the database gave it.
func (g *Grid) Row(row int) []providers.Cell {
	if g.order != nil {
		row = g.order[row]
	}
	return g.Source.Rows[row]
}

// Locate returns the shown row that starts with a cell. That is was if it still does, or if none does.
func (g *Grid) Locate(first providers.Cell, was int) int {
	if was < g.Len() && g.Row(was)[0] == first {
		return was
	}
	for row := range g.Len() {
		if g.Row(row)[0] == first {
			return row
		}
	}
	return was
}

// Cell returns a shown cell.
func (g *Grid) Cell(row, column int) providers.Cell { return g.cellOf(g.Row(row), column) }

// Spread reports whether the columns are members of each row's one value.
func (g *Grid) Spread() bool { return g.members != nil }

func (g *Grid) cellOf(row []providers.Cell, column int) providers.Cell {
	if g.fields != nil {
		return g.entryCell(row, column)
	}
	if g.members == nil || column == 0 {
		return row[column]
	}
	value := gjson.Parse(strings.TrimPrefix(row[1].Text, "\ufeff"))
	if !value.IsObject() {
		// A raw write broke the row. It shows whole, so that nothing is hidden.
		if column == 1 {
			return providers.Cell{Kind: providers.KindError, Text: row[1].Text}
		}
		return providers.Null
	}
	cell := providers.Null
	value.ForEach(func(name, member gjson.Result) bool {
		if name.Str == g.members[column-1] {
			cell = cellOfJSON(member)
		}
		return true // the last of repeated members counts, as in JavaScript
	})
	return cell
}

func cellOfJSON(value gjson.Result) providers.Cell {
	switch value.Type {
	case gjson.String:
		return providers.Text(value.Str)
	case gjson.Number:
		return providers.Cell{Kind: providers.KindNumber, Text: value.Raw}
	case gjson.True, gjson.False:
		return providers.Cell{Kind: providers.KindBool, Text: value.Raw}
	}
	return providers.Cell{Kind: providers.KindJSON, Text: value.Raw}
}

// Arranged returns the grid sorted and filtered. The order is stable.
func (g *Grid) Arranged(arrangement Arrangement) *Grid {
	next := *g
	next.Arrangement, next.order = arrangement, nil
	if arrangement.SortBy == 0 && arrangement.Filter == "" {
		return &next
	}
	needle := strings.ToLower(arrangement.Filter)
	next.order = []int{}
	for i, row := range g.Source.Rows {
		if needle == "" || next.contains(row, needle) {
			next.order = append(next.order, i)
		}
	}
	if arrangement.SortBy == 0 {
		return &next
	}
	keys := make([]sortKey, len(g.Source.Rows))
	for _, i := range next.order {
		keys[i] = sortKeyOf(g.cellOf(g.Source.Rows[i], arrangement.SortBy-1))
	}
	slices.SortFunc(next.order, func(a, b int) int {
		order := keys[a].compare(keys[b])
		if arrangement.Descending {
			order = -order
		}
		return cmp.Or(order, a-b)
	})
	return &next
}

func (g *Grid) contains(row []providers.Cell, needle string) bool {
	for column := range g.Columns {
		if strings.Contains(strings.ToLower(g.cellOf(row, column).Text), needle) {
			return true
		}
	}
	return false
}

// sortKey puts nulls first, then what reads as a number or a stream id, by value, then text, by bytes.
type sortKey struct {
	rank   int
	number float64
	id     [2]uint64
	text   string
}

func sortKeyOf(cell providers.Cell) sortKey {
	if cell.Kind == providers.KindNull {
		return sortKey{}
	}
	if number, err := strconv.ParseFloat(cell.Text, 64); err == nil {
		return sortKey{rank: 1, number: number, text: cell.Text}
	}
	if first, second, cut := strings.Cut(cell.Text, "-"); cut {
		millis, errFirst := strconv.ParseUint(first, 10, 64)
		sequence, errSecond := strconv.ParseUint(second, 10, 64)
		if errFirst == nil && errSecond == nil {
			return sortKey{rank: 2, id: [2]uint64{millis, sequence}, text: cell.Text}
		}
	}
	return sortKey{rank: 3, text: cell.Text}
}

func (k sortKey) compare(other sortKey) int {
	order := cmp.Or(k.rank-other.rank, cmp.Compare(k.number, other.number), slices.Compare(k.id[:], other.id[:]))
	if order != 0 || k.text == other.text {
		return order
	}
	if k.rank == 1 {
		// Long numbers that differ can be the same float.
		a, _, errA := big.ParseFloat(k.text, 10, 256, big.ToZero)
		if b, _, errB := big.ParseFloat(other.text, 10, 256, big.ToZero); errA == nil && errB == nil {
			return a.Cmp(b)
		}
	}
	return strings.Compare(k.text, other.text)
}
