// Package inventory holds a reading of a database: its keys, the groups that they
// form, and the shapes of their names. It does no I/O.
package inventory

import (
	"maps"
	"slices"
	"sort"
	"time"
)

// Inventory is one reading of a database. It never changes once made, so it can
// be shared between goroutines; [Inventory.With] makes the next.
type Inventory struct {
	// Groups are the tables, or the key prefixes, largest first. Keys without a
	// prefix are not among them, nor are small prefixes beyond the largest 10,000:
	// [Inventory.Rows] gives all.
	Groups []Group
	// Complete is true only if the reading reached the end of the database.
	Complete bool
	ReadAt   time.Time
	// Bound is a sentence on the limit at which a first reading stopped, or "".
	Bound string
	// Notes are further sentences on the reading, such as on a bad catalog entry.
	Notes []string
	// Contents is nil unless values were sampled, as they are for a plan.
	Contents *Contents

	// The rest is set only where groups are derived from keys.

	// KeysSeen counts distinct keys, LoneKeys those of them that have no prefix.
	KeysSeen, LoneKeys int64
	// Keys are the names read. With Sampled, they are every lone key and only
	// some of each group.
	Keys    KeySet
	Sampled bool
	// Plain has the Kind and Columns of a group that nothing declares.
	Plain Group
	// LoneFields are the hash fields or JSON members of some keys without a prefix.
	LoneFields map[string][]string

	// unlisted counts the prefixes that Groups leaves out. None of them sorts before
	// firstUnlisted.
	unlisted      int64
	firstUnlisted Group
	// omitted counts by prefix the keys of a Sampled reading that are not in Keys.
	omitted map[string]int64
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
	// Count is the keys seen or the rows, or [providers.Unknown].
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
	// Referenced has the column that each column points to which is a whole foreign key, and part of no other.
	Referenced map[string]string
}

// KindRelational is the kind of a prefix whose declared columns are the members of its values.
const KindRelational = "relational"

// Column is one column of a group.
type Column struct {
	Name    string
	Type    string
	Primary bool
	NotNull bool
	// References is the table that a foreign key points to, or "".
	References string
	// Rare marks a sampled member that only one document has, or under half of them.
	// Its name may be data and not structure.
	Rare bool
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
	if inv.Sampled && inv.GroupOf(name) != nil {
		return NotSeen
	}
	return inv.Lacking()
}

// Lacking is the presence of a table or group that the reading does not hold.
func (inv *Inventory) Lacking() Presence {
	if inv.Complete {
		return Absent
	}
	return NotSeen
}

// Worn reports whether the reading has been patched so often that it is cheaper to
// read again: each [Inventory.With] copies all earlier patches.
func (inv *Inventory) Worn() bool { return inv.patches > 2000 }

// With returns the reading brought up to date for the given keys, which were
// just written or looked up. Its cost does not depend on how many keys it holds.
func (inv *Inventory) With(changes []KeyInfo) *Inventory {
	next := *inv
	next.asked = make(map[string]bool, len(changes))
	var (
		// moved are the keys with a prefix that came or went.
		moved    []KeyInfo
		prefixes []string
	)
	for _, change := range changes {
		if _, repeated := next.asked[change.Name]; repeated {
			continue
		}
		next.asked[change.Name] = change.Exists
		delta := inv.delta(change)
		next.KeysSeen += delta
		if prefix := PrefixOf(change.Name); prefix == "" {
			next.LoneKeys += delta
		} else if delta != 0 {
			moved, prefixes = append(moved, change), append(prefixes, prefix)
		}
	}
	if len(moved) > 0 {
		next.ChangeGroups(prefixes, func(i int, group *Group) { group.recount(moved[i]) })
		filled := sort.Search(len(next.Groups), func(i int) bool { return next.Groups[i].Count <= 0 })
		declared := slices.DeleteFunc(next.Groups[filled:], func(g Group) bool { return !g.Declared })
		next.Groups = next.Groups[:filled+len(declared)]
	}
	// A whole reading needs no memory of what is absent.
	if !inv.Complete || inv.Sampled {
		maps.Copy(next.asked, inv.asked)
	}
	next.Keys = patch(inv.Keys, changes)
	next.patches += len(changes)
	return &next
}

// delta is what a key's present state adds to the counts of the reading.
func (inv *Inventory) delta(change KeyInfo) int64 {
	switch _, was := inv.Lookup(change.Name); {
	case was == Present && !change.Exists:
		return -1
	case was != Present && change.Exists && (was == Absent || !inv.Sampled):
		return 1
	}
	return 0
}
