package ui

import (
	"context"
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// Bounds of what the window loads of one result. Saving has none.
const (
	maxLoadedRows  = 1_000_000
	maxLoadedBytes = 256 << 20
)

// content is what the results pane shows.
type content struct {
	// title is the statement behind it.
	title string
	grid  *explorer.Grid
	// value is set for a key that was opened.
	value *providers.Value
	// read, if set, reads the rows again, with cells cut at the given size.
	read func(ctx context.Context, maxCellBytes int) (*providers.Result, error)
	// live says that reading again unasked is harmless.
	live bool
}

func (c content) Close() {
	if c.grid != nil {
		c.grid.Source.Close()
	}
}

// results is the pane below the plan and the console.
type results struct {
	tab  *tab
	root *fyne.Container
	content

	heading, keyFacts *kit.Line
	filter            *kit.Entry
	tools, keyTools   *fyne.Container
	keyBar, paging    *fyne.Container
	loadAll           *kit.Button
	problem           *kit.Banner
	notes             *kit.Prose
	findings          *findingList
	body              *fyne.Container
	empty, both       fyne.CanvasObject
	grid              *gridView
	viewer            *valueView

	loading, glancing, counting jobs.Slot
	// outdated says that a change came while rows were being loaded.
	outdated bool
	// quiet keeps the reading under way out of the status bar, which tells of the write behind it.
	quiet bool
}

func newResults(t *tab) *results {
	r := &results{tab: t, heading: kit.NewLine("", kit.Mono, kit.Ink), keyFacts: kit.NewLine("", kit.Body, kit.Muted), filter: kit.NewEntry("Filter rows…"),
		problem: kit.NewBanner(kit.ErrorTint, 6), notes: note(""), findings: newFindingList(), keyTools: container.NewHBox(),
		grid: newGridView(t.jobs), viewer: newValueView(t.jobs)}
	r.grid.onSelect, r.grid.menu = r.selectionChanged, r.rowMenu
	r.grid.rows.OnActivate = func(int) { r.activate() }
	r.filter.OnChanged = func(text string) {
		if shown := r.grid.shown; shown != nil && text != shown.Filter {
			r.grid.arrange(explorer.Arrangement{SortBy: shown.SortBy, Descending: shown.Descending, Filter: text})
		}
	}
	r.loadAll = kit.NewButton("All pages", nil, func() { r.loadMore(maxLoadedRows) })
	r.paging = container.NewHBox(kit.NewButton("Next page", theme.NavigateNextIcon(), func() { r.loadMore(0) }), r.loadAll)
	r.tools = kit.Hidden(container.NewHBox(kit.Sized(11, 0, r.filter), kit.NewMenuButton("Result", r.resultMenu)))
	r.keyBar = kit.Hidden(kit.Beside(r.keyFacts, r.keyTools))
	r.empty = container.NewCenter(kit.NewWord("Results appear here. Select something in the explorer, or run a statement.", kit.Body, kit.Muted))
	r.both = t.split("value", true, 0.58, r.grid.rows, container.NewStack())
	r.body = container.NewStack(r.empty)
	header := kit.Column(kit.Beside(r.heading, r.tools), r.keyBar, r.problem.Container, r.findings.root)
	r.root = kit.Frame(kit.Pad(4, 6, header), r.body, kit.Hidden(kit.Fill(kit.Surface, 0, kit.Pad(2, 6, kit.Beside(r.notes, container.NewCenter(r.paging))))))
	return r
}

// source is the result that is shown, or nil.
func (r *results) source() *providers.Result {
	if r.grid.shown == nil {
		return nil
	}
	return r.grid.shown.Source
}

func (r *results) focus() {
	r.tab.revealResults()
	switch r.body.Objects[0] {
	case r.both:
		r.tab.focus(r.grid.rows)
	case r.viewer.root:
		r.tab.focus(r.viewer.text.rows)
	}
}

// set shows new content, or a failure. With again, it is a newer state of the
// same content, and the user's place is kept.
func (r *results) set(next content, failure error, again bool) {
	if old := r.source(); old != nil && old.Release != nil {
		r.tab.app.later(old.Close)
	}
	r.content = next
	r.heading.Set(strings.Join(strings.Fields(providers.Shorten(next.title, 600)), " "))
	r.problem.Set("")
	if failure != nil {
		r.problem.Set(workbench.Message(failure))
	}
	r.findings.set(nil, nil)
	if again && next.grid != nil {
		r.grid.update(next.grid)
	} else {
		r.grid.reset(next.grid, r.firstColumn())
		r.filter.SetText("")
	}
	r.refreshKeyBar()
	r.layOut()
}

// firstColumn is the one that holds the values, where the others only name them.
func (r *results) firstColumn() int {
	if r.content.grid == nil || r.content.grid.Source.Keyed {
		return 0
	}
	return max(0, slices.IndexFunc(r.content.grid.Columns, func(name string) bool { return name == "value" || name == "fields" || name == "result" }))
}

// layOut gives a lone value the whole pane, and otherwise puts it beside the grid.
func (r *results) layOut() {
	source := r.source()
	var body fyne.CanvasObject = container.NewStack()
	switch {
	case source == nil || len(source.Columns) == 0:
	case r.showsText() || (r.value == nil && source.Lone()):
		body = r.viewer.root
		setPage(r.tab.splits["value"].Trailing.(*fyne.Container), container.NewStack())
	default:
		body = r.both
		setPage(r.tab.splits["value"].Trailing.(*fyne.Container), r.viewer.root)
	}
	if body != r.body.Objects[0] {
		r.viewer.root.Move(fyne.Position{})
		setPage(r.body, body)
	}
	kit.SetVisible(r.tools, source != nil)
	kit.SetVisible(r.tools.Objects[0], body == r.both)
	r.refreshFooter()
	r.tab.app.refreshStatus()
}

func (r *results) showsText() bool { return r.value != nil && explorer.IsText(r.value.Type) }

func (r *results) refreshFooter() {
	var notes []string
	source := r.source()
	more := source != nil && source.Next != nil
	if source != nil {
		notes = append(notes, source.Notes...)
		switch {
		case more && !r.showsText():
			notes = append(notes, explorer.RowsOf(source)+"; sorting and filtering cover these.")
		case len(source.Rows) == 0 && len(notes) == 0:
			notes = []string{"No rows."}
		}
	}
	r.notes.Set(strings.Join(notes, " "))
	kit.SetVisible(r.paging, more)
	kit.SetVisible(r.loadAll, !r.showsText())
	kit.SetVisible(r.root.Objects[2], more || len(notes) > 0)
	kit.Relayout(r.root)
}

// gridOf returns nil for nil.
func (r *results) gridOf(result *providers.Result) *explorer.Grid {
	if result == nil {
		return nil
	}
	return explorer.NewGrid(result, r.tab.conn.Inventory())
}

// showRows shows rows that cannot be read again. result and failure may be nil.
func (r *results) showRows(title string, result *providers.Result, failure error) {
	r.loading.Drop()
	r.set(content{title: title, grid: r.gridOf(result)}, failure, false)
}

// showOutcome shows what came of running an editor's text.
func (r *results) showOutcome(outcome *workbench.Outcome, failure error, from *editor) {
	r.loading.Drop()
	next := content{title: outcome.Statement.Redacted, grid: r.gridOf(outcome.Result)}
	if failure == nil && workbench.Repeatable(outcome.Statement) {
		next.read = r.reader(from.lane, outcome.Statement)
		// In a console with a session of its own, a read could join a transaction.
		_, ownSession := r.tab.conn.Provider.(providers.ConsoleOpener)
		next.live = from.lane == workbench.Shared || !ownSession
	}
	r.set(next, failure, false)
	if outcome.Statement.Problem == nil {
		r.findings.set(outcome.Findings, from.remedies(outcome.Review))
		kit.Relayout(r.root)
	}
}

func (r *results) reader(lane workbench.Lane, statement providers.Statement) func(context.Context, int) (*providers.Result, error) {
	return func(ctx context.Context, maxCellBytes int) (*providers.Result, error) {
		return r.tab.conn.Look(ctx, lane, statement, maxCellBytes)
	}
}

// showGroup shows a group's statement and its result. It leaves the editors alone.
func (r *results) showGroup(group *providers.Group) {
	statement, err := r.tab.compose(explorer.Browse(group))
	if err != nil {
		r.showRows(group.Name, nil, err)
		return
	}
	r.open(content{title: statement.Redacted, read: r.reader(workbench.Shared, statement), live: true})
}

func (r *results) showDeleted() {
	r.open(content{title: "Deleted keys: open one to see its history", live: true, read: func(ctx context.Context, _ int) (*providers.Result, error) {
		archive, err := r.tab.conn.Archive()
		if err != nil {
			return nil, err
		}
		return archive.DeletedKeys(ctx)
	}})
}

// showKey opens a key by pages, under the name of the read that fits its type.
func (r *results) showKey(name string) {
	r.open(content{value: &providers.Value{KeyInfo: providers.KeyInfo{Key: providers.Key{Name: name}}}, live: true})
}

func (r *results) open(wanted content) {
	r.tab.revealResults()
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
			t.say(explorer.RowsOf(source) + ", " + elapsed(took))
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
	wanted.title, wanted.read = providers.Name(name), nil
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
			r.tab.say(explorer.RowsOf(longer.Source))
		}
		if err != nil {
			r.problem.Set(workbench.Message(err))
		}
		r.layOut()
	})
}

