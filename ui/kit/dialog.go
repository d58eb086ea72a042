package kit

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"
)

// Dialogs are the open dialogs of a window, the front one last.
type Dialogs struct {
	Canvas fyne.Canvas
	open   []*Dialog
}

// Front is the dialog in front, or nil.
func (d *Dialogs) Front() *Dialog {
	if len(d.open) == 0 {
		return nil
	}
	return d.open[len(d.open)-1]
}

// Dialog is a modal box. Unlike Fyne's own it sizes itself to wrapped text, scrolls
// in a small window, closes on Esc, and stays open until its work has succeeded.
type Dialog struct {
	Title string
	// Width is in units of [Em].
	Width float32
	Body  fyne.CanvasObject
	// Dismiss labels the button that Esc presses. It is "Cancel" if empty.
	Dismiss string
	// Buttons follow it. Aside are at the other end of the row.
	Buttons, Aside []*Button
	// Focus gets the keyboard. If it is nil, the dismissing button does.
	Focus Focusable
	// OnDismiss is called when the user dismisses the dialog, not on Close.
	OnDismiss func()
	// Actions say what the menus' shortcuts do while the dialog is in front, by their labels.
	Actions map[string]func()
	// Changed, if set, reports whether dismissing would lose what was typed.
	Changed func() bool

	owner   *Dialogs
	popUp   *widget.PopUp
	title   *Line
	footer  *fyne.Container
	problem *Banner
	// fitted is the height of the body that the dialog was sized to.
	fitted float32
}

// Show opens a dialog, and returns it.
func (d *Dialogs) Show(dialog *Dialog) *Dialog {
	if dialog.Dismiss == "" {
		dialog.Dismiss = "Cancel"
	}
	dismiss := NewButton(dialog.Dismiss, nil, dialog.Cancel)
	buttons := container.NewHBox()
	for _, button := range dialog.Aside {
		buttons.Add(button)
	}
	buttons.Add(layout.NewSpacer())
	for _, button := range append([]*Button{dismiss}, dialog.Buttons...) {
		buttons.Add(Sized(6.5, 0, button))
	}
	dialog.owner, dialog.problem = d, NewBanner(ErrorTint, 6)
	dialog.title = NewName(dialog.Title, Large, Ink)
	dialog.footer = Pad(6, 4, container.NewVBox(dialog.problem.Container, buttons))
	frame := Frame(dialog.title, container.NewVScroll(dialog.Body), dialog.footer)
	dialog.popUp = widget.NewModalPopUp(Pad(dialogMargin, dialogMargin, frame), d.Canvas)
	d.open = append(d.open, dialog)
	dialog.popUp.Show()
	dialog.Fit()
	if dialog.Focus == nil {
		dialog.Focus = dismiss
	}
	d.Canvas.Focus(dialog.Focus)
	return dialog
}

const dialogMargin = 12

// Fit sizes the dialog to its content, after that has changed.
func (d *Dialog) Fit() {
	room := d.owner.Canvas.Size().SubtractWidthHeight(2*dialogMargin, 2*dialogMargin)
	width := min(d.Width*Em(), room.Width)
	// The first pass gives wrapped text its width, and the second uses its height.
	for range 2 {
		d.fitted = d.Body.MinSize().Height
		height := 2*dialogMargin + d.title.MinSize().Height + d.fitted + d.footer.MinSize().Height
		d.popUp.Resize(fyne.NewSize(width, min(height+2, room.Height)))
		d.popUp.Refresh()
	}
}

// Problem is the failure that the dialog shows, or "".
func (d *Dialog) Problem() string { return d.problem.Text() }

// Fail shows why the dialog's work did not succeed. "" clears that.
func (d *Dialog) Fail(message string) {
	d.problem.Set(message)
	d.Fit()
	if d.owner.Front() == d && d.owner.Canvas.Focused() == nil {
		d.owner.Canvas.Focus(d.Focus)
	}
}

// Edited is told that an input has changed, which outdates any failure and may need more room.
func (d *Dialog) Edited() {
	if d.owner != nil && (d.Problem() != "" || d.Body.MinSize().Height != d.fitted) {
		d.Fail("")
	}
}

// Escape is Cancel by the Esc key, which is pressed too easily to lose typing at once.
func (d *Dialog) Escape() {
	const warning = "Your changes are not saved. Press Esc again to drop them."
	if d.Changed != nil && d.Changed() && d.Problem() != warning {
		d.Fail(warning)
		return
	}
	d.Cancel()
}

// Cancel dismisses the dialog as the user would.
func (d *Dialog) Cancel() {
	if slices.Contains(d.owner.open, d) {
		d.Close()
		if d.OnDismiss != nil {
			d.OnDismiss()
		}
	}
}

// Close closes the dialog. Any dialog over it is dismissed, as Fyne removes those with it.
func (d *Dialog) Close() {
	for slices.Contains(d.owner.open, d) {
		if front := d.owner.Front(); front != d {
			front.Cancel()
			continue
		}
		d.owner.open = d.owner.open[:len(d.owner.open)-1]
		d.popUp.Hide()
	}
}

// Closing returns a button's action that closes the dialog first.
func (d *Dialog) Closing(then func()) func() {
	return func() {
		d.Close()
		then()
	}
}

// Field is one row of a [Form].
type Field struct {
	Label string
	Input fyne.CanvasObject
}

// NewField returns a row of a form.
func NewField(label string, input fyne.CanvasObject) Field { return Field{label, input} }

// Form lays inputs out beside their labels. Enter in any one-line box calls submit.
func Form(submit func(), fields ...Field) *fyne.Container {
	form := container.New(layout.NewFormLayout())
	for _, field := range fields {
		if entry, ok := field.Input.(*Entry); ok {
			entry.OnSubmitted = func(string) { submit() }
		}
		form.Objects = append(form.Objects, widget.NewLabel(field.Label), field.Input)
	}
	return form
}
