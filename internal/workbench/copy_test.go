package workbench_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"keyplan/internal/apptest"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/redistest"
)

func hasCommand(server *redistest.Server, name string) bool {
	return len(server.Do("COMMAND", "INFO", name).At(0).Items) > 0
}

// copyAndUndo copies keys to an empty server, lets check look at it, and takes the copy back.
func copyAndUndo(
	t *testing.T, from *workbench.Source, server *redistest.Server, pattern string, check func(*workbench.Source, workbench.CopyResult),
) {
	t.Helper()
	t.Setenv("KEYPLAN_UNDO_KEY", "any text")
	to := open(t, apptest.NewHome(t).Workbench(), server.Address()).Source()
	request := workbench.CopyRequest{Selection: providers.Selection{Pattern: pattern}}
	request.Ask = agreeing().ask
	result, err := from.CopyTo(t.Context(), to, request)
	providertest.Must(t, err)
	check(to, result)
	undone, err := to.Conn.Undo(t.Context(), workbench.UndoRequest{ID: result.Change, Ask: request.Ask})
	providertest.Must(t, err)
	if left := server.Do("DBSIZE").Int(); left != 0 {
		t.Errorf("undo left %d keys: %+v", left, undone)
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
	if result.Done != 1 || result.Skipped != 1 || to.Do("DBSIZE").Int() != 2 || to.Do("GET", "users:1").Text != "theirs" ||
		!strings.Contains(strings.Join(result.Notes, " "), "1 key has gone from") {
		t.Errorf("result = %+v", result)
	}
}

// The test's server takes a snapshot of every version, as far as it has the types and abilities.
func TestCopyIsExactBetweenVersions(t *testing.T) {
	paths, _ := filepath.Glob("../../providers/rdb/testdata/*.rdb")
	server, bench := redistest.Start(t), apptest.NewHome(t).Workbench()
	live, patterns := open(t, bench, server.Address()).Source(), []string{"[hilsz]*:*"}
	if hasCommand(server, "HPEXPIREAT") {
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

func TestCopyLeavesOutFieldsThatHaveExpired(t *testing.T) {
	const expired, lasting = `[["f","v",1000]]`, `[["g","v"],["h","v",1000]]`
	var lines []string
	for _, hash := range [][]string{{"all", expired}, {"parts", expired, expired}, {"first", expired, lasting},
		{"rest", lasting, expired}, {"some", lasting}, {"last", expired, expired}} {
		for i, items := range hash[1:] {
			lines = append(lines, fmt.Sprintf(`{"key":%q,"type":"hash","continues":%v,"items":%s}`, hash[0], i > 0, items))
		}
	}
	server := redistest.Start(t)
	copyAndUndo(t, exportOf(t, lines...), server, "", func(_ *workbench.Source, result workbench.CopyResult) {
		if result.Done != 3 || result.Expired != 3 {
			t.Errorf("result = %+v", result)
		}
		for _, name := range []string{"first", "rest", "some"} {
			if got := server.Do("HGETALL", name).Strings(); !slices.Equal(got, []string{"g", "v"}) {
				t.Errorf("%s = %q", name, got)
			}
		}
	})
}

func TestCopyKeepsTheExpiriesOfFields(t *testing.T) {
	from, to := redistest.Start(t), redistest.Start(t)
	if !hasCommand(from, "HPEXPIREAT") {
		t.Skip("fields do not expire on this server")
	}
	from.Run("HSET small 1 v 2 v", `EVAL "for i = 1, 30000 do redis.call('hset', 'large', i, 'a value that is not short') end" 0`,
		"HPEXPIREAT small 4102444800001 FIELDS 1 1", "HPEXPIREAT large 4102444800001 FIELDS 2 1 29999")
	for _, target := range []string{from.Address(), apptest.Snapshot(t, from)} {
		source := open(t, apptest.NewHome(t).Workbench(), target).Source()
		copyAndUndo(t, source, to, "", func(*workbench.Source, workbench.CopyResult) {
			for _, line := range []string{"HPEXPIRETIME small FIELDS 2 1 2", "HPEXPIRETIME large FIELDS 3 1 2 29999"} {
				if got, want := to.Run(line).Strings(), from.Run(line).Strings(); !slices.Equal(got, want) {
					t.Errorf("%s = %q, want %q", line, got, want)
				}
			}
		})
	}
}

func TestCopyOfAVectorSetIsTheSameAndCanBeUndone(t *testing.T) {
	from, to := redistest.Start(t), redistest.Start(t)
	if !hasCommand(from, "VADD") {
		t.Skip("this server has no vector sets")
	}
	for i := range 80 {
		from.Run(fmt.Sprintf("VADD vectors:plain VALUES 3 %d %d 1 e%[1]d", i, i*i%17),
			fmt.Sprintf(`VADD vectors:full REDUCE 2 VALUES 3 %d %d 1 e%[1]d SETATTR '{"n":%[1]d}'`, i, i*i%17))
	}
	bench := apptest.NewHome(t).Workbench()
	// The fixture may be of a newer server than the test's.
	for _, target := range []string{from.Address(), apptest.Snapshot(t, from), "../../providers/rdb/testdata/redis-8.8.0.rdb"} {
		source := open(t, bench, target).Source()
		copyAndUndo(t, source, to, "vectors*", func(copied *workbench.Source, result workbench.CopyResult) {
			if diff := compare(t, source, copied, providers.Selection{Prefix: "vectors"}); diff.Total() > 0 || diff.Same != result.Done {
				t.Errorf("%s: %s", target, diff.Summary())
			}
			// Elements that are equally near come in no set order.
			distances := func(server *redistest.Server) []string {
				return slices.Sorted(slices.Values(server.Run("VSIM vectors:plain ELE e40 COUNT 80 WITHSCORES TRUTH").Strings()))
			}
			if result.Done == 2 && !slices.Equal(distances(to), distances(from)) {
				t.Errorf("%s: the copy finds other neighbours", target)
			}
		})
	}
}

func TestCopyOfManyKeysTakesEachOnce(t *testing.T) {
	from, to := redistest.Start(t), redistest.Start(t)
	from.Run(`EVAL "for i = 1, 40001 do redis.call('set', 'k:' .. i, i) end" 0`)
	source := open(t, apptest.NewHome(t).Workbench(), from.Address()).Source()
	copyAndUndo(t, source, to, "", func(copied *workbench.Source, result workbench.CopyResult) {
		if diff := compare(t, source, copied, providers.Selection{}); result.Done != 40001 || result.Skipped > 0 || diff.Same != 40001 {
			t.Errorf("result = %+v. %s", result, diff.Summary())
		}
	})
}

func TestCopyOfAGrowingStreamIsOfOneInstant(t *testing.T) {
	from, to, bench := redistest.Start(t), redistest.Start(t), apptest.NewHome(t).Workbench()
	from.Run(`EVAL "for i = 1, 9000 do redis.call('xadd', 'log', i .. '-1', 'n', string.rep('x', 100)) end" 0`, "XGROUP CREATE log g $")
	writing, stop := context.WithCancel(t.Context())
	var consumer sync.WaitGroup
	consumer.Go(func() {
		for writing.Err() == nil {
			from.Run("MULTI", "XADD log * n 1", "XREADGROUP GROUP g ann NOACK STREAMS log >", "EXEC")
		}
	})
	request := workbench.CopyRequest{}
	request.Ask = agreeing().ask
	_, err := open(t, bench, from.Address()).Source().CopyTo(t.Context(), open(t, bench, to.Address()).Source(), request)
	stop()
	consumer.Wait()
	providertest.Must(t, err)
	info := to.Run("XINFO STREAM log")
	last, delivered := info.Field("last-entry").At(0).Text, to.Run("XINFO GROUPS log").At(0).Field("last-delivered-id").Text
	if generated := info.Field("last-generated-id").Text; generated != last || delivered != last {
		t.Errorf("the last entry is %s, the last id %s, and the group has read up to %s", last, generated, delivered)
	}
}
