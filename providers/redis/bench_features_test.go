package redis_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"keyplan/internal/bench"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/panels"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

// mixedKey is the nth key of a keyspace with a prefix for every ten keys: long or
// binary names, six types, and an expiry on a third.
func mixedKey(n, keys int) []link.Command {
	id := uint64(n) * 0x9e3779b97f4a7c15
	name := fmt.Sprintf("tenant-%d:orders:eu-west-1:%x:%016x", n%(keys/10), id>>40, id)
	if n%7 == 0 {
		name += "\xff\x00" + strings.Repeat("é", n%90)
	}
	value := fmt.Sprintf(`{"id":%d,"note":"%s"}`, id, strings.Repeat("x", n%160))
	commands := []link.Command{link.Keyed([][]string{
		{"SET", name, value}, {"SET", name, "\x1f\x8b" + value}, {"SET", name, strconv.Itoa(n)}, {"HSET", name, "doc", value, "state", "paid"},
		{"HSET", name, "a", "1", "b", "2", "c", "3"}, {"RPUSH", name, "first", value}, {"SADD", name, "red", "green"}, {"ZADD", name, "0.1", "x", "2", "y"},
	}[id>>61]...)}
	if n%1000 == 0 {
		commands[0] = link.Keyed("XADD", name, "*", "event", value)
	}
	if n%3 == 0 {
		commands = append(commands, link.Keyed("EXPIRE", name, "86400"))
	}
	return commands
}

// feature is one thing to time, with what to hold it against. Either the provider
// does it, or the real program does with args, in which TARGET and FILE are filled in.
type feature struct {
	name     string
	provider func(*testing.B, database)
	args     []string
	against  baseline
}

type baseline struct {
	name string
	time func(*testing.B) time.Duration
}

func cli(server *redistest.Server, args ...string) baseline {
	return baseline{"redis-cli " + strings.Join(args, " "), func(b *testing.B) time.Duration { return timeCLI(b, server, nil, args...) }}
}

func timeFeatures(b *testing.B, what string, server *redistest.Server, features []feature) {
	db, file := open(b, server.Config()), filepath.Join(b.TempDir(), "export.jsonl")
	fill, baselines := strings.NewReplacer("TARGET", server.Address(), "FILE", file), map[string]time.Duration{}
	for _, f := range features {
		b.Run(f.name, func(b *testing.B) {
			if baselines[f.against.name] == 0 {
				baselines[f.against.name] = f.against.time(b)
			}
			var elapsed time.Duration
			if name := "Redis, " + what + ", " + f.name; f.provider != nil {
				elapsed = bench.Median(1, func() { f.provider(b, db) })
				bench.Ratio(name, elapsed, f.against.name, baselines[f.against.name], "")
			} else {
				args := make([]string, len(f.args))
				for i := range args {
					args[i] = fill.Replace(f.args[i])
				}
				elapsed, peak := bench.Command(b, bench.Program(b), args...)
				bench.Ratio(fmt.Sprintf("%s (command line, %.0f MB)", name, peak), elapsed, f.against.name, baselines[f.against.name], "")
			}
		})
	}
}

func run(buffer string, flags ...string) []string {
	return append([]string{"run", "TARGET", buffer}, flags...)
}

// keyspaceFeatures end by deleting the keys and importing them again.
func keyspaceFeatures(scan, load, ping baseline) []feature {
	return []feature{
		{name: "first reading", provider: func(b *testing.B, db database) { firstReading(b, db) }, against: ping},
		{name: "every name sorted", provider: func(b *testing.B, db database) { scanAll(b, db, providers.ScanOptions{}) }, against: scan},
		{name: "search with no match", provider: func(b *testing.B, db database) { search(b, db, providers.KeyFilter{Text: "absent"}) }, against: scan},
		{name: "check", args: []string{"check", "TARGET", "DEL tenant-1:x tenat-2:y"}, against: ping},
		{name: "inventory --all", args: []string{"inventory", "TARGET", "--all", "--json"}, against: scan},
		{name: "SCAN --all", args: run("SCAN 0", "--all", "--json"), against: scan},
		{name: "memory by prefix", args: []string{"monitor", "TARGET", "memory"}, against: scan},
		{name: "export", args: []string{"export", "TARGET", "FILE"}, against: load},
		{name: "delete with backup", args: []string{"delete", "TARGET", "--prefix", "tenant-", "--yes", "--backup", "FILE.backup"}, against: load},
		{name: "import", args: []string{"import", "TARGET", "FILE"}, against: load},
		{name: "import --replace", args: []string{"import", "TARGET", "FILE", "--replace", "--yes"}, against: load},
	}
}

