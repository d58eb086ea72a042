package redis

import (
	"encoding/binary"
	"hash/crc64"
	"math"
	"slices"
	"strconv"
	"sync"

	"keyplan/providers"
)

// A small collection is imported by one RESTORE, where a draft takes three commands.
// These are the plain encodings of RDB version 9, which every Redis from 5 and every
// Valkey reads, and then stores as it sees fit.
const (
	rdbVersion = 9
	// maxDumpedItems keeps the search for repeats cheap. Beyond it a draft costs little more.
	maxDumpedItems = 32
)

var rdbTypes = map[providers.ValueType]byte{providers.TypeList: 1, providers.TypeSet: 2, providers.TypeHash: 4, providers.TypeZSet: 5}

var jonesTable = sync.OnceValue(func() *crc64.Table { return crc64.MakeTable(0x95ac9329ac4bc9b5) })

// canDump reports whether appendDump can write a record. RESTORE trusts its input
// not to repeat a member, so one that does is left to commands that check.
func canDump(record *providers.Record) bool {
	if rdbTypes[record.Type] == 0 || len(record.Items) == 0 || len(record.Items) > maxDumpedItems {
		return false
	}
	for i, item := range record.Items {
		repeats := func(other providers.Item) bool {
			return other.Name == item.Name && (record.Type != providers.TypeSet || other.Value == item.Value)
		}
		if item.ExpiresAt != 0 || (record.Type != providers.TypeList && slices.ContainsFunc(record.Items[:i], repeats)) ||
			(record.Type == providers.TypeZSet && !isScore(item.Value)) {
			return false
		}
	}
	return true
}

// appendDump appends to an empty slice what DUMP could have given for the record.
func appendDump(out []byte, record *providers.Record) []byte {
	out = appendLength(append(out, rdbTypes[record.Type]), len(record.Items))
	for _, item := range record.Items {
		if widths[record.Type] == 2 {
			out = append(appendLength(out, len(item.Name)), item.Name...)
		}
		if record.Type == providers.TypeZSet {
			score, _ := strconv.ParseFloat(item.Value, 64)
			out = binary.LittleEndian.AppendUint64(out, math.Float64bits(score))
		} else {
			out = append(appendLength(out, len(item.Value)), item.Value...)
		}
	}
	out = binary.LittleEndian.AppendUint16(out, rdbVersion)
	// Go inverts the sum before and after, and Redis does not.
	return binary.LittleEndian.AppendUint64(out, ^crc64.Update(math.MaxUint64, jonesTable(), out))
}

func appendLength(out []byte, n int) []byte {
	if n < 1<<6 {
		return append(out, byte(n))
	}
	return binary.BigEndian.AppendUint32(append(out, 0x80), uint32(n))
}
