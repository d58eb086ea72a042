package workbench_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"keyplan/explorer"
	"keyplan/internal/apptest"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/enginetest"
	"keyplan/providers/redis/redistest"
)

// querying is a connection with a user who agrees, and does something else while the gate is open.
type querying struct {
	*testing.T
	conn      *workbench.Connection
	meanwhile func()
	question  *workbench.Question
}

func queryingOn(t *testing.T, target string) *querying {
	return &querying{T: t, conn: open(t, apptest.NewHome(t).Workbench(), target)}
}

func (q *querying) ask(_ context.Context, question *workbench.Question) (workbench.Answer, error) {
	q.question = question
	if q.meanwhile != nil {
		q.meanwhile()
		q.meanwhile = nil
	}
	return workbench.Answer{Yes: true, Name: question.Name}, nil
}

// run returns the rows, and then the notes.
func (q *querying) run(text string) string {
	q.Helper()
	outcome, err := q.conn.Run(q.Context(), text, workbench.RunRequest{Ask: q.ask, FullPages: true})
	providertest.Must(q, err)
	defer outcome.Close()
	return strings.Join(append(enginetest.Joined(outcome.Result.Rows), outcome.Result.Notes...), " ")
}

func (q *querying) want(text, want string) {
	q.Helper()
	if got := q.run(text); got != want {
		q.Errorf("%s\n got %s\nwant %s", text, got, want)
	}
}

func (q *querying) undo() {
	q.Helper()
	result, err := q.conn.Undo(q.Context(), workbench.UndoRequest{Ask: q.ask})
	if err != nil || result.Conflicts > 0 {
		q.Fatalf("undo: %+v, %v", result, err)
	}
}

func TestAQueryWritesOnlyWhatWasShownAndStillMatches(t *testing.T) {
	server := apptest.Redis(t, "HSET s:1 role guest", "HSET s:2 role guest", "HSET s:3 role admin", `SET s:4 '{"role":"guest"}'`)
	q := queryingOn(t, server.Address())
	q.meanwhile = func() { server.Run("HSET s:2 role admin", "HSET s:1 seen 1", "HSET s:5 role guest") }
	q.want("DELETE FROM keys('s:*') WHERE role = 'guest'",
		"Deleted 2 keys. Left 1 key that has changed since. Left 1 key that arrived after the preview.")
	if keys := q.question.Keys; len(keys) != 3 || keys[0].Before != "role = guest" || !q.question.Undoable {
		t.Errorf("the gate showed %+v", q.question)
	}
	q.want("SELECT key FROM keys('s:*') ORDER BY 1", "s:2 s:3 s:5")
	q.undo()
	q.want("SELECT value FROM keys('s:1')", `{"role":"guest","seen":"1"}`)
}

func TestAKeyThatChangesAsItIsWrittenIsCheckedAgain(t *testing.T) {
	server := apptest.Redis(t)
	proxy := redistest.StartProxy(t, server)
	q := queryingOn(t, fmt.Sprint(proxy.Config().Host, ":", proxy.Config().Port))
	q.meanwhile = func() { proxy.Before("WATCH", func() { server.Run("HSET users:1 age 20", "HSET users:2 age 50") }) }
	q.want("UPDATE keys('users:*') SET age = age + 1 WHERE age > 30", "Updated 1 key. Left 1 key that has changed since.")
	q.want("SELECT age FROM keys('users:*') ORDER BY key", "20 51 27")
}

func TestUpdateKeepsEveryOtherByte(t *testing.T) {
	const old = "\ufeff { \"a\" : 1.10 ,\"n\":{\"x\": \"\\u00fc\"} , \"big\":12345678901234567890123 }\n"
	server := apptest.Redis(t, "RPUSH j:list x", "HSET j:hash a n/a", "EXPIRE j:hash 500")
	server.Do("SET", "j:text", old, "EX", "500")
	q := queryingOn(t, server.Address())
	got := q.run(`UPDATE keys('j:*') SET a = a * 2, "$.n.y" = true, s = 'it''s', p = 1.50`)
	if !strings.HasPrefix(got, "Updated 2 keys.") || !strings.Contains(got, "1 matching key is left alone") {
		t.Error(got)
	}
	q.want("SELECT value, ttl > 400 FROM keys('j:text')",
		"\ufeff { \"a\" : 2.2 ,\"n\":{\"x\": \"\\u00fc\",\"y\":true} , \"big\":12345678901234567890123,\"s\":\"it's\",\"p\":1.50 }\n|1")
	q.want("SELECT a, n, s, p, ttl > 400 FROM keys('j:hash')", `n/a|{"y":true}|it's|1.50|1`)
	q.undo()
	q.want("SELECT value FROM keys('j:[ht]*') ORDER BY key", `{"a":"n/a"} `+old)

	q.want("UPDATE keys('users:*') SET age = 31, name = NULL WHERE age < 40", "Updated 2 keys.")
	q.question = nil
	q.want("UPDATE keys('users:*') SET age = 31 WHERE age < 40", "No key would change, so nothing was written.")
	q.want("SELECT name FROM keys('users:*') WHERE name IS NOT NULL", "Oluf")
	if _, err := q.conn.Run(t.Context(), "UPDATE keys('users:*') SET ttl = 0", workbench.RunRequest{Ask: q.ask}); err == nil || q.question != nil {
		t.Errorf("a ttl of 0 gave %v, and the question %v", err, q.question)
	}
}

