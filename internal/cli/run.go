package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"keyplan/explorer"
	"keyplan/explorer/view"
	"keyplan/internal/workbench"
	"keyplan/providers"
)

// buffer returns the second argument, or standard input for "-".
func (c *call) buffer() (string, error) {
	if c.args[1] != "-" {
		return c.args[1], nil
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(c.Stdin, unicode.BOMOverride(transform.Nop)), providers.MaxBufferBytes+1))
	return string(text), err
}

type checkJSON struct {
	Parsed   bool                `json:"parsed"`
	ReadOnly bool                `json:"read_only"`
	Asks     bool                `json:"asks"`
	Refused  bool                `json:"refused,omitempty"`
	Reasons  []string            `json:"reasons"`
	Findings []providers.Finding `json:"findings"`
	Affects  affectsJSON         `json:"affects"`
	// More counts the statements after this one, which Run would leave.
	More int `json:"more,omitempty"`
}

type affectsJSON struct {
	// Keys is null where the effect is not known.
	Keys   *int64            `json:"keys"`
	Sample []providers.Bytes `json:"sample,omitempty"`
}

func check(c *call, connection *workbench.Connection) error {
	buffer, err := c.buffer()
	if err != nil {
		return err
	}
	if _, err := connection.Read(c.ctx); err != nil {
		c.tell("keyplan: names were not checked. " + workbench.Message(err))
	}
	verdict, impact, err := connection.Check(c.ctx, buffer)
	if err != nil {
		return err
	}
	object := checkJSON{
		Parsed: verdict.Statement.Problem == nil, ReadOnly: verdict.Statement.ReadOnly, Asks: verdict.Stops(), Refused: verdict.Refused,
		Reasons: []string{}, Findings: list(verdict.Findings), Affects: affectsJSON{Keys: known(0)}, More: verdict.Rest,
	}
	if impact != nil {
		object.Affects.Keys = known(impact.Affected)
		for _, change := range impact.Changes {
			object.Affects.Sample = append(object.Affects.Sample, providers.Bytes(change.Name))
		}
	} else if object.Parsed && !object.ReadOnly {
		object.Affects.Keys = nil
	}
	sentence := "A write that loses nothing: it runs without asking."
	switch {
	case !object.Parsed:
		sentence = "This is not one statement, so the gate stops it."
	case verdict.Refused:
		sentence = "This connection is read-only, so the gate refuses it."
	case verdict.Question != nil:
		object.Reasons, sentence = list(verdict.Question.Reasons), "The gate asks first. "+describe(verdict.Question)
	case object.ReadOnly:
		sentence = "A read: it runs without asking."
	}
	if err := report(c, object, sentence); err != nil || c.flags.json {
		return err
	}
	c.printFindings(c.say, verdict.Findings, "")
	return nil
}

func run(c *call, connection *workbench.Connection) error {
	if c.flags.csv && c.flags.json {
		return usageError("Choose --csv or --json, not both.")
	}
	buffer, err := c.buffer()
	if err != nil {
		return err
	}
	request := workbench.RunRequest{Lane: workbench.Console, Backup: c.flags.backup, Ask: c.ask}
	notes := connection.Status(workbench.Shared).Notices
	if c.flags.batch {
		batch, err := connection.RunAll(c.ctx, buffer, request, nil)
		if len(batch.Report.Rows) == 0 {
			return err
		}
		if err == nil {
			notes = []string{batch.Summary()}
		}
		return c.printResult(batch.Report, notes, err)
	}
	outcome, err := connection.Run(c.ctx, buffer, request)
	c.findings = outcome.Findings
	if providers.CodeOf(err) == workbench.CodeUnparsed && outcome.Rest > 0 && outcome.Findings[0].Code == providers.NotOneCommand {
		return providers.Errorf(workbench.CodeUnparsed, "%s Run All is --batch here.", workbench.Message(err))
	} else if err != nil {
		return err
	}
	if !outcome.Statement.ReadOnly {
		notes = nil // they were true before the write
	}
	if outcome.Rest > 0 {
		notes = append(notes, outcome.Remainder()+" Add --batch to run all.")
	}
	return c.printResult(outcome.Result, notes, nil)
}

// resultEnd is what follows the rows in a result's object.
type resultEnd struct {
	// Complete is false if more pages follow.
	Complete bool                `json:"complete"`
	Notes    []string            `json:"notes"`
	Findings []providers.Finding `json:"findings"`
	Error    *errorJSON          `json:"error,omitempty"`
}

// printResult streams the first page, or with --all every page. failure is an
// error that came with the rows.
func (c *call) printResult(result *providers.Result, notes []string, failure error) error {
	first := *result
	if !c.flags.all {
		first.Next = nil
	}
	last := result
	var err error
	switch {
	case c.flags.csv:
		_, err = explorer.WriteCSV(c.ctx, c.out, &first)
		last = &providers.Result{Next: result.Next}
	case c.flags.json:
		last, err = c.printRowsJSON(&first)
	case result.Lone() && strings.Contains(result.Rows[0][0].Text, "\n"):
		text, _ := view.WithLF(result.Rows[0][0].Text)
		c.say(strings.TrimSuffix(text, "\n"))
	default:
		rows := table{call: c, columns: result.Columns}
		err = first.EachPage(c.ctx, func(page *providers.Result) error {
			rows.print(page.Rows)
			last = page
			return c.ctx.Err()
		})
	}
	if failure == nil {
		failure = err
	}
	end := resultEnd{Complete: err == nil && (c.flags.all || result.Next == nil), Notes: append(notes, last.Notes...), Findings: list(c.findings), Error: errorOf(failure)}
	if !end.Complete && err == nil {
		end.Notes = append(end.Notes, "This is one page, and more may follow. Add --all to read to the end.")
	}
	if c.flags.json {
		end.Notes = list(end.Notes)
		members, _ := json.Marshal(end) // cannot fail on this type
		fmt.Fprintf(c.out, "],%s\n", members[1:])
		return failure
	}
	if len(result.Rows) == 0 && len(end.Notes) == 0 && last == &first {
		end.Notes = []string{"No rows."}
	}
	for _, note := range end.Notes {
		c.tell(note)
	}
	c.printFindings(c.tell, c.findings, "")
	return failure
}

// printRowsJSON leaves the list of rows open, and returns the last page.
func (c *call) printRowsJSON(result *providers.Result) (last *providers.Result, err error) {
	c.printed = true
	fmt.Fprintf(c.out, `{"columns":%s,"rows":[`, explorer.AppendColumns(nil, result.Columns))
	separator := ""
	err = result.EachPage(c.ctx, func(page *providers.Result) error {
		last = page
		for _, row := range page.Rows {
			if _, err := c.out.Write(explorer.AppendRow(append(c.out.AvailableBuffer(), separator...), row)); err != nil {
				return err
			}
			separator = ","
		}
		return c.ctx.Err()
	})
	return last, err
}
