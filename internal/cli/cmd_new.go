package cli

import (
	"github.com/spf13/cobra"

	"keyplan/internal/texts"
)

func newCommand(c *call) *cobra.Command {
	return &cobra.Command{
		Use:     "new FILE",
		Short:   "Make an empty .libredb file",
		Example: `keyplan new shop.libredb`,
		RunE:    c.offline(c.newDatabase),
	}
}

type fileJSON struct {
	File string `json:"file"`
}

func (c *call) newDatabase() error {
	if err := c.workbench.NewDatabase(c.args[0]); err != nil {
		return err
	}
	return report(c, fileJSON{c.args[0]}, "Made "+texts.Name(c.args[0])+".")
}
