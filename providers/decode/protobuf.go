package decode

import (
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"keyplan/internal/texts"
)

// wireParser reads Protobuf without a schema. Members are named by their field numbers.
type wireParser struct {
	*reader
	bytes []byte
}

func parseProtobuf(r *reader) *node { return (&wireParser{r, []byte(r.data)}).message(len(r.data)) }

// IsProtobuf reports whether a value could be Protobuf, which has no signature to say so.
func IsProtobuf(value string) bool { return len(value) > 4 && isMessage([]byte(value)) }

func isMessage(bytes []byte) bool {
	for len(bytes) > 0 {
		number, kind, size := protowire.ConsumeTag(bytes)
		if size < 0 || !number.IsValid() || kind == protowire.StartGroupType {
			return false
		}
		valueSize := protowire.ConsumeFieldValue(number, kind, bytes[size:])
		if valueSize < 0 {
			return false
		}
		bytes = bytes[size+valueSize:]
	}
	return true
}

// message reads fields up to an offset. A field that comes again is a list.
func (p *wireParser) message(end int) *node {
	message, places := p.object(""), map[protowire.Number]int{}
	for p.at < end && p.ok() {
		number, kind, size := protowire.ConsumeField(p.bytes[p.at:end])
		if size < 0 {
			return p.failAt(p.at, "a field is cut or damaged")
		}
		next := p.at + size
		p.varint()
		value := p.nested(func() *node { return p.value(number, kind, next) })
		if p.ok() {
			p.at = next
		}
		switch place, seen := places[number]; {
		case !seen:
			p.set(message, strconv.Itoa(int(number)), value)
			places[number] = len(message.items) - 1
		case message.items[place].kind == listKind:
			message.items[place].add(value)
		default:
			message.items[place] = p.list(message.items[place], value)
		}
	}
	return message
}

func (p *wireParser) varint() uint64 {
	n, size := protowire.ConsumeVarint(p.bytes[p.at:])
	p.take(uint64(size))
	return n
}

// value takes fixed-size numbers for floats, unless that makes them absurdly small or large.
func (p *wireParser) value(number protowire.Number, kind protowire.Type, end int) *node {
	plausible := func(f float64) bool { return math.Abs(f) > 1e-12 && math.Abs(f) < 1e19 }
	switch kind {
	case protowire.VarintType:
		return p.int(int64(p.varint()))
	case protowire.Fixed32Type:
		n := p.little(4)
		if f := float64(math.Float32frombits(uint32(n))); plausible(f) {
			return p.float(f, 32)
		}
		return p.uint(n)
	case protowire.Fixed64Type:
		n := p.little(8)
		if f := math.Float64frombits(n); plausible(f) {
			return p.float(f, 64)
		}
		return p.uint(n)
	case protowire.StartGroupType:
		return p.message(end - protowire.SizeTag(number))
	}
	p.varint()
	text := p.data[min(p.at, end):end]
	p.spend(len(text) / 256)
	// A message whose first field is a string starts with a line feed.
	isText := !strings.HasPrefix(text, "\n") && texts.IsText(strings.Map(withoutLineSpace, texts.Head(text, 256)))
	if !isText && isMessage(p.bytes[end-len(text):end]) {
		return p.message(end)
	}
	return p.text(text)
}

func withoutLineSpace(r rune) rune {
	switch r {
	case '\n', '\r', '\t':
		return ' '
	case '\ufffd': // what Map makes of a byte that is no UTF-8
		return 0
	}
	return r
}
