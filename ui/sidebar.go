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

// sidebar is the explorer: the tree of groupings and keys, or the keys that a filter finds.
type sidebar struct {
	tab  *tab
	root *fyne.Container
	// store is nil where the rows are tables.
	store providers.KeyStore

	filter          *kit.Entry
	headline, reach *kit.Line
	notes           *kit.Prose
	problem         *kit.Banner
	scan            *kit.Button
	rows            *kit.Rows

	tree  explorer.Tree
	shown []explorer.Row
	// found is the latest page of a search, or nil while the tree shows.
	found      *providers.Result
	filterMode explorer.FilterMode
	filterType inventory.ValueType
	// types are looked up for the keys in view that the reading has no type for.
	types map[string]inventory.ValueType

	building, typing jobs.Slot
	// stale says that the inventory changed while a search was running.
	stale bool
}

func newSidebar(t *tab) *sidebar {
	s := &sidebar{tab: t, filterMode: explorer.Wildcard, types: map[string]inventory.ValueType{}, tree: explorer.Tree{Separator: t.conn.Target.Separator},
		headline: kit.NewLine("", kit.Bold, kit.Ink), reach: kit.NewLine("", kit.Caption, kit.Muted), notes: kit.NewProse("", kit.Caption, kit.Muted), problem: kit.NewBanner(kit.ErrorTint, 6)}
	s.store, _ = t.conn.Provider.(providers.KeyStore)
	s.rows = kit.NewRows(s.paintRow)
	s.rows.OnSelect, s.rows.OnTap, s.rows.OnKey, s.rows.OnShown = s.selected, s.tapped, s.typedKey, s.cameIntoView
	s.rows.OnActivate = s.activated
	s.rows.OnMenu = func(row int, at fyne.Position) { kit.ShowMenu(s.rows, at, s.menuOf(s.shown[row])) }
	s.rows.OnCopy = func() string { return copyable(s.selectedRow().ID) }

	s.filter = kit.NewEntry("Filter " + strings.ToLower(t.conn.Engine.Labels.Entities) + "…")
	s.filter.OnChanged = func(string) { s.rebuild(true) }
	s.filter.OnSubmitted = func(string) { s.focusTree() }
	tools := container.NewHBox()
	if s.store != nil {
		s.filter.PlaceHolder = "Filter keys…"
		tools.Add(kit.NewMenuButton("", s.filterMenu))
	}
	s.scan = kit.Hidden(kit.NewButton("Scan all", theme.SearchIcon(), func() {
		if t.reading.Busy() {
			t.reading.Stop()
		} else {
			t.scanAll()
		}
	}))
	footer := container.NewHBox(kit.NewMenuButton("Actions", func() []*fyne.MenuItem { return s.menuOf(s.selectedRow()) }))
	if lister, ok := t.conn.Provider.(providers.DatabaseLister); ok {
		footer.Add(t.databaseButton(lister))
	}
	header := kit.Column(kit.Pad(2, 2, kit.Beside(s.filter, tools)),
		kit.Beside(kit.Column(s.headline, s.reach), container.NewCenter(s.scan)), s.problem.Container, s.notes)
	s.root = kit.Frame(kit.Pad(6, 6, header), s.rows, kit.Pad(2, 4, container.NewBorder(nil, nil, footer, kit.NewQuiet("", theme.ViewRefreshIcon(), t.refresh))))
	s.root = kit.Fill(kit.Surface, 0, s.root)
	if inv := t.conn.Inventory(); inv != nil {
		s.show(listing{rows: s.tree.Rows(inv)}, nil, true)
	}
	return s
}

func (s *sidebar) focusFilter() {
	s.tab.focus(s.filter)
	s.filter.SelectAll()
}

func (s *sidebar) focusTree() {
	s.tab.focus(s.rows)
	if s.rows.Selected() < 0 {
		s.rows.Select(0)
	}
}

