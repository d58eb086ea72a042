package workbench

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"keyplan/internal/export"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Source is keys to compare or to copy: a connection's database, or an export.
type Source struct {
	// Name is fit to show.
	Name string
	// Conn is nil for an export.
	Conn *Connection
	// Origin is zero unless the source is a snapshot.
	Origin providers.Origin

	// live says that its keys may change between two readings.
	live   bool
	export func(ctx context.Context, selection providers.Selection, emit emitter) error
	// path is that of its file, or "". file is open for an export alone.
	path string
	file *os.File
}

// Source returns the connection's database. It needs [Abilities.Bulk].
func (c *Connection) Source() *Source {
	s := &Source{Name: texts.Escape(c.Target.Name), Conn: c, live: true, export: c.able.bulk.Export,
		path: c.Target.Config.Path}
	if database := c.Status(Shared).Database; database != "" && database != "0" {
		s.Name += "/" + texts.Escape(database)
	}
	if c.able.snapshot != nil {
		s.Origin, s.live = c.able.snapshot.Origin(), false
	}
	return s
}

// TellApart adds folders to the names of two files that are called the same, as most snapshots are.
func TellApart(a, b *Source) {
	x, y := filepath.Dir(a.path), filepath.Dir(b.path)
	for ; a.Name == b.Name && x != y; x, y = filepath.Dir(x), filepath.Dir(y) {
		if x == filepath.Dir(x) && y == filepath.Dir(y) {
			return // They differ only in their drives.
		}
		a.Name = filepath.Join(texts.Escape(filepath.Base(x)), a.Name)
		b.Name = filepath.Join(texts.Escape(filepath.Base(y)), b.Name)
	}
}

// caveats are sentences on keys that one may expect of a snapshot, and that the source lacks.
func (s *Source) caveats(ctx context.Context) []string {
	if !s.IsSnapshot() {
		return nil
	}
	status := s.Conn.Status(Shared)
	databases, _ := s.Conn.Databases(ctx) // a snapshot has them in memory
	var others []string
	for _, database := range databases {
		if database.Name != status.Database {
			others = append(others, database.Name)
		}
	}
	if others == nil || s.Conn.Target.Config.Database != "" {
		return status.Notices
	}
	return append(status.Notices, fmt.Sprintf("Only database %s of %s was read. Others that have keys: %s.",
		status.Database, texts.Name(filepath.Base(s.path)), texts.Shorten(strings.Join(others, ", "), 200)))
}

// IsSnapshot reports whether the source tells when it was taken.
func (s *Source) IsSnapshot() bool { return !s.Origin.TakenAt.IsZero() }

// Writable reports whether keys can be copied to the source.
func (s *Source) Writable() bool { return s.live && !s.Conn.Marks().ReadOnly }

// LeadsTo reports whether the connection is one to a target's database.
func (c *Connection) LeadsTo(target Target) bool {
	wanted := target.Config.Database
	return c.workbench.samePlace(c.Target.Config, target.Config) &&
		(wanted == c.Target.Config.Database || wanted == c.Status(Shared).Database)
}

// OpenExport returns the keys of a file that Import would take. It is for a file in which
// [Workbench.Resolve] has found no database.
func (w *Workbench) OpenExport(path string) (*Source, error) {
	file, size, err := w.openInput(path)
	if err != nil {
		return nil, err
	}
	s, records := &Source{Name: texts.Escape(filepath.Base(path)), file: file}, recordsOf(file, size)
	s.export = func(ctx context.Context, selection providers.Selection, emit emitter) error {
		selected := selects(selection)
		for record, err := range records {
			if err != nil {
				return providers.Errorf(providers.CodeOf(err), "%s: %w", s.Name, err)
			}
			if selected(record.Name) {
				err = emit(record)
			}
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
		}
		return nil
	}
	if s.path, err = filepath.Abs(path); err == nil && !startsAsExport(path, records) {
		err = providers.Errorf(providers.CodeNotADatabase, "%s is neither a database nor an export that Keyplan knows. Check that it is the right file.", texts.Name(path))
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return s, nil
}

// startsAsExport reports whether a file has an export's header, or else a first record.
func startsAsExport(path string, records providers.Records) bool {
	head, _ := readHead(path, 4096)
	hasHeader, _ := export.Sniff(head)
	for _, err := range records {
		return hasHeader || err == nil
	}
	return true
}

func selects(selection providers.Selection) func(name string) bool {
	if selection.Keys == nil {
		pattern := selection.Glob()
		return func(name string) bool { return inventory.MatchGlob(pattern, name) }
	}
	listed := make(map[string]bool, len(selection.Keys))
	for _, name := range selection.Keys {
		listed[name] = true
	}
	return func(name string) bool { return listed[name] }
}

// Close closes an export. A connection stays its opener's to close.
func (s *Source) Close() {
	if s.file != nil {
		s.file.Close()
	}
}

// holdsSameData reports whether two connections lead to one database, by whatever address.
func (c *Connection) holdsSameData(other *Connection) bool {
	mine, theirs := c.Status(Shared), other.Status(Shared)
	ids := c.identity()
	if !mine.Replica && !theirs.Replica {
		// A server that was started from another's snapshot answers to that one's replication id.
		ids = slices.DeleteFunc(ids, func(id string) bool { return strings.HasPrefix(id, "repl:") })
	}
	return mine.Database == theirs.Database &&
		(c.workbench.samePlace(c.Target.Config, other.Target.Config) || overlap(ids, other.identity()))
}
