package redis_test

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc64"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"keyplan/internal/export"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
	"keyplan/providers/redis/redistest"
)

// exportAll returns one record a key, in order of name, with unordered items sorted.
func exportAll(t testing.TB, db database, selection providers.Selection) (records []providers.Record) {
	t.Helper()
	must(t, db.Export(t.Context(), selection, func(record *providers.Record) error {
		if !record.Continues {
			records = append(records, providers.Record{Key: record.Key, ExpiresAt: record.ExpiresAt, Value: record.Value})
		}
		whole := &records[len(records)-1]
		whole.Items, whole.Stream = append(whole.Items, record.Items...), record.Stream
		return nil
	}))
	for _, record := range records {
		if record.Type != inventory.TypeList {
			slices.SortFunc(record.Items, func(a, b providers.Item) int {
				return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Value, b.Value))
			})
		}
	}
	slices.SortFunc(records, func(a, b providers.Record) int { return cmp.Compare(a.Name, b.Name) })
	return records
}

// exportFile returns a database's export, as an import reads it.
func exportFile(t testing.TB, db database) providers.Records {
	t.Helper()
	var file bytes.Buffer
	_, err := export.Write(&file, "redis", func(emit func(*providers.Record) error) error {
		return db.Export(t.Context(), providers.Selection{}, emit)
	})
	must(t, err)
	return export.Read(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(file.Bytes())), nil })
}

func listed(records ...providers.Record) providers.Records {
	return func(yield func(*providers.Record, error) bool) {
		for i := 0; i < len(records) && yield(&records[i], nil); i++ {
		}
	}
}

func importAll(t testing.TB, db database, records providers.Records, options providers.BulkOptions) providers.BulkResult {
	t.Helper()
	_, err := db.PreviewImport(t.Context(), records, options.Replace)
	must(t, err)
	result, err := db.Import(t.Context(), records, options)
	must(t, err)
	return result
}

// everyType makes 17 keys.
var everyType = []string{
	`SET "bin:\xff\x00" "\x00\xfe"`, `SET "" ""`, "SET timed v PX 9999999999999", "PFADD hll a b",
	`HSET h "" 1 "\xff" ""`, "EXPIRE h 9000", "RPUSH a{}l 0 0 1 0", "SADD {t}s 1 x", "ZADD rank -inf low 0.1 tenth 100000000060001 big +inf high",
	"XGROUP CREATE empty g $ MKSTREAM",
	"XADD log 1-1 f 1 f 2", "XADD log 2-1 a b", "XADD log 3-1 c d", "XADD log 4-1 e f", "XGROUP CREATE log g 0", "XGROUP CREATECONSUMER log g idle",
	"XREADGROUP GROUP g ann COUNT 3 STREAMS log >", "XCLAIM log g bob 0 2-1 RETRYCOUNT 7", "XDEL log 1-1 4-1", "EXPIRE log 9000",
	"XADD last 18446744073709551615-18446744073709551615 f v",
	repeat("9000", "'HSET','big:h','f'..i,string.rep('v',60)"), repeat("9000", "'RPUSH','big:l',string.rep('v',60)..i%7"), "EXPIRE big:l 9000",
	repeat("9000", "'SADD','big:s',string.rep('v',60)..i"), repeat("9000", "'ZADD','big:z',i/7,string.rep('v',60)..i"),
	repeat("5000", "'XADD','big:x',i..'-0','f',string.rep('v',200)"), "XGROUP CREATE big:x g 0", "XREADGROUP GROUP g ann COUNT 50 STREAMS big:x >", "XTRIM big:x MAXLEN 4990",
	"SETRANGE big:v 3000000 end",
}

