package grid

import (
	"cmp"
	"strconv"
	"strings"

	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/explorer/view"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/ui/kit"
)

// Bounds of a grid's columns, in characters.
const (
	usualColumnWidth = 36
	maxColumnWidth   = 200
	// measuredRows is how many rows decide the widths.
	measuredRows = 100
)

// cellPadding is the space on each side of a cell's text.
const cellPadding = 9

// Bounds of the work on the UI goroutine: the largest value that a cell decodes, and how many texts are kept.
const (
	maxDecodedBytes = 16 << 10
	maxKeptTexts    = 10_000
)

// column is what the first rows say of a column.
type column struct {
	// width would fit its text.
	width   int
	numeric bool
	// dated says that its numbers are all times, and width has room for the date after each.
	dated bool
	// largest is above 0 for a column of counts, which are drawn as bars too.
	largest float64
}

// long reports whether the column gives up some of its width where there is no room.
func (c column) long() bool { return c.width > usualColumnWidth && !c.dated }

// dateWidth is the room for a date after a number, in characters.
const dateWidth = 20

func (g *View) measure() {
	g.columns, g.texts = nil, map[[2]int]string{}
	if g.shown == nil {
		return
	}
	for at, name := range g.shown.Columns {
		g.columns = append(g.columns, g.measureColumn(at, name))
	}
}

func (g *View) measureColumn(at int, name string) column {
	measured := column{width: min(view.Columns(g.heading(at)), usualColumnWidth) + 2, numeric: !g.holdsKeys(at)}
	counts := at > 0 && at == len(g.shown.Columns)-1 && strings.HasPrefix(strings.ToLower(name), "count(")
	filled, times := 0, 0
	for row := range min(g.shown.Len(), measuredRows) {
		cell, text := g.shown.Cell(row, at), g.textOf(row, at)
		measured.width = min(max(measured.width, view.Columns(text)), maxColumnWidth)
		measured.numeric = measured.numeric && numberOrNull(cell)
		if cell.Kind != providers.KindNull {
			filled++
		}
		if view.TimeOf(text) != "" {
			times++
		}
		if counts {
			measured.largest = max(measured.largest, numberOf(cell))
		}
	}
	if at > 0 && times > 0 && times == filled {
		measured.width, measured.numeric, measured.dated = measured.width+dateWidth, false, true
	}
	return measured
}

// numberOf is 0 for a cell that is no number.
func numberOf(cell providers.Cell) float64 {
	if cell.Kind != providers.KindNumber {
		return 0
	}
	number, _ := strconv.ParseFloat(cell.Text, 64)
	return number
}

// units may follow a number that is set to the right like any other.
var units = []string{" B", " KiB", " MiB", " GiB", " TiB", "%"}

func numberOrNull(cell providers.Cell) bool {
	if cell.Kind != providers.KindText || len(cell.Text) > usualColumnWidth {
		return cell.Kind == providers.KindNull || cell.Kind == providers.KindNumber
	}
	number := cell.Text
	for _, unit := range units {
		number = strings.TrimSuffix(number, unit)
	}
	_, err := strconv.ParseFloat(number, 64)
	return err == nil
}

// heading is a column's name as it is shown.
func (g *View) heading(column int) string {
	name := g.shown.Columns[column]
	if g.Spell != nil {
		name = explorer.Heading(name)
	}
	return texts.Escape(texts.Shorten(name, maxColumnWidth))
}

// edges returns where each column starts, and where the last ends. Long columns
// share the room that the others leave.
func (g *View) edges() []float32 {
	advance := kit.Advance()
	spare, long := int((g.Rows.Size().Width-2*cellPadding*float32(len(g.columns))-1)/advance), 0
	for _, column := range g.columns {
		if column.long() {
			long++
		} else {
			spare -= column.width
		}
	}
	edges := []float32{0}
	for i, column := range g.columns {
		width := column.width
		if column.long() {
			width = min(width, max(usualColumnWidth*2/3, spare/long))
		}
		edges = append(edges, edges[i]+cmp.Or(g.dragged[g.shown.Columns[i]], float32(width)*advance+2*cellPadding))
	}
	return edges
}

// Cramped reports whether the selected cell holds more than a grid of some width can show.
func (g *View) Cramped(width float32) bool {
	cell := g.Cell()
	switch {
	case g.Row() == nil || g.holdsKeys(g.column) || numberOrNull(cell):
		return false
	case cell.Partial() || len(cell.Text) > maxColumnWidth || texts.Escape(cell.Text) != cell.Text:
		return true
	case len(cell.Text) <= usualColumnWidth*2/3:
		return false
	}
	for _, column := range g.columns {
		width -= float32(column.width)*kit.Advance() + 2*cellPadding
	}
	nested := cell.Text[0] == '{' || cell.Text[0] == '['
	return nested || (width < 0 && g.columns[g.column].long())
}

func (g *View) holdsKeys(column int) bool { return column == 0 && g.shown.Source.Keyed }

func (g *View) textOf(row, column int) string {
	text, kept := g.texts[[2]int{row, column}]
	if !kept {
		if len(g.texts) > maxKeptTexts {
			clear(g.texts)
		}
		text = g.spell(row, column)
		g.texts[[2]int{row, column}] = text
	}
	return text
}

