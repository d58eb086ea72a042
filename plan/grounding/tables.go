package grounding

import (
	"context"
	"strconv"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

const (
	sampledRows   = 500
	sampledTables = 12
)

// SampleTables returns the reading with the values in the first rows of some tables. Views are
// left out, since reading one may cost any amount.
func SampleTables(
	ctx context.Context, provider providers.Provider, inv *inventory.Inventory, tables []*inventory.Group,
) *inventory.Inventory {
	ctx, cancel := context.WithTimeout(ctx, sampleTime)
	defer cancel()
	contents := &inventory.Contents{Tables: map[string][]*inventory.Field{}}
	for _, table := range tables[:min(len(tables), sampledTables)] {
		if table.Kind != "view" {
			contents.Tables[table.Name] = sampleTable(ctx, provider, table)
		}
	}
	return inv.WithContents(contents)
}

func sampleTable(ctx context.Context, provider providers.Provider, table *inventory.Group) []*inventory.Field {
	text, err := provider.Dialect().Compose(providers.Intent{Op: providers.OpSelect, Table: table, N: sampledRows})
	statement := providers.ReviewFirst(provider.Dialect(), text, nil).Statement
	if err != nil || !statement.ReadOnly {
		return nil
	}
	result, err := provider.Run(ctx, statement, providers.RunOptions{MaxCellBytes: 2 * maxValueBytes})
	if err != nil {
		return nil
	}
	defer result.Close()
	var rows record
	var fields []*inventory.Field
	for i, name := range result.Columns {
		for n, row := range result.Rows {
			if rows.holder = strconv.Itoa(n); row[i].Kind != providers.KindNull {
				rows.add([]string{name}, row[i].Text)
			}
		}
		fields = append(fields, rows.column([]string{name}).finish(result.Next == nil && len(result.Rows) < sampledRows))
	}
	return fields
}
