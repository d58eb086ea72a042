package exec

import (
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/redistest"
)

func (f *fixture) expectContents(want map[string]held) {
	f.t.Helper()
	if diff := cmp.Diff(want, f.contents()); diff != "" {
		f.t.Errorf("the data differs:\n%s", texts.Shorten(diff, 2000))
	}
}

func TestUndo_LeavesAKeyThatHasChangedSince(t *testing.T) {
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
		{"XADD k 1 f v", "XADD k 2 f v", "XADD k 3 f v", "XDEL k 3"},
		{"SET k v", "MOVE k 1", "SELECT 1", "SET k w", "SELECT 0"},
	}
	if f.has("HEXPIRE") {
		cases = append(cases, []string{"HSET k a 1 b 2", "HSET k a 9", "HEXPIRE k 500 FIELDS 1 b"},
			[]string{"HSET k a 1 b 2", "HEXPIRE k 500 FIELDS 1 b", "HEXPIRE k 900 FIELDS 1 b"})
	}
	for _, c := range cases {
		f.Run("FLUSHALL", c[0])
		change := f.write(c[1])
		f.Run(c[2:]...)
		theirs := f.contents()
		if !f.conflicts(change) {
			t.Errorf("%q: no conflict", c)
		}
		if c[1] == "MOVE k 1" {
			theirs["0/k"] = held{Type: "string", Expiry: "-1", Parts: []string{"v"}} // that key is as the change left it
		}
		f.expectContents(theirs)
	}
}

func TestUndo_LosesNoRace(t *testing.T) {
	f := start(t, "SET k old")
	change := f.write("SET k new")
	f.proxy.Before("old", func() { f.Run("SET k theirs") })
	if !f.conflicts(change) {
		t.Error("no conflict")
	}
	f.expect("GET k", "theirs")
}

// Restoring a key changes its encoding and its order, which must not look like another's change.
func TestUndo_TakesBackSeveralWrites(t *testing.T) {
	long := strings.Repeat("x", 200)
	f := start(t, fill(600, "'HSET','h','f'..i,i"), fill(600, "'SADD','set','m'..i"), "ZADD z 0.1 a inf b 1 "+long, "SET t v PX 9000000", "XADD x 1 f v", "XGROUP CREATE x g 0")
	before := f.contents()
	var undos []*providertest.Change
	for _, text := range []string{"HSET h f1 new", "HDEL h f2", "SREM set m1", "SADD set new", "ZREM z " + long, "ZADD z 5 a", "XREADGROUP GROUP g c STREAMS x >",
		"XADD x 2 f v", "RENAME t h", "DEL h set z x"} {
		undos = append(undos, f.write(text))
	}
	f.run("SELECT 1")
	for i := range undos {
		f.undo(undos[len(undos)-1-i])
	}
	f.expectContents(before)
}

func TestUndo_BringsBackAKeyThatWasMadeToExpire(t *testing.T) {
	f := start(t, "SET k v")
	change := f.write("PEXPIRE k 30")
	redistest.Eventually(t, "the expiry", func() bool { return f.Run("EXISTS k").Int() == 0 })
	f.undo(change)
	f.expect("GET k", "v")
	f.expect("TTL k", "-1")
}

func TestUndo_LargeKeys(t *testing.T) {
	f := start(t, fill(50000, "'HSET','h','f'..i,i"), fill(12, "'RPUSH','l',string.rep('x',1000000)"), "SETRANGE s 9000000 x", "EXPIRE h 9999")
	before := f.contents()
	for _, text := range []string{"DEL s h", "LPOP l", "RENAME l h", "SETBIT new 80000000 1"} {
		if impact := f.preview(text); impact.NoUndo != "" {
			t.Errorf("%s: %s", text, impact.NoUndo)
		}
		f.undo(f.write(text))
	}
	f.expectContents(before)
}

