package ui

import (
	"slices"

	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// The rows of the action table for an open key, for several rows, and for all rows of a table.

func keyTools() []*action {
	exists := func(s subject) bool { return s.Document.Value.Exists }
	editable := writing(only(func(s subject) bool { return exists(s) && s.env.Conn.Can.Edit }))
	return []*action{
		{label: "Set expiry", icon: kit.ClockIcon, needs: editable, run: func(s subject) {
			s.Keep()
			s.edit.SetExpiry(*s.Key, nil)
		}},
		{label: "Rename", icon: kit.RenameIcon, needs: editable, run: func(s subject) { s.edit.Rename(*s.Key) }},
		{label: "Delete key", icon: theme.DeleteIcon(), needs: writing(only(exists)),
			run: func(s subject) { s.edit.Delete(s.Key.Name) }},
	}
}

func selectionActions() []*action {
	title := func(s subject) string { return "Remove " + explorer.Number(int64(len(s.Rows))) + " Rows…" }
	removable := func(s subject) bool { return s.Document.Value != nil && explorer.HasEditableElements(s.Key.Type) }
	return []*action{{title: title, needs: writing(only(removable)), run: removeElement}}
}

// DeleteRows deletes the selected keys of a table, or removes the selected elements of a key.
func (t *tab) DeleteRows(selected pane.Subject) {
	switch {
	case selected.Key == nil || selected.Document.Deleted:
	case selected.Document.Value != nil:
		t.Keep()
		t.edit.Remove(selected)
	case !selected.Document.HasKeys():
		t.env.Say("These rows are parts of keys. Open a key to remove its elements.")
	case selected.Listed != nil:
		t.edit.Delete(selected.Listed...)
	default:
		t.edit.Delete(selected.Key.Name)
	}
}

// withKeys finds the keys of all the rows of a document, loaded or not.
func (s subject) withKeys(use func(providers.Selection)) {
	find := func(job *jobs.Job) (providers.Selection, error) { return s.Document.ShownKeys(job, job.Report) }
	pane.Load(s.env, new(jobs.Slot), "Finding the keys", find, use)
}

func allRowsActions() []*action {
	keyed := func(s subject) bool { return s.Document.Value == nil && s.Document.HasKeys() && s.env.Conn.Can.Bulk }
	// A table's own statement checks each row again as it writes.
	return []*action{
		{label: "Export These Keys…", needs: only(keyed), run: func(s subject) {
			s.withKeys(func(keys providers.Selection) { s.edit.ExportKeys(keys.Keys...) })
		}},
		{label: "Compare With…", needs: only(keyed), run: func(s subject) { s.withKeys(s.compareWith) }},
		{label: "Copy To…", needs: only(keyed), run: func(s subject) { s.withKeys(s.copyTo) }},
		{},
		{label: "Set Their Expiry…", needs: writing(only(func(s subject) bool { return keyed(s) && s.env.Conn.Can.Edit })),
			run: func(s subject) {
				if table := s.Document.Table; table != nil {
					s.edit.ExpireTable(*table)
					return
				}
				s.withKeys(func(keys providers.Selection) { s.edit.ExpireKeys(keys.Keys) })
			}},
		{label: "Delete Them…", needs: writing(only(func(s subject) bool { return keyed(s) || s.Document.Table != nil })),
			run: func(s subject) {
				if table := s.Document.Table; table != nil {
					s.edit.DeleteTable(*table)
					return
				}
				s.withKeys(func(keys providers.Selection) { s.edit.Delete(keys.Keys...) })
			}},
	}
}

// keyViewActions open the ready-made views of the database.
func keyViewActions() (actions []*action) {
	for _, view := range explorer.Views("", ^providers.KeyParts(0)) {
		offered := func(s subject) bool {
			named := func(table explorer.KeyTable) bool { return table.Name == view.Name }
			return slices.ContainsFunc(s.env.Conn.Views(""), named)
		}
		open := func(s subject) {
			for _, table := range s.env.Conn.Views("") {
				if table.Name == view.Name {
					s.Open(s.env.Conn.TableDocument(table))
				}
			}
		}
		actions = append(actions, &action{
			label: view.Name + " Keys", needs: when(offered, "This database has no such view."), run: open,
		})
	}
	return actions
}
