package providers

import (
	"context"

	"keyplan/providers/inventory"
)

// Engine declares one kind of database. Optional functions are nil where the
// engine lacks the ability.
type Engine struct {
	// ID is the fixed lower-case name: the dialect in history, and the tag of a
	// model's fenced block.
	ID string
	// Title is the name that people know the engine by.
	Title        string
	Labels       Labels
	Capabilities Capabilities

	// File is set for an engine whose databases are files, Server for one that
	// is reached over a connection.
	File   *FileKind
	Server *ServerKind

	// Open connects. It never creates or changes a database. ctx bounds the
	// opening alone, not the life of the provider.
	Open func(ctx context.Context, config Config) (Provider, error)

	// Scratch opens a throwaway database that holds setup, in the row form that
	// the engine's part of an evaluation file uses. Close destroys it.
	Scratch func(ctx context.Context, setup [][]string) (Provider, error)
}

// Labels are the engine's own words, for the window and for prompts.
type Labels struct {
	// Entity is what one inventory row is: "Key Prefix", "Table".
	Entity string
	// Entities is its plural: "Key Prefixes".
	Entities string
	// Item and Items are what a group counts: "key", "rows", "documents".
	Item, Items string
	// Browse names the action that shows a group's contents: "Scan Keys".
	Browse string
	// StatementLanguage tells a model, in a few sentences, what one statement is.
	StatementLanguage string
	// Example is a short statement, shown in an empty console.
	Example string
}

// Capabilities are facts about an engine that no optional interface conveys.
type Capabilities struct {
	// TablesAreDerivedGroupings is true where inventory rows are key prefixes
	// that Keyplan cut, not objects that a statement can name.
	TablesAreDerivedGroupings bool
	// ScanIsLocal is true where a whole scan is quick and burdens nobody else, so
	// that one is made unasked.
	ScanIsLocal bool
	// PlainValues is true where every value is a string that never expires.
	PlainValues bool
	// ReadOnly is true where nothing can ever be written.
	ReadOnly bool
}

// FileKind tells how an engine's files are recognised and made.
type FileKind struct {
	// Extension, with its dot, claims a file whatever its first bytes are.
	Extension string
	// Sniff reports whether a file that starts with head, at most 64 bytes, is
	// this engine's.
	Sniff func(head []byte) bool
	// Databases is true where a file holds several, of which Config.Database names one.
	Databases bool
	// Create makes an empty database, and fails if path exists.
	Create func(path string) error
	// Salvage saves the readable part of a file that failed with [CodeCorrupt]
	// as a new file, and returns how many keys that holds. It fails if to exists.
	Salvage func(ctx context.Context, from, to string) (keys int, err error)
}

// ServerKind tells how an engine's servers are addressed.
type ServerKind struct {
	// Schemes are the URL schemes that ParseURL takes, the usual one first.
	Schemes     []string
	DefaultPort int
	// DefaultDatabase is what an empty Config.Database means.
	DefaultDatabase string
	// BareAddress is true for the one engine that a plain host:port means.
	BareAddress bool
	// UserLabel names the user field in the connection dialog.
	UserLabel string
	// TLS, SSH, Sentinel and Socket say which parts of a Config Open honours.
	TLS, SSH, Sentinel, Socket bool
	// ParseURL reads a pasted URL. Its errors never quote the URL.
	ParseURL func(url string) (Config, error)
}

// Provider is one open database. It is safe for concurrent use, and every
// method that takes a context stops promptly when that is cancelled.
type Provider interface {
	Runner
	// Dialect returns the statement language as this database speaks it.
	Dialect() Dialect
	// Inventory makes a fresh, bounded first reading.
	Inventory(ctx context.Context) (*inventory.Inventory, error)
}

// Runner runs statements in one session.
type Runner interface {
	// Preview tells what the statements would change if they ran now. It only
	// reads, in one round trip, and its cost does not grow with the size of a
	// value. The gate never calls it for reads.
	Preview(ctx context.Context, statements []Statement) (*Impact, error)
	// Run sends a parsed statement once and returns the first page of its result.
	// A write whose reply was lost fails with [CodeOutcomeUnknown].
	Run(ctx context.Context, statement Statement, options RunOptions) (*Result, error)
	// Status describes the session without doing any I/O or waiting for a lock
	// that I/O holds.
	Status() Status
	Close() error
}

// RunOptions carry the gate's decision to the engine.
type RunOptions struct {
	// Confirmed says that a person agreed to the write. Without it, the engine
	// checks an [IfPresent] statement again under its lock, and fails with
	// [CodeChanged], having written nothing, if it would now lose data.
	Confirmed bool
	// Journal, unless it is nil, is given the keys that the statement writes. It is set only
	// where the preview has no NoUndo, and [CodeNoImage] says that it cannot be served after all.
	Journal Journal
	// WholeImages rules out images of only those members of a large key that are written.
	WholeImages bool
	// Rehearse only finds out whether the server would take the statement, which has a Flush.
	Rehearse bool
	// MaxCellBytes cuts longer cells, which then report their true size. 0 keeps
	// every byte.
	MaxCellBytes int
}

// Status is where a session stands.
type Status struct {
	// Address is the file's path or the server's address, with no secret in it.
	Address string
	// Database is the one that the next statement runs in, or "" for a file.
	Database string
	// Version names the server or file format: "Redis 7.0.15, cluster of 3".
	Version string
	// Identity is what the server says of itself, such as its run id. Each id starts with
	// its kind, as in "run:". Two sessions that share one reach the same data.
	Identity []string
	// Failovers counts the times that another server was seen to take over.
	Failovers int
	// Replica is true for a server that follows another and refuses writes.
	Replica bool
	// Locked is true while another program keeps writes out.
	Locked bool
	// InTransaction is true while closing the session would drop writes that it has made.
	InTransaction bool
	// Notices are standing facts that the user should see: a torn tail, who holds
	// the lock, an open transaction.
	Notices []string
}

// ConsoleOpener is a provider whose statements can change their session. The
// console gets a session of its own, so that it never disturbs the explorer;
// the provider's own Run refuses such statements.
type ConsoleOpener interface {
	// Console returns a new session, which connects when it is first used.
	Console() Runner
}

// DatabaseLister is a provider whose server holds several databases. To switch,
// open it again with another Config.Database.
type DatabaseLister interface {
	Databases(ctx context.Context) ([]Database, error)
}

// Database is one database of a server.
type Database struct {
	Name string
	// Keys is [Unknown] where the server does not tell.
	Keys int64
}

// Unknown stands in a count or size that was not learned.
const Unknown = inventory.Unknown
