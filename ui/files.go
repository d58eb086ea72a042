package ui

import (
	"path/filepath"
	"strings"

	"keyplan/assets"
	"keyplan/explorer"
	"keyplan/internal/desktop"
	"keyplan/internal/workbench"
	"keyplan/ui/dialogs"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

func (a *App) askOpenFile() {
	a.env.AskOpenPath("Open a database file", "Open", nil, func(dialog *kit.Dialog, path string) {
		a.open(dialogs.Opening{From: dialog, Target: func() (workbench.Target, error) { return a.bench.Resolve(path) }}, nil)
	})
}

// openNew opens a database file that was just made.
func (a *App) openNew(path, summary string) {
	a.openAll(desktop.Request{Targets: []string{path}}, func() { a.say(summary) })
}

func (a *App) askNewDatabase() {
	a.env.AskSavePath(pane.Save{
		Title: "New database", Suggested: "new" + filepath.Ext(assets.SampleName), Open: a.openNew,
		Work: func(_ *jobs.Job, path string) (string, error) {
			return "Made an empty database.", a.bench.NewDatabase(path)
		},
	})
}

func (a *App) askCompact(env *pane.Env) {
	suggested := besideFile(env.Conn.Target.Config.Path, "-compacted")
	if env.Conn.Target.Sample {
		suggested = filepath.Base(suggested) // the sample's own folder goes with its tab
	}
	env.AskSavePath(pane.Save{
		Title: "Save compacted copy", Suggested: suggested, Open: a.openNew,
		About: "Saves the live keys and the catalog, without earlier values, as a new file. This file is not changed.",
		Work: func(job *jobs.Job, path string) (string, error) {
			return "Saved a compacted copy as", env.Conn.SaveCompacted(job, path)
		},
	})
}

func (a *App) offerSalvage(path string, cause error) {
	save := pane.Save{
		Title: "Save the readable part", Suggested: besideFile(path, "-salvaged"), Open: a.openNew,
		Work: func(job *jobs.Job, to string) (string, error) {
			keys, err := a.bench.Salvage(job, path, to)
			return "Saved " + explorer.Keys(int64(keys)) + ".", err
		},
	}
	dialog := &kit.Dialog{Title: "This file is damaged", Width: 40, Body: kit.Paragraph(workbench.Message(cause))}
	dialog.Buttons = []*kit.Button{kit.NewPrimary(save.Title+"…", nil, dialog.Closing(func() { a.env.AskSavePath(save) }))}
	a.env.Dialogs.Show(dialog)
}

// besideFile returns a path next to a file, with a suffix before its extension.
func besideFile(path, suffix string) string {
	extension := filepath.Ext(path)
	return strings.TrimSuffix(path, extension) + suffix + extension
}
