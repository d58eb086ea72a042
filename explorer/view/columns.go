package view

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

func columnsOf(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	if unicode.Is(unicode.Mn, r) {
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
		if used += columnsOf(r); used > columns {
			return text[:cut] + "…"
		}
	}
	return text
}
