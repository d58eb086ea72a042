package edit

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2/container"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// ExportKeys asks for a file that takes the named keys.
func (a *Actions) ExportKeys(names ...string) {
	name, what := a.env.Conn.Target.Name, explorer.Keys(int64(len(names)))
	if len(names) == 1 {
		name, what = names[0], "the key "+texts.Name(names[0])
	}
	a.export(providers.Selection{Keys: names}, name, what)
}

// ExportPrefix asks for a file that takes the keys under a prefix, which may be empty.
func (a *Actions) ExportPrefix(prefix string) {
	what := "every key"
	if prefix != "" {
		what += " that starts with " + texts.Name(prefix)
	}
	a.export(providers.Selection{Prefix: prefix}, cmp.Or(prefix, a.env.Conn.Target.Name), what)
}

func (a *Actions) export(selection providers.Selection, name, what string) {
	about := "Saves " + what + " as JSON Lines, which Import reads back exactly."
	isDeclared := func(group inventory.Group) bool { return group.Declared }
	if inv := a.env.Conn.Inventory(); inv != nil && slices.ContainsFunc(inv.Groups, isDeclared) {
		about += " The catalog's entries for them go along, and count as keys."
	}
	a.env.AskSavePath(pane.Save{
		Title: "Export", About: about, Suggested: pane.FileNameOf(name, ".jsonl"),
		Work: func(job *jobs.Job, path string) (string, error) {
			request := workbench.BulkRequest{Ask: a.env.Asker(job), Progress: job.Report}
			keys, err := a.env.Conn.Export(job, path, selection, request)
			return "Exported " + explorer.Keys(keys) + " to", err
		},
	})
}

// Import asks for a file of keys to store.
func (a *Actions) Import() {
	replace := kit.NewCheck("Replace keys that exist", false)
	about := kit.Note("Takes a Keyplan export, or a flat JSON object of strings. " +
		"The whole file is checked before anything is written.")
	a.env.AskOpenPath("Import", "Import", container.NewVBox(replace, about), func(dialog *kit.Dialog, path string) {
		replacing := replace.Checked
		a.start(write{label: "Importing", from: dialog, work: func(job *jobs.Job, ask workbench.Asker) (string, error) {
			result, err := a.env.Conn.Import(job, path, replacing, workbench.BulkRequest{Ask: ask, Progress: job.Report})
			return workbench.Summary("Imported", result), err
		}})
	})
}

// AskDeletePrefix asks for a prefix whose keys to delete.
func (a *Actions) AskDeletePrefix(suggested string) {
	var field *bytesField
	dialog := &kit.Dialog{Title: "Delete by prefix", Width: 40}
	submit := func() {
		if prefix, err := field.value(); err != nil {
			dialog.Fail(workbench.Message(err))
		} else {
			a.deleteKeys(providers.Selection{Prefix: prefix}, dialog)
		}
	}
	field = newBytesField(suggested, submit)
	dialog.Focus, field.box.OnChanged = field.box, dialog.Edited
	dialog.Body = container.NewVBox(kit.Pad(4, 2, kit.Form(submit, kit.NewField("Prefix", field.root))),
		kit.Note("The prefix is literal text. You see the count and a sample before anything is deleted."))
	dialog.Buttons = []*kit.Button{kit.NewPrimary("Count keys…", nil, submit)}
	a.env.Dialogs.Show(dialog)
}

// DeletePrefix deletes the keys under a prefix.
func (a *Actions) DeletePrefix(prefix string) { a.deleteKeys(providers.Selection{Prefix: prefix}, nil) }

func (a *Actions) deleteKeys(selection providers.Selection, from *kit.Dialog) {
	work := func(job *jobs.Job, ask workbench.Asker) (string, error) {
		result, err := a.env.Conn.Delete(job, selection, workbench.BulkRequest{Ask: ask, Progress: job.Report})
		return workbench.Summary("Deleted", result), err
	}
	a.start(write{label: "Going through " + workbench.Describe(selection), from: from, work: work})
}
