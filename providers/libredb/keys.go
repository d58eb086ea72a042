package libredb

import (
	"iter"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/libredb/store"
)

func stringKey(name string) inventory.Key {
	return inventory.Key{Name: name, Type: inventory.TypeString}
}

// keys is a [inventory.KeySet] over a snapshot. It copies nothing.
type keys struct {
	snapshot *store.Snapshot
	// gap keys are left out, from position gapAt of the snapshot.
	gapAt, gap int
	size       int
}

// visible returns the keys that are not reserved. Only the empty key sorts before
// the reserved ones.
func visible(snapshot *store.Snapshot) keys {
	from, to := inventory.Span(everything(snapshot), "\x00")
	return keys{snapshot: snapshot, gapAt: from, gap: to - from, size: snapshot.Len() - (to - from)}
}

// everything includes the reserved keys.
func everything(snapshot *store.Snapshot) keys {
	return keys{snapshot: snapshot, size: snapshot.Len()}
}

// first returns at most the first limit keys.
func (k keys) first(limit int) keys {
	k.size = min(k.size, limit)
	return k
}

// inSnapshot translates a position.
func (k keys) inSnapshot(i int) int {
	if i >= k.gapAt {
		return i + k.gap
	}
	return i
}

func (k keys) Len() int { return k.size }

func (k keys) At(i int) inventory.Key { return stringKey(k.snapshot.Key(k.inSnapshot(i))) }

func (k keys) Search(name string) int {
	at := k.snapshot.Search(name)
	if at > k.gapAt {
		at = max(k.gapAt, at-k.gap)
	}
	return min(at, k.size)
}

func (k keys) slot(i int) store.Slot { return k.snapshot.At(k.inSnapshot(i)) }

// between yields the slots at the half-open positions.
func (k keys) between(from, to int) iter.Seq[store.Slot] {
	return func(yield func(store.Slot) bool) {
		for slot := range k.snapshot.Between(from, min(to, k.gapAt)) {
			if !yield(slot) {
				return
			}
		}
		k.snapshot.Between(max(from, k.gapAt)+k.gap, to+k.gap)(yield)
	}
}

// under yields the slots with a prefix.
func (k keys) under(prefix string) iter.Seq[store.Slot] {
	return k.between(inventory.Span(k, prefix))
}

// lookUp is Get for users, to whom a reserved key does not exist.
func lookUp(snapshot *store.Snapshot, key string) store.Slot {
	if store.Reserved(key) {
		return store.Slot{Key: key}
	}
	return snapshot.Get(key)
}

func describe(slot store.Slot) inventory.KeyInfo {
	if !slot.Exists {
		return inventory.KeyInfo{Key: inventory.Key{Name: slot.Key}}
	}
	return inventory.KeyInfo{Key: stringKey(slot.Key), Exists: true, Size: slot.Length}
}

// cellOf reads a value as a cell of at most limit bytes, from an offset within it.
// A limit of 0 reads all.
func cellOf(values *store.Values, slot store.Slot, from int64, limit int) (providers.Cell, error) {
	part, err := values.Entry(cellPart(slot, from, limit))
	return cutCell(part.Value, slot.Length-from, limit), err
}

// cellPart is as much of a value as [cutCell] needs.
func cellPart(slot store.Slot, from int64, limit int) store.Slot {
	if limit == 0 {
		return slot.Part(from, slot.Length)
	}
	// One more byte tells whether the cut would split a character.
	return slot.Part(from, int64(limit)+1)
}

// cutCell returns the cell of a value of some size, given its [cellPart].
func cutCell(part string, size int64, limit int) providers.Cell {
	cell := providers.Text(part).Cut(limit)
	if cell.Partial() {
		cell.Size = size
	}
	return cell
}
