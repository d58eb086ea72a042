package providertest

import (
	"cmp"
	"slices"
	"testing"

	"keyplan/internal/journal"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Change is one change in a real journal of its own.
type Change struct {
	*journal.Recorder
	t       testing.TB
	journal *journal.Journal
	// Notes are those of the latest Apply.
	Notes []string
	// id is "" until the change has ended with something to undo.
	id    string
	ended bool
}

// NewChange returns a change that keeps images.
func NewChange(t testing.TB) *Change {
	j := &journal.Journal{Dir: t.TempDir()}
	t.Cleanup(j.Close)
	c := &Change{Recorder: j.Record(journal.Header{}, true, 0), t: t, journal: j}
	t.Cleanup(func() { c.end() })
	return c
}

// end reports whether there is something to undo.
func (c *Change) end() bool {
	if !c.ended {
		made, _ := c.Finish()
		c.id, c.ended = made.ID, true
	}
	return c.id != ""
}

// Apply checks writes and carries them out, as if their warnings had been agreed to.
func (c *Change) Apply(bulk providers.Bulk, writes providers.Writes) error {
	return c.applyIn("", bulk, writes)
}

func (c *Change) applyIn(database string, bulk providers.Bulk, writes providers.Writes) error {
	impact, err := bulk.Check(c.t.Context(), database, writes)
	if err == nil {
		options := providers.ApplyOptions{Database: database, Journal: c, Warned: len(impact.Warnings) > 0}
		c.Notes, err = bulk.Apply(c.t.Context(), writes, options)
	}
	return err
}

// Undo ends the change and takes it back. It fails the test unless every key is restored.
func (c *Change) Undo(bulk providers.Bulk) journal.Counts {
	c.t.Helper()
	undo, err := c.TryUndo(bulk)
	Must(c.t, err)
	if left := undo.Counts().LeftNames; len(left) > 0 {
		c.t.Errorf("the undo has left %q", left)
	}
	return undo.Counts()
}

// TryUndo ends the change and restores the keys that are as it left them. It returns
// the undo, which is a change too, and can be called again.
func (c *Change) TryUndo(bulk providers.Bulk) (undo *Change, err error) {
	c.t.Helper()
	undo = NewChange(c.t)
	if !c.end() {
		return undo, nil
	}
	reader, err := c.journal.Open(c.t.Context(), c.id)
	Must(c.t, err)
	defer reader.Close()
	var databases []string
	for entry, err := range reader.Entries() {
		Must(c.t, err)
		if !slices.Contains(databases, entry.Database) {
			databases = append(databases, entry.Database)
		}
	}
	for _, database := range databases {
		err = cmp.Or(err, undo.applyIn(database, bulk, func(yield func(*providers.Write, error) bool) {
			for entry, err := range reader.Entries() {
				Must(c.t, err)
				if entry.Database == database && !yield(&entry.Write, nil) {
					return
				}
			}
		}))
	}
	return undo, err
}

// Unkept carries out writes as [Change.Apply] does, but keeps no images.
func Unkept(t testing.TB, bulk providers.Bulk, writes providers.Writes) (journal.Counts, error) {
	c := &Change{Recorder: new(journal.Recorder), t: t}
	err := c.Apply(bulk, writes)
	return c.Counts(), err
}

// Stores returns the writes of some records.
func Stores(when providers.Condition, records ...providers.Record) providers.Writes {
	return providers.WritesOf(func(yield func(*providers.Record, error) bool) {
		for i := range records {
			if !yield(&records[i], nil) {
				return
			}
		}
	}, when)
}

// Deletes returns the writes that delete the keys which are selected now.
func Deletes(t testing.TB, bulk providers.Bulk, selection providers.Selection) providers.Writes {
	t.Helper()
	var records []providers.Record
	Must(t, bulk.Names(t.Context(), selection, func(name string) error {
		records = append(records, providers.Record{Key: inventory.Key{Name: name}})
		return nil
	}))
	return Stores(providers.Regardless, records...)
}
