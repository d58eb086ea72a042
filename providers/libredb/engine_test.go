package libredb

import (
	"os"
	"path/filepath"
	"testing"

	"keyplan/providers"
	"keyplan/providers/providertest"
)

func TestConformance(t *testing.T) {
	providertest.Run(t, providertest.Subject{Engine: Engine, Config: func(t *testing.T) providers.Config {
		path := filepath.Join(t.TempDir(), "notes.libredb")
		providertest.Must(t, Engine.File.Create(path))
		return providers.Config{Engine: Engine.ID, Path: path}
	}})
}

func TestScratchIsDestroyedOnClose(t *testing.T) {
	p, err := Engine.Scratch(t.Context(), [][]string{{"a:1", "one"}})
	providertest.Must(t, err)
	if rows := providertest.Rows(t, p, "get a:1"); len(rows) != 1 || rows[0][1] != "one" {
		t.Errorf("rows = %q", rows)
	}
	providertest.Must(t, p.Close())
	if _, err := os.Stat(filepath.Dir(p.Status().Address)); !os.IsNotExist(err) {
		t.Errorf("the folder is still there: %v", err)
	}
	if _, err := Engine.Scratch(t.Context(), [][]string{{"lonely"}}); providers.CodeOf(err) != providers.CodeInvalid {
		t.Errorf("a row without a value: %v", err)
	}
}
