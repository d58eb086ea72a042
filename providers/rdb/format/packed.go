package format

import (
	"math/bits"
	"strconv"
)

// packing is a way to keep many small elements in one string. It appends them to
// a list, and reports whether the string was sound.
type packing func(elements []string, packed string) (_ []string, ok bool)

// packedEnd closes a listpack or a ziplist.
const packedEnd = 0xff

// uncounted stands in the header of a listpack or ziplist whose count does not fit there.
const uncounted = 0xffff

// Sizes of the headers, which start with the size of the whole and end with the count.
const listpackHeader, ziplistHeader = 6, 10

func itoa(n int64) string { return strconv.FormatInt(n, 10) }

func countIn[T string | []byte](header T) int { return int(uint16(signed(header[len(header)-2:]))) }

// unpack reads what listpacks and ziplists share. element reads the start of a text, and
// may return a size beyond its end.
func unpack(
	elements []string, packed string, header int, element func(string) (text string, size int),
) ([]string, bool) {
	if len(packed) <= header || int(uint32(signed(packed[:4]))) != len(packed) {
		return elements, false
	}
	first, rest := len(elements), packed[header:]
	for rest[0] != packedEnd {
		text, size := element(rest)
		if size >= len(rest) {
			return elements, false
		}
		elements, rest = append(elements, text), rest[size:]
	}
	count := countIn(packed[:header])
	return elements, len(rest) == 1 && (count == uncounted || count == len(elements)-first)
}

// part returns as much as there is of so many bytes from an offset, and where they would end.
func part(text string, from, size int) (_ string, end int) {
	return text[min(from, len(text)):min(from+size, len(text))], from + size
}

func integerPart(text string, from, size int) (_ string, end int) {
	data, end := part(text, from, size)
	return itoa(signed(data)), end
}

func listpack(elements []string, packed string) ([]string, bool) {
	return unpack(elements, packed, listpackHeader, listpackElement)
}

func listpackElement(rest string) (text string, size int) {
	following, _ := part(rest, 1, 4)
	switch first := int(rest[0]); {
	case first < 0x80:
		text, size = itoa(int64(first)), 1
	case first < 0xc0:
		text, size = part(rest, 1, first&0x3f)
	case following == "":
		return "", len(rest)
	case first < 0xe0:
		text, size = itoa(int64(int16(first<<8|int(rest[1]))<<3>>3)), 2
	case first < 0xf0:
		text, size = part(rest, 2, first&0x0f<<8|int(rest[1]))
	case first == 0xf0:
		text, size = part(rest, 5, int(uint32(signed(following))))
	case first <= 0xf4:
		text, size = integerPart(rest, 1, [...]int{2, 3, 4, 8}[first-0xf1])
	default:
		return "", len(rest)
	}
	// The element's size follows it, seven bits to a byte. Where those are all full, some servers put a zero first.
	trailer := (bits.Len(uint(size)) + 6) / 7
	if size < len(rest) && rest[size] == 0 {
		trailer++
	}
	return text, size + trailer
}

func ziplist(elements []string, packed string) ([]string, bool) {
	return unpack(elements, packed, ziplistHeader, ziplistElement)
}

func ziplistElement(rest string) (text string, size int) {
	at := 1 // The size of the element before comes first.
	if rest[0] == 0xfe {
		at = 5
	}
	if at+1 >= len(rest) {
		return "", len(rest)
	}
	switch first := int(rest[at]); {
	case first < 0x40:
		return part(rest, at+1, first)
	case first < 0x80:
		return part(rest, at+2, first&0x3f<<8|int(rest[at+1]))
	case first == 0x80:
		length, end := part(rest, at+1, 4)
		return part(rest, end, int(bigEndian(length)))
	case first == 0xc0, first == 0xd0, first == 0xe0:
		return integerPart(rest, at+1, 2<<(first>>4&3))
	case first == 0xf0:
		return integerPart(rest, at+1, 3)
	case first == 0xfe:
		return integerPart(rest, at+1, 1)
	case first > 0xf0 && first < 0xfe:
		return itoa(int64(first - 0xf1)), at + 1
	}
	return "", len(rest)
}

func intset(elements []string, packed string) ([]string, bool) {
	const header = 8
	if len(packed) < header {
		return elements, false
	}
	width, count := signed(packed[:4]), signed(packed[4:header])
	if (width != 2 && width != 4 && width != 8) || width*count != int64(len(packed)-header) {
		return elements, false
	}
	for rest := packed[header:]; rest != ""; rest = rest[width:] {
		elements = append(elements, itoa(signed(rest[:width])))
	}
	return elements, true
}
