package store

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"sync"
	"sync/atomic"
)

// verify returns how far the records of a stream have right checksums. limit is the
// start of the last record that needs verifying.
func verify(in *stream, format Format, limit *atomic.Int64) extent {
	good, short := begin(in, format), padder{starts: paddedStarts()}
	// valid caches lengths with their checksum, by the length's low byte. It starts with
	// all ones, which is its own checksum.
	var valid [256]uint64
	for i := range valid {
		valid[i] = math.MaxUint64
	}
	for good.end <= limit.Load() {
		frame := in.take(format.frameSize())
		if frame == nil {
			break
		}
		if head := binary.BigEndian.Uint64(frame); format == V1 && head != valid[frame[3]] {
			if crc32.ChecksumIEEE(frame[:4]) != uint32(head) {
				good.damage = "the checksum of a record's length is wrong"
				break
			}
			valid[frame[3]] = head
		}
		size, want := length(frame), binary.BigEndian.Uint32(frame[len(frame)-4:])
		if size > in.end-in.at {
			break
		}
		if sum, whole := short.checksum(in, size); !whole || sum != want {
			if in.at < in.end {
				good.damage = "the checksum of a record is wrong"
			}
			break
		}
		good.pass(in.at, size)
	}
	return good
}

// The processor's checksum instructions take 64 bytes or more, in steps of 16. What is
// left over goes byte by byte, which for a short record costs more than all the rest.
const leastPadded, paddingStep, mostPadded = 64, 16, 512

// padder puts zeros in front of a short payload, so that nothing is left over.
type padder struct {
	starts *[leastPadded + 1]uint32
	buffer [leastPadded + mostPadded]byte
}

// paddedStarts gives for each number of zeros the checksum that they turn into that of
// no bytes, found by running the checksum backwards.
var paddedStarts = sync.OnceValue(func() *[leastPadded + 1]uint32 {
	var starts [leastPadded + 1]uint32
	state := ^uint32(0)
	for zeros := range starts {
		starts[zeros] = ^state
		for range 8 {
			top := state >> 31
			state = (state^top*crc32.IEEE)<<1 | top
		}
	}
	return &starts
})

// checksum takes a payload from a stream.
func (p *padder) checksum(in *stream, size int64) (sum uint32, whole bool) {
	if size <= min(mostPadded, int64(len(in.chunk))) {
		end := leastPadded + copy(p.buffer[leastPadded:], in.take(int(size)))
		zeros := max(leastPadded-size, -size&(paddingStep-1))
		return crc32.Update(p.starts[zeros], crc32.IEEETable, p.buffer[leastPadded-zeros:end]), true
	}
	for size > 0 {
		b := in.some(size)
		if len(b) == 0 {
			return 0, false
		}
		sum, size = crc32.Update(sum, crc32.IEEETable, b), size-int64(len(b))
	}
	return sum, true
}
