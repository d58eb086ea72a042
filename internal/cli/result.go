package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"keyplan/explorer"
	"keyplan/explorer/view"
	"keyplan/providers"
)

// resultEnd is what follows the rows in a result's object.
type resultEnd struct {
	// Complete is false if more pages follow.
	Complete bool                `json:"complete"`
	Notes    []string            `json:"notes"`
	Findings []providers.Finding `json:"findings"`
	Change   string              `json:"change,omitempty"`
	Error    *errorJSON          `json:"error,omitempty"`
}

// printResult streams the first page, or with --all every page. failure is an
// error that came with the rows.
func (c *call) printResult(result *providers.Result, notes []string, failure error) error {
	last := result
	first := *result
	first.Next = nil
	if c.flags.all {
		first = *watched(result, &last)
	}
	err := c.printRows(&first, result.Lone())
	failure = cmp.Or(failure, err)
	end := resultEnd{
		Complete: err == nil && last.Next == nil, Notes: list(slices.Concat(notes, last.Notes)),
		Findings: list(c.findings), Change: c.change, Error: errorOf(failure),
	}
	if last.Cursor != "" {
		end.Notes = append(end.Notes, last.Cursor)
	}
	if !end.Complete && err == nil {
		end.Notes = append(end.Notes, "This is one page, and more may follow. Add --all to read to the end.")
	}
	if c.flags.json {
		members, _ := json.Marshal(end) // cannot fail on this type
		fmt.Fprintf(c.out, "],%s\n", members[1:])
		return failure
	}
	if len(result.Rows) == 0 && len(end.Notes) == 0 && last == result {
		end.Notes = []string{"No rows."}
	}
	if c.out.Flush() == nil {
		for _, note := range end.Notes {
			c.tell(note)
		}
	}
	c.printFindings(c.tell, c.findings, "")
	c.tellChange(c.change)
	return failure
}

// watched returns a result that sets last to each page as it is fetched.
func watched(page *providers.Result, last **providers.Result) *providers.Result {
	*last = page
	if page.Next == nil {
		return page
	}
	wrapped := *page
	wrapped.Next = func(ctx context.Context) (*providers.Result, error) {
		next, err := page.Next(ctx)
		if err != nil {
			return nil, err
		}
		return watched(next, last), nil
	}
	return &wrapped
}

// printRows prints every page. In JSON it leaves the list of rows open.
func (c *call) printRows(result *providers.Result, lone bool) error {
	switch {
	case c.flags.csv:
		_, err := explorer.WriteCSV(c.ctx, c.out, result)
		return err
	case c.flags.json:
		return c.printRowsJSON(result)
	case lone && strings.Contains(result.Rows[0][0].Text, "\n"):
		text, _ := view.WithLF(result.Rows[0][0].Text)
		c.say(strings.TrimSuffix(text, "\n"))
		return nil
	}
	rows := table{call: c, columns: result.Columns}
	return result.EachPage(c.ctx, func(page *providers.Result) error {
		rows.print(page.Rows)
		// Each page shows as it comes, and none is fetched for a reader that has gone.
		return cmp.Or(c.out.Flush(), c.ctx.Err())
	})
}

func (c *call) printRowsJSON(result *providers.Result) error {
	c.printed = true
	fmt.Fprintf(c.out, `{"columns":%s,"rows":[`, explorer.AppendColumns(nil, result.Columns))
	separator := ""
	return result.EachPage(c.ctx, func(page *providers.Result) error {
		for _, row := range page.Rows {
			if _, err := c.out.Write(explorer.AppendRow(append(c.out.AvailableBuffer(), separator...), row)); err != nil {
				return err
			}
			separator = ","
		}
		return c.ctx.Err()
	})
}
