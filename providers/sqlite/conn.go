package sqlite

import (
	"cmp"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"

	"keyplan/providers"
	"keyplan/providers/relational"
)

const (
	// SQLite's own wait for a lock cannot be interrupted, so it waits for busySlice
	// at a time, and is asked again until lockPatience has passed.
	busySlice, lockPatience = 250 * time.Millisecond, 5 * time.Second
	// agentValueBytes bounds the values that a model's query can build in memory.
	agentValueBytes = 64 << 20
	// recursive is the authorizer's SQLITE_RECURSIVE, which the driver does not export.
	recursive = 33
)

type conn struct {
	raw      *sqlite3.SQLiteConn
	writable bool
	// forAgent is true if a query's memory is limited.
	forAgent bool
	// committed is set when the running statement commits.
	committed bool
}

// dial never creates the file, and reads its schema.
func (f *file) dial(mode string) (*sqlite3.SQLiteConn, error) {
	// The driver would lower SQLite's default durability to NORMAL.
	durability := "FULL"
	if f.scratchDir != "" {
		durability = "OFF"
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(f.path), "/"),
		RawQuery: fmt.Sprintf("mode=%s&_sync=%s&_busy_timeout=%d", mode, durability, busySlice.Milliseconds())}
	raw, err := (&sqlite3.SQLiteDriver{}).Open(address.String())
	if err != nil {
		return nil, err
	}
	return raw.(*sqlite3.SQLiteConn), nil
}

func (f *file) Connect(ctx context.Context, purpose relational.Purpose) (relational.Conn, error) {
	c := &conn{writable: purpose == relational.ForWriting && !f.readOnly, forAgent: purpose == relational.ForAgent}
	mode := "ro"
	if c.writable {
		mode = "rw"
	}
	err := whileBusy(ctx, func() (err error) {
		c.raw, err = f.dial(mode)
		return err
	})
	if err != nil {
		return nil, f.openError(err)
	}
	c.raw.RegisterCommitHook(func() int { c.committed = true; return 0 })
	if c.forAgent || f.readOnly {
		settings := "PRAGMA query_only = ON"
		if c.forAgent {
			// Nothing bounds SQLite's temporary files, but its memory can be watched.
			settings += "; PRAGMA temp_store = MEMORY"
		}
		if _, err := c.raw.Exec(settings, nil); err != nil {
			return nil, errors.Join(f.openError(err), c.Close())
		}
		// A read-only connection can still attach a new file, and VACUUM INTO one.
		c.raw.SetLimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
	}
	if c.forAgent {
		c.raw.SetLimit(sqlite3.SQLITE_LIMIT_LENGTH, agentValueBytes)
		c.raw.RegisterAuthorizer(authorize)
	}
	return c, nil
}

// authorize allows only what a query needs.
func authorize(action int, first, second, _ string) int {
	allowed := false
	switch action {
	case sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, recursive:
		allowed = true
	case sqlite3.SQLITE_FUNCTION:
		allowed = pure(strings.ToLower(second))
	case sqlite3.SQLITE_INSERT, sqlite3.SQLITE_DELETE:
		// An R*Tree prepares its writes even to be read. The read-only file stops them from running.
		allowed = strings.HasSuffix(first, "_node") || strings.HasSuffix(first, "_rowid") ||
			strings.HasSuffix(first, "_parent")
	case sqlite3.SQLITE_PRAGMA:
		name := strings.ToLower(first)
		allowed = queryPragmas(name) || (barePragmas(name) && second == "")
	}
	if allowed {
		return sqlite3.SQLITE_OK
	}
	return sqlite3.SQLITE_DENY
}

