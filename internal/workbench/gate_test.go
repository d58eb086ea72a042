package workbench_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"keyplan/internal/apptest"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/redistest"
)

// user answers the gate, and keeps its questions.
type user struct {
	answer workbench.Answer
	asked  []*workbench.Question
}

func (u *user) ask(_ context.Context, question *workbench.Question) (workbench.Answer, error) {
	u.asked = append(u.asked, question)
	return u.answer, nil
}

func agreeing() *user { return &user{answer: workbench.Answer{Yes: true}} }

func open(t *testing.T, bench *workbench.Workbench, text string, marks ...func(*workbench.Target)) *workbench.Connection {
	t.Helper()
	target, err := bench.Resolve(text)
	providertest.Must(t, err)
	for _, mark := range marks {
		mark(&target)
	}
	conn, err := bench.Open(t.Context(), target, workbench.OpenOptions{Undo: true})
	providertest.Must(t, err)
	t.Cleanup(func() { providertest.Must(t, conn.Close()) })
	return conn
}

func production(target *workbench.Target) { target.Name, target.Production = "prod", true }

func run(t *testing.T, conn *workbench.Connection, u *user, buffer string) error {
	_, err := conn.Run(t.Context(), buffer, workbench.RunRequest{Lane: workbench.Console, Ask: u.ask})
	return err
}

func TestGateAsksOnlyWhereSomethingIsAtStake(t *testing.T) {
	server, bench := apptest.Redis(t), apptest.NewHome(t).Workbench()
	plain, marked := open(t, bench, server.Address()), open(t, bench, server.Address(), production)
	for _, c := range []struct {
		conn    *workbench.Connection
		buffer  string
		drafted bool
		asks    bool
	}{
		{plain, "HGETALL users:1", false, false}, {plain, "HGETALL users:1", true, false}, {marked, "HGETALL users:1", false, false},
		{plain, "SET fresh 1", false, false}, {plain, "SET fresh 2", false, true}, {plain, "DEL nothing", false, false},
		{plain, "RPUSH queue a", false, false}, {plain, "RPUSH queue b", true, true}, {marked, "RPUSH queue c", false, true},
	} {
		u := &user{}
		_, err := c.conn.Run(t.Context(), c.buffer, workbench.RunRequest{Drafted: c.drafted, Ask: u.ask})
		if (len(u.asked) == 1) != c.asks || (providers.CodeOf(err) == workbench.CodeDeclined) != c.asks {
			t.Errorf("%s, drafted %v, on %s: %d questions, error %v", c.buffer, c.drafted, c.conn.Target.Name, len(u.asked), err)
		}
	}
	if value, length := server.Run("GET fresh").Text, server.Run("LLEN queue").Int(); value != "1" || length != 1 {
		t.Errorf("a declined write ran: fresh = %q, queue has %d", value, length)
	}
}

// everyWrite tries each way of writing.
func everyWrite(t *testing.T, conn *workbench.Connection, u *user) map[string]error {
	ctx, errs := t.Context(), map[string]error{}
	errs["run"] = run(t, conn, u, "put fresh 1")
	_, errs["run all"] = conn.RunAll(ctx, "get a\nput fresh 1", workbench.RunRequest{Ask: u.ask}, nil)
	_, errs["delete"] = conn.Delete(ctx, providers.Selection{Prefix: "users:"}, workbench.BulkRequest{Ask: u.ask})
	_, errs["import"] = conn.Import(ctx, apptest.File(t, "flat.json", `{"fresh":"1"}`), false, workbench.BulkRequest{Ask: u.ask})
	return errs
}

func TestEveryWayOfWritingPassesTheGate(t *testing.T) {
	path, bench := apptest.Shop(t), apptest.NewHome(t).Workbench()
	before := apptest.Read(t, path)
	for want, conn := range map[providers.Code]*workbench.Connection{
		workbench.CodeDeclined: open(t, bench, path, production),
		workbench.CodeReadOnly: open(t, bench, path, func(target *workbench.Target) { target.Config.ReadOnly = true }),
	} {
		for way, err := range everyWrite(t, conn, &user{}) {
			if providers.CodeOf(err) != want {
				t.Errorf("%s: error = %v, want %s", way, err, want)
			}
		}
	}
	if apptest.Read(t, path) != before {
		t.Error("the file changed")
	}
}

func TestWipingProductionNeedsItsName(t *testing.T) {
	server := apptest.Redis(t)
	conn := open(t, apptest.NewHome(t).Workbench(), server.Address(), production)
	for _, typed := range []string{"", "Prod", "prod"} {
		err := run(t, conn, &user{answer: workbench.Answer{Yes: true, Name: typed}}, "FLUSHDB")
		if wiped := server.Run("DBSIZE").Int() == 0; wiped != (typed == "prod") || (err == nil) != wiped {
			t.Errorf("with %q typed: wiped %v, error %v", typed, wiped, err)
		}
	}
}

