package workbench

import (
	"context"
	"slices"
	"time"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// CopyRequest says which keys to copy, and how.
type CopyRequest struct {
	BulkRequest
	Selection providers.Selection
	// Replace overwrites keys that exist.
	Replace bool
	// Revive gives the keys and fields that have expired since a snapshot the time that they had left in it.
	Revive bool
}

// CopyResult is what a copy did.
type CopyResult struct {
	BulkResult
	// Missing counts the listed keys that were not found in the source.
	Missing int64
}

// CopyTo stores keys in another database, as one change that passes the gate there.
func (s *Source) CopyTo(ctx context.Context, to *Source, request CopyRequest) (CopyResult, error) {
	if !to.live {
		return CopyResult{}, providers.Errorf(CodeReadOnly, "%s is a snapshot or an export, which is only read. Copy to a server or a database file, or use Export to save keys.", to.Name)
	}
	return to.Conn.copy(ctx, s, request)
}

func (c *Connection) copy(ctx context.Context, from *Source, request CopyRequest) (result CopyResult, err error) {
	switch {
	case from.Conn != nil && c.holdsSameData(from.Conn):
		return result, providers.Errorf(providers.CodeInvalid, "That would copy %s onto itself. Choose another connection or database. Nothing was changed.", from.Name)
	case request.Revive && !from.IsSnapshot():
		return result, providers.Errorf(providers.CodeInvalid, "Only a snapshot tells how much time its keys had left, and %s is none. Nothing was changed.", from.Name)
	}
	keys := &fixedKeys{source: from, selection: request.Selection}
	records := readAhead(ctx, keys.export)
	if request.Revive {
		records = revived(records, from.Origin.TakenAt)
	}
	s := &storing{
		records: records, replace: request.Replace,
		verb: "Copy", past: "Copied", source: DescribeSelection(request.Selection) + " from " + from.Name,
	}
	if from.Origin.Suspect {
		s.warnings = []string{from.Origin.Damage}
	}
	result.BulkResult, err = c.store(ctx, s, request.BulkRequest)
	if listed := request.Selection.Keys; listed != nil && err == nil {
		result.Missing = int64(len(slices.Compact(slices.Sorted(slices.Values(listed))))) - s.keys
	}
	if result.Missing > 0 {
		result.Notes = append(result.Notes,
			explorer.Count(result.Missing, "key was", "keys were")+" not found in "+from.Name+".")
	} else if keys.names != nil && keys.names.count > s.keys && err == nil {
		result.Notes = append(result.Notes,
			explorer.Count(keys.names.count-s.keys, "key has", "keys have")+" gone from "+from.Name+" since the check.")
	}
	result.Notes = append(result.Notes, from.caveats(ctx)...)
	return result, err
}

// DescribeSelection puts a selection into words: "the keys user:*".
func DescribeSelection(selection providers.Selection) string {
	switch {
	case len(selection.Keys) == 1:
		return "the key " + texts.ShortName(selection.Keys[0])
	case selection.Keys != nil:
		return "the chosen keys"
	case selection.Everything():
		return "all keys"
	}
	return "the keys " + texts.ShortName(selection.Glob())
}

// fixedKeys reads the keys of a copy. Where a live source's are not listed, the first whole
// reading fixes them, so that none is copied which the gate has not counted.
type fixedKeys struct {
	source    *Source
	selection providers.Selection
	// names is nil until then.
	names *nameList
}

func (f *fixedKeys) export(ctx context.Context, emit emitter) error {
	switch {
	case !f.source.live || f.selection.Keys != nil:
		return f.source.export(ctx, f.selection, emit)
	case f.names != nil:
		return f.exportAgain(ctx, emit)
	}
	names := &nameList{}
	err := f.source.export(ctx, f.selection, func(record *providers.Record) error {
		if !record.Continues {
			names.add(record.Name)
		}
		return emit(record)
	})
	if err == nil {
		f.names = names
	}
	return err
}

// exportAgain unpacks only some of the names at a time.
func (f *fixedKeys) exportAgain(ctx context.Context, emit emitter) error {
	const namesAtOnce = 40_000
	some := []string{}
	for name := range f.names.all() {
		some = append(some, name)
		if len(some) == namesAtOnce {
			if err := f.source.export(ctx, providers.Selection{Keys: some}, emit); err != nil {
				return err
			}
			some = some[:0]
		}
	}
	return f.source.export(ctx, providers.Selection{Keys: some}, emit)
}

// readAhead runs an export on a goroutine of its own, a little ahead of the reader.
func readAhead(ctx context.Context, export func(context.Context, emitter) error) providers.Records {
	const batchBytes = 256 << 10
	return func(yield func(*providers.Record, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		batches := make(chan []providers.Record, 4)
		var err error
		go func() {
			defer close(batches)
			var batch []providers.Record
			bytes := 0
			err = export(ctx, func(record *providers.Record) error {
				batch, bytes = append(batch, *record), bytes+record.Bytes()
				batch[len(batch)-1].Items = slices.Clone(record.Items)
				if len(batch) == providers.PageRows || bytes > batchBytes {
					batches <- batch
					batch, bytes = make([]providers.Record, 0, len(batch)), 0
				}
				return ctx.Err()
			})
			batches <- batch
		}()
		defer func() {
			stop()
			for range batches {
			}
		}()
		for batch := range batches {
			for i := range batch {
				if !yield(&batch[i], nil) {
					return
				}
			}
		}
		if err != nil {
			yield(nil, err)
		}
	}
}

// revived moves each expiry that has passed on by the snapshot's age.
func revived(records providers.Records, takenAt time.Time) providers.Records {
	return func(yield func(*providers.Record, error) bool) {
		var now int64
		revive := func(expiresAt *int64) {
			if hasPassed(*expiresAt, now) {
				*expiresAt += now - takenAt.UnixMilli()
			}
		}
		for record, err := range records {
			if err == nil {
				if !record.Continues {
					now = time.Now().UnixMilli()
				}
				revive(&record.ExpiresAt)
				for i := range record.Items {
					revive(&record.Items[i].ExpiresAt)
				}
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

// withoutExpiredFields leaves out the fields whose time has passed, so that a write is known by what it
// leaves. A hash that loses them all becomes one record of a key that has expired.
func withoutExpiredFields(records providers.Records) providers.Records {
	return func(yield func(*providers.Record, error) bool) {
		// emptied is the hash being read, for as long as none of its fields has been left.
		var emptied *providers.Record
		for record, err := range records {
			if err != nil {
				yield(nil, err)
				return
			}
			if emptied != nil && record.Continues {
				record.Continues = false
			} else if emptied != nil && !yield(emptied, nil) {
				return
			}
			emptied = nil
			if record.Type == inventory.TypeHash && len(record.Items) > 0 {
				first, now := record.Items[0], time.Now().UnixMilli()
				record.Items = slices.DeleteFunc(record.Items, func(field providers.Item) bool {
					return hasPassed(field.ExpiresAt, now)
				})
				if len(record.Items) == 0 && !record.Continues {
					emptied = &providers.Record{Key: record.Key, Line: record.Line, ExpiresAt: first.ExpiresAt,
						Items: []providers.Item{{Name: first.Name, Value: first.Value}}}
				}
				if len(record.Items) == 0 {
					continue
				}
			}
			if !yield(record, nil) {
				return
			}
		}
		if emptied != nil {
			yield(emptied, nil)
		}
	}
}

// hasPassed takes Unix milliseconds, and 0 for an expiry that never comes.
func hasPassed(expiresAt, now int64) bool { return expiresAt != 0 && expiresAt <= now }
