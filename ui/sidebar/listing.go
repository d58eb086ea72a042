package sidebar

import (
	"slices"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
	"keyplan/ui/pane"
)

// listing is the rows of the tree or of a search.
type listing struct {
	shown []explorer.Row
	// found is the latest page of a search, or nil for the tree.
	found *providers.Result
}

func (l listing) Close() { l.found.Close() }

func (v *View) filtering() bool { return v.filter.Text != "" || v.filterType != "" }

func (v *View) keyFilter() providers.KeyFilter {
	return explorer.Filter(v.filter.Text, v.filterMode, v.filterType)
}

// rebuild works the rows out in the background. typed says that the filter changed,
// so the list starts from its top.
func (v *View) rebuild(typed bool) {
	conn, tree, filtering := v.env.Conn, v.tree, v.filtering()
	inv, filter := conn.Inventory(), v.keyFilter()
	label, wanted := "", len(v.shown)
	if filtering {
		label = "Searching"
	}
	if typed {
		wanted = 0
	}
	jobs.Start(v.env.Jobs, &v.building, label, func(job *jobs.Job) (listing, error) {
		switch {
		case filtering && conn.Can.Keys:
			// Only a search that asks the database waits for typing to pause.
			if typed && !conn.SearchIsLocal(filter) && job.Settle(pane.TypingPause) != nil {
				return listing{}, job.Err()
			}
			page, err := conn.Search(job, filter)
			if err != nil {
				return listing{}, err
			}
			if page.Next == nil {
				slices.SortFunc(page.Rows, func(a, b []providers.Cell) int { return explorer.CompareNames(a[0].Text, b[0].Text) })
			}
			return gather(job, nil, page, wanted)
		case inv == nil:
			return listing{}, nil
		case filtering:
			return listing{shown: tree.TableRows(inv, filter)}, nil
		}
		return listing{shown: append(starredRows(conn), tree.Rows(inv)...)}, nil
	}, func(next listing, err error) {
		if v.found != nil {
			v.env.Jobs.Go(v.found.Close)
		}
		v.show(next, err, typed)
	})
}

func starredRows(conn *workbench.Connection) (rows []explorer.Row) {
	for _, name := range conn.Favourites() {
		row := explorer.RowOfKey(inventory.Key{Name: name})
		row.Starred = true
		rows = append(rows, row)
	}
	return rows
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
func (v *View) show(next listing, err error, fromTop bool) {
	if err != nil {
		v.problem.Set("The search did not finish. " + workbench.Message(err))
		v.env.Jobs.Go(next.Close)
		next = listing{}
	} else if fromTop {
		v.problem.Set("")
	}
	selected, shift := v.selectionIn(next.shown), 0
	if top := v.rows.Top(); top > 0 && top < len(v.shown) {
		if now := slices.IndexFunc(next.shown, v.shown[top].Same); now >= 0 {
			shift = now - top
		}
	}
	several := v.severalIn(next.shown)
	v.shown, v.found = next.shown, next.found
	if fromTop {
		v.rows.Reset(len(v.shown), -1)
	} else {
		v.rows.Update(len(v.shown), selected, shift)
		if len(several) > 1 {
			v.rows.SetSelection(several)
		}
	}
	if !v.reading.Busy() {
		v.catchUp()
	}
	v.refreshHeader()
}

// selectionIn finds the selected row among new ones, or returns -1. A row that has
// gone leaves the selection to its folder, never to a neighbour.
func (v *View) selectionIn(rows []explorer.Row) int {
	at, selected := v.rows.Selected(), -1
	for depth := v.selectedRow().Depth; at >= 0 && depth >= 0 && selected < 0; at-- {
		if v.shown[at].Depth == depth {
			selected, depth = slices.IndexFunc(rows, v.shown[at].Same), depth-1
		}
	}
	return selected
}

// cameIntoView fetches what the rows in view still lack: the rest of a folder, and types.
func (v *View) cameIntoView(first, last int) {
	var untyped []string
	for _, row := range v.shown[first:last] {
		if _, asked := v.types[row.ID]; row.Kind == explorer.KeyRow && row.Badge == "" && !asked {
			untyped = append(untyped, row.ID)
		} else if row.Kind == explorer.MoreRow && !v.building.Busy() {
			v.extend(row)
		}
	}
	if len(untyped) == 0 || v.describing.Busy() {
		return
	}
	describe := func(job *jobs.Job) ([]inventory.KeyInfo, error) { return v.env.Conn.Describe(job, untyped) }
	jobs.Start(v.env.Jobs, &v.describing, "", describe, func(infos []inventory.KeyInfo, _ error) {
		// A failure leaves the badges empty, and is not tried again until the next reading.
		for _, name := range untyped {
			v.types[name] = ""
		}
		for _, info := range infos {
			v.types[info.Name] = info.Type
			if !info.Exists {
				v.types[info.Name] = gone
			}
		}
		v.rows.Refresh()
	})
}

func (v *View) extend(more explorer.Row) {
	if v.found == nil {
		v.tree = v.tree.Extended(more.ID)
		v.rebuild(false)
		return
	}
	rows, last := slices.Clip(v.shown[:len(v.shown)-1]), v.found
	jobs.Start(v.env.Jobs, &v.building, "Searching", func(job *jobs.Job) (listing, error) {
		page, err := last.Next(job)
		if err != nil {
			return listing{found: last}, err
		}
		return gather(job, rows, page, 0)
	}, func(next listing, err error) { v.show(next, err, false) })
}
