package workbench

import (
	"context"
	"io"
	"os"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/export"
	"keyplan/internal/history"
	"keyplan/internal/texts"
	"keyplan/providers"
)

// BulkRequest says how to run a write to many keys.
type BulkRequest struct {
	// Backup is as in [RunRequest], for a deletion alone.
	Backup   string
	Ask      Asker
	Progress providers.Progress
}

// DeletePrefix deletes the keys that start with a literal prefix, through the gate.
// With an error, the result still says how many went.
func (c *Connection) DeletePrefix(ctx context.Context, prefix string, request BulkRequest) (providers.BulkResult, error) {
	var none providers.BulkResult
	bulk := c.able.bulk
	if bulk == nil {
		return none, c.Lacks("Delete by prefix")
	}
	if prefix == "" {
		return none, providers.Errorf(providers.CodeInvalid, "An empty prefix would delete every key, so it is refused. Give the start of the keys, such as \"session:\".")
	}
	if request.Backup != "" {
		if err := c.checkBackup(request.Backup); err != nil {
			return none, err
		}
	}
	a := &action{
		verb: "Delete", onlyRemoves: true, status: c.Status(Shared),
		what: "Delete every key that starts with " + texts.Name(prefix),
		why:  []string{"This removes keys. The prefix is literal text, not a pattern."},
		risk: providers.IfPresent,
		preview: func(ctx context.Context) (*providers.Impact, error) {
			return bulk.PreviewDelete(ctx, prefix, request.Progress)
		},
	}
	// Unasked means that no key matched; one that has appeared since was not agreed to.
	if confirmed, err := c.pass(ctx, a, request.Ask); err != nil {
		return none, err
	} else if !confirmed {
		return providers.BulkResult{Notes: []string{noSuchPrefix(prefix)}}, nil
	}
	if request.Backup != "" {
		if _, err := c.Export(ctx, request.Backup, providers.Selection{Prefix: prefix}, request); err != nil {
			return none, err
		}
	}
	result, err := bulk.Delete(ctx, prefix, providers.BulkOptions{UndoBytes: c.undoBytes(), Progress: request.Progress})
	return result, c.finishBulk(ctx, a.what, "Deleted", result, err)
}

func noSuchPrefix(prefix string) string {
	sentence := "No key starts with " + texts.Name(prefix) + "."
	if stem, starred := strings.CutSuffix(prefix, "*"); starred && stem != "" {
		sentence += " A prefix is literal text: did you mean " + texts.Name(stem) + " without the star?"
	}
	return sentence
}

// Import stores the keys of an export file, through the gate. It checks the whole
// file first, and overwrites nothing without replace.
func (c *Connection) Import(ctx context.Context, path string, replace bool, request BulkRequest) (providers.BulkResult, error) {
	var none providers.BulkResult
	bulk := c.able.bulk
	if bulk == nil {
		return none, c.Lacks("Import")
	}
	// One open file serves both passes, so what was checked is what is written.
	file, size, err := c.workbench.openInput(path)
	if err != nil {
		return none, err
	}
	defer file.Close()
	records := export.Read(func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(file, 0, size)), nil })
	var keys int64
	counted := func(yield func(*providers.Record, error) bool) {
		keys = 0
		records(func(record *providers.Record, err error) bool {
			if err == nil && !record.Continues {
				keys++
			}
			return yield(record, err)
		})
	}
	a := &action{
		verb: "Import", status: c.Status(Shared),
		what: "Import " + texts.Name(path),
		why:  []string{"This replaces keys that exist."},
		risk: providers.IfPresent,
	}
	a.preview = func(ctx context.Context) (*providers.Impact, error) {
		impact, err := bulk.PreviewImport(ctx, counted, replace)
		a.what += ", which holds " + explorer.Keys(keys)
		if previewRefused(err) {
			// The gate would ask and go on, but an unchecked file must not be written.
			return nil, providers.Errorf(providers.CodeFailed, "%s", Message(err))
		}
		return impact, err
	}
	confirmed, err := c.pass(ctx, a, request.Ask)
	if err != nil {
		return none, err
	}
	options := providers.BulkOptions{Replace: replace && confirmed, UndoBytes: c.undoBytes(), Progress: request.Progress}
	result, err := bulk.Import(ctx, records, options)
	return result, c.finishBulk(ctx, a.what, "Imported", result, err)
}

// finishBulk records a bulk write, and adds to its error what was done before that.
func (c *Connection) finishBulk(ctx context.Context, what, verb string, result providers.BulkResult, err error) error {
	change := providers.Update{Everything: true}
	// On a server, a whole scan is worth keeping.
	if result.Undo != nil && err == nil && !c.Engine.Capabilities.ScanIsLocal {
		change = providers.Update{Keys: result.Undo.Keys()}
	}
	c.undo.push(&undoEntry{what: what, status: c.Status(Shared), image: result.Undo})
	c.afterBulk(ctx, what, explorer.Keys(result.Done), err, change)
	if err != nil && result.Done > 0 {
		return providers.Errorf(providers.CodeOf(err), "%s Before that: %s", Message(err), Summary(verb, result))
	}
	return err
}

func (c *Connection) afterBulk(ctx context.Context, what, outcome string, err error, change providers.Update) {
	event := c.event(history.BulkAction, Shared, providers.Statement{Text: what, Redacted: what})
	if event.Outcome = outcome; err != nil {
		event.Outcome = string(providers.CodeOf(err))
	}
	_ = c.record(event) // a notice already
	change.Everything = change.Everything || c.Engine.Capabilities.ScanIsLocal
	c.update(ctx, change)
}

// checkBackup refuses a backup that cannot be made, before anything is asked.
func (c *Connection) checkBackup(path string) error {
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		return providers.Errorf(providers.CodeInvalid, "%s exists, and a backup never replaces a file. Choose a new name. Nothing was changed.", texts.Name(path))
	}
	if c.able.bulk == nil {
		return c.Lacks("A backup")
	}
	return nil
}

// backUp saves the keys that a change names, or the whole database if it may reach any.
func (c *Connection) backUp(ctx context.Context, path string, change providers.Update) (err error) {
	switch {
	case change.Everything:
		_, err = c.Export(ctx, path, providers.Selection{}, BulkRequest{})
	case len(change.Keys) > 0:
		_, err = c.Export(ctx, path, providers.Selection{Keys: change.Keys}, BulkRequest{})
	default:
		_, err = c.writeExport(ctx, path, nil, func(func(*providers.Record) error) error { return nil })
	}
	if err != nil {
		return providers.Errorf(providers.CodeOf(err), "%s Nothing was run.", Message(err))
	}
	return nil
}