func TestUndo_CopiesOnlyTheMembersAtStakeOfALargeKey(t *testing.T) {
	f := start(t, fill(30000, "'HSET','h','member'..i,i"), fill(30000, "'ZADD','z',i,'member'..i"), fill(40000, "'SADD','s','member'..i"), "EXPIRE h 9999")
	before, inParts := f.contents(), numbered("member", 5000)
	f.proxy.Sent()
	for _, text := range []string{"HSET h member1 x new y", "HDEL h member2", "ZINCRBY z 5 member1", "ZREM z member2", "SADD s new member1", "HSETNX h new 1", "SMOVE s other member1",
		"HDEL h" + inParts, "SREM s" + inParts, "ZREM z" + inParts} {
		f.undo(f.write(text))
		if sent := f.proxy.Sent(); strings.Contains(sent, "HGETALL") || strings.Contains(sent, "SCAN") || strings.Contains(sent, "ZRANGE") {
			t.Errorf("%.20s: a large key was read whole", text)
		}
	}
	f.expectContents(before)

	mine, disputed := f.write("HSET h member1 x"), f.write("HSET h member2 x")
	f.Run("HSET h member2 theirs")
	f.undo(mine)
	if !f.conflicts(disputed) {
		t.Error("no conflict")
	}
	f.expect("HMGET h member1 member2", "1|theirs")
}

func TestUndo_OfTheLastMemberOfALargeKeyCanBeUndone(t *testing.T) {
	f := start(t, fill(1, "'HSET','h','f',string.rep('x',2000000)"), "EXPIRE h 9999")
	before := f.contents()
	undo, err := f.write("HDEL h f").TryUndo(f.bulk())
	must(t, err)
	f.expectContents(before)
	f.undo(undo)
	f.expect("EXISTS h", "0")
}

// numbered returns n words, each after a space.
func numbered(word string, n int) string {
	var words strings.Builder
	for i := range n {
		words.WriteString(" " + word + strconv.Itoa(i+1))
	}
	return words.String()
}

func TestUndo_OfADeleteOfThousandsOfKeys(t *testing.T) {
	f := start(t, fill(2500, "'SET','k'..i,i,'EX',9999"), "HSET h a 1")
	before, text := f.contents(), "DEL h k1 none"+numbered("k", 2500)+" k2"
	if impact := f.preview(text); impact.NoUndo != "" || impact.Affected != 2501 {
		t.Errorf("%d keys, %s", impact.Affected, impact.NoUndo)
	}
	f.expect(text, "2501")
	if counts := f.last.Counts(); counts.Changed != 2501 || counts.Unsure != 0 {
		t.Errorf("counts = %+v", counts)
	}
	f.undo(f.last)
	f.expectContents(before)
}

func TestUndo_KeepsWhatTheKeyHeldAtTheInstantOfTheWrite(t *testing.T) {
	f := start(t, "SET k 0")
	f.write("SET warm-up v")
	// Each try is overtaken, the one without WATCH too.
	var overtake func()
	overtake = func() {
		f.Run("INCR k")
		f.proxy.Before("mine", overtake)
	}
	f.proxy.Before("mine", overtake)
	f.undo(f.write("SET k mine"))
	f.expect("GET k", strconv.Itoa(watchedAttempts+1))
}

func TestUndo_AfterALostReplyKeepsTheImage(t *testing.T) {
	f := start(t, "SET k old")
	f.proxy.DropReply("mine")
	_, err := f.try("SET k mine", confirmed)
	f.expectCode(err, providers.CodeOutcomeUnknown)
	if counts := f.last.Counts(); counts.Unsure != 1 || !f.conflicts(f.last) {
		t.Errorf("counts = %+v", counts)
	}
}

func TestUndo_NeedsNoMemoryUsage(t *testing.T) {
	f := start(t, fill(30000, "'HSET','h','f'..i,i"), fill(140000, "'XADD','x',i,'f',1"), "SET s v").as("~* +@all -memory")
	for _, text := range []string{"HDEL h f1", "XTRIM x MAXLEN 5", "DEL h s"} {
		if impact := f.preview(text); impact.NoUndo != "" || impact.Bytes == 0 {
			t.Errorf("%s: %+v", text, impact)
		}
		f.undo(f.write(text))
	}
	f.expect("HLEN h", "30000")
	f.expect("XLEN x", "140000")
}
