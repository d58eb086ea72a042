package workbench

import (
	"context"
	"slices"
	"time"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/decode"
)

// RunRequest says how to run something.
type RunRequest struct {
	Lane Lane
	// Drafted says that a drafter wrote the statement, so any write asks.
	Drafted bool
	// Backup, if set, is a new file that takes the keys about to change, in the
	// export format, before anything is written.
	Backup string
	Ask    Asker
	// Progress counts what a key query has read, for as long as that runs. It may be nil.
	Progress providers.Progress
	// FullPages keeps a key query from ending a page early to show the rows that have come.
	FullPages bool
	// Format, if set, is how a key query reads values, in the place of the formats chosen for their shapes.
	Format decode.Choice

	// edit is the edit that the statement carries out, or nil.
	edit *providers.Edit
}

// Outcome is a statement that was run, or stopped at the gate.
type Outcome struct {
	providers.Review
	// Result is nil if it did not run or failed.
	Result  *providers.Result
	Elapsed time.Duration

	// Change is the id of the change that it made, or "" if the journal has none.
	Change string
}

// Run runs the first block of a buffer through the gate. The outcome is not nil,
// even with an error: its findings may say what was wrong.
func (c *Connection) Run(ctx context.Context, buffer string, request RunRequest) (*Outcome, error) {
	review := providers.ReviewFirst(c.Dialect(), buffer, nil)
	if c.learnsTables(ctx, review.Statement) {
		review = providers.ReviewFirst(c.Dialect(), buffer, nil)
	}
	if problem := review.Statement.Problem; problem != nil {
		return &Outcome{Review: review}, providers.Errorf(CodeUnparsed, "%s Nothing was sent.", problem.Message)
	}
	outcome, err := c.RunStatement(ctx, review.Statement, request)
	outcome.Rest = review.Rest
	return outcome, err
}

// learnsTables reads the tables before a first write to them, and reports whether it has. The statements
// must then be parsed again: only a table's columns tell that the rows of an INSERT hold a password.
func (c *Connection) learnsTables(ctx context.Context, statements ...providers.Statement) bool {
	writes := func(statement providers.Statement) bool { return !statement.ReadOnly && statement.Problem == nil }
	if c.Can.Keys || c.Inventory() != nil || !slices.ContainsFunc(statements, writes) {
		return false
	}
	_, err := c.Read(ctx)
	return err == nil
}

// RunStatement is Run for a statement that is already parsed.
func (c *Connection) RunStatement(
	ctx context.Context, statement providers.Statement, request RunRequest,
) (*Outcome, error) {
	outcome := &Outcome{Review: providers.Review{Statement: statement}}
	statements := []providers.Statement{statement}
	run := c.newRun(request, statements)
	for {
		if err := run.admit(ctx); err != nil {
			return outcome, err
		}
		event, err := run.send(ctx, outcome)
		again := run.asksAgain(err)
		outcome.Change, err = run.finish(ctx, err)
		if again {
			continue
		}
		event.Change = outcome.Change
		_ = c.record(event) // a notice already
		if providers.CodeOf(err) == providers.CodeStatement || (err == nil && foundNothing(outcome)) {
			outcome.Findings = c.explain(ctx, request.Lane, statement)
		}
		return outcome, err
	}
}

// foundNothing reports whether a result is of the kind that a mistaken name gives.
func foundNothing(outcome *Outcome) bool {
	rows := outcome.Result.Rows
	if len(rows) == 1 && len(rows[0]) == 1 && len(outcome.Statement.Reads)+len(outcome.Statement.Writes) > 0 {
		return rows[0][0] == providers.Null || rows[0][0] == providers.Int(0)
	}
	return len(rows) == 0 && outcome.Result.Next == nil && outcome.Statement.ReadOnly
}

// Remainder is a sentence on the statements that Run left, or "" if there are none.
func (o *Outcome) Remainder() string {
	if o.Rest == 0 {
		return ""
	}
	return "Only the first block ran; " + explorer.Count(int64(o.Rest), "more command follows", "more commands follow") + "."
}

// Close releases the result. o may be nil.
func (o *Outcome) Close() {
	if o != nil {
		o.Result.Close()
	}
}
