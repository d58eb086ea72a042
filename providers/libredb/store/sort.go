package store

import (
	"context"
	"encoding/binary"
	"math/bits"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

const (
	// wordBytes is how much of a key one word holds. Its last byte is the length
	// of the rest of the key, up to wordBytes+1, so that words compare as keys do.
	wordBytes = 7
	// insertionRun is the longest run that is not worth partitioning.
	insertionRun = 32
	// sharedRun is the shortest run that is worth another goroutine.
	sharedRun = 4096
)

// latest sorts refs by key, in place, and keeps only the last op on each key.
//
// Comparing keys where they lie would miss the cache every time. This is a radix
// sort on a few bytes of each key, held beside its ref, which goes back to the log
// only for the keys that those bytes do not tell apart.
func (l log) latest(ctx context.Context, refs []ref) ([]ref, error) {
	// Imports, deletions by prefix and compacted files are in order already.
	if l.ascending(refs) {
		return refs, nil
	}
	s := &sorter{log: l, stop: ctx.Done()}
	s.workers.SetLimit(runtime.GOMAXPROCS(0))
	all := run{refs: refs, words: make([]uint64, len(refs))}
	s.load(all)
	s.share(all)
	_ = s.workers.Wait() // No worker fails.
	return slices.DeleteFunc(refs, func(r ref) bool { return r == noRef }), ctx.Err()
}

func (l log) ascending(refs []ref) bool {
	for i := 1; i < len(refs); i++ {
		if l.key(refs[i-1]) >= l.key(refs[i]) {
			return false
		}
	}
	return true
}

type sorter struct {
	log     log
	stop    <-chan struct{}
	workers errgroup.Group
}

// run is ops whose keys agree in their first depth bytes, with a word of what follows.
type run struct {
	refs  []ref
	words []uint64
	depth int
}

func (r run) slice(from, to int) run { return run{r.refs[from:to], r.words[from:to], r.depth} }

// load fills in the words of a run.
func (s *sorter) load(r run) {
	for from := 0; from < len(r.refs); from += prefetchBatch {
		batch := r.refs[from:min(from+prefetchBatch, len(r.refs))]
		s.log.prefetch(batch, 5+r.depth)
		for i, op := range batch {
			r.words[from+i] = wordOf(opKey(s.log.op(op))[r.depth:])
		}
	}
}

func wordOf(rest []byte) uint64 {
	var word [8]byte
	copy(word[:wordBytes], rest)
	word[wordBytes] = byte(min(len(rest), wordBytes+1))
	return binary.BigEndian.Uint64(word[:])
}

// share sorts a run, on another goroutine if it is long and a processor is idle.
func (s *sorter) share(r run) {
	if len(r.refs) >= sharedRun {
		select {
		case <-s.stop:
			return
		default:
		}
		started := s.workers.TryGo(func() error {
			s.sort(r)
			return nil
		})
		if started {
			return
		}
	}
	s.sort(r)
}

// sort orders a run, and puts noRef in place of the ops that a later one replaces.
func (s *sorter) sort(r run) {
	varying := varyingBits(r.words)
	for varying == 0 && byte(r.words[0]) > wordBytes {
		r.depth += wordBytes
		r.depth += s.commonPrefix(r)
		s.load(r)
		varying = varyingBits(r.words)
	}
	switch {
	case varying == 0:
		last := slices.Max(r.refs)
		for i := range r.refs {
			r.refs[i] = noRef
		}
		r.refs[0] = last
	case len(r.refs) <= insertionRun:
		s.sortShort(r)
	default:
		from := 0
		for _, to := range partition(r, varying) {
			if to-from > 1 {
				s.share(r.slice(from, to))
			}
			from = to
		}
	}
}

// commonPrefix returns how many more bytes the keys of a run have in common, or 0 if
// that would spare fewer than two loads.
func (s *sorter) commonPrefix(r run) int {
	shared := s.log.key(r.refs[0])[r.depth:]
	for i, op := range r.refs {
		if rest := s.log.key(op)[r.depth:]; !strings.HasPrefix(rest, shared) {
			size := 0
			for size < len(rest) && rest[size] == shared[size] {
				size++
			}
			shared = shared[:size]
		}
		if len(shared) < 2*wordBytes {
			return 0
		}
		if i%prefetchBatch == 1 {
			s.log.prefetch(r.refs[i:min(i+prefetchBatch, len(r.refs))], 5+r.depth)
		}
	}
	return len(shared)
}

func varyingBits(words []uint64) (varying uint64) {
	first := words[0]
	for _, word := range words {
		varying |= word ^ first
	}
	return varying
}

func (s *sorter) sortShort(r run) {
	words, refs := r.words, r.refs[:len(r.words)]
	for i := 1; i < len(words); i++ {
		word, op, at := words[i], refs[i], i
		for ; at > 0 && words[at-1] > word; at-- {
			words[at], refs[at] = words[at-1], refs[at-1]
		}
		words[at], refs[at] = word, op
	}
	for from, to := 0, 0; from < len(words); from = to {
		for to++; to < len(words) && words[to] == words[from]; {
			to++
		}
		if to-from > 1 {
			s.sort(r.slice(from, to))
		}
	}
}

// partition splits a run into 256 ordered buckets and returns where each ends. Its
// digit is the eight bits from the highest in which words vary.
func partition(r run, varying uint64) (ends [256]int) {
	shift := max(bits.Len64(varying)-8, 0) & 63
	digit := func(word uint64) byte { return byte(word >> shift) }

	words, refs := r.words, r.refs[:len(r.words)]
	for _, word := range words {
		ends[digit(word)]++
	}
	var next [256]int
	open, total := make([]byte, 0, 256), 0
	for bucket, count := range &ends {
		if count > 0 {
			open = append(open, byte(bucket))
		}
		next[bucket], ends[bucket] = total, total+count
		total += count
	}
	// Each swap puts one op in its place. What comes back is left for the next
	// round, so that no swap waits for the one before.
	for len(open) > 1 {
		for _, bucket := range open {
			for i, end := next[bucket], ends[bucket]; i < end; i++ {
				home := &next[digit(words[i])]
				at := *home
				*home++
				words[i], words[at] = words[at], words[i]
				refs[i], refs[at] = refs[at], refs[i]
			}
		}
		open = slices.DeleteFunc(open, func(bucket byte) bool { return next[bucket] == ends[bucket] })
	}
	return ends
}
