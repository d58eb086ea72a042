package store

import (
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
	path    string
	file    fingerprint
	log     log
	index   index
}

// ids numbers lineages and handles, from 1.
var ids atomic.Uint64

// End is the offset at which the whole records end.
func (s *Snapshot) End() int64 { return s.file.end }

// Len counts the live keys.
func (s *Snapshot) Len() int { return s.index.len() }

// Key returns the key at a position in key order.
func (s *Snapshot) Key(position int) string {
	// Most callers go on to the next keys. Those that jump pay one load on average.
	if position%prefetchBatch == 0 {
		s.log.prefetch(s.index.stretch(position, position+prefetchBatch), 5)
	}
	return s.log.key(s.index.at(position))
}

// At returns the slot at a position in key order.
func (s *Snapshot) At(position int) Slot { return s.log.slot(s.index.at(position)) }

// Search returns the position of the first key that is not less than key.
func (s *Snapshot) Search(key string) int { return s.index.search(s.log, key) }

// Get returns the state of a key, whether or not it exists.
func (s *Snapshot) Get(key string) Slot { return s.slotIf(s.Search(key), key) }

// Getter returns a Get for one goroutine that needs no search while keys come in
// order, as those of an export do.
func (s *Snapshot) Getter() func(key string) Slot {
	next := 0
	return func(key string) Slot {
		if (next > 0 && s.Key(next-1) >= key) || (next < s.Len() && s.Key(next) < key) {
			next = s.Search(key)
		}
		slot := s.slotIf(next, key)
		if slot.Exists {
			next++
		}
		return slot
	}
}

func (s *Snapshot) slotIf(position int, key string) Slot {
	if position < s.Len() {
		if slot := s.At(position); slot.Key == key {
			return slot
		}
	}
	return Slot{Key: key}
}

// Between yields the slots at the half-open positions.
func (s *Snapshot) Between(from, to int) iter.Seq[Slot] {
	return func(yield func(Slot) bool) {
		for at := from; at < to; {
			batch := s.index.stretch(at, min(at+prefetchBatch, to))
			s.log.prefetch(batch, 16)
			for _, r := range batch {
				if !yield(s.log.slot(r)) {
					return
				}
			}
			at += len(batch)
		}
	}
}
