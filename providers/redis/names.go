package redis

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"sort"
	"strings"

	"keyplan/providers/inventory"
)

// nameSet tells the names that a scan repeats, by a 64-bit hash with a random seed.
// The zero value is empty.
//
// It remembers at least the last [rememberedNames], so its memory is the same for
// any keyspace. A scan repeats names only when the server's table shrinks, and then
// only those of the bucket that the cursor is in. For that bucket to reach further
// back, the table must have fallen to fewer buckets than it had millions of keys.
type nameSet struct {
	seed          maphash.Seed
	recent, older hashTable
}

const rememberedNames = 1 << 20

type hashTable struct {
	slots []uint64
	used  int
}

// reserve makes room for about n names in an empty set.
func (s *nameSet) reserve(n int) {
	s.seed, s.recent = maphash.MakeSeed(), newHashTable(n)
}

func newHashTable(names int) hashTable {
	return hashTable{slots: make([]uint64, max(8, min(names, rememberedNames))*3/2)}
}

// add reports whether the name is new.
func (s *nameSet) add(name string) bool {
	switch {
	case s.recent.slots == nil:
		s.reserve(0)
	case s.recent.used == rememberedNames:
		s.recent, s.older = s.older.emptied(), s.recent
	case s.recent.used*3/2 >= len(s.recent.slots):
		s.recent = s.recent.grown()
	}
	hash := max(1, maphash.String(s.seed, name))
	return (s.older.used == 0 || *s.older.find(hash) == 0) && s.recent.add(hash)
}

func (t *hashTable) emptied() hashTable {
	if t.slots == nil {
		return newHashTable(rememberedNames)
	}
	clear(t.slots)
	return hashTable{slots: t.slots}
}

func (t *hashTable) grown() hashTable {
	larger := newHashTable(4 * t.used)
	for _, hash := range t.slots {
		if hash != 0 {
			larger.add(hash)
		}
	}
	return larger
}

func (t *hashTable) add(hash uint64) bool {
	slot := t.find(hash)
	if *slot != 0 {
		return false
	}
	*slot = hash
	t.used++
	return true
}

// find returns the slot that holds the hash, or else the free one where it belongs.
func (t *hashTable) find(hash uint64) *uint64 {
	for i, _ := bits.Mul64(hash, uint64(len(t.slots))); ; i++ {
		if i == uint64(len(t.slots)) {
			i = 0
		}
		if t.slots[i] == hash || t.slots[i] == 0 {
			return &t.slots[i]
		}
	}
}

// packedNames is a [inventory.KeySet] whose names lie end to end in one string,
// which gives the garbage collector nothing to follow.
type packedNames struct {
	text string
	// ends[i] is where name i ends.
	ends []int
	// types holds the few that were learned.
	types map[string]inventory.ValueType
}

func (n *packedNames) Len() int { return len(n.ends) }

func (n *packedNames) name(i int) string {
	if i == 0 {
		return n.text[:n.ends[0]]
	}
	return n.text[n.ends[i-1]:n.ends[i]]
}

func (n *packedNames) At(i int) inventory.Key {
	name := n.name(i)
	return inventory.Key{Name: name, Type: n.types[name]}
}

func (n *packedNames) Search(name string) int {
	return sort.Search(n.Len(), func(i int) bool { return n.name(i) >= name })
}

// packer builds packedNames from names in order, dropping repeats.
type packer struct {
	text strings.Builder
	ends []int
	last string
}

func newPacker(names, bytes int) *packer {
	p := &packer{ends: make([]int, 0, names)}
	p.text.Grow(bytes)
	return p
}

func (p *packer) add(name string) {
	if len(p.ends) == 0 || name != p.last {
		p.text.WriteString(name)
		p.ends, p.last = append(p.ends, p.text.Len()), name
	}
}

func (p *packer) names() packedNames { return packedNames{text: p.text.String(), ends: p.ends} }

func merge(a, b packedNames) packedNames {
	out := newPacker(a.Len()+b.Len(), len(a.text)+len(b.text))
	for i, j := 0, 0; i < a.Len() || j < b.Len(); {
		if j == b.Len() || (i < a.Len() && a.name(i) <= b.name(j)) {
			out.add(a.name(i))
			i++
		} else {
			out.add(b.name(j))
			j++
		}
	}
	return out.names()
}

// sorter puts names in order as they arrive, so that little is left to do when
// the scan ends.
type sorter struct {
	fresh []string
	bytes int
	// runs are sorted, the longest first.
	runs []packedNames
}

const runLength = 1 << 14

func (s *sorter) add(name string) {
	s.fresh, s.bytes = append(s.fresh, name), s.bytes+len(name)
	if len(s.fresh) == runLength {
		s.pack()
		for n := len(s.runs); n > 1 && s.runs[n-2].Len() < s.runs[n-1].Len()*3/2; n-- {
			s.mergeLast()
		}
	}
}

func (s *sorter) pack() {
	slices.Sort(s.fresh)
	out := newPacker(len(s.fresh), s.bytes)
	for _, name := range s.fresh {
		out.add(name)
	}
	s.runs, s.fresh, s.bytes = append(s.runs, out.names()), s.fresh[:0], 0
}

func (s *sorter) mergeLast() {
	n := len(s.runs)
	s.runs = slices.Replace(s.runs, n-2, n, merge(s.runs[n-2], s.runs[n-1]))
}

// sorted returns every name so far, each once.
func (s *sorter) sorted() *packedNames {
	for s.pack(); len(s.runs) > 1; {
		s.mergeLast()
	}
	names := s.runs[0]
	return &names
}
