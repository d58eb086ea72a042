package results

import (
	"cmp"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/ui/jobs"
)

// Open loads a document and shows it. One that has rows already keeps the user's place.
func (v *View) Open(wanted *workbench.Document) {
	again := wanted.Grid != nil
	v.quiet = false
	load := func(job *jobs.Job) (*workbench.Document, error) { return wanted.Load(job, job.Report) }
	jobs.Start(v.env.Jobs, &v.loading, "Reading", load, func(loaded *workbench.Document, err error) {
		v.set(cmp.Or(loaded, wanted.Arranged(nil)), err, again)
		if v.source() != nil && !v.quiet {
			v.env.Say(v.extent() + ", " + explorer.Elapsed(v.doc.Elapsed))
		}
		if err == nil && !again {
			v.host.Answered()
		}
		if v.outdated {
			v.Reload()
		}
	})
}

// Reload reads what is shown again, where that is harmless.
func (v *View) Reload() {
	v.outdated = v.loading.Busy()
	if v.doc.Live && !v.outdated {
		v.Open(v.Document())
	}
}

// KeepQuiet keeps the reading under way out of the status bar, which tells of the write behind it.
func (v *View) KeepQuiet() { v.quiet = true }

// loadMore loads pages until there are that many rows, and at least one more than now.
func (v *View) loadMore(rows int) {
	if v.loading.Busy() {
		return
	}
	shown := v.Document()
	load := func(job *jobs.Job) (*workbench.Document, error) { return shown.More(job, rows, job.Report) }
	jobs.Start(v.env.Jobs, &v.loading, "Loading", load, func(longer *workbench.Document, err error) {
		if longer != nil {
			v.grid.Update(longer.Grid)
			v.env.Say(v.extent())
		}
		if err != nil {
			v.problem.Set(workbench.Message(err))
		}
		v.layOut()
		if v.outdated {
			v.Reload()
		}
	})
}

// extent says how much is loaded.
func (v *View) extent() string {
	if v.doc.IsText() {
		return explorer.Size(int64(len(v.viewer.Cell().Text))) + " read"
	}
	return explorer.RowsOf(v.source())
}
