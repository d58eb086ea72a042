package transfer

import (
	"cmp"
	"context"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

const (
	// Each job waits for the server and for the journal's disk in turn, so several are under way.
	// A transaction holds few keys, so more of those are needed.
	jobs, smallJobs = 4, 16
	// guardedWindow is how many writes are shuffled, and sorted by slot, together.
	guardedWindow = 50_000
)

// applier carries out the writes of one change in one database. A write that replaces something
// is guarded by WATCH, so that its before-image is of that instant. One that only adds a key, or
// that nobody keeps an image of, needs no transaction and goes in a plain pipeline.
type applier struct {
	*Transfer
	db      int
	options providers.ApplyOptions
	// verb is the command that deletes.
	verb      string
	transacts bool
	evictions *evictions
	reading   isolation

	// bySlot is set once a transaction is known to take the keys of only one slot, and full once
	// the server has refused one for lack of memory.
	bySlot, full atomic.Bool
	// deleted counts the keys that transactions have deleted.
	deleted atomic.Int64
	// staged holds the [Staging] of each write that came in parts, until it is in place.
	staged sync.Map
	// states are those of the streams that come in parts, read on first need.
	states map[string]*providers.StreamState
}

// Apply implements [providers.Bulk].
func (t *Transfer) Apply(
	ctx context.Context, writes providers.Writes, options providers.ApplyOptions,
) ([]string, error) {
	if dumps := t.dumps.Swap(nil); dumps != nil {
		if err := t.tryDumps(ctx, *dumps); err != nil {
			return nil, err
		}
	}
	return (&applier{Transfer: t, options: options, verb: "UNLINK"}).apply(ctx, writes)
}

// Delete is [Transfer.Apply] for the distinct keys of a DEL or UNLINK, with that verb and a journal
// that keeps images. It returns how many it has deleted.
func (t *Transfer) Delete(
	ctx context.Context, verb string, names []string, options providers.ApplyOptions,
) (int64, error) {
	a := &applier{Transfer: t, options: options, verb: verb}
	_, err := a.apply(ctx, func(yield func(*providers.Write, error) bool) {
		for _, name := range names {
			if !yield(&providers.Write{Record: providers.Record{Key: inventory.Key{Name: name}}}, nil) {
				return
			}
		}
	})
	return a.deleted.Load(), err
}

func (a *applier) apply(ctx context.Context, writes providers.Writes) (notes []string, err error) {
	t, options := a.Transfer, a.options
	a.db = t.db(options.Database)
	a.options.Database = itoa(a.db)
	a.bySlot.Store(t.link.Cluster())
	if a.evictions, err = watchEvictions(ctx, t.link); err != nil {
		return nil, err
	}
	// The preview has made sure of it for a journal that keeps images.
	a.transacts = options.Journal.Keeps()
	if !a.transacts {
		if a.transacts, err = transacts(ctx, t.link); err != nil {
			return nil, err
		}
	}
	// Stop takes effect between jobs, so that the counts stay exact.
	writing, cancel := withGrace(ctx)
	defer cancel()
	group, going := errgroup.WithContext(ctx)
	err = a.dispatch(going, writing, group, writes)
	err = cmp.Or(group.Wait(), err)
	a.cleanUp(writing)
	return a.evictions.notes(writing), err
}

func (a *applier) cleanUp(ctx context.Context) {
	var commands []link.Command
	for _, staging := range a.staged.Range {
		commands = append(commands, staging.(*Staging).Discard())
	}
	_, _ = a.link.Write(ctx, a.db, commands...) // one that this fails to remove expires by itself
}

// expectsAbsent reports whether a write goes ahead only if its key does not exist.
func expectsAbsent(write *providers.Write) bool {
	return write.When == providers.IfAbsent || (write.When == providers.IfUnchanged &&
		write.Expected == providers.Fingerprint{})
}

func (a *applier) needsGuard(write *providers.Write) bool {
	if write.Members != nil {
		return true
	}
	return a.transacts && !expectsAbsent(write) && (write.When != providers.Regardless || a.options.Journal.Keeps())
}

// frees reports whether a write stores nothing, so that a full server takes it.
func frees(write *providers.Write) bool {
	return write.Type == "" || write.OnlyExpiry || (write.Members != nil && len(write.Items) == 0)
}

func isHeavy(write *providers.Write) bool { return write.Bytes() > smallBytes }

// queue is writes that wait for their job.
type queue struct {
	writes []*providers.Write
	bytes  int64
}

func (a *applier) dispatch(going, writing context.Context, group *errgroup.Group, writes providers.Writes) error {
	group.SetLimit(smallJobs)
	turns := make(chan struct{}, jobs)
	if a.evictions.possible && !a.options.Warned {
		group.SetLimit(1) // each job must see what the one before it has used
	}
	start := func(job []*providers.Write, run func(context.Context, []*providers.Write) error) {
		small := len(job) <= watchedKeys && !slices.ContainsFunc(job, isHeavy)
		if !small {
			turns <- struct{}{}
		}
		group.Go(func() error {
			if !small {
				defer func() { <-turns }()
			}
			if err := cmp.Or(going.Err(), a.mayGrow(going, job)); err != nil {
				return err
			}
			return run(writing, job)
		})
	}
	var plain, guarded queue
	flush := func(q *queue) {
		if q == &guarded {
			// Neighbours in a SCAN share the low bits of their hash, so the server would keep all
			// watched keys in one bucket, and take twice as long for the whole change.
			rand.Shuffle(len(q.writes), reflect.Swapper(q.writes))
			for _, job := range a.transactionsOf(q.writes) {
				start(job, a.guarded)
			}
		} else if len(q.writes) > 0 {
			start(q.writes, a.plain)
		}
		*q = queue{}
	}
	for write, err := range writes {
		if err == nil {
			err = a.ready(going, write, writes)
		}
		if err := cmp.Or(err, going.Err()); err != nil {
			return err
		}
		q, limit := &plain, browse.BatchKeys
		if a.needsGuard(write) {
			q, limit = &guarded, guardedWindow
		}
		q.writes, q.bytes = append(q.writes, write), q.bytes+int64(write.Bytes())
		if len(q.writes) >= limit || q.bytes >= batchBytes {
			flush(q)
		}
	}
	flush(&plain)
	flush(&guarded)
	return nil
}

// mayGrow fails if the writes would make the server evict keys, and the user has not agreed to that.
func (a *applier) mayGrow(ctx context.Context, writes []*providers.Write) error {
	if a.options.Warned || !a.evictions.possible {
		return nil
	}
	var bytes int64
	for _, write := range writes {
		if !frees(write) && write.Rest == nil {
			bytes += storedBytes(&write.Record)
		}
	}
	if bytes == 0 {
		return nil
	}
	return a.evictions.prevent(ctx, bytes)
}

// ready makes a write one that a job can take, after its Rest is gone.
func (a *applier) ready(ctx context.Context, write *providers.Write, writes providers.Writes) error {
	switch {
	case write.Type == "":
		write.Members = nil // they were all that the key had
	case write.Rest != nil && write.Members == nil:
		return a.stage(ctx, write, writes)
	case write.Rest != nil:
		var items []providers.Item
		err := write.EachPart(func(part *providers.Record) error {
			items = append(items, part.Items...)
			return nil
		})
		write.Items, write.Rest = items, nil
		return err
	}
	return nil
}

// stage builds a key that comes in parts under another name. A large key that will be left is not
// worth the server's memory.
func (a *applier) stage(ctx context.Context, write *providers.Write, writes providers.Writes) error {
	if expectsAbsent(write) {
		if found, err := existing(ctx, a.link, a.db, []string{write.Name}); err != nil || len(found) > 0 {
			return cmp.Or(err, write.EachPart(func(*providers.Record) error { return nil }))
		}
	}
	state, err := a.stateOf(write, writes)
	if err != nil {
		return err
	}
	staging := NewStaging(a.link, &write.Record, state)
	a.staged.Store(write, staging)
	err = write.EachPart(func(part *providers.Record) error {
		if err := a.mayGrow(ctx, []*providers.Write{{Record: *part}}); err != nil {
			return err
		}
		return a.build(ctx, write.Name, staging.Add(part))
	})
	if err != nil {
		return err
	}
	return a.build(ctx, write.Name, staging.Finish())
}

// build sends commands of a [Staging].
func (a *applier) build(ctx context.Context, name string, commands []link.Command) error {
	replies, err := a.link.Write(ctx, a.db, commands...)
	for i := 0; i < len(replies) && err == nil; i++ {
		if refused := Failed(commands[i], replies[i]); refused != nil {
			err = keyError(name, "written", refused)
		}
	}
	return err
}

// stagingOf returns nil unless the write has been staged.
func (a *applier) stagingOf(write *providers.Write) *Staging {
	if write.Rest == nil {
		return nil
	}
	staging, _ := a.staged.Load(write)
	found, _ := staging.(*Staging)
	return found
}

// stateOf makes a pass of its own over the writes for a stream in parts, since its state comes
// with the last part and is needed before the first. A server, whose next reading would be of
// another instant, tells it ahead.
func (a *applier) stateOf(stream *providers.Write, writes providers.Writes) (*providers.StreamState, error) {
	if stream.StreamAhead != nil {
		return stream.StreamAhead, nil
	}
	if stream.Type == inventory.TypeStream && a.states == nil {
		a.states = map[string]*providers.StreamState{}
		for write, err := range writes {
			if err != nil {
				return nil, err
			}
			if write.Rest == nil {
				continue
			}
			for part, err := range write.Rest {
				if err != nil {
					return nil, err
				}
				if part.Stream != nil {
					a.states[part.Name] = new(*part.Stream)
				}
			}
		}
	}
	return a.states[stream.Name], nil
}
