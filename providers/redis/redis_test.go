package redis_test

import (
	"slices"
	"strings"
	"testing"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/panels"
	"keyplan/providers/providertest"
	"keyplan/providers/redis"
	"keyplan/providers/redis/redistest"
)

var must = providertest.Must

// database is everything that the Redis provider is.
type database interface {
	providers.Provider
	providers.DatabaseLister
	providers.KeyStore
	providers.Bulk
	panels.Monitor
}

func open(t testing.TB, config providers.Config) database {
	t.Helper()
	provider, err := redis.Engine.Open(t.Context(), config)
	must(t, err)
	t.Cleanup(func() { provider.Close() })
	return provider.(database)
}

// start returns a server that has run the given lines, and a provider on it.
func start(t testing.TB, lines ...string) (*redistest.Server, database) {
	t.Helper()
	server := redistest.Start(t)
	server.Run(lines...)
	return server, open(t, server.Config())
}

// proxied is start with a proxy in between, whose counts begin before the provider connects.
func proxied(t testing.TB, lines ...string) (*redistest.Server, *redistest.Proxy, database) {
	t.Helper()
	server := redistest.Start(t)
	server.Run(lines...)
	proxy := redistest.StartProxy(t, server)
	return server, proxy, open(t, proxy.Config())
}

// repeat returns a line that runs a command n times. Its arguments are Lua, with i counting from 1.
func repeat(n, arguments string) string {
	return texts.QuoteAll("EVAL", "for i=1,"+n+" do redis.call("+arguments+") end", "0")
}

func as(config providers.Config, user, password string) providers.Config {
	config.User, config.Secrets.Password = user, password
	return config
}

func rowsOf(t testing.TB, result *providers.Result) (rows []string) {
	t.Helper()
	must(t, result.EachPage(t.Context(), func(page *providers.Result) error {
		rows = append(rows, joined(page.Rows)...)
		return nil
	}))
	return rows
}

func joined(rows [][]providers.Cell) (lines []string) {
	for _, row := range rows {
		values := make([]string, len(row))
		for i, cell := range row {
			values[i] = cell.Text
		}
		lines = append(lines, strings.Join(values, "|"))
	}
	return lines
}

func wantLines(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %.500q, want %.500q", got, want)
	}
}

func wantError(t testing.TB, err error, code providers.Code, words string) {
	t.Helper()
	if providers.CodeOf(err) != code || !strings.Contains(err.Error(), words) {
		t.Errorf("error = %s %v, want %s with %q", providers.CodeOf(err), err, code, words)
	}
}

func TestConformance(t *testing.T) {
	providertest.Run(t, providertest.Subject{Engine: redis.Engine, Config: func(t *testing.T) providers.Config { return redistest.Start(t).Config() }})
}

func TestScratchRunsItsSetup(t *testing.T) {
	scratch, err := redis.Engine.Scratch(t.Context(), [][]string{{"HSET", "user:1", "name", "a b"}})
	must(t, err)
	if rows := providertest.Rows(t, scratch, "HGET user:1 name"); rows[0][0] != "a b" {
		t.Errorf("rows = %q", rows)
	}
	must(t, scratch.Close())
	_, err = redis.Engine.Scratch(t.Context(), [][]string{{"SET", "a", "1"}, {"LPUSH", "a", "1"}})
	wantError(t, err, providers.CodeInvalid, "Row 2")
}
