// Package transfer moves many keys out of and into Redis: export, import and deletion.
//
// They stand on two pieces that work on any connection. A [Reader] turns keys into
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
	"keyplan/providers/redis/exec"
	"keyplan/providers/redis/link"
)

// Transfer implements [providers.Bulk] for the configured database of a link.
type Transfer struct {
	link   *link.Link
	shared *exec.Shared
	// previewed is what the latest preview of an import left for that import.
	previewed atomic.Pointer[importPreview]
}

// New does no I/O. The link stays the caller's to close.
func New(l *link.Link, shared *exec.Shared) *Transfer { return &Transfer{link: l, shared: shared} }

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

// recordBytes is about what a record takes in memory and on the wire.
func recordBytes(record *providers.Record) int {
	const overhead = 32
	bytes := len(record.Name) + len(record.Value)
	for _, item := range record.Items {
		bytes += overhead + len(item.Name) + len(item.Value)
		for _, field := range item.Fields {
			bytes += overhead + len(field)
		}
	}
	return bytes
}

func keyError(name, verb string, cause error) error {
	return providers.Errorf(providers.CodeOf(cause), "The key %s cannot be %s. %w", texts.Name(name), verb, cause)
}

func isNoSuchKey(reply link.Reply) bool {
	return reply.Kind == link.Error && strings.Contains(reply.Text, "no such key")
}

func itoa[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }
