package workbench

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// Bounds of what a document holds. Saving has none.
const (
	MaxLoadedRows  = 1_000_000
	maxLoadedBytes = 256 << 20
	maxLoadedText  = 32 << 20
)

// Document is something to look at: a key, a group or a statement's result. It knows
// how to page itself and how to read itself again. It never changes: its methods return
// the next state, so they can run in the background. A connection can have many.
type Document struct {
	// Title is the statement behind it, or else its name.
	Title string
	// Objective is what was asked in words, where the statement is its draft.
	Objective string
	// Change is the id of the change that the statement made, or "".
	Change string
	// Grid has the rows that are loaded. It is nil before Load, and where there are none.
	Grid *explorer.Grid
	// Value is set for a key.
	Value *providers.Value
	// Table is set for the rows of a table of keys or elements.
	Table *explorer.KeyTable
	// Group is set for a group or folder of the explorer.
	Group *inventory.Group
	// Patched says that only some of the rows were read again, by [Document.Refresh].
	Patched bool
	// Live says that reading it again unasked is harmless.
	Live bool
	// Deleted says that the rows are keys of which only their history is left.
	Deleted bool
	// Elapsed is how long the first page took.
	Elapsed time.Duration

	conn *Connection
	// titled says that Title is no statement, although the document can be read again.
	titled bool
	// read reads the first page again, with cells cut at a size. It is nil where that
	// would repeat a write.
	read func(ctx context.Context, maxCellBytes int) (*providers.Result, error)
	// query is set where Title is a key query. That runs on between pages, so it reports to
	// whoever has last asked for some.
	query    *keyquery.Query
	progress *progressSlot
}

// progressSlot passes reports on. A document that runs no key query has none.
type progressSlot struct {
	to atomic.Pointer[providers.Progress]
}

func (s *progressSlot) set(progress providers.Progress) {
	if s != nil {
		s.to.Store(&progress)
	}
}

func (s *progressSlot) report(done, total int64) {
	if to := s.to.Load(); to != nil {
		to.Report(done, total)
	}
}

// GroupDocument returns the document of a table's rows, or of a prefix's keys as a table, not yet loaded.
func (c *Connection) GroupDocument(group *inventory.Group) *Document {
	document := c.ScanDocument(group)
	if c.Can.Queries && group.Prefix != "" {
		document = c.TableDocument(explorer.PrefixTable(group.Prefix))
	}
	document.Group = group
	return document
}

// ScanDocument returns the document of the engine's own listing of a group, not yet loaded.
func (c *Connection) ScanDocument(group *inventory.Group) *Document {
	statement, err := c.Compose(explorer.Browse(group))
	if err != nil {
		fail := func(context.Context, int) (*providers.Result, error) { return nil, err }
		return &Document{conn: c, Title: group.Name, read: fail}
	}
	return &Document{conn: c, Title: statement.Redacted, read: c.reader(RunRequest{}, statement), Live: true}
}

// KeyDocument returns the document of a key, not yet loaded.
func (c *Connection) KeyDocument(name string) *Document {
	value := &providers.Value{KeyInfo: inventory.KeyInfo{Key: inventory.Key{Name: name}}}
	return &Document{conn: c, Title: texts.Name(name), Value: value, Live: true}
}

// DeletedDocument returns the list of keys that once existed, not yet loaded. It needs [Abilities.Archive].
func (c *Connection) DeletedDocument() *Document {
	read := func(ctx context.Context, _ int) (*providers.Result, error) { return c.able.archive.DeletedKeys(ctx) }
	return &Document{conn: c, Title: "Deleted keys: open one to see its history", read: read, Live: true, Deleted: true, titled: true}
}

// RowsDocument returns a document of rows that cannot be read again. result may be nil.
func (c *Connection) RowsDocument(title string, result *providers.Result) *Document {
	document := &Document{conn: c, Title: title}
	if result != nil {
		document.Grid = explorer.NewGrid(result, c.Inventory())
	}
	return document
}

// OutcomeDocument returns the document of a statement that was run in a lane.
func (c *Connection) OutcomeDocument(outcome *Outcome, lane Lane) *Document {
	document := &Document{conn: c, Title: outcome.Statement.Redacted, Elapsed: outcome.Elapsed, Change: outcome.Change}
	if outcome.Result == nil {
		return document
	}
	if outcome.Statement.ReadOnly && outcome.Statement.Risk == providers.Safe {
		document.query, document.progress = keyquery.Of(outcome.Statement), &progressSlot{}
		document.read = c.reader(RunRequest{Lane: lane, Progress: document.progress.report}, outcome.Statement)
		// In a console with a session of its own, a read could join a transaction.
		document.Live = lane == Shared || c.console == nil
		document.Live = document.Live && (document.query == nil || !c.Marks().Production)
	}
	document.Grid = document.gridOf(outcome.Result)
	return document
}

// gridOf lays a result out. A key query has chosen its own columns, and one that it calls
// value need not be the key's, so no declared schema is spread over it.
func (d *Document) gridOf(result *providers.Result) *explorer.Grid {
	if d.query != nil {
		return explorer.NewGrid(result, nil)
	}
	return explorer.NewGrid(result, d.conn.Inventory())
}

// reader runs a known read past the gate, and keeps it out of the history.
func (c *Connection) reader(
	request RunRequest, statement providers.Statement,
) func(context.Context, int) (*providers.Result, error) {
	return func(ctx context.Context, maxCellBytes int) (*providers.Result, error) {
		if !statement.ReadOnly || statement.Risk != providers.Safe {
			return nil, providers.Errorf(providers.CodeInvalid, "This is not known to be a read, so it runs only from the console.")
		}
		return c.start(ctx, statement, request, providers.RunOptions{MaxCellBytes: maxCellBytes})
	}
}

