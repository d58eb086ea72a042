package workbench_test

import (
	"fmt"
	"strconv"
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

// explained has a line for each field that differs.
func explained(t *testing.T, diff *workbench.Diff) string {
	t.Helper()
	keys, err := diff.Explain(t.Context(), diff.Rows)
	providertest.Must(t, err)
	var lines []string
	for i, key := range keys {
		for _, field := range key.Fields {
			was, is := field.Contrast()
			lines = append(lines, fmt.Sprintf("%s %s: %s | %s", diff.Rows[i].Name, field.Field, was, is))
		}
	}
	return strings.Join(lines, "\n")
}

func TestExplainFindsTheFewFieldsThatDifferInLargeKeys(t *testing.T) {
	server, bench := redistest.Start(t), apptest.NewHome(t).Workbench()
	server.Run(`EVAL "for i = 1, 20000 do local m = string.rep('m', 30) .. i redis.call('hset', 'hash', i, m) ` +
		`redis.call('rpush', 'list', m) redis.call('sadd', 'set', m) redis.call('xadd', 'stream', i .. '-1', 'n', m) ` +
		`redis.call('zadd', 'zset', i, m) end" 0`)
	night, member := open(t, bench, apptest.Snapshot(t, server)).Source(), strings.Repeat("m", 30)+"7"
	server.Run("HSET hash 7 other", "LPUSH list new", "SADD set new", "XDEL stream 7-1", "XGROUP CREATE stream g 0", "ZADD zset 1e300 "+member)
	want := strings.ReplaceAll(`hash 7: M | other
list [0]: (absent) | new
set new: (absent) | member
stream 7-1: [["n","M"]] | (absent)
stream (group g): (absent) | delivered up to 0-0
zset M: 7 | 1e+300`, "M", member)
	if got := explained(t, compare(t, night, open(t, bench, server.Address()).Source(), providers.Selection{})); got != want {
		t.Error(got)
	}
}

func TestExplainDoesNotHoldAHugeKey(t *testing.T) {
	a, b, bench := redistest.Start(t), redistest.Start(t), apptest.NewHome(t).Workbench()
	a.Run("SETRANGE huge 70000000 x")
	diff := compare(t, open(t, bench, a.Address()).Source(), open(t, bench, b.Address()).Source(), providers.Selection{})
	if got := explained(t, diff); got != "huge (too large to show): about 67 MiB | (absent)" {
		t.Errorf("%.200s", got)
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
	got := explained(t, diff)
	const want = `kind (type): string | set
php age: 31 | 32
spaced (value): {"a":1} | {"a": 1}
stream (group g): delivered up to 0-0 | delivered up to 1-1
stream (group g, consumer ann): (absent) | exists
stream (group g, pending 1-1): (absent) | ann, deliveries: 1`
	if diff.Same != 4 || got != want {
		t.Errorf("%s\n%s", diff.Summary(), got)
	}
}

func TestCompareManyKeysAndTheExpiriesOfFields(t *testing.T) {
	export := func(keys int, expiries ...int) *workbench.Source {
		var lines []string
		for i, expiry := range expiries {
			lines = append(lines, fmt.Sprintf(`{"key":"h%d","type":"hash","items":[["f","v",%d],["g","v"]]}`, i, expiry))
		}
		for i := range keys {
			lines = append(lines, fmt.Sprintf(`{"key":"k:%d","type":"string","value":"v"}`, i))
		}
		return exportOf(t, lines...)
	}
	diff, err := workbench.Compare(t.Context(), export(3000, 90_000, 90_000), export(2500, 92_000, 99_000), providers.Selection{}, nil)
	providertest.Must(t, err)
	if diff.Same != 2501 || diff.OnlyA != 500 || diff.Different != 1 || diff.Rows[0].Name != "h1" {
		t.Errorf("%s %+v", diff.Summary(), diff.Rows[0])
	}
}

// exportOf returns an export whose records are the given lines.
func exportOf(t *testing.T, lines ...string) *workbench.Source {
	keys := len(lines) - strings.Count(strings.Join(lines, ""), `"continues":true`)
	text := fmt.Sprintf(`{"format":"keyplan-export","version":1,"engine":"redis"}`+"\n%s\n"+`{"end":true,"keys":%d,"records":%d}`,
		strings.Join(lines, "\n"), keys, len(lines))
	source, err := apptest.NewHome(t).Workbench().OpenExport(apptest.File(t, "keys.jsonl", text))
	providertest.Must(t, err)
	t.Cleanup(source.Close)
	return source
}

func compare(t *testing.T, a, b *workbench.Source, selection providers.Selection) *workbench.Diff {
	t.Helper()
	diff, err := workbench.Compare(t.Context(), a, b, selection, nil)
	providertest.Must(t, err)
	return diff
}

func TestCompareSeesTheLastByteOfASerialisedValue(t *testing.T) {
	const line = `{"key":"k","type":"array","value":"its value, ending in %s"}`
	a := exportOf(t, fmt.Sprintf(line, "1 version 1"))
	if diff := compare(t, a, exportOf(t, fmt.Sprintf(line, "2 version 1")), providers.Selection{}); diff.Different != 1 {
		t.Errorf("another value: %s", diff.Summary())
	}
	if diff := compare(t, a, exportOf(t, fmt.Sprintf(line, "1 version 2")), providers.Selection{}); diff.Same != 1 {
		t.Errorf("another footer: %s", diff.Summary())
	}
}

func TestAHashWhoseFieldsHaveAllExpiredHasExpired(t *testing.T) {
	a := exportOf(t, `{"key":"all","type":"hash","items":[["f","v",1000],["g","v",2000]]}`,
		`{"key":"later","type":"hash","items":[["f","v",1000],["g","v",4102444800000]]}`,
		`{"key":"some","type":"hash","items":[["f","v",1000],["g","v"]]}`)
	diff := compare(t, a, exportOf(t, `{"key":"z","type":"string","value":""}`), providers.Selection{})
	if diff.Expired != 1 || !diff.Rows[0].Expired {
		t.Errorf("%s %+v", diff.Summary(), diff.Rows)
	}
}

func TestCompareOfAPrefixKeepsToIt(t *testing.T) {
	sample := open(t, apptest.NewHome(t).Workbench(), workbench.SampleTarget).Source()
	diff := compare(t, sample, exportOf(t, `{"key":"z","type":"string","value":""}`), providers.Selection{Prefix: "users:"})
	if diff.Total() == 0 || len(diff.Prefixes()) != 1 {
		t.Errorf("%s %+v", diff.Summary(), diff.Rows)
	}
}

func TestCompareGoesOnPastAKeyThatKeepsChanging(t *testing.T) {
	server, bench := apptest.Redis(t, `EVAL "for i = 1, 260000 do redis.call('rpush', 'busy', i) end" 0`,
		`EVAL "for i = 1, 9000 do redis.call('set', 'k:' .. i, i) end" 0`), apptest.NewHome(t).Workbench()
	night, proxy := open(t, bench, apptest.Snapshot(t, server)).Source(), redistest.StartProxy(t, server)
	server.Run("DEL users:1")
	proxy.Before("LRANGE", func() { server.Run("LSET busy 0 other") })
	live := open(t, bench, "127.0.0.1:"+strconv.Itoa(proxy.Config().Port)).Source()
	diff := compare(t, night, live, providers.Selection{})
	if diff.Same != 9002 || diff.Total() != 1 || diff.Rows[0].Name != "users:1" || diff.Unknown != 1 || diff.Complete() ||
		!strings.Contains(diff.Notes()[0], "busy was not compared") {
		t.Errorf("%s %q", diff.Summary(), diff.Notes())
	}
}
