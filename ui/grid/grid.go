// Package grid shows rows: as a grid, as several small tables, or as bars.
package grid

import (
	"context"
	"io"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// View shows rows under their column names, with one cell selected.
type View struct {
	Rows *kit.Rows
	// These may be nil. OnSelect is also called when the rows change.
	OnSelect, OnArranged, OnDelete func()
	// Menu returns the items that come before the grid's own.
	Menu func() []*fyne.MenuItem
	// ColumnMenu returns further items for a column, and Spell a cell's text where it has one of its own.
	ColumnMenu func(column int) []*fyne.MenuItem
	Spell      func(shown *explorer.Grid, row, column int) (string, bool)
	// Decode, if set, returns what the text of a cell holds, in place of what it is found to hold.
	Decode func(row []providers.Cell, column int, text string) string
	// OnSort reports whether it has the rows sorted elsewhere, as SortedElsewhere then says.
	OnSort          func(column int) bool
	SortedElsewhere explorer.Arrangement
	// Link returns the key that a cell names, or "". A click on it, or Space, calls OnFollow.
	Link     func(row, column int) string
	OnFollow func(key string)
	// Changes are marked.
	Changes explorer.Changes

	env     *pane.Env
	shown   *explorer.Grid
	columns []column
	// dragged has the widths that the user gave to columns, by their names.
	dragged map[string]float32
	// texts are those of the cells that were painted, by row and column.
	texts map[[2]int]string
	// selection is the selected rows.
	selection [][]providers.Cell
	column    int
	// asked is the user's sort and filter, which shown has once arranging is over.
	asked     explorer.Arrangement
	arranging jobs.Slot
}

// New returns an empty grid.
func New(env *pane.Env) *View {
	g := &View{env: env, dragged: map[string]float32{}, Link: func(int, int) string { return "" }}
	g.Rows = kit.NewRows(g.paintRow)
	g.Rows.Header, g.Rows.OnTap, g.Rows.OnKey = g.paintHeader, g.tapped, g.typedKey
	g.Rows.Width = func() float32 { return slices.Max(g.edges()) }
	g.Rows.Edges, g.Rows.IsLink = g.edges, g.onLink
	g.Rows.OnResize = func(column int, width float32) {
		g.dragged[g.shown.Columns[column]] = width
		g.Rows.Refresh()
	}
	g.Rows.OnSelect = func(int) { g.changed() }
	g.Rows.OnSelection, g.Rows.OnCopy = g.changed, g.copied
	g.Rows.OnMenu = func(_ int, at fyne.Position) {
		kit.ShowMenu(g.Rows, at, g.MenuItems())
	}
	g.Rows.OnPoint = func(x float32) { g.selectColumn(g.columnAt(x)) }
	g.Rows.OnHeaderMenu = func(x float32, at fyne.Position) {
		if column := g.columnAt(x); column >= 0 {
			kit.ShowMenu(g.Rows, at, g.columnItems(column))
		}
	}
	return g
}

// copied is the selected cell, or several rows as CSV.
func (g *View) copied() string {
	if len(g.selection) < 2 {
		g.env.Copying(g.Cell())
		return g.Cell().Text
	}
	return g.written(explorer.WriteCSV)
}

// Selected is a result of the selected rows alone, in the columns that are shown.
func (g *View) Selected() *providers.Result {
	return g.shown.Flatten(&providers.Result{Columns: g.shown.Source.Columns, Rows: g.selection})
}

func (g *View) written(write func(context.Context, io.Writer, *providers.Result) (int64, error)) string {
	var text strings.Builder
	_, err := write(context.Background(), &text, g.Selected())
	if err != nil {
		g.env.Fail(nil, err)
		return fyne.CurrentApp().Clipboard().Content()
	}
	g.env.Say("Copied " + explorer.Count(int64(len(g.selection)), "row", "rows") + ".")
	return text.String()
}

// MenuItems is the menu of the selection.
func (g *View) MenuItems() (items []*fyne.MenuItem) {
	if g.Menu != nil {
		items = g.Menu()
	}
	if len(g.selection) > 1 {
		return append(items,
			fyne.NewMenuItem("Copy as CSV", func() { kit.Copy(g.copied()) }),
			fyne.NewMenuItem("Copy as JSON", func() { kit.Copy(g.written(explorer.WriteJSON)) }))
	}
	return slices.Concat(items, []*fyne.MenuItem{
		fyne.NewMenuItem("Copy Cell", func() { kit.Copy(g.copied()) }),
		fyne.NewMenuItem("Copy Row as JSON", func() {
			g.env.Copying(g.Row()...)
			kit.Copy(string(explorer.AppendRow(nil, g.Row())))
		}),
		fyne.NewMenuItemSeparator(),
	}, g.columnItems(g.column))
}

func (g *View) columnItems(column int) []*fyne.MenuItem {
	items := []*fyne.MenuItem{fyne.NewMenuItem("Sort by This Column", func() { g.sortBy(column) })}
	if g.ColumnMenu != nil {
		items = append(items, g.ColumnMenu(column)...)
	}
	return items
}

// Selection is the selected rows as the database gave them.
func (g *View) Selection() [][]providers.Cell { return g.selection }

// Shown is the rows as they are sorted and filtered, or nil while there is nothing to show.
func (g *View) Shown() *explorer.Grid { return g.shown }

// Column is the selected column.
func (g *View) Column() int { return g.column }

func (g *View) changed() {
	selected := g.Rows.Selection()
	g.selection = make([][]providers.Cell, len(selected))
	for i, row := range selected {
		g.selection[i] = g.shown.Row(row)
	}
	if g.OnSelect != nil {
		g.OnSelect()
	}
}

// Row is the selected row as the database gave it, or nil.
func (g *View) Row() []providers.Cell {
	if g.shown == nil || g.Rows.Selected() < 0 {
		return nil
	}
	return g.shown.Row(g.Rows.Selected())
}

// Cell is the selected cell.
func (g *View) Cell() providers.Cell {
	if g.Row() == nil {
		return providers.Null
	}
	return g.shown.Cell(g.Rows.Selected(), g.column)
}

// ShowTable is [View.Update] for a small table.
func (g *View) ShowTable(table providers.Table) {
	g.Update(explorer.NewGrid(&providers.Result{Columns: table.Columns, Rows: table.Rows, Keyed: table.Keyed}, nil))
}

// Reset shows a new grid from its start. grid may be nil.
func (g *View) Reset(grid *explorer.Grid, column int) {
	g.arranging.Drop()
	if grid == nil || g.shown == nil || !slices.Equal(grid.Columns, g.shown.Columns) {
		clear(g.dragged)
	}
	g.shown, g.column, g.asked = grid, column, explorer.Arrangement{}
	g.measure()
	if column >= len(g.columns) {
		g.column = 0
	}
	if grid == nil {
		g.Rows.Reset(0, -1)
	} else {
		g.asked = grid.Arrangement
		g.Rows.Reset(grid.Len(), 0)
	}
	g.changed()
	if g.asked.SortBy+g.SortedElsewhere.SortBy > 0 {
		g.revealColumn()
	}
}

// Update shows a newer state of the same rows, and keeps the user's place.
func (g *View) Update(grid *explorer.Grid) {
	if g.shown == nil || len(grid.Columns) != len(g.shown.Columns) {
		g.Reset(grid, 0)
		return
	}
	g.arranging.Drop()
	if grid.Arrangement != g.asked && len(grid.Source.Rows) <= providers.PageRows {
		grid = grid.Arranged(g.asked) // too few for a job, which would show them unsorted first
	}
	selected := max(0, g.Rows.Selected())
	if row := g.Row(); len(row) > 0 {
		selected = grid.Locate(row[0], selected) // an edit may have moved it
	}
	several, shift := g.reselect(grid), 0
	if top := g.Rows.Top(); top > 0 && top < g.shown.Len() {
		shift = grid.Locate(g.shown.Row(top)[0], top) - top
	}
	g.shown = grid
	g.measure()
	if len(several) > 0 && !slices.Contains(several, selected) {
		selected = several[0]
	}
	g.Rows.Update(grid.Len(), selected, shift)
	if len(several) > 1 {
		g.Rows.SetSelection(several)
	}
	g.changed()
	if grid.Arrangement != g.asked {
		g.arrange(g.asked)
	}
}

// reselect finds the rows of a multiple selection in a newer grid.
func (g *View) reselect(grid *explorer.Grid) (rows []int) {
	if len(g.selection) < 2 {
		return nil
	}
	before := g.Rows.Selection()
	moved := func(row int) bool { return row >= grid.Len() || grid.Row(row)[0] != g.shown.Row(row)[0] }
	if !slices.ContainsFunc(before, moved) {
		return before
	}
	wanted := map[providers.Cell]bool{}
	for _, row := range g.selection {
		wanted[row[0]] = true
	}
	for row := range grid.Len() {
		if wanted[grid.Row(row)[0]] {
			rows = append(rows, row)
		}
	}
	return rows
}

func (g *View) arrange(arrangement explorer.Arrangement) {
	grid := g.shown
	if grid == nil {
		return
	}
	g.asked = arrangement
	work := func(*jobs.Job) (*explorer.Grid, error) { return grid.Arranged(arrangement), nil }
	jobs.Start(g.env.Jobs, &g.arranging, "Arranging", work, func(grid *explorer.Grid, err error) {
		if err != nil {
			return
		}
		g.Reset(grid, g.column)
		if g.OnArranged != nil {
			g.OnArranged()
		}
	})
}

// Filter keeps the rows that hold a text.
func (g *View) Filter(text string) {
	if next := g.asked; text != next.Filter {
		next.Filter = text
		g.arrange(next)
	}
}

// sortBy goes round ascending, descending and the database's order.
func (g *View) sortBy(column int) {
	g.column = column
	if g.OnSort != nil && g.OnSort(column) {
		return
	}
	next := explorer.Arrangement{SortBy: column + 1, Filter: g.asked.Filter}
	if g.shown.SortBy == next.SortBy {
		next.Descending = true
		if g.shown.Descending {
			next.SortBy, next.Descending = 0, false
		}
	}
	g.arrange(next)
}

// columnAt returns the column at a distance from the left edge, or -1.
func (g *View) columnAt(x float32) int {
	return slices.IndexFunc(g.edges()[1:], func(edge float32) bool { return x < edge })
}

func (g *View) tapped(row int, x float32) {
	switch column := g.columnAt(x); {
	case column < 0:
	case row < 0:
		g.sortBy(column)
	default:
		linked := g.onLink(row, x) // before the selection makes room for a viewer
		g.selectColumn(column)
		if linked {
			g.follow()
		}
	}
}

// onLink reports whether a place is on the text of a cell that names a key.
func (g *View) onLink(row int, x float32) bool {
	column, edges := g.columnAt(x), g.edges()
	if column < 0 || g.Link(row, column) == "" {
		return false
	}
	text, start := g.placeText(row, column, edges[column], edges[column+1]-edges[column])
	return start <= x && x <= start+kit.Mono.Width(text)
}

// follow opens the key that the selected cell names, if it does.
func (g *View) follow() {
	if g.Row() != nil && g.Link(g.Rows.Selected(), g.column) != "" {
		g.OnFollow(g.Link(g.Rows.Selected(), g.column))
	}
}

func (g *View) selectColumn(column int) {
	if column != g.column && column >= 0 && column < len(g.columns) {
		g.column = column
		g.changed()
		g.revealColumn()
	}
}

func (g *View) revealColumn() {
	if edges := g.edges(); g.column < len(g.columns) {
		g.Rows.Reveal(edges[g.column], edges[g.column+1])
	}
}

func (g *View) typedKey(event *fyne.KeyEvent) bool {
	if event.Name == fyne.KeySpace {
		g.follow()
	}
	if event.Name == fyne.KeyDelete && g.OnDelete != nil {
		g.OnDelete()
	}
	step := map[fyne.KeyName]int{fyne.KeyRight: 1, fyne.KeyLeft: -1}[event.Name]
	g.selectColumn(g.column + step)
	return step != 0
}