func TestExportAndImportLoseNothing(t *testing.T) {
	debug := []string{"--enable-debug-command", "local"}
	from, to := redistest.Start(t, debug...), redistest.Start(t, debug...)
	if from.Run(everyType...); hasFieldTTLs(from) {
		from.Run("HPEXPIRE big:h 9000000 FIELDS 2 f1 f8000", `HPEXPIRE h 8000000 FIELDS 1 ""`)
	}
	source, target := open(t, from.Config()), open(t, to.Config())
	file := exportFile(t, source)
	if result := importAll(t, target, file, providers.BulkOptions{}); result.Done != 17 {
		t.Errorf("result = %+v", result)
	}
	if again := importAll(t, target, file, providers.BulkOptions{}); again.Done != 0 || again.Skipped != 17 {
		t.Errorf("again = %+v", again)
	}
	to.Run("DEL h", "SET h other", "RPUSH big:l more", "EXPIRE {t}s 100")
	if replaced := importAll(t, target, file, providers.BulkOptions{Replace: true}); replaced.Done != 17 {
		t.Errorf("replaced = %+v", replaced)
	}
	// The server's own account of both, which owes nothing to the export.
	for _, line := range []string{"DEBUG DIGEST", "PEXPIRETIME timed", "PEXPIRETIME log", "PEXPIRETIME big:l", "XINFO GROUPS log", "XINFO GROUPS empty", "XPENDING log g", "XPENDING big:x g"} {
		wantLines(t, []string{to.Run(line).Cell().Text}, from.Run(line).Cell().Text)
	}
	if diff := gocmp.Diff(exportAll(t, source, providers.Selection{Keys: []string{"h", "log", "empty", "big:x"}}), exportAll(t, target, providers.Selection{Keys: []string{"h", "log", "empty", "big:x", "h", "none"}})); diff != "" {
		t.Error(diff)
	}
	if hasFieldTTLs(from) {
		const line = "HPEXPIRETIME big:h FIELDS 3 f1 f2 f8000"
		wantLines(t, to.Run(line).Strings(), from.Run(line).Strings()...)
	}
}

func TestSmallCollectionsImportAlikeWithoutRestore(t *testing.T) {
	long := strings.Repeat("\xff", 70000)
	key := func(name string, t inventory.ValueType) inventory.Key { return inventory.Key{Name: name, Type: t} }
	records := listed(
		providers.Record{Key: key("app:h", "hash"), ExpiresAt: 4102444800000, Items: []providers.Item{{Name: "", Value: long}, {Name: "7", Value: "007"}}},
		providers.Record{Key: key("app:twice", "hash"), Items: []providers.Item{{Name: "f", Value: "1"}, {Name: "f", Value: "2"}}},
		providers.Record{Key: key("app:l", "list"), Items: []providers.Item{{Value: "a"}, {Value: "a"}}},
		providers.Record{Key: key("app:parts", "list"), Items: []providers.Item{{Value: "1"}}},
		providers.Record{Key: key("app:parts", "list"), Continues: true, Items: []providers.Item{{Value: "2"}}},
		providers.Record{Key: key("app:s", "set"), Items: []providers.Item{{Value: "1"}, {Value: "-5"}}},
		providers.Record{Key: key("app:z", "zset"), Items: []providers.Item{{Name: "a", Value: "-inf"}, {Name: "b", Value: "0.1"}}},
	)
	var digests []string
	for _, rule := range []string{"+restore", "-restore"} {
		server := redistest.Start(t, "--enable-debug-command", "local")
		server.Run("ACL SETUSER app on >pw ~app:* +@all " + rule)
		db := open(t, as(server.Config(), "app", "pw"))
		first, again := importAll(t, db, records, providers.BulkOptions{}), importAll(t, db, records, providers.BulkOptions{})
		digests = append(digests, server.Run("DEBUG DIGEST").Text)
		if first.Done != 6 || again.Skipped != 6 || server.Do("DBSIZE").Int() != 6 || server.Do("HLEN", "app:twice").Int() != 1 {
			t.Errorf("%s: %+v, then %+v", rule, first, again)
		}
	}
	wantLines(t, digests[:1], digests[1])
}

func TestExportRefusesListThatShifts(t *testing.T) {
	server, db := start(t, repeat("9000", "'RPUSH','queue',string.rep('v',100)..i"))
	wantError(t, db.Export(t.Context(), providers.Selection{}, func(*providers.Record) error {
		server.Run("LPOP queue")
		return nil
	}), providers.CodeStale, "queue moved")
}

func TestExportRefusesLargeKeyThatVanishes(t *testing.T) {
	for _, add := range []string{"'HSET','big',i,string.rep('v',100)", "'XADD','big','*','f',string.rep('v',100)"} {
		server, db := start(t, repeat("9000", add))
		wantError(t, db.Export(t.Context(), providers.Selection{}, func(*providers.Record) error {
			server.Run("DEL big")
			return nil
		}), providers.CodeStale, "big changed")
	}
}

