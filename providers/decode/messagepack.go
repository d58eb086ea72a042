package decode

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"keyplan/internal/texts"
)

func isMap(code byte) bool {
	return msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32
}

func isArray(code byte) bool {
	return msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32
}

// messagePackSignature is a map or an array that is not also text.
func messagePackSignature(value string) likeness {
	switch {
	case len(value) < 3 || (!isMap(value[0]) && !isArray(value[0])) || utf8.ValidString(texts.Head(value, 64)):
		return unlike
	case msgpcode.IsFixedMap(value[0]) && msgpcode.IsFixedString(value[1]) && isWord(value[2:], int(value[1]&31)):
		return alike
	}
	return possible
}

// isWord reports whether text starts with size bytes that could be a member's name.
func isWord(text string, size int) bool {
	return size > 1 && size <= len(text) &&
		!strings.ContainsFunc(text[:size], func(r rune) bool { return r <= ' ' || r > '~' })
}

// unpacker walks collections itself, as the library's maps would lose the order and refuse some keys.
type unpacker struct {
	*reader
	decoder *msgpack.Decoder
	source  *strings.Reader
	extend  extensions
}

// extensions reads the types that a program has added to MessagePack. It returns nil for one that it does not know.
type extensions func(r *reader, kind int8, data string) *node

func newUnpacker(r *reader, extend extensions) *unpacker {
	source := strings.NewReader(r.data)
	return &unpacker{r, msgpack.NewDecoder(source), source, extend}
}

func parseMessagePack(r *reader) *node { return newUnpacker(r, timestampExtension).value() }

// moved follows the library to where it has read.
func (u *unpacker) moved(err error) {
	if err != nil {
		u.cut()
	} else if u.ok() {
		u.at = len(u.data) - u.source.Len()
	}
}

func (u *unpacker) size(n int, err error) int {
	u.moved(err)
	return u.count(uint64(n))
}

func (u *unpacker) bytes(size int) string {
	bytes := u.take(uint64(size))
	u.source.Reset(u.data[u.at:])
	return bytes
}

func (u *unpacker) value() *node { return u.nested(u.tagged) }

func (u *unpacker) tagged() *node {
	switch code := u.peek(); {
	case isMap(code):
		return u.fill(u.object(""), 2*u.size(u.decoder.DecodeMapLen()))
	case isArray(code):
		return u.fill(u.list(), u.size(u.decoder.DecodeArrayLen()))
	case msgpcode.IsString(code) || msgpcode.IsBin(code):
		return u.text(u.bytes(u.size(u.decoder.DecodeBytesLen())))
	case msgpcode.IsExt(code):
		kind, size, err := u.decoder.DecodeExtHeader()
		return u.extension(kind, u.bytes(u.size(size, err)))
	case code == 0xc1:
		return u.unexpected(u.byte())
	}
	scalar, err := u.decoder.DecodeInterfaceLoose()
	single := u.peek() == msgpcode.Float
	u.moved(err)
	return u.scalar(scalar, single)
}

// scalar takes a number, a boolean or nil from a library. single says that a float had 32 bits.
func (r *reader) scalar(value any, single bool) *node {
	switch value := value.(type) {
	case bool:
		return r.bool(value)
	case int64:
		return r.int(value)
	case uint64:
		return r.uint(value)
	case float64:
		if single {
			return r.float(value, 32)
		}
		return r.float(value, 64)
	}
	return r.null()
}

func (u *unpacker) fill(collection *node, size int) *node {
	for i := 0; i < size && u.ok(); i++ {
		collection.add(u.value())
	}
	return collection
}

func (u *unpacker) extension(kind int8, data string) *node {
	if n := u.extend(u.reader, kind, data); n != nil {
		return n
	}
	return u.set(u.set(u.object(""), "extension", u.int(int64(kind))), "data", u.text(data))
}

func timestampExtension(r *reader, kind int8, data string) *node {
	const timestamp = -1
	packed := reader{data: data}
	switch {
	case kind == timestamp && len(data) == 4:
		return r.time(time.Unix(int64(packed.big(4)), 0).UTC())
	case kind == timestamp && len(data) == 8:
		both := int64(packed.big(8))
		return r.time(time.Unix(both&(1<<34-1), both>>34&(1<<30-1)).UTC())
	case kind == timestamp && len(data) == 12:
		nanos := int64(packed.big(4))
		return r.time(time.Unix(packed.signed(8), nanos).UTC())
	}
	return nil
}
