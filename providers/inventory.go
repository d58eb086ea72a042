package providers

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"
)

// Inventory is one reading of a database. It never changes once made, so it can
// be shared between goroutines; [Inventory.With] makes the next.
type Inventory struct {
	// Groups are the tables, or the key prefixes, largest first. Keys without a
	// prefix are not among them: [Inventory.Rows] gives both.
	Groups []Group
	// Complete is true only if the reading reached the end of the database.
	Complete bool
	ReadAt   time.Time
	// Notes are sentences on the reading: its bound, a bad catalog entry.
	Notes []string

	// The rest is set only where groups are derived from keys.

	// KeysSeen counts distinct keys, LoneKeys those of them that have no prefix.
	KeysSeen, LoneKeys int64
	// Keys are the names read. With Sampled, they are every lone key and only
	// some of each group.
	Keys    KeySet
	Sampled bool
	// Plain has the Kind and Columns of a group that nothing declares.
	Plain Group

	// asked holds the keys that were looked up one by one, and whether they exist.
	asked map[string]bool
	// patches counts the changes laid over Keys.
	patches int
}

// Group is one row of an inventory.
type Group struct {
	// Name is "user:*", a lone key's name, or a table's name as a person would
	// write it, with its schema unless that is the default one.
	Name string
	// Prefix is "user:" for a key prefix, and "" for anything else.
	Prefix string
	// Kind is a word for the sidebar: "relational", "key-value", "view". It may be "".
	Kind string
	// Count is the keys seen or the rows, or [Unknown].
	Count int64
	// Estimated is true if Count comes from the database's statistics.
	Estimated bool
	Columns   []Column

	// Declared is true if a catalog names the prefix, so it is listed even when
	// empty and its values are JSON rows.
	Declared bool
	// Shapes are learned from SampleSize of the group's keys, commonest first.
	Shapes     []Shape
	SampleSize int

	// Schema and Table are a table's exact, unquoted names.
	Schema, Table string
	Indexes       []Index
}

// Column is one column of a group.
type Column struct {
	Name    string
	Type    string
	Primary bool
	NotNull bool
	// References is the table that a foreign key points to, or "".
	References string
}

// Index is one index of a table.
type Index struct {
	Name    string
	Columns []string
	Unique  bool
}

// Types returns up to three value types that the group's keys were seen to have.
func (g *Group) Types() []ValueType {
	var types []ValueType
	for _, shape := range g.Shapes {
		if shape.Type != "" && len(types) < 3 && !slices.Contains(types, shape.Type) {
			types = append(types, shape.Type)
		}
	}
	return types
}

// PrefixOf returns a key's text up to and including its first colon. It returns
// "" for a key with no colon or a leading one, which is a group of its own.
func PrefixOf(key string) string {
	if i := strings.IndexByte(key, ':'); i > 0 {
		return key[:i+1]
	}
	return ""
}

// GroupKeys returns the inventory of a set of keys, with no shapes yet. Its cost
// grows with the number of groups, not with their size.
func GroupKeys(keys KeySet, plain Group, complete bool) *Inventory {
	inventory := &Inventory{Keys: keys, KeysSeen: int64(keys.Len()), Plain: plain, Complete: complete, ReadAt: time.Now()}
	type span struct{ from, size int }
	var spans []span
	for from, to := range groupSpans(keys) {
		if PrefixOf(keys.At(from).Name) != "" {
			spans = append(spans, span{from, to - from})
		} else {
			inventory.LoneKeys++
		}
	}
	// Groups are large, so they are made once, already in order.
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(b.size-a.size, a.from-b.from) })
	inventory.Groups = make([]Group, len(spans))
	for i, span := range spans {
		inventory.Groups[i] = inventory.NewGroup(PrefixOf(keys.At(span.from).Name), int64(span.size))
	}
	return inventory
}

// groupSpans yields the half-open positions of each group and lone key.
func groupSpans(keys KeySet) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, size := 0, keys.Len(); from < size; {
			to := from + 1
			prefix := PrefixOf(keys.At(from).Name)
			if prefix != "" && to < size && strings.HasPrefix(keys.At(to).Name, prefix) {
				_, to = Span(keys, prefix)
			}
			if !yield(from, to) {
				return
			}
			from = to
		}
	}
}

// NewGroup returns an undeclared group for a prefix.
func (inv *Inventory) NewGroup(prefix string, count int64) Group {
	group := inv.Plain
	group.Name, group.Prefix, group.Count = prefix+"*", prefix, count
	return group
}

// SortGroups puts the largest first, and equal ones in order of name.
func SortGroups(groups []Group) {
	slices.SortFunc(groups, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), strings.Compare(a.Prefix, b.Prefix), strings.Compare(a.Name, b.Name))
	})
}

