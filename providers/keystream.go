package providers

import "context"

// KeyStreamer is a provider that key queries run on. It only reads.
type KeyStreamer interface {
	// KeyParts are those that its keys have. It does no I/O.
	KeyParts() KeyParts
	// StreamKeys gives emit the requested keys that exist, each once, some at a time. The
	// rows of one key follow each other. Calls of emit do not overlap, and it keeps only
	// strings. An engine may give more of a key than was asked for.
	StreamKeys(ctx context.Context, request KeyRequest, emit func([]KeyRow) error) error
}

// KeyParts is a set of things to learn of a key, beside its name.
type KeyParts uint8

// The parts of a key.
const (
	PartType KeyParts = 1 << iota
	PartTTL
	PartLength
	PartMemory
	PartIdle
	// PartText is the Value of a string or JSON key, and PartItems the Items of a collection.
	// Either brings the type along.
	PartText
	PartItems
)

// Has reports whether the set has any of the given parts.
func (p KeyParts) Has(parts KeyParts) bool { return p&parts != 0 }

// KeyRequest says what to read of which keys.
type KeyRequest struct {
	// Database is "" for the provider's own.
	Database string
	// Names, unless it is nil, lists the keys, none twice. Otherwise they are those that
	// match Pattern, which is a Redis glob.
	Names   []string
	Pattern string
	Parts   KeyParts
	// Fields are the Items to give of a hash, where Parts does not ask for all.
	Fields []string
	// Elements narrows PartItems.
	Elements ElementRange
	// Gentle asks for at most about half of a server's time.
	Gentle bool
}

// ElementRange says which elements of a collection are of use. An engine must honour
// Reverse, and may ignore the rest. The zero value is all of them, in order.
type ElementRange struct {
	// Reverse starts a list, sorted set or stream at its end.
	Reverse bool
	// Match is a Redis glob for hash fields and for members. With it, the members of a
	// sorted set may come in any order, and with wrong positions.
	Match string
	// From and To, unless they are "", bound the ids of a stream as bytes, and are included. With
	// either, its entries may have wrong positions.
	From, To string
	// Positions and Scores are nil for any.
	Positions, Scores *Interval
}

// Interval includes both of its ends, which may be infinite.
type Interval struct{ Min, Max float64 }

// KeyRow is a key, or one part of a large collection. Only what was asked for need be set.
type KeyRow struct {
	Record
	// Position is that of the first item, counted from 0 at the collection's start.
	Position int64
	// Length is the bytes of a string or the elements of a collection, Memory is in bytes
	// and Idle in seconds. Each may be [Unknown].
	Length, Memory, Idle int64
}
