package explorer

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// maxEntryColumns bounds the fields that are spread. Past it, their names are data.
const maxEntryColumns = 40

// entryFields returns the names of the fields of a result's stream entries, in the order of
// the last rows, which in a live view stay the same. It is nil if columns would hide anything.
func entryFields(result *providers.Result) (names []string) {
	if !slices.Equal(result.Columns, []string{"id", "fields"}) || result.Keyed {
		return nil
	}
	for _, row := range slices.Backward(result.Rows) {
		if row[1].Kind != providers.KindJSON || row[1].Partial() || len(row[1].Text) > maxSpreadBytes {
			return nil
		}
		var own []string
		for _, pair := range gjson.Parse(row[1].Text).Array() {
			name := pair.Get("0")
			if !pair.IsArray() || name.Type != gjson.String || slices.Contains(own, name.Str) || len(names) > maxEntryColumns {
				return nil
			}
			own = append(own, name.Str)
			if !slices.Contains(names, name.Str) {
				names = append(names, name.Str)
			}
		}
	}
	return names
}

// spreadEntries gives a stream's entries the time of their id, and a column for each field.
func (g *Grid) spreadEntries() {
	before := g.Columns
	g.Columns, g.fields = g.Source.Columns, entryFields(g.Source)
	if g.fields != nil {
		g.Columns = append([]string{"id", "added"}, g.fields...)
	}
	if g.SortBy > 0 {
		g.SortBy = slices.Index(g.Columns, before[g.SortBy-1]) + 1
	}
}

func (g *Grid) entryCell(row []providers.Cell, column int) providers.Cell {
	switch column {
	case 0:
		return row[0]
	case 1:
		if at := EntryTime(row[0].Text); at != row[0].Text {
			return providers.Text(at[:strings.LastIndexByte(at, '.')])
		}
		return providers.Null
	}
	for _, pair := range gjson.Parse(row[1].Text).Array() {
		if pair.Get("0").Str != g.fields[column-2] {
			continue
		}
		var value texts.Bytes
		if value.UnmarshalJSON([]byte(pair.Get("1").Raw)) == nil {
			return providers.Text(string(value))
		}
	}
	return providers.Null
}
