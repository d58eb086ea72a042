package workbench

import (
	"cmp"
	"context"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/history"
	"keyplan/providers"
)

// BulkRequest says how to run a write to many keys.
type BulkRequest struct {
	// Backup is as in [RunRequest], for a deletion alone.
	Backup   string
	Ask      Asker
	Progress providers.Progress
}

// BulkResult is what a write to many keys did. It is exact with an error too.
type BulkResult struct {
	// Change is its id in the journal, or "".
	Change string
	// Done counts the keys that were written or deleted, and Same those that needed no write.
	Done, Same int64
	// Skipped keys were left because they exist, Conflicts because they have changed, and
	// Expired ones because their time has passed. Arrived keys came after the preview.
	Skipped, Conflicts, Expired, Arrived int64
	// Conflicting names the first of the Conflicts.
	Conflicting []string
	// Unsure keys may or may not have been written.
	Unsure int64
	Notes  []string
}

// Summary says what a write to many keys did. verb is its past tense: "Imported".
func Summary(verb string, result BulkResult) string {
	sentences := []string{verb + " " + explorer.Keys(result.Done) + "."}
	add := func(count int64, before, one, many, after string) {
		if count > 0 {
			sentences = append(sentences, before+explorer.Count(count, one, many)+after)
		}
	}
	add(result.Same, "", "key was", "keys were", " as wanted already.")
	add(result.Skipped, "Left ", "existing key", "existing keys", " unchanged.")
	add(result.Conflicts, "Left ", "key that has", "keys that have", " changed since.")
	add(result.Expired, "Left out ", "expired key", "expired keys", ".")
	add(result.Arrived, "Left ", "key", "keys", " that arrived after the preview.")
	add(result.Unsure, "Up to ", "more key", "more keys", " may have changed.")
	return strings.Join(append(sentences, result.Notes...), " ")
}

// partly adds to an error what was done before it.
func partly(err error, verb string, result BulkResult) error {
	if err == nil || result.Done+result.Unsure == 0 {
		return err
	}
	return providers.Errorf(providers.CodeOf(err), "%s Before that: %s", Message(err), Summary(verb, result))
}

// finishBulk ends a change that is no statement: it completes the result, records the
// change and brings the inventory up to date. verb is as in [Summary].
func (ch *change) finishBulk(ctx context.Context, verb string, result *BulkResult, err error) error {
	c, counts := ch.conn, ch.recorder.Counts()
	result.Done, result.Same, result.Unsure = counts.Changed, counts.Same, counts.Unsure
	result.Change, err = ch.finish(ctx, err)
	what := ch.action.what
	event := c.event(history.BulkAction, Shared, providers.Statement{Text: what, Redacted: what})
	event.Change, event.Outcome = result.Change, cmp.Or(string(providers.CodeOf(err)), explorer.Keys(result.Done))
	_ = c.record(event) // a notice already
	// Where a scan is local, one afresh also takes in what the engine's catalog says now.
	ch.touched.Everything = ch.touched.Everything || c.Engine.Capabilities.ScanIsLocal
	c.update(ctx, ch.touched)
	return partly(err, verb, *result)
}
