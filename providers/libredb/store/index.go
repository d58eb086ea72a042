package store

import (
	"slices"
	"sort"
)

// leafSize balances the two things that a write copies: one leaf, and the list of leaves.
const leafSize = 2048

// index is the refs of the live entries in key order. It never changes: the next
// index shares every leaf that a commit did not touch.
type index []leaf

// leaf is never empty.
type leaf struct {
	// first is the position of refs[0] in the whole index.
	first int
	refs  []ref
}

func (x index) len() int {
	if len(x) == 0 {
		return 0
	}
	last := x[len(x)-1]
	return last.first + len(last.refs)
}

// leafAt returns the number of the leaf that holds a position.
func (x index) leafAt(position int) int {
	// Until a write splits one, every leaf has leafSize refs.
	if guess := position / leafSize; guess < len(x) && uint(position-x[guess].first) < uint(len(x[guess].refs)) {
		return guess
	}
	return sort.Search(len(x), func(i int) bool { return x[i].first > position }) - 1
}

func (x index) at(position int) ref {
	leaf := x[x.leafAt(position)]
	return leaf.refs[position-leaf.first]
}

// stretch returns the refs at the half-open positions, as far as one leaf holds them.
func (x index) stretch(from, to int) []ref {
	leaf := x[x.leafAt(from)]
	return leaf.refs[from-leaf.first : min(to-leaf.first, len(leaf.refs))]
}

// leafFor returns the number of the leaf where key belongs. x is not empty.
func (x index) leafFor(l log, key string) int {
	return sort.Search(len(x)-1, func(i int) bool { return l.key(x[i+1].refs[0]) > key })
}

// search returns the position of the first key that is not less than key.
func (x index) search(l log, key string) int {
	if len(x) == 0 {
		return 0
	}
	leaf := x[x.leafFor(l, key)]
	return leaf.first + l.search(leaf.refs, key)
}

func (l log) search(refs []ref, key string) int {
	return sort.Search(len(refs), func(i int) bool { return l.key(refs[i]) >= key })
}

// with returns the index after changes, which are in key order with one op for
// each key. It takes over their memory.
func (x index) with(l log, changes []ref) index {
	if len(x) == 0 {
		live := slices.DeleteFunc(changes, ref.deletes)
		if len(live) < cap(live)/2 {
			live = slices.Clone(live)
		}
		return index(nil).add(live)
	}
	next := make(index, 0, len(x)+1)
	for len(changes) > 0 {
		at, count := x.leafFor(l, l.key(changes[0])), len(changes)
		if at+1 < len(x) {
			count = l.search(changes, l.key(x[at+1].refs[0]))
		}
		next = next.keep(x[:at]).add(l.merge(x[at].refs, changes[:count]))
		x, changes = x[at+1:], changes[count:]
	}
	return next.keep(x)
}

// keep appends leaves as they are.
func (x index) keep(leaves index) index {
	first := x.len()
	for _, kept := range leaves {
		x = append(x, leaf{first, kept.refs})
		first += len(kept.refs)
	}
	return x
}

// add appends refs as leaves. The last may be half as large again as the others,
// so that adding one key to a full leaf does not split off a leaf of one.
func (x index) add(refs []ref) index {
	for len(refs) > 0 {
		size := len(refs)
		if size > leafSize*3/2 {
			size = leafSize
		}
		x, refs = append(x, leaf{x.len(), refs[:size]}), refs[size:]
	}
	return x
}

func (l log) merge(refs, changes []ref) []ref {
	merged := make([]ref, 0, len(refs)+len(changes))
	for _, change := range changes {
		key := l.key(change)
		at := l.search(refs, key)
		merged, refs = append(merged, refs[:at]...), refs[at:]
		if len(refs) > 0 && l.key(refs[0]) == key {
			refs = refs[1:]
		}
		if !change.deletes() {
			merged = append(merged, change)
		}
	}
	return append(merged, refs...)
}
