package keyquery_test

import (
	"fmt"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/keyquery"
	"keyplan/providers/providertest"
)

func people(t testing.TB) database {
	return onFile(t,
		[]string{"u:1", `{"plan":"pro","zip":"007","n":9007199254740993,"price":1.10,"on":true,"type":"a","id":"12345678901234567890123"}`},
		[]string{"u:2", `{"plan":"pro","zip":7,"n":9007199254740992,"price":20,"on":"true","id":"12345678901234567890124"}`},
		[]string{"u:3", `{"plan":"free","zip":"n/a","price":3,"on":false,"a":{"b":[4,4711]},"s":"{\"t\":5}","index":1}`},
		[]string{"u:4", `{"plan":null,"zip":"","price":"call","tags":["x","y"],"boss":"3"}`},
		[]string{"u:5", `{"zip":250, "boss": 1, "Plan": "x"}`},
		[]string{"u:6", "not json"},
	)
}

func TestStoredTextIsComparedAsItWasMeant(t *testing.T) {
	db := people(t)
	for condition, want := range map[string]string{
		`zip = '007'`: "1", `zip = '7'`: "2", `zip = 7`: "1 2", `zip > 100`: "5", `zip <> 7`: "5", `NOT zip < 100`: "5",
		`n = 9007199254740993`: "1", `n - 1 = 9007199254740992`: "1", `id = 12345678901234567890124`: "2",
		`id = '12345678901234567890123'`: "1", `price = 1.1`: "1", `price = '1.1'`: "", `price BETWEEN 2 AND 20`: "2 3",
		`"on" = true`: "1 2", `"on" IS FALSE`: "3", `"on"`: "1 2", `NOT "on"`: "3", `zip IN (7, 'n/a')`: "1 2 3",
		`price IN (1.1, 3)`: "1 3", `zip NOT IN (7)`: "5", `price > zip`: "2 4", `plan IS NULL`: "4 5 6", `Plan = 'x'`: "5",
		`"$.a.b[1]" = '4711'`: "3", `"$.s.t" = 5`: "3", `"$.type" = 'a' AND type = 'string'`: "1", `index = 1`: "3",
		`part(key, 2) > 4`: "5 6", `coalesce(price, 0) < 2`: "1 5 6", `key IN ('u:1', 'u:9', 'u:1')`: "1",
		`key = 'u:1' OR (key = 'u:2' AND zip = 7) OR (key = 'u:1' AND zip = 7)`: "1 2", `contains(value, 'NOT J')`: "6",
		`CASE zip WHEN 7 THEN 1 END`: "1 2", `price > (SELECT avg(price) FROM keys('u:*'))`: "2", `ttl IS NOT NULL`: "",
		`EXISTS (SELECT 1 FROM json_each(tags) t WHERE t.value = 'y')`: "4", `value = x'6e6f74206a736f6e'`: "6",
		`key IN (SELECT 'u:' || boss FROM keys('u:*'))`: "1 3",
	} {
		db.want("SELECT part(key, 2) FROM keys('u:*') WHERE "+condition, strings.Fields(want)...)
	}
}

func TestResultsKeepTheirSpellingAndSortAsNumbers(t *testing.T) {
	db := people(t)
	db.want("SELECT zip, n, price FROM keys('u:1')", "007|9007199254740993|1.10")
	db.want("SELECT price FROM keys('u:*') ORDER BY price", "1.10", "3", "20", "call", "NULL", "NULL")
	db.want("SELECT price AS p FROM keys('u:*') ORDER BY 1 DESC LIMIT 4", "20", "3", "1.10", "call")
	db.want("SELECT min(price), max(price), max(plan), max(id) FROM keys('u:*')", "1.10|20|pro|12345678901234567890124")
	db.want("SELECT key, max(price) FROM keys('u:*')", "u:2|20")
	db.want("SELECT plan, count(*) FROM keys('u:*') GROUP BY plan", "NULL|3", "free|1", "pro|2")
	db.want("SELECT plan, sum(price) AS price FROM keys('u:*') WHERE price > 2 GROUP BY 1 HAVING price > 5", "pro|20")
	db.want("SELECT key, rank() OVER (ORDER BY price DESC) FROM keys('u:[1-3]') ORDER BY key", "u:1|3", "u:2|1", "u:3|2")
	db.want("WITH p(cost) AS (SELECT price FROM keys('u:*')) SELECT cost FROM p WHERE cost > 2 UNION SELECT '100' ORDER BY 1", "3", "20", "100")
	db.want("SELECT a.key, b.plan FROM keys('u:*') a JOIN keys('u:*') b ON b.key = 'u:' || a.boss", "u:4|free", "u:5|pro")
	db.want("SELECT a.key, b.key FROM keys('u:*') a JOIN keys('u:*') b ON a.index = b.boss", "u:3|u:5")
	db.want("SELECT t.value FROM keys('u:*') u, json_each(u.tags) t", "x", "y")
	db.want("SELECT * FROM keys('u:5')", "u:5|250|1|x|NULL")
	db.want("SELECT zip FROM (SELECT * FROM keys('u:[25]')) ORDER BY zip DESC", "250", "7")
	db.want("SELECT * FROM keys('u:6')", "u:6|not json|NULL")

	mustHold(t, db.want("SELECT sum(zip), avg(zip) FROM keys('u:*')", "264|88"), "2 values of zip are no numbers", "1 value of u:* does not parse")
	mustHold(t, db.want(`SELECT count(*) FROM keys('u:*') WHERE "plna" = 'plna'`, "0"), "has the field plna")
	mustHold(t, db.want("SELECT count(*) FROM keys('usr:*')", "0"), "No key matches usr:*")
}

