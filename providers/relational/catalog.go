package relational

import (
	"context"
	"time"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// KindVirtual is the kind of a table that one of SQLite's modules provides.
const KindVirtual = "virtual"

// Catalog is the rows of an engine's catalog queries. Each starts with a value that
// identifies its table.
type Catalog struct {
	// Tables go on with schema, name, kind, whether the name alone finds the table,
	// the count of rows or NULL, and whether that count is an estimate.
	Tables [][]providers.Cell
	// Columns are in the table's order, and go on with name, type, whether NOT NULL,
	// whether part of the primary key, the identity of the table referred to, and
	// the column there as [inventory.Group.Referenced] has it, or NULL.
	Columns [][]providers.Cell
	// Indexes have a row for each column, in order, and go on with the index's name,
	// whether it is unique, and the column or expression.
	Indexes [][]providers.Cell
	Notes   []string
}

// ReadCatalog runs the query for each part of a catalog.
func ReadCatalog(ctx context.Context, read Reader, tables, columns, indexes string) (*Catalog, error) {
	parts, err := read.all(ctx, tables, columns, indexes)
	if err != nil {
		return nil, err
	}
	return &Catalog{Tables: parts[0], Columns: parts[1], Indexes: parts[2]}, nil
}

func (read Reader) all(ctx context.Context, queries ...string) (results [][][]providers.Cell, err error) {
	results = make([][][]providers.Cell, len(queries))
	for i, query := range queries {
		if results[i], err = read(ctx, query); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// True reports whether a cell holds a true value.
func True(cell providers.Cell) bool { return cell.Text == "true" || cell.Text == "1" }

// Inventory implements [providers.Provider].
func (d *Database) Inventory(ctx context.Context) (*inventory.Inventory, error) {
	catalog, err := d.backend.Catalog(ctx, d.Read)
	if err != nil {
		return nil, err
	}
	groups := make([]inventory.Group, len(catalog.Tables))
	byID := make(map[string]*inventory.Group, len(groups))
	for i, row := range catalog.Tables {
		groups[i] = inventory.Group{Schema: row[1].Text, Table: row[2].Text, Name: row[2].Text, Kind: row[3].Text,
			Count: Integer(row[5])}
		groups[i].Estimated = True(row[6]) && groups[i].Count != providers.Unknown
		if !True(row[4]) {
			groups[i].Name = row[1].Text + "." + row[2].Text
		}
		byID[row[0].Text] = &groups[i]
	}
	for _, row := range catalog.Columns {
		column := inventory.Column{Name: row[1].Text, Type: row[2].Text, NotNull: True(row[3]), Primary: True(row[4])}
		if parent := byID[row[5].Text]; parent != nil && row[5].Kind != providers.KindNull {
			column.References = parent.Name
		}
		if group := byID[row[0].Text]; group != nil {
			addColumn(group, column, row[6].Text)
		}
	}
	d.dialect.noteSecretTables(groups)
	for _, row := range catalog.Indexes {
		if group := byID[row[0].Text]; group != nil {
			addIndexColumn(group, row[1].Text, True(row[2]), row[3].Text)
		}
	}
	inventory.SortGroups(groups)
	return &inventory.Inventory{Groups: groups, Complete: true, ReadAt: time.Now(), Notes: catalog.Notes}, nil
}

func addColumn(group *inventory.Group, column inventory.Column, referenced string) {
	if group.Columns = append(group.Columns, column); referenced == "" {
		return
	}
	if group.Referenced == nil {
		group.Referenced = map[string]string{}
	}
	group.Referenced[column.Name] = referenced
}

func addIndexColumn(group *inventory.Group, index string, unique bool, column string) {
	if len(group.Indexes) == 0 || group.Indexes[len(group.Indexes)-1].Name != index {
		group.Indexes = append(group.Indexes, inventory.Index{Name: index, Unique: unique})
	}
	last := &group.Indexes[len(group.Indexes)-1]
	last.Columns = append(last.Columns, column)
}
