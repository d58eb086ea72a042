package format

import (
	"fmt"
	"io"
	"strconv"
	"time"

	"keyplan/providers/inventory"
)

// Version is a version of the format. Valkey has counted on its own since 9.0.
type Version struct {
	Number int
	Valkey bool
}

// The newest versions that this package knows.
const newestRedis, newestValkey = 14, 80

const headerBytes = 9

// VersionOf reads the start of a file, and reports whether that is a snapshot's.
func VersionOf(head []byte) (version Version, ok bool) {
	for _, magic := range []string{"REDIS", "VALKEY"} {
		if len(head) >= headerBytes && string(head[:len(magic)]) == magic {
			number, err := strconv.ParseUint(string(head[len(magic):headerBytes]), 10, 16)
			return Version{Number: int(number), Valkey: magic == "VALKEY"}, err == nil
		}
	}
	return Version{}, false
}

// TooNew reports whether the version may have changed what this package knows.
func (v Version) TooNew() bool {
	return v.Number > newestValkey || (!v.Valkey && v.Number > newestRedis)
}

func (v Version) String() string { return fmt.Sprintf("RDB %d", v.Number) }

// A record starts with one of these, or with the [Encoding] of a key's value.
const (
	opKeyMetadata  = 243 // in Valkey, slots that are being imported
	opSlotInfo     = 244
	opFunction     = 245
	opModuleAux    = 247
	opIdle         = 248
	opFrequency    = 249
	opAux          = 250
	opResize       = 251
	opExpiryMillis = 252
	opExpiry       = 253
	opSelect       = 254
	opEnd          = 255
)

// Place is where a value lies, and how it is stored.
type Place struct {
	Offset, Size int64
	Encoding     Encoding
}

// Key is a key as a [Scanner] finds it.
type Key struct {
	Database uint64
	// Name is valid until the scanner goes on.
	Name []byte
	Type inventory.ValueType
	// ExpiresAt is in Unix milliseconds, or 0 for never.
	ExpiresAt int64
	Place
}

// Summary is what a file says beside its keys.
type Summary struct {
	Version Version
	// Server is what wrote it: "Redis 7.0.15". It may be "", and TakenAt zero.
	Server  string
	TakenAt time.Time
	// Functions counts the libraries of functions.
	Functions int
	// AOFBase is true for the start of an append-only file, and Cluster for one node's share of the keys.
	AOFBase, Cluster bool
	// Checksum is Unread unless the scanner has reached the end, and then End is the offset after it.
	Checksum Checksum
	End      int64
}

// Checksum is what came of verifying a file.
type Checksum int

// The outcomes. A server with "rdbchecksum no" writes none.
const (
	Unread Checksum = iota
	Absent
	Verified
	Wrong
)

// Scanner passes over a file once, and verifies its checksum. It does not decode values.
type Scanner struct {
	Summary
	// Key is the key that Next has found.
	Key Key
	// Expected is how many keys the file says that the present database has. It may be wrong,
	// but no more than would fit.
	Expected uint64

	r *Reader
}

// NewScanner reports whether the file starts as a snapshot does.
func NewScanner(file io.ReaderAt, size int64) (s *Scanner, ok bool) {
	s = &Scanner{r: NewReader(file, size, Version{})}
	s.r.summing = true
	s.Version, ok = VersionOf(s.r.take(headerBytes))
	s.r.version = s.Version
	return s, ok
}

// Fault is why Next has returned false, or nil at the end of the snapshot.
func (s *Scanner) Fault() *Fault { return s.r.fault }

// Next finds the next key.
func (s *Scanner) Next() bool {
	r, key := s.r, &s.Key
	key.ExpiresAt = 0
	for s.Checksum == Unread {
		op := r.byte()
		if r.fault != nil {
			break
		}
		if op >= opKeyMetadata {
			s.record(op)
			continue
		}
		key.Encoding = Encoding(op)
		l := r.layoutOf(key.Encoding)
		name, _ := r.head(whole)
		key.Name, key.Offset = append(key.Name[:0], name...), r.offset()
		key.Type = r.skipValue(l)
		key.Size = r.offset() - key.Offset
		return r.fault == nil
	}
	return false
}

// record reads what is not a key.
func (s *Scanner) record(op byte) {
	switch r := s.r; op {
	case opEnd:
		s.finish()
	case opSelect:
		s.Key.Database, s.Expected = r.number(), 0
	case opExpiry:
		s.Key.ExpiresAt = max(1, 1000*signed(r.take(4)))
	case opExpiryMillis:
		s.Key.ExpiresAt = max(1, r.int64())
	case opResize:
		const leastKeyBytes = 4
		s.Expected = min(r.number(), r.left()/leastKeyBytes)
		r.number()
	case opAux:
		s.aux(r.text(), r.text())
	case opFrequency:
		r.byte()
	case opIdle:
		r.number()
	case opModuleAux:
		r.number() // the module's id
		r.skipModuleData()
	case opFunction:
		s.Functions++
		r.skipText()
	case opSlotInfo:
		s.Cluster = true
		r.skipNumbers(3)
	case opKeyMetadata:
		s.skipMetadata()
	default:
		r.failUnknown("a kind of record", uint64(op))
	}
}

func (s *Scanner) skipMetadata() {
	r := s.r
	if s.Version.Valkey {
		r.skipText() // The name of an import comes before its ranges of slots.
		r.each(func() { r.skipNumbers(2) })
		return
	}
	r.each(func() {
		r.skip(4) // the class that a module has registered
		r.skipModuleData()
	})
}

func (s *Scanner) aux(name, value string) {
	switch name {
	case "redis-ver":
		s.Server = "Redis " + value
	case "valkey-ver":
		s.Server = "Valkey " + value
	case "ctime":
		if seconds, err := strconv.ParseUint(value, 10, 36); err == nil {
			s.TakenAt = time.Unix(int64(seconds), 0)
		}
	case "aof-base", "aof-preamble":
		s.AOFBase = value == "1"
	case "slot-info":
		s.Cluster = true
	}
}

func (s *Scanner) finish() {
	r := s.r
	sum := checksum(r.sum, r.window[:r.next])
	stored := uint64(r.int64())
	switch s.End = r.offset(); {
	case r.fault != nil:
	case stored == sum:
		s.Checksum = Verified
	case stored == 0:
		s.Checksum = Absent
	default:
		s.Checksum = Wrong
	}
}

// VerifyEnd checks a file by its last bytes, for when a fault keeps a [Scanner] from them. The
// outcome is Unread if the file does not end as a snapshot does.
func VerifyEnd(file io.ReaderAt, size int64) Checksum {
	const endBytes = 1 + 8
	s, _ := NewScanner(file, size)
	s.r.skip(uint64(max(0, size-headerBytes-endBytes)))
	if s.r.byte() == opEnd {
		s.finish()
	}
	return s.Checksum
}
