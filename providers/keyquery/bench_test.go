package keyquery_test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"keyplan/internal/bench"
	"keyplan/providers"
	"keyplan/providers/keyquery"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/redistest"
)

const byPlan = "SELECT plan, count(*) FROM keys('user:*') GROUP BY plan"

func users(b *testing.B, keys int) (*redistest.Server, database) {
	server, db := onRedis(b)
	for from := 0; from < keys; from += 100_000 {
		server.Do("EVAL", `for i=ARGV[1]+1,ARGV[1]+100000 do
			redis.call('HSET','user:'..i,'name','Name '..i,'email',i..'@example.com','plan',({'free','pro','team'})[i%3+1],'credits',i*7919%1000)
			if i%50 == 0 then redis.call('SADD','online',i) end end`, "0", strconv.Itoa(from))
	}
	return server, db
}

func serverCPU(server *redistest.Server) time.Duration {
	info := server.Do("INFO", "cpu").InfoFields()
	system, _ := time.ParseDuration(info["used_cpu_sys"] + "s")
	user, _ := time.ParseDuration(info["used_cpu_user"] + "s")
	return system + user
}

// timed returns how long a query takes, and the server's CPU time meanwhile.
func (d database) timed(server *redistest.Server, text string) (elapsed, cpu time.Duration) {
	before := serverCPU(server)
	elapsed = bench.Median(1, func() {
		_, _, err := d.try(text)
		providertest.Must(d, err)
	})
	return elapsed, serverCPU(server) - before
}

func plainLoop(b *testing.B, server *redistest.Server) {
	client := goredis.NewClient(&goredis.Options{Addr: server.Address()})
	defer client.Close()
	counts := map[string]int{}
	for cursor, first := uint64(0), true; first || cursor != 0; first = false {
		names, next, err := client.Scan(b.Context(), cursor, "user:*", 1000).Result()
		providertest.Must(b, err)
		pipeline := client.Pipeline()
		for _, name := range names {
			pipeline.HGet(b.Context(), name, "plan")
		}
		replies, err := pipeline.Exec(b.Context())
		providertest.Must(b, err)
		for _, reply := range replies {
			counts[reply.(*goredis.StringCmd).Val()]++
		}
		cursor = next
	}
}

func BenchmarkOnRedis(b *testing.B) {
	keys := bench.Scaled(1_000_000)
	server, db := users(b, keys)
	title := fmt.Sprintf("Key query on %dM hashes, ", keys/1e6)
	loop := bench.Median(1, func() { plainLoop(b, server) })
	server.Run("CONFIG SET slowlog-log-slower-than 1000", "CONFIG SET slowlog-max-len 100000", "SLOWLOG RESET")
	elapsed, cpu := db.timed(server, byPlan)
	bench.Ratio(title+"grouped by a field", elapsed, "the server's CPU time", cpu, "at most 1.3x")
	bench.Ratio(title+"grouped by a field", elapsed, "a go-redis loop", loop, "under 1x")
	var longest int64
	for _, entry := range server.Do("SLOWLOG", "GET", "100000").Items {
		longest = max(longest, entry.At(2).Int())
	}
	bench.Figure(title+"longest server call", (time.Duration(longest) * time.Microsecond).String(), "at most 10ms")

	proxy := redistest.StartProxy(b, server)
	proxy.SetDelay(10 * time.Millisecond)
	distant := open(b, proxy.Config())
	delayed, _ := distant.timed(server, byPlan)
	bench.Ratio(title+"through a 10 ms delay", delayed, "loopback", elapsed, "at most 3x")
	proxy.RoundTrips()
	distant.timed(server, "SELECT u.plan, count(*) FROM elements('online') e JOIN keys('user:*') u ON u.key = 'user:' || e.member GROUP BY 1")
	bench.Figure(title+"round trips of a join", fmt.Sprint(proxy.RoundTrips(), " for ", keys/50, " rows"), "not one a row")

	db.options.Gentle = true
	elapsed, cpu = db.timed(server, byPlan)
	bench.Ratio(title+"the server's CPU time on production", cpu, "the query's time", elapsed, "at most about 0.5x")
	db.options.Gentle = false
	bench.Figure(title+"first page of a group's table", bench.Round(bench.Median(5, func() {
		result, err := db.query("SELECT * FROM keys('user:*')").Run(b.Context(), db.Provider.(providers.KeyStreamer), keyquery.Options{})
		providertest.Must(b, err)
		result.Close()
	})).String(), "under 100ms")

	for _, c := range [][2]string{
		{"grouping", byPlan}, {"a count", "SELECT count(*) FROM keys('user:*')"},
		{"a filter", "SELECT key, email FROM keys('user:*') WHERE plan = 'pro' AND credits > 100"},
		{"top 20", "SELECT key, credits FROM keys('user:*') ORDER BY credits DESC LIMIT 20"},
	} {
		elapsed, peak := bench.Command(b, bench.Program(b), "run", server.Address(), c[1], "--all", "--json")
		bench.Figure(title+c[0]+" by command line", fmt.Sprintf("%.0f MB, in %s", peak, bench.Round(elapsed)), "under 200 MB")
	}
}

func BenchmarkOnAFile(b *testing.B) {
	program, rows := bench.Program(b), make([][]string, bench.Scaled(1_000_000))
	for i := range rows {
		status := strings.Fields("paid shipped pending refunded")[i%4]
		rows[i] = []string{fmt.Sprint("orders:", i), fmt.Sprintf(`{"id":"%d","user":%d,"status":%q,"total":%d.50}`, i, i%5000, status, i*7919%1000)}
	}
	path := filepath.Join(b.TempDir(), "orders.libredb")
	providertest.Must(b, onFile(b, rows...).Provider.(providers.Archive).SaveCompacted(b.Context(), path))
	query := "SELECT key FROM keys('orders:*') WHERE status = 'pending' AND total > 990"
	var filters, inventories []time.Duration
	for range 3 {
		baseline, _ := bench.Command(b, program, "inventory", path, "--all")
		elapsed, _ := bench.Command(b, program, "run", path, query, "--all")
		filters, inventories = append(filters, elapsed), append(inventories, baseline)
	}
	what := fmt.Sprintf("Key query on a file, filtering %dM JSON values", len(rows)/1e6)
	bench.Ratio(what, bench.Middle(filters), "inventory --all", bench.Middle(inventories), "at most 5x")
}
