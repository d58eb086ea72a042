package sidebar

import (
	"slices"
	"strings"

	"keyplan/explorer"
)

// selectedKeys are the names of the selected keys, each once: a favourite has two rows.
func (v *View) selectedKeys() (names []string) {
	seen := map[string]bool{}
	for _, at := range v.rows.Selection() {
		if row := v.shown[at]; row.Kind == explorer.KeyRow && !seen[row.ID] {
			names, seen[row.ID] = append(names, row.ID), true
		}
	}
	return names
}

// selectedSeveral leaves only keys selected. A folder may hold far more than is seen, and has its own actions.
func (v *View) selectedSeveral() {
	keys := slices.DeleteFunc(v.rows.Selection(), func(at int) bool { return v.shown[at].Kind != explorer.KeyRow })
	if len(keys) == 0 {
		v.rows.Update(len(v.shown), v.rows.Selected(), 0)
	} else {
		v.rows.SetSelection(keys)
	}
	v.refreshHeader()
}

// severalIn finds the selected keys among new rows.
func (v *View) severalIn(rows []explorer.Row) (found []int) {
	type place struct {
		name    string
		starred bool
	}
	selected := map[place]bool{}
	for _, at := range v.rows.Selection() {
		selected[place{v.shown[at].ID, v.shown[at].Starred}] = v.shown[at].Kind == explorer.KeyRow
	}
	for at, row := range rows {
		if row.Kind == explorer.KeyRow && selected[place{row.ID, row.Starred}] {
			found = append(found, at)
		}
	}
	return found
}

func (v *View) copied() string {
	if keys := v.selectedKeys(); len(keys) > 1 {
		return strings.Join(keys, "\n")
	}
	return v.selectedRow().ID
}
