package cli

import (
	"testing"

	"keyplan/internal/apptest"
)

func TestRunDecodes(t *testing.T) {
	s, target := newShell(t), apptest.Redis(t, `SET cart 'a:1:{s:2:"id";i:9007199254740993;}'`, `SET cut 'a:1:{s:2:"id'`,
		`SET order "\x08\x07"`, `SET name "Zo\xeb"`).Address()
	s.expect(0, words("run", target, "GET cart", "--decode"), "rows", `[[{"id":9007199254740993}]]`)
	s.expect(0, words("run", target, "GET cart"), "rows", `[["a:1:{s:2:\"id\";i:9007199254740993;}"]]`)
	s.expect(0, words("run", target, "GET cut", "--decode"), "rows", `[["a:1:{s:2:\"id"]]`, "notes.#", "1")
	s.expect(0, words("run", target, "GET name", "--decode=latin1"), "rows", `[["Zoë"]]`)
	schema := "../../providers/decode/testdata/order.proto"
	s.expect(0, words("run", target, "GET order", "--proto", schema, "--message", "Order"), "rows.0.0.id", "7")
	const query = "SELECT id, 'hi', value FROM keys('order') WHERE state = 'NEW'"
	s.expect(0, words("run", target, query, "--proto", schema, "--message", "Order"),
		"rows.0.0", `"7"`, "rows.0.1", `"hi"`, "rows.0.2.id", "7")
	s.run(2, "run", target, "GET order", "--proto", schema)
	s.run(2, "run", target, "GET order", "--decode=yaml")
}
