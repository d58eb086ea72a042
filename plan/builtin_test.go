package plan_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"keyplan/plan"
	"keyplan/plan/eval"
	"keyplan/plan/internal/plantest"
	"keyplan/providers"
	"keyplan/providers/providertest"
)

func dataSets() []string {
	paths, _ := filepath.Glob("testdata/*.txt")
	return paths
}

func dataSet(t *testing.T, path string) (plantest.Set, *providers.Engine) {
	set, err := plantest.Read(path)
	providertest.Must(t, err)
	engines, stop := plantest.Engines()
	t.Cleanup(stop)
	return set, engines[slices.IndexFunc(engines, func(e *providers.Engine) bool { return e.ID == set.Engine })]
}

func TestBuiltinOnRealEngines(t *testing.T) {
	for _, path := range dataSets() {
		t.Run(filepath.Base(path), func(t *testing.T) {
			set, engine := dataSet(t, path)
			summary, err := eval.Run(t.Context(), bytes.NewReader(set.JSON()), []*providers.Engine{engine}, plan.Builtin(), func(c eval.CaseResult) {
				if c.Verdict != eval.Right {
					t.Errorf("%s: %s -> %s%s", c.Verdict, c.Objective, c.Statement, c.Question)
				}
			})
			providertest.Must(t, err)
			t.Log(summary)
		})
	}
}

func TestBuiltinSaysWhatToDoInstead(t *testing.T) {
	for objective, want := range map[string]string{
		"why is the session so large": "Monitor", "what uses the memory": "Monitor", "frobnicate user 1": `does not understand "frobnicate"`,
	} {
		if got := draft(t, plan.Builtin(), shop(t, objective)); got.Outcome != plan.NoStatement ||
			!strings.Contains(got.Question, want) {
			t.Errorf("%s: %+v", objective, got)
		}
	}
}
