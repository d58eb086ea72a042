package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"keyplan/explorer"
	"keyplan/explorer/view"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
)

// say prints a result for people.
func (c *call) say(text string) { fmt.Fprintln(c.out, texts.EscapeLines(text)) }

// tell prints a remark on standard error, after what was said so far.
func (c *call) tell(text string) {
	_ = c.out.Flush() // the last flush reports any error
	fmt.Fprintln(c.Stderr, texts.EscapeLines(text))
}

// printJSON prints the command's one object.
func printJSON[T any](c *call, object T) error {
	c.printed = true
	encoder := json.NewEncoder(c.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(object)
}

// report prints an object with --json, and else a sentence.
func report[T any](c *call, object T, sentence string) error {
	if c.flags.json {
		return printJSON(c, object)
	}
	c.say(sentence)
	return nil
}

// list returns a slice that prints as [] where it is empty.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

type errorJSON struct {
	Code    providers.Code `json:"code"`
	Message string         `json:"message"`
}

func errorOf(err error) *errorJSON {
	if err == nil {
		return nil
	}
	return &errorJSON{Code: providers.CodeOf(err), Message: workbench.Message(err)}
}

func (c *call) printError(err error) {
	if !c.flags.json {
		c.tell("keyplan: " + workbench.Message(err))
		c.printFindings(c.tell, c.findings, workbench.Message(err))
		return
	}
	if !c.printed {
		_ = printJSON(c, struct {
			Error    *errorJSON          `json:"error"`
			Findings []providers.Finding `json:"findings,omitempty"`
		}{errorOf(err), c.findings})
		_ = c.out.Flush() // there is nowhere left to report a failure
	}
}

// printFindings leaves out a message that was already said.
func (c *call) printFindings(print func(string), findings []providers.Finding, said string) {
	for _, finding := range findings {
		if !strings.Contains(said, finding.Message) {
			print(fmt.Sprintf("%s: %s", finding.Code, finding.Message))
		}
		if finding.Fix != "" {
			print("  try: " + finding.Fix)
		}
	}
}

// maxPadding keeps one long cell from pushing every other row's columns far apart.
const maxPadding = 48

// table prints rows in columns, as wide as its first rows need. No cell is cut.
type table struct {
	*call
	columns []string
	widths  []int
}

func (t *table) print(rows [][]providers.Cell) {
	if t.widths == nil && len(rows) > 0 {
		header := make([]providers.Cell, len(t.columns))
		t.widths = make([]int, len(t.columns))
		for i, name := range t.columns {
			header[i] = providers.Text(name)
			t.widths[i] = view.Columns(name)
			for _, row := range rows {
				t.widths[i] = max(t.widths[i], min(maxPadding, view.Columns(explorer.CellText(row[i], maxPadding))))
			}
		}
		if len(header) > 1 {
			t.line(header)
		}
	}
	for _, row := range rows {
		t.line(row)
	}
}

func (t *table) line(row []providers.Cell) {
	for i, cell := range row {
		text := explorer.CellText(cell, math.MaxInt)
		_, _ = t.out.WriteString(text) // the last flush reports any error
		if i < len(row)-1 {
			_, _ = t.out.WriteString(strings.Repeat(" ", 2+max(0, t.widths[i]-view.Columns(text))))
		}
	}
	_ = t.out.WriteByte('\n')
}

func (c *call) printTable(columns []string, rows [][]providers.Cell) {
	(&table{call: c, columns: columns}).print(rows)
}

type tableJSON struct {
	Title   string             `json:"title,omitempty"`
	Columns []string           `json:"columns"`
	Rows    [][]providers.Cell `json:"rows"`
}

// printTables prints small tables and notes, in either form.
func (c *call) printTables(tables []providers.Table, notes []string) error {
	object := struct {
		Tables []tableJSON `json:"tables"`
		Notes  []string    `json:"notes"`
	}{[]tableJSON{}, list(notes)}
	for _, table := range tables {
		object.Tables = append(object.Tables, tableJSON{table.Title, table.Columns, list(table.Rows)})
	}
	if c.flags.json {
		return printJSON(c, object)
	}
	for i, table := range tables {
		if i > 0 {
			c.say("")
		}
		if table.Title != "" {
			c.say(table.Title)
		}
		c.printTable(table.Columns, table.Rows)
	}
	for _, note := range notes {
		c.say(note)
	}
	return nil
}

// textRow returns a row of texts, with a dash for an empty one.
func textRow(cells ...string) []providers.Cell {
	row := make([]providers.Cell, len(cells))
	for i, text := range cells {
		row[i] = providers.Text(cmp.Or(text, "-"))
	}
	return row
}
