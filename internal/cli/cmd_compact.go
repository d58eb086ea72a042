package cli

import (
	"github.com/spf13/cobra"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
)

func compactCommand(c *call) *cobra.Command {
	return &cobra.Command{
		Use:     "compact TARGET FILE",
		Short:   "Save the live keys of a .libredb file as a new file",
		Example: `keyplan compact shop.libredb small.libredb`,
		RunE:    c.connected(c.compact),
	}
}

func (c *call) compact(connection *workbench.Connection) error {
	if err := connection.SaveCompacted(c.ctx, c.args[1]); err != nil {
		return err
	}
	return report(c, fileJSON{c.args[1]}, "Saved a compacted copy as "+texts.Name(c.args[1])+".")
}
