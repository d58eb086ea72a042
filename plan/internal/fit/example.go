package main

import (
	"slices"
	"sync"

	"keyplan/plan/internal/grammar"
)

// minSets is in how many databases a trait must be seen. One that is rarer would fit a database, not the language.
const minSets = 3

// judged is an objective's candidates, and which of them are right.
type judged struct {
	objective string
	found     []*grammar.Candidate
	right     []bool
	// asks is true where only a question is right.
	asks bool
}

// example is an objective's candidates as numbered traits.
type example struct {
	candidates [][]int32
	// right candidates share the target. With none, a question is right, and those that ask count as one.
	right, asks []bool
	set         *set
	objective   string
}

// examples are what is fitted to.
type examples struct {
	all     []example
	numbers map[grammar.Trait]int32
	// sets counts by trait the sets in which it marks a right or a leading candidate, and last is the latest of them.
	sets []int
	last []*set
}

// collect judges the sets side by side. The examples come in the order of the sets.
func collect(sets []*set, judge func(*set) []judged) *examples {
	x, bySet := &examples{numbers: map[grammar.Trait]int32{}}, make([][]example, len(sets))
	var lock sync.Mutex
	each(sets, func(s *set) {
		all, at := judge(s), slices.Index(sets, s)
		lock.Lock()
		defer lock.Unlock()
		for _, j := range all {
			bySet[at] = append(bySet[at], x.example(s, j))
		}
	})
	x.all = slices.Concat(bySet...)
	return x
}

// example keeps the right candidates that explain most, and leaves out the other right ones.
func (x *examples) example(s *set, j judged) example {
	const leading = 5
	most, e := 0, example{set: s, objective: j.objective}
	lucky := make([]bool, len(j.found))
	for i, c := range j.found {
		if lucky[i] = j.right[i] && j.isLucky(c); j.right[i] && !lucky[i] {
			most = max(most, c.Explained)
		}
	}
	for i, c := range j.found {
		if j.right[i] && c.Explained < most || lucky[i] {
			continue
		}
		numbered := make([]int32, len(c.Traits))
		for at, trait := range c.Traits {
			n := x.number(trait)
			if numbered[at] = n; x.last[n] != s && (j.right[i] || i < leading) {
				x.sets[n], x.last[n] = x.sets[n]+1+minSets*count(s.tested), s
			}
		}
		e.candidates, e.right = append(e.candidates, numbered), append(e.right, j.right[i])
		e.asks = append(e.asks, c.Asks && j.asks)
	}
	return e
}

func (x *examples) number(trait grammar.Trait) int32 {
	n, known := x.numbers[trait]
	if !known {
		n = int32(len(x.sets)) //nolint:gosec // there are a few million at most
		x.numbers[trait], x.sets, x.last = n, append(x.sets, 0), append(x.last, nil)
	}
	return n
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
