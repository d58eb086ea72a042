package main

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"keyplan/plan/internal/grammar"
)

// settings are those of one fit. prior pulls each weight towards 0, and dropout is the chance that a
// trait is hidden from one step, so that none is relied on alone. With the chance blind, all those are hidden that
// few sets have, as they will be in a new database. A weight below least is dropped.
type settings struct{ rate, prior, dropout, blind, least float64 }

var (
	ranking  = settings{rate: 0.24, prior: 1, dropout: 0.15, blind: 0.3, least: 0.06}
	sureness = settings{rate: 0.1, prior: 8, least: 0.02}
)

const (
	epochs = 12
	// doubt is the share of an example that teaches a question where its right candidates are taken away.
	doubt = 0.15
	// An example under test counts boost times and must win by a margin, both again for each time that it was missed.
	boost, margin = 1.5, 2.0
)

// fitting is a fit under way. Its slices are by trait.
type fitting struct {
	settings
	sets   []int
	random *rand.Rand
	// uses counts the examples that have a trait. shown is its factor in this step, which steps has the number of.
	weights, slopes, squares, shown, uses []float64
	steps                                 []int
	step                                  int
	// chains has by link of an example the score of the chain that ends there, and later its slope.
	chains []float64
}

// train returns the weights under which the right candidates are likeliest, by AdaGrad on a softmax.
// It leaves out the sets of one fold, except those under test.
func (x *examples) train(with settings, fold int) grammar.Weights {
	all := slices.DeleteFunc(slices.Clone(x.all), func(e example) bool { return !e.set.tested && e.set.fold == fold })
	zeros := func() []float64 { return make([]float64, len(x.numbers)) }
	f := fitting{settings: with, sets: x.sets, weights: zeros(), slopes: zeros(), shown: zeros(), uses: zeros(),
		squares: slices.Repeat([]float64{0.1}, len(x.numbers)), steps: make([]int, len(x.numbers)),
		random: rand.New(rand.NewPCG(1, 2))} //nolint:gosec // the same sets must give the same weights
	for _, e := range all {
		f.step++
		for _, l := range e.trail {
			if n := l.trait; f.steps[n] != f.step {
				f.steps[n], f.uses[n] = f.step, f.uses[n]+1
			}
		}
	}
	means := zeros()
	for epoch := range epochs {
		for _, at := range f.random.Perm(len(all)) {
			f.learn(all[at])
		}
		for n, weight := range f.weights {
			means[n] += weight * float64(count(epoch >= epochs/2)) / (epochs / 2)
		}
	}
	fitted := grammar.Weights{}
	for trait, n := range x.numbers {
		if math.Abs(means[n]) >= with.least {
			fitted[trait] = float32(math.Round(means[n]*100) / 100)
		}
	}
	return fitted
}

// learn takes one step.
func (f *fitting) learn(e example) {
	f.step++
	var seen []int32
	seenIn := minSets
	if f.random.Float64() < f.blind && !e.set.tested {
		seenIn = manySets
	}
	f.chains = append(f.chains[:0], 0)
	for _, l := range e.trail[1:] {
		n := l.trait
		if f.steps[n] != f.step {
			if f.steps[n], f.shown[n] = f.step, 0; f.sets[n] >= seenIn && f.random.Float64() >= f.dropout {
				f.shown[n], seen = 1/(1-f.dropout), append(seen, n)
			}
		}
		f.chains = append(f.chains, f.chains[l.previous]+f.weights[n]*f.shown[n])
	}
	scores := make([]float64, len(e.candidates))
	for i, ends := range e.candidates {
		for _, at := range ends {
			scores[i] += f.chains[at]
		}
	}
	clear(f.chains)
	for i, pull := range e.pulls(scores) {
		if math.Abs(pull) < 1e-4 {
			continue
		}
		for _, at := range e.candidates[i] {
			f.chains[at] += pull
		}
	}
	for at := len(e.trail) - 1; at > 0; at-- {
		if l, pull := e.trail[at], f.chains[at]; pull != 0 {
			f.chains[l.previous] += pull
			f.slopes[l.trait] += pull * f.shown[l.trait]
		}
	}
	for _, n := range seen {
		slope := f.slopes[n] - f.prior/f.uses[n]*f.weights[n]
		f.squares[n] += slope * slope
		f.weights[n], f.slopes[n] = f.weights[n]+f.rate*slope/math.Sqrt(f.squares[n]), 0
	}
}

// pulls returns for each candidate how much its score should rise.
func (e example) pulls(scores []float64) []float64 {
	answerable, times := slices.Contains(e.right, true), 1+float64(e.set.missed[e.objective])
	if answerable && times > 1 {
		// Several right candidates would share the chance, so where a test was missed one must win alone.
		shares := chances(scores, false, func(i int) bool { return e.right[i] })
		e.right = make([]bool, len(scores))
		e.right[slices.Index(shares, slices.Max(shares))] = true
	}
	for i := range scores {
		if e.spare[i] && times == 1 {
			scores[i] = math.Inf(-1)
		} else if e.set.tested && !e.asks[i] && e.right[i] == answerable {
			scores[i] += times * map[bool]float64{true: -margin, false: margin}[answerable]
		}
	}
	all := chances(scores, true, func(int) bool { return true })
	target := chances(scores, true, func(i int) bool { return e.asks[i] })
	if answerable {
		target = chances(scores, false, func(i int) bool { return e.right[i] })
	}
	wrong := chances(scores, true, func(i int) bool { return !e.right[i] })
	for i := range all {
		if all[i] = target[i] - all[i]; answerable {
			all[i] -= doubt * wrong[i]
		}
		if e.set.tested {
			all[i] *= times * boost
		}
	}
	return all
}

// chances is the softmax over some candidates, and with question over one more that scores 0.
func chances(scores []float64, question bool, counts func(int) bool) []float64 {
	top, total, all := math.Inf(-1), 0.0, make([]float64, len(scores))
	for i, score := range scores {
		if counts(i) {
			top = max(top, score)
		}
	}
	if question {
		top = max(top, 0)
		total = math.Exp(-top)
	}
	for i, score := range scores {
		if counts(i) {
			all[i] = math.Exp(score - top)
			total += all[i]
		}
	}
	for i := range all {
		all[i] /= total
	}
	return all
}

// written returns weights as grammar.Fitted reads them.
func written(weights grammar.Weights) []byte {
	var text []byte
	byFields := func(a, b grammar.Trait) int { return slices.Compare(a[:], b[:]) }
	for _, trait := range slices.SortedFunc(maps.Keys(weights), byFields) {
		text = fmt.Appendf(text, "%g\t%s\n", weights[trait], strings.TrimRight(strings.Join(trait[:], "\t"), "\t"))
	}
	return text
}
