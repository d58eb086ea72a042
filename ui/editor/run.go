package editor

import (
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// Runner runs the statements of one tab's editors, one at a time.
type Runner struct {
	host Host
	env  *pane.Env
	slot jobs.Slot
}

// NewRunner returns the runner of a tab.
func NewRunner(host Host, env *pane.Env) *Runner { return &Runner{host: host, env: env} }

// Working reports whether a statement is running, and not just waiting at the gate.
func (r *Runner) Working() bool { return r.slot.Working() }

// RunButton returns the button that does what Run's shortcut does.
func (e *Editor) RunButton() *kit.Button {
	return kit.NewPrimary("Run   "+kit.RunKeys.String(), theme.MediaPlayIcon(), e.Run)
}

// Run runs the selection, or else the block at the cursor.
func (e *Editor) Run() {
	if e.Answers == nil || !e.Answers(e.Text()) {
		e.run(e.atCursor())
	}
}

// RunText runs a statement as if it had been selected.
func (e *Editor) RunText(text string) { e.run(func() input { return input{text: text} }) }

// RunAll runs every statement of the selection, or else of the text.
func (e *Editor) RunAll() { e.runBatch(e.everything()) }

func (e *Editor) request(job *jobs.Job) workbench.RunRequest {
	return workbench.RunRequest{Lane: e.lane, Drafted: e.Drafted, Ask: e.env.Asker(job), Progress: job.Report}
}

func (e *Editor) run(take func() input) {
	if e.env.Refuses(&e.runner.slot) {
		return
	}
	var taken input
	jobs.Start(e.env.Jobs, &e.runner.slot, "Running", func(job *jobs.Job) (*workbench.Outcome, error) {
		taken = take()
		return e.env.Conn.Run(job, taken.buffer(), e.request(job))
	}, func(outcome *workbench.Outcome, err error) {
		if outcome == nil || pane.Declined(err) {
			e.env.Say(workbench.Message(err))
			return
		}
		var findings []Finding
		if outcome.Statement.Problem == nil && len(outcome.Findings) > 0 {
			// They stand beside the result that they explain, and once is enough.
			findings, e.explained = e.withRemedies(reviewed{input: taken, Review: outcome.Review}), taken.text
			e.Findings.Set(nil)
		}
		if !outcome.Statement.ReadOnly {
			e.runner.host.Reload()
		}
		e.OnResult(e.env.Conn.OutcomeDocument(outcome, e.lane), err, findings...)
		message := ""
		if err == nil {
			message = explorer.Outcome(outcome.Result) + ", " + explorer.Elapsed(outcome.Elapsed)
			if outcome.Rest > 0 {
				message += ". " + outcome.Remainder()
			} else if taken.to > 0 {
				message += ". Only the marked block ran."
			}
		}
		e.ran(message, taken.text, err == nil && outcome.Rest == 0)
	})
}

func (e *Editor) runBatch(take func() input) {
	if e.env.Refuses(&e.runner.slot) {
		return
	}
	var taken input
	jobs.Start(e.env.Jobs, &e.runner.slot, "Running all", func(job *jobs.Job) (*workbench.Batch, error) {
		taken = take()
		return e.env.Conn.RunAll(job, taken.buffer(), e.request(job), job.Report)
	}, func(batch *workbench.Batch, err error) {
		if batch == nil || pane.Declined(err) {
			e.env.Say(workbench.Message(err))
			return
		}
		e.runner.host.Reload()
		e.OnResult(e.env.Conn.RowsDocument("Run All", batch.Report), err)
		message := ""
		if err == nil {
			message = batch.Summary() + " " + explorer.Elapsed(batch.Elapsed)
		}
		e.ran(message, taken.text, false)
	})
}

func (e *Editor) ran(message, text string, complete bool) {
	e.env.Say(message)
	e.checked = "" // the run may have changed what the names stand for
	e.check()
	if e.OnRan != nil {
		e.OnRan(text, complete)
	}
	e.runner.host.TextChanged()
}
