// Package tables has the optional abilities of engines with tables: profiles, the
// rules of a row, and sessions that cannot write.
package tables

import (
	"context"
	"time"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// The preview of a write to a table counts at most so many rows, for at most so long.
const (
	MaxCounted = 100_000
	CountTime  = 500 * time.Millisecond
)

// Profiler is a provider that can summarise the values of a table.
type Profiler interface {
	Profile(ctx context.Context, table *inventory.Group, progress providers.Progress) (*Profile, error)
}

// Profile summarises a table.
type Profile struct {
	Rows    int64
	Columns []ColumnProfile
	// Notes say where a figure is an estimate or comes from a sample.
	Notes []string
}

// ColumnProfile summarises one column.
type ColumnProfile struct {
	Name, Type string
	// Distinct is [providers.Unknown] for a type that cannot be compared.
	Nulls, Distinct int64
	Min, Max        providers.Cell
	// Histogram has at most ten bars: ranges of a number, or the commonest values.
	Histogram []providers.Bar
}

// ReadOnlyOpener is a provider with a way to query that the database itself
// keeps from writing. AUTO opens only on these.
type ReadOnlyOpener interface {
	// OpenReadOnly opens a session of its own, as the agent user if there is one.
	// If that user could get round the restriction, it fails with [providers.CodePermission]
	// and says how to make one that cannot.
	OpenReadOnly(ctx context.Context) (ReadOnlySession, error)
}

// ReadOnlySession runs queries that cannot change anything or reach a file.
type ReadOnlySession interface {
	// Query runs exactly one statement, and is interrupted when ctx ends or a limit
	// is reached. The result has one page, and a note if a limit cut it.
	Query(ctx context.Context, sql string, limits QueryLimits) (*providers.Result, error)
	Close() error
}

// MaxQueryMemory is what an embedded database may use for one query of a [ReadOnlySession],
// which has no temporary files to spill to.
const MaxQueryMemory = 512 << 20

// ErrQueryMemory is the failure of a query that needs more than [MaxQueryMemory].
var ErrQueryMemory = providers.Errorf(providers.CodeTooLarge,
	"The query needs more than the %d MiB of memory that it may use. Make it read less, and see that any recursion ends.", MaxQueryMemory>>20)

// QueryLimits bound the result of one query.
type QueryLimits struct {
	Rows, Bytes int
}
