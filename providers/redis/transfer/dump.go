package transfer

import (
	"encoding/binary"
	"hash/crc64"
	"math"
	"sync"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/browse"
)

// dumpFooter is the format's version in two bytes and a checksum in eight.
const dumpFooter = 10

var jonesTable = sync.OnceValue(func() *crc64.Table { return crc64.MakeTable(0x95ac9329ac4bc9b5) })

// dumpVersion returns the version of the format that a reply of DUMP is in, if its checksum holds.
func dumpVersion(dump string) (version uint16, ok bool) {
	if len(dump) <= dumpFooter {
		return 0, false
	}
	data := []byte(dump)
	summed, footer := data[:len(data)-8], data[len(data)-dumpFooter:]
	// Go inverts the sum before and after, and Redis does not.
	sum := ^crc64.Update(math.MaxUint64, jonesTable(), summed)
	return binary.LittleEndian.Uint16(footer), binary.LittleEndian.Uint64(footer[2:]) == sum
}

// idempotentIDs finds the ids at the end of a stream's DUMP, which no other command tells. It
// knows the RDB types of Redis 8.6 and 8.8, and fails unless the value ends where those do.
func idempotentIDs(dump string) (ids []providers.IdempotentID, ok bool) {
	const withReleased, rawID, time = 27, 16, 8
	d := &dumpReader{rest: dump}
	kind := d.fixed(1)
	d.each(func() { // A node of entries is its first id and a listpack.
		d.stored()
		d.stored()
	})
	d.skipNumbers(8) // the length, three ids and the entries added
	d.each(func() {
		d.stored()
		d.skipNumbers(3) // A group has a last id, the entries read, pending entries and consumers.
		d.each(func() {
			d.take(rawID + time)
			d.number()
		})
		d.each(func() {
			d.stored()
			d.take(2 * time)
			d.take(rawID * d.number())
		})
		if kind >= withReleased {
			d.take(rawID * d.number())
		}
	})
	d.skipNumbers(2) // the duration and the size
	d.each(func() {
		producer := texts.Bytes(d.text())
		d.each(func() {
			id, entry := texts.Bytes(d.text()), browse.StreamID{d.number(), d.number()}
			ids = append(ids, providers.IdempotentID{Producer: producer, ID: id, Entry: entry.String()})
		})
	})
	d.skipNumbers(2) // the ids added and the duplicates
	return ids, !d.failed && len(d.rest) == dumpFooter
}

// dumpReader reads RDB's numbers and strings. After a failure it gives zeros.
type dumpReader struct {
	rest   string
	failed bool
}

func (d *dumpReader) take(n uint64) (taken string) {
	if n > uint64(len(d.rest)) {
		d.rest, d.failed, n = "", true, 0
	}
	taken, d.rest = d.rest[:n], d.rest[n:]
	return taken
}

// fixed reads a big-endian number of so many bytes.
func (d *dumpReader) fixed(bytes uint64) (n uint64) {
	for _, b := range []byte(d.take(bytes)) {
		n = n<<8 | uint64(b)
	}
	return n
}

func (d *dumpReader) number() uint64 {
	switch first := d.fixed(1); first >> 6 {
	case 0:
		return first
	case 1:
		return first&0x3f<<8 | d.fixed(1)
	default:
		return d.fixed(4 << (first & 1))
	}
}

func (d *dumpReader) skipNumbers(count int) {
	for range count {
		d.number()
	}
}

// each reads a count, and then that many things.
func (d *dumpReader) each(read func()) {
	for n := d.number(); n > 0 && !d.failed; n-- {
		read()
	}
}

// stored reads a string without expanding it.
func (d *dumpReader) stored() (text string, compressed bool) {
	const firstInteger, lzf = 0xc0, 0xc3
	if d.rest == "" || d.rest[0] < firstInteger {
		return d.take(d.number()), false
	}
	form := d.fixed(1)
	if form == lzf {
		size := d.number()
		d.number()
		return d.take(size), true
	}
	var n [8]byte
	unused := 64 - 8*copy(n[:], d.take(1<<(form&3)))
	return itoa(int64(binary.LittleEndian.Uint64(n[:])) << unused >> unused), false
}

func (d *dumpReader) text() string {
	text, compressed := d.stored()
	if !compressed {
		return text
	}
	// LZF alternates runs of literal bytes with copies of earlier output.
	var out []byte
	for in := (dumpReader{rest: text}); in.rest != "" && !d.failed; d.failed = d.failed || in.failed {
		control := in.fixed(1)
		length := control >> 5
		if length == 0 {
			out = append(out, in.take(control+1)...)
			continue
		} else if length == 7 {
			length += in.fixed(1)
		}
		from := len(out) - int(control&0x1f<<8|in.fixed(1)) - 1
		in.failed = in.failed || from < 0
		for i := 0; i < int(length)+2 && !in.failed; i++ {
			out = append(out, out[from+i])
		}
	}
	return string(out)
}
