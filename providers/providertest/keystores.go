package providertest

import (
	"testing"

	"keyplan/providers"
)

func (f fixture) needKeys() {
	if !f.keyed() {
		f.t.Skip("this engine has tables")
	}
}

func unaskedWriteIsChecked(t *testing.T, f fixture) {
	f.needKeys()
	write := Parse(t, f.Dialect(), f.storing("3", "mine"))
	impact, err := f.Preview(t.Context(), []providers.Statement{write})
	Must(t, err)
	if write.Risk != providers.IfPresent || impact.Loses || impact.Affected != 0 {
		t.Fatalf("a new key: risk %v, impact %+v", write.Risk, impact)
	}
	f.store("3", "theirs")
	if _, err := f.Run(t.Context(), write, providers.RunOptions{}); providers.CodeOf(err) != providers.CodeChanged {
		t.Errorf("error = %v, want CHANGED", err)
	}
	f.expect("3", "theirs")
}

func undoRestoresOrRefuses(t *testing.T, f fixture) {
	f.needKeys()
	overwrite := func() providers.Undo {
		options := providers.RunOptions{Confirmed: true, UndoBytes: providers.MaxUndoBytes}
		result, err := f.Run(t.Context(), Parse(t, f.Dialect(), f.storing("2", "new")), options)
		Must(t, err)
		if result.Undo == nil {
			t.Fatal("the write has no undo")
		}
		return result.Undo
	}
	Must(t, overwrite().Revert(t.Context()))
	f.expect("2", awkward)

	undo := overwrite()
	f.store("2", "theirs")
	if err := undo.Revert(t.Context()); providers.CodeOf(err) != providers.CodeStale {
		t.Errorf("error = %v, want STALE", err)
	}
	f.expect("2", "theirs")
}

func bulkWorkIsExact(t *testing.T, f fixture) {
	f.needKeys()
	bulk, ok := f.Provider.(providers.Bulk)
	if !ok {
		t.Fatal("the provider is not Bulk")
	}
	f.store("[1]:\xff", "\x00\xfe")
	f.store("1:keep", "kept")
	var saved []providers.Record
	Must(t, bulk.Export(t.Context(), providers.Selection{Prefix: "notes:"}, func(record *providers.Record) error {
		saved = append(saved, *record)
		return nil
	}))

	deleted, err := bulk.Delete(t.Context(), "notes:[1]:", providers.BulkOptions{})
	Must(t, err)
	f.expect("1:keep", "kept")
	f.store("1", "newer")
	imported, err := bulk.Import(t.Context(), func(yield func(*providers.Record, error) bool) {
		for i := range saved {
			if !yield(&saved[i], nil) {
				return
			}
		}
	}, providers.BulkOptions{})
	Must(t, err)
	if len(saved) != 4 || deleted.Done != 1 || imported.Done != 1 || imported.Skipped != 3 {
		t.Errorf("exported %d, deleted %+v, imported %+v", len(saved), deleted, imported)
	}
	f.expect("[1]:\xff", "\x00\xfe")
	f.expect("1", "newer")
}
