package pane

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/kit"
	"keyplan/ui/viewer"
)

// Tell shows a message that must not be missed.
func (e *Env) Tell(title, message string) {
	e.Dialogs.Show(&kit.Dialog{Title: title, Width: 40, Body: kit.Paragraph(message), Dismiss: "Close"})
}

// Confirm asks before a loss that is no write. Writes have the gate.
func (e *Env) Confirm(title, message, verb string, then func()) {
	dialog := &kit.Dialog{Title: title, Width: 36, Body: kit.Paragraph(message)}
	dialog.Buttons = []*kit.Button{kit.NewDanger(verb, dialog.Closing(then))}
	e.Dialogs.Show(dialog)
}

// Declined reports whether an error is only the user's own Cancel.
func Declined(err error) bool { return providers.CodeOf(err) == workbench.CodeDeclined }

// Fail shows an error in the dialog whose work it was, or on its own if that is nil or closed.
func (e *Env) Fail(dialog *kit.Dialog, err error) {
	switch message := workbench.Message(err); {
	case Declined(err):
		e.Say(message)
	case dialog != nil && e.Dialogs.Front() == dialog:
		dialog.Fail(message)
	case providers.CodeOf(err) == providers.CodeStopped:
		e.Say(message)
	default:
		e.Tell("That did not work", message)
	}
}

// Copying tells of cells that go to the clipboard, as a preview must not pass for the value.
func (e *Env) Copying(cells ...providers.Cell) {
	at := slices.IndexFunc(cells, providers.Cell.Partial)
	if at < 0 {
		e.Say("Copied.")
		return
	}
	e.Tell("Only the start was copied", "The clipboard has the first "+explorer.Size(int64(len(cells[at].Text)))+
		" of a value of "+explorer.Size(cells[at].Size)+". Save the value or the result to a file to get all of it.")
}

// TextDialog returns a dialog for a long text, with a way to copy it. above may be nil.
func (e *Env) TextDialog(title string, above fyne.CanvasObject, text string) (*kit.Dialog, *viewer.Text) {
	lines := viewer.NewText(e.Jobs)
	lines.ShowPlain(text)
	copyButton := kit.NewButton("Copy", theme.ContentCopyIcon(), func() {
		kit.Copy(lines.Rows.OnCopy())
		e.Say("Copied.")
	})
	body := kit.Frame(above, kit.Sized(0, 26, kit.Card(lines.Rows)), nil)
	return &kit.Dialog{Title: title, Width: 60, Dismiss: "Close", Body: body, Aside: []*kit.Button{copyButton}}, lines
}

// ShowText shows a [Env.TextDialog].
func (e *Env) ShowText(title string, above fyne.CanvasObject, text string) {
	dialog, _ := e.TextDialog(title, above, text)
	e.Dialogs.Show(dialog)
}
