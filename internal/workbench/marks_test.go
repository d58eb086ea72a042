package workbench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"keyplan/internal/apptest"
	"keyplan/internal/settings"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/redistest"
)

func save(t *testing.T, bench *workbench.Workbench, address, name string, marks ...func(*workbench.Target)) {
	t.Helper()
	target, err := bench.Resolve(address)
	providertest.Must(t, err)
	target.Name = name
	for _, mark := range marks {
		mark(&target)
	}
	providertest.Must(t, bench.Save(target, ""))
	providertest.Must(t, bench.Identify(t.Context(), target))
}

// guarded fails unless a wipe needs the given name.
func guarded(t *testing.T, conn *workbench.Connection, buffer, name string) {
	t.Helper()
	u := agreeing()
	if err := run(t, conn, u, buffer); providers.CodeOf(err) != workbench.CodeDeclined || u.asked[0].Name != name {
		t.Errorf("%s on %s: error %v after %d questions", buffer, conn.Target.Name, err, len(u.asked))
	}
}

func TestAnOpenConnectionSeesAMarkThatAnotherKeyplanSaved(t *testing.T) {
	server, home := apptest.Redis(t), apptest.NewHome(t)
	conn := open(t, home.Workbench(), server.Address())
	save(t, home.Workbench(), server.Address(), "prod", production)
	guarded(t, conn, "FLUSHDB", "prod")
}

func TestHiddenMarksMakeEveryConnectionProduction(t *testing.T) {
	server := apptest.Redis(t)
	for content, file := range map[string]string{`{"version":1,"conn`: "settings.json.damaged-1", `{"version":99}`: "settings.json"} {
		home := apptest.NewHome(t)
		folder := filepath.Join(string(home), "config")
		providertest.Must(t, os.Mkdir(folder, 0o700))
		providertest.Must(t, os.WriteFile(filepath.Join(folder, "settings.json"), []byte(content), 0o600))
		for n := range 3 {
			bench := home.Workbench()
			guarded(t, open(t, bench, server.Address()), "FLUSHALL", server.Address())
			if notices := strings.Join(bench.Notices(), " "); !strings.Contains(notices, "counts as production") {
				t.Errorf("run %d tells %q", n, notices)
			}
			bench.Remember(func(s *settings.Settings) { s.AddRecent("x") }) // saving is not dealing with it
		}
		providertest.Must(t, os.Remove(filepath.Join(folder, file)))
		if open(t, home.Workbench(), server.Address()).Marks().Production {
			t.Errorf("still production without %s", file)
		}
	}
}

func TestNoServerTakesTheSamplesName(t *testing.T) {
	home := apptest.NewHome(t)
	folder := filepath.Join(string(home), "config")
	providertest.Must(t, os.Mkdir(folder, 0o700))
	stored := `{"version":1,"connections":[{"name":"sample","config":{"engine":"redis","host":"db"}}]}`
	providertest.Must(t, os.WriteFile(filepath.Join(folder, "settings.json"), []byte(stored), 0o600))
	bench := home.Workbench()
	sample, _ := bench.Resolve("sample")
	renamed, err := bench.Resolve("sample (saved)")
	if !sample.Sample || err != nil || renamed.Config.Host != "db" {
		t.Errorf("sample = %+v, renamed = %+v, %v", sample, renamed, err)
	}
	renamed.Name = "sample"
	if bench.Save(renamed, "") == nil {
		t.Error("a server was saved as the sample")
	}
}

func TestAHostMayComeWithItsPort(t *testing.T) {
	for typed, want := range map[[2]string]string{
		{"127.0.0.1:7101", ""}: "127.0.0.1 7101", {" db:7101 ", "7101"}: "db 7101", {"[::1]:7101", ""}: "::1 7101",
		{"::1", "7101"}: "::1 7101", {"", ""}: "localhost 0", {":7101", ""}: "localhost 7101",
		{"db:7101", "6379"}: "error", {"redis://db", ""}: "error", {"db:port", ""}: "error", {"a:1,b:2", ""}: "error",
	} {
		host, port, err := workbench.ParseHost(typed[0], typed[1])
		got := fmt.Sprint(host, " ", port)
		if err != nil {
			got = "error"
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", typed, got, want)
		}
	}
}

func TestATargetsPasswordIsNeverInItsError(t *testing.T) {
	bench := apptest.NewHome(t).Workbench()
	for _, target := range []string{
		"host=x password=hunter2", "Server=x;Pwd=hunter2;", "x:6379,password=hunter2", "password=hunter2 dbname=a.libredb",
		"user:hunter2@x", "redis:/:hunter2@x", "x:6379 -a hunter2", "redis-cli -h x --pass hunter2",
	} {
		resolved, err := bench.Resolve(target)
		if err == nil {
			_, err = bench.Open(t.Context(), resolved, workbench.OpenOptions{})
		}
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", target, err)
		}
	}
}

func TestTheMarkHoldsAtEveryAddressOfAServer(t *testing.T) {
	server, home := apptest.Redis(t), apptest.NewHome(t)
	bench := home.Workbench()
	save(t, bench, server.Address(), "earlier")
	save(t, bench, server.Address(), "prod", production)
	forwarded := bench.Location(redistest.StartProxy(t, server).Config())
	for _, target := range []string{"earlier", forwarded} {
		guarded(t, open(t, home.Workbench(), target), "FLUSHALL", "prod")
	}
	for _, buffer := range []string{"SWAPDB 0 1", `EVAL "return redis.call('FLUSHALL')" 0`} {
		guarded(t, open(t, bench, "prod"), buffer, "prod")
	}
	if other := open(t, bench, apptest.Redis(t).Address()); other.Marks().Production || server.Run("DBSIZE").Int() != 3 {
		t.Error("another server was taken for the marked one, or that was wiped")
	}
}
