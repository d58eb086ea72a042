package store

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"unsafe"
)

// Format is how a file frames its records. A file keeps its format for good.
type Format int

const (
	// V1 has a file header, and a checksum on each record's length. An empty file
	// becomes V1.
	V1 Format = iota
	// Legacy is what LibreDB wrote up to 0.1.3.
	Legacy
)

const (
	magic    = "LRDB"
	v1Header = magic + "\x00\x01\x00\x00"

	tagDelete = 0
	tagSet    = 1
)

func (f Format) String() string {
	if f == Legacy {
		return "legacy format"
	}
	return "format 1"
}

// header returns the bytes that come before the first record.
func (f Format) header() string {
	if f == Legacy {
		return ""
	}
	return v1Header
}

// frameSize is the length of what comes before each payload. A frame starts with
// the payload's length and ends with its checksum.
func (f Format) frameSize() int {
	if f == Legacy {
		return 8
	}
	return 12
}

// seal fills in the frame for which record has left room at its start.
func (f Format) seal(record []byte) {
	payload := record[f.frameSize():]
	f.putFrame(record, int64(len(payload)), crc32.ChecksumIEEE(payload))
}

// putFrame writes the frame of a payload at the start of record.
func (f Format) putFrame(record []byte, size int64, sum uint32) {
	binary.BigEndian.PutUint32(record, uint32(size))
	if f == V1 {
		binary.BigEndian.PutUint32(record[4:], crc32.ChecksumIEEE(record[:4]))
	}
	binary.BigEndian.PutUint32(record[f.frameSize()-4:], sum)
}

// Sniff reports whether a file that starts with head may be a database. A legacy
// file has no signature, so for those it asks whether the first op would fit the
// first record, and that is of a likely size. PNG and gzip would pass otherwise.
func Sniff(head []byte) bool {
	if bytes.HasPrefix(head, []byte(magic)) {
		return true
	}
	frame := Legacy.frameSize()
	if len(head) < frame+5 {
		return false
	}
	const likelyBytes = 256 << 20
	tag := head[frame]
	return tag <= tagSet && length(head) <= likelyBytes && 5+length(head[frame+1:])+4*int64(tag) <= length(head)
}

// length reads a length field.
func length(b []byte) int64 { return int64(binary.BigEndian.Uint32(b)) }

// Entry is a key with its value. In the file it is an op: a set, or a delete if
// Exists is false.
type Entry struct {
	Key, Value string
	Exists     bool
}

// Size is the length of the entry as an op.
func (e Entry) Size() int64 {
	if e.Exists {
		return int64(9 + len(e.Key) + len(e.Value))
	}
	return int64(5 + len(e.Key))
}

func appendOp(payload []byte, e Entry) []byte {
	if e.Exists {
		return appendField(appendField(append(payload, tagSet), e.Key), e.Value)
	}
	return appendField(append(payload, tagDelete), e.Key)
}

func appendField(payload []byte, field string) []byte {
	return append(binary.BigEndian.AppendUint32(payload, uint32(len(field))), field...)
}

// opKey returns the key of the well-formed op that starts payload.
func opKey(payload []byte) []byte { return payload[5 : 5+length(payload[1:])] }

// text views bytes that will never change as a string.
func text(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
