package relational

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Backend is one database as its engine's package reaches it.
type Backend interface {
	Connect(ctx context.Context, purpose Purpose) (Conn, error)
	// Catalog lists the tables, in a number of queries that does not grow with theirs.
	Catalog(ctx context.Context, read Reader) (*Catalog, error)
	// Define reads how one table is defined. It has no columns if there is no such table.
	Define(ctx context.Context, read Reader, table *inventory.Group) (*Definition, error)
	// Close is called once, after every connection has been closed.
	Close() error
}

// Identifier is a backend that is a server.
type Identifier interface {
	// Identify returns those fields of a [providers.Status], and does no I/O.
	Identify() (identity []string, replica bool)
}

// Purpose is what a connection is for.
type Purpose uint8

// The purposes.
const (
	// ForReading runs only proven reads.
	ForReading Purpose = iota
	// ForWriting runs anything.
	ForWriting
	// ForAgent is the session of [tables.ReadOnlyOpener].
	ForAgent
)

// Reader runs a query of the engine's own and returns all its rows.
type Reader func(ctx context.Context, sql string) ([][]providers.Cell, error)

// Conn is one session. It runs one statement at a time.
type Conn interface {
	// Query starts one statement. ctx interrupts it until its rows are closed.
	// A refusal by the database is a [Failure].
	Query(ctx context.Context, request Request) (Rows, error)
	// Alive reports whether the session still exists after standing idle.
	Alive(ctx context.Context) bool
	// Transaction is the state after the last statement. It does no I/O.
	Transaction() TransactionState
	Close() error
}

// Request is one statement to run.
type Request struct {
	SQL string
	// Verb is its first word, in lower case.
	Verb string
	// Read asks that the database keep the statement from writing.
	Read  bool
	Scope Scope
}

// TransactionState says whether a session is within a transaction.
type TransactionState int32

// The states.
const (
	NoTransaction TransactionState = iota
	OpenTransaction
	// FailedTransaction can only be rolled back.
	FailedTransaction
)

// Rows is the result of a statement, which may still be running.
type Rows interface {
	Columns() []string
	// Next fills row with the next one, and returns io.EOF once the statement has
	// finished well.
	Next(row []providers.Cell) error
	// Notes say what the statement did. They are read after io.EOF.
	Notes() []string
	// Close ends the statement. If that is unfinished, its context has been cancelled.
	Close()
}

// Failure is the database's own refusal of a statement.
type Failure struct {
	Code    providers.Code
	Message string
	// Offset is the byte of the statement at which the engine points, or negative.
	Offset int
}

func (f *Failure) Error() string { return f.Message }

// OffsetOf returns the byte at which a character of sql starts, counted from 0.
func OffsetOf(sql string, character int) int {
	for offset := range sql {
		if character == 0 {
			return offset
		}
		character--
	}
	return len(sql)
}

// Occurrences returns the offsets at which a token of sql spells text, quoted or not.
func (s *Syntax) Occurrences(sql, text string) []int {
	var offsets []int
	l := s.lexer(sql)
	for t := l.next(); t.kind != endOfText; t = l.next() {
		if t.text == text || (t.isName() && t.unquoted() == text) {
			offsets = append(offsets, int(t.start))
		}
	}
	return offsets
}

// Changed returns the note for a write that changed so many rows.
func Changed(rows int64) string {
	if rows == 1 {
		return "1 row changed."
	}
	return fmt.Sprintf("%d rows changed.", rows)
}

// ChangesRows reports whether a verb is one for which [Changed] is the note.
func ChangesRows(verb string) bool { return writeVerbs(verb) }

// explain turns a backend's error into the one that the user sees.
func (d *Database) explain(ctx context.Context, native *parsed, err error) error {
	if ctx.Err() != nil && providers.CodeOf(err) != providers.CodeOutcomeUnknown {
		return stopped(ctx)
	}
	failure, ok := errors.AsType[*Failure](err)
	if !ok {
		return err
	}
	place := ""
	if failure.Offset >= 0 && native.line > 0 {
		before := native.sql[:min(failure.Offset, len(native.sql))]
		column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
		place = fmt.Sprintf(" at line %d, column %d", native.line+strings.Count(before, "\n"), column)
	}
	message := strings.Join(strings.Fields(scrub(failure.Message, native.secrets)), " ")
	return providers.Errorf(failure.Code, "%s reports an error%s: %s", d.dialect.Title, place,
		texts.Escape(texts.Shorten(message, 2000)))
}

func stopped(ctx context.Context) error {
	return providers.Errorf(providers.CodeStopped, "The statement was stopped before it finished (%w).", ctx.Err())
}