func TestExpiriesAreSetWithoutRewritingTheKeys(t *testing.T) {
	server := apptest.Redis(t, "EXPIRE users:1 50")
	proxy := redistest.StartProxy(t, server)
	q := queryingOn(t, fmt.Sprint(proxy.Config().Host, ":", proxy.Config().Port))
	const minutes = "SELECT coalesce((ttl + 30) / 60, 'never') FROM keys('users:*') ORDER BY key"
	q.want("UPDATE keys('users:*') SET ttl = 600 WHERE ttl IS NULL", "Updated 2 keys.")
	q.want(minutes, "1 10 10")
	result, err := q.conn.Expire(t.Context(), providers.Selection{Keys: []string{"users:1", "users:3", "gone"}}, 0, workbench.BulkRequest{Ask: q.ask})
	if sent := proxy.Sent(); err != nil || result.Done != 2 || strings.Contains(sent, "HSET") {
		t.Errorf("%+v, %v after %q", result, err, sent)
	}
	q.want(minutes, "never 10 never")
	q.undo()
	q.want(minutes, "1 10 10")
}

func TestElementsOfEveryCollectionAreDeletedAndComeBack(t *testing.T) {
	server := apptest.Redis(t, "SADD c:s tmp1 keep", "HSET c:h tmp1 1 keep 2", "ZADD c:z 1 tmp1 2 keep", "SADD c:all tmp1",
		"RPUSH c:l tmp1 keep tmp1", "XADD x 1-1 n 1", "XADD x 2-1 n 2", "XGROUP CREATE x g 0", enginetest.Repeat("5000", "'RPUSH','long',i"))
	q := queryingOn(t, server.Address())
	q.meanwhile = func() { server.Run("SADD c:s tmp2", "LPUSH c:l first") }
	q.want("DELETE FROM elements('c:*') WHERE member GLOB 'tmp*'", "Removed 6 elements from 5 keys. Left 1 element that arrived after the preview.")
	const all = "SELECT part(key, 2), member FROM elements('c:*') ORDER BY 1, 2"
	q.want(all, "h|keep l|first l|keep s|keep s|tmp2 z|keep")
	q.undo()
	q.want(all, "all|tmp1 h|keep h|tmp1 l|first l|keep l|tmp1 l|tmp1 s|keep s|tmp1 s|tmp2 z|keep z|tmp1")
	q.run("DELETE FROM elements('c:l') WHERE member = 'tmp1' ORDER BY position DESC LIMIT 1")
	q.want("SELECT value FROM keys('c:l')", `["first","tmp1","keep"]`)
	q.run("DELETE FROM elements('x') WHERE n = 2")
	q.want("SELECT member FROM elements('x')", "1-1")
	if groups := server.Run("XINFO GROUPS x"); len(groups.Items) != 1 {
		t.Error("the stream lost its group")
	}
	q.run("DELETE FROM elements('long') WHERE value % 10 = 0")
	q.want("SELECT count(*), sum(value), max(position) FROM elements('long')", "4500|11250000|4499")
}

func TestTheBackupOfAQueryHasWholeKeys(t *testing.T) {
	q, path := queryingOn(t, apptest.Redis(t).Address()), filepath.Join(t.TempDir(), "backup.jsonl")
	_, err := q.conn.Run(t.Context(), "UPDATE keys('users:*') SET age = 0 WHERE age > 40", workbench.RunRequest{Ask: q.ask, Backup: path})
	providertest.Must(t, err)
	if saved := apptest.Read(t, path); !strings.Contains(saved, "Oluf") || !strings.Contains(saved, "44") || strings.Contains(saved, "Mina") {
		t.Errorf("the backup is %s", saved)
	}
}

