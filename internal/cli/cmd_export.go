package cli

import (
	"github.com/spf13/cobra"

	"keyplan/internal/workbench"
	"keyplan/providers"
)

func exportCommand(c *call) *cobra.Command {
	var selection providers.Selection
	cmd := c.withFlags(&cobra.Command{
		Use:     "export TARGET FILE",
		Short:   "Save keys as JSON Lines",
		Example: `keyplan export staging users.jsonl --prefix user:`,
		RunE:    c.connected(func(connection *workbench.Connection) error { return c.exportKeys(connection, selection) }),
	}, "yes")
	cmd.Flags().StringVar(&selection.Prefix, "prefix", "", "the keys that start with the literal text `P`")
	cmd.Flags().StringArrayVar(&selection.Keys, "key", nil, "one `KEY`; may be repeated")
	return cmd
}

func (c *call) exportKeys(connection *workbench.Connection, selection providers.Selection) error {
	if len(selection.Keys) == 0 {
		selection.Keys = nil
	} else if selection.Prefix != "" {
		return usageError("Choose --prefix or --key, not both.")
	}
	keys, err := connection.Export(c.ctx, c.args[1], selection, c.bulkRequest())
	if err != nil {
		return err
	}
	result := workbench.BulkResult{Done: keys}
	if damage := connection.Source().Origin.Damage; damage != "" {
		result.Notes = []string{damage}
	}
	return c.reportBulk(bulkJSON{Exported: &keys}, "Exported", result, nil)
}
