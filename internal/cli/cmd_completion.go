package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
)

func completionCommand(c *call) *cobra.Command {
	return &cobra.Command{
		Use:     "completion SHELL",
		Short:   "Print the completion script for bash, zsh, fish or powershell",
		Example: `source <(keyplan completion bash)`,
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.printScript(cmd.Root()) },
	}
}

func (c *call) printScript(root *cobra.Command) error {
	switch c.args[0] {
	case "bash":
		return root.GenBashCompletionV2(c.out, true)
	case "zsh":
		return root.GenZshCompletion(c.out)
	case "fish":
		return root.GenFishCompletion(c.out, true)
	case "powershell":
		return root.GenPowerShellCompletionWithDesc(c.out)
	}
	return usageError("SHELL is bash, zsh, fish or powershell.")
}

// addCompletion completes a command's arguments and its flags' values by the
// placeholders that its help shows for them.
func (c *call) addCompletion(cmd *cobra.Command) {
	cmd.ValidArgsFunction = func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		names, at := placeholders(cmd), len(args)
		if strings.HasSuffix(cmd.Use, "...]") {
			at = min(at, len(names)-1)
		}
		if at >= len(names) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return c.complete(strings.Trim(names[at], "[.]"), typed)
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		placeholder, _ := pflag.UnquoteUsage(flag)
		complete := func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			return c.complete(placeholder, typed)
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // fails only for an unknown or repeated flag
	})
}

// complete reads the settings and the current folder, and never a database or the keyring.
func (c *call) complete(placeholder, typed string) ([]string, cobra.ShellCompDirective) {
	switch placeholder {
	case "FILE", "CORRUPT":
		return nil, cobra.ShellCompDirectiveDefault
	case "SHELL":
		return matching(typed, []string{"bash", "zsh", "fish", "powershell"}), cobra.ShellCompDirectiveNoFileComp
	case "NAME":
		return matching(typed, c.savedNames()), cobra.ShellCompDirectiveNoFileComp
	case "TARGET", "A", "B":
		names := matching(typed, append(c.savedNames(), workbench.SampleTarget))
		if len(names) > 0 {
			// A shell offers files only where nothing else matches.
			files, _ := filepath.Glob("[^.]*") // the pattern is valid
			names = append(names, matching(typed, files)...)
		}
		return names, cobra.ShellCompDirectiveDefault
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

func (c *call) savedNames() (names []string) {
	for _, profile := range c.Workbench().Settings.Get().Connections {
		names = append(names, profile.Name)
	}
	return names
}

// matching keeps the names that start with typed and are safe to show in a terminal.
func matching(typed string, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, typed) || texts.Escape(name) != name
	})
}
