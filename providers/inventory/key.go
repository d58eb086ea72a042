package inventory

// Unknown stands in a count or size that was not learned.
const Unknown = -1

// ValueType is the type of a key's value. Beyond the constants it may be a
// module's own name, and it is "" where it was not learned.
type ValueType string

// The types that Keyplan has viewers for.
const (
	TypeString ValueType = "string"
	TypeHash   ValueType = "hash"
	TypeList   ValueType = "list"
	TypeSet    ValueType = "set"
	TypeZSet   ValueType = "zset"
	TypeStream ValueType = "stream"
	TypeJSON   ValueType = "json"
)

// Key is a key's name with its type.
type Key struct {
	Name string
	Type ValueType
}

// KeyInfo describes a key as it is now.
type KeyInfo struct {
	Key
	Exists bool
	// Size is the bytes of a string or the elements of a collection, or [providers.Unknown].
	Size int64
	// TTLMillis is the time left, or 0 if the key does not expire. It is not a
	// Duration, which ends at 292 years.
	TTLMillis int64
}
