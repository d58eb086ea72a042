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

// The columns of a stream's entries, and of [providers.Streams.PendingEntries].
var (
	entryColumns   = []string{"id", "fields"}
	pendingColumns = []string{"id", "consumer", "idle ms", "deliveries", "fields"}
)

// entryFields returns the names of the fields of a result's stream entries, in the order of
// the last rows, which in a live view stay the same. It is nil if columns would hide anything.
func entryFields(result *providers.Result) (names []string) {
	if !slices.Equal(result.Columns, entryColumns) && !slices.Equal(result.Columns, pendingColumns) {
		return nil
	}
	for _, row := range slices.Backward(result.Rows) {
		fields := row[len(row)-1]
		if fields.Kind != providers.KindJSON || fields.Partial() || len(fields.Text) > maxSpreadBytes {
			return nil
		}
		var own []string
		for _, pair := range gjson.Parse(fields.Text).Array() {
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

// spreadEntries gives a stream's entries a column for each field, and bare ones the time of their id.
func (g *Grid) spreadEntries() {
	before := g.Columns
	g.Columns, g.fields = g.Source.Columns, entryFields(g.Source)
	switch {
	case g.fields == nil:
	case len(g.Columns) == len(entryColumns):
		g.Columns = append([]string{"id", "added"}, g.fields...)
	default:
		g.Columns = slices.Concat(g.Columns[:len(g.Columns)-1], g.fields)
	}
	if g.SortBy > 0 {
		g.SortBy = slices.Index(g.Columns, before[g.SortBy-1]) + 1
	}
}

// EntryFields are the fields of a stream's entries that are columns.
func (g *Grid) EntryFields() []string { return g.fields }

func (g *Grid) entryCell(row []providers.Cell, column int) providers.Cell {
	field, last := column-(len(g.Columns)-len(g.fields)), len(row)-1
	switch {
	case column < last:
		return row[column]
	case field < 0:
		if at := EntryTime(row[0].Text); at != row[0].Text {
			return providers.Text(at[:strings.LastIndexByte(at, '.')])
		}
		return providers.Null
	}
	for _, pair := range gjson.Parse(row[last].Text).Array() {
		if pair.Get("0").Str != g.fields[field] {
			continue
		}
		var value texts.Bytes
		if value.UnmarshalJSON([]byte(pair.Get("1").Raw)) == nil {
			return providers.Text(string(value))
		}
	}
	return providers.Null
}
