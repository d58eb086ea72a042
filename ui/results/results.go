// Package results is the pane that shows one document: a key, a group or a statement's result.
package results

import (
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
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
	// Open loads a document and shows it.
	Open(*workbench.Document)
	// Activate is Enter or a double click on a row, and DeleteRows the Delete key.
	Activate(pane.Subject)
	DeleteRows(pane.Subject)
	// EditStatement offers a statement to be changed and run.
	EditStatement(statement string)
	// ShowChange shows the keys of a change before and after it.
	ShowChange(id string)
	// Answered says that the database is reachable.
	Answered()
}

// View shows one document at a time. A tab may have many.
type View struct {
	Root *fyne.Container

	host Host
	env  *pane.Env
	// keep makes the view's tab stay.
	keep func()
	// doc may have fewer rows than the grid, or another order. [View.Document] is up to date.
	// wanted is the document that was last asked for.
	doc, wanted *workbench.Document
	readAt      time.Time
	// listed are the keys that several selected rows name.
	listed []string

	header          *header
	filters         *filters
	footer          *footer
	outcome         *outcome
	live            *live
	links           links
	views, allRows  *kit.Button
	refresh, more   *kit.Button
	problem, notice *kit.Banner
	findings        *editor.Findings
	split           *kit.Split
	grid            *grid.View
	viewer          *viewer.Value

	loading, previewing jobs.Slot
	// outdated says that a change came while rows were being loaded, or out of sight.
	outdated, inView bool
	// replacing says that another document is being loaded, and wantsKeyboard that it gets the keyboard.
	replacing, wantsKeyboard bool
	// arriving says that doc and the grid do not match yet.
	arriving bool
	// inspecting shows the selected cell beside the grid, however short it is.
	inspecting bool
	// The rows from first to last are in view, and those from freshFrom to freshTo were last read again.
	first, last, freshFrom, freshTo int
}

// New returns an empty view. keep is called when the user starts to work in it.
func New(host Host, env *pane.Env, keep func()) *View {
	v := &View{
		host: host, env: env, keep: keep, doc: env.Conn.RowsDocument("", nil), findings: editor.NewFindings(),
		problem: kit.NewBanner(kit.ErrorTint, 6), notice: kit.NewBanner(kit.WarningTint, 6),
		grid: grid.New(env), viewer: env.NewViewer(),
	}
	v.wanted, v.links.view = v.doc, v
	v.header, v.filters, v.footer, v.live = newHeader(v), newFilters(v), newFooter(v), newLive(v)
	v.outcome = newOutcome(v)
	v.views = kit.NewMenuButton("Views", v.viewItems)
	v.allRows = kit.NewMenuButton("All rows", v.allRowsItems)
	v.refresh = kit.NewIconButton("Refresh", theme.ViewRefreshIcon(), v.Refresh)
	v.more = kit.NewIconButton("More", theme.MoreHorizontalIcon(), func() { kit.DropDown(v.more, v.moreItems()) })

	rows := v.grid
	rows.OnSelect, rows.OnArranged, rows.Menu, rows.Spell = v.selectionChanged, v.layOut, v.rowMenu, v.spell
	rows.OnSort, rows.ColumnMenu, rows.Link, rows.OnFollow = v.filters.sort, v.filters.columnMenu, v.links.at, v.follow
	rows.Decode = v.decode
	rows.OnDelete = func() { host.DeleteRows(v.Subject()) }
	rows.Rows.OnActivate = func(int) { host.Activate(v.Subject()) }
	rows.Rows.Multiple, rows.Rows.OnShown = true, v.cameIntoView

	v.split = kit.NewSplit(kit.Hidden(rows.Rows), kit.Hidden(v.viewer.Root), 0.6)
	chips := kit.Pad(0, 4, kit.Wide(v.filters.chips))
	top := kit.Column(v.header.root, chips, v.problem.Container, v.notice.Container, v.findings.Root)
	body := container.NewStack(v.split.Container, v.outcome.root)
	v.Root = kit.Frame(kit.Column(kit.Pad(4, 6, top), kit.Rule()), body, v.footer.root)
	return v
}

