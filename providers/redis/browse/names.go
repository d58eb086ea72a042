package browse

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sort"
	"strings"

	"keyplan/providers/inventory"
)

// NameSet tells the names that a scan repeats, by a 64-bit hash. The zero value is empty.
//
// It remembers at least the last [rememberedNames], so its memory is the same for
// any keyspace. A scan repeats names only when the server's table shrinks, and then
// only those of the bucket that the cursor is in. For that bucket to reach further
// back, the table must have fallen to a few buckets for each million keys that it had.
type NameSet struct {
	// Remember, if set, takes the place of [rememberedNames].
	Remember      int
	recent, older map[uint64]struct{}
}

const rememberedNames = 400_000

var nameSeed = maphash.MakeSeed()

// Add reports whether the name is new.
func (s *NameSet) Add(name string) bool {
	if len(s.recent) == cmp.Or(s.Remember, rememberedNames) {
		s.recent, s.older = s.older, s.recent
		clear(s.recent)
	}
	if s.recent == nil {
		s.recent = map[uint64]struct{}{}
	}
	hash, before := maphash.String(nameSeed, name), len(s.recent)
	if _, old := s.older[hash]; !old {
		s.recent[hash] = struct{}{}
	}
	return len(s.recent) > before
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
