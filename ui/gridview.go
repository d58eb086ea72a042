package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/explorer/view"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// Bounds of a grid's columns, in characters.
const (
	usualColumnWidth = 40
	maxColumnWidth   = 200
	// measuredRows is how many rows decide the widths.
	measuredRows = 100
)

// gridView shows rows under their column names, with one cell selected.
type gridView struct {
	rows *kit.Rows
	tab  *tab
	// shown is nil while there is nothing to show.
	shown *explorer.Grid
	// wanted are the widths that would fit each column's text.
	wanted []int
	column int
	// asked is the user's sort and filter, which shown has once arranging is over.
	asked     explorer.Arrangement
	arranging jobs.Slot

	// These may be nil. onSelect is also called when the rows change.
	onSelect, onArranged func()
	menu                 func() []*fyne.MenuItem
}

func newGridView(t *tab) *gridView {
	g := &gridView{tab: t}
	g.rows = kit.NewRows(g.paintRow)
	g.rows.Header, g.rows.OnTap, g.rows.OnKey = g.paintHeader, g.tapped, g.typedKey
	g.rows.Width = func() float32 { edges := g.edges(); return edges[len(edges)-1] }
	g.rows.OnSelect = func(int) { g.changed() }
	g.rows.OnCopy = func() string { t.copying(g.cell()); return copyable(g.cell().Text) }
	g.rows.OnMenu = func(_ int, at fyne.Position) { kit.ShowMenu(g.rows, at, g.menuItems()) }
	return g
}

// copyable returns text for the clipboard, which cannot hold every byte.
func copyable(text string) string {
	if strings.ToValidUTF8(text, "") != text || strings.Contains(text, "\x00") {
		return texts.DoubleQuote(text)
	}
	return text
}

// copying tells of cells that go to the clipboard, as a preview must not pass for the value.
func (t *tab) copying(cells ...providers.Cell) {
	if at := slices.IndexFunc(cells, providers.Cell.Partial); at >= 0 {
		t.app.tell("Only the start was copied", "The clipboard has the first "+explorer.Size(int64(len(cells[at].Text)))+" of a value of "+
			explorer.Size(cells[at].Size)+". Save the value or the result to a file to get all of it.")
	} else {
		t.say("Copied.")
	}
}

func (g *gridView) menuItems() []*fyne.MenuItem {
	var items []*fyne.MenuItem
	if g.menu != nil {
		items = g.menu()
	}
	return append(items,
		menuItem("Copy Cell", func() { kit.Copy(g.rows.OnCopy()) }),
		menuItem("Copy Row as JSON", func() {
			g.tab.copying(g.row()...)
			kit.Copy(string(explorer.AppendRow(nil, g.row())))
		}),
		menuItem("Sort by This Column", func() { g.sortBy(g.column) }))
}

func (g *gridView) changed() {
	if g.onSelect != nil {
		g.onSelect()
	}
}

// row is the selected row as the database gave it, or nil.
func (g *gridView) row() []providers.Cell {
	if g.shown == nil || g.rows.Selected() < 0 {
		return nil
	}
	return g.shown.Row(g.rows.Selected())
}

// cell is the selected cell.
func (g *gridView) cell() providers.Cell {
	if g.row() == nil {
		return providers.Null
	}
	return g.shown.Cell(g.rows.Selected(), g.column)
}

func (g *gridView) showTable(table providers.Table) {
	g.update(explorer.NewGrid(&providers.Result{Columns: table.Columns, Rows: table.Rows, Keyed: table.Keyed}, nil))
}

// reset shows a new grid from its start. grid may be nil.
func (g *gridView) reset(grid *explorer.Grid, column int) {
	g.arranging.Drop()
	g.shown, g.column, g.asked = grid, column, explorer.Arrangement{}
	g.measure()
	if grid == nil {
		g.rows.Reset(0, -1)
	} else {
		g.asked = grid.Arrangement
		g.rows.Reset(grid.Len(), 0)
	}
	g.changed()
}

