package cli

import (
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"keyplan/internal/await"
	"keyplan/internal/workbench"
	"keyplan/providers"
)

// runFunc is what cobra runs.
type runFunc = func(*cobra.Command, []string) error

// offline runs a command that needs the workbench, and no connection.
func (c *call) offline(work func() error) runFunc {
	return func(*cobra.Command, []string) error {
		// A closed pipe is then an error, after which connections close and temporary files go.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		c.workbench = c.Workbench()
		return work()
	}
}

// connected runs a command whose first argument is a target, which is open during work.
func (c *call) connected(work func(*workbench.Connection) error) runFunc {
	return c.offline(func() error {
		target, err := c.target()
		if err != nil {
			return err
		}
		connection, err := c.open(target)
		if err != nil {
			return err
		}
		defer connection.Close()
		if connection.Engine.Capabilities.ScanIsLocal {
			// The file is most of the heap and holds no pointers, so collecting often is
			// cheap, and keeps the garbage from growing as large as the file.
			debug.SetGCPercent(20)
		}
		return work(connection)
	})
}

// open connects, and asks at the terminal for a password that is missing.
func (c *call) open(target workbench.Target) (*workbench.Connection, error) {
	c.tellNotices(nil) // settings that were not read matter before the gate's question
	connection, err := c.workbench.Open(c.ctx, target, workbench.OpenOptions{})
	if providers.CodeOf(err) != providers.CodeAuth {
		return connection, err
	}
	if target.HasSecrets && target.Config.Secrets == (providers.Secrets{}) {
		c.tell("The OS keyring gave no password for this connection: it is locked, missing or never took one. Unlock it, or set KEYPLAN_PASSWORD.")
	}
	if c.Terminal == nil || target.Config.Secrets.Password != "" {
		return nil, err
	}
	c.tell(workbench.Message(err))
	target.Config.Secrets.Password, err = c.Terminal.ReadPassword(c.ctx, "Password: ")
	if err != nil {
		return nil, err
	}
	return c.workbench.Open(c.ctx, target, workbench.OpenOptions{})
}

// target resolves the first argument.
func (c *call) target() (workbench.Target, error) { return c.resolve(c.args[0]) }

// resolve reads a target. Flags add marks, and never take one away.
func (c *call) resolve(text string) (workbench.Target, error) {
	if profile, _ := c.workbench.Settings.Get().Connection(text); profile.HasSecrets {
		// The keyring may be showing its prompt on another screen.
		hint := time.AfterFunc(2*time.Second, func() {
			fmt.Fprintln(c.Stderr, "Waiting for the OS keyring. Unlock it, or press Ctrl+C.")
		})
		defer hint.Stop()
	}
	target, err := await.Call(c.ctx, func() (workbench.Target, error) { return c.workbench.Resolve(text) })
	target.Config.ReadOnly = target.Config.ReadOnly || c.flags.readOnly
	target.Production = target.Production || c.flags.production
	return target, err
}
