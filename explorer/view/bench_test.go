package view

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"
	"github.com/vmihailenco/msgpack/v5"
	"go.mongodb.org/mongo-driver/v2/bson"

	"keyplan/internal/bench"
	"keyplan/providers/decode"
)

// BenchmarkOneMegabyte decodes and lays out a list of small records in each format.
func BenchmarkOneMegabyte(b *testing.B) {
	const size = 1 << 20
	// fill repeats a record. head is given their number.
	fill := func(head func(n int) string, record, tail string) string {
		n := size / len(record)
		return head(n) + strings.Repeat(record, n) + tail
	}
	fixed := func(head string) func(int) string { return func(int) string { return head } }
	counted := func(head string, order binary.AppendByteOrder) func(int) string {
		return func(n int) string { return string(order.AppendUint32([]byte(head), uint32(n))) }
	}
	record := map[string]string{"name": "Zoe Miller", "plan": "pro"}
	packed, _ := msgpack.Marshal(record)
	concise, _ := cbor.Marshal(record)
	document, _ := bson.Marshal(record)
	text := fill(fixed("["), `{"name":"Zoe Miller","plan":"pro"},`, "0]")
	indent := bench.Median(5, func() { _ = json.Indent(new(bytes.Buffer), []byte(text), "", "  ") })
	const javaString = "t\x00\x0aZoe Miller"
	for _, c := range []struct {
		format decode.Format
		value  string
	}{
		{JSON, text}, {decode.Gzip, gzipped(text)},
		{decode.Pickle, fill(fixed("\x80\x04]("), "}(\x8c\x04name\x8c\x0aZoe Miller\x8c\x04plan\x8c\x03prou", "e.")},
		{decode.Java, fill(counted("\xac\xed\x00\x05ur\x00\x04[LS;12345678\x02\x00\x00xp", binary.BigEndian), javaString, "")},
		{decode.PHP, fill(func(n int) string { return fmt.Sprintf("a:%d:{", n) }, `i:1;a:1:{s:4:"name";s:10:"Zoe Miller";}`, "}")},
		{decode.Igbinary, fill(counted("\x00\x00\x00\x02\x16", binary.BigEndian), "\x06\x01\x11\x0aZoe Miller", "")},
		{decode.Marshal, fill(counted("\x04\x08[\x04", binary.LittleEndian), "{\x06:\x09name\"\x0fZoe Miller", "")},
		{decode.MessagePack, fill(counted("\xdd", binary.BigEndian), string(packed), "")},
		{decode.CBOR, fill(fixed("\x9f"), string(concise), "\xff")},
		{decode.BSON, fill(func(n int) string { return counted("", binary.LittleEndian)(5 + n*(3+len(document))) },
			"\x03a\x00"+string(document), "\x00")},
		{decode.Protobuf, fill(fixed(""), "\x0a\x11\x0a\x0aZoe Miller\x12\x03pro", "")},
	} {
		elapsed := bench.Median(5, func() {
			if content := Read(c.value, decode.Choice{Format: c.format}, false); content.Document(100, nil).Member == nil {
				b.Fatalf("%s: %s", c.format, content.notes)
			}
		})
		bench.Ratio("Show 1 MB of "+string(c.format), elapsed, "json.Indent", indent, "under 150 ms")
	}
}
