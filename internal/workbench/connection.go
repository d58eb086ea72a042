package workbench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"keyplan/internal/history"
	"keyplan/internal/settings"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/keyquery"
)

// Connection is an open database. It is safe for concurrent use.
type Connection struct {
	Target Target
	Engine *providers.Engine
	// Can says what the engine offers beyond running statements.
	Can Abilities

	// provider stays private, so that every write passes the gate.
	provider  providers.Provider
	workbench *Workbench
	options   OpenOptions
	able      interfaces
	console   providers.Runner
	marks     atomic.Pointer[Marks]
	sampleDir string
	reading   reading
	// latest is the latest change made here, unless that cannot be undone or is an undo.
	latest    atomic.Pointer[Change]
	noHistory atomic.Bool
	closing   sync.Once
}

// OpenOptions say how a connection will be used.
type OpenOptions struct {
	// Undo says that the program stays open, so that an undo which ends with it is worth having.
	Undo bool
	// MaxCellBytes cuts longer cells. 0 keeps every byte.
	MaxCellBytes int
	// OnInventory is called, from any goroutine, when the inventory has changed.
	OnInventory func()
}

// Lane is which of a connection's sessions runs a statement.
type Lane int

const (
	// Shared is the session of the explorer and the plan.
	Shared Lane = iota
	// Console is a session that SELECT, MULTI or BEGIN may change.
	Console
)

// Open connects.
func (w *Workbench) Open(ctx context.Context, target Target, options OpenOptions) (*Connection, error) {
	c := &Connection{Engine: w.Engine(target.Config.Engine), workbench: w, options: options}
	if c.Engine == nil {
		return nil, providers.Errorf(providers.CodeUnsupported, "This Keyplan has no engine called %s. Edit the connection.", texts.Name(target.Config.Engine))
	}
	if c.Engine.Server != nil {
		target.Config.Secrets.Password = w.passwordOf(target)
	}
	var err error
	if target.Sample {
		if c.sampleDir, err = os.MkdirTemp("", "keyplan-sample-"); err == nil {
			target.Config.Path = filepath.Join(c.sampleDir, w.sample.FileName)
			err = os.WriteFile(target.Config.Path, w.sample.Content, 0o600)
		}
	}
	if err == nil {
		c.provider, err = c.Engine.Open(ctx, target.Config)
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(c.sampleDir))
	}
	c.Target = target
	c.noHistory.Store(target.NoHistory)
	c.resolveAbilities()
	c.rememberIdentity()
	c.refreshMarks()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.open = append(w.open, c)
	return c, nil
}

// passwordOf lets KEYPLAN_PASSWORD override a saved password, and stand in for a
// missing one. It is meant for one server, the first, and the window may open many.
func (w *Workbench) passwordOf(target Target) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	location, own := w.Location(target.Config), target.Config.Secrets.Password
	w.firstServer = cmp.Or(w.firstServer, location)
	if location != w.firstServer || (own != "" && !target.Saved) {
		return own
	}
	return cmp.Or(os.Getenv("KEYPLAN_PASSWORD"), own)
}

// Close ends the connection.
func (c *Connection) Close() (err error) {
	c.closing.Do(func() {
		if c.console != nil {
			err = c.console.Close()
		}
		err = errors.Join(err, c.provider.Close(), os.RemoveAll(c.sampleDir))
		w := c.workbench
		w.mu.Lock()
		defer w.mu.Unlock()
		w.open = slices.DeleteFunc(w.open, func(other *Connection) bool { return other == c })
	})
	return err
}

func (c *Connection) runner(lane Lane) providers.Runner {
	if lane == Console && c.console != nil {
		return c.console
	}
	return c.provider
}

// Status tells where a session stands. It does no I/O.
func (c *Connection) Status(lane Lane) providers.Status { return c.runner(lane).Status() }

// inView reports whether a lane is in the database that the inventory describes.
func (c *Connection) inView(lane Lane) bool {
	return c.Status(lane).Database == c.Status(Shared).Database
}

// event starts a history event about a statement.
func (c *Connection) event(kind history.Kind, lane Lane, statement providers.Statement) history.Event {
	return history.Event{
		Time: time.Now(), Kind: kind, Dialect: c.Engine.ID, ReadOnly: statement.ReadOnly,
		Connection: c.Target.Name, Location: c.location(), Database: c.Status(lane).Database,
		Statement: texts.Bytes(statement.Redacted), Altered: statement.Redacted != statement.Text,
	}
}

// location is the same each time that the database is opened.
func (c *Connection) location() string {
	if c.Target.Sample {
		return SampleTarget
	}
	return c.workbench.Location(c.Target.Config)
}

// Owns reports whether an event happened where this connection leads, under whatever name.
func (c *Connection) Owns(event history.Event) bool { return event.Location == c.location() }

// Dialect is the connection's statement language, with key queries where they run.
func (c *Connection) Dialect() providers.Dialect { return keyquery.DialectOf(c.provider) }

// KeepsHistory reports whether the connection's statements are recorded.
func (c *Connection) KeepsHistory() bool { return !c.noHistory.Load() }

// KeepHistory switches the history on or off, for good if the connection is a saved one.
func (c *Connection) KeepHistory(keep bool) {
	c.noHistory.Store(!keep)
	if c.Target.Saved {
		c.workbench.Remember(func(s *settings.Settings) {
			s.UpdateConnection(c.Target.Name, func(p *settings.Profile) { p.NoHistory = !keep })
		})
	}
}

// record appends to the history, unless the connection keeps none. A failure
// also becomes a notice, so most callers can go on.
func (c *Connection) record(events ...history.Event) error {
	if !c.KeepsHistory() || len(events) == 0 {
		return nil
	}
	err := c.workbench.History.Append(events...)
	if err != nil {
		err = fmt.Errorf("the history is not being saved: %w", err)
		c.workbench.notify(err)
	}
	return err
}
