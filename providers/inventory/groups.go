package inventory

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"
	"time"
)

// Where keys start with an id, nearly each has a prefix of its own. After the
// largest listedGroups, a group of at most smallGroup keys is therefore unlisted:
// like a lone key, it takes no memory and is made from the keys when asked for.
const listedGroups, smallGroup = 10_000, 100

// PrefixOf returns a key's text up to and including its first colon, which for
// Django's ":1:page" is ":". It returns "" for a key with no colon, which is a group
// of its own.
func PrefixOf(key string) string { return key[:strings.IndexByte(key, ':')+1] }

// GroupKeys returns the inventory of a set of keys, with no shapes yet. Its cost
// grows with the number of groups, not with their size.
func GroupKeys(keys KeySet, plain Group, complete bool) *Inventory {
	return GroupSample(keys, nil, plain, complete)
}

// GroupSample is [GroupKeys] for a reading that kept only some names of each prefix,
// and at least one. omitted counts the rest by prefix, and must not change afterwards.
func GroupSample(keys KeySet, omitted map[string]int64, plain Group, complete bool) *Inventory {
	inventory := &Inventory{Keys: keys, KeysSeen: int64(keys.Len()), Plain: plain, Complete: complete, ReadAt: time.Now(),
		Sampled: len(omitted) > 0, omitted: omitted}
	for _, count := range omitted {
		inventory.KeysSeen += count
	}
	var spans []span
	spans, inventory.LoneKeys = inventory.largestFirst()
	listed := min(len(spans), listedGroups)
	for listed < len(spans) && spans[listed].size > smallGroup {
		listed++
	}
	inventory.Groups = make([]Group, listed)
	for i := range listed {
		inventory.Groups[i] = inventory.groupAt(spans[i])
	}
	inventory.unlisted = int64(len(spans) - listed)
	if inventory.unlisted > 0 {
		inventory.firstUnlisted = inventory.groupAt(spans[listed])
	}
	return inventory
}

// span is the position of a group's first key, and how many keys the group has.
type span struct{ from, size uint32 }

func (inv *Inventory) groupAt(s span) Group {
	return inv.newGroup(PrefixOf(inv.Keys.At(int(s.from)).Name), int64(s.size))
}

// largestFirst returns the span of each prefix, and counts the keys that have none.
func (inv *Inventory) largestFirst() (spans []span, lone int64) {
	for s, first := range groupSpans(inv.Keys) {
		if prefix := PrefixOf(first.Name); prefix != "" {
			s.size += uint32(inv.omitted[prefix])
			spans = append(spans, s)
		} else {
			lone++
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Or(cmp.Compare(b.size, a.size), cmp.Compare(a.from, b.from)) })
	return spans, lone
}

// groupSpans yields the span and the first key of each group and lone key.
func groupSpans(keys KeySet) iter.Seq2[span, Key] {
	return func(yield func(span, Key) bool) {
		for from, size := 0, 1; from < keys.Len(); from, size = from+size, 1 {
			first := keys.At(from)
			if prefix := PrefixOf(first.Name); prefix != "" {
				size = runLength(keys, from, prefix)
			}
			if !yield(span{uint32(from), uint32(size)}, first) {
				return
			}
		}
	}
}

// runLength counts the keys with a prefix, given the first. It looks near that one
// first, where a search of the whole set would miss the cache for each small group.
func runLength(keys KeySet, from int, prefix string) int {
	outside := func(i int) bool { return from+i >= keys.Len() || !strings.HasPrefix(keys.At(from+i).Name, prefix) }
	reach := 1
	for !outside(reach) {
		reach *= 2
	}
	known := reach/2 + 1
	return known + sort.Search(reach-known, func(i int) bool { return outside(known + i) })
}

// newGroup returns an undeclared group for a prefix.
func (inv *Inventory) newGroup(prefix string, count int64) Group {
	group := inv.Plain
	group.Name, group.Prefix, group.Count = prefix+"*", prefix, count
	return group
}

// SortGroups puts the largest first, and equal ones in order of name.
func SortGroups(groups []Group) {
	sort.Slice(groups, func(i, j int) bool { return compareGroups(&groups[i], &groups[j]) < 0 })
}

func compareGroups(a, b *Group) int {
	switch {
	case a.Count != b.Count:
		return cmp.Compare(b.Count, a.Count)
	case a.Prefix != b.Prefix:
		return strings.Compare(a.Prefix, b.Prefix)
	}
	return strings.Compare(a.Name, b.Name)
}

