// Package view lays a value out for reading: as text, JSON that folds, an image or hex.
// It never changes the value.
package view

import (
	"fmt"
	"strings"

	"keyplan/internal/texts"
)

// Style is the colour of a span.
type Style uint8

// The styles.
const (
	Plain Style = iota
	Faint
	Name
	String
	Number
	Keyword
	Added
	Removed
)

// Span is a run of text in one style.
type Span struct {
	Text  string
	Style Style
}

// Document is a value as lines of bounded length, so that any size shows at once.
type Document struct {
	// Text is what Copy takes: the decoded value, or the value itself.
	Text string
	// Note says what was decoded or cut. It may be "".
	Note string
	Len  int
	// Line returns one line, escaped for the screen.
	Line func(i int) []Span
	// Member says what a line belongs to. It is nil unless the document is JSON.
	Member func(i int) Member
}

func renderText(value string, width int) *Document {
	text, wasCRLF := WithLF(value)
	document := Lines(text, width)
	document.Text = value
	if wasCRLF {
		document.Note = "Its lines end in CRLF."
	}
	return document
}

// WithLF returns text whose lines all end in CRLF with LF in its place, and true.
// Other text stays as it is, so that a stray CR shows.
func WithLF(text string) (string, bool) {
	if ends := strings.Count(text, "\r\n"); ends == 0 || ends != strings.Count(text, "\n") {
		return text, false
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), true
}

// Lines lays plain text out in lines of at most width columns.
func Lines(text string, width int) *Document {
	return styledLines(text, width, func(string) Style { return Plain })
}

func styledLines(text string, width int, styleOf func(line string) Style) *Document {
	pieces := Wrap(text, width)
	return &Document{Text: text, Len: len(pieces), Line: func(i int) []Span {
		p := pieces[i]
		return []Span{{Text: texts.Escape(text[p.From:p.To]), Style: styleOf(text[p.Line:p.To])}}
	}}
}

func renderHex(value string, width int) *Document {
	perLine := 16
	for perLine > 4 && 10+4*perLine > width {
		perLine /= 2
	}
	return &Document{Text: value, Len: (len(value) + perLine - 1) / perLine, Line: func(i int) []Span {
		chunk := []byte(value[i*perLine : min(len(value), (i+1)*perLine)])
		digits := fmt.Sprintf("% x", chunk)
		for at, b := range chunk {
			if b < ' ' || b > '~' {
				chunk[at] = '.'
			}
		}
		return []Span{{fmt.Sprintf("%07x  ", i*perLine), Faint}, {fmt.Sprintf("%-*s", 3*perLine+1, digits), Plain},
			{string(chunk), String}}
	}}
}
