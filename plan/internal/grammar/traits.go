package grammar

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
)

// Trait is one thing that can be said of a candidate, such as that it counts and leaves "many" over.
type Trait [4]string

// Weights say how much each trait speaks for a candidate. One that is absent weighs nothing.
type Weights map[Trait]float32

// weightsFile has a weight and its trait on each line, with tabs between. "make fit" writes it.
//
//go:embed weights.tsv
var weightsFile string

// Fitted returns the weights that ship with the drafter.
var Fitted = sync.OnceValue(func() Weights {
	weights := make(Weights, strings.Count(weightsFile, "\n"))
	for line := range strings.Lines(weightsFile) {
		fields := strings.Split(strings.TrimRight(line, "\r\n"), "\t")
		weight, _ := strconv.ParseFloat(fields[0], 32)
		var trait Trait
		copy(trait[:], fields[1:])
		weights[trait] = float32(weight)
	}
	return weights
})

// evidence is the summed weight of some traits. A copy can be added to without changing the original.
type evidence struct {
	score float32
	// last is the place of its latest trait in the scale's trail, from 1.
	last int32
}

// scale weighs traits. With tracing it also keeps them, for fitting.
type scale struct {
	weights Weights
	tracing bool
	trail   []Noted
}

// Noted is a trait, and the place from 1 of the one before it in the same evidence, or 0.
type Noted struct {
	Trait
	Previous int32
}

func (s *scale) note(e *evidence, fields ...string) {
	var trait Trait
	copy(trait[:], fields)
	e.score += s.weights[trait]
	if s.tracing {
		s.trail = append(s.trail, Noted{trait, e.last})
		e.last = int32(len(s.trail)) //nolint:gosec // a sentence has thousands of traits
	}
}

// few names a count coarsely, for a trait.
func few(n int) string {
	return [...]string{"0", "1", "2", "3+", "3+", "5+", "5+", "5+", "8+"}[max(0, min(n, 8))]
}

func either(holds bool, yes, no string) string {
	if holds {
		return yes
	}
	return no
}