// HasStatement reports whether Title is a statement that reads the document again.
func (d *Document) HasStatement() bool { return d.read != nil && !d.titled }

// IsText reports whether the document is one string, and not rows.
func (d *Document) IsText() bool { return d.Value != nil && explorer.IsText(d.Value.Type) }

// Close releases the pages that were not read. d may be nil.
func (d *Document) Close() {
	if d != nil && d.Grid != nil {
		d.Grid.Source.Close()
	}
}

// Arranged returns the document with another sort and filter of the same rows.
func (d *Document) Arranged(grid *explorer.Grid) *Document {
	next := *d
	next.Grid = grid
	return &next
}

// Load reads the document afresh: as many rows as it has now, arranged alike. It
// returns a document with an error too. The caller closes both d and that.
func (d *Document) Load(ctx context.Context, progress providers.Progress) (*Document, error) {
	next, started := d.Arranged(nil), time.Now()
	next.Patched = false
	d.progress.set(progress)
	result, err := next.firstPage(ctx)
	next.Elapsed = time.Since(started)
	if result == nil {
		return next, err
	}
	next.Grid = next.gridOf(result)
	if d.Grid != nil {
		next.Grid, err = extend(ctx, next.Grid, len(d.Grid.Source.Rows), progress)
		if len(next.Grid.Columns) == len(d.Grid.Columns) {
			next.Grid = next.Grid.Arranged(d.Grid.Arrangement)
		}
	}
	return next, err
}

func (d *Document) firstPage(ctx context.Context) (*providers.Result, error) {
	c := d.conn
	if d.Value != nil {
		value, err := c.ReadValue(ctx, d.Value.Name)
		if err != nil {
			return nil, err
		}
		if value.Type != d.Value.Type || !value.Exists {
			d.Table, d.query, d.Live = nil, nil, true // its sort and filters were for what the key was
		}
		d.Value = value
		if d.Table == nil {
			return d.valuePage(), nil
		}
	}
	if d.Table != nil {
		if err := d.openTable(ctx); err != nil {
			return nil, err
		}
	}
	return d.read(ctx, c.options.MaxCellBytes)
}

// valuePage completes the document of a key, under the name of the read that fits its type.
func (d *Document) valuePage() *providers.Result {
	c, value := d.conn, d.Value
	d.Title, d.read = texts.Name(value.Name), nil
	statement, err := c.Compose(providers.Intent{Op: providers.OpRead, Key: value.Name, Type: value.Type})
	if err == nil && value.Exists {
		d.Title, d.read = statement.Redacted, c.reader(RunRequest{}, statement)
	}
	return value.Page
}

// More loads pages until there are that many rows, and at least one more than now.
// With an error it returns what it has. The result takes the place of d.
func (d *Document) More(ctx context.Context, rows int, progress providers.Progress) (*Document, error) {
	loaded := len(d.Grid.Source.Rows)
	if loaded >= MaxLoadedRows || (d.IsText() && loaded*providers.MaxValueBytes >= maxLoadedText) {
		return d, providers.Errorf(providers.CodeTooLarge, "The window holds no more of this. Save it to a file to get the rest.")
	}
	d.progress.set(progress)
	longer, err := extend(ctx, d.Grid.Arranged(explorer.Arrangement{}), max(rows, loaded+1), progress)
	return d.Arranged(longer.Arranged(d.Grid.Arrangement)), err
}

// extend adds pages until the grid has the given number of rows, or is as large as a document may be.
func extend(ctx context.Context, grid *explorer.Grid, rows int, progress providers.Progress) (*explorer.Grid, error) {
	for bytes := 0; grid.Source.Next != nil && len(grid.Source.Rows) < rows && bytes < maxLoadedBytes; {
		page, err := grid.Source.Next(ctx)
		if err != nil {
			return grid, err
		}
		for _, row := range page.Rows {
			for _, cell := range row {
				bytes += len(cell.Text)
			}
		}
		grid = grid.Extended(page)
		progress.Report(int64(len(grid.Source.Rows)), grid.Source.Total)
	}
	return grid, nil
}

// Save saves all rows, as JSON if the file's name ends so, and else as CSV. If only
// a part is loaded, all of it is read again.
func (d *Document) Save(ctx context.Context, path string, ask Asker) (rows int64, err error) {
	result := d.Grid.Source
	isCut := func(row []providers.Cell) bool { return slices.ContainsFunc(row, providers.Cell.Partial) }
	partial := result.Next != nil || slices.ContainsFunc(result.Rows, isCut)
	if partial && d.read == nil {
		return 0, providers.Errorf(providers.CodeUnsupported, "Only a part of this result is here, and reading it again would repeat a write. Load all of it first.")
	}
	err = d.conn.workbench.SaveFile(ctx, path, ask, func(out io.Writer) (err error) {
		if partial {
			if result, err = d.read(ctx, 0); err != nil {
				return err
			}
			defer result.Close()
		}
		if strings.EqualFold(filepath.Ext(path), ".json") {
			rows, err = explorer.WriteJSON(ctx, out, result)
			return err
		}
		// Without the mark, Excel takes the file for a legacy encoding.
		if _, err = io.WriteString(out, "\ufeff"); err == nil {
			rows, err = explorer.WriteCSV(ctx, out, d.Grid.Flatten(result))
		}
		return err
	})
	return rows, err
}
