// Package cli is the command line: a thin second face on the workbench. Each command
// has a file cmd_NAME.go and a line in the list in root.go.
package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"syscall"

	"keyplan/internal/workbench"
	"keyplan/providers"
)

// Exit codes.
const (
	exitDone        = 0
	exitFailed      = 1
	exitUsage       = 2
	exitUnconfirmed = 3
	exitNoStatement = 4
	exitDifferent   = 5
	// exitClosedPipe is what a shell reports of any program whose reader has gone.
	exitClosedPipe = 141
)

const codeUsage providers.Code = "USAGE"

// Env is the world that a command runs in.
type Env struct {
	Version   string
	Workbench func() *workbench.Workbench
	// Window opens the window on the given targets and returns when it closes.
	Window func(targets []string, readOnly bool) error

	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Terminal is nil if there is nobody to ask.
	Terminal Terminal
}

// Terminal puts questions to the person who started the command.
type Terminal interface {
	ReadLine(ctx context.Context, prompt string) (string, error)
	ReadPassword(ctx context.Context, prompt string) (string, error)
}

// call is one run of a command.
type call struct {
	Env
	ctx       context.Context
	workbench *workbench.Workbench
	args      []string
	flags     flags
	// given is the command line as it came, for when it cannot be parsed.
	given []string
	out   *bufio.Writer
	// exit is the code of a command that ends without an error.
	exit int
	// printed is true once the JSON object is written, so that no second follows.
	printed bool
	// findings go out with an error.
	findings []providers.Finding
	// change is the id of the change that a statement made, or "".
	change string
}

// Run runs the command that args name, or opens the window, and returns the exit code.
func Run(ctx context.Context, env Env, args []string) int {
	c := &call{Env: env, ctx: ctx, given: args, out: bufio.NewWriterSize(env.Stdout, 64<<10)}
	root := rootCommand(c)
	root.SetArgs(prepareArgs(root, args))
	err := root.Execute()
	lost := c.out.Flush()
	if c.workbench != nil {
		c.workbench.Close()
	}
	c.tellNotices(err)
	if lost != nil && err != nil && !errors.Is(err, lost) {
		c.tell("keyplan: " + workbench.Message(err))
	}
	switch {
	case errors.Is(lost, syscall.EPIPE):
		return exitClosedPipe
	case lost != nil:
		c.tell("keyplan: The command's output could not be written, so it is not whole. " + workbench.Message(lost))
		return exitFailed
	case err == nil:
		return c.exit
	}
	c.printError(err)
	switch providers.CodeOf(err) {
	case codeUsage:
		return exitUsage
	case workbench.CodeUnconfirmed:
		return exitUnconfirmed
	}
	return exitFailed
}

// tellNotices leaves out a notice that the command's error repeats. failure may be nil.
func (c *call) tellNotices(failure error) {
	if c.workbench == nil {
		return
	}
	for _, notice := range c.workbench.Notices() {
		if failure == nil || notice != workbench.Message(failure) {
			c.tell("keyplan: " + notice)
		}
	}
}

func usageError(format string, args ...any) error {
	return providers.Errorf(codeUsage, format, args...)
}
