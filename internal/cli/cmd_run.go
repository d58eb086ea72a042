package cli

import (
	"github.com/spf13/cobra"

	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/keyquery"
)

func runCommand(c *call) *cobra.Command {
	var runAll bool
	var values decoding
	cmd := c.withFlags(&cobra.Command{
		Use:     "run TARGET BUFFER",
		Short:   "Run a statement through the gate",
		Example: `keyplan run localhost:6379 'SCAN 0 MATCH user:*' --all --json`,
		RunE:    c.connected(func(connection *workbench.Connection) error { return c.run(connection, runAll, &values) }),
	}, "yes", "confirm", "backup", "production")
	cmd.Flags().BoolVar(&c.flags.all, "all", false, "read every page")
	cmd.Flags().BoolVar(&runAll, "batch", false, "run every command of the buffer, one a line")
	cmd.Flags().BoolVar(&c.flags.csv, "csv", false, "print CSV that is safe to open in a spreadsheet")
	values.addFlags(cmd)
	return cmd
}

func (c *call) run(connection *workbench.Connection, runAll bool, values *decoding) error {
	if c.flags.csv && c.flags.json {
		return usageError("Choose --csv or --json, not both.")
	}
	if err := values.check(); err != nil {
		return err
	}
	buffer, err := c.buffer()
	if err != nil {
		return err
	}
	request := workbench.RunRequest{Lane: workbench.Console, Backup: c.flags.backup, Ask: c.ask, FullPages: !c.flags.all}
	request.Format = values.choice
	notes := connection.Status(workbench.Shared).Notices
	if runAll {
		batch, err := connection.RunAll(c.ctx, buffer, request, nil)
		c.change = batch.Change
		if len(batch.Report.Rows) == 0 {
			return err
		}
		if err == nil {
			notes, err = []string{batch.Summary()}, unfinished(connection)
		}
		return c.printResult(values.apply(batch.Report), notes, err)
	}
	outcome, err := connection.Run(c.ctx, buffer, request)
	c.findings, c.change = outcome.Findings, outcome.Change
	if providers.CodeOf(err) == workbench.CodeUnparsed && outcome.Rest > 0 &&
		outcome.Findings[0].Code == providers.NotOneCommand {
		return providers.Errorf(workbench.CodeUnparsed, "%s Run All is --batch here.", workbench.Message(err))
	} else if err != nil {
		return err
	}
	if !outcome.Statement.ReadOnly {
		notes = nil // they were true before the write
	}
	if outcome.Rest > 0 {
		notes = append(notes, outcome.Remainder()+" Add --batch to run all.")
	}
	values.ofQuery = keyquery.Of(outcome.Statement) != nil
	return c.printResult(values.apply(outcome.Result), notes, unfinished(connection))
}

// unfinished fails if the command would end inside a transaction, whose writes are then lost.
func unfinished(connection *workbench.Connection) error {
	if !connection.Status(workbench.Console).InTransaction {
		return nil
	}
	return providers.Errorf(providers.CodeFailed, "A transaction was left open, so its writes are dropped. Give all of it in one buffer with --batch, and end it with COMMIT or EXEC.")
}
