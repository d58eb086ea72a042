package keyquery

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/keyquery/internal/vtab"
)

// functions are those that a translated query calls. The names that start with an
// underscore cannot be typed.
type functions struct {
	// strays counts, for each of [translation.conversions], the texts that were no numbers.
	strays []int64
	buffer []byte
}

func (f *functions) all() map[string]vtab.Function {
	sure := func(arguments int, call func([]vtab.Value) vtab.Value) vtab.Function {
		return vtab.Function{Arguments: arguments, Call: func(values []vtab.Value) (vtab.Value, error) {
			if slices.ContainsFunc(values, func(v vtab.Value) bool { return v.Kind == vtab.Null }) {
				return vtab.Value{}, nil
			}
			return call(values), nil
		}}
	}
	return map[string]vtab.Function{
		"part":     sure(2, func(v []vtab.Value) vtab.Value { return part(spell(v[0]), numberOf(v[1]).Integer()) }),
		"contains": sure(2, contains),
		"decoded":  sure(1, func(v []vtab.Value) vtab.Value { return vtab.OfText(decode.Text(spell(v[0]))) }),
		"_text":    sure(1, func(v []vtab.Value) vtab.Value { return vtab.OfText(spell(v[0])) }),
		"_number":  sure(2, f.number),
		"_compare": sure(3, f.compare),
		"_ids":     sure(2, f.compareIDs),
		"_rank":    sure(2, f.rank),
		"_ranked":  sure(1, ranked),
		"_tidy":    sure(1, tidy),
		"_either":  {Arguments: 3, Call: either},
	}
}

// part returns the nth piece between colons, from 1.
func part(key string, n int64) vtab.Value {
	for piece := range strings.SplitSeq(key, ":") {
		n--
		if n == 0 {
			return vtab.OfText(piece)
		}
	}
	return vtab.Value{}
}

// contains finds a piece in a value, or in what that decodes to. Unlike LIKE, it reads on past a NUL byte.
func contains(v []vtab.Value) vtab.Value {
	value, piece := spell(v[0]), spell(v[1])
	found := strings.Contains(value, piece)
	if !found && utf8.ValidString(piece) { // bytes have no letter case
		piece = strings.ToLower(piece)
		text := decode.Text(value)
		found = strings.Contains(strings.ToLower(text), piece) || inStrings(text, piece) ||
			(text != value && strings.Contains(strings.ToLower(value), piece))
	}
	if found {
		return vtab.OfInteger(1)
	}
	return vtab.OfInteger(0)
}

