package workbench

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/export"
	"keyplan/internal/files"
	"keyplan/internal/journal"
	"keyplan/internal/texts"
	"keyplan/providers"
)

// promise is what the gate says of undo.
type promise struct {
	sentence string
	// undoable says that the journal will have the change, and temporary that it goes with the program.
	undoable, temporary bool
	// imaged says that the engine can give before-images, whether or not the journal has room.
	imaged bool
}

// diskReserve is left free on the journal's disk.
const diskReserve = 1 << 20

// promise decides whether an action can be undone. impact is nil where no preview could be made.
func (c *Connection) promise(a *action, impact *providers.Impact) promise {
	switch {
	case impact == nil:
		return promise{sentence: "Without a look at what it would change, this cannot be undone."}
	case a.noUndo != "" || impact.NoUndo != "" || !c.Can.Bulk:
		return promise{sentence: cmp.Or(a.noUndo, impact.NoUndo, "This cannot be undone.")}
	}
	never := func(why string) promise { return promise{sentence: "This cannot be undone: " + why, imaged: true} }
	j, needs := c.workbench.Journal, "it needs about "+explorer.Size(impact.Bytes)+" of the undo journal, "
	var short string
	switch {
	case c.Target.Sample:
		short = "The sample is a private copy"
	case !c.KeepsHistory():
		short = "This connection keeps no history"
	}
	if short == "" || c.options.Undo {
		free, err := j.Room()
		switch limit := j.Limits().Bytes; {
		case err != nil:
			return never("the undo journal in " + texts.Name(j.Dir) + " cannot be written. " +
				Message(cmp.Or(errors.Unwrap(err), err)))
		case impact.Bytes > limit:
			return never(needs + "whose limit is " + explorer.Size(limit) + ". Raise that in the settings, or export the keys first.")
		case impact.Bytes+diskReserve > free:
			return never(needs + "and its disk is too full, with " + explorer.Size(free) + " free.")
		}
	}
	if short == "" && !j.Lasts() {
		short = "There is no key for the journal, from an OS keyring or " + journal.KeyVariable
	}
	switch {
	case short == "":
		days := int64(c.workbench.Settings.Get().Journal.OrDefault().Days)
		return promise{sentence: "You can undo this for " + explorer.Count(days, "day", "days") + ".", undoable: true,
			imaged: true}
	case !c.options.Undo:
		return promise{sentence: short + ", so undo lasts only until Keyplan closes. Once this command has ended, it cannot be undone.", imaged: true}
	}
	return promise{sentence: "You can undo this until Keyplan closes. " + short + ".", undoable: true, temporary: true, imaged: true}
}

// change is a write that has passed the gate.
type change struct {
	conn     *Connection
	action   *action
	recorder *journal.Recorder
	// journal is the workbench's, or one that serves only the backup, or nil.
	journal *journal.Journal
	backup  string
	// warned says that the user has agreed to the preview's warnings.
	warned    bool
	failovers int
	// touched is what the connection's own database has had written.
	touched providers.Update
}

// begin starts the change of an action. With a backup it first exports the selection,
// which proves that there is room for it and covers a crash. The images that the keys
// had at the instant of the write then take its place.
func (c *Connection) begin(
	ctx context.Context, a *action, backup string, selection providers.Selection,
) (*change, error) {
	ch := &change{conn: c, action: a, recorder: &journal.Recorder{}, backup: backup, failovers: c.Status(Shared).Failovers}
	ch.warned = a.impact != nil && len(a.impact.Warnings) > 0
	if backup != "" {
		if err := c.saveBackup(backup, func(emit emitter) error {
			return c.able.bulk.Export(ctx, selection, emit)
		}); err != nil {
			return nil, providers.Errorf(providers.CodeOf(err), "%s Nothing was run.", Message(err))
		}
	}
	header := journal.Header{
		Connection: c.Target.Name, What: texts.Bytes(a.what), Undoes: a.undoes,
		Engine: c.Engine.ID, Location: c.place(), Database: a.status.Database, Identity: c.identity(),
	}
	switch {
	case a.promise.undoable:
		ch.journal = c.workbench.Journal
		ch.recorder = ch.journal.Record(header, a.promise.temporary, ch.journal.Limits().Bytes)
	case a.promise.imaged && backup != "":
		dir, err := os.MkdirTemp(filepath.Dir(backup), ".keyplan-*.tmp")
		if err != nil {
			return nil, err
		}
		ch.journal = &journal.Journal{Dir: dir}
		ch.recorder = ch.journal.Record(header, true, 0)
	}
	ch.recorder.OnChange = ch.note
	return ch, nil
}

