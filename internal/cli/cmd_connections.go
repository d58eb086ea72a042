package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"keyplan/internal/settings"
	"keyplan/providers"
)

func connectionsCommand(c *call) *cobra.Command {
	return &cobra.Command{
		Use:     "connections",
		Short:   "List the saved connections",
		Example: `keyplan connections --json`,
		RunE:    c.offline(c.listConnections),
	}
}

type connectionJSON struct {
	Name       string `json:"name"`
	Engine     string `json:"engine"`
	Location   string `json:"location"`
	Production bool   `json:"production"`
	ReadOnly   bool   `json:"read_only"`
}

func (c *call) connectionOf(profile settings.Profile) connectionJSON {
	location := c.workbench.Location(profile.Config)
	return connectionJSON{profile.Name, profile.Config.Engine, location, profile.Production, profile.Config.ReadOnly}
}

func (c *call) listConnections() error {
	connections := []connectionJSON{}
	var rows [][]providers.Cell
	for _, profile := range c.workbench.Settings.Get().Connections {
		saved := c.connectionOf(profile)
		connections = append(connections, saved)
		rows = append(rows, textRow(saved.Name, saved.Engine, saved.Location, strings.Join(profile.Marks(), ", ")))
	}
	if c.flags.json || len(rows) == 0 {
		return report(c, map[string][]connectionJSON{"connections": connections}, "No connection is saved. See keyplan save --help.")
	}
	c.printTable([]string{"name", "engine", "location", "marks"}, rows)
	return nil
}
