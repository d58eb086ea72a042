package kit

import (
	"image/color"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"keyplan/ui/guard"
)

// Select is a drop-down list.
type Select struct {
	widget.Select
	OnChanged func(option string)
}

// NewSelect returns a drop-down list with one option chosen.
func NewSelect(options []string, selected string) *Select {
	list := &Select{Select: widget.Select{Options: options, Selected: selected}}
	list.Select.OnChanged = guarded(&list.OnChanged)
	list.ExtendBaseWidget(list)
	return list
}

// CreateRenderer implements [fyne.Widget].
func (s *Select) CreateRenderer() fyne.WidgetRenderer {
	r := selectRenderer{s.Select.CreateRenderer(), canvas.NewRectangle(color.Transparent)}
	r.styleBorder()
	return r
}

// selectRenderer adds a border, without which the list looks like a label on a light ground.
type selectRenderer struct {
	fyne.WidgetRenderer
	border *canvas.Rectangle
}

func (r selectRenderer) Objects() []fyne.CanvasObject {
	return append(slices.Clip(r.WidgetRenderer.Objects()), r.border)
}

func (r selectRenderer) Layout(size fyne.Size) {
	r.WidgetRenderer.Layout(size)
	outline(r.border, size)
}

func (r selectRenderer) styleBorder() {
	r.border.StrokeWidth, r.border.StrokeColor = 1, theme.Color(theme.ColorNameInputBorder)
}

// outline lays a box along the edge of an input.
func outline(box *canvas.Rectangle, size fyne.Size) {
	box.CornerRadius = theme.Size(theme.SizeNameInputRadius)
	box.Move(fyne.NewSquareOffsetPos(0.5)) // a stroke straddles its edge
	box.Resize(size.SubtractWidthHeight(1, 1))
}

// Refresh draws the arrow anew. Fyne's keeps the colour of the theme before.
func (r selectRenderer) Refresh() {
	for _, object := range r.Objects() {
		if arrow, ok := object.(*widget.Icon); ok {
			arrow.SetResource(nil)
		}
	}
	r.styleBorder()
	r.WidgetRenderer.Refresh()
}

// TypedKey implements [fyne.Focusable].
func (s *Select) TypedKey(event *fyne.KeyEvent) {
	defer guard.Recover()
	s.Select.TypedKey(event)
	bubble(s, event)
}
