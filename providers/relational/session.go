package relational

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"keyplan/providers"
	"keyplan/providers/tables"
)

// session lends one connection to one statement at a time.
type session struct {
	db      *Database
	purpose Purpose
	// turn holds a token while conn is in use.
	turn chan struct{}
	conn Conn

	life        context.Context
	end         context.CancelFunc
	connected   atomic.Bool
	transaction atomic.Int32
	// changed is set once a statement has left something in the session.
	changed atomic.Bool
}

func (d *Database) newSession(purpose Purpose) *session {
	s := &session{db: d, purpose: purpose, turn: make(chan struct{}, 1)}
	s.life, s.end = context.WithCancel(d.life)
	return s
}

func (s *session) state() TransactionState { return TransactionState(s.transaction.Load()) }

// take waits for the connection, and parks any unfinished result that holds it.
func (s *session) take(ctx context.Context) error {
	for wait := time.Duration(0); ; wait = 50 * time.Millisecond {
		select {
		case s.turn <- struct{}{}:
			return nil
		default:
		}
		select {
		case s.turn <- struct{}{}:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
			s.db.parkCursors()
		}
	}
}

func (s *session) lend(ctx context.Context, _ Purpose) (Conn, func(), error) {
	if err := s.take(ctx); err != nil {
		return nil, nil, err
	}
	if err := s.connect(ctx); err != nil {
		<-s.turn
		return nil, nil, err
	}
	return s.conn, func() {
		s.transaction.Store(int32(s.conn.Transaction()))
		<-s.turn
	}, nil
}

func (s *session) connect(ctx context.Context) (err error) {
	if s.life.Err() != nil {
		return providers.Errorf(providers.CodeConnection, "The session is closed. Open the connection again.")
	}
	if s.conn != nil {
		if s.conn.Alive(ctx) {
			return nil
		}
		// To go on without a word would run the rest of a transaction outside it.
		lost := s.state() != NoTransaction || s.changed.Load()
		_ = s.disconnect()
		if lost {
			return providers.Errorf(providers.CodeConnection,
				"The session was lost, and with it its settings and any open transaction. This statement was not sent. Run it again to start a new session.")
		}
	}
	conn, err := s.db.backend.Connect(ctx, s.purpose)
	if err != nil {
		return err
	}
	s.conn = conn
	s.connected.Store(true)
	s.db.mu.Lock()
	defer s.db.mu.Unlock()
	if s.db.sessions != nil {
		s.db.sessions[s] = struct{}{}
	}
	return nil
}

func (s *session) disconnect() error {
	conn := s.conn
	if conn == nil {
		return nil
	}
	s.conn = nil
	s.connected.Store(false)
	s.changed.Store(false)
	s.transaction.Store(int32(NoTransaction))
	s.db.mu.Lock()
	delete(s.db.sessions, s)
	s.db.mu.Unlock()
	return conn.Close()
}

// within returns a context that also ends when the session is closed.
func (s *session) within(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(s.life, cancel)
	return ctx, func() { stop(); cancel() }
}

// Close stops a running statement and rolls back an open transaction.
func (s *session) Close() error {
	s.end()
	if err := s.take(context.Background()); err != nil {
		return err
	}
	defer func() { <-s.turn }()
	return s.disconnect()
}

// console is a session in which transactions and settings last.
type console struct{ *session }

// Console implements [providers.ConsoleOpener].
func (d *Database) Console() providers.Runner { return console{d.newSession(ForWriting)} }

// lendForRead spares the console a connection that could write until it has needed one.
func (c console) lendForRead(ctx context.Context, purpose Purpose) (Conn, func(), error) {
	if c.connected.Load() {
		return c.lend(ctx, purpose)
	}
	return c.db.borrow(ctx, purpose)
}

