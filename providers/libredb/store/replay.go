package store

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
)

// replay verifies the records in a stretch that runs to the end of the file, by
// the rules of LibreDB's own recovery, and collects their ops.
//
// The checksums of payloads are most of the work, so other goroutines check them
// while it goes on, and finish takes back what follows the first wrong one.
type replay struct {
	format Format
	// start is the offset of data in the file.
	start int64
	data  []byte

	// good is how much of data is whole records. What follows is a torn tail,
	// unless damage says what is wrong with the record there.
	good   int
	damage string
	refs   []ref
	// commits and opBytes are set by finish.
	commits, opBytes int64

	checkers errgroup.Group
	mutex    sync.Mutex
	checked  []checked
}

// checked is a run of records whose checksums are right from its start up to reached.
type checked struct {
	reached, end     int
	commits, opBytes int64
}

func newReplay(format Format, start int64, data []byte) *replay {
	r := &replay{format: format, start: start, data: data}
	r.checkers.SetLimit(runtime.GOMAXPROCS(0))
	if start == 0 {
		r.good = len(format.header())
	}
	return r
}

// advance takes in the records that lie wholly within the first filled bytes of data.
func (r *replay) advance(filled int) error {
	frame, from, to := r.format.frameSize(), r.good, r.good
	// Neighbouring records often have the same length, and so the same first 8 bytes.
	// All ones is a valid start, as that is its own checksum.
	var valid uint64 = 1<<64 - 1
	for r.damage == "" && filled-to >= frame {
		record := r.data[to:filled]
		if head := binary.BigEndian.Uint64(record); r.format == V1 && head != valid {
			if crc32.ChecksumIEEE(record[:4]) != uint32(head) {
				r.damage = "the checksum of a record's length is wrong"
				break
			}
			valid = head
		}
		if length(record) > int64(len(record)-frame) {
			break
		}
		to += frame + int(length(record))
		if err := r.collect(r.good+frame, to); err != nil {
			return err
		}
	}
	r.checkers.Go(func() error {
		run := r.check(from, to)
		r.mutex.Lock()
		defer r.mutex.Unlock()
		r.checked = append(r.checked, run)
		return nil
	})
	return nil
}

func (r *replay) collect(from, to int) error {
	for at := from; at < to; {
		size := opSize(r.data[at:to])
		if size == 0 {
			r.damage = "a record holds a malformed operation"
			return nil
		}
		if len(r.refs) == cap(r.refs) {
			if err := r.grow(at + size); err != nil {
				return err
			}
		}
		r.refs = append(r.refs, newRef(r.start+int64(at), r.data[at] == tagSet))
		at += size
	}
	r.good = to
	return nil
}

func (r *replay) check(from, to int) checked {
	run, frame := checked{reached: from, end: to}, r.format.frameSize()
	for run.reached < to {
		record := r.data[run.reached:to]
		payload := record[frame:][:length(record)]
		if crc32.ChecksumIEEE(payload) != binary.BigEndian.Uint32(record[frame-4:]) {
			break
		}
		run.reached += frame + len(payload)
		run.opBytes += int64(len(payload))
		run.commits += min(int64(len(payload)), 1)
	}
	return run
}

// finish settles good, damage and refs. A wrong checksum outranks whatever was
// found in or after its record.
func (r *replay) finish() {
	_ = r.checkers.Wait() // No checker fails.
	slices.SortFunc(r.checked, func(a, b checked) int { return cmp.Or(a.reached-b.reached, a.end-b.end) })
	for _, run := range r.checked {
		r.commits, r.opBytes = r.commits+run.commits, r.opBytes+run.opBytes
		if run.reached < run.end {
			r.good, r.damage = run.reached, "the checksum of a record is wrong"
			if int64(r.format.frameSize())+length(r.data[r.good:]) == int64(len(r.data)-r.good) {
				r.damage = ""
			}
			break
		}
	}
	kept, _ := slices.BinarySearch(r.refs, newRef(r.start+int64(r.good), true))
	r.refs = r.refs[:kept]
}

// grow makes room for the ops that the rest of data holds if it is like the first
// seen bytes. Doubling would leave as much garbage as there are refs.
func (r *replay) grow(seen int) error {
	have := len(r.refs) + 1
	expected := int(float64(have) * float64(len(r.data)) / float64(seen) * 1.05)
	room := min(max(expected, have+have/4), have*64)
	// Each ref needs a word as well while it is sorted.
	if err := afford(int64(room) * 16); err != nil {
		return err
	}
	r.refs = append(allocate[ref](room)[:0], r.refs...)
	return nil
}
