package cli

import (
	"github.com/spf13/cobra"

	"keyplan/internal/workbench"
	"keyplan/providers"
)

func addSelection(cmd *cobra.Command, selection *providers.Selection) {
	cmd.Flags().StringVar(&selection.Pattern, "match", "", "the keys that match a Redis `PATTERN`")
	cmd.Flags().StringArrayVar(&selection.Keys, "key", nil, "one `KEY`; may be repeated")
}

// between runs a command whose two arguments are sources, which are open during work.
func (c *call) between(selection *providers.Selection, work func(a, b *workbench.Source) error) runFunc {
	run := c.offline(func() error {
		a, closeA, err := c.source(c.args[0])
		if err != nil {
			return err
		}
		defer closeA()
		b, closeB, err := c.source(c.args[1])
		if err != nil {
			return err
		}
		defer closeB()
		workbench.TellApart(a, b)
		return work(a, b)
	})
	return func(cmd *cobra.Command, args []string) error {
		switch match := cmd.Flags().Changed("match"); {
		case match && selection.Keys != nil:
			return usageError("Choose --match or --key, not both.")
		case match && selection.Pattern == "":
			return usageError("The pattern of --match is empty. Leave the flag out for all keys.")
		}
		return run(cmd, args)
	}
}

// source opens a target, or else an export.
func (c *call) source(text string) (source *workbench.Source, closeIt func(), err error) {
	target, err := c.resolve(text)
	if providers.CodeOf(err) == providers.CodeNotADatabase {
		source, err = c.workbench.OpenExport(text)
		return source, func() { source.Close() }, err
	} else if err != nil {
		return nil, nil, err
	}
	connection, err := c.open(target)
	if err != nil {
		return nil, nil, err
	}
	if !connection.Can.Bulk {
		connection.Close()
		return nil, nil, connection.Lacks("Comparing or copying keys")
	}
	return connection.Source(), func() { connection.Close() }, nil
}
