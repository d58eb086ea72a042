package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// command is one row of the table that feeds dispatch and help.
type command struct {
	name string
	// args are its arguments, with optional ones in brackets.
	args    string
	flags   string
	summary string
	run     func(*call) error
}

var commands = []command{
	{"inventory", "TARGET", "all", "List the key groupings or tables", connected(listInventory)},
	{"plan", "TARGET OBJECTIVE", "all prompt yes", "Draft one statement, and run nothing", connected(draft)},
	{"check", "TARGET BUFFER", "production", "Tell what the gate would do with a statement", connected(check)},
	{"run", "TARGET BUFFER", "yes confirm all batch backup csv production", "Run a statement through the gate", connected(run)},
	{"delete", "TARGET", "prefix yes backup production", "Delete the keys with a literal prefix", connected(deletePrefix)},
	{"export", "TARGET FILE", "prefix key", "Save keys as JSON Lines", connected(exportKeys)},
	{"import", "TARGET FILE", "replace yes production", "Store the keys of an export", connected(importKeys)},
	{"auto", "TARGET OBJECTIVE", "yes", "Let a model answer through read-only queries", connected(answer)},
	{"history", "[WORDS...]", "clear", "Show what was drafted and run", showHistory},
	{"monitor", "TARGET [PANEL] [INPUT]", "all", "Show a monitor panel, or list them", connected(monitor)},
	{"profile", "TARGET TABLE", "", "Summarise the values of a table", connected(profile)},
	{"versions", "TARGET KEY", "", "Show every earlier value of a key in a .libredb file", connected(versions)},
	{"new", "FILE", "", "Make an empty .libredb file", newDatabase},
	{"compact", "TARGET FILE", "", "Save the live keys of a .libredb file as a new file", connected(compact)},
	{"salvage", "CORRUPT FILE", "", "Save the readable part of a corrupt .libredb file", salvage},
	{"save", "TARGET NAME", "production no-history", "Save a connection", saveConnection},
	{"connections", "", "", "List the saved connections", listConnections},
	{"forget", "NAME", "", "Remove a saved connection", forgetConnection},
	{"eval", "FILE", "yes", "Score the drafter on a file of objectives", evaluate},
}

// commonFlags are taken by every command.
const commonFlags = "json read-only help"

type flags struct {
	json, readOnly, help, version                  bool
	all, prompt, yes, batch, csv, replace, cleared bool
	production, noHistory                          bool
	confirm, backup, prefix                        string
	keys                                           []string
}

func (f *flags) declare(set *pflag.FlagSet) {
	set.BoolVar(&f.json, "json", false, "print one JSON object")
	set.BoolVar(&f.readOnly, "read-only", false, "refuse everything but known reads")
	set.BoolVarP(&f.help, "help", "h", false, "show help")
	set.BoolVar(&f.version, "version", false, "show the version")
	set.BoolVar(&f.all, "all", false, "read to the end: every key, or every page")
	set.BoolVar(&f.prompt, "prompt", false, "print what a model would be sent, and send nothing")
	set.BoolVarP(&f.yes, "yes", "y", false, "answer yes where Keyplan would ask")
	set.BoolVar(&f.batch, "batch", false, "run every command of the buffer, one a line")
	set.BoolVar(&f.csv, "csv", false, "print CSV that is safe to open in a spreadsheet")
	set.BoolVar(&f.replace, "replace", false, "overwrite keys that exist")
	set.BoolVar(&f.cleared, "clear", false, "empty the history")
	set.BoolVar(&f.production, "production", false, "mark the connection as production: every write asks")
	set.BoolVar(&f.noHistory, "no-history", false, "keep no history for the connection")
	set.StringVar(&f.confirm, "confirm", "", "the connection's `NAME`, to wipe a production database")
	set.StringVar(&f.backup, "backup", "", "first save the keys that would change to a new `FILE`")
	set.StringVar(&f.prefix, "prefix", "", "the keys that start with the literal text `P`")
	set.StringArrayVar(&f.keys, "key", nil, "one `KEY`; may be repeated")
}

func (cmd command) takes(flag string) bool {
	return slices.Contains(strings.Fields(cmd.flags+" "+commonFlags), flag)
}

func (cmd command) usage() string { return strings.TrimSpace("keyplan " + cmd.name + " " + cmd.args) }

func (cmd command) validate(args []string, set *pflag.FlagSet) error {
	most := len(strings.Fields(cmd.args))
	if len(args) < most-strings.Count(cmd.args, "[") {
		return usageError("An argument is missing. Usage: %s", cmd.usage())
	}
	if len(args) > most && !strings.HasSuffix(cmd.args, "...]") {
		return usageError("There are too many arguments; put a statement or an objective in quotes. Usage: %s", cmd.usage())
	}
	if at := slices.Index(strings.Fields(cmd.args), "FILE"); at >= 0 && (args[at] == "-" || args[at] == "") {
		return usageError("FILE must be the name of a file; - is standard input for BUFFER alone. Usage: %s", cmd.usage())
	}
	if cmd.name == "delete" && !set.Changed("prefix") {
		return usageError("delete needs --prefix P.")
	}
	return cmd.checkFlags(set)
}

func (cmd command) checkFlags(set *pflag.FlagSet) (err error) {
	set.Visit(func(flag *pflag.Flag) {
		switch {
		case !cmd.takes(flag.Name):
			err = usageError("--%s is not an option of %s. See keyplan --help.", flag.Name, cmd.name)
		case flag.Name == "backup" && (flag.Value.String() == "" || flag.Value.String() == "-"):
			err = usageError("--backup needs a file name.")
		}
	})
	return err
}

func (cmd command) printHelp(w io.Writer, set *pflag.FlagSet) {
	set.VisitAll(func(flag *pflag.Flag) { flag.Hidden = !cmd.takes(flag.Name) })
	fmt.Fprintf(w, "%s.\n\nUsage: %s [options]\n\n%s", cmd.summary, cmd.usage(), set.FlagUsages())
}

func printHelp(w io.Writer) {
	fmt.Fprint(w, "Keyplan looks into Redis and .libredb files, and changes them through a gate.\n\n")
	fmt.Fprintf(w, "  %-40s %s\n", "keyplan [TARGET]", "Open the window")
	for _, cmd := range commands {
		fmt.Fprintf(w, "  %-40s %s\n", cmd.usage(), cmd.summary)
	}
	fmt.Fprint(w, `
TARGET is a file, a URL, host:port, a saved connection's name, or "sample".
BUFFER is a statement, or - for standard input.
Every command takes --json and --read-only; keyplan COMMAND --help lists the rest.

Exit codes: 0 done, 1 failed or refused, 2 usage, 3 needs --yes, 4 no statement.
`)
}
