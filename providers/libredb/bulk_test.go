package libredb

import (
	"context"
	"errors"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
)

func exported(t *testing.T, p *provider, selection providers.Selection) []providers.Record {
	t.Helper()
	var records []providers.Record
	must(t, p.Export(t.Context(), selection, func(record *providers.Record) error {
		records = append(records, *record)
		return nil
	}))
	return records
}

func stringRecord(key, value string) providers.Record {
	return providers.Record{Key: stringKey(key), Value: value}
}

func stores(records ...providers.Record) providers.Writes {
	return providertest.Stores(providers.IfAbsent, records...)
}

func TestExportBringsTheCatalogEntriesThatItNeeds(t *testing.T) {
	p := openWith(t, shop...)
	for _, c := range []struct {
		selection providers.Selection
		want      string
	}{
		{providers.Selection{Prefix: "users:2"}, "@users users:2"},
		{providers.Selection{Prefix: "a"}, "@articles articles:a1"},
		{providers.Selection{Prefix: "refunds:"}, "@refunds"},
		{providers.Selection{Prefix: "config:t"}, "config:theme"},
		{providers.Selection{Prefix: "\x00"}, "@articles @refunds @users"},
		{providers.Selection{Keys: []string{"version", "missing", "version"}}, "version"},
	} {
		var got []string
		for _, record := range exported(t, p, c.selection) {
			got = append(got, strings.Replace(record.Name, catalogPrefix, "@", 1))
		}
		expect(t, "keys", strings.Join(got, " "), c.want)
	}
}

func TestEverythingSurvivesExportAndImport(t *testing.T) {
	for _, name := range []string{"legacy-shop", "v1-odd-keys", "v1-binary", "v1-raw-in-table", "v1-empty-value"} {
		from, to := openFixture(t, name), openWith(t)
		records := exported(t, from, providers.Selection{})
		impact, err := to.Check(t.Context(), "", stores(records...))
		must(t, err)
		expect(t, name, impact, &providers.Impact{})
		must(t, providertest.NewChange(t).Apply(to, stores(records...)))
		expect(t, name, exported(t, to, providers.Selection{}), records)
		expect(t, "keys and commits", []int{len(records), int(to.file.Last().Commits)}, []int{from.file.Last().Len(), 1})
	}
}

func TestImportReplacesOnlyWhenToldAndCanBeUndone(t *testing.T) {
	p := openWith(t, shop...)
	before := exported(t, p, providers.Selection{})
	for when, want := range map[providers.Condition][]int64{providers.IfAbsent: {1, 2, 0}, providers.Regardless: {2, 0, 1}} {
		writes := providertest.Stores(when,
			stringRecord("version", "8"), stringRecord("users:9", "raw"), stringRecord("config:theme", "dark"))
		impact, err := p.Check(t.Context(), "", writes)
		must(t, err)
		expectSaid(t, impact.Warnings, "users:9 is not JSON")
		change := providertest.NewChange(t)
		must(t, change.Apply(p, writes))
		counts := change.Counts()
		expect(t, "changed, left and same", []int64{counts.Changed, counts.Left, counts.Same}, want)
		change.Undo(p)
		expect(t, "after undo", exported(t, p, providers.Selection{}), before)
	}
}

func TestUndoLeavesAKeyThatAnotherProgramHasWritten(t *testing.T) {
	p, change := openWith(t, shop...), providertest.NewChange(t)
	must(t, change.Apply(p, providertest.Deletes(t, p, providers.Selection{Prefix: "config:"})))
	appendOutside(t, p, setRecord("config:theme", "theirs"))
	undo, err := change.TryUndo(p)
	must(t, err)
	expect(t, "left", undo.Counts().LeftNames, []string{"config:theme"})
	expect(t, "keys", exported(t, p, providers.Selection{Prefix: "config:"}),
		[]providers.Record{stringRecord("config:*", "a real star"), stringRecord("config:theme", "theirs")})
}

func TestABadImportWritesNothing(t *testing.T) {
	p, good := openWith(t), stringRecord("a", "1")
	for says, records := range map[string]providers.Records{
		"type hash": stream(good, providers.Record{Key: inventory.Key{Name: "h", Type: inventory.TypeHash}}),
		"expiry":    stream(good, providers.Record{Key: stringKey("t"), ExpiresAt: 1}),
		"a at line 3 cannot be stored: it comes a second time": stream(
			providers.Record{Key: good.Key, Line: 2}, providers.Record{Key: good.Key, Line: 3}),
		"line 2": func(yield func(*providers.Record, error) bool) {
			_ = yield(&good, nil) && yield(nil, errors.New("line 2"))
		},
	} {
		counts, err := providertest.Unkept(t, p, providers.WritesOf(records, providers.IfAbsent))
		if err == nil || !strings.Contains(err.Error(), says) || counts.Changed != 0 || scanAll(t, p).KeysSeen != 0 {
			t.Errorf("%s: %v, %+v", says, err, counts)
		}
	}
}

func TestDeleteIsOneTransaction(t *testing.T) {
	p := openFixture(t, "v1-10050-keys")
	commits, selection := p.file.Last().Commits, providers.Selection{Prefix: "aa:"}
	bytes, first, err := p.Measure(t.Context(), selection)
	must(t, err)
	expect(t, "preview", []any{bytes > 6000, len(first)}, []any{true, providers.MaxChanges})

	ctx, stop := context.WithCancel(t.Context())
	deletes, change := providertest.Deletes(t, p, selection), providertest.NewChange(t)
	change.OnChange = func(string, *providers.Write) { stop() }
	_, err = p.Apply(ctx, deletes, providers.ApplyOptions{Journal: change})
	expectCode(t, err, providers.CodeStopped)
	expect(t, "stopped", []int64{change.Counts().Changed, change.Counts().Unsure, scanAll(t, p).KeysSeen},
		[]int64{0, 0, 10050})

	change = providertest.NewChange(t)
	must(t, change.Apply(p, deletes))
	expect(t, "done", []int64{change.Counts().Changed, scanAll(t, p).KeysSeen, p.file.Last().Commits},
		[]int64{6000, 4050, commits + 1})
	restored := change.Undo(p).Changed
	expect(t, "undone", []int64{restored, scanAll(t, p).KeysSeen}, []int64{6000, 10050})

	err = p.Names(t.Context(), providers.Selection{Prefix: "\x00libredb"}, func(string) error { return nil })
	expectCode(t, err, providers.CodeInvalid)
}

func TestAnImportAsksBeforeItHarmsTheCatalog(t *testing.T) {
	p := openWith(t, shop...)
	impact, err := p.Check(t.Context(), "", stores(stringRecord(catalogPrefix+"tags", "junk")))
	must(t, err)
	expectSaid(t, impact.Warnings, "catalog entry of tags is not JSON")

	// LibreDB strips a BOM before it parses.
	impact, err = p.Check(t.Context(), "", stores(stringRecord(catalogPrefix+"tags", "\ufeff"+`{"kind":"document"}`),
		stringRecord("users:9", "\ufeff"+`{"id":"9","name":"Ada","age":36}`)))
	must(t, err)
	expect(t, "warnings", impact.Warnings, nil)
}