// selectedRow returns a row of no kind that has a menu if nothing is selected.
func (s *sidebar) selectedRow() explorer.Row {
	if at := s.rows.Selected(); at >= 0 {
		return s.shown[at]
	}
	return explorer.Row{Kind: explorer.MoreRow}
}

func (s *sidebar) filtering() bool { return s.filter.Text != "" || s.filterType != "" }

func (s *sidebar) inventoryChanged() {
	s.types = map[string]inventory.ValueType{}
	s.problem.Set("")
	if s.stale = s.filtering() && s.store != nil && (s.building.Busy() || s.tab.reading.Busy()); !s.stale {
		s.rebuild(false)
	}
	s.refreshHeader()
}

func (s *sidebar) readingEnded(err error) {
	if providers.CodeOf(err) == providers.CodeStopped {
		s.tab.say("Stopped. The explorer shows what was read.")
	} else if err != nil {
		s.problem.Set(workbench.Message(err) + " F5 tries again.")
	}
	s.catchUp()
	s.refreshHeader()
}

func (s *sidebar) catchUp() {
	if s.stale {
		s.stale = false
		s.rebuild(false)
	}
}

func (s *sidebar) refreshHeader() {
	inv, busy := s.tab.conn.Inventory(), s.tab.reading.Busy()
	headline, reach, ink, notes := "Nothing read yet", "", kit.Muted, ""
	switch {
	case s.found != nil:
		headline, reach = explorer.Keys(int64(len(s.shown)))+" found", "complete"
		if s.found.Next != nil {
			headline, reach, ink = explorer.Keys(int64(len(s.shown)-1))+" found so far", "scroll down for more", kit.Amber
		}
		if s.filterType != "" {
			reach += ", of type " + string(s.filterType)
		}
	case inv != nil:
		headline, reach, notes = explorer.Headline(s.tab.conn.Engine, inv), explorer.Reach(inv), strings.Join(inv.Notes, " ")
		if !inv.Complete {
			ink = kit.Amber
		} else if inv.RowCount() == 0 && s.store != nil {
			notes += " Nothing is here yet. New Key, under Actions, adds the first."
		}
	case busy:
		headline = "Reading…"
	}
	s.headline.Set(headline)
	s.reach.SetInked(reach, ink)
	s.notes.Set(texts.Shorten(strings.TrimSpace(notes), 300))
	if label := map[bool]string{false: "Scan all", true: "Stop"}[busy]; label != s.scan.Text {
		s.scan.SetText(label)
	}
	kit.SetVisible(s.scan, s.store != nil && inv != nil && !inv.Complete)
	kit.Relayout(s.root.Objects[1].(*fyne.Container))
}

// listing is what a build gives.
type listing struct {
	rows  []explorer.Row
	found *providers.Result
}

func (l listing) Close() { l.found.Close() }

// rebuild works the rows out in the background. typed says that the filter changed,
// so the list starts from its top.
func (s *sidebar) rebuild(typed bool) {
	conn, tree := s.tab.conn, s.tree
	inv, filtering, filter := conn.Inventory(), s.filtering(), explorer.Filter(s.filter.Text, s.filterMode, s.filterType)
	label, wanted := "", len(s.shown)
	if filtering {
		label = "Searching"
	}
	jobs.Start(s.tab.jobs, &s.building, label, func(job *jobs.Job) (l listing, err error) {
		if typed && filtering {
			wanted = 0
			// Only a search that asks the database waits for typing to pause.
			if s.store != nil && !conn.SearchIsLocal(filter) {
				err = job.Settle(typingPause)
			}
		}
		switch {
		case err != nil:
		case filtering && s.store != nil:
			if l.found, err = conn.Search(job, filter); err == nil {
				return gather(job, nil, l.found, wanted)
			}
		case inv != nil && filtering:
			l.rows = tree.TableRows(inv, filter)
		case inv != nil:
			l.rows = tree.Rows(inv)
		}
		return l, err
	}, func(l listing, err error) {
		if s.found != nil {
			s.tab.app.later(s.found.Close)
		}
		s.show(l, err, typed)
	})
}

