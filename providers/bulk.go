package providers

import (
	"context"
	"iter"
	"strings"

	"keyplan/providers/inventory"
)

// Bulk is a provider that works on many keys at once.
type Bulk interface {
	// Names streams the names of the selected keys that exist, each once.
	Names(ctx context.Context, selection Selection, emit func(name string) error) error
	// Export streams the selected keys, each once and as it was at one instant. emit
	// must not keep the record.
	Export(ctx context.Context, selection Selection, emit func(*Record) error) error
	// Measure estimates how many bytes the listed keys hold, without reading them whole.
	// It also describes the first [MaxChanges] of them, with their sizes.
	Measure(ctx context.Context, selection Selection) (bytes int64, first []inventory.KeyInfo, err error)
	// Check reads all of writes and fails on the first that this engine could not
	// carry out. The impact has only the warnings, and any reason why undo cannot be had.
	Check(ctx context.Context, database string, writes Writes) (*Impact, error)
	// Apply carries out writes that Check has passed, in any order.
	// The journal says which go ahead, and counts them. It returns notes for the user,
	// with an error too.
	Apply(ctx context.Context, writes Writes, options ApplyOptions) (notes []string, err error)
}

// Selection is a set of keys: the listed ones, or else those that match the Pattern, or
// else those that start with the literal Prefix. The zero value selects everything.
type Selection struct {
	// Database is "" for the provider's own.
	Database string
	// Keys, unless it is nil, lists the keys.
	Keys []string
	// Pattern is a Redis glob on every engine.
	Pattern string
	Prefix  string
}

// Glob returns the pattern of a selection that is no list.
func (s Selection) Glob() string {
	if s.Pattern != "" {
		return s.Pattern
	}
	return inventory.EscapeGlob(s.Prefix) + "*"
}

// Start returns text that every selected name starts with, for a selection that is no list.
func (s Selection) Start() string {
	if s.Pattern != "" {
		return s.Pattern[:strings.IndexAny(s.Pattern+"*", `*?[\`)]
	}
	return s.Prefix
}

// Everything reports whether nothing narrows the selection.
func (s Selection) Everything() bool { return s.Keys == nil && strings.Trim(s.Glob(), "*") == "" }

// Writes is a stream that can be read more than once. It ends at its first error.
// The reader may keep each write.
type Writes = iter.Seq2[*Write, error]

// Write is what one key is to become.
type Write struct {
	// Record is the value, or its first part. Without a Type it deletes the key.
	Record
	// Rest, unless it is nil, yields the further parts. It can be read once, and only
	// until the next write is asked for.
	Rest Records
	// Members, unless it is nil, narrows the write to these fields or members of a hash,
	// set or sorted set. Those that are not among the Items are removed, and the rest of
	// the key stays. Its images then hold these alone.
	Members []string
	// OnlyExpiry says that the key has this value already, so that an engine need not write it.
	OnlyExpiry bool

	// The rest is for the [Journal].

	When Condition
	// Expected is the state that [IfUnchanged] needs.
	Expected Fingerprint
	// Result is the state that the write leaves. It is whole once Rest has been read.
	Result Fingerprint
}

// EachPart calls visit with the write's record and those of its Rest.
func (w *Write) EachPart(visit func(*Record) error) error {
	if err := visit(&w.Record); err != nil || w.Rest == nil {
		return err
	}
	for part, err := range w.Rest {
		if err == nil {
			err = visit(part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Condition says when a [Write] goes ahead.
type Condition uint8

// The conditions.
const (
	Regardless Condition = iota
	IfAbsent
	IfUnchanged
	// ByStatement stands for a key that a statement writes, with a result that only the engine can tell.
	ByStatement
)

// ApplyOptions say how writes are carried out.
type ApplyOptions struct {
	// Database is "" for the provider's own.
	Database string
	Journal  Journal
	// Warned says that the user has agreed to the warnings of [Bulk.Check].
	Warned bool
}

// Journal decides which writes go ahead, and keeps what they replace. It is safe for concurrent use.
type Journal interface {
	// Keeps is false for one that only decides and counts.
	Keeps() bool
	// Begin starts an attempt at writes to different keys of one database.
	Begin(database string, writes []*Write) Attempt
}

// Attempt is one try at some writes. The engine locks or watches the keys, gives what
// they hold to Before, calls Prepare, and writes unless they have changed meanwhile. Then
// it calls Commit or Abort, or neither if it cannot tell what has come of the writes.
type Attempt interface {
	// NeedsValue reports whether Before needs all that the key of a write holds.
	// Otherwise a record with its name and type is enough.
	NeedsValue(write int) bool
	// Before takes a key that exists, part by part. It does not keep the record.
	Before(record *Record) error
	// Prepare reports which of the writes go ahead. Their before-images are on the
	// disk when it returns.
	Prepare() (goAhead []bool, err error)
	// After is like Before, for what a statement has left.
	After(record *Record) error
	Commit() error
	// Abort says that nothing was written.
	Abort()
}
