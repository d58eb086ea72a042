package workbench

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	"keyplan/internal/export"
	"keyplan/internal/files"
	"keyplan/internal/texts"
	"keyplan/providers"
)

// Export saves keys to a file, which is replaced only when all of them are written.
// An earlier export is renewed unasked, unless the new one is empty.
func (c *Connection) Export(
	ctx context.Context, path string, selection providers.Selection, request BulkRequest,
) (int64, error) {
	if !c.Can.Bulk {
		return 0, c.Lacks("Export")
	}
	var records int64
	return c.writeExport(ctx, path, request.Ask, func(emit func(*providers.Record) error) error {
		return c.able.bulk.Export(ctx, selection, func(record *providers.Record) error {
			records++
			request.Progress.Report(records, providers.Unknown)
			return emit(record)
		})
	})
}

func (c *Connection) writeExport(
	ctx context.Context, path string, ask Asker, source func(emit func(*providers.Record) error) error,
) (keys int64, err error) {
	file := output{workbench: c.workbench, path: path, ask: ask, renews: true}
	err = file.save(ctx, func(w io.Writer) (err error) {
		keys, err = export.Write(w, c.Engine.ID, source)
		file.renews = keys > 0
		return err
	})
	return keys, err
}

// SaveValue saves the exact bytes of a string or JSON key.
func (c *Connection) SaveValue(ctx context.Context, name, path string, ask Asker) error {
	if !c.Can.Keys {
		return c.Lacks("Saving a value")
	}
	return c.workbench.SaveFile(ctx, path, ask, func(w io.Writer) error { return c.able.keys.SaveValue(ctx, name, w) })
}

// SaveFile writes a file for the user, whole or not at all. It asks before it replaces
// a file, and never replaces a database.
func (w *Workbench) SaveFile(ctx context.Context, path string, ask Asker, write func(io.Writer) error) error {
	return (&output{workbench: w, path: path, ask: ask}).save(ctx, write)
}

// output is a file that is about to be saved.
type output struct {
	workbench *Workbench
	path      string
	// ask is nil where nothing may be replaced that needs a question.
	ask Asker
	// renews says that the new content may take the place of an export unasked.
	renews bool
	agreed bool
}

func (o *output) save(ctx context.Context, write func(io.Writer) error) error {
	if err := o.mayReplace(ctx); err != nil {
		return err
	}
	var refusal error
	err := files.Replace(o.path, func(w io.Writer) error {
		if err := write(w); err != nil {
			return err
		}
		// Writing may take minutes, in which another program can make the file.
		refusal = o.mayReplace(ctx)
		return refusal
	})
	if err != nil && refusal == nil {
		return providers.Errorf(providers.CodeOf(err), "%s %s was not written.", Message(err), texts.Name(o.path))
	}
	return err
}

// serverFiles know the files of database servers, and those beside a database file, by
// their name or their start. An AOF may be empty and in use, so its name has to do.
var serverFiles = sync.OnceValues(func() (name, start *regexp.Regexp) {
	return regexp.MustCompile(`(?i)(\.rdb|\.aof|\.aof\.manifest|\.wal|\.wt|-wal|-shm|-journal)$`),
		regexp.MustCompile(`^(REDIS\d{4}|VALKEY\d{3}|(#TS:\d+\r\n)?\*\d+\r\n\$\d+\r\n|file \S+ seq \d+ type )`)
})

func (o *output) mayReplace(ctx context.Context) error {
	name := texts.Name(o.path)
	if engine, err := o.workbench.engineOfFile(o.path); err == nil {
		return providers.Errorf(providers.CodeInvalid, "%s is the name of a %s database, which is never saved over. Choose another name.", name, engine.Title)
	}
	info, err := os.Stat(o.path)
	if err != nil || !files.IsFile(info) {
		return nil // there is nothing to lose, or Replace says what is wrong
	}
	serverName, serverStart := serverFiles()
	refusal := providers.Errorf(providers.CodeInvalid, "%s is a database's snapshot or log, which is never saved over. Choose another name.", name)
	// The name comes first: closing such a file would drop the locks that SQLite holds on it.
	linked, _ := filepath.EvalSymlinks(o.path) // a link is saved through, to the file that it leads to
	if serverName.MatchString(o.path) || serverName.MatchString(linked) {
		return refusal
	}
	head, _ := readHead(o.path, 4096) // one that cannot be read is asked about
	if serverStart.Match(head) {
		return refusal
	}
	isExport, isEmpty := export.Sniff(head)
	if o.agreed || info.Size() == 0 || (isExport && (o.renews || isEmpty)) {
		return nil
	}
	reason := "What it holds would be lost."
	if isExport {
		reason = "It is an export that holds keys, and what would replace it holds none."
	}
	if o.ask == nil {
		return providers.Errorf(providers.CodeInvalid, "%s exists. Choose a new name.", name)
	}
	question := &Question{Title: "Replace the file?", Verb: "Replace", What: "Replace " + name, Reasons: []string{reason}}
	err = question.put(ctx, o.ask)
	o.agreed = err == nil
	return err
}
