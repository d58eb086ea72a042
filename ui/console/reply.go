package console

import (
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/explorer/view"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/ui/kit"
)

// How much of a reply the transcript shows: lines, and characters of a column. Its table has the rest.
const (
	maxReplyLines     = 100
	maxStatementLines = 8
	maxColumnWidth    = 44
	maxLineBytes      = 400
)

// reply is one statement of the transcript, with what came of it.
type reply struct {
	document *workbench.Document
	// stamp is how long it took, and when it ran.
	stamp string
	lines []line
	// bytes is the text that the document holds.
	bytes int
}

// line is one row of the transcript.
type line struct {
	spans []span
	// link says that a click opens the reply as a table.
	link bool
}

// span is a text that starts at a column.
type span struct {
	column int
	text   string
	ink    fyne.ThemeColorName
}

// indent is the column after the prompt.
const indent = 2

// newReply lays a reply out. Like a terminal, it wraps at the width that there is now.
func newReply(document *workbench.Document, failure error, width int) *reply {
	r := &reply{document: document, stamp: time.Now().Format(time.TimeOnly)}
	if document.Elapsed > 0 {
		r.stamp = explorer.Elapsed(document.Elapsed) + " · " + r.stamp
	}
	const stampWidth = 32
	r.addText(document.Title, kit.Accent, max(width-stampWidth, width/2), maxStatementLines)
	r.lines[0].spans = append(r.lines[0].spans, span{0, "›", kit.Muted})
	if result := r.result(); result != nil {
		r.addResult(result, width)
	}
	if failure != nil {
		r.addText(workbench.Message(failure), kit.Red, width, maxReplyLines)
	}
	r.lines = append(r.lines, line{})
	return r
}

// result is nil where the statement gave none.
func (r *reply) result() *providers.Result {
	if r.document.Grid == nil {
		return nil
	}
	return r.document.Grid.Source
}

func (r *reply) opens() bool { return r.result() != nil && len(r.result().Columns) > 0 }

// addText adds at least one line, and reports whether all of the text had room.
func (r *reply) addText(text string, ink fyne.ThemeColorName, width, most int) (whole bool) {
	head := texts.Head(text, most*width)
	wrapped := view.Lines(strings.ReplaceAll(head, "\r\n", "\n"), width-indent)
	whole = len(head) == len(text) && wrapped.Len <= most
	for row := range max(1, min(wrapped.Len, most)) {
		var shown strings.Builder
		for _, part := range wrapped.Line(row) {
			shown.WriteString(part.Text)
		}
		r.lines = append(r.lines, line{spans: []span{{indent, shown.String(), ink}}})
	}
	if !whole {
		r.lines[len(r.lines)-1].spans[0].text += "…"
	}
	return whole
}

func inkOf(cell providers.Cell) fyne.ThemeColorName {
	switch cell.Kind {
	case providers.KindNull:
		return kit.Muted
	case providers.KindNumber:
		return kit.Blue
	case providers.KindError:
		return kit.Red
	default:
		return kit.Ink
	}
}

func (r *reply) addResult(result *providers.Result, width int) {
	for _, row := range result.Rows {
		for _, cell := range row {
			r.bytes += len(cell.Text) + 32
		}
	}
	switch {
	case len(result.Columns) == 0:
	case result.Lone() && (len(result.Rows[0][0].Text) == 0 || result.Rows[0][0].Kind == providers.KindNull):
		r.addText(explorer.CellText(result.Rows[0][0], 0), kit.Muted, width, 1)
	case result.Lone():
		cell := result.Rows[0][0]
		whole := r.addText(cell.Text, inkOf(cell), width, maxReplyLines/4)
		if !whole || cell.Partial() {
			r.addLink("The start of " + explorer.Size(max(cell.Size, int64(len(cell.Text)))) + ".")
		} else if value := decode.Auto(cell.Text); value.Chain != nil && value.Problem == nil {
			r.addText("As "+value.Chain.String()+": "+value.Plain(), kit.Muted, width, maxStatementLines)
		}
	case len(result.Rows) == 0 && result.Next == nil:
		r.addText("No rows.", kit.Muted, width, 1)
	default:
		r.addTable(r.document.Grid)
		if len(result.Rows) > maxReplyLines {
			r.addLink("These are the first " + explorer.Number(maxReplyLines) + " rows.")
		} else if result.Next != nil {
			r.addLink("More rows may follow.")
		}
	}
	for _, note := range result.Notes {
		r.addText(note, kit.Muted, width, maxStatementLines)
	}
}

func (r *reply) addLink(sentence string) {
	spans := []span{{indent, sentence, kit.Muted}, {indent + len(sentence) + 1, openLabel, kit.Accent}}
	r.lines = append(r.lines, line{spans: spans, link: true})
}

// addTable aligns the columns. The last is cut only by the window's edge.
func (r *reply) addTable(grid *explorer.Grid) {
	table, left := make([]line, 1+min(grid.Len(), maxReplyLines)), indent
	for column, name := range grid.Columns {
		width := 0
		for row := range table {
			text, ink := texts.Escape(texts.Shorten(name, maxLineBytes)), kit.Muted
			if row > 0 {
				cell := grid.Cell(row-1, column)
				text, ink = explorer.CellText(cell, maxLineBytes), inkOf(cell)
			}
			if column < len(grid.Columns)-1 {
				text = view.FitMiddle(text, maxColumnWidth)
			}
			table[row].spans, width = append(table[row].spans, span{left, text, ink}), max(width, view.Columns(text))
		}
		left += width + 2
	}
	r.lines = append(r.lines, table...)
}

// text is the reply as it is copied: a value as it is, and rows with tabs between their cells.
func (r *reply) text() string {
	var rows []string
	for _, row := range r.result().Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cell.Text
		}
		rows = append(rows, strings.Join(cells, "\t"))
	}
	return strings.Join(rows, "\n")
}

// detach returns the document for its new owner to page and close, and keeps the rows that are loaded.
func (r *reply) detach(conn *workbench.Connection) *workbench.Document {
	document, kept := r.document, *r.result()
	if kept.Next != nil {
		kept.Rows, kept.Next, kept.Release, kept.Total = slices.Clip(kept.Rows), nil, nil, 0
		kept.Notes = append(slices.Clip(kept.Notes), "Only these rows were kept. Run it again to get the rest.")
		r.document = conn.RowsDocument(document.Title, &kept)
	}
	return document
}
