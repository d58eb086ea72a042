package eval_test

import (
	"os"
	"strings"
	"testing"

	"keyplan/plan"
	"keyplan/plan/eval"
	"keyplan/plan/model"
	"keyplan/plan/model/modeltest"
	"keyplan/providers"
	"keyplan/providers/libredb"
	"keyplan/providers/providertest"
	"keyplan/providers/redis"
)

var engines = []*providers.Engine{libredb.Engine, redis.Engine}

func TestBuiltinIsNeverWrong(t *testing.T) {
	for name, right := range map[string]int{
		"objectives.json": 40, "veterinary.json": 70, "freight.json": 69, "radio.json": 70, "hotel.json": 70,
		"factory.json": 70, "school.json": 68, "game.json.gz": 45, "orders.json.gz": 25, "shop.json.gz": 45,
		"horizon.json.gz": 30, "ridehail.json.gz": 32, "helpdesk.json.gz": 30,
		"asynq.json.gz": 29, "boxoffice.json.gz": 29, "hangfire.json.gz": 29, "gitlab.json.gz": 30,
	} {
		file, err := os.Open("testdata/" + name)
		providertest.Must(t, err)
		defer file.Close()
		summary, err := eval.Run(t.Context(), file, engines, plan.Builtin(), func(c eval.CaseResult) {
			if c.Verdict != eval.Right && c.Verdict != eval.Declined {
				t.Errorf("%s: %s -> %s", c.Verdict, c.Objective, c.Statement)
			}
		})
		if err != nil || summary.Right < right {
			t.Errorf("%s: summary %v, error %v", name, summary, err)
		}
	}
}

func TestVerdictsComeFromExecution(t *testing.T) {
	const file = "\ufeff" + `{"redis_setup": [["SET", "a:1", "x"], ["SET", "a:2", "y"]],
		"cases": [{"engine": "Redis", "objective": "drop the first", "right": ["DEL a:1"]}]}`
	for statement, want := range map[string]eval.Verdict{
		"UNLINK a:1": eval.Right, "DEL a:2": eval.Wrong, "DEL a:*": eval.Flagged, "NO STATEMENT: Which?": eval.Declined,
	} {
		client := modeltest.New(t, modeltest.Statement("redis", statement, "")).Client(t, model.OpenAI)
		var got eval.Verdict
		if _, err := eval.Run(t.Context(), strings.NewReader(file), engines, plan.WithModel(client),
			func(c eval.CaseResult) { got = c.Verdict }); err != nil || got != want {
			t.Errorf("%s: %s, %v; want %s", statement, got, err, want)
		}
	}
}

func TestAnswersAndChangesAreJudgedByTheirEffect(t *testing.T) {
	const file = `{"engine": "redis", "setup": [["HSET", "a:1", "n", "1"], ["HSET", "a:2", "n", "5"]], "cases": [
		{"objective": "a", "class": "many", "answer": {"keys": ["a:2"]}},
		{"objective": "a", "class": "many", "answer": {"value": 6}},
		{"objective": "a", "class": "bulk", "changes": {"keys": ["a:2"], "how": "expire:60"}}]}`
	for statement, want := range map[string]int{
		"SELECT key FROM keys('a:*') WHERE n > 1": 1, "SELECT sum(n) FROM keys('a:*')": 2,
		"UPDATE keys('a:*') SET ttl = 60 WHERE n > 1": 3, "UPDATE keys('a:*') SET ttl = 60": 0,
	} {
		reply := modeltest.Statement("redis", statement, "")
		client, n := modeltest.New(t, reply, reply, reply).Client(t, model.OpenAI), 0
		_, err := eval.Run(t.Context(), strings.NewReader(file), engines, plan.WithModel(client), func(c eval.CaseResult) {
			if n++; (c.Verdict == eval.Right) != (n == want) {
				t.Errorf("%s: case %d is %s", statement, n, c.Verdict)
			}
		})
		providertest.Must(t, err)
	}
}

func TestDatesAreCountedFromTheFilesDay(t *testing.T) {
	const file = `{"engine": "redis", "today": "2020-03-02", "setup": [["MSET", "visits:2020-03-01", "5", "visits:2020-03-02", "8"]],
		"cases": [{"objective": "visits for yesterday", "right": ["GET visits:2020-03-01"]}]}`
	if summary, err := eval.Run(t.Context(), strings.NewReader(file), engines, plan.Builtin(), nil); err != nil || summary.Right != 1 {
		t.Errorf("summary %v, error %v", summary, err)
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	for _, file := range []string{"", "[]", `{"cases": []}`, `{"cases": [{"engine": "x"}]}`,
		`{"today": "soon", "setup": [], "cases": [{"engine": "redis", "objective": "a", "right": []}]}`, `{"redis_setup": [], "cases": [{"engine": "redis", "objective": "a"}]}`} {
		if _, err := eval.Run(t.Context(), strings.NewReader(file), engines,
			plan.Builtin(), nil); providers.CodeOf(err) != providers.CodeInvalid {
			t.Errorf("%q: error %v", file, err)
		}
	}
}
