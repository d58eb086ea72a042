package decode

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// The members that decoding adds beside an object's own.
const (
	classMember = "__class__"
	// dataMember holds what a class wrote in a way of its own.
	dataMember = "__data__"
)

type kind uint8

const (
	// literalKind has its JSON in text.
	literalKind kind = iota
	// textKind has any bytes in text.
	textKind
	listKind
	// objectKind has its class, if any, in text, and names and values by turns in items.
	objectKind
	// aliasKind stands for its only item.
	aliasKind
)

// node is a decoded value. References make nodes a graph, which may have cycles.
type node struct {
	text  string
	items []*node
	kind  kind
	// open and written belong to the writer.
	open, written bool
}

func (r *reader) node(kind kind, text string) *node {
	if len(r.spare) == 0 {
		r.spare = make([]node, min(len(r.data)/16+4, 1024))
	}
	n := &r.spare[0]
	r.spare = r.spare[1:]
	*n = node{kind: kind, text: text, items: n.items[:0]}
	return n
}

func (r *reader) null() *node               { return r.node(literalKind, "null") }
func (r *reader) bool(b bool) *node         { return r.node(literalKind, strconv.FormatBool(b)) }
func (r *reader) int(n int64) *node         { return r.node(literalKind, strconv.FormatInt(n, 10)) }
func (r *reader) uint(n uint64) *node       { return r.node(literalKind, strconv.FormatUint(n, 10)) }
func (r *reader) text(text string) *node    { return r.node(textKind, text) }
func (r *reader) object(class string) *node { return r.node(objectKind, class) }
func (r *reader) time(t time.Time) *node    { return r.text(t.Format(time.RFC3339Nano)) }

func (r *reader) list(items ...*node) *node { return r.node(listKind, "").add(items...) }

// number keeps a number's spelling. One that JSON has no form for, such as NaN, becomes text.
func (r *reader) number(spelled string) *node {
	if spelled != "" && (spelled[0] == '-' || isDigit(spelled[0])) && isDigit(spelled[len(spelled)-1]) &&
		gjson.Valid(spelled) {
		return r.node(literalKind, spelled)
	}
	return r.text(spelled)
}

func (r *reader) float(f float64, bits int) *node {
	format := byte('f')
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
		format = 'e'
	}
	return r.number(strconv.FormatFloat(f, format, -1, bits))
}

// maxNumberBytes bounds a whole number, as the time to find its digits grows faster than its size.
const maxNumberBytes = 32 << 10

// magnitude reads the bytes of a whole number of any size, most significant first.
func (r *reader) magnitude(bytes string) *big.Int {
	if len(bytes) > maxNumberBytes {
		r.pastLimit("a number is longer than 32 KiB")
	}
	if !r.spend(len(bytes)) {
		bytes = ""
	}
	return new(big.Int).SetBytes([]byte(bytes))
}

func (r *reader) bigInt(magnitude *big.Int, negative bool) *node {
	if negative {
		magnitude.Neg(magnitude)
	}
	return r.node(literalKind, magnitude.String())
}

// decimal is the whole number with its point moved to the left by scale digits.
func (r *reader) decimal(whole string, scale int64) *node {
	const maxZeros = 30
	digits := strings.TrimPrefix(whole, "-")
	sign := whole[:len(whole)-len(digits)]
	switch {
	case !r.spend(len(whole) / 8):
		return r.null()
	case scale < -maxZeros || scale > int64(len(digits))+maxZeros || (scale < 0 && digits == "0"):
		return r.number(whole + "e" + strconv.FormatInt(-scale, 10))
	case scale <= 0:
		return r.number(whole + strings.Repeat("0", int(-scale)))
	}
	digits = strings.Repeat("0", max(0, int(scale)+1-len(digits))) + digits
	point := len(digits) - int(scale)
	return r.number(sign + digits[:point] + "." + digits[point:])
}

func (r *reader) uuid(bytes string) *node {
	const digits = "0123456789abcdef"
	text := make([]byte, 0, 36)
	for i, b := range []byte(bytes) {
		if i == 4 || i == 6 || i == 8 || i == 10 {
			text = append(text, '-')
		}
		text = append(text, digits[b>>4], digits[b&15])
	}
	return r.text(string(text))
}

func (r *reader) set(object *node, name string, value *node) *node {
	return object.add(r.text(name), value)
}

// keysOf lists the names of an object's members.
func (r *reader) keysOf(object *node) *node {
	list := r.list()
	for i := 0; i < len(object.items) && r.spend(1); i += 2 {
		list.add(object.items[i])
	}
	return list
}

func (n *node) add(items ...*node) *node {
	n.items = append(n.items, items...)
	return n
}

// become makes n, to which there may be references already, stand for another node.
func (n *node) become(other *node) *node {
	n.kind, n.text, n.items = aliasKind, "", append(n.items[:0], other)
	return n
}

// target follows aliases.
func (n *node) target() *node {
	for i := 0; i < MaxDepth && n.kind == aliasKind; i++ {
		n = n.items[0]
	}
	return n
}

// item returns an element, or an empty node if there is none.
func (n *node) item(i int) *node {
	if i < len(n.items) {
		return n.items[i].target()
	}
	return &node{text: "null"}
}

// member returns a member's value, or an empty node if there is none.
func (n *node) member(name string) *node {
	for i := 0; i+1 < len(n.items); i += 2 {
		if n.items[i].text == name {
			return n.items[i+1].target()
		}
	}
	return &node{text: "null"}
}

// int is 0 for what is no whole number.
func (n *node) int() int64 {
	const maxDigits = 20
	if len(n.text) > maxDigits {
		return 0
	}
	value, _ := strconv.ParseInt(n.text, 10, 64)
	return value
}

func (n *node) isNull() bool { return n.kind == literalKind && n.text == "null" }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func reversed(text string) string {
	bytes := []byte(text)
	slices.Reverse(bytes)
	return string(bytes)
}
