package transfer_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc64"
	"math"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

func TestImportKeepsWithinAnACLPattern(t *testing.T) {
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
	server, _ := start(t, "ACL SETUSER app on >pw ~app:* +@all -restore")
	db := open(t, as(server.Config(), "app", "pw"))
	first, again := importAll(t, db, records, providers.IfAbsent), importAll(t, db, records, providers.IfAbsent)
	wantCounts(t, first, 6, 0)
	wantCounts(t, again, 0, 6)
	if server.Do("DBSIZE").Int() != 6 || server.Do("HLEN", "app:twice").Int() != 1 {
		t.Errorf("keys = %q", server.Run("KEYS *").Strings())
	}
}

func TestImportRestoresSerialisedValue(t *testing.T) {
	server, db := start(t, "SADD model a", "SET taken 1")
	dump := server.Do("DUMP", "model").Text
	result := importAll(t, db, listed(
		providers.Record{Key: inventory.Key{Name: "copy", Type: "MBbloom--"}, Value: dump, ExpiresAt: 4102444800000},
		providers.Record{Key: inventory.Key{Name: "taken", Type: "MBbloom--"}, Value: dump},
	), providers.IfAbsent)
	wantCounts(t, result, 1, 1)
	wantLines(t, []string{server.Run("PEXPIRETIME copy").Text}, "4102444800000")
}

func TestPreviewImportFindsWhatRedisWouldRefuse(t *testing.T) {
	_, db := start(t)
	for words, record := range map[string]providers.Record{
		"z at line 7 cannot be stored: the score": {Key: inventory.Key{Name: "z", Type: "zset"}, Line: 7, Items: []providers.Item{{Name: "m", Value: "nan"}}},
		"no items":                    {Key: inventory.Key{Type: "list"}},
		"needs an id":                 {Key: inventory.Key{Type: "stream"}, Items: []providers.Item{{Name: "2-0", Fields: []string{"f", "v"}}, {Name: "1-0", Fields: []string{"f", "v"}}}},
		"not one of Redis":            {Key: inventory.Key{Type: "strng"}, Value: "a value of some length"},
		"group g comes a second time": {Key: inventory.Key{Type: "stream"}, Stream: &providers.StreamState{LastID: "0-0", Groups: []providers.StreamGroup{{Name: "g", LastID: "0-0"}, {Name: "g", LastID: "0-0"}}}},
		"max_deleted_id":              {Key: inventory.Key{Type: "stream"}, Stream: &providers.StreamState{LastID: "1-0", MaxDeletedID: "2-0"}},
		"entries_added":               {Key: inventory.Key{Type: "stream"}, Items: []providers.Item{{Name: "1-0", Fields: []string{"f", "v"}}}, Stream: &providers.StreamState{LastID: "1-0", MaxDeletedID: "0-0"}},
		"not JSON":                    {Key: inventory.Key{Type: "json"}, Value: "{"},
	} {
		_, err := check(t, db, listed(record))
		wantError(t, err, providers.CodeInvalid, words)
	}
	twice := providers.Record{Key: inventory.Key{Name: "k", Type: "string"}, Line: 2}
	_, err := check(t, db, listed(twice, twice))
	wantError(t, err, providers.CodeInvalid, "a second time")
}

