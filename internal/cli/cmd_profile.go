package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

func profileCommand(c *call) *cobra.Command {
	return &cobra.Command{
		Use:     "profile TARGET TABLE",
		Short:   "Summarise the values of a table",
		Example: `keyplan profile shop.sqlite orders`,
		RunE:    c.connected(c.profile),
	}
}

func (c *call) profile(connection *workbench.Connection) error {
	if !connection.Can.Profile {
		return connection.Lacks("Profile Table")
	}
	reading, err := connection.Read(c.ctx)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(reading.Groups, func(group inventory.Group) bool { return group.Name == c.args[1] })
	if at < 0 {
		return providers.Errorf(providers.CodeNotFound, "The inventory has no %s. See keyplan inventory for the names.", texts.Name(c.args[1]))
	}
	result, err := connection.Profile(c.ctx, &reading.Groups[at], nil)
	if err != nil {
		return err
	}
	return c.printTables([]providers.Table{explorer.ProfileTableOf(result)}, result.Notes)
}
