package workbench

import (
	"context"
	"fmt"
	"time"

	"keyplan/explorer"
	"keyplan/internal/history"
	"keyplan/providers"
)

// MaxBatch is the most statements that RunAll takes.
const MaxBatch = 100_000

// Batch is what RunAll did.
type Batch struct {
	// Ran counts the statements that succeeded, of Total.
	Ran, Total int
	// Report has a row for each statement that was sent.
	Report  *providers.Result
	Elapsed time.Duration
}

// RunAll runs every statement of a buffer in order. It parses all of them first,
// asks at most once, and stops at the first error, which says what had run.
func (c *Connection) RunAll(ctx context.Context, buffer string, request RunRequest, progress providers.Progress) (*Batch, error) {
	statements := providers.ParseBounded(c.Provider.Dialect(), buffer)
	batch := &Batch{Total: len(statements), Report: &providers.Result{Columns: []string{"line", "statement", "result"}}}
	if len(statements) > MaxBatch {
		return batch, providers.Errorf(providers.CodeTooLarge, "Run All takes at most %s commands. Use Import for bulk data.", explorer.Number(MaxBatch))
	}
	for _, statement := range statements {
		if statement.Problem != nil {
			return batch, providers.Errorf(CodeUnparsed, "Line %d: %s Nothing was sent.", statement.Line, statement.Problem.Message)
		}
	}
	a := c.actionOf(request, statements)
	if len(statements) > 1 && a.risk == providers.IfPresent && !independent(statements) {
		a.risk = providers.Always
	}
	confirmed, err := c.admit(ctx, a, statements, request)
	if err != nil {
		return batch, err
	}

	var events []history.Event
	defer func() {
		_ = c.record(events...) // a notice already
		c.afterWrites(ctx, statements[:len(events)])
	}()
	for _, statement := range statements {
		if request.Backup != "" && !statement.ReadOnly && !c.inView(request.Lane) {
			return batch, batch.stoppedAt(statement, providers.Errorf(providers.CodeUnsupported, "The backup does not cover the database that the batch has moved to."))
		}
		outcome := &Outcome{Review: providers.Review{Statement: statement}}
		event, err := c.send(ctx, request.Lane, outcome, confirmed)
		events = append(events, event)
		batch.add(outcome, err)
		if err != nil {
			return batch, batch.stoppedAt(statement, err)
		}
		progress.Report(int64(batch.Ran), int64(batch.Total))
	}
	return batch, nil
}

// independent reports whether a preview of the database as it is now holds for
// each statement: none may meet what another leaves, or change the session.
func independent(statements []providers.Statement) bool {
	written := map[string]bool{}
	for _, statement := range statements {
		if statement.Unbounded || len(statement.Reads)+len(statement.Writes) == 0 {
			return false
		}
		for _, key := range statement.Writes {
			if written[key] {
				return false
			}
			written[key] = true
		}
	}
	return true
}

func (b *Batch) add(outcome *Outcome, err error) {
	var summary providers.Cell
	switch result := outcome.Result; {
	case err != nil:
		summary = providers.Cell{Kind: providers.KindError, Text: Message(err)}
	case len(result.Rows) == 1 && (len(result.Columns) == 1 || result.Keyed):
		summary = result.Rows[0][len(result.Columns)-1].Cut(maxReplyBytes)
	case len(result.Rows) == 0 || result.Next != nil:
		summary = providers.Text(explorer.Outcome(result))
	default:
		summary = rowsAsCell(result.Rows)
	}
	outcome.Result.Close()
	if err == nil {
		b.Ran++
	}
	b.Elapsed += outcome.Elapsed
	b.Report.Rows = append(b.Report.Rows, []providers.Cell{providers.Int(int64(outcome.Statement.Line)), providers.Text(outcome.Statement.Redacted), summary})
}

// maxReplyBytes is how much of each reply a batch's report keeps.
const maxReplyBytes = 64 << 10

// rowsAsCell writes rows as one JSON list, or counts them if that would be too long.
func rowsAsCell(rows [][]providers.Cell) providers.Cell {
	text := []byte{'['}
	for _, row := range rows {
		if text = append(explorer.AppendRow(text, row), ','); len(text) > maxReplyBytes {
			return providers.Text(explorer.Count(int64(len(rows)), "row", "rows") + "; run it alone to see them")
		}
	}
	text[len(text)-1] = ']'
	return providers.Cell{Kind: providers.KindJSON, Text: string(text)}
}

func (b *Batch) stoppedAt(statement providers.Statement, err error) error {
	return providers.Errorf(providers.CodeOf(err), "Line %d: %s %s", statement.Line, Message(err), b.Summary())
}

// Summary says how much of the batch ran.
func (b *Batch) Summary() string {
	if b.Ran == b.Total {
		return fmt.Sprintf("Ran %s.", explorer.Count(int64(b.Total), "command", "commands"))
	}
	return fmt.Sprintf("It stopped there, with %s of %s done.", explorer.Number(int64(b.Ran)), explorer.Count(int64(b.Total), "command", "commands"))
}
