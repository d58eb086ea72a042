package store

import (
	"encoding/binary"
	"iter"
)

// log is the ops of a file, in order. Growing it adds segments, so that nothing
// already handed out moves.
//
// An op is laid out as in the file, with two more flags in its tag. With flagOnDisk,
// the value's offset in the file stands in place of the value.
type log []segment

const (
	flagOnDisk = 2
	// flagFirst marks the first op of a commit.
	flagFirst = 4
)

type segment struct {
	data []byte
	// author is the id of the handle that wrote it, or 0 if it was read.
	author uint64
}

// ref locates an op: its segment, its place there, and one bit that is set for a
// delete. Later ops have greater refs.
type ref uint64

func newRef(segment, at int, tag byte) ref { return ref(segment)<<32 | ref(at)<<1 | ref(^tag&tagSet) }

func (r ref) segment() int  { return int(r >> 32) }
func (r ref) at() int       { return int(uint32(r) >> 1) }
func (r ref) deletes() bool { return r&1 == 1 }

// Slot is the state of one key in a snapshot. [Values] reads its value.
type Slot struct {
	Key    string
	Exists bool
	// Length is that of the value.
	Length int64
	// The value is held, unless offset tells where it is in the file.
	held   string
	offset int64
}

// Size is the length of the slot's op in the file.
func (s Slot) Size() int64 { return Entry{Key: s.Key, Exists: s.Exists}.Size() + s.Length }

// Part returns the slot with at most limit bytes of its value, from an offset within
// it. Reading that does not cost more for the rest.
func (s Slot) Part(from, limit int64) Slot {
	s.Length = min(limit, s.Length-from)
	if s.offset == 0 {
		s.held = s.held[from:][:s.Length]
	} else {
		s.offset += from
	}
	return s
}

// Reserved reports whether a key is one of LibreDB's own.
func Reserved(key string) bool { return key != "" && key[0] == 0 }

// ReservedValue returns the value of a reserved key, which is always in memory.
func (s Slot) ReservedValue() string { return s.held }

// op returns the bytes from an op to the end of its segment.
func (l log) op(r ref) []byte { return l[r.segment()].data[r.at():] }

func (l log) key(r ref) string { return text(opKey(l.op(r))) }

func (l log) slot(r ref) Slot {
	op := l.op(r)
	slot := Slot{Key: text(opKey(op))}
	if r.deletes() {
		return slot
	}
	rest := op[5+len(slot.Key):]
	slot.Exists, slot.Length = true, length(rest)
	if op[0]&flagOnDisk != 0 {
		slot.offset = int64(binary.BigEndian.Uint64(rest[4:]))
	} else {
		slot.held = text(rest[4 : 4+slot.Length])
	}
	return slot
}

// refs yields the ops from a segment on, each with whether it starts a commit.
func (l log) refs(from int) iter.Seq2[ref, bool] {
	return func(yield func(ref, bool) bool) {
		for i := from; i < len(l); i++ {
			for data, at := l[i].data, 0; at < len(data); {
				tag := data[at]
				if !yield(newRef(i, at, tag), tag&flagFirst != 0) {
					return
				}
				at += 5 + int(length(data[at+1:]))
				if tag&flagOnDisk != 0 {
					at += 4 + 8
				} else if tag&tagSet != 0 {
					at += 4 + int(length(data[at:]))
				}
			}
		}
	}
}

// cut drops an op and all after it. It changes the op's segment, which must be new.
func (l log) cut(r ref) log {
	if r.at() == 0 {
		return l[:r.segment()]
	}
	last := &l[r.segment()]
	last.data = last.data[:r.at()]
	return l[:r.segment()+1]
}

// prefetchBatch is how many ops are prefetched at a time.
const prefetchBatch = 128

// prefetch brings the start of some ops into the cache, with the word that is reach
// bytes into each. A loop this short has many misses in flight at once, where one
// that decodes the ops waits for nearly each. The result only keeps the loads alive.
//
//go:noinline
func (l log) prefetch(refs []ref, reach int) (sum byte) { //nolint:unparam // See above.
	for _, r := range refs {
		if data, at := l[r.segment()].data, r.at(); at+reach+7 < len(data) {
			sum += data[at] + data[at+reach+7]
		}
	}
	return sum
}