func (c console) Run(
	ctx context.Context, statement providers.Statement, options providers.RunOptions,
) (result *providers.Result, err error) {
	native, err := runnable(statement)
	if err != nil {
		return nil, err
	}
	ctx, done := c.within(ctx)
	defer done()
	before := c.state()
	if statement.ReadOnly {
		result, err = c.db.page(ctx, native, c.lendForRead, options)
	} else {
		result, err = c.db.complete(ctx, native, c.lend, options)
	}
	code := providers.CodeOf(err)
	switch ended := before != NoTransaction && c.state() == NoTransaction; {
	case err == nil && native.scope == Session:
		c.changed.Store(true)
		c.db.dialect.remember(native)
	case err == nil && ended && before == FailedTransaction && (native.verb == "commit" || native.verb == "end"):
		return nil, providers.Errorf(providers.CodeStatement, "Nothing was committed: the transaction had failed, so it was rolled back.")
	case err != nil && ended && code != providers.CodeConnection && code != providers.CodeOutcomeUnknown:
		return nil, providers.Errorf(code, "%w (The transaction was rolled back.)", err)
	}
	return result, err
}

func (c console) Preview(ctx context.Context, statements []providers.Statement) (*providers.Impact, error) {
	// A count that failed or ran out of time could spoil the transaction.
	if c.state() != NoTransaction {
		return c.db.preview(ctx, statements, nil)
	}
	return c.db.preview(ctx, statements, c.lendForRead)
}

func (c console) Status() providers.Status {
	status := c.db.Status()
	status.InTransaction = c.state() != NoTransaction
	switch notices := slices.Clip(status.Notices); c.state() {
	case OpenTransaction:
		status.Notices = append(notices, "A transaction is open. COMMIT keeps its changes; ROLLBACK or closing the connection drops them.")
	case FailedTransaction:
		status.Notices = append(notices, "A transaction is open and has failed. Run ROLLBACK to go on.")
	}
	return status
}

// agentSession runs the queries of a model.
type agentSession struct{ *session }

// OpenReadOnly implements [tables.ReadOnlyOpener].
func (d *Database) OpenReadOnly(ctx context.Context) (tables.ReadOnlySession, error) {
	s := agentSession{d.newSession(ForAgent)}
	d.parkCursors()
	if _, err := d.readOn(ctx, "SELECT 1", s.lend); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

func (s agentSession) Query(ctx context.Context, sql string, limits tables.QueryLimits) (*providers.Result, error) {
	statements := providers.ParseBounded(s.db.dialect, sql)
	switch first := statements[0]; {
	case len(statements) > 1:
		return nil, providers.Errorf(providers.CodeInvalid, "This text holds %d statements, and none was run. Send one at a time.", len(statements))
	case first.Problem != nil:
		return nil, providers.Errorf(providers.CodeInvalid, "%s", first.Problem.Message)
	case !first.ReadOnly:
		// No database's read-only mode stops everything: signals, locks, remote links.
		return nil, providers.Errorf(providers.CodePermission, "This session only reads. %s", first.Why)
	}
	native, err := runnable(statements[0])
	if err != nil {
		return nil, err
	}
	ctx, done := s.within(ctx)
	defer done()
	kept := limitedRows{limits: limits}
	result, err := s.db.each(ctx, native, s.lend, kept.add)
	if err != nil {
		return nil, err
	}
	result.Rows = kept.rows
	if kept.note != "" {
		result.Notes = append(result.Notes, kept.note)
	}
	return result, nil
}

// limitedRows collects rows up to limits, of which 0 is none.
type limitedRows struct {
	limits tables.QueryLimits
	rows   [][]providers.Cell
	bytes  int
	note   string
}

func (l *limitedRows) add(row []providers.Cell) bool {
	if l.limits.Rows > 0 && len(l.rows) == l.limits.Rows {
		l.note = fmt.Sprintf("The result was cut at the limit of %d rows.", l.limits.Rows)
		return false
	}
	for _, cell := range row {
		l.bytes += len(cell.Text)
	}
	if l.limits.Bytes <= 0 || l.bytes <= l.limits.Bytes {
		l.rows = append(l.rows, row)
		return true
	}
	l.note = fmt.Sprintf("The result was cut at the limit of %d bytes.", l.limits.Bytes)
	if share := l.limits.Bytes / len(row); len(l.rows) == 0 && share > 0 {
		cut(row, share)
		l.rows = append(l.rows, row)
	}
	return false
}
