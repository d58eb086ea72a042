package ui

import (
	"context"
	"slices"
	"time"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
)

// Bounds of what the window loads of one result. Saving has none.
const (
	maxLoadedRows  = 1_000_000
	maxLoadedBytes = 256 << 20
)

func (r *results) reader(lane workbench.Lane, statement providers.Statement) func(context.Context, int) (*providers.Result, error) {
	return func(ctx context.Context, maxCellBytes int) (*providers.Result, error) {
		return r.tab.conn.Look(ctx, lane, statement, maxCellBytes)
	}
}

// showGroup shows a group's statement and its result. It leaves the editors alone.
func (r *results) showGroup(group *inventory.Group) {
	statement, err := r.tab.compose(explorer.Browse(group))
	if err != nil {
		r.showRows(group.Name, nil, err)
		return
	}
	r.open(content{title: statement.Redacted, read: r.reader(workbench.Shared, statement), live: true})
}

func (r *results) showDeleted() {
	r.open(content{title: "Deleted keys: open one to see its history", live: true, deleted: true, read: func(ctx context.Context, _ int) (*providers.Result, error) {
		archive, err := r.tab.conn.Archive()
		if err != nil {
			return nil, err
		}
		return archive.DeletedKeys(ctx)
	}})
}

// showKey opens a key by pages, under the name of the read that fits its type.
func (r *results) showKey(name string) {
	if side := r.tab.sidebar; side.selectedRow().Kind == explorer.KeyRow && side.selectedRow().ID != name {
		side.rows.Update(len(side.shown), slices.IndexFunc(side.shown, explorer.Row{Kind: explorer.KeyRow, ID: name}.Same), 0)
	}
	r.open(content{value: &providers.Value{KeyInfo: inventory.KeyInfo{Key: inventory.Key{Name: name}}}, live: true})
}

func (r *results) open(wanted content) {
	r.tab.revealResults()
	r.tab.fold(r.tab.views.Selected() == planPage && r.tab.plan.hint.Visible())
	r.load(wanted, nil)
}

// reload reads what is shown again, where that is harmless.
func (r *results) reload() {
	if r.outdated = r.loading.Busy(); r.live && !r.outdated {
		r.load(r.content, r.grid.shown)
	}
}

// load reads content. With before, it reads as many rows as that has, arranged alike.
func (r *results) load(wanted content, before *explorer.Grid) {
	t := r.tab
	var took time.Duration
	r.quiet = false
	jobs.Start(t.jobs, &r.loading, "Reading", func(job *jobs.Job) (content, error) {
		wanted.grid = nil
		started := time.Now()
		result, err := r.fetch(job, &wanted)
		took = time.Since(started)
		if wanted.grid = r.gridOf(result); result != nil && before != nil {
			if wanted.grid, err = extend(job, wanted.grid, len(before.Source.Rows)); len(wanted.grid.Columns) == len(before.Columns) {
				wanted.grid = wanted.grid.Arranged(before.Arrangement)
			}
		}
		return wanted, err
	}, func(loaded content, err error) {
		r.set(loaded, err, before != nil)
		if source := r.source(); source != nil && !r.quiet {
			t.say(r.extent() + ", " + elapsed(took))
		}
		if err == nil && before == nil {
			t.recovered()
		}
		if r.outdated {
			r.reload()
		}
	})
}

// fetch reads the first page of some content, and for a key completes the content.
func (r *results) fetch(ctx context.Context, wanted *content) (*providers.Result, error) {
	if wanted.value == nil {
		return wanted.read(ctx, maxCellBytes)
	}
	name := wanted.value.Name
	wanted.title, wanted.read = texts.Name(name), nil
	value, err := r.tab.sidebar.store.ReadValue(ctx, name)
	if err != nil {
		return nil, err
	}
	wanted.value = value
	if statement, err := r.tab.compose(providers.Intent{Op: providers.OpRead, Key: name, Type: value.Type}); err == nil && value.Exists {
		wanted.title, wanted.read = statement.Redacted, r.reader(workbench.Shared, statement)
	}
	return value.Page, nil
}

// extend adds pages until the grid has the given number of rows, or is as large as the window takes.
func extend(job *jobs.Job, grid *explorer.Grid, rows int) (*explorer.Grid, error) {
	for bytes := 0; grid.Source.Next != nil && len(grid.Source.Rows) < rows && bytes < maxLoadedBytes; {
		page, err := grid.Source.Next(job)
		if err != nil {
			return grid, err
		}
		for _, row := range page.Rows {
			for _, cell := range row {
				bytes += len(cell.Text)
			}
		}
		grid = grid.Extended(page)
		job.Report(int64(len(grid.Source.Rows)), grid.Source.Total)
	}
	return grid, nil
}

// loadMore loads pages until there are that many rows, and at least one more than now.
func (r *results) loadMore(rows int) {
	grid := r.grid.shown
	if r.loading.Busy() {
		return
	}
	if len(grid.Source.Rows) >= maxLoadedRows || (r.showsText() && len(grid.Source.Rows)*maxCellBytes >= maxLoadedBytes/8) {
		r.tab.say("The window holds no more of this. Save it to a file to get the rest.")
		return
	}
	jobs.Start(r.tab.jobs, &r.loading, "Loading", func(job *jobs.Job) (*explorer.Grid, error) {
		longer, err := extend(job, grid.Arranged(explorer.Arrangement{}), max(rows, len(grid.Source.Rows)+1))
		return longer.Arranged(grid.Arrangement), err
	}, func(longer *explorer.Grid, err error) {
		if longer != nil {
			r.grid.update(longer)
			r.tab.say(r.extent())
		}
		if err != nil {
			r.problem.Set(workbench.Message(err))
		}
		if r.layOut(); r.outdated {
			r.reload()
		}
	})
}
