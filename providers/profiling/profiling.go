// Package profiling is what every engine's Profile shares: exact figures from a few
// aggregate queries, and histograms from a sample.
package profiling

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"keyplan/providers"
	"keyplan/providers/tables"
)

const (
	// The columns are cut into about so many queries, so that there is progress to show,
	// and so many of them run at once.
	steps, workers = 4, 2
	// Each query scans the table again, and the engines limit the columns of a result.
	minStepColumns, maxStepColumns = 2, 200
)

// Queries are an engine's part of a profile.
type Queries struct {
	// Aggregate fills in the exact figures of the columns that start at first, and returns
	// the count of rows.
	Aggregate func(ctx context.Context, first int, columns []tables.ColumnProfile) (rows int64, err error)
	// Sample gives visit each row with the probability share, a cell for each column.
	Sample func(ctx context.Context, share float64, visit func(row []providers.Cell)) error
}

// Run profiles a table of so many columns.
func Run(ctx context.Context, columns int, queries Queries, progress providers.Progress) (*tables.Profile, error) {
	profile := &tables.Profile{Columns: make([]tables.ColumnProfile, columns)}
	size := min(max((columns+steps-1)/steps, minStepColumns), maxStepColumns)
	done, total := int64(0), int64(columns+1)
	progress.Report(done, total)

	var mu sync.Mutex
	// finish reports whether a part is the first to be done.
	finish := func(part []tables.ColumnProfile, rows int64) bool {
		mu.Lock()
		defer mu.Unlock()
		profile.Rows, done = max(profile.Rows, rows), done+int64(len(part))
		progress.Report(done, total)
		return done == int64(len(part))
	}
	drawn := sample{columns: make([]values, columns)}
	work, workCtx := errgroup.WithContext(ctx)
	work.SetLimit(workers)
	for first := 0; first < columns; first += size {
		part := profile.Columns[first:min(first+size, columns)]
		work.Go(func() error {
			rows, err := queries.Aggregate(workCtx, first, part)
			if err != nil || !finish(part, rows) {
				return err
			}
			// The sample needs only the count of rows, so it does not wait for the slowest part.
			return drawn.read(workCtx, queries, rows)
		})
	}
	if err := work.Wait(); err != nil {
		return nil, err
	}
	drawn.draw(profile)
	progress.Report(total, total)
	return profile, nil
}
