package ui

import (
	"path/filepath"
	"slices"

	"fyne.io/fyne/v2/container"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

func (t *tab) askExport(selection providers.Selection) {
	name, what := t.conn.Target.Name, "every key"
	if len(selection.Keys) > 1 {
		what = explorer.Keys(int64(len(selection.Keys)))
	} else if len(selection.Keys) == 1 {
		name, what = selection.Keys[0], "the key "+texts.Name(selection.Keys[0])
	} else if selection.Prefix != "" {
		name, what = selection.Prefix, "every key that starts with "+texts.Name(selection.Prefix)
	}
	about := "Saves " + what + " as JSON Lines, which Import reads back exactly."
	if inv := t.conn.Inventory(); inv != nil && slices.ContainsFunc(inv.Groups, func(g inventory.Group) bool { return g.Declared }) {
		about += " The catalog's entries for them go along, and count as keys."
	}
	t.app.askSavePath(saving{title: "Export", about: about,
		suggested: fileNameOf(name, ".jsonl"), group: t.jobs,
		work: func(job *jobs.Job, path string) (string, error) {
			keys, err := t.conn.Export(job, path, selection, workbench.BulkRequest{Ask: t.app.asker(job), Progress: job.Report})
			return "Exported " + explorer.Keys(keys) + " to", err
		}})
}

func (t *tab) askImport() {
	replace := kit.NewCheck("Replace keys that exist", false)
	t.app.askOpenPath("Import", "Import", container.NewVBox(replace, note("Takes a Keyplan export, or a flat JSON object of strings. The whole file is checked before anything is written.")),
		func(dialog *kit.Dialog, path string) {
			replacing := replace.Checked
			t.write("Importing", dialog, func(job *jobs.Job, ask workbench.Asker) (string, error) {
				result, err := t.conn.Import(job, path, replacing, workbench.BulkRequest{Ask: ask, Progress: job.Report})
				return workbench.Summary("Imported", result), err
			}, nil)
		})
}

func (t *tab) askDeletePrefix() {
	var box *bytesField
	dialog := &kit.Dialog{Title: "Delete by prefix", Width: 40}
	submit := func() {
		if prefix, err := box.value(); err != nil {
			dialog.Fail(workbench.Message(err))
		} else {
			t.deletePrefix(prefix, dialog)
		}
	}
	box = newBytesField(t.sidebar.selectedPrefix(), submit)
	dialog.Focus, box.box.OnChanged = box.box, dialog.Edited
	dialog.Body = container.NewVBox(kit.Pad(4, 2, kit.Form(submit, field("Prefix", box.root))), note("The prefix is literal text. You see the count and a sample before anything is deleted."))
	dialog.Buttons = []*kit.Button{kit.NewPrimary("Count keys…", nil, submit)}
	t.app.dialogs.Show(dialog)
}

func (s *sidebar) selectedPrefix() string {
	if row := s.selectedRow(); row.Kind == explorer.FolderRow {
		return row.Group.Prefix
	}
	return ""
}

func (t *tab) deletePrefix(prefix string, from *kit.Dialog) {
	t.write("Going through "+shortName(prefix), from, func(job *jobs.Job, ask workbench.Asker) (string, error) {
		result, err := t.conn.DeletePrefix(job, prefix, workbench.BulkRequest{Ask: ask, Progress: job.Report})
		return workbench.Summary("Deleted", result), err
	}, nil)
}

func (t *tab) askCompact() {
	suggested := besideFile(t.conn.Target.Config.Path, "-compacted")
	if t.conn.Target.Sample {
		suggested = filepath.Base(suggested) // the sample's own folder goes with its tab
	}
	t.app.askSavePath(saving{title: "Save compacted copy", about: "Saves the live keys and the catalog, without earlier values, as a new file. This file is not changed.",
		suggested: suggested, group: t.jobs, opens: true,
		work: func(job *jobs.Job, path string) (string, error) {
			return "Saved a compacted copy as", t.conn.SaveCompacted(job, path)
		}})
}
