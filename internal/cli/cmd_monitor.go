package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/panels"
)

func monitorCommand(c *call) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "monitor TARGET [PANEL] [INPUT]",
		Short:   "Show a monitor panel, or list them",
		Example: `keyplan monitor localhost:6379 overview`,
		RunE:    c.connected(c.monitor),
	}
	cmd.Flags().BoolVar(&c.flags.all, "all", false, "read every key first")
	return cmd
}

func (c *call) monitor(connection *workbench.Connection) error {
	offered, err := connection.Panels()
	if err != nil {
		return err
	}
	if len(c.args) == 1 {
		listing := providers.Table{Columns: []string{"panel", "shows"}}
		for _, panel := range offered {
			listing.Rows = append(listing.Rows, textRow(panel.ID, panel.About))
		}
		return c.printTables([]providers.Table{listing}, nil)
	}
	at := slices.IndexFunc(offered, func(panel panels.Panel) bool { return panel.ID == c.args[1] })
	if at < 0 {
		return usageError("There is no panel %s. Leave the name out to list them.", texts.Name(c.args[1]))
	}
	if c.flags.all {
		if _, err := c.readInventory(connection); err != nil {
			return err
		}
	}
	// A live panel is shown once. One that listens runs until it ends or is interrupted.
	ctx, stop := context.WithCancel(c.ctx)
	defer stop()
	var last *panels.Report
	err = connection.Watch(ctx, c.args[1], strings.Join(c.args[2:], ""), func(report panels.Report) {
		last = &report
		if offered[at].Live && !offered[at].Manual {
			stop()
		}
	})
	if err != nil && (last == nil || !errors.Is(err, context.Canceled)) {
		return err
	}
	return c.printReport(last)
}

// printReport takes nil for a panel that reported nothing.
func (c *call) printReport(last *panels.Report) error {
	if last == nil {
		return c.printTables(nil, nil)
	}
	tables := last.Tables
	if len(last.Metrics) > 0 {
		figures := providers.Table{Columns: []string{"figure", "value"}}
		for _, metric := range last.Metrics {
			figures.Rows = append(figures.Rows, textRow(metric.Label, metric.Text))
		}
		tables = append([]providers.Table{figures}, tables...)
	}
	return c.printTables(tables, last.Notes)
}
