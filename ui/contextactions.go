package ui

import (
	"cmp"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/dialogs"
	"keyplan/ui/kit"
)

// The rows of the action table that only context menus have.

// only is a need whose reason nobody sees.
func only(holds func(subject) bool) need {
	return func(s subject) string {
		if holds(s) {
			return ""
		}
		return "This does not apply here."
	}
}

// writing is a need that also leaves an action out on a read-only connection. also may be nil.
func writing(also need) need {
	return only(func(s subject) bool { return !s.env.Conn.Marks().ReadOnly && (also == nil || also(s) == "") })
}

func groupActions() []*action {
	offered := func(action explorer.Action) need {
		return only(func(s subject) bool { return slices.Contains(s.env.Conn.Can.Actions, action) })
	}
	folder := func(s subject) providers.Selection { return providers.Selection{Prefix: s.Group.Prefix} }
	commands := func(s subject) (items []*fyne.MenuItem) {
		for _, command := range explorer.Commands(s.env.Conn.Dialect(), s.env.Conn.Inventory(), s.Group) {
			items = append(items, fyne.NewMenuItem(command.Title, func() { s.ToConsole(command.Text) }))
		}
		return items
	}
	return []*action{
		{title: func(s subject) string { return s.env.Conn.Engine.Labels.Browse },
			run: func(s subject) { s.Open(s.env.Conn.ScanDocument(s.Group)) }},
		{label: "Views", needs: only(func(s subject) bool { return s.env.Conn.Can.Queries }), submenu: folderViews},
		{label: "New Key…", needs: writing(needsKeys), run: subject.NewKey},
		{label: "Copy Name", run: func(s subject) { kit.Copy(cmp.Or(s.Group.Prefix, s.Group.Name)) }},
		{},
		{label: "Generate Command", needs: offered(explorer.GenerateCommand), submenu: commands},
		{label: "Generate Code…", needs: offered(explorer.GenerateCode),
			run: func(s subject) { dialogs.GenerateCode(s.env, s.Group) }},
		{label: "Profile Table", needs: offered(explorer.ProfileTable),
			run: func(s subject) { dialogs.Profile(s.env, s.Group) }},
		{label: "Generate Test Data…", needs: offered(explorer.GenerateTestData),
			run: func(s subject) { dialogs.TestData(s.env, s.Group, s.ToConsole) }},
		{},
		{label: "Export…", needs: offered(explorer.ExportPrefix),
			run: func(s subject) { s.edit.ExportPrefix(s.Group.Prefix) }},
		{label: "Compare With…", needs: needsBulk, run: func(s subject) { s.compareWith(folder(s)) }},
		{label: "Copy To…", needs: needsBulk, run: func(s subject) { s.copyTo(folder(s)) }},
		{},
		{label: "Delete by Prefix…", needs: writing(offered(explorer.DeletePrefix)),
			run: func(s subject) { s.edit.DeletePrefix(s.Group.Prefix) }},
	}
}

func folderViews(s subject) (items []*fyne.MenuItem) {
	for _, table := range s.env.Conn.Views(s.Group.Prefix) {
		items = append(items, fyne.NewMenuItem(table.Name, func() { s.Open(s.env.Conn.TableDocument(table)) }))
	}
	return items
}

func keyActions() []*action {
	text := only(func(s subject) bool { return explorer.IsText(s.Key.Type) })
	key := func(s subject) providers.Selection { return providers.Selection{Keys: []string{s.Key.Name}} }
	starred := func(s subject) bool { return slices.Contains(s.env.Conn.Favourites(), s.Key.Name) }
	return []*action{
		{label: "Copy Name", run: func(s subject) { kit.Copy(s.Key.Name) }},
		{label: "Add to Favourites", needs: only(func(s subject) bool { return !starred(s) }),
			run: func(s subject) { s.sidebar.SetFavourite(s.Key.Name, true) }},
		{label: "Remove from Favourites", needs: only(starred),
			run: func(s subject) { s.sidebar.SetFavourite(s.Key.Name, false) }},
		{},
		{label: "Rename…", needs: writing(needsEdit), run: func(s subject) { s.edit.Rename(*s.Key) }},
		{label: "Duplicate…", needs: writing(needsEdit), run: func(s subject) { s.edit.Duplicate(*s.Key) }},
		{label: "Set Expiry…", needs: writing(needsEdit), run: func(s subject) { s.edit.SetExpiry(*s.Key, nil) }},
		{label: "History…", needs: needsArchive, run: showVersions},
		{},
		{label: "Save Value to File…", needs: text, run: func(s subject) { s.edit.SaveValue(*s.Key) }},
		{label: "Load Value from File…", needs: writing(text), run: func(s subject) { s.edit.LoadValue(*s.Key) }},
		{label: "Export…", needs: needsBulk, run: func(s subject) { s.edit.ExportKeys(s.Key.Name) }},
		{label: "Compare With…", needs: needsBulk, run: func(s subject) { s.compareWith(key(s)) }},
		{label: "Copy To…", needs: needsBulk, run: func(s subject) { s.copyTo(key(s)) }},
		{},
		{label: "Delete…", needs: writing(nil), run: func(s subject) { s.edit.Delete(s.Key.Name) }},
	}
}

func showVersions(s subject) { s.edit.ShowVersions(s.Key.Name) }

func removeElement(s subject) { s.edit.Remove(s.Subject) }

