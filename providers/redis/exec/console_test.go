package exec

import (
	"context"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/redis/redistest"
)

func TestConsole_SelectStaysInTheConsole(t *testing.T) {
	f := start(t, "SET where zero", "SELECT 3", "SET where three")
	f.run("SELECT 3")
	for range 20 {
		f.expect("GET where", "three")
		result, err := f.shared.Run(t.Context(), f.parse("GET where"), unasked)
		if must(t, err); table(result) != "zero" {
			t.Fatalf("the shared session reads %q", table(result))
		}
	}
	_, err := f.try("SELECT 99", unasked)
	f.expectCode(err, providers.CodeStatement)
	if console, shared := f.console.Status().Database, f.shared.Status().Database; console != "3" || shared != "0" {
		t.Errorf("the databases are %s and %s", console, shared)
	}
	f.run("RESET")
	f.expect("GET where", "zero")
}

func TestConsole_ReconnectsIntoItsDatabase(t *testing.T) {
	f := start(t, "SET precious 1", "SELECT 9", "SET scratch 1", "SELECT 0")
	f.run("SELECT 9")
	f.Run("CLIENT KILL TYPE normal")
	f.awaitHangUp()
	if impact := f.preview("FLUSHDB"); impact.Affected != 1 || !strings.Contains(impact.Warnings[0], "Database 9") {
		t.Errorf("impact = %+v", impact)
	}
	if notes := f.run("FLUSHDB").Notes; len(notes) != 1 || !strings.Contains(notes[0], "database 9") {
		t.Errorf("notes = %q", notes)
	}
	if contents := f.Run("INFO keyspace").InfoFields(); contents["db0"] == "" || contents["db9"] != "" {
		t.Errorf("keyspace = %v", contents)
	}
}

func (f *fixture) awaitHangUp() {
	c := f.console.(*console)
	sess := <-c.turn
	redistest.Eventually(f.t, "the hang-up", sess.hungUp)
	c.turn <- sess
}

func TestConsole_LostTransactionSendsNothing(t *testing.T) {
	f := start(t, "SET k v")
	f.run("MULTI")
	f.proxy.Cut()
	f.awaitHangUp()
	_, err := f.try("DEL k", confirmed)
	f.expectCode(err, providers.CodeConnection)
	f.expect("GET k", "v")
}

func TestConsole_Transaction(t *testing.T) {
	f := start(t)
	f.run("MULTI")
	if !f.asks("SET tx 1") || len(f.console.Status().Notices) != 1 {
		t.Errorf("a queued SET does not ask, or the status is %+v", f.console.Status())
	}
	if f.expect("SET tx 1", "QUEUED"); !f.console.Status().InTransaction {
		t.Error("the status does not tell of the queued write")
	}
	result, err := f.shared.Run(t.Context(), f.parse("DBSIZE"), unasked)
	if must(t, err); table(result) != "0" {
		t.Errorf("the shared session reads %q", table(result))
	}
	f.expect("LPUSH tx x", "QUEUED")
	_, err = f.try("SELECT 1", unasked)
	f.expectCode(err, providers.CodeUnsupported)
	if rows := f.run("EXEC").Rows; len(rows) != 2 || rows[0][0].Text != "OK" || rows[1][0].Kind != providers.KindError {
		t.Errorf("rows = %+v", rows)
	}
	f.expect("GET tx", "1")
}

// Our own transaction around a write would end the user's WATCH.
func TestConsole_WatchSurvivesOtherWrites(t *testing.T) {
	f := start(t)
	f.run("WATCH k")
	f.run("RPUSH log a")
	f.Run("SET k theirs")
	f.run("MULTI")
	f.run("SET k mine")
	if result := f.run("EXEC"); table(result) != "(nil)" || len(result.Notes) != 1 {
		t.Errorf("result = %+v", result)
	}
	f.expect("GET k", "theirs")
}

func TestConsole_StopEndsABlockingCommand(t *testing.T) {
	f := start(t)
	blocked := func(n string) func() bool {
		return func() bool { return f.Run("INFO clients").InfoFields()["blocked_clients"] == n }
	}
	f.run("SELECT 2")
	f.Run("SELECT 2")
	wait := func(ctx context.Context) chan error {
		done := make(chan error, 1)
		go func() {
			_, err := f.console.Run(ctx, f.parse("BLPOP jobs 0"), confirmed)
			done <- err
		}()
		redistest.Eventually(t, "the wait", blocked("1"))
		return done
	}

	ctx, stop := context.WithCancel(t.Context())
	done := wait(ctx)
	stop()
	f.expectCode(<-done, providers.CodeStopped)
	redistest.Eventually(t, "the end of the wait", blocked("0"))
	f.Run("RPUSH jobs j1")
	f.expect("BLPOP jobs 0", "jobs j1")

	done = wait(t.Context())
	f.Run("RPUSH jobs j2")
	must(t, <-done)
	done = wait(t.Context())
	must(t, f.console.Close())
	f.expectCode(<-done, providers.CodeStopped)
}

func TestConsole_RefusesWhatWouldBreakIt(t *testing.T) {
	f := start(t)
	for _, text := range []string{"SUBSCRIBE a b", "psubscribe *", "SSUBSCRIBE a", "UNSUBSCRIBE", "MONITOR", "HELLO 3", "CLIENT REPLY OFF", "SYNC", "PSYNC ? -1", "REPLCONF ACK 0"} {
		_, err := f.try(text, confirmed)
		f.expectCode(err, providers.CodeUnsupported)
		f.expect("PING", "PONG")
	}
	for _, text := range []string{"SELECT 1", "MULTI", "WATCH k", "AUTH x", "CLIENT SETNAME n", "QUIT"} {
		_, err := f.shared.Run(t.Context(), f.parse(text), confirmed)
		f.expectCode(err, providers.CodeUnsupported)
	}
	f.run("QUIT")
	f.expect("PING", "PONG")
}

func TestConsole_SignIn(t *testing.T) {
	f := start(t, `ACL SETUSER odd on ">p@ss:w/rd#1%" ~* +@all`)
	f.run(`AUTH odd "p@ss:w/rd#1%"`)
	f.expect("ACL WHOAMI", "odd")
	f.proxy.Cut()
	f.awaitHangUp()
	_, err := f.try("ACL WHOAMI", unasked)
	f.expectCode(err, providers.CodeConnection)
	f.expect("ACL WHOAMI", "default")
}

func TestErrorsEchoNoPassword(t *testing.T) {
	f := start(t)
	for _, text := range []string{"ACL SETUSER odd hunter2", "ACL >hunter2", `"AUTH hunter2"`, `EVAL "redis.call('AUTH' 'hunter2" 0`,
		`EVAL "local password='hunter2' error('bad='..password)" 0`, `EVAL "return redis.error_reply(ARGV[2])" 0 AUTH hunter2`} {
		if _, err := f.try(text, confirmed); err == nil || strings.Contains(strings.ToLower(err.Error()), "hunter2") {
			t.Errorf("%s: error = %v", text, err)
		}
	}
}
