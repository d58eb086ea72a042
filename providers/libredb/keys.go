package libredb

import (
	"iter"

	"keyplan/providers"
	"keyplan/providers/libredb/store"
)

// reserved reports whether a key is LibreDB's own.
func reserved(key string) bool { return key != "" && key[0] == 0 }

func stringKey(name string) providers.Key {
	return providers.Key{Name: name, Type: providers.TypeString}
}

// keys is a [providers.KeySet] over a snapshot. It copies nothing.
type keys struct {
	snapshot *store.Snapshot
	// gap keys are left out, from position gapAt of the snapshot.
	gapAt, gap int
	size       int
}

// visible returns the keys that are not reserved. Only the empty key sorts before
// the reserved ones.
func visible(snapshot *store.Snapshot) keys {
	from, to := providers.Span(everything(snapshot), "\x00")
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

func (k keys) At(i int) providers.Key { return stringKey(k.snapshot.Key(k.inSnapshot(i))) }

func (k keys) Search(name string) int {
	at := k.snapshot.Search(name)
	if at > k.gapAt {
		at = max(k.gapAt, at-k.gap)
	}
	return min(at, k.size)
}

func (k keys) entry(i int) store.Entry { return k.snapshot.At(k.inSnapshot(i)) }

// between yields the entries at the half-open positions.
func (k keys) between(from, to int) iter.Seq[store.Entry] {
	return func(yield func(store.Entry) bool) {
		for entry := range k.snapshot.Between(from, min(to, k.gapAt)) {
			if !yield(entry) {
				return
			}
		}
		k.snapshot.Between(max(from, k.gapAt)+k.gap, to+k.gap)(yield)
	}
}

// under yields the entries with a prefix.
func (k keys) under(prefix string) iter.Seq[store.Entry] {
	return k.between(providers.Span(k, prefix))
}

// lookUp is Get for users, to whom a reserved key does not exist.
func lookUp(snapshot *store.Snapshot, key string) store.Entry {
	if reserved(key) {
		return store.Entry{Key: key}
	}
	return snapshot.Get(key)
}

func describe(entry store.Entry) providers.KeyInfo {
	if !entry.Exists {
		return providers.KeyInfo{Key: providers.Key{Name: entry.Key}}
	}
	return providers.KeyInfo{Key: stringKey(entry.Key), Exists: true, Size: int64(len(entry.Value))}
}

// shown returns a name fit for a sentence.
func shown(name string) string { return providers.Name(providers.Shorten(name, 120)) }
