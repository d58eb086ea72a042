package kit

import (
	"image/color"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"keyplan/ui/guard"
)

// Button is a push button that Enter presses, as well as Space.
type Button struct {
	widget.Button
	// Tip, if set, is shown while the pointer is over the button.
	Tip string
	// Name is what a button that may show no label is called.
	Name string
	// OnRune, if set, is given what is typed while the button has the keyboard.
	OnRune func(rune)

	focused bool
}

// NewButton returns a plain button. icon may be nil.
func NewButton(label string, icon fyne.Resource, tapped func()) *Button {
	button := &Button{Button: widget.Button{Text: label, Icon: icon, OnTapped: tapped}}
	button.ExtendBaseWidget(button)
	return button
}

// NewPrimary returns the button that a view leads to.
func NewPrimary(label string, icon fyne.Resource, tapped func()) *Button {
	button := NewButton(label, icon, tapped)
	button.Importance = widget.HighImportance
	return button
}

// NewQuiet returns a button without a background.
func NewQuiet(label string, icon fyne.Resource, tapped func()) *Button {
	button := NewButton(label, icon, tapped)
	button.Importance = widget.LowImportance
	return button
}

// NewChip returns a button that stands for something, with an icon after its label.
func NewChip(label string, icon fyne.Resource, tapped func()) *Button {
	button := NewButton(label, icon, tapped)
	button.IconPlacement = widget.ButtonIconTrailingText
	return button
}

// NewDanger returns the button of something that loses data.
func NewDanger(label string, tapped func()) *Button {
	button := NewButton(label, nil, tapped)
	button.Importance = widget.DangerImportance
	return button
}

// Tapped implements [fyne.Tappable].
func (b *Button) Tapped(event *fyne.PointEvent) {
	defer guard.Recover()
	showTip("", b, 0)
	b.Button.Tapped(event)
}

// TypedKey implements [fyne.Focusable].
func (b *Button) TypedKey(event *fyne.KeyEvent) {
	defer guard.Recover()
	if isEnter(event) {
		b.Tapped(nil)
		return
	}
	bubble(b, event)
}

// TypedRune presses the button on a space. Fyne does that on the key, which comes
// first, so the space itself would be typed into whatever has the focus next.
func (b *Button) TypedRune(r rune) {
	defer guard.Recover()
	if r == ' ' {
		b.Tapped(nil)
	} else if b.OnRune != nil {
		b.OnRune(r)
	}
}

// SetEnabled enables or disables the button.
func (b *Button) SetEnabled(enabled bool) {
	switch {
	case enabled != b.Disabled():
	case enabled:
		b.Enable()
	default:
		b.Disable()
	}
}

// FocusGained implements [fyne.Focusable]. Fyne's own would tint the button, which then looks like the primary one.
func (b *Button) FocusGained() { b.focused = true; b.Refresh() }

// FocusLost implements [fyne.Focusable].
func (b *Button) FocusLost() { b.focused = false; b.Refresh() }

// CreateRenderer implements [fyne.Widget].
func (b *Button) CreateRenderer() fyne.WidgetRenderer {
	r := buttonRenderer{b.Button.CreateRenderer(), b, canvas.NewRectangle(color.Transparent)}
	r.styleRing()
	return r
}

// buttonRenderer draws a ring around the button that has the keyboard.
type buttonRenderer struct {
	fyne.WidgetRenderer
	button *Button
	ring   *canvas.Rectangle
}

func (r buttonRenderer) Objects() []fyne.CanvasObject {
	if !r.button.focused {
		return r.WidgetRenderer.Objects()
	}
	return append(slices.Clip(r.WidgetRenderer.Objects()), r.ring)
}

func (r buttonRenderer) Layout(size fyne.Size) {
	r.WidgetRenderer.Layout(size)
	outline(r.ring, size)
}

func (r buttonRenderer) Refresh() {
	r.styleRing()
	r.WidgetRenderer.Refresh()
}

func (r buttonRenderer) styleRing() { r.ring.StrokeWidth, r.ring.StrokeColor = 1.5, theme.Color(Muted) }

// ButtonCard is a surface that is pressed as a whole.
type ButtonCard struct {
	*fyne.Container
	Button *Button
}

// NewCard lays content that takes no clicks itself on a button.
func NewCard(name string, content fyne.CanvasObject, tapped func()) ButtonCard {
	button := NewQuiet("", nil, tapped)
	button.Name = name
	return ButtonCard{Fill(Surface, 6, container.NewStack(button, Pad(4, 6, content))), button}
}

// Toolbar sets buttons after main. Where that would leave main less than a width in units of
// [Em], those with an icon show only that, and their label as a tooltip.
func Toolbar(main fyne.CanvasObject, least float32, tools *fyne.Container) *fyne.Container {
	across := Across(nil, main, tools)
	across.Layout = toolbarLayout{across.Layout, least, tools}
	return across
}

type toolbarLayout struct {
	across fyne.Layout
	ems    float32
	tools  *fyne.Container
}

// labelled returns the buttons that can do without their label, and how much wider they are
// with it: those that show it now, and the others.
func (l toolbarLayout) labelled() (buttons []*Button, shown, hidden float32) {
	for _, tool := range l.tools.Objects {
		button, ok := tool.(*Button)
		if !ok || button.Name == "" || button.Icon == nil || !button.Visible() {
			continue
		}
		buttons = append(buttons, button)
		if width := Bold.Width(button.Name) + theme.Padding(); button.Text != "" {
			shown += width
		} else {
			hidden += width
		}
	}
	return buttons, shown, hidden
}

func (l toolbarLayout) MinSize(objects []fyne.CanvasObject) fyne.Size {
	_, shown, _ := l.labelled()
	return l.across.MinSize(objects).SubtractWidthHeight(shown, 0)
}

func (l toolbarLayout) Layout(objects []fyne.CanvasObject, size fyne.Size) {
	buttons, _, hidden := l.labelled()
	roomy := l.tools.MinSize().Width+hidden+l.ems*Em() <= size.Width
	for _, button := range buttons {
		if roomy != (button.Text != "") {
			button.Text, button.Tip = button.Tip, button.Text
			button.Refresh()
		}
	}
	l.across.Layout(objects, size)
	Relayout(l.tools)
}

// NewTool returns a quiet button for a [Toolbar].
func NewTool(label string, icon fyne.Resource, tapped func()) *Button {
	button := NewQuiet(label, icon, tapped)
	button.Name = label
	return button
}
