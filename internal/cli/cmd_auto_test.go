package cli

import (
	"testing"

	"keyplan/internal/apptest"
	"keyplan/plan/model/modeltest"
)

func TestTablesHaveProfilesAndAuto(t *testing.T) {
	s, path := newShell(t), apptest.SQLite(t)
	s.expect(0, words("inventory", path), "derived", "false", "entity", `"Table"`, `actions.#(=="profile-table")`, `"profile-table"`, "groups.0.columns.0.primary", "true")
	s.expect(0, words("profile", path, "users"), "tables.0.rows.2.2", "1")
	s.expect(1, words("auto", path, "how many users?"), "outcome", `"no-model"`)
	useModel(t, modeltest.Query("DELETE FROM users"), modeltest.Query("SELECT count(*) FROM users"), modeltest.Reply{Text: "Three."})
	s.expect(0, words("auto", path, "how many users?"), "outcome", `"answered"`, "answer", `"Three."`, "queries.#.allowed", "[false,true]")
	s.expect(0, words("history", "agent-statement"), "events.#.outcome", `["refused","allowed"]`)
	s.expect(0, words("run", path, "-- the ages\nSELECT age FROM users ORDER BY id"), "rows", "[[31],[null],[27]]")
}
