package workbench

import (
	"context"
	"slices"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/keyquery"
)

// TableDocument returns the document of a table of keys or elements, not yet loaded. It needs
// [Abilities.Queries]. To sort or filter, change a copy of its Table and open that.
func (c *Connection) TableDocument(table explorer.KeyTable) *Document {
	// Unasked, a production server is not scanned again.
	return &Document{conn: c, Title: table.Name, Table: &table, Live: !c.Marks().Production, progress: &progressSlot{}}
}

// Views returns the ready-made tables of the keys with a prefix, which is "" for the database.
func (c *Connection) Views(prefix string) []explorer.KeyTable {
	if !c.Can.Queries {
		return nil
	}
	return explorer.Views(prefix, c.able.streamer.KeyParts())
}

// openTable gives the document of a table its statement.
func (d *Document) openTable(ctx context.Context) error {
	c := d.conn
	statement, listed := c.listing(*d.Table)
	if !listed && d.Table.Columns == nil {
		sample, err := d.Table.Sample(ctx, c.able.streamer, c.queryOptions(Shared, nil))
		if err != nil {
			return err
		}
		d.Table = new(d.Table.WithColumns(sample, c.able.streamer.KeyParts()))
	}
	if !listed {
		statement = providers.ParseBounded(c.Dialect(), d.Table.Query())[0]
	}
	if statement.Problem != nil {
		return providers.Errorf(providers.CodeInvalid, "%s", statement.Problem.Message)
	}
	d.Title, d.query = statement.Redacted, keyquery.Of(statement)
	d.read = c.reader(RunRequest{Lane: Shared, Progress: d.progress.report}, statement)
	return nil
}

// listing returns the engine's own statement for a table, if it has one that lists keys with their values.
func (c *Connection) listing(table explorer.KeyTable) (providers.Statement, bool) {
	prefix, _ := table.Start()
	statement, err := c.Compose(providers.Intent{Op: providers.OpScan, Prefix: prefix, Columns: []string{keyquery.Value}})
	return statement, err == nil && keyquery.Of(statement) == nil && table.Plain() && table.Columns == nil
}

// Column returns the name by which the Table sorts, filters and counts a column of the Grid.
func (d *Document) Column(column int) string {
	if d.Grid.Spread() && column > 0 {
		return d.Table.FieldColumn(d.Grid.Columns[column])
	}
	return d.Grid.Columns[column]
}

// maxValueCounts is how many of a column's commonest values are counted.
const maxValueCounts = 30

// CountBy counts all rows of the Table by the values of a column.
func (d *Document) CountBy(
	ctx context.Context, column string, progress providers.Progress,
) ([]explorer.ValueCount, error) {
	statement := providers.ParseBounded(d.conn.Dialect(), d.Table.CountQuery(column, maxValueCounts))[0]
	result, err := d.conn.reader(RunRequest{Progress: progress, FullPages: true}, statement)(ctx, 0)
	if err != nil {
		return nil, err
	}
	defer result.Close()
	return explorer.ValueCounts(column, result.Rows), nil
}

// HasKeys reports whether each row is a key, so that [Document.Keys] works.
func (d *Document) HasKeys() bool {
	return d.Grid != nil && d.Grid.Source.Keyed && !d.Deleted && (d.query == nil || d.query.OfKeys())
}

// Keys returns the keys of all rows, loaded or not, to delete, expire or export. A Table's own
// DeleteQuery and ExpireQuery do better, as they check each key again when they write it.
func (d *Document) Keys(ctx context.Context, progress providers.Progress) (providers.Selection, error) {
	names, result := []string{}, d.Grid.Source
	var err error
	isCut := func(row []providers.Cell) bool { return row[0].Partial() }
	if d.read != nil && (result.Next != nil || slices.ContainsFunc(result.Rows, isCut)) {
		d.progress.set(progress)
		if result, err = d.read(ctx, 0); err != nil {
			return providers.Selection{Keys: names}, err
		}
	}
	err = result.EachPage(ctx, func(page *providers.Result) error {
		for _, row := range page.Rows {
			if row[0].Kind != providers.KindNull {
				names = append(names, row[0].Text)
			}
		}
		return nil
	})
	slices.Sort(names)
	return providers.Selection{Keys: slices.Compact(names)}, err
}

// MemoryOf returns the bytes that a key takes in the server, or [providers.Unknown].
func (c *Connection) MemoryOf(ctx context.Context, name string) (int64, error) {
	memory := int64(providers.Unknown)
	if !c.Can.Queries || !c.able.streamer.KeyParts().Has(providers.PartMemory) {
		return memory, nil
	}
	request := providers.KeyRequest{Names: []string{name}, Parts: providers.PartMemory}
	err := c.able.streamer.StreamKeys(ctx, request, func(rows []providers.KeyRow) error {
		for _, row := range rows {
			memory = row.Memory
		}
		return nil
	})
	return memory, err
}
