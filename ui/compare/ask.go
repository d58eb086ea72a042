package compare

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// Place is a database that can be the other side.
type Place struct {
	// Label is fit to show.
	Label string
	// Conn is set for one that is open. Otherwise Text is a saved connection's name, a file or an address.
	Conn *workbench.Connection
	Text string
	// Database is "" for the place's own.
	Database string
}

// Ask is a question for the other side of a comparison or a copy.
type Ask struct {
	// Places are offered, the likeliest first.
	Places    []Place
	Selection providers.Selection
	// Reach opens a place. Once that has worked, it closes the dialog and calls then.
	Reach func(place Place, dialog *kit.Dialog, then func(*workbench.Source))
}

// AskCompare asks what to compare with.
func AskCompare(env *pane.Env, ask Ask, then func(*workbench.Source, providers.Selection)) {
	ask.show(env, "Compare with", "Compare", kit.Note("Both sides are only read. The differences can then be copied."), then)
}

func (a Ask) show(
	env *pane.Env, title, verb string, below fyne.CanvasObject, then func(*workbench.Source, providers.Selection),
) {
	const elsewhere = "A file or an address…"
	dialog := &kit.Dialog{Title: title, Width: 44}
	var labels []string
	for _, place := range a.Places {
		for slices.Contains(labels, place.Label) {
			place.Label += " " // The list tells its options apart by their text.
		}
		labels = append(labels, place.Label)
	}
	labels = append(labels, elsewhere)
	places, typed := kit.NewSelect(labels, labels[0]), kit.NewEntry("A snapshot, an export, a .libredb file, a URL or host:port")
	database, pattern := kit.NewEntry("as in the connection"), kit.NewEntry("*")
	typed.OnChanged = func(string) { places.SetSelected(elsewhere) }

	// A pattern that cannot be typed stays as it is, like a list of keys.
	var keys fyne.CanvasObject = pattern
	if a.Selection.Keys != nil || !texts.Printable(a.Selection.Glob()) {
		keys = kit.NewLine(workbench.DescribeSelection(a.Selection), kit.Body, kit.Ink)
	}
	pattern.With(a.Selection.Glob())
	selection := func() providers.Selection {
		if keys != pattern || pattern.Text == a.Selection.Glob() {
			return a.Selection
		}
		return providers.Selection{Pattern: pattern.Text}
	}
	reach := func(place Place) {
		place.Database = database.Trimmed()
		chosen := selection()
		a.Reach(place, dialog, func(other *workbench.Source) { then(other, chosen) })
	}
	submit := func() {
		switch at := places.SelectedIndex(); {
		case at < len(a.Places):
			reach(a.Places[at])
		case typed.Trimmed() == "":
			dialog.Fail("Give a file or an address.")
		default:
			reach(Place{Text: typed.Trimmed()})
		}
	}
	browse := kit.NewButton("Browse…", nil, func() {
		env.AskOpenPath("Choose a file", "Choose", nil, func(chooser *kit.Dialog, path string) {
			chooser.Close()
			typed.With(path)
			places.SetSelected(elsewhere)
		})
	})
	form := kit.Form(submit, kit.NewField("Connection", places), kit.NewField("or", kit.Beside(typed, browse)),
		kit.NewField("Database", database), kit.NewField("Keys", keys))
	typed.OnSubmitted = func(string) { submit() }
	dialog.Body, dialog.Buttons = container.NewVBox(kit.Pad(4, 2, form), below),
		[]*kit.Button{kit.NewPrimary(verb, nil, submit)}
	dialog.Focus = dialog.Buttons[0]
	if len(a.Places) == 0 {
		dialog.Focus = typed
	}
	env.Dialogs.Show(dialog)
}
