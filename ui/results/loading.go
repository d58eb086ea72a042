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
	v.wanted, v.outdated = wanted, false
	load := func(job *jobs.Job) (*workbench.Document, error) { return wanted.Load(job, job.Report) }
	jobs.Start(v.env.Jobs, &v.loading, "Reading", load, func(loaded *workbench.Document, err error) {
		v.set(cmp.Or(loaded, wanted.Arranged(nil)), err, again)
		if v.source() != nil && !again {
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
	v.outdated = v.loading.Busy() || !v.inView
	if v.doc.Live && !v.outdated {
		v.Open(v.Document())
	}
}

// Enter is called when the view comes into sight. It catches up on what it missed.
func (v *View) Enter() {
	v.inView = true
	if v.outdated {
		v.Reload()
	}
}

// Leave is called when the view goes out of sight.
func (v *View) Leave() { v.inView = false }

// Close stops the view's work, and releases what it holds.
func (v *View) Close() { v.Show(v.env.Conn.RowsDocument("", nil), nil) }

// Bookmark returns the document without its rows, to open it again. It is nil if that would not be harmless.
func (v *View) Bookmark() *workbench.Document {
	switch {
	case !v.wanted.Live:
		return nil
	case v.wanted.Value != nil:
		return v.env.Conn.KeyDocument(v.wanted.Value.Name)
	}
	return v.wanted.Arranged(nil)
}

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
