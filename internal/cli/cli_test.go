package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"keyplan/internal/apptest"
	"keyplan/providers/providertest"
)

func TestTheStoryOnBothEngines(t *testing.T) {
	for _, e := range []struct{ id, target, entity, list, put, remove string }{
		{"libredb", apptest.Shop(t), "Key Prefix", "prefix users:", `put user:3 '{"name":"Grace","age":45}'`, "delete users:1"},
		{"redis", apptest.Redis(t).Address(), "Key Pattern", "SCAN 0 MATCH users:* COUNT 50", `{"command":"SET","args":["user:3",45.0]}`, "DEL users:1"},
	} {
		s, users := newShell(t), `groups.#(name=="users:*").count`
		s.expect(0, words("inventory", e.target), "engine", `"`+e.id+`"`, "entity", `"`+e.entity+`"`, "derived", "true", "complete", "true", users, "3",
			`actions.#(=="profile-table")`, "", `actions.#(=="generate-code")`, `"generate-code"`)
		s.expect(0, words("plan", e.target, "list every entry under the users prefix"), "outcome", `"statement"`, "statement", `"`+e.list+`"`, "grounded", "true", "read_only", "true", "findings", "[]")
		s.expect(4, words("plan", e.target, "show all invoices"), "outcome", `"no-statement"`, "statement", `""`)
		s.expect(0, words("run", e.target, e.list, "--all"), "rows.#", "3", "complete", "true")
		s.expect(0, words("run", e.target, e.put))
		s.expect(0, words("check", e.target, e.remove), "parsed", "true", "asks", "true", "read_only", "false", "affects.keys", "1")
		s.expect(3, words("run", e.target, e.remove), "error.code", `"CONFIRMATION_REQUIRED"`)
		s.expect(1, words("run", e.target, e.remove, "--yes", "--read-only"), "error.code", `"READ_ONLY"`)
		s.expect(0, words("inventory", e.target, "--all"), users, "3", `groups.#(name=="user:*").count`, "1")
		s.expect(0, words("run", "--yes", e.target, e.remove))
		s.expect(0, words("inventory", e.target), users, "2")
		s.expect(1, words("auto", e.target, "how many users"), "outcome", `"engine-unsupported"`)
		s.expect(0, words("history"), "events.#.kind", `["inventory-read","plan-statement-drafted","inventory-read","statement-run","statement-run","statement-run"]`,
			"events.1.statement", `"`+e.list+`"`, "events.1.dialect", `"`+e.id+`"`, "events.5.read_only", "false")
		s.expect(0, words("history", "--clear"), "events", "[]")
	}
}

func TestBadInputNamesItsCauseAndChangesNothing(t *testing.T) {
	s, shop := newShell(t), apptest.Shop(t)
	missing, before := filepath.Join(t.TempDir(), "missing.libredb"), apptest.Read(t, shop)
	locked := apptest.Shop(t)
	providertest.Must(t, os.WriteFile(locked+".lock", []byte("libredb-lock\n4242\nanother-host\n0123456789abcdef\n"), 0o600))
	guarded, stopped := apptest.Redis(t, "CONFIG SET requirepass right"), apptest.Redis(t)
	stopped.Kill()
	for _, c := range []struct {
		exit int
		code string
		args []string
	}{
		{1, "NOT_FOUND", words("run", missing, "put a b")},
		{1, "NOT_FOUND", words("inventory", "no-such-thing")},
		{1, "NOT_A_DATABASE", words("inventory", apptest.File(t, "notes.libredb", "just some notes\n"))},
		{1, "NOT_A_DATABASE", words("inventory", apptest.File(t, "notes.txt", "just some notes\n"))},
		{1, "NOT_A_DATABASE", words("inventory", t.TempDir())},
		{1, "CORRUPT_WAL", words("inventory", apptest.File(t, "bad.libredb", before[:300]+"?"+before[301:]))},
		{1, "LOCKED", words("run", locked, "put a b")},
		{1, "CONNECTION_FAILED", words("inventory", stopped.Address())},
		{1, "AUTH_FAILED", words("inventory", "redis://:hunter2@"+guarded.Address())},
		{1, "INVALID_ARGUMENT", words("inventory", "gopher://:hunter2@host")},
		{1, "NOT_FOUND", words("inventory", "user:hunter2@host:6379")},
		{1, "INVALID_ARGUMENT", words("inventory", "localhost:99999")},
		{1, "PARSE_ERROR", words("run", shop, `put a "open`, "--yes")},
		{1, "PARSE_ERROR", words("run", shop, "put a 1\nput b 2", "--yes")},
		{1, "INVALID_ARGUMENT", words("plan", shop, " ")},
		{1, "INVALID_ARGUMENT", words("delete", shop, "--prefix", "", "--yes")},
		{2, "USAGE", words("run", shop)},
		{2, "USAGE", words("run", shop, "get", "a")},
		{2, "USAGE", words("inventory", shop, "--replace")},
		{2, "USAGE", words("inventory", shop, "--nonsense")},
		{2, "USAGE", words("delete", shop)},
		{2, "USAGE", words("inventroy", shop)},
	} {
		s.expect(c.exit, c.args, "error.code", `"`+c.code+`"`)
		if out, message := s.run(c.exit, c.args...); out != "" || len(message) < 25 || strings.Contains(message, "hunter2") {
			t.Errorf("keyplan %q prints %q and %q", c.args, out, message)
		}
	}
	if _, err := os.Stat(missing); err == nil || apptest.Read(t, shop) != before {
		t.Error("a file was made or changed")
	}
}

