package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
)

// These select several rows of a [Rows] that is Multiple. Rows are known by position, so
// [Rows.Update] drops all but one, and the owner selects its own again with [Rows.SetSelection].

// IsSelected reports whether a row is in the selection.
func (r *Rows) IsSelected(row int) bool {
	if r.several == nil {
		return row == r.selected
	}
	return r.several[row]
}

// Selection returns the selected rows, in order.
func (r *Rows) Selection() (rows []int) {
	if r.several == nil && r.selected >= 0 {
		return []int{r.selected}
	}
	count := 0
	for _, selected := range r.several {
		if selected {
			count++
		}
	}
	rows = make([]int, 0, count) // growing it would hold the window up on 100,000 rows
	for row, selected := range r.several {
		if selected {
			rows = append(rows, row)
		}
	}
	return rows
}

// SetSelection selects rows, and tells nobody.
func (r *Rows) SetSelection(rows []int) {
	r.several = make([]bool, r.count)
	for _, row := range rows {
		r.several[row] = true
	}
	r.Refresh()
}

// Extend selects from the row that was last clicked to another, as Shift does.
func (r *Rows) Extend(row int) {
	if r.several == nil {
		r.pivot = max(0, r.selected)
	}
	r.selected = max(0, min(row, r.count-1))
	r.reveal(r.selected)
	r.selectRange(min(r.pivot, r.selected), max(r.pivot, r.selected)+1)
}

// SelectAll selects every row, as Ctrl+A does.
func (r *Rows) SelectAll() {
	r.selected, r.pivot = min(max(0, r.selected), r.count-1), 0
	r.selectRange(0, r.count)
}

func (r *Rows) selectRange(from, to int) {
	r.several = make([]bool, r.count)
	for row := from; row < min(to, r.count); row++ {
		r.several[row] = true
	}
	r.selectionChanged()
}

// Toggle adds a row to the selection or takes it out, as a click with Ctrl does.
func (r *Rows) Toggle(row int) {
	if r.several == nil {
		r.SetSelection(r.Selection())
	}
	r.several[row] = !r.several[row]
	r.selected, r.pivot = row, row
	// An action on one row must not take one that looks unselected.
	if rest := r.Selection(); len(rest) == 0 {
		r.several = nil
	} else if !r.several[row] {
		r.selected = rest[0]
	}
	r.selectionChanged()
}

func (r *Rows) selectionChanged() {
	r.Refresh()
	if r.OnSelection != nil {
		r.OnSelection()
	}
}

// tappedWithKeys handles a click with Shift or Ctrl, and reports whether it was one.
func (r *Rows) tappedWithKeys(row int) bool {
	held := r.held
	r.held = 0
	switch {
	case !r.Multiple || row < 0:
		return false
	case held&fyne.KeyModifierShift != 0:
		r.Extend(row)
	case held&fyne.KeyModifierShortcutDefault != 0:
		r.Toggle(row)
	default:
		return false
	}
	return true
}

// MouseDown implements [desktop.Mouseable]. A tap does not say which keys were held.
func (r *Rows) MouseDown(event *desktop.MouseEvent) { r.held = event.Modifier }

// MouseUp implements [desktop.Mouseable].
func (r *Rows) MouseUp(*desktop.MouseEvent) {}
