package workbench

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"keyplan/explorer"
	"keyplan/internal/journal"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// UndoRequest says what to take back.
type UndoRequest struct {
	// ID is "" for the latest change here that is neither an undo nor undone.
	ID string
	// Keys, unless it is nil, are the only keys to restore.
	Keys []string
	// Replace also restores the keys that have changed since.
	Replace  bool
	Ask      Asker
	Progress providers.Progress
}

// Undo restores the keys of a change that are still as it left them, through the gate
// and as a change of its own. The images of the others stay in the journal.
func (c *Connection) Undo(ctx context.Context, request UndoRequest) (result BulkResult, err error) {
	reader, err := c.openChange(ctx, request.ID)
	if err != nil {
		return result, err
	}
	defer reader.Close()
	u := &undoing{conn: c, reader: reader, request: request}
	a := &action{
		verb: "Undo", what: "Undo: " + Title(reader.Change), fate: "would be restored", undoes: reader.ID,
		why:    []string{"Undo puts back the value and expiry from before that change. A key that has changed since is left alone."},
		status: c.Status(Shared), preview: u.preview,
	}
	if request.Replace {
		a.why[0] = "Undo puts back the value and expiry from before that change, and replaces what has been written since."
	}
	if _, err := c.pass(ctx, a, request.Ask); err != nil {
		return result, err
	}
	ch, err := c.begin(ctx, a, "", providers.Selection{})
	if err != nil {
		return result, err
	}
	ch.recorder.Compares = true
	for _, database := range u.databases {
		if err == nil {
			err = ch.apply(ctx, database, u.writes(database, u.chosen(), request.Progress), &result)
		}
	}
	counts := ch.recorder.Counts()
	result.Conflicts, result.Conflicting, result.Expired = counts.Left, counts.LeftNames, u.expired
	err = ch.finishBulk(ctx, "Restored", &result, err)
	result.Same = max(0, result.Same-result.Expired)
	if err == nil && result.Conflicts == 0 && request.Keys == nil {
		reader.Close() // Windows renames no open file
		c.workbench.notify(c.workbench.Journal.SetUndone(reader.ID, true))
		c.workbench.notify(c.workbench.Journal.SetUndone(reader.Undoes, false))
	}
	return result, err
}

// undoing is the undo of one change.
type undoing struct {
	conn    *Connection
	reader  *journal.Reader
	request UndoRequest
	// The preview finds the databases that the change wrote, and counts the chosen keys that
	// would have expired by now.
	databases []string
	expired   int64
}

func (u *undoing) preview(ctx context.Context) (*providers.Impact, error) {
	c, impact := u.conn, &providers.Impact{}
	compared := &comparison{conn: c, impact: impact, restores: true}
	u.databases, u.expired = []string{u.reader.Database}, 0
	var warnings []string
	// The first pass finds any further databases.
	for i := 0; i < len(u.databases); i++ { //nolint:intrange // the list grows
		database, entries := u.databases[i], u.chosen()
		if i == 0 {
			entries = u.survey()
		}
		var comparing errgroup.Group
		comparing.Go(func() error {
			return compared.compare(ctx, database, u.writes(database, u.chosen(), u.request.Progress))
		})
		checked, err := c.able.bulk.Check(ctx, database, u.writes(database, entries, nil))
		if err := cmp.Or(err, comparing.Wait()); err != nil {
			return nil, unrefused(err)
		}
		warnings, impact.NoUndo = append(warnings, checked.Warnings...), cmp.Or(impact.NoUndo, checked.NoUndo)
	}
	impact.Warnings = warnings
	warn := func(sentence string) { impact.Warnings = append(impact.Warnings, sentence) }
	if left := compared.recorder.Counts().Left; left > 0 {
		warn(explorer.Count(left, "key has", "keys have") + " changed since.")
	}
	if len(u.databases) > 1 {
		warn("This restores keys in the databases " + strings.Join(u.databases, ", ") + ".")
	}
	if ids := c.identity(); len(ids) > 0 && len(u.reader.Identity) > 0 && !overlap(ids, u.reader.Identity) {
		warn("The server at this address has restarted since that change, or is another one.")
	}
	return impact, nil
}

// survey is chosen, and takes note of what it yields. It reads the whole change, so damage
// shows before anything is written.
func (u *undoing) survey() iter.Seq2[*journal.Entry, error] {
	return func(yield func(*journal.Entry, error) bool) {
		found, now := map[string]bool{}, time.Now().UnixMilli()
		for entry, err := range u.chosen() {
			if err == nil {
				u.note(entry, now)
			}
			if err == nil && u.request.Keys != nil {
				found[entry.Name] = true
			}
			if !yield(entry, err) || err != nil {
				return
			}
		}
		if at := slices.IndexFunc(u.request.Keys, func(name string) bool { return !found[name] }); at >= 0 {
			yield(nil, providers.Errorf(providers.CodeNotFound, "The change %s did not write the key %s. Nothing was restored.",
				u.reader.ID, texts.ShortName(u.request.Keys[at])))
		}
	}
}

func (u *undoing) note(entry *journal.Entry, now int64) {
	if entry.Result.Exists() && !entry.Result.At(now).Exists() {
		u.expired++
	}
	if !slices.Contains(u.databases, entry.Database) {
		u.databases = append(u.databases, entry.Database)
	}
}

func (u *undoing) chosen() iter.Seq2[*journal.Entry, error] {
	wanted := map[string]bool{}
	for _, name := range u.request.Keys {
		wanted[name] = true
	}
	return func(yield func(*journal.Entry, error) bool) {
		for entry, err := range u.reader.Entries() {
			if (err != nil || u.request.Keys == nil || wanted[entry.Name]) && !yield(entry, err) {
				return
			}
		}
	}
}

func (u *undoing) writes(
	database string, entries iter.Seq2[*journal.Entry, error], progress providers.Progress,
) providers.Writes {
	return func(yield func(*providers.Write, error) bool) {
		var done int64
		now := time.Now().UnixMilli()
		for entry, err := range entries {
			if err != nil {
				yield(nil, err)
				return
			}
			if entry.Database != database {
				continue
			}
			done++
			progress.Report(done, u.reader.Keys)
			write := &entry.Write
			if u.request.Replace {
				write.When = providers.Regardless
			}
			// Had the change never been made, the key would be gone by now.
			if write.Members == nil && !write.Result.At(now).Exists() {
				write.Record, write.Rest, write.Result = providers.Record{Key: inventory.Key{Name: write.Name}}, nil,
					providers.Fingerprint{}
			}
			if !yield(write, nil) {
				return
			}
		}
	}
}
