package relational

import (
	"context"
	"errors"
	"io"
	"sync"

	"keyplan/providers"
	"keyplan/providers/tables"
)

// maxIdle is how many reading connections are kept for reuse.
const maxIdle = 2

// Database is the provider of a SQL engine.
type Database struct {
	backend Backend
	dialect *Dialect
	status  providers.Status

	// life ends with Close, and with it every statement.
	life context.Context
	end  context.CancelFunc
	// running counts the statements that hold a connection.
	running sync.WaitGroup

	mu      sync.Mutex
	idle    []Conn
	cursors map[*cursor]struct{}
	// sessions are the consoles and read-only sessions that hold a connection.
	sessions map[*session]struct{}
}

var (
	_ providers.Provider      = (*Database)(nil)
	_ tables.Profiler         = (*Database)(nil)
	_ tables.Describer        = (*Database)(nil)
	_ tables.ReadOnlyOpener   = (*Database)(nil)
	_ providers.ConsoleOpener = (*Database)(nil)
)

// New returns the provider of a backend. first is a connection made [ForReading],
// which shows that the database can be reached.
func New(backend Backend, first Conn, dialect *Dialect, status providers.Status) *Database {
	d := &Database{backend: backend, dialect: dialect, status: status, idle: []Conn{first},
		cursors: map[*cursor]struct{}{}, sessions: map[*session]struct{}{}}
	d.life, d.end = context.WithCancel(context.Background())
	return d
}

// Dialect implements [providers.Provider].
func (d *Database) Dialect() providers.Dialect { return d.dialect }

// Status implements [providers.Runner].
func (d *Database) Status() providers.Status {
	status := d.status
	if server, ok := d.backend.(Identifier); ok {
		status.Identity, status.Replica = server.Identify()
	}
	return status
}

// Run implements [providers.Runner]. Each statement has a connection to itself,
// so one that would change its session is refused.
func (d *Database) Run(
	ctx context.Context, statement providers.Statement, options providers.RunOptions,
) (*providers.Result, error) {
	native, err := runnable(statement)
	switch {
	case err != nil:
		return nil, err
	case native.scope != OneStatement:
		return nil, providers.Errorf(providers.CodeUnsupported, "%s needs a session of its own. Run it in the console.", native.Verb())
	case statement.ReadOnly:
		return d.page(ctx, native, d.borrow, options)
	}
	return d.complete(ctx, native, d.borrow, options)
}

func runnable(statement providers.Statement) (*parsed, error) {
	native, ok := statement.Native.(*parsed)
	if !ok {
		return nil, providers.Errorf(providers.CodeInvalid, "The statement did not parse, so it was not sent.")
	}
	return native, nil
}

// lender gives a statement the sole use of a connection, until it calls giveBack.
type lender func(ctx context.Context, purpose Purpose) (conn Conn, giveBack func(), err error)

// borrow lends a pooled connection for a read, and a new one for a write, since
// nothing that a write does to its session may reach the next statement.
func (d *Database) borrow(ctx context.Context, purpose Purpose) (conn Conn, giveBack func(), err error) {
	if purpose == ForReading {
		conn = d.takeIdle(ctx)
	}
	if conn == nil {
		if conn, err = d.backend.Connect(ctx, purpose); err != nil {
			return nil, nil, err
		}
	}
	return conn, func() {
		d.mu.Lock()
		keep := purpose == ForReading && len(d.idle) < maxIdle
		if keep {
			d.idle = append(d.idle, conn)
		}
		d.mu.Unlock()
		if !keep {
			_ = conn.Close()
		}
	}, nil
}

func (d *Database) takeIdle(ctx context.Context) Conn {
	for {
		d.mu.Lock()
		if len(d.idle) == 0 {
			d.mu.Unlock()
			return nil
		}
		conn := d.idle[len(d.idle)-1]
		d.idle = d.idle[:len(d.idle)-1]
		d.mu.Unlock()
		if conn.Alive(ctx) {
			return conn
		}
		_ = conn.Close()
	}
}

// execution is a statement that has started. It outlives the call that started it,
// so each call that reads from it ties its own context to it with follow.
type execution struct {
	Rows
	interrupt     context.CancelFunc
	finish        func()
	inTransaction bool
}

