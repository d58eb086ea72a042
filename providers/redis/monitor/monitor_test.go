package monitor_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"

	"keyplan/providers"
	"keyplan/providers/panels"
	"keyplan/providers/redis/link"
)

// watch runs a panel until enough says so.
func watch(t *testing.T, db database, id, input string, enough func(panels.Report) bool) (last panels.Report) {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	err := db.Watch(ctx, panels.PanelRequest{ID: id, Input: input}, func(report panels.Report) {
		if last = report; enough(report) {
			stop()
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("error = %v", err)
	}
	return last
}

func TestOverview(t *testing.T) {
	_, db := start(t, "SET k v", "GET k", "GET k", "GET k", "GET none")
	var charted []string
	metrics := watch(t, db, "overview", "", func(panels.Report) bool { return true }).Metrics
	for _, metric := range metrics {
		if metric.Charted {
			charted = append(charted, metric.Label)
		}
	}
	wantLines(t, charted, "Operations per second", "Memory", "Hit ratio", "Clients")
	wantLines(t, []string{metrics[2].Text, metrics[3].Text, metrics[4].Text}, "75.0%", "2", "1")
}

func TestSlowLogAndClients(t *testing.T) {
	_, db := start(t, "CLIENT SETNAME other", "CONFIG SET slowlog-log-slower-than 0", `SET k "a b"`, "CONFIG SET masterauth hunter2")
	if log := strings.Join(joined(lastReport(t, db, "slow-log", "").Tables[0].Rows), "\n"); !strings.Contains(log, `|SET k "a b"|`) || strings.Contains(log, "hunter2") {
		t.Errorf("slow log = %s", log)
	}
	if clients := joined(lastReport(t, db, "clients", "").Tables[0].Rows); len(clients) != 2 || !strings.Contains(clients[0], "|other|default|0|") {
		t.Errorf("clients = %q", clients)
	}
}

func TestPubSubKeepsTheLatestMessages(t *testing.T) {
	server, db := start(t)
	for input, channel := range map[string]string{`news "two words"`: "two words", "news alerts:*": "alerts:1"} {
		report := watch(t, db, "pubsub", input, func(report panels.Report) bool {
			if report.Metrics[0].Value == 0 {
				server.Run(repeat("2500", "'PUBLISH','news',i"), "PUBLISH other x")
				server.Do("PUBLISH", channel, strings.Repeat("m", 100000))
			}
			return report.Metrics[0].Value >= 2501
		})
		if rows := report.Tables[0].Rows; len(rows) != 1000 || rows[0][1].Text != channel || rows[0][2].Size != 100000 || rows[1][2].Text != "2500" {
			t.Errorf("%s: %d rows, from %.200q", input, len(rows), joined(rows[:2]))
		}
	}
}

func TestMonitorStopsAtItsBound(t *testing.T) {
	server, db := start(t)
	var last panels.Report
	must(t, db.Watch(t.Context(), panels.PanelRequest{ID: "commands", Input: "WANTED日本"}, func(report panels.Report) {
		if last.Tables == nil {
			server.Do("SET", "wanted日本", strings.Repeat("v", 2<<20))
			server.Run("GET wanted日本")
			server.Send(slices.Repeat([]link.Command{link.Cmd("PING")}, 100000)...)
		}
		last = report
	}))
	if rows := joined(last.Tables[0].Rows); len(rows) != 2 || !strings.HasSuffix(rows[0], `|"GET" "wanted日本"`) || len(rows[1]) > 5000 || !strings.Contains(last.Notes[0], "bound") {
		t.Errorf("rows = %.200q, notes = %q", rows, last.Notes)
	}
}

func TestMemoryByPrefixAddsUpEveryKey(t *testing.T) {
	server, db := start(t, repeat("9000", "'SET','a:x:'..i,i"), "SETRANGE a:y:1 5000 x", "SETRANGE lone 2000000 x")
	sum := func(pattern string) int64 {
		return server.Do("EVAL", "local n=0 for _,k in ipairs(redis.call('KEYS',ARGV[1])) do n=n+redis.call('MEMORY','USAGE',k) end return n", "0", pattern).Int()
	}
	totals := func(report panels.Report) (rows []string) {
		for _, row := range report.Tables[0].Rows {
			rows = append(rows, joined([][]providers.Cell{row[:3]})...)
		}
		return rows
	}
	report := lastReport(t, db, "memory", "")
	wantLines(t, totals(report), fmt.Sprint("(no prefix)|1|", sum("lone")), fmt.Sprint("a:*|9001|", sum("a:*")))
	wantLines(t, joined(report.Tables[1].Rows[:2]), fmt.Sprint("lone|", sum("lone"), "|", humanize.IBytes(uint64(sum("lone")))), fmt.Sprint("a:y:1|", sum("a:y:1"), "|", humanize.IBytes(uint64(sum("a:y:1")))))
	wantLines(t, totals(lastReport(t, db, "memory", "a:")), fmt.Sprint("a:x:*|9000|", sum("a:x:*")), fmt.Sprint("a:y:*|1|", sum("a:y:*")))
}

func TestMemoryGoesThroughEmptySegments(t *testing.T) {
	_, db := start(t, "MSET catalog::item:1 x :1:page x")
	for input, want := range map[string]string{
		"catalog:*": "catalog::*", "catalog::*": "catalog::item:*", ":": ":1:*", ":1:*": ":1:* (no further prefix)",
	} {
		wantLines(t, []string{lastReport(t, db, "memory", input).Bars[0].Label}, want)
	}
	if bars := lastReport(t, db, "memory", "").Bars; bars[0].Label != ":*" && bars[1].Label != ":*" {
		t.Errorf("bars = %+v", bars)
	}
}

func TestMemoryTakesItsOwnLabels(t *testing.T) {
	_, db := start(t, `MSET cache:page:1 x "\xff\":page:1" x t*:page:1 x tax:other:1 x`)
	for _, bar := range lastReport(t, db, "memory", "").Bars {
		inside := lastReport(t, db, "memory", bar.Label).Bars
		if len(inside) != 1 || inside[0].Label == bar.Label || inside[0].Value != bar.Value {
			t.Fatalf("inside %s: %+v", bar.Label, inside)
		}
		last := lastReport(t, db, "memory", inside[0].Label).Bars
		if again := lastReport(t, db, "memory", last[0].Label).Bars; len(again) != 1 || again[0] != last[0] {
			t.Errorf("inside %s: %+v", last[0].Label, again)
		}
	}
}
