package providers

import (
	"context"
	"encoding/json"
	"strconv"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
)

// PageRows is the size of a page where the engine chooses it.
const PageRows = 1000

// Result is one page of what a statement returned.
type Result struct {
	Columns []string
	// Rows each have one cell per column.
	Rows [][]Cell
	// Keyed is true if the first cell of each row is a key's name. A second
	// cell, if there is one, is that key's value.
	Keyed bool
	// Total counts the rows of all pages, where that is known and there is more
	// than one page. It is 0 otherwise.
	Total int64
	// Notes are sentences about the result, such as how many rows changed.
	Notes []string
	// Cursor is a sentence on where an unfinished scan stands, for a script that goes on by itself.
	Cursor string

	// Next fetches the following page, and is nil on the last. A page may be empty
	// although more follow.
	Next func(ctx context.Context) (*Result, error)
	// Release frees what an unfinished result holds. It may be nil, and may be
	// called more than once.
	Release func()
}

// Lone reports whether the whole result is one value.
func (r *Result) Lone() bool {
	return len(r.Rows) == 1 && len(r.Columns) == 1 && !r.Keyed && r.Next == nil
}

// Close releases a result whose further pages will not be read. r may be nil.
func (r *Result) Close() {
	if r != nil && r.Release != nil {
		r.Release()
	}
}

// EachPage calls visit with this page and all that follow, then closes the result.
func (r *Result) EachPage(ctx context.Context, visit func(page *Result) error) error {
	for {
		err := visit(r)
		if err == nil && r.Next != nil {
			var next *Result
			if next, err = r.Next(ctx); err == nil {
				r = next
				continue
			}
		}
		r.Close()
		return err
	}
}

// Cell is one value of a result.
type Cell struct {
	// Text is the exact bytes, or for a number its exact spelling.
	Text string
	// Size is the value's true length if Text is only its start, and 0 otherwise.
	Size int64
	Kind CellKind
}

// CellKind tells how a cell's text is to be read.
type CellKind uint8

// The kinds of cell.
const (
	KindText CellKind = iota
	KindNull
	KindNumber
	// KindBool is "true" or "false".
	KindBool
	// KindJSON is a nested value that the engine wrote as JSON.
	KindJSON
	// KindError is an error among other replies.
	KindError
)

// Null is the absence of a value, which is not the empty text.
var Null = Cell{Kind: KindNull}

// Text returns a cell of bytes.
func Text(s string) Cell { return Cell{Text: s} }

// Int returns a cell of a whole number.
func Int(n int64) Cell { return Cell{Kind: KindNumber, Text: strconv.FormatInt(n, 10)} }

// Partial reports whether the cell holds only the start of its value.
func (c Cell) Partial() bool { return c.Size > int64(len(c.Text)) }

// Cut returns the cell with at most limit bytes. A limit of 0 keeps all.
func (c Cell) Cut(limit int) Cell {
	if limit > 0 && len(c.Text) > limit {
		c.Size = max(c.Size, int64(len(c.Text)))
		c.Text = texts.Head(c.Text, limit)
	}
	return c
}

// AppendJSON appends the cell as a JSON value. Numbers keep their spelling; one
// that JSON has no form for, such as inf, becomes a string.
func (c Cell) AppendJSON(out []byte) []byte {
	switch {
	case c.Kind == KindNull:
		return append(out, "null"...)
	case (c.Kind == KindNumber || c.Kind == KindBool) && gjson.Valid(c.Text) && texts.Printable(c.Text),
		// The standard library is slower, but bounds how deep it goes.
		c.Kind == KindJSON && json.Valid([]byte(c.Text)) && texts.IsText(c.Text):
		return append(out, c.Text...)
	}
	return texts.AppendJSON(out, c.Text)
}

// MarshalJSON implements [json.Marshaler].
func (c Cell) MarshalJSON() ([]byte, error) { return c.AppendJSON(nil), nil }

// Bar is one bar of a chart.
type Bar struct {
	Label, Text string
	Value       float64
}

// Table is a small table, held whole.
type Table struct {
	Title   string
	Columns []string
	Rows    [][]Cell
	// Keyed is true if the first cell of each row is a key's name.
	Keyed bool
}
