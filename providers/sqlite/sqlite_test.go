package sqlite

import (
	"os"
	"path/filepath"
	"testing"

	"keyplan/providers"
	"keyplan/providers/providertest"
)

func newFile(t testing.TB, setup ...string) providers.Config {
	t.Helper()
	config := providers.Config{Path: filepath.Join(t.TempDir(), "a b?c#d%41.db")}
	providertest.Must(t, os.WriteFile(config.Path, nil, 0o600))
	raw, err := (&file{path: config.Path, scratchDir: "fast"}).dial("rw")
	providertest.Must(t, err)
	defer raw.Close()
	for _, statement := range setup {
		_, err := raw.Exec(statement, nil)
		providertest.Must(t, err)
	}
	return config
}

func TestConformance(t *testing.T) {
	providertest.Run(t, providertest.Subject{Engine: Engine, Config: func(t *testing.T) providers.Config {
		return newFile(t, "CREATE TABLE notes (id TEXT, body TEXT)")
	}})
}
