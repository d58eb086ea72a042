package store

import (
	"context"
	"iter"
	"slices"
)

// History yields every op on a key in order, with the number of its commit, from 1.
// It ends early if ctx does.
func (s *Snapshot) History(ctx context.Context, key string) iter.Seq2[int64, Slot] {
	return func(yield func(int64, Slot) bool) {
		var commit int64
		for r, first := range s.log.refs(0) {
			if first {
				commit++
			}
			if (r.at() == 0 && ctx.Err() != nil) || (s.log.key(r) == key && !yield(commit, s.log.slot(r))) {
				return
			}
		}
	}
}

// Deleted returns a snapshot of the keys that once existed and no longer do, each
// with its last value.
func (s *Snapshot) Deleted(ctx context.Context) (*Snapshot, error) {
	if err := checkMemory(s.Ops * 16); err != nil {
		return nil, err
	}
	sets := make([]ref, 0, s.Ops)
	for r := range s.log.refs(0) {
		if !r.deletes() {
			sets = append(sets, r)
		}
	}
	sets, err := s.log.latest(ctx, sets)
	if err != nil {
		return nil, err
	}
	// The live refs are among the last sets, and in the same order.
	live := 0
	gone := slices.DeleteFunc(sets, func(set ref) bool {
		if live < s.Len() && s.index.at(live) == set {
			live++
			return true
		}
		return false
	})
	deleted := *s
	deleted.index = index(nil).with(s.log, gone)
	return &deleted, nil
}

// Mark names a snapshot without holding on to its memory.
type Mark struct {
	lineage  uint64
	end      int64
	segments int
}

// Mark is equal for two snapshots only if they hold the same commits.
func (s *Snapshot) Mark() Mark { return Mark{s.lineage, s.End(), len(s.log)} }

// OutsideWrites returns the keys that anyone but this handle wrote between a mark
// and a later snapshot. It returns false if there are more than limit, or if the
// file was replaced or cut meanwhile.
func (h *Handle) OutsideWrites(since Mark, now *Snapshot, limit int) ([]string, bool) {
	if since.lineage != now.lineage {
		return nil, false
	}
	var keys []string
	seen := map[string]bool{}
	for r := range now.log.refs(since.segments) {
		key := now.log.key(r)
		if now.log[r.segment()].author == h.id || seen[key] {
			continue
		}
		if len(keys) == limit {
			return nil, false
		}
		seen[key], keys = true, append(keys, key)
	}
	return keys, true
}