func TestAnAddressIsNoWayRoundTheProductionMark(t *testing.T) {
	server, bench := apptest.Redis(t), apptest.NewHome(t).Workbench()
	providertest.Must(t, bench.Settings.SaveConnection(open(t, bench, server.Address(), production).Target.Profile, ""))
	if target := open(t, bench, fmt.Sprintf("redis://localhost:%d/2", server.Port)).Target; !target.Production || target.Name != "prod" {
		t.Errorf("target = %+v", target)
	}
}

func TestAKeyThatAppearsAfterThePreviewMakesTheGateAsk(t *testing.T) {
	server, bench := apptest.Redis(t), apptest.NewHome(t).Workbench()
	proxy := redistest.StartProxy(t, server)
	conn := open(t, bench, bench.Location(proxy.Config()))
	proxy.Before("WATCH", func() { server.Run("SET raced theirs") })
	u := &user{}
	if err := run(t, conn, u, "SET raced mine"); len(u.asked) != 1 || len(u.asked[0].Keys) != 1 || server.Run("GET raced").Text != "theirs" {
		t.Errorf("%d questions, error %v", len(u.asked), err)
	}
}

func TestTheBackupHoldsAKeyThatAppearsAfterThePreview(t *testing.T) {
	server, bench, backup := apptest.Redis(t), apptest.NewHome(t).Workbench(), filepath.Join(t.TempDir(), "backup.jsonl")
	proxy := redistest.StartProxy(t, server)
	conn := open(t, bench, bench.Location(proxy.Config()))
	proxy.Before("WATCH", func() { server.Run("SETNX raced theirs") })
	_, err := conn.Run(t.Context(), "SET raced mine", workbench.RunRequest{Backup: backup, Ask: agreeing().ask})
	providertest.Must(t, err)
	if saved := apptest.Read(t, backup); !strings.Contains(saved, "theirs") || server.Run("GET raced").Text != "mine" {
		t.Errorf("the backup holds %s", saved)
	}
}

func TestTheGateNamesTheConsolesOwnDatabase(t *testing.T) {
	server := apptest.Redis(t)
	conn, u := open(t, apptest.NewHome(t).Workbench(), server.Address()), agreeing()
	for _, buffer := range []string{"SELECT 9", "SET scratch 1", "FLUSHDB"} {
		providertest.Must(t, run(t, conn, u, buffer))
	}
	inventory, err := conn.Read(t.Context())
	if err != nil || inventory.KeysSeen != 3 || len(u.asked) != 1 || !strings.HasSuffix(u.asked[0].Where, "database 9") || !strings.HasPrefix(u.asked[0].Affected, "1 existing") {
		t.Errorf("asked %+v, and the explorer has %+v, %v", u.asked, inventory, err)
	}
}

func TestRunAllParsesFirstAsksOnceAndStopsAtAnError(t *testing.T) {
	server := apptest.Redis(t)
	conn, u := open(t, apptest.NewHome(t).Workbench(), server.Address()), agreeing()
	request := workbench.RunRequest{Lane: workbench.Console, Ask: u.ask}
	if err := run(t, conn, u, "SET a 1\nSET b 2"); providers.CodeOf(err) != workbench.CodeUnparsed {
		t.Errorf("Run took two commands: %v", err)
	}
	if _, err := conn.RunAll(t.Context(), "SET a 1\n\nSET b 'open", request, nil); !strings.HasPrefix(fmt.Sprint(err), "Line 3") || server.Run("EXISTS a").Int() != 0 {
		t.Errorf("a batch that does not parse: %v", err)
	}
	batch, err := conn.RunAll(t.Context(), "SET a 1\nDEL users:1\nLPUSH a x\nSET b 2", request, nil)
	if !strings.HasPrefix(fmt.Sprint(err), "Line 3") || batch.Ran != 2 || len(u.asked) != 1 || server.Run("EXISTS a users:1 b").Int() != 1 {
		t.Errorf("ran %d after %d questions: %v", batch.Ran, len(u.asked), err)
	}
}

