package providers

import "context"

// KeyCounter is a provider that knows how many keys it has without reading them.
type KeyCounter interface {
	// CountKeys returns [Unknown] if the database does not tell.
	CountKeys(ctx context.Context) int64
}
