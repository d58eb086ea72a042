package rdb

import (
	"math/bits"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
)

// wordBytes is how much of a name a word holds. The word's last byte is the length of the
// rest of the name, up to wordBytes+1, so that words compare as names do.
const wordBytes = 7

// sortKey is an entry with a word of its name.
type sortKey struct {
	word     uint64
	id       entryID
	repeated bool
}

// sort fills in the order. Comparing names where they lie would miss the cache every
// time, and take longer than reading the file, so this is a radix sort on words of them.
// Of a name that a damaged file repeats, the first is kept.
func (k *keyspace) sort() {
	run := make([]sortKey, len(k.entries))
	for i := range run {
		run[i].id = entryID(i)
	}
	s := &sorter{keyspace: k}
	s.workers.SetLimit(runtime.GOMAXPROCS(0))
	s.loadWords(run, 0)
	s.share(run, make([]sortKey, len(run)), 0)
	_ = s.workers.Wait() // No worker fails.
	k.order = make([]entryID, 0, len(run))
	for _, key := range run {
		if !key.repeated {
			k.order = append(k.order, key.id)
		}
	}
}

type sorter struct {
	*keyspace
	workers errgroup.Group
}

// loadWords finds all names before it reads any, so that the processor can wait for many at once.
func (s *sorter) loadWords(run []sortKey, depth int) {
	var rests [64]string
	for keys := range slices.Chunk(run, len(rests)) {
		for i := range keys {
			rests[i] = s.name(keys[i].id)[depth:]
		}
		for i, rest := range rests[:len(keys)] {
			word := uint64(min(len(rest), wordBytes+1))
			for at := range min(len(rest), wordBytes) {
				word |= uint64(rest[at]) << (56 - 8*at)
			}
			keys[i].word = word
		}
	}
}

// share sorts a run, on another goroutine if it is long and a processor is idle.
func (s *sorter) share(run, spare []sortKey, depth int) {
	const longRun = 4096
	started := len(run) > longRun && s.workers.TryGo(func() error {
		s.sortRun(run, spare, depth)
		return nil
	})
	if !started {
		s.sortRun(run, spare, depth)
	}
}

// sortRun orders names that agree in their first depth bytes. It is stable.
func (s *sorter) sortRun(run, spare []sortKey, depth int) {
	varying := varyingBits(run)
	for ; varying == 0 && byte(run[0].word) > wordBytes; varying = varyingBits(run) {
		depth += wordBytes
		s.loadWords(run, depth)
	}
	if varying == 0 {
		for i := 1; i < len(run); i++ {
			run[i].repeated = true
		}
		return
	}
	const shortRun = 32
	shift := 0
	if len(run) <= shortRun {
		sortByInsertion(run)
	} else {
		shift = max(0, bits.Len64(varying)-8)
		sortByDigit(run, spare, shift)
	}
	for from, to := 0, 1; from < len(run); from, to = to, to+1 {
		for to < len(run) && run[to].word>>shift == run[from].word>>shift {
			to++
		}
		if to-from > 1 {
			s.share(run[from:to], spare[from:to], depth)
		}
	}
}

func varyingBits(run []sortKey) (varying uint64) {
	for _, key := range run {
		varying |= key.word ^ run[0].word
	}
	return varying
}

func sortByInsertion(run []sortKey) {
	for i, key := range run {
		for ; i > 0 && run[i-1].word > key.word; i-- {
			run[i] = run[i-1]
		}
		run[i] = key
	}
}

// sortByDigit orders a run by eight bits of its words.
func sortByDigit(run, spare []sortKey, shift int) {
	var next [256]int
	for _, key := range run {
		next[byte(key.word>>shift)]++
	}
	total := 0
	for digit, count := range &next {
		next[digit], total = total, total+count
	}
	for _, key := range run {
		at := &next[byte(key.word>>shift)]
		spare[*at] = key
		*at++
	}
	copy(run, spare)
}
