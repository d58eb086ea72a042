package keyquery

import (
	"context"
	"slices"

	"keyplan/providers"
	"keyplan/providers/keyquery/internal/vtab"
)

// feed is a reading of a source, which runs ahead of SQLite on a goroutine of its own.
type feed struct {
	table   *table
	encoder *encoder
	batches chan vtab.Rows
	stop    context.CancelFunc
	// err is set when batches is closed.
	err error
	// whole is true where the request is for all that the pattern matches.
	whole, closed bool
}

// open starts a reading.
func (t *table) open(request providers.KeyRequest) *feed {
	ctx, stop := context.WithCancel(t.execution.ctx)
	_, exact := t.Start()
	f := &feed{table: t, encoder: newEncoder(t.source, &t.execution.options, request.Elements.Reverse), stop: stop}
	f.batches, f.whole = make(chan vtab.Rows, 2), request.Names == nil || (exact && len(request.Names) == 1)
	f.encoder.nameless = !t.keyUsed && !t.execution.joins
	send := func(rows vtab.Rows) error {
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
	go func() {
		defer close(f.batches)
		f.err = t.stream(ctx, request, func(keys []providers.KeyRow) error {
			before := f.encoder.rows
			rows, err := f.encoder.encode(keys)
			if err != nil {
				return err
			}
			t.execution.report(f.encoder.rows - before)
			return send(rows)
		})
		if f.err == nil {
			f.err = send(f.encoder.finish())
		}
	}()
	return f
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
	f.table.add(f.encoder.tally)
}
