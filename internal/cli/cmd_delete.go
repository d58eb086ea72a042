package cli

import (
	"github.com/spf13/cobra"

	"keyplan/internal/workbench"
	"keyplan/providers"
)

func deleteCommand(c *call) *cobra.Command {
	var prefix string
	cmd := c.withFlags(&cobra.Command{
		Use:     "delete TARGET",
		Short:   "Delete the keys with a literal prefix",
		Example: `keyplan delete staging --prefix session: --backup sessions.jsonl`,
		RunE:    c.connected(func(connection *workbench.Connection) error { return c.deletePrefix(connection, prefix) }),
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if !cmd.Flags().Changed("prefix") {
				return usageError("delete needs --prefix P.")
			}
			return nil
		},
	}, "yes", "backup", "production")
	cmd.Flags().StringVar(&prefix, "prefix", "", "the keys that start with the literal text `P`")
	return cmd
}

func (c *call) deletePrefix(connection *workbench.Connection, prefix string) error {
	result, err := connection.Delete(c.ctx, providers.Selection{Prefix: prefix}, c.bulkRequest())
	return c.reportBulk(bulkJSON{Deleted: &result.Done}, "Deleted", result, err)
}
