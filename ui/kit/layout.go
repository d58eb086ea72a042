package kit

import (
	"cmp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
)

// SetVisible shows or hides an object. Showing refreshes, so it is done only on a change.
func SetVisible(object fyne.CanvasObject, visible bool) {
	switch {
	case visible == object.Visible():
	case visible:
		object.Show()
	default:
		object.Hide()
	}
}

// Hidden hides an object and returns it.
func Hidden[T fyne.CanvasObject](object T) T {
	object.Hide()
	return object
}

// Pad surrounds an object with space.
func Pad(vertical, horizontal float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedLayout(vertical, vertical, horizontal, horizontal), object)
}

// Fill puts an object on a colour.
func Fill(fill fyne.ThemeColorName, radius float32, object fyne.CanvasObject) *fyne.Container {
	ground := NewDrawing(
		func() fyne.Size { return fyne.Size{} },
		func(p *Painter) { p.Box(0, 0, p.Size.Width, p.Size.Height, radius, fill) })
	return container.NewStack(ground, object)
}

// Card puts an object on a rounded surface.
func Card(object fyne.CanvasObject) *fyne.Container { return Fill(Surface, 8, Pad(6, 8, object)) }

// Beside gives main the room that the objects after it leave.
func Beside(main fyne.CanvasObject, after ...fyne.CanvasObject) *fyne.Container {
	return container.NewBorder(nil, nil, nil, container.NewHBox(after...), main)
}

// Frame stacks top, main and bottom with no gaps; main gets the room that is left.
// top and bottom may be nil.
func Frame(top, main, bottom fyne.CanvasObject) *fyne.Container {
	frame := &frameLayout{top: cmp.Or(top, nothing()), main: main, bottom: cmp.Or(bottom, nothing())}
	return container.New(frame, frame.top, frame.main, frame.bottom)
}

func nothing() fyne.CanvasObject { return Hidden(container.NewStack()) }

// Holder is a place in a layout that shows one object at a time.
type Holder struct {
	*fyne.Container
	content fyne.CanvasObject
}

// NewHolder returns an empty place.
func NewHolder() *Holder { return &Holder{Container: container.NewStack()} }

// Content is what is shown, or nil.
func (h *Holder) Content() fyne.CanvasObject { return h.content }

// Set shows an object, or with nil nothing.
func (h *Holder) Set(content fyne.CanvasObject) {
	if content != h.content {
		h.content, h.Objects = content, []fyne.CanvasObject{cmp.Or(content, nothing())}
		h.Refresh()
	}
}

// Column stacks objects with no gaps. Unlike a VBox, it gives wrapped text its
// width before it asks for its height.
func Column(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(columnLayout{}, objects...)
}

type columnLayout struct{}

func (columnLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	y := float32(0)
	for _, object := range objects {
		if height := shownHeight(object, size.Width); height > 0 {
			object.Move(fyne.NewPos(0, y))
			object.Resize(fyne.NewSize(size.Width, height))
			y += height
		}
	}
}

func (columnLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return layout.NewCustomPaddedVBoxLayout(0).MinSize(objects)
}

type frameLayout struct {
	columnLayout
	top, main, bottom fyne.CanvasObject
	// size is that of the last layout.
	size fyne.Size
}

// MinSize also lays the frame out again if its top has changed height. Fyne asks before each paint,
// but forgets that layout where something in a later part has changed too, and the parts then overlap.
func (l *frameLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	if !l.size.IsZero() && shownHeight(l.top, l.size.Width) != l.top.Size().Height {
		l.Layout(objects, l.size)
	}
	return l.columnLayout.MinSize(objects)
}

func shownHeight(object fyne.CanvasObject, width float32) float32 {
	if !object.Visible() {
		return 0
	}
	// Wrapped text knows its height only once it has its width.
	if object.Size().Width != width {
		object.Resize(fyne.NewSize(width, object.Size().Height))
	}
	return object.MinSize().Height
}

