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
	DeleteKey(name string)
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
	scan            *kit.Button
	rows            *kit.Rows

	tree explorer.Tree
	// shown and found are those of the latest [listing].
	shown      []explorer.Row
	found      *providers.Result
	filterMode explorer.FilterMode
	filterType inventory.ValueType
	// types are looked up for the keys in view that the reading has no type for.
	types map[string]inventory.ValueType

	reading, building, describing jobs.Slot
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
		filterMode: explorer.Wildcard, types: map[string]inventory.ValueType{},
		headline: kit.NewLine("", kit.Bold, kit.Ink), reach: kit.NewLine("", kit.Caption, kit.Muted),
		notes: kit.NewProse("", kit.Caption, kit.Muted), problem: kit.NewBanner(kit.ErrorTint, 6),
	}
	v.rows = kit.NewRows(v.paintRow)
	v.rows.OnSelect, v.rows.OnTap, v.rows.OnActivate = v.selected, v.tapped, v.activated
	v.rows.OnKey, v.rows.OnShown = v.typedKey, v.cameIntoView
	v.rows.OnMenu = func(_ int, at fyne.Position) { kit.ShowMenu(v.rows, at, v.menu()) }
	v.rows.OnCopy = func() string { return v.selectedRow().ID }

	v.filter = kit.NewEntry("Filter " + strings.ToLower(conn.Engine.Labels.Entities) + "…")
	v.filter.OnChanged = func(string) { v.rebuild(true) }
	v.filter.OnSubmitted = func(string) { v.FocusTree() }
	tools := container.NewHBox()
	if conn.Can.Keys {
		v.filter.PlaceHolder = "Filter keys…"
		tools.Add(kit.NewMenuButton("", v.filterChoices))
	}
	v.scan = kit.Hidden(kit.NewButton("Scan all", theme.SearchIcon(), func() {
		if v.reading.Busy() {
			v.reading.Stop()
		} else {
			v.ScanAll()
		}
	}))
	menus := container.NewHBox(kit.NewMenuButton("Actions", v.menu))
	if conn.Can.Databases {
		menus.Add(v.databaseButton())
	}
	header := kit.Column(kit.Pad(2, 2, kit.Beside(v.filter, tools)),
		kit.Beside(kit.Column(v.headline, v.reach), container.NewCenter(v.scan)), v.problem.Container, v.notes)
	footer := container.NewBorder(nil, nil, menus, kit.NewQuiet("", theme.ViewRefreshIcon(), host.Refresh))
	v.frame = kit.Frame(kit.Pad(6, 6, header), v.rows, kit.Pad(2, 4, footer))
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

// FollowKey moves the selection from another key to one that was opened elsewhere.
func (v *View) FollowKey(name string) {
	if row := v.selectedRow(); row.Kind == explorer.KeyRow && row.ID != name {
		v.rows.Update(len(v.shown), slices.IndexFunc(v.shown, explorer.Row{Kind: explorer.KeyRow, ID: name}.Same), 0)
	}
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
	if at := v.rows.Selected(); at >= 0 {
		return v.shown[at]
	}
	return explorer.Row{Kind: explorer.MoreRow}
}

func (v *View) refreshHeader() {
	conn, busy := v.env.Conn, v.reading.Busy()
	inv := conn.Inventory()
	headline, reach, ink, notes := "Nothing read yet", "", kit.Muted, ""
	switch {
	case v.found != nil:
		headline, reach = explorer.Keys(int64(len(v.shown)))+" found", "complete"
		if v.found.Next != nil {
			headline, reach, ink = explorer.Keys(int64(len(v.shown)-1))+" found so far", "scroll down for more", kit.Amber
		}
		if v.filterType != "" {
			reach += ", of type " + string(v.filterType)
		}
	case inv != nil:
		headline, reach, notes = explorer.Headline(conn.Engine, inv), explorer.Reach(inv), strings.Join(inv.Notes, " ")
		if !inv.Complete {
			ink = kit.Amber
		} else if inv.RowCount() == 0 && conn.Can.Keys {
			notes += " Nothing is here yet. New Key, under Actions, adds the first."
		}
	case busy:
		headline = "Reading…"
	}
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
	kit.SetVisible(v.scan, conn.Can.Keys && inv != nil && !inv.Complete)
	kit.Relayout(v.frame)
}
