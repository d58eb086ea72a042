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
	overwrite := func() *Change {
		change := NewChange(t)
		options := providers.RunOptions{Confirmed: true, Journal: change}
		_, err := f.Run(t.Context(), Parse(t, f.Dialect(), f.storing("2", "new")), options)
		Must(t, err)
		return change
	}
	bulk := f.Provider.(providers.Bulk)
	overwrite().Undo(bulk)
	f.expect("2", awkward)

	change := overwrite()
	f.store("2", "theirs")
	undo, err := change.TryUndo(bulk)
	Must(t, err)
	if counts := undo.Counts(); counts.Left != 1 || counts.Changed != 0 {
		t.Errorf("undo = %+v, want one key left", counts)
	}
	f.expect("2", "theirs")
}

func bulkWorkIsExact(t *testing.T, f fixture) {
	f.needKeys()
	bulk := f.Provider.(providers.Bulk)
	f.store("[1]:\xff", "\x00\xfe")
	f.store("1:keep", "kept")
	var saved []providers.Record
	Must(t, bulk.Export(t.Context(), providers.Selection{Prefix: "notes:"}, func(record *providers.Record) error {
		saved = append(saved, *record)
		return nil
	}))

	deletion, insertion := NewChange(t), NewChange(t)
	Must(t, deletion.Apply(bulk, Deletes(t, bulk, providers.Selection{Prefix: "notes:[1]:"})))
	f.expect("1:keep", "kept")
	f.store("1", "newer")
	Must(t, insertion.Apply(bulk, Stores(providers.IfAbsent, saved...)))
	deleted, imported := deletion.Counts(), insertion.Counts()
	if len(saved) != 4 || deleted.Changed != 1 || imported.Changed != 1 || imported.Left != 3 {
		t.Errorf("exported %d, deleted %+v, imported %+v", len(saved), deleted, imported)
	}
	f.expect("[1]:\xff", "\x00\xfe")
	f.expect("1", "newer")
}
