package cli

import (
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"keyplan/internal/history"
	"keyplan/internal/workbench"
	"keyplan/providers"
)

func historyCommand(c *call) *cobra.Command {
	var empty bool
	cmd := &cobra.Command{
		Use:     "history [WORDS...]",
		Short:   "Show what was drafted and run",
		Example: `keyplan history staging DEL`,
		RunE: c.offline(func() error {
			if empty {
				return c.clearHistory()
			}
			return c.showHistory()
		}),
	}
	cmd.Flags().BoolVar(&empty, "clear", false, "empty the history")
	return cmd
}

func (c *call) showHistory() error {
	events, err := c.workbench.History.Events()
	if err != nil {
		return err
	}
	query := strings.Join(c.args, " ")
	events = slices.DeleteFunc(events, func(event history.Event) bool { return !event.Matches(query) })
	if c.flags.json || len(events) == 0 {
		return report(c, map[string][]history.Event{"events": list(events)}, "The history has no such events.")
	}
	rows := make([][]providers.Cell, len(events))
	for i, event := range events {
		rows[i] = textRow(event.Time.Local().Format(time.DateTime), event.Connection, string(event.Kind),
			event.Outcome, string(event.Statement))
	}
	c.printTable([]string{"time", "connection", "kind", "outcome", "statement"}, rows)
	return nil
}

func (c *call) clearHistory() error {
	if len(c.args) > 0 {
		return usageError("--clear empties the whole history, so it takes no words. Nothing was cleared.")
	}
	if err := c.workbench.History.Clear(); err != nil {
		return providers.Errorf(providers.CodeFailed, "The history was not cleared. %s", workbench.Message(err))
	}
	return report(c, map[string][]history.Event{"events": {}}, "Cleared the history.")
}
