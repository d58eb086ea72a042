package keyquery_test

import (
	"slices"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/keyquery"
	"keyplan/providers/libredb"
	"keyplan/providers/providertest"
	"keyplan/providers/redis"
	"keyplan/providers/redis/redistest"
)

// database runs key queries on a real provider.
type database struct {
	testing.TB
	providers.Provider
	options keyquery.Options
}

func open(t testing.TB, config providers.Config) database {
	provider, err := redis.Engine.Open(t.Context(), config)
	providertest.Must(t, err)
	t.Cleanup(func() { provider.Close() })
	return database{TB: t, Provider: provider}
}

func onRedis(t testing.TB, lines ...string) (*redistest.Server, database) {
	server := redistest.Start(t)
	server.Run(lines...)
	return server, open(t, server.Config())
}

func onFile(t testing.TB, rows ...[]string) database {
	provider, err := libredb.Engine.Scratch(t.Context(), rows)
	providertest.Must(t, err)
	t.Cleanup(func() { provider.Close() })
	return database{TB: t, Provider: provider}
}

func (d database) dialect() providers.Dialect { return keyquery.DialectOf(d.Provider) }

func (d database) query(text string) *keyquery.Query {
	d.Helper()
	return keyquery.Of(providertest.Parse(d, d.dialect(), text))
}

// try returns each row as its cells with | between them, and the notes.
func (d database) try(text string) (rows, notes []string, err error) {
	d.Helper()
	result, err := d.query(text).Run(d.Context(), d.Provider.(providers.KeyStreamer), d.options)
	if err != nil {
		return nil, nil, err
	}
	err = result.EachPage(d.Context(), func(page *providers.Result) error {
		for _, row := range page.Rows {
			cells := make([]string, len(row))
			for i, cell := range row {
				cells[i] = cell.Text
				if cell == providers.Null {
					cells[i] = "NULL"
				}
			}
			rows = append(rows, strings.Join(cells, "|"))
		}
		notes = page.Notes
		return nil
	})
	return rows, notes, err
}

// want compares the rows, in any order unless the query has an ORDER BY, and returns the notes.
func (d database) want(text string, want ...string) string {
	d.Helper()
	got, notes, err := d.try(text)
	if !strings.Contains(text, "ORDER BY") {
		got, want = slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))
	}
	if err != nil || !slices.Equal(got, want) {
		d.Errorf("%s\n got %d: %.60q\nwant %d: %.60q\nerror %v", text, len(got), got[:min(len(got), 12)], len(want), want[:min(len(want), 12)], err)
	}
	return strings.Join(notes, " ")
}

func mustHold(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%.300q lacks %q", text, part)
		}
	}
}
