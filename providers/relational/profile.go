package relational

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/profiling"
	"keyplan/providers/tables"
)

// figuresPerColumn counts the aggregates that figures writes.
const figuresPerColumn = 4

// Profile implements [tables.Profiler].
func (d *Database) Profile(
	ctx context.Context, table *inventory.Group, progress providers.Progress,
) (*tables.Profile, error) {
	rules, err := d.Describe(ctx, table)
	if err != nil {
		return nil, err
	}
	return profiling.Run(ctx, len(rules.Columns), profiling.Queries{
		Aggregate: func(ctx context.Context, first int, into []tables.ColumnProfile) (int64, error) {
			return d.aggregate(ctx, table, rules.Columns[first:first+len(into)], into)
		},
		Sample: func(ctx context.Context, share float64, visit func([]providers.Cell)) error {
			query := &parsed{sql: d.dialect.sample(table, rules.Columns, share)}
			_, err := d.each(ctx, query, d.borrow, func(row []providers.Cell) bool { visit(row); return true })
			return err
		},
	}, progress)
}

// aggregate fills in the exact figures of some columns, and returns the count of rows.
func (d *Database) aggregate(
	ctx context.Context, table *inventory.Group, columns []tables.ColumnRules, into []tables.ColumnProfile,
) (int64, error) {
	parts := []string{"count(*)"}
	for _, column := range columns {
		parts = append(parts, d.dialect.figures(column))
	}
	result, err := d.Read(ctx, "SELECT "+strings.Join(parts, ", ")+" FROM "+d.dialect.tableName(table))
	if err != nil {
		return 0, err
	}
	rows := Integer(result[0][0])
	for i, column := range columns {
		figures := result[0][1+i*figuresPerColumn:]
		into[i] = tables.ColumnProfile{Name: column.Name, Type: column.Type,
			Nulls: rows - Integer(figures[0]), Distinct: Integer(figures[1]),
			Min: figures[2].Cut(providers.MaxPreviewBytes), Max: figures[3].Cut(providers.MaxPreviewBytes)}
		if at := slices.IndexFunc(table.Columns, func(c inventory.Column) bool { return c.Name == column.Name }); at >= 0 {
			into[i].Type = table.Columns[at].Type
		}
	}
	return rows, nil
}

// figures returns the aggregates for a column's count, distinct count, minimum and maximum.
func (d *Dialect) figures(column tables.ColumnRules) string {
	format := "count(%[1]s), count(DISTINCT %[1]s), min(%[1]s), max(%[1]s)"
	switch name, _, _ := strings.Cut(lower(column.Type), "("); {
	case d.OrdersAll || name == "enum" || name == "interval" || name == "money" || name == "inet":
	case column.Kind == tables.DataBool:
		format = "count(%[1]s), count(DISTINCT %[1]s), bool_and(%[1]s), bool_or(%[1]s)"
	case column.Kind == tables.DataUUID:
		format = `count(%[1]s), count(DISTINCT %[1]s), min(%[1]s::text COLLATE "C"), max(%[1]s::text COLLATE "C")`
	case column.Kind == tables.DataBytes || name == "jsonb":
		format = "count(%[1]s), count(DISTINCT %[1]s), NULL, NULL"
	case column.Kind == tables.DataOther || column.Kind == tables.DataJSON:
		format = "count(%[1]s), NULL, NULL, NULL"
	}
	return fmt.Sprintf(format, QuoteName(column.Name))
}

// sample returns the query for a share of a table's rows, with long texts cut.
func (d *Dialect) sample(table *inventory.Group, columns []tables.ColumnRules, share float64) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = QuoteName(column.Name)
		if column.Kind == tables.DataText && !d.Untyped {
			parts[i] = fmt.Sprintf("substr(%s, 1, %d)", parts[i], profiling.LabelBytes+1)
		}
	}
	return "SELECT " + strings.Join(parts, ", ") + " FROM " + d.tableName(table) + " " + fmt.Sprintf(d.Sample, share)
}
