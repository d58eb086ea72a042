package cli

import (
	"github.com/spf13/cobra"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
)

func undoCommand(c *call) *cobra.Command {
	var request workbench.UndoRequest
	cmd := c.withFlags(&cobra.Command{
		Use:     "undo TARGET [ID]",
		Short:   "Take back a change, by default the latest",
		Example: `keyplan undo staging 5c0ffee1 --key user:42`,
		RunE:    c.connected(func(connection *workbench.Connection) error { return c.undo(connection, request) }),
	}, "yes", "production")
	cmd.Flags().StringArrayVar(&request.Keys, "key", nil, "restore only this `KEY`; may be repeated")
	cmd.Flags().BoolVar(&request.Replace, "replace", false, "also restore keys that have changed since")
	return cmd
}

func (c *call) undo(connection *workbench.Connection, request workbench.UndoRequest) error {
	request.Ask = c.ask
	if len(c.args) > 1 {
		request.ID = c.args[1]
		if request.ID == "" {
			return usageError("The change's id is empty. Leave it out to undo the latest change.")
		}
	}
	result, err := connection.Undo(c.ctx, request)
	object := bulkJSON{Restored: &result.Done, Conflicts: &result.Conflicts, Expired: &result.Expired}
	for _, name := range result.Conflicting {
		object.Conflicting = append(object.Conflicting, texts.Bytes(name))
	}
	if err := c.reportBulk(object, "Restored", result, err); err != nil || result.Conflicts == 0 {
		return err
	}
	c.exit = exitFailed
	if !c.flags.json {
		c.tell("These have changed since, and the journal keeps their earlier values. Add --replace to restore them too:")
		for _, name := range result.Conflicting {
			c.tell("  " + texts.ShortName(name))
		}
	}
	return nil
}