// inStrings finds a piece, in lower case, in the strings of JSON that has escapes, such as \u00fc for ü.
func inStrings(text, piece string) bool {
	if !strings.Contains(text, `\`) || !validJSON(text) {
		return false
	}
	for at := 0; at < len(text); at++ {
		if text[at] != '"' {
			continue
		}
		end := closingQuote(text, at)
		if inner := unescaped(text[at : end+1]); strings.Contains(strings.ToLower(inner), piece) || inStrings(inner, piece) {
			return true
		}
		at = end
	}
	return false
}

// number is _number(value, conversion).
func (f *functions) number(v []vtab.Value) vtab.Value {
	number := numberOf(v[0])
	if number.Kind == vtab.Null {
		f.strays[v[1].Integer()]++
	}
	return number
}

// compare is _compare(a, b, conversion): -1, 0 or 1 for two numbers of any length or for two
// other texts, and NULL for one of each.
func (f *functions) compare(v []vtab.Value) vtab.Value {
	a, aIsNumber := decimalOf(v[0])
	b, bIsNumber := decimalOf(v[1])
	if aIsNumber != bIsNumber {
		f.strays[v[2].Integer()]++
		return vtab.Value{}
	} else if !aIsNumber {
		return vtab.OfInteger(int64(strings.Compare(v[0].Bytes, v[1].Bytes)))
	}
	first := a.appendKey(f.buffer[:0])
	f.buffer = b.appendKey(first)
	return vtab.OfInteger(int64(bytes.Compare(first, f.buffer[len(first):])))
}

// compareIDs is _ids(a, b): -1, 0 or 1 for two stream ids by their numbers, and for other texts by their bytes.
func (f *functions) compareIDs(v []vtab.Value) vtab.Value {
	a, aIsID := streamID(v[0].Bytes)
	b, bIsID := streamID(v[1].Bytes)
	if aIsID && bIsID {
		return f.compare([]vtab.Value{a, b})
	}
	return vtab.OfInteger(int64(strings.Compare(v[0].Bytes, v[1].Bytes)))
}

// streamID returns a number that sorts as the id does, in which 1-99 comes before 1-809.
func streamID(text string) (vtab.Value, bool) {
	const zeros = "00000000000000000000"
	isDigits := func(s string) bool { return s != "" && len(s) <= len(zeros) && strings.Trim(s, "0123456789") == "" }
	millis, serial, _ := strings.Cut(text, "-")
	if !isDigits(millis) || !isDigits(serial) {
		return vtab.Value{}, false
	}
	return vtab.OfText(millis + "." + zeros[len(serial):] + serial), true
}

// The flags of _rank, and the first byte of what it returns.
const (
	// rankDescending puts numbers above text, so that they come first from that end too.
	rankDescending = 1
	// rankKeepsText adds a number's spelling, for _ranked to take out again.
	rankKeepsText = 2
	// rankIDs puts stream ids among the numbers.
	rankIDs = 4

	lowNumber, anyText, highNumber = 0, 1, 2
)

// rank is _rank(value, flags), which returns bytes to sort by.
func (f *functions) rank(v []vtab.Value) vtab.Value {
	flags, by := v[1].Integer(), v[0]
	if flags&rankIDs != 0 {
		if id, ok := streamID(by.Bytes); ok {
			by = id
		}
	}
	switch d, isNumber := decimalOf(by); {
	case !isNumber:
		f.buffer = append(append(f.buffer[:0], anyText), v[0].Bytes...)
	case flags&rankDescending != 0:
		f.buffer = d.appendKey(append(f.buffer[:0], highNumber))
	default:
		f.buffer = d.appendKey(append(f.buffer[:0], lowNumber))
	}
	if flags&rankKeepsText != 0 && f.buffer[0] != anyText {
		f.buffer = append(f.buffer, spell(v[0])...)
	}
	// SQLite has its copy before the buffer is used again.
	return vtab.Value{Kind: vtab.Blob, Bytes: unsafe.String(&f.buffer[0], len(f.buffer))}
}

// ranked returns the text that a rank was made of.
func ranked(v []vtab.Value) vtab.Value {
	rank, last := v[0].Bytes, 0
	if rank[0] != anyText {
		last = span(rank, 1+decimalHeader, func(c byte) bool { return c != 0 && c != 0xff })
	}
	return vtab.OfText(rank[last+1:])
}

// tidy drops the digits of a sum that come only from adding decimal fractions as binary ones.
func tidy(v []vtab.Value) vtab.Value {
	if v[0].Kind != vtab.Real || math.Abs(v[0].Real()) >= 1e12 {
		return v[0]
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v[0].Real(), 'g', 15, 64), 64)
	return vtab.OfReal(rounded)
}

// either is _either(a, b, name), for a field of a join that does not say whose it is.
func either(v []vtab.Value) (vtab.Value, error) {
	switch {
	case v[0].Kind == vtab.Null:
		return v[1], nil
	case v[1].Kind == vtab.Null || v[0] == v[1]:
		return v[0], nil
	}
	return vtab.Value{}, providers.Errorf(providers.CodeStatement,
		"Both sides of the join have a field %s. Give each source an alias, and put one before the field, as in u.name.", texts.ShortName(v[2].Bytes))
}
