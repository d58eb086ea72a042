// Package results is the pane that shows one document: a key, a group or a statement's result.
package results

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
	"keyplan/ui/editor"
	"keyplan/ui/grid"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
	"keyplan/ui/viewer"
)

// Host is what a result needs of its tab.
type Host interface {
	pane.Menus
	// Activate is Enter or a double click on a row.
	Activate(pane.Subject)
	// Answered says that the database is reachable.
	Answered()
}

// View shows one document at a time. A tab may have many.
type View struct {
	Root *fyne.Container
	// Divider parts the grid from the selected value.
	Divider *container.Split

	host Host
	env  *pane.Env
	// doc may have fewer rows than the grid, or another order. [View.Document] is up to date.
	doc *workbench.Document

	heading        *kit.Line
	filter         *kit.Entry
	filterBox      *fyne.Container
	tools          *fyne.Container
	keyBar         *keyBar
	problem        *kit.Banner
	findings       *editor.Findings
	body, beside   *kit.Holder
	grid           *grid.View
	viewer         *viewer.Value
	footer, paging *fyne.Container
	notes          *kit.Prose
	loadAll        *kit.Button

	loading, previewing jobs.Slot
	// outdated says that a change came while rows were being loaded.
	outdated bool
	inView   bool
	// wanted is the document that was last asked for.
	wanted *workbench.Document
	// keep makes the view's tab stay.
	keep func()
}

// New returns a view that says where results come from.
func New(host Host, env *pane.Env, keep func()) *View {
	v := &View{
		host: host, keep: keep, env: env, doc: env.Conn.RowsDocument("", nil),
		heading: kit.NewName("", kit.Mono, kit.Ink), filter: kit.NewEntry("Filter rows…"), notes: kit.Note(""),
		problem: kit.NewBanner(kit.ErrorTint, 6), findings: editor.NewFindings(),
		body: kit.NewHolder(), beside: kit.NewHolder(), grid: grid.New(env), viewer: env.NewViewer(),
	}
	v.keyBar = newKeyBar(v)
	v.grid.OnSelect, v.grid.OnArranged, v.grid.Menu = v.selectionChanged, v.refreshFooter, v.rowMenu
	v.grid.Rows.OnActivate = func(int) { host.Activate(v.Subject()) }
	v.filter.OnChanged = v.grid.Filter
	v.filterBox = kit.Sized(11, 0, v.filter)
	menu := kit.NewMenuButton("Result", func() []*fyne.MenuItem { return host.Menu(pane.DocumentMenu, v.Subject) })
	v.tools = kit.Hidden(container.NewHBox(v.filterBox, menu))
	v.loadAll = kit.NewButton("All pages", nil, func() { v.loadMore(workbench.MaxLoadedRows) })
	v.paging = container.NewHBox(kit.NewButton("Next page", theme.NavigateNextIcon(), func() { v.loadMore(0) }), v.loadAll)
	v.footer = kit.Hidden(kit.Fill(kit.Surface, 0, kit.Pad(2, 6, kit.Beside(v.notes, container.NewCenter(v.paging)))))
	v.Divider = container.NewHSplit(v.grid.Rows, v.beside.Container)
	v.Divider.Offset = 0.58
	header := kit.Column(kit.Beside(v.heading, v.tools), v.keyBar.root, v.problem.Container, v.findings.Root)
	v.Root = kit.Frame(kit.Pad(4, 6, header), v.body.Container, v.footer)
	return v
}

// Document is what is shown, with the rows as they are loaded and arranged.
func (v *View) Document() *workbench.Document { return v.doc.Arranged(v.grid.Shown()) }

// Subject is the document, its selected row, and the key that is open or that the row names.
func (v *View) Subject() pane.Subject {
	subject := pane.Subject{Document: v.Document(), Row: v.grid.Row()}
	if v.doc.Value != nil {
		subject.Key = &v.doc.Value.Key
	} else if subject.Row != nil && v.env.Conn.Can.Keys && v.source().Keyed {
		subject.Key = &inventory.Key{Name: subject.Row[0].Text}
	}
	return subject
}

func (v *View) rowMenu() []*fyne.MenuItem {
	if v.Subject().Key == nil {
		return nil
	}
	items := v.host.Menu(pane.RowMenu, v.Subject)
	if v.doc.Value == nil {
		items = append(items, v.host.Menu(pane.KeyMenu, v.Subject)...)
	}
	return append(items, fyne.NewMenuItemSeparator())
}

// source is the result that is shown, or nil.
func (v *View) source() *providers.Result {
	if v.grid.Shown() == nil {
		return nil
	}
	return v.grid.Shown().Source
}

// Focus gives the keyboard to the rows, or to a value that stands alone.
func (v *View) Focus() {
	switch v.body.Content() {
	case v.Divider:
		v.env.Focus(v.grid.Rows)
	case v.viewer.Root:
		v.env.Focus(v.viewer.Text.Rows)
	}
}

// Show shows a document that is loaded, with a failure or findings above it.
func (v *View) Show(document *workbench.Document, failure error, findings ...editor.Finding) {
	v.loading.Drop()
	v.wanted = document
	v.set(document, failure, false)
	v.findings.Set(findings)
	kit.Relayout(v.Root)
}

