package cli

import (
	"testing"

	"keyplan/internal/apptest"
)

func TestKeyQueriesAreStatementsLikeAnyOther(t *testing.T) {
	const older = "DELETE FROM keys('users:*') WHERE age > 30"
	for _, target := range []string{apptest.Shop(t), apptest.Redis(t).Address()} {
		s := newShell(t)
		s.expect(0, words("run", target, "SELECT name, age + 1 FROM keys('users:*')\r\nORDER BY age DESC LIMIT 2;", "--read-only"),
			"columns", `["name","age + 1"]`, "rows", `[["Oluf",45],["Mina",32]]`, "complete", "true")
		s.expect(0, words("check", target, "SELECT key FROM keys('users:*') WHERE agee > 1"), "read_only", "true", "findings.0.code", `"unknown-name"`)
		s.expect(0, words("check", target, "SELECT * FROM users"), "findings.0.code", `"unknown-command"`, "findings.0.fix", `"SELECT * FROM keys('users:*')"`)
		s.expect(1, words("run", target, "SELECT FROM keys('users:*')"), "error.code", `"PARSE_ERROR"`)
		s.expect(0, words("check", target, older), "asks", "true", "affects.keys", "2")
		s.expect(3, words("run", target, older), "error.code", `"CONFIRMATION_REQUIRED"`)
		s.expect(1, words("run", target, older, "--yes", "--read-only"), "error.code", `"READ_ONLY"`)
		s.expect(0, words("run", target, older, "--yes"), "notes", `["Deleted 2 keys."]`)
		s.expect(0, words("run", target, "SELECT count(*) FROM keys('users:*')"), "rows", "[[1]]")
	}
	newShell(t).expect(0, words("run", "sample", "SELECT count(*) FROM keys('orders:*') o JOIN keys('users:*') u ON u.key = 'users:' || o.user"), "rows", "[[240]]")
}
