package keyquery_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"keyplan/providers"
	"keyplan/providers/keyquery"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/enginetest"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

var repeat = enginetest.Repeat

func TestEveryTypeHasItsColumns(t *testing.T) {
	_, db := onRedis(t, `HSET h a 1 j '{"k":2}'`, "EXPIRE h 100", `RPUSH l x '{"k":3}'`, "SADD s m", "ZADD z 1.5 p -inf q",
		"XADD x 1-1 k 4", `SET e ""`, "XGROUP CREATE none g $ MKSTREAM")
	db.want("SELECT key, type, ttl, length, value, memory > 0, idle < 9 FROM keys('*')",
		`h|hash|100|2|{"a":"1","j":"{\"k\":2}"}|1|1`, `l|list|NULL|2|["x","{\"k\":3}"]|1|1`, `s|set|NULL|1|["m"]|1|1`, "e|string|NULL|0||1|1",
		`z|zset|NULL|2|{"q":"-inf","p":1.5}|1|1`, `x|stream|NULL|1|{"1-1":{"k":"4"}}|1|1`, "none|stream|NULL|0|[]|1|1")
	db.want("SELECT key, position, member, score, k FROM elements('*')", "h|NULL|a|NULL|NULL", "h|NULL|j|NULL|2", "l|0|x|NULL|NULL",
		`l|1|{"k":3}|NULL|3`, "s|NULL|m|NULL|NULL", "z|0|q|-inf|NULL", "z|1|p|1.5|NULL", "x|0|1-1|NULL|4")
	db.want(`SELECT key FROM keys('*') WHERE "$.j.k" = 2`, "h")
}

func TestDecodedObjectsHaveFields(t *testing.T) {
	const php = `a:1:{s:4:"user";i:4711;}`
	server, db := onRedis(t)
	server.Do("SET", "s:1", php)
	server.Do("HSET", "s:2", "data", php, "user", "\xac\xed\x00\x05t\x00\x0242")
	db.want(`SELECT user, "$.data.user", data FROM keys('s:*')`, "4711|NULL|NULL", "42|4711|"+php)
}

func TestOnlyWhatIsUsedIsFetched(t *testing.T) {
	server, _ := onRedis(t, repeat("5000", "'HSET','u:'..i,'plan',i%2,'n',i,'bio','x'"), repeat("3000", "'ZADD','z',i,i"),
		repeat("5000", "'SADD','s','m'..i"), repeat("5000", "'RPUSH','l',i"), repeat("5000", "'XADD','x',i..'-0','n',i"),
		repeat("2000", "'RPUSH','q:'..i,1,2,3"), "SETRANGE big 9000000 end", repeat("300", "'HSET','c:'..i,'next','c:'..i+1"))
	proxy := redistest.StartProxy(t, server)
	db := open(t, proxy.Config())
	const join = " FROM elements('z') e JOIN keys('u:*') u ON u.key = 'u:' || e.member"
	for _, c := range []struct{ text, rows, sent, unsent string }{
		{"SELECT count(*) FROM keys('u:*')", "5000", "SCAN u:*", "TYPE HMGET"},
		{"SELECT plan, sum(n) FROM keys('u:*') GROUP BY plan", "0|6252500 1|6250000", "HMGET", "HGETALL HSCAN bio PTTL"},
		{"SELECT n FROM keys('u:7')", "7", "HMGET", "SCAN"},
		{"SELECT count(*), sum(n)" + join, "3000|4501500", "HMGET", "SCAN"},
		{"SELECT n" + join + " ORDER BY score DESC LIMIT 2", "3000 2999", "HMGET", "SCAN"},
		{"SELECT count(*) FROM elements('l') e WHERE NOT EXISTS (SELECT 1 FROM keys('q:*') q WHERE q.key = 'q:' || e.member)", "3000", "TYPE", "SCAN"},
		{"WITH RECURSIVE w(k) AS (SELECT 'c:1' UNION SELECT next FROM w JOIN keys('c:*') ON key = k) SELECT count(*) FROM w", "301", "SCAN", ""},
		{"SELECT member FROM elements('s') WHERE member LIKE 'M499_'  AND member > 'm4997'", "m4998 m4999", "SSCAN [mM]499*", ""},
		{"SELECT position, member FROM elements('z') WHERE score > 2000 AND score <= 2002", "2000|2001 2001|2002", "ZCOUNT 1999", ""},
		{"SELECT position, value FROM elements('l') ORDER BY position DESC LIMIT 2", "4999|5000 4998|4999", "LRANGE 4999", ""},
		{"SELECT position, n FROM elements('x') ORDER BY position DESC LIMIT 1 OFFSET 4000", "999|1000", "XREVRANGE", ""},
		{"SELECT count(*), sum(n) FROM elements('x')", "5000|12502500", "XRANGE", ""},
		{"SELECT count(*) FROM elements('q:*')", "6000", "LRANGE", ""},
		{"SELECT length, contains(value, 'end') FROM keys('big')", "9000003|1", "GETRANGE", ""},
	} {
		proxy.Sent()
		proxy.RoundTrips()
		db.want(c.text, strings.Fields(c.rows)...)
		sent, trips := proxy.Sent(), proxy.RoundTrips()
		mustHold(t, sent, strings.Fields(c.sent)...)
		for _, word := range append(strings.Fields(c.unsent), "KEYS", "EVAL") {
			if strings.Contains(sent, word) {
				t.Errorf("%s sent %s", c.text, word)
			}
		}
		if trips > 120 {
			t.Errorf("%s took %d round trips", c.text, trips)
		}
	}
}

