package keyquery

import (
	"strings"

	"github.com/tidwall/gjson"

	"keyplan/providers/keyquery/internal/vtab"
)

// eachRawMember is [eachMember] for a valid document, which gives each member as it is spelled. gjson
// parses every member that it passes, which would be most of the time of a query on a file.
func eachRawMember(text string, visit func(name, raw string)) {
	if !strings.HasPrefix(text, "{") {
		eachMember(gjson.Parse(text), func(name string, member gjson.Result) { visit(name, member.Raw) })
		return
	}
	// A member's name is the last string before its colon, and its value ends at the next comma.
	var nameStart, nameEnd, valueStart, depth int
	for at := 0; at < len(text); at++ {
		switch c := text[at]; c {
		case '"':
			start := at
			at = closingQuote(text, at)
			if valueStart == 0 {
				nameStart, nameEnd = start, at
			}
		case '{', '[':
			depth++
		case ':':
			if depth == 1 {
				valueStart = at + 1
			}
		case ',', '}', ']':
			if depth == 1 && valueStart > 0 {
				visit(unescaped(text[nameStart:nameEnd+1]), text[valueStart:at])
				valueStart = 0
			}
			if c != ',' {
				depth--
			}
		}
	}
}

func closingQuote(text string, open int) int {
	at := open + 1
	for ; at < len(text) && text[at] != '"'; at++ {
		if text[at] == '\\' {
			at++
		}
	}
	return min(at, len(text)-1)
}

func unescaped(quoted string) string {
	if strings.IndexByte(quoted, '\\') >= 0 {
		return gjson.Parse(quoted).Str
	}
	return quoted[1 : len(quoted)-1]
}

// cellOf returns a string's text, and anything else but null as it is spelled.
func cellOf(raw string) vtab.Value {
	switch raw = strings.TrimSpace(raw); {
	case raw == "null":
		return vtab.Value{}
	case raw[0] == '"':
		return vtab.OfText(unescaped(raw))
	}
	return vtab.OfText(raw)
}
