// Package format reads RDB, the format of Redis's snapshots and of its replies to DUMP.
//
// A [Scanner] passes over a file once and tells where each key lies. [Reader.Open] then
// decodes one value, part by part. No length in the input is trusted: each is held against
// the bytes that are left before anything is allocated for it.
package format

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc64"
	"io"
	"slices"
	"strconv"
	"sync"
)

// Fault says where and why reading stopped.
type Fault struct {
	Offset int64
	// Reason is a clause: "the file ends too soon".
	Reason string
	// Unknown is true for something that a later format may allow, and Short for what a cut file gives.
	Unknown, Short bool
}

func (f *Fault) Error() string { return fmt.Sprintf("at byte %d, %s", f.Offset, f.Reason) }

// readAhead is the most that is read beyond what is needed.
const readAhead = 256 << 10

// Reader reads RDB's numbers and strings from any place in a file. After its first fault it
// gives zeros. It is not safe for concurrent use.
type Reader struct {
	file    io.ReaderAt
	size    int64
	version Version
	// window holds the file from start on, and next is the place in it to read.
	window []byte
	start  int64
	next   int
	// horizon is where reading ahead ends.
	horizon int64
	// sum, while summing, is the checksum of all before the window.
	sum     uint64
	summing bool
	fault   *Fault
}

// NewReader returns a reader for the values of a file that a [Scanner] has read.
func NewReader(file io.ReaderAt, size int64, version Version) *Reader {
	return &Reader{file: file, size: size, version: version, horizon: size}
}

// ReadAheadTo tells the reader that nothing beyond an offset will be needed soon.
func (r *Reader) ReadAheadTo(offset int64) { r.horizon = min(offset, r.size) }

func (r *Reader) offset() int64 { return r.start + int64(r.next) }

func (r *Reader) left() uint64 { return uint64(r.size - r.offset()) }

func (r *Reader) err() error {
	if r.fault == nil {
		return nil
	}
	return r.fault
}

func (r *Reader) fail(reason string) {
	if r.fault == nil {
		r.fault = &Fault{Offset: r.offset(), Reason: reason}
		r.start, r.window, r.next = r.offset(), r.window[:0], 0
	}
}

func (r *Reader) failUnknown(what string, number uint64) {
	if r.fault == nil {
		r.fail(fmt.Sprintf("there is %s that Keyplan does not know (%d)", what, number))
		r.fault.Unknown = true
	}
}

func (r *Reader) seek(offset int64) {
	if r.fault == nil && offset >= r.start && offset <= r.start+int64(len(r.window)) {
		r.next = int(offset - r.start)
	} else {
		r.start, r.window, r.next = offset, r.window[:0], 0
	}
}

var jonesTable = sync.OnceValue(func() *crc64.Table { return crc64.MakeTable(0x95ac9329ac4bc9b5) })

// checksum continues Redis's CRC. Go inverts the sum before and after, and Redis does not.
func checksum(sum uint64, data []byte) uint64 { return ^crc64.Update(^sum, jonesTable(), data) }

// has reports whether so many bytes are left, and fails if not.
func (r *Reader) has(n uint64) bool {
	if n > r.left() && r.fault == nil {
		r.fail("the file ends too soon, or a length in it is wrong")
		r.fault.Short = true
	}
	return r.fault == nil
}

// fill moves the window on, so that it starts with the next n bytes.
func (r *Reader) fill(n uint64) bool {
	if !r.has(n) {
		return false
	}
	if r.summing {
		r.sum = checksum(r.sum, r.window[:r.next])
	}
	kept := copy(r.window, r.window[r.next:])
	r.start, r.next = r.offset(), 0
	size := int(max(int64(n), min(readAhead, r.horizon-r.start)))
	r.window = slices.Grow(r.window[:kept], size-kept)[:size]
	read, err := r.file.ReadAt(r.window[kept:], r.start+int64(kept))
	switch {
	case read == size-kept:
	case errors.Is(err, io.EOF):
		r.fail("the file has become shorter")
	default:
		r.fail("the file could not be read (" + err.Error() + ")")
	}
	return r.fault == nil
}

// take returns bytes that are valid until the next read.
func (r *Reader) take(n uint64) []byte {
	if n > uint64(len(r.window)-r.next) && !r.fill(n) {
		return nil
	}
	r.next += int(n)
	return r.window[r.next-int(n) : r.next]
}

func (r *Reader) skip(n uint64) {
	switch {
	case !r.has(n):
	case !r.summing:
		r.seek(r.offset() + int64(n))
	default:
		for ; n > readAhead; n -= readAhead {
			r.take(readAhead)
		}
		r.take(n)
	}
}

