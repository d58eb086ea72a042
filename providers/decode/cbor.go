package decode

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// The major types of CBOR, and the byte that ends a collection of unstated length.
const (
	cborBytes = 2 + iota
	cborText
	cborArray
	cborMap
	cborTag
	cborBreak = "\xff"
)

// cborSignature is the tag that says "this is CBOR", or a map whose first key is a name.
func cborSignature(value string) likeness {
	if value[0]>>5 != cborMap {
		return alikeIf(strings.HasPrefix(value, "\xd9\xd9\xf7"))
	}
	r := reader{data: value}
	r.cborHead()
	switch head, size := r.cborHead(); {
	case head>>5 != cborText || size == 0:
		return unlike
	case isWord(value[r.at:], int(size)):
		return alike
	case size == 1 && 'a' <= r.peek()|0x20 && r.peek()|0x20 <= 'z':
		return possible
	}
	return unlike
}

// cborHead reads the first byte of an item, and the number that it holds or announces.
func (r *reader) cborHead() (head byte, argument uint64) {
	head = r.byte()
	if argument = uint64(head & 31); argument >= 24 && argument < 28 {
		argument = r.big(1 << (argument - 24))
	}
	return head, argument
}

// cborParser walks collections itself, as the library's maps would lose the order and refuse some keys.
type cborParser struct {
	*reader
	bytes []byte
}

func parseCBOR(r *reader) *node { return (&cborParser{r, []byte(r.data)}).value() }

func (p *cborParser) value() *node { return p.nested(p.item) }

func (p *cborParser) item() *node {
	start := p.at
	head, argument := p.cborHead()
	major, open := head>>5, head&31 == 31
	if head&31 >= 28 && (!open || major < cborBytes || major > cborMap) {
		return p.unexpected(head)
	}
	switch {
	case major == cborArray:
		return p.fill(p.list(), 1, argument, open)
	case major == cborMap:
		return p.fill(p.object(""), 2, argument, open)
	case major == cborTag:
		return p.tagged(argument, p.value())
	case (major == cborBytes || major == cborText) && !open:
		return p.text(p.take(argument))
	}
	return p.leaf(start)
}

func (p *cborParser) leaf(start int) *node {
	var value any
	rest, err := cbor.UnmarshalFirst(p.bytes[start:], &value)
	if err != nil || !p.ok() {
		return p.failAt(start, "%v", err)
	}
	p.at = len(p.data) - len(rest)
	switch value := value.(type) {
	case string:
		return p.text(value)
	case []byte:
		return p.text(string(value))
	case big.Int:
		return p.bigInt(&value, false)
	case cbor.SimpleValue:
		return p.set(p.object(""), "simple", p.int(int64(value)))
	}
	return p.scalar(value, p.data[start] == 0xfa)
}

func (p *cborParser) fill(collection *node, itemsEach int, size uint64, open bool) *node {
	for i := uint64(0); p.ok() && (open || i < size); i++ {
		if open && p.skip(cborBreak) {
			break
		}
		for range itemsEach {
			collection.add(p.value())
		}
	}
	return collection
}

// tagged knows the tags of RFC 8949, and those of UUIDs and sets.
func (p *cborParser) tagged(tag uint64, content *node) *node {
	isText := content.kind == textKind
	switch {
	case tag == 0, tag == 32, tag == 258, tag == 1004, tag == 55799: // a time, URI, set or date; CBOR itself
		return content
	case tag == 1:
		if seconds, err := strconv.ParseFloat(content.text, 64); err == nil && math.Abs(seconds) < 1e12 {
			return p.time(time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC())
		}
	case tag == 2 && isText:
		return p.bigInt(p.magnitude(content.text), false)
	case tag == 3 && isText:
		n := p.magnitude(content.text)
		return p.bigInt(n.Not(n), false)
	case tag == 4 && len(content.items) == 2:
		return p.decimal(content.item(1).text, -content.item(0).int())
	case tag == 37 && isText && len(content.text) == 16:
		return p.uuid(content.text)
	}
	return p.set(p.set(p.object(""), "tag", p.uint(tag)), "value", content)
}
