package kit

import (
	"image/color"
	"math"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"keyplan/explorer/view"
	"keyplan/ui/guard"
)

// Face is a style of text.
type Face uint8

// The faces.
const (
	Body Face = iota
	Bold
	Caption
	Mono
	Large
)

func (f Face) font() (float32, fyne.TextStyle) {
	size := [...]float32{Body: 1, Bold: 1, Caption: 0.88, Mono: 0.96, Large: 1.4}[f] * Em()
	return size, fyne.TextStyle{Bold: f == Bold || f == Large, Monospace: f == Mono}
}

// Width measures text.
func (f Face) Width(text string) float32 {
	if f == Mono && view.Columns(text) == len(text) {
		return Advance() * float32(len(text))
	}
	return f.measure(text)
}

func (f Face) measure(text string) float32 {
	size, style := f.font()
	return fyne.MeasureText(forFyne(text), size, style).Width
}

// forFyne copies a text, as Fyne's caches keep it for as long as an equal one is shown.
// A name is often a slice of a whole scan, and a line of a whole value.
func forFyne(text string) string { return strings.Clone(view.InVisualOrder(text)) }

// LoadFonts has Fyne parse the fonts now. It may run on any goroutine, while no other uses text.
func LoadFonts() {
	for _, face := range []Face{Body, Bold, Mono} {
		face.measure("0")
	}
}

// Advance is the width of one column of [Mono] text.
func Advance() float32 { return Mono.measure("0000000000000000") / 16 }

// Fit returns text, cut with an ellipsis if it is wider than width. Fyne's own
// truncation would shape the whole string first.
func (f Face) Fit(text string, width float32) string { return f.fit(text, width, view.Fit) }

// FitMiddle is [Face.Fit] for a name, whose end is kept.
func (f Face) FitMiddle(text string, width float32) string { return f.fit(text, width, view.FitMiddle) }

func (f Face) fit(text string, width float32, cut func(text string, columns int) string) string {
	if f == Mono {
		return cut(text, int(width/Advance()+0.01))
	}
	columns := int(width / (Em() * 0.3))
	for {
		fitted := cut(text, columns)
		measured := f.Width(fitted)
		if measured <= width || columns <= 1 {
			return fitted
		}
		columns = min(view.Columns(fitted)-1, int(float32(view.Columns(fitted))*width/measured))
	}
}

// Painter draws with canvas objects that it keeps from one painting to the next.
// Boxes lie under lines, and lines under text.
type Painter struct {
	// Size is the area to paint.
	Size fyne.Size

	layer *fyne.Container
	boxes pool[*canvas.Rectangle]
	lines pool[*canvas.Line]
	texts pool[*canvas.Text]
}

type pool[T fyne.CanvasObject] struct {
	objects []T
	used    int
}

func (p *pool[T]) next(create func() T) T {
	if p.used == len(p.objects) {
		p.objects = append(p.objects, create())
	}
	p.used++
	return p.objects[p.used-1]
}

// drain appends the objects in use, and frees them for the next painting.
func (p *pool[T]) drain(objects []fyne.CanvasObject) []fyne.CanvasObject {
	for _, object := range p.objects[:p.used] {
		objects = append(objects, object)
	}
	p.used = 0
	return objects
}

func newPainter() *Painter { return &Painter{layer: container.NewWithoutLayout()} }

// paint replaces the last painting.
func (p *Painter) paint(size fyne.Size, draw func(*Painter)) {
	p.Size = size
	if size.Width > 0 && size.Height > 0 {
		guard.Run(func() { draw(p) })
	}
	clear(p.layer.Objects)
	p.layer.Objects = p.texts.drain(p.lines.drain(p.boxes.drain(p.layer.Objects[:0])))
	canvas.Refresh(p.layer)
}

// Box fills a rectangle.
func (p *Painter) Box(x, y, width, height, radius float32, fill fyne.ThemeColorName) {
	box := p.boxes.next(func() *canvas.Rectangle { return canvas.NewRectangle(color.Transparent) })
	box.FillColor, box.CornerRadius = theme.Color(fill), radius
	box.Move(fyne.NewPos(x, y))
	box.Resize(fyne.NewSize(width, height))
}

// Line joins two points.
func (p *Painter) Line(from, to fyne.Position, stroke fyne.ThemeColorName) {
	line := p.lines.next(func() *canvas.Line { return &canvas.Line{StrokeWidth: 1.5} })
	line.Position1, line.Position2, line.StrokeColor = from, to, theme.Color(stroke)
}

// Text writes one line from x, centred between y and y+height. It does not cut.
func (p *Painter) Text(x, y, height float32, text string, face Face, ink fyne.ThemeColorName) {
	if text == "" {
		return
	}
	object := p.texts.next(func() *canvas.Text { return &canvas.Text{} })
	object.Text, object.Color = forFyne(text), theme.Color(ink)
	object.TextSize, object.TextStyle = face.font()
	size := object.MinSize()
	// Whole pixels keep the letters sharp.
	object.Move(fyne.NewPos(round(x), round(y+(height-size.Height)/2)))
	object.Resize(size)
}

// TextBefore writes text that ends at x, and returns where it starts.
func (p *Painter) TextBefore(x, y, height float32, text string, face Face, ink fyne.ThemeColorName) float32 {
	x -= face.Width(text)
	p.Text(x, y, height, text, face, ink)
	return x
}

func round(x float32) float32 { return float32(math.Round(float64(x))) }

// Drawing is a widget that a function paints.
type Drawing struct {
	widget.BaseWidget
	min     func() fyne.Size
	draw    func(*Painter)
	painter *Painter
}

// NewDrawing returns a drawing. Refresh paints it again.
func NewDrawing(minSize func() fyne.Size, draw func(*Painter)) *Drawing {
	drawing := &Drawing{}
	drawing.init(drawing, minSize, draw)
	return drawing
}

func (d *Drawing) init(outer fyne.Widget, minSize func() fyne.Size, draw func(*Painter)) {
	d.min, d.draw, d.painter = minSize, draw, newPainter()
	d.ExtendBaseWidget(outer)
}

// CreateRenderer implements [fyne.Widget].
func (d *Drawing) CreateRenderer() fyne.WidgetRenderer {
	layout := func(size fyne.Size) {
		d.painter.layer.Resize(size)
		d.painter.paint(size, d.draw)
	}
	return &renderer{objects: []fyne.CanvasObject{d.painter.layer}, min: d.min, size: d.Size, layout: layout}
}

// renderer is a [fyne.WidgetRenderer] for which refreshing is laying out again.
type renderer struct {
	objects   []fyne.CanvasObject
	min, size func() fyne.Size
	layout    func(fyne.Size)
}

func (r *renderer) Destroy()                     {}
func (r *renderer) Objects() []fyne.CanvasObject { return r.objects }
func (r *renderer) Refresh()                     { r.Layout(r.size()) }

func (r *renderer) Layout(size fyne.Size) {
	defer guard.Recover()
	r.layout(size)
}

func (r *renderer) MinSize() fyne.Size {
	defer guard.Recover()
	return r.min()
}
