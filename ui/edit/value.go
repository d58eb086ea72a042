package edit

import (
	"slices"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// Activate edits the selected element of an open key, or opens the key that a row names.
func (a *Actions) Activate(s pane.Subject) {
	switch {
	case s.Key == nil:
	case s.Document.Value != nil:
		a.Edit(s)
	case s.Document.Deleted:
		a.ShowVersions(s.Key.Name)
	default:
		a.host.Open(a.env.Conn.KeyDocument(s.Key.Name))
	}
}

// Edit edits the selected value, or that of the key which a row names.
func (a *Actions) Edit(s pane.Subject) {
	if s.Key == nil || s.Row == nil {
		return
	}
	value, rows, inPlace := s.Document.Value, s.Document.Grid.Source.Rows, a.env.Conn.Can.Edit
	switch {
	case s.Document.Deleted:
		a.Activate(s)
	case value == nil:
		a.editNamed(s.Key.Name, s.Column)
	case !inPlace:
		a.editInConsole(value.Name, explorer.JoinText(value, rows))
	case s.Document.IsText():
		a.replace(value.Key, rows[0])
	case !explorer.HasEditableElements(value.Type):
		a.env.Say("Change a key of this type in the console.")
	case value.Type == inventory.TypeStream:
		a.env.Say("A stream's entries cannot be changed. Add or remove one.")
	default:
		a.replace(value.Key, s.Row)
	}
}

// Add asks for an element to add to the collection that is open.
func (a *Actions) Add(s pane.Subject) {
	if s.Key.Type == inventory.TypeStream {
		a.askEntry(*s.Key, s.Document.Grid.EntryFields())
		return
	}
	a.askElement("Add to ", providers.Edit{Kind: providers.EditAdd, Key: *s.Key})
}

// Remove removes the selected elements of a collection.
func (a *Actions) Remove(s pane.Subject) {
	if len(s.Rows) > 1 {
		a.removeRows(*s.Key, s.Rows)
	} else if s.Row != nil {
		a.start(write{label: "Writing", work: a.editing(providers.Edit{Kind: providers.EditRemove, Key: *s.Key, Row: s.Row})})
	}
}

func (a *Actions) replace(key inventory.Key, row []providers.Cell) {
	if slices.ContainsFunc(row, providers.Cell.Partial) {
		a.tellTooLarge(key)
		return
	}
	edit := providers.Edit{Kind: providers.EditReplace, Key: key, Row: row, Value: workbench.EditedCell(row).Text}
	if key.Type == inventory.TypeHash || key.Type == inventory.TypeZSet {
		edit.Name = row[0].Text
	}
	a.askElement("Edit ", edit)
}

func (a *Actions) askElement(title string, edit providers.Edit) {
	pane.Load(a.env, &a.opening, "", func(*jobs.Job) (explorer.EditedValue, error) {
		return explorer.EditValue(edit.Value, a.env.Conn.FormatOf(edit.Key.Name), kit.MaxEditorBytes/2), nil
	}, func(value explorer.EditedValue) {
		edit.Value = value.Text
		form := a.newForm(title+shortName(edit.Key.Name), edit)
		form.addElement(value.JSON)
		form.addPacking(value)
		form.show("Save")
	})
}

// editNamed edits a string, or a field of a hash, and opens any other key. It reads the
// value first, as a query's row has only some fields, and those decoded.
func (a *Actions) editNamed(name, field string) {
	read := func(job *jobs.Job) (*providers.Value, error) { return a.env.Conn.ReadValue(job, name) }
	pane.Load(a.env, &a.opening, "", read, func(value *providers.Value) {
		var rows [][]providers.Cell
		if value.Page != nil {
			rows = value.Page.Rows
		}
		at := slices.IndexFunc(rows, func(row []providers.Cell) bool { return row[0].Text == field })
		switch {
		case rows != nil && !a.env.Conn.Can.Edit:
			a.editInConsole(name, explorer.JoinText(value, rows))
		case rows != nil && explorer.IsText(value.Type):
			a.replace(value.Key, rows[0])
		case value.Type == inventory.TypeHash && at >= 0:
			a.replace(value.Key, rows[at])
		default:
			a.host.Open(a.env.Conn.KeyDocument(name))
		}
	})
}

// editInConsole writes the statement that would store a value into the console.
func (a *Actions) editInConsole(name string, value providers.Cell) {
	key := inventory.Key{Name: name, Type: inventory.TypeString}
	if value.Partial() || len(value.Text) > providers.MaxValueBytes {
		a.tellTooLarge(key)
		return
	}
	pane.Load(a.env, &a.opening, "", func(*jobs.Job) (providers.Statement, error) {
		return a.env.Conn.Compose(providers.Intent{Op: providers.OpSet, Key: name, Values: []string{value.Text}})
	}, func(statement providers.Statement) {
		if len(statement.Text) > kit.MaxEditorBytes {
			a.tellTooLarge(key)
		} else {
			a.host.ToConsole(statement.Text)
		}
	})
}

// tellTooLarge offers the way round through a file, which never holds a mere preview.
func (a *Actions) tellTooLarge(key inventory.Key) {
	dialog := &kit.Dialog{Title: "Too large to edit here", Width: 42, Dismiss: "Close"}
	button := func(label string, then func()) *kit.Button { return kit.NewButton(label, nil, dialog.Closing(then)) }
	advice := "Export the key, change the file, and import it with Replace."
	dialog.Buttons = []*kit.Button{button("Export…", func() { a.ExportKeys(key.Name) })}
	if explorer.IsText(key.Type) {
		advice = "Save the value to a file, change that in your editor, and load it back."
		dialog.Buttons = []*kit.Button{
			button("Save to file…", func() { a.SaveValue(key) }), button("Load from file…", func() { a.LoadValue(key) }),
		}
	}
	dialog.Body = kit.Paragraph("Values over 1 MiB are not edited in the window. " + advice)
	a.env.Dialogs.Show(dialog)
}

// SaveValue asks for a file that takes a key's exact bytes.
func (a *Actions) SaveValue(key inventory.Key) {
	a.env.AskSavePath(pane.Save{
		Title: "Save value", About: "Saves the exact bytes of " + texts.Name(key.Name) + ".",
		Suggested: pane.FileNameOf(key.Name, ".bin"),
		Work: func(job *jobs.Job, path string) (string, error) {
			return "Saved the value to", a.env.Conn.SaveValue(job, key.Name, path, a.env.Asker(job))
		},
	})
}

// LoadValue asks for a file whose bytes become a key's value.
func (a *Actions) LoadValue(key inventory.Key) {
	name, about := shortName(key.Name), kit.Note("The file's exact bytes replace the value. Its expiry stays.")
	a.env.AskOpenPath("Load the value of "+name, "Load", about, func(dialog *kit.Dialog, path string) {
		a.start(write{label: "Loading", from: dialog, work: func(job *jobs.Job, ask workbench.Asker) (string, error) {
			return "Loaded " + name + " from " + texts.Name(path), a.env.Conn.LoadValue(job, key, path, ask)
		}})
	})
}
