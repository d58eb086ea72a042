package redis_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"keyplan/internal/bench"
	"keyplan/internal/export"
	"keyplan/providers"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

func sizes() []int {
	if bench.Large() {
		return []int{1e6, 1e7}
	}
	return []int{1e6}
}

// populated starts a server with small strings under 20 prefixes.
func populated(b *testing.B, keys int) *redistest.Server {
	server := redistest.Start(b, "--enable-debug-command", "local")
	for group := range 20 {
		server.Do("DEBUG", "POPULATE", strconv.Itoa(keys/20), fmt.Sprint("group", group))
	}
	return server
}

func timeCLI(b *testing.B, server *redistest.Server, stdin io.Reader, args ...string) time.Duration {
	command := exec.CommandContext(b.Context(), "redis-cli", append([]string{"-p", strconv.Itoa(server.Port)}, args...)...)
	command.Stdin = stdin
	return bench.Median(1, func() { must(b, command.Run()) })
}

func BenchmarkFirstReading(b *testing.B) {
	proxy := redistest.StartProxy(b, populated(b, 1e5))
	proxy.SetDelay(10 * time.Millisecond)
	elapsed := bench.Median(1, func() { firstReading(b, open(b, proxy.Config())) })
	bench.Figure("Redis first reading, with the handshake", fmt.Sprintf("%d round trips, %s through a 10 ms delay", proxy.RoundTrips(), bench.Round(elapsed)), "at most 20")
}

func BenchmarkScanAll(b *testing.B) {
	for _, keys := range sizes() {
		server := populated(b, keys)
		db, what := open(b, server.Config()), fmt.Sprintf("Redis scan of %dM keys", keys/1e6)
		scan := func(db database, countsOnly bool) time.Duration {
			return bench.Median(3, func() {
				if seen := scanAll(b, db, providers.ScanOptions{CountsOnly: countsOnly}).KeysSeen; seen != int64(keys) {
					b.Fatalf("saw %d keys", seen)
				}
			})
		}
		bare := bench.Median(3, func() { bareScan(b, server) })
		server.Run("CONFIG SET slowlog-log-slower-than 10000", "SLOWLOG RESET", "CONFIG RESETSTAT")
		counts := scan(db, true)
		bench.Ratio(what+", counts", counts, "a bare SCAN COUNT 1000 loop", bare, "at most 1.2x")
		bench.Ratio(what+", every name sorted", scan(db, false), "a bare SCAN COUNT 1000 loop", bare, "at most 1.2x")
		bench.Figure(what+", calls over 10 ms", fmt.Sprint(server.Do("SLOWLOG", "LEN").Int(), " (", server.Do("INFO", "commandstats").InfoFields()["cmdstat_scan"], ")"), "about none")
		bench.Ratio(what+", counts", counts, "redis-cli --scan", timeCLI(b, server, nil, "--scan"), "at most 0.5x")

		proxy := redistest.StartProxy(b, server)
		proxy.SetDelay(10 * time.Millisecond)
		bench.Figure(what+" through a 10 ms delay", bench.Round(scan(open(b, proxy.Config()), true)).String(), "under 3 s a million")

		before := heapBytes()
		inventory := scanAll(b, db, providers.ScanOptions{})
		bench.Figure(what+", memory held for every name", fmt.Sprintf("%d MB", (heapBytes()-before)/1e6), "")
		runtime.KeepAlive(inventory)
		server.Kill()
	}
}

func heapBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func bareScan(b *testing.B, server *redistest.Server) {
	client := goredis.NewClient(&goredis.Options{Addr: server.Address()})
	defer client.Close()
	for cursor, first := uint64(0), true; first || cursor != 0; first = false {
		var err error
		_, cursor, err = client.Scan(context.Background(), cursor, "", 1000).Result()
		must(b, err)
	}
}

func BenchmarkMemoryByPrefix(b *testing.B) {
	server := populated(b, 1e6)
	db := open(b, server.Config())
	ours := bench.Median(1, func() { lastReport(b, db, "memory", "") })
	bench.Ratio("Redis memory by prefix, 1M keys", ours, "redis-cli --memkeys", timeCLI(b, server, nil, "--memkeys"), "at most 0.5x")
}

