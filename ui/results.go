package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// results is the pane below the plan and the console.
type results struct {
	tab  *tab
	root *fyne.Container
	doc  *workbench.Document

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
	r := &results{tab: t, doc: t.conn.RowsDocument("", nil), heading: kit.NewName("", kit.Mono, kit.Ink), keyFacts: kit.NewLine("", kit.Body, kit.Muted), filter: kit.NewEntry("Filter rows…"),
		problem: kit.NewBanner(kit.ErrorTint, 6), notes: note(""), findings: newFindingList(), keyTools: container.NewHBox(),
		grid: newGridView(t), viewer: newValueView(t)}
	r.grid.onSelect, r.grid.onArranged, r.grid.menu = r.selectionChanged, r.refreshFooter, r.rowMenu
	r.grid.rows.OnActivate = func(int) { r.activate() }
	r.filter.OnChanged = func(text string) {
		if next := r.grid.asked; text != next.Filter {
			next.Filter = text
			r.grid.arrange(next)
		}
	}
	r.loadAll = kit.NewButton("All pages", nil, func() { r.loadMore(workbench.MaxLoadedRows) })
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
func (r *results) set(next *workbench.Document, failure error, again bool) {
	if old := r.source(); old != nil && old.Release != nil {
		r.tab.app.later(old.Close)
	}
	r.doc = next
	r.heading.Set(strings.Join(strings.Fields(texts.Shorten(next.Title, 600)), " "))
	r.problem.Set("")
	if failure != nil {
		r.problem.Set(workbench.Message(failure))
	}
	r.findings.set(nil, nil)
	if again && next.Grid != nil {
		r.grid.update(next.Grid)
	} else {
		r.grid.reset(next.Grid, r.firstColumn())
		r.filter.SetText("")
	}
	r.refreshKeyBar()
	r.layOut()
}

// firstColumn is the one that holds the values, where the others only name them.
func (r *results) firstColumn() int {
	if r.doc.Grid == nil || r.doc.Grid.Source.Keyed {
		return 0
	}
	return max(0, slices.IndexFunc(r.doc.Grid.Columns, func(name string) bool { return name == "value" || name == "fields" || name == "result" }))
}

// layOut gives a lone value the whole pane, and otherwise puts it beside the grid.
func (r *results) layOut() {
	source := r.source()
	var body fyne.CanvasObject = container.NewStack()
	switch {
	case source == nil || len(source.Columns) == 0:
	case r.showsText() || (r.doc.Value == nil && source.Lone()):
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

func (r *results) showsText() bool { return r.doc.Value != nil && explorer.IsText(r.doc.Value.Type) }

// extent says how much is loaded.
func (r *results) extent() string {
	if r.showsText() {
		return explorer.Size(int64(len(r.viewer.cell.Text))) + " read"
	}
	return explorer.RowsOf(r.source())
}

func (r *results) refreshFooter() {
	var notes []string
	source := r.source()
	more := source != nil && source.Next != nil
	if source != nil {
		notes = append(notes, source.Notes...)
		if shown := r.grid.shown; shown.Filter != "" {
			notes = append(notes, "The filter leaves "+explorer.Count(int64(shown.Len()), "row", "rows")+".")
		}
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

// showRows shows rows that cannot be read again. result and failure may be nil.
func (r *results) showRows(title string, result *providers.Result, failure error) {
	r.loading.Drop()
	r.set(r.tab.conn.RowsDocument(title, result), failure, false)
}

// showOutcome shows what came of running an editor's text.
func (r *results) showOutcome(outcome *workbench.Outcome, failure error, from *editor) {
	r.loading.Drop()
	r.set(r.tab.conn.OutcomeDocument(outcome, from.lane), failure, false)
	if outcome.Statement.Problem == nil {
		r.findings.set(outcome.Findings, from.remedies(outcome.Review))
		kit.Relayout(r.root)
	}
}

// selectionChanged shows the value of the selected row.
func (r *results) selectionChanged() {
	r.glancing.Drop()
	grid, row := r.grid.shown, r.grid.row()
	switch {
	case len(row) == 0:
		r.viewer.show("", providers.Null)
	case r.showsText():
		r.viewer.show("value", explorer.JoinText(r.doc.Value, grid.Source.Rows))
	case grid.Source.Keyed && len(row) == 1 && r.tab.sidebar.store != nil:
		r.glance(row[0].Text)
	case grid.Source.Keyed && (r.grid.column == 0 || !grid.Spread()):
		r.viewer.show(explorer.Label(row[0].Text), row[1])
	case r.doc.Value != nil && r.doc.Value.Type == inventory.TypeStream:
		r.viewer.show(explorer.EntryTime(row[0].Text), r.grid.cell())
	default:
		r.viewer.show(grid.Columns[r.grid.column], r.grid.cell())
	}
}

// glance shows the start of a key that a result only names.
func (r *results) glance(name string) {
	title := explorer.Label(name)
	jobs.Start(r.tab.jobs, &r.glancing, "", func(job *jobs.Job) (*providers.Value, error) { return r.tab.conn.ReadValue(job, name) }, func(value *providers.Value, err error) {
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
	if r.doc.HasStatement() {
		items = append(items, menuItem("Copy the Statement", func() { kit.Copy(r.doc.Title) }), menuItem("Open the Statement in the Console", func() { r.tab.toConsole(r.doc.Title) }))
	}
	return items
}

func (r *results) askSave() {
	shown := r.doc.Arranged(r.grid.shown)
	r.tab.app.askSavePath(saving{title: "Save result", suggested: "result.csv", group: r.tab.jobs,
		about: "Saves every page, in the database's order. A name that ends in .json gives JSON, which is exact; any other gives CSV that is safe to open in a spreadsheet.",
		work: func(job *jobs.Job, path string) (string, error) {
			rows, err := shown.Save(job, path, r.tab.app.asker(job))
			return "Saved " + explorer.Count(rows, "row", "rows") + " to", err
		}})
}
