package rdb_test

import (
	"bytes"
	"cmp"
	"flag"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"keyplan/internal/export"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
	"keyplan/providers/rdb"
	"keyplan/providers/rdb/format"
	"keyplan/providers/redis"
	"keyplan/providers/redis/redistest"
)

var (
	must        = providertest.Must
	saveFixture = flag.Bool("save-fixture", false, "keep a snapshot of the test's server in testdata, with what that reports")
)

type snapshot interface {
	providers.Provider
	providers.Snapshot
	providers.DatabaseLister
	providers.KeyStore
	providers.KeyStreamer
	providers.Bulk
}

func open(t testing.TB, path, database string) snapshot {
	t.Helper()
	provider, err := rdb.Engine.Open(t.Context(), providers.Config{Path: path, Database: database})
	must(t, err)
	t.Cleanup(func() { provider.Close() })
	return provider.(snapshot)
}

func connect(t testing.TB, server *redistest.Server) providers.Provider {
	provider, err := redis.Engine.Open(t.Context(), server.Config())
	must(t, err)
	t.Cleanup(func() { provider.Close() })
	return provider
}

func dirOf(server *redistest.Server) string { return server.Do("CONFIG", "GET", "dir").At(1).Text }

func save(server *redistest.Server) string {
	server.Do("SAVE")
	return filepath.Join(dirOf(server), "dump.rdb")
}

type keys map[string]providers.Record

// add joins the parts of each key, in a form that does not depend on the encoding.
func (k keys) add(part *providers.Record) error {
	key := k[part.Name]
	key.Key, key.ExpiresAt, key.Value, key.Stream = part.Key, part.ExpiresAt, part.Value, part.Stream
	for _, item := range part.Items {
		if part.Type == inventory.TypeZSet {
			score, _ := strconv.ParseFloat(item.Value, 64)
			item.Value = strconv.FormatFloat(score, 'g', -1, 64)
		}
		key.Items = append(key.Items, item)
	}
	if part.Type == inventory.TypeSet || part.Type == inventory.TypeHash {
		slices.SortFunc(key.Items, func(a, b providers.Item) int {
			return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
		})
	}
	k[part.Name] = key
	return nil
}

func keysOf(t testing.TB, provider providers.Provider) keys {
	t.Helper()
	all := keys{}
	must(t, provider.(providers.Bulk).Export(t.Context(), providers.Selection{}, all.add))
	return all
}

func expectKeys(t *testing.T, want, got keys) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Errorf("%d keys, want %d", len(got), len(want))
	}
	for name, key := range want {
		// Before Redis 7, a server tells an expiry only as the time left.
		if drift := key.ExpiresAt - got[name].ExpiresAt; max(drift, -drift) < 1000 {
			key.ExpiresAt -= drift
		}
		if diff := gocmp.Diff(key, got[name], cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%q:\n%.1500s", name, diff)
		}
	}
}

func TestASnapshotReadsAsItsServerReportsIt(t *testing.T) {
	for name, args := range map[string][]string{
		"by default":     {"--maxmemory-policy", "allkeys-lru"},
		"uncompressed":   {"--rdbcompression", "no", "--rdbchecksum", "no", "--maxmemory-policy", "allkeys-lfu"},
		"in small nodes": smallEncodings,
	} {
		t.Run(name, func(t *testing.T) {
			server := redistest.Start(t, args...)
			seeder{rand.New(rand.NewPCG(1, uint64(len(name)))), server, 1 << 20}.fill(1, 7, 130, 1100)
			file := open(t, save(server), "")
			if damage := file.Origin().Damage; damage != "" {
				t.Fatal(damage)
			}
			expectKeys(t, keysOf(t, connect(t, server)), keysOf(t, file))
		})
	}
}

func TestTheSnapshotsOfAClusterHoldItsKeys(t *testing.T) {
	if redistest.Start(t).Do("CONFIG", "GET", "cluster-port").At(1).Text == "" {
		t.Skip("the test's cluster needs Redis 7")
	}
	cluster, got := redistest.StartCluster(t), keys{}
	for i := range 50 {
		cluster.Do("HSET", "user:"+strconv.Itoa(i), "n", strconv.Itoa(i))
	}
	for _, master := range cluster.Masters {
		maps.Copy(got, keysOf(t, open(t, save(master), "")))
	}
	expectKeys(t, keysOf(t, connect(t, cluster.Masters[0])), got)
}

func TestTheBaseOfAnAppendOnlyFileIsASnapshot(t *testing.T) {
	server := redistest.Start(t, "--appendonly", "yes")
	server.Run("HSET user:1 name Mina", "BGREWRITEAOF")
	redistest.Eventually(t, "the rewrite has ended", func() bool {
		info := server.Do("INFO", "persistence").Text
		return strings.Contains(info, "aof_rewrite_in_progress:0") && strings.Contains(info, "aof_rewrite_scheduled:0")
	})
	want := keysOf(t, connect(t, server))
	server.Run("SET later 1")
	paths, _ := filepath.Glob(filepath.Join(dirOf(server), "*", "*.2.base.rdb"))
	file := open(t, append(paths, filepath.Join(dirOf(server), "appendonly.aof"))[0], "")
	expectKeys(t, want, keysOf(t, file))
	if notices := file.Status().Notices; !strings.Contains(strings.Join(notices, " "), "appended since are not applied") {
		t.Errorf("notices = %q", notices)
	}
}

// Each fixture was saved by the server that it is named after. Beside it is that server's own export.
func TestSnapshotsOfEveryVersion(t *testing.T) {
	if *saveFixture {
		server := redistest.Start(t, smallEncodings...)
		seeder{rand.New(rand.NewPCG(2, 2)), server, 70}.fill(3, 12)
		live := connect(t, server)
		path := filepath.Join("testdata", strings.ReplaceAll(strings.ToLower(live.Status().Version), " ", "-"))
		must(t, os.WriteFile(path+".rdb", read(t, save(server)), 0o600))
		var reported bytes.Buffer
		_, err := export.Write(&reported, "redis", func(emit func(*providers.Record) error) error {
			return live.(providers.Bulk).Export(t.Context(), providers.Selection{}, emit)
		})
		must(t, cmp.Or(err, os.WriteFile(path+".jsonl", reported.Bytes(), 0o600)))
	}
	for _, path := range fixtures(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want := keys{}
			for record, err := range export.Read(func() (io.ReadCloser, error) { return os.Open(strings.TrimSuffix(path, "rdb") + "jsonl") }) {
				must(t, err)
				record.Value = format.Portable(record.Value)
				must(t, want.add(record))
			}
			expectKeys(t, want, keysOf(t, open(t, path, "")))
		})
	}
}

func fixtures(t testing.TB) []string {
	paths, _ := filepath.Glob("testdata/*.rdb")
	if len(paths) == 0 {
		t.Fatal("there are no fixtures")
	}
	return paths
}

func read(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}
