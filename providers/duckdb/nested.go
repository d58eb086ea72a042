//go:build duckdb

package duckdb

import (
	"unicode/utf8"

	duck "github.com/duckdb/duckdb-go-bindings"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// nestedReader writes lists, structs and maps as JSON, in their own order. It returns
// nil for any other type.
func nestedReader(logical duck.LogicalType, vector duck.Vector) reader {
	switch duck.GetTypeId(logical) {
	case duck.TypeList:
		return lists(readerOf(duck.ListVectorGetChild(vector)), listSpans(vector))
	case duck.TypeArray:
		size := int(duck.ArrayTypeArraySize(logical))
		return lists(readerOf(duck.ArrayVectorGetChild(vector)),
			func(row int) (int, int) { return row * size, (row + 1) * size })
	case duck.TypeMap:
		return maps(fieldReaders(duck.ListVectorGetChild(vector), 2), listSpans(vector))
	case duck.TypeStruct:
		names := make([]string, duck.StructTypeChildCount(logical))
		for i := range names {
			names[i] = duck.StructTypeChildName(logical, duck.IdxT(i))
		}
		return structs(names, fieldReaders(vector, len(names)))
	case duck.TypeUnion:
		// A union is stored as a struct of its tag and then its members.
		fields := fieldReaders(vector, int(duck.UnionTypeMemberCount(logical))+1)
		if fields == nil {
			return nil
		}
		tags := duck.VectorGetData(duck.StructVectorGetChild(vector, 0))
		return func(row int) providers.Cell { return fields[1+int(element[uint8](tags, row))](row) }
	}
	return nil
}

// spans tells which elements of a child vector belong to a row.
type spans func(row int) (from, to int)

func listSpans(vector duck.Vector) spans {
	entries := duck.VectorGetData(vector)
	return func(row int) (int, int) {
		entry := element[struct{ offset, length uint64 }](entries, row)
		return int(entry.offset), int(entry.offset + entry.length)
	}
}

// fieldReaders returns nil if any field of a struct cannot be read.
func fieldReaders(vector duck.Vector, count int) []reader {
	readers := make([]reader, count)
	for i := range readers {
		readers[i] = readerOf(duck.StructVectorGetChild(vector, duck.IdxT(i)))
		if readers[i] == nil {
			return nil
		}
	}
	return readers
}

// joined returns the JSON of the members from one position up to another, within brackets.
func joined(brackets string, from, to int, appendMember func(out []byte, i int) []byte) providers.Cell {
	out := []byte{brackets[0]}
	for i := from; i < to; i++ {
		if i > from {
			out = append(out, ',')
		}
		out = appendMember(out, i)
	}
	return providers.Cell{Kind: providers.KindJSON, Text: string(append(out, brackets[1]))}
}

func appendValue(out []byte, cell providers.Cell) []byte {
	if cell.Kind == providers.KindJSON {
		return append(out, cell.Text...)
	}
	return cell.AppendJSON(out)
}

func appendPair(out []byte, name string, value providers.Cell) []byte {
	if !utf8.ValidString(name) {
		name = texts.Name(name)
	}
	return appendValue(append(texts.AppendJSON(out, name), ':'), value)
}

func lists(read reader, span spans) reader {
	if read == nil {
		return nil
	}
	return func(row int) providers.Cell {
		from, to := span(row)
		return joined("[]", from, to, func(out []byte, i int) []byte { return appendValue(out, read(i)) })
	}
}

func maps(pair []reader, span spans) reader {
	if pair == nil {
		return nil
	}
	return func(row int) providers.Cell {
		from, to := span(row)
		return joined("{}", from, to, func(out []byte, i int) []byte { return appendPair(out, pair[0](i).Text, pair[1](i)) })
	}
}

func structs(names []string, fields []reader) reader {
	if fields == nil {
		return nil
	}
	return func(row int) providers.Cell {
		if len(names) > 0 && names[0] == "" {
			return joined("[]", 0, len(names), func(out []byte, i int) []byte { return appendValue(out, fields[i](row)) })
		}
		return joined("{}", 0, len(names),
			func(out []byte, i int) []byte { return appendPair(out, names[i], fields[i](row)) })
	}
}
