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
	// slots is a hash table that is at most half full.
	slots []slot
	// traits are those of the keys. Keys of one type share theirs, unless a field expires.
	traits       []traits
	traitsOfType map[inventory.ValueType]uint32
}

// newPairTable begins its traits with those of a key that does not exist.
func newPairTable() *pairTable {
	return &pairTable{traits: []traits{{}}, traitsOfType: map[inventory.ValueType]uint32{}}
}

const pairsInPage = 1024

// slot has a position counted from 1, or 0 if it is free. Its hash spares a look at other names.
type slot struct{ hash, position uint32 }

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

// probe returns the first slot for a hash that is free or matches.
func (t *pairTable) probe(hash uint32, matches func(slot) bool) *slot {
	for at := hash; ; at++ {
		if s := &t.slots[at&uint32(len(t.slots)-1)]; s.position == 0 || matches(*s) {
			return s
		}
	}
}

func (t *pairTable) grow() {
	old := t.slots
	t.slots = make([]slot, max(pairsInPage, 2*len(old)))
	for _, s := range old {
		if s.position != 0 {
			*t.probe(s.hash, func(slot) bool { return false }) = s
		}
	}
}

// pairOf returns the pair of a name, which it adds if need be.
func (t *pairTable) pairOf(name string) *pair {
	if 2*t.count >= len(t.slots) {
		t.grow()
	}
	hash := uint32(maphash.String(summarySeed, name))
	found := t.probe(hash, func(s slot) bool { return s.hash == hash && t.name(int(s.position-1)) == name })
	if found.position == 0 {
		if t.count%pairsInPage == 0 {
			t.pages = append(t.pages, new([pairsInPage]pair))
		}
		t.names.WriteString(name)
		t.at(t.count).nameEnd = t.names.Len()
		t.count++
		*found = slot{hash, uint32(t.count)}
	}
	return t.at(int(found.position - 1))
}

// set notes what one side has.
func (t *pairTable) set(side int, key *summary) {
	t.pairOf(key.name).sides[side] = heldSummary{key.sum, key.expiresAt, key.bytes, t.keep(key.traits)}
}

// keep returns a position in t.traits.
func (t *pairTable) keep(kept traits) uint32 {
	position, shared := t.traitsOfType[kept.valueType]
	if shared && kept.fields == nil {
		return position
	}
	slices.SortFunc(kept.fields, func(a, b fieldExpiry) int { return cmp.Compare(a.nameSum, b.nameSum) })
	position, t.traits = uint32(len(t.traits)), append(t.traits, kept)
	if kept.fields == nil {
		t.traitsOfType[kept.valueType] = position
	}
	return position
}

func (t *pairTable) all() iter.Seq2[string, *pair] {
	return func(yield func(string, *pair) bool) {
		for position := 0; position < t.count && yield(t.name(position), t.at(position)); position++ {
		}
	}
}

// agrees reports whether both sides of a pair hold the same.
func (t *pairTable) agrees(p *pair) bool {
	a, b := &p.sides[0], &p.sides[1]
	return a.sum == b.sum && expireTogether(a.expiresAt, b.expiresAt) &&
		slices.EqualFunc(t.traits[a.traits].fields, t.traits[b.traits].fields, func(a, b fieldExpiry) bool {
			return a.nameSum == b.nameSum && expireTogether(a.expiresAt, b.expiresAt)
		})
}