func (d *Database) start(ctx context.Context, native *parsed, lend lender) (*execution, error) {
	// An interrupt comes from another goroutine, so a quick statement would outrun it.
	if ctx.Err() != nil {
		return nil, stopped(ctx)
	}
	d.mu.Lock()
	if d.life.Err() != nil {
		d.mu.Unlock()
		return nil, providers.Errorf(providers.CodeConnection, "The connection is closed. Open it again.")
	}
	d.running.Add(1)
	d.mu.Unlock()

	own, interrupt := context.WithCancel(d.life)
	e := &execution{interrupt: interrupt}
	defer e.follow(ctx)()
	request := Request{SQL: native.sql, Verb: native.verb, Read: native.why == "", Scope: native.scope}
	purpose := ForWriting
	if request.Read {
		purpose = ForReading
	}
	conn, giveBack, err := lend(own, purpose)
	if err == nil {
		e.inTransaction = conn.Transaction() != NoTransaction
		e.finish = func() { giveBack(); d.running.Done() }
		e.Rows, err = conn.Query(own, request)
		if err == nil {
			return e, nil
		}
		giveBack()
	}
	interrupt()
	d.running.Done()
	return nil, d.explain(ctx, native, err)
}

func (e *execution) follow(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, e.interrupt)
}

func (e *execution) close() {
	e.interrupt()
	e.Close()
	e.finish()
}

// each runs a statement and gives visit its rows, which it may keep, until visit
// returns false. It returns the result without rows.
func (d *Database) each(
	ctx context.Context, native *parsed, lend lender, visit func([]providers.Cell) bool,
) (*providers.Result, error) {
	e, err := d.start(ctx, native, lend)
	if err != nil {
		return nil, err
	}
	defer e.close()
	defer e.follow(ctx)()
	result := &providers.Result{Columns: e.Columns()}
	for {
		row := make([]providers.Cell, len(result.Columns))
		if err := e.Next(row); errors.Is(err, io.EOF) {
			result.Notes = e.Notes()
			return result, nil
		} else if err != nil {
			return nil, d.explain(ctx, native, err)
		}
		if !visit(row) {
			return result, nil
		}
	}
}

// Read is a [Reader] on a pooled connection that cannot write.
func (d *Database) Read(ctx context.Context, sql string) ([][]providers.Cell, error) {
	return d.readOn(ctx, sql, d.borrow)
}

func (d *Database) readOn(ctx context.Context, sql string, lend lender) ([][]providers.Cell, error) {
	var rows [][]providers.Cell
	_, err := d.each(ctx, &parsed{sql: sql}, lend, func(row []providers.Cell) bool {
		rows = append(rows, row)
		return true
	})
	return rows, err
}

// Fill runs the setup of a scratch database, one statement a row, and closes the
// database if that fails.
func (d *Database) Fill(ctx context.Context, setup [][]string) (providers.Provider, error) {
	console := d.Console()
	defer console.Close()
	for i, row := range setup {
		if err := d.runSetup(ctx, console, row); err != nil {
			return nil, errors.Join(providers.Errorf(providers.CodeInvalid, "Setup row %d failed: %w", i+1, err), d.Close())
		}
	}
	return d, nil
}

func (d *Database) runSetup(ctx context.Context, console providers.Runner, row []string) error {
	if len(row) != 1 {
		return errors.New("it must hold one SQL statement, as one string")
	}
	statements := providers.ParseBounded(d.dialect, row[0])
	if len(statements) > 1 || statements[0].Problem != nil {
		return errors.New("it is not exactly one SQL statement")
	}
	_, err := console.Run(ctx, statements[0], providers.RunOptions{Confirmed: true})
	return err
}

// Close stops what is running, rolls back open transactions and disconnects.
func (d *Database) Close() error {
	d.mu.Lock()
	closed := d.life.Err() != nil
	d.end()
	d.mu.Unlock()
	if closed {
		return nil
	}
	d.parkCursors()
	d.running.Wait()

	d.mu.Lock()
	idle, sessions := d.idle, d.sessions
	d.idle, d.sessions = nil, nil
	d.mu.Unlock()
	var errs []error
	for _, conn := range idle {
		errs = append(errs, conn.Close())
	}
	for s := range sessions {
		errs = append(errs, s.Close())
	}
	return errors.Join(append(errs, d.backend.Close())...)
}