// Document is what is shown, with the rows as they are loaded and arranged.
func (v *View) Document() *workbench.Document { return v.doc.Arranged(v.grid.Shown()) }

// Subject is the document, its selected rows, and the key that is open or that the row names.
func (v *View) Subject() pane.Subject {
	subject := pane.Subject{Document: v.Document(), Row: v.grid.Row(), Rows: v.grid.Selection(), Listed: v.listed}
	if subject.Row != nil {
		subject.Column = v.grid.Shown().Columns[v.grid.Column()]
	}
	if v.doc.Value != nil {
		subject.Key = &v.doc.Value.Key
	} else if subject.Row != nil && v.namesKeys() {
		subject.Key = &inventory.Key{Name: subject.Row[0].Text}
	}
	return subject
}

func (v *View) namesKeys() bool { return v.env.Conn.Can.Keys && v.source() != nil && v.source().Keyed }

func (v *View) follow(key string) {
	v.keep()
	v.host.Open(v.env.Conn.KeyDocument(key))
}

func (v *View) rowMenu() (items []*fyne.MenuItem) {
	// The rows may change while the menu is open, and it acts on those that were seen.
	seen := v.Subject()
	subject := func() pane.Subject { return seen }
	if len(seen.Rows) > 1 {
		chosen := v.env.Conn.RowsDocument("", v.grid.Selected())
		save := fyne.NewMenuItem("Save as CSV or JSON…", func() { AskSave(v.env, chosen) })
		items = append(v.host.Menu(pane.SelectionMenu, subject), v.host.Menu(pane.ExplorerMenu, subject)...)
		return append(items, fyne.NewMenuItemSeparator(), save)
	}
	if key := v.links.at(v.grid.Rows.Selected(), v.grid.Column()); key != "" {
		items = append(items, fyne.NewMenuItem("Open "+explorer.Label(key), func() { v.follow(key) }))
	}
	if seen.Key != nil {
		items = append(items, v.host.Menu(pane.RowMenu, subject)...)
	}
	if seen.Key != nil && v.doc.Value == nil {
		// With the cell's and the column's items, all of these would not fit a screen.
		actions := fyne.NewMenu("", v.host.Menu(pane.KeyMenu, subject)...)
		items = append(items, &fyne.MenuItem{Label: "This Key", ChildMenu: actions})
	}
	separator := []*fyne.MenuItem{fyne.NewMenuItemSeparator()}
	return slices.Concat(items, separator, v.filters.cellMenu(), separator)
}

// source is the result that is shown, or nil.
func (v *View) source() *providers.Result {
	if v.grid.Shown() == nil {
		return nil
	}
	return v.grid.Shown().Source
}

// Focus gives the keyboard to the rows, or to a value that stands alone, as soon as they are there.
func (v *View) Focus() {
	v.wantsKeyboard = v.replacing
	if v.grid.Rows.Visible() {
		v.env.Focus(v.grid.Rows)
	} else if v.viewer.Root.Visible() {
		v.env.Focus(v.viewer.Text.Rows)
	}
}

// HasKeyboard reports whether the keyboard is with the rows or the value.
func (v *View) HasKeyboard() bool {
	focused := v.env.Dialogs.Canvas.Focused()
	return focused == v.grid.Rows || focused == v.viewer.Text.Rows
}

// Find gives the keyboard to what searches the rows or the value, whichever has it.
func (v *View) Find() {
	if v.env.Dialogs.Canvas.Focused() != v.grid.Rows {
		v.viewer.Find()
		return
	}
	v.env.Focus(v.filters.search)
	v.filters.search.SelectAll()
}

// arrival is how a document relates to the one before it.
type arrival int

const (
	replaced arrival = iota
	// narrowed has another sort or other filters, and renewed is a newer state that keeps the user's place.
	narrowed
	renewed
)