// listedActions act on several selected keys, each as one change.
func listedActions() []*action {
	title := func(before, after string) func(subject) string {
		return func(s subject) string { return before + explorer.Number(int64(len(s.Listed))) + after }
	}
	several := func(holds func(subject) bool) need {
		return only(func(s subject) bool { return len(s.Listed) > 1 && holds(s) })
	}
	inBulk := several(func(s subject) bool { return s.env.Conn.Can.Bulk })
	listed := func(s subject) providers.Selection { return providers.Selection{Keys: s.Listed} }
	return []*action{
		{title: title("Copy ", " Names"), needs: several(func(subject) bool { return true }),
			run: func(s subject) { kit.Copy(strings.Join(s.Listed, "\n")) }},
		{title: title("Export ", " Keys…"), needs: inBulk, run: func(s subject) { s.edit.ExportKeys(s.Listed...) }},
		{title: title("Compare ", " Keys With…"), needs: inBulk, run: func(s subject) { s.compareWith(listed(s)) }},
		{title: title("Copy ", " Keys To…"), needs: inBulk, run: func(s subject) { s.copyTo(listed(s)) }},
		{},
		{title: title("Set the Expiry of ", " Keys…"),
			needs: writing(several(func(s subject) bool { return s.env.Conn.Can.Edit })),
			run:   func(s subject) { s.edit.ExpireKeys(s.Listed) }},
		{title: title("Delete ", " Keys…"), needs: writing(inBulk), run: func(s subject) { s.edit.Delete(s.Listed...) }},
	}
}

// rowActions are for a row that names a key, or that is an element of the open key.
func rowActions() []*action {
	isElement := func(s subject) bool { return s.Document.Value != nil }
	byStatement := only(func(s subject) bool { return !s.Document.Deleted && !s.env.Conn.Can.Edit })
	expiring := only(func(s subject) bool { return s.Key.Type == inventory.TypeHash && len(s.Row) > 2 })
	return []*action{
		{label: "Open Key", needs: only(func(s subject) bool { return !isElement(s) }),
			run: func(s subject) { s.Activate(s.Subject) }},
		{label: "Edit as put", needs: writing(byStatement), run: editValue},
		{label: "Edit…", needs: writing(needsEdit), run: editValue},
		{label: "Remove…", needs: writing(only(isElement)), run: removeElement},
		{label: "Set Field Expiry…", needs: writing(expiring), run: func(s subject) { s.edit.SetExpiry(*s.Key, s.Row) }},
	}
}

func documentActions() []*action {
	statement := only(func(s subject) bool { return s.Document.HasStatement() })
	return []*action{
		{label: "Save as CSV or JSON…", run: saveResult},
		{label: "Copy the Statement", needs: statement, run: func(s subject) { kit.Copy(s.Document.Title) }},
		{label: "Open the Statement in the Console", needs: statement,
			run: func(s subject) { s.ToConsole(s.Document.Title) }},
	}
}

func keyBarActions() []*action {
	shown := func(holds func(s subject, inPlace bool) bool) need {
		return only(func(s subject) bool {
			return s.Document.Value.Exists && s.Document.Value.Page != nil && holds(s, s.env.Conn.Can.Edit)
		})
	}
	byStatement := writing(shown(func(_ subject, inPlace bool) bool { return !inPlace }))
	editable := writing(shown(func(s subject, inPlace bool) bool { return inPlace && s.Key.Type != inventory.TypeStream }))
	collection := writing(shown(func(s subject, inPlace bool) bool {
		return inPlace && explorer.HasEditableElements(s.Key.Type)
	}))
	stream := shown(func(s subject, _ bool) bool {
		return s.Key.Type == inventory.TypeStream && (s.env.Conn.Can.Streams || s.Document.Value.Details != nil)
	})
	return []*action{
		{label: "Groups", icon: theme.AccountIcon(), needs: stream, run: showGroups},
		{label: "Trim", icon: theme.ContentCutIcon(), needs: writing(stream), run: askTrim},
		{label: "Edit as put", icon: theme.DocumentCreateIcon(), needs: byStatement, run: editValue},
		{label: "Edit", icon: theme.DocumentCreateIcon(), needs: editable, run: editValue},
		{label: "Add", icon: theme.ContentAddIcon(), needs: collection, run: func(s subject) { s.edit.Add(s.Subject) }},
		{label: "Remove", icon: theme.ContentRemoveIcon(), needs: collection, run: removeElement},
		{label: "History", icon: theme.HistoryIcon(), needs: needsArchive, run: showVersions},
	}
}

func (a *App) startActions() []*action {
	saved := only(func(s subject) bool { return s.entry.saved })
	grouped := only(func(s subject) bool { return s.entry.saved && len(a.bench.Groups()) > 0 })
	recent := only(func(s subject) bool { return !s.entry.saved })
	return []*action{
		{label: "Open", run: func(s subject) { a.Open(s.entry.target) }},
		{label: "Remove from this list", needs: recent, run: func(s subject) { a.removeRecent(s.entry.target) }},
		{label: "Edit…", needs: saved, run: func(s subject) { a.editSaved(s.entry.target) }},
		{label: "Duplicate…", needs: saved, run: func(s subject) { a.duplicateSaved(s.entry.target) }},
		{label: "Move to Group", needs: grouped, submenu: a.groupChoices},
		{label: "Forget…", needs: saved, run: func(s subject) { a.askForget(s.entry.target) }},
	}
}
