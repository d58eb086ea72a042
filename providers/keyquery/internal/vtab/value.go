package vtab

// #include "bridge.h"
import "C"

import (
	"bytes"
	"encoding/binary"
	"math"
	"unsafe"
)

// Kind is the type of a [Value].
type Kind uint8

// The kinds. The zero Value is NULL.
const (
	Null    Kind = 0
	Integer Kind = C.SQLITE_INTEGER
	Real    Kind = C.SQLITE_FLOAT
	Text    Kind = C.SQLITE_TEXT
	Blob    Kind = C.SQLITE_BLOB
)

// Value is a value of SQL. Where SQLite gives one, its Bytes are valid only during that call.
type Value struct {
	Kind  Kind
	Bytes string
	// bits are those of either kind of number. One word more, and Go would not keep a Value in registers.
	bits uint64
}

// Integer is 0 for a value of another kind.
func (v Value) Integer() int64 {
	if v.Kind != Integer {
		return 0
	}
	return int64(v.bits)
}

// Real is 0 for a value of another kind.
func (v Value) Real() float64 {
	if v.Kind != Real {
		return 0
	}
	return math.Float64frombits(v.bits)
}

// OfText returns a text, which may hold any bytes.
func OfText(s string) Value { return Value{Kind: Text, Bytes: s} }

// OfInteger returns a whole number.
func OfInteger(n int64) Value { return Value{Kind: Integer, bits: uint64(n)} }

// OfReal returns a floating-point number.
func OfReal(f float64) Value { return Value{Kind: Real, bits: math.Float64bits(f)} }

func valueOf(v *C.bridge_value) Value {
	switch v.kind {
	case C.SQLITE_NULL:
		return Value{}
	case C.SQLITE_INTEGER:
		return OfInteger(int64(v.integer))
	case C.SQLITE_FLOAT:
		return OfReal(float64(v.real))
	}
	return Value{Kind: Kind(v.kind), Bytes: unsafe.String((*byte)(unsafe.Pointer(v.bytes)), v.size)}
}

// Pack appends the value as a cell of a row. Two values are the same if their cells are.
func (v Value) Pack(out []byte) []byte {
	switch v.Kind {
	case Null:
		return append(out, C.SQLITE_NULL)
	case Integer, Real:
		return binary.NativeEndian.AppendUint64(append(out, byte(v.Kind)), v.bits)
	}
	return append(binary.NativeEndian.AppendUint32(append(out, byte(v.Kind)), uint32(len(v.Bytes))), v.Bytes...)
}

func cellSize(cell []byte) int {
	switch Kind(cell[0]) {
	case Integer, Real:
		return 9
	case Text, Blob:
		return 5 + int(binary.NativeEndian.Uint32(cell[1:]))
	}
	return 1
}

// Rows are packed end to end. Each has how often it is repeated, its id and its cells.
type Rows []byte

const rowHeader = 4 + 8

// Append adds a row. Its id is the same whenever the row is read, and no other's.
func (r Rows) Append(id uint64, cells []Value) Rows {
	r = binary.NativeEndian.AppendUint64(binary.NativeEndian.AppendUint32(r, 1), id)
	for i := range cells {
		r = cells[i].Pack(r)
	}
	return r
}

// Cut splits off the first row, and sets cells to its packed cells.
func (r Rows) Cut(cells [][]byte) (first, rest Rows) {
	end := rowHeader
	for i := range cells {
		start := end
		end += cellSize(r[start:])
		cells[i] = r[start:end]
	}
	return r[:end], r[end:]
}

// Merge counts another row as a repeat of r, which is one row, if their cells are the same.
func (r Rows) Merge(other Rows) bool {
	repeats := binary.NativeEndian.Uint32(r)
	if repeats == math.MaxUint32 || !bytes.Equal(r[rowHeader:], other[rowHeader:]) {
		return false
	}
	binary.NativeEndian.PutUint32(r, repeats+1)
	return true
}

// TextOf returns the bytes of a packed cell, if it is a text.
func TextOf[Cell string | []byte](cell Cell) (Cell, bool) {
	if Kind(cell[0]) != Text {
		return cell[:0], false
	}
	return cell[5:], true
}
