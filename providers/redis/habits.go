package redis

import (
	"strings"
	"sync"

	"keyplan/providers/inventory"
)

const (
	// A wrong guess counts among the server's errors, so a habit takes many keys to form.
	habitKeys = 200
	maxHabits = 1000
	// A short string is read blind, up to shortEnd: a whole batch of them fits [batchBytes].
	shortBytes = 1024
	shortEnd   = "1023"
)

// habits spare an export the questions about a key whose prefix has always given the
// same answer. Those questions take the server as long as the reads do. The zero value
// is empty, and it is safe for concurrent use.
type habits struct {
	mu       sync.Mutex
	byPrefix map[string]*habit
}

type habit struct {
	// of is the type of all its keys so far, or "" once there has been another.
	of      inventory.ValueType
	keys    int
	anyLong bool
}

// guess returns the keys to export, with the type that their prefix suggests, if any.
func (h *habits) guess(names []string) []exported {
	h.mu.Lock()
	defer h.mu.Unlock()
	keys := make([]exported, len(names))
	for i, name := range names {
		key := &keys[i]
		key.Name = name
		if usual := h.byPrefix[inventory.PrefixOf(name)]; usual != nil && usual.keys >= habitKeys {
			if key.Type = usual.of; key.Type == inventory.TypeString && !usual.anyLong {
				key.short, key.bytes = true, shortBytes
			}
		}
	}
	return keys
}

// learn takes in a key whose type and size the server has told.
func (h *habits) learn(key *exported) {
	h.mu.Lock()
	defer h.mu.Unlock()
	prefix := inventory.PrefixOf(key.Name)
	usual := h.byPrefix[prefix]
	if key.Type == "" || (usual == nil && len(h.byPrefix) == maxHabits) {
		return
	}
	if usual == nil {
		if h.byPrefix == nil {
			h.byPrefix = map[string]*habit{}
		}
		usual = &habit{of: key.Type}
		h.byPrefix[strings.Clone(prefix)] = usual
	}
	// The reads of other types do not refuse a key that is not theirs with WRONGTYPE.
	if key.Type != usual.of || (key.Type != inventory.TypeString && !isCollection(key.Type)) {
		usual.of = ""
	}
	usual.keys, usual.anyLong = usual.keys+1, usual.anyLong || key.bytes > shortBytes
}

// broken ends blind reads under the prefix of a key that one missed. If its type was
// the cause, learn will see that.
func (h *habits) broken(name string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if usual := h.byPrefix[inventory.PrefixOf(name)]; usual != nil {
		usual.anyLong = true
	}
}
