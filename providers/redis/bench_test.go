package redis_test

import (
	"bufio"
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
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

// usualOnly skips a benchmark whose target is set at one size, and whose features
// are timed at both in bench_features_test.go.
func usualOnly(b *testing.B) {
	if bench.Large() {
		b.Skip()
	}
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

// pipe times redis-cli --pipe on the commands of 0 to n-1, which are in a file by then.
func pipe(b *testing.B, server *redistest.Server, n int, commands func(n int) []link.Command) time.Duration {
	file, err := os.Create(filepath.Join(b.TempDir(), "pipe"))
	must(b, err)
	defer file.Close()
	out := bufio.NewWriter(file)
	for i := range n {
		for _, command := range commands(i) {
			_, _ = out.Write(command.AppendWire(out.AvailableBuffer()))
		}
	}
	must(b, out.Flush())
	_, err = file.Seek(0, io.SeekStart)
	must(b, err)
	return timeCLI(b, server, file, "--pipe")
}

func bareScan(b *testing.B, server *redistest.Server) time.Duration {
	client := goredis.NewClient(&goredis.Options{Addr: server.Address()})
	defer client.Close()
	return bench.Median(1, func() {
		for cursor, first := uint64(0), true; first || cursor != 0; first = false {
			var err error
			_, cursor, err = client.Scan(b.Context(), cursor, "", 1000).Result()
			must(b, err)
		}
	})
}

func BenchmarkFirstReading(b *testing.B) {
	usualOnly(b)
	proxy := redistest.StartProxy(b, populated(b, 1e5))
	proxy.SetDelay(10 * time.Millisecond)
	elapsed := bench.Median(1, func() { firstReading(b, open(b, proxy.Config())) })
	bench.Figure("Redis first reading, with the handshake", fmt.Sprintf("%d round trips, %s through a 10 ms delay", proxy.RoundTrips(), bench.Round(elapsed)), "at most 20")
}

func BenchmarkScanAll(b *testing.B) {
	keys, runs := bench.Scaled(1e6), 3
	if bench.Large() {
		runs = 1
	}
	server := populated(b, keys)
	db, what := open(b, server.Config()), fmt.Sprintf("Redis scan of %dM keys", keys/1e6)
	var inv *inventory.Inventory
	scan := func(db database, countsOnly bool) time.Duration {
		return bench.Median(runs, func() {
			if inv = scanAll(b, db, providers.ScanOptions{CountsOnly: countsOnly}); inv.KeysSeen != int64(keys) {
				b.Fatalf("saw %d keys", inv.KeysSeen)
			}
		})
	}
	bare := bench.Median(runs, func() { bareScan(b, server) })
	server.Run("CONFIG SET slowlog-log-slower-than 10000", "SLOWLOG RESET", "CONFIG RESETSTAT")
	counts, before := scan(db, true), heapBytes()
	bench.Ratio(what+", counts", counts, "a bare SCAN COUNT 1000 loop", bare, "at most 1.2x")
	bench.Ratio(what+", every name sorted", scan(db, false), "a bare SCAN COUNT 1000 loop", bare, "at most 1.2x")
	bench.Figure(what+", memory held for every name", fmt.Sprintf("%d MB", (heapBytes()-before)/1e6), "")
	runtime.KeepAlive(inv)
	bench.Figure(what+", calls over 10 ms", fmt.Sprint(server.Do("SLOWLOG", "LEN").Int(), " (", server.Do("INFO", "commandstats").InfoFields()["cmdstat_scan"], ")"), "about none")

	proxy := redistest.StartProxy(b, server)
	proxy.SetDelay(10 * time.Millisecond)
	bench.Figure(what+" through a 10 ms delay", bench.Round(scan(open(b, proxy.Config()), true)).String(), "under 3 s a million")
	if !bench.Large() {
		bench.Ratio(what+", counts", counts, "redis-cli --scan", timeCLI(b, server, nil, "--scan"), "at most 0.5x")
		bench.Ratio("Redis memory by prefix, 1M keys", bench.Median(1, func() { lastReport(b, db, "memory", "") }),
			"redis-cli --memkeys", timeCLI(b, server, nil, "--memkeys"), "at most 0.5x")
	}
	_, peak := bench.Command(b, bench.Program(b), "inventory", server.Address(), "--all")
	bench.Figure(what+", keyplan inventory --all", fmt.Sprintf("%.0f MB", peak), "under 150 MB")
}

func heapBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func BenchmarkFirstPage(b *testing.B) {
	usualOnly(b)
	_, db := start(b, "SETRANGE string 99999999 x", repeat("1000000", "'HSET','hash','f'..i,i"))
	for name, what := range map[string]string{"string": "a 100 MB string", "hash": "a hash of 1M fields"} {
		bench.Figure("Redis first page of "+what, bench.Round(bench.Median(5, func() { readValue(b, db, name) })).String(), "under 100 ms")
	}
}

// BenchmarkBulk loads each kind of key with redis-cli --pipe, then exports, deletes and imports it.
func BenchmarkBulk(b *testing.B) {
	usualOnly(b)
	for _, kind := range []struct {
		name, write, read string
		fields            []string
	}{{"strings", "SET", "GET", nil}, {"hashes", "HSET", "HGETALL", []string{"age", "31", "name"}}} {
		b.Run(kind.name, func(b *testing.B) {
			server, what := redistest.Start(b), "Redis, 1M small "+kind.name
			piped := pipe(b, server, 1e6, func(n int) []link.Command {
				return []link.Command{link.Cmd(append(append([]string{kind.write, fmt.Sprint("key:", n)}, kind.fields...), fmt.Sprint("value:", n))...)}
			})
			floor := bareScan(b, server) + pipe(b, server, 1e6, func(n int) []link.Command {
				return []link.Command{link.Cmd(kind.read, fmt.Sprint("key:", n)), link.Cmd("PTTL", fmt.Sprint("key:", n))}
			})
			db, path := open(b, server.Config()), filepath.Join(b.TempDir(), "export.jsonl")
			exported := bench.Median(1, func() { exportTo(b, db, path) })
			bench.Ratio(what+", export", exported, "redis-cli --pipe", piped, "")
			bench.Ratio(what+", export", exported, "a bare SCAN loop, then a pipe of "+kind.read+" and PTTL", floor, "")
			bench.Ratio(what+", delete", bench.Median(1, func() {
				_, err := providertest.Unkept(b, db, providertest.Deletes(b, db, providers.Selection{Prefix: "key:"}))
				must(b, err)
			}), "redis-cli --pipe", piped, "")
			bench.Ratio(what+", checked import", bench.Median(1, func() {
				records := export.Read(func() (io.ReadCloser, error) { return os.Open(path) })
				if done := importAll(b, db, records, providers.IfAbsent).Counts().Changed; done != 1e6 {
					b.Fatalf("imported %d keys", done)
				}
			}), "redis-cli --pipe", piped, "at most 2.5x")
		})
	}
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
	usualOnly(b)
	program, proxy := bench.Program(b), redistest.StartProxy(b, populated(b, 1e6))
	proxy.SetDelay(10 * time.Millisecond)
	target, path := fmt.Sprint("127.0.0.1:", proxy.Config().Port), filepath.Join(b.TempDir(), "export.jsonl")
	for _, args := range [][]string{{"export", target, path}, {"delete", target, "--prefix", "group", "--yes"}, {"import", target, path, "--yes"}} {
		_, peak := bench.Command(b, program, args...)
		bench.Figure("keyplan "+args[0]+", 1M Redis keys", fmt.Sprintf("%.0f MB, %d round trips", peak, proxy.RoundTrips()), "under 150 MB, at most 2,000")
	}
}
