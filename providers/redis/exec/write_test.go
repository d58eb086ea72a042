package exec

import (
	"fmt"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/redistest"
)

func TestPreview_AsksOnlyForWhatExists(t *testing.T) {
	f := start(t, "SET s v", "HSET h a 1", "ZADD z 1 a", "SADD set a", "RPUSH l a")
	for text, want := range map[string]struct {
		asks     bool
		affected int64
	}{
		"SET new v EX 10": {}, "DEL new": {}, "INCR new": {}, "SETNX s x": {}, "HDEL h b": {}, "SREM set b": {}, "COPY s h": {},
		"HSET h b 2": {false, 1}, "ZADD z 2 b": {false, 1}, "RPUSH l b": {false, 1}, "APPEND s x": {false, 1},
		"HSET h b 2 a 2": {true, 1}, "ZINCRBY z 1 a": {true, 1}, "INCR s": {true, 1}, "DEL s s h new": {true, 2}, "RENAME s new": {true, 1},
		"FLUSHDB": {true, 5}, "FLUSHALL": {true, 5}, "EVAL 'return 1' 0": {true, providers.Unknown}, "BLPOP new 0": {true, 0},
	} {
		if asks, impact := f.asks(text), f.preview(text); asks != want.asks || impact.Affected != want.affected {
			t.Errorf("%s: asks %v, impact %+v", text, asks, impact)
		}
	}
}

func TestPreview_ShowsBeforeAndAfter(t *testing.T) {
	f := start(t, "SET s old EX 500", "HSET h a 1 b 2", "RPUSH l x y", fill(1, "'SET','big',string.rep('x',5000000)"))
	for text, want := range map[string]string{"SET s new": "old > new", "HSET h b 9": "2 > 9", "LSET l -1 z": "y > z"} {
		if change := f.preview(text).Changes[0]; change.Before.Text+" > "+change.After.Text != want {
			t.Errorf("%s: %+v, %+v", text, change.Before, change.After)
		}
	}
	changes := f.preview("DEL s h big").Changes
	if s, h, big := changes[0], changes[1], changes[2]; s.Size != 3 || s.TTLMillis < 400_000 || h.Type != inventory.TypeHash || h.Size != 2 || h.Before != nil ||
		len(big.Before.Text) != providers.MaxPreviewBytes || big.Before.Size != 5_000_000 {
		t.Errorf("changes = %+v", changes)
	}
}

func TestPreview_FollowsABatch(t *testing.T) {
	f := start(t, "SELECT 3", "SET there v")
	for buffer, loses := range map[string]bool{
		"SET a 1\nSET b 2\nHSET h a 1\nHSET h b 2\nRPUSH l a\nRPUSH l b": false,
		"DEL there":                 false,
		"SELECT 3\nDEL there":       true,
		"COPY a there DB 3 REPLACE": true,
		"SET a 1\nINCR a":           true,
		"MULTI\nSET a 1\nEXEC":      true,
	} {
		if impact := f.preview(buffer); impact.Loses != loses || (len(impact.Warnings) > 0) != loses {
			t.Errorf("%q: impact = %+v", buffer, impact)
		}
	}
	f.expect("DBSIZE", "0")
}

func TestWrite_RoundTrips(t *testing.T) {
	f := start(t, "SET s v", "HSET h a 1")
	f.run("PING")
	f.preview("DEL s")
	f.write("SET warm-up v")
	// Where fields can expire, a hash takes two more.
	for text, most := range map[string]int{"GET s": 1, "SCAN 0": 1, "SET new v": 4, "SET s w": 5, "HSET h a 2": 7, "RPUSH l a": 4} {
		f.proxy.RoundTrips()
		_, err := f.try(text, providers.RunOptions{Confirmed: f.asks(text)})
		if trips := f.proxy.RoundTrips(); err != nil || trips > most {
			t.Errorf("%s took %d round trips: %v", text, trips, err)
		}
	}
	if sent := f.proxy.Sent(); strings.Contains(sent, "*1\r\n$7\r\nCOMMAND") {
		t.Error("the list of commands was fetched for known ones")
	}
}

func TestWrite_UnaskedLosesNoRace(t *testing.T) {
	f := start(t, "HSET h a 1")
	f.run("DEL warm-up")
	f.proxy.Before("EXEC", func() { f.Run("SET k theirs") })
	_, err := f.try("SET k mine", unasked)
	f.expectCode(err, providers.CodeChanged)
	f.expect("GET k", "theirs")

	// A change that puts nothing at stake only costs another try.
	f.proxy.Before("EXEC", func() { f.Run("HSET h a 2") })
	_, err = f.try("HSET h b 1", unasked)
	must(t, err)
	f.expect("HGETALL h", "a 2|b 1")

	// No WATCH is left behind to spoil the user's own transaction.
	_, err = f.try("SET k mine", unasked)
	f.expectCode(err, providers.CodeChanged)
	f.Run("SET k again")
	f.run("MULTI")
	f.run("PING")
	f.expect("EXEC", "PONG")
}

func TestWrite_LostReplyIsNeverResent(t *testing.T) {
	for _, options := range []providers.RunOptions{{Confirmed: true, Journal: providertest.NewChange(t)}, confirmed} {
		f := start(t, "SET hits 0")
		for _, runner := range []providers.Runner{f.console, f.shared} {
			f.proxy.DropReply("INCR")
			_, err := runner.Run(t.Context(), f.parse("INCR hits"), options)
			f.expectCode(err, providers.CodeOutcomeUnknown)
		}
		f.expect("GET hits", "2")
		f.proxy.DropReply("GET")
		_, err := f.shared.Run(t.Context(), f.parse("GET hits"), options)
		must(t, err)
	}
}

