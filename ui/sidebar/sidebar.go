// Package sidebar is the explorer: the tree of groupings and keys, or the keys that a filter finds.
package sidebar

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
	"keyplan/ui/pane"
)

// Host is what the explorer needs of its tab.
type Host interface {
	pane.Menus
	// Open loads a document and shows it.
	Open(*workbench.Document)
	FocusResult()
	NewKey()
	// CompareAll asks for another database to compare this one with.
	CompareAll()
	// DeleteKeys deletes keys as one change.
	DeleteKeys(names ...string)
	// Refresh reads all that the tab shows again.
	Refresh()
	// Reopen replaces the tab with a new connection.
	Reopen(workbench.Target)
}

// View is the explorer of one connection.
type View struct {
	Root *fyne.Container

	host Host
	env  *pane.Env

	frame           *fyne.Container
	filter          *kit.Entry
	headline, reach *kit.Line
	notes           *kit.Prose
	problem         *kit.Banner
	scan, asTable   *kit.Button
	rows            *kit.Rows

	tree explorer.Tree
	// shown and found are those of the latest [listing].
	shown      []explorer.Row
	found      *providers.Result
	filterMode explorer.FilterMode
	filterType inventory.ValueType
	// chosen is the row that was last selected, and again says that it was so before that too.
	chosen explorer.Row
	again  bool
	// types are looked up for the keys in view that the reading has no type for.
	types map[string]inventory.ValueType

	// recent are the keys that were opened, the latest first.
	recent []string
	// total is how many keys the database says that it has, or [providers.Unknown].
	total int64

	reading, building, describing, counting jobs.Slot
	// unfinished says that the last scan was stopped or failed, so that no other starts by itself.
	unfinished bool
	// stale says that the inventory changed while a search was running.
	stale bool
	// unreachable says that the last reading found no server.
	unreachable bool
}

// New returns an explorer that is empty until [View.ReadFirst].
func New(host Host, env *pane.Env) *View {
	conn := env.Conn
	v := &View{
		host: host, env: env, tree: explorer.Tree{Separator: conn.Target.Separator},
		filterMode: explorer.Wildcard, total: providers.Unknown, types: map[string]inventory.ValueType{},
		headline: kit.NewLine("", kit.Bold, kit.Ink), reach: kit.NewLine("", kit.Caption, kit.Muted),
		notes: kit.NewProse("", kit.Caption, kit.Muted), problem: kit.NewBanner(kit.ErrorTint, 6),
	}
	v.rows = kit.NewRows(v.paintRow)
	v.rows.OnSelect, v.rows.OnTap, v.rows.OnActivate = v.selected, v.tapped, v.activated
	v.rows.OnKey, v.rows.OnPress, v.rows.OnShown = v.typedKey, v.pressed, v.cameIntoView
	v.rows.OnMenu = func(_ int, at fyne.Position) { kit.ShowMenu(v.rows, at, v.menu()) }
	v.rows.Multiple, v.rows.OnSelection, v.rows.OnCopy = true, v.selectedSeveral, v.copied

	v.filter = kit.NewSearch("Filter " + strings.ToLower(conn.Engine.Labels.Entities) + "…")
	v.filter.OnChanged = func(string) { v.rebuild(true) }
	v.filter.OnSubmitted = func(string) { v.FocusTree() }
	v.filter.OnKey = func(event *fyne.KeyEvent) bool {
		if event.Name == fyne.KeyDown {
			v.FocusTree()
		}
		return event.Name == fyne.KeyDown
	}
	v.asTable = kit.Hidden(kit.NewButton("As table", nil, func() {
		host.Open(conn.TableDocument(explorer.FilterTable(v.keyFilter())))
	}))
	v.asTable.Tip = "See, export, expire or delete all that the filter finds"
	v.scan = kit.Hidden(kit.NewButton("Scan all", nil, func() {
		if v.reading.Busy() {
			v.reading.Stop()
		} else {
			v.ScanAll()
		}
	}))
	tools, menus, icons := container.NewHBox(), kit.Row(kit.NewMenuButton("Actions", v.menu)), kit.Row()
	if conn.Can.Keys {
		v.filter.PlaceHolder = "Filter keys…"
		tools.Add(menuIcon("Filter options", kit.FilterIcon, v.filterChoices))
		icons.Add(menuIcon("Recent keys", theme.HistoryIcon(), v.recentChoices))
	}
	if conn.Can.Keys && !conn.Marks().ReadOnly {
		add := kit.NewButton("Key", theme.ContentAddIcon(), host.NewKey)
		add.Tip = "New key"
		tools.Add(add)
	}
	if conn.Can.Snapshot {
		compare := kit.NewButton("Compare…", nil, host.CompareAll)
		compare.Tip = "Compare with a server, and copy back what is missing"
		tools.Add(compare)
	}
	if conn.Can.Databases {
		menus.Add(v.databaseButton())
	}
	icons.Add(kit.NewIconButton("Read again", theme.ViewRefreshIcon(), host.Refresh))
	header := kit.Column(kit.Pad(2, 2, kit.Beside(v.filter, tools)),
		kit.Beside(kit.Column(v.headline, v.reach), container.NewCenter(v.scan, v.asTable)),
		v.problem.Container, v.notes)
	footer := kit.Column(kit.Rule(), kit.Pad(2, 4, container.NewBorder(nil, nil, menus, icons)))
	v.frame = kit.Frame(kit.Pad(6, 6, header), v.rows, footer)
	v.Root = kit.Fill(kit.Surface, 0, v.frame)
	return v
}

