// Package viewer shows one text or value of any length.
package viewer

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer/view"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// Text shows a text as lines that fit its width.
type Text struct {
	Rows *kit.Rows

	group *jobs.Group
	slot  jobs.Slot
	// render lays the text out for a width. It runs in the background.
	render   func(width int) *view.Document
	document *view.Document
	width    int
	// onRendered may be nil.
	onRendered func()
	// marked is the line that was found or whose menu is open, or -1. found is the text to mark in all.
	marked int
	found  string
	// folds is replaced, never changed, as a layout in the background reads it.
	folds view.Folds
}

// NewText returns an empty view.
func NewText(group *jobs.Group) *Text {
	v := &Text{group: group, document: view.Lines("", 1), width: 80, marked: -1}
	v.Rows = kit.NewRows(v.paintLine)
	v.Rows.Dense = true
	v.Rows.OnCopy = func() string { return v.document.Text }
	v.Rows.OnShown = func(int, int) {
		if v.render != nil && v.columns() != v.width {
			v.layOut(v.render, false)
		}
	}
	return v
}

func (v *Text) columns() int {
	if v.Rows.Size().Width == 0 {
		return v.width
	}
	return max(12, int((v.Rows.Size().Width-20)/kit.Advance()))
}

// ShowPlain shows text of Keyplan's own, where a tab is only an indent.
func (v *Text) ShowPlain(text string) {
	v.Show(func(width int) *view.Document {
		document := view.Lines(strings.ReplaceAll(text, "\t", "    "), width)
		document.Text = text
		return document
	})
}

// Show shows what render lays out, from its top.
func (v *Text) Show(render func(width int) *view.Document) { v.layOut(render, true) }

func (v *Text) layOut(render func(width int) *view.Document, fromTop bool) {
	width := v.columns()
	v.render, v.width = render, width
	work := func(*jobs.Job) (*view.Document, error) { return render(width), nil }
	jobs.Start(v.group, &v.slot, "", work, func(document *view.Document, err error) {
		if err != nil {
			return
		}
		v.document, v.marked = document, -1
		if fromTop {
			v.Rows.Reset(document.Len, -1)
		} else {
			v.Rows.Update(document.Len, -1, 0)
		}
		if v.onRendered != nil {
			v.onRendered()
		}
	})
}

var styleInks = [...]fyne.ThemeColorName{
	view.Plain: kit.Ink, view.Faint: kit.Muted, view.Name: kit.Accent, view.String: kit.Amber,
	view.Number: kit.Blue, view.Keyword: kit.Purple, view.Added: kit.Green, view.Removed: kit.Red,
}

// margin is the space before the first column.
const margin = 8

func (v *Text) paintLine(p *kit.Painter, row int, _, y, height float32) {
	if row == v.marked {
		p.Box(0, y, p.Size.Width, height, 0, kit.MarkTint)
	}
	x := float32(margin)
	for i, span := range v.document.Line(row) {
		if i == 1 && v.document.Member != nil && x > margin && v.document.Member(row).Opens {
			paintFoldMark(p, x-kit.Advance(), y+height/2, v.folds[v.document.Member(row).Fold])
		}
		if strings.TrimSpace(span.Text) != "" {
			v.paintMatches(p, x, y, height, span.Text)
			p.Text(x, y, height, span.Text, kit.Mono, styleInks[span.Style])
		}
		x += kit.Mono.Width(span.Text)
	}
}

func paintFoldMark(p *kit.Painter, x, y float32, folded bool) {
	tip, first, second := fyne.NewPos(x, y+2), fyne.NewPos(x-3.5, y-1.5), fyne.NewPos(x+3.5, y-1.5)
	if folded {
		tip, first, second = fyne.NewPos(x+2, y), fyne.NewPos(x-1.5, y-3.5), fyne.NewPos(x-1.5, y+3.5)
	}
	p.Line(first, tip, kit.Muted)
	p.Line(second, tip, kit.Muted)
}

func (v *Text) paintMatches(p *kit.Painter, x, y, height float32, text string) {
	if v.found == "" {
		return
	}
	found := strings.ToLower(v.found)
	parts := strings.Split(strings.ToLower(text), found)
	for _, before := range parts[:len(parts)-1] {
		x += kit.Mono.Width(before)
		p.Box(x, y, kit.Mono.Width(found), height, 2, theme.ColorNameSelection)
		x += kit.Mono.Width(found)
	}
}

// mark marks a line and brings it into view.
func (v *Text) mark(row int) {
	v.marked = row
	v.Rows.Select(row)
	v.Rows.Refresh()
}
