package store

import (
	"context"

	"keyplan/providers/inventory"
)

// latest sorts refs by key, in place, and keeps only the last op on each key.
func (l log) latest(ctx context.Context, refs []ref) ([]ref, error) {
	// Imports, deletions by prefix and compacted files are in order already.
	if l.ascending(refs) {
		return refs, nil
	}
	return inventory.SortByName(ctx, refs, l.key)
}

func (l log) ascending(refs []ref) bool {
	for i := 1; i < len(refs); i++ {
		if l.key(refs[i-1]) >= l.key(refs[i]) {
			return false
		}
	}
	return true
}
