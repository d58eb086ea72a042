package providers

import (
	"iter"
	"strconv"

	"keyplan/internal/texts"
	"keyplan/providers/inventory"
)

// Records is a stream that can be read more than once. It ends at its first
// error. A record is valid until the next is asked for, though its strings stay so.
type Records = iter.Seq2[*Record, error]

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
	// StreamAhead is that state on an earlier part, from a reader that knows it by then.
	StreamAhead *StreamState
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
	// Idempotency is nil for a stream that has the default settings and remembers no id.
	Idempotency *Idempotency `json:"idempotency,omitempty"`
}

// Idempotency is how a stream knows an entry that a producer sends again.
type Idempotency struct {
	// Seconds is how long an id is remembered, and MaxIDs how many of each producer.
	Seconds int64          `json:"seconds"`
	MaxIDs  int64          `json:"max_ids"`
	IDs     []IdempotentID `json:"ids,omitempty"`
}

// IdempotentID is a producer's own id for an entry.
type IdempotentID struct {
	Producer texts.Bytes `json:"producer"`
	ID       texts.Bytes `json:"id"`
	Entry    string      `json:"entry"`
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

// Released reports whether XNACK gave the entry back, so that it has no consumer and no time.
func (e PendingEntry) Released() bool { return e.Consumer == "" && e.DeliveredAt == 0 }
