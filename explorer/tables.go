package explorer

import (
	"strings"

	"keyplan/providers"
	"keyplan/providers/tables"
)

// ProfileTableOf lays a profile out with a row for each column.
func ProfileTableOf(profile *tables.Profile) providers.Table {
	table := providers.Table{
		Title:   Count(profile.Rows, "row", "rows"),
		Columns: []string{"column", "type", "nulls", "distinct", "minimum", "maximum", "histogram"},
	}
	for _, column := range profile.Columns {
		distinct := providers.Null
		if column.Distinct != providers.Unknown {
			distinct = providers.Int(column.Distinct)
		}
		bars := make([]string, len(column.Histogram))
		for i, bar := range column.Histogram {
			bars[i] = bar.Label + ": " + bar.Text
		}
		table.Rows = append(table.Rows, []providers.Cell{providers.Text(column.Name), providers.Text(column.Type),
			providers.Int(column.Nulls), distinct, column.Min, column.Max, providers.Text(strings.Join(bars, "; "))})
	}
	return table
}

// VersionTable lays out the writes to a key, in the order given.
func VersionTable(versions []providers.Version) providers.Table {
	table := providers.Table{Columns: []string{"commit", "change", "value"}}
	for _, version := range versions {
		row := []providers.Cell{providers.Int(version.Commit), providers.Text("put"), providers.Text(version.Value)}
		if version.Deleted {
			row[1], row[2] = providers.Text("delete"), providers.Null
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}
