package ui

import (
	"slices"

	"fyne.io/fyne/v2/container"

	"keyplan/explorer"
	"keyplan/explorer/view"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// maxVersions is how many of a key's writes the window shows.
const maxVersions = 10_000

// showVersions shows every earlier value of a key, each against the one before it.
func (t *tab) showVersions(name string) {
	jobs.Start(t.jobs, new(jobs.Slot), "Reading the log", func(job *jobs.Job) ([]providers.Version, error) {
		return t.conn.Versions(job, name, maxVersions)
	}, func(versions []providers.Version, err error) {
		switch {
		case err != nil:
			t.app.failIn(nil, err)
		case len(versions) == 0:
			t.say("The log holds no write to " + shortName(name) + ".")
		default:
			t.showVersionDialog(name, versions)
		}
	})
}

func (t *tab) showVersionDialog(name string, versions []providers.Version) {
	table := explorer.VersionTable(versions)
	grid, text := newGridView(t), newTextView(t.jobs)
	// The grid may be sorted, so a row is found again by its cells.
	selected := func() int {
		row := grid.row()
		return slices.IndexFunc(table.Rows, func(other []providers.Cell) bool { return row != nil && &other[0] == &row[0] })
	}
	about := "In commit order. Restore writes the selected value as a new commit."
	if versions[0].Earlier > 0 {
		about = "The latest " + explorer.Number(int64(len(versions))) + " writes; keyplan versions lists them all. " + about
	}
	dialog := &kit.Dialog{Title: "History of " + shortName(name), Width: 70, Dismiss: "Close", Focus: grid.rows}
	restore := kit.NewPrimary("Restore…", nil, func() {
		t.writeIntent(providers.Intent{Op: providers.OpSet, Key: name, Values: []string{versions[selected()].Value}}, dialog)
	})
	sides := kit.NewTabs(func(int) { grid.changed() }, "Change", "Whole value")
	beyond := kit.NewLine("", kit.Caption, kit.Amber)
	grid.onSelect = func() {
		at, before := selected(), ""
		if at > 0 {
			before = versions[at-1].Value
		}
		version, whole := versions[at], sides.Selected() == 1
		if beyond.Set(""); max(len(before), len(version.Value)) > maxCellBytes {
			beyond.Set("Only the first " + explorer.Size(maxCellBytes) + " is shown and compared.")
		}
		restore.SetEnabled(!version.Deleted)
		text.show(func(width int) *view.Document {
			if whole {
				return view.Auto(texts.Head(version.Value, maxCellBytes), width)
			}
			return view.Diff(texts.Head(before, maxCellBytes), texts.Head(version.Value, maxCellBytes), width)
		}, true)
	}
	grid.showTable(table)
	dialog.Body = kit.Frame(note(about), kit.Sized(0, 24, container.NewHSplit(grid.rows, kit.Frame(sides, text.rows, beyond))), nil)
	dialog.Buttons = []*kit.Button{restore}
	t.app.dialogs.Show(dialog)
	grid.rows.Select(len(versions) - 1)
}
