// Package apptest sets up workbenches and real databases for the tests of the
// workbench and its two faces.
package apptest

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/zalando/go-keyring"

	"keyplan/assets"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/libredb"
	"keyplan/providers/providertest"
	"keyplan/providers/rdb"
	"keyplan/providers/redis"
	"keyplan/providers/redis/redistest"
	"keyplan/providers/sqlite"
)

// Home is a user's folders, on a machine with no keyring and no model.
type Home string

// NewHome returns empty folders.
func NewHome(t testing.TB) Home {
	keyring.MockInitWithError(errors.New("no keyring"))
	for _, name := range []string{"KEYPLAN_MODEL", "KEYPLAN_MODEL_API", "KEYPLAN_MODEL_URL", "KEYPLAN_MODEL_KEY",
		"KEYPLAN_PASSWORD", "KEYPLAN_UNDO_KEY"} {
		t.Setenv(name, "")
	}
	return Home(t.TempDir())
}

// Workbench starts the program's workbench anew.
func (h Home) Workbench() *workbench.Workbench {
	return workbench.New(workbench.Options{
		Engines:   []*providers.Engine{libredb.Engine, redis.Engine, rdb.Engine, sqlite.Engine},
		Sample:    workbench.Sample{FileName: assets.SampleName, Content: assets.Sample},
		ConfigDir: filepath.Join(string(h), "config"), StateDir: filepath.Join(string(h), "state"),
	})
}

// Stored returns all that the program has written under the home.
func (h Home) Stored(t testing.TB) (text string) {
	providertest.Must(t, filepath.WalkDir(string(h), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text += Read(t, path)
		}
		return err
	}))
	return text
}

// Read returns the content of a file.
func Read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	providertest.Must(t, err)
	return string(data)
}

// File writes a new file and returns its path.
func File(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	providertest.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// Shop returns a .libredb file with users:1 to users:3, two articles and four config keys.
func Shop(t testing.TB) string { return File(t, "shop.libredb", shop) }

//go:embed testdata/shop.libredb
var shop string

// Redis returns a server with the hashes users:1 to users:3, and the given commands run.
func Redis(t testing.TB, commands ...string) *redistest.Server {
	server := redistest.Start(t)
	server.Run(append([]string{"HSET users:1 name Mina age 31", "HSET users:2 name Oluf age 44", "HSET users:3 name Tariq age 27"}, commands...)...)
	return server
}

// Snapshot has a server save its keys, and returns the path of a copy of that file.
func Snapshot(t testing.TB, server *redistest.Server) string {
	server.Do("SAVE")
	return File(t, "dump.rdb", Read(t, filepath.Join(server.Do("CONFIG", "GET", "dir").At(1).Text, "dump.rdb")))
}

// SQLite returns a file with a table users of three rows.
func SQLite(t testing.TB) string {
	path := File(t, "shop.db", "")
	Elsewhere(t, sqlite.Engine, path,
		"CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT NOT NULL, age INTEGER)",
		"INSERT INTO users VALUES (1, 'Mina', 31), (2, 'Oluf', NULL), (3, 'Tariq', 27)")
	return path
}

// Elsewhere runs statements on a file, past any workbench.
func Elsewhere(t testing.TB, engine *providers.Engine, path string, statements ...string) (rows [][]string) {
	provider, err := engine.Open(t.Context(), providers.Config{Path: path})
	providertest.Must(t, err)
	defer provider.Close()
	for _, statement := range statements {
		rows = providertest.Rows(t, provider, statement)
	}
	return rows
}