func TestExportHoldsKeysThatBreakTheirPrefixHabit(t *testing.T) {
	server, db := start(t, repeat("20000", "'SET','s:'..i,i"), repeat("20000", "'HSET','h:'..i,'f',i"),
		"SETRANGE s:long 1023 x", "SETRANGE s:longer 5000 x", `SET s:empty ""`, "HSET s:hash f v", "SET h:string v PX 9999999999", "XADD h:stream 1-1 f v")
	odd := []string{"h:gone", "h:stream", "h:string", "s:empty", "s:gone", "s:hash", "s:long", "s:longer"}
	usual := server.Do("KEYS", "?:[0-9]*").Strings()
	server.Run("CONFIG RESETSTAT")
	got := exportAll(t, db, providers.Selection{Keys: append(usual, odd...)})
	var asked int
	_, err := fmt.Sscanf(server.Do("INFO", "commandstats").InfoFields()["cmdstat_type"], "calls=%d", &asked)
	if must(t, err); len(got) != 40006 || asked > 20000 {
		t.Errorf("%d keys, with %d calls of TYPE", len(got), asked)
	}
	got = slices.DeleteFunc(got, func(record providers.Record) bool { return !slices.Contains(odd, record.Name) })
	if diff := gocmp.Diff(exportAll(t, db, providers.Selection{Keys: odd}), got); diff != "" {
		t.Error(diff)
	}
}

func TestExportHoldsEveryPendingEntry(t *testing.T) {
	_, db := start(t, repeat("4500", "'XADD','x',i..'-0','f',1"), "XGROUP CREATE x g 0", "XREADGROUP GROUP g ann STREAMS x >")
	if pending := exportAll(t, db, providers.Selection{})[0].Stream.Groups[0].Pending; len(pending) != 4500 || pending[4499].ID != "4500-0" || pending[4499].Deliveries != 1 {
		t.Errorf("%d pending entries", len(pending))
	}
}

func TestImportRestoresSerialisedValue(t *testing.T) {
	server, db := start(t, "SADD model a", "SET taken 1")
	dump := server.Do("DUMP", "model").Text
	result := importAll(t, db, listed(
		providers.Record{Key: inventory.Key{Name: "copy", Type: "MBbloom--"}, Value: dump, ExpiresAt: 4102444800000},
		providers.Record{Key: inventory.Key{Name: "taken", Type: "MBbloom--"}, Value: dump},
		providers.Record{Key: inventory.Key{Name: "old", Type: inventory.TypeString}, ExpiresAt: 1},
	), providers.BulkOptions{})
	if result.Done != 1 || result.Skipped != 1 || result.Expired != 1 || server.Do("PEXPIRETIME", "copy").Int() != 4102444800000 {
		t.Errorf("result = %+v", result)
	}
}

func TestPreviewImportFindsWhatRedisWouldRefuse(t *testing.T) {
	_, db := start(t)
	for words, record := range map[string]providers.Record{
		"z at line 7 cannot be imported: the score": {Key: inventory.Key{Name: "z", Type: "zset"}, Line: 7, Items: []providers.Item{{Name: "m", Value: "nan"}}},
		"no items":                    {Key: inventory.Key{Type: "list"}},
		"needs an id":                 {Key: inventory.Key{Type: "stream"}, Items: []providers.Item{{Name: "2-0", Fields: []string{"f", "v"}}, {Name: "1-0", Fields: []string{"f", "v"}}}},
		"not one of Redis":            {Key: inventory.Key{Type: "strng"}, Value: "a value of some length"},
		"group g comes a second time": {Key: inventory.Key{Type: "stream"}, Stream: &providers.StreamState{LastID: "0-0", Groups: []providers.StreamGroup{{Name: "g", LastID: "0-0"}, {Name: "g", LastID: "0-0"}}}},
		"max_deleted_id":              {Key: inventory.Key{Type: "stream"}, Stream: &providers.StreamState{LastID: "1-0", MaxDeletedID: "2-0"}},
		"entries_added":               {Key: inventory.Key{Type: "stream"}, Items: []providers.Item{{Name: "1-0", Fields: []string{"f", "v"}}}, Stream: &providers.StreamState{LastID: "1-0", MaxDeletedID: "0-0"}},
		"not JSON":                    {Key: inventory.Key{Type: "json"}, Value: "{"},
	} {
		_, err := db.PreviewImport(t.Context(), listed(record), false)
		wantError(t, err, providers.CodeInvalid, words)
	}
	twice := providers.Record{Key: inventory.Key{Name: "k", Type: "string"}}
	_, err := db.PreviewImport(t.Context(), listed(twice, twice), true)
	wantError(t, err, providers.CodeInvalid, "a second time")
}