func TestRandomWritesDoWhatAPlainComputationDoes(t *testing.T) {
	cluster := redistest.StartCluster(t)
	for store, target := range map[string]string{"put": apptest.Shop(t), "SET": apptest.Redis(t).Address(), "set": cluster.Masters[0].Address()} {
		q, random, model := queryingOn(t, target), rand.New(rand.NewPCG(15, 2)), map[string]int{}
		for i := range 60 {
			model[fmt.Sprint("r:", i)] = random.IntN(100)
			q.run(fmt.Sprintf(`%s r:%d '{"n":%d}'`, store, i, model[fmt.Sprint("r:", i)]))
		}
		const all = "SELECT key || '=' || n FROM keys('r:*') ORDER BY 1"
		var states []string
		for i := range 6 {
			before, bound, rows := q.run(all), random.IntN(100), []string{}
			statement := fmt.Sprint("UPDATE keys('r:*') SET n = n + 7 WHERE n < ", bound)
			if i%2 == 1 {
				statement = fmt.Sprint("DELETE FROM keys('r:*') WHERE n % 5 = ", bound%5, " AND n > (SELECT min(n) FROM keys('r:*'))")
			}
			least := 1000
			for _, n := range model {
				least = min(least, n)
			}
			for key, n := range model {
				if i%2 == 1 && n%5 == bound%5 && n > least {
					delete(model, key)
					continue
				} else if i%2 == 0 && n < bound {
					model[key] += 7
				}
				rows = append(rows, fmt.Sprint(key, "=", model[key]))
			}
			if !strings.HasPrefix(q.run(statement), "No key") {
				states = append(states, before)
			}
			q.want(all, strings.Join(slices.Sorted(slices.Values(rows)), " "))
		}
		for _, state := range slices.Backward(states) {
			q.undo()
			q.want(all, state)
		}
	}
}

func loaded(t *testing.T, conn *workbench.Connection, table explorer.KeyTable) *workbench.Document {
	t.Helper()
	document, err := conn.TableDocument(table).Load(t.Context(), nil)
	providertest.Must(t, err)
	t.Cleanup(document.Close)
	return document
}

func TestAGroupIsATableThatIsSortedAndFilteredWhole(t *testing.T) {
	server := apptest.Redis(t, enginetest.Repeat("3000", "'HSET','o:'..i,'type',i%3,'n',i"), "RPUSH o:1:log x", enginetest.Repeat("3000", "'ZADD','z',i,'M'..i"))
	q := queryingOn(t, server.Address())
	_, err := q.conn.ScanAll(t.Context(), providers.ScanOptions{})
	providertest.Must(t, err)
	shape := loaded(t, q.conn, explorer.ShapeTable(q.conn.Inventory().GroupOf("o:1").Shapes[0]))
	if want := `SELECT key, "$.type", n, ttl, length FROM keys('o:*') WHERE part(key, 3) IS NULL AND type = 'hash'`; shape.Title != want {
		t.Errorf("the query is %s", shape.Title)
	}
	if got := q.conn.Outlook(t.Context(), workbench.Shared, q.conn.Dialect().Parse(shape.Title)[0]); got != "Runs in Keyplan, and reads about 3,001 keys. Changes nothing." {
		t.Error(got)
	}
	table := *shape.Table
	table.SortBy, table.Descending, table.Search = shape.Column(2), true, "O:29"
	table.Filters = []providers.Filter{explorer.TypedFilter("n", providers.Greater, "2995")}
	narrowed := loaded(t, q.conn, table)
	enginetest.WantLines(t, enginetest.Joined(narrowed.Grid.Source.Rows), "o:2999|2|2999||2", "o:2998|1|2998||2", "o:2997|0|2997||2", "o:2996|2|2996||2")
	counts, err := narrowed.CountBy(t.Context(), narrowed.Column(1), nil)
	if err != nil || len(counts) != 3 || counts[0].Label != "2" || counts[0].Value != 2 {
		t.Errorf("counts = %+v, %v", counts, err)
	}
	if selection, err := shape.Keys(t.Context(), nil); err != nil || len(selection.Keys) != 3000 || !shape.HasKeys() {
		t.Errorf("%d keys, %v", len(selection.Keys), err)
	}
	q.want(table.ExpireQuery(time.Hour), "Updated 4 keys.")
	for i, view := range q.conn.Views("o:") {
		if rows := loaded(t, q.conn, view).Grid.Len(); rows == 0 || (i == 2 && rows != 4) {
			t.Errorf("%s has %d rows", view.Name, rows)
		}
	}
	q.want(table.DeleteQuery(), "Deleted 4 keys.")

	members := explorer.CollectionTable(inventory.Key{Name: "z", Type: inventory.TypeZSet})
	members.Search, members.SortBy, members.Descending = "m300", "score", true
	enginetest.WantLines(t, enginetest.Joined(loaded(t, q.conn, members).Grid.Source.Rows), "M3000|3000", "M300|300")
}