// set shows a document, or a failure. With again, it is a newer state of the same
// document, and the user's place is kept.
func (v *View) set(next *workbench.Document, failure error, again bool) {
	if old := v.source(); old != nil && old.Release != nil {
		v.env.Jobs.Go(old.Close)
	}
	v.doc = next
	v.heading.Set(strings.Join(strings.Fields(texts.Shorten(next.Title, 600)), " "))
	v.problem.Set("")
	if failure != nil {
		v.problem.Set(workbench.Message(failure))
	}
	v.findings.Set(nil)
	if again && next.Grid != nil {
		v.grid.Update(next.Grid)
	} else {
		v.grid.Reset(next.Grid, firstColumn(next.Grid))
		v.filter.SetText("")
	}
	if failure == nil {
		v.keyBar.show(next.Value)
	} else {
		v.keyBar.show(nil)
	}
	v.layOut()
}

// NameOf is what a document's tab is called.
func NameOf(document *workbench.Document) string {
	if document.Value != nil {
		return explorer.Label(document.Value.Name)
	}
	return texts.Escape(strings.Join(strings.Fields(texts.Shorten(document.Title, 100)), " "))
}

// firstColumn is the one that holds the values, where the others only name them.
func firstColumn(rows *explorer.Grid) int {
	if rows == nil || rows.Source.Keyed {
		return 0
	}
	holdsValues := func(name string) bool { return name == "value" || name == "fields" || name == "result" }
	return max(0, slices.IndexFunc(rows.Columns, holdsValues))
}

// layOut gives a lone value the whole pane, and otherwise puts it beside the grid.
func (v *View) layOut() {
	source := v.source()
	switch {
	case source == nil || len(source.Columns) == 0:
		v.body.Set(nil)
	case v.doc.IsText() || (v.doc.Value == nil && source.Lone()):
		v.beside.Set(nil)
		v.body.Set(v.viewer.Root)
	default:
		v.beside.Set(v.viewer.Root)
		v.body.Set(v.Divider)
	}
	kit.SetVisible(v.tools, source != nil)
	kit.SetVisible(v.filterBox, v.body.Content() == v.Divider)
	v.refreshFooter()
}

func (v *View) refreshFooter() {
	var notes []string
	source := v.source()
	more := source != nil && source.Next != nil
	if source != nil {
		notes = append(notes, source.Notes...)
		if shown := v.grid.Shown(); shown.Filter != "" {
			notes = append(notes, "The filter leaves "+explorer.Count(int64(shown.Len()), "row", "rows")+".")
		}
		switch {
		case more && !v.doc.IsText():
			notes = append(notes, explorer.RowsOf(source)+"; sorting and filtering cover these.")
		case len(source.Rows) == 0 && len(notes) == 0:
			notes = []string{"No rows."}
		}
	}
	v.notes.Set(strings.Join(notes, " "))
	kit.SetVisible(v.paging, more)
	kit.SetVisible(v.loadAll, !v.doc.IsText())
	kit.SetVisible(v.footer, more || len(notes) > 0)
	kit.Relayout(v.Root)
}

// selectionChanged shows the value of the selected row.
func (v *View) selectionChanged() {
	v.previewing.Drop()
	shown, row := v.grid.Shown(), v.grid.Row()
	switch {
	case len(row) == 0:
		v.viewer.Show("", providers.Null)
	case v.doc.IsText():
		v.viewer.Show("value", explorer.JoinText(v.doc.Value, shown.Source.Rows))
	case shown.Source.Keyed && len(row) == 1 && v.env.Conn.Can.Keys:
		v.preview(row[0].Text)
	case shown.Source.Keyed && (v.grid.Column() == 0 || !shown.Spread()):
		v.viewer.Show(explorer.Label(row[0].Text), row[1])
	case v.doc.Value != nil && v.doc.Value.Type == inventory.TypeStream:
		v.viewer.Show(explorer.EntryTime(row[0].Text), v.grid.Cell())
	default:
		v.viewer.Show(shown.Columns[v.grid.Column()], v.grid.Cell())
	}
}

// preview shows the start of a key that a result only names.
func (v *View) preview(name string) {
	title := explorer.Label(name)
	read := func(job *jobs.Job) (*providers.Value, error) { return v.env.Conn.ReadValue(job, name) }
	jobs.Start(v.env.Jobs, &v.previewing, "", read, func(value *providers.Value, err error) {
		if err != nil {
			v.viewer.Show(title, providers.Text(workbench.Message(err)))
			return
		}
		v.viewer.Show(title, explorer.Preview(value))
		if value.Exists {
			v.viewer.Caption.Set(title + ": " + explorer.DescribeKey(value.KeyInfo))
		}
	})
}

// AskSave saves every page of a document to a file.
func AskSave(env *pane.Env, document *workbench.Document) {
	env.AskSavePath(pane.Save{
		Title: "Save result", Suggested: "result.csv",
		About: "Saves every page, in the database's order. A name that ends in .json gives JSON, which is exact; " +
			"any other gives CSV that is safe to open in a spreadsheet.",
		Work: func(job *jobs.Job, path string) (string, error) {
			rows, err := document.Save(job, path, env.Asker(job))
			return "Saved " + explorer.Count(rows, "row", "rows") + " to", err
		},
	})
}
