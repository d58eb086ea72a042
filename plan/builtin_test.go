package plan_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"keyplan/plan"
	"keyplan/plan/eval"
	"keyplan/providers"
	"keyplan/providers/libredb"
	"keyplan/providers/postgres"
	"keyplan/providers/postgres/pgtest"
	"keyplan/providers/providertest"
	"keyplan/providers/redis"
	"keyplan/providers/sqlite"
	"keyplan/providers/tokenizer"
)

var engines = []*providers.Engine{libredb.Engine, redis.Engine, sqlite.Engine, postgres.Engine}

type labelled struct {
	Engine, Objective string
	Right             []string
}

// dataSet is a file of testdata, named NAME.ENGINE.txt.
type dataSet struct {
	engine *providers.Engine
	setup  [][]string
	cases  []labelled
}

func dataSets() []string {
	paths, _ := filepath.Glob("testdata/*.txt")
	return paths
}

func readDataSet(t *testing.T, path string) dataSet {
	text, err := os.ReadFile(path)
	providertest.Must(t, err)
	id := strings.Split(filepath.Base(path), ".")[1]
	set := dataSet{engine: engines[slices.IndexFunc(engines, func(e *providers.Engine) bool { return e.ID == id })]}
	if set.engine == postgres.Engine {
		engine := *set.engine
		engine.Scratch, set.engine = postgresScratch(t), &engine
	}
	for line := range strings.Lines(string(text)) {
		if row, ok := strings.CutPrefix(line, "+ "); ok {
			set.setup = append(set.setup, tokenizer.SplitCommands(row)[0].Args())
		} else if objective, right, ok := strings.Cut(line, " =>"); ok {
			rights := []string{}
			right = strings.TrimSpace(right)
			if right != "" {
				rights = strings.Split(right, " || ")
			}
			set.cases = append(set.cases, labelled{id, objective, rights})
		}
	}
	return set
}

func TestBuiltinOnRealEngines(t *testing.T) {
	for _, path := range dataSets() {
		t.Run(filepath.Base(path), func(t *testing.T) {
			set := readDataSet(t, path)
			file, err := json.Marshal(map[string]any{set.engine.ID + "_setup": set.setup, "cases": set.cases})
			providertest.Must(t, err)
			summary, err := eval.Run(t.Context(), bytes.NewReader(file),
				[]*providers.Engine{set.engine}, plan.Builtin(), func(c eval.CaseResult) {
					if c.Verdict != eval.Right {
						t.Errorf("%s: %s -> %s%s", c.Verdict, c.Objective, c.Statement, c.Question)
					}
				})
			providertest.Must(t, err)
			t.Log(summary)
		})
	}
}

// postgresScratch makes each scratch database on one server of the test's own.
func postgresScratch(t *testing.T) func(context.Context, [][]string) (providers.Provider, error) {
	server := pgtest.Start(t)
	return func(ctx context.Context, setup [][]string) (providers.Provider, error) {
		return postgres.Engine.Open(ctx, server.Database(t, slices.Concat(setup...)...))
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
