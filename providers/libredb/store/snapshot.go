package store

import (
	"context"
	"iter"
	"sync/atomic"
)

// Snapshot is a database at one moment, reserved keys included. It never changes.
type Snapshot struct {
	Format Format
	// Commits counts the records that hold ops, and Ops those ops, which take
	// OpBytes of the file.
	Commits, Ops, OpBytes int64
	// Tail is the length of a torn last record, which is ignored.
	Tail int64

	// lineage is shared by the snapshots of one log as it grows.
	lineage uint64
	log     log
	index   index
}

// ids numbers lineages and handles, from 1.
var ids atomic.Uint64

// End is the offset at which the whole records end.
func (s *Snapshot) End() int64 { return s.log.end() }

// Len counts the live keys.
func (s *Snapshot) Len() int { return s.index.len() }

// Key returns the key at a position in key order.
func (s *Snapshot) Key(position int) string {
	// Most callers go on to the next keys. Those that jump pay one load on average.
	if position%warmBatch == 0 {
		s.log.warm(s.index.stretch(position, position+warmBatch), 5)
	}
	return s.log.key(s.index.at(position))
}

// At returns the entry at a position in key order.
func (s *Snapshot) At(position int) Entry { return s.log.entry(s.index.at(position)) }

// Search returns the position of the first key that is not less than key.
func (s *Snapshot) Search(key string) int { return s.index.search(s.log, key) }

// Get returns the state of a key, whether or not it exists.
func (s *Snapshot) Get(key string) Entry { return s.entryIf(s.Search(key), key) }

// Getter returns a Get for one goroutine that needs no search while keys come in
// order, as those of an export do.
func (s *Snapshot) Getter() func(key string) Entry {
	next := 0
	return func(key string) Entry {
		if (next > 0 && s.Key(next-1) >= key) || (next < s.Len() && s.Key(next) < key) {
			next = s.Search(key)
		}
		entry := s.entryIf(next, key)
		if entry.Exists {
			next++
		}
		return entry
	}
}

func (s *Snapshot) entryIf(position int, key string) Entry {
	if position < s.Len() {
		if entry := s.At(position); entry.Key == key {
			return entry
		}
	}
	return Entry{Key: key}
}

// Between yields the entries at the half-open positions.
func (s *Snapshot) Between(from, to int) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for at := from; at < to; {
			batch := s.index.stretch(at, min(at+warmBatch, to))
			s.log.warm(batch, 24)
			for _, r := range batch {
				if !yield(s.log.entry(r)) {
					return
				}
			}
			at += len(batch)
		}
	}
}

// extended returns the snapshot that follows s after the good part of a replay.
// Only the newest snapshot of a lineage may be extended, as they share one log.
func (s *Snapshot) extended(ctx context.Context, r *replay, author uint64) (*Snapshot, error) {
	next := *s
	next.Format, next.Tail = r.format, int64(len(r.data)-r.good)
	if r.good == 0 {
		return &next, nil
	}
	next.log = append(s.log, segment{start: r.start, data: r.data[:r.good:r.good], author: author})
	next.Commits += r.commits
	next.OpBytes += r.opBytes
	next.Ops += int64(len(r.refs))
	changes, err := next.log.latest(ctx, r.refs)
	if err != nil {
		return nil, err
	}
	next.index = s.index.with(next.log, changes)
	return &next, nil
}