func known(name string, elapsed time.Duration) baseline {
	return baseline{name, func(*testing.B) time.Duration { return elapsed }}
}

func BenchmarkMixedKeys(b *testing.B) {
	keys, server := bench.Scaled(100_000), redistest.Start(b)
	load := known("redis-cli --pipe loading them", pipe(b, server, keys, func(n int) []link.Command { return mixedKey(n, keys) }))
	scan := baseline{"a bare SCAN loop", func(b *testing.B) time.Duration { return bareScan(b, server) }}
	timeFeatures(b, fmt.Sprintf("%d mixed keys", keys), server, keyspaceFeatures(scan, load, cli(server, "PING")))
}

func BenchmarkCluster(b *testing.B) {
	keys, cluster := bench.Scaled(100_000), redistest.StartCluster(b)
	nodes := redistest.Dial(b, cluster.Config())
	var load, scan time.Duration
	for _, master := range cluster.Masters {
		load += pipe(b, master, keys, func(n int) []link.Command {
			if commands := mixedKey(n, keys); nodes.NodeFor(commands[0].Args[1]) == master.Address() {
				return commands
			}
			return nil
		})
		scan += bareScan(b, master)
	}
	timeFeatures(b, fmt.Sprintf("%d mixed keys on 3 masters", keys), cluster.Masters[0],
		keyspaceFeatures(known("a bare SCAN loop of each", scan), known("redis-cli --pipe loading each", load), cli(cluster.Masters[0], "PING")))
}

func BenchmarkBigKeys(b *testing.B) {
	elements, server := bench.Scaled(100_000), redistest.Start(b)
	load := known("redis-cli --pipe loading them", pipe(b, server, elements, func(n int) []link.Command {
		member := fmt.Sprintf("member:%x", uint64(n)*0x9e3779b97f4a7c15)
		return []link.Command{link.Cmd("HSET", "hash", member, "\xfe"+member), link.Cmd("RPUSH", "list", member), link.Cmd("SADD", "set", member),
			link.Cmd("ZADD", "zset", strconv.Itoa(n%977), member), link.Cmd("XADD", "stream", "*", "who", member), link.Cmd("APPEND", "string", strings.Repeat(member, 4)+"\n")}
	}))
	whole := map[string]baseline{"string": cli(server, "GET", "string"), "hash": cli(server, "HGETALL", "hash"), "list": cli(server, "LRANGE", "list", "0", "-1"),
		"set": cli(server, "SMEMBERS", "set"), "zset": cli(server, "ZRANGE", "zset", "0", "-1", "WITHSCORES"), "stream": cli(server, "XRANGE", "stream", "-", "+")}
	var features []feature
	for _, key := range []string{"string", "hash", "list", "set", "zset", "stream"} {
		features = append(features, feature{name: "every page of the " + key, against: whole[key], provider: func(b *testing.B, db database) {
			must(b, readValue(b, db, key).Page.EachPage(b.Context(), func(*providers.Result) error { return nil }))
		}})
	}
	timeFeatures(b, fmt.Sprintf("keys of %d elements", elements), server, append(features, []feature{
		{name: "GET", args: run("GET string", "--json"), against: whole["string"]},
		{name: "LRANGE", args: run("LRANGE list 0 -1"), against: whole["list"]},
		{name: "HGETALL", args: run("HGETALL hash", "--json"), against: whole["hash"]},
		{name: "XRANGE", args: run("XRANGE stream - +", "--json"), against: whole["stream"]},
		{name: "HSCAN --all", args: run("HSCAN hash 0", "--all", "--csv"), against: whole["hash"]},
		{name: "preview of DEL", provider: func(b *testing.B, db database) {
			_, err := db.Preview(b.Context(), db.Dialect().Parse("DEL string hash list set zset stream"))
			must(b, err)
		}, against: cli(server, "PING")},
		{name: "DEL of the list and its undo", provider: func(b *testing.B, db database) {
			change := providertest.NewChange(b)
			_, err := db.Run(b.Context(), db.Dialect().Parse("DEL list")[0], providers.RunOptions{Confirmed: true, Journal: change})
			must(b, err)
			change.Undo(db)
		}, against: whole["list"]},
		{name: "DEL with backup", args: run("DEL string hash list set zset stream", "--yes", "--backup", "FILE"), against: load},
		{name: "import", args: []string{"import", "TARGET", "FILE"}, against: load},
	}...))
}

