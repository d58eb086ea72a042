package cli

import (
	"path/filepath"
	"testing"

	"keyplan/internal/apptest"
)

func TestSalvageSavesWhatCanBeRead(t *testing.T) {
	s, whole, saved := newShell(t), apptest.Read(t, apptest.Shop(t)), filepath.Join(t.TempDir(), "saved.libredb")
	s.expect(0, words("salvage", apptest.File(t, "bad.libredb", whole[:300]+"?"+whole[301:]), saved))
	s.expect(0, words("run", saved, "prefix users:"), "rows.0.0", `"users:1"`)
}
