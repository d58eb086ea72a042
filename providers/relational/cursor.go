package relational

import (
	"context"
	"errors"
	"hash/maphash"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"keyplan/providers"
)

const (
	// pageBytes ends a page of large values early.
	pageBytes = 16 << 20
	// maxKeptBytes bounds the rows that are kept of a statement that is not a read.
	maxKeptBytes = 256 << 20
	// cellBytes is the memory of a cell besides its text.
	cellBytes = 32
	// slabCells is how many cells are allocated at once.
	slabCells = 512

	// An unfinished read waits for its next page as long as it has worked, within
	// these bounds, so a costly one is seldom run twice.
	minWait, maxWait = time.Second, time.Minute
	// drainTime bounds the reading of a result's rest, as pageBytes does.
	drainTime = 500 * time.Millisecond
)

// cursor is a read whose pages are fetched on demand.
//
// An open statement holds locks, so a cursor that waits too long, or stands in the
// way of another statement, is parked: its statement is closed. The next page runs
// it again and skips the rows already given, having checked that they are still the
// same. The pages therefore always add up to one true result, or end in an error.
// A result whose rest is small is read to its end instead, when its wait is over.
type cursor struct {
	db      *Database
	native  *parsed
	lend    lender
	maxCell int

	// yield asks the cursor to park as soon as it is between pages.
	yield atomic.Bool

	mu sync.Mutex
	// running is nil while the cursor is parked.
	running *execution
	timer   *time.Timer
	worked  time.Duration
	// ahead is the row that was read to learn that there is another page.
	ahead []providers.Cell
	// cells is room for the next rows.
	cells []providers.Cell
	// rest is the next page of a result that has been read to its end.
	rest *providers.Result
	// drained is true once that has been tried.
	drained bool
	// given counts the rows of earlier pages, and checksum sums them up.
	given    int64
	checksum uint64
	seed     maphash.Seed
}

func (d *Database) page(
	ctx context.Context, native *parsed, lend lender, options providers.RunOptions,
) (*providers.Result, error) {
	c := &cursor{db: d, native: native, lend: lend, maxCell: options.MaxCellBytes, seed: maphash.MakeSeed()}
	return c.next(ctx)
}

func (c *cursor) next(ctx context.Context) (*providers.Result, error) {
	c.mu.Lock()
	if c.rest != nil {
		defer c.mu.Unlock()
		return c.rest, nil
	}
	began := time.Now()
	result, err := c.fetch(ctx)
	c.worked += time.Since(began)
	if c.timer != nil {
		c.timer.Stop()
	}
	if err != nil || result.Next == nil {
		c.close()
	} else {
		c.timer = time.AfterFunc(min(max(c.worked, minWait), maxWait), c.expire)
	}
	c.mu.Unlock()
	if c.yield.Load() || c.db.life.Err() != nil {
		c.park()
	}
	return result, err
}

func (c *cursor) fetch(ctx context.Context) (*providers.Result, error) {
	if ctx.Err() != nil {
		return nil, stopped(ctx)
	}
	resumes := c.running == nil
	if resumes {
		if err := c.open(ctx); err != nil {
			return nil, err
		}
	}
	stop := c.running.follow(ctx)
	result, err := c.read(resumes)
	if !stop() {
		// The statement has been interrupted, whether or not the page is whole.
		c.close()
	}
	if err != nil {
		return nil, c.db.explain(ctx, c.native, err)
	}
	return result, nil
}

func (c *cursor) open(ctx context.Context) (err error) {
	c.yield.Store(false)
	if c.running, err = c.db.start(ctx, c.native, c.lend); err != nil {
		return err
	}
	c.db.mu.Lock()
	defer c.db.mu.Unlock()
	c.db.cursors[c] = struct{}{}
	return nil
}

func (c *cursor) read(resumes bool) (*providers.Result, error) {
	if resumes {
		if err := c.skipGiven(); err != nil {
			return nil, err
		}
	}
	result := &providers.Result{Columns: c.running.Columns()}
	checksum, size := c.checksum, 0
	// Cells that share an allocation keep each other's text alive.
	c.cells = nil
	for {
		row, err := c.row(len(result.Columns))
		if errors.Is(err, io.EOF) {
			result.Notes = c.running.Notes()
			break
		} else if err != nil {
			return nil, err
		}
		if len(result.Rows) == providers.PageRows || size >= pageBytes {
			c.ahead, result.Next, result.Release = row, c.next, c.park
			break
		}
		checksum = c.sum(checksum, row)
		size += cut(row, c.maxCell)
		result.Rows = append(result.Rows, row)
	}
	c.given, c.checksum = c.given+int64(len(result.Rows)), checksum
	return result, nil
}

