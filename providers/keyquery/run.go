package keyquery

import (
	"context"
	"strings"
	"time"

	"keyplan/providers"
	"keyplan/providers/keyquery/internal/vtab"
)

const (
	// pageWait is how long a page that has a row waits for more.
	pageWait     = 30 * time.Millisecond
	maxPageBytes = 8 << 20
	// aheadRows is how far the query runs ahead of its reader.
	aheadRows = 256
)

// Run starts a query that reads, and returns its first page. Pages come as rows do, and the
// last has the notes. The end of a context stops the query if that is waiting for a page.
func (q *Query) Run(ctx context.Context, streamer providers.KeyStreamer, options Options) (*providers.Result, error) {
	if q.write != nil {
		return nil, providers.Errorf(providers.CodeInvalid, "This key query writes, so it runs only as a change.")
	}
	t, err := q.expanded(ctx, streamer, options)
	if err != nil {
		return nil, err
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	p := &pager{rows: make(chan []providers.Cell, aheadRows), stop: stop, full: options.FullPages}
	p.keyed = t.columns[0].builtIn() == Key
	for _, c := range t.columns {
		p.columns = append(p.columns, c.name)
	}
	go func() {
		defer close(p.rows)
		e := newExecution(t, streamer, options)
		p.err = q.explain(e.run(running, func(row []vtab.Value) error {
			select {
			case p.rows <- cellsOf(row, options.MaxCellBytes):
				return nil
			case <-running.Done():
				return running.Err()
			}
		}))
		p.notes = e.notes(q)
	}()
	return p.next(ctx)
}

// expanded returns the translation in which each * has its columns.
func (q *Query) expanded(ctx context.Context, streamer providers.KeyStreamer, options Options) (*translation, error) {
	if len(q.stars) == 0 {
		return q.translation, nil
	}
	columns := map[Source][]string{}
	for _, s := range q.stars {
		sample, err := s.Sample(ctx, streamer, options)
		if err != nil {
			return nil, err
		}
		columns[s.Source] = sample.Columns
	}
	t, fault := translate(q.tokens, func(s Source) []string { return columns[s] })
	if fault != nil {
		return nil, providers.Errorf(providers.CodeStatement, "%s", fault.words(q.text, q.line))
	}
	return t, nil
}

func cellsOf(row []vtab.Value, maxBytes int) []providers.Cell {
	cells := make([]providers.Cell, len(row))
	for i, v := range row {
		switch v.Kind {
		case vtab.Null:
			cells[i] = providers.Null
		case vtab.Integer, vtab.Real:
			cells[i] = providers.Cell{Kind: providers.KindNumber, Text: spell(v)}
		default:
			cells[i] = providers.Text(v.Bytes).Cut(maxBytes)
			cells[i].Text = strings.Clone(cells[i].Text)
		}
	}
	return cells
}

// pager collects the rows of a running query into pages.
type pager struct {
	columns []string
	keyed   bool
	full    bool
	rows    chan []providers.Cell
	stop    context.CancelFunc
	// err and notes are set when rows is closed.
	err   error
	notes []string
}

var errStopped = providers.Errorf(providers.CodeStopped,
	"The query was stopped before its end, so it has no totals. Run it again for the rest.%.0w", context.Canceled)

func (p *pager) next(ctx context.Context) (*providers.Result, error) {
	page := &providers.Result{Columns: p.columns, Keyed: p.keyed, Next: p.next, Release: p.stop}
	var enough <-chan time.Time
	for bytes := 0; len(page.Rows) < providers.PageRows && bytes < maxPageBytes; {
		select {
		case row, more := <-p.rows:
			if !more {
				return p.last(page)
			}
			page.Rows = append(page.Rows, row)
			if enough == nil && !p.full {
				enough = time.After(pageWait)
			}
			for _, cell := range row {
				bytes += len(cell.Text)
			}
		case <-enough:
			return page, nil
		case <-ctx.Done():
			p.stop()
			for range p.rows {
			}
			p.err = errStopped // rows were dropped, even if the query has ended by itself
			return nil, errStopped
		}
	}
	return page, nil
}

func (p *pager) last(page *providers.Result) (*providers.Result, error) {
	p.stop()
	switch {
	case providers.CodeOf(p.err) == providers.CodeStopped:
		return nil, errStopped
	case p.err != nil:
		return nil, p.err
	}
	page.Next, page.Notes = nil, p.notes
	return page, nil
}
