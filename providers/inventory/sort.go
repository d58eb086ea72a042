package inventory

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
	// wordBytes is how much of a name one word holds. Its last byte is the length
	// of the rest of the name, up to wordBytes+1, so that words compare as names do.
	wordBytes = 7
	// insertionRun is the longest run that is not worth partitioning.
	insertionRun = 32
	// sharedRun is the shortest run that is worth another goroutine.
	sharedRun = 4096
	// loadBatch is how many names are found before any is read, so that the processor can wait for many at once.
	loadBatch = 64
)

// NameID stands for a name that an engine keeps. Its highest value is none.
type NameID interface{ ~uint32 | ~uint64 }

// SortByName sorts ids in place, and keeps only the greatest of those with one name.
// It calls name from several goroutines.
//
// Comparing names where they lie would miss the cache every time. This is a radix
// sort on a few bytes of each name, held beside its id, which goes back only for
// the names that those bytes do not tell apart.
func SortByName[ID NameID](ctx context.Context, ids []ID, name func(ID) string) ([]ID, error) {
	if len(ids) < 2 {
		return ids, nil
	}
	s := &sorter[ID]{name: name, stop: ctx.Done()}
	s.workers.SetLimit(runtime.GOMAXPROCS(0))
	all := run[ID]{ids: ids, words: make([]uint64, len(ids))}
	s.load(all)
	s.share(all)
	_ = s.workers.Wait() // No worker fails.
	return slices.DeleteFunc(ids, func(id ID) bool { return id == ^ID(0) }), ctx.Err()
}

type sorter[ID NameID] struct {
	name    func(ID) string
	stop    <-chan struct{}
	workers errgroup.Group
}

// run is ids whose names agree in their first depth bytes, with a word of what follows.
type run[ID NameID] struct {
	ids   []ID
	words []uint64
	depth int
}

func (r run[ID]) slice(from, to int) run[ID] {
	return run[ID]{r.ids[from:to], r.words[from:to], r.depth}
}

// load fills in the words of a run.
func (s *sorter[ID]) load(r run[ID]) {
	var names [loadBatch]string
	for from := 0; from < len(r.ids); from += loadBatch {
		batch := r.ids[from:min(from+loadBatch, len(r.ids))]
		for i, id := range batch {
			names[i] = s.name(id)
		}
		for i := range batch {
			r.words[from+i] = wordOf(names[i][r.depth:])
		}
	}
}

func wordOf(rest string) uint64 {
	if len(rest) > wordBytes {
		return binary.BigEndian.Uint64([]byte(rest[:8]))&^0xff | (wordBytes + 1)
	}
	word := uint64(len(rest))
	for i := range len(rest) {
		word |= uint64(rest[i]) << (56 - 8*i)
	}
	return word
}

// share sorts a run, on another goroutine if it is long and a processor is idle.
func (s *sorter[ID]) share(r run[ID]) {
	if len(r.ids) >= sharedRun {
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

// sort orders a run, and puts the highest value in place of the ids that repeat a name.
func (s *sorter[ID]) sort(r run[ID]) {
	varying := varyingBits(r.words)
	for varying == 0 && byte(r.words[0]) > wordBytes {
		r.depth += wordBytes
		r.depth += s.commonPrefix(r)
		s.load(r)
		varying = varyingBits(r.words)
	}
	switch {
	case varying == 0:
		last := slices.Max(r.ids)
		for i := range r.ids {
			r.ids[i] = ^ID(0)
		}
		r.ids[0] = last
	case len(r.ids) <= insertionRun:
		s.sortShort(r)
	default:
		from := 0
		for _, to := range r.partition(varying) {
			if to-from > 1 {
				s.share(r.slice(from, to))
			}
			from = to
		}
	}
}

// commonPrefix returns how many more bytes the names of a run have in common, or 0 if
// that would spare fewer than two loads.
func (s *sorter[ID]) commonPrefix(r run[ID]) int {
	shared := s.name(r.ids[0])[r.depth:]
	for _, id := range r.ids {
		if rest := s.name(id)[r.depth:]; !strings.HasPrefix(rest, shared) {
			size := 0
			for size < len(rest) && rest[size] == shared[size] {
				size++
			}
			shared = shared[:size]
		}
		if len(shared) < 2*wordBytes {
			return 0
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

func (s *sorter[ID]) sortShort(r run[ID]) {
	words, ids := r.words, r.ids[:len(r.words)]
	for i := 1; i < len(words); i++ {
		word, id, at := words[i], ids[i], i
		for ; at > 0 && words[at-1] > word; at-- {
			words[at], ids[at] = words[at-1], ids[at-1]
		}
		words[at], ids[at] = word, id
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
func (r run[ID]) partition(varying uint64) (ends [256]int) {
	shift := max(bits.Len64(varying)-8, 0) & 63
	digit := func(word uint64) byte { return byte(word >> shift) }

	words, ids := r.words, r.ids[:len(r.words)]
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
	// Each swap puts one id in its place. What comes back is left for the next
	// round, so that no swap waits for the one before.
	for len(open) > 1 {
		for _, bucket := range open {
			for i, end := next[bucket], ends[bucket]; i < end; i++ {
				home := &next[digit(words[i])]
				at := *home
				*home++
				words[i], words[at] = words[at], words[i]
				ids[i], ids[at] = ids[at], ids[i]
			}
		}
		open = slices.DeleteFunc(open, func(bucket byte) bool { return next[bucket] == ends[bucket] })
	}
	return ends
}
