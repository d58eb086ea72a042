package postgres

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/relational"
	"keyplan/providers/tunnel"
)

const (
	// patience is how long the server has to answer a ping, a cancellation or a rollback.
	patience = 3 * time.Second
	// trusted is how long after its last use a connection is not pinged.
	trusted    = time.Second
	maxNotices = 50
)

type conn struct {
	raw *pgconn.PgConn
	// onlyReads is true if every statement runs as a read, whatever it asks for.
	onlyReads bool
	used      time.Time
	// setup is the SQL that prepares the session, at its start and after a RESET.
	setup string
	// charset is that of the running statement.
	charset charset
	// notices are those of the running statement.
	notices []string
}

// everyDigit undoes a role's or an old server's rounding of floats. It is not a parameter of
// the connection, since PgBouncer would refuse that.
const everyDigit = `SELECT pg_catalog.set_config('extra_float_digits', '3', false)
	WHERE pg_catalog.current_setting('extra_float_digits')::int < 1`

// anyBytes is for a SQL_ASCII database, which holds any bytes and refuses to send those that
// are not valid in another encoding.
const anyBytes = `SELECT pg_catalog.set_config('client_encoding', 'SQL_ASCII', false)
	WHERE pg_catalog.current_setting('client_encoding') = 'UTF8'`

func dial(ctx context.Context, config providers.Config, dialer *tunnel.Dialer) (*conn, error) {
	settings, err := driverConfig(config, dialer)
	if err != nil {
		return nil, err
	}
	if err := dialer.Open(ctx); err != nil {
		return nil, connectError(config, err)
	}
	asked := settings.RuntimeParams["client_encoding"]
	automatic := asked == "" || strings.EqualFold(asked, "auto")
	if automatic {
		settings.RuntimeParams["client_encoding"] = "UTF8"
	}
	c := &conn{setup: everyDigit}
	settings.BuildContextWatcherHandler = func(raw *pgconn.PgConn) ctxwatch.Handler { return canceller{raw} }
	settings.OnNotice = func(_ *pgconn.PgConn, notice *pgconn.Notice) {
		if len(c.notices) < maxNotices {
			text := c.charset.decode(notice.Severity + ": " + notice.Message)
			c.notices = append(c.notices, texts.Escape(texts.Shorten(text, 1000)))
		}
	}
	if c.raw, err = pgconn.ConnectConfig(ctx, settings); err != nil {
		return nil, connectError(config, err)
	}
	if automatic && c.raw.ParameterStatus("server_encoding") == "SQL_ASCII" {
		c.setup += "; " + anyBytes
	}
	c.used = time.Now()
	return c, nil
}

// canceller asks the server to stop a statement, which keeps the session and tells
// whether a write took effect. The driver's own handler for this sleeps for 100 ms.
type canceller struct{ raw *pgconn.PgConn }

func (c canceller) HandleCancel(context.Context) {
	deadline := time.Now().Add(patience)
	_ = c.raw.Conn().SetDeadline(deadline)
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	_ = c.raw.CancelRequest(ctx)
}

func (c canceller) HandleUnwatchAfterCancel() { _ = c.raw.Conn().SetDeadline(time.Time{}) }

// exec runs SQL of the engine's own, and returns the rows of its last statement.
func (c *conn) exec(ctx context.Context, sql string) ([][][]byte, error) {
	results, err := c.raw.Exec(ctx, sql).ReadAll()
	if err != nil {
		return nil, err
	}
	return results[len(results)-1].Rows, nil
}

// execBriefly runs SQL that should answer at once, and drops the connection if it fails.
func (c *conn) execBriefly(sql string) {
	_ = c.raw.Conn().SetDeadline(time.Now().Add(patience))
	if _, err := c.exec(context.Background(), sql); err != nil {
		_ = c.Close()
	}
	_ = c.raw.Conn().SetDeadline(time.Time{})
}

func (c *conn) Alive(context.Context) bool {
	if !c.raw.IsClosed() && time.Since(c.used) > trusted {
		c.execBriefly("-- ping")
	}
	return !c.raw.IsClosed()
}

// Transaction goes on reporting the last state of a session that was lost, so that the
// loss is told to whoever would continue its transaction.
func (c *conn) Transaction() relational.TransactionState {
	switch c.raw.TxStatus() {
	case 'T':
		return relational.OpenTransaction
	case 'E':
		return relational.FailedTransaction
	}
	return relational.NoTransaction
}

// Close cannot fail in a way that matters: the server rolls back when the socket closes.
func (c *conn) Close() error {
	_ = c.raw.Conn().SetDeadline(time.Now().Add(patience))
	_ = c.raw.Close(context.Background())
	return nil
}

// guard returns what to send before and after a read so that it cannot write. Scans
// are made to start at the first row, or a read that is run again would differ.
func (c *conn) guard() (before, after []string) {
	const fromTheStart = "SET LOCAL synchronize_seqscans = off"
	switch c.Transaction() {
	case relational.NoTransaction:
		return []string{"BEGIN READ ONLY", fromTheStart}, []string{"ROLLBACK"}
	case relational.OpenTransaction:
		return []string{"SAVEPOINT keyplan_read", "SET LOCAL transaction_read_only = on", fromTheStart},
			[]string{"ROLLBACK TO keyplan_read", "RELEASE keyplan_read"}
	}
	return nil, nil
}

// Query sends the statement and its guard in one round trip. The extended protocol
// makes the server refuse a text that holds a second statement.
func (c *conn) Query(ctx context.Context, request relational.Request) (relational.Rows, error) {
	var err error
	if c.charset, err = charsetOf(c.raw.ParameterStatus("client_encoding")); err != nil {
		return nil, err
	}
	encoded, err := c.charset.encode(request.SQL)
	if err != nil {
		return nil, err
	}
	r := &rows{conn: c, request: request}
	r.request.Read, c.notices = request.Read || c.onlyReads, nil
	var before []string
	if r.request.Read {
		before, r.after = c.guard()
	}
	batch := &pgconn.Batch{}
	for _, sql := range append(append(before, encoded), r.after...) {
		batch.ExecParams(sql, nil, nil, nil, nil)
	}
	r.results = c.raw.ExecBatch(ctx, batch)
	for range len(before) + 1 {
		if !r.results.NextResult() {
			return nil, r.finish()
		}
	}
	r.reader = r.results.ResultReader()
	for _, field := range r.reader.FieldDescriptions() {
		r.columns, r.types = append(r.columns, c.charset.decode(field.Name)), append(r.types, field.DataTypeOID)
	}
	return r, nil
}

func connectError(config providers.Config, err error) error {
	if errors.Is(err, context.Canceled) {
		return providers.Errorf(providers.CodeStopped, "Connecting was stopped.")
	}
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if explained, dialling := errors.AsType[*providers.Error](err); !ok && dialling {
		return explained
	} else if !ok {
		return providers.Errorf(providers.CodeConnection, "Cannot reach PostgreSQL at %s (%s). Check the address, the TLS settings and that the server is running.",
			texts.Name(address(config)), texts.Escape(lastClause(err)))
	}
	message := texts.Escape(refusal.Message)
	switch {
	case strings.HasPrefix(refusal.Code, "28"):
		return providers.Errorf(providers.CodeAuth, "PostgreSQL refused the sign-in: %s. Check the user and the password.", message)
	case refusal.Code == "3D000":
		return providers.Errorf(providers.CodeNotFound, "PostgreSQL has no database %s. Check its name.", texts.Name(databaseOf(config)))
	}
	return providers.Errorf(providers.CodeConnection, "PostgreSQL refused the connection: %s. Check the connection's settings.", message)
}