// Lone yields the keys that have no prefix, in order.
func (inv *Inventory) Lone() iter.Seq[Key] {
	return func(yield func(Key) bool) {
		if inv.LoneKeys == 0 {
			return
		}
		for _, key := range groupSpans(inv.Keys) {
			if PrefixOf(key.Name) == "" && !yield(key) {
				return
			}
		}
	}
}

// RowCount is the number of rows that [Inventory.Rows] yields.
func (inv *Inventory) RowCount() int64 { return int64(len(inv.Groups)) + inv.unlisted + inv.LoneKeys }

// Rows yields every row, largest first, with each lone key as a group of one.
func (inv *Inventory) Rows() iter.Seq[Group] {
	return func(yield func(Group) bool) {
		rest := inv.Groups
		// listedBefore yields the listed groups that are not empty, up to a bound if there is one.
		listedBefore := func(bound *Group) bool {
			for ; len(rest) > 0 && rest[0].Count != 0 && (bound == nil || compareGroups(&rest[0], bound) < 0); rest = rest[1:] {
				if !yield(rest[0]) {
					return false
				}
			}
			return true
		}
		// Most callers stop before the unlisted groups, which take a pass to find.
		if inv.unlisted > 0 && !listedBefore(&inv.firstUnlisted) {
			return
		}
		for group := range inv.unlistedGroups() {
			if !listedBefore(&group) || !yield(group) {
				return
			}
		}
		if !listedBefore(nil) {
			return
		}
		for key := range inv.Lone() {
			if !yield(inv.LoneGroup(key)) {
				return
			}
		}
		slices.Values(rest)(yield)
	}
}

func (inv *Inventory) unlistedGroups() iter.Seq[Group] {
	return func(yield func(Group) bool) {
		if inv.unlisted == 0 {
			return
		}
		spans, _ := inv.largestFirst()
		listed := make(map[string]bool, len(inv.Groups))
		for i := range inv.Groups {
			listed[inv.Groups[i].Prefix] = true
		}
		for _, s := range spans {
			if group := inv.groupAt(s); !listed[group.Prefix] && !yield(group) {
				return
			}
		}
	}
}

// LoneGroup returns the row of a key that has no prefix.
func (inv *Inventory) LoneGroup(key Key) Group {
	group := inv.Plain
	group.Name, group.Count, group.SampleSize = key.Name, 1, 1
	group.Shapes = []Shape{{
		Segments: []Segment{{Text: key.Name}}, Type: key.Type, Count: 1, Fields: inv.LoneFields[key.Name],
	}}
	return group
}

// GroupOf returns the prefix group that a key belongs to, or nil if the reading has none.
func (inv *Inventory) GroupOf(key string) *Group {
	prefix := PrefixOf(key)
	if prefix == "" {
		return nil
	}
	for i := range inv.Groups {
		if inv.Groups[i].Prefix == prefix {
			return &inv.Groups[i]
		}
	}
	if group := inv.unlistedGroup(prefix); group.Count > 0 {
		return &group
	}
	return nil
}

// unlistedGroup returns the group of a prefix that is not in Groups. It may be empty.
func (inv *Inventory) unlistedGroup(prefix string) Group {
	if inv.unlisted == 0 {
		return inv.newGroup(prefix, 0)
	}
	from, to := Span(inv.Keys, prefix)
	return inv.newGroup(prefix, int64(to-from)+inv.omitted[prefix])
}

// ChangeGroups changes the group of each prefix, in an inventory that is not shared
// yet, and puts the groups in order again.
func (inv *Inventory) ChangeGroups(prefixes []string, change func(i int, group *Group)) {
	if len(prefixes) == 0 {
		return
	}
	const nowhere = -1
	places := make(map[string]int, len(prefixes))
	for _, prefix := range prefixes {
		places[prefix] = nowhere
	}
	for i := range inv.Groups {
		if places[inv.Groups[i].Prefix] == nowhere {
			places[inv.Groups[i].Prefix] = i
		}
	}
	// Without spare room this makes a copy, as other inventories may share the groups.
	inv.Groups = slices.Grow(slices.Clip(inv.Groups), len(places))
	for i, prefix := range prefixes {
		place := places[prefix]
		if place == nowhere {
			group := inv.unlistedGroup(prefix)
			inv.unlisted -= min(group.Count, 1)
			place, inv.Groups = len(inv.Groups), append(inv.Groups, group)
			places[prefix] = place
		}
		change(i, &inv.Groups[place])
	}
	SortGroups(inv.Groups)
}
