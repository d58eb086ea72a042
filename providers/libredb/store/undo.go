package store

import (
	"context"

	"github.com/cespare/xxhash/v2"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// Undo is the before-image of one commit. It implements [providers.Undo].
type Undo struct {
	handle *Handle
	// before holds an op for each of the commit's, which puts the key back.
	before []byte
	// after holds the digest of what each of the commit's ops left.
	after []uint64
}

// UndoCost is the memory that it takes to be able to restore an entry.
func UndoCost(old Slot) int64 { return old.Size() + 8 }

func (u *Undo) add(old, op Entry) {
	u.before, u.after = appendOp(u.before, old), append(u.after, digest(op))
}

// digest is 0 only for a key that does not exist.
func digest(e Entry) uint64 {
	if !e.Exists {
		return 0
	}
	return xxhash.Sum64String(e.Value) | 1
}

// Keys implements [providers.Undo].
func (u *Undo) Keys() []string {
	keys := make([]string, 0, len(u.after))
	for old := range ops(u.before) {
		keys = append(keys, old.Key)
	}
	return keys
}

// Size implements [providers.Undo].
func (u *Undo) Size() int64 { return int64(len(u.before) + 8*len(u.after)) }

// Revert implements [providers.Undo], as one commit.
func (u *Undo) Revert(ctx context.Context) error {
	_, err := u.handle.Write(ctx, 0, u.restore)
	return err
}

func (u *Undo) restore(tx *Tx) error {
	if tx.Tail > 0 {
		return providers.Errorf(providers.CodeStale,
			"The file has gained a torn tail since that write, which Undo would cut off, so nothing was changed. Restore from the key's history, which asks first.")
	}
	// A key that the commit wrote twice is judged by its last op.
	changed, after, get := map[string]bool{}, u.after, tx.Getter()
	for old := range ops(u.before) {
		now := get(old.Key)
		entry, err := tx.values.Entry(now)
		if err != nil {
			return err
		}
		if digest(entry) == after[0] {
			delete(changed, old.Key)
		} else {
			changed[old.Key] = true
		}
		after = after[1:]
		if err := tx.change(now, old); err != nil {
			return err
		}
	}
	for key := range changed {
		return providers.Errorf(providers.CodeStale,
			"%s has changed since that write, so nothing was undone. Its history has the earlier values.", texts.Name(key))
	}
	return nil
}