func TestATableOfAFileStartsAsItsOwnListing(t *testing.T) {
	conn := queryingOn(t, apptest.Shop(t)).conn
	_, err := conn.Read(t.Context())
	providertest.Must(t, err)
	plain := loaded(t, conn, explorer.PrefixTable("users:"))
	table := *plain.Table
	table.SortBy = plain.Column(slices.Index(plain.Grid.Columns, "age"))
	sorted := loaded(t, conn, table)
	if plain.Title != "prefix users:" || sorted.Title != "SELECT key, id, name, age, active, length FROM keys('users:*') ORDER BY age" || len(conn.Views("")) != 1 {
		t.Errorf("the statements are %q and %q", plain.Title, sorted.Title)
	}
}

func TestTheGateShowsTheExpiryThatAQueryReplaces(t *testing.T) {
	q := queryingOn(t, apptest.Redis(t, "HSET cart:1 status open").Address())
	q.want("UPDATE keys('cart:*') SET ttl = 600 WHERE status = 'open'", "Updated 1 key.")
	if key := q.question.Keys[0]; key.Before != "status = open, ttl = NULL" || key.After != "ttl = 600" {
		t.Errorf("the gate showed %+v", key)
	}
}

func TestAllColumnsComeFromAllOverTheKnownKeys(t *testing.T) {
	q := queryingOn(t, apptest.Redis(t, enginetest.Repeat("300", "'HSET','a:early:'..i,'x',i"),
		enginetest.Repeat("300", "'HSET','a:late:'..i,'y',i")).Address())
	_, err := q.conn.Read(t.Context())
	providertest.Must(t, err)
	q.want("SELECT * FROM keys('a:*') WHERE y = 7", "a:late:7||7|")
}

func TestAQueryThatWouldEvictSaysSoAtTheGate(t *testing.T) {
	server := apptest.Redis(t, enginetest.Repeat("5000", "'HSET','h:'..i,'a',i"),
		"CONFIG SET maxmemory 12mb", "CONFIG SET maxmemory-policy allkeys-lru")
	q := queryingOn(t, server.Address())
	q.run("UPDATE keys('h:*') SET b = '" + strings.Repeat("x", 3000) + "'")
	if reasons := strings.Join(q.question.Reasons, " "); !strings.Contains(reasons, "evict") {
		t.Errorf("the gate said %s", reasons)
	}
}

func TestAFullServerTakesQueriesThatOnlyFree(t *testing.T) {
	server := apptest.Redis(t, "HSET h:1 a 1 b 2", "SADD seen tmp keep", "CONFIG SET maxmemory 1")
	q := queryingOn(t, server.Address())
	q.want("UPDATE keys('h:*') SET ttl = 100", "Updated 1 key.")
	q.want("UPDATE keys('h:*') SET b = NULL", "Updated 1 key.")
	q.want("DELETE FROM elements('seen') WHERE member = 'tmp'", "Removed 1 element from 1 key.")
	q.want("SELECT key, length, ttl > 0 FROM keys('[hs]*') ORDER BY key", "h:1|1|1 seen|1|")
}

func TestBulkWorkMakesDoWithFewClients(t *testing.T) {
	server := apptest.Redis(t, enginetest.Repeat("20000", "'HSET','h:'..i,'a',i"), "CONFIG SET maxclients 4")
	q := queryingOn(t, server.Address())
	q.want("DELETE FROM keys('h:*') WHERE a > 0", "Deleted 20,000 keys.")
	q.undo()
	q.want("SELECT count(a) FROM keys('h:*')", "20000")
}

func TestAQueryThatCanWipeProductionNeedsItsName(t *testing.T) {
	q := queryingOn(t, apptest.Redis(t).Address())
	for text, want := range map[string]bool{
		"DELETE FROM keys('?*')": true, "UPDATE keys('*') SET ttl = 1": true, "DELETE FROM elements('*')": true,
		"DELETE FROM keys('a*')": false, "UPDATE keys('*') SET seen = 1": false,
	} {
		if got := q.conn.Dialect().Parse(text)[0].Wipes; got != want {
			t.Errorf("%s wipes: %v", text, got)
		}
	}
}