func (r *Reader) byte() byte {
	if r.next == len(r.window) && !r.fill(1) {
		return 0
	}
	r.next++
	return r.window[r.next-1]
}

// signed reads a little-endian number of at most eight bytes.
func signed[T string | []byte](data T) int64 {
	var n [8]byte
	unused := 64 - 8*copy(n[:], data)
	return int64(binary.LittleEndian.Uint64(n[:])) << unused >> unused
}

// bigEndian reads a number of at most eight bytes.
func bigEndian[T string | []byte](data T) (n uint64) {
	for i := range len(data) {
		n = n<<8 | uint64(data[i])
	}
	return n
}

func (r *Reader) int64() int64 { return signed(r.take(8)) }

func (r *Reader) number() uint64 { return r.numberFrom(r.byte()) }

func (r *Reader) numberFrom(first byte) uint64 {
	switch {
	case first < 0x40:
		return uint64(first)
	case first < 0x80:
		return uint64(first&0x3f)<<8 | uint64(r.byte())
	case first <= 0x81:
		return bigEndian(r.take(4 << (first & 1)))
	}
	r.fail("a number is damaged")
	return 0
}

func (r *Reader) skipNumbers(count int) {
	for range count {
		r.number()
	}
}

// count reads how many things follow, each of which takes a byte at least.
func (r *Reader) count() uint64 {
	if n := r.number(); r.has(n) {
		return n
	}
	return 0
}

// each reads a count, and then that many things.
func (r *Reader) each(read func()) {
	for n := r.count(); n > 0 && r.fault == nil; n-- {
		read()
	}
}

// A string starts with its length, or with one of these.
const (
	firstInteger = 0xc0
	compressed   = 0xc3
)

// textHeader reads how a string is stored, and how many bytes follow. size is its true length, unless it is an integer.
func (r *Reader) textHeader() (form byte, stored, size uint64) {
	switch form = r.byte(); {
	case form == compressed:
		stored, size = r.number(), r.number()
	case form >= firstInteger && form < compressed:
		stored = 1 << (form - firstInteger)
	default:
		stored = r.numberFrom(form)
		size = stored
	}
	return form, stored, size
}

func (r *Reader) skipText() {
	_, stored, _ := r.textHeader()
	r.skip(stored)
}

// whole is the limit that leaves nothing out.
const whole = 1 << 56

// head reads at most limit bytes of a string, and tells its length. They are valid until the next read.
func (r *Reader) head(limit uint64) (data []byte, size uint64) {
	form, stored, size := r.textHeader()
	if !r.has(stored) {
		return nil, 0
	}
	end := r.offset() + int64(stored)
	switch {
	case form == compressed:
		var ok bool
		// Each byte of output takes two of input at most, and a run that is begun is read whole.
		data, ok = expand(r.take(min(stored, 2*limit+maxLiteralRun)), size, limit)
		if !ok {
			r.fail("a compressed string is damaged")
		}
	case form >= firstInteger:
		data = strconv.AppendInt(nil, signed(r.take(stored)), 10)
		data, size = data[:min(uint64(len(data)), limit)], uint64(len(data))
	default:
		data = r.take(min(stored, limit))
	}
	r.seek(end)
	return data, size
}

func (r *Reader) text() string {
	data, _ := r.head(whole)
	return string(data)
}

// The longest run of literal bytes in LZF with the byte before it, and the most output for a byte of input.
const maxLiteralRun, maxExpansion = 33, 88

// expand returns at most limit bytes of an LZF string of the given size. LZF alternates
// runs of literal bytes with copies of earlier output.
func expand(in []byte, size, limit uint64) (out []byte, ok bool) {
	wanted := min(size, limit)
	if wanted > maxExpansion*uint64(len(in)) {
		return nil, false
	}
	out = make([]byte, 0, wanted)
	for len(in) > 1 && uint64(len(out)) < wanted {
		control := int(in[0])
		length, used := control>>5, 2
		switch length {
		case 0:
			used += control
		case 7:
			length, used = length+int(in[1]), 3
		}
		if used > len(in) {
			return nil, false
		}
		if length == 0 {
			out, in = append(out, in[1:used]...), in[used:]
			continue
		}
		from := len(out) - (control&0x1f<<8 | int(in[used-1])) - 1
		if from < 0 {
			return nil, false
		}
		// A copy may overlap its own output.
		for end := len(out) + length + 2; len(out) < end; {
			out = append(out, out[from:min(len(out), from+end-len(out))]...)
		}
		in = in[used:]
	}
	if wanted < size {
		return out[:min(uint64(len(out)), wanted)], uint64(len(out)) >= wanted
	}
	return out, uint64(len(out)) == size && len(in) == 0
}
