package workbench_test

import (
	"context"
	"strings"
	"testing"

	"keyplan/internal/apptest"
	"keyplan/internal/workbench"
	"keyplan/plan/model"
	"keyplan/plan/model/modeltest"
	"keyplan/providers"
	"keyplan/providers/providertest"
)

func draft(t *testing.T, conn *workbench.Connection, objective string) *workbench.Plan {
	t.Helper()
	drafted, err := conn.Plan(t.Context(), workbench.PlanRequest{Objective: objective})
	providertest.Must(t, err)
	return drafted
}

func TestPlanLooksUpKeysBeyondAPartialReading(t *testing.T) {
	server := apptest.Redis(t, `EVAL "for i=1,40000 do redis.call('SET','fill:'..i,1) end" 0`, "RPUSH rare:one x")
	if drafted := draft(t, open(t, apptest.NewHome(t).Workbench(), server.Address()), "show rare:one"); drafted.Statement != "LRANGE rare:one 0 -1" || len(drafted.Review.Findings) > 0 {
		t.Errorf("drafted %+v", drafted.Draft)
	}
}

func TestPlanReusesAFreshWholeScan(t *testing.T) {
	server := apptest.Redis(t)
	conn := open(t, apptest.NewHome(t).Workbench(), server.Address())
	_, err := conn.ScanAll(t.Context(), providers.ScanOptions{})
	providertest.Must(t, err)
	server.Run("CONFIG RESETSTAT")
	if drafted := draft(t, conn, "list the users"); !drafted.Grounded || strings.Contains(server.Run("INFO commandstats").Text, "cmdstat_scan") {
		t.Errorf("the server was scanned again for %+v", drafted)
	}
}

func TestPlanReadsAsTheAgentUserAndIsUngroundedIfThatFails(t *testing.T) {
	server := apptest.Redis(t, "ACL SETUSER planner on >agent-pass ~* +@read +@connection")
	for password, grounded := range map[string]bool{"agent-pass": true, "wrong": false} {
		conn := open(t, apptest.NewHome(t).Workbench(), server.Address(), func(target *workbench.Target) {
			target.Config.AgentUser, target.Config.Secrets.AgentPassword = "planner", password
		})
		if drafted := draft(t, conn, "list the users"); drafted.Grounded != grounded || strings.HasPrefix(drafted.Grounding, "The database could not be read") == grounded {
			t.Errorf("with the password %s: %+v, %s", password, drafted.Draft, drafted.Grounding)
		}
	}
}

func TestAnEndpointElsewhereNeedsApprovalOnce(t *testing.T) {
	home := apptest.NewHome(t)
	providertest.Must(t, home.Workbench().SaveModel(model.Config{API: "openai", URL: "https://models.example.test/v1", Model: "large"}))
	var asked []workbench.Disclosure
	for _, answer := range []bool{false, true, false} {
		_, err := home.Workbench().Drafter(t.Context(), func(_ context.Context, disclosure workbench.Disclosure) (bool, error) {
			asked = append(asked, disclosure)
			return answer, nil
		}, func() (string, error) { return "the request", nil })
		if refused := providers.CodeOf(err) == workbench.CodeDeclined; refused != (len(asked) == 1) {
			t.Errorf("after %d questions: %v", len(asked), err)
		}
	}
	if len(asked) != 2 || asked[0].Request != "the request" {
		t.Errorf("asked %+v", asked)
	}
}

func TestAKeyGoesOnlyToItsOwnEndpoint(t *testing.T) {
	home := apptest.NewHome(t)
	bench, own, other := home.Workbench(), modeltest.New(t, modeltest.Reply{Text: "hello"}), modeltest.New(t, modeltest.Reply{Text: "hello"})
	_ = bench.SaveModel(own.Config("openai")) // there is no keyring, so the key stays in memory
	conn := open(t, bench, workbench.SampleTarget)
	draft(t, conn, "list the users")
	t.Setenv("KEYPLAN_MODEL_URL", other.Config("openai").URL)
	draft(t, conn, "list the users")
	sent := func(server *modeltest.Server) string { return server.Requests()[0].Header.Get("Authorization") }
	if !strings.Contains(sent(own), modeltest.Key) || strings.Contains(sent(other), modeltest.Key) || strings.Contains(home.Stored(t), modeltest.Key) {
		t.Errorf("its endpoint got %q, the other %q", sent(own), sent(other))
	}
}
