package cli

import (
	"strings"
	"testing"

	"keyplan/internal/apptest"
	"keyplan/plan/model/modeltest"
)

func TestAModelDraftsAndMendsAndSeesNoValue(t *testing.T) {
	s := newShell(t)
	server := useModel(t, modeltest.Statement("libredb", "get users:*", "All."), modeltest.Statement("libredb", "prefix users:", "All users."), modeltest.Reply{Status: 401, Text: "bad key " + modeltest.Key})
	if prompt, _ := s.run(0, "plan", "sample", "all users", "--prompt"); !strings.Contains(prompt, "5 key prefix") || strings.Contains(prompt, "Mina") || len(server.Requests()) > 0 {
		t.Errorf("--prompt prints\n%s", prompt)
	}
	s.expect(0, words("plan", "sample", "all users"), "statement", `"prefix users:"`, "findings", "[]")
	if _, message := s.run(1, "plan", "sample", "all users"); strings.Contains(message, modeltest.Key) {
		t.Errorf("the key is in %q", message)
	}
	t.Setenv("KEYPLAN_MODEL_URL", "https://models.example.test/v1")
	s.expect(3, words("plan", "sample", "all users"), "error.code", `"CONFIRMATION_REQUIRED"`)
}

func TestADraftIsNeverPipedWithEscapesInIt(t *testing.T) {
	s := newShell(t)
	useModel(t, modeltest.Statement("sqlite", "UPDATE users SET name = 'a\tb' WHERE id = 1", "Sets it."))
	if out, remark := s.run(0, "plan", apptest.SQLite(t), "rename user 1"); out != "" || !strings.Contains(remark, "--json") {
		t.Errorf("prints %q and %q", out, remark)
	}
}