// place is where the journal says that a change was made. Each copy of the sample is a place of its own.
func (c *Connection) place() texts.Bytes { return texts.Bytes(c.workbench.Location(c.Target.Config)) }

func (ch *change) note(_ string, write *providers.Write) {
	if len(ch.touched.Keys) < maxUpdatedKeys {
		ch.touched.Keys = append(ch.touched.Keys, strings.Clone(write.Name))
	} else {
		ch.touched.Everything = true
	}
}

// apply carries out writes, and adds the engine's notes to a result.
func (ch *change) apply(ctx context.Context, database string, writes providers.Writes, result *BulkResult) error {
	options := providers.ApplyOptions{Database: database, Journal: ch.recorder, Warned: ch.warned}
	notes, err := ch.conn.able.bulk.Apply(ctx, writes, options)
	result.Notes = append(result.Notes, notes...)
	return err
}

const failoverWarning = "Another server took over during this change, so its earlier writes may be lost too."

// finish ends the change, whose work has ended with err. It returns the change's id, if
// the journal has it, and the error to report.
func (ch *change) finish(ctx context.Context, err error) (id string, _ error) {
	c, w := ch.conn, ch.conn.workbench
	made, kept := ch.recorder.Finish()
	if ch.backup != "" && ch.journal != nil {
		err = cmp.Or(err, ch.renewBackup(context.WithoutCancel(ctx), made.ID))
	}
	if ch.journal != nil && ch.journal != w.Journal {
		ch.journal.Close()
		w.notify(os.RemoveAll(ch.journal.Dir))
		kept = false
	}
	switch {
	case kept && made.Undoes == "":
		c.latest.Store(&made)
	case !ch.action.readOnly:
		c.latest.Store(nil)
	}
	if kept {
		id = made.ID
		w.notify(w.Journal.Prune(id, made.Undoes))
	}
	switch {
	case ch.action.readOnly || c.Status(Shared).Failovers == ch.failovers:
	case err != nil:
		err = providers.Errorf(providers.CodeOf(err), "%s %s", Message(err), failoverWarning)
	default:
		w.announce(failoverWarning)
	}
	return id, err
}

type emitter = func(*providers.Record) error

// source reads keys for the journal.
func (c *Connection) source(ctx context.Context) journal.Source {
	return func(selection providers.Selection, emit emitter) error {
		return c.able.bulk.Export(ctx, selection, emit)
	}
}

// checkBackup refuses a backup that cannot be made, before anything is asked.
func (c *Connection) checkBackup(path string) error {
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		return providers.Errorf(providers.CodeInvalid, "%s exists, and a backup never replaces a file. Choose a new name. Nothing was changed.", texts.Name(path))
	}
	if !c.Can.Bulk {
		return c.Lacks("A backup")
	}
	return (&output{workbench: c.workbench, path: path}).mayReplace(context.Background())
}

func (c *Connection) saveBackup(path string, source func(emitter) error) error {
	err := files.Replace(path, func(w io.Writer) error {
		_, err := export.Write(w, c.Engine.ID, source)
		return err
	})
	if err != nil {
		return providers.Errorf(providers.CodeOf(err), "%s The backup %s was not written.", Message(err), texts.Name(path))
	}
	return nil
}

// renewBackup writes the before-images of a change over its backup. id is "" if nothing changed.
func (ch *change) renewBackup(ctx context.Context, id string) error {
	if id == "" {
		return nil
	}
	reader, err := ch.journal.Open(ctx, id)
	if err != nil {
		return err
	}
	defer reader.Close()
	err = ch.conn.saveBackup(ch.backup, func(emit emitter) error {
		for entry, err := range reader.Entries() {
			if err == nil && entry.Type != "" {
				err = entry.EachPart(emit)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return providers.Errorf(providers.CodeOf(err), "The change was made, but its backup has the keys as they were shortly before it. %s", Message(err))
	}
	return nil
}
