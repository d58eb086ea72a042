package rdb

import (
	"context"
	"slices"
	"sort"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/rdb/format"
)

// keyspace is the index of one database, and an [inventory.KeySet]. Its bulk holds no
// pointers, so the garbage collector passes it by.
type keyspace struct {
	number uint64
	// entries are in the order of the file. names holds theirs one after another, each up to its end in nameEnds.
	entries  []entry
	names    strings.Builder
	nameEnds []int
	types    []inventory.ValueType
	typeIDs  map[inventory.ValueType]uint32
	// order lists the entries by name.
	order []entryID
}

func newKeyspace(number uint64) *keyspace {
	return &keyspace{number: number, typeIDs: map[inventory.ValueType]uint32{}}
}

// entryID is a position in keyspace.entries.
type entryID uint32

type entry struct {
	offset, size int64
	// expiresAt is in Unix milliseconds, or 0 for never.
	expiresAt int64
	typeID    uint32
	encoding  format.Encoding
}

func (e *entry) place() format.Place {
	return format.Place{Offset: e.offset, Size: e.size, Encoding: e.encoding}
}

// reserve makes room for so many keys.
func (k *keyspace) reserve(keys uint64) {
	k.entries, k.nameEnds = make([]entry, 0, keys), make([]int, 0, keys)
}

func (k *keyspace) add(key *format.Key) {
	k.names.Grow(len(key.Name)) // It doubles, where Write would grow by a quarter.
	k.names.Write(key.Name)
	k.nameEnds = append(k.nameEnds, k.names.Len())
	k.entries = append(k.entries, entry{
		offset: key.Offset, size: key.Size, expiresAt: key.ExpiresAt, typeID: k.typeID(key.Type), encoding: key.Encoding,
	})
}

// typeID returns a position in k.types.
func (k *keyspace) typeID(valueType inventory.ValueType) uint32 {
	if last := len(k.entries) - 1; last >= 0 && k.types[k.entries[last].typeID] == valueType {
		return k.entries[last].typeID
	}
	id, known := k.typeIDs[valueType]
	if !known {
		id, k.types = uint32(len(k.types)), append(k.types, valueType)
		k.typeIDs[valueType] = id
	}
	return id
}

// sort fills in the order. Of a name that a damaged file repeats, the last is kept.
func (k *keyspace) sort(ctx context.Context) (err error) {
	ids := make([]entryID, len(k.entries))
	for i := range ids {
		ids[i] = entryID(i)
	}
	k.order, err = inventory.SortByName(ctx, ids, k.name)
	return err
}

func (k *keyspace) name(id entryID) string {
	start := 0
	if id > 0 {
		start = k.nameEnds[id-1]
	}
	return k.names.String()[start:k.nameEnds[id]]
}

func (k *keyspace) key(id entryID) inventory.Key {
	return inventory.Key{Name: k.name(id), Type: k.types[k.entries[id].typeID]}
}

func (k *keyspace) Len() int { return len(k.order) }

func (k *keyspace) At(i int) inventory.Key { return k.key(k.order[i]) }

func (k *keyspace) Search(name string) int { return k.searchIn(k.order, name) }

func (k *keyspace) searchIn(ordered []entryID, name string) int {
	return sort.Search(len(ordered), func(i int) bool { return k.name(ordered[i]) >= name })
}

// bytes is what a key's name and value take in the file.
func (k *keyspace) bytes(id entryID) int64 { return int64(len(k.name(id))) + k.entries[id].size }

func (k *keyspace) find(name string) (id entryID, exists bool) {
	if at := k.Search(name); at < len(k.order) && k.name(k.order[at]) == name {
		return k.order[at], true
	}
	return 0, false
}

// selected returns a new list of the selected keys, each once. A pattern's come in order of name.
func (k *keyspace) selected(selection providers.Selection) (ids []entryID) {
	if selection.Keys != nil {
		for _, name := range selection.Keys {
			if id, exists := k.find(name); exists {
				ids = append(ids, id)
			}
		}
		slices.Sort(ids)
		return slices.Compact(ids)
	}
	from, to := inventory.Span(k, selection.Start())
	ids = slices.Clone(k.order[from:to])
	if pattern := selection.Pattern; pattern != "" && pattern != selection.Start()+"*" {
		ids = slices.DeleteFunc(ids, func(id entryID) bool { return !inventory.MatchGlob(pattern, k.name(id)) })
	}
	return ids
}
