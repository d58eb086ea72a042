package store

import (
	"encoding/binary"
	"hash/crc32"
)

// replay verifies the records in a stretch that runs to the end of the file, by
// the rules of LibreDB's own recovery, and collects their ops.
type replay struct {
	format Format
	// start is the offset of data in the file.
	start int64
	data  []byte

	// good is how much of data is whole records. What follows is a torn tail,
	// unless damage says what is wrong with the record there.
	good    int
	damage  string
	refs    []ref
	commits int64
	opBytes int64
}

func newReplay(format Format, start int64, data []byte) *replay {
	r := &replay{format: format, start: start, data: data}
	if start == 0 {
		r.good = len(format.header())
	}
	return r
}

// advance takes in the records that lie wholly within the first filled bytes of data.
func (r *replay) advance(filled int) error {
	frame := r.format.frameSize()
	// Neighbouring records often have the same length, and so the same first 8 bytes.
	// All ones is a valid start, as that is its own checksum.
	var checked uint64 = 1<<64 - 1
	for r.damage == "" && filled-r.good >= frame {
		record := r.data[r.good:filled]
		if head := binary.BigEndian.Uint64(record); r.format == V1 && head != checked {
			if crc32.ChecksumIEEE(record[:4]) != uint32(head) {
				r.damage = "the checksum of a record's length is wrong"
				break
			}
			checked = head
		}
		if length(record) > int64(len(record)-frame) {
			break
		}
		end := r.good + frame + int(length(record))
		if crc32.ChecksumIEEE(r.data[r.good+frame:end]) != binary.BigEndian.Uint32(record[frame-4:]) {
			if end < len(r.data) {
				r.damage = "the checksum of a record is wrong"
			}
			break
		}
		if err := r.collect(r.good+frame, end); err != nil {
			return err
		}
	}
	return nil
}

// collect takes in all the ops of one payload, or none.
func (r *replay) collect(from, to int) error {
	before := len(r.refs)
	for at := from; at < to; {
		size := opSize(r.data[at:to])
		if size == 0 {
			r.refs, r.damage = r.refs[:before], "a record holds a malformed operation"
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
	if from < to {
		r.commits++
	}
	r.opBytes += int64(to - from)
	r.good = to
	return nil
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
