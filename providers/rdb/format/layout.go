package format

import (
	"math"
	"strconv"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Encoding is the byte that says how a value is stored.
type Encoding uint8

// Each encoding of a stream adds to the one before.
const (
	streamWithCounters    = 19
	streamWithActiveTimes = 21
	streamWithIdempotency = 26
	streamWithReleased    = 27
)

// TypeArray is the sparse array of Redis 8.8. Like a module's type, it is kept as DUMP gives it.
const TypeArray inventory.ValueType = "array"

// shape is how the elements of a value follow each other.
type shape uint8

const (
	// plain is one string.
	plain shape = iota
	// table is a count, and that many elements.
	table
	// packed is one string that holds all elements.
	packed
	// nodes is a count, and that many packed strings.
	nodes
	stream
	module
	array
)

// layout is how an encoding stores a value.
type layout struct {
	encoding  Encoding
	valueType inventory.ValueType
	shape     shape
	packing   packing
	// header is the size of a node's header.
	header uint64
	// containers says that each node starts with a number, which tells a lone element from packed ones.
	containers bool
	// A hash's fields may expire. leastExpiry says that the earliest time comes first.
	expiry      fieldExpiry
	leastExpiry bool
}

// fieldExpiry is where a hash keeps the expiry of a field.
type fieldExpiry uint8

const (
	noExpiry fieldExpiry = iota
	// beforeField counts from 1 at the least expiry, or is a time if there is none. 0 is never.
	beforeField
	// afterValue is a time, or less than 1 for never.
	afterValue
)

var layouts = [...]layout{
	0:  {valueType: inventory.TypeString},
	1:  {valueType: inventory.TypeList, shape: table},
	2:  {valueType: inventory.TypeSet, shape: table},
	4:  {valueType: inventory.TypeHash, shape: table},
	5:  {valueType: inventory.TypeZSet, shape: table},
	7:  {valueType: "module", shape: module},
	10: {valueType: inventory.TypeList, shape: packed, packing: ziplist},
	11: {valueType: inventory.TypeSet, shape: packed, packing: intset},
	12: {valueType: inventory.TypeZSet, shape: packed, packing: ziplist},
	13: {valueType: inventory.TypeHash, shape: packed, packing: ziplist},
	14: {valueType: inventory.TypeList, shape: nodes, packing: ziplist, header: ziplistHeader},
	15: {valueType: inventory.TypeStream, shape: stream},
	16: {valueType: inventory.TypeHash, shape: packed, packing: listpack},
	17: {valueType: inventory.TypeZSet, shape: packed, packing: listpack},
	18: {valueType: inventory.TypeList, shape: nodes, packing: listpack, header: listpackHeader, containers: true},
	19: {valueType: inventory.TypeStream, shape: stream},
	20: {valueType: inventory.TypeSet, shape: packed, packing: listpack},
	21: {valueType: inventory.TypeStream, shape: stream},
	22: {valueType: inventory.TypeHash, shape: table, expiry: beforeField},
	23: {valueType: inventory.TypeHash, shape: packed, packing: listpack, expiry: afterValue},
	24: {valueType: inventory.TypeHash, shape: table, expiry: beforeField, leastExpiry: true},
	25: {valueType: inventory.TypeHash, shape: packed, packing: listpack, expiry: afterValue, leastExpiry: true},
	26: {valueType: inventory.TypeStream, shape: stream},
	27: {valueType: inventory.TypeStream, shape: stream},
	28: {valueType: TypeArray, shape: array},
}

// valkeyHash is the first encoding at which Valkey and Redis part.
const valkeyHash = 22

func (r *Reader) layoutOf(encoding Encoding) (l layout) {
	switch {
	case r.version.Valkey && encoding == valkeyHash:
		l = layout{valueType: inventory.TypeHash, shape: table, expiry: afterValue}
	case int(encoding) < len(layouts) && (!r.version.Valkey || encoding < valkeyHash):
		l = layouts[encoding]
	}
	if l.valueType == "" {
		r.failUnknown("a type of value", uint64(encoding))
	}
	l.encoding = encoding
	return l
}

// skipValue passes over a value, and returns its type.
func (r *Reader) skipValue(l layout) inventory.ValueType {
	if l.leastExpiry {
		r.skip(8)
	}
	switch l.shape {
	case plain, packed:
		r.skipText()
	case table:
		r.each(func() { r.skipElement(&l) })
	case nodes:
		r.each(func() {
			r.isLone(&l)
			r.skipText()
		})
	case stream:
		r.each(r.skipNode)
		r.streamState(l.encoding)
	case module:
		valueType := moduleType(r.number())
		r.skipModuleData()
		return valueType
	case array:
		for n := r.arrayHeader(); n > 0 && r.fault == nil; n-- {
			r.arrayElement()
		}
	}
	return l.valueType
}

// skipElement passes over one element of a table.
func (r *Reader) skipElement(l *layout) {
	if l.expiry == beforeField {
		r.number()
	}
	r.skipText()
	if l.valueType == inventory.TypeHash {
		r.skipText()
	}
	if l.valueType == inventory.TypeZSet || l.expiry == afterValue {
		r.skip(8)
	}
}

// isLone reads the start of a list's node, and reports whether one element follows that is not packed.
func (r *Reader) isLone(l *layout) bool {
	const lone = 1
	return l.containers && r.number() == lone
}

// arrayHeader returns how many elements follow.
func (r *Reader) arrayHeader() uint64 {
	count := r.count()
	if hasInsertIndex := r.number() != 0; hasInsertIndex {
		r.number()
	}
	return count
}

// arrayElement has the index for its name.
func (r *Reader) arrayElement() providers.Item {
	const text, integer, float, shortText = 0, 1, 2, 3
	item := providers.Item{Name: strconv.FormatUint(r.number(), 10)}
	switch tag := r.number(); tag {
	case text, shortText:
		item.Value = r.text()
	case integer:
		item.Value = itoa(r.int64())
	case float:
		item.Value = r.score(math.Float64frombits(uint64(r.int64())))
		if !strings.ContainsAny(item.Value, ".e") {
			item.Value += ".0"
		}
	default:
		r.failUnknown("a kind of array element", tag)
	}
	return item
}

// moduleType returns the type of a module's value, as TYPE tells it. The id has nine
// letters of six bits, and ten bits for the version of the module's own format.
func moduleType(id uint64) inventory.ValueType {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	var name [9]byte
	for i := range name {
		name[i] = letters[id>>(58-6*i)&63]
	}
	// These versions of the JSON module start with the document's text.
	if version := id & 1023; string(name[:]) == "ReJSON-RL" && (version == 2 || version == 3) {
		return inventory.TypeJSON
	}
	return inventory.ValueType(name[:])
}

// Each thing that a module saves comes after one of these.
const (
	moduleEnd = iota
	moduleSigned
	moduleUnsigned
	moduleFloat
	moduleDouble
	moduleText
)

// expectInModule reads the kind of what a module has saved next.
func (r *Reader) expectInModule(kind uint64) {
	if r.number() != kind {
		r.fail("a module's value is not in the form that it should have")
	}
}

func (r *Reader) moduleNumber() uint64 {
	r.expectInModule(moduleUnsigned)
	return r.number()
}

func (r *Reader) skipModuleText() {
	r.expectInModule(moduleText)
	r.skipText()
}

func (r *Reader) skipModuleData() {
	for kind := r.number(); kind != moduleEnd; kind = r.number() {
		switch kind {
		case moduleSigned, moduleUnsigned:
			r.number()
		case moduleFloat:
			r.skip(4)
		case moduleDouble:
			r.skip(8)
		case moduleText:
			r.skipText()
		default:
			r.failUnknown("a kind of module data", kind)
		}
	}
}
