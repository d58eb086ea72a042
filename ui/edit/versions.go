package edit

import (
	"slices"

	"keyplan/explorer"
	"keyplan/explorer/view"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/ui/grid"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
	"keyplan/ui/viewer"
)

// maxVersions is how many of a key's writes the window shows.
const maxVersions = 10_000

// ShowVersions shows every earlier value of a key, each against the one before it.
func (a *Actions) ShowVersions(name string) {
	pane.Load(a.env, &a.opening, "Reading the log", func(job *jobs.Job) ([]providers.Version, error) {
		return a.env.Conn.Versions(job, name, maxVersions)
	}, func(versions []providers.Version) {
		if len(versions) == 0 {
			a.env.Say("The log holds no write to " + shortName(name) + ".")
		} else {
			a.showVersions(name, versions)
		}
	})
}

func (a *Actions) showVersions(name string, versions []providers.Version) {
	const limit = providers.MaxValueBytes
	table, list, text := explorer.VersionTable(versions), grid.New(a.env), viewer.NewText(a.env.Jobs)
	// The grid may be sorted, so a row is found again by its cells.
	selected := func() int {
		row := list.Row()
		return slices.IndexFunc(table.Rows, func(other []providers.Cell) bool { return row != nil && &other[0] == &row[0] })
	}
	about := "In commit order. Restore writes the selected value as a new commit."
	if versions[0].Earlier > 0 {
		about = "The latest " + explorer.Number(int64(len(versions))) + " writes; keyplan versions lists them all. " + about
	}
	dialog := &kit.Dialog{Title: "History of " + shortName(name), Width: 70, Dismiss: "Close", Focus: list.Rows}
	restore := kit.NewPrimary("Restore…", nil, func() {
		a.writeIntent(providers.Intent{Op: providers.OpSet, Key: name, Values: []string{versions[selected()].Value}}, dialog)
	})
	sides := kit.NewTabs(func(int) { list.OnSelect() }, "Change", "Whole value")
	cutOff := kit.NewLine("", kit.Caption, kit.Amber)
	list.OnSelect = func() {
		at, before := selected(), ""
		if at > 0 {
			before = versions[at-1].Value
		}
		version, whole := versions[at], sides.Selected() == 1
		cutOff.Set("")
		if max(len(before), len(version.Value)) > limit {
			cutOff.Set("Only the first " + explorer.Size(limit) + " is shown and compared.")
		}
		restore.SetEnabled(!version.Deleted)
		text.Show(func(width int) *view.Document {
			if whole {
				return view.Auto(texts.Head(version.Value, limit), width)
			}
			return view.Diff(texts.Head(before, limit), texts.Head(version.Value, limit), width)
		})
	}
	list.ShowTable(table)
	both := kit.NewSplit(list.Rows, kit.Frame(sides, text.Rows, cutOff), 0.5).Container
	dialog.Body, dialog.Buttons = kit.Frame(kit.Note(about), kit.Sized(0, 24, both), nil), []*kit.Button{restore}
	a.env.Dialogs.Show(dialog)
	list.Rows.Select(len(versions) - 1)
}
