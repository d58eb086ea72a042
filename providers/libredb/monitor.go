package libredb

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/libredb/store"
	"keyplan/providers/panels"
)

// The refusals of the Monitor view.
const (
	CodeTableStatsTruncated providers.Code = "LIBREDB_TABLE_STATS_TRUNCATED"
	CodeSessionsRefusal     providers.Code = "LIBREDB_ACTIVE_SESSIONS_REFUSAL"
)

const (
	panelOverview = "overview"
	panelTables   = "tables"
	panelSessions = "sessions"

	overviewInterval = time.Second
	maxBars          = 12
)

func (p *provider) Panels() []panels.Panel {
	return []panels.Panel{
		{ID: panelOverview, Title: "Overview", Live: true, About: "The file's size, how much of it is live, its commits and its lock. It reads only what was appended."},
		{ID: panelTables, Title: "Key Prefixes", About: "Exact counts and sizes for each key prefix. It needs a complete reading."},
		{ID: panelSessions, Title: "Sessions", About: "A file has no sessions; this says who holds its lock."},
	}
}

func (p *provider) Watch(ctx context.Context, request panels.PanelRequest, show func(panels.Report)) error {
	switch request.ID {
	case panelOverview:
		return p.watchOverview(ctx, show)
	case panelTables:
		return p.showGroups(ctx, request.Inventory, show)
	case panelSessions:
		lock := "Nobody holds the lock now."
		if holder := p.lookAtLock(); holder.Lock != "" {
			lock = fmt.Sprintf("The database is locked by %s.", holder)
		}
		return providers.Errorf(CodeSessionsRefusal,
			"A LibreDB file has no sessions to list: its lock holds only a process id, a host name and a nonce, with no user, statement or start time. %s", lock)
	}
	return providers.Errorf(providers.CodeInvalid, "LibreDB has no panel %s. Choose %s, %s or %s.", texts.ShortName(request.ID), panelOverview, panelTables, panelSessions)
}

func (p *provider) watchOverview(ctx context.Context, show func(panels.Report)) error {
	var (
		measured store.Mark
		live     int64
	)
	ticker := time.NewTicker(overviewInterval)
	defer ticker.Stop()
	for first := true; ; first = false {
		snapshot, err := p.file.Read(ctx)
		switch {
		case err == nil:
			if snapshot.Mark() != measured {
				measured, live = snapshot.Mark(), liveBytes(snapshot)
			}
			show(p.overview(snapshot, live))
		case first || ctx.Err() != nil:
			return err
		default:
			// The file may come back.
			show(panels.Report{Notes: []string{err.Error()}})
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
		}
	}
}

func liveBytes(snapshot *store.Snapshot) (size int64) {
	for slot := range snapshot.Between(0, snapshot.Len()) {
		size += slot.Size()
	}
	return size
}

func (p *provider) overview(snapshot *store.Snapshot, live int64) panels.Report {
	lock := "free"
	if holder := p.lookAtLock(); holder.Lock != "" {
		lock = holder.String()
	}
	dead := snapshot.OpBytes - live
	metrics := []panels.Metric{
		panels.SizeMetric("File size", float64(snapshot.End()+snapshot.Tail)),
		panels.SizeMetric("Live bytes", float64(live)),
		panels.SizeMetric("Dead bytes", float64(dead)),
		panels.CountMetric("Keys", float64(visible(snapshot).Len())),
	}
	for i := range metrics {
		metrics[i].Charted = true
	}
	return panels.Report{
		Metrics: append(metrics, panels.CountMetric("Commits", float64(snapshot.Commits)),
			panels.Metric{Label: "Format", Text: snapshot.Format.String()}, panels.Metric{Label: "Lock", Text: lock}),
		Bars: []providers.Bar{
			sizeBar("Live", live), sizeBar("Dead", dead), sizeBar("Framing", snapshot.End()-snapshot.OpBytes),
		},
		Notes: append(p.Status().Notices,
			"Dead bytes are overwritten values, deleted keys and the deletions themselves. Key history comes from them, and a compacted copy leaves them out."),
	}
}

func sizeBar(label string, size int64) providers.Bar {
	return providers.Bar{Label: label, Text: humanize.IBytes(uint64(size)), Value: float64(size)}
}

func (p *provider) showGroups(ctx context.Context, before *inventory.Inventory, show func(panels.Report)) error {
	if before != nil && !before.Complete {
		return providers.Errorf(CodeTableStatsTruncated,
			"The reading stopped at %s, so its counts would be short by an unknown amount. Scan all first (--all on the command line).", count(before.KeysSeen, "key"))
	}
	snapshot, err := p.file.Read(ctx)
	if err != nil {
		return err
	}
	report, err := groupReport(ctx, snapshot)
	if err == nil {
		show(report)
	}
	return err
}

func groupReport(ctx context.Context, snapshot *store.Snapshot) (panels.Report, error) {
	all := visible(snapshot)
	inv := inventory.GroupKeys(all, plainGroup, true)
	applyCatalog(inv, snapshot)
	report := panels.Report{Notes: inv.Notes}
	table := providers.Table{
		Title: "Key prefixes", Columns: []string{"prefix", "kind", "keys", "key bytes", "value bytes", "largest value"},
	}
	for group := range inv.Rows() {
		if err := ctx.Err(); err != nil {
			return panels.Report{}, err
		}
		if len(table.Rows) == providers.PageRows {
			report.Notes = append(report.Notes, fmt.Sprintf("Of %s, those with the most keys are shown.", count(inv.RowCount(), "row")))
			break
		}
		var keyBytes, valueBytes, largest int64
		from := all.Search(cmp.Or(group.Prefix, group.Name))
		for slot := range all.between(from, from+int(group.Count)) {
			size := slot.Length
			keyBytes, valueBytes, largest = keyBytes+int64(len(slot.Key)), valueBytes+size, max(largest, size)
		}
		table.Rows = append(table.Rows, []providers.Cell{providers.Text(group.Name), providers.Text(group.Kind),
			providers.Int(group.Count), providers.Int(keyBytes), providers.Int(valueBytes), providers.Int(largest)})
		report.Bars = append(report.Bars, sizeBar(texts.ShortName(group.Name), keyBytes+valueBytes))
	}
	slices.SortStableFunc(report.Bars, func(a, b providers.Bar) int { return cmp.Compare(b.Value, a.Value) })
	report.Bars = report.Bars[:min(len(report.Bars), maxBars)]
	report.Tables = []providers.Table{table}
	return report, nil
}
