package store

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
)

const (
	// A batch takes a twelfth of the file's size in memory, within these bounds.
	minBatchBytes, maxBatchBytes = 4 << 20, 256 << 20
	// slotBytes is about what a batch needs for each slot beside its value.
	slotBytes = 64
	// maxGap is the most bytes between two values that cost less to read than a
	// second call does.
	maxGap = 8 << 10
)

// Entries yields slots with their values, and ends at the first error. For many
// slots it is far faster than [Values.Entry]: it reads a batch at a time, in the
// order of the file.
func (s *Snapshot) Entries(slots iter.Seq[Slot]) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		b := batch{values: s.Values()}
		defer b.values.Close()
		for slot := range slots {
			b.add(slot)
			if b.full() && !b.flush(yield) {
				return
			}
		}
		b.flush(yield)
	}
}

// Batch returns the first batch of [Snapshot.Entries].
// count is about how many slots there are.
func (s *Snapshot) Batch(slots iter.Seq[Slot], count int) ([]Entry, error) {
	b := batch{values: s.Values()}
	if count > 0 {
		count = min(count, int(b.limit()/(slotBytes+s.OpBytes/s.Ops))*5/4)
		b.entries, b.onDisk = make([]Entry, 0, count), make([]diskValue, 0, count)
	}
	defer b.values.Close()
	for slot := range slots {
		b.add(slot)
		if b.full() {
			break
		}
	}
	return b.entries, b.load()
}

type batch struct {
	values  *Values
	entries []Entry
	// spare is room for sorting onDisk.
	onDisk, spare []diskValue
	bytes         int64
}

// diskValue is where the value of a batch's entry lies in the file.
type diskValue struct {
	from, to int64
	entry    int
}

func (b *batch) add(slot Slot) {
	if slot.offset != 0 {
		b.onDisk = append(b.onDisk, diskValue{slot.offset, slot.offset + slot.Length, len(b.entries)})
	}
	b.entries = append(b.entries, Entry{Key: slot.Key, Value: slot.held, Exists: slot.Exists})
	b.bytes += slotBytes + slot.Length
}

func (b *batch) limit() int64 {
	return min(max(b.values.snapshot.End()/12, minBatchBytes), maxBatchBytes)
}

func (b *batch) full() bool { return b.bytes >= b.limit() }

func (b *batch) flush(yield func(Entry, error) bool) bool {
	if err := b.load(); err != nil {
		yield(Entry{}, err)
		return false
	}
	for _, entry := range b.entries {
		if !yield(entry, nil) {
			return false
		}
	}
	b.entries, b.onDisk, b.bytes = b.entries[:0], b.onDisk[:0], 0
	return true
}

// sortByOffset is a bucket sort: the offsets are spread over the file, so that leaves
// little to compare. It saves about a seventh of the time of reading every entry.
func (b *batch) sortByOffset() {
	const perBucket = 2
	size := b.values.snapshot.End()/int64(len(b.onDisk)/perBucket+1) + 1
	shift := bits.Len64(uint64(size))
	ends := make([]int32, b.values.snapshot.End()>>shift+2)
	for _, value := range b.onDisk {
		ends[value.from>>shift+1]++
	}
	for i := 1; i < len(ends); i++ {
		ends[i] += ends[i-1]
	}
	b.spare = slices.Grow(b.spare[:0], len(b.onDisk))[:len(b.onDisk)]
	for _, value := range b.onDisk {
		place := &ends[value.from>>shift]
		b.spare[*place] = value
		*place++
	}
	b.onDisk, b.spare = b.spare, b.onDisk
	start := int32(0)
	for _, end := range ends {
		slices.SortFunc(b.onDisk[start:end], func(x, y diskValue) int { return cmp.Compare(x.from, y.from) })
		start = end
	}
}

func (b *batch) load() error {
	if len(b.onDisk) == 0 {
		return nil
	}
	if err := checkMemory(b.bytes); err != nil {
		return err
	}
	b.sortByOffset()
	for rest := b.onDisk; len(rest) > 0; {
		start, count := rest[0].from, 1
		for count < len(rest) && rest[count].from-rest[count-1].to <= maxGap && rest[count].to-start < readChunk {
			count++
		}
		data, err := b.values.read(start, rest[count-1].to)
		if err != nil {
			return err
		}
		for _, value := range rest[:count] {
			b.entries[value.entry].Value = b.values.keep(data[value.from-start : value.to-start])
		}
		rest = rest[count:]
	}
	return nil
}
