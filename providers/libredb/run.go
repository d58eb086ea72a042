package libredb

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/libredb/store"
)

var entryColumns = []string{"key", "value"}

func (p *provider) Run(
	ctx context.Context, statement providers.Statement, options providers.RunOptions,
) (*providers.Result, error) {
	c, ok := statement.Native.(command)
	if !ok {
		return nil, providers.Errorf(providers.CodeInvalid, "This is not a LibreDB statement, so it did not run. %s", grammar)
	}
	if c.writes() {
		return p.runWrite(ctx, c, options)
	}
	snapshot, err := p.file.Read(ctx)
	if err != nil {
		return nil, err
	}
	all := visible(snapshot)
	from, to := c.span(all)
	result, err := entryPages{keys: all, first: from, end: to, maxCellBytes: options.MaxCellBytes}.from(ctx, from, nil)
	if err == nil && from == to {
		result.Notes = []string{c.whyEmpty()}
	}
	return result, err
}

// span returns the half-open positions of the keys that a read asks for.
func (c command) span(all keys) (from, to int) {
	switch c.verb {
	case verbPrefix:
		return inventory.Span(all, c.key)
	case verbRange:
		return all.Search(c.key), all.Search(max(c.key, c.value))
	}
	return all.Search(c.key), all.Search(c.key + "\x00")
}

func (c command) whyEmpty() string {
	var why string
	switch {
	case c.verb == verbRange && c.key >= c.value:
		return "The range is empty, since START must sort before END, and END is left out."
	case c.verb == verbRange:
		why = fmt.Sprintf("No key lies from %s up to %s.", texts.ShortName(c.key), texts.ShortName(c.value))
	case store.Reserved(c.key):
		return "Keys that start with a NUL byte are LibreDB's own, and reads leave them out."
	case c.verb == verbPrefix:
		why = fmt.Sprintf("No key starts with %s.", texts.ShortName(c.key))
	default:
		why = fmt.Sprintf("There is no key %s.", texts.ShortName(c.key))
	}
	if c.wildcard(nil) {
		why += " LibreDB has no wildcards: the * was taken literally."
	}
	return why
}

// entryPages pages through one snapshot, so later writes neither repeat nor skip a row.
type entryPages struct {
	keys         keys
	first, end   int
	maxCellBytes int
}

// from returns the page at a position. ahead is the entries from there on that have been read.
func (e entryPages) from(ctx context.Context, start int, ahead []store.Entry) (page *providers.Result, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(ahead) == 0 {
		if ahead, err = e.read(start); err != nil {
			return nil, err
		}
	}
	rows := min(providers.PageRows, len(ahead))
	page = &providers.Result{Columns: entryColumns, Keyed: true, Rows: make([][]providers.Cell, 0, rows)}
	cells := make([]providers.Cell, 2*rows)
	for slot := range e.keys.between(start, start+rows) {
		// The name stays whole, since other views look the key up by it.
		cells[0], cells[1] = providers.Text(slot.Key), cutCell(ahead[0].Value, slot.Length, e.maxCellBytes)
		page.Rows, cells, ahead = append(page.Rows, cells[:2:2]), cells[2:], ahead[1:]
	}
	if total := e.end - e.first; total > rows {
		page.Total = int64(total)
	}
	if next := start + rows; next < e.end {
		page.Next = func(ctx context.Context) (*providers.Result, error) { return e.from(ctx, next, ahead) }
	}
	return page, nil
}

// read returns entries from a position on, as many as one batch holds at most. The
// further a reader has come, the further it reads ahead, because values that lie all
// over a large file are read far faster together than a page at a time.
func (e entryPages) read(start int) ([]store.Entry, error) {
	end := min(start+max(providers.PageRows, 2*(start-e.first)), e.end)
	return e.keys.snapshot.Batch(func(yield func(store.Slot) bool) {
		for slot := range e.keys.between(start, end) {
			if !yield(cellPart(slot, 0, e.maxCellBytes)) {
				return
			}
		}
	}, end-start)
}

func (p *provider) runWrite(ctx context.Context, c command, options providers.RunOptions) (*providers.Result, error) {
	var existed bool
	write := &providers.Write{Record: providers.Record{Key: inventory.Key{Name: c.key}}}
	if c.verb == verbPut {
		write.Type, write.Value = inventory.TypeString, c.value
		write.Result.Add(&write.Record)
	}
	notes, err := p.write(ctx, func(tx *transaction) error {
		if !options.Confirmed {
			if err := c.stillHarmless(tx.Snapshot); err != nil {
				return err
			}
		}
		existed = tx.Get(c.key).Exists
		if options.Journal != nil {
			if _, err := tx.prepare(options.Journal, []*providers.Write{write}); err != nil {
				return err
			}
		}
		return tx.Add(entryOf(write))
	})
	if err != nil {
		return nil, err
	}
	return &providers.Result{
		Columns: []string{"key", "result"},
		Rows:    [][]providers.Cell{{providers.Text(c.key), providers.Text(c.outcome(existed))}},
		Notes:   notes,
	}, nil
}

// stillHarmless fails if the gate would now ask about a write.
func (c command) stillHarmless(snapshot *store.Snapshot) error {
	impact, err := impactOf(snapshot, []command{c})
	if err != nil || (!impact.Loses && len(impact.Warnings) == 0) {
		return err
	}
	why := texts.ShortName(c.key) + " exists now."
	if !impact.Loses {
		why = impact.Warnings[0]
	}
	return providers.Errorf(providers.CodeChanged, "%s Nothing was written; run it again to confirm.", why)
}

func (c command) outcome(existed bool) string {
	switch {
	case c.verb == verbPut && existed:
		return "replaced"
	case c.verb == verbPut:
		return "created"
	case existed:
		return "deleted"
	}
	return "did not exist"
}

// count returns a number with its noun: "1,200 keys".
func count(n int64, noun string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(n), noun, "")
}
