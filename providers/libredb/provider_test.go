package libredb

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/panels"
	"keyplan/providers/providertest"
)

func outline(inv *inventory.Inventory) []string {
	var rows []string
	for group := range inv.Rows() {
		row := fmt.Sprint(group.Name, " ", group.Kind, " ", group.Count)
		for _, column := range group.Columns {
			row += " " + column.Name
			if column.Primary {
				row += "!"
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func TestInventoryFollowsTheCatalog(t *testing.T) {
	inv, err := openWith(t, shop...).Inventory(t.Context())
	must(t, err)
	expect(t, "rows", outline(inv), []string{
		"users:* relational 3 name id! age",
		"config:* key-value 2 key! value",
		"articles:* document 1 id! document",
		" key-value 1 key! value",
		"version key-value 1 key! value",
		"refunds:* relational 0 id! paid meta",
	})
	shape := inv.Groups[0].Shapes[0]
	expect(t, "the shape of users", append(shape.Fields, shape.String()), []string{"id", "name", "age", "users:<int>"})
	expect(t, "reach", []any{inv.Complete, inv.KeysSeen}, []any{true, int64(8)})
}

func TestABadCatalogEntryDegradesOnlyItsNamespace(t *testing.T) {
	inv := scanAll(t, openFixture(t, "v1-bad-catalog"))
	expect(t, "rows", outline(inv), []string{"broken:* key-value 1 key! value", "plain:* key-value 0 key! value"})
	expectSaid(t, inv.Notes, "broken is not JSON", "future has a kind")

	inv = scanAll(t, openFixture(t, "legacy-loose-names"))
	expect(t, "rows", outline(inv), []string{
		":* key-value 1 key! value", "lone:* key-value 1 key! value", "m:* relational 1 id! n", "tenant:* key-value 1 key! value"})
	expectSaid(t, inv.Notes, "tenant:7 has a name")
}

func TestTheFirstReadingIsBoundedAndTheWholeScanExact(t *testing.T) {
	p := openFixture(t, "v1-10050-keys")
	first, err := p.Inventory(t.Context())
	must(t, err)
	expect(t, "first", outline(first), []string{"aa:* key-value 6000 key! value", "mm:* key-value 4000 key! value"})
	expect(t, "first reach", []any{first.Complete, first.LookupPrefix("zz:")}, []any{false, inventory.NotSeen})
	expectSaid(t, first.Notes, "10,000 keys")
	whole := scanAll(t, p)
	expect(t, "whole", []any{whole.Complete, whole.KeysSeen, outline(whole)[2]},
		[]any{true, int64(10050), "zz:* key-value 50 key! value"})

	_, err = providertest.Unkept(t, p, providertest.Deletes(t, p, providers.Selection{Prefix: "zz:"}))
	must(t, err)
	appendOutside(t, p, setRecord(catalogPrefix+"aa", `{"kind":"document"}`))
	first, err = p.Inventory(t.Context())
	must(t, err)
	expect(t, "exactly 10,000 keys", []any{first.Complete, first.Groups[0].Kind}, []any{true, kindDocument})
	expect(t, "the earlier reading", whole.Keys.At(10049).Name[:3], "zz:")
}

func TestShapesThatAlternateAreBothSeen(t *testing.T) {
	var rows [][]string
	for id := 1000; id < 2000; id++ {
		rows = append(rows, []string{fmt.Sprint("user:", id), "x"}, []string{fmt.Sprint("user:", id, ":cart"), "y"})
	}
	group := scanAll(t, openWith(t, rows...)).Groups[0]
	if len(group.Shapes) != 2 || group.SampleSize != maxSample {
		t.Errorf("shapes = %v of %d", group.Shapes, group.SampleSize)
	}
}

func TestReads(t *testing.T) {
	p := openWith(t, shop...)
	for text, want := range map[string][]string{
		"get users:2":             {"users:2"},
		`get ""`:                  {""},
		"prefix users:":           {"users:1", "users:2", "users:3"},
		"range users:1 users:3":   {"users:1", "users:2"},
		`range "" config:theme`:   {"", "articles:a1", "config:*"},
		`range "\x00libredb" "b"`: {"articles:a1"},
	} {
		expect(t, text, keysOf(t, p, text), want)
	}
	for text, says := range map[string]string{
		"get users":                       "no key users",
		"get users:*":                     "no wildcards",
		"prefix x":                        "No key starts with x",
		"range z a":                       "before END",
		`get "\x00libredb:catalog:users"`: "LibreDB's own",
		`prefix "\x00"`:                   "LibreDB's own",
	} {
		result, err := run(t, p, text, providers.RunOptions{})
		expect(t, text, names(t, result, err), nil)
		expectSaid(t, result.Notes, says)
	}
	result, err := run(t, p, "get config:theme", providers.RunOptions{MaxCellBytes: 2})
	must(t, err)
	expect(t, "a cut value", result.Rows, [][]providers.Cell{{{Text: "config:theme"}, {Text: "da", Size: 4}}})
}

func TestPagesComeFromOneMomentAndOutliveTheFile(t *testing.T) {
	p := openFixture(t, "v1-10050-keys")
	result, err := run(t, p, "prefix mm:", providers.RunOptions{})
	must(t, err)
	expect(t, "first page", []int64{int64(len(result.Rows)), result.Total}, []int64{providers.PageRows, 4000})
	must(t, os.Truncate(p.file.Path(), 0))
	expect(t, "after the cut", keysOf(t, p, "prefix mm:"), nil)
	if all := names(t, result, nil); len(slices.Compact(all)) != 4000 || !slices.IsSorted(all) {
		t.Errorf("%d rows", len(all))
	}
}

func preview(t *testing.T, p *provider, buffer string) *providers.Impact {
	t.Helper()
	impact, err := p.Preview(t.Context(), p.Dialect().Parse(buffer))
	must(t, err)
	return impact
}

func TestPreview(t *testing.T) {
	p := openWith(t, shop...)
	info := func(key string, size int64) inventory.KeyInfo {
		return inventory.KeyInfo{Key: stringKey(key), Exists: true, Size: size}
	}
	expect(t, "harmless", preview(t, p, "put new 1\ndelete absent\nput absent 2\nget version"), &providers.Impact{Bytes: 19})
	expect(t, "one write undoes another", preview(t, p, "put new 1\nput new 2"), &providers.Impact{Loses: true, Bytes: 8})
	expect(t, "losses", preview(t, p, "put config:theme light\ndelete version\ndelete version"),
		&providers.Impact{Loses: true, Affected: 2, Bytes: 42,
			Changes: []providers.Change{
				{KeyInfo: info("config:theme", 4), Before: new(providers.Text("dark")), After: new(providers.Text("light"))},
				{KeyInfo: info("version", 1), Before: new(providers.Text("7"))},
			}})
}

func TestATailIsCutOnlyAfterAsking(t *testing.T) {
	p := openFixture(t, "legacy-mid-length-flip")
	expectSaid(t, p.Status().Notices, "142 bytes at offset 31", "damaged length")
	expectSaid(t, preview(t, p, "put new 1").Warnings, "142 bytes", "saving it beside the file")
	_, err := run(t, p, "put new 1", providers.RunOptions{})
	expectCode(t, err, providers.CodeChanged, "torn tail")

	result, err := run(t, p, "put new 1", providers.RunOptions{Confirmed: true})
	must(t, err)
	expectSaid(t, result.Notes, "db.libredb.tail-31")
	expect(t, "status", p.Status(), providers.Status{Address: p.file.Path(), Version: "LibreDB legacy format"})
}

func TestALockedFileIsReadButNotWritten(t *testing.T) {
	p := openWith(t, shop...)
	must(t, os.WriteFile(p.file.Path()+".lock", []byte("libredb-lock\n41\nbuild-7\n0123456789abcdef\n"), 0o600))
	expect(t, "a read", keysOf(t, p, "get version"), []string{"version"})
	_, err := run(t, p, "put new 1", providers.RunOptions{})
	expectCode(t, err, providers.CodeLocked, "process 41 on build-7")
	expectSaid(t, p.Status().Notices, "process 41 on build-7")
	expectCode(t, p.Watch(t.Context(), panels.PanelRequest{ID: panelSessions}, nil),
		CodeSessionsRefusal, "no sessions", "process 41")
}

func TestSearch(t *testing.T) {
	p := openFixture(t, "v1-10050-keys")
	appendOutside(t, p, setRecord("\x00aa:hidden", ""))
	for filter, want := range map[providers.KeyFilter]int{
		{}:                                     10050,
		{Text: "aa:"}:                          6000,
		{Text: "z*", Pattern: true}:            50,
		{Text: "[mz]?:*", Pattern: true}:       4050,
		{Text: "z*"}:                           0,
		{Text: "aa", Type: inventory.TypeHash}: 0,
	} {
		result, err := p.Search(t.Context(), filter)
		expect(t, fmt.Sprint(filter), len(slices.Compact(names(t, result, err))), want)
	}
}

func TestALargeValueIsPagedAndSavedWhole(t *testing.T) {
	large := strings.Repeat("€", providers.MaxValueBytes)
	p := openWith(t, []string{"large", large})
	value, err := p.ReadValue(t.Context(), "large")
	must(t, err)
	pages := names(t, value.Page, nil)
	var saved strings.Builder
	must(t, p.SaveValue(t.Context(), "large", &saved))
	if len(pages) != 4 || strings.Join(pages, "") != large || saved.String() != large || value.Size != int64(len(large)) {
		t.Errorf("%d pages, %d bytes saved", len(pages), saved.Len())
	}
	if missing, err := p.ReadValue(t.Context(), "missing"); err != nil || missing.Exists || missing.Page != nil {
		t.Errorf("a missing key: %+v, %v", missing, err)
	}
	expectCode(t, p.SaveValue(t.Context(), "missing", &saved), providers.CodeNotFound)
}

func TestArchive(t *testing.T) {
	p := openWith(t, shop...)
	for _, text := range []string{
		"put version 8", "delete version", "delete never", "delete users:1", "put users:1 back",
	} {
		providertest.Rows(t, p, text)
	}
	versions, err := p.Versions(t.Context(), "version", 2)
	must(t, err)
	expect(t, "versions", versions,
		[]providers.Version{{Commit: 2, Earlier: 1, Value: "8"}, {Commit: 3, Earlier: 2, Deleted: true}})
	defer func(usual int64) { maxVersionBytes = usual }(maxVersionBytes)
	maxVersionBytes = 1
	for limit, want := range map[int]int{100: 1, 0: 3} {
		versions, err = p.Versions(t.Context(), "users:1", limit)
		must(t, err)
		expect(t, "versions past the bound in bytes", len(versions), want)
	}
	deleted, err := p.DeletedKeys(t.Context())
	expect(t, "deleted", names(t, deleted, err), []string{"version"})

	must(t, p.SaveCompacted(t.Context(), p.file.Path()+".copy"))
	compacted := openPath(t, p.file.Path()+".copy")
	expect(t, "the copy", exported(t, compacted, providers.Selection{}), exported(t, p, providers.Selection{}))
	deleted, err = compacted.DeletedKeys(t.Context())
	expect(t, "deleted in the copy", names(t, deleted, err), nil)
}

// The file is too large for its values to be held in memory.
func TestALargeFileGivesExactValuesOrAnError(t *testing.T) {
	huge := strings.Repeat("0123456789", 1<<20)
	rows := append([][]string{{"blob:1", huge}, {"blob:2", huge[:100]}}, shop...)
	p := openPath(t, openWith(t, rows...).file.Path())
	expect(t, "fields", scanAll(t, p).Groups[0].Shapes[0].Fields, []string{"id", "name", "age"})
	expect(t, "before", preview(t, p, "delete blob:1").Changes[0].Before,
		&providers.Cell{Text: huge[:providers.MaxPreviewBytes], Size: int64(len(huge))})
	change := providertest.NewChange(t)
	_, err := run(t, p, "delete users:2", providers.RunOptions{Confirmed: true, Journal: change})
	must(t, err)
	change.Undo(p)
	expect(t, "undone", providertest.Rows(t, p, "get users:2"), shop[4:5])

	if records := exported(t, p, providers.Selection{Prefix: "blob:"}); len(records) != 2 ||
		records[0].Value != huge || records[1].Value != huge[:100] {
		t.Error("the export differs")
	}

	page, err := run(t, p, "prefix blob:", providers.RunOptions{})
	must(t, err)
	file, err := os.OpenFile(p.file.Path(), os.O_WRONLY, 0)
	must(t, err)
	defer file.Close()
	_, err = file.WriteAt([]byte("x"), int64(len(huge))+100)
	must(t, err)
	_, err = page.Next(t.Context())
	expectCode(t, err, providers.CodeStale)
	if len(page.Rows) != 1 || page.Total != 2 || page.Rows[0][1].Text != huge {
		t.Errorf("the first page has %d rows of %d", len(page.Rows), page.Total)
	}
}

func TestPagesThatAreReadAheadHoldEveryRowOnce(t *testing.T) {
	const keys = 9000
	rows := make([][]string, keys)
	for i := range rows {
		n := i * 7919 % keys
		rows[i] = []string{fmt.Sprintf("k:%05d", n), strings.Repeat(fmt.Sprintf("%05d", n), n%500)}
	}
	p := openPath(t, openWith(t, rows...).file.Path())
	slices.SortFunc(rows, slices.Compare)
	for _, limit := range []int{0, 40} {
		result, err := run(t, p, "prefix k:", providers.RunOptions{MaxCellBytes: limit})
		must(t, err)
		seen := 0
		must(t, result.EachPage(t.Context(), func(page *providers.Result) error {
			for _, row := range page.Rows {
				if row[0].Text != rows[seen][0] || row[1] != providers.Text(rows[seen][1]).Cut(limit) {
					return fmt.Errorf("row %d = %.60v", seen, row)
				}
				seen++
			}
			return nil
		}))
		expect(t, "rows", seen, keys)
	}
}