func TestANumberAndItsTextAreTheSameValue(t *testing.T) {
	db := onFile(t, []string{"n:1", `{"n":0,"up":2}`}, []string{"n:2", `{"up":3}`}, []string{"n:3", `{"n":1}`})
	const from = " FROM keys('n:*')"
	db.want("SELECT coalesce(n, 0), count(*)"+from+" GROUP BY 1", "0|2", "1|1")
	db.want("SELECT DISTINCT coalesce(n, 0)"+from, "0", "1")
	db.want("SELECT count(DISTINCT coalesce(n, 0.0))"+from, "2")
	db.want("SELECT count(*) OVER (PARTITION BY coalesce(n, 0))"+from, "2", "2", "1")
	db.want("SELECT n"+from+" WHERE n NOT NULL UNION VALUES (1), (2)", "0", "1", "2")
	db.want("SELECT n + 1"+from+" INTERSECT SELECT up"+from, "2", "NULL")
	db.want("WITH RECURSIVE c(id) AS (SELECT 1 UNION ALL SELECT up FROM c JOIN keys('n:*') ON part(key, 2) = id) "+
		"SELECT id FROM c", "1", "2", "3", "NULL")
}

func TestAColumnOfUsingIsThatOfEitherSide(t *testing.T) {
	db := people(t)
	db.want("SELECT key FROM keys('u:[12]') a FULL JOIN keys('u:[23]') b USING (key)", "u:1", "u:2", "u:3")
	db.want("SELECT key FROM keys('u:[12]') a RIGHT JOIN keys('u:[23]') b USING (KEY)", "u:2", "u:3")
	db.want("SELECT group_concat(price, ' ' ORDER BY price DESC) FROM keys('u:*')", "20 3 1.10 call")
}

func TestMembersAreReadAsJavaScriptReadsThem(t *testing.T) {
	const members = `{"a":1, "a" : 0.1 ,"\u0062":0.2,"*":["\",}",{"a":9}],"":"\\","x.y":{}}`
	onFile(t, []string{"k:1", members}, []string{"k:2", "\n" + members}).want(
		`SELECT a, b, "*", "", "x.y", sum(a + b) FROM keys('k:*') GROUP BY 1, 2, 3, 4, 5`, `0.1|0.2|["\",}",{"a":9}]|\|{}|0.6`)
}

func TestQueriesAreFoundAmongCommands(t *testing.T) {
	_, db := onRedis(t)
	for buffer, want := range map[string]string{
		"SELECT 2\nSELECT key\nFROM keys('a*');GET keys\n\nGET b":           "1.0 SELECT, 2.0 query, 3.0 GET, 5.1 GET",
		"\ufeff-- c\r\nselect 1 from KEYS ('a',\r\n\r\n)":                   "2.0 bad-sql",
		"SET k \"\nSELECT 1 FROM keys('a')\"\n\nSELECT 1 FROM keys('\n\n')": "1.0 SET, 4.1 query",
		"DELETE FROM keys('a*')\n\nWHERE x = 1":                             "1.0 not-one-command, 3.1 WHERE",
		"DELETE FROM keys('a*') WHERE x = 1;\nAND y = 2":                    "1.0 not-one-command, 2.0 AND",
		"DELETE FROM keys('a*')\n\n# why\nGET a":                            "1.0 query, 4.1 GET",
	} {
		var got []string
		for _, s := range db.dialect().Parse(buffer) {
			what := "query"
			if s.Problem != nil {
				what = string(s.Problem.Code)
			} else if keyquery.Of(s) == nil {
				what = s.Native.Verb()
			}
			got = append(got, fmt.Sprint(s.Line, ".", s.Block, " ", what))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q gives %q, want %q", buffer, got, want)
		}
	}
}

