package browse

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"keyplan/providers"
	"keyplan/providers/redis/link"
)

// Bounds of the COUNT of a long scan, and of how long one SCAN should hold the
// server. The longer hold is worth its cost only where round trips are slow.
const (
	minCount = 1000
	maxCount = 10000
	minHold  = 4 * time.Millisecond
	maxHold  = 8 * time.Millisecond
)

// BatchKeys is how many keys share a round trip of bulk work.
const BatchKeys = 4000

const noScan = "This server has no SCAN, as is usual for a proxy, so its keys cannot be listed. Type a key's whole name to open it."

// cursor is a SCAN of one master. It keeps to one connection, since a cursor means
// nothing to a server that has restarted or taken over, and would skip keys there.
type cursor struct {
	conn *link.Conn
	// options follow the cursor in the command: MATCH and TYPE.
	options  []string
	position string
	done     bool

	count int
	// costs are the server's time for one unit of COUNT in the latest calls.
	costs []float64
}

func (b *Browser) openCursor(ctx context.Context, node string, db int, options ...string) (*cursor, error) {
	conn, err := b.link.Take(ctx, node, db)
	return &cursor{conn: conn, options: options, position: "0", count: minCount}, err
}

// next returns one page, which may be empty or repeat a key.
func (c *cursor) next(ctx context.Context) ([]string, error) {
	args := append([]string{"SCAN", c.position, "COUNT", itoa(c.count)}, c.options...)
	reply, err := c.conn.One(ctx, link.Command{Args: args, Wide: true})
	if err != nil {
		return nil, err
	}
	if len(reply.Items) != 2 {
		return nil, providers.Errorf(providers.CodeUnsupported, "The server's answer to SCAN is not a cursor and a page, so its keys cannot be listed. Connect to Redis itself, not a proxy.")
	}
	c.position = reply.At(0).Text
	c.done = c.position == "0"
	return reply.At(1).Strings(), nil
}

// nextPaced is next with a COUNT as large as the server can serve in its hold,
// which makes the fewest round trips that other clients will not notice.
func (c *cursor) nextPaced(ctx context.Context) ([]string, error) {
	names, err := c.next(ctx)
	roundTrip, work := c.conn.Timing()
	// The least of a few costs leaves out the link's jitter.
	c.costs = append(c.costs[max(0, len(c.costs)-5):], float64(work+1)/float64(c.count))
	hold := float64(min(minHold+roundTrip, maxHold))
	c.count = int(max(minCount, min(hold/slices.Min(c.costs), float64(2*c.count), maxCount)))
	return names, err
}

// walk gives visit every key that matches a glob, a page at a time and some
// perhaps twice. Masters are scanned at once and ahead of visit. It returns nil
// only if no key that was there throughout can have been missed.
func (b *Browser) walk(ctx context.Context, db int, glob string, visit func(names []string) error) error {
	if !b.link.Has("SCAN") {
		return providers.Errorf(providers.CodeUnsupported, noScan)
	}
	layout, err := b.currentLayout(ctx)
	if err != nil {
		return err
	}
	scanning, stop := context.WithCancel(ctx)
	defer stop()
	var scans errgroup.Group
	// The scan goes on while visit merges a million names.
	pages := make(chan []string, 8)
	for _, node := range b.link.Masters() {
		scans.Go(func() error { return b.scanNode(scanning, node, db, glob, pages) })
	}
	var scanErr error
	go func() {
		scanErr = scans.Wait()
		close(pages)
	}()
	for names := range pages {
		if err == nil {
			err = visit(names)
		}
		if err != nil {
			stop()
		}
	}
	if err != nil {
		return err
	}
	if scanErr != nil {
		return scanErr
	}
	return b.link.CheckSteady(ctx, layout)
}

func (b *Browser) scanNode(ctx context.Context, node string, db int, glob string, pages chan<- []string) error {
	c, err := b.openCursor(ctx, node, db, "MATCH", glob)
	if err != nil {
		return err
	}
	defer c.conn.Release()
	for !c.done {
		names, err := c.nextPaced(ctx)
		if err != nil {
			return err
		}
		pages <- names
	}
	return nil
}

// Walk gives visit each key that matches a glob once, in batches of [BatchKeys] but for the
// last. It returns nil only if no key that was there throughout can have been missed.
func Walk(ctx context.Context, l *link.Link, db int, glob string, visit func(names []string) error) error {
	var seen NameSet
	batch := make([]string, 0, BatchKeys)
	err := New(l).walk(ctx, db, glob, func(names []string) error {
		for _, name := range names {
			if seen.Add(name) {
				batch = append(batch, name)
			}
			if len(batch) == BatchKeys {
				if err := visit(batch); err != nil {
					return err
				}
				batch = make([]string, 0, BatchKeys)
			}
		}
		return nil
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return visit(batch)
}

func (b *Browser) currentLayout(ctx context.Context) (link.Layout, error) {
	err := b.link.Refresh(ctx)
	return b.link.Layout(), err
}

// size returns the number of keys in the database, or [providers.Unknown].
func (b *Browser) size(ctx context.Context) (total int64) {
	sizes, err := b.link.ReadAll(ctx, b.link.DB(), link.Cmd("DBSIZE"))
	for _, size := range sizes {
		if err != nil || size[0].Kind != link.Integer {
			return providers.Unknown
		}
		total += size[0].Int()
	}
	return total
}
