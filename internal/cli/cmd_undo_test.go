package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"keyplan/internal/apptest"
	"keyplan/internal/journal"
	"keyplan/providers/providertest"
)

func journalingShell(t *testing.T) *shell {
	s := newShell(t)
	t.Setenv(journal.KeyVariable, "a word")
	return s
}

// change runs a command that writes, and returns the id of its change.
func (s *shell) change(args ...string) string {
	s.t.Helper()
	out, _ := s.run(0, append(args, "--yes", "--json")...)
	return gjson.Get(out, "change").Str
}

func TestUndoLeavesWhatChangedSinceUntilItIsReplaced(t *testing.T) {
	s, server := journalingShell(t), apptest.Redis(t, "FLUSHALL", "SET k:1 hunter2 EX 5000", "HSET k:2 f v", "RPUSH k:3 x")
	target := server.Address()
	id := s.change("delete", target, "--prefix", "k:")
	server.Run("SET k:3 theirs")
	s.expect(3, words("undo", target))
	s.expect(1, words("undo", "redis://"+target+"/1", id, "--yes"), "error.code", `"INVALID_ARGUMENT"`)
	s.expect(0, words("undo", target, id, "--key", "k:2", "--yes"), "restored", "1")
	s.expect(1, words("undo", target, id, "--yes"), "restored", "1", "conflicts", "1", "conflicting", `["k:3"]`)
	if server.Run("TTL k:1").Int() < 4900 || server.Run("GET k:3").Text != "theirs" || strings.Contains(s.home.Stored(t), "hunter2") {
		t.Error("an expiry or the other client's write is lost, or a value is on the disk in the clear")
	}
	replacement := s.change("undo", target, id, "--replace")
	s.expect(0, words("changes", target), "changes.#", "4", "changes.3.undone", "true", "changes.3.keys", "3")
	s.change("undo", target, replacement)
	if server.Run("GET k:3").Text != "theirs" {
		t.Error("the undo was not undone")
	}
	if _, message := s.run(1, "undo", target, "nonsense", "--yes"); !strings.Contains(message, id) {
		t.Errorf("an unknown id lists no change: %s", message)
	}
}

func TestABatchAndAFlushAreOneChangeEach(t *testing.T) {
	s, server := journalingShell(t), apptest.Redis(t, "FLUSHALL", `EVAL "for i=1,150 do redis.call('SET','k:'..i,i) end" 0`)
	lines := []string{"PERSIST k:1", "APPEND k:1 x", "RPUSH new a", "RPUSH new b"}
	for i := range 150 {
		lines = append(lines, fmt.Sprint("DEL k:", i+1))
	}
	for _, buffer := range []string{strings.Join(lines, "\n"), "FLUSHDB", "SET new 1\nFLUSHALL\nSET k:2 x"} {
		s.change("undo", server.Address(), s.change("run", server.Address(), buffer, "--batch"))
		if server.Run("DBSIZE").Int() != 150 || server.Run("MGET k:1 k:2").Cell().Text != `["1","2"]` {
			t.Fatalf("after undoing %.20q there are %d keys", buffer, server.Run("DBSIZE").Int())
		}
	}
	s.expect(0, words("changes"), "changes.#", "6")
}

func TestTheGateSaysBeforehandWhatCannotBeUndone(t *testing.T) {
	s, server := journalingShell(t), apptest.Redis(t, "SETRANGE big 3000000 x", "ACL SETUSER blind on nopass ~* +@all -get")
	says := func(want, target, statement string) {
		t.Helper()
		if _, question := s.run(3, "run", target, statement); !strings.Contains(question, want) {
			t.Errorf("%s asks %q, want %q", statement, question, want)
		}
	}
	says("You can undo this for 7 days", server.Address(), "DEL big")
	says("cannot be undone", server.Address(), `EVAL "return 1" 0`)
	says("cannot be undone", "redis://blind:x@"+server.Address(), "DEL big")
	providertest.Must(t, os.MkdirAll(filepath.Join(string(s.home), "config"), 0o700))
	providertest.Must(t, os.WriteFile(filepath.Join(string(s.home), "config", "settings.json"), []byte(`{"version":1,"journal":{"mib":1}}`), 0o600))
	says("whose limit is", server.Address(), "DEL big")
	t.Setenv(journal.KeyVariable, "")
	says("There is no key for the journal", server.Address(), "DEL users:1")
}