func TestUndoGoesBackWriteByWriteAndKeepsAWholeScanRight(t *testing.T) {
	server := apptest.Redis(t, `EVAL "for i=1,3000 do redis.call('SET','fill:'..i,i) end" 0`, "SET note first EX 5000")
	conn, u := open(t, apptest.NewHome(t).Workbench(), server.Address()), agreeing()
	_, err := conn.ScanAll(t.Context(), providers.ScanOptions{})
	providertest.Must(t, err)
	providertest.Must(t, run(t, conn, u, "SET note second"))
	providertest.Must(t, run(t, conn, u, "SET user:3 new"))
	_, err = conn.Delete(t.Context(), providers.Selection{Prefix: "users:"}, workbench.BulkRequest{Ask: u.ask})
	if inventory := conn.Inventory(); err != nil || !conn.Scanned() || inventory.KeysSeen != 3002 || inventory.GroupOf("user:3") == nil || inventory.GroupOf("users:1") != nil {
		t.Fatalf("after the writes: %v, %d keys", err, inventory.KeysSeen)
	}

	server.Run("SET user:3 theirs")
	changes, err := conn.Changes(t.Context())
	providertest.Must(t, err)
	for i, change := range changes {
		result, err := conn.Undo(t.Context(), workbench.UndoRequest{ID: change.ID, Ask: u.ask})
		if err != nil || result.Conflicts != int64(i%2) {
			t.Errorf("undo of %s: %+v, %v", change.What, result, err)
		}
	}
	if server.Run("GET note").Text != "first" || server.Run("TTL note").Int() < 4900 || server.Run("GET user:3").Text != "theirs" || conn.Inventory().KeysSeen != 3005 {
		t.Errorf("after undoing, the explorer has %d keys", conn.Inventory().KeysSeen)
	}
}

func TestSavingNeverReplacesADatabase(t *testing.T) {
	path, table := apptest.Shop(t), apptest.SQLite(t)
	conn := open(t, apptest.NewHome(t).Workbench(), path)
	for _, victim := range []string{path, table, filepath.Dir(path)} {
		if _, err := conn.Export(t.Context(), victim, providers.Selection{}, workbench.BulkRequest{Ask: agreeing().ask}); err == nil {
			t.Errorf("an export replaced %s", victim)
		}
	}
}

func TestAFailedExportLeavesTheOldFile(t *testing.T) {
	server, bench := apptest.Redis(t), apptest.NewHome(t).Workbench()
	conn, file := open(t, bench, server.Address()), apptest.File(t, "keys.jsonl", "earlier")
	server.Kill()
	_, err := conn.Export(t.Context(), file, providers.Selection{}, workbench.BulkRequest{Ask: agreeing().ask})
	if left, _ := filepath.Glob(filepath.Join(filepath.Dir(file), "*")); err == nil || apptest.Read(t, file) != "earlier" || len(left) != 1 {
		t.Errorf("error %v, files %v", err, left)
	}
}

func TestAScanThatAWipeOvertakesIsMadeAgain(t *testing.T) {
	server := apptest.Redis(t, `EVAL "for i=1,20000 do redis.call('SET','fill:'..i,i) end" 0`)
	conn := open(t, apptest.NewHome(t).Workbench(), server.Address())
	var wipe sync.Once
	inventory, err := conn.ScanAll(t.Context(), providers.ScanOptions{Progress: func(done, _ int64) {
		if done > 0 {
			wipe.Do(func() { providertest.Must(t, run(t, conn, agreeing(), "FLUSHDB")) })
		}
	}})
	if providertest.Must(t, err); inventory.KeysSeen != 0 || !inventory.Complete {
		t.Errorf("%d keys seen, complete %v", inventory.KeysSeen, inventory.Complete)
	}
}

func TestThePasswordOfTheEnvironmentGoesToOneServer(t *testing.T) {
	bench, own, other := apptest.NewHome(t).Workbench(), apptest.Redis(t, "CONFIG SET requirepass hunter2"), redistest.StartProxy(t, apptest.Redis(t))
	t.Setenv("KEYPLAN_PASSWORD", "hunter2")
	for _, target := range []string{workbench.SampleTarget, own.Address(), bench.Location(other.Config()), own.Address()} {
		open(t, bench, target)
	}
	if sent := other.Sent(); sent == "" || strings.Contains(sent, "hunter2") {
		t.Errorf("the other server was sent %q", sent)
	}
}

func TestFilesOfAConnectionDoNotDependOnTheWorkingFolder(t *testing.T) {
	target := apptest.NewHome(t).Workbench().TargetOf(providers.Config{Engine: "redis", TLS: &providers.TLS{CAFile: "tls/ca.crt"}})
	if tls := target.Config.TLS; !filepath.IsAbs(tls.CAFile) || tls.KeyFile != "" {
		t.Errorf("TLS = %+v", tls)
	}
}

func TestGateFindingsAgreeWithItsPreview(t *testing.T) {
	server := apptest.Redis(t)
	conn := open(t, apptest.NewHome(t).Workbench(), server.Address())
	_, err := conn.Read(t.Context())
	providertest.Must(t, err)
	server.Run("RPUSH arrived a b")
	for buffer, findings := range map[string]int{"DEL arrived": 0, "DEL arrived absent": 1} {
		u := &user{}
		_ = run(t, conn, u, buffer) // declined
		if len(u.asked) != 1 || len(u.asked[0].Findings) != findings || strings.Contains(fmt.Sprint(u.asked[0].Findings), "key arrived") {
			t.Errorf("%s: %+v", buffer, u.asked[0])
		}
	}
}
