package inventory

import (
	"iter"
	"slices"
	"sort"
	"strings"
)

// KeySet is an unchanging set of keys in byte order. Counting or listing a prefix
// takes two searches, whatever the set's size.
type KeySet interface {
	Len() int
	At(i int) Key
	// Search returns the position of the first key that is not less than name.
	Search(name string) int
}

// KeyList is a [KeySet] held in a slice.
type KeyList []Key

// NewKeyList sorts keys in place and drops repeated names.
func NewKeyList(keys []Key) KeyList {
	slices.SortFunc(keys, func(a, b Key) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(keys, func(a, b Key) bool { return a.Name == b.Name })
}

// Len implements [KeySet].
func (l KeyList) Len() int { return len(l) }

// At implements [KeySet].
func (l KeyList) At(i int) Key { return l[i] }

// Search implements [KeySet].
func (l KeyList) Search(name string) int {
	return sort.Search(len(l), func(i int) bool { return l[i].Name >= name })
}

// FindKey looks a name up. A nil set is empty.
func FindKey(set KeySet, name string) (Key, bool) {
	if set == nil {
		return Key{}, false
	}
	if i := set.Search(name); i < set.Len() {
		if key := set.At(i); key.Name == name {
			return key, true
		}
	}
	return Key{}, false
}

// PrefixEnd returns the least string above every string with the prefix, and
// false if there is none.
func PrefixEnd(prefix string) (string, bool) {
	for i := len(prefix) - 1; i >= 0; i-- {
		if prefix[i] != 0xff {
			return prefix[:i] + string([]byte{prefix[i] + 1}), true
		}
	}
	return "", false
}

// Span returns the half-open positions of the keys with a prefix. A nil set is empty.
func Span(set KeySet, prefix string) (from, to int) {
	if set == nil {
		return 0, 0
	}
	if end, ok := PrefixEnd(prefix); ok {
		return set.Search(prefix), set.Search(end)
	}
	return set.Search(prefix), set.Len()
}

// KeysUnder yields the keys with a prefix, in order.
func KeysUnder(set KeySet, prefix string) iter.Seq[Key] {
	return func(yield func(Key) bool) {
		for i, to := Span(set, prefix); i < to; i++ {
			if !yield(set.At(i)) {
				return
			}
		}
	}
}

// patchedSet is a large set with a few changes laid over it, so that a write
// costs the same whatever the size of the reading.
type patchedSet struct {
	base KeySet
	// hidden are the ascending positions in base of keys removed or replaced.
	hidden []int
	added  KeyList
	// places are the positions of added in the whole.
	places []int
}

// patch returns set with the given keys present or absent.
func patch(set KeySet, changes []KeyInfo) KeySet {
	old, ok := set.(*patchedSet)
	if !ok {
		old = &patchedSet{base: set}
	}
	next := &patchedSet{base: old.base, hidden: slices.Clone(old.hidden)}
	changed := make(map[string]bool, len(changes))
	for _, change := range changes {
		changed[change.Name] = true
		if change.Exists {
			next.added = append(next.added, change.Key)
		}
		if _, ok := FindKey(old.base, change.Name); ok {
			next.hidden = append(next.hidden, old.base.Search(change.Name))
		}
	}
	slices.Sort(next.hidden)
	next.hidden = slices.Compact(next.hidden)
	next.added = slices.Grow(next.added, len(old.added))
	for _, key := range old.added {
		if !changed[key.Name] {
			next.added = append(next.added, key)
		}
	}
	next.added = NewKeyList(next.added)
	next.places = make([]int, len(next.added))
	for i, key := range next.added {
		next.places[i] = i + next.keptBefore(key.Name)
	}
	return next
}

// keptBefore counts the keys of base that are less than name and not hidden.
func (p *patchedSet) keptBefore(name string) int {
	at := p.base.Search(name)
	return at - sort.SearchInts(p.hidden, at)
}

func (p *patchedSet) Len() int { return p.base.Len() - len(p.hidden) + len(p.added) }

func (p *patchedSet) Search(name string) int { return p.keptBefore(name) + p.added.Search(name) }

func (p *patchedSet) At(i int) Key {
	addedBefore, isAdded := slices.BinarySearch(p.places, i)
	if isAdded {
		return p.added[addedBefore]
	}
	kept := i - addedBefore
	skipped := sort.Search(len(p.hidden), func(h int) bool { return p.hidden[h]-h > kept })
	return p.base.At(kept + skipped)
}
