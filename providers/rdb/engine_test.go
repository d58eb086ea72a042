package rdb_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
	"keyplan/providers/panels"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/redistest"
)

func rowsOf(t *testing.T, result *providers.Result) (rows []string) {
	t.Helper()
	must(t, result.EachPage(t.Context(), func(page *providers.Result) error {
		for _, row := range page.Rows {
			var cells []string
			for _, cell := range row {
				cells = append(cells, cell.Text)
			}
			rows = append(rows, strings.Join(cells, " "))
		}
		return nil
	}))
	return rows
}

func query(t *testing.T, provider providers.Provider, text string) []string {
	t.Helper()
	statement := providertest.Parse(t, keyquery.DialectOf(provider), text)
	result, err := keyquery.Of(statement).Run(t.Context(), provider.(providers.KeyStreamer), keyquery.Options{})
	must(t, err)
	return rowsOf(t, result)
}

func TestViewerAndQueriesAgreeWithTheServer(t *testing.T) {
	server := redistest.Start(t)
	server.Run(`EVAL "for i = 1, 2500 do redis.call('rpush', 'list', 'e' .. i) redis.call('zadd', 'zset', i % 700 + .5, 'm' .. i) `+
		`redis.call('xadd', 'stream', i .. '-1', 'n', i) redis.call('hset', 'hash', 'f' .. i, i) end" 0`,
		"HSET user:1 name Mina plan pro", "HSET user:2 name Oluf plan free", `SET user:3 '{"plan":"pro"}'`, "SADD tags 1 2 3")
	server.Do("SET", "text", strings.Repeat("aé€", 500_000))
	names := []string{"list", "zset", "stream", "text", "user:1", "tags"}
	if (seeder{server: server}).has("ARSET") {
		server.Run("ARSET array 7 text -1 3.5 2.0 1.50 -0.0 0.0000001 1e21 123456789012345678901.0 0.1 a-text-that-is-not-short")
		names = append(names, "array")
	}
	live, file := connect(t, server), open(t, save(server), "")
	for _, name := range names {
		want, err := live.(providers.KeyStore).ReadValue(t.Context(), name)
		must(t, err)
		got, err := file.ReadValue(t.Context(), name)
		must(t, err)
		if rows, wanted := joined(rowsOf(t, got.Page)), joined(rowsOf(t, want.Page)); got.KeyInfo != want.KeyInfo || rows != wanted {
			t.Errorf("%+v %.300q, want %+v %.300q", got.KeyInfo, rows, want.KeyInfo, wanted)
		}
	}
	for _, text := range []string{
		"SELECT key, type, length FROM keys('*') ORDER BY key", "SELECT key FROM keys('user:*') WHERE plan = 'pro' ORDER BY key",
		"SELECT position, member, score FROM elements('zset') ORDER BY position DESC LIMIT 1200",
		"SELECT position, value FROM elements('list') WHERE position BETWEEN 995 AND 1005",
		"SELECT member, n FROM elements('stream') ORDER BY position DESC LIMIT 3", "SELECT sum(value) FROM elements('hash')",
		"SELECT count(*) FROM keys('')",
	} {
		if diff := cmp.Diff(query(t, live, text), query(t, file, text)); diff != "" {
			t.Errorf("%s:\n%s", text, diff)
		}
	}
	for want, intent := range map[string]providers.Intent{
		"user:1 user:2": {Op: providers.OpScan, Prefix: "user:", Type: inventory.TypeHash},
		"plan pro":      {Op: providers.OpReadMembers, Key: "user:1", Type: inventory.TypeHash, Members: []string{"plan"}},
		"2499 e2500":    {Op: providers.OpFirst, Key: "list", Type: inventory.TypeList, N: 1, Reverse: true},
		"tags 3":        {Op: providers.OpLength, Key: "tags"},
	} {
		text, err := file.Dialect().Compose(intent)
		must(t, err)
		if got := strings.Join(query(t, file, text), " "); got != want {
			t.Errorf("%s = %q, want %q", text, got, want)
		}
	}
	if problem := file.Dialect().Parse("get user:3")[0].Problem; problem.Fix != "SELECT key, value FROM keys('user:3')" {
		t.Errorf("a command gets %+v", problem)
	}
}

// joined drops the empty column for expiries, which a server has for every hash.
func joined(rows []string) (text string) {
	for i := range rows {
		rows[i] = strings.TrimSpace(rows[i])
	}
	return strings.Join(rows, "")
}

func TestExpiryIsAsOfTheSnapshot(t *testing.T) {
	// It was taken 1,000 s after the epoch, and the key had 60 s left.
	file := open(t, write(t, start+"\xfa\x05ctime\x041000"+"\xfd\x24\x04\x00\x00"+firstKey+end), "")
	infos, err := file.Describe(t.Context(), []string{"first", "none"})
	must(t, err)
	if infos[0].TTLMillis != 60_000 || infos[1].Exists || keysOf(t, file)["first"].ExpiresAt != 1_060_000 {
		t.Errorf("described as %+v", infos)
	}
	if ttl := query(t, file, "SELECT ttl BETWEEN 55 AND 60 FROM keys('*')"); ttl[0] != "1" {
		t.Errorf("the query's ttl is not the time that was left: %v", query(t, file, "SELECT ttl FROM keys('*')"))
	}
}

func TestDatabasesAndSizes(t *testing.T) {
	server := redistest.Start(t)
	server.Run("SELECT 3", "SET a:1 12345678x", "SET a:2 x", "SET b:1 x", "SET lone x", "SELECT 7", "SET other 1")
	path := save(server)
	file := open(t, path, "")
	databases, err := file.Databases(t.Context())
	must(t, err)
	if fmt.Sprint(databases) != "[{3 4} {7 1}]" || file.Status().Database != "3" || keysOf(t, open(t, path, "7"))["other"].Value != "1" {
		t.Errorf("databases = %v, status = %+v", databases, file.Status())
	}
	must(t, file.(panels.Monitor).Watch(t.Context(), panels.PanelRequest{ID: "memory"}, func(report panels.Report) {
		want := []string{"a:* 2 18 18 B 62.1%", "(no prefix) 1 6 6 B 20.7%", "b:* 1 5 5 B 17.2%"}
		if diff := cmp.Diff(want, rowsOf(t, &providers.Result{Rows: report.Tables[0].Rows})); diff != "" {
			t.Error(diff)
		}
	}))
}

func TestNamesAreInByteOrder(t *testing.T) {
	random, data := rand.New(rand.NewPCG(3, 3)), []byte(start)
	var want []string
	for range 20_000 {
		name := []string{"", "user:", "a:long:shared:start:"}[random.IntN(3)] + strconv.Itoa(random.IntN(3000)) +
			strings.Repeat("\x00", random.IntN(3)) + []string{"", "\xff"}[random.IntN(2)]
		want, data = append(want, name), append(append(data, 0, byte(len(name))), name+"\x01v"...)
	}
	slices.Sort(want)
	var got []string
	must(t, open(t, write(t, string(data)+end), "").Names(t.Context(), providers.Selection{}, func(name string) error {
		got = append(got, name)
		return nil
	}))
	if !slices.Equal(got, slices.Compact(want)) {
		t.Error("the names are not in order, each once")
	}
}
