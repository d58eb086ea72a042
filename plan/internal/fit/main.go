// Command fit fits the built-in drafter's weights to the labelled objectives. "make fit" runs it.
//
// It drafts every objective with the weights so far, runs the candidates to see which are right,
// and fits new weights to that. A case gives only its answer, so no word is ever labelled.
//
// The weights that say how sure a draft is must not learn from drafts that were fitted to, or they would
// be too sure. So the sets are cut into folds, and each is drafted with weights fitted to the others.
package main

import (
	"context"
	"errors"
	"flag"
	"log"
	"maps"
	"math"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"keyplan/plan/eval"
	"keyplan/plan/internal/grammar"
)

const (
	weightsFile = "plan/internal/grammar/weights.tsv"
	folds       = 4
)

func main() {
	report := flag.String("report", os.DevNull, "a file for what each objective gave, as lines of JSON")
	flag.Parse()
	if err := run(context.Background(), *report); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, report string) error {
	sets, closeAll, err := openAll(ctx)
	defer closeAll()
	if err != nil {
		return err
	}
	ranks := draftAll(ctx, sets, grammar.Fitted())
	if err := saveVerdicts(sets); err != nil {
		return err
	}
	tested := slices.DeleteFunc(slices.Clone(sets), func(s *set) bool { return !s.tested })
	others := slices.DeleteFunc(slices.Clone(sets), func(s *set) bool { return s.tested })
	var without [folds]grammar.Weights
	each([]int{0, 1, 2, 3}, func(fold int) { without[fold] = ranks.train(ranking, fold) })
	bests := bestOfAll(ctx, others, without)
	weights := fitToTests(ctx, tested, ranks, bests.train(sureness, -1))
	log.Printf("%d weights", len(weights))
	if err := os.WriteFile(weightsFile, written(weights), 0o600); err != nil {
		return err
	}
	for fold := range folds {
		maps.Copy(without[fold], bests.train(sureness, fold))
	}
	each(others, func(s *set) { s.score(ctx, without[s.fold]) })
	return errors.Join(writeReport(sets, report), saveVerdicts(sets))
}

// fitToTests fits to all the sets, each time with more weight on what it missed in those under test,
// and returns the weights that missed least.
func fitToTests(ctx context.Context, tested []*set, ranks *examples, sure grammar.Weights) (best grammar.Weights) {
	const tries = 6
	least := math.MaxInt
	for range tries {
		weights, misses := ranks.train(ranking, -1), 0
		maps.Copy(weights, sure)
		each(tested, func(s *set) { s.score(ctx, weights) })
		for _, s := range tested {
			for _, o := range s.outcomes {
				misses += count(o.Answerable && !o.Right) + 10*count(o.Statement != "" && !o.Right)
			}
		}
		if log.Printf("under test, the misses weigh %d", misses); misses <= least {
			best, least = weights, misses
		}
	}
	each(tested, func(s *set) { s.score(ctx, best) })
	return best
}

func each[T any](all []T, do func(T)) {
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU() + 1)
	for _, next := range all {
		group.Go(func() error { do(next); return nil })
	}
	_ = group.Wait()
}

// draftAll makes an example of each objective's candidates.
func draftAll(ctx context.Context, sets []*set, weights grammar.Weights) *examples {
	return collect(sets, func(s *set, c eval.Case) judged {
		s.database.Weights = weights
		return s.judge(ctx, c)
	})
}

// bestOfAll makes an example of each objective's best candidate, under weights that have not seen its set.
func bestOfAll(ctx context.Context, sets []*set, without [folds]grammar.Weights) *examples {
	return collect(sets, func(s *set, c eval.Case) judged {
		s.database.Weights = without[s.fold]
		best, trail := s.database.Best(c.Objective)
		if best == nil {
			return judged{}
		}
		right := c.Answerable() && s.isRight(ctx, c, best.Intent, best.Statement)
		return judged{found: []*grammar.Candidate{best}, trail: trail, right: []bool{right}}
	})
}
