package format

import (
	"encoding/binary"
	"strings"

	"keyplan/providers"
)

// dumpFooter is the format's version in two bytes and a checksum in eight.
const dumpFooter = 10

// dump returns a value as DUMP would, made [Portable].
func (r *Reader) dump(place Place) string {
	r.seek(place.Offset)
	return Portable(sealed(append([]byte{byte(place.Encoding)}, r.take(uint64(place.Size))...), r.version.Number))
}

func sealed(value []byte, version int) string {
	value = binary.LittleEndian.AppendUint16(value, uint16(version))
	return string(binary.LittleEndian.AppendUint64(value, checksum(0, value)))
}

// Portable rewrites the DUMP of a module's value so that it does not depend on the server that
// gave it, and returns any other as it is. The value names the version of the module's own
// format, which the module checks, and what is around it has been the same since RDB 9.
func Portable(dump string) string {
	const oldestVersion = 9
	r := readerOf(dump)
	if _, ok := DumpVersion(dump); !ok || r.layoutOf(Encoding(r.byte())).shape != module {
		return dump
	}
	value := []byte(dump)
	if r.number() == vectorSetID {
		known := vectorSorter{r, value}.sort()
		if !known {
			value = []byte(dump)
		}
	}
	return sealed(value[:len(value)-dumpFooter], oldestVersion)
}

func readerOf(dump string) *Reader {
	return NewReader(strings.NewReader(dump), int64(len(dump)), Version{})
}

// DumpVersion returns the version of the format that a reply of DUMP is in, if its checksum holds.
func DumpVersion(dump string) (version uint16, ok bool) {
	if len(dump) <= dumpFooter {
		return 0, false
	}
	footer := dump[len(dump)-dumpFooter:]
	return uint16(signed(footer[:2])), uint64(signed(footer[2:])) == checksum(0, []byte(dump[:len(dump)-8]))
}

// DumpedStreamState reads the state in a stream's DUMP, and fails unless the value ends where it should.
func DumpedStreamState(dump string) (state *providers.StreamState, ok bool) {
	r := readerOf(dump)
	l := r.layoutOf(Encoding(r.byte()))
	r.each(r.skipNode)
	state, _ = r.streamState(l.encoding)
	return state, l.shape == stream && r.fault == nil && r.left() == dumpFooter
}
