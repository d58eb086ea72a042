package store

import (
	"context"
	"iter"
	"slices"
)

// History yields every op on a key in order, with the number of its commit, from 1.
// It ends early if ctx does.
func (s *Snapshot) History(ctx context.Context, key string) iter.Seq2[int64, Entry] {
	return func(yield func(int64, Entry) bool) {
		var commit int64
		for _, payload := range s.log.commits(s.Format) {
			if commit++; commit%1024 == 0 && ctx.Err() != nil {
				return
			}
			for _, op := range ops(payload) {
				if op.Key == key && !yield(commit, op) {
					return
				}
			}
		}
	}
}

// Deleted returns a snapshot of the keys that once existed and no longer do, each
// with its last value.
func (s *Snapshot) Deleted(ctx context.Context) (*Snapshot, error) {
	if err := afford(s.Ops * 16); err != nil {
		return nil, err
	}
	sets := make([]ref, 0, s.Ops)
	for start, payload := range s.log.commits(s.Format) {
		for at, op := range ops(payload) {
			if op.Exists {
				sets = append(sets, newRef(start+at, true))
			}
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
	return &Snapshot{Format: s.Format, log: s.log, index: index(nil).with(s.log, gone)}, nil
}

// Mark names a snapshot without holding on to its memory.
type Mark struct {
	lineage uint64
	end     int64
}

// Mark is equal for two snapshots only if they hold the same commits.
func (s *Snapshot) Mark() Mark { return Mark{s.lineage, s.End()} }

// OutsideWrites returns the keys that anyone but this handle wrote between a mark
// and a later snapshot. It returns false if there are more than limit, or if the
// file was replaced or cut meanwhile.
func (h *Handle) OutsideWrites(since Mark, now *Snapshot, limit int) ([]string, bool) {
	if since.lineage != now.lineage {
		return nil, false
	}
	outside := slices.DeleteFunc(slices.Clone(now.log.from(since.end)), func(s segment) bool { return s.author == h.id })
	var keys []string
	seen := map[string]bool{}
	for _, payload := range outside.commits(now.Format) {
		for _, op := range ops(payload) {
			if seen[op.Key] {
				continue
			}
			if len(keys) == limit {
				return nil, false
			}
			seen[op.Key], keys = true, append(keys, op.Key)
		}
	}
	return keys, true
}
