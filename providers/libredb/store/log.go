package store

import (
	"iter"
	"sort"
)

// ref locates an op: its offset in the file, then one bit that is set for a
// delete. Later ops have greater refs, and no op has the ref 0.
type ref uint64

func newRef(offset int64, exists bool) ref {
	if exists {
		return ref(offset << 1)
	}
	return ref(offset<<1 | 1)
}

func (r ref) offset() int64 { return int64(r >> 1) }
func (r ref) deletes() bool { return r&1 == 1 }

// segment is a run of whole, verified records, read or written in one go.
type segment struct {
	start int64
	data  []byte
	// author is the id of the handle that wrote it, or 0 if it was read.
	author uint64
}

func (s segment) end() int64 { return s.start + int64(len(s.data)) }

// log is the verified part of a file. Growing it adds a segment, so that nothing
// already handed out moves.
type log []segment

func (l log) end() int64 {
	if len(l) == 0 {
		return 0
	}
	return l[len(l)-1].end()
}

// from returns the segments that hold offset and all after it.
func (l log) from(offset int64) log {
	return l[sort.Search(len(l), func(i int) bool { return l[i].end() > offset }):]
}

// at returns the bytes from offset to the end of its segment.
func (l log) at(offset int64) []byte {
	if offset >= l[0].end() {
		l = l.from(offset)
	}
	return l[0].data[offset-l[0].start:]
}

func (l log) key(r ref) string  { return text(opKey(l.at(r.offset()))) }
func (l log) entry(r ref) Entry { return decodeOp(l.at(r.offset())) }

// warmBatch is how many ops are warmed at a time.
const warmBatch = 128

// warm brings the start of some ops into the cache, with the word that is reach
// bytes into each. A loop this short has many misses in flight at once, where one
// that decodes the ops waits for nearly each. The result only keeps the loads alive.
//
//go:noinline
func (l log) warm(refs []ref, reach int) (sum byte) { //nolint:unparam // See above.
	data := l[0].data
	for _, r := range refs {
		if at := int(r.offset()); at+reach+7 < len(data) {
			sum += data[at] + data[at+reach+7]
		}
	}
	return sum
}

// commits yields the payload of each record that has ops, with its offset in the file.
func (l log) commits(format Format) iter.Seq2[int64, []byte] {
	return func(yield func(int64, []byte) bool) {
		for _, s := range l {
			at := max(0, int64(len(format.header()))-s.start)
			for at < int64(len(s.data)) {
				from := at + int64(format.frameSize())
				at = from + length(s.data[at:])
				if at > from && !yield(s.start+from, s.data[from:at]) {
					return
				}
			}
		}
	}
}
