package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
)

// Icons that Fyne lacks.
var (
	// ColumnsIcon is two panes side by side.
	ColumnsIcon = NewIcon("columns", "M3 4h18v16H3zM5 6v12h6V6zM13 6v12h6V6z")
	// ClockIcon stands for an expiry.
	ClockIcon = NewIcon("clock", "M12 3a9 9 0 1 1 0 18a9 9 0 1 1 0-18zM12 5a7 7 0 1 0 0 14a7 7 0 1 0 0-14z"+
		"M11 7h2v4.5l3 2l-1.1 1.7l-3.9-2.6z")
	// RenameIcon is a text cursor in a box.
	RenameIcon = NewIcon("rename", "M2 7h11v2H4v6h9v2H2zM19 7h3v10h-3v-2h1V9h-1zM13 3h6v2h-2v14h2v2h-6v-2h2V5h-2z")
	// emptyBoxIcon replaces Fyne's, whose hairline is lost on white.
	emptyBoxIcon = NewIcon("box", "M5 3h14a2 2 0 0 1 2 2v14a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V5a2 2 0 0 1 2-2zM5 5v14h14V5z")
	// FilterIcon is a funnel.
	FilterIcon = NewIcon("filter", "M4 5h16l-6 8v6l-4-2v-4z")
)

// NewIcon returns an icon in the colour of text, from an SVG path on a square of 24 units.
func NewIcon(name, path string) fyne.Resource {
	svg := `<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24" viewBox="0 0 24 24">` +
		`<path d="` + path + `"/></svg>`
	return theme.NewThemedResource(fyne.NewStaticResource(name+".svg", []byte(svg)))
}
