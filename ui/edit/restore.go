package edit

import (
	"strings"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/viewer"
)

// Restore undoes a change, or some of its keys, through the gate. It then lists the keys
// that have changed since, and offers to replace them. written is called after each attempt.
func (a *Actions) Restore(request workbench.UndoRequest, written func()) {
	a.start(write{label: "Undoing", work: func(job *jobs.Job, ask workbench.Asker) (string, error) {
		attempt := request
		attempt.Ask, attempt.Progress = ask, job.Report
		result, err := a.env.Conn.Undo(job, attempt)
		job.Post(func() {
			written()
			if err == nil && result.Conflicts > 0 {
				a.offerReplace(request, result, written)
			}
		})
		return workbench.Summary("Restored", result), err
	}})
}

func (a *Actions) offerReplace(request workbench.UndoRequest, result workbench.BulkResult, written func()) {
	var names []string
	for _, name := range result.Conflicting {
		names = append(names, explorer.Label(name))
	}
	if rest := result.Conflicts - int64(len(names)); rest > 0 {
		names = append(names, "… and "+explorer.Number(rest)+" more")
	}
	list := viewer.NewText(a.env.Jobs)
	list.ShowPlain(strings.Join(names, "\n"))
	about := kit.Paragraph("Restored " + explorer.Keys(result.Done) + ". These were written again after that change, " +
		"so they were left alone. Replacing puts their earlier values over what they hold now.")
	dialog := &kit.Dialog{
		Title: explorer.Count(result.Conflicts, "key has", "keys have") + " changed since", Width: 44, Dismiss: "Leave them",
		Body: kit.Column(about, kit.Pad(4, 4, kit.Card(kit.Sized(0, 1.42*float32(min(len(names), 10)), list.Rows)))),
	}
	request.Replace = true
	dialog.Buttons = []*kit.Button{kit.NewDanger("Replace…", dialog.Closing(func() { a.Restore(request, written) }))}
	a.env.Dialogs.Show(dialog)
}
