// Package grid shows rows: as a grid, as several small tables, or as bars.
package grid

import (
	"slices"

	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/explorer/view"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// Bounds of a grid's columns, in characters.
const (
	usualColumnWidth = 40
	maxColumnWidth   = 200
	// measuredRows is how many rows decide the widths.
	measuredRows = 100
)

// View shows rows under their column names, with one cell selected.
type View struct {
	Rows *kit.Rows
	// These may be nil. OnSelect is also called when the rows change.
	OnSelect, OnArranged func()
	// Menu returns the items that come before the grid's own.
	Menu func() []*fyne.MenuItem

	env   *pane.Env
	shown *explorer.Grid
	// wanted are the widths that would fit each column's text.
	wanted []int
	column int
	// asked is the user's sort and filter, which shown has once arranging is over.
	asked     explorer.Arrangement
	arranging jobs.Slot
}

// New returns an empty grid.
func New(env *pane.Env) *View {
	g := &View{env: env}
	g.Rows = kit.NewRows(g.paintRow)
	g.Rows.Header, g.Rows.OnTap, g.Rows.OnKey = g.paintHeader, g.tapped, g.typedKey
	g.Rows.Width = func() float32 { return slices.Max(g.edges()) }
	g.Rows.OnSelect = func(int) { g.changed() }
	g.Rows.OnCopy = func() string { env.Copying(g.Cell()); return g.Cell().Text }
	g.Rows.OnMenu = func(_ int, at fyne.Position) { kit.ShowMenu(g.Rows, at, g.menuItems()) }
	return g
}

func (g *View) menuItems() (items []*fyne.MenuItem) {
	if g.Menu != nil {
		items = g.Menu()
	}
	return append(items,
		fyne.NewMenuItem("Copy Cell", func() { kit.Copy(g.Rows.OnCopy()) }),
		fyne.NewMenuItem("Copy Row as JSON", func() {
			g.env.Copying(g.Row()...)
			kit.Copy(string(explorer.AppendRow(nil, g.Row())))
		}),
		fyne.NewMenuItem("Sort by This Column", func() { g.sortBy(g.column) }))
}

// Shown is the rows as they are sorted and filtered, or nil while there is nothing to show.
func (g *View) Shown() *explorer.Grid { return g.shown }

// Column is the selected column.
func (g *View) Column() int { return g.column }

func (g *View) changed() {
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
	g.shown, g.column, g.asked = grid, column, explorer.Arrangement{}
	g.measure()
	if grid == nil {
		g.Rows.Reset(0, -1)
	} else {
		g.asked = grid.Arrangement
		g.Rows.Reset(grid.Len(), 0)
	}
	g.changed()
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
	g.shown = grid
	g.measure()
	g.Rows.Update(grid.Len(), selected, 0)
	g.changed()
	if grid.Arrangement != g.asked {
		g.arrange(g.asked)
	}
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
	next := explorer.Arrangement{SortBy: column + 1, Filter: g.asked.Filter}
	if g.shown.SortBy == next.SortBy {
		next.Descending = true
		if g.shown.Descending {
			next.SortBy, next.Descending = 0, false
		}
	}
	g.arrange(next)
}

func (g *View) measure() {
	g.wanted = nil
	if g.shown == nil {
		return
	}
	for column, name := range g.shown.Columns {
		width := min(view.Columns(name), usualColumnWidth) + 2
		for row := range min(g.shown.Len(), measuredRows) {
			width = max(width, view.Columns(g.textOf(row, column)))
		}
		g.wanted = append(g.wanted, min(width, maxColumnWidth))
	}
}

// cellPadding is the space on each side of a cell's text.
const cellPadding = 9

// edges returns where each column starts, and where the last ends. Long columns
// share the room that the others leave.
func (g *View) edges() []float32 {
	advance := kit.Advance()
	spare, long := int((g.Rows.Size().Width-2*cellPadding*float32(len(g.wanted))-1)/advance), 0
	for _, width := range g.wanted {
		if width > usualColumnWidth {
			long++
		} else {
			spare -= width
		}
	}
	edges := []float32{0}
	for i, width := range g.wanted {
		if width > usualColumnWidth {
			width = min(width, max(usualColumnWidth*2/3, spare/long))
		}
		edges = append(edges, edges[i]+float32(width)*advance+2*cellPadding)
	}
	return edges
}

func (g *View) holdsKeys(column int) bool { return column == 0 && g.shown.Source.Keyed }

func (g *View) textOf(row, column int) string {
	cell := g.shown.Cell(row, column)
	if g.holdsKeys(column) {
		return explorer.Label(cell.Text)
	}
	return explorer.CellText(cell, maxColumnWidth)
}

// eachColumn visits the columns in view.
func (g *View) eachColumn(p *kit.Painter, x float32, visit func(column int, left, width float32)) {
	edges := g.edges()
	for column := range g.wanted {
		if left, right := x+edges[column], x+edges[column+1]; right > 0 && left < p.Size.Width {
			visit(column, left, right-left)
		}
	}
}

func (g *View) paintHeader(p *kit.Painter, x, height float32) {
	g.eachColumn(p, x, func(column int, left, width float32) {
		room := width - 2*cellPadding
		if g.shown.SortBy == column+1 {
			room -= kit.Em()
			arrow := "▲"
			if g.shown.Descending {
				arrow = "▼"
			}
			p.TextBefore(left+width-cellPadding/2, 0, height, arrow, kit.Mono, kit.Accent)
		}
		name := texts.Escape(texts.Shorten(g.shown.Columns[column], maxColumnWidth))
		p.Text(left+cellPadding, 0, height, kit.Bold.Fit(name, room+cellPadding), kit.Bold, kit.Muted)
		p.Box(left+width-1, height/4, 1, height/2, 0, kit.Outline)
	})
}

var cellInks = [...]fyne.ThemeColorName{
	providers.KindText: kit.Ink, providers.KindNull: kit.Muted, providers.KindNumber: kit.Blue,
	providers.KindBool: kit.Purple, providers.KindJSON: kit.Ink, providers.KindError: kit.Red,
}

func (g *View) paintRow(p *kit.Painter, row int, x, y, height float32) {
	selected := row == g.Rows.Selected()
	if row%2 == 1 && !selected {
		p.Box(0, y, p.Size.Width, height, 0, kit.Stripe)
	}
	g.eachColumn(p, x, func(column int, left, width float32) {
		if selected && column == g.column && len(g.wanted) > 1 {
			p.Box(left+2, y+height-2, width-4, 2, 0, kit.Accent)
		}
		cell := g.shown.Cell(row, column)
		ink := cellInks[cell.Kind]
		if cell.Text == "" {
			ink = kit.Muted
		}
		fit := kit.Mono.Fit
		if g.holdsKeys(column) {
			fit = kit.Mono.FitMiddle
		}
		p.Text(left+cellPadding, y, height, fit(g.textOf(row, column), width-2*cellPadding), kit.Mono, ink)
	})
}

func (g *View) tapped(row int, x float32) {
	edges := g.edges()
	for column := range g.wanted {
		switch {
		case x >= edges[column+1]:
			continue
		case row < 0:
			g.sortBy(column)
		default:
			g.selectColumn(column)
		}
		return
	}
}

func (g *View) selectColumn(column int) {
	if column != g.column && column >= 0 && column < len(g.wanted) {
		g.column = column
		edges := g.edges()
		g.Rows.Reveal(edges[column], edges[column+1])
		g.changed()
	}
}

func (g *View) typedKey(event *fyne.KeyEvent) bool {
	step := map[fyne.KeyName]int{fyne.KeyRight: 1, fyne.KeyLeft: -1}[event.Name]
	g.selectColumn(g.column + step)
	return step != 0
}