// update shows a newer state of the same rows, and keeps the user's place.
func (g *gridView) update(grid *explorer.Grid) {
	if g.shown == nil || len(grid.Columns) != len(g.shown.Columns) {
		g.reset(grid, 0)
		return
	}
	g.arranging.Drop()
	if grid.Arrangement != g.asked && len(grid.Source.Rows) <= providers.PageRows {
		grid = grid.Arranged(g.asked) // too few for a job, which would show them unsorted first
	}
	selected := max(0, g.rows.Selected())
	if row := g.row(); len(row) > 0 {
		selected = grid.Locate(row[0], selected) // an edit may have moved it
	}
	g.shown = grid
	g.measure()
	g.rows.Update(grid.Len(), selected, 0)
	if g.changed(); grid.Arrangement != g.asked {
		g.arrange(g.asked)
	}
}

func (g *gridView) arrange(arrangement explorer.Arrangement) {
	grid := g.shown
	if grid == nil {
		return
	}
	g.asked = arrangement
	jobs.Start(g.tab.jobs, &g.arranging, "Arranging", func(*jobs.Job) (*explorer.Grid, error) { return grid.Arranged(arrangement), nil }, func(grid *explorer.Grid, err error) {
		if err != nil {
			return
		}
		if g.reset(grid, g.column); g.onArranged != nil {
			g.onArranged()
		}
	})
}

// sortBy goes round ascending, descending and the database's order.
func (g *gridView) sortBy(column int) {
	next := explorer.Arrangement{SortBy: column + 1, Filter: g.asked.Filter}
	if g.shown.SortBy == next.SortBy {
		if next.Descending = true; g.shown.Descending {
			next.SortBy, next.Descending = 0, false
		}
	}
	g.arrange(next)
}

func (g *gridView) measure() {
	if g.wanted = nil; g.shown == nil {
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
func (g *gridView) edges() []float32 {
	advance := kit.Advance()
	spare, long := int((g.rows.Size().Width-2*cellPadding*float32(len(g.wanted))-1)/advance), 0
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

func (g *gridView) holdsKeys(column int) bool { return column == 0 && g.shown.Source.Keyed }

func (g *gridView) textOf(row, column int) string {
	cell := g.shown.Cell(row, column)
	if g.holdsKeys(column) {
		return explorer.Label(cell.Text)
	}
	return explorer.CellText(cell, maxColumnWidth)
}

// eachColumn visits the columns in view.
func (g *gridView) eachColumn(p *kit.Painter, x float32, visit func(column int, left, width float32)) {
	edges := g.edges()
	for column := range g.wanted {
		if left, right := x+edges[column], x+edges[column+1]; right > 0 && left < p.Size.Width {
			visit(column, left, right-left)
		}
	}
}

func (g *gridView) paintHeader(p *kit.Painter, x, height float32) {
	g.eachColumn(p, x, func(column int, left, width float32) {
		room := width - 2*cellPadding
		if g.shown.SortBy == column+1 {
			room -= kit.Em()
			p.TextBefore(left+width-cellPadding/2, 0, height, map[bool]string{false: "▲", true: "▼"}[g.shown.Descending], kit.Mono, kit.Accent)
		}
		p.Text(left+cellPadding, 0, height, kit.Bold.Fit(texts.Escape(texts.Shorten(g.shown.Columns[column], maxColumnWidth)), room+cellPadding), kit.Bold, kit.Muted)
		p.Box(left+width-1, height/4, 1, height/2, 0, kit.Outline)
	})
}

var cellInks = [...]fyne.ThemeColorName{
	providers.KindText: kit.Ink, providers.KindNull: kit.Muted, providers.KindNumber: kit.Blue,
	providers.KindBool: kit.Purple, providers.KindJSON: kit.Ink, providers.KindError: kit.Red,
}

func (g *gridView) paintRow(p *kit.Painter, row int, x, y, height float32) {
	selected := row == g.rows.Selected()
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

func (g *gridView) tapped(row int, x float32) {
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

func (g *gridView) selectColumn(column int) {
	if column != g.column && column >= 0 && column < len(g.wanted) {
		g.column = column
		edges := g.edges()
		g.rows.Reveal(edges[column], edges[column+1])
		g.changed()
	}
}

func (g *gridView) typedKey(event *fyne.KeyEvent) bool {
	step := map[fyne.KeyName]int{fyne.KeyRight: 1, fyne.KeyLeft: -1}[event.Name]
	g.selectColumn(g.column + step)
	return step != 0
}
