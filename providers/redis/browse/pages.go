package browse

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"keyplan/providers"
	"keyplan/providers/redis/link"
)

// ScanPages gives visit each key that matches a pattern once, a page at a time as they are
// found, with how long the server took for that page. Masters are scanned at once, but calls of
// visit do not overlap. It returns nil only if no key that was there throughout can have been missed.
func ScanPages(
	ctx context.Context, l *link.Link, db int, pattern string, visit func(names []string, work time.Duration) error,
) error {
	if !l.Has("SCAN") {
		return providers.Errorf(providers.CodeUnsupported, noScan)
	}
	layout, err := New(l).currentLayout(ctx)
	if err != nil {
		return err
	}
	var (
		turn sync.Mutex
		seen NameSet
	)
	take := func(names []string, work time.Duration) error {
		turn.Lock()
		defer turn.Unlock()
		return visit(slices.DeleteFunc(names, func(name string) bool { return !seen.Add(name) }), work)
	}
	scans, scanning := errgroup.WithContext(ctx)
	for _, node := range l.Masters() {
		scans.Go(func() error {
			conn, err := l.Take(scanning, node, db)
			if err != nil {
				return err
			}
			defer conn.Release()
			c := &cursor{conn: conn, options: []string{"MATCH", pattern}, position: "0", count: minCount}
			for !c.done && err == nil {
				var names []string
				if names, err = c.nextPaced(scanning); err == nil {
					_, work := conn.Timing()
					err = take(names, work)
				}
			}
			return err
		})
	}
	if err := scans.Wait(); err != nil {
		return err
	}
	return l.CheckSteady(ctx, layout)
}
