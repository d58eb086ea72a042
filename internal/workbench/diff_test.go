package workbench_test

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"keyplan/internal/apptest"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/redistest"
)

func TestCompareLooksAgainAtALiveServer(t *testing.T) {
	server, bench := apptest.Redis(t), apptest.NewHome(t).Workbench()
	night := open(t, bench, apptest.Snapshot(t, server)).Source()
	server.Run("HSET users:1 age 99", "HSET users:2 age 99", "SET passing 1")
	var once sync.Once
	diff, err := workbench.Compare(t.Context(), night, open(t, bench, server.Address()).Source(), providers.Selection{}, func(seen, _ int64) {
		if seen == 3+4 { // Both sides have been read once.
			once.Do(func() { server.Run("HSET users:1 age 31", "DEL passing") })
		}
	})
	providertest.Must(t, err)
	if diff.Same != 2 || len(diff.Rows) != 1 || diff.Rows[0].Name != "users:2" {
		t.Errorf("%s %+v", diff.Summary(), diff.Rows)
	}
}

func TestCompareSeesContentAndNotEncodings(t *testing.T) {
	both := []string{"SADD set 3 1 2", "ZADD scores 0.1 a 1e3 b", "HSET hash a 1 b 2", "RPUSH list 1 two", "XADD stream 1-1 n 1", "XGROUP CREATE stream g 0"}
	a, b := redistest.Start(t), redistest.Start(t, "--hash-max-ziplist-entries", "0", "--zset-max-ziplist-entries", "0", "--set-max-intset-entries", "0")
	a.Run(append(both, "SET kind 1", `SET php 'a:2:{s:4:"name";s:4:"Mina";s:3:"age";i:31;}'`, `SET spaced '{"a":1}'`)...)
	b.Run(append(both, "SADD kind 1", `SET php 'a:2:{s:4:"name";s:4:"Mina";s:3:"age";i:32;}'`, `SET spaced '{"a": 1}'`, "XREADGROUP GROUP g ann STREAMS stream >")...)
	bench := apptest.NewHome(t).Workbench()
	diff, err := workbench.Compare(t.Context(), open(t, bench, apptest.Snapshot(t, a)).Source(), open(t, bench, b.Address()).Source(), providers.Selection{}, nil)
	providertest.Must(t, err)
	keys, err := diff.Explain(t.Context(), diff.Rows)
	providertest.Must(t, err)
	var got []string
	for i, key := range keys {
		for _, field := range key.Fields {
			was, is := field.Contrast()
			got = append(got, fmt.Sprintf("%s %s: %s | %s", diff.Rows[i].Name, field.Field, was, is))
		}
	}
	const want = `kind (type): string | set
php age: 31 | 32
spaced (value): {"a":1} | {"a": 1}
stream (group g): delivered up to 0-0 | delivered up to 1-1
stream (group g, consumer ann): (absent) | exists
stream (group g, pending 1-1): (absent) | ann, deliveries: 1`
	if diff.Same != 4 || strings.Join(got, "\n") != want {
		t.Errorf("%s\n%s", diff.Summary(), strings.Join(got, "\n"))
	}
}

func TestCompareManyKeysAndTheExpiriesOfFields(t *testing.T) {
	export := func(keys int, expiries ...int) *workbench.Source {
		text := `{"format":"keyplan-export","version":1,"engine":"redis"}` + "\n"
		for i, expiry := range expiries {
			text += fmt.Sprintf(`{"key":"h%d","type":"hash","items":[["f","v",%d],["g","v"]]}`+"\n", i, expiry)
		}
		for i := range keys {
			text += fmt.Sprintf(`{"key":"k:%d","type":"string","value":"v"}`+"\n", i)
		}
		text += fmt.Sprintf(`{"end":true,"keys":%d,"records":%[1]d}`, keys+len(expiries))
		source, err := apptest.NewHome(t).Workbench().OpenExport(apptest.File(t, "keys.jsonl", text))
		providertest.Must(t, err)
		t.Cleanup(source.Close)
		return source
	}
	diff, err := workbench.Compare(t.Context(), export(3000, 90_000, 90_000), export(2500, 92_000, 99_000), providers.Selection{}, nil)
	providertest.Must(t, err)
	if diff.Same != 2501 || diff.OnlyA != 500 || diff.Different != 1 || diff.Rows[0].Name != "h1" {
		t.Errorf("%s %+v", diff.Summary(), diff.Rows[0])
	}
}

func TestCopyWritesOnlyWhatTheGateCounted(t *testing.T) {
	from, to, bench := apptest.Redis(t), redistest.Start(t), apptest.NewHome(t).Workbench()
	request := workbench.CopyRequest{}
	request.Ask = func(_ context.Context, question *workbench.Question) (workbench.Answer, error) {
		if !strings.Contains(question.What, "3 keys") {
			t.Errorf("the gate says %q", question.What)
		}
		from.Run("SET arrived 1", "DEL users:3")
		to.Run("SET users:1 theirs")
		return workbench.Answer{Yes: true}, nil
	}
	result, err := open(t, bench, from.Address()).Source().CopyTo(t.Context(), open(t, bench, to.Address(), production).Source(), request)
	providertest.Must(t, err)
	if result.Done != 1 || result.Skipped != 1 || to.Do("DBSIZE").Int() != 2 || to.Do("GET", "users:1").Text != "theirs" {
		t.Errorf("result = %+v", result)
	}
}

// The test's server takes a snapshot of every version, as far as it has the types and abilities.
func TestCopyIsExactBetweenVersions(t *testing.T) {
	paths, _ := filepath.Glob("../../providers/rdb/testdata/*.rdb")
	server, bench := redistest.Start(t), apptest.NewHome(t).Workbench()
	live, patterns := open(t, bench, server.Address()).Source(), []string{"[hilsz]*:*"}
	if len(server.Do("COMMAND", "INFO", "HPEXPIREAT").At(0).Items) > 0 {
		patterns = append(patterns, "fields:*")
	}
	var copied int64
	for _, path := range paths {
		server.Do("FLUSHALL")
		for _, pattern := range patterns {
			night, request := open(t, bench, path).Source(), workbench.CopyRequest{Selection: providers.Selection{Pattern: pattern}}
			request.Ask = agreeing().ask
			result, err := night.CopyTo(t.Context(), live, request)
			providertest.Must(t, err)
			diff, err := workbench.Compare(t.Context(), night, live, request.Selection, nil)
			providertest.Must(t, err)
			if copied += result.Done; diff.Total() > 0 || diff.Same != result.Done {
				t.Errorf("%s: copied %d. %s %+v", path, result.Done, diff.Summary(), diff.Rows)
			}
		}
	}
	if copied < 100 {
		t.Errorf("only %d keys were copied", copied)
	}
}
