package cli

import (
	"testing"

	"keyplan/internal/apptest"
)

func TestArgumentsThatMisleadAreRefused(t *testing.T) {
	s, shop := newShell(t), apptest.Shop(t)
	s.run(0, "run", shop, "get config:theme")
	for _, args := range [][]string{{"history", "--clear", "other"}, {"export", shop, "-"}, {"run", shop, "delete a", "--backup", "-"}, {"save", shop, "sample"}} {
		s.expect(2, args, "error.code", `"USAGE"`)
	}
	s.expect(0, words("history", "theme", "GET"), "events.#", "1")
}

func TestFlagsMayComeAnywhere(t *testing.T) {
	s := newShell(t)
	s.expect(0, words("--yes", "run", "sample", "delete users:1"))
	s.expect(0, words("-y", "--prefix", "users:", "delete", "sample"), "deleted", "3")
	s.expect(0, words("--prefix", "run", "delete", "sample", "-y"), "deleted", "0")
	s.expect(0, words("delete", "sample", "--prefix", "-a b", "-y"), "deleted", "0")
	s.expect(0, words("--json", "versions", "sample", "config:theme"), "rows.#", "2")
	s.run(0, "history", "--", "--clear")
	s.expect(0, words("history", "delete users:1"), "events.#", "1")
}
