package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"keyplan/internal/settings"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
)

func saveCommand(c *call) *cobra.Command {
	var noHistory bool
	cmd := c.withFlags(&cobra.Command{
		Use:     "save TARGET NAME",
		Short:   "Save a connection",
		Example: `keyplan save rediss://cache.example.com:6380 live --production`,
		RunE:    c.offline(func() error { return c.saveConnection(noHistory) }),
	}, "production")
	cmd.Flags().BoolVar(&noHistory, "no-history", false, "keep no history for the connection")
	return cmd
}

func (c *call) saveConnection(noHistory bool) error {
	target, err := c.target()
	if err != nil {
		return err
	}
	if target.Sample || c.args[1] == workbench.SampleTarget {
		return usageError("The sample is a throwaway copy, so it cannot be saved, and no other database may take its name.")
	}
	target.Name, target.NoHistory = c.args[1], target.NoHistory || noHistory
	err = c.workbench.Save(target, "")
	if errors.Is(err, settings.ErrNoKeyring) {
		c.tell("The OS keyring is locked or missing, so the password is not saved. It is asked for, or taken from KEYPLAN_PASSWORD.")
	} else if err != nil {
		return err
	}
	if err := c.workbench.Identify(c.ctx, target); err != nil {
		c.tell("The mark holds at this address. It holds at the server's other addresses once you have connected to it. " + workbench.Message(err))
	}
	return report(c, c.connectionOf(target.Profile), "Saved "+texts.Name(target.Name)+".")
}
