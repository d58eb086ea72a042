package results

import (
	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
)

// maxLinks bounds how many cells' links are remembered.
const maxLinks = 20_000

// links finds out which cells in view name a key.
type links struct {
	view *View
	// known has the key that each text names, or "".
	known   map[explorer.Mention]string
	finding jobs.Slot
}

// mention is what a cell says, or the zero value if it can name no key.
func (l *links) mention(row, column int) explorer.Mention {
	shown, value := l.view.grid.Shown(), l.view.doc.Value
	cell, first := shown.Cell(row, column), shown.Row(row)[0].Text
	mention := explorer.Mention{Text: cell.Text, Field: shown.Columns[column]}
	switch {
	case cell.Kind == providers.KindNull || cell.Partial() || (column == 0 && shown.Source.Keyed):
		return explorer.Mention{}
	case shown.Source.Keyed:
		mention.In = first
	case value == nil || value.Type == inventory.TypeStream:
	case value.Type == inventory.TypeHash && column == 1:
		mention.In, mention.Field = value.Name, first
	case value.Type != inventory.TypeHash && (column == 1) == (value.Type == inventory.TypeList):
		mention.In, mention.Field = value.Name, ""
	default:
		return explorer.Mention{}
	}
	return mention
}

func (l *links) at(row, column int) string {
	if len(l.known) == 0 {
		return ""
	}
	return l.known[l.mention(row, column)]
}

// find looks up the cells of some rows that are not known yet, in one round trip at most.
func (l *links) find(first, last int) {
	conn, inv := l.view.env.Conn, l.view.env.Conn.Inventory()
	if !conn.Can.Keys || inv == nil || l.finding.Busy() || l.view.doc.IsText() {
		return
	}
	var asked []explorer.Mention
	for row := first; row < last; row++ {
		for column := range l.view.grid.Shown().Columns {
			mention := l.mention(row, column)
			if _, known := l.known[mention]; !known && mention.Text != "" && len(mention.Text) <= explorer.MaxIDBytes {
				asked = append(asked, mention)
			}
		}
	}
	if len(asked) == 0 {
		return
	}
	resolve := func(job *jobs.Job) ([]string, error) { return conn.Resolve(job, asked), nil }
	jobs.Start(l.view.env.Jobs, &l.finding, "", resolve, func(keys []string, _ error) {
		if l.known == nil || len(l.known) > maxLinks {
			l.known = map[explorer.Mention]string{}
		}
		for i, key := range keys {
			l.known[asked[i]] = key
		}
		if len(keys) > 0 {
			l.view.grid.Rows.Refresh()
		}
	})
}

func (l *links) forget() {
	l.finding.Drop()
	l.known = nil
}
