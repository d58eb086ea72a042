package kit

import (
	"strings"
	"unicode/utf8"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/widget"

	"keyplan/internal/texts"
	"keyplan/ui/guard"
)

// Fyne gives a key to the focused widget alone. The widgets here pass on Esc and
// the function keys, so that those work wherever the focus is.

func isGlobal(event *fyne.KeyEvent) bool {
	return event.Name == fyne.KeyEscape || (len(event.Name) > 1 && event.Name[0] == 'F' && event.Name[1] <= '9')
}

func isEnter(event *fyne.KeyEvent) bool {
	return event.Name == fyne.KeyReturn || event.Name == fyne.KeyEnter
}

// canvasOf is the canvas of the program's one window. Fyne finds an object's own
// canvas only once that has been painted.
func canvasOf(object fyne.CanvasObject) fyne.Canvas {
	driver := fyne.CurrentApp().Driver()
	if canvas := driver.CanvasForObject(object); canvas != nil {
		return canvas
	}
	return driver.AllWindows()[0].Canvas()
}

func bubble(from fyne.CanvasObject, event *fyne.KeyEvent) {
	if handle := canvasOf(from).OnTypedKey(); handle != nil && isGlobal(event) {
		handle(event)
	}
}

// bubbleShortcut passes on the shortcuts that no menu carries.
func bubbleShortcut(from fyne.CanvasObject, shortcut fyne.Shortcut) {
	if _, ours := shortcut.(*desktop.CustomShortcut); ours {
		if canvas, ok := canvasOf(from).(fyne.Shortcutable); ok {
			canvas.TypedShortcut(shortcut)
		}
	}
}

// Focusable is a widget that takes the keyboard.
type Focusable interface {
	fyne.Focusable
	fyne.CanvasObject
}

// Focus gives a widget the keyboard.
func Focus(target Focusable) { canvasOf(target).Focus(target) }

// Copy puts text on the clipboard, in double quotes if it has bytes that a clipboard cannot hold.
func Copy(text string) {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		text = texts.DoubleQuote(text)
	}
	fyne.CurrentApp().Clipboard().SetContent(text)
}

// guarded returns a callback for one of Fyne's widgets that calls whatever *callback is by then.
func guarded[T string | bool](callback *func(T)) func(T) {
	return func(value T) {
		defer guard.Recover()
		if *callback != nil {
			(*callback)(value)
		}
	}
}

// maxEntryBytes is the most that an entry holds. Past it, each keystroke would stall the window.
const maxEntryBytes = 16 << 10

// Entry is a box for one line of text.
type Entry struct {
	widget.Entry
	OnChanged, OnSubmitted func(text string)
	// OnKey sees each key first, and reports whether it used it.
	OnKey func(*fyne.KeyEvent) bool
	// WantsTab, if set, says whether Tab goes to OnKey. Otherwise Tab moves the focus.
	WantsTab func() bool
	// OnOverflow is given a paste that is too long to hold.
	OnOverflow func(text string)
}

// NewEntry returns an empty box.
func NewEntry(placeholder string) *Entry {
	entry := &Entry{}
	entry.PlaceHolder, entry.Wrapping = placeholder, fyne.TextWrap(fyne.TextTruncateClip)
	entry.Entry.OnChanged, entry.Entry.OnSubmitted = guarded(&entry.OnChanged), guarded(&entry.OnSubmitted)
	entry.ExtendBaseWidget(entry)
	return entry
}

// NewPassword returns a box that hides what is typed.
func NewPassword(placeholder string) *Entry {
	entry := NewEntry(placeholder)
	entry.Password = true
	return entry
}

// With sets the text, puts the cursor after it, and returns the entry.
func (e *Entry) With(text string) *Entry {
	if e.SelectedText() != "" {
		e.Entry.TypedKey(&fyne.KeyEvent{Name: fyne.KeyRight}) // ends the selection
	}
	e.SetText(text)
	e.CursorColumn = utf8.RuneCountInString(text)
	e.Refresh()
	return e
}

// Quietly sets the text, and does not call OnChanged.
func (e *Entry) Quietly(text string) {
	changed := e.OnChanged
	e.OnChanged = nil
	e.SetText(text)
	e.OnChanged = changed
}

// Trimmed is the text without the space around it.
func (e *Entry) Trimmed() string { return strings.TrimSpace(e.Text) }

// SelectAll selects the text, so that typing replaces it.
func (e *Entry) SelectAll() { e.Entry.TypedShortcut(&fyne.ShortcutSelectAll{}) }

// AcceptsTab implements [fyne.Tabbable].
func (e *Entry) AcceptsTab() bool {
	defer guard.Recover()
	return e.WantsTab != nil && e.WantsTab()
}

// TypedKey implements [fyne.Focusable].
func (e *Entry) TypedKey(event *fyne.KeyEvent) {
	defer guard.Recover()
	switch {
	case e.OnKey != nil && e.OnKey(event):
	case isGlobal(event):
		bubble(e, event)
	default:
		e.Entry.TypedKey(event)
	}
}

// TypedShortcut implements [fyne.Shortcutable].
func (e *Entry) TypedShortcut(shortcut fyne.Shortcut) {
	defer guard.Recover()
	if paste, ok := shortcut.(*fyne.ShortcutPaste); ok {
		text := cleanPaste(paste.Clipboard)
		if len(text)+len(e.Text)-len(e.SelectedText()) > maxEntryBytes {
			if e.OnOverflow != nil {
				e.OnOverflow(text)
			}
			return
		}
		if text == "" {
			return // Fyne would erase the selection and tell nobody
		}
		shortcut = &fyne.ShortcutPaste{Clipboard: pasted(text)}
	}
	bubbleShortcut(e, shortcut)
	e.Entry.TypedShortcut(shortcut)
}

func cleanPaste(clipboard fyne.Clipboard) string {
	return strings.ReplaceAll(strings.TrimPrefix(clipboard.Content(), "\ufeff"), "\r\n", "\n")
}

// pasted is a clipboard that holds what was read from the real one, cleaned.
type pasted string

func (p pasted) Content() string { return string(p) }
func (pasted) SetContent(string) {}

// Check is a tick box.
type Check struct {
	widget.Check
	OnChanged func(checked bool)
}

// NewCheck returns a tick box.
func NewCheck(label string, checked bool) *Check {
	check := &Check{Check: widget.Check{Text: label, Checked: checked}}
	check.Check.OnChanged = guarded(&check.OnChanged)
	check.ExtendBaseWidget(check)
	return check
}

// TypedKey implements [fyne.Focusable].
func (c *Check) TypedKey(event *fyne.KeyEvent) {
	defer guard.Recover()
	bubble(c, event)
}
