package grid

import (
	"fyne.io/fyne/v2"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// Tables shows one of several small tables. It hides while there are none.
type Tables struct {
	Root *fyne.Container
	// OnOpenKey, if set, opens the key that a row names.
	OnOpenKey func(name string)

	strip  *kit.Tabs
	grid   *View
	tables []providers.Table
}

// NewTables returns an empty view.
func NewTables(env *pane.Env) *Tables {
	v := &Tables{grid: New(env)}
	v.strip = kit.NewTabs(func(int) {
		v.Reset()
		v.Show(v.tables)
	})
	v.grid.Rows.OnActivate = func(int) {
		switch shown, text := v.grid.shown, v.grid.Cell().Text; {
		case shown.Source.Keyed && v.OnOpenKey != nil:
			v.OnOpenKey(v.grid.Row()[0].Text)
		case len(text) > usualColumnWidth*2/3: // some of it may be cut off
			env.ShowText(texts.Escape(shown.Columns[v.grid.column]), nil, text)
		}
	}
	v.Root = kit.Frame(v.strip, v.grid.Rows, nil)
	return v
}

// Reset forgets the user's place and order.
func (v *Tables) Reset() { v.grid.Reset(nil, 0) }

// Show shows a newer state of the tables.
func (v *Tables) Show(tables []providers.Table) {
	v.tables = tables
	kit.SetVisible(v.Root, len(tables) > 0)
	if len(tables) == 0 {
		return
	}
	tabs := make([]kit.Tab, len(tables))
	for i, table := range tables {
		tabs[i].Title = table.Title
	}
	v.strip.Set(tabs, min(v.strip.Selected(), len(tables)-1))
	kit.SetVisible(v.strip, len(tables) > 1)
	v.grid.ShowTable(tables[v.strip.Selected()])
	kit.Relayout(v.Root)
}
