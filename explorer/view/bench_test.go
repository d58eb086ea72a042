package view

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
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
	const javaString, rubyHash = "t\x00\x0aZoe Miller", "{\x06:\x09name\"\x0fZoe Miller"
	show := func(what, value string, choice decode.Choice) {
		elapsed := bench.Median(5, func() {
			if content := Read(value, choice, false); content.Document(100, nil).Member == nil && content.Image == nil {
				b.Fatalf("%s: %s", what, content.notes)
			}
		})
		bench.Ratio("Show 1 MB of "+what, elapsed, "json.Indent", indent, "under 150 ms")
	}
	order := "\x1a\x11\x0a\x0dZoe Miller 12\x10\x04"
	show("Protobuf with a .proto file", fill(fixed(""), order, ""),
		decode.Choice{Format: decode.Protobuf, Schema: "../../providers/decode/testdata/order.proto", Message: "Order"})
	show("PNG", noise(b, size), decode.Choice{})
	for _, c := range []struct {
		format decode.Format
		value  string
	}{
		{JSON, text}, {decode.Gzip, gzipped(text)}, {decode.Zlib, packedLike(b, "zlib", decode.Zlib, text)},
		{decode.Zstd, packedLike(b, "zstd", decode.Zstd, text)}, {decode.LZ4, packedLike(b, "lz4", decode.LZ4, text)},
		{decode.Snappy, packedLike(b, "snappyblock", decode.Snappy, text)},
		{decode.Brotli, packedLike(b, "brotli", decode.Brotli, text)},
		{decode.Base64, packedLike(b, "base64", decode.Base64, text)}, {decode.GBK, text},
		{decode.JWT, "eyJhbGciOiJub25lIn0." + base64.RawURLEncoding.EncodeToString([]byte(text)) + "."},
		{decode.Bitmap, text}, {decode.PHPSession, fill(fixed(""), `user|a:1:{s:4:"name";s:10:"Zoe Miller";}`, "")},
		{decode.RailsCache, fill(counted("\x00\x04\x08[\x06[\x04", binary.LittleEndian), rubyHash, "")},
		{decode.Pickle, fill(fixed("\x80\x04]("), "}(\x8c\x04name\x8c\x0aZoe Miller\x8c\x04plan\x8c\x03prou", "e.")},
		{decode.Java, fill(counted("\xac\xed\x00\x05ur\x00\x04[LS;12345678\x02\x00\x00xp", binary.BigEndian), javaString, "")},
		{decode.PHP, fill(func(n int) string { return fmt.Sprintf("a:%d:{", n) }, `i:1;a:1:{s:4:"name";s:10:"Zoe Miller";}`, "}")},
		{decode.Igbinary, fill(counted("\x00\x00\x00\x02\x16", binary.BigEndian), "\x06\x01\x11\x0aZoe Miller", "")},
		{decode.Marshal, fill(counted("\x04\x08[\x04", binary.LittleEndian), rubyHash, "")},
		{decode.MessagePack, fill(counted("\xdd", binary.BigEndian), string(packed), "")},
		{decode.CBOR, fill(fixed("\x9f"), string(concise), "\xff")},
		{decode.BSON, fill(func(n int) string { return counted("", binary.LittleEndian)(5 + n*(3+len(document))) },
			"\x03a\x00"+string(document), "\x00")},
		{decode.Protobuf, fill(fixed(""), "\x0a\x11\x0a\x0aZoe Miller\x12\x03pro", "")},
	} {
		show(string(c.format), c.value, decode.Choice{Format: c.format})
	}
}

// packedLike puts a text in the layer of a value that Python wrote.
func packedLike(b *testing.B, fixture string, format decode.Format, text string) string {
	lines, err := os.ReadFile("../../providers/decode/testdata/python.txt")
	_, rest, _ := strings.Cut(string(lines), "\n"+fixture+" ")
	encoded, _, _ := strings.Cut(rest, "\n")
	like, _ := base64.StdEncoding.DecodeString(encoded)
	packed, packErr := decode.As(string(like), decode.Choice{Format: format}).Pack(text)
	if err := errors.Join(err, packErr); err != nil {
		b.Fatal(err)
	}
	return packed
}

// noise returns a PNG image of about so many bytes.
func noise(b *testing.B, size int) string {
	picture := image.NewNRGBA(image.Rect(0, 0, 512, size/512/4))
	rand.Read(picture.Pix)
	var out strings.Builder
	if err := png.Encode(&out, picture); err != nil {
		b.Fatal(err)
	}
	return out.String()
}
