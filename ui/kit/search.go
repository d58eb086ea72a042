package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"keyplan/ui/guard"
)

// NewSearch returns a box that narrows a list, and that a click on its cross empties.
func NewSearch(placeholder string) *Entry {
	box := NewEntry(placeholder)
	cross := &clearer{box: box}
	cross.init(cross, func() fyne.Size { return fyne.NewSquareSize(1.3 * Em()) }, func(p *Painter) {
		if box.Text == "" {
			return
		}
		centre, arm := fyne.NewPos(p.Size.Width/2, p.Size.Height/2), 0.28*Em()
		p.Line(centre.AddXY(-arm, -arm), centre.AddXY(arm, arm), Muted)
		p.Line(centre.AddXY(-arm, arm), centre.AddXY(arm, -arm), Muted)
	})
	box.ActionItem = cross
	return box
}

// ClearSearch empties an object if it is a search box with a text, and reports whether it was.
func ClearSearch(object fyne.Focusable) bool {
	box, isEntry := object.(*Entry)
	if !isEntry || box.Text == "" {
		return false
	}
	_, isSearch := box.ActionItem.(*clearer)
	if isSearch {
		box.With("")
	}
	return isSearch
}

// clearer is no button, as Tab would stop at that.
type clearer struct {
	Drawing
	box *Entry
}

func (c *clearer) Cursor() desktop.Cursor { return desktop.DefaultCursor }

func (c *clearer) Tapped(*fyne.PointEvent) {
	defer guard.Recover()
	Focus(c.box)
	c.box.With("")
}