func (g *View) spell(row, column int) string {
	cell := g.shown.Cell(row, column)
	if g.holdsKeys(column) {
		return explorer.Label(decode.Name(cell.Text))
	}
	if g.Spell != nil {
		if text, ok := g.Spell(g.shown, row, column); ok {
			return text
		}
	}
	switch {
	case cell.Kind != providers.KindText || cell.Partial() || len(cell.Text) > maxDecodedBytes:
	case g.Decode != nil:
		cell.Text = g.Decode(g.shown.Row(row), column, cell.Text)
	default:
		cell.Text = decode.Brief(cell.Text, decode.Choice{})
	}
	return explorer.CellText(cell, maxColumnWidth)
}

// eachColumn visits the columns in view.
func (g *View) eachColumn(p *kit.Painter, x float32, visit func(column int, left, width float32)) {
	edges := g.edges()
	for column := range g.columns {
		if left, right := x+edges[column], x+edges[column+1]; right > 0 && left < p.Size.Width {
			visit(column, left, right-left)
		}
	}
}

// start is where a text begins in a column.
func (g *View) start(column int, left, width, textWidth float32) float32 {
	if g.columns[column].numeric {
		return left + width - cellPadding - textWidth
	}
	return left + cellPadding
}

func (g *View) paintHeader(p *kit.Painter, x, height float32) {
	if g.shown == nil {
		return
	}
	order := g.shown.Arrangement
	if order.SortBy == 0 {
		order = g.SortedElsewhere
	}
	g.eachColumn(p, x, func(column int, left, width float32) {
		name, ink := g.heading(column), kit.Muted
		name = kit.Bold.Fit(name, width-cellPadding-kit.Em())
		start := g.start(column, left, width, kit.Bold.Width(name))
		if order.SortBy == column+1 {
			arrow, at := "▲", start+kit.Bold.Width(name)+4
			if order.Descending {
				arrow = "▼"
			}
			ink = kit.Ink
			if g.columns[column].numeric {
				at = start - kit.Advance() - 4
			}
			p.Text(at, 0, height, arrow, kit.Mono, kit.Accent)
		}
		p.Text(start, 0, height, name, kit.Bold, ink)
		p.Box(left+width-1, height/4, 1, height/2, 0, kit.Outline)
	})
}

var cellInks = [...]fyne.ThemeColorName{
	providers.KindText: kit.Ink, providers.KindNull: kit.Muted, providers.KindNumber: kit.Blue,
	providers.KindBool: kit.Purple, providers.KindJSON: kit.Ink, providers.KindError: kit.Red,
}

func (g *View) paintRow(p *kit.Painter, row int, x, y, height float32) {
	if row%2 == 1 && !g.Rows.IsSelected(row) {
		p.Box(0, y, p.Size.Width, height, 0, kit.Stripe)
	}
	var changed []bool
	if len(g.Changes) > 0 {
		changed = g.Changes[g.shown.Row(row)[0]]
	}
	g.eachColumn(p, x, func(column int, left, width float32) {
		if column < len(changed) && changed[column] {
			p.Box(left+2, y+2, width-4, height-4, 3, kit.Tint(kit.Amber))
		}
		if row == g.Rows.Selected() && column == g.column && len(g.columns) > 1 {
			p.Box(left+2, y+height-2, width-4, 2, 0, kit.Accent)
		}
		cell := g.shown.Cell(row, column)
		ink := cellInks[cell.Kind]
		if cell.Text == "" {
			ink = kit.Muted
		}
		text, start := g.placeText(row, column, left, width)
		if g.Link(row, column) != "" {
			ink = kit.Accent
			p.Box(start, y+height/2+0.6*kit.Em(), kit.Mono.Width(text), 1, 0, ink)
		}
		p.Text(start, y, height, text, kit.Mono, ink)
		g.paintBeside(p, row, column, fyne.NewPos(start+kit.Mono.Width(text), y), fyne.NewPos(left+width, y+height))
	})
}

// paintBeside adds a time's date or a count's bar. from is where the cell's text ends, and to where the cell does.
func (g *View) paintBeside(p *kit.Painter, row, column int, from, to fyne.Position) {
	height, measured := to.Y-from.Y, g.columns[column]
	if column == len(g.columns)-1 {
		to.X = p.Size.Width
	}
	if measured.largest > 0 {
		share := float32(min(1, numberOf(g.shown.Cell(row, column))/measured.largest))
		room := min(to.X-from.X-4*cellPadding, 24*kit.Em())
		p.Box(from.X+2*cellPadding, from.Y+height/4, max(2, share*room), height/2, 2, kit.Accent)
		return
	}
	// In a column of other things too, a date is shown only where no other column needs the room.
	if measured.dated || (column > 0 && column == len(g.columns)-1) {
		date := kit.Caption.Fit(view.TimeOf(g.textOf(row, column)), to.X-from.X-cellPadding)
		p.Text(from.X+cellPadding, from.Y, height, date, kit.Caption, kit.Muted)
	}
}

// placeText returns a cell's text as it fits its column, and where that begins.
func (g *View) placeText(row, column int, left, width float32) (text string, start float32) {
	fit := kit.Mono.Fit
	if g.holdsKeys(column) {
		fit = kit.Mono.FitMiddle
	}
	text = fit(g.textOf(row, column), width-2*cellPadding)
	return text, g.start(column, left, width, kit.Mono.Width(text))
}