// Lone yields the keys that have no prefix, in order.
func (inv *Inventory) Lone() iter.Seq[Key] {
	return func(yield func(Key) bool) {
		if inv.LoneKeys == 0 {
			return
		}
		for from := range groupSpans(inv.Keys) {
			if key := inv.Keys.At(from); PrefixOf(key.Name) == "" && !yield(key) {
				return
			}
		}
	}
}

// RowCount is the number of rows that [Inventory.Rows] yields.
func (inv *Inventory) RowCount() int64 { return int64(len(inv.Groups)) + inv.LoneKeys }

// Rows yields every row, largest first, with each lone key as a group of one.
func (inv *Inventory) Rows() iter.Seq[Group] {
	return func(yield func(Group) bool) {
		rest := inv.Groups
		for ; len(rest) > 0 && rest[0].Count != 0; rest = rest[1:] {
			if !yield(rest[0]) {
				return
			}
		}
		for key := range inv.Lone() {
			if !yield(inv.LoneGroup(key)) {
				return
			}
		}
		slices.Values(rest)(yield)
	}
}

// LoneGroup returns the row of a key that has no prefix.
func (inv *Inventory) LoneGroup(key Key) Group {
	group := inv.Plain
	group.Name, group.Count, group.SampleSize = key.Name, 1, 1
	group.Shapes = []Shape{{Segments: []Segment{{Text: key.Name}}, Type: key.Type, Count: 1}}
	return group
}

// GroupOf returns the prefix group that a key belongs to, or nil if the reading has none.
func (inv *Inventory) GroupOf(key string) *Group {
	if prefix := PrefixOf(key); prefix != "" {
		for i := range inv.Groups {
			if inv.Groups[i].Prefix == prefix {
				return &inv.Groups[i]
			}
		}
	}
	return nil
}

// Presence is what a reading knows of a name.
type Presence int

// A partial reading cannot tell that something is Absent, only that it was NotSeen.
const (
	NotSeen Presence = iota
	Present
	Absent
)

// Lookup tells whether a key exists. Its Type is "" where that was not learned.
func (inv *Inventory) Lookup(name string) (Key, Presence) {
	if key, ok := FindKey(inv.Keys, name); ok {
		return key, Present
	}
	if _, asked := inv.asked[name]; asked {
		return Key{Name: name}, Absent
	}
	return Key{Name: name}, inv.missing(name)
}

// LookupPrefix tells whether any key starts with the given text.
func (inv *Inventory) LookupPrefix(prefix string) Presence {
	if from, to := Span(inv.Keys, prefix); from < to {
		return Present
	}
	return inv.missing(prefix)
}

func (inv *Inventory) missing(name string) Presence {
	if inv.Complete && (!inv.Sampled || inv.GroupOf(name) == nil) {
		return Absent
	}
	return NotSeen
}

// Worn reports whether so many changes lie over the reading that the next
// should be made afresh, since each [Inventory.With] copies them all.
func (inv *Inventory) Worn() bool { return inv.patches > 2000 }

// With returns the reading brought up to date for the given keys, which were
// just written or looked up. Its cost does not depend on how many keys it holds.
func (inv *Inventory) With(changes []KeyInfo) *Inventory {
	next := *inv
	next.Groups = slices.Clone(inv.Groups)
	next.asked = make(map[string]bool, len(changes))
	for _, change := range changes {
		if _, repeated := next.asked[change.Name]; !repeated {
			next.asked[change.Name] = change.Exists
			next.count(change, inv)
		}
	}
	// A whole reading needs no memory of what is absent.
	if !inv.Complete || inv.Sampled {
		maps.Copy(next.asked, inv.asked)
	}
	next.Groups = slices.DeleteFunc(next.Groups, func(g Group) bool { return g.Count == 0 && !g.Declared })
	SortGroups(next.Groups)
	next.Keys = patch(inv.Keys, changes)
	next.patches += len(changes)
	return &next
}

// count adjusts the counts for one key, given the reading before the change.
func (inv *Inventory) count(change KeyInfo, before *Inventory) {
	_, was := before.Lookup(change.Name)
	var delta int64
	switch {
	case was == Present && !change.Exists:
		delta = -1
	case was != Present && change.Exists && (was == Absent || !before.Sampled):
		delta = 1
	default:
		return
	}
	inv.KeysSeen += delta
	prefix := PrefixOf(change.Name)
	if prefix == "" {
		inv.LoneKeys += delta
		return
	}
	group := inv.GroupOf(change.Name)
	if group == nil {
		inv.Groups = append(inv.Groups, inv.NewGroup(prefix, 0))
		group = &inv.Groups[len(inv.Groups)-1]
	}
	group.recount(change, int(delta))
}
