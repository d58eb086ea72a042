package workbench

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// reading is a connection's current inventory.
type reading struct {
	current atomic.Pointer[inventory.Inventory]
	// scanned is true while current comes from a whole scan.
	scanned atomic.Bool

	// mu orders the replacing of current.
	mu sync.Mutex
	// underWay counts readings in progress. They may miss the writes made
	// meanwhile, whose keys touched holds. resets counts those whose keys are not known.
	underWay int
	touched  []string
	resets   int
}

// Inventory returns the latest reading, or nil before the first.
func (c *Connection) Inventory() *inventory.Inventory { return c.reading.current.Load() }

// Scanned reports whether the inventory comes from a whole scan.
func (c *Connection) Scanned() bool { return c.reading.scanned.Load() }

func (c *Connection) publish(inv *inventory.Inventory) {
	c.reading.current.Store(inv)
	if c.options.OnInventory != nil {
		c.options.OnInventory()
	}
}

// Read makes a bounded first reading.
func (c *Connection) Read(ctx context.Context) (*inventory.Inventory, error) {
	return c.take(ctx, false, func() (*inventory.Inventory, error) { return c.provider.Inventory(ctx) })
}

// ReadFirst makes the reading that a connection starts with: a whole one where that
// burdens nobody, and else a bounded one.
func (c *Connection) ReadFirst(ctx context.Context, progress providers.Progress) (*inventory.Inventory, error) {
	if c.Engine.Capabilities.ScanIsLocal {
		return c.ScanAll(ctx, providers.ScanOptions{Progress: progress})
	}
	return c.Read(ctx)
}

// ScanAll reads every key, publishing the reading as it grows. If it ends early,
// what it has read stays, marked as partial.
func (c *Connection) ScanAll(ctx context.Context, options providers.ScanOptions) (*inventory.Inventory, error) {
	store := c.able.keys
	if store == nil {
		return c.Read(ctx)
	}
	if c.options.OnInventory != nil {
		options.Partial = func(partial *inventory.Inventory) {
			c.reading.mu.Lock()
			defer c.reading.mu.Unlock()
			if c.adds(partial) {
				c.publish(partial)
			}
		}
	}
	return c.take(ctx, true, func() (*inventory.Inventory, error) { return store.ScanAll(ctx, options) })
}

// adds reports whether an unfinished scan shows more than the current reading.
func (c *Connection) adds(partial *inventory.Inventory) bool {
	current := c.Inventory()
	return current == nil || (!current.Complete && partial.KeysSeen > current.KeysSeen)
}

// Refresh reads again, as far as the last reading reached.
func (c *Connection) Refresh(ctx context.Context, progress providers.Progress) (*inventory.Inventory, error) {
	if c.Scanned() {
		return c.ScanAll(ctx, providers.ScanOptions{Progress: progress})
	}
	return c.Read(ctx)
}

// take runs a reading and makes it the current one.
func (c *Connection) take(
	ctx context.Context, whole bool, read func() (*inventory.Inventory, error),
) (*inventory.Inventory, error) {
	r := &c.reading
	r.mu.Lock()
	defer r.mu.Unlock()
	r.underWay++
	var inv *inventory.Inventory
	var err error
	// A reading that a FLUSHDB has overtaken would show what is gone as complete.
	for known := -1; known != r.resets && err == nil; {
		known = r.resets
		r.unlocked(func() { inv, err = read() })
	}
	touched := r.touched
	r.underWay--
	if r.underWay == 0 {
		r.touched = nil
	}
	if inv == nil || (err != nil && !c.adds(inv)) {
		return inv, err
	}
	if updated, err := lookUp(ctx, c.able.keys, inv, touched); err == nil {
		inv = updated
	}
	r.scanned.Store(whole && inv.Complete)
	c.publish(inv)
	return inv, err
}

func (r *reading) unlocked(work func()) {
	r.mu.Unlock()
	defer r.mu.Lock()
	work()
}

// note tells the readings under way of a change.
func (r *reading) note(change providers.Update) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if change.Everything {
		r.resets++
	} else if r.underWay > 0 {
		r.touched = append(r.touched, change.Keys...)
	}
}

// lookUp returns the inventory with the present state of some keys. store may be nil.
func lookUp(
	ctx context.Context, store providers.KeyStore, inv *inventory.Inventory, keys []string,
) (*inventory.Inventory, error) {
	if store == nil || len(keys) == 0 {
		return inv, nil
	}
	infos, err := store.Describe(ctx, slices.Compact(slices.Sorted(slices.Values(keys))))
	if err != nil {
		return inv, err
	}
	return inv.With(infos), nil
}

// updateLimit bounds the refresh that follows a write, which nobody can stop.
const updateLimit = 10 * time.Second

// maxUpdatedKeys is how many changed keys are looked up one by one. Past it, reading afresh is cheaper.
const maxUpdatedKeys = 10_000

// update brings the inventory, if there is one, in line with a change. If that
// fails the inventory stays as it was: the write is done all the same, and the
// next refresh reports the cause.
func (c *Connection) update(ctx context.Context, change providers.Update) {
	change.Everything = change.Everything || len(change.Keys) > maxUpdatedKeys
	c.reading.note(change)
	current := c.Inventory()
	if current == nil {
		return
	}
	// The change has happened, even if the job that made it was stopped.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), updateLimit)
	defer cancel()
	local := c.Engine.Capabilities.ScanIsLocal
	if change.Everything || current.Keys == nil || (local && current.Worn()) {
		if local {
			_, _ = c.Refresh(ctx, nil)
		} else {
			_, _ = c.Read(ctx)
		}
		return
	}
	c.reading.mu.Lock()
	defer c.reading.mu.Unlock()
	if updated, err := lookUp(ctx, c.able.keys, c.Inventory(), change.Keys); err == nil {
		c.publish(updated)
	}
}

// Follow keeps the inventory in line with what other programs write, and then
// calls changed, until ctx ends. It returns at once if the engine cannot tell.
func (c *Connection) Follow(ctx context.Context, changed func(providers.Update)) {
	if c.able.follower == nil {
		return
	}
	c.able.follower.Follow(ctx, func(change providers.Update) {
		if change.Err == nil && (change.Everything || len(change.Keys) > 0) {
			c.update(ctx, change)
		}
		changed(change)
	})
}
