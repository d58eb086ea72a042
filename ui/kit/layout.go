package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"keyplan/internal/texts"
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
	ground := NewDrawing(func() fyne.Size { return fyne.Size{} }, func(p *Painter) { p.Box(0, 0, p.Size.Width, p.Size.Height, radius, fill) })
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
	parts := []fyne.CanvasObject{top, main, bottom}
	for i, part := range parts {
		if part == nil {
			parts[i] = Hidden(container.NewStack())
		}
	}
	return container.New(frameLayout{}, parts...)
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

type frameLayout struct{ columnLayout }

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

func (frameLayout) Layout(parts []fyne.CanvasObject, size fyne.Size) {
	top, bottom := shownHeight(parts[0], size.Width), shownHeight(parts[2], size.Width)
	y := float32(0)
	for i, height := range []float32{top, max(0, size.Height-top-bottom), bottom} {
		parts[i].Move(fyne.NewPos(0, y))
		parts[i].Resize(fyne.NewSize(size.Width, height))
		y += height
	}
}

// Centred centres an object at a width in units of [Em], or at less if there is no room.
func Centred(width float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(centredLayout{ems: width}, object)
}

type centredLayout struct {
	columnLayout
	ems float32
}

func (l centredLayout) Layout(objects []fyne.CanvasObject, room fyne.Size) {
	size := fyne.NewSize(min(room.Width, l.ems*Em()), objects[0].MinSize().Height)
	objects[0].Resize(size)
	objects[0].Move(fyne.NewPos(round((room.Width-size.Width)/2), round((room.Height-size.Height)/2)))
}

// Sized gives an object at least a size, in units of [Em].
func Sized(width, height float32, object fyne.CanvasObject) *fyne.Container {
	return container.New(sizedLayout{ems: fyne.NewSize(width, height)}, object)
}

type sizedLayout struct {
	ems fyne.Size
}

func (l sizedLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	layout.NewStackLayout().Layout(objects, size)
}

func (l sizedLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	return objects[0].MinSize().Max(fyne.NewSize(l.ems.Width*Em(), l.ems.Height*Em()))
}

// Relayout lays a container out again after a child's size has changed. Refresh
// would also repaint every child.
func Relayout(box *fyne.Container) { box.Layout.Layout(box.Objects, box.Size()) }

// maxProseBytes bounds a paragraph, as Fyne shapes all of it at once.
const maxProseBytes = 3000

// Prose is a paragraph that wraps, and that hides while it is empty.
type Prose struct {
	widget.RichText
	segment widget.TextSegment
}

// NewProse returns a paragraph.
func NewProse(text string, face Face, ink fyne.ThemeColorName) *Prose {
	prose := &Prose{segment: widget.TextSegment{Style: widget.RichTextStyle{Inline: true, ColorName: ink}}}
	if _, prose.segment.Style.TextStyle = face.font(); face == Caption {
		prose.segment.Style.SizeName = theme.SizeNameCaptionText
	}
	prose.Segments, prose.Wrapping, prose.Scroll = []widget.RichTextSegment{&prose.segment}, fyne.TextWrapWord, fyne.ScrollNone
	prose.ExtendBaseWidget(prose)
	prose.Set(text)
	return prose
}

// Text is what the paragraph shows.
func (p *Prose) Text() string { return p.segment.Text }

// Set shows text, with what would not show as itself escaped.
func (p *Prose) Set(text string) { p.SetInked(text, p.segment.Style.ColorName) }

// SetInked changes the text and its colour.
func (p *Prose) SetInked(text string, ink fyne.ThemeColorName) {
	if text = texts.EscapeLines(texts.Shorten(text, maxProseBytes)); text != p.Text() || ink != p.segment.Style.ColorName {
		p.segment.Text, p.segment.Style.ColorName = text, ink
		p.Refresh()
	}
	SetVisible(p, text != "")
}

// Line is one line of text that takes whatever width it is given.
type Line struct {
	Drawing
	text string
	ink  fyne.ThemeColorName
	// Whole makes the line ask for the width of its text.
	Whole bool
	// keepsEnd cuts a long text in its middle.
	keepsEnd bool
}

// NewLine returns a line.
func NewLine(text string, face Face, ink fyne.ThemeColorName) *Line {
	line := &Line{text: text, ink: ink}
	pad := theme.InnerPadding
	line.init(line, func() fyne.Size {
		size := fyne.NewSize(2*pad(), round(Em()*1.7))
		if face == Large {
			size.Height *= 1.3
		}
		if line.Whole {
			size.Width += face.Width(line.text) + 1
		}
		return size
	}, func(p *Painter) {
		fit := face.Fit
		if line.keepsEnd {
			fit = face.FitMiddle
		}
		p.Text(pad(), 0, p.Size.Height, fit(line.text, p.Size.Width-2*pad()), face, line.ink)
	})
	return line
}

// NewName returns a line that ends in a name, and so keeps its end.
func NewName(text string, face Face, ink fyne.ThemeColorName) *Line {
	line := NewLine(text, face, ink)
	line.keepsEnd = true
	return line
}

// NewWord returns a line that is never cut.
func NewWord(text string, face Face, ink fyne.ThemeColorName) *Line {
	line := NewLine(text, face, ink)
	line.Whole = true
	return line
}

// Text is what the line shows.
func (l *Line) Text() string { return l.text }

// Set changes the text.
func (l *Line) Set(text string) { l.SetInked(text, l.ink) }

// SetInked changes the text and its colour.
func (l *Line) SetInked(text string, ink fyne.ThemeColorName) {
	if text = texts.Escape(texts.Shorten(text, 600)); text != l.text || ink != l.ink {
		l.text, l.ink = text, ink
		l.Refresh()
	}
}

// Banner is a message on a tinted ground, hidden while there is none.
type Banner struct {
	*fyne.Container
	prose *Prose
}

// NewBanner returns an empty banner.
func NewBanner(tint fyne.ThemeColorName, radius float32) *Banner {
	prose := NewProse("", Body, Ink)
	return &Banner{Container: Hidden(Fill(tint, radius, Pad(0, 4, prose))), prose: prose}
}

// Text is the message.
func (b *Banner) Text() string { return b.prose.Text() }

// Set changes the message.
func (b *Banner) Set(text string) {
	b.prose.Set(text)
	SetVisible(b.Container, text != "")
}