func TestARangeOfStreamIDsGoesToTheServer(t *testing.T) {
	server, _ := onRedis(t, repeat("5000", "'XADD','x',(10000+i)..'-7','n',i"), "XADD mixed 9-0 n 1", "XADD mixed 10-0 n 2")
	proxy := redistest.StartProxy(t, server)
	db := open(t, proxy.Config())
	for condition, want := range map[string]string{
		"member > '14999'": "2 14999 15000", "member >= '149'": "101 14900 15000", "member < '10002'": "1 10001 10001",
		"member BETWEEN '12000' AND '12003'": "3 12000 12002", "member = '13000-7'": "1 13000 13000",
		"member >= '140000' AND member <= '14002.'": "2 14001 14002", "member > '2'": "0 0 0",
	} {
		proxy.Sent()
		db.want("SELECT printf('%d %d %d', count(*), min(n) + 10000, max(n) + 10000) FROM elements('x') WHERE "+condition, want)
		if pages := strings.Count(proxy.Sent(), "XRANGE"); pages > 3 {
			t.Errorf("%s read %d pages", condition, pages)
		}
	}
	db.want("SELECT n FROM elements('mixed') WHERE member > '5'", "1")
	db.want("SELECT position FROM elements('x') WHERE member > '14999'", "4998", "4999")
}

func TestStreamIDsAreInTheOrderOfTheirNumbers(t *testing.T) {
	_, db := onRedis(t, "XADD x 9-0 n 1", "XADD x 10-99 n 2", "XADD x 10-809 n 3", "SADD days 2026-11-05 2026-12-05")
	db.want("SELECT n FROM elements('x') ORDER BY member DESC", "3", "2", "1")
	db.want("SELECT min(member), max(member) FROM elements('x')", "9-0|10-809")
	db.want("SELECT n FROM elements('x') WHERE member > '10-99'", "3")
	db.want("SELECT n FROM elements('x') WHERE member BETWEEN '9-0' AND '10-100'", "1", "2")
	db.want("SELECT member FROM elements('days') WHERE member >= '2026-12'", "2026-12-05")
}

func TestKeysInSeveralPartsSurviveSharedBatches(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	_, db := onRedis(t, repeat("3000", "'RPUSH','l:'..i,1,2"), repeat("9000", "'RPUSH','l:big'..i%3,1"))
	db.want("SELECT json_array_length(value), count(*) FROM keys('l:*') GROUP BY 1", "2|3000", "3000|3")
	db.want("SELECT count(*), sum(value), count(DISTINCT key) FROM elements('l:*')", "15000|18000|3003")
}

func TestAJoinGivesRowsBeforeItsEnd(t *testing.T) {
	server, db := onRedis(t, repeat("9000", "'HSET','u:'..i,'n',i"), repeat("9000", "'RPUSH','l',i"))
	const join = "SELECT n FROM elements('l') e JOIN keys('u:*') u ON u.key = 'u:' || e.member"
	var want []string
	for i := range 9000 {
		want = append(want, fmt.Sprint(i+1))
	}
	db.want(join+" ORDER BY position", want...)
	db.want(join+" WHERE random() NOT NULL AND unixepoch() > n", want...)

	server.Run("CONFIG RESETSTAT")
	result, err := db.query(join).Run(t.Context(), db.Provider.(providers.KeyStreamer), db.options)
	providertest.Must(t, err)
	defer result.Close()
	if calls := server.Do("INFO", "commandstats").InfoFields()["cmdstat_hmget"]; strings.HasPrefix(calls, "calls=9000,") {
		t.Errorf("the first page came after every key was read: %s", calls)
	}
}

