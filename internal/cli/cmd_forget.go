package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"keyplan/internal/settings"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
)

func forgetCommand(c *call) *cobra.Command {
	return &cobra.Command{
		Use:     "forget NAME",
		Short:   "Remove a saved connection",
		Example: `keyplan forget staging`,
		RunE:    c.offline(c.forgetConnection),
	}
}

func (c *call) forgetConnection() error {
	profile, ok := c.workbench.Settings.Get().Connection(c.args[0])
	if !ok {
		return providers.Errorf(providers.CodeNotFound, "No connection of that name is saved. See keyplan connections.")
	}
	err := c.workbench.Settings.ForgetConnection(profile.Name)
	if errors.Is(err, settings.ErrStillInKeyring) {
		c.tell(workbench.Message(err))
	} else if err != nil {
		return err
	}
	return report(c, c.connectionOf(profile), "Forgot "+texts.Name(profile.Name)+".")
}
