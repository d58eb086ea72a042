package store

import (
	"encoding/binary"
	"errors"
	"slices"
)

const (
	segmentBytes = 8 << 20
	// shortValue is the longest value that is not worth a trip to the file.
	shortValue = 16
)

// holdBytes is the size up to which all the values of a file are kept in memory.
// Tests lower it.
var holdBytes int64 = 8 << 20

// errMalformed is also what a stream that stops early looks like.
var errMalformed = errors.New("a record holds a malformed operation")

// collector copies the ops of a stretch into new segments of a log.
type collector struct {
	log     log
	author  uint64
	holdAll bool
	// open is the segment being filled, which is not in log yet.
	open []byte
	// ops and bytes are what was collected since start, an offset in the file.
	start, ops, bytes int64
}

// collect trusts the checksums, but no length.
func (c *collector) collect(in *stream, format Format) (extent, error) {
	defer c.closeSegment()
	good := begin(in, format)
	c.start = good.end
	for {
		frame := in.take(format.frameSize())
		if frame == nil || length(frame) > in.end-in.at {
			return good, nil
		}
		size := length(frame)
		for end, flags := in.at+size, byte(flagFirst); in.at < end; flags = 0 {
			if err := c.copyOp(in, end, flags); errors.Is(err, errMalformed) {
				good.damage = err.Error()
				return good, nil
			} else if err != nil {
				return good, err
			}
		}
		good.pass(in.at, size)
	}
}

// copyOp takes one op of a payload that ends at end. It leaves no part of an op behind.
func (c *collector) copyOp(in *stream, end int64, flags byte) error {
	head := in.take(5)
	if head == nil || head[0] > tagSet {
		return errMalformed
	}
	tag, keySize := head[0], length(head[1:])
	// fields is the key, and for a set the length of the value.
	size := keySize + 4*int64(tag)
	if size > end-in.at {
		return errMalformed
	}
	if err := checkMemory(3 * size); err != nil {
		return err
	}
	fields := in.take(int(size))
	if int64(len(fields)) < size {
		return errMalformed
	}
	var valueSize int64
	if tag == tagSet {
		valueSize = length(fields[keySize:])
		if valueSize > end-in.at {
			return errMalformed
		}
	}
	kept := valueSize
	if !c.holdAll && valueSize > shortValue && !Reserved(text(fields[:keySize])) {
		flags, kept = flags|flagOnDisk, 8
	}
	if 5+size+kept > int64(cap(c.open)-len(c.open)) {
		if err := c.newSegment(in, 5+size+kept); err != nil {
			return err
		}
	}
	op := append(binary.BigEndian.AppendUint32(append(c.open, tag|flags), uint32(keySize)), fields...)
	return c.copyValue(in, op, valueSize, flags&flagOnDisk != 0)
}

// copyValue completes the op that ends open.
func (c *collector) copyValue(in *stream, open []byte, size int64, onDisk bool) error {
	if onDisk {
		open = binary.BigEndian.AppendUint64(open, uint64(in.at))
		if !in.skip(size) {
			return errMalformed
		}
		size = 0
	}
	for size > 0 {
		b := in.some(size)
		if len(b) == 0 {
			return errMalformed
		}
		open, size = append(open, b...), size-int64(len(b))
	}
	c.open = open
	c.ops++
	return nil
}

// newSegment makes room for an op. It refuses at once a file that would not fit in
// memory if the rest were like what it has seen.
func (c *collector) newSegment(in *stream, need int64) error {
	c.closeSegment()
	size, left := max(need, min(segmentBytes, need+in.end-in.at)), float64(in.end-in.at)/float64(in.at-c.start)
	// Each op needs a ref and a word while it is sorted.
	if err := checkMemory(size + 16*c.ops + int64(left*float64(c.bytes+16*c.ops))); err != nil {
		return err
	}
	c.open = make([]byte, 0, size)
	return nil
}

func (c *collector) closeSegment() {
	if len(c.open) > 0 {
		// Room was made for values too. A file that is followed would keep it for each append.
		if len(c.open) < cap(c.open)/4*3 {
			c.open = slices.Clone(c.open)
		}
		c.log, c.bytes = append(c.log, segment{c.open, c.author}), c.bytes+int64(len(c.open))
	}
	c.open = nil
}

// keep returns the refs of the first commits from a segment on, and drops the ops
// that were collected beyond them.
func (c *collector) keep(from int, commits int64) []ref {
	refs := make([]ref, 0, c.ops)
	for r, first := range c.log.refs(from) {
		if first {
			commits--
		}
		if commits < 0 {
			c.log = c.log.cut(r)
			break
		}
		refs = append(refs, r)
	}
	return refs
}
