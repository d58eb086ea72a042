package providers

import (
	"context"
	"io"
	"time"

	"keyplan/providers/inventory"
)

// KeyStore is a provider whose keys can be browsed one by one. None of its
// methods changes anything.
type KeyStore interface {
	// ScanAll reads the whole keyspace. If it is stopped or fails part of the way,
	// it returns the error, with what it has read as an incomplete inventory.
	ScanAll(ctx context.Context, options ScanOptions) (*inventory.Inventory, error)
	// Describe tells existence, type and expiry of each name, in order, in one
	// round trip. It need not learn sizes.
	Describe(ctx context.Context, names []string) ([]inventory.KeyInfo, error)
	// Search finds keys, going on until it has a page or reaches the end. The
	// result is Keyed, with one column, and repeats no key.
	Search(ctx context.Context, filter KeyFilter) (*Result, error)
	// ReadValue reads the first page of a key, at a cost that does not grow with
	// the value. A missing key is no error: Exists is false.
	ReadValue(ctx context.Context, name string) (*Value, error)
	// SaveValue streams the exact bytes of a string or JSON key.
	SaveValue(ctx context.Context, name string, to io.Writer) error
}

// ScanOptions tune [KeyStore.ScanAll].
type ScanOptions struct {
	// CountsOnly lets the engine keep only a sample of names, to save memory.
	CountsOnly bool
	// Progress may be nil. It counts keys.
	Progress Progress
	// Partial, if not nil, is given the reading so far, about once a second.
	Partial func(*inventory.Inventory)
}

// Progress is told how far a long job has come; total may be [Unknown]. It is
// called often and from any goroutine, so it must be cheap.
type Progress func(done, total int64)

// Report calls p unless it is nil.
func (p Progress) Report(done, total int64) {
	if p != nil {
		p(done, total)
	}
}

// MaxValueBytes is the most of one string or element that a page of a [Value] holds.
const MaxValueBytes = 1 << 20

// Value is a key opened for viewing.
type Value struct {
	inventory.KeyInfo
	// Page is its first page. The columns, by type, are:
	//
	//	string, json  value (one row; a Partial cell goes on in the next page)
	//	hash          field, value, and ttl in milliseconds where fields can expire
	//	list          index, value
	//	set           member
	//	zset          member, score, and longitude and latitude for a geo set
	//	array         index, value
	//	vectorset     element, attributes, vector
	//	stream        id, fields (a JSON list of name and value pairs)
	//
	// It is nil for a missing key and for a type that has no viewer.
	Page *Result
	// Details are further tables, such as a stream's consumer groups.
	Details []Table
}

// Editor is a provider that turns a change in the value viewer into a statement.
// The statement keeps the key's expiry, and running it fails with [CodeStale] if
// what the viewer showed has changed meanwhile.
type Editor interface {
	// Edit does no I/O. It refuses a row with a Partial cell.
	Edit(edit Edit) (Statement, error)
	// EditableTypes are the types that a new key can have.
	EditableTypes() []inventory.ValueType
}

// Edit is one change made in the value viewer.
type Edit struct {
	Kind EditKind
	inventory.Key
	// Row is the row of [Value.Page] that the user saw, for EditReplace, EditRemove
	// and the expiry of one field.
	Row []Cell
	// Name is a hash field, a sorted-set member, a stream entry's field, or the
	// new name of the key. Value is the text, the set member or the score.
	Name, Value string
	// TTL is 0 for never.
	TTL time.Duration
}

// EditKind is what an [Edit] does.
type EditKind int

// The kinds of edit.
const (
	// EditReplace gives Row the new Value.
	EditReplace EditKind = iota
	// EditAdd adds an element to a key that exists.
	EditAdd
	EditRemove
	// EditCreate makes a key that must not exist, with one element and TTL.
	EditCreate
	// EditRename and EditDuplicate never replace another key.
	EditRename
	EditDuplicate
	// EditExpiry sets the TTL of the key, or of the hash field in Row.
	EditExpiry
)

// Follower is a provider that notices what other programs write.
type Follower interface {
	// Follow calls changed within a second of each outside change, until ctx ends.
	Follow(ctx context.Context, changed func(Update))
}

// Update is an outside change. With no field set, only the [Status] has changed.
type Update struct {
	Keys []string
	// Everything says that any reading is out of date: the file was replaced, its
	// catalog changed, or too many keys did to list them.
	Everything bool
	// Err says that the database cannot be read for now. A later Update ends that.
	Err error
}

// Archive is a provider that still holds what its keys were before.
type Archive interface {
	// Versions returns the writes to a key in commit order, all of them if limit is 0.
	// Otherwise it returns the newest limit, or fewer if their values are very large.
	Versions(ctx context.Context, name string, limit int) ([]Version, error)
	// DeletedKeys lists the keys that once existed and no longer do, as a Keyed
	// result with one column.
	DeletedKeys(ctx context.Context) (*Result, error)
	// SaveCompacted writes the live keys alone to a new file, and fails if it exists.
	SaveCompacted(ctx context.Context, path string) error
}

// Version is one write to a key.
type Version struct {
	// Commit counts from 1.
	Commit int64
	// Earlier counts the writes to the key before this one.
	Earlier int64
	Deleted bool
	Value   string
}
