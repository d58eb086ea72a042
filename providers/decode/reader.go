package decode

import (
	"fmt"
	"math"
	"strings"
)

// reader is a parser's place in a value. After the first problem it is at the end and every
// read gives zeros, so a parser need only check [reader.ok] where it loops.
type reader struct {
	data    string
	at      int
	problem *Problem

	depth, parts int
	// unpacked counts the bytes of compressed parts within the value, which may come to room.
	unpacked, room int
	// spare are nodes that were allocated together.
	spare []node
}

func (r *reader) ok() bool   { return r.problem == nil }
func (r *reader) left() int  { return len(r.data) - r.at }
func (r *reader) more() bool { return r.at < len(r.data) }

// failAt records the first problem. It returns null, for a parser to return.
func (r *reader) failAt(offset int, format string, args ...any) *node {
	if r.problem == nil {
		r.problem = &Problem{Offset: offset, Reason: fmt.Sprintf(format, args...)}
	}
	r.at = len(r.data)
	return r.null()
}

func (r *reader) fail(reason string) *node { return r.failAt(r.at, "%s", reason) }

// unexpected fails at the byte that was just read.
func (r *reader) unexpected(b byte) *node { return r.failAt(r.at-1, "0x%02x has no meaning here", b) }

func (r *reader) pastLimit(reason string) {
	if r.problem == nil {
		r.problem = &Problem{Offset: r.at, Reason: reason, PastLimit: true}
	}
	r.at = len(r.data)
}

const endsEarly = "it ends too early"

func (r *reader) cut() { r.failAt(len(r.data), endsEarly) }

// spend counts work that the size of the value does not bound.
func (r *reader) spend(parts int) bool {
	r.parts += parts
	if r.parts > maxParts {
		r.pastLimit("it has more than 2 million parts")
	}
	return r.ok()
}

var tooDeep = fmt.Sprintf("it is nested deeper than %d levels", MaxDepth)

// nested parses one level further in.
func (r *reader) nested(parse func() *node) *node {
	if r.depth >= MaxDepth {
		r.pastLimit(tooDeep)
	}
	if !r.spend(1) {
		return r.null()
	}
	r.depth++
	n := parse()
	r.depth--
	return n
}

// within parses bytes that were found in the value, under the same limits.
func (r *reader) within(data string, parse func(*reader) *node) *node {
	outer, at := r.data, r.at
	if !r.ok() {
		return r.null()
	}
	r.data, r.at = data, 0
	n := r.nested(func() *node { return r.whole(parse) })
	r.data, r.at = outer, at
	if !r.ok() {
		r.problem.Offset, r.at = at, len(outer)
	}
	return n
}

func (r *reader) whole(parse func(*reader) *node) *node {
	n := parse(r)
	if r.more() {
		r.fail("more bytes follow the value")
	}
	return n
}

// count checks that n things of a byte or more can still follow.
func (r *reader) count(n uint64) int {
	if n > uint64(r.left()) {
		r.cut()
		return 0
	}
	return int(n)
}

func (r *reader) take(n uint64) string {
	size := r.count(n)
	r.at += size
	return r.data[r.at-size : r.at]
}

func (r *reader) rest() string { return r.take(uint64(r.left())) }

func (r *reader) peek() byte {
	if r.more() {
		return r.data[r.at]
	}
	return 0
}

func (r *reader) byte() byte {
	if !r.more() {
		r.cut()
		return 0
	}
	r.at++
	return r.data[r.at-1]
}

// skip passes over text if it comes next.
func (r *reader) skip(text string) bool {
	found := strings.HasPrefix(r.data[r.at:], text)
	if found {
		r.at += len(text)
	}
	return found
}

func (r *reader) expect(text string) {
	switch {
	case r.skip(text):
	case strings.HasPrefix(text, r.data[r.at:]):
		r.cut()
	default:
		r.failAt(r.at, "%q should be here", text)
	}
}

// until returns the text before the next end, and passes over both.
func (r *reader) until(end byte) string {
	size := strings.IndexByte(r.data[r.at:], end)
	if size < 0 {
		r.cut()
		return ""
	}
	return r.take(uint64(size) + 1)[:size]
}

// big reads a big-endian number.
func (r *reader) big(size uint64) (n uint64) {
	for _, b := range []byte(r.take(size)) {
		n = n<<8 | uint64(b)
	}
	return n
}

// little reads a little-endian number.
func (r *reader) little(size uint64) (n uint64) {
	for i, b := range []byte(r.take(size)) {
		n |= uint64(b) << (8 * i)
	}
	return n
}

// signed reads a big-endian number in two's complement.
func (r *reader) signed(size uint64) int64 {
	shift := 64 - 8*size
	return int64(r.big(size)<<shift) >> shift
}

func (r *reader) float64() *node { return r.float(math.Float64frombits(r.big(8)), 64) }

// earlier returns what a reference names.
func (r *reader) earlier(table []*node, index uint64) *node {
	if index >= uint64(len(table)) || table[index] == nil {
		return r.fail("a reference leads nowhere")
	}
	return table[index]
}
