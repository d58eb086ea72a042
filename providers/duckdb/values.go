//go:build duckdb

package duckdb

import (
	"encoding/binary"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"unsafe"

	duck "github.com/duckdb/duckdb-go-bindings"

	"keyplan/providers"
	"keyplan/providers/relational"
)

// reader returns one value of a vector. It is valid as long as the vector's chunk.
type reader func(row int) providers.Cell

// readerOf returns nil for a type whose layout DuckDB does not document.
func readerOf(vector duck.Vector) reader {
	logical := duck.VectorGetColumnType(vector)
	defer duck.DestroyLogicalType(&logical)
	read := scalarReader(logical, duck.VectorGetData(vector))
	if read == nil {
		read = nestedReader(logical, vector)
	}
	validity := duck.VectorGetValidity(vector)
	if read == nil || validity == nil {
		return read
	}
	return func(row int) providers.Cell {
		if element[uint64](validity, row/64)>>(row%64)&1 == 0 {
			return providers.Null
		}
		return read(row)
	}
}

// element returns an element of a C array.
func element[T any](array unsafe.Pointer, i int) T { return unsafe.Slice((*T)(array), i+1)[i] }

func each[T any](data unsafe.Pointer, convert func(T) providers.Cell) reader {
	return func(row int) providers.Cell { return convert(element[T](data, row)) }
}

func integers[T int8 | int16 | int32 | int64 | uint8 | uint16 | uint32](data unsafe.Pointer) reader {
	return each(data, func(n T) providers.Cell { return providers.Int(int64(n)) })
}

// spelled has DuckDB itself write each value, so infinities and odd dates come out exactly.
func spelled[T any](data unsafe.Pointer, kind providers.CellKind, create func(T) duck.Value) reader {
	return each(data, func(raw T) providers.Cell {
		value := create(raw)
		defer duck.DestroyValue(&value)
		return providers.Cell{Kind: kind, Text: duck.GetVarchar(value)}
	})
}

func scalarReader(logical duck.LogicalType, data unsafe.Pointer) reader {
	switch id := duck.GetTypeId(logical); id {
	case duck.TypeSQLNull:
		return func(int) providers.Cell { return providers.Null }
	case duck.TypeBoolean:
		return each(data, func(b bool) providers.Cell {
			return providers.Cell{Kind: providers.KindBool, Text: strconv.FormatBool(b)}
		})
	case duck.TypeVarchar, duck.TypeBlob, duck.TypeGeometry:
		kind := providers.KindText
		if duck.LogicalTypeGetAlias(logical) == "JSON" {
			kind = providers.KindJSON
		}
		return func(row int) providers.Cell { return providers.Cell{Kind: kind, Text: string(bytesAt(data, row))} }
	case duck.TypeBit:
		return func(row int) providers.Cell { return bits(bytesAt(data, row)) }
	case duck.TypeBigNum:
		return func(row int) providers.Cell { return bigNumber(bytesAt(data, row)) }
	case duck.TypeDecimal:
		return decimals(numberReader(duck.DecimalInternalType(logical), data), int(duck.DecimalScale(logical)))
	case duck.TypeEnum:
		return enums(logical, numberReader(duck.EnumInternalType(logical), data))
	case duck.TypeUUID:
		// The top bit is stored flipped, so that the numbers sort as the texts do.
		return spelled(data, providers.KindText, func(halves [2]uint64) duck.Value {
			return duck.CreateUUID(duck.NewUHugeInt(halves[0], halves[1]^1<<63))
		})
	default:
		if read := numberReader(id, data); read != nil {
			return read
		}
		return momentReader(id, data)
	}
}

