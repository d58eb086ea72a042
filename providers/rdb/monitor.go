package rdb

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/panels"
	"keyplan/providers/rdb/format"
)

const panelOverview, panelSizes = "overview", "memory"

func (p *provider) Panels() []panels.Panel {
	return []panels.Panel{
		{ID: panelOverview, Title: "Overview", About: "What wrote the snapshot and when, and what it holds."},
		{ID: panelSizes, Title: "Size by Prefix", Input: "Prefix, such as user:",
			About: "The bytes that each prefix takes in the file, and the largest keys."},
	}
}

func (p *provider) Watch(_ context.Context, request panels.PanelRequest, show func(panels.Report)) error {
	switch request.ID {
	case panelOverview:
		show(p.overview())
	case panelSizes:
		show(p.sizes(strings.TrimSuffix(request.Input, "*")))
	default:
		return providers.Errorf(providers.CodeInvalid, "A snapshot has no panel %s. Choose %s or %s.", texts.ShortName(request.ID), panelOverview, panelSizes)
	}
	return nil
}

func (p *provider) overview() panels.Report {
	s := p.file
	checksum := map[format.Checksum]string{
		format.Unread: "not reached", format.Absent: "none", format.Verified: "verified", format.Wrong: "wrong",
	}[s.Checksum]
	databases := providers.Table{Title: "Databases", Columns: []string{"database", "keys", "expiring", "bytes"}}
	for _, number := range s.numbers() {
		keys := s.databases[number]
		var expiring, bytes int64
		for _, id := range keys.order {
			bytes += keys.bytes(id)
			if keys.entries[id].expiresAt != 0 {
				expiring++
			}
		}
		databases.Rows = append(databases.Rows, []providers.Cell{
			providers.Int(int64(number)), providers.Int(int64(keys.Len())), providers.Int(expiring), providers.Int(bytes),
		})
	}
	return panels.Report{
		Metrics: []panels.Metric{
			{Label: "Taken", Text: s.origin.TakenAt.Format(time.DateTime)},
			{Label: "Server", Text: cmp.Or(texts.Escape(texts.Shorten(s.Server, 40)), "unknown")},
			{Label: "Format", Text: s.Version.String()}, {Label: "Checksum", Text: checksum},
			panels.SizeMetric("File size", float64(s.opened.Size())), panels.CountMetric("Keys", float64(s.keys)),
			panels.CountMetric("Function libraries", float64(s.Functions)),
		},
		Tables: []providers.Table{databases}, Notes: append(p.Status().Notices, p.notes()...),
	}
}

// usage is the size of a key or of a prefix.
type usage struct {
	name        string
	keys, bytes int64
}

// largest keeps the largest of what it is offered, and sorts only now and then.
type largest struct {
	usages []usage
	floor  int64
}

const listedRows, listedBars = 200, 20

func (l *largest) offer(u usage) {
	if u.bytes > l.floor {
		l.usages = append(l.usages, u)
	}
	if len(l.usages) == 2*listedRows {
		l.floor = l.sorted()[listedRows-1].bytes
	}
}

func (l *largest) sorted() []usage {
	slices.SortStableFunc(l.usages, func(a, b usage) int { return cmp.Compare(b.bytes, a.bytes) })
	l.usages = l.usages[:min(len(l.usages), listedRows)]
	return l.usages
}

// sizes adds up the keys under a prefix by their next segment. In order of name, those of one follow each other.
func (p *provider) sizes(under string) panels.Report {
	var (
		keys, prefixes     largest
		total, group, rest usage
	)
	for _, id := range p.keys.selected(providers.Selection{Prefix: under}) {
		name, bytes := p.keys.name(id), p.keys.bytes(id)
		keys.offer(usage{name, 1, bytes})
		total.keys, total.bytes = total.keys+1, total.bytes+bytes
		colon := strings.IndexByte(name[len(under):], ':')
		if colon < 0 {
			rest.keys, rest.bytes = rest.keys+1, rest.bytes+bytes
			continue
		}
		if prefix := name[:len(under)+colon+1]; prefix != group.name {
			prefixes.offer(group)
			group = usage{name: prefix}
		}
		group.keys, group.bytes = group.keys+1, group.bytes+bytes
	}
	prefixes.offer(group)
	prefixes.offer(rest)

	report := panels.Report{
		Metrics: []panels.Metric{panels.CountMetric("Keys", float64(total.keys)), panels.SizeMetric("In the file", float64(total.bytes))},
		Notes:   append(p.Status().Notices, "These are bytes in the file, where values are packed and compressed. A server needs more."),
	}
	byPrefix := providers.Table{Title: "Prefixes", Columns: []string{"prefix", "keys", "bytes", "size", "share"}}
	for i, u := range prefixes.sorted() {
		label, size := texts.Name(u.name+"*"), humanize.IBytes(uint64(u.bytes))
		if u.name == "" {
			label = "(no further prefix)"
		}
		byPrefix.Rows = append(byPrefix.Rows, []providers.Cell{
			providers.Text(label), providers.Int(u.keys), providers.Int(u.bytes), providers.Text(size),
			providers.Text(fmt.Sprintf("%.1f%%", 100*float64(u.bytes)/float64(total.bytes))),
		})
		if i < listedBars {
			report.Bars = append(report.Bars, providers.Bar{Label: label, Text: size, Value: float64(u.bytes)})
		}
	}
	byKey := providers.Table{Title: "Largest keys", Columns: []string{"key", "bytes", "size"}, Keyed: true}
	for _, u := range keys.sorted() {
		byKey.Rows = append(byKey.Rows, []providers.Cell{
			providers.Text(u.name), providers.Int(u.bytes), providers.Text(humanize.IBytes(uint64(u.bytes))),
		})
	}
	if len(byPrefix.Rows) == listedRows {
		report.Notes = append(report.Notes, fmt.Sprintf("The largest %d prefixes are listed.", listedRows))
	}
	report.Tables = []providers.Table{byPrefix, byKey}
	return report
}
