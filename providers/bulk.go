package providers

import (
	"context"
	"iter"
	"strconv"

	"keyplan/internal/texts"
	"keyplan/providers/inventory"
)

// Bulk is a provider that works on many keys at once. When a method fails part
// of the way, its counts still say exactly what was done.
type Bulk interface {
	// Export streams the selected keys, each once. emit must not keep the record.
	Export(ctx context.Context, selection Selection, emit func(*Record) error) error
	// PreviewImport reads all of records, and fails on the first that this engine
	// could not store. With replace, the impact counts the keys that would be
	// overwritten.
	PreviewImport(ctx context.Context, records Records, replace bool) (*Impact, error)
	// Import stores records that PreviewImport has passed. Without Replace it skips
	// every key that exists, even one made a moment ago.
	Import(ctx context.Context, records Records, options BulkOptions) (BulkResult, error)
	// PreviewDelete counts the keys with a literal prefix and describes the first few.
	PreviewDelete(ctx context.Context, prefix string, progress Progress) (*Impact, error)
	// Delete removes the keys with a literal prefix, which is not empty.
	Delete(ctx context.Context, prefix string, options BulkOptions) (BulkResult, error)
}

// Selection is the given Keys, or if there are none, every key with the literal
// Prefix. The zero value selects everything.
type Selection struct {
	Keys   []string
	Prefix string
}

// Records is a stream that can be read more than once. It ends at its first
// error. A record is valid until the next is asked for, though its strings stay so.
type Records = iter.Seq2[*Record, error]

// BulkOptions tune a bulk write.
type BulkOptions struct {
	// Replace lets an import overwrite keys.
	Replace bool
	// UndoBytes is as in [RunOptions].
	UndoBytes int64
	// Progress may be nil. It counts keys.
	Progress Progress
}

// BulkResult is what a bulk write did.
type BulkResult struct {
	// Done counts the keys written or deleted, Skipped those left because they
	// exist, and Expired those left out because their time has passed.
	Done, Skipped, Expired int64
	Notes                  []string
	// Undo is nil if the write cannot be taken back.
	Undo Undo
}

// Record is a key with all that it holds, or one part of a large key.
type Record struct {
	inventory.Key
	// Line is where an imported file has the record, or 0.
	Line int
	// Continues is true if this adds Items to the key of the record before.
	Continues bool
	// ExpiresAt is in Unix milliseconds, or 0 for never.
	ExpiresAt int64
	// Value is a string's bytes, a JSON key's text, or for any other type without
	// Items the engine's own serialised form.
	Value string
	Items []Item
	// Stream comes with the last part of a stream.
	Stream *StreamState
}

// Label names the record in a message, with its line where it has one.
func (r *Record) Label() string {
	name := texts.Name(texts.Shorten(r.Name, 200))
	if r.Line == 0 {
		return name
	}
	return name + " at line " + strconv.Itoa(r.Line)
}

// Item is one element of a collection.
//
//	list, set  Value
//	hash       Name, Value, ExpiresAt
//	zset       Name, and the score as spelled in Value
//	stream     the id in Name, and Fields
type Item struct {
	Name, Value string
	ExpiresAt   int64
	// Fields alternate name and value.
	Fields []string
}

// StreamState is what a stream holds beside its entries.
type StreamState struct {
	LastID       string        `json:"last_id"`
	EntriesAdded int64         `json:"entries_added,omitempty"`
	MaxDeletedID string        `json:"max_deleted_id,omitempty"`
	Groups       []StreamGroup `json:"groups,omitempty"`
}

// StreamGroup is a consumer group.
type StreamGroup struct {
	Name   texts.Bytes `json:"name"`
	LastID string      `json:"last_id"`
	// EntriesRead is [Unknown] where the server does not tell.
	EntriesRead int64          `json:"entries_read"`
	Consumers   []texts.Bytes  `json:"consumers,omitempty"`
	Pending     []PendingEntry `json:"pending,omitempty"`
}

// PendingEntry is an entry that was delivered and not acknowledged.
type PendingEntry struct {
	ID       string      `json:"id"`
	Consumer texts.Bytes `json:"consumer"`
	// DeliveredAt is in Unix milliseconds.
	DeliveredAt int64 `json:"delivered_at"`
	Deliveries  int64 `json:"deliveries"`
}
