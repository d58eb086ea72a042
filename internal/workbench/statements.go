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
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/keyquery"
)

// run takes one statement, or a batch of them, through the gate and into the journal as one change.
type run struct {
	*action
	conn       *Connection
	request    RunRequest
	statements []providers.Statement
	// flushed has the keys that the gate showed of each database that is to be emptied.
	flushed map[string]*nameList
	// query is set where the one statement is a key query that writes.
	query *queryWrite

	// The rest is set by admit.
	confirmed bool
	change    *change
	sent      int
}

// maxShownStatements bounds how much of a batch a question quotes.
const maxShownStatements = 12

func (c *Connection) newRun(request RunRequest, statements []providers.Statement) *run {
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
	if len(statements) == 1 && statements[0].Flush != providers.NoFlush {
		a.fate = wouldBeDeleted
	}
	r := &run{action: a, conn: c, request: request, statements: statements}
	a.preview = r.preview
	if query := keyquery.Of(statements[0]); query != nil && !statements[0].ReadOnly {
		r.query = &queryWrite{conn: c, query: query, request: request}
		a.preview, a.onlyRemoves, a.fate = r.query.checkedPreview, true, fateOf(query)
	}
	return r
}

// maxImageOfAddition bounds what is copied for a write that loses nothing. Copying a whole
// queue for each push to it would cost far more than the undo is worth.
const maxImageOfAddition = 1 << 20

func (r *run) preview(ctx context.Context) (*providers.Impact, error) {
	isQuery := func(statement providers.Statement) bool { return keyquery.Of(statement) != nil }
	impact, err := r.conn.runner(r.request.Lane).Preview(ctx, slices.DeleteFunc(slices.Clone(r.statements), isQuery))
	if err != nil {
		return nil, err
	}
	if r.request.edit != nil {
		showWhole(impact, *r.request.edit)
	}
	costly := !impact.Loses && impact.Bytes > maxImageOfAddition*int64(len(r.statements))
	if costly && impact.NoUndo == "" && r.request.Backup == "" {
		impact.NoUndo = "This only adds to a large key, which is not copied for that, so it cannot be undone."
	}
	if len(impact.Flushed) > 0 && impact.NoUndo == "" {
		return impact, r.previewFlush(ctx, impact)
	}
	return impact, nil
}

// previewFlush fixes the keys that a flush is to delete.
func (r *run) previewFlush(ctx context.Context, impact *providers.Impact) error {
	r.flushed = map[string]*nameList{}
	var keys int64
	for _, database := range impact.Flushed {
		names, deletion, err := r.conn.previewDelete(ctx, providers.Selection{Database: database}, nil)
		if previewRefused(err) || providers.CodeOf(err) == providers.CodeUnsupported {
			impact.NoUndo = "The keys cannot be listed, so this cannot be undone. " + Message(err)
			return nil
		} else if err != nil {
			return err
		}
		r.flushed[database], keys = names, keys+names.count
		impact.Bytes += deletion.Bytes
		impact.NoUndo = cmp.Or(impact.NoUndo, deletion.NoUndo)
		if len(impact.Changes) == 0 {
			impact.Changes = deletion.Changes
		}
	}
	if len(r.statements) == 1 {
		impact.Affected = keys
	}
	return nil
}

// admit passes the gate, and begins the change.
func (r *run) admit(ctx context.Context) (err error) {
	c, backup := r.conn, r.request.Backup
	if backup != "" && r.change == nil {
		if err := c.checkBackup(backup); err != nil {
			return err
		}
	}
	if backup != "" && !r.readOnly {
		// The gate reports a preview that fails.
		if impact, err := r.look(ctx); err == nil && impact.NoBackup != "" {
			return providers.Errorf(providers.CodeUnsupported, "No backup can be made. %s Nothing was changed.", impact.NoBackup)
		}
	}
	if r.confirmed, err = c.pass(ctx, r.action, r.request.Ask); err != nil {
		return err
	}
	update := updateOf(r.statements)
	selection := providers.Selection{Keys: append([]string{}, update.Keys...)}
	if r.query != nil && backup != "" {
		selection.Keys = slices.AppendSeq(selection.Keys, r.query.names.all())
	} else if update.Everything {
		selection.Keys = nil
	}
	if r.change, err = c.begin(ctx, r.action, backup, selection); err != nil {
		return err
	}
	r.sent = 0
	if len(r.statements) > 1 && r.change.recorder.Keeps() {
		r.change.recorder.Expect(update.Keys)
	}
	return nil
}

