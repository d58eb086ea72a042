package compare

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// copyOptions are the choices of a copy.
type copyOptions struct{ replace, revive *kit.Check }

// newCopyOptions offers to revive keys only if they may come from a snapshot.
func newCopyOptions(fromSnapshot bool) copyOptions {
	o := copyOptions{
		replace: kit.NewCheck("Replace keys that exist", false),
		revive:  kit.NewCheck("Give expired keys the time that they had left", false),
	}
	kit.SetVisible(o.revive, fromSnapshot)
	return o
}

func (o copyOptions) request(from *workbench.Source) workbench.CopyRequest {
	return workbench.CopyRequest{Replace: o.replace.Checked, Revive: o.revive.Checked && from.IsSnapshot()}
}

// copyBar has the buttons below a comparison.
type copyBar struct {
	root, buttons       *fyne.Container
	options             copyOptions
	all, undo, toA, toB *kit.Button
}

func newCopyBar(v *View) *copyBar {
	bar := &copyBar{
		options: newCopyOptions(v.a.IsSnapshot() || v.b.IsSnapshot()),
		all: kit.NewButton("Select all", nil, func() {
			v.keyList.SelectAll()
			v.Focus()
		}),
		undo: kit.Hidden(kit.NewQuiet("Undo the copy", theme.ContentUndoIcon(), nil)),
		toB:  kit.NewPrimary("", nil, func() { v.copy(v.a, v.b, workbench.OnlyB) }),
	}
	newButton := kit.NewButton
	if !v.b.Writable() {
		newButton = kit.NewPrimary
	}
	bar.toA = newButton("", nil, func() { v.copy(v.b, v.a, workbench.OnlyA) })
	kit.SetVisible(bar.toA, v.a.Writable())
	kit.SetVisible(bar.toB, v.b.Writable())
	bar.buttons = container.NewHBox(bar.toA, bar.toB)
	bar.root = kit.Column(kit.Rule(), kit.Pad(4, 8, kit.Column(
		container.NewHBox(bar.options.replace, bar.options.revive),
		container.NewBorder(nil, nil, container.NewHBox(bar.all, bar.undo), bar.buttons))))
	kit.SetVisible(bar.root, v.a.Writable() || v.b.Writable())
	return bar
}

// copyable returns the selected keys that a source has. lacking is the state of those that it has not.
func (v *View) copyable(lacking workbench.DiffState) []string {
	return v.chosen(func(row *workbench.Difference) bool { return row.State != lacking })
}

func (v *View) refreshBar() {
	label := func(button *kit.Button, to *workbench.Source, lacking workbench.DiffState) {
		keys := int64(len(v.copyable(lacking)))
		if keys == 0 {
			button.SetText("Copy to " + short(to))
		} else {
			button.SetText("Copy " + explorer.Keys(keys) + " to " + short(to))
		}
		button.SetEnabled(keys > 0)
	}
	label(v.bar.toA, v.a, workbench.OnlyA)
	label(v.bar.toB, v.b, workbench.OnlyB)
	v.bar.all.SetEnabled(len(v.rows) > 0)
	v.bar.root.Refresh()
}

func (v *View) copy(from, to *workbench.Source, lacking workbench.DiffState) {
	request := v.bar.options.request(from)
	request.Selection.Keys = v.copyable(lacking)
	v.write("Copying", "Copied", to, func(job *jobs.Job) (workbench.BulkResult, error) {
		request.Ask, request.Progress = v.env.Asker(job), job.Report
		result, err := from.CopyTo(job, to, request)
		if result.Change != "" {
			job.Post(func() { v.offerUndo(to, result.Change) })
		}
		if result.Skipped > 0 && !request.Replace {
			result.Notes = append(result.Notes, "Tick Replace to overwrite.")
		}
		return result.BulkResult, err
	})
}

func (v *View) offerUndo(to *workbench.Source, change string) {
	v.bar.undo.Show()
	v.bar.undo.OnTapped = func() {
		v.write("Undoing", "Restored", to, func(job *jobs.Job) (workbench.BulkResult, error) {
			result, err := to.Conn.Undo(job, workbench.UndoRequest{ID: change, Ask: v.env.Asker(job)})
			if err == nil {
				job.Post(v.bar.undo.Hide)
			}
			return result, err
		})
	}
}

// write changes one side, and compares again.
func (v *View) write(label, past string, to *workbench.Source, work func(*jobs.Job) (workbench.BulkResult, error)) {
	if v.env.Refuses(&v.writing) || !v.reachesBoth() {
		return
	}
	jobs.Start(v.env.Jobs, &v.writing, label, work, func(result workbench.BulkResult, err error) {
		summary := workbench.Summary(past, result)
		if result.Done+result.Unsure > 0 {
			v.host.Changed(to.Conn, summary)
			v.Compare()
		}
		if err != nil {
			v.env.Fail(nil, err)
		} else {
			v.env.Say(summary)
		}
	})
}

// AskCopy asks where to copy keys.
func AskCopy(env *pane.Env, from *workbench.Source, ask Ask, then func(*workbench.Source, workbench.CopyRequest)) {
	options := newCopyOptions(from.IsSnapshot())
	ask.show(env, "Copy to", "Copy", container.NewVBox(options.replace, options.revive),
		func(other *workbench.Source, keys providers.Selection) {
			request := options.request(from)
			request.Selection = keys
			then(other, request)
		})
}
