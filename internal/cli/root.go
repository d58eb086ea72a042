package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// commands are in the order in which the help lists them.
var commands = []func(*call) *cobra.Command{
	inventoryCommand, planCommand, checkCommand, runCommand,
	deleteCommand, exportCommand, importCommand, diffCommand, copyCommand, changesCommand, undoCommand,
	autoCommand, historyCommand, monitorCommand, profileCommand,
	versionsCommand, newCommand, compactCommand, salvageCommand,
	saveCommand, connectionsCommand, forgetCommand,
	evalCommand, completionCommand,
}

func init() {
	cobra.MousetrapHelpText = "" // a double click on Windows opens the window
	cobra.EnableCommandSorting = false
}

func rootCommand(c *call) *cobra.Command {
	var version bool
	root := &cobra.Command{
		Use:   "keyplan [TARGET...]",
		Short: "Open the window",
		RunE: func(*cobra.Command, []string) error {
			if version {
				return report(c, map[string]string{"version": c.Version}, "keyplan "+c.Version)
			}
			return c.openWindow()
		},
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.Flags().BoolVar(&version, "version", false, "show the version")
	root.PersistentFlags().BoolVar(&c.flags.json, "json", false, "print one JSON object")
	root.PersistentFlags().BoolVar(&c.flags.readOnly, "read-only", false, "refuse everything but known reads")
	root.PersistentFlags().BoolP("help", "h", false, "show help")
	root.SetOut(c.out)
	root.SetErr(io.Discard)
	root.SetFlagErrorFunc(c.flagError)
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { printHelp(c.out, cmd) })
	for _, build := range commands {
		root.AddCommand(build(c))
	}
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		cmd.Args = c.takeArgs
		c.addCompletion(cmd)
	}
	return root
}

func (c *call) openWindow() error {
	c.workbench = c.Workbench()
	if len(c.args) > 1 {
		_, saved := c.workbench.Settings.Get().Connection(c.args[0])
		if _, err := os.Stat(c.args[0]); err != nil && !saved {
			return usageError("The first word is not a command, a file or a saved connection. See keyplan --help.")
		}
	}
	return c.Window(c.args, c.flags.readOnly)
}

func usage(cmd *cobra.Command) string { return strings.TrimSuffix(cmd.UseLine(), " [flags]") }

func printHelp(w io.Writer, cmd *cobra.Command) {
	if cmd.HasParent() {
		fmt.Fprintf(w, "%s.\n\nUsage: %s [options]\n\n%s", cmd.Short, usage(cmd), cmd.Flags().FlagUsages())
		fmt.Fprintf(w, "\nExample:\n  %s\n", cmd.Example)
		return
	}
	fmt.Fprint(w, "Keyplan looks into Redis and .libredb files, and changes them through a gate.\n\n")
	for _, listed := range append([]*cobra.Command{cmd}, cmd.Commands()...) {
		if listed.IsAvailableCommand() {
			fmt.Fprintf(w, "  %-40s %s\n", usage(listed), listed.Short)
		}
	}
	fmt.Fprint(w, `
TARGET is a file, a URL, host:port, a saved connection's name, or "sample".
A and B are each a TARGET or an export; dump.rdb/3 is a snapshot's database 3.
BUFFER is a statement, or - for standard input.
Every command takes --json and --read-only; keyplan COMMAND --help lists the rest.

Exit codes: 0 done, 1 failed or refused, 2 usage, 3 needs --yes, 4 no statement, 5 different.
`)
}
