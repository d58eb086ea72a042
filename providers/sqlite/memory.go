package sqlite

// long long sqlite3_memory_used(void);
import "C"

import (
	"context"
	"time"

	"keyplan/providers/tables"
)

// limitMemory returns a context that ends with [tables.ErrQueryMemory] once SQLite has grown by
// more than a model's query may take. SQLite's own heap limit would fail every other connection too.
func limitMemory(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	limit := C.sqlite3_memory_used() + tables.MaxQueryMemory
	go func() {
		ticks := time.Tick(5 * time.Millisecond)
		for C.sqlite3_memory_used() <= limit {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
		}
		cancel(tables.ErrQueryMemory)
	}()
	return ctx, cancel
}
