package workbench_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"keyplan/internal/apptest"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/providertest"
)

func TestSavingAsksBeforeItReplacesAFile(t *testing.T) {
	server := apptest.Redis(t)
	conn := open(t, apptest.NewHome(t).Workbench(), server.Address())
	export := func(path, prefix string, u *user) error {
		_, err := conn.Export(t.Context(), path, providers.Selection{Prefix: prefix}, workbench.BulkRequest{Ask: u.ask})
		return err
	}
	earlier := filepath.Join(t.TempDir(), "keys.jsonl")
	providertest.Must(t, export(earlier, "", &user{}))
	for _, c := range []struct {
		path, prefix string
		asks         bool
	}{
		{earlier, "users:1", false}, {apptest.File(t, "made-by-mktemp", ""), "", false},
		{earlier, "users:*", true}, {apptest.File(t, "notes.txt", "mine"), "", true},
	} {
		before, u := apptest.Read(t, c.path), &user{}
		err := export(c.path, c.prefix, u)
		if kept := apptest.Read(t, c.path) == before; kept != c.asks || (len(u.asked) == 1) != c.asks || (err != nil) != c.asks {
			t.Errorf("%+v: kept %v after %d questions, %v", c, kept, len(u.asked), err)
		}
		providertest.Must(t, export(c.path, c.prefix, agreeing()))
		if !strings.Contains(apptest.Read(t, c.path), "keyplan-export") {
			t.Errorf("%+v was not replaced on a yes", c)
		}
	}
}

func TestSavingNeverReplacesASnapshotOrLog(t *testing.T) {
	server := apptest.Redis(t, "SAVE")
	conn := open(t, apptest.NewHome(t).Workbench(), server.Address())
	snapshot := apptest.Read(t, filepath.Join(server.Run("CONFIG GET dir").At(1).Text, server.Run("CONFIG GET dbfilename").At(1).Text))
	for name, content := range map[string]string{
		"last-night": snapshot, "appendonly.aof.1.incr.aof": "", "log": "*2\r\n$6\r\nSELECT\r\n$1\r\n0\r\n",
		"manifest": "file appendonly.aof.1.base.rdb seq 1 type b\n", "shop.db-wal": "frames",
	} {
		path := apptest.File(t, name, content)
		paths := []string{path}
		if link := filepath.Join(t.TempDir(), "latest"); os.Symlink(path, link) == nil { // Windows may not allow one
			paths = append(paths, link)
		}
		for _, to := range paths {
			_, err := conn.Export(t.Context(), to, providers.Selection{}, workbench.BulkRequest{Ask: agreeing().ask})
			if providers.CodeOf(err) != providers.CodeInvalid || apptest.Read(t, path) != content {
				t.Errorf("%s as %s: %v", name, to, err)
			}
		}
	}
}
