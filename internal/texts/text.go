// Package texts makes any bytes fit to show, to put in a command, or to write as JSON.
package texts

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"
)

// typographic are the spaces and the invisible characters that ordinary writing
// uses. Bidi embeddings, overrides and isolates are not among them.
var typographic = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x00a0, Hi: 0x00ad, Stride: 13}, // no-break space, soft hyphen
		{Lo: 0x034f, Hi: 0x034f, Stride: 1},  // grapheme joiner
		{Lo: 0x061c, Hi: 0x061c, Stride: 1},  // Arabic letter mark
		{Lo: 0x180e, Hi: 0x180e, Stride: 1},  // Mongolian vowel separator
		{Lo: 0x200b, Hi: 0x200f, Stride: 1},  // zero-width space, non-joiner, joiner, direction marks
		{Lo: 0x2060, Hi: 0x2060, Stride: 1},  // word joiner
	},
	R32:         []unicode.Range32{{Lo: 0xe0020, Hi: 0xe007f, Stride: 1}}, // the tags that spell a flag
	LatinOffset: 1,
}

// isPrintable reports whether a rune can be seen, and told from a plain space.
func isPrintable(r rune) bool {
	return unicode.IsPrint(r) && !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

func isText(r rune) bool {
	return isPrintable(r) ||
		unicode.In(r, typographic, unicode.Zs, unicode.Variation_Selector, unicode.Prepended_Concatenation_Mark)
}

// Printable reports whether every character of s can be seen, as those of a name must.
func Printable(s string) bool { return consistsOf(s, isPrintable) }

// IsText reports whether [Escape] leaves s as it is. Unlike [Printable], it accepts
// no-break spaces and the joiners of scripts and emoji.
func IsText(s string) bool { return consistsOf(s, isText) }

func consistsOf(s string, accepts func(rune) bool) bool {
	for i := plainLength(s); i < len(s); i += plainLength(s[i:]) {
		r, size := utf8.DecodeRuneInString(s[i:])
		if malformed(r, size) || !accepts(r) {
			return false
		}
		i += size
	}
	return true
}

func malformed(r rune, size int) bool { return r == utf8.RuneError && size == 1 }

// plainLength returns how many bytes at the start of s are printable ASCII, other
// than the double quote and the backslash.
func plainLength(s string) (i int) {
	// Eight bytes at a time: one that is not plain sets the high bit of some term.
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(s); i += 8 {
		word := binary.LittleEndian.Uint64([]byte(s[i : i+8]))
		outside := word | (word + ones) | (word - ' '*ones)
		special := ((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones)
		if found := (outside | special) & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(s) && s[i] >= ' ' && s[i] < 0x7f && s[i] != '"' && s[i] != '\\' {
		i++
	}
	return i
}

// Escape returns s fit for one line of a screen or terminal. It is for reading
// only, as a backslash stays single and a joiner unseen; use [Name] where two texts must
// look different.
func Escape(s string) string {
	if IsText(s) {
		return s
	}
	return string(appendEscaped(make([]byte, 0, 2*len(s)), s, false))
}

// EscapeLines is [Escape] for text whose line ends should stay.
func EscapeLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Escape(line)
	}
	return strings.Join(lines, "\n")
}

// Name returns a key or other name as it is shown: plain if that is unmistakable,
// else in double quotes as it would be typed. Different names never look alike
// through spaces, invisible characters or bytes that are not text.
func Name(s string) string {
	if s != "" && s[0] != '"' && s[0] != ' ' && s[len(s)-1] != ' ' && Printable(s) {
		return s
	}
	return DoubleQuote(s)
}

// ShortName is [Name] for a sentence, where a long name is cut.
func ShortName(s string) string { return Name(Shorten(s, 120)) }

// Quote returns s as one word of a key-value command, in the plainest form that
// reads back as the same bytes.
func Quote(s string) string {
	switch {
	case s == "" || !Printable(s):
		return DoubleQuote(s)
	case !strings.ContainsAny(s, ` "'“”‘’`) && s[0] != '#' && !strings.HasSuffix(s, ";") && s != "&&":
		return s
	case strings.Contains(s, `"`) && !strings.Contains(s, "'") && !strings.HasSuffix(s, `\`):
		return "'" + s + "'"
	}
	return DoubleQuote(s)
}

// QuoteAll returns a command line of the given words.
func QuoteAll(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}

// DoubleQuote returns s in double quotes, with escapes for all that is not plain text.
func DoubleQuote(s string) string {
	return string(append(appendEscaped([]byte{'"'}, s, true), '"'))
}

// appendEscaped uses redis-cli's escapes. Only quoted text needs them for the
// quote, the backslash and what is text but cannot be seen.
func appendEscaped(out []byte, s string, quoted bool) []byte {
	const digits = "0123456789abcdef"
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		switch {
		case r == '\n' || r == '\r' || r == '\t':
			out = append(out, '\\', "tn..r"[r-'\t'])
		case malformed(r, size) || !isText(r) || (quoted && !isPrintable(r)):
			for _, b := range []byte(s[i : i+size]) {
				out = append(out, '\\', 'x', digits[b>>4], digits[b&15])
			}
		case quoted && (r == '"' || r == '\\'):
			out = append(out, '\\', s[i])
		default:
			out = append(out, s[i:i+size]...)
		}
		i += size
	}
	return out
}

// Head returns at most the first limit bytes of s, without splitting a character.
func Head(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for end := limit; end >= 0 && end > limit-utf8.UTFMax; end-- {
		if utf8.RuneStart(s[end]) {
			return s[:end]
		}
	}
	return s[:limit]
}

// Shorten returns s, or its first limit bytes and an ellipsis.
func Shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return Head(s, limit) + "…"
}

// Bytes is any bytes in JSON: a string if they are UTF-8, else {"base64": "..."}.
type Bytes string

// MarshalJSON implements [json.Marshaler].
func (b Bytes) MarshalJSON() ([]byte, error) { return AppendJSON(nil, string(b)), nil }

// UnmarshalJSON implements [json.Unmarshaler].
func (b *Bytes) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		return json.Unmarshal(data, (*string)(b))
	}
	var encoded struct {
		Base64 *[]byte `json:"base64"`
	}
	if json.Unmarshal(data, &encoded) != nil || encoded.Base64 == nil {
		return errors.New(`expected a string or {"base64": "..."}`)
	}
	*b = Bytes(*encoded.Base64)
	return nil
}

// AppendJSON appends s as [Bytes] is written. Control characters, those that a
// terminal obeys included, are escaped; nothing else is.
func AppendJSON(out []byte, s string) []byte {
	if !utf8.ValidString(s) {
		out = base64.StdEncoding.AppendEncode(append(out, `{"base64":"`...), []byte(s))
		return append(out, `"}`...)
	}
	out = append(out, '"')
	plain := 0
	for i := plainLength(s); i < len(s); i += 1 + plainLength(s[i+1:]) {
		c := s[i]
		if c >= utf8.RuneSelf && (c != 0xc2 || s[i+1] >= 0xa0) {
			continue
		}
		out = append(out, s[plain:i]...)
		if c == 0xc2 {
			i++
			c = s[i]
		}
		if c == '"' || c == '\\' {
			out = append(out, '\\', c)
		} else if short := strings.IndexByte("\n\r\t", c); short >= 0 {
			out = append(out, '\\', "nrt"[short])
		} else {
			out = fmt.Appendf(out, `\u%04x`, c)
		}
		plain = i + 1
	}
	return append(append(out, s[plain:]...), '"')
}