func BenchmarkFirstPage(b *testing.B) {
	_, db := start(b, "SETRANGE string 99999999 x", repeat("1000000", "'HSET','hash','f'..i,i"))
	for name, what := range map[string]string{"string": "a 100 MB string", "hash": "a hash of 1M fields"} {
		bench.Figure("Redis first page of "+what, bench.Round(bench.Median(5, func() { readValue(b, db, name) })).String(), "under 100 ms")
	}
}

// BenchmarkBulk loads each kind of key with redis-cli --pipe, then exports, deletes and imports it.
func BenchmarkBulk(b *testing.B) {
	for kind, command := range map[string]func(key, value string) link.Command{
		"strings": func(key, value string) link.Command { return link.Cmd("SET", key, value) },
		"hashes":  func(key, value string) link.Command { return link.Cmd("HSET", key, "name", value, "age", "31") },
	} {
		server, dir, what := redistest.Start(b), b.TempDir(), "Redis, 1M small "+kind
		piped := timeCLI(b, server, protocolFile(b, filepath.Join(dir, "pipe"), command), "--pipe")
		db, path := open(b, server.Config()), filepath.Join(dir, "export.jsonl")
		bench.Ratio(what+", export", bench.Median(1, func() { exportTo(b, db, path) }), "redis-cli --pipe", piped, "")
		bench.Ratio(what+", delete", bench.Median(1, func() {
			_, err := db.Delete(b.Context(), "key:", providers.BulkOptions{})
			must(b, err)
		}), "redis-cli --pipe", piped, "")
		bench.Ratio(what+", checked import", bench.Median(1, func() {
			if done := importAll(b, db, export.Read(func() (io.ReadCloser, error) { return os.Open(path) }), providers.BulkOptions{}).Done; done != 1e6 {
				b.Fatalf("imported %d keys", done)
			}
		}), "redis-cli --pipe", piped, "at most 2x")
		server.Kill()
	}
}

func protocolFile(b *testing.B, path string, command func(key, value string) link.Command) io.Reader {
	file, err := os.Create(path)
	must(b, err)
	b.Cleanup(func() { file.Close() })
	out := bufio.NewWriter(file)
	for i := range int(1e6) {
		_, _ = out.Write(command(fmt.Sprint("key:", i), fmt.Sprint("value:", i)).AppendWire(nil))
	}
	must(b, out.Flush())
	_, err = file.Seek(0, io.SeekStart)
	must(b, err)
	return file
}

func exportTo(b *testing.B, db database, path string) {
	file, err := os.Create(path)
	must(b, err)
	defer file.Close()
	_, err = export.Write(file, "redis", func(emit func(*providers.Record) error) error {
		return db.Export(b.Context(), providers.Selection{}, emit)
	})
	must(b, err)
}

// BenchmarkCommandLine takes the peak memory of the real program, and its round trips.
func BenchmarkCommandLine(b *testing.B) {
	program := bench.Program(b)
	for _, keys := range sizes() {
		server := populated(b, keys)
		_, peak := bench.Command(b, program, "inventory", server.Address(), "--all")
		bench.Figure(fmt.Sprintf("keyplan inventory --all, %dM Redis keys", keys/1e6), fmt.Sprintf("%.0f MB", peak), "under 150 MB")
		server.Kill()
	}
	proxy := redistest.StartProxy(b, populated(b, 1e6))
	proxy.SetDelay(10 * time.Millisecond)
	target, path := fmt.Sprint("127.0.0.1:", proxy.Config().Port), filepath.Join(b.TempDir(), "export.jsonl")
	for _, args := range [][]string{{"export", target, path}, {"delete", target, "--prefix", "group", "--yes"}, {"import", target, path, "--yes"}} {
		_, peak := bench.Command(b, program, args...)
		bench.Figure("keyplan "+args[0]+", 1M Redis keys", fmt.Sprintf("%.0f MB, %d round trips", peak, proxy.RoundTrips()), "under 150 MB, at most 2,000")
	}
}
