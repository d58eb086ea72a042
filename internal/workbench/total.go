package workbench

import (
	"context"

	"keyplan/providers"
)

// maxUnaskedScan is the most keys that are scanned without being asked to.
const maxUnaskedScan = 250_000

// CountKeys returns how many keys the database has, or [providers.Unknown].
func (c *Connection) CountKeys(ctx context.Context) int64 {
	if c.able.counter == nil {
		return providers.Unknown
	}
	return c.able.counter.CountKeys(ctx)
}

// ScansUnasked reports whether a database of so many keys is scanned whole by itself. Production never is.
func (c *Connection) ScansUnasked(total int64) bool {
	return total > 0 && total <= maxUnaskedScan && !c.Marks().Production
}
