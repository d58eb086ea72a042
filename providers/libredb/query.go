package libredb

import (
	"context"
	"iter"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/libredb/store"
)

var _ providers.KeyStreamer = (*provider)(nil)

func (p *provider) KeyParts() providers.KeyParts {
	return providers.PartType | providers.PartLength | providers.PartText
}

// StreamKeys reads one state of the file, in key order.
func (p *provider) StreamKeys(
	ctx context.Context, request providers.KeyRequest, emit func([]providers.KeyRow) error,
) error {
	const maxBatchRows, maxBatchBytes = 4000, 1 << 20
	snapshot, err := p.file.Read(ctx)
	if err != nil {
		return err
	}
	var (
		rows  []providers.KeyRow
		bytes int
	)
	for row, err := range keyRows(snapshot, requested(ctx, snapshot, request), request.Parts) {
		if err != nil {
			return err
		}
		rows, bytes = append(rows, *row), bytes+len(row.Value)
		if len(rows) == maxBatchRows || bytes > maxBatchBytes {
			if err := emit(rows); err != nil {
				return err
			}
			rows, bytes = rows[:0], 0
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return emit(rows)
}

// requested yields the slots of a request, until ctx ends.
func requested(ctx context.Context, snapshot *store.Snapshot, request providers.KeyRequest) iter.Seq[store.Slot] {
	return func(yield func(store.Slot) bool) {
		for _, name := range request.Names {
			if slot := lookUp(snapshot, name); slot.Exists && !yield(slot) {
				return
			}
		}
		if request.Names != nil {
			return
		}
		start := request.Pattern[:strings.IndexAny(request.Pattern+"*", `*?[\`)]
		all := request.Pattern == start+"*"
		for slot := range visible(snapshot).under(start) {
			if ctx.Err() != nil || ((all || inventory.MatchGlob(request.Pattern, slot.Key)) && !yield(slot)) {
				return
			}
		}
	}
}

// keyRows reads the values only if they are asked for.
func keyRows(
	snapshot *store.Snapshot, slots iter.Seq[store.Slot], parts providers.KeyParts,
) iter.Seq2[*providers.KeyRow, error] {
	return func(yield func(*providers.KeyRow, error) bool) {
		var row providers.KeyRow
		if !parts.Has(providers.PartText) {
			slots(func(slot store.Slot) bool {
				row.Key, row.Length = stringKey(slot.Key), slot.Length
				return yield(&row, nil)
			})
			return
		}
		snapshot.Entries(slots)(func(entry store.Entry, err error) bool {
			row.Key, row.Length, row.Value = stringKey(entry.Key), int64(len(entry.Value)), entry.Value
			return yield(&row, err)
		})
	}
}
