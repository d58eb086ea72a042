package cli

import (
	"time"

	"github.com/spf13/cobra"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
)

func changesCommand(c *call) *cobra.Command {
	return &cobra.Command{
		Use:     "changes [TARGET]",
		Short:   "List the changes that can be undone",
		Example: `keyplan changes staging`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(c.args) == 0 {
				return c.offline(func() error { return c.printChanges(c.workbench.Changes(c.ctx)) })(cmd, args)
			}
			return c.connected(func(connection *workbench.Connection) error {
				return c.printChanges(connection.Changes(c.ctx))
			})(cmd, args)
		},
	}
}

type changeJSON struct {
	ID          string      `json:"id"`
	Time        time.Time   `json:"time"`
	Connection  string      `json:"connection"`
	Database    string      `json:"database,omitempty"`
	What        texts.Bytes `json:"what"`
	Keys        int64       `json:"keys"`
	Undoes      string      `json:"undoes,omitempty"`
	Undone      bool        `json:"undone"`
	Interrupted bool        `json:"interrupted,omitempty"`
}

func (c *call) printChanges(changes []workbench.Change, err error) error {
	if err != nil {
		return err
	}
	objects := []changeJSON{}
	var rows [][]providers.Cell
	for _, change := range changes {
		objects = append(objects, changeJSON{
			change.ID, change.Time, change.Connection, change.Database, change.What, change.Keys,
			change.Undoes, change.Undone, change.Interrupted,
		})
		rows = append(rows, textRow(change.ID, change.Time.Format(time.DateTime), change.Connection,
			explorer.Number(change.Keys), workbench.State(change), workbench.Title(change)))
	}
	if c.flags.json || len(rows) == 0 {
		return report(c, map[string][]changeJSON{"changes": objects}, "The journal has no changes.")
	}
	c.printTable([]string{"id", "time", "connection", "keys", "state", "what"}, rows)
	return nil
}