func TestWrite_RestrictedUsers(t *testing.T) {
	f := start(t)
	for rules, undoes := range map[string]bool{"-@dangerous": true, "-dump": true, "-watch": false, "-multi": false, "-exec": false, "-@transaction": false, "-@read": false, "-memory": true, "-restore": true, "-unlink": false} {
		f.Run("FLUSHALL", "SET k old")
		f.as("~* +@all " + rules)
		if impact := f.preview("SET k new"); !impact.Loses || (impact.NoUndo == "") != undoes {
			t.Errorf("%s: impact = %+v", rules, impact)
		}
		f.run("SET k new")
		if got := f.Run("GET k").Text; got != "new" {
			t.Fatalf("%s: k is %q", rules, got)
		}
		if undoes {
			f.undo(f.last)
			if f.Run("GET k").Text != "old" {
				t.Errorf("%s: the undo did nothing", rules)
			}
		}
		if _, err := f.try("RPUSH l a", unasked); err != nil {
			t.Errorf("%s: %v", rules, err)
		}
	}

	_, err := f.as("~* +@all -watch").try("SET new v", unasked)
	f.expectCode(err, providers.CodeChanged)
	f.as("~* +@all -lrange").expect("RPOP l", "a")
	_, err = f.as("~* +@all -del").try("DEL k", confirmed)
	f.expectCode(err, providers.CodePermission)
	if !f.as("~other:* +@all").asks("DEL k") {
		t.Error("a key that cannot be seen is taken for absent")
	}
}

func TestUnknownCommands(t *testing.T) {
	f := &fixture{Server: redistest.Start(t, "--rename-command", "FLUSHALL", "WIPE", "--rename-command", "CONFIG", ""), t: t}
	f.connect(f.Config()).run("SET k v")
	if impact := f.preview("WIPE"); !f.asks("WIPE") || !impact.Loses || impact.NoUndo == "" {
		t.Errorf("impact = %+v", impact)
	}
	if findings := f.shared.dialect.Check(f.parse("CONFIG GET port"), nil); len(findings) != 1 || findings[0].Code != providers.UnknownCommand {
		t.Errorf("the server's list was not learned: %+v", findings)
	}
	f.run("WIPE")
	f.expect("DBSIZE", "0")
}

func TestPreview_AsksWhereTheWriteCannotBeChecked(t *testing.T) {
	f := start(t).as("~* +@read +@write")
	if !f.asks("SET new 1") || f.asks("RPUSH list a") {
		t.Errorf("SET: %+v, RPUSH: %+v", f.preview("SET new 1"), f.preview("RPUSH list a"))
	}
	_, err := f.try("SET new 1", unasked)
	f.expectCode(err, providers.CodeChanged)
}

func TestPreview_NamesEachFieldThatIsOverwritten(t *testing.T) {
	change := start(t, "HSET user name Ann bio old").preview("HSET user name Bo age 7 bio new").Changes[0]
	if change.Before.Text != "name: Ann, bio: old" || change.After.Text != "name: Bo, bio: new" {
		t.Errorf("%q becomes %q", change.Before.Text, change.After.Text)
	}
}

func TestPreview_OfALongBatchCountsEachKeyOnce(t *testing.T) {
	f := start(t, fill(6000, "'SET','k'..2*i,1"))
	var batch strings.Builder
	for i := range 12_001 {
		fmt.Fprintf(&batch, "DEL k%d k2\n", i)
	}
	if impact := f.preview(batch.String()); impact.Affected != 6000 || len(impact.Changes) != providers.MaxChanges || !impact.Loses {
		t.Errorf("%d keys, %d shown", impact.Affected, len(impact.Changes))
	}
}

func TestPreview_RefusesABackupThatWouldLackTheLoss(t *testing.T) {
	f := start(t, "SET a 1")
	if impact := f.preview("FLUSHALL\nEVALSHA 0a1b 0"); impact.NoBackup != "" {
		t.Errorf("with one database: %+v", impact)
	}
	f.Run("COPY a a DB 3")
	for buffer, refused := range map[string]bool{
		"DEL a": false, "FLUSHDB": false, "MOVE a 4": false, "SELECT 3\nGET a\nSELECT 0\nDEL a": false,
		"FLUSHALL": true, "SWAPDB 0 3": true, "COPY a a DB 3 REPLACE": true,
		"SELECT 3\nDEL a": true, "SELECT 3\nFLUSHDB": true, "SELECT 3\nEVAL return 0": true,
		`EVAL "redis.call('del', 'undeclared') return redis.status_reply('ok')" 0`: false, "EVALSHA_RO 0a1b 0": false,
		`EVAL "redis.call('select', 3) redis.call('DEL', 'a')" 0`: true, `EVAL "redis.pcall(ARGV[1])" 0 FLUSHALL`: true,
		`EVAL "local r = redis.call r('SWAPDB', 0, 3)" 0`: true, `EVAL "redis.call('SET'..x)" 0`: true, `EVAL "redis.call('COPY','a','a','DB',3,'REPLACE')" 0`: true,
		"EVALSHA 0a1b 0": true, "FCALL f 1 a": true, "RENAMED-FLUSHALL": true, "DEBUG RELOAD NOSAVE": true,
	} {
		if impact := f.preview(buffer); (impact.NoBackup != "") != refused {
			t.Errorf("%q: impact = %+v", buffer, impact)
		}
	}
	if impact := f.as("~* +@all -info").preview("FCALL f 0"); !strings.Contains(impact.NoBackup, "does not tell") {
		t.Errorf("without INFO: %+v", impact)
	}
}