func BenchmarkRunAll(b *testing.B) {
	lines, server, path := bench.Scaled(10_000), redistest.Start(b), filepath.Join(b.TempDir(), "batch")
	var batch strings.Builder
	for n := range lines {
		fmt.Fprintln(&batch, texts.QuoteAll(mixedKey(n, lines)[0].Args...))
	}
	must(b, os.WriteFile(path, []byte(batch.String()), 0o600))
	typed := timeCLI(b, server, strings.NewReader(batch.String()))
	for _, keys := range []string{"existing", "new"} {
		elapsed, peak := bench.Command(b, "sh", "-c", `exec "$0" run "$1" - --batch --yes <"$2"`, bench.Program(b), server.Address(), path)
		bench.Ratio(fmt.Sprintf("Redis, Run All of %d writes to %s keys (command line, %.0f MB)", lines, keys, peak), elapsed, "redis-cli, with no gate or history", typed, "")
		server.Do("FLUSHALL")
	}
}

// BenchmarkFeeds times a flood until the panel has counted it, or MONITOR's bound.
func BenchmarkFeeds(b *testing.B) {
	messages, server := bench.Scaled(100_000), redistest.Start(b)
	flood := func() time.Duration {
		return pipe(b, server, messages, func(n int) []link.Command {
			return []link.Command{link.Cmd("PUBLISH", "orders", mixedKey(n, messages)[0].Args[1])}
		})
	}
	unheard, db := flood(), open(b, server.Config())
	for _, panel := range []string{"pubsub", "commands"} {
		ctx, stop := context.WithCancel(b.Context())
		ready, done := make(chan struct{}), make(chan error)
		go func() {
			done <- db.Watch(ctx, panels.PanelRequest{ID: panel, Input: "orders"}, func(report panels.Report) {
				if count := int(report.Metrics[0].Value); count == 0 {
					close(ready)
				} else if count == messages {
					stop()
				}
			})
		}()
		<-ready
		elapsed, ended := flood(), time.Now()
		if err := <-done; ctx.Err() == nil {
			must(b, err)
		}
		stop()
		bench.Ratio(fmt.Sprintf("Redis, %d messages under the %s panel (shown %s later)", messages, panel, bench.Round(time.Since(ended))), elapsed, "with no listener", unheard, "")
	}
}

func BenchmarkServerPanels(b *testing.B) {
	clients, server := bench.Scaled(500), redistest.Start(b, "--slowlog-log-slower-than", "0", "--slowlog-max-len", "1000")
	crowd := redistest.Dial(b, server.Config())
	for range clients {
		_, err := crowd.Take(b.Context(), server.Address(), 0)
		must(b, err)
	}
	timeFeatures(b, fmt.Sprintf("%d clients", clients), server, []feature{
		{name: "overview", args: []string{"monitor", "TARGET", "overview"}, against: cli(server, "INFO")},
		{name: "slow log", args: []string{"monitor", "TARGET", "slow-log"}, against: cli(server, "SLOWLOG", "GET", "256")},
		{name: "clients", args: []string{"monitor", "TARGET", "clients"}, against: cli(server, "CLIENT", "LIST")},
	})
}
