package results

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/ui/kit"
)

// outcome stands where the rows would be if there are none: it says what a write did, or that nothing matches.
type outcome struct {
	view    *View
	root    *fyne.Container
	words   *kit.Prose
	changes *kit.Button
}

func newOutcome(v *View) *outcome {
	o := &outcome{view: v, words: kit.Paragraph("")}
	o.words.Centre()
	see := func() { v.host.ShowChange(v.doc.Change) }
	o.changes = kit.NewButton("See each key before and after", theme.HistoryIcon(), see)
	o.root = kit.Hidden(kit.Centred(40, kit.Column(o.words, container.NewCenter(kit.Pad(6, 0, o.changes)))))
	return o
}

func (o *outcome) show() {
	v, words := o.view, ""
	switch source := v.source(); {
	case source == nil || source.Next != nil:
	case len(source.Columns) == 0:
		words = strings.Join(source.Notes, " ")
	case v.grid.Shown().Len() > 0:
	case v.filters.search.Text != "" || len(v.filters.listed) > 0:
		words = "No row matches the filter."
	default:
		words = "There are no rows."
	}
	o.words.Set(words)
	kit.SetVisible(o.changes, v.doc.Change != "")
	kit.SetVisible(o.root, words != "")
	if words != "" {
		o.root.Refresh()
	}
}
