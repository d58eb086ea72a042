package format

import (
	"encoding/binary"
	"strings"

	"keyplan/providers"
)

// dumpFooter is the format's version in two bytes and a checksum in eight.
const dumpFooter = 10

// dump returns a value as DUMP would.
func (r *Reader) dump(place Place) string {
	r.seek(place.Offset)
	dump := append([]byte{byte(place.Encoding)}, r.take(uint64(place.Size))...)
	dump = binary.LittleEndian.AppendUint16(dump, uint16(r.version.Number))
	return string(binary.LittleEndian.AppendUint64(dump, checksum(0, dump)))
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
	r := NewReader(strings.NewReader(dump), int64(len(dump)), Version{})
	l := r.layoutOf(Encoding(r.byte()))
	r.each(r.skipNode)
	state, _ = r.streamState(l.encoding)
	return state, l.shape == stream && r.fault == nil && r.left() == dumpFooter
}
