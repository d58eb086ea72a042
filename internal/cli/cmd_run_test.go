package cli

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"keyplan/internal/apptest"
)

func TestStandardInputAsEditorsSaveIt(t *testing.T) {
	s := newShell(t)
	for _, s.stdin = range []string{"get config:theme", "\ufeff# note\r\n\r\nGET config:theme\r\n\r\nget other\r\n", "\xff\xfe" + strings.Join(strings.Split("get config:theme\r\n", ""), "\x00") + "\x00"} {
		s.expect(0, words("run", "sample", "-"), "rows", `[["config:theme","dark"]]`)
	}
}

func TestPagesAndBatches(t *testing.T) {
	s, path := newShell(t), filepath.Join(t.TempDir(), "new.libredb")
	s.run(0, "new", path)
	for i := range 1200 {
		s.stdin += fmt.Sprintf("put k:%d v\n", i)
	}
	s.expect(0, words("run", path, "-", "--batch", "--yes"), "rows.#", "1200")
	s.expect(0, words("run", path, "prefix k:"), "rows.#", "1000", "complete", "false")
	s.expect(0, words("run", path, "prefix k:", "--all"), "rows.#", "1200", "complete", "true")
}

func TestEveryFormKeepsTheNotes(t *testing.T) {
	s := newShell(t)
	_, want := s.run(0, "run", "sample", "range b a")
	for _, flags := range [][]string{{"--csv"}, {"--csv", "--all"}, {"--all"}} {
		if _, got := s.run(0, append(words("run", "sample", "range b a"), flags...)...); got != want || len(want) < 20 {
			t.Errorf("%s: %q, want %q", flags, got, want)
		}
	}
}

func TestATransactionLeftOpenIsAFailure(t *testing.T) {
	s := newShell(t)
	for target, parts := range map[string][2]string{
		apptest.SQLite(t):          {"BEGIN;\nDELETE FROM users;\n", "COMMIT;"},
		apptest.Redis(t).Address(): {"MULTI\nDEL users:1\n", "EXEC"},
	} {
		s.expect(1, words("run", target, parts[0], "--batch", "--yes"), "error.code", `"FAILED"`, "rows.#", "2")
		s.expect(0, words("run", target, parts[0]+parts[1], "--batch", "--yes"), "error", "")
	}
}
