package cli

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"keyplan/internal/apptest"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/redistest"
)

func TestBringBackWhatIsMissingSinceLastNight(t *testing.T) {
	server := apptest.Redis(t, `SET profile '{"plan":"pro","address":{"city":"Oslo"}}'`, "RPUSH queue a b c", "SET same 1 EX 5000",
		"XADD jobs 1-1 n 1", "XGROUP CREATE jobs workers 0", "XREADGROUP GROUP workers ann STREAMS jobs >")
	s, live, night := newShell(t), server.Address(), apptest.Snapshot(t, server)
	t.Setenv("KEYPLAN_UNDO_KEY", "any text")
	s.expect(0, words("diff", night, live), "same", "7", "rows", "[]", "complete", "true")

	server.Run("DEL users:1 jobs", "HSET users:2 age 45", "SET new 1", "LPUSH queue z", "EXPIRE same 5002", "EXPIRE users:3 100",
		`SET profile '{"plan":"pro","address":{"city":"Bern"}}'`)
	row := func(key string) string { return `rows.#(key=="` + key + `").` }
	s.expect(5, words("diff", night, live), "same", "1", "different", "4", "only_a", "2", "only_b", "1",
		"prefixes.1", `{"prefix":"users:","different":2,"only_a":1,"only_b":0,"expired":0}`, row("jobs")+"state", `"only_a"`,
		row("users:2")+"fields", `[{"field":"age","a":"44","b":"45"}]`, row("users:3")+"fields.0.a", `"never"`,
		row("profile")+"fields", `[{"field":"address.city","a":"Oslo","b":"Bern"}]`, row("queue")+"fields", `[{"field":"[0]","b":"z"}]`)
	if out, _ := s.run(5, "diff", night, live, "--match", "users:[12]"); !strings.Contains(out, "- users:1\n~ users:2\n    age: 44 → 45\n") {
		t.Errorf("diff prints:\n%s", out)
	}

	s.expect(0, words("copy", night, live), "copied", "2", "skipped", "5", "expired", "0")
	s.expect(5, words("diff", night, live), "only_a", "0", "different", "4")
	s.expect(3, words("copy", night, live, "--key", "users:2", "--replace"), "error.code", `"CONFIRMATION_REQUIRED"`)
	s.expect(0, words("copy", night, live, "--replace", "--yes"), "copied", "7")
	s.expect(5, words("diff", night, live), "same", "7", "different", "0", "rows.#.key", `["new"]`)
	s.expect(0, words("undo", live, "--yes"), "conflicts", "0")
	s.expect(0, words("run", live, "HGET users:2 age"), "rows", `[["45"]]`)
}

func TestASnapshotIsADatabaseThatIsOnlyRead(t *testing.T) {
	server := apptest.Redis(t, "SELECT 3", "SET other 1")
	s, night := newShell(t), apptest.File(t, "no extension", apptest.Read(t, apptest.Snapshot(t, server)))
	before := apptest.Read(t, night)
	s.expect(0, words("inventory", night), "engine", `"rdb"`, "complete", "true", "groups.0.count", "3")
	s.expect(0, words("run", night, "SELECT name FROM keys('users:*') WHERE age > 40"), "rows", `[["Oluf"]]`)
	s.expect(0, words("run", night+"/3", "SELECT key FROM keys('*')"), "rows", `[["other"]]`)
	s.expect(0, words("plan", night, "how many users keys are there"), "outcome", `"statement"`, "read_only", "true")
	s.expect(0, words("diff", night+"/3", "redis://"+server.Address()+"/3"), "same", "1")
	s.expect(1, words("run", night, "HGETALL users:1"), "error.code", `"PARSE_ERROR"`)
	for _, args := range [][]string{
		{"run", night, "DELETE FROM keys('*')"}, {"delete", night, "--prefix", "users:"}, {"copy", server.Address(), night},
	} {
		s.expect(1, append(args, "--yes"), "error.code", `"READ_ONLY"`)
	}
	if apptest.Read(t, night) != before {
		t.Error("the snapshot was written")
	}
}

func TestCompareAndCopyBetweenAllKinds(t *testing.T) {
	server := apptest.Redis(t, "SET text:1 a", `SET "text:\xff" "\x00"`)
	s, live, dir := newShell(t), server.Address(), t.TempDir()
	night, export, file := apptest.Snapshot(t, server), filepath.Join(dir, "keys.jsonl"), filepath.Join(dir, "texts.libredb")
	s.run(0, "export", night, export)
	s.run(0, "new", file)
	empty := apptest.Read(t, file)
	s.expect(1, words("copy", live, file, "--yes"), "error.code", `"UNSUPPORTED"`)
	if apptest.Read(t, file) != empty {
		t.Error("a copy with a hash wrote to the file")
	}
	s.expect(0, words("copy", export, file, "--match", "text:*"), "copied", "2")
	s.expect(0, words("copy", file, "redis://"+live+"/1"), "copied", "2")
	sides := []string{live, "redis://" + live + "/1", night, export, file}
	for i, a := range sides {
		for _, b := range sides[i:] {
			s.expect(0, words("diff", a, b, "--match", "text:*"), "same", "2")
		}
	}
	s.expect(1, words("copy", live, "redis://localhost:"+strconv.Itoa(server.Port)+"/0", "--yes"), "error.code", `"INVALID_ARGUMENT"`)
	s.expect(1, words("copy", file, file, "--yes"), "error.code", `"INVALID_ARGUMENT"`)
	s.expect(1, words("copy", live, export), "error.code", `"READ_ONLY"`)
	s.expect(1, words("copy", night, "redis://"+live+"/2", "--key", "users:1", "--key", "usres:2"), "copied", "1", "missing", "1")
	s.expect(1, words("diff", apptest.File(t, "notes.txt", "notes"), live), "error.code", `"NOT_A_DATABASE"`)
	s.expect(1, words("diff", apptest.SQLite(t), live), "error.code", `"UNSUPPORTED"`)
	s.expect(2, words("diff", night, live, "--match", ""), "error.code", `"USAGE"`)
}