// send runs the next statement, and returns its history event.
func (r *run) send(ctx context.Context, outcome *Outcome) (event history.Event, err error) {
	c, lane, statement, recorder := r.conn, r.request.Lane, outcome.Statement, r.change.recorder
	event = c.event(history.Ran, lane, statement)
	options := providers.RunOptions{
		Confirmed: r.confirmed, MaxCellBytes: c.options.MaxCellBytes,
		WholeImages: len(r.statements) > 1 || r.request.Backup != "",
	}
	if recorder.Keeps() && !recorder.Rewrite(event.Database, statement.Writes) {
		options.Journal = recorder
	}
	r.sent++
	start := time.Now()
	switch {
	case r.query != nil:
		outcome.Result, err = r.query.run(ctx, r.change, r.confirmed)
	case statement.Flush != providers.NoFlush && recorder.Keeps():
		outcome.Result, err = r.flush(ctx, statement, event.Database)
	default:
		outcome.Result, err = c.start(ctx, statement, r.request, options)
	}
	outcome.Elapsed = time.Since(start)
	if err != nil {
		event.Outcome = string(providers.CodeOf(err))
		return event, err
	}
	event.Outcome = explorer.Outcome(outcome.Result)
	return event, nil
}

// flush deletes what the gate showed, and what the batch has written since.
func (r *run) flush(ctx context.Context, statement providers.Statement, current string) (*providers.Result, error) {
	// Deleting key by key must be no way round a server that forbids the flush.
	result, err := r.conn.runner(r.request.Lane).Run(ctx, statement, providers.RunOptions{Confirmed: true, Rehearse: true})
	if err != nil {
		return nil, err
	}
	var total BulkResult
	recorder := r.change.recorder
	for _, database := range r.impact.Flushed {
		if statement.Flush == providers.FlushDatabase && database != current {
			continue
		}
		before, written := recorder.Counts().Changed, &nameList{}
		for _, name := range recorder.Written(database) {
			written.add(name)
		}
		for _, names := range []*nameList{r.flushed[database], written} {
			if err == nil {
				err = r.change.apply(ctx, database, names.deletes(nil), &total)
			}
		}
		total.Done += recorder.Counts().Changed - before
		if err != nil {
			return nil, partly(err, "Deleted", total)
		}
		total.Arrived += r.conn.count(ctx, providers.Selection{Database: database})
	}
	result.Notes = []string{Summary("Deleted", total)}
	return result, nil
}

// asksAgain reports whether a statement wrote nothing for a reason that the gate can put to the user.
func (r *run) asksAgain(err error) bool {
	switch code := providers.CodeOf(err); {
	case r.query != nil:
		return false
	case code == providers.CodeChanged && r.risk != providers.Always:
		r.risk, r.why = providers.Always, append(r.why, Message(err))
	case code == providers.CodeNoImage && r.noUndo == "" && r.request.Backup == "" &&
		r.change.recorder.Counts().Changed == 0:
		r.noUndo = Message(err) + " It can still be written, but that cannot be undone."
	default:
		return false
	}
	r.previewed = false
	return true
}

// finish ends the change, and returns its id with the error to report.
func (r *run) finish(ctx context.Context, err error) (string, error) {
	if len(r.statements) > 1 && r.change.recorder.Keeps() {
		// If this fails, an undo lists those keys as changed since.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		r.conn.workbench.notify(r.change.recorder.Settle(r.conn.source(ctx)))
	}
	id, err := r.change.finish(ctx, err)
	update := updateOf(r.statements[:r.sent])
	if r.query != nil {
		update = r.change.touched
	}
	if update.Everything || len(update.Keys) > 0 {
		r.conn.update(ctx, update)
	}
	return id, err
}

// updateOf returns what the statements may have changed.
func updateOf(statements []providers.Statement) (update providers.Update) {
	for _, statement := range statements {
		update.Keys = append(update.Keys, statement.Writes...)
		update.Everything = update.Everything || (statement.Unbounded && !statement.ReadOnly)
	}
	return update
}
