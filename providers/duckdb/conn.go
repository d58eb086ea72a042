//go:build duckdb

package duckdb

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"time"

	duck "github.com/duckdb/duckdb-go-bindings"

	"keyplan/providers"
	"keyplan/providers/relational"
	"keyplan/providers/tables"
)

// conn holds the file only while a statement runs, or its session has something to keep.
// It uses DuckDB's C interface, since the database/sql driver holds every result whole.
type conn struct {
	*backend
	purpose relational.Purpose
	raw     duck.Connection

	transaction relational.TransactionState
	// changed is true once a statement has left something in the session.
	changed bool
	pinned  bool
}

func (c *conn) Alive(context.Context) bool { return true }

func (c *conn) Transaction() relational.TransactionState { return c.transaction }

func (c *conn) Close() error {
	if c.raw.Ptr != nil {
		duck.Disconnect(&c.raw)
		c.file.release(c.pinned)
		c.pinned = false
	}
	return nil
}

func (c *conn) attach(ctx context.Context, request relational.Request) error {
	if c.raw.Ptr != nil {
		return nil
	}
	want := writing
	switch {
	case c.purpose == relational.ForAgent:
		want = sealed
	case request.Read:
		want = reading
	case c.readOnly:
		want = looking
	}
	db, err := c.file.acquire(ctx, want)
	if err != nil {
		return err
	}
	if duck.Connect(db, &c.raw) == duck.StateError {
		c.file.release(false)
		return providers.Errorf(providers.CodeFailed, "DuckDB could not start a session. Open the file again.")
	}
	// Errors then carry their position as a field, and not as a quote of the statement.
	// A sealed instance takes no setting.
	c.exec("SET errors_as_json = true")
	return nil
}

// detach lets go of the file unless the session must last.
func (c *conn) detach() {
	if !c.changed && c.transaction == relational.NoTransaction {
		_ = c.Close()
	} else if !c.pinned {
		c.pinned = true
		c.file.pin()
	}
}

// exec runs a statement of the engine's own, and returns its error or "".
func (c *conn) exec(sql string) string {
	var result duck.Result
	defer duck.DestroyResult(&result)
	duck.Query(c.raw, sql, &result)
	return duck.ResultError(&result)
}

// learnTransaction finds the state by trying, as the C interface does not tell it.
// Outside a transaction each statement gets an id of its own.
func (c *conn) learnTransaction() {
	var ids [2]providers.Cell
	for i := range ids {
		r := &rows{conn: c, ctx: context.Background()}
		if duck.Query(c.raw, "SELECT system.main.txid_current()", &r.result) == duck.StateError {
			r.destroy()
			c.transaction = relational.FailedTransaction
			return
		}
		r.describe()
		_ = r.Next(ids[i : i+1])
		r.destroy()
	}
	c.transaction = relational.NoTransaction
	if ids[0] == ids[1] {
		c.transaction = relational.OpenTransaction
	}
}

func (c *conn) Query(ctx context.Context, request relational.Request) (relational.Rows, error) {
	if err := c.attach(ctx, request); err != nil {
		return nil, err
	}
	r := &rows{conn: c, ctx: ctx, request: request, guarded: request.Read && c.transaction == relational.NoTransaction}
	if r.guarded {
		if message := c.exec("BEGIN TRANSACTION READ ONLY"); message != "" {
			r.Close()
			return nil, c.failure("", message)
		}
	}
	if err := r.interruptibly(r.start); err != nil {
		r.Close()
		return nil, err
	}
	c.changed = c.changed || request.Scope == relational.Session
	return r, nil
}

// interruptibly runs work and interrupts it when the statement's context ends. DuckDB
// forgets an interrupt whenever it begins a step, so it is told again and again.
func (r *rows) interruptibly(work func() error) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	done, stopped := make(chan struct{}), make(chan struct{})
	stop := context.AfterFunc(r.ctx, func() {
		defer close(stopped)
		for {
			duck.Interrupt(r.raw)
			select {
			case <-done:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})
	err := work()
	close(done)
	if !stop() {
		<-stopped
	}
	return err
}

// start runs the text, which DuckDB's parser may expand: PIVOT first makes a temporary
// type for its columns.
func (r *rows) start() error {
	var extracted duck.ExtractedStatements
	defer duck.DestroyExtracted(&extracted)
	count := duck.ExtractStatements(r.raw, r.request.SQL, &extracted)
	if count == 0 {
		return r.failure(r.request.SQL, duck.ExtractStatementsError(extracted))
	}
	for i := range count {
		r.destroy()
		if duck.PrepareExtractedStatement(r.raw, extracted, i, &r.statement) == duck.StateError {
			return r.failure(r.request.SQL, duck.PrepareError(r.statement))
		}
		if err := r.execute(i == count-1); err != nil {
			return err
		}
	}
	r.describe()
	return nil
}

func (r *rows) execute(last bool) error {
	kind := duck.PreparedStatementType(r.statement)
	reads := kind == duck.StatementTypeSelect || kind == duck.StatementTypeExplain
	// A read-only transaction still lets COPY write a file.
	if r.request.Read && ((last && !reads) || (!last && kind != duck.StatementTypeCreate)) {
		return providers.Errorf(providers.CodePermission, "DuckDB does not take this for one query, so it was not run.")
	}
	run := duck.ExecutePrepared
	if last && r.request.Read {
		// It is marked as deprecated, but the C interface has no other way to stream.
		run = duck.ExecutePreparedStreaming
	}
	if run(r.statement, &r.result) == duck.StateError {
		return r.failure(r.request.SQL, duck.ResultError(&r.result))
	}
	return nil
}

func (c *conn) failure(sql, message string) error {
	// DuckDB's own advice is to change settings, which an agent cannot.
	if c.purpose == relational.ForAgent && strings.HasPrefix(message, "Out of Memory") {
		return tables.ErrQueryMemory
	}
	failure := &relational.Failure{Code: providers.CodeStatement, Message: message, Offset: -1}
	var fields struct {
		Type     string `json:"exception_type"`
		Message  string `json:"exception_message"`
		Position string `json:"position"`
	}
	_, object, ok := strings.Cut(message, "{")
	if ok && json.Unmarshal([]byte("{"+object), &fields) == nil && fields.Message != "" {
		failure.Message = fields.Type + " Error: " + fields.Message
		if position, err := strconv.Atoi(fields.Position); err == nil {
			failure.Offset = position
			if fields.Type == "Parser" {
				failure.Offset = relational.OffsetOf(sql, position)
			}
		}
	}
	if strings.HasPrefix(failure.Message, "Permission") || strings.Contains(failure.Message, "read-only") {
		failure.Code = providers.CodePermission
	}
	return failure
}
