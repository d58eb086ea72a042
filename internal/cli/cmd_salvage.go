package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"keyplan/explorer"
	"keyplan/internal/texts"
)

func salvageCommand(c *call) *cobra.Command {
	return &cobra.Command{
		Use:     "salvage CORRUPT FILE",
		Short:   "Save the readable part of a corrupt .libredb file",
		Example: `keyplan salvage shop.libredb saved.libredb`,
		RunE:    c.offline(c.salvage),
	}
}

func (c *call) salvage() error {
	keys, err := c.workbench.Salvage(c.ctx, c.args[0], c.args[1])
	if err != nil {
		return err
	}
	return report(c, struct {
		fileJSON
		Count int `json:"count"`
	}{fileJSON{c.args[1]}, keys}, fmt.Sprintf("Saved %s as %s.", explorer.Keys(int64(keys)), texts.Name(c.args[1])))
}
