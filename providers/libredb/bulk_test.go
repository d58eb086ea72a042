package libredb

import (
	"context"
	"errors"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/inventory"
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
		impact, err := to.PreviewImport(t.Context(), stream(records...), false)
		must(t, err)
		expect(t, name, impact, &providers.Impact{})
		_, err = to.Import(t.Context(), stream(records...), providers.BulkOptions{})
		must(t, err)
		expect(t, name, exported(t, to, providers.Selection{}), records)
		expect(t, "keys and commits", []int{len(records), int(to.file.Last().Commits)}, []int{from.file.Last().Len(), 1})
	}
}

func TestImportReplacesOnlyWhenToldAndCanBeUndone(t *testing.T) {
	p := openWith(t, shop...)
	before, records := exported(t, p,
		providers.Selection{}), stream(stringRecord("version", "8"), stringRecord("users:9", "raw"))
	for _, replace := range []bool{false, true} {
		impact, err := p.PreviewImport(t.Context(), records, replace)
		must(t, err)
		expect(t, "loses", impact.Loses, replace)
		expectSaid(t, impact.Warnings, "users:9 is not JSON")
		result, err := p.Import(t.Context(), records,
			providers.BulkOptions{Replace: replace, UndoBytes: providers.MaxUndoBytes})
		must(t, err)
		expect(t, "counts", []int64{result.Done, result.Skipped}, []int64{1 + impact.Affected, 1 - impact.Affected})
		must(t, result.Undo.Revert(t.Context()))
		expect(t, "after undo", exported(t, p, providers.Selection{}), before)
	}
}

func TestABadImportWritesNothing(t *testing.T) {
	p, good := openWith(t), stringRecord("a", "1")
	for says, records := range map[string]providers.Records{
		"type hash": stream(good, providers.Record{Key: inventory.Key{Name: "h", Type: inventory.TypeHash}}),
		"expiry":    stream(good, providers.Record{Key: stringKey("t"), ExpiresAt: 1}),
		"line 2": func(yield func(*providers.Record, error) bool) {
			_ = yield(&good, nil) && yield(nil, errors.New("line 2"))
		},
	} {
		_, previewErr := p.PreviewImport(t.Context(), records, false)
		result, err := p.Import(t.Context(), records, providers.BulkOptions{})
		if previewErr == nil || err == nil || !strings.Contains(err.Error(), says) ||
			result.Done != 0 || scanAll(t, p).KeysSeen != 0 {
			t.Errorf("%s: %v, %v, %+v", says, previewErr, err, result)
		}
	}
}

func TestDeleteIsOneTransaction(t *testing.T) {
	p := openFixture(t, "v1-10050-keys")
	commits := p.file.Last().Commits
	impact, err := p.PreviewDelete(t.Context(), "aa:", nil)
	must(t, err)
	expect(t, "preview", []int{int(impact.Affected), len(impact.Changes)}, []int{6000, providers.MaxChanges})

	ctx, stop := context.WithCancel(t.Context())
	result, err := p.Delete(ctx, "aa:", providers.BulkOptions{Progress: func(int64, int64) { stop() }})
	expectCode(t, err, providers.CodeStopped)
	expect(t, "stopped", []int64{result.Done, scanAll(t, p).KeysSeen}, []int64{0, 10050})

	result, err = p.Delete(t.Context(), "aa:", providers.BulkOptions{UndoBytes: providers.MaxUndoBytes})
	must(t, err)
	expect(t, "done", []int64{result.Done, scanAll(t, p).KeysSeen, p.file.Last().Commits},
		[]int64{6000, 4050, commits + 1})
	must(t, result.Undo.Revert(t.Context()))
	expect(t, "undone", []int{len(result.Undo.Keys()), int(scanAll(t, p).KeysSeen)}, []int{6000, 10050})

	for _, prefix := range []string{"", "\x00libredb"} {
		_, err = p.Delete(t.Context(), prefix, providers.BulkOptions{})
		expectCode(t, err, providers.CodeInvalid)
	}
}

func TestAnImportAsksBeforeItHarmsTheCatalog(t *testing.T) {
	p := openWith(t, shop...)
	impact, err := p.PreviewImport(t.Context(), stream(stringRecord(catalogPrefix+"tags", "junk")), false)
	must(t, err)
	expectSaid(t, impact.Warnings, "catalog entry of tags is not JSON")

	// LibreDB strips a BOM before it parses.
	impact, err = p.PreviewImport(t.Context(), stream(stringRecord(catalogPrefix+"tags", "\ufeff"+`{"kind":"document"}`),
		stringRecord("users:9", "\ufeff"+`{"id":"9","name":"Ada","age":36}`)), false)
	must(t, err)
	expect(t, "warnings", impact.Warnings, nil)
}