// selectionChanged shows the value of the selected row.
func (r *results) selectionChanged() {
	r.glancing.Drop()
	grid, row := r.grid.shown, r.grid.row()
	switch {
	case len(row) == 0:
		r.viewer.show("", providers.Null)
	case r.showsText():
		r.viewer.show("value", explorer.JoinText(r.value, grid.Source.Rows))
	case grid.Source.Keyed && len(row) == 1 && r.tab.sidebar.store != nil:
		r.glance(row[0].Text)
	case grid.Source.Keyed && (r.grid.column == 0 || !grid.Spread()):
		r.viewer.show(providers.Name(providers.Shorten(row[0].Text, 200)), row[1])
	default:
		r.viewer.show(grid.Columns[r.grid.column], r.grid.cell())
	}
}

// glance shows the start of a key that a result only names.
func (r *results) glance(name string) {
	title := providers.Name(providers.Shorten(name, 200))
	jobs.Start(r.tab.jobs, &r.glancing, "", func(job *jobs.Job) (*providers.Value, error) { return r.tab.sidebar.store.ReadValue(job, name) }, func(value *providers.Value, err error) {
		if err != nil {
			r.viewer.show(title, providers.Text(workbench.Message(err)))
			return
		}
		r.viewer.show(title, explorer.Glance(value))
		if value.Exists {
			r.viewer.caption.Set(title + ": " + explorer.DescribeKey(value.KeyInfo))
		}
	})
}

func (r *results) resultMenu() []*fyne.MenuItem {
	items := []*fyne.MenuItem{menuItem("Save as CSV or JSON…", r.askSave)}
	if r.read != nil {
		items = append(items, menuItem("Copy the Statement", func() { kit.Copy(r.title) }), menuItem("Open the Statement in the Console", func() { r.tab.toConsole(r.title) }))
	}
	return items
}

func (r *results) askSave() {
	shown, read := r.grid.shown, r.read
	var reread func(context.Context) (*providers.Result, error)
	if read != nil {
		reread = func(ctx context.Context) (*providers.Result, error) { return read(ctx, 0) }
	}
	r.tab.app.askSavePath(saving{title: "Save result", suggested: inHome("result.csv"), group: r.tab.jobs,
		about: "Saves every page, in the database's order. A name that ends in .json gives JSON, which is exact; any other gives CSV that is safe to open in a spreadsheet.",
		work: func(job *jobs.Job, path string) (string, error) {
			rows, err := r.tab.app.bench.SaveResult(job, path, shown, reread)
			return "Saved " + explorer.Count(rows, "row", "rows") + " to", err
		}})
}