// gather adds a page of found keys to rows, and further pages until it has wanted rows.
func gather(job *jobs.Job, rows []explorer.Row, page *providers.Result, wanted int) (listing, error) {
	for {
		for _, row := range page.Rows {
			rows = append(rows, explorer.RowOfKey(inventory.Key{Name: row[0].Text}))
		}
		if page.Next == nil {
			return listing{rows, page}, nil
		}
		if len(rows)+1 >= wanted {
			return listing{append(rows, explorer.Row{Kind: explorer.MoreRow, Label: "More…"}), page}, nil
		}
		next, err := page.Next(job)
		if err != nil {
			return listing{found: page}, err
		}
		page = next
	}
}

// show replaces the rows, and keeps the selection and the row at the top where they are.
func (s *sidebar) show(l listing, err error, fromTop bool) {
	defer s.refreshHeader()
	if err != nil {
		s.problem.Set("The search did not finish. " + workbench.Message(err))
		s.tab.app.later(l.Close)
		l = listing{}
	} else if fromTop {
		s.problem.Set("")
	}
	selected, shift := -1, 0
	if at := s.rows.Selected(); at >= 0 {
		// A row that has gone leaves the selection to its folder, never to a stranger.
		for depth := s.shown[at].Depth; at >= 0 && depth >= 0 && selected < 0; at-- {
			if s.shown[at].Depth == depth {
				selected, depth = slices.IndexFunc(l.rows, s.shown[at].Same), depth-1
			}
		}
	}
	if top := s.rows.Top(); top > 0 && top < len(s.shown) {
		if now := slices.IndexFunc(l.rows, s.shown[top].Same); now >= 0 {
			shift = now - top
		}
	}
	s.shown, s.found = l.rows, l.found
	if fromTop {
		s.rows.Reset(len(s.shown), -1)
	} else {
		s.rows.Update(len(s.shown), selected, shift)
	}
	if !s.tab.reading.Busy() {
		s.catchUp()
	}
}

// cameIntoView fetches what the rows in view still lack: the rest of a folder, and types.
func (s *sidebar) cameIntoView(first, last int) {
	var untyped []string
	for _, row := range s.shown[first:last] {
		if _, asked := s.types[row.ID]; row.Kind == explorer.KeyRow && row.Badge == "" && !asked {
			untyped = append(untyped, row.ID)
		} else if row.Kind == explorer.MoreRow && !s.building.Busy() {
			s.extend(row)
		}
	}
	if len(untyped) == 0 || s.typing.Busy() {
		return
	}
	jobs.Start(s.tab.jobs, &s.typing, "", func(job *jobs.Job) ([]inventory.KeyInfo, error) { return s.store.Describe(job, untyped) }, func(infos []inventory.KeyInfo, _ error) {
		// A failure leaves the badges empty, and is not tried again until the next reading.
		for _, name := range untyped {
			s.types[name] = ""
		}
		for _, info := range infos {
			if s.types[info.Name] = info.Type; !info.Exists {
				s.types[info.Name] = "gone"
			}
		}
		s.rows.Refresh()
	})
}

func (s *sidebar) extend(more explorer.Row) {
	if s.found == nil {
		s.tree = s.tree.Extended(more.ID)
		s.rebuild(false)
		return
	}
	rows, last := slices.Clip(s.shown[:len(s.shown)-1]), s.found
	jobs.Start(s.tab.jobs, &s.building, "Searching", func(job *jobs.Job) (listing, error) {
		page, err := last.Next(job)
		if err != nil {
			return listing{found: last}, err
		}
		return gather(job, rows, page, 0)
	}, func(l listing, err error) { s.show(l, err, false) })
}
