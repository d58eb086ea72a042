package view

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

func columnsOf(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Columns is the width of printable text in a fixed-width font.
func Columns(text string) (columns int) {
	for _, r := range text {
		columns += columnsOf(r)
	}
	return columns
}

// Fit returns text, or as much of it as fits in the columns with an ellipsis.
func Fit(text string, columns int) string {
	used, cut := 0, 0
	for at, r := range text {
		if used < columns {
			cut = at
		}
		used += columnsOf(r)
		if used > columns {
			return text[:cut] + "…"
		}
	}
	return text
}

// FitMiddle is [Fit] for names, which often differ only at their ends. It cuts the middle out.
func FitMiddle(text string, columns int) string {
	if Columns(text) <= columns {
		return text
	}
	end, used := len(text), 0
	for end > 0 {
		r, size := utf8.DecodeLastRuneInString(text[:end])
		if used+columnsOf(r) > (columns-1)/2 {
			break
		}
		end, used = end-size, used+columnsOf(r)
	}
	// Accents whose letter was cut would land on the ellipsis.
	return Fit(text, columns-used) + strings.TrimLeftFunc(text[end:], func(r rune) bool { return columnsOf(r) == 0 })
}
