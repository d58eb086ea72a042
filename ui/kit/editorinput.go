package kit

import (
	"runtime"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"keyplan/ui/guard"
)

// insert puts text in place of the selection.
func (e *Editor) insert(text string) {
	from, to := e.selection()
	switch {
	case len(e.text)-(to-from)+len(text) > MaxEditorBytes:
		if e.OnOverflow != nil {
			e.OnOverflow(e.text[:from] + text + e.text[to:])
		}
	case from < to || text != "":
		e.edit(func() { e.replace(from, to, text) })
	}
}

// erase removes the selection, or else the text from the cursor to a position.
func (e *Editor) erase(to int) {
	if e.anchor == e.cursor {
		e.anchor = to
	}
	e.insert("")
}

func (e *Editor) moveTo(at int, selecting bool) {
	e.edit(func() {
		e.cursor = at
		if !selecting {
			e.anchor = at
		}
	})
}

// moveBy goes down some rows, or past the last to the end of the text.
func (e *Editor) moveBy(step int) {
	row, aim, to := e.rowOf(e.cursor), e.aim, 0
	if aim == 0 {
		aim = e.leftOf(row, e.cursor)
	}
	row += step
	if row >= len(e.pieces) {
		to = len(e.text)
	} else if row >= 0 {
		to = e.nearest(row, aim)
	}
	e.moveTo(to, e.shifted())
	e.aim = aim
}

// AcceptsTab implements [fyne.Tabbable].
func (e *Editor) AcceptsTab() bool {
	defer guard.Recover()
	return !e.shifted() && e.WantsTab != nil && e.WantsTab()
}

// shiftHeld asks the driver. Following Shift's own events would miss a release over a dialog.
func shiftHeld() bool {
	driver, ok := fyne.CurrentApp().Driver().(desktop.Driver)
	return ok && driver.CurrentKeyModifiers()&fyne.KeyModifierShift != 0
}

// TypedRune implements [fyne.Focusable].
func (e *Editor) TypedRune(r rune) {
	defer guard.Recover()
	e.insert(string(r))
}

// TypedKey implements [fyne.Focusable].
func (e *Editor) TypedKey(event *fyne.KeyEvent) {
	defer guard.Recover()
	if !e.shifted() && e.OnKey != nil && e.OnKey(event) {
		return
	}
	from, to := e.selection()
	if from == to || e.shifted() {
		from, to = e.previous(e.cursor), e.next(e.cursor)
	}
	switch row := e.rowOf(e.cursor); event.Name {
	case fyne.KeyLeft:
		e.moveTo(from, e.shifted())
	case fyne.KeyRight:
		e.moveTo(to, e.shifted())
	case fyne.KeyHome:
		e.moveTo(int(e.pieces[row].From), e.shifted())
	case fyne.KeyEnd:
		e.moveTo(e.rowEnd(row), e.shifted())
	case fyne.KeyUp:
		e.moveBy(-1)
	case fyne.KeyDown:
		e.moveBy(+1)
	case fyne.KeyPageUp:
		e.moveBy(-e.page())
	case fyne.KeyPageDown:
		e.moveBy(e.page())
	case fyne.KeyBackspace:
		e.erase(from)
	case fyne.KeyDelete:
		e.erase(to)
	case fyne.KeyReturn, fyne.KeyEnter:
		e.insert("\n")
	default:
		bubble(e, event)
	}
}

// TypedShortcut implements [fyne.Shortcutable].
func (e *Editor) TypedShortcut(shortcut fyne.Shortcut) {
	defer guard.Recover()
	switch typed := shortcut.(type) {
	case *fyne.ShortcutSelectAll:
		e.SelectAll()
	case *fyne.ShortcutCopy:
		e.copy()
	case *fyne.ShortcutCut:
		e.cut()
	case *fyne.ShortcutPaste:
		e.paste(typed.Clipboard)
	case *fyne.ShortcutUndo:
		e.edit(func() { e.revert(&e.done, &e.undone) })
	case *fyne.ShortcutRedo:
		e.edit(func() { e.revert(&e.undone, &e.done) })
	case *desktop.CustomShortcut:
		e.typedChord(typed)
	}
}

func (e *Editor) copy() {
	if text := e.SelectedText(); text != "" {
		Copy(text)
	}
}

func (e *Editor) paste(clipboard fyne.Clipboard) {
	text := cleanPaste(clipboard)
	if e.oneLine {
		text = strings.Trim(text, "\n") // a line that is copied whole brings its end along
	}
	if text != "" {
		e.insert(text)
	}
}

