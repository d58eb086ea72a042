package redis

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"hash/crc64"
	"math"
	"slices"
	"strconv"
	"sync"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// A small collection is imported by one RESTORE, where a draft takes three commands.
// These are the plain encodings of RDB version 9, which every Redis from 5 and every
// Valkey reads, and then stores as it sees fit.
const (
	rdbVersion = 9
	// maxDumpedItems keeps the search for repeats cheap. Beyond it a draft costs little more.
	maxDumpedItems = 32
)

var rdbTypes = map[inventory.ValueType]byte{inventory.TypeList: 1, inventory.TypeSet: 2, inventory.TypeHash: 4, inventory.TypeZSet: 5}

var jonesTable = sync.OnceValue(func() *crc64.Table { return crc64.MakeTable(0x95ac9329ac4bc9b5) })

// canDump reports whether appendDump can write a record. RESTORE trusts its input
// not to repeat a member, so one that does is left to commands that check.
func canDump(record *providers.Record) bool {
	if rdbTypes[record.Type] == 0 || len(record.Items) == 0 || len(record.Items) > maxDumpedItems {
		return false
	}
	for i, item := range record.Items {
		repeats := func(other providers.Item) bool {
			return other.Name == item.Name && (record.Type != inventory.TypeSet || other.Value == item.Value)
		}
		if item.ExpiresAt != 0 || (record.Type != inventory.TypeList && slices.ContainsFunc(record.Items[:i], repeats)) ||
			(record.Type == inventory.TypeZSet && !isScore(item.Value)) {
			return false
		}
	}
	return true
}

// appendDump appends to an empty slice what DUMP could have given for the record.
func appendDump(out []byte, record *providers.Record) []byte {
	out = appendLength(append(out, rdbTypes[record.Type]), len(record.Items))
	for _, item := range record.Items {
		if link.Types[record.Type].Width == 2 {
			out = append(appendLength(out, len(item.Name)), item.Name...)
		}
		if record.Type == inventory.TypeZSet {
			score, _ := strconv.ParseFloat(item.Value, 64)
			out = binary.LittleEndian.AppendUint64(out, math.Float64bits(score))
		} else {
			out = append(appendLength(out, len(item.Value)), item.Value...)
		}
	}
	out = binary.LittleEndian.AppendUint16(out, rdbVersion)
	return binary.LittleEndian.AppendUint64(out, checksum(out))
}

func checksum(data []byte) uint64 {
	// Go inverts the sum before and after, and Redis does not.
	return ^crc64.Update(math.MaxUint64, jonesTable(), data)
}

// dumpVersion returns the version of the format that a serialised value is in, if
// its checksum holds.
func dumpVersion(dump string) (version uint16, ok bool) {
	data := []byte(dump)
	sumAt := len(data) - 8
	if sumAt <= 2 {
		return 0, false
	}
	return binary.LittleEndian.Uint16(data[sumAt-2:]), binary.LittleEndian.Uint64(data[sumAt:]) == checksum(data[:sumAt])
}

// tryRestore returns the server's refusal of a serialised value, if any. It gives a
// time that has passed, with which Redis reads the value and stores nothing.
func (p *provider) tryRestore(ctx context.Context, name, dump string) (refusal, err error) {
	replies, err := p.link.Write(ctx, p.link.DB(), link.Keyed("RESTORE", name+":keyplan-import:"+rand.Text(), "1", dump, "ABSTTL"))
	if err != nil {
		return nil, err
	}
	return replies[0].Err(), nil
}

func appendLength(out []byte, n int) []byte {
	if n < 1<<6 {
		return append(out, byte(n))
	}
	return binary.BigEndian.AppendUint32(append(out, 0x80), uint32(n))
}
