package ui

import (
	"cmp"
	"slices"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
)

// showGroup shows a group's statement and its result. It leaves the editors alone.
func (r *results) showGroup(group *inventory.Group) { r.open(r.tab.conn.GroupDocument(group)) }

func (r *results) showDeleted() { r.open(r.tab.conn.DeletedDocument()) }

// showKey opens a key by pages, under the name of the read that fits its type.
func (r *results) showKey(name string) {
	if side := r.tab.sidebar; side.selectedRow().Kind == explorer.KeyRow && side.selectedRow().ID != name {
		side.rows.Update(len(side.shown), slices.IndexFunc(side.shown, explorer.Row{Kind: explorer.KeyRow, ID: name}.Same), 0)
	}
	r.open(r.tab.conn.KeyDocument(name))
}

func (r *results) open(wanted *workbench.Document) {
	r.tab.revealResults()
	r.tab.fold(r.tab.views.Selected() == planPage && r.tab.plan.hint.Visible())
	r.load(wanted)
}

// reload reads what is shown again, where that is harmless.
func (r *results) reload() {
	if r.outdated = r.loading.Busy(); r.doc.Live && !r.outdated {
		r.load(r.doc.Arranged(r.grid.shown))
	}
}

func (r *results) load(wanted *workbench.Document) {
	t, again := r.tab, wanted.Grid != nil
	r.quiet = false
	jobs.Start(t.jobs, &r.loading, "Reading", func(job *jobs.Job) (*workbench.Document, error) {
		return wanted.Load(job, job.Report)
	}, func(loaded *workbench.Document, err error) {
		r.set(cmp.Or(loaded, wanted.Arranged(nil)), err, again)
		if source := r.source(); source != nil && !r.quiet {
			t.say(r.extent() + ", " + elapsed(r.doc.Elapsed))
		}
		if err == nil && !again {
			t.recovered()
		}
		if r.outdated {
			r.reload()
		}
	})
}

// loadMore loads pages until there are that many rows, and at least one more than now.
func (r *results) loadMore(rows int) {
	if r.loading.Busy() {
		return
	}
	shown := r.doc.Arranged(r.grid.shown)
	jobs.Start(r.tab.jobs, &r.loading, "Loading", func(job *jobs.Job) (*workbench.Document, error) {
		return shown.More(job, rows, job.Report)
	}, func(longer *workbench.Document, err error) {
		if longer != nil {
			r.grid.update(longer.Grid)
			r.tab.say(r.extent())
		}
		if err != nil {
			r.problem.Set(workbench.Message(err))
		}
		r.layOut()
		if r.outdated {
			r.reload()
		}
	})
}
