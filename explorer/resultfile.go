package explorer

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"io"
	"strings"
	"unicode"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// eachWholeRow visits the rows of every page, and refuses a cell that was cut.
func eachWholeRow(
	ctx context.Context, result *providers.Result, visit func([]providers.Cell) error,
) (rows int64, err error) {
	err = result.EachPage(ctx, func(page *providers.Result) error {
		for _, row := range page.Rows {
			for _, cell := range row {
				if cell.Partial() {
					return providers.Errorf(providers.CodeTooLarge,
						"A value of %s is only previewed here. Export the key to save all of it.", Size(cell.Size))
				}
			}
			if err := visit(row); err != nil {
				return err
			}
			rows++
		}
		return ctx.Err()
	})
	return rows, err
}

// WriteJSON writes all pages of a result as one object with columns and rows.
func WriteJSON(ctx context.Context, w io.Writer, result *providers.Result) (int64, error) {
	pending := append(AppendColumns([]byte(`{"columns":`), result.Columns), `,"rows":[`...)
	separator := "\n"
	rows, err := eachWholeRow(ctx, result, func(row []providers.Cell) error {
		_, err := w.Write(AppendRow(append(pending, separator...), row))
		pending, separator = pending[:0], ",\n"
		return err
	})
	if err == nil {
		_, err = w.Write(append(pending, "\n]}\n"...))
	}
	return rows, err
}

// AppendColumns appends column names as a JSON list.
func AppendColumns(out []byte, columns []string) []byte {
	cells := make([]providers.Cell, len(columns))
	for i, name := range columns {
		cells[i] = providers.Text(name)
	}
	return AppendRow(out, cells)
}

// AppendRow appends a row as a JSON list.
func AppendRow(out []byte, row []providers.Cell) []byte {
	out = append(out, '[')
	for i, cell := range row {
		if i > 0 {
			out = append(out, ',')
		}
		out = cell.AppendJSON(out)
	}
	return append(out, ']')
}

// WriteCSV writes all pages of a result for a spreadsheet. Unlike JSON it is not
// exact: null becomes an empty field, and some text is changed so that it stays text.
func WriteCSV(ctx context.Context, w io.Writer, result *providers.Result) (int64, error) {
	out := csv.NewWriter(w)
	record := make([]string, len(result.Columns))
	for i, name := range result.Columns {
		record[i] = spreadsheetText(name)
	}
	if err := out.Write(record); err != nil {
		return 0, err
	}
	rows, err := eachWholeRow(ctx, result, func(row []providers.Cell) error {
		for i, cell := range row {
			record[i] = spreadsheetText(cell.Text)
		}
		return out.Write(record)
	})
	out.Flush()
	if err == nil {
		err = out.Error()
	}
	return rows, err
}

// spreadsheetText escapes what is not text, and puts an apostrophe before what a
// spreadsheet would take for a formula.
func spreadsheetText(text string) string {
	text = texts.EscapeLines(text)
	start := strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
	if start != "" && strings.IndexByte("=+-@", start[0]) >= 0 && !json.Valid([]byte(text)) {
		return "'" + text
	}
	return text
}
