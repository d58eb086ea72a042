package providers

import "context"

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