func TestBytesStayBytesAndTheTerminalStaysSafe(t *testing.T) {
	s, target := newShell(t), apptest.Redis(t, `SET "esc:\x1b[2J" "\xff\x1b]0;x\x07"`, "SET n 9223372036854775806").Address()
	s.expect(0, words("run", target, `GET "esc:\x1b[2J"`), "rows", `[[{"base64":"/xtdMDt4Bw=="}]]`)
	s.expect(0, words("run", target, "INCR n", "-y"), "rows", "[[9223372036854775807]]")
	s.expect(0, words("run", target, "GET users:*"), "rows", "[[null]]", "findings.0.code", `"wildcard-key"`)
	for _, args := range [][]string{{"run", target, `GET "esc:\x1b[2J"`}, {"run", target, "SCAN 0", "--csv"}, {"check", target, "DEL esc:\x1b[2J"}, {"history"}} {
		if out, errs := s.run(0, args...); strings.ContainsAny(out+errs, "\x1b\x07") || !strings.Contains(out, `\x1b`) {
			t.Errorf("keyplan %q prints %q", args, out+errs)
		}
	}
}

func TestSecretsNeverReachTheDisk(t *testing.T) {
	s, server := newShell(t), apptest.Redis(t, "ACL SETUSER odd on >hunter2 ~* +@all")
	url := "redis://odd:hunter2@" + server.Address()
	s.run(0, "run", url, "AUTH odd hunter2", "--yes")
	s.run(0, "run", url, "ACL SETUSER other on >hunter2", "--yes")
	s.run(0, "run", url, "SET link redis://u:hunter2@host", "--yes")
	s.run(0, "plan", url, "set the name of users:1 to redis://u:hunter2@host")
	s.run(0, "save", url, "staging")
	table := apptest.SQLite(t)
	s.run(0, "run", table, "CREATE TABLE logins (name TEXT, password TEXT)", "--yes")
	s.run(0, "run", table, "INSERT INTO logins VALUES ('odd', 'hunter2')", "--yes")
	if _, refusal := s.run(3, "run", url, "CONFIG SET requirepass hunter2"); strings.Contains(refusal+s.home.Stored(t), "hunter2") {
		t.Errorf("a password is in\n%s\n%s", refusal, s.home.Stored(t))
	}
	for _, command := range []string{"import", "export"} {
		if _, refusal := s.run(1, command, "sample", url+"/0"); strings.Contains(refusal, "hunter2") {
			t.Errorf("%s takes a URL for its file, and says %s", command, refusal)
		}
	}
	s.expect(1, words("inventory", "staging"), "error.code", `"AUTH_FAILED"`)
	t.Setenv("KEYPLAN_PASSWORD", "hunter2")
	s.expect(0, words("run", "staging", "ACL WHOAMI"), "rows", `[["odd"]]`)
}

func TestProductionAndTheTerminal(t *testing.T) {
	s, server := newShell(t), apptest.Redis(t)
	s.run(0, "save", server.Address(), "prod", "--production", "--no-history")
	s.expect(0, words("connections"), "connections.0.production", "true")
	s.expect(3, words("run", "prod", "RPUSH fresh 1"))
	s.expect(3, words("run", "prod", "FLUSHDB", "--yes"))
	s.expect(1, words("run", "prod", "FLUSHDB", "--confirm", "staging"))
	for _, typed := range []terminal{"", "n", "y"} {
		s.typed = &typed
		if _, question := s.run(map[bool]int{false: 1, true: 0}[typed == "y"], "run", "prod", "DEL users:1"); !strings.Contains(question, "users:1  (hash, 2 fields, no expiry)") {
			t.Errorf("the question is %q", question)
		}
	}
	if keys := server.Run("DBSIZE").Int(); keys != 2 {
		t.Errorf("%d keys are left", keys)
	}
	s.expect(0, words("run", "prod", "FLUSHDB", "--confirm", "prod"))
	s.expect(0, words("history"), "events", "[]")
	s.expect(0, words("forget", "prod"), "name", `"prod"`)
}

func TestAHomeThatCannotBeWrittenStopsNoBrowsing(t *testing.T) {
	s := newShell(t)
	s.home = apptest.Home(apptest.File(t, "not-a-folder", ""))
	if out, notice := s.run(0, "run", "sample", "get config:theme"); !strings.Contains(out, "dark") || !strings.Contains(notice, "history") {
		t.Errorf("prints %q and %q", out, notice)
	}
}

func TestAClosedPipeEndsQuietlyAndLeavesNoSample(t *testing.T) {
	home, temporary := apptest.NewHome(t), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	reader, writer, err := os.Pipe()
	providertest.Must(t, err)
	defer writer.Close()
	reader.Close()
	var remarks strings.Builder
	exit := Run(t.Context(), Env{Workbench: home.Workbench, Stdout: writer, Stderr: &remarks}, words("run", "sample", "prefix users:"))
	if left, _ := os.ReadDir(temporary); exit != exitClosedPipe || remarks.Len() > 0 || len(left) > 0 {
		t.Errorf("exit %d, %q, left %v", exit, &remarks, left)
	}
}

// interrupting is a standard input at which the user presses Ctrl+C.
type interrupting struct {
	stop context.CancelFunc
	end  <-chan struct{}
}

func (r interrupting) Read([]byte) (int, error) {
	r.stop()
	<-r.end
	return 0, io.EOF
}

func TestCtrlCEndsAWaitForInput(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	var remarks strings.Builder
	env := Env{Workbench: apptest.NewHome(t).Workbench, Stdin: interrupting{stop, t.Context().Done()}, Stdout: io.Discard, Stderr: &remarks}
	if exit := Run(ctx, env, words("run", "sample", "-")); exit != exitFailed || !strings.Contains(remarks.String(), "Stopped") {
		t.Errorf("exit %d, %q", exit, &remarks)
	}
}
