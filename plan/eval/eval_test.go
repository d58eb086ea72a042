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
		"objectives": 40, "veterinary": 69, "freight": 69, "radio": 70, "hotel": 68, "factory": 64, "school": 64,
	} {
		file, err := os.Open("testdata/" + name + ".json")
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

func TestBadFilesAreRefused(t *testing.T) {
	for _, file := range []string{"", "[]", `{"cases": []}`, `{"cases": [{"engine": "x"}]}`, `{"redis_setup": [], "cases": [{"engine": "redis", "objective": "a"}]}`} {
		if _, err := eval.Run(t.Context(), strings.NewReader(file), engines,
			plan.Builtin(), nil); providers.CodeOf(err) != providers.CodeInvalid {
			t.Errorf("%q: error %v", file, err)
		}
	}
}
