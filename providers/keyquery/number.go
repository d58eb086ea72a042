package keyquery

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"keyplan/providers/keyquery/internal/vtab"
)

// decimal is a number as it is spelled, of any length.
type decimal struct {
	negative                  bool
	whole, fraction, exponent string
}

// scanDecimal reads the number that starts s. size is 0 if there is none.
func scanDecimal(s string) (d decimal, size int) {
	sign := func(at int) int {
		if at < len(s) && (s[at] == '-' || s[at] == '+') {
			return at + 1
		}
		return at
	}
	start := sign(0)
	size = span(s, start, isDigit)
	d.negative, d.whole = start > 0 && s[0] == '-', s[start:size]
	if size < len(s) && s[size] == '.' {
		start, size = size+1, span(s, size+1, isDigit)
		d.fraction = s[start:size]
	}
	if d.whole == "" && d.fraction == "" {
		return d, 0
	}
	// With a longer exponent it is beyond every float, and more likely an id in hex.
	const maxExponentDigits = 3
	if size < len(s) && s[size]|0x20 == 'e' {
		digits := sign(size + 1)
		if end := span(s, digits, isDigit); end > digits && end-digits <= maxExponentDigits {
			d.exponent, size = s[size+1:end], end
		}
	}
	return d, size
}

func parseDecimal(s string) (decimal, bool) {
	d, size := scanDecimal(s)
	return d, size > 0 && size == len(s)
}

// decimalHeader is the sign and the magnitude with which a decimal's sort key starts.
const decimalHeader = 5

// appendKey appends bytes that sort as the number does, and are the same for 1.10 and 1.1.
// After its header, a key has digits and then one byte that is 0 or 0xff.
func (d decimal) appendKey(out []byte) []byte {
	whole, fraction := strings.TrimLeft(d.whole, "0"), strings.TrimRight(d.fraction, "0")
	magnitude := len(whole)
	if whole == "" {
		digits := strings.TrimLeft(fraction, "0")
		magnitude, fraction = len(digits)-len(fraction), digits
	}
	if fraction == "" {
		whole = strings.TrimRight(whole, "0")
	}
	if whole == "" && fraction == "" {
		return append(out, 0x80, 0, 0, 0, 0, 0)
	}
	if d.exponent != "" {
		exponent, _ := strconv.Atoi(d.exponent) // it was scanned
		magnitude += exponent
	}
	start := len(out)
	out = binary.BigEndian.AppendUint32(append(out, 0x81), uint32(magnitude+math.MaxInt32))
	out = append(append(append(out, whole...), fraction...), 0)
	for i := start; d.negative && i < len(out); i++ {
		out[i] = ^out[i]
	}
	return out
}

// spell returns a value as text. A float has the fewest digits that tell it from all others.
func spell(v vtab.Value) string {
	switch size := math.Abs(v.Real()); {
	case v.Kind == vtab.Integer:
		return strconv.FormatInt(v.Integer(), 10)
	case v.Kind != vtab.Real:
		return v.Bytes
	case math.IsInf(size, 0):
		return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(v.Real(), 'g', -1, 64), "+"))
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.FormatFloat(v.Real(), 'g', -1, 64)
	}
	return strconv.FormatFloat(v.Real(), 'f', -1, 64)
}

// decimalOf returns the number that a value is or spells.
func decimalOf(v vtab.Value) (decimal, bool) {
	if math.IsInf(v.Real(), 0) {
		return decimal{negative: v.Real() < 0, whole: "1", exponent: "9999"}, true
	}
	return parseDecimal(spell(v))
}

// numberOf returns a value as a number, exactly if it is a whole one of 64 bits, or else NULL.
func numberOf(v vtab.Value) vtab.Value {
	if v.Kind != vtab.Text && v.Kind != vtab.Blob {
		return v
	}
	d, ok := parseDecimal(v.Bytes)
	if !ok {
		return vtab.Value{}
	}
	if len(d.fraction)+len(d.exponent) == 0 {
		if n, err := strconv.ParseInt(v.Bytes, 10, 64); err == nil {
			return vtab.OfInteger(n)
		}
	}
	f, _ := strconv.ParseFloat(v.Bytes, 64) // one out of range is infinite
	return vtab.OfReal(f)
}
