package providers

import (
	"context"

	"keyplan/providers/inventory"
)

// ElementReader is a [KeyStore] that can read chosen elements of a collection again, so that
// keeping a large one up to date costs only what is in view.
type ElementReader interface {
	// ReadElements takes rows of [Value.Page], and returns each as it is now, or nil if it is gone.
	ReadElements(ctx context.Context, key inventory.Key, rows [][]Cell) ([][]Cell, error)
}