func TestFaultsAreNamedWithTheirPlace(t *testing.T) {
	db := people(t)
	inv, err := db.Inventory(t.Context())
	providertest.Must(t, err)
	for text, want := range map[string]string{
		"SELECT key\nFROM keys('u:*') WHERE plan = = 1":             "line 2, column 31",
		"SELECT nope(key) FROM keys('u:*')":                         "column 8: no such function",
		"SELECT key FROM keys('u:*') WHERE plan = 'x":               "never closed",
		"SELECT 1 FROM keys('u:*'), sqlite_master":                  "no table sqlite_master",
		"SELECT load_extension('x') FROM keys('u:*')":               "no function",
		"SELECT * FROM keys('u:*') WHERE nope(1)":                   "column 33: no such function",
		"UPDATE keys('u:*') SET ttl = '1d'":                         "column 30: ttl is a number of seconds",
		"SELECT idle FROM keys('u:*')":                              "no column idle",
		"UPDATE keys('u:*') SET ttl = 5":                            "never expire",
		"SELECT " + strings.Repeat("(", 5000) + " FROM keys('u:*')": "nested more",
		"SELECT key FROM keys('u:*') WHERE pirce > 1":               "=> SELECT key FROM keys('u:*') WHERE price > 1",
		`SELECT key FROM keys('u:*') WHERE zip = "pro"`:             "WHERE zip = 'pro'",
		"SELECT key FROM keys('u')":                                 "=> SELECT key FROM keys('u:*')",
		"SELECT * FROM u WHERE zip = 1":                             "=> SELECT * FROM keys('u:*') WHERE zip = 1",
		"SELECT member FROM elements('u:1')":                        "has no elements",
	} {
		var got string
		for _, finding := range providers.ReviewFirst(db.dialect(), text, inv).Findings {
			got += finding.Message + " => " + finding.Fix
		}
		mustHold(t, got, want)
	}
}

func TestSecretsAreHidden(t *testing.T) {
	db := people(t)
	for _, text := range []string{
		"SELECT key FROM keys('u:*') WHERE password = 'hunter2' AND plan = 'pro'",
		`SELECT key FROM keys('u:*') WHERE plan = 'pro' AND "$.db.secret" IN ('a', "hunter2")`,
		"UPDATE keys('u:*') SET api_key = 'hunter2', plan = 'pro'",
		"SELECT key FROM keys('u:*:password') WHERE 'hunter2' = value OR plan = 'pro'",
		`UPDATE keys('u:*') SET plan = 'pro', db = 'redis://me:hunter2@host', c = '{"token":"hunter2"}'`,
		"SELECT key FROM keys('u:*') WHERE plan = 'pro' AND token = 'hunter2",
		"UPDATE keys('u:*') SET password = my-hunter2 WHERE plan = 'pro'",
	} {
		if got := db.dialect().Parse(text)[0].Redacted; strings.Contains(got, "hunter2") || !strings.Contains(got, "'pro'") {
			t.Errorf("redacted: %s", got)
		}
	}
}

func TestCompletionOffersPatternsFieldsAndColumns(t *testing.T) {
	db := people(t)
	inv, err := db.Inventory(t.Context())
	providertest.Must(t, err)
	for line, want := range map[string]string{
		"SELECT * FROM k": "keys('", "SELECT * FROM keys('u": "'u:*')", "SELECT * FROM keys('u:*') WHERE p": "plan price",
		"SELECT * FROM keys('u:*') ORDER BY le": "length", "pre": "prefix",
	} {
		got := db.dialect().(providers.Completer).Complete(line, inv)
		mustHold(t, strings.Join(got.Candidates, " "), want)
	}
}

func TestAnyNameAndValueCanBeQuoted(t *testing.T) {
	for _, text := range []string{"it's", `a"b`, "key", "Key", "order", "true", "$.a", "a.b", "1x", "x y", "\xff\x00", "a\r\nb", "*"} {
		server, db := onRedis(t)
		server.Do("HSET", text, "f", text)
		name := "f"
		if !strings.ContainsAny(text, "\x00\r") {
			server.Do("HSET", text, text, text)
			name = keyquery.Name(keyquery.Source{}.FieldColumn(text))
		}
		db.want("SELECT "+name+" FROM keys('*') WHERE "+name+" = "+keyquery.Text(text), text)
	}
}

func FuzzDialect(f *testing.F) {
	db := people(f)
	inv, err := db.Inventory(f.Context())
	providertest.Must(f, err)
	providertest.FuzzDialect(f, db.dialect(), inv,
		`WITH a(b) AS (VALUES (1)) SELECT u.*, max(x) OVER (ORDER BY "$.a[0]" RANGE 1 PRECEDING) FROM keys('u:*') u LEFT JOIN elements(x'75') USING (key)`,
		"UPDATE keys('u:*') SET a = CASE WHEN b IN (1, 2.5, 'c') THEN -1 END WHERE pirce NOT BETWEEN 1 AND 2 ORDER BY 1 LIMIT 2;\n\nget a",
		"DELETE FROM elements('u') WHERE CAST(member AS INT) IS NOT DISTINCT FROM (SELECT min(a, 1) FROM keys('*') GROUP BY 1)")
}
