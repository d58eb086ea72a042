// Package panels is how an engine fills the Monitor view.
package panels

import (
	"context"

	"github.com/dustin/go-humanize"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Monitor is a provider with panels for the Monitor view. No panel changes anything.
type Monitor interface {
	Panels() []Panel
	// Watch runs a panel and gives show each new state of it, whole, at most five
	// times a second. show may keep the report. Watch returns when the panel is
	// finished, and with ctx's error when that ends first.
	Watch(ctx context.Context, request PanelRequest, show func(Report)) error
}

// Panel is one page of the Monitor view.
type Panel struct {
	// ID is its name on the command line: "slow-log".
	ID    string
	Title string
	// About is a sentence on what it shows and what that costs.
	About string
	// Manual panels burden the server, so they wait for Start.
	Manual bool
	// Live panels refresh until they are stopped; their first report is whole.
	Live bool
	// Messages says that it listens to channels. That goes on out of view, and messages can be published.
	Messages bool
	// Input, if set, is the placeholder of a text box that the panel reads.
	Input string
}

// PanelRequest is one run of a panel.
type PanelRequest struct {
	ID    string
	Input string
	// Inventory is the reading that the user has before them. It may be nil.
	Inventory *inventory.Inventory
}

// Report is the state of a panel.
type Report struct {
	Metrics []Metric
	Bars    []providers.Bar
	Tables  []providers.Table
	// Notes are sentences: how far it has come, what is an estimate, what is unavailable.
	Notes []string
}

// Metric is one figure.
type Metric struct {
	Label string
	// Text is the figure as shown, with its unit.
	Text string
	// Charted figures have their Value drawn over time.
	Charted bool
	Value   float64
}

// CountMetric returns the metric of a number of things.
func CountMetric(label string, n float64) Metric {
	return Metric{Label: label, Text: humanize.Comma(int64(n)), Value: n}
}

// SizeMetric returns the metric of a number of bytes.
func SizeMetric(label string, bytes float64) Metric {
	return Metric{Label: label, Text: humanize.IBytes(uint64(bytes)), Value: bytes}
}
