package libredb

import (
	"context"
	"testing"

	"keyplan/providers"
	"keyplan/providers/panels"
	"keyplan/providers/providertest"
)

func TestOverview(t *testing.T) {
	p := openFixture(t, "v1-single")
	providertest.Rows(t, p, "put a longer")
	ctx, stop := context.WithCancel(t.Context())
	got := map[string]string{}
	err := p.Watch(ctx, panels.PanelRequest{ID: panelOverview}, func(report panels.Report) {
		for _, metric := range report.Metrics {
			got[metric.Label] = metric.Text
		}
		stop()
	})
	expectCode(t, err, providers.CodeStopped)
	expect(t, "metrics", got, map[string]string{
		"File size": "59 B", "Live bytes": "16 B", "Dead bytes": "11 B", "Keys": "1", "Commits": "2", "Format": "format 1", "Lock": "free"})
}

func TestGroupStatisticsAreExactOrRefused(t *testing.T) {
	p := openWith(t, shop...)
	var rows [][]providers.Cell
	must(t, p.Watch(t.Context(), panels.PanelRequest{ID: panelTables}, func(report panels.Report) {
		rows = report.Tables[0].Rows
	}))
	row := func(name string, keys, keyBytes, valueBytes, largest int64) []providers.Cell {
		return []providers.Cell{providers.Text(name), providers.Text(kindKeyValue),
			providers.Int(keys), providers.Int(keyBytes), providers.Int(valueBytes), providers.Int(largest)}
	}
	expect(t, "a group", rows[1], row("config:*", 2, 20, 15, 11))
	expect(t, "a lone key", rows[4], row("version", 1, 7, 1, 1))

	p = openFixture(t, "v1-10050-keys")
	truncated, err := p.Inventory(t.Context())
	must(t, err)
	expectCode(t, p.Watch(t.Context(), panels.PanelRequest{ID: panelTables, Inventory: truncated}, nil),
		CodeTableStatsTruncated, "10,000 keys")
}