func TestFailedImportLeavesKeyAsItWas(t *testing.T) {
	_, source := start(t, repeat("60000", "'RPUSH','list',string.rep('v',200)"))
	file := exportFile(t, source)
	server, proxy, db := proxied(t, "RPUSH list old")
	replace := providers.BulkOptions{Replace: true}
	check := func(err error, code providers.Code, words string) {
		t.Helper()
		wantError(t, err, code, words)
		wantLines(t, server.Do("LRANGE", "list", "0", "-1").Strings(), "old")
		for _, name := range server.Do("KEYS", "list?*").Strings() {
			if code != providers.CodeOutcomeUnknown || server.Do("TTL", name).Int() < 0 {
				t.Errorf("%s was left behind", name)
			}
		}
	}

	ctx, stop := context.WithCancel(t.Context())
	_, err := db.Import(ctx, file, providers.BulkOptions{Replace: true, Progress: func(int64, int64) { stop() }})
	check(err, providers.CodeStopped, "")

	server.Run("CONFIG SET maxmemory 9mb")
	_, err = db.Import(t.Context(), file, replace)
	server.Run("CONFIG SET maxmemory 0")
	check(err, providers.CodeStatement, "OOM")

	proxy.DropReply("RPUSH")
	_, err = db.Import(t.Context(), file, replace)
	check(err, providers.CodeOutcomeUnknown, "unknown")
}

func TestImportSparesKeyMadeAMomentAgo(t *testing.T) {
	server, proxy, db := proxied(t)
	proxy.Before("MSETNX", func() { server.Run("MSET h theirs s theirs") })
	result := importAll(t, db, listed(
		providers.Record{Key: inventory.Key{Name: "h", Type: "hash"}, Items: []providers.Item{{Name: "f"}}},
		providers.Record{Key: inventory.Key{Name: "s", Type: "string"}}, providers.Record{Key: inventory.Key{Name: "new", Type: "string"}},
	), providers.BulkOptions{})
	if result.Done != 1 || result.Skipped != 2 || server.Do("DBSIZE").Int() != 3 {
		t.Errorf("result = %+v", result)
	}
	wantLines(t, server.Do("MGET", "h", "s").Strings(), "theirs", "theirs")
}

func TestBulkWorkTakesFewRoundTrips(t *testing.T) {
	t.Parallel()
	const keys = 30000
	server, proxy, db := proxied(t, repeat("15000", "'SET','k:s'..i,i"), repeat("15000", "'HSET','k:h'..i,'f',i"))
	// Without a delay, replies overtake the end of a long request, which then counts again.
	proxy.SetDelay(30 * time.Millisecond)
	check := func(what string, done int64) {
		t.Helper()
		if trips := proxy.RoundTrips(); trips > keys/500 || done != keys {
			t.Errorf("%s: %d keys in %d round trips", what, done, trips)
		}
	}
	file := exportFile(t, db)
	check("export", keys)
	deleted, err := db.Delete(t.Context(), "k:", providers.BulkOptions{UndoBytes: providers.MaxUndoBytes})
	if must(t, err); deleted.Undo != nil || server.Do("DBSIZE").Int() != 0 {
		t.Errorf("deleted = %+v", deleted)
	}
	check("delete", deleted.Done)
	check("import", importAll(t, db, file, providers.BulkOptions{}).Done)
	if impact, err := db.PreviewImport(t.Context(), file, true); err != nil || impact.Affected != keys || len(impact.Changes) != providers.MaxChanges || impact.NoUndo == "" {
		t.Errorf("impact = %+v, %v", impact, err)
	}
}

func TestDeleteTakesPrefixLiterallyAndCanBeUndone(t *testing.T) {
	server, db := start(t, "MSET job[1]:a 1 job1:keep 2 t*:a 3 tax:keep 4", "PEXPIREAT t*:a 4102444800000")
	var last providers.BulkResult
	for _, prefix := range []string{"job[1]:", "t*:"} {
		impact, err := db.PreviewDelete(t.Context(), prefix, nil)
		if must(t, err); impact.Affected != 1 || !impact.Loses || impact.NoUndo != "" || impact.Changes[0].Name != prefix+"a" || impact.Changes[0].Size != 1 {
			t.Errorf("impact = %+v", impact)
		}
		last, err = db.Delete(t.Context(), prefix, providers.BulkOptions{UndoBytes: providers.MaxUndoBytes})
		must(t, err)
	}
	wantLines(t, search(t, db, providers.KeyFilter{}), "job1:keep", "tax:keep")
	if must(t, last.Undo.Revert(t.Context())); server.Do("PEXPIRETIME", "t*:a").Int() != 4102444800000 {
		t.Error("the key did not come back with its expiry")
	}
	_, err := db.Delete(t.Context(), "", providers.BulkOptions{})
	wantError(t, err, providers.CodeInvalid, "empty prefix")
}

