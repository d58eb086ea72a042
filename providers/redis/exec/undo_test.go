package exec

import (
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/redistest"
)

func (f *fixture) expectContents(want map[string]held) {
	f.t.Helper()
	if diff := cmp.Diff(want, f.contents()); diff != "" {
		f.t.Errorf("the data differs:\n%s", texts.Shorten(diff, 2000))
	}
}

func TestUndo_RefusesAfterAnotherChange(t *testing.T) {
	f := start(t)
	cases := [][]string{
		{"SET k v", "SET k w", "APPEND k x"},
		{"SET k v", "SET k w", "EXPIRE k 500"},
		{"SET k v", "SET k w EX 500", "DEL k"},
		{"SET k v", "DEL k", "SADD k a"},
		{"HSET k a 1 b 2", "HSET k a 9", "HSET k a 2 b 9"},
		{"RPUSH k a b c", "LPOP k", "LMOVE k k LEFT RIGHT"},
		{"SADD k a b", "SREM k a", "SADD k c"},
		{"ZADD k 1 a 2 b", "ZREM k a", "ZINCRBY k 1e-9 b"},
		{"XADD k 1 f v", "XADD k 2 f v", "XGROUP CREATE k g 0"},
		{"SET k v", "MOVE k 1", "SELECT 1", "SET k w", "SELECT 0"},
	}
	if f.has("HEXPIRE") {
		cases = append(cases, []string{"HSET k a 1 b 2", "HSET k a 9", "HEXPIRE k 500 FIELDS 1 b"},
			[]string{"HSET k a 1 b 2", "HEXPIRE k 500 FIELDS 1 b", "HEXPIRE k 900 FIELDS 1 b"})
	}
	for _, c := range cases {
		f.Run("FLUSHALL", c[0])
		undo := f.run(c[1]).Undo
		f.Run(c[2:]...)
		theirs := f.contents()
		if err := undo.Revert(t.Context()); providers.CodeOf(err) != providers.CodeStale {
			t.Errorf("%q: error = %v", c, err)
		}
		f.expectContents(theirs)
	}
}

func TestUndo_LosesNoRace(t *testing.T) {
	f := start(t, "SET k old")
	undo := f.run("SET k new").Undo
	f.proxy.Before("EXEC", func() { f.Run("SET k theirs") })
	f.expectCode(undo.Revert(t.Context()), providers.CodeStale)
	f.expect("GET k", "theirs")
}

// Restoring a key changes its encoding and its order, which must not look like another's change.
func TestUndo_TakesBackSeveralWrites(t *testing.T) {
	long := strings.Repeat("x", 200)
	f := start(t, fill(600, "'HSET','h','f'..i,i"), fill(600, "'SADD','set','m'..i"), "ZADD z 0.1 a inf b 1 "+long, "SET t v PX 9000000", "XADD x 1 f v", "XGROUP CREATE x g 0")
	before := f.contents()
	var undos []providers.Undo
	for _, text := range []string{"HSET h f1 new", "HDEL h f2", "SREM set m1", "SADD set new", "ZREM z " + long, "ZADD z 5 a", "XREADGROUP GROUP g c STREAMS x >",
		"XADD x 2 f v", "RENAME t h", "DEL h set z x"} {
		undos = append(undos, f.run(text).Undo)
	}
	f.run("SELECT 1")
	for i := range undos {
		must(t, undos[len(undos)-1-i].Revert(t.Context()))
	}
	f.expectContents(before)
}

func TestUndo_BringsBackAKeyThatWasMadeToExpire(t *testing.T) {
	f := start(t, "SET k v")
	undo := f.run("PEXPIRE k 30").Undo
	redistest.Eventually(t, "the expiry", func() bool { return f.Run("EXISTS k").Int() == 0 })
	must(t, undo.Revert(t.Context()))
	f.expect("GET k", "v")
	f.expect("TTL k", "-1")
}

func TestUndo_LargeKeys(t *testing.T) {
	f := start(t, fill(50000, "'HSET','h','f'..i,i"), fill(30000, "'ZADD','z',i,'m'..i"), fill(20, "'RPUSH','l',string.rep('x',1000000)"), "SETRANGE s 70000000 x", "EXPIRE h 9999")
	f.proxy.Sent()
	for _, text := range []string{"DEL s", "LPOP l", "RPUSH l x", "SETBIT new 1000000000 1"} {
		if f.preview(text).NoUndo == "" || f.run(text).Undo != nil {
			t.Errorf("%s has an undo, or its lack was not said", text)
		}
	}
	// Of a large collection, only the members at stake are copied.
	for _, text := range []string{"HSET h f1 x new y", "HDEL h f2", "ZINCRBY z 5 m1", "ZREM z m2"} {
		must(t, f.run(text).Undo.Revert(t.Context()))
	}
	f.expect("HMGET h f1 f2 new", "1|2|(nil)")
	f.expect("ZMSCORE z m1 m2", "1|2")
	undo := f.run("HSET h f1 x").Undo
	f.Run("HSET h f1 theirs")
	f.expectCode(undo.Revert(t.Context()), providers.CodeStale)
	if sent := f.proxy.Sent(); strings.Contains(sent, "HGETALL") || strings.Contains(sent, "LRANGE") || strings.Contains(sent, "DUMP\r\n$1\r") {
		t.Error("a large key was read whole")
	}

	must(t, f.run("DEL h").Undo.Revert(t.Context()))
	f.expect("HLEN h", "50000")
	result, err := f.try("DEL h", providers.RunOptions{Confirmed: true, UndoBytes: 1000})
	if must(t, err); result.Undo != nil {
		t.Error("the budget was ignored")
	}
}

func TestSnapshot(t *testing.T) {
	f := start(t, fill(2500, "'SET','k:'..i,i,'EX',9999"), "HSET k:0 a 1")
	names := make([]string, 2501)
	for i := range names {
		names[i] = "k:" + strconv.Itoa(i)
	}
	before := f.contents()

	deletion := f.shared.Snapshot(providers.MaxUndoBytes)
	deletion.Before(t.Context(), names)
	f.Run("FLUSHDB")
	deletion.Deleted(names)
	f.Run("SET k:2500 theirs")
	f.expectCode(deletion.Undo().Revert(t.Context()), providers.CodeStale)
	f.expect("DBSIZE", "1")
	f.Run("FLUSHDB")
	must(t, deletion.Undo().Revert(t.Context()))
	f.expectContents(before)

	load := f.shared.Snapshot(providers.MaxUndoBytes)
	load.Before(t.Context(), []string{"k:0", "new", "skipped"})
	f.Run("SET k:0 v", "SADD new a")
	load.Written(t.Context(), []string{"k:0", "new"})
	must(t, load.Undo().Revert(t.Context()))
	f.expectContents(before)

	f.proxy.RoundTrips()
	small := f.shared.Snapshot(10_000)
	small.Before(t.Context(), names)
	if small.Deleted(names); small.Undo() != nil || f.proxy.RoundTrips() > 0 {
		t.Error("a snapshot over its budget went on")
	}
}
