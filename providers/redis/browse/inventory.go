package browse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// Bounds of the first reading. SCAN may return empty pages without end, so the
// calls are bounded as well as the keys.
const (
	firstReadingKeys  = 1000
	firstReadingCount = 100
	firstReadingCalls = 14
)

var plainGroup = inventory.Group{Columns: []inventory.Column{
	{Name: "key", Type: "string", Primary: true}, {Name: "value", Type: "string"}, {Name: "type", Type: "string"},
}}

// Inventory implements [providers.Provider].
func (b *Browser) Inventory(ctx context.Context) (*inventory.Inventory, error) {
	if !b.link.Has("SCAN") {
		inv := inventory.GroupKeys(new(packedNames), plainGroup, false)
		inv.Notes = []string{noScan}
		return inv, nil
	}
	inv, err := b.firstReading(ctx)
	if link.Dropped(err) {
		// An idle connection may have died unseen, and a cursor cannot move to another.
		return b.firstReading(ctx)
	}
	return inv, err
}

func (b *Browser) firstReading(ctx context.Context) (*inventory.Inventory, error) {
	layout, err := b.currentLayout(ctx)
	if err != nil {
		return nil, err
	}
	var reading firstReading
	if err := reading.scan(ctx, b); err != nil {
		return nil, err
	}
	if reading.complete {
		if err := b.link.CheckSteady(ctx, layout); err != nil {
			reading.complete, reading.notes = false, append(reading.notes, err.Error())
		}
	}
	keys := reading.names.sorted()
	inv := inventory.GroupKeys(keys, plainGroup, reading.complete)
	inv.Bound, inv.Notes = reading.bound, reading.notes
	return inv, b.learn(ctx, inv, keys)
}

// firstReading takes a page from each master in turn, until it has enough.
type firstReading struct {
	names    sorter
	seen     NameSet
	count    int
	complete bool
	bound    string
	notes    []string
}

func (r *firstReading) scan(ctx context.Context, b *Browser) error {
	masters := b.link.Masters()
	cursors, errs := make([]*cursor, len(masters)), make([]error, len(masters))
	_ = link.Each(len(masters), func(i int) error {
		cursors[i], errs[i] = b.openCursor(ctx, masters[i], b.link.DB())
		cursors[i].count = firstReadingCount
		return nil
	})
	cursors = slices.DeleteFunc(cursors, func(c *cursor) bool { return c.conn == nil })
	unreached := cmp.Or(errs...)
	if len(cursors) == 0 {
		return unreached
	}
	for _, c := range cursors {
		defer c.conn.Release()
	}
	for calls := 0; len(cursors) > 0 && calls < firstReadingCalls && r.count <= firstReadingKeys; calls++ {
		pages := make([][]string, len(cursors))
		if err := link.Each(len(cursors), func(i int) (err error) {
			pages[i], err = cursors[i].next(ctx)
			return err
		}); err != nil {
			return err
		}
		r.add(slices.Concat(pages...))
		cursors = slices.DeleteFunc(cursors, func(c *cursor) bool { return c.done })
	}
	r.complete = len(cursors) == 0 && r.count <= firstReadingKeys
	if !r.complete {
		r.bound = fmt.Sprintf(
			"This reading stopped after %s keys, so its counts are not totals. Scan all reads the rest.",
			humanize.Comma(int64(min(r.count, firstReadingKeys))))
	}
	if unreached != nil {
		r.complete, r.notes = false, append(r.notes, "The keys of a cluster node are missing. "+unreached.Error())
	}
	return nil
}

func (r *firstReading) add(names []string) {
	for _, name := range names {
		if r.seen.Add(name) {
			r.count++
			if r.count <= firstReadingKeys {
				r.names.add(name)
			}
		}
	}
}

// ScanAll implements [providers.KeyStore].
func (b *Browser) ScanAll(ctx context.Context, options providers.ScanOptions) (*inventory.Inventory, error) {
	total := b.size(ctx)
	var c fullScan
	if options.CountsOnly {
		c.counts = map[string]*prefixCount{}
	}
	nextPartial := time.Now().Add(time.Second)
	err := b.walk(ctx, b.link.DB(), "*", func(names []string) error {
		c.add(names)
		options.Progress.Report(c.keys, total)
		if now := time.Now(); options.Partial != nil && now.After(nextPartial) {
			partial, _ := c.inventory(false)
			options.Partial(partial)
			// Merging grows with the reading, and must not come to outweigh the scan.
			nextPartial = time.Now().Add(max(time.Second, 4*time.Since(now)))
		}
		return nil
	})
	inv, keys := c.inventory(err == nil)
	if err != nil {
		inv.Notes = append(inv.Notes, "The scan did not finish, so its counts are not totals.")
		return inv, err
	}
	if err = b.learn(ctx, inv, keys); err != nil {
		inv.Complete = false
	}
	return inv, err
}

// Describe implements [providers.KeyStore].
func (b *Browser) Describe(ctx context.Context, names []string) ([]inventory.KeyInfo, error) {
	return b.link.Describe(ctx, b.link.DB(), names, link.TypeAndTTL)
}
