package browse_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/redistest"
)

func TestFirstReadingLearnsShapes(t *testing.T) {
	_, db := start(t,
		repeat("30", "'HSET','user:'..i,'name','n','email','e'"), repeat("5", "'RPUSH','user:'..i..':cart','x'"),
		repeat("20", `'SET','doc:'..i,'{"id":1,"body":"'..string.rep('x',9000)..'"}','EX',600`), "ZADD board 1 a")
	inv := firstReading(t, db)
	wantLines(t, countsOf(inv), "user:* 35", "doc:* 20", "board 1")
	wantLines(t, shapesOf(inv), "user:<int> hash 30 0 name,email", "user:<int>:cart list 5 0 ", "doc:<int> string 20 20 id,body")
	if key, _ := inv.Lookup("board"); key.Type != inventory.TypeZSet || !inv.Complete {
		t.Errorf("board = %+v, complete = %v", key, inv.Complete)
	}
}

func TestFirstReadingLearnsFieldsOfLoneHashes(t *testing.T) {
	_, db := start(t, "HSET settings theme dark language en ann@example.test 1", "SET motto hello")
	wantLines(t, firstReading(t, db).LoneFields["settings"], "theme", "language")
}

func TestFirstReadingIsBounded(t *testing.T) {
	for keys, complete := range map[string]bool{"1000": true, "1001": false, "30000": false} {
		_, proxy, db := proxied(t, repeat(keys, "'HSET','g'..i%17 ..':'..i,'f',1"))
		inv := firstReading(t, db)
		if trips := proxy.RoundTrips(); inv.Complete != complete || inv.KeysSeen != 1000 || trips > 20 {
			t.Errorf("%s keys: saw %d in %d round trips, complete = %v", keys, inv.KeysSeen, trips, inv.Complete)
		}
		if sent := proxy.Sent(); !strings.Contains(sent, "COUNT\r\n$3\r\n100\r\n") || strings.Contains(sent, "\nKEYS\r") {
			t.Error("the reading is not by SCAN COUNT 100")
		}
	}
}

func TestOddNamesAreAllReached(t *testing.T) {
	_, db := start(t, `MSET a::b 1 :lead 2 trail: 3 a 4 "" blank "bin:\xff\x00a" one "bin:\xfe\x00a" two`)
	for _, inv := range []*inventory.Inventory{firstReading(t, db), scanAll(t, db, providers.ScanOptions{})} {
		wantLines(t, countsOf(inv), "bin:* 2", ":* 1", "a:* 1", "trail:* 1", " 1", "a 1")
	}
	for name, want := range map[string]string{"": "blank", "bin:\xff\x00a": "one", "bin:\xfe\x00a": "two"} {
		wantLines(t, rowsOf(t, readValue(t, db, name).Page), want)
	}
}

func TestScanAllCountsExactly(t *testing.T) {
	_, db := start(t, repeat("70000", "'SET','a:'..i,1"), repeat("1500", "'SADD','b:'..i,1"), repeat("2", "'SET','lone'..i,1"))
	whole, counted := scanAll(t, db, providers.ScanOptions{}), scanAll(t, db, providers.ScanOptions{CountsOnly: true})
	for _, inv := range []*inventory.Inventory{whole, counted} {
		wantLines(t, countsOf(inv), "a:* 70000", "b:* 1500", "lone1 1", "lone2 1")
		wantLines(t, shapesOf(inv), "a:<int> string 1000 0 ", "b:<int> set 1000 0 ")
	}
	names := slices.Collect(inventory.KeysUnder(whole.Keys, ""))
	if len(names) != 71502 || whole.Sampled || !slices.IsSortedFunc(names, func(a, b inventory.Key) int { return strings.Compare(a.Name, b.Name) }) {
		t.Errorf("%d names, sampled = %v", len(names), whole.Sampled)
	}
	if !counted.Sampled || counted.KeysSeen != 71502 || counted.Keys.Len() > 3000 {
		t.Errorf("counts only: kept %d of %d", counted.Keys.Len(), counted.KeysSeen)
	}
}

func TestCountsAreExactAmongManyPrefixes(t *testing.T) {
	_, db := start(t, repeat("360000", "'SET',(i%30000)..':'..i,1"), repeat("20000", "'SET','large:'..i,1"), repeat("50", "'SET','small:'..i,1"))
	inv := scanAll(t, db, providers.ScanOptions{CountsOnly: true})
	counts := countsOf(inv)
	wantLines(t, counts[:2], "large:* 20000", "small:* 50")
	if len(counts) != 30002 || slices.ContainsFunc(counts[2:], func(row string) bool { return !strings.HasSuffix(row, " 12") }) {
		t.Errorf("%d rows, the last %s", len(counts), counts[len(counts)-1])
	}
	if last := inv.GroupOf("9999:x"); last == nil || last.Count != 12 || inv.KeysSeen != 380050 {
		t.Errorf("the last group is %+v, of %d keys", last, inv.KeysSeen)
	}
	if from, to := inventory.Span(inv.Keys, "large:"); to-from < 200 || inv.Keys.Len() > 200_000 {
		t.Errorf("kept %d names, %d of them of the large group", inv.Keys.Len(), to-from)
	}
}

