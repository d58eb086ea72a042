package keyquery

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"keyplan/providers"
	"keyplan/providers/keyquery/internal/vtab"
)

// feed is a reading of a source, which runs ahead of SQLite on a goroutine of its own.
type feed struct {
	table *table
	// encoders share each batch. The first has the key that the last batch may have left unfinished.
	encoders []*encoder
	batches  chan vtab.Rows
	stop     context.CancelFunc
	// err is set when batches is closed.
	err error
	// whole is true where the request is for all that the pattern matches.
	whole, closed bool
}

// open starts a reading.
func (t *table) open(request providers.KeyRequest) *feed {
	ctx, stop := context.WithCancel(t.execution.ctx)
	_, exact := t.Start()
	f := &feed{table: t, batches: make(chan vtab.Rows, 2*runtime.GOMAXPROCS(0)), stop: stop}
	f.whole = request.Names == nil || (exact && len(request.Names) == 1)
	for range runtime.GOMAXPROCS(0) {
		e := newEncoder(t.source, &t.execution.options, request.Elements.Reverse)
		e.nameless = !t.keyUsed && !t.execution.joins
		f.encoders = append(f.encoders, e)
	}
	go func() {
		defer close(f.batches)
		f.err = t.stream(ctx, request, func(keys []providers.KeyRow) error { return f.encode(ctx, keys) })
		if f.err == nil {
			f.err = f.send(ctx, f.encoders[0].finish())
		}
	}()
	return f
}

// minShare is the fewest keys that are worth a goroutine.
const minShare = 200

// encode passes a batch on. Decoding and parsing values is most of the work, so each processor takes a share.
func (f *feed) encode(ctx context.Context, keys []providers.KeyRow) error {
	var (
		work errgroup.Group
		used int
	)
	size := max(minShare, len(keys)/len(f.encoders)+1)
	for ; len(keys) > 0; used++ {
		end := min(size, len(keys))
		for end < len(keys) && keys[end].Continues {
			end++
		}
		e, share, last := f.encoders[used], keys[:end], end == len(keys)
		keys = keys[end:]
		work.Go(func() error {
			before := e.rows
			err := e.encode(share, last)
			f.table.execution.report(e.rows - before)
			return err
		})
	}
	if err := work.Wait(); err != nil || used == 0 {
		return cmp.Or(err, ctx.Err())
	}
	for _, e := range f.encoders[:used] {
		if err := f.send(ctx, e.out); err != nil {
			return err
		}
	}
	f.encoders[0], f.encoders[used-1] = f.encoders[used-1], f.encoders[0]
	return nil
}

func (f *feed) send(ctx context.Context, rows vtab.Rows) error {
	if len(rows) == 0 {
		return ctx.Err()
	}
	select {
	case f.batches <- rows:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// stream reads the known names first, where it would scan, and leaves them out of the scan.
func (t *table) stream(ctx context.Context, request providers.KeyRequest, emit func([]providers.KeyRow) error) error {
	e := t.execution
	request.Database, request.Gentle = e.options.Database, e.options.Gentle
	switch {
	case t.supplied != nil:
		return emit(t.supplied)
	case request.Names != nil && len(request.Names) == 0:
		return nil
	case request.Names != nil || e.blocks:
		return e.streamer.StreamKeys(ctx, request, emit)
	}
	first := request
	first.Names = slices.Collect(knownNames(t.Source, e.options.Known, providers.PageRows))
	if len(first.Names) == 0 {
		return e.streamer.StreamKeys(ctx, request, emit)
	}
	if err := e.streamer.StreamKeys(ctx, first, emit); err != nil {
		return err
	}
	return e.streamer.StreamKeys(ctx, request, func(keys []providers.KeyRow) error {
		return emit(slices.DeleteFunc(keys, func(key providers.KeyRow) bool {
			_, read := slices.BinarySearch(first.Names, key.Name)
			return read
		}))
	})
}

// next returns further rows, and nil after the last.
func (f *feed) next() (vtab.Rows, error) {
	rows, more := <-f.batches
	if !more {
		f.table.scanned = f.table.scanned || (f.err == nil && f.whole)
		return nil, f.err
	}
	return rows, nil
}

// close ends the reading, and adds what it has met to the table's tally.
func (f *feed) close() {
	if f.closed {
		return
	}
	f.closed = true
	f.stop()
	for range f.batches {
	}
	for _, e := range f.encoders {
		f.table.add(e.tally)
	}
}
