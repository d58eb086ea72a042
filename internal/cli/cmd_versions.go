package cli

import (
	"github.com/spf13/cobra"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/providers"
)

func versionsCommand(c *call) *cobra.Command {
	return &cobra.Command{
		Use:     "versions TARGET KEY",
		Short:   "Show every earlier value of a key in a .libredb file",
		Example: `keyplan versions sample config:theme`,
		RunE:    c.connected(c.versions),
	}
}

func (c *call) versions(connection *workbench.Connection) error {
	found, err := connection.Versions(c.ctx, c.args[1], 0)
	if err != nil {
		return err
	}
	table := explorer.VersionTable(found)
	return c.printResult(&providers.Result{Columns: table.Columns, Rows: table.Rows}, nil, nil)
}
