package libredb

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
)

var must = providertest.Must

// shop has a table, a collection, an empty table, plain groups and lone keys.
var shop = [][]string{
	{catalogPrefix + "users", `{"kind":"relational","schema":{"primaryKey":"id","columns":{"name":"string","id":"string","age":"number"}}}`},
	{catalogPrefix + "refunds", `{"schema":{"columns":{"id":"string","paid":"boolean","meta":"object"},"primaryKey":"id"},"kind":"relational"}`},
	{catalogPrefix + "articles", `{"kind":"document"}`},
	{"users:1", `{"id":"1","name":"Mina","age":31}`},
	{"users:2", `{"id":"2","name":"Oluf","age":44}`},
	{"users:3", `{"id":"3","name":"Tariq","age":27}`},
	{"articles:a1", `{"title":"Note 1"}`},
	{"config:theme", "dark"},
	{"config:*", "a real star"},
	{"version", "7"},
	{"", "empty"},
}

func openWith(t testing.TB, rows ...[]string) *provider {
	t.Helper()
	p, err := createWith(t.Context(), filepath.Join(t.TempDir(), "db.libredb"), rows)
	must(t, err)
	t.Cleanup(func() { must(t, p.Close()) })
	return p
}

func openPath(t testing.TB, path string) *provider {
	t.Helper()
	p, err := open(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { must(t, p.Close()) })
	return p
}

// openFixture opens a copy.
func openFixture(t testing.TB, name string) *provider {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".libredb")
	must(t, err)
	path := filepath.Join(t.TempDir(), "db.libredb")
	must(t, os.WriteFile(path, data, 0o600))
	return openPath(t, path)
}

func openToAppend(t testing.TB, path string) *os.File {
	t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	must(t, err)
	t.Cleanup(func() { file.Close() })
	return file
}

// appendOutside writes as the app that owns the file would.
func appendOutside(t testing.TB, p *provider, data []byte) {
	t.Helper()
	file := openToAppend(t, p.file.Path())
	defer file.Close()
	_, err := file.Write(data)
	must(t, err)
}

func scanAll(t testing.TB, p *provider) *inventory.Inventory {
	t.Helper()
	inv, err := p.ScanAll(t.Context(), providers.ScanOptions{})
	must(t, err)
	return inv
}

func run(t testing.TB, p *provider, text string, options providers.RunOptions) (*providers.Result, error) {
	t.Helper()
	return p.Run(t.Context(), providertest.Parse(t, p.Dialect(), text), options)
}

// names returns the first cell of every row of every page.
func names(t testing.TB, result *providers.Result, err error) []string {
	t.Helper()
	must(t, err)
	var all []string
	must(t, result.EachPage(t.Context(), func(page *providers.Result) error {
		for _, row := range page.Rows {
			all = append(all, row[0].Text)
		}
		return nil
	}))
	return all
}

func keysOf(t testing.TB, p *provider, text string) []string {
	t.Helper()
	result, err := run(t, p, text, providers.RunOptions{})
	return names(t, result, err)
}

func stream(records ...providers.Record) providers.Records {
	return func(yield func(*providers.Record, error) bool) {
		for i := range records {
			if !yield(&records[i], nil) {
				return
			}
		}
	}
}

func expect[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !cmp.Equal(got, want, cmpopts.EquateEmpty()) {
		t.Errorf("%s (-want +got):\n%s", what, cmp.Diff(want, got, cmpopts.EquateEmpty()))
	}
}

func expectSaid(t testing.TB, sentences []string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(strings.Join(sentences, " "), word) {
			t.Errorf("%q does not say %q", sentences, word)
		}
	}
}

func expectCode(t testing.TB, err error, want providers.Code, words ...string) {
	t.Helper()
	if providers.CodeOf(err) != want {
		t.Fatalf("error = %v, want %s", err, want)
	}
	expectSaid(t, []string{err.Error()}, words...)
}
