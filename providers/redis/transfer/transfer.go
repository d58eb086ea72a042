// Package transfer moves many keys out of and into Redis: it exports them, and it carries
// out the writes of a change, each with its before-image.
//
// Both stand on two pieces that work on any connection. A [Reader] turns keys into
// records, and [Store] and [Staging] turn records into commands.
package transfer

import (
	"context"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/link"
)

// Transfer implements [providers.Bulk].
type Transfer struct {
	link *link.Link
	// dumps are the serialised values that the latest Check found, which the next Apply tries first.
	dumps atomic.Pointer[map[dumpKind]providers.Record]
}

// New does no I/O. The link stays the caller's to close.
func New(l *link.Link) *Transfer { return &Transfer{link: l} }

// db returns the number of a database, where "" is the configured one.
func (t *Transfer) db(database string) int {
	if db, err := strconv.Atoi(database); err == nil {
		return db
	}
	return t.link.DB()
}

// withGrace returns a context that ends a little after ctx, so that Stop lets the
// batch on its way be answered and the counts stay exact.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	graced, cancel := context.WithCancel(context.WithoutCancel(ctx))
	disarm := context.AfterFunc(ctx, func() { time.AfterFunc(3*time.Second, cancel) })
	return graced, func() {
		disarm()
		cancel()
	}
}

func keyError(name, verb string, cause error) error {
	return providers.Errorf(providers.CodeOf(cause), "The key %s cannot be %s. %w", texts.Name(name), verb, cause)
}

func isNoSuchKey(reply link.Reply) bool {
	return reply.Kind == link.Error && strings.Contains(reply.Text, "no such key")
}

func itoa[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }
