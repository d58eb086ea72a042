package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"keyplan/internal/apptest"
	"keyplan/internal/bench"
	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/rdb"
	"keyplan/providers/redis/redistest"
)

// filled returns a server with strings under 16 prefixes, and a fifth of its keys small hashes.
func filled(b *testing.B, keys int) *redistest.Server {
	server := redistest.Start(b, "--enable-debug-command", "local")
	for group := range 16 {
		server.Do("DEBUG", "POPULATE", strconv.Itoa(keys/20), fmt.Sprint("group", group))
	}
	const script = `for i = ARGV[1] + 0, ARGV[1] + 9999 do
		redis.call('HSET', 'user:' .. i, 'name', 'Person ' .. i, 'plan', 'pro', 'credits', i % 977) end`
	for first := 0; first < keys/5; first += 10_000 {
		server.Do("EVAL", script, "0", strconv.Itoa(first))
	}
	return server
}

func BenchmarkOpenSnapshot(b *testing.B) {
	program := bench.Program(b)
	var openings []time.Duration
	for _, keys := range bench.Sizes(1_000_000) {
		server := filled(b, keys)
		server.Do("SAVE")
		path := filepath.Join(server.Do("CONFIG", "GET", "dir").At(1).Text, "dump.rdb")
		var loads, opens []time.Duration
		var peak float64
		for range 3 {
			server.Kill()
			loads = append(loads, bench.Median(1, server.Restart))
			var elapsed time.Duration
			elapsed, peak = bench.Command(b, program, "inventory", path, "--all")
			opens = append(opens, elapsed)
		}
		server.Kill()
		bench.Ratio(fmt.Sprintf("open a snapshot of %d keys and count its prefixes, in %.0f MB", keys, peak),
			bench.Middle(opens), "redis-server's loading", bench.Middle(loads), "at most 0.5x, and 200 MB a million")
		openings = append(openings, bench.Middle(opens))

		file, err := rdb.Engine.Open(b.Context(), providers.Config{Path: path})
		providertest.Must(b, err)
		next := 0
		bench.Figure(fmt.Sprintf("open one of a snapshot's %d keys", keys), bench.Median(101, func() {
			next += 1999
			value, err := file.(providers.KeyStore).ReadValue(b.Context(), "user:"+strconv.Itoa(next%(keys/5)))
			if err != nil || !value.Exists {
				b.Fatal(value, err)
			}
		}).String(), "under 10 ms")
		providertest.Must(b, file.Close())
	}
	if bench.Large() {
		bench.Ratio("open a snapshot of ten times the keys", openings[1], "the smaller", openings[0], "about 10x")
	}
}

func BenchmarkCopyAndCompare(b *testing.B) {
	const keys = 1_000_000
	program, from, to := bench.Program(b), filled(b, keys), redistest.Start(b)
	night, export := apptest.Snapshot(b, from), filepath.Join(b.TempDir(), "keys.jsonl")
	b.Setenv("KEYPLAN_UNDO_KEY", "journalled, as in the window")
	exporting, _ := bench.Command(b, program, "export", from.Address(), export)
	importing, _ := bench.Command(b, program, "import", to.Address(), export, "--yes")
	providertest.Must(b, os.Remove(export))
	for _, source := range [][2]string{{"a snapshot", night}, {"a server", from.Address()}} {
		to.Do("FLUSHALL")
		elapsed, peak := bench.Command(b, program, "copy", source[1], to.Address(), "--yes")
		bench.Ratio(fmt.Sprintf("copy %d keys from %s, in %.0f MB", keys, source[0], peak),
			elapsed, "export and import", exporting+importing, "under 1x, and 300 MB")
		elapsed, peak = bench.Command(b, program, "diff", source[1], to.Address())
		bench.Ratio(fmt.Sprintf("compare %d keys of %s with a server, in %.0f MB", keys, source[0], peak),
			elapsed, "one export", exporting, "at most 1.5x, and 300 MB")
	}
}
