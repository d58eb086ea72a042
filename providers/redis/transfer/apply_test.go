package transfer_test

import (
	"reflect"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/redistest"
)

func wantRecords(t *testing.T, db database, want []providers.Record) {
	t.Helper()
	if got := exportAll(t, db, providers.Selection{}); !reflect.DeepEqual(want, got) {
		t.Errorf("%.2000s", cmp.Diff(want, got))
	}
}

// overtake runs a line as another client before every request that holds word, until stop is called.
func overtake(server *redistest.Server, proxy *redistest.Proxy, word, line string) (stop func()) {
	var again func()
	again = func() {
		server.Run(line)
		proxy.Before(word, again)
	}
	proxy.Before(word, again)
	return func() { proxy.Before("no request holds this", nil) }
}

func TestDeleteOfEveryTypeCanBeUndoneAndRedone(t *testing.T) {
	for name, connect := range map[string]func(*testing.T, *redistest.Server) providers.Config{
		"directly":                func(_ *testing.T, s *redistest.Server) providers.Config { return s.Config() },
		"through a sharded proxy": func(t *testing.T, s *redistest.Server) providers.Config { return redistest.StartShardedProxy(t, s) },
		"without MEMORY USAGE": func(_ *testing.T, s *redistest.Server) providers.Config {
			s.Run("ACL SETUSER app on >pw ~* +@all -memory")
			return as(s.Config(), "app", "pw")
		},
	} {
		t.Run(name, func(t *testing.T) {
			server, direct := start(t, everyType...)
			db, before, change := open(t, connect(t, server)), exportAll(t, direct, providers.Selection{}), newChange(t)
			must(t, change.Apply(db, deletes(t, direct, providers.Selection{})))
			wantCounts(t, change, 17, 0)
			wantRecords(t, direct, nil)
			undo, err := change.TryUndo(db)
			must(t, err)
			wantCounts(t, undo, 17, 0)
			wantRecords(t, direct, before)
			undo.Undo(db)
			wantRecords(t, direct, nil)
		})
	}
}

func TestReplacementOfEveryTypeCanBeUndoneThroughAShardedProxy(t *testing.T) {
	server, direct := start(t, everyType...)
	db, before := open(t, redistest.StartShardedProxy(t, server)), exportAll(t, direct, providers.Selection{})
	var strings []providers.Record
	for _, record := range before {
		strings = append(strings, providers.Record{Key: inventory.Key{Name: record.Name, Type: "string"}, Value: "new"})
	}
	importAll(t, db, listed(strings...), providers.Regardless).Undo(db)
	wantRecords(t, direct, before)
}

func TestDeleteKeepsWhatABusyKeyHeldLast(t *testing.T) {
	for name, elements := range map[string]int{"small": 1, "too large for one command": 250_001} {
		t.Run(name, func(t *testing.T) {
			server, proxy, db := proxied(t, repeat(strconv.Itoa(elements), "'RPUSH','busy','element'"), "MSET a 1 b 2")
			writes, change := deletes(t, db, providers.Selection{}), newChange(t)
			stop := overtake(server, proxy, "busy", repeat("redis.call('EXISTS','busy')", "'RPUSH','busy',redis.call('INCR','pushes')"))
			must(t, change.Apply(db, writes))
			stop()
			wantLines(t, server.Run("KEYS *").Strings(), "pushes")
			wantCounts(t, change, 3, 0)
			change.Undo(db)
			wantLines(t, []string{server.Run("LLEN busy").Text}, strconv.Itoa(elements+int(server.Run("GET pushes").Int())))
		})
	}
}

func TestUndoLeavesAKeyThatWasMadeAgain(t *testing.T) {
	server, proxy, db := proxied(t, repeat("500", "'SET','k:'..i,i"), "HSET h f v")
	change := newChange(t)
	must(t, change.Apply(db, deletes(t, db, providers.Selection{})))
	server.Run("SET k:1 theirs", "SET k:3 3")
	proxy.Before("MSETNX", func() { server.Run("MSET k:2 theirs h theirs") })
	undo, err := change.TryUndo(db)
	must(t, err)
	wantCounts(t, undo, 497, 3)
	wantLines(t, server.Run("MGET k:1 k:2 k:3 k:4 h").Strings(), "theirs", "theirs", "3", "4", "theirs")
	wantLines(t, []string{server.Run("DBSIZE").Text}, "501")
}

func TestFullServerTakesADelete(t *testing.T) {
	server, db := start(t, repeat("500", "'SET','k:'..i,i"), "CONFIG SET maxmemory 1")
	change := newChange(t)
	must(t, change.Apply(db, deletes(t, db, providers.Selection{})))
	wantCounts(t, change, 500, 0)
	undo, err := change.TryUndo(db)
	wantError(t, err, providers.CodeStatement, "OOM")
	wantCounts(t, undo, 0, 0)
	server.Run("CONFIG SET maxmemory 0")
	change.Undo(db)
	wantLines(t, []string{server.Run("DBSIZE").Text}, "500")
}

func TestUndoIsPromisedOnlyToAUserWhoCanHaveIt(t *testing.T) {
	server, admin := start(t)
	for _, right := range []string{"dump", "multi", "exec", "watch", "unwatch", "hset", "hgetall", "set", "msetnx", "rename", "renamenx", "persist", "pexpire", "pttl", "hscan", "hlen", "unlink"} {
		server.Run("FLUSHALL", "MSET s v t w", "HSET h f v", repeat("9000", "'HSET','large','f'..i,string.rep('v',60)"),
			"ACL SETUSER app reset on >pw ~* +@all -"+right)
		db, before := open(t, as(server.Config(), "app", "pw")), exportAll(t, admin, providers.Selection{})
		writes := deletes(t, admin, providers.Selection{})
		impact, err := db.Check(t.Context(), "", writes)
		must(t, err)
		if impact.NoUndo != "" {
			if right == "dump" {
				t.Error(impact.NoUndo)
			}
			continue
		}
		change := newChange(t)
		if err = change.Apply(db, writes); err == nil {
			_, err = change.TryUndo(db)
		}
		if err != nil {
			t.Errorf("without %s: %v", right, err)
		} else {
			wantRecords(t, admin, before)
		}
	}
}

func TestSerialisedValueOfAnotherServerVersionIsTheSame(t *testing.T) {
	sum := func(valueType inventory.ValueType, value string) providers.Fingerprint {
		var f providers.Fingerprint
		f.Add(&providers.Record{Key: inventory.Key{Type: valueType}, Value: value})
		return f
	}
	older, newer := "value\x0a\x00checksum", "value\x0c\x00CHECKSUM"
	if sum("MBbloom--", older) != sum("MBbloom--", newer) || sum("MBbloom--", older) == sum("MBbloom--", "V"+older[1:]) ||
		sum("string", older) == sum("string", newer) || sum("json", older) == sum("json", newer) {
		t.Error("the sums are wrong")
	}
}
