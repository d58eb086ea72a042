package rdb

import (
	"cmp"
	"context"
	"time"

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
		show(p.sizes(request.Input))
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

func (p *provider) sizes(input string) panels.Report {
	sizes := panels.NewSizes(input)
	for _, id := range p.keys.selected(providers.Selection{Prefix: sizes.Under}) {
		sizes.Add(p.keys.name(id), p.keys.bytes(id))
	}
	return sizes.Report(panels.Report{
		Metrics: []panels.Metric{
			panels.CountMetric("Keys", float64(sizes.Keys)), panels.SizeMetric("In the file", float64(sizes.Bytes)),
		},
		Notes: append(p.Status().Notices, "These are bytes in the file, where values are packed and compressed. A server needs more."),
	})
}
