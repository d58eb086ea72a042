package workbench

import (
	"cmp"
	"hash/maphash"
	"iter"
	"slices"
	"strings"

	"keyplan/providers/inventory"
)

// pairTable holds what both sides have under each name. Unlike a map it has no pointers, so
// the garbage collector, which runs often while a server is read, need not go through it.
type pairTable struct {
	pages []*[pairsInPage]pair
	count int
	names strings.Builder
	// slots is a hash table of positions, counted from 1, that is at most half full.
	slots []uint32
	// traits are those of the keys. Keys of one type share theirs, unless a field expires.
	traits      []traits
	traitOfType map[inventory.ValueType]uint32
}

const pairsInPage = 1024

type pair struct {
	nameEnd int
	sides   [2]heldSummary
}

// heldSummary is zero for a side that lacks the key.
type heldSummary struct {
	sum       uint64
	expiresAt int64
	bytes     uint32
	// traits is a position in pairTable.traits.
	traits uint32
}

func (h *heldSummary) exists() bool { return h.sum != 0 }

func (t *pairTable) at(position int) *pair {
	return &t.pages[position/pairsInPage][position%pairsInPage]
}

func (t *pairTable) name(position int) string {
	start := 0
	if position > 0 {
		start = t.at(position - 1).nameEnd
	}
	return t.names.String()[start:t.at(position).nameEnd]
}

// slotOf returns the slot that has a name, or the free one that it would take.
func (t *pairTable) slotOf(name string) *uint32 {
	for at := maphash.String(summarySeed, name); ; at++ {
		slot := &t.slots[at&uint64(len(t.slots)-1)]
		if *slot == 0 || t.name(int(*slot-1)) == name {
			return slot
		}
	}
}

// set notes what one side has.
func (t *pairTable) set(side int, key *summary) {
	if 2*t.count >= len(t.slots) {
		t.slots = make([]uint32, max(pairsInPage, 4*len(t.slots)))
		for position := range t.count {
			*t.slotOf(t.name(position)) = uint32(position + 1)
		}
	}
	slot := t.slotOf(key.name)
	if *slot == 0 {
		if t.count%pairsInPage == 0 {
			t.pages = append(t.pages, new([pairsInPage]pair))
		}
		t.names.WriteString(key.name)
		t.at(t.count).nameEnd = t.names.Len()
		t.count++
		*slot = uint32(t.count)
	}
	id, shared := t.traitOfType[key.valueType]
	if !shared || key.fields != nil {
		slices.SortFunc(key.fields, func(a, b fieldExpiry) int { return cmp.Compare(a.nameSum, b.nameSum) })
		id, t.traits = uint32(len(t.traits)), append(t.traits, key.traits)
	}
	if !shared && key.fields == nil {
		t.traitOfType[key.valueType] = id
	}
	t.at(int(*slot - 1)).sides[side] = heldSummary{key.sum, key.expiresAt, key.bytes, id}
}

// present counts the names that either side has.
func (t *pairTable) present() (count int) {
	for position := range t.count {
		if p := t.at(position); p.sides[0].exists() || p.sides[1].exists() {
			count++
		}
	}
	return count
}

// differing yields the names whose sides do not hold the same.
func (t *pairTable) differing() iter.Seq2[string, *pair] {
	return func(yield func(string, *pair) bool) {
		for position := range t.count {
			if p := t.at(position); !t.agree(&p.sides[0], &p.sides[1]) && !yield(t.name(position), p) {
				return
			}
		}
	}
}

func (t *pairTable) agree(a, b *heldSummary) bool {
	return a.sum == b.sum && expireTogether(a.expiresAt, b.expiresAt) &&
		slices.EqualFunc(t.traits[a.traits].fields, t.traits[b.traits].fields, func(a, b fieldExpiry) bool {
			return a.nameSum == b.nameSum && expireTogether(a.expiresAt, b.expiresAt)
		})
}
