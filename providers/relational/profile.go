package relational

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"keyplan/providers"
	"keyplan/providers/histogram"
)

const (
	// A profile is cut into about so many queries, so that it can show progress,
	// and runs so many of them at once.
	profileSteps, profileWorkers = 4, 2
	// maxStepColumns keeps a query under the engines' limits on result columns.
	maxStepColumns = 200
	// figuresPerColumn counts the aggregates that figures writes.
	figuresPerColumn = 4
)

// Profile implements [providers.Profiler].
func (d *Database) Profile(ctx context.Context, table *providers.Group, progress providers.Progress) (*providers.Profile, error) {
	rules, err := d.Describe(ctx, table)
	if err != nil {
		return nil, err
	}
	columns := rules.Columns
	profile := &providers.Profile{Columns: make([]providers.ColumnProfile, len(columns))}
	size := min((len(columns)+profileSteps-1)/profileSteps, maxStepColumns)
	done, total := int64(0), int64(len(columns)+1)
	progress.Report(done, total)

	var mu sync.Mutex
	steps, stepCtx := errgroup.WithContext(ctx)
	steps.SetLimit(profileWorkers)
	for from := 0; from < len(columns); from += size {
		to := min(from+size, len(columns))
		steps.Go(func() error {
			rows, err := d.aggregate(stepCtx, table, columns[from:to], profile.Columns[from:to])
			mu.Lock()
			defer mu.Unlock()
			profile.Rows, done = max(profile.Rows, rows), done+int64(to-from)
			progress.Report(done, total)
			return err
		})
	}
	if err := steps.Wait(); err != nil {
		return nil, err
	}
	if err := d.sample(ctx, table, columns, profile); err != nil {
		return nil, err
	}
	progress.Report(total, total)
	return profile, nil
}

// aggregate fills in the exact figures of some columns, and returns the count of rows.
func (d *Database) aggregate(ctx context.Context, table *providers.Group, columns []providers.ColumnRules, into []providers.ColumnProfile) (int64, error) {
	parts := []string{"count(*)"}
	for _, column := range columns {
		parts = append(parts, d.dialect.figures(column))
	}
	result, err := d.Read(ctx, "SELECT "+strings.Join(parts, ", ")+" FROM "+d.dialect.tableName(table))
	if err != nil {
		return 0, err
	}
	rows := integer(result[0][0])
	for i, column := range columns {
		figures := result[0][1+i*figuresPerColumn:]
		into[i] = providers.ColumnProfile{Name: column.Name, Type: column.Type,
			Nulls: rows - integer(figures[0]), Distinct: integer(figures[1]),
			Min: figures[2].Cut(providers.MaxPreviewBytes), Max: figures[3].Cut(providers.MaxPreviewBytes)}
		if at := slices.IndexFunc(table.Columns, func(c providers.Column) bool { return c.Name == column.Name }); at >= 0 {
			into[i].Type = table.Columns[at].Type
		}
	}
	return rows, nil
}

// figures returns the aggregates for a column's count, distinct count, minimum and maximum.
func (d *Dialect) figures(column providers.ColumnRules) string {
	format := "count(%[1]s), count(DISTINCT %[1]s), min(%[1]s), max(%[1]s)"
	switch name, _, _ := strings.Cut(lower(column.Type), "("); {
	case d.OrdersAll || name == "enum" || name == "interval" || name == "money" || name == "inet":
	case column.Kind == providers.DataBool:
		format = "count(%[1]s), count(DISTINCT %[1]s), bool_and(%[1]s), bool_or(%[1]s)"
	case column.Kind == providers.DataUUID:
		format = `count(%[1]s), count(DISTINCT %[1]s), min(%[1]s::text COLLATE "C"), max(%[1]s::text COLLATE "C")`
	case column.Kind == providers.DataBytes || name == "jsonb":
		format = "count(%[1]s), count(DISTINCT %[1]s), NULL, NULL"
	case column.Kind == providers.DataOther || column.Kind == providers.DataJSON:
		format = "count(%[1]s), NULL, NULL, NULL"
	}
	return fmt.Sprintf(format, QuoteName(column.Name))
}

// sample draws the histograms: from every row of a small table, else from some.
func (d *Database) sample(ctx context.Context, table *providers.Group, columns []providers.ColumnRules, profile *providers.Profile) error {
	parts := make([]string, len(columns))
	for i, column := range columns {
		if parts[i] = QuoteName(column.Name); column.Kind == providers.DataText && !d.dialect.Untyped {
			parts[i] = fmt.Sprintf("substr(%s, 1, %d)", parts[i], histogram.LabelBytes+1)
		}
	}
	sql := "SELECT " + strings.Join(parts, ", ") + " FROM " + d.dialect.tableName(table)
	if profile.Rows > 2*histogram.SampleRows {
		sql += " " + fmt.Sprintf(d.dialect.Sample, histogram.SampleRows/float64(profile.Rows))
	}
	values, sampled := make([]histogram.Values, len(columns)), int64(0)
	_, err := d.each(ctx, &parsed{sql: sql}, d.borrow, func(row []providers.Cell) bool {
		for i, cell := range row {
			values[i].Add(cell)
		}
		sampled++
		return true
	})
	histogram.Draw(profile, values, sampled)
	return err
}
