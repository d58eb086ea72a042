package history

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/explorer/view"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/grid"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
	"keyplan/ui/viewer"
)

// changedKeys shows the keys of one change, and what it did to the selected one.
type changedKeys struct {
	root *fyne.Container
	env  *pane.Env
	slot jobs.Slot

	change workbench.Change
	// document is nil until the keys have been read.
	document *workbench.Document

	heading, caption    *kit.Line
	filter              *kit.Entry
	more, chosen, whole *kit.Button
	buttons             *fyne.Container
	grid                *grid.View
	diff                *viewer.Text
}

func newChangedKeys(env *pane.Env, restore func(workbench.UndoRequest)) *changedKeys {
	k := &changedKeys{
		env: env, grid: grid.New(env), diff: viewer.NewText(env.Jobs), filter: kit.NewSearch("Filter these keys…"),
		heading: kit.NewLine("", kit.Bold, kit.Ink), caption: kit.NewName("", kit.Caption, kit.Muted),
	}
	restoreChosen := func() { restore(workbench.UndoRequest{ID: k.change.ID, Keys: k.selected()}) }
	k.more, k.chosen = kit.Hidden(kit.NewQuiet("Load more", nil, k.loadMore)), kit.NewButton("", nil, restoreChosen)
	restoreAll := func() { restore(workbench.UndoRequest{ID: k.change.ID}) }
	k.whole = kit.NewPrimary("Undo change", theme.ContentUndoIcon(), restoreAll)
	k.filter.OnChanged, k.grid.Spell = k.grid.Filter, contrast
	k.grid.Rows.Multiple, k.grid.Rows.OnSelection, k.grid.OnSelect = true, k.refreshButtons, k.selectionChanged
	k.grid.Menu = func() []*fyne.MenuItem {
		item := &fyne.MenuItem{Label: k.chosen.Text, Disabled: k.chosen.Disabled(), Action: restoreChosen}
		return []*fyne.MenuItem{item, fyne.NewMenuItemSeparator()}
	}
	k.buttons = kit.Beside(k.heading, k.more, kit.Sized(13, 0, k.filter), k.chosen, k.whole)
	split := kit.NewSplit(k.grid.Rows, kit.Frame(k.caption, k.diff.Rows, nil), 0.62)
	k.root = kit.Frame(kit.Column(kit.Pad(6, 6, k.buttons), kit.Rule()), container.NewStack(split.Container), nil)
	return k
}

// contrast writes a value from where the other starts to differ, as its column has room for little.
func contrast(shown *explorer.Grid, row, column int) (string, bool) {
	const maxBytes = 4 << 10 // it runs on the UI goroutine
	before, after := shown.Cell(row, 1), shown.Cell(row, 2)
	known := func(cell providers.Cell) bool {
		return cell.Kind != providers.KindNull && cell.Kind != providers.KindError && len(cell.Text) <= maxBytes
	}
	if column == 0 || !known(before) || !known(after) {
		return "", false
	}
	old, next := explorer.NarrowContrast(before, after)
	return []string{old, next}[column-1], true
}

// show reads a change's keys, unless they are in view already.
func (k *changedKeys) show(change workbench.Change) {
	if change.ID == k.change.ID {
		return
	}
	k.close()
	k.change = change
	k.filter.SetText("")
	k.grid.Reset(nil, 0)
	document := k.env.Conn.ChangeDocument(change)
	k.read(func(job *jobs.Job) (*workbench.Document, error) { return document.Load(job, nil) })
}

// close lets go of the change's file.
func (k *changedKeys) close() {
	k.slot.Drop()
	if k.document != nil {
		k.env.Jobs.Go(k.document.Close)
	}
	k.change, k.document = workbench.Change{}, nil
}

func (k *changedKeys) loadMore() {
	// The job owns the open file until it is done.
	document := k.document.Arranged(k.grid.Shown())
	k.document = nil
	k.refreshButtons()
	k.read(func(job *jobs.Job) (*workbench.Document, error) {
		return document.More(job, 4*len(document.Grid.Source.Rows), job.Report)
	})
}

func (k *changedKeys) read(work func(*jobs.Job) (*workbench.Document, error)) {
	jobs.Start(k.env.Jobs, &k.slot, "Reading the change", work, func(document *workbench.Document, err error) {
		k.document = document
		if document != nil && document.Grid != nil {
			k.grid.Update(document.Grid)
		}
		if err != nil {
			k.env.Fail(nil, err)
		}
	})
}

func (k *changedKeys) selected() (names []string) {
	for _, row := range k.grid.Rows.Selection() {
		names = append(names, k.grid.Shown().Row(row)[0].Text)
	}
	return names
}

func (k *changedKeys) selectionChanged() {
	k.refreshButtons()
	row := k.grid.Row()
	if row == nil {
		k.caption.Set("")
		k.diff.ShowPlain("")
		return
	}
	before, after, fate := row[1], row[2], "changed"
	switch {
	case after.Kind == providers.KindError:
		fate, after = "held this before", before
	case before.Kind == providers.KindNull:
		fate = "was added"
	case after.Kind == providers.KindNull:
		fate = "was deleted"
	}
	k.caption.Set(explorer.Label(row[0].Text) + " " + fate)
	k.diff.Show(func(width int) *view.Document { return view.Diff(before.Text, after.Text, width) })
}

func (k *changedKeys) refreshButtons() {
	shown, selected := k.grid.Shown(), len(k.grid.Rows.Selection())
	more := shown != nil && shown.Source.Next != nil
	heading := explorer.Keys(k.change.Keys)
	if more {
		heading = explorer.Number(int64(len(shown.Source.Rows))) + " of " + heading + " listed"
	}
	k.heading.Set(heading)
	kit.SetVisible(k.more, more && k.document != nil)
	k.chosen.SetText("Restore this key")
	if selected > 1 {
		k.chosen.SetText("Restore " + explorer.Keys(int64(selected)))
	}
	writable := !k.env.Conn.Marks().ReadOnly
	k.chosen.SetEnabled(writable && selected > 0)
	k.whole.SetEnabled(writable)
	kit.Relayout(k.buttons)
}
