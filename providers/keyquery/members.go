package keyquery

import (
	"strings"

	"github.com/tidwall/gjson"
)

// eachWanted is [eachMember] for a valid document, of which it visits only the wanted members. gjson
// parses every member that it passes, which would be most of the time of a query on a file.
func eachWanted(text string, wanted func(name string) bool, visit func(name string, member gjson.Result)) {
	if !strings.HasPrefix(text, "{") {
		eachMember(gjson.Parse(text), visit)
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
				if name := unescaped(text[nameStart : nameEnd+1]); wanted(name) {
					visit(name, parseMember(strings.TrimSpace(text[valueStart:at])))
				}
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

// parseMember leaves a number as it is spelled.
func parseMember(raw string) gjson.Result {
	if raw != "" && (isDigit(raw[0]) || raw[0] == '-') {
		return gjson.Result{Type: gjson.Number, Raw: raw}
	}
	return gjson.Parse(raw)
}
