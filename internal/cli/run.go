package cli

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"keyplan/internal/await"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
)

// buffer returns the second argument, or standard input for "-".
func (c *call) buffer() (string, error) {
	if c.args[1] != "-" {
		return c.args[1], nil
	}
	text, err := await.Call(c.ctx, func() ([]byte, error) {
		return io.ReadAll(io.LimitReader(transform.NewReader(c.Stdin, unicode.BOMOverride(transform.Nop)), providers.MaxBufferBytes+1))
	})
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
	Keys   *int64        `json:"keys"`
	Sample []texts.Bytes `json:"sample,omitempty"`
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
			object.Affects.Sample = append(object.Affects.Sample, texts.Bytes(change.Name))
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
			notes, err = []string{batch.Summary()}, unfinished(connection)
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
	return c.printResult(outcome.Result, notes, unfinished(connection))
}

// unfinished fails if the command would end inside a transaction, whose writes are then lost.
func unfinished(connection *workbench.Connection) error {
	if !connection.Status(workbench.Console).InTransaction {
		return nil
	}
	return providers.Errorf(providers.CodeFailed, "A transaction was left open, so its writes are dropped. Give all of it in one buffer with --batch, and end it with COMMIT or EXEC.")
}
