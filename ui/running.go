package ui

import (
	"fmt"
	"time"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// editorInFront is the editor that Run would take, or nil.
func (t *tab) editorInFront() *editor {
	switch t.views.Selected() {
	case planPage:
		if t.plan.draftArea.Visible() {
			return t.plan.editor
		}
	case consolePage:
		return t.console.editor
	}
	t.say("There is nothing to run. Draft a statement, or type one in the console.")
	return nil
}

func (t *tab) runTyped() {
	if e := t.editorInFront(); e != nil {
		t.run(e)
	}
}

func (t *tab) runAllTyped() {
	if e := t.editorInFront(); e != nil {
		t.runAll(e)
	}
}

func (t *tab) isFree(slot *jobs.Slot) bool {
	if slot.Busy() {
		t.say("The last statement is still running. Esc stops it.")
	}
	return !slot.Busy()
}

func elapsed(d time.Duration) string {
	switch {
	case d < time.Millisecond:
		return fmt.Sprintf("%.2f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// run runs an editor's selection, or else its first block.
func (t *tab) run(e *editor) { t.runText(e, e.buffer()) }

func (t *tab) runText(e *editor, buffer string) {
	if !t.isFree(&t.running) {
		return
	}
	jobs.Start(t.jobs, &t.running, "Running", func(job *jobs.Job) (*workbench.Outcome, error) {
		return t.conn.Run(job, buffer, workbench.RunRequest{Lane: e.lane, Drafted: e.drafted, Ask: t.app.asker(job)})
	}, func(outcome *workbench.Outcome, err error) {
		defer t.refreshNotices()
		if outcome == nil || chosen(err) {
			t.say(workbench.Message(err))
			return
		}
		t.results.showOutcome(outcome, err, e)
		if err != nil {
			t.say("")
		} else {
			message := explorer.Outcome(outcome.Result) + ", " + elapsed(outcome.Elapsed)
			if outcome.Rest > 0 {
				message += ". " + outcome.Remainder()
			}
			t.say(message)
			t.recovered()
		}
		e.ran(buffer, err == nil && outcome.Rest == 0)
		if len(t.results.findings.shown) > 0 {
			// They stand beside the result that they explain, and once is enough.
			e.checking.Drop()
			e.findings.set(nil, nil)
		}
	})
}

func (t *tab) runAll(e *editor) {
	if !t.isFree(&t.running) {
		return
	}
	buffer := e.buffer()
	jobs.Start(t.jobs, &t.running, "Running all", func(job *jobs.Job) (*workbench.Batch, error) {
		return t.conn.RunAll(job, buffer, workbench.RunRequest{Lane: e.lane, Drafted: e.drafted, Ask: t.app.asker(job)}, job.Report)
	}, func(batch *workbench.Batch, err error) {
		defer t.refreshNotices()
		if batch == nil || chosen(err) {
			t.say(workbench.Message(err))
			return
		}
		t.results.showRows("Run All", batch.Report, err)
		if t.say(""); err == nil {
			t.say(batch.Summary() + " " + elapsed(batch.Elapsed))
		}
		e.ran(buffer, false)
	})
}

// write runs a write that was not typed. work returns a sentence on what it did.
// from, which may be nil, is the dialog that asked: it stays open, with what was
// typed into it, unless the write succeeds. then may be nil.
func (t *tab) write(label string, from *kit.Dialog, work func(*jobs.Job, workbench.Asker) (string, error), then func()) {
	if !t.isFree(&t.writing) {
		return
	}
	if from != nil {
		from.OnDismiss = t.writing.Stop
	}
	jobs.Start(t.jobs, &t.writing, label, func(job *jobs.Job) (string, error) { return work(job, t.app.asker(job)) }, func(summary string, err error) {
		defer t.refreshNotices()
		if err != nil {
			t.app.failIn(from, err)
			if !chosen(err) && from == nil {
				t.results.reload()
			}
			return
		}
		if from != nil {
			from.Close()
		}
		if then != nil {
			then()
		} else {
			t.results.reload()
		}
		t.say(summary)
		t.results.quiet = true
	})
}

func (t *tab) writeIntent(intent providers.Intent, from *kit.Dialog) {
	t.write("Writing", from, func(job *jobs.Job, ask workbench.Asker) (string, error) {
		return t.conn.Write(job, intent, ask)
	}, nil)
}

func (t *tab) undo() {
	what := t.conn.Undoable()
	t.write("Undoing", nil, func(job *jobs.Job, ask workbench.Asker) (string, error) {
		return "Undone: " + what, t.conn.Undo(job, ask)
	}, nil)
}