func TestImportCanBeUndone(t *testing.T) {
	server, db := start(t, "SADD a old")
	records := listed(providers.Record{Key: inventory.Key{Name: "a", Type: "string"}}, providers.Record{Key: inventory.Key{Name: "b", Type: "string"}})
	must(t, importAll(t, db, records, providers.BulkOptions{Replace: true, UndoBytes: providers.MaxUndoBytes}).Undo.Revert(t.Context()))
	wantLines(t, append(server.Do("KEYS", "*").Strings(), server.Do("SMEMBERS", "a").Strings()...), "a", "old")
}

func TestUndoOfImportSparesSkippedKeys(t *testing.T) {
	server, proxy, db := proxied(t, "SET a old")
	proxy.Before("MSETNX", func() { server.Run("MSET a theirs b theirs") })
	var records []providers.Record
	for _, name := range []string{"a", "b", "c"} {
		records = append(records, providers.Record{Key: inventory.Key{Name: name, Type: "string"}, Value: "ours"})
	}
	must(t, importAll(t, db, listed(records...), providers.BulkOptions{UndoBytes: providers.MaxUndoBytes}).Undo.Revert(t.Context()))
	wantLines(t, server.Do("MGET", "a", "b", "c").Strings(), "theirs", "theirs", "")
}

func TestInterruptedDeleteSaysWhatItDid(t *testing.T) {
	server, proxy, db := proxied(t, repeat("30000", "'SET','k:'..i,1"))
	ctx, stop := context.WithCancel(t.Context())
	proxy.Before("UNLINK", stop)
	result, err := db.Delete(ctx, "k:", providers.BulkOptions{})
	if left := server.Do("DBSIZE").Int(); providers.CodeOf(err) != providers.CodeStopped || left == 0 || result.Done != 30000-left {
		t.Errorf("%d done, %d left, %v", result.Done, left, err)
	}
	proxy.DropReply("UNLINK")
	result, err = db.Delete(t.Context(), "k:", providers.BulkOptions{})
	if wantError(t, err, providers.CodeOutcomeUnknown, "not sent again"); !link.Sent(err) || !strings.Contains(strings.Join(result.Notes, ""), "may have been deleted") {
		t.Errorf("result = %+v", result)
	}
}

func TestDeleteNamesTheKeyThatAnACLKeeps(t *testing.T) {
	server, _ := start(t, repeat("600", "'SET','k:mine:'..i,1"), "SET k:theirs 1", "ACL SETUSER app on >pw ~k:mine:* +@all")
	result, err := open(t, as(server.Config(), "app", "pw")).Delete(t.Context(), "k:", providers.BulkOptions{})
	if wantError(t, err, providers.CodePermission, "k:theirs"); result.Done != 600 || server.Do("DBSIZE").Int() != 1 {
		t.Errorf("result = %+v", result)
	}
}

func TestPreviewImportTriesSerialisedValues(t *testing.T) {
	server, db := start(t, "SADD model a")
	dump := server.Run("DUMP model").Text
	record := func(name, value string) providers.Record {
		return providers.Record{Key: inventory.Key{Name: name, Type: "MBbloom--"}, Value: value}
	}
	if _, err := db.PreviewImport(t.Context(), listed(record("model", dump), record("copy", dump)), true); err != nil || server.Do("DBSIZE").Int() != 1 {
		t.Errorf("%v, %q", err, server.Do("KEYS", "*").Strings())
	}
	_, err := db.PreviewImport(t.Context(), listed(record("whole", dump), record("damaged", strings.Replace(dump, "a", "b", 1))), false)
	wantError(t, err, providers.CodeInvalid, "damaged")

	// A set of one, as a server with version 200 of the format would give it.
	newer := []byte("\x02\x01\x01a\xc8\x00")
	newer = binary.LittleEndian.AppendUint64(newer, ^crc64.Update(math.MaxUint64, crc64.MakeTable(0x95ac9329ac4bc9b5), newer))
	_, err = db.PreviewImport(t.Context(), listed(record("whole", dump), record("newer", string(newer))), false)
	wantError(t, err, providers.CodeUnsupported, "newer")
}
