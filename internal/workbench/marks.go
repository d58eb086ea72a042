package workbench

import (
	"context"
	"slices"
	"time"

	"keyplan/internal/settings"
	"keyplan/internal/texts"
)

// Marks are the safeguards that hold for a connection now. They are those that it was
// opened with, and any that the settings have gained since.
type Marks struct {
	Production, ReadOnly bool

	// name confirms a wipe: that of the connection which carries the production mark.
	name string
	// why is a sentence on why it counts as production.
	why string
}

// Words lists the marks.
func (m Marks) Words() []string {
	profile := settings.Profile{Production: m.Production}
	profile.Config.ReadOnly = m.ReadOnly
	return profile.Marks()
}

// Marks returns the marks as last seen. It does no I/O.
func (c *Connection) Marks() Marks { return *c.marks.Load() }

// Mode lists what keeps writes out or guards them, or is empty if the connection is simply writable.
func (c *Connection) Mode() []string {
	marks, status := c.Marks(), c.Status(Shared)
	words := marks.Words()
	if status.Replica {
		words = append(words, "replica")
	}
	if status.Locked && !marks.ReadOnly {
		words = append(words, "locked")
	}
	return words
}

// WatchMarks calls changed when another Keyplan has changed the marks of an open
// connection, until ctx ends. The gate does not rely on it, and looks for itself.
func (w *Workbench) WatchMarks(ctx context.Context, changed func()) {
	seen := map[*Connection]Marks{}
	for tick := time.Tick(2 * time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		w.reloadMarks()
		now, differs := map[*Connection]Marks{}, false
		for _, c := range w.connections() {
			now[c] = c.Marks()
			differs = differs || now[c] != seen[c]
		}
		seen = now
		if differs {
			changed()
		}
	}
}

func (w *Workbench) connections() []*Connection {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.open)
}

func (w *Workbench) reloadMarks() {
	_ = w.Settings.Reload() // a failure hides the marks, which refreshMarks sees
	connections := w.connections()
	for _, c := range connections {
		c.rememberIdentity()
	}
	for _, c := range connections {
		c.refreshMarks()
	}
}

// identity is what the server has told the connection's sessions of itself.
func (c *Connection) identity() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.Status(Shared).Identity,
		c.Status(Console).Identity))))
}

// earlierIdentities is how many ids are kept beside those that a server has now. Its
// replicas and a server that was rolled back may still answer to them.
const earlierIdentities = 16

// rememberIdentity adds what the server says of itself to each marked connection that leads here.
func (c *Connection) rememberIdentity() {
	w, ids := c.workbench, c.identity()
	for _, saved := range w.Settings.Get().Connections {
		isNew := func(id string) bool { return !slices.Contains(saved.Identity, id) }
		if !saved.Production || !slices.ContainsFunc(ids, isNew) || !w.samePlace(saved.Config, c.Target.Config) {
			continue
		}
		w.Remember(func(s *settings.Settings) {
			s.UpdateConnection(saved.Name, func(p *settings.Profile) {
				earlier := slices.DeleteFunc(p.Identity, func(id string) bool { return slices.Contains(ids, id) })
				p.Identity = append(earlier[max(0, len(earlier)-earlierIdentities):], ids...)
			})
		})
	}
}

func (c *Connection) refreshMarks() {
	w, target, ids := c.workbench, c.Target, c.identity()
	marks := Marks{ReadOnly: target.Config.ReadOnly}
	mark := func(name, why string) {
		if !marks.Production {
			marks.Production, marks.name, marks.why = true, name, why
		}
	}
	const own = "This connection is marked production, so every write asks."
	if target.Production {
		mark(target.Name, own)
	}
	for _, saved := range w.Settings.Get().Connections {
		samePlace := w.samePlace(saved.Config, target.Config)
		sameServer := saved.Config.Engine == target.Config.Engine && overlap(saved.Identity, ids)
		switch {
		case samePlace && target.Saved && saved.Name == target.Name:
			marks.ReadOnly = marks.ReadOnly || saved.Config.ReadOnly
			if saved.Production {
				mark(saved.Name, own)
			}
		case saved.Production && (samePlace || sameServer):
			mark(saved.Name, "This is the same data as "+texts.Name(saved.Name)+", which is marked production, so every write asks.")
		}
	}
	if hidden := w.Settings.HiddenMarks(); hidden != "" {
		mark(target.Name, hidden)
	}
	c.marks.Store(&marks)
}

// Save saves a connection, in place of the one called replaces if that is not "".
// Errors are those of [settings.Store.SaveConnection].
func (w *Workbench) Save(target Target, replaces string) error {
	target.Identity = nil
	if old, ok := w.Settings.Get().Connection(replaces); ok && target.Production &&
		w.samePlace(old.Config, target.Config) {
		target.Identity = old.Identity
	}
	return w.Settings.SaveConnection(target.Profile, replaces)
}

// identifyLimit bounds the wait for a server that is only being saved.
const identifyLimit = 3 * time.Second

// Identify connects to a saved production server once, so that the mark holds at
// its other addresses too. It does nothing for any other target.
func (w *Workbench) Identify(ctx context.Context, target Target) error {
	if !target.Production || target.Config.Path != "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, identifyLimit)
	defer cancel()
	c, err := w.Open(ctx, target, OpenOptions{})
	if err != nil {
		return err
	}
	return c.Close()
}