func TestFailedImportLeavesKeyAsItWas(t *testing.T) {
	_, source := start(t, repeat("60000", "'RPUSH','list',string.rep('v',200)"))
	file := exportFile(t, source)
	server, proxy, db := proxied(t, "RPUSH list old")
	replace := providers.WritesOf(file, providers.Regardless)
	intact := func(err error, code providers.Code, words string) {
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
	err := apply(ctx, db, newChange(t), atThirdPart(file, stop))
	intact(err, providers.CodeStopped, "")

	server.Run("CONFIG SET maxmemory 9mb")
	err = apply(t.Context(), db, newChange(t), replace)
	server.Run("CONFIG SET maxmemory 0")
	intact(err, providers.CodeStatement, "OOM")

	proxy.DropReply("RPUSH")
	err = apply(t.Context(), db, newChange(t), replace)
	intact(err, providers.CodeOutcomeUnknown, "unknown")
}

func TestImportSparesKeyMadeAMomentAgo(t *testing.T) {
	server, proxy, db := proxied(t)
	proxy.Before("MSETNX", func() { server.Run("MSET h theirs s theirs") })
	result := importAll(t, db, listed(
		providers.Record{Key: inventory.Key{Name: "h", Type: "hash"}, Items: []providers.Item{{Name: "f"}}},
		providers.Record{Key: inventory.Key{Name: "s", Type: "string"}}, providers.Record{Key: inventory.Key{Name: "new", Type: "string"}},
	), providers.IfAbsent)
	wantCounts(t, result, 1, 2)
	wantLines(t, []string{server.Run("DBSIZE").Text}, "3")
	wantLines(t, server.Do("MGET", "h", "s").Strings(), "theirs", "theirs")
}

func TestImportCanBeUndone(t *testing.T) {
	server, db := start(t, "SADD a old")
	records := listed(providers.Record{Key: inventory.Key{Name: "a", Type: "string"}}, providers.Record{Key: inventory.Key{Name: "b", Type: "string"}})
	importAll(t, db, records, providers.Regardless).Undo(db)
	wantLines(t, append(server.Do("KEYS", "*").Strings(), server.Do("SMEMBERS", "a").Strings()...), "a", "old")
}

func TestUndoOfImportSparesSkippedKeys(t *testing.T) {
	server, proxy, db := proxied(t, "SET a old")
	proxy.Before("MSETNX", func() { server.Run("MSET a theirs b theirs") })
	var records []providers.Record
	for _, name := range []string{"a", "b", "c"} {
		records = append(records, providers.Record{Key: inventory.Key{Name: name, Type: "string"}, Value: "ours"})
	}
	importAll(t, db, listed(records...), providers.IfAbsent).Undo(db)
	wantLines(t, server.Do("MGET", "a", "b", "c").Strings(), "theirs", "theirs", "")
}

func TestImportTriesSerialisedValuesBeforeItStoresAny(t *testing.T) {
	server, db := start(t, "SADD model a")
	dump := server.Run("DUMP model").Text
	record := func(name, value string) providers.Record {
		return providers.Record{Key: inventory.Key{Name: name, Type: "MBbloom--"}, Value: value}
	}
	if _, err := check(t, db, listed(record("model", dump), record("copy", dump))); err != nil || server.Do("DBSIZE").Int() != 1 {
		t.Errorf("%v, %q", err, server.Do("KEYS", "*").Strings())
	}
	_, err := check(t, db, listed(record("whole", dump), record("damaged", strings.Replace(dump, "a", "b", 1))))
	wantError(t, err, providers.CodeInvalid, "damaged")

	// A set of one, as a server with version 200 of the format would give it.
	newer := []byte("\x02\x01\x01a\xc8\x00")
	newer = binary.LittleEndian.AppendUint64(newer, ^crc64.Update(math.MaxUint64, crc64.MakeTable(0x95ac9329ac4bc9b5), newer))
	records := listed(record("whole", dump), record("newer", string(newer)))
	_, err = check(t, db, records)
	must(t, err)
	if stats := server.Run("INFO commandstats").Text; strings.Contains(stats, "cmdstat_restore") {
		t.Error("a preview has sent RESTORE")
	}
	err = apply(t.Context(), db, newChange(t), providers.WritesOf(records, providers.IfAbsent))
	wantError(t, err, providers.CodeUnsupported, "newer")
	wantLines(t, server.Do("KEYS", "*").Strings(), "model")
}

func smallKeys(count int) providers.Records {
	records := make([]providers.Record, count)
	for i := range records {
		records[i] = providers.Record{Key: inventory.Key{Name: fmt.Sprint("new:", i), Type: "string"}, Value: strings.Repeat("v", 50)}
	}
	return listed(records...)
}

func TestImportThatWouldEvictWarnsAndCountsEvictions(t *testing.T) {
	server, db := start(t, repeat("5000", "'SET','old:'..i,i"), "CONFIG SET maxmemory 8mb", "CONFIG SET maxmemory-policy allkeys-lru")
	if impact, err := check(t, db, smallKeys(1000)); err != nil || len(impact.Warnings) > 0 {
		t.Errorf("what fits: %+v, %v", impact, err)
	}
	records := smallKeys(80000)
	impact, err := check(t, db, records)
	if err != nil || !strings.Contains(strings.Join(impact.Warnings, ""), "evict") {
		t.Fatalf("impact = %+v, %v", impact, err)
	}
	result := importAll(t, db, records, providers.IfAbsent)
	notes := strings.ReplaceAll(strings.Join(result.Notes, ""), ",", "")
	var noted int64
	_, _ = fmt.Sscanf(notes, "The server evicted %d", &noted)
	if evicted := link.MemoryOf(server.Run("INFO stats").InfoFields()).EvictedKeys; result.Counts().Changed != 80000 || noted < evicted*9/10 || noted == 0 {
		t.Errorf("%d were evicted: %+v, %q", evicted, result.Counts(), result.Notes)
	}
}

func TestImportStopsBeforeEvictionsThatNobodyAgreedTo(t *testing.T) {
	server, db := start(t, repeat("5000", "'SET','old:'..i,i"), "CONFIG SET maxmemory-policy allkeys-lru")
	records := smallKeys(80000)
	_, err := check(t, db, records)
	must(t, err)
	server.Run("CONFIG SET maxmemory 8mb")
	change := newChange(t)
	err = apply(t.Context(), db, change, providers.WritesOf(records, providers.IfAbsent))
	wantError(t, err, providers.CodeChanged, "evict")
	if keys, done := server.Do("DBSIZE").Int(), change.Counts().Changed; done == 0 || keys != 5000+done {
		t.Errorf("%d keys after %d", keys, done)
	}
}

func TestImportNoticesEvictedStagingKey(t *testing.T) {
	_, source := start(t, repeat("60000", "'RPUSH','list',string.rep('v',200)"))
	server, db := start(t)
	err := apply(t.Context(), db, newChange(t), atThirdPart(exportFile(t, source), func() { server.Run("FLUSHDB") }))
	wantError(t, err, providers.CodeFailed, "dropped its first parts")
	wantLines(t, server.Do("KEYS", "*").Strings())
}
