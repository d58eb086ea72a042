package sidebar

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// subject is the selected folder, key or keys.
func (v *View) subject() (subject pane.Subject) {
	row := v.selectedRow()
	if keys := v.selectedKeys(); len(keys) > 1 {
		subject.Listed = keys
	} else if row.Kind == explorer.KeyRow {
		subject.Key = &inventory.Key{Name: row.ID, Type: cmp.Or(inventory.ValueType(row.Badge), v.types[row.ID])}
	} else if at := slices.IndexFunc(v.shown, explorer.Row{Kind: explorer.FolderRow, ID: row.ID}.Same); at >= 0 {
		subject.Group = v.shown[at].Group // a row that describes a folder stands for it
	}
	return subject
}

// menu returns the actions of the selected row, and then those that need none.
func (v *View) menu() []*fyne.MenuItem {
	// The rows may change while the menu is open, and it acts on those that were seen.
	seen := v.subject()
	subject := func() pane.Subject { return seen }
	var items []*fyne.MenuItem
	if seen.Key != nil {
		items = v.host.Menu(pane.KeyMenu, subject)
	} else if seen.Group != nil {
		items = v.host.Menu(pane.GroupMenu, subject)
	} else if seen.Listed == nil {
		items = []*fyne.MenuItem{{Label: "Select a row for its actions", Disabled: true}}
	}
	general := v.host.Menu(pane.ExplorerMenu, subject)
	if v.found != nil && seen.Listed == nil {
		general = append(general, fyne.NewMenuItem("Select All Listed", v.rows.SelectAll))
	}
	if slices.ContainsFunc(v.shown, func(row explorer.Row) bool { return row.Open }) && seen.Listed == nil {
		general = append(general, fyne.NewMenuItem("Close All Folders", func() {
			v.tree = explorer.Tree{Separator: v.tree.Separator}
			v.rebuild(false)
		}))
	}
	return slices.Concat(items, []*fyne.MenuItem{fyne.NewMenuItemSeparator()}, general)
}

func menuIcon(label string, icon fyne.Resource, items func() []*fyne.MenuItem) *kit.Button {
	button := kit.NewIconButton(label, icon, nil)
	button.OnTapped = func() { kit.DropDown(button, items()) }
	return button
}

func (v *View) recentChoices() (items []*fyne.MenuItem) {
	if len(v.recent) == 0 {
		return []*fyne.MenuItem{{Label: "No key has been opened yet", Disabled: true}}
	}
	for _, name := range v.recent {
		label := explorer.Abridge(explorer.RowOfKey(inventory.Key{Name: name}).Label, 60)
		items = append(items, fyne.NewMenuItem(label, func() { v.host.Open(v.env.Conn.KeyDocument(name)) }))
	}
	return items
}

func (v *View) filterChoices() (items []*fyne.MenuItem) {
	add := func(label string, chosen bool, change func()) {
		items = append(items, kit.Choice(label, chosen, func() {
			change()
			v.rebuild(true)
		}))
	}
	for _, mode := range []explorer.FilterMode{explorer.Wildcard, explorer.Exact, explorer.Glob} {
		add(string(mode), mode == v.filterMode, func() { v.filterMode = mode })
	}
	if types := v.env.Conn.Can.Types; len(types) > 0 {
		items = append(items, fyne.NewMenuItemSeparator())
		for _, valueType := range append([]inventory.ValueType{""}, types...) {
			add(cmp.Or(string(valueType), "Any type"), valueType == v.filterType, func() { v.filterType = valueType })
		}
	}
	items = append(items, fyne.NewMenuItemSeparator())
	for _, separator := range []string{":", "/", ".", "-", "_", "|"} {
		chosen := separator == cmp.Or(v.tree.Separator, ":")
		add("Folders at  "+separator, chosen, func() { v.tree = explorer.Tree{Separator: separator} })
	}
	return items
}

// databaseButton names the database that the explorer shows, and switches to another.
func (v *View) databaseButton() *kit.Button {
	conn := v.env.Conn
	current := conn.Status(workbench.Shared).Database
	button := kit.NewMenuButton("Database "+texts.Escape(texts.Shorten(current, 16)), nil)
	list := func(job *jobs.Job) ([]providers.Database, error) { return conn.Databases(job) }
	show := func(databases []providers.Database) {
		var items []*fyne.MenuItem
		for _, database := range databases {
			label, target := texts.Escape(database.Name), conn.Target
			if database.Keys > 0 {
				label += "   (" + explorer.Keys(database.Keys) + ")"
			}
			target.Config.Database = database.Name
			items = append(items, kit.Choice(label, database.Name == current, func() { v.host.Reopen(target) }))
		}
		kit.DropDown(button, items)
	}
	slot := new(jobs.Slot)
	button.OnTapped = func() { pane.Load(v.env, slot, "Listing databases", list, show) }
	return button
}
