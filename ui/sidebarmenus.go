package ui

import (
	"cmp"
	"slices"
	"strconv"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// menuOf returns the actions of a row, and then those that need none.
func (s *sidebar) menuOf(row explorer.Row) []*fyne.MenuItem {
	t := s.tab
	var items []*fyne.MenuItem
	// A row that describes a folder has the folder's actions.
	if at := slices.IndexFunc(s.shown, explorer.Row{Kind: explorer.FolderRow, ID: row.ID}.Same); row.Kind > explorer.KeyRow && at >= 0 {
		row = s.shown[at]
	}
	switch row.Kind {
	case explorer.FolderRow:
		for _, action := range t.conn.Can.Actions {
			items = append(items, t.groupItem(action, row.Group))
		}
		items = append(items, menuItem("Copy Name", func() { kit.Copy(copyable(row.ID)) }))
	case explorer.KeyRow:
		items = t.keyMenu(inventory.Key{Name: row.ID, Type: cmp.Or(inventory.ValueType(row.Badge), s.types[row.ID])})
	case explorer.DetailRow, explorer.MoreRow, explorer.UnreadRow:
		items = []*fyne.MenuItem{{Label: "Select a row for its actions", Disabled: true}}
	}
	if s.store != nil {
		items = append(append(items, fyne.NewMenuItemSeparator(), menuItem("New Key…", t.newKey)), s.foundItems()...)
	}
	return items
}

// foundItems act on the keys that the filter has listed, and on no others.
func (s *sidebar) foundItems() []*fyne.MenuItem {
	var names []string
	for _, row := range s.shown {
		if row.Kind == explorer.KeyRow && s.found != nil {
			names = append(names, row.ID)
		}
	}
	if len(names) < 2 {
		return nil
	}
	t, listed := s.tab, " the "+explorer.Number(int64(len(names)))+" Keys Listed…"
	items := []*fyne.MenuItem{menuItem("Export"+listed, func() { t.askExport(providers.Selection{Keys: names}) })}
	// Not every dialect deletes several keys in one statement.
	if _, err := t.conn.Compose(providers.Intent{Op: providers.OpDelete, Key: names[0], Others: names[1:2]}); err == nil {
		items = append(items, menuItem("Delete"+listed, func() {
			t.writeIntent(providers.Intent{Op: providers.OpDelete, Key: names[0], Others: names[1:]}, nil)
		}))
	}
	return items
}

func (t *tab) groupItem(action explorer.Action, group *inventory.Group) *fyne.MenuItem {
	switch action {
	case explorer.GenerateCommand:
		item := &fyne.MenuItem{Label: "Generate Command", ChildMenu: fyne.NewMenu("")}
		for _, command := range explorer.Commands(t.conn.Dialect(), t.conn.Inventory(), group) {
			item.ChildMenu.Items = append(item.ChildMenu.Items, menuItem(command.Title, func() { t.toConsole(command.Text) }))
		}
		return item
	case explorer.GenerateCode:
		return menuItem("Generate Code…", func() { t.generateCode(group) })
	case explorer.ProfileTable:
		return menuItem("Profile Table", func() { t.showProfile(group) })
	case explorer.GenerateTestData:
		return menuItem("Generate Test Data…", func() { t.askTestData(group) })
	case explorer.ExportPrefix:
		return menuItem("Export…", func() { t.askExport(providers.Selection{Prefix: group.Prefix}) })
	case explorer.DeletePrefix:
		return menuItem("Delete by Prefix…", func() { t.deletePrefix(group.Prefix, nil) })
	}
	return menuItem(t.conn.Engine.Labels.Browse, func() { t.results.showGroup(group) })
}

func (s *sidebar) filterMenu() []*fyne.MenuItem {
	choice := func(label string, chosen bool, change func()) *fyne.MenuItem {
		return kit.Choice(label, chosen, func() {
			change()
			s.rebuild(true)
		})
	}
	var items []*fyne.MenuItem
	for _, mode := range []explorer.FilterMode{explorer.Wildcard, explorer.Exact, explorer.Glob} {
		items = append(items, choice(string(mode), mode == s.filterMode, func() { s.filterMode = mode }))
	}
	if editor, ok := s.tab.conn.Provider.(providers.Editor); ok {
		items = append(items, fyne.NewMenuItemSeparator())
		for _, valueType := range append([]inventory.ValueType{""}, editor.EditableTypes()...) {
			items = append(items, choice(cmp.Or(string(valueType), "Any type"), valueType == s.filterType, func() { s.filterType = valueType }))
		}
	}
	items = append(items, fyne.NewMenuItemSeparator())
	for _, separator := range []string{":", "/", ".", "-", "_", "|"} {
		items = append(items, choice("Folders at  "+separator, separator == cmp.Or(s.tree.Separator, ":"), func() { s.tree = explorer.Tree{Separator: separator} }))
	}
	return items
}

// databaseButton names the database that the explorer shows, and switches to another.
func (t *tab) databaseButton(lister providers.DatabaseLister) *kit.Button {
	current := t.conn.Status(workbench.Shared).Database
	button := kit.NewQuiet("Database "+texts.Escape(texts.Shorten(current, 16)), theme.MenuDropDownIcon(), nil)
	button.IconPlacement = widget.ButtonIconTrailingText
	slot := new(jobs.Slot)
	button.OnTapped = func() {
		jobs.Start(t.jobs, slot, "Listing databases", func(job *jobs.Job) ([]providers.Database, error) { return lister.Databases(job) }, func(databases []providers.Database, err error) {
			if err != nil {
				t.app.failIn(nil, err)
				return
			}
			var items []*fyne.MenuItem
			for _, database := range databases {
				label := texts.Escape(database.Name)
				if database.Keys > 0 {
					label += "   (" + explorer.Keys(database.Keys) + ")"
				}
				items = append(items, kit.Choice(label, database.Name == current, func() {
					target := t.conn.Target
					target.Config.Database = database.Name
					t.reopen(target)
				}))
			}
			kit.DropDown(button, items)
		})
	}
	return button
}

func (t *tab) generateCode(folder *inventory.Group) {
	jobs.Start(t.jobs, new(jobs.Slot), "Reading a sample", func(job *jobs.Job) (*inventory.Group, error) {
		return explorer.RowType(job, t.sidebar.store, t.conn.Inventory(), folder)
	}, func(group *inventory.Group, err error) {
		if err != nil {
			t.app.failIn(nil, err)
			return
		}
		t.showCode(group)
	})
}

func (t *tab) showCode(group *inventory.Group) {
	var names []string
	for _, language := range explorer.Languages {
		names = append(names, language.Name)
	}
	languages := kit.NewTabs(nil, names...)
	code := func() string { return explorer.Languages[languages.Selected()].Code(group) }
	above := kit.Column(kit.Pad(4, 0, languages))
	if t.sidebar.store != nil && !group.Declared {
		above.Add(note("Its fields are those that recur in a sample of the keys, without any that look like data."))
	}
	dialog, lines := t.app.textDialog("One row of "+texts.Escape(group.Name), above, code)
	languages.OnSelect = func(int) { lines.showPlain(code()) }
	dialog.Focus = languages
	t.app.dialogs.Show(dialog)
}

// askTestData writes a statement into the console, where it is reviewed and run like any other.
func (t *tab) askTestData(table *inventory.Group) {
	count := kit.NewEntry("").With("20")
	slot := new(jobs.Slot)
	dialog := &kit.Dialog{Title: "Test data for " + texts.Escape(table.Name), Width: 34, Focus: count, OnDismiss: slot.Drop}
	generate := func() {
		rows, err := strconv.Atoi(trimmed(count))
		if err != nil {
			dialog.Fail("Give the number of rows.")
			return
		}
		jobs.Start(t.jobs, slot, "Generating", func(job *jobs.Job) (string, error) { return explorer.TestData(job, t.conn.Provider, table, rows) }, func(statement string, err error) {
			if err != nil {
				dialog.Fail(workbench.Message(err))
				return
			}
			dialog.Close()
			t.toConsole(statement)
			t.say("Review the statement, then press Run. Nothing has been written.")
		})
	}
	dialog.Body, dialog.Buttons = kit.Pad(4, 2, kit.Form(generate, field("Rows", count))), []*kit.Button{kit.NewPrimary("Generate", nil, generate)}
	t.app.dialogs.Show(dialog)
	count.SelectAll()
}
