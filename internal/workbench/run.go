package workbench

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"keyplan/explorer"
	"keyplan/internal/history"
	"keyplan/internal/texts"
	"keyplan/providers"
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

	// edit is the edit that the statement carries out, or nil.
	edit *providers.Edit
}

// Outcome is a statement that was run, or stopped at the gate.
type Outcome struct {
	providers.Review
	// Result is nil if it did not run or failed.
	Result  *providers.Result
	Elapsed time.Duration

	changes []providers.Change
}

// Run runs the first block of a buffer through the gate. The outcome is not nil,
// even with an error: its findings may say what was wrong.
func (c *Connection) Run(ctx context.Context, buffer string, request RunRequest) (*Outcome, error) {
	review := providers.ReviewFirst(c.Provider.Dialect(), buffer, nil)
	if problem := review.Statement.Problem; problem != nil {
		return &Outcome{Review: review}, providers.Errorf(CodeUnparsed, "%s Nothing was sent.", problem.Message)
	}
	outcome, err := c.RunStatement(ctx, review.Statement, request)
	outcome.Rest = review.Rest
	return outcome, err
}

// RunStatement is Run for a statement that is already parsed.
func (c *Connection) RunStatement(ctx context.Context, statement providers.Statement, request RunRequest) (*Outcome, error) {
	outcome := &Outcome{Review: providers.Review{Statement: statement}}
	statements := []providers.Statement{statement}
	a := c.actionOf(request, statements)
	for {
		confirmed, err := c.admit(ctx, a, statements, request)
		if err != nil {
			return outcome, err
		}
		if a.impact != nil {
			outcome.changes = a.impact.Changes
		}
		event, err := c.send(ctx, request.Lane, outcome, confirmed)
		if providers.CodeOf(err) == providers.CodeChanged && a.risk != providers.Always {
			a.risk, a.why, a.previewed = providers.Always, append(a.why, Message(err)), false
			if request.Backup != "" {
				// It was made a moment ago, and lacks the key that has appeared.
				if err := os.Remove(request.Backup); err != nil {
					return outcome, err
				}
			}
			continue
		}
		_ = c.record(event) // a notice already
		c.afterWrites(ctx, statements)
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

// maxShownStatements bounds how much of a batch a question quotes.
const maxShownStatements = 12

func (c *Connection) actionOf(request RunRequest, statements []providers.Statement) *action {
	a := &action{status: c.Status(request.Lane), drafted: request.Drafted, readOnly: true, risk: providers.Safe}
	var shown []string
	for _, statement := range statements {
		a.readOnly = a.readOnly && statement.ReadOnly
		a.wipes = a.wipes || statement.Wipes
		a.risk = min(a.risk, statement.Risk)
		if statement.Risk != providers.Safe && !slices.Contains(a.why, statement.Why) && len(a.why) < maxShownStatements {
			a.why = append(a.why, statement.Why)
		}
		if len(shown) < maxShownStatements {
			shown = append(shown, texts.Shorten(statement.Redacted, providers.MaxPreviewBytes))
		}
	}
	if more := len(statements) - len(shown); more > 0 {
		shown = append(shown, fmt.Sprintf("… and %s more", explorer.Number(int64(more))))
	}
	a.what = strings.Join(shown, "\n")
	if len(statements) == 1 && c.inView(request.Lane) && !a.readOnly {
		a.checked = &statements[0]
	}
	a.preview = func(ctx context.Context) (*providers.Impact, error) {
		impact, err := c.runner(request.Lane).Preview(ctx, statements)
		if err == nil && request.edit != nil {
			showWhole(impact, *request.edit)
		}
		return impact, err
	}
	return a
}

// admit passes the gate, and then saves the backup if one is wanted.
func (c *Connection) admit(ctx context.Context, a *action, statements []providers.Statement, request RunRequest) (confirmed bool, err error) {
	if request.Backup == "" {
		return c.pass(ctx, a, request.Ask)
	}
	if err := c.checkBackup(request.Backup); err != nil {
		return false, err
	}
	if !a.readOnly {
		// The gate reports a preview that fails.
		if impact, err := a.look(ctx); err == nil && impact.NoBackup != "" {
			return false, providers.Errorf(providers.CodeUnsupported, "No backup can be made. %s Nothing was changed.", impact.NoBackup)
		}
	}
	if confirmed, err = c.pass(ctx, a, request.Ask); err != nil {
		return false, err
	}
	return confirmed, c.backUp(ctx, request.Backup, changeOf(statements))
}

// send runs a statement that has passed the gate, and returns its history event.
func (c *Connection) send(ctx context.Context, lane Lane, outcome *Outcome, confirmed bool) (history.Event, error) {
	event := c.event(history.Ran, lane, outcome.Statement)
	options := providers.RunOptions{Confirmed: confirmed, UndoBytes: c.undoBytes(), MaxCellBytes: c.options.MaxCellBytes}
	start := time.Now()
	result, err := c.runner(lane).Run(ctx, outcome.Statement, options)
	outcome.Elapsed = time.Since(start)
	if err != nil {
		event.Outcome = string(providers.CodeOf(err))
		return event, err
	}
	outcome.Result = result
	event.Outcome = explorer.Outcome(result)
	c.undo.push(&undoEntry{what: texts.Shorten(outcome.Statement.Redacted, 200), status: c.Status(lane), image: result.Undo, changes: outcome.changes})
	return event, nil
}

// changeOf returns what the statements may have changed.
func changeOf(statements []providers.Statement) (change providers.Update) {
	for _, statement := range statements {
		change.Keys = append(change.Keys, statement.Writes...)
		change.Everything = change.Everything || (statement.Unbounded && !statement.ReadOnly)
	}
	return change
}

func (c *Connection) afterWrites(ctx context.Context, statements []providers.Statement) {
	if change := changeOf(statements); change.Everything || len(change.Keys) > 0 {
		c.update(ctx, change)
	}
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