func (l *frameLayout) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	l.size = size
	top, bottom := shownHeight(l.top, size.Width), shownHeight(l.bottom, size.Width)
	main := max(0, size.Height-top-bottom)
	place := func(part fyne.CanvasObject, y, height float32) {
		part.Move(fyne.NewPos(0, y))
		part.Resize(fyne.NewSize(size.Width, height))
	}
	place(l.top, 0, top)
	place(l.main, top, main)
	place(l.bottom, top+main, bottom)
}

// Centred centres an object at a width in units of [Em], or at less if there is no room.
func Centred(width float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(centredLayout{ems: width, object: object}, object)
}

type centredLayout struct {
	columnLayout
	ems    float32
	object fyne.CanvasObject
}

func (l centredLayout) Layout(_ []fyne.CanvasObject, room fyne.Size) {
	size := fyne.NewSize(min(room.Width, l.ems*Em()), l.object.MinSize().Height)
	l.object.Resize(size)
	l.object.Move(fyne.NewPos(round((room.Width-size.Width)/2), round((room.Height-size.Height)/2)))
}

// Sized gives an object at least a size, in units of [Em].
func Sized(width, height float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(sizedLayout{layout.NewStackLayout(), fyne.NewSize(width, height)}, object)
}

type sizedLayout struct {
	stack fyne.Layout
	ems   fyne.Size
}

func (l sizedLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	l.stack.Layout(objects, size)
}

func (l sizedLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return l.stack.MinSize(objects).Max(fyne.NewSize(l.ems.Width*Em(), l.ems.Height*Em()))
}

// Relayout lays a container out again after a child's size has changed. Refresh
// would also repaint every child.
func Relayout(box *fyne.Container) { box.Layout.Layout(box.Objects, box.Size()) }

// Row sets objects side by side with no gaps.
func Row(objects ...fyne.CanvasObject) *fyne.Container {
	return container.New(layout.NewCustomPaddedHBoxLayout(0), objects...)
}

// Across is [Frame] from left to right.
func Across(left, main, right fyne.CanvasObject) *fyne.Container {
	return container.New(acrossLayout{layout.NewCustomPaddedHBoxLayout(0)},
		cmp.Or(left, nothing()), main, cmp.Or(right, nothing()))
}

type acrossLayout struct{ row fyne.Layout }

func (l acrossLayout) MinSize(objects []fyne.CanvasObject) fyne.Size { return l.row.MinSize(objects) }

func (l acrossLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	left, right := l.MinSize(objects[:1]).Width, l.MinSize(objects[2:]).Width
	edges := []float32{0, left, max(left, size.Width-right), size.Width}
	for i, part := range objects {
		part.Move(fyne.NewPos(edges[i], 0))
		part.Resize(fyne.NewSize(edges[i+1]-edges[i], size.Height))
	}
}

// Capped gives an object its height up to a limit in units of [Em], and past that scrolls it.
func Capped(height float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(cappedLayout{ems: height, object: object}, container.NewVScroll(object))
}

type cappedLayout struct {
	ems    float32
	object fyne.CanvasObject
}

func (cappedLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) { objects[0].Resize(size) }

func (l cappedLayout) MinSize([]fyne.CanvasObject) fyne.Size {
	return fyne.NewSize(0, min(l.object.MinSize().Height, l.ems*Em()))
}

// Wide scrolls an object sideways if it does not fit. It hides with the object.
func Wide(object fyne.CanvasObject) *fyne.Container {
	return container.New(wideLayout{object}, container.NewHScroll(object))
}

type wideLayout struct{ object fyne.CanvasObject }

func (wideLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) { objects[0].Resize(size) }

func (l wideLayout) MinSize([]fyne.CanvasObject) fyne.Size {
	if !l.object.Visible() {
		return fyne.Size{}
	}
	return fyne.NewSize(0, l.object.MinSize().Height)
}

// Holds reports whether an object lies within another on the screen.
func Holds(outer, inner fyne.CanvasObject) bool {
	place := fyne.CurrentApp().Driver().AbsolutePositionForObject
	at := place(inner).Subtract(place(outer))
	return at.X >= 0 && at.Y >= 0 && at.X < outer.Size().Width && at.Y < outer.Size().Height
}
