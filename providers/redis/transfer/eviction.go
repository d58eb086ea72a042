package transfer

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// storedBytes is about what a record takes in Redis, and rather too much than too little.
func storedBytes(record *providers.Record) int64 {
	// By default a collection is packed while it is within these bounds, and a list always is.
	const packedItems, packedBytes, perKey, perPacked, perItem = 128, 64, 112, 8, 96
	packed := !record.Continues && len(record.Items) <= packedItems
	bytes := len(record.Name) + len(record.Value)
	for _, item := range record.Items {
		packed = packed && max(len(item.Name), len(item.Value)) <= packedBytes
		bytes += perPacked + len(item.Name) + len(item.Value)
		for _, field := range item.Fields {
			bytes += perPacked + len(field)
		}
	}
	if !packed && record.Type != inventory.TypeList && record.Type != inventory.TypeStream {
		bytes += perItem * len(record.Items)
	}
	// The allocator rounds sizes up by as much as a quarter.
	return int64(perKey + bytes + bytes/4)
}

// evictions counts what the servers evict during a bulk write.
type evictions struct {
	link *link.Link
	// possible is false if no master evicts, and then nothing more is asked.
	possible bool
	before   []link.Memory
}

func watchEvictions(ctx context.Context, l *link.Link) (*evictions, error) {
	masters, err := l.Memory(ctx)
	possible := slices.ContainsFunc(masters, func(m link.Memory) bool { return m.Max > 0 && m.Policy != "noeviction" })
	return &evictions{link: l, possible: possible, before: masters}, err
}

// count also returns how full the masters are now.
func (e *evictions) count(ctx context.Context) (keys int64, now []link.Memory, err error) {
	if !e.possible {
		return 0, nil, nil
	}
	now, err = e.link.Memory(ctx)
	for i := range min(len(now), len(e.before)) {
		keys += max(0, now[i].EvictedKeys-e.before[i].EvictedKeys)
	}
	return keys, now, err
}

// prevent fails if keys have been evicted, or would be for so many more bytes.
func (e *evictions) prevent(ctx context.Context, bytes int64) error {
	keys, now, err := e.count(ctx)
	if err == nil && (keys > 0 || link.EvictionWarning(bytes, now...) != "") {
		return providers.Errorf(providers.CodeChanged, "Writing was stopped, because the server has filled up and would evict keys to take the rest. Free some memory, or try again and agree to that.")
	}
	return err
}

// notes tells of any keys that were evicted. A count that cannot be read does not fail the write.
func (e *evictions) notes(ctx context.Context) []string {
	if keys, _, _ := e.count(ctx); keys > 0 {
		return []string{"The server evicted " + humanize.Comma(keys) + " of its keys meanwhile, and no undo brings those back."}
	}
	return nil
}
