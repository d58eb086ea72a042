package dialogs

import (
	"strconv"

	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/internal/settings"
	"keyplan/internal/workbench"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// journalDialog shows the size of the undo journal, sets its limits and empties it.
type journalDialog struct {
	env     *pane.Env
	bench   *workbench.Workbench
	changed func()
	dialog  *kit.Dialog
	slot    jobs.Slot

	days, mib *kit.Entry
	size      *kit.Line
}

// UndoSettings opens the journal's settings, and calls changed when changes may have left it.
func UndoSettings(env *pane.Env, bench *workbench.Workbench, changed func()) {
	limits := bench.Settings.Get().Journal.OrDefault()
	d := &journalDialog{
		env: env, bench: bench, changed: changed, size: kit.NewLine("", kit.Body, kit.Ink),
		days: kit.NewEntry("").With(strconv.Itoa(limits.Days)), mib: kit.NewEntry("").With(strconv.Itoa(limits.MiB)),
	}
	withUnit := func(box *kit.Entry, unit string) fyne.CanvasObject {
		box.OnSubmitted = func(string) { d.save() }
		return kit.Across(kit.Sized(7, 0, box), kit.NewLine(unit, kit.Body, kit.Muted), nil)
	}
	form := kit.Form(d.save, kit.NewField("Kept now", kit.Beside(d.size, kit.NewButton("Empty…", nil, d.askEmpty))),
		kit.NewField("Keep for", withUnit(d.days, "days")), kit.NewField("Up to", withUnit(d.mib, "MiB")))
	about := kit.Note("Before a write, Keyplan keeps what its keys held, encrypted on this computer. " +
		"Past either limit the oldest changes go, also when you lower it. A change larger than the limit cannot be undone.")
	d.dialog = &kit.Dialog{Title: "Undo settings", Width: 40, Focus: d.days, Body: kit.Column(about, kit.Pad(4, 2, form))}
	d.dialog.Buttons = []*kit.Button{kit.NewPrimary("Save", nil, d.save)}
	env.Dialogs.Show(d.dialog)
	d.measure()
}

func (d *journalDialog) measure() {
	jobs.Start(d.env.Jobs, &d.slot, "", func(*jobs.Job) (string, error) {
		changes, bytes, err := d.bench.Journal.Size()
		return explorer.Count(int64(changes), "change", "changes") + ", " + explorer.Size(bytes), err
	}, func(size string, err error) {
		d.size.Set(size)
		if err != nil {
			d.env.Fail(d.dialog, err)
		}
	})
}

func (d *journalDialog) askEmpty() {
	const loss = "No change so far, of any connection, can be undone after this. No database is touched."
	d.env.Confirm("Empty the undo journal?", loss, "Empty", func() { d.apply(d.bench.Journal.Empty, d.measure) })
}

func (d *journalDialog) save() {
	const mostDays, mostMiB = 3650, 1 << 24
	days, _ := strconv.Atoi(d.days.Trimmed())
	mib, _ := strconv.Atoi(d.mib.Trimmed())
	if days < 1 || days > mostDays || mib < 1 || mib > mostMiB {
		d.dialog.Fail("Give whole numbers: 1 to 3650 days, and 1 to 16777216 MiB.")
		return
	}
	d.apply(func() error {
		err := d.bench.Settings.Update(func(s *settings.Settings) { s.Journal = settings.Journal{Days: days, MiB: mib} })
		if err != nil {
			return err
		}
		return d.bench.Journal.Prune()
	}, d.dialog.Close)
}

func (d *journalDialog) apply(work func() error, then func()) {
	jobs.Do(d.env.Jobs, new(jobs.Slot), "", func(*jobs.Job) error { return work() }, func(err error) {
		d.changed()
		if err != nil {
			d.env.Fail(d.dialog, err)
			return
		}
		then()
	})
}
