package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"
)

// tip is the tooltip of the program's one window. Fyne has none, and a pop-up would take the click.
var tip struct {
	layer *Drawing
	text  string
	// below is the middle of the lower edge of what it names.
	below fyne.Position
}

// WithTips lays the window's tooltips over its content.
func WithTips(content fyne.CanvasObject) *fyne.Container {
	tip.text = ""
	tip.layer = NewDrawing(func() fyne.Size { return fyne.Size{} }, func(p *Painter) {
		if tip.text == "" {
			return
		}
		text := Caption.FitMiddle(tip.text, p.Size.Width-2*Em())
		width, height := Caption.Width(text)+Em(), round(1.8*Em())
		x, y := max(4, min(tip.below.X-width/2, p.Size.Width-width-4)), tip.below.Y+4
		if y+height > p.Size.Height {
			y -= 2.5 * height
		}
		p.Box(x, y, width, height, 4, Ink)
		p.Text(x+Em()/2, y, height, text, Caption, theme.ColorNameBackground)
	})
	return container.NewStack(content, tip.layer)
}

// showTip names the part of an object whose middle is at x. "" takes the tooltip away.
func showTip(text string, of fyne.CanvasObject, x float32) {
	if tip.layer == nil || text == tip.text {
		return
	}
	place := fyne.CurrentApp().Driver().AbsolutePositionForObject
	tip.text, tip.below = text, place(of).Subtract(place(tip.layer)).AddXY(x, of.Size().Height)
	tip.layer.Refresh()
}

// NewIconButton returns a quiet button that shows an icon, and its label as a tooltip.
func NewIconButton(label string, icon fyne.Resource, tapped func()) *Button {
	button := NewQuiet("", icon, tapped)
	button.Tip = label
	return button
}

// MouseIn implements [desktop.Hoverable].
func (b *Button) MouseIn(event *desktop.MouseEvent) {
	b.Button.MouseIn(event)
	showTip(b.Tip, b, b.Size().Width/2)
}

// MouseOut implements [desktop.Hoverable].
func (b *Button) MouseOut() {
	b.Button.MouseOut()
	showTip("", b, 0)
}
