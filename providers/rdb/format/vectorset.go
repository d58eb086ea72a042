package format

import (
	"slices"
	"strings"
)

// vectorSetID is the module id of "vectorset", in the first version of its format.
const vectorSetID = 0xbde72da2bb1eb400

// vectorSorter puts the elements of a vector set in order, and the links of each. A server
// reorders both whenever it loads them, so the order means nothing.
type vectorSorter struct {
	*Reader
	// value is a copy of what the reader reads, and is sorted in place.
	value []byte
}

// sort starts after the module's id, and reports whether the value had the form that it knows.
func (s vectorSorter) sort() bool {
	const hasProjection, hasAttributes = 1, 2
	s.moduleNumber() // the dimension
	count := s.moduleNumber()
	s.moduleNumber() // the settings of the graph
	flags := s.moduleNumber()
	if flags&hasProjection != 0 {
		s.moduleNumber()
		s.skipModuleText()
	}
	s.sortEach(count, func() {
		s.skipModuleText() // its name
		if flags&hasAttributes != 0 {
			s.skipModuleText()
		}
		s.skipModuleText() // its vector
		s.sortLinks()
	})
	return s.number() == moduleEnd && s.fault == nil && s.left() == dumpFooter
}

// sortLinks reads an element's place in the graph, which has links at each of its levels.
func (s vectorSorter) sortLinks() {
	const knownVersion = 1
	s.moduleNumber() // how many numbers follow
	s.moduleNumber() // its id
	header := s.moduleNumber()
	if header>>24 != knownVersion {
		s.failUnknown("a version of a vector set's graph", header>>24)
	}
	for range header&0xff + 1 {
		links := s.moduleNumber()
		s.moduleNumber() // how many there may be
		s.sortEach(links, func() { s.moduleNumber() })
		s.moduleNumber() // the worst
	}
	s.moduleNumber() // the vector's scale
}

// sortEach reads so many things, and orders them by their bytes.
func (s vectorSorter) sortEach(count uint64, read func()) {
	var things []string
	first := s.offset()
	for ; count > 0 && s.fault == nil; count-- {
		start := s.offset()
		read()
		things = append(things, string(s.value[start:s.offset()]))
	}
	slices.Sort(things)
	copy(s.value[first:], strings.Join(things, ""))
}