func (e *Editor) cut() {
	e.copy()
	e.insert("")
}

// typedChord moves and erases by words, lines and the whole text, with each system's own keys.
func (e *Editor) typedChord(chord *desktop.CustomShortcut) {
	const control, command = fyne.KeyModifierControl, fyne.KeyModifierSuper
	byWord := control
	if runtime.GOOS == "darwin" {
		byWord = fyne.KeyModifierAlt
	}
	selecting := chord.Modifier&fyne.KeyModifierShift != 0
	is := func(modifier fyne.KeyModifier, key fyne.KeyName) bool {
		return chord.Modifier&^fyne.KeyModifierShift == modifier && chord.KeyName == key
	}
	switch lineStart, lineEnd := e.lineAround(e.cursor); {
	case is(byWord, fyne.KeyLeft):
		e.moveTo(e.previousWord(e.cursor), selecting)
	case is(byWord, fyne.KeyRight):
		e.moveTo(e.nextWord(e.cursor), selecting)
	case is(byWord, fyne.KeyBackspace):
		e.erase(e.previousWord(e.cursor))
	case is(byWord, fyne.KeyDelete):
		e.erase(e.nextWord(e.cursor))
	case is(command, fyne.KeyLeft):
		e.moveTo(lineStart, selecting)
	case is(command, fyne.KeyRight):
		e.moveTo(lineEnd, selecting)
	case is(control, fyne.KeyHome), is(command, fyne.KeyUp):
		e.moveTo(0, selecting)
	case is(control, fyne.KeyEnd), is(command, fyne.KeyDown):
		e.moveTo(len(e.text), selecting)
	case is(fyne.KeyModifierShortcutDefault, fyne.KeyZ) && selecting:
		e.TypedShortcut(&fyne.ShortcutRedo{})
	default:
		bubbleShortcut(e, chord)
	}
}

func (e *Editor) under(pointer fyne.Position) int {
	return e.nearest(e.rowAt(pointer.Y-e.margin), pointer.X)
}

// MouseDown implements [desktop.Mouseable]. A second click selects the word, and a third the line.
func (e *Editor) MouseDown(event *desktop.MouseEvent) {
	defer guard.Recover()
	Focus(e)
	if event.Button != desktop.MouseButtonPrimary {
		return
	}
	at := e.under(event.Position)
	if from, to := e.selection(); time.Since(e.clickedAt) > doubleClick || at < from || at > to {
		e.clicks = 0
	}
	e.clicks, e.clickedAt = e.clicks+1, time.Now()
	switch e.clicks {
	case 1:
		e.moveTo(at, event.Modifier&fyne.KeyModifierShift != 0)
	case 2:
		e.edit(func() { e.anchor, e.cursor = e.skipBack(at, inWord), e.skip(at, inWord) })
	default:
		e.edit(func() { e.anchor, e.cursor = e.lineAround(at) })
	}
}

// MouseUp implements [desktop.Mouseable].
func (e *Editor) MouseUp(*desktop.MouseEvent) {}

// Tapped implements [fyne.Tappable]. MouseDown has done the work.
func (e *Editor) Tapped(*fyne.PointEvent) {}

// Dragged implements [fyne.Draggable].
func (e *Editor) Dragged(event *fyne.DragEvent) {
	defer guard.Recover()
	if e.clicks == 1 {
		e.moveTo(e.under(event.Position), true)
	}
}

// DragEnd implements [fyne.Draggable]. Fyne takes the keyboard away if the drag ends outside.
func (e *Editor) DragEnd() {
	defer guard.Recover()
	e.clicks = 0
	Focus(e)
}

// TappedSecondary implements [fyne.SecondaryTappable].
func (e *Editor) TappedSecondary(event *fyne.PointEvent) {
	defer guard.Recover()
	ShowMenu(e, event.AbsolutePosition, []*fyne.MenuItem{
		{Label: "Cut", Action: e.cut, Disabled: e.anchor == e.cursor},
		{Label: "Copy", Action: e.copy, Disabled: e.anchor == e.cursor},
		{Label: "Paste", Action: func() { e.paste(fyne.CurrentApp().Clipboard()) }},
		{Label: "Select All", Action: e.SelectAll},
	})
}

// Cursor implements [desktop.Cursorable].
func (e *Editor) Cursor() desktop.Cursor { return desktop.TextCursor }
