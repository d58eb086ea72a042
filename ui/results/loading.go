package results

import (
	"cmp"
	"time"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/editor"
	"keyplan/ui/jobs"
)

// Open loads a document and shows it, in place of another.
func (v *View) Open(wanted *workbench.Document) {
	v.live.set(false)
	v.load(wanted, 0, replaced)
}

// Show shows a document that is loaded, with a failure or findings above it.
func (v *View) Show(document *workbench.Document, failure error, findings ...editor.Finding) {
	v.loading.Drop()
	v.live.set(false)
	v.wanted = document
	v.set(document, failure, replaced)
	v.findings.Set(findings)
	v.loaded()
}

// narrow shows the same document with another sort or other filters, after a pause for typing.
func (v *View) narrow(table explorer.KeyTable, pause time.Duration) {
	if v.replacing {
		return
	}
	v.keep()
	v.load(v.doc.Narrowed(table), pause, narrowed)
}

func (v *View) load(wanted *workbench.Document, pause time.Duration, how arrival) {
	v.wanted, v.outdated, v.replacing = wanted, false, how == replaced
	load := func(job *jobs.Job) (*workbench.Document, error) {
		if err := job.Settle(pause); err != nil {
			return nil, err
		}
		return wanted.Load(job, job.Report)
	}
	jobs.Start(v.env.Jobs, &v.loading, "Reading", load, func(loaded *workbench.Document, err error) {
		v.set(cmp.Or(loaded, wanted), err, how)
		if err == nil {
			v.host.Answered()
		}
		v.loaded()
	})
}

// loaded goes on with what waited for a reading to end.
func (v *View) loaded() {
	if v.outdated && v.inView {
		v.reread()
	} else {
		v.fill()
	}
	v.live.next(v.doc.Elapsed)
}

// Reload reads what is in view again, where that is harmless. Out of sight it waits for [View.Enter].
func (v *View) Reload() {
	if v.wanted.Live {
		v.reread()
	}
}

// Refresh reads all the rows that are loaded again, as the user asks.
func (v *View) Refresh() {
	v.links.forget()
	v.readAgain("Reading", func(job *jobs.Job, shown *workbench.Document) (*workbench.Document, error) {
		return shown.Load(job, job.Report)
	})
}

// rowsAround is how many rows beyond those in view a reading keeps up to date.
const rowsAround = 100

func (v *View) reread() {
	from, to := v.first-rowsAround, v.last+rowsAround
	if selected := v.grid.Rows.Selection(); len(selected) > 1 && v.doc.Value == nil {
		to = max(to, selected[len(selected)-1]+1)
	}
	label := "Reading"
	if v.live.on && v.doc.Elapsed < livePause {
		label = "" // or Esc would stop one reading of many, and the status bar would blink
	}
	v.readAgain(label, func(job *jobs.Job, shown *workbench.Document) (*workbench.Document, error) {
		return shown.Refresh(job, from, to)
	})
	v.freshFrom, v.freshTo = from, to
}

// newer is a document that was read again, and how it differs.
type newer struct {
	*workbench.Document
	changes explorer.Changes
	differs bool
}

func (v *View) readAgain(label string, read func(*jobs.Job, *workbench.Document) (*workbench.Document, error)) {
	v.outdated = v.loading.Busy() || !v.inView
	if v.outdated || !v.doc.Rereadable() {
		return
	}
	shown := v.Document()
	jobs.Start(v.env.Jobs, &v.loading, label, func(job *jobs.Job) (next newer, err error) {
		next.Document, err = read(job, shown)
		if err == nil && next.Grid != nil && shown.Grid != nil {
			next.changes, next.differs = next.Grid.ChangesFrom(shown.Grid)
		}
		return next, err
	}, func(next newer, err error) {
		if err != nil {
			v.failedAgain(next.Document, err)
			return
		}
		if next.differs || !v.live.on {
			v.grid.Changes = next.changes
		}
		if next.differs && v.live.on {
			v.live.changedAt = time.Now()
		}
		v.set(next.Document, nil, renewed)
		v.host.Answered()
		v.loaded()
	})
}

// failedAgain keeps the rows that are shown, and says that they may be old.
func (v *View) failedAgain(partial *workbench.Document, err error) {
	v.env.Jobs.Go(partial.Close)
	if providers.CodeOf(err) == providers.CodeStopped {
		v.live.set(false)
	}
	message := workbench.Message(err)
	if v.source() != nil {
		message += " This is how it was at " + v.readAt.Format(time.TimeOnly) + "."
	}
	v.problem.Set(message)
	v.layOut()
	v.live.next(livePause)
}

// Enter is called when the view comes into sight. It catches up on what it missed.
func (v *View) Enter() {
	v.inView = true
	v.header.show()
	v.selectionChanged() // only now is its width known
	if v.outdated || v.live.on {
		v.reread()
	} else {
		v.fill()
	}
}

// Leave is called when the view goes out of sight.
func (v *View) Leave() {
	v.inView = false
	v.live.waiting.Drop()
	v.header.counting.Drop()
}

// Close stops the view's work, and releases what it holds.
func (v *View) Close() {
	v.filters.counting.Drop()
	v.Show(v.env.Conn.RowsDocument("", nil), nil)
}

// Bookmark returns the document without its rows, to open it again. It is nil if that would not be harmless.
func (v *View) Bookmark() *workbench.Document {
	switch {
	case !v.wanted.Rereadable():
		return nil
	case v.wanted.Value != nil:
		return v.env.Conn.KeyDocument(v.wanted.Value.Name)
	}
	return v.wanted.Arranged(nil)
}

// cameIntoView is told which rows are painted.
func (v *View) cameIntoView(first, last int) {
	if v.arriving {
		return
	}
	v.first, v.last = first, last
	v.links.find(first, last)
	if v.doc.Patched && (first < v.freshFrom || last > v.freshTo) && !v.loading.Busy() {
		v.reread()
	}
	v.fill()
}

// fill loads the next page while a query has not given a page's worth, or as the end comes into view.
// A listing in small steps waits to be asked, as it may scan much to find little.
func (v *View) fill() {
	shown := v.grid.Shown()
	if shown == nil || shown.Source.Next == nil || v.problem.Text() != "" || v.doc.IsText() || !v.inView {
		return
	}
	rows := len(shown.Source.Rows)
	nearEnd := v.last+rowsAround > rows && shown.Arrangement == explorer.Arrangement{}
	if (v.doc.IsQuery() && rows < providers.PageRows) || (nearEnd && rows > 2*rowsAround) {
		v.loadMore(0)
	}
}

// loadMore loads pages until there are that many rows, and at least one more than now.
func (v *View) loadMore(rows int) {
	if v.loading.Busy() {
		return
	}
	shown := v.Document()
	load := func(job *jobs.Job) (*workbench.Document, error) { return shown.More(job, rows, job.Report) }
	jobs.Start(v.env.Jobs, &v.loading, "Reading", load, func(longer *workbench.Document, err error) {
		v.problem.Set("")
		if err != nil {
			v.problem.Set(workbench.Message(err))
		}
		if longer != nil {
			v.grid.Update(longer.Grid)
		}
		v.layOut()
		v.loaded()
	})
}
