package results

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/ui/kit"
)

// footer says how many rows are at hand, and gets more.
type footer struct {
	view                *View
	root, buttons       *fyne.Container
	notes               *kit.Prose
	selected, next, all *kit.Button
}

func newFooter(v *View) *footer {
	f := &footer{
		view: v, notes: kit.Note(""), selected: kit.NewMenuButton("", v.grid.MenuItems),
		next: kit.NewQuiet("Next page", nil, func() { v.loadMore(0) }),
		all:  kit.NewQuiet("All pages", nil, func() { v.keep(); v.loadMore(workbench.MaxLoadedRows) }),
	}
	f.buttons = kit.Row(f.selected, f.next, f.all)
	f.root = kit.Hidden(kit.Column(kit.Rule(), kit.Pad(0, 6, kit.Across(nil, f.notes, container.NewCenter(f.buttons)))))
	return f
}

func (f *footer) show() {
	v := f.view
	source := v.source()
	if source == nil || len(source.Columns) == 0 {
		f.root.Hide()
		return
	}
	kit.SetVisible(f.root, !v.lone() || source.Next != nil || len(source.Notes) > 0)
	f.notes.Set(strings.Join(append([]string{f.extent()}, source.Notes...), " "))
	selected := len(v.grid.Selection())
	if label := explorer.Number(int64(selected)) + " selected"; selected > 1 && label != f.selected.Text {
		f.selected.SetText(label)
	}
	kit.SetVisible(f.selected, selected > 1)
	kit.SetVisible(f.next, source.Next != nil)
	kit.SetVisible(f.all, source.Next != nil && !v.doc.IsText())
	kit.Relayout(f.buttons)
}

// extent says how much is loaded, and what a sort or a filter covers.
func (f *footer) extent() string {
	v := f.view
	shown, source := v.grid.Shown(), v.source()
	if v.doc.IsText() {
		return explorer.Size(int64(len(v.viewer.Cell().Text))) + " read."
	}
	extent := explorer.RowsOf(source) + "."
	if shown.Filter != "" {
		extent += " The filter leaves " + explorer.Number(int64(shown.Len())) + "."
	}
	switch {
	case source.Next != nil && v.doc.Whole() == nil:
		extent += " Sorting and filtering cover only these."
	case v.doc.Patched:
		extent += " Those in view are up to date; Refresh reads them all."
	}
	return extent
}