func whileBusy(ctx context.Context, try func() error) error {
	for deadline := time.Now().Add(lockPatience); ; {
		err := try()
		cause, _ := errors.AsType[sqlite3.Error](err)
		if cause.Code != sqlite3.ErrBusy || cause.ExtendedCode == sqlite3.ErrBusySnapshot || time.Now().After(deadline) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func (c *conn) Alive(context.Context) bool { return true }

func (c *conn) Transaction() relational.TransactionState {
	if c.raw.AutoCommit() {
		return relational.NoTransaction
	}
	return relational.OpenTransaction
}

func (c *conn) Close() error { return c.raw.Close() }

// number returns the one integer that a query gives, or 0.
func (c *conn) number(sql string) int64 {
	result, err := c.raw.Query(sql, nil)
	if err != nil {
		return 0
	}
	defer result.Close()
	value := []driver.Value{nil}
	_ = result.Next(value)
	number, _ := value[0].(int64)
	return number
}

func (c *conn) Query(ctx context.Context, request relational.Request) (relational.Rows, error) {
	r := &rows{conn: c, ctx: ctx, request: request}
	if request.Read && c.writable && c.number("PRAGMA query_only") == 0 {
		if _, err := c.raw.Exec("PRAGMA query_only = ON", nil); err != nil {
			return nil, c.failure(request.SQL, err)
		}
		r.guarded = true
	}
	if c.forAgent {
		r.ctx, r.stopWatching = limitMemory(ctx)
	}
	err := whileBusy(ctx, r.start)
	if err == nil {
		return r, nil
	}
	defer r.Close()
	// The driver reports a cancellation even if it came after the statement's last step.
	if c.committed && errors.Is(err, context.Canceled) {
		return nil, providers.Errorf(providers.CodeOutcomeUnknown, "The statement was stopped as it was being committed. Check whether it took effect.")
	}
	return nil, r.explain(err)
}

type rows struct {
	*conn
	ctx context.Context
	// stopWatching ends the limit on memory, and is nil if there is none.
	stopWatching context.CancelCauseFunc
	request      relational.Request
	// guarded is true if query_only was turned on for this statement.
	guarded   bool
	statement driver.Stmt
	result    *sqlite3.SQLiteRows
	values    []driver.Value
}

// start prepares the first statement of the text alone, and takes its first step.
func (r *rows) start() (err error) {
	r.committed = false
	if r.statement == nil {
		if r.statement, err = r.raw.Prepare(r.request.SQL); err != nil {
			return err
		}
	}
	if r.statement.NumInput() > 0 {
		return providers.Errorf(providers.CodeStatement, "The statement has a placeholder, which SQLite would take as NULL. Write the value in its place.")
	}
	result, err := r.statement.(*sqlite3.SQLiteStmt).QueryContext(r.ctx, nil)
	if err != nil {
		return err
	}
	r.result = result.(*sqlite3.SQLiteRows)
	// The driver rewrites the values of columns declared as dates or booleans. It has no
	// option against that, but it goes by this very slice.
	clear(r.result.DeclTypes())
	r.values = make([]driver.Value, len(r.result.Columns()))
	return nil
}

// explain gives the reason for an interruption, where the driver says only that there was one.
func (r *rows) explain(err error) error {
	return r.failure(r.request.SQL, cmp.Or(context.Cause(r.ctx), err))
}

func (r *rows) Columns() []string { return r.result.Columns() }

func (r *rows) Next(row []providers.Cell) error {
	if err := r.result.Next(r.values); errors.Is(err, io.EOF) {
		return io.EOF
	} else if err != nil {
		return r.explain(err)
	}
	for i, value := range r.values {
		switch value := value.(type) {
		case int64:
			row[i] = providers.Int(value)
		case float64:
			row[i] = relational.Float(value, 64)
		case string:
			row[i] = providers.Text(value)
		case []byte:
			row[i] = providers.Text(string(value))
		default:
			row[i] = providers.Null
		}
	}
	return nil
}

func (r *rows) Notes() []string {
	verb := r.request.Verb
	if relational.ChangesRows(verb) || (verb == "with" && !r.statement.(*sqlite3.SQLiteStmt).Readonly()) {
		return []string{relational.Changed(r.number("SELECT changes()"))}
	}
	return nil
}

func (r *rows) Close() {
	if r.stopWatching != nil {
		r.stopWatching(nil)
	}
	if r.result != nil {
		_ = r.result.Close()
	}
	if r.statement != nil {
		_ = r.statement.Close()
	}
	if r.guarded {
		_, _ = r.raw.Exec("PRAGMA query_only = OFF", nil)
	}
}