func TestKeysThatExpiredSinceASnapshot(t *testing.T) {
	server := apptest.Redis(t, "SET session x PX 1500")
	s, live, night := newShell(t), server.Address(), apptest.Snapshot(t, server)
	time.Sleep(time.Duration(server.Do("PTTL", "session").Int()+10) * time.Millisecond)
	s.expect(5, words("diff", night, live), "only_a", "1", "expired", "1")
	s.expect(0, words("copy", night, live), "copied", "0", "expired", "1")
	s.expect(0, words("copy", night, live, "--revive"), "copied", "1", "expired", "0")
	if left := server.Do("PTTL", "session").Int(); left < 1 || left > 2500 {
		t.Errorf("the key has %d ms left", left)
	}
	s.expect(1, words("copy", live, "redis://"+live+"/1", "--revive"), "error.code", `"INVALID_ARGUMENT"`)
}

func TestADamagedSnapshotClaimsNothingAbsent(t *testing.T) {
	server, spare := apptest.Redis(t), redistest.Start(t).Address()
	s, whole := newShell(t), apptest.Read(t, apptest.Snapshot(t, server))
	cut := apptest.File(t, "cut.rdb", whole[:len(whole)-20])
	s.expect(1, words("diff", cut, server.Address()), "same", "2", "only_b", "0", "unknown", "1", "complete", "false")
	s.expect(0, words("inventory", cut), "complete", "false")
	s.expect(0, words("copy", cut, spare), "copied", "2", "complete", "false")
	for _, args := range [][]string{{"run", cut, "SELECT count(*) FROM keys('*')"}, {"export", cut, cut + ".jsonl"}} {
		if out, remarks := s.run(0, args...); !strings.Contains(out+remarks, "Reading stopped at byte") {
			t.Errorf("keyplan %q prints %q and %q", args, out, remarks)
		}
	}
	// Where a value may be wrong, even a copy that replaces nothing asks.
	altered := apptest.File(t, "altered.rdb", strings.Replace(whole, "Mina", "Nina", 1))
	s.expect(3, words("copy", altered, "redis://"+spare+"/1"), "error.code", `"CONFIRMATION_REQUIRED"`)
}

func TestASnapshotSaysWhatItLeavesOut(t *testing.T) {
	server := apptest.Redis(t, "SELECT 3", "SET other 1", "SELECT 5", "SET other 1")
	s, night := newShell(t), apptest.Snapshot(t, server)
	const others = `["Only database 0 of dump.rdb was read. Others that have keys: 3, 5."]`
	s.expect(0, words("diff", night, server.Address()), "notes", others)
	s.expect(0, words("copy", night, redistest.Start(t).Address()), "notes", others)
	s.expect(0, words("diff", night+"/0", server.Address()), "notes", "")

	base := apptest.File(t, "base.rdb", "REDIS0010\xfa\x08aof-base\x011\xff\x00\x00\x00\x00\x00\x00\x00\x00")
	if out, _ := s.run(5, "diff", base, server.Address()); !strings.Contains(out, "base.rdb is the base of an append-only file") {
		t.Errorf("diff prints:\n%s", out)
	}
}

func TestDiffTellsItsFilesApart(t *testing.T) {
	s, dir, server := newShell(t), t.TempDir(), apptest.Redis(t)
	var paths []string
	for _, day := range []string{"monday", "tuesday"} {
		path := filepath.Join(dir, day, "redis", "dump.rdb")
		providertest.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		providertest.Must(t, os.Rename(apptest.Snapshot(t, server), path))
		paths = append(paths, path)
		server.Run("DEL users:1")
	}
	if out, _ := s.run(5, "diff", paths[0], paths[1]); !strings.Contains(out, "1 is only in monday/redis/dump.rdb, and 0 are only in tuesday/redis/dump.rdb") {
		t.Errorf("diff prints:\n%s", out)
	}
	cut := apptest.File(t, "cut.jsonl", `{"format":"keyplan-export","version":1}`+"\n"+`{"key":`)
	if _, remarks := s.run(1, "diff", paths[0], cut); !strings.Contains(remarks, "cut.jsonl: ") {
		t.Errorf("diff says %q", remarks)
	}
}
