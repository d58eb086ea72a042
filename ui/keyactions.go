package ui

import (
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// editor is nil where keys are not edited in place.
func (t *tab) editor() providers.Editor {
	editor, _ := t.conn.Provider.(providers.Editor)
	return editor
}

func (t *tab) hasArchive() bool {
	return t.conn.Can.Archive
}

// keyMenu returns what can be done with a whole key.
func (t *tab) keyMenu(key inventory.Key) []*fyne.MenuItem {
	items := []*fyne.MenuItem{menuItem("Copy Name", func() { kit.Copy(copyable(key.Name)) })}
	if t.editor() != nil {
		items = append(items,
			menuItem("Rename…", func() { t.askName("Rename", providers.EditRename, key) }),
			menuItem("Duplicate…", func() { t.askName("Duplicate", providers.EditDuplicate, key) }),
			menuItem("Set Expiry…", func() { t.askExpiry(key, nil) }))
	}
	if t.hasArchive() {
		items = append(items, menuItem("History…", func() { t.showVersions(key.Name) }))
	}
	if explorer.IsText(key.Type) {
		items = append(items,
			menuItem("Save Value to File…", func() { t.askSaveValue(key.Name) }),
			menuItem("Load Value from File…", func() { t.askLoadValue(key) }))
	}
	return append(items,
		menuItem("Export…", func() { t.askExport(providers.Selection{Keys: []string{key.Name}}) }),
		menuItem("Delete…", func() { t.deleteKey(key.Name) }))
}

func (t *tab) deleteKey(name string) {
	t.writeIntent(providers.Intent{Op: providers.OpDelete, Key: name}, nil)
}

func (t *tab) askSaveValue(name string) {
	t.app.askSavePath(saving{title: "Save value", about: "Saves the exact bytes of " + texts.Name(name) + ".", suggested: fileNameOf(name, ".bin"), group: t.jobs,
		work: func(job *jobs.Job, path string) (string, error) {
			return "Saved the value to", t.conn.SaveValue(job, name, path, t.app.asker(job))
		}})
}

// refreshKeyBar shows the facts and the actions of an opened key.
func (r *results) refreshKeyBar() {
	t, value := r.tab, r.doc.Value
	r.counting.Drop()
	kit.SetVisible(r.keyBar, value != nil && !r.problem.Visible())
	if !r.keyBar.Visible() {
		return
	}
	r.keyTools.Objects = nil
	add := func(label string, icon fyne.Resource, tapped func()) {
		r.keyTools.Objects = append(r.keyTools.Objects, kit.NewQuiet(label, icon, tapped))
	}
	facts := explorer.DescribeKey(value.KeyInfo)
	switch {
	case !value.Exists:
		facts = "This key does not exist."
	case value.Page == nil:
		facts += ". Keyplan has no viewer for this type; use the console."
	case t.editor() == nil:
		facts = explorer.Size(value.Size) // there are no types or expiry to tell of
		add("Edit as put", theme.DocumentCreateIcon(), r.editSelected)
	default:
		if value.Type != inventory.TypeStream {
			add("Edit", theme.DocumentCreateIcon(), r.editSelected)
		}
		if !r.showsText() {
			add("Add", theme.ContentAddIcon(), func() { t.askElement(providers.Edit{Kind: providers.EditAdd, Key: value.Key}) })
			add("Remove", theme.ContentRemoveIcon(), r.removeSelected)
		}
	}
	if len(value.Details) > 0 {
		add(value.Details[0].Title, theme.ListIcon(), func() { t.showTables(texts.Name(value.Name), value.Details) })
	}
	if t.hasArchive() {
		add("History", theme.HistoryIcon(), func() { t.showVersions(value.Name) })
	}
	if value.Exists {
		r.keyTools.Objects = append(r.keyTools.Objects, kit.NewMenuButton("Key", func() []*fyne.MenuItem { return t.keyMenu(value.Key) }))
	}
	r.keyFacts.Set(facts)
	r.keyBar.Refresh()
	if value.TTLMillis > 0 && value.Page != nil {
		r.countDown(value.KeyInfo)
	}
}

// countDown keeps a key's time left true, and reads the key again when that is up.
func (r *results) countDown(key inventory.KeyInfo) {
	read := time.Now()
	jobs.Watch(r.tab.jobs, &r.counting, func(job *jobs.Job) error {
		for job.Settle(time.Second) == nil {
			now := key
			if now.TTLMillis -= time.Since(read).Milliseconds(); now.TTLMillis <= 0 {
				break
			}
			job.Post(func() { r.keyFacts.Set(explorer.DescribeKey(now)) })
		}
		return job.Err()
	}, func(error) { r.reload() })
}

func (t *tab) showTables(title string, tables []providers.Table) {
	view := newTablesView(t)
	view.show(tables)
	t.app.dialogs.Show(&kit.Dialog{Title: title, Width: 60, Dismiss: "Close", Body: kit.Sized(0, 22, view.root)})
}

// hasKey reports whether a key is open or selected.
func (r *results) hasKey() bool {
	return r.grid.row() != nil && r.tab.sidebar.store != nil && (r.doc.Value != nil || r.source().Keyed)
}

// activate edits the selected element, or opens the selected key.
func (r *results) activate() {
	switch {
	case r.doc.Value != nil:
		r.editSelected()
	case r.hasKey() && r.doc.Deleted:
		r.tab.showVersions(r.grid.row()[0].Text)
	case r.hasKey():
		r.showKey(r.grid.row()[0].Text)
	}
}

func (r *results) rowMenu() []*fyne.MenuItem {
	t, row := r.tab, r.grid.row()
	var items []*fyne.MenuItem
	switch {
	case !r.hasKey():
		return nil
	case r.doc.Value == nil:
		key := inventory.Key{Name: row[0].Text}
		items = []*fyne.MenuItem{menuItem("Open Key", r.activate)}
		if t.editor() == nil && len(row) > 1 {
			items = append(items, menuItem("Edit as put", r.editSelected))
		}
		items = append(items, t.keyMenu(key)...)
	default:
		items = []*fyne.MenuItem{menuItem("Edit…", r.editSelected), menuItem("Remove…", r.removeSelected)}
		if key := r.doc.Value.Key; key.Type == inventory.TypeHash && len(row) > 2 {
			items = append(items, menuItem("Set Field Expiry…", func() { t.askExpiry(key, row) }))
		}
	}
	return append(items, fyne.NewMenuItemSeparator())
}

func (r *results) editSelected() {
	t, row := r.tab, r.grid.row()
	switch {
	case row == nil:
	case r.doc.Value == nil && (len(row) == 1 || t.editor() != nil):
		r.activate()
	case r.doc.Value == nil:
		t.editAsPut(row[0].Text, row[1])
	case t.editor() == nil:
		t.editAsPut(r.doc.Value.Name, explorer.JoinText(r.doc.Value, r.source().Rows))
	case r.showsText():
		t.askElement(providers.Edit{Kind: providers.EditReplace, Key: r.doc.Value.Key, Row: r.source().Rows[0]})
	case r.doc.Value.Type == inventory.TypeStream:
		t.say("A stream's entries cannot be changed. Add or remove one.")
	default:
		t.askElement(providers.Edit{Kind: providers.EditReplace, Key: r.doc.Value.Key, Row: row})
	}
}

func (r *results) removeSelected() {
	if row := r.grid.row(); row != nil {
		r.tab.applyEdit(providers.Edit{Kind: providers.EditRemove, Key: r.doc.Value.Key, Row: row}, nil, nil)
	}
}

// editAsPut writes the statement that would store a value into the console.
func (t *tab) editAsPut(name string, value providers.Cell) {
	jobs.Start(t.jobs, &t.opening, "", func(*jobs.Job) (providers.Statement, error) {
		return t.conn.Compose(providers.Intent{Op: providers.OpSet, Key: name, Values: []string{texts.Head(value.Text, maxCellBytes)}})
	}, func(statement providers.Statement, err error) {
		switch {
		case value.Partial() || len(value.Text) > maxCellBytes || len(statement.Text) > kit.MaxEditorBytes:
			t.tellTooLarge(inventory.Key{Name: name, Type: inventory.TypeString})
		case err != nil:
			t.app.failIn(nil, err)
		default:
			t.toConsole(statement.Text)
		}
	})
}

const tooLargeToEdit = "Values over 1 MiB are not edited in the window."

// tellTooLarge offers the way round through a file, which never holds a mere preview.
func (t *tab) tellTooLarge(key inventory.Key) {
	dialog := &kit.Dialog{Title: "Too large to edit here", Width: 42, Dismiss: "Close"}
	button := func(label string, then func()) *kit.Button {
		return kit.NewButton(label, nil, func() {
			dialog.Close()
			then()
		})
	}
	dialog.Body = prose(tooLargeToEdit + " Export the key, change the file, and import it with Replace.")
	dialog.Buttons = []*kit.Button{button("Export…", func() { t.askExport(providers.Selection{Keys: []string{key.Name}}) })}
	if explorer.IsText(key.Type) {
		dialog.Body = prose(tooLargeToEdit + " Save the value to a file, change that in your editor, and load it back.")
		dialog.Buttons = []*kit.Button{button("Save to file…", func() { t.askSaveValue(key.Name) }), button("Load from file…", func() { t.askLoadValue(key) })}
	}
	t.app.dialogs.Show(dialog)
}

func (t *tab) askLoadValue(key inventory.Key) {
	t.app.askOpenPath("Load the value of "+shortName(key.Name), "Load", note("The file's exact bytes replace the value. Its expiry stays."), func(dialog *kit.Dialog, path string) {
		t.write("Loading", dialog, func(job *jobs.Job, ask workbench.Asker) (string, error) {
			return "Loaded " + shortName(key.Name) + " from " + texts.Name(path), t.conn.LoadValue(job, key, path, ask)
		}, nil)
	})
}