func TestKeysThatScanRepeatsCountOnce(t *testing.T) {
	_, proxy, db := proxied(t, repeat("250", "'SET','keep:'..i,1"), repeat("5000", "'SET','tmp:'..i,1"))
	// The second SCAN is sent back to the start, so the first page comes twice.
	repeatFirstPage := func() { proxy.Rewrite(`SCAN\r\n\$\d+\r\n[1-9]\d*\r\n`, "SCAN\r\n$$1\r\n0\r\n") }
	for _, countsOnly := range []bool{false, true} {
		repeatFirstPage()
		wantLines(t, countsOf(scanAll(t, db, providers.ScanOptions{CountsOnly: countsOnly})), "tmp:* 5000", "keep:* 250")
	}
	repeatFirstPage()
	found := search(t, db, providers.KeyFilter{Text: "keep"})
	repeatFirstPage()
	if records := exportAll(t, db, providers.Selection{}); len(found) != 250 || len(records) != 5250 {
		t.Errorf("found %d, exported %d", len(found), len(records))
	}
	if proxy.Rewritten() != 4 {
		t.Errorf("%d pages were repeated", proxy.Rewritten())
	}
}

func TestRestartInMidScanIsNotComplete(t *testing.T) {
	server, db := start(t, repeat("100000", "'SET','k:'..i,1"), "SAVE")
	wantInterrupted(t, db, server.Restart)
	redistest.Eventually(t, "the server has loaded", func() bool { return server.Do("INFO", "persistence").InfoFields()["loading"] == "0" })
	wantLines(t, countsOf(scanAll(t, db, providers.ScanOptions{})), "k:* 100000")

	ctx, stop := context.WithCancel(t.Context())
	inv, err := db.ScanAll(ctx, providers.ScanOptions{Progress: func(int64, int64) { stop() }})
	if providers.CodeOf(err) != providers.CodeStopped || inv.Complete || inv.KeysSeen == 0 {
		t.Errorf("stopped: complete = %v, error = %v", inv.Complete, err)
	}
}

func TestSearchGoesOnToTheEnd(t *testing.T) {
	_, db := start(t, repeat("40000", "'SET','fill:'..i,1"), "SET rare:one x", "MSET job[1]:a 1 job1:keep 2", "SADD job2:set x")
	result, err := db.Search(t.Context(), providers.KeyFilter{Text: "rare:*", Pattern: true})
	if must(t, err); result.Next != nil {
		t.Error("the first page is not the last")
	}
	wantLines(t, joined(result.Rows), "rare:one")
	wantLines(t, search(t, db, providers.KeyFilter{Text: "job[1]"}), "job[1]:a")
	wantLines(t, search(t, db, providers.KeyFilter{Text: "job[1]*", Pattern: true}), "job1:keep")
	wantLines(t, search(t, db, providers.KeyFilter{Type: inventory.TypeSet}), "job2:set")
	if found := search(t, db, providers.KeyFilter{Text: "fill:1"}); len(found) != 11111 {
		t.Errorf("found %d", len(found))
	}
}

func TestKeysAreFoundByNameBehindTwemproxy(t *testing.T) {
	server, _ := start(t, "SET s v", "HSET user:1 f v", "RPUSH l a", "SADD set a", "ZADD z 1 a")
	db := open(t, redistest.StartTwemproxy(t, server))
	if inv := firstReading(t, db); inv.Complete || inv.KeysSeen != 0 || !strings.Contains(inv.Notes[0], "no SCAN") {
		t.Errorf("inventory = %+v", inv)
	}
	for name, want := range map[string]string{"s": "v", "user:1": "f|v", "l": "0|a", "set": "a", "z": "a|1"} {
		wantLines(t, search(t, db, providers.KeyFilter{Text: name}), name)
		wantLines(t, rowsOf(t, readValue(t, db, name).Page), want)
	}
	wantLines(t, search(t, db, providers.KeyFilter{Text: "user"}))
	_, err := db.ScanAll(t.Context(), providers.ScanOptions{})
	wantError(t, err, providers.CodeUnsupported, "no SCAN")
}
