package view

import (
	"strings"
	"unicode/utf8"

	"keyplan/internal/texts"
)

// Piece is one line of the screen: a part of the text, and where its own line starts.
type Piece struct{ Line, From, To int32 }

// Wrap cuts text at line ends, and wherever a line would pass width columns.
func Wrap(text string, width int) []Piece {
	pieces := make([]Piece, 0, 1+strings.Count(text, "\n")+len(text)/(2*max(1, width)))
	line, from, used := 0, 0, 0
	for at := 0; at < len(text); {
		if text[at] == '\n' {
			pieces = append(pieces, Piece{int32(line), int32(from), int32(at)})
			at++
			line, from, used = at, at, 0
			continue
		}
		size, columns := 1, 1
		if text[at] < ' ' || text[at] >= 0x7f {
			_, size = utf8.DecodeRuneInString(text[at:])
			columns = Columns(texts.Escape(text[at : at+size]))
		}
		if used+columns > width && used > 0 {
			end := at
			// Break after a space if one is near, so that words stay whole.
			if space := strings.LastIndexByte(text[from:at], ' '); space > (at-from)*2/3 {
				end = from + space + 1
			}
			pieces = append(pieces, Piece{int32(line), int32(from), int32(end)})
			from, at, used = end, end, 0
			continue
		}
		at, used = at+size, used+columns
	}
	return append(pieces, Piece{int32(line), int32(from), int32(len(text))})
}

// VisibleStart returns text up to the first character, other than a tab, that is shown as an escape.
func VisibleStart(text string) string {
	at := 0
	for at < len(text) {
		_, size := utf8.DecodeRuneInString(text[at:])
		if text[at] != '\t' && !texts.IsText(text[at:at+size]) {
			break
		}
		at += size
	}
	return text[:at]
}