func (c *cursor) row(width int) ([]providers.Cell, error) {
	if row := c.ahead; row != nil {
		c.ahead = nil
		return row, nil
	}
	if len(c.cells) < width {
		c.cells = make([]providers.Cell, max(width, slabCells))
	}
	row := c.cells[:width:width]
	c.cells = c.cells[width:]
	return row, c.running.Next(row)
}

func (c *cursor) skipGiven() error {
	var checksum uint64
	row := make([]providers.Cell, len(c.running.Columns()))
	for range c.given {
		if err := c.running.Next(row); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		checksum = c.sum(checksum, row)
	}
	if checksum != c.checksum {
		return providers.Errorf(providers.CodeStale, "The result has changed since its first rows were read. Run the statement again.")
	}
	return nil
}

func (c *cursor) sum(checksum uint64, row []providers.Cell) uint64 {
	const oddMultiplier = 0x9e3779b97f4a7c15
	for _, cell := range row {
		checksum = (checksum + maphash.String(c.seed, cell.Text) + uint64(cell.Kind)) * oddMultiplier
	}
	return checksum
}

// expire ends the wait for the next page.
func (c *cursor) expire() {
	if !c.mu.TryLock() {
		return
	}
	defer c.mu.Unlock()
	// An interrupt could spoil the user's transaction.
	if c.running != nil && !c.drained && !c.running.inTransaction {
		c.drained, c.rest = true, c.drain()
	}
	c.close()
}

// drain returns the first of the remaining pages, or nil if they are too much to hold.
func (c *cursor) drain() *providers.Result {
	defer time.AfterFunc(drainTime, c.running.interrupt).Stop()
	page := providers.Result{Columns: c.running.Columns()}
	var rows [][]providers.Cell
	for size := 0; size < pageBytes; {
		row, err := c.row(len(page.Columns))
		if errors.Is(err, io.EOF) {
			page.Notes = c.running.Notes()
			return keptPage(page, rows, nil)
		} else if err != nil {
			break
		}
		size += cut(row, c.maxCell)
		rows = append(rows, row)
	}
	return nil
}

// park closes the statement now, or as soon as the page being fetched is done.
func (c *cursor) park() {
	c.yield.Store(true)
	if c.mu.TryLock() {
		defer c.mu.Unlock()
		c.close()
	}
}

func (c *cursor) close() {
	if c.running == nil {
		return
	}
	c.db.mu.Lock()
	delete(c.db.cursors, c)
	c.db.mu.Unlock()
	c.running.close()
	c.running, c.ahead = nil, nil
}

func (d *Database) parkCursors() {
	d.mu.Lock()
	cursors := slices.Collect(maps.Keys(d.cursors))
	d.mu.Unlock()
	for _, c := range cursors {
		c.park()
	}
}

// cut shortens the cells of a row, and returns the memory that it then holds.
func cut(row []providers.Cell, maxCell int) (size int) {
	for i, cell := range row {
		if short := cell.Cut(maxCell); short.Partial() {
			// A slice of the text would keep all of it alive.
			short.Text = string([]byte(short.Text))
			row[i] = short
		}
		size += cellBytes + len(row[i].Text)
	}
	return size
}

// complete runs a statement that is not a read to its end, so that it is committed
// whether or not its pages are looked at.
func (d *Database) complete(
	ctx context.Context, native *parsed, lend lender, options providers.RunOptions,
) (*providers.Result, error) {
	d.parkCursors()
	var rows [][]providers.Cell
	total, size := int64(0), 0
	result, err := d.each(ctx, native, lend, func(row []providers.Cell) bool {
		total++
		if size < maxKeptBytes {
			size += cut(row, options.MaxCellBytes)
			rows = append(rows, row)
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	if total == 0 && len(result.Notes) == 0 {
		result.Notes = []string{native.Verb() + " succeeded."}
	}
	var last error
	if total > int64(len(rows)) {
		last = providers.Errorf(providers.CodeTooLarge,
			"The statement ran to its end, but only the first %d of its %d rows fit in memory. Read the rest with a query.", len(rows), total)
	}
	if total > providers.PageRows || last != nil {
		result.Total = total
	}
	return keptPage(*result, rows, last), nil
}

// keptPage returns the first page of rows. After them all comes last, if that is not nil.
func keptPage(page providers.Result, rows [][]providers.Cell, last error) *providers.Result {
	size := min(len(rows), providers.PageRows)
	following := providers.Result{Columns: page.Columns, Total: page.Total}
	page.Rows = rows[:size:size]
	if size < len(rows) {
		page.Next = func(context.Context) (*providers.Result, error) { return keptPage(following, rows[size:], last), nil }
	} else if last != nil {
		page.Next = func(context.Context) (*providers.Result, error) { return nil, last }
	}
	return &page
}
