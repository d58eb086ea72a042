package explorer

import (
	"cmp"
	"strings"
)

// CompareNames orders names as people do: 2 before 10, and letters whatever their case.
// Only equal names compare as equal.
func CompareNames(a, b string) int {
	for i, j := 0, 0; ; {
		if i == len(a) || j == len(b) {
			return cmp.Or(cmp.Compare(len(a)-i, len(b)-j), strings.Compare(a, b))
		}
		order := cmp.Compare(lower(a[i]), lower(b[j]))
		if isDigit(a[i]) && isDigit(b[j]) {
			var first, second string
			first, i = numberAt(a, i)
			second, j = numberAt(b, j)
			order = cmp.Or(cmp.Compare(len(first), len(second)), strings.Compare(first, second))
		} else {
			i, j = i+1, j+1
		}
		if order != 0 {
			return order
		}
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

// numberAt returns the digits from a position on, without leading zeros, and where they end.
func numberAt(text string, from int) (digits string, end int) {
	for from < len(text) && text[from] == '0' {
		from++
	}
	for end = from; end < len(text) && isDigit(text[end]); {
		end++
	}
	return text[from:end], end
}