func TestProgressHasATotalWhereTheKeysAreKnown(t *testing.T) {
	server, db := onRedis(t, "MSET u:1 a u:2 b v:1 c")
	var (
		err  error
		last string
	)
	db.options.Known, err = db.Inventory(t.Context())
	providertest.Must(t, err)
	db.options.Progress = func(done, total int64) { last = fmt.Sprint(done, " of ", total) }
	db.want("SELECT count(*) FROM keys('u:*')", "2")
	mustHold(t, last, "2 of 2")
	server.Run("SET u:3 c")
	db.want("SELECT count(*) FROM keys('u:*')", "3")
	mustHold(t, last, fmt.Sprint("3 of ", providers.Unknown))
}

func TestKeysThatVanishOrChangeAreNoError(t *testing.T) {
	server, _ := onRedis(t, "HSET u:1 a 1", "HSET u:2 a 2", "HSET u:3 a 3", "HSET u:4 b 4")
	proxy := redistest.StartProxy(t, server)
	db := open(t, proxy.Config())
	proxy.Before("HMGET", func() { server.Run("DEL u:2 u:3", "RPUSH u:3 x") })
	db.want("SELECT key, a FROM keys('u:*')", "u:1|1", "u:4|NULL")
}

func TestKnownNamesComeFirstAndOnce(t *testing.T) {
	server, db := onRedis(t, "MSET u:1 a u:2 b")
	var err error
	db.options.Known, err = db.Inventory(t.Context())
	providertest.Must(t, err)
	server.Run("DEL u:1", "SET u:3 c")
	db.want("SELECT key FROM keys('u:*')", "u:2", "u:3")
}

func TestReadingLeavesIdleTimesAlone(t *testing.T) {
	server, db := onRedis(t, "HSET h a 1")
	if server.Send(link.Cmd("CLIENT", "NO-TOUCH", "OFF"))[0].Kind == link.Error {
		t.Skip("this server has no CLIENT NO-TOUCH")
	}
	server.Do("RESTORE", "old", "0", server.Do("DUMP", "h").Text, "IDLETIME", "5000")
	for range 2 {
		db.want("SELECT key, a FROM keys('*') WHERE idle > 4000", "old|1")
	}
}

func TestAColumnThatTheServerLacksIsNamed(t *testing.T) {
	_, db := onRedis(t, "SET a 1", "CONFIG SET maxmemory-policy allkeys-lfu")
	_, _, err := db.try("SELECT idle FROM keys('*')")
	enginetest.WantError(t, err, providers.CodeUnsupported, "column idle")
}

func TestEndlessAndHugeQueriesEnd(t *testing.T) {
	db := people(t)
	const endless = "WITH RECURSIVE c(n) AS (SELECT length FROM keys('u:1') UNION ALL SELECT n + 1 FROM c) "
	ctx, stop := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer stop()
	result, err := db.query(endless+"SELECT count(*) FROM c").Run(ctx, db.Provider.(providers.KeyStreamer), db.options)
	if result != nil || providers.CodeOf(err) != providers.CodeStopped {
		t.Errorf("a stopped count gave %v, %v", result, err)
	}
	result, err = db.query(endless+"SELECT n FROM c").Run(t.Context(), db.Provider.(providers.KeyStreamer), db.options)
	if err != nil || len(result.Rows) == 0 || result.Next == nil {
		t.Errorf("the first page is %v, %v", result, err)
	}
	result.Close()

	keyquery.LimitMemory(t, 8<<20)
	_, _, err = db.try(endless + "SELECT printf('%.999c', 'x') || n FROM c ORDER BY 1")
	enginetest.WantError(t, err, providers.CodeTooLarge, "Narrow its pattern")
	_, _, err = db.try("SELECT length(printf('%.2000000c', 'x') || printf('%.2000000c', 'y')) FROM keys('u:1')")
	enginetest.WantError(t, err, providers.CodeTooLarge, "Narrow its pattern")
}

func TestAUserWhoMayOnlyReadCanQuery(t *testing.T) {
	server, _ := onRedis(t, "ACL SETUSER r on >p ~* +@read", "HSET u:1 a 1")
	db := open(t, enginetest.As(server.Config(), "r", "p"))
	db.options.Gentle = true
	for i := range 2 {
		db.want(fmt.Sprint("SELECT a + ", i, " FROM keys('u:*')"), fmt.Sprint(1+i))
	}
}
