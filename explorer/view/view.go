// Package view lays a value out for reading: as text, coloured JSON or hex, after
// undoing gzip, zstd or MessagePack if asked. It never changes the value.
package view

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"keyplan/internal/texts"
)

// Format is a way to show a value. Its text is its name in the window.
type Format string

// The formats.
const (
	Text        Format = "Text"
	JSON        Format = "JSON"
	Hex         Format = "Hex"
	Gzip        Format = "gzip"
	Zstd        Format = "zstd"
	MessagePack Format = "MessagePack"
)

// Formats are offered in this order.
var Formats = []Format{Text, JSON, Hex, Gzip, Zstd, MessagePack}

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
}

// Detect picks the format that suits a value.
func Detect(value string) Format {
	trimmed := strings.TrimLeft(value, " \t\r\n")
	switch {
	case strings.HasPrefix(value, "\x1f\x8b"):
		return Gzip
	case strings.HasPrefix(value, "\x28\xb5\x2f\xfd"):
		return Zstd
	case trimmed != "" && (trimmed[0] == '{' || trimmed[0] == '[') && json.Valid([]byte(value)):
		return JSON
	case utf8.ValidString(value) && !strings.Contains(value, "\x00"):
		return Text
	case looksPacked(value):
		return MessagePack
	}
	return Hex
}

// Render lays a value out in lines of at most width columns.
func Render(value string, format Format, width int) (*Document, error) {
	switch format {
	case JSON:
		return renderJSON(value, width)
	case Hex:
		return renderHex(value, width), nil
	case Gzip, Zstd:
		return renderCompressed(value, format, width)
	case MessagePack:
		return renderPacked(value, width)
	}
	text, wasCRLF := WithLF(value)
	document := Lines(text, width)
	document.Text = value
	if wasCRLF {
		document.Note = "Its lines end in CRLF."
	}
	return document, nil
}

// WithLF returns text whose lines all end in CRLF with LF in its place, and true.
// Other text stays as it is, so that a stray CR shows.
func WithLF(text string) (string, bool) {
	if ends := strings.Count(text, "\r\n"); ends == 0 || ends != strings.Count(text, "\n") {
		return text, false
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), true
}

// Auto is [Render] in the format that suits the value, or else as plain text.
func Auto(value string, width int) *Document { return Forgiving(value, Detect(value), width) }

// Forgiving is [Render] that shows plain text, with a note on why, where the format does not fit.
func Forgiving(value string, format Format, width int) *Document {
	document, err := Render(value, format, width)
	if err != nil {
		document = Lines(value, width)
		document.Note = "Shown as text, as " + err.Error() + "."
	}
	return document
}

// Lines is [Render] as plain text, which cannot fail.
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

// maxJSONDepth bounds nesting, as indentation grows with its square.
const maxJSONDepth = 64

// Indent lays JSON out on lines. It keeps every digit, escape and the order of members.
func Indent(value string) (string, error) {
	depth := 0
	for token := range jsonTokens(value) {
		depth += strings.Count("[{", token) - strings.Count("]}", token)
		if depth > maxJSONDepth {
			return "", fmt.Errorf("it is nested deeper than %d levels", maxJSONDepth)
		}
	}
	var out bytes.Buffer
	err := json.Indent(&out, []byte(strings.TrimSpace(value)), "", "  ")
	return out.String(), err
}

// Spaced puts a space after each comma and colon of compact JSON, as Python and PostgreSQL write it.
func Spaced(compact string) string {
	var out strings.Builder
	for token := range jsonTokens(compact) {
		out.WriteString(token)
		if token == "," || token == ":" {
			out.WriteByte(' ')
		}
	}
	return out.String()
}

// jsonTokens yields strings, runs of letters and digits, and all else byte by byte.
func jsonTokens(text string) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for text != "" {
			end := 1
			if text[0] == '"' {
				for end < len(text) && text[end] != '"' {
					end += 1 + strings.Count(text[end:end+1], `\`)
				}
				end = min(end+1, len(text))
			} else if stop := strings.IndexAny(text, "{}[],: \n\""); stop != 0 {
				end = len(text)
				if stop > 0 {
					end = stop
				}
			}
			if !yield(text[:end]) {
				return
			}
			text = text[end:]
		}
	}
}

func renderJSON(value string, width int) (*Document, error) {
	text, err := Indent(value)
	if err != nil {
		return nil, fmt.Errorf("this cannot be shown as JSON: %w", err)
	}
	styles := make([]Style, 0, len(text))
	for token := range jsonTokens(text) {
		style := Number
		switch rest := text[len(styles)+len(token):]; {
		case token[0] == '"' && strings.HasPrefix(rest, ":"):
			style = Name
		case token[0] == '"':
			style = String
		case strings.Contains("{}[],: \n", token):
			style = Faint
		case token[0] >= 'a':
			style = Keyword
		}
		for range len(token) {
			styles = append(styles, style)
		}
	}
	pieces := Wrap(text, width)
	return &Document{Text: value, Len: len(pieces), Line: func(i int) (spans []Span) {
		for from, to := int(pieces[i].From), int(pieces[i].To); from < to; {
			end := from + 1
			for end < to && styles[end] == styles[from] {
				end++
			}
			spans = append(spans, Span{Text: texts.Escape(text[from:end]), Style: styles[from]})
			from = end
		}
		return spans
	}}, nil
}

// Diff shows what changed between two values, line by line; JSON is indented first.
func Diff(before, after string, width int) *Document {
	lines := func(value string) string {
		if Detect(value) == JSON {
			if indented, err := Indent(value); err == nil {
				value = indented
			}
		}
		if value == "" {
			return ""
		}
		return value + "\n"
	}
	var body []string
	for i, line := range strings.Split(strings.TrimSuffix(udiff.Unified("before", "after", lines(before), lines(after)),
		"\n"), "\n") {
		if i > 2 { // past the names and the first hunk's position
			body = append(body, line)
		}
	}
	if len(body) == 0 {
		body = []string{"@ The content is the same."}
	}
	return styledLines(strings.Join(body, "\n"), width, func(line string) Style {
		return map[string]Style{"+": Added, "-": Removed, "@": Faint}[line[:min(1, len(line))]]
	})
}
