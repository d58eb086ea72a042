// Package browse reads a Redis database for people to look at: it scans, makes the
// inventory, searches, and pages through values. Nothing in it writes.
package browse

import (
	"context"
	"strconv"

	"keyplan/providers/redis/link"
)

// Browser reads the configured database of a link. It is safe for concurrent use.
type Browser struct{ link *link.Link }

// New does no I/O. The link stays the caller's to close.
func New(l *link.Link) *Browser { return &Browser{link: l} }

func (b *Browser) read(ctx context.Context, commands ...link.Command) ([]link.Reply, error) {
	return b.link.Read(ctx, b.link.DB(), commands...)
}

func itoa[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }
