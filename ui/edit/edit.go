// Package edit has the dialogs that change or save keys without a typed statement.
// Each write passes the gate like any other.
package edit

import (
	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// Host is what editing needs of its tab.
type Host interface {
	// Open loads a document and shows it.
	Open(*workbench.Document)
	// Reload reads the open documents again.
	Reload()
	// Wrote tells the user of a write.
	Wrote(summary string)
	ToConsole(statement string)
}

// Actions are the edits of one connection.
type Actions struct {
	host Host
	env  *pane.Env
	// opening gets a value ready to be edited.
	writing, opening jobs.Slot
}

// New returns the edits of a connection.
func New(host Host, env *pane.Env) *Actions { return &Actions{host: host, env: env} }

// Working reports whether a write is running, and not just waiting at the gate.
func (a *Actions) Working() bool { return a.writing.Working() }

// writer makes a write, and returns a sentence on what it did.
type writer func(*jobs.Job, workbench.Asker) (string, error)

// write is a write to start.
type write struct {
	label string
	work  writer
	// from, if set, is the dialog that asked. It stays open, with what was typed
	// into it, unless the write succeeds.
	from *kit.Dialog
	// opens, if set, is shown afterwards.
	opens *workbench.Document
}

func (a *Actions) start(request write) {
	if a.env.Refuses(&a.writing) {
		return
	}
	if request.from != nil {
		request.from.OnDismiss = a.writing.Stop
	}
	work := func(job *jobs.Job) (string, error) { return request.work(job, a.env.Asker(job)) }
	jobs.Start(a.env.Jobs, &a.writing, request.label, work, func(summary string, err error) {
		if err != nil {
			a.env.Fail(request.from, err)
			if !pane.Declined(err) && request.from == nil {
				a.host.Reload()
			}
			return
		}
		if request.from != nil {
			request.from.Close()
		}
		a.host.Reload()
		if request.opens != nil {
			a.host.Open(request.opens)
		}
		a.host.Wrote(summary)
	})
}

func (a *Actions) editing(edit providers.Edit) writer {
	return func(job *jobs.Job, ask workbench.Asker) (string, error) { return a.env.Conn.Edit(job, edit, ask) }
}

func (a *Actions) writeIntent(intent providers.Intent, from *kit.Dialog) {
	a.start(write{label: "Writing", from: from, work: func(job *jobs.Job, ask workbench.Asker) (string, error) {
		return a.env.Conn.Write(job, intent, ask)
	}})
}

// Undoable describes the write that has just been made, if [Actions.Undo] can take it back, or is "".
func (a *Actions) Undoable() string {
	if change, ok := a.env.Conn.LatestChange(); ok {
		return workbench.Title(change)
	}
	return ""
}

// Undo takes back the latest change that has not been undone, from this or an earlier start.
func (a *Actions) Undo() { a.Restore(workbench.UndoRequest{}, func() {}) }

func shortName(name string) string { return texts.Name(explorer.Abridge(name, 60)) }
