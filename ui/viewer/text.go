// Package viewer shows one text or value of any length.
package viewer

import (
	"strings"

	"fyne.io/fyne/v2"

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
}

// NewText returns an empty view.
func NewText(group *jobs.Group) *Text {
	v := &Text{group: group, document: view.Lines("", 1), width: 80}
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
		v.document = document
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

func (v *Text) paintLine(p *kit.Painter, row int, _, y, height float32) {
	x := float32(8)
	for _, span := range v.document.Line(row) {
		if strings.TrimSpace(span.Text) != "" {
			p.Text(x, y, height, span.Text, kit.Mono, styleInks[span.Style])
		}
		x += kit.Mono.Width(span.Text)
	}
}
