package workbench

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"keyplan/explorer"
	"keyplan/internal/history"
	"keyplan/providers"
	"keyplan/providers/keyquery"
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
	// Change is the id of the change that it made, or "" if the journal has none.
	Change string
}

// RunAll runs every statement of a buffer in order. It parses all of them first,
// asks at most once, and stops at the first error, which says what had run.
func (c *Connection) RunAll(
	ctx context.Context, buffer string, request RunRequest, progress providers.Progress,
) (*Batch, error) {
	statements := providers.ParseBounded(c.Dialect(), buffer)
	if c.learnsTables(ctx, statements...) {
		statements = providers.ParseBounded(c.Dialect(), buffer)
	}
	batch := &Batch{Total: len(statements), Report: &providers.Result{Columns: []string{"line", "statement", "result"}}}
	if len(statements) > MaxBatch {
		return batch, providers.Errorf(providers.CodeTooLarge, "Run All takes at most %s commands. Use Import for bulk data.", explorer.Number(MaxBatch))
	}
	for _, statement := range statements {
		if statement.Problem != nil {
			return batch, providers.Errorf(CodeUnparsed, "Line %d: %s Nothing was sent.", statement.Line,
				statement.Problem.Message)
		}
		if keyquery.Of(statement) != nil && !statement.ReadOnly && len(statements) > 1 {
			return batch, providers.Errorf(providers.CodeInvalid,
				"Line %d: a key query that writes runs alone, since other commands could change what it matches. Nothing was sent.", statement.Line)
		}
	}
	request.FullPages = true
	run := c.newRun(request, statements)
	if len(statements) > 1 && run.risk == providers.IfPresent && !independent(statements) {
		run.risk = providers.Always
	}
	if err := run.admit(ctx); err != nil {
		return batch, err
	}
	event := c.event(history.Ran, request.Lane, joined(statements))
	err := run.sendAll(ctx, batch, progress)
	batch.Change, err = run.finish(ctx, err)
	event.Change, event.Outcome = batch.Change, cmp.Or(string(providers.CodeOf(err)),
		strings.TrimSuffix(batch.Summary(), "."))
	_ = c.record(event) // a notice already
	return batch, err
}

// joined returns statements as the one that the history keeps of them.
func joined(statements []providers.Statement) providers.Statement {
	var text, redacted strings.Builder
	all := providers.Statement{ReadOnly: true}
	for _, statement := range statements {
		all.ReadOnly = all.ReadOnly && statement.ReadOnly
		if redacted.Len() <= history.MaxStatementBytes {
			text.WriteString(statement.Text + "\n")
			redacted.WriteString(statement.Redacted + "\n")
		}
	}
	all.Text, all.Redacted = strings.TrimSuffix(text.String(), "\n"), strings.TrimSuffix(redacted.String(), "\n")
	return all
}

// preloadedStatements is how many statements of a batch share one fsync of the journal.
const preloadedStatements = 1000

func (r *run) sendAll(ctx context.Context, batch *Batch, progress providers.Progress) error {
	release := func() {}
	defer func() { release() }()
	for i, statement := range r.statements {
		if r.request.Backup != "" && !statement.ReadOnly && !r.conn.inView(r.request.Lane) {
			return batch.stoppedAt(statement, providers.Errorf(providers.CodeUnsupported, "The backup does not cover the database that the batch has moved to."))
		}
		if i%preloadedStatements == 0 {
			release()
			release = r.preload(ctx, r.statements[i:min(len(r.statements), i+preloadedStatements)])
		}
		outcome := &Outcome{Review: providers.Review{Statement: statement}}
		_, err := r.send(ctx, outcome)
		batch.add(outcome, err)
		if err != nil {
			return batch.stoppedAt(statement, err)
		}
		progress.Report(int64(batch.Ran), int64(batch.Total))
	}
	return nil
}

// preload spares many small statements an fsync each. If it fails, they have their own.
func (r *run) preload(ctx context.Context, statements []providers.Statement) (release func()) {
	const fewest, largestAverage = 16, 64 << 10
	names := slices.Compact(slices.Sorted(slices.Values(updateOf(statements).Keys)))
	if !r.change.recorder.Keeps() || len(names) < fewest || r.impact.Bytes > largestAverage*int64(len(r.statements)) {
		return func() {}
	}
	selection := providers.Selection{Database: r.conn.Status(r.request.Lane).Database, Keys: names}
	release, err := r.change.recorder.Preload(selection, r.conn.source(ctx))
	if err != nil {
		return func() {}
	}
	return release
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
	line, text := providers.Int(int64(outcome.Statement.Line)), providers.Text(outcome.Statement.Redacted)
	b.Report.Rows = append(b.Report.Rows, []providers.Cell{line, text, summary})
}

// maxReplyBytes is how much of each reply a batch's report keeps.
const maxReplyBytes = 64 << 10

// rowsAsCell writes rows as one JSON list, or counts them if that would be too long.
func rowsAsCell(rows [][]providers.Cell) providers.Cell {
	text := []byte{'['}
	for _, row := range rows {
		text = append(explorer.AppendRow(text, row), ',')
		if len(text) > maxReplyBytes {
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
