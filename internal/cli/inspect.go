package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/panels"
)

type tableJSON struct {
	Title   string             `json:"title,omitempty"`
	Columns []string           `json:"columns"`
	Rows    [][]providers.Cell `json:"rows"`
}

// printTables prints small tables and notes, in either form.
func (c *call) printTables(tables []providers.Table, notes []string) error {
	object := struct {
		Tables []tableJSON `json:"tables"`
		Notes  []string    `json:"notes"`
	}{[]tableJSON{}, list(notes)}
	for _, table := range tables {
		object.Tables = append(object.Tables, tableJSON{table.Title, table.Columns, list(table.Rows)})
	}
	if c.flags.json {
		return printJSON(c, object)
	}
	for i, table := range tables {
		if i > 0 {
			c.say("")
		}
		if table.Title != "" {
			c.say(table.Title)
		}
		c.printTable(table.Columns, table.Rows)
	}
	for _, note := range notes {
		c.say(note)
	}
	return nil
}

func monitor(c *call, connection *workbench.Connection) error {
	source, err := connection.Monitor()
	if err != nil {
		return err
	}
	offered := source.Panels()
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
	request := panels.PanelRequest{ID: c.args[1], Input: strings.Join(c.args[2:], "")}
	if connection.Engine.Capabilities.ScanIsLocal {
		if request.Inventory, err = c.readInventory(connection); err != nil {
			return err
		}
	}
	// A live panel is shown once. One that listens runs until it ends or is interrupted.
	ctx, stop := context.WithCancel(c.ctx)
	defer stop()
	var last *panels.Report
	err = source.Watch(ctx, request, func(report panels.Report) {
		if last = &report; offered[at].Live && !offered[at].Manual {
			stop()
		}
	})
	if err != nil && (last == nil || !errors.Is(err, context.Canceled)) {
		return err
	} else if last == nil {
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

func profile(c *call, connection *workbench.Connection) error {
	profiler, err := connection.Profiler()
	if err != nil {
		return err
	}
	reading, err := connection.Read(c.ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(reading.Groups, func(group inventory.Group) bool { return group.Name == c.args[1] })
	if at < 0 {
		return providers.Errorf(providers.CodeNotFound, "The inventory has no %s. See keyplan inventory for the names.", texts.Name(c.args[1]))
	}
	result, err := profiler.Profile(c.ctx, &reading.Groups[at], nil)
	if err != nil {
		return err
	}
	return c.printTables([]providers.Table{explorer.ProfileTableOf(result)}, result.Notes)
}

func versions(c *call, connection *workbench.Connection) error {
	archive, err := connection.Archive()
	if err != nil {
		return err
	}
	found, err := archive.Versions(c.ctx, c.args[1], 0)
	if err != nil {
		return err
	}
	table := explorer.VersionTable(found)
	return c.printResult(&providers.Result{Columns: table.Columns, Rows: table.Rows}, nil, nil)
}
