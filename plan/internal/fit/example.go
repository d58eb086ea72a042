package main

import (
	"slices"
	"sync"

	"keyplan/plan/eval"
	"keyplan/plan/internal/grammar"
)

const (
	// minSets is in how many databases a trait must be seen. One that is rarer would fit a database, not the language.
	minSets = 3
	// manySets takes its place in some steps, so that the common traits learn to decide without the rare ones.
	manySets = 40
)

// judged is an objective's candidates, and which of them are right.
type judged struct {
	found []*grammar.Candidate
	trail []grammar.Noted
	right []bool
	// asks is true where only a question is right.
	asks bool
}

// example is an objective's candidates with their traits numbered.
type example struct {
	// trail has chains of traits, which candidates share. Its first link is empty, and starts every chain.
	trail []link
	// candidates has for each the places in the trail at which its chains end.
	candidates [][]int32
	// right candidates share the target. With none, a question is right, and those that ask count as one.
	right, asks []bool
	// spare candidates are right as well, but explain less.
	spare     []bool
	set       *set
	objective string
}

// link is a trait's number, and the place of an earlier link.
type link struct{ trait, previous int32 }

// examples are what is fitted to.
type examples struct {
	all     []example
	lock    sync.Mutex
	numbers map[grammar.Trait]int32
	// sets counts by trait the sets in which it marks a right or a leading candidate. One under test is enough.
	sets []int
}

// collect judges the sets side by side. The examples come in the order of the sets.
func collect(sets []*set, judge func(*set, eval.Case) judged) *examples {
	x, bySet := &examples{numbers: map[grammar.Trait]int32{{}: 0}}, make([][]example, len(sets))
	each(sets, func(s *set) {
		at := slices.Index(sets, s)
		for _, c := range s.cases {
			if e := x.example(judge(s, c)); e.candidates != nil {
				e.set, e.objective = s, c.Objective
				bySet[at] = append(bySet[at], e)
			}
		}
	})
	x.all = slices.Concat(bySet...)
	x.countSets()
	return x
}

// example takes as right only the candidates that explain most.
func (x *examples) example(j judged) example {
	most, e := 0, example{trail: []link{{}}}
	lucky := make([]bool, len(j.found))
	for i, c := range j.found {
		if lucky[i] = j.right[i] && j.isLucky(c); j.right[i] && !lucky[i] {
			most = max(most, c.Explained)
		}
	}
	x.lock.Lock()
	defer x.lock.Unlock()
	places := make([]int32, len(j.trail)+1)
	var keep func(at int32) int32
	keep = func(at int32) int32 {
		if at > 0 && places[at] == 0 {
			previous := keep(j.trail[at-1].Previous)
			places[at] = int32(len(e.trail)) //nolint:gosec // there are thousands
			e.trail = append(e.trail, link{x.number(j.trail[at-1].Trait), previous})
		}
		return places[at]
	}
	for i, c := range j.found {
		spare := j.right[i] && c.Explained < most || lucky[i]
		for n, end := range c.Ends {
			c.Ends[n] = keep(end)
		}
		e.candidates, e.right = append(e.candidates, c.Ends), append(e.right, j.right[i] && !spare)
		e.asks, e.spare = append(e.asks, c.Asks && j.asks), append(e.spare, spare)
	}
	e.trail = slices.Clone(e.trail)
	return e
}

func (x *examples) number(trait grammar.Trait) int32 {
	n, known := x.numbers[trait]
	if !known {
		n = int32(len(x.numbers)) //nolint:gosec // there are a few million at most
		x.numbers[trait] = n
	}
	return n
}

func (x *examples) countSets() {
	const leading = 5
	x.sets = make([]int, len(x.numbers))
	last := make([]*set, len(x.numbers))
	for _, e := range x.all {
		for i, ends := range e.candidates {
			for _, at := range ends {
				for ; at > 0 && (e.right[i] || i < leading); at = e.trail[at].previous {
					if n := e.trail[at].trait; last[n] != e.set {
						x.sets[n], last[n] = x.sets[n]+1+(minSets-1)*count(e.set.tested), e.set
					}
				}
			}
		}
	}
}

// isLucky reports whether a right candidate is a misreading all the same: another is right without
// its grave flaw, or without one of its conditions.
func (j judged) isLucky(c *grammar.Candidate) bool {
	for i, other := range j.found {
		fewer := len(other.Conditions) < len(c.Conditions) &&
			!slices.ContainsFunc(other.Conditions, func(text string) bool { return !slices.Contains(c.Conditions, text) })
		if j.right[i] && !other.Grave && (c.Grave || fewer) {
			return true
		}
	}
	return false
}
