package workbench

import (
	"context"
	"slices"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// Whole returns the table of all the document's rows, loaded or not, with its present sort and
// filters. It is nil unless the document is a table of keys, or a collection.
func (d *Document) Whole() *explorer.KeyTable {
	switch {
	case d.Table != nil:
		return new(*d.Table)
	case d.Value == nil || d.Grid == nil || !explorer.HasEditableElements(d.Value.Type) || !d.conn.Can.Queries:
		return nil
	}
	table := explorer.CollectionTable(d.Value.Key)
	if d.Value.Type != inventory.TypeStream {
		// With the columns of the key's own page, a row can be edited as one of that.
		table = table.WithColumns(keyquery.Sample{}, 0)
	}
	return &table
}

// WholeColumn is the name by which [Document.Whole] knows a column of the Grid, or "" if it has no such column.
func (d *Document) WholeColumn(column int) string {
	if d.Table != nil {
		return d.Column(column)
	}
	table := d.Whole().WithColumns(keyquery.Sample{}, 0)
	switch {
	case column < len(table.Columns):
		return table.Columns[column]
	case d.Value.Type != inventory.TypeStream || slices.Equal(d.Grid.Columns, d.Grid.Source.Columns):
		return ""
	case column == 1: // the time that the id stands for
		return keyquery.Member
	}
	return table.FieldColumn(d.Grid.Columns[column])
}

// Narrowed returns the document with a changed copy of [Document.Whole], not yet loaded.
func (d *Document) Narrowed(table explorer.KeyTable) *Document {
	if d.Value != nil && table.Search == "" && table.SortBy == "" && len(table.Filters) == 0 {
		return d.conn.KeyDocument(d.Value.Name)
	}
	next := d.conn.TableDocument(table)
	next.Group = d.Group
	if d.Value != nil {
		next.Value = &providers.Value{KeyInfo: d.Value.KeyInfo}
	}
	return next
}

// ShownKeys is [Document.Keys], less those that a filter of the loaded rows hides.
func (d *Document) ShownKeys(ctx context.Context, progress providers.Progress) (providers.Selection, error) {
	if d.Grid.Filter == "" {
		return d.Keys(ctx, progress)
	}
	shown := &providers.Result{Keyed: true}
	for row := range d.Grid.Len() {
		shown.Rows = append(shown.Rows, d.Grid.Row(row))
	}
	return d.conn.RowsDocument("", shown).Keys(ctx, progress)
}

// IsQuery reports whether the rows are those of a key query, which come as they are found.
func (d *Document) IsQuery() bool { return d.query != nil }
