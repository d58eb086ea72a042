package workbench

import (
	"context"
	"slices"
	"sync"

	"keyplan/providers"
)

// maxUndos is how many writes can be taken back, if their images fit in memory.
const maxUndos = 100

// undoStack holds the before-images of the latest writes, newest last.
type undoStack struct {
	mu      sync.Mutex
	entries []*undoEntry
}

type undoEntry struct {
	what string
	// status is where the write ran, which the console may have left since.
	status providers.Status
	image  providers.Undo
	// changes are those of the write's own preview, if it had one.
	changes []providers.Change
}

// push does nothing with an entry that has no image.
func (s *undoStack) push(entry *undoEntry) {
	if entry.image == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries = append(s.entries, entry)
	keep, size := 0, int64(0)
	for _, entry := range slices.Backward(s.entries) {
		if size += entry.image.Size(); size > providers.MaxUndoBytes || keep == maxUndos {
			break
		}
		keep++
	}
	s.entries = slices.Delete(s.entries, 0, len(s.entries)-keep)
}

func (s *undoStack) top() *undoEntry {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.entries) == 0 {
		return nil
	}
	return s.entries[len(s.entries)-1]
}

func (s *undoStack) drop(entry *undoEntry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.entries = slices.DeleteFunc(s.entries, func(other *undoEntry) bool { return other == entry })
}

func (c *Connection) undoBytes() int64 {
	if c.options.Undo {
		return providers.MaxUndoBytes
	}
	return 0
}

// Undoable describes the write that Undo would take back, or is "" if there is none.
func (c *Connection) Undoable() string {
	if entry := c.undo.top(); entry != nil {
		return entry.what
	}
	return ""
}

// Undo takes back the latest write that has a before-image, through the gate. If
// its keys have changed since, it refuses and discards that image, so that the
// write before it comes next.
func (c *Connection) Undo(ctx context.Context, ask Asker) error {
	entry := c.undo.top()
	if entry == nil {
		return providers.Errorf(providers.CodeInvalid, "There is nothing to undo on this connection.")
	}
	keys := entry.image.Keys()
	a := &action{
		verb: "Undo", status: entry.status,
		what: "Take back: " + entry.what,
		why:  []string{"Undo puts back the value and expiry from before that write, unless the key has changed since."},
		preview: func(ctx context.Context) (*providers.Impact, error) {
			return c.previewUndo(ctx, entry)
		},
	}
	_, err := c.pass(ctx, a, ask)
	if err != nil {
		return err
	}
	err = entry.image.Revert(ctx)
	if err == nil || providers.CodeOf(err) == providers.CodeStale {
		c.undo.drop(entry)
	}
	c.afterBulk(ctx, a.what, "undone", err, providers.Update{Keys: keys})
	return err
}

func (c *Connection) previewUndo(ctx context.Context, entry *undoEntry) (*providers.Impact, error) {
	impact := &providers.Impact{Loses: true, Affected: providers.Unknown, NoUndo: "An undo cannot itself be undone."}
	keys := entry.image.Keys()
	store, ok := c.Provider.(providers.KeyStore)
	if !ok || len(keys) > providers.MaxChanges || entry.status.Database != c.Status(Shared).Database {
		return impact, nil
	}
	infos, err := store.Describe(ctx, keys)
	impact.Affected = 0
	for _, info := range infos {
		change := providers.Change{KeyInfo: info}
		if at := slices.IndexFunc(entry.changes, func(made providers.Change) bool { return made.Name == info.Name }); at >= 0 {
			change.Before, change.After = entry.changes[at].After, entry.changes[at].Before
		}
		if impact.Changes = append(impact.Changes, change); info.Exists {
			impact.Affected++
		}
	}
	return impact, err
}