// set shows a document, or a failure.
func (v *View) set(next *workbench.Document, failure error, how arrival) {
	if old := v.source(); old != nil && old.Release != nil {
		v.env.Jobs.Go(old.Close)
	}
	before := v.doc
	v.doc, v.readAt, v.arriving, v.replacing = next, time.Now(), true, false
	v.problem.Set("")
	if failure != nil {
		v.problem.Set(workbench.Message(failure))
	}
	if how != renewed {
		v.notice.Set("")
		v.findings.Set(nil)
		v.grid.Changes, v.first, v.last = nil, 0, 0
	}
	if next.Value != nil && failure == nil {
		v.tellOfKey(before.Value, next.Value, how)
	}
	v.filters.show()
	switch {
	case how == renewed && next.Grid != nil && (next.Value == nil || next.Value.Type == before.Value.Type):
		v.grid.Update(next.Grid)
	case how == replaced:
		v.links.forget()
		v.grid.Reset(next.Grid, firstColumn(next.Grid))
		v.filters.search.Quietly("")
	default:
		v.grid.Reset(next.Grid, v.grid.Column())
		if next.Table == nil {
			v.grid.Filter(v.filters.search.Text)
		}
	}
	v.header.measure(how)
	v.header.show()
	v.arriving = false
	v.layOut()
	v.grid.Rows.Refresh()
	if how != renewed && v.inView && (v.HasKeyboard() || (v.wantsKeyboard && v.env.Dialogs.Canvas.Focused() == nil)) {
		v.Focus()
	}
}

// tellOfKey says that a key is not there, or not what it was. before may be nil unless the key is renewed.
func (v *View) tellOfKey(before, now *providers.Value, how arrival) {
	switch was := how == renewed && before.Exists; {
	case was && !now.Exists:
		v.notice.Set("This key no longer exists. It was there at the last reading, and has expired or been deleted.")
	case !now.Exists && v.notice.Text() == "":
		v.notice.Set("This key does not exist.")
	case !now.Exists:
	case now.Page == nil:
		v.notice.Set("Keyplan has no viewer for this type. Use the console.")
	case was && before.Type != now.Type:
		v.notice.Set("This key was a " + string(before.Type) + ", and is now a " + string(now.Type) + ".")
	case !was:
		v.notice.Set("")
	}
}

// firstColumn is the one that holds the values, where the others only name them.
func firstColumn(rows *explorer.Grid) int {
	if rows == nil || rows.Source.Keyed {
		return 0
	}
	holdsValues := func(name string) bool { return name == "value" || name == "fields" || name == "result" }
	return max(0, slices.IndexFunc(rows.Columns, holdsValues))
}

// lone reports whether the document is one value, which gets the whole pane.
func (v *View) lone() bool {
	source := v.source()
	return source != nil && (v.doc.IsText() || (v.doc.Value == nil && v.doc.Table == nil && source.Lone()))
}

// layOut shows the parts that the document needs. The selected cell is beside the grid only if it needs the room.
func (v *View) layOut() {
	source := v.source()
	rows := source != nil && len(source.Columns) > 0 && !v.lone()
	onlyNames := v.namesKeys() && len(source.Columns) == 1 && v.grid.Row() != nil
	kit.SetVisible(v.grid.Rows, rows)
	// In a table, an object's members can be made columns from there.
	object := v.viewer.OnColumn != nil && v.grid.Column() > 0 && strings.HasPrefix(v.grid.Cell().Text, `{"`)
	beside := rows && (v.inspecting || onlyNames || object || v.grid.Cramped(v.split.Size().Width))
	kit.SetVisible(v.viewer.Root, beside || v.lone())
	kit.SetVisible(v.filters.tools, rows || v.filters.search.Text != "")
	v.footer.show()
	v.outcome.show()
	kit.Relayout(v.Root)
	kit.Relayout(v.split.Container)
}
