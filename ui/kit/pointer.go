package kit

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"keyplan/ui/guard"
)

// These follow the pointer over a [Rows]: its row is tinted, and a column's edge can be dragged.

// MouseIn implements [desktop.Hoverable].
func (r *Rows) MouseIn(event *desktop.MouseEvent) { r.MouseMoved(event) }

// MouseMoved implements [desktop.Hoverable].
func (r *Rows) MouseMoved(event *desktop.MouseEvent) {
	defer guard.Recover()
	before := r.pointed()
	r.pointer = &event.Position
	if event.Button == 0 {
		r.edge.follow(event.Position)
	}
	if r.pointed() != before && !r.Dense {
		r.repaint()
	}
}

// MouseOut implements [desktop.Hoverable].
func (r *Rows) MouseOut() {
	tinted := r.pointed() >= 0 && !r.Dense
	r.pointer = nil
	if tinted {
		r.repaint()
	}
}

// pointed is the row under the pointer, or -1.
func (r *Rows) pointed() int {
	if r.pointer == nil || r.pointer.Y < r.headerHeight() {
		return -1
	}
	if row := r.rowAt(r.pointer.Y - r.headerHeight()); row < r.count {
		return row
	}
	return -1
}

// Cursor implements [desktop.Cursorable].
func (r *Rows) Cursor() desktop.Cursor {
	defer guard.Recover()
	if r.IsLink != nil && r.pointed() >= 0 && r.IsLink(r.pointed(), r.pointer.X+r.scroll.Offset.X) {
		return desktop.PointerCursor
	}
	return desktop.DefaultCursor
}

// edgeGrip lies over the edge of a column while the pointer is near that. If the rows
// themselves took drags, a click that slips by a pixel would be lost.
type edgeGrip struct {
	Drawing
	rows   *Rows
	column int
}

func newEdgeGrip(rows *Rows) *edgeGrip {
	g := &edgeGrip{rows: rows}
	g.init(g, func() fyne.Size { return fyne.Size{} }, func(*Painter) {})
	return g
}

func (g *edgeGrip) follow(pointer fyne.Position) {
	r := g.rows
	if r.Edges == nil {
		return
	}
	const reach = 5
	edges, x := r.Edges()[1:], pointer.X+r.scroll.Offset.X
	g.column = slices.IndexFunc(edges, func(edge float32) bool { return edge-reach <= x && x <= edge+reach })
	if g.column < 0 {
		g.Resize(fyne.Size{})
		return
	}
	g.Move(fyne.NewPos(edges[g.column]-reach-r.scroll.Offset.X, 0))
	g.Resize(fyne.NewSize(2*reach, r.headerHeight()))
}

func (g *edgeGrip) Cursor() desktop.Cursor { return desktop.HResizeCursor }

func (g *edgeGrip) Dragged(event *fyne.DragEvent) {
	defer guard.Recover()
	r := g.rows
	x := event.AbsolutePosition.X - fyne.CurrentApp().Driver().AbsolutePositionForObject(r).X + r.scroll.Offset.X
	if edges := r.Edges(); g.column >= 0 && g.column < len(edges)-1 {
		r.OnResize(g.column, max(3*Em(), x-edges[g.column]))
	}
}

func (g *edgeGrip) DragEnd() { g.Resize(fyne.Size{}) }