// FocusFilter gives the filter box the keyboard.
func (v *View) FocusFilter() {
	v.env.Focus(v.filter)
	v.filter.SelectAll()
}

// FocusTree gives the rows the keyboard.
func (v *View) FocusTree() {
	v.env.Focus(v.rows)
	if v.rows.Selected() < 0 {
		v.rows.Select(0)
	}
}

// FollowKey is told of a key that is opened. It moves the selection there from another key.
func (v *View) FollowKey(name string) {
	const maxRecent = 15
	others := slices.DeleteFunc(v.recent, func(other string) bool { return other == name })
	v.recent = append([]string{strings.Clone(name)}, others[:min(len(others), maxRecent-1)]...)
	if row := v.selectedRow(); row.Kind == explorer.KeyRow && row.ID != name {
		v.rows.Update(len(v.shown), slices.IndexFunc(v.shown, explorer.Row{Kind: explorer.KeyRow, ID: name}.Same), 0)
		v.refreshHeader()
	}
}

// SetFavourite stars a key, or takes its star away.
func (v *View) SetFavourite(name string, starred bool) {
	set := func(*jobs.Job) error { return v.env.Conn.SetFavourite(name, starred) }
	jobs.Do(v.env.Jobs, new(jobs.Slot), "", set, func(err error) {
		v.rebuild(false)
		if err != nil {
			v.env.Fail(nil, err)
		}
	})
}

// RowOf returns the first row of a key, a folder's prefix or a table, or -1.
func (v *View) RowOf(id string) int {
	return slices.IndexFunc(v.shown, func(row explorer.Row) bool { return row.ID == id && row.Kind <= explorer.KeyRow })
}

// SelectedPrefix is that of the selected folder, or "".
func (v *View) SelectedPrefix() string {
	if row := v.selectedRow(); row.Kind == explorer.FolderRow {
		return row.Group.Prefix
	}
	return ""
}

// selectedRow returns a row that is neither folder nor key if nothing is selected.
func (v *View) selectedRow() explorer.Row {
	at := v.rows.Selected()
	if selection := v.rows.Selection(); len(selection) > 0 && !slices.Contains(selection, at) {
		at = selection[0] // the cursor has moved on to a folder
	}
	if at >= 0 {
		return v.shown[at]
	}
	return explorer.Row{Kind: explorer.MoreRow}
}

// summary says what the rows are, and how much of the database they stand for.
func (v *View) summary() (headline, caption string, whole bool) {
	conn, inv := v.env.Conn, v.env.Conn.Inventory()
	switch selected := len(v.selectedKeys()); {
	case selected > 1:
		return explorer.Keys(int64(selected)) + " selected", "Right-click or Actions works on all of them", true
	case v.found != nil:
		return v.searchSummary()
	case inv == nil && v.reading.Busy():
		return "Reading…", "", true
	case inv == nil:
		return "Nothing read yet", "", true
	case inv.Keys == nil:
		return explorer.Headline(conn.Engine, inv), "", true
	}
	return explorer.KeysRead(inv, v.total), "Grouped by " + strings.ToLower(conn.Engine.Labels.Entity), true
}

func (v *View) searchSummary() (headline, caption string, whole bool) {
	conn := v.env.Conn
	headline = explorer.Keys(int64(len(v.shown))) + " found"
	if len(v.shown) == 0 {
		headline = "No key matches"
	}
	switch {
	case v.found.Next != nil:
		return explorer.Keys(int64(len(v.shown)-1)) + " found so far", "Scroll down for more", false
	case v.filterType != "":
		return headline, "Only of the type " + string(v.filterType), true
	case conn.SearchIsLocal(v.keyFilter()) && !conn.Engine.Capabilities.ScanIsLocal:
		return headline, "In the scan of " + conn.Inventory().ReadAt.Format("15:04") + "; F5 scans again", true
	}
	return headline, "In the whole database", true
}

func (v *View) refreshHeader() {
	conn, busy := v.env.Conn, v.reading.Busy()
	inv := conn.Inventory()
	headline, reach, whole := v.summary()
	ink, notes := kit.Muted, ""
	if !whole {
		ink = kit.Amber
	}
	if inv != nil && v.found == nil {
		notes = strings.Join(inv.Notes, " ")
		if inv.Complete && inv.RowCount() == 0 && conn.Can.Keys {
			notes += " Nothing is here yet."
		}
	}
	kit.SetVisible(v.reach, reach != "")
	v.headline.Set(headline)
	v.reach.SetInked(reach, ink)
	v.notes.Set(texts.Shorten(strings.TrimSpace(notes), 300))
	label := "Scan all"
	if busy {
		label = "Stop"
	}
	if label != v.scan.Text {
		v.scan.SetText(label)
	}
	kit.SetVisible(v.scan, conn.Can.Keys && inv != nil && !inv.Complete && v.found == nil)
	kit.SetVisible(v.asTable, conn.Can.Queries && v.found != nil && len(v.shown) > 1 && len(v.selectedKeys()) < 2)
	kit.Relayout(v.frame)
}
