package view

import (
	"strings"

	"github.com/dustin/go-humanize/english"

	"keyplan/internal/texts"
)

// Folds holds the members whose content is hidden, by [Member.Fold].
type Folds map[int]bool

// treeRow is a line of the screen: all of a line of JSON, or a part of one that wraps.
type treeRow struct {
	line     int32
	from, to int32
	// spans is nil for a line that fits, and shared by the rows of one that wraps.
	spans *[]Span
}

func layOutTree(lines []jsonLine, width int, folds Folds) *Document {
	indent := func(line *jsonLine) int { return min(2*int(line.depth), width/2) }
	rows := make([]treeRow, 0, len(lines))
	var buffer []Span
	for i := 0; i < len(lines); i++ {
		line, room := &lines[i], width-indent(&lines[i])
		folded := line.opens() && folds[i]
		buffer = appendSpans(buffer[:0], lines, i, folded)
		if fits(buffer, room) {
			rows = append(rows, treeRow{line: int32(i)})
		} else {
			spans := append([]Span(nil), buffer...)
			for _, piece := range Wrap(joinSpans(spans), room) {
				rows = append(rows, treeRow{int32(i), piece.From, piece.To, &spans})
			}
		}
		if folded {
			i = int(line.end)
		}
	}
	return &Document{Len: len(rows), Line: func(i int) []Span {
		row := rows[i]
		spans := []Span{{Text: strings.Repeat(" ", indent(&lines[row.line]))}}
		if row.spans == nil {
			spans = appendSpans(spans, lines, int(row.line), folds[int(row.line)])
		} else {
			spans = append(spans, sliceSpans(*row.spans, int(row.from), int(row.to))...)
		}
		for i := range spans {
			spans[i].Text = texts.Escape(spans[i].Text)
		}
		return spans
	}, Member: func(i int) Member {
		at := rows[i].line
		opens := lines[at].opens() && rows[i].from == 0
		if lines[at].closes {
			at = lines[at].parent
		}
		return Member{Fold: int(at), Opens: opens, lines: lines}
	}}
}

func fits(spans []Span, room int) bool {
	for _, span := range spans {
		switch {
		case len(span.Text) > 4*room:
			return false
		case strings.ContainsFunc(span.Text, func(r rune) bool { return r < ' ' || r > '~' || r == '\\' }):
			room -= Columns(texts.Escape(span.Text))
		default:
			room -= len(span.Text)
		}
	}
	return room >= 0
}

func appendSpans(spans []Span, lines []jsonLine, at int, folded bool) []Span {
	line := &lines[at]
	if line.name != "" {
		spans = append(spans, Span{withLetters(line.name), Name}, Span{": ", Faint})
	}
	value, comma, remark := Span{line.raw, Faint}, line.comma, line.from
	switch first := line.raw[0]; {
	case line.opens() && folded:
		value.Text, comma = line.raw[:1]+"…"+lines[line.end].raw, lines[line.end].comma
		noun := map[byte]string{'{': "member", '[': "element"}[first]
		remark = strings.TrimSuffix(english.Plural(int(line.size), noun, "")+", "+remark, ", ")
	case line.opens():
		value.Text = line.raw[:1]
	case first == '"':
		value, remark = Span{withLetters(line.raw), String}, TimeOf(line.raw[1:len(line.raw)-1])
	case first == 't' || first == 'f' || first == 'n':
		value.Style = Keyword
	case first <= '9':
		value.Style, remark = Number, TimeOf(line.raw)
	}
	spans = append(spans, value)
	if comma {
		spans = append(spans, Span{",", Faint})
	}
	if remark != "" {
		spans = append(spans, Span{"  " + remark, Faint})
	}
	return spans
}

func joinSpans(spans []Span) string {
	var text strings.Builder
	for _, span := range spans {
		text.WriteString(span.Text)
	}
	return text.String()
}

// sliceSpans returns the spans between two offsets of their joined text.
func sliceSpans(spans []Span, from, to int) (part []Span) {
	for _, span := range spans {
		size := len(span.Text)
		if start, end := max(from, 0), min(to, size); start < end {
			part = append(part, Span{span.Text[start:end], span.Style})
		}
		from, to = from-size, to-size
	}
	return part
}
