package monitor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/panels"
	"keyplan/providers/redis/link"
)

// Bounds of the tables about a server.
const (
	slowLogRows = 256
	clientRows  = 5000
)

// infos are the INFO fields of each master.
type infos []map[string]string

func (all infos) sum(field string) (total float64) {
	for _, info := range all {
		n, _ := strconv.ParseFloat(info[field], 64)
		total += n
	}
	return total
}

func (m *Monitor) watchOverview(ctx context.Context, _ string, show func(panels.Report)) error {
	tick := time.NewTicker(pollEvery)
	defer tick.Stop()
	var before infos
	for {
		switch answers, err := m.askMasters(ctx, link.Cmd("INFO")); {
		case err == nil:
			now := make(infos, len(answers))
			for i := range answers {
				now[i] = answers[i].InfoFields()
			}
			show(overview(answers, now, before))
			before = now
		case before != nil && providers.CodeOf(err) == providers.CodeConnection:
			// A restart or a failover is what the user may be watching for.
			show(panels.Report{Notes: []string{err.Error()}})
		default:
			return err
		}
		select {
		case <-tick.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func overview(answers []answer, now, before infos) panels.Report {
	metrics := []panels.Metric{
		panels.CountMetric("Operations per second", now.sum("instantaneous_ops_per_sec")),
		panels.SizeMetric("Memory", now.sum("used_memory")),
		hitRatio(now, before),
		panels.CountMetric("Clients", now.sum("connected_clients")),
	}
	for i := range metrics {
		metrics[i].Charted = true
	}
	limit := panels.SizeMetric("Memory limit", now.sum("maxmemory"))
	if limit.Value == 0 {
		limit.Text = "none"
	}
	nodes := providers.Table{
		Title:   "Servers",
		Columns: []string{"address", "role", "uptime", "memory", "eviction policy", "replicas", "last save"},
	}
	var keys int64
	for i, info := range now {
		for _, size := range link.KeyspaceSizes(info) {
			keys += size
		}
		uptime := time.Duration(now[i:i+1].sum("uptime_in_seconds")) * time.Second
		nodes.Rows = append(nodes.Rows, textCells(answers[i].node, info["role"], uptime.String(),
			panels.SizeMetric("", now[i:i+1].sum("used_memory")).Text,
			info["maxmemory_policy"], info["connected_slaves"], info["rdb_last_bgsave_status"]))
	}
	return panels.Report{
		Metrics: append(metrics,
			panels.CountMetric("Keys in all databases", float64(keys)),
			panels.SizeMetric("Peak memory", now.sum("used_memory_peak")),
			limit,
			panels.CountMetric("Blocked clients", now.sum("blocked_clients")),
			panels.CountMetric("Expired keys", now.sum("expired_keys")),
			panels.CountMetric("Evicted keys", now.sum("evicted_keys"))),
		Tables: []providers.Table{nodes},
		Notes:  []string{"The hit ratio is that of the last second, or since the server started when that second had no lookups."},
	}
}

func hitRatio(now, before infos) panels.Metric {
	hits, misses := now.sum("keyspace_hits"), now.sum("keyspace_misses")
	newHits, newMisses := hits-before.sum("keyspace_hits"), misses-before.sum("keyspace_misses")
	if min(newHits, newMisses) >= 0 && newHits+newMisses > 0 {
		hits, misses = newHits, newMisses
	}
	if hits+misses == 0 {
		return panels.Metric{Label: "Hit ratio", Text: "no lookups"}
	}
	percent := 100 * hits / (hits + misses)
	return panels.Metric{Label: "Hit ratio", Text: fmt.Sprintf("%.1f%%", percent), Value: percent}
}

func textCells(values ...string) []providers.Cell {
	cells := make([]providers.Cell, len(values))
	for i, text := range values {
		cells[i] = providers.Text(text)
	}
	return cells
}

// redacted hides the passwords of a command line, which older servers log as they are.
func (m *Monitor) redacted(line string) string {
	return providers.ParseBounded(m.dialect, line)[0].Redacted
}

func (m *Monitor) watchSlowLog(ctx context.Context, _ string, show func(panels.Report)) error {
	answers, err := m.askMasters(ctx, link.Cmd("SLOWLOG", "GET", strconv.Itoa(slowLogRows)))
	if err != nil {
		return err
	}
	var entries []answer
	for _, log := range answers {
		for _, entry := range log.Items {
			entries = append(entries, answer{log.node, entry})
		}
	}
	slices.SortStableFunc(entries, func(a, b answer) int { return cmp.Compare(b.At(1).Int(), a.At(1).Int()) })
	columns := []string{"time", "ms", "command", "client", "name"}
	table := providers.Table{Title: "Slow commands", Columns: withNode(m, columns, "node")}
	for _, entry := range entries {
		table.Rows = append(table.Rows, withNode(m, []providers.Cell{
			providers.Text(time.Unix(entry.At(1).Int(), 0).Format(time.DateTime)),
			{Kind: providers.KindNumber, Text: fmt.Sprintf("%.3f", float64(entry.At(2).Int())/1000)},
			providers.Text(m.redacted(texts.QuoteAll(entry.At(3).Strings()...))), entry.At(4).Cell(), entry.At(5).Cell(),
		}, providers.Text(entry.node)))
	}
	report := panels.Report{Tables: []providers.Table{table}}
	if len(entries) == 0 {
		report.Notes = []string{"The slow log is empty."}
	}
	show(report)
	return nil
}

func (m *Monitor) watchClients(ctx context.Context, _ string, show func(panels.Report)) error {
	answers, err := m.askMasters(ctx, link.Cmd("CLIENT", "LIST"))
	if err != nil {
		return err
	}
	fields := []string{"id", "addr", "name", "user", "db", "age", "idle", "flags", "tot-mem", "cmd"}
	columns := []string{"id", "address", "name", "user", "database", "age s", "idle s", "flags", "bytes", "last command"}
	table := providers.Table{Title: "Clients", Columns: withNode(m, columns, "node")}
	total := 0
	for _, list := range answers {
		for line := range strings.Lines(list.Text) {
			total++
			if total > clientRows {
				continue
			}
			row := make([]string, len(fields))
			for word := range strings.FieldsSeq(line) {
				if name, value, _ := strings.Cut(word, "="); slices.Contains(fields, name) {
					row[slices.Index(fields, name)] = value
				}
			}
			table.Rows = append(table.Rows, textCells(withNode(m, row, list.node)...))
		}
	}
	report := panels.Report{Tables: []providers.Table{table}}
	report.Metrics = []panels.Metric{panels.CountMetric("Clients", float64(total))}
	if total > clientRows {
		report.Notes = []string{fmt.Sprintf("The first %d clients are listed.", clientRows)}
	}
	show(report)
	return nil
}
