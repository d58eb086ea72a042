package workbench_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"keyplan/internal/apptest"
	"keyplan/providers/providertest"
)

const insightFile = "../connfile/testdata/redisinsight.json"

func TestImportedPasswordsGoToTheKeyringAlone(t *testing.T) {
	home := apptest.NewHome(t)
	keyring.MockInit()
	result, err := home.Workbench().ImportConnections(t.Context(), insightFile)
	providertest.Must(t, err)
	bench := home.Workbench()
	target, err := bench.Resolve("Zürich cache")
	providertest.Must(t, err)
	if result.Added != 2 || target.Config.Secrets.Password != "insight-secret" || target.Config.Engine != "redis" {
		t.Errorf("imported %+v, and resolved %+v", result, target)
	}
	if stored := apptest.Read(t, filepath.Join(string(home), "config", "settings.json")); strings.Contains(stored, "-secret") {
		t.Errorf("the settings hold a password:\n%s", stored)
	}
	if typed, _ := bench.Resolve("127.0.0.1:26379"); typed.Saved {
		t.Error("a connection's name has taken the place of an address")
	}
	if again, err := bench.ImportConnections(t.Context(), insightFile); err != nil || again.Added != 0 || again.Known != 2 {
		t.Errorf("the second import gives %+v, %v", again, err)
	}

	key := target.Config.SSH.KeyFile
	if apptest.Read(t, key) != "ssh key text" {
		t.Error("the SSH key was not kept")
	}
	providertest.Must(t, bench.Settings.ForgetConnection("Zürich cache"))
	if _, err := os.Stat(key); err == nil {
		t.Error("the SSH key has outlasted its connection")
	}
}

func TestExportedConnectionsComeBackWithoutPasswords(t *testing.T) {
	bench, path := apptest.NewHome(t).Workbench(), filepath.Join(t.TempDir(), "connections.json")
	_, err := bench.ImportConnections(t.Context(), "../connfile/testdata/connections.yaml")
	providertest.Must(t, err)
	_, err = bench.ExportConnections(t.Context(), path, nil)
	providertest.Must(t, err)
	other := apptest.NewHome(t).Workbench()
	result, err := other.ImportConnections(t.Context(), path)
	providertest.Must(t, err)
	target, _ := other.Resolve("Zürich orders")
	if result.Added != 3 || target.Group != "Shop" || target.HasSecrets || strings.Contains(apptest.Read(t, path), "secret") {
		t.Errorf("imported %+v with %+v from\n%s", result, target, apptest.Read(t, path))
	}
}

func TestOneBadConnectionImportsNothing(t *testing.T) {
	bench := apptest.NewHome(t).Workbench()
	path := apptest.File(t, "export.json", `[{"host": "a", "port": 6379}, {"host": "b", "port": 70000}]`)
	_, err := bench.ImportConnections(t.Context(), path)
	if err == nil || !strings.Contains(err.Error(), "Connection 2 of the file: The port") || len(bench.Settings.Get().Connections) > 0 {
		t.Errorf("got %v, and %d connections", err, len(bench.Settings.Get().Connections))
	}
}

func TestImportNeverReplacesAConnection(t *testing.T) {
	bench := apptest.NewHome(t).Workbench()
	path := apptest.File(t, "export.json", `[{"name": "live", "host": "a"}, {"name": "live", "host": "b"}, {"name": "sample", "host": "c"}]`)
	_, err := bench.ImportConnections(t.Context(), path)
	providertest.Must(t, err)
	for name, host := range map[string]string{"live": "a", "live 2": "b", "sample (Redis)": "c"} {
		if profile, _ := bench.Settings.Get().Connection(name); profile.Config.Host != host {
			t.Errorf("%s leads to %q", name, profile.Config.Host)
		}
	}
}
