package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"keyplan/internal/apptest"
)

func TestBackupExportImportAndDelete(t *testing.T) {
	for target, remove := range map[string]string{apptest.Shop(t): "delete users:1", apptest.Redis(t).Address(): "DEL users:1"} {
		s, dir := newShell(t), t.TempDir()
		first, backup, again := filepath.Join(dir, "first.jsonl"), filepath.Join(dir, "backup.jsonl"), filepath.Join(dir, "again.jsonl")
		users := `groups.#(name=="users:*").count`
		s.run(0, "export", target, first, "--prefix", "users:")
		s.expect(0, words("run", target, remove, "--yes", "--backup", backup))
		s.expect(1, words("run", target, remove, "--yes", "--backup", backup))
		s.expect(0, words("import", target, backup), "imported", "1")
		s.expect(3, words("delete", target, "--prefix", "users:"))
		s.expect(0, words("delete", target, "--prefix", "users:*", "--production"), "deleted", "0", `notes.#(%"*without the star*")#|#`, "1")
		s.expect(0, words("delete", target, "--prefix", "users:", "--yes"), "deleted", "3")

		exported := apptest.Read(t, first)
		if _, message := s.run(1, "import", target, apptest.File(t, "cut.jsonl", exported[:len(exported)-40])); !strings.Contains(strings.ToLower(message), "line ") {
			t.Errorf("a truncated file gives %q", message)
		}
		s.expect(0, words("import", target, first), "imported", "3")
		s.expect(0, words("import", target, first), "imported", "0")
		s.expect(3, words("import", target, first, "--replace"))
		s.expect(0, words("inventory", target), users, "3")
		if s.run(0, "export", target, again, "--prefix", "users:"); len(apptest.Read(t, again)) != len(exported) {
			t.Errorf("exported again as\n%s", apptest.Read(t, again))
		}
	}
}
