package ui

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/kit"
)

func prose(text string) *kit.Prose { return kit.NewProse(text, kit.Body, kit.Ink) }

// note is a paragraph of lesser weight.
func note(text string) *kit.Prose { return kit.NewProse(text, kit.Body, kit.Muted) }

// say puts a message in the status bar.
func (a *App) say(message string) {
	if a.current != nil {
		a.current.message = message
	} else {
		a.status.startMessage = message
	}
	a.refreshStatus()
}

// tell shows a message that must not be missed.
func (a *App) tell(title, message string) {
	a.dialogs.Show(&kit.Dialog{Title: title, Width: 40, Body: prose(message), Dismiss: "Close"})
}

// chosen reports whether an error is only the user's own Cancel.
func chosen(err error) bool { return providers.CodeOf(err) == workbench.CodeDeclined }

// failIn shows an error in the dialog whose work it was, or on its own if that has been closed.
func (a *App) failIn(dialog *kit.Dialog, err error) {
	switch {
	case chosen(err):
		a.say(workbench.Message(err))
	case dialog != nil && a.dialogs.Front() == dialog:
		dialog.Fail(workbench.Message(err))
	case providers.CodeOf(err) == providers.CodeStopped:
		a.say(workbench.Message(err))
	default:
		a.tell("That did not work", workbench.Message(err))
	}
}

// textDialog returns a dialog for a long text, with a way to copy it. above may be nil.
func (a *App) textDialog(title string, above fyne.CanvasObject, text func() string) (*kit.Dialog, *textView) {
	lines := newTextView(a.jobs)
	lines.showPlain(text())
	dialog := &kit.Dialog{Title: title, Width: 60, Dismiss: "Close",
		Body: kit.Frame(above, kit.Sized(0, 26, kit.Card(lines.rows)), nil)}
	dialog.Aside = []*kit.Button{kit.NewButton("Copy", theme.ContentCopyIcon(), func() {
		kit.Copy(text())
		a.say("Copied.")
	})}
	return dialog, lines
}

func menuItem(label string, action func()) *fyne.MenuItem { return fyne.NewMenuItem(label, action) }