func numberReader(id duck.Type, data unsafe.Pointer) reader {
	switch id {
	case duck.TypeTinyInt:
		return integers[int8](data)
	case duck.TypeSmallInt:
		return integers[int16](data)
	case duck.TypeInteger:
		return integers[int32](data)
	case duck.TypeBigInt:
		return integers[int64](data)
	case duck.TypeUTinyInt:
		return integers[uint8](data)
	case duck.TypeUSmallInt:
		return integers[uint16](data)
	case duck.TypeUInteger:
		return integers[uint32](data)
	case duck.TypeUBigInt:
		return spelled(data, providers.KindNumber, duck.CreateUInt64)
	case duck.TypeHugeInt:
		return spelled(data, providers.KindNumber, duck.CreateHugeInt)
	case duck.TypeUHugeInt:
		return spelled(data, providers.KindNumber, duck.CreateUHugeInt)
	case duck.TypeFloat:
		return each(data, func(f float32) providers.Cell { return relational.Float(float64(f), 32) })
	case duck.TypeDouble:
		return each(data, func(f float64) providers.Cell { return relational.Float(f, 64) })
	}
	return nil
}

func momentReader(id duck.Type, data unsafe.Pointer) reader {
	const text = providers.KindText
	switch id {
	case duck.TypeDate:
		return spelled(data, text, duck.CreateDate)
	case duck.TypeTime:
		return spelled(data, text, duck.CreateTime)
	case duck.TypeTimeNS:
		return spelled(data, text, duck.CreateTimeNS)
	case duck.TypeTimeTZ:
		return spelled(data, text, duck.CreateTimeTZValue)
	case duck.TypeTimestamp:
		return spelled(data, text, duck.CreateTimestamp)
	case duck.TypeTimestampTZ:
		return spelled(data, text, duck.CreateTimestampTZ)
	case duck.TypeTimestampS:
		return spelled(data, text, duck.CreateTimestampS)
	case duck.TypeTimestampMS:
		return spelled(data, text, duck.CreateTimestampMS)
	case duck.TypeTimestampNS:
		return spelled(data, text, duck.CreateTimestampNS)
	case duck.TypeInterval:
		return spelled(data, text, duck.CreateInterval)
	}
	return nil
}

// bytesAt reads a duckdb_string_t: a length, then up to 12 bytes or else a pointer.
func bytesAt(data unsafe.Pointer, row int) []byte {
	const size, inlineBytes = 16, 12
	entry := unsafe.Add(data, row*size)
	length := binary.NativeEndian.Uint32(unsafe.Slice((*byte)(entry), size))
	if length <= inlineBytes {
		return unsafe.Slice((*byte)(unsafe.Add(entry, 4)), length)
	}
	return unsafe.Slice(element[*byte](entry, 1), length)
}

// bits reads a count of padding bits, and then the bits.
func bits(stored []byte) providers.Cell {
	var text []byte
	for _, b := range stored[1:] {
		text = fmt.Appendf(text, "%08b", b)
	}
	return providers.Text(string(text[stored[0]:]))
}

// bigNumber reads a header of three bytes and a magnitude, all inverted if it is negative.
func bigNumber(stored []byte) providers.Cell {
	magnitude := stored[3:]
	number := new(big.Int).SetBytes(magnitude)
	if stored[0]&0x80 == 0 {
		number.Sub(number.Add(number, big.NewInt(1)), new(big.Int).Lsh(big.NewInt(1), uint(8*len(magnitude))))
	}
	return providers.Cell{Kind: providers.KindNumber, Text: number.String()}
}

func decimals(unscaled reader, scale int) reader {
	if scale == 0 {
		return unscaled
	}
	return func(row int) providers.Cell {
		cell := unscaled(row)
		digits := strings.TrimPrefix(cell.Text, "-")
		sign := cell.Text[:len(cell.Text)-len(digits)]
		digits = strings.Repeat("0", max(scale+1-len(digits), 0)) + digits
		cell.Text = sign + digits[:len(digits)-scale] + "." + digits[len(digits)-scale:]
		return cell
	}
}

func enums(logical duck.LogicalType, index reader) reader {
	labels := make([]string, duck.EnumDictionarySize(logical))
	for i := range labels {
		labels[i] = duck.EnumDictionaryValue(logical, duck.IdxT(i))
	}
	return func(row int) providers.Cell {
		i, _ := strconv.Atoi(index(row).Text)
		return providers.Text(labels[i])
	}
}
