package cli

import (
	"github.com/spf13/cobra"

	"keyplan/internal/workbench"
)

func importCommand(c *call) *cobra.Command {
	var replace bool
	cmd := c.withFlags(&cobra.Command{
		Use:     "import TARGET FILE",
		Short:   "Store the keys of an export",
		Example: `keyplan import localhost:6379 users.jsonl --replace`,
		RunE:    c.connected(func(connection *workbench.Connection) error { return c.importKeys(connection, replace) }),
	}, "yes", "production")
	cmd.Flags().BoolVar(&replace, "replace", false, "overwrite keys that exist")
	return cmd
}

func (c *call) importKeys(connection *workbench.Connection, replace bool) error {
	result, err := connection.Import(c.ctx, c.args[1], replace, c.bulkRequest())
	if result.Skipped > 0 && !replace {
		result.Notes = append(result.Notes, "Add --replace to overwrite keys that exist.")
	}
	counts := bulkJSON{Imported: new(result.Done + result.Same), Skipped: &result.Skipped, Expired: &result.Expired}
	return c.reportBulk(counts, "Imported", result, err)
}
