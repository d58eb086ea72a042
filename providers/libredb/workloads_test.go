package libredb

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// workload is a file of commits of one op each, written without the store.
type workload struct {
	name string
	// writes is the usual number of calls to record.
	writes int
	sorted bool
	record func(n, writes int) []byte
}

var (
	randomKeys = workload{name: "keys in random order", writes: 1e6, record: func(n, _ int) []byte {
		return setRecord(benchKey(n), benchValue(n))
	}}

	otherWorkloads = []workload{
		{name: "keys in random order", writes: 1e4, record: randomKeys.record},
		{name: "writes, 20 to each key", writes: 1e6, record: func(n, writes int) []byte { return setRecord(benchKey(n%(writes/20)), benchValue(n)) }},
		{name: "keys in sorted order", writes: 1e5, sorted: true, record: func(n, _ int) []byte { return setRecord(fmt.Sprintf("log:%012d", n), benchValue(n)) }},
		{name: "binary keys with tiny values", writes: 1e5, record: func(n, _ int) []byte {
			return setRecord(string(binary.LittleEndian.AppendUint64([]byte("b:"), uint64(n)*0x9e3779b97f4a7c15)), "1")
		}},
		{name: "keys with 600 bytes in common", writes: 5e4, record: func(n, _ int) []byte {
			return setRecord("file:"+strings.Repeat("a/long/path/", 50)+strconv.Itoa(n), benchValue(n))
		}},
		{name: "values of 1 MB", writes: 50, record: func(n, _ int) []byte { return setRecord(benchKey(n), strings.Repeat(benchValue(n), 1e4)) }},
		{name: "keys, all but 1,000 deleted", writes: 1e5, sorted: true, record: func(n, _ int) []byte {
			return append(setRecord(benchKey(n), benchValue(n)), framed(field([]byte{0}, benchKey(max(0, n-1000))))...)
		}},
		{name: "keys with a prefix each", writes: 1e5, record: func(n, _ int) []byte { return setRecord(fmt.Sprintf("u%d:profile", n), benchValue(n)) }},
		{name: "rows, ten to each namespace", writes: 1e5, record: func(n, _ int) []byte {
			name := fmt.Sprint("tenant", n/10)
			if n%10 == 0 {
				return setRecord(catalogPrefix+name, []string{benchSchema, `{"kind":"document"}`}[n/10%2])
			}
			return setRecord(fmt.Sprintf("%s:%08d", name, n), benchValue(n))
		}},
	}
)

const benchSchema = `{"kind":"relational","schema":{"primaryKey":"id","columns":{"id":"string","name":"string","active":"boolean","note":"string"}}}`

var benchGroups = strings.Fields("users orders sessions articles carts invoices events jobs tags teams " +
	"config cache products reviews shipments payments audit tokens files subscriptions")

func benchKey(n int) string {
	return fmt.Sprintf("%s:%d", benchGroups[n%len(benchGroups)], n/len(benchGroups))
}

func benchValue(n int) string {
	return fmt.Sprintf(`{"id":"%08d","name":"%020d","active":true,"note":"%029d"}`, n, n, n)
}

// setRecord is a format 1 record of one set.
func setRecord(key, value string) []byte { return framed(field(field([]byte{1}, key), value)) }

func field(op []byte, text string) []byte {
	return append(binary.BigEndian.AppendUint32(op, uint32(len(text))), text...)
}

func framed(payload []byte) []byte {
	be := binary.BigEndian
	record := be.AppendUint32(nil, uint32(len(payload)))
	record = be.AppendUint32(record, crc32.ChecksumIEEE(record))
	return append(be.AppendUint32(record, crc32.ChecksumIEEE(payload)), payload...)
}

func (w workload) file(b *testing.B, writes int) string {
	path := filepath.Join(b.TempDir(), "bench.libredb")
	must(b, Engine.File.Create(path))
	file := openToAppend(b, path)
	out := bufio.NewWriterSize(file, 1<<20)
	for i, n := range rand.New(rand.NewPCG(1, 2)).Perm(writes) {
		if w.sorted {
			n = i
		}
		_, _ = out.Write(w.record(n, writes)) // Flush reports a failure.
	}
	must(b, out.Flush())
	must(b, file.Sync())
	return path
}
