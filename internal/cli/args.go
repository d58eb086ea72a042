package cli

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"keyplan/internal/await"
	"keyplan/internal/workbench"
	"keyplan/providers"
)

// flags are those that the code shared by several commands reads.
type flags struct {
	json, readOnly  bool
	all, csv        bool
	yes, production bool
	confirm, backup string
}

// withFlags gives a command the named ones of the gate's flags.
func (c *call) withFlags(cmd *cobra.Command, names ...string) *cobra.Command {
	var gate pflag.FlagSet
	gate.BoolVarP(&c.flags.yes, "yes", "y", false, "answer yes where Keyplan would ask")
	gate.BoolVar(&c.flags.production, "production", false, "mark the connection as production: every write asks")
	gate.StringVar(&c.flags.confirm, "confirm", "", "the connection's `NAME`, to wipe a production database")
	gate.StringVar(&c.flags.backup, "backup", "", "first save the keys that would change to a new `FILE`")
	for _, name := range names {
		cmd.Flags().AddFlag(gate.Lookup(name))
	}
	return cmd
}

func (c *call) flagError(cmd *cobra.Command, err error) error {
	c.flags.json = slices.Contains(c.given, "--json")
	// The library's message may quote a whole argument, which may hold a password.
	cause, _, _ := strings.Cut(err.Error(), " in -")
	return usageError("%s Put -- before an argument that starts with a dash, or see %s --help.",
		workbench.Message(errors.New(cause)), cmd.CommandPath())
}

// notAFlag marks an argument that only looks like a flag. No real argument holds this byte.
const notAFlag = "\x00"

// prepareArgs lets cobra take two things that it would misread. A command's flags may
// come before its name. A statement may start with a dash, as an SQL comment does,
// since no flag has a space in its name.
func prepareArgs(root *cobra.Command, args []string) []string {
	prepared := []string{} // given nil, cobra reads os.Args
	isValue, hasWord := false, false
	for _, arg := range args {
		name, _, _ := strings.Cut(arg, "=")
		if !isValue && strings.HasPrefix(name, "-") && strings.ContainsAny(name, " \n") {
			arg = notAFlag + arg
		}
		if isValue || hasWord || strings.HasPrefix(arg, "-") {
			prepared = append(prepared, arg)
		} else {
			prepared, hasWord = slices.Insert(prepared, 0, arg), true
		}
		isValue = !isValue && takesValue(root, arg)
	}
	return prepared
}

// takesValue reports whether arg is a flag, of any command, that the next argument belongs to.
func takesValue(root *cobra.Command, arg string) bool {
	name, isFlag := strings.CutPrefix(arg, "--")
	return isFlag && slices.ContainsFunc(root.Commands(), func(cmd *cobra.Command) bool {
		flag := cmd.Flags().Lookup(name)
		return flag != nil && flag.NoOptDefVal == ""
	})
}

// placeholders returns the arguments that a command's Use names. [X] is optional,
// and [X...] may be repeated.
func placeholders(cmd *cobra.Command) []string { return strings.Fields(cmd.Use)[1:] }

// takeArgs checks the arguments against the command's Use, and keeps them in c.args.
func (c *call) takeArgs(cmd *cobra.Command, args []string) error {
	for _, arg := range args {
		c.args = append(c.args, strings.TrimPrefix(arg, notAFlag))
	}
	names := placeholders(cmd)
	noFile := func(name string) bool { return name == "" || name == "-" }
	file := slices.Index(names, "FILE")
	switch {
	case len(args) < len(names)-strings.Count(cmd.Use, "["):
		return usageError("An argument is missing. Usage: %s", usage(cmd))
	case len(args) > len(names) && !strings.HasSuffix(cmd.Use, "...]"):
		return usageError("There are too many arguments; put a statement or an objective in quotes. Usage: %s", usage(cmd))
	case file >= 0 && noFile(args[file]):
		return usageError("FILE must be the name of a file; - is standard input for BUFFER alone. Usage: %s", usage(cmd))
	case cmd.Flags().Changed("backup") && noFile(c.flags.backup):
		return usageError("--backup needs a file name.")
	}
	return nil
}

// buffer returns the second argument, or standard input for "-".
func (c *call) buffer() (string, error) {
	if c.args[1] != "-" {
		return c.args[1], nil
	}
	text, err := await.Call(c.ctx, func() ([]byte, error) {
		decoded := transform.NewReader(c.Stdin, unicode.BOMOverride(transform.Nop))
		return io.ReadAll(io.LimitReader(decoded, providers.MaxBufferBytes+1))
	})
	return string(text), err
}
