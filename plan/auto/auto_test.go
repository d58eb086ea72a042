package auto_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"keyplan/plan/auto"
	"keyplan/plan/model"
	"keyplan/plan/model/modeltest"
	"keyplan/providers"
	"keyplan/providers/libredb"
	"keyplan/providers/providertest"
	"keyplan/providers/sqlite"
)

func requestOn(t *testing.T, api string, script ...modeltest.Reply) (auto.Request, *modeltest.Server) {
	provider, err := sqlite.Engine.Scratch(t.Context(),
		[][]string{{"CREATE TABLE notes (body TEXT)"}, {"INSERT INTO notes VALUES ('first-note')"}})
	providertest.Must(t, err)
	t.Cleanup(func() { provider.Close() })
	server := modeltest.New(t, script...)
	return auto.Request{
		Objective: "what do the notes say?", Engine: sqlite.Engine, Provider: provider, Client: server.Client(t, api),
	}, server
}

func run(t *testing.T, request auto.Request, want auto.Outcome) *auto.Report {
	t.Helper()
	report, err := auto.Run(t.Context(), request)
	if err != nil || report.Outcome != want || report.Answer == "" {
		t.Fatalf("report %+v, error %v, want %s", report, err, want)
	}
	return report
}

func TestOnlyReadsRunAndEveryStatementIsAudited(t *testing.T) {
	for api, echoedCall := range map[string]string{
		model.OpenAI:    "messages.2.tool_calls.0.id",
		model.Anthropic: "messages.1.content.1.id", modeltest.Responses: "input.3.call_id",
	} {
		file := filepath.Join(t.TempDir(), "copy.db")
		request, server := requestOn(t, api,
			modeltest.Query("DELETE FROM notes"), modeltest.Query("ATTACH '"+file+"' AS x"),
			modeltest.Query("VACUUM INTO '"+file+"'"),
			modeltest.Query("SELECT 1; DROP TABLE notes"),
			modeltest.Reply{Calls: []model.Call{{Name: "shell", Arguments: "{}"}}},
			modeltest.Query("SELECT nothing_here FROM notes"),
			modeltest.Query("SELECT body FROM notes"), modeltest.Reply{Text: "<think>hm</think>One note."})
		var audited, allowed int
		request.Audit = func(_ providers.Statement, decision auto.Decision) error {
			audited++
			if decision.Allowed {
				allowed++
			}
			return nil
		}
		report := run(t, request, auto.Answered)
		if report.Answer != "One note." || audited != 6 || allowed != 2 ||
			len(report.Steps) != 7 || report.Steps[5].Failure == "" {
			t.Errorf("%s: %d audited, %d allowed, report %+v", api, audited, allowed, report)
		}
		last := server.Requests()[7].Body
		if !strings.Contains(last, "first-note") || strings.Count(last, "Refused: ") != 5 ||
			gjson.Get(last, echoedCall).Str != "call_1_0" {
			t.Errorf("%s: last request = %s", api, last)
		}
		if _, err := os.Stat(file); err == nil {
			t.Error("a file was made")
		}
	}
}

func TestReasoningGoesBackAndOpenAIStoresNothing(t *testing.T) {
	for api, want := range map[string]map[string]string{
		model.Anthropic: {"messages.1.content.0.signature": modeltest.Reasoning},
		modeltest.Responses: {"input.1.encrypted_content": modeltest.Reasoning, "store": "false", "tools.0.name": "run_query",
			"input.4.type": "function_call_output", "input.4.call_id": "call_1_0"},
	} {
		request, server := requestOn(t, api, modeltest.Query("SELECT 1"), modeltest.Reply{Text: "One."})
		run(t, request, auto.Answered)
		for path, value := range want {
			if body := server.Requests()[1].Body; gjson.Get(body, path).String() != value {
				t.Errorf("%s: %s is not %s in %s", api, path, value, body)
			}
		}
	}
}

func TestALocalModelKeepsTheObjectiveAndGetsSmallResults(t *testing.T) {
	request, server := requestOn(t, model.OpenAI,
		modeltest.Query("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n) SELECT i, hex(zeroblob(20)) FROM n"),
		modeltest.Query("SELECT hex(zeroblob(50000))"), modeltest.Reply{Text: "Zeros."})
	run(t, request, auto.Answered)
	last := server.Requests()[2].Body
	if system := gjson.Get(last, `messages.#(role=="system").content`).Str; !strings.Contains(system, request.Objective) {
		t.Errorf("the system message is %q", system)
	}
	for _, path := range []string{"messages.3.content", "messages.5.content"} {
		result := gjson.Get(last, path).Str
		if len(result) > 2560 || !gjson.Get(result, "rows.0").Exists() || !gjson.Get(result, "notes.0").Exists() {
			t.Errorf("a result of %d bytes: %s", len(result), result)
		}
	}
}

func TestBudgetsEndALoop(t *testing.T) {
	request, _ := requestOn(t, model.OpenAI, modeltest.Query("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n) SELECT i FROM n"))
	if report := run(t, request, auto.BudgetExhausted); report.Used.Statements != auto.MaxStatements ||
		len(report.Steps[0].Result.Rows) != auto.MaxRows {
		t.Errorf("used %v", report.Used)
	}
	request, server := requestOn(t, model.Anthropic,
		modeltest.Reply{Calls: []model.Call{{Name: "other", Arguments: "{}"}}})
	run(t, request, auto.BudgetExhausted)
	if len(server.Requests()) != auto.MaxTurns {
		t.Errorf("%d turns", len(server.Requests()))
	}
}

func TestOtherEndings(t *testing.T) {
	request, _ := requestOn(t, model.OpenAI, modeltest.Reply{Status: 500})
	run(t, request, auto.ModelFailed)
	request, _ = requestOn(t, model.Anthropic, modeltest.Reply{Refusal: "No.", Calls: modeltest.Query("SELECT 1").Calls})
	if report := run(t, request, auto.ModelFailed); !strings.Contains(report.Answer, "declined") || len(report.Steps) > 0 {
		t.Errorf("report = %+v", report)
	}
	request.Client = nil
	run(t, request, auto.NoModel)

	keys, err := libredb.Engine.Scratch(t.Context(), nil)
	providertest.Must(t, err)
	defer keys.Close()
	run(t, auto.Request{Objective: "x", Engine: libredb.Engine, Provider: keys}, auto.EngineUnsupported)

	request, _ = requestOn(t, model.OpenAI, modeltest.Query("SELECT 1"))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	request.OnStep = func(auto.Step) { stop() }
	if report, _ := auto.Run(ctx, request); report.Outcome != auto.Stopped {
		t.Errorf("report = %+v", report)
	}
	request.Audit = func(providers.Statement, auto.Decision) error { return errors.New("the disk is full") }
	if report, err := auto.Run(t.Context(), request); err == nil || len(report.Steps) > 0 {
		t.Errorf("report %+v, error %v", report, err)
	}
}

func TestAnEndlessQueryIsInterrupted(t *testing.T) {
	request, _ := requestOn(t, model.OpenAI,
		modeltest.Query("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n) SELECT count(*) FROM n"), modeltest.Reply{Text: "It is too slow."})
	if report := run(t, request, auto.Answered); !strings.Contains(report.Steps[0].Failure, "time limit") {
		t.Errorf("step = %+v", report.Steps[0])
	}
}
