package link

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func bulk(text string) Reply { return Reply{Kind: Bulk, Text: text, Size: int64(len(text))} }

func array(items ...Reply) Reply { return Reply{Kind: Array, Items: items, Size: int64(len(items))} }

// decode feeds the bytes in pieces of a size.
func decode(wire string, piece int, limits Command) (*decoder, error) {
	d := &decoder{commands: []Command{limits}}
	for part := range slices.Chunk([]byte(wire), piece) {
		if _, err := d.Write(part); err != nil {
			return d, err
		}
	}
	return d, nil
}

var decoded = []struct {
	wire   string
	limits Command
	want   []Reply
}{
	{wire: "+OK\r\n-ERR no\r\n:-12\r\n", want: []Reply{{Kind: Status, Text: "OK"}, {Kind: Error, Text: "ERR no"}, {Kind: Integer, Text: "-12"}}},
	{wire: "$-1\r\n*-1\r\n$0\r\n\r\n*0\r\n", want: []Reply{{}, {}, bulk(""), array()}},
	{wire: "$6\r\n\r\n\x00\xff$1\r\n", want: []Reply{bulk("\r\n\x00\xff$1")}},
	{wire: "*3\r\n*1\r\n*0\r\n$-1\r\n*2\r\n$1\r\na\r\n-E\r\n+next\r\n",
		want: []Reply{array(array(array()), Reply{}, array(bulk("a"), Reply{Kind: Error, Text: "E"})), {Kind: Status, Text: "next"}}},
	{wire: "$6\r\nééé\r\n", limits: Command{MaxText: 3}, want: []Reply{{Kind: Bulk, Text: "é", Size: 6}}},
	{wire: "*3\r\n$1\r\na\r\n$1\r\nb\r\n$1\r\nc\r\n*1\r\n$1\r\nd\r\n", limits: Command{MaxBytes: elementCost},
		want: []Reply{{Kind: Array, Size: 3, Items: []Reply{bulk("a")}}, array(bulk("d"))}},
}

func TestDecoder_ReadsRepliesCutAnywhere(t *testing.T) {
	for _, c := range decoded {
		for piece := 1; piece <= len(c.wire); piece++ {
			d, err := decode(c.wire, piece, c.limits)
			if diff := cmp.Diff(c.want, d.replies, cmpopts.EquateEmpty()); err != nil || diff != "" || d.inReply() {
				t.Fatalf("%q in pieces of %d: %v\n%s", c.wire, piece, err, diff)
			}
		}
	}
}

func TestDecoder_RefusesWhatIsNotRESP2(t *testing.T) {
	for _, wire := range []string{"HTTP/1.1 400\r\n", "\r\n", "%1\r\n", "$x\r\n", "*99999999999999999999\r\n", "$9223372036854775807\r\n",
		strings.Repeat("*1\r\n", maxDepth+1)} {
		if _, err := decode(wire, 3, Command{}); !errors.Is(err, errProtocol) {
			t.Errorf("%.30q: error = %v", wire, err)
		}
	}
}

func TestDecoder_TrustsNoHeaderWithMemory(t *testing.T) {
	d, err := decode("*2000000000\r\n$2000000000\r\nabc", 64, Command{MaxBytes: 1000})
	if err != nil || !d.inReply() || cap(d.open[0].Items) > 1000 || d.text.Cap() > maxBlock {
		t.Errorf("%v, room for %d items and %d bytes", err, cap(d.open[0].Items), d.text.Cap())
	}
}

func TestDecoder_StreamsToASink(t *testing.T) {
	var sink bytes.Buffer
	d := &decoder{commands: []Command{{}}, sink: &sink, scratch: make([]byte, 3)}
	if _, err := d.ReadFrom(strings.NewReader("$5\r\nhello\r\n")); err != nil || sink.String() != "hello" || d.replies[0].Text != "" || d.replies[0].Size != 5 {
		t.Errorf("%v, sink %q, replies %+v", err, sink.String(), d.replies)
	}
}

// Any bytes decode alike however they arrive, and any string survives the trip.
func FuzzDecoder(f *testing.F) {
	for _, c := range decoded {
		f.Add(c.wire, uint8(1), uint8(c.limits.MaxText), uint16(c.limits.MaxBytes))
	}
	f.Fuzz(func(t *testing.T, wire string, piece, maxText uint8, maxBytes uint16) {
		limits := Command{MaxText: int(maxText), MaxBytes: 1 + int(maxBytes)}
		whole, wholeErr := decode(wire, 1+len(wire), limits)
		parts, partsErr := decode(wire, 1+int(piece), limits)
		if diff := cmp.Diff(whole.replies, parts.replies); diff != "" || (wholeErr == nil) != (partsErr == nil) {
			t.Fatalf("%v, %v\n%s", wholeErr, partsErr, diff)
		}
		d, err := decode(string(Cmd(wire, "x").AppendWire(nil)), 1+int(piece), Command{})
		if diff := cmp.Diff([]Reply{array(bulk(wire), bulk("x"))}, d.replies); err != nil || diff != "" {
			t.Fatalf("%v\n%s", err, diff)
		}
	})
}
