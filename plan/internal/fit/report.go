package main

import (
	"bytes"
	"context"
	"encoding/json"
	"log"
	"os"
	"path/filepath"

	"keyplan/plan/internal/grammar"
	"keyplan/providers"
)

// safe is a chance at which the next fit is unlikely to lose a draft.
const safe = 0.975

// outcome is what one objective gave.
type outcome struct {
	Set, Objective, Statement, Question string
	// Best is the first choice, and Reached the likeliest right candidate.
	Best, Reached string
	Expected      []string
	Chance        float64
	// Offered is true if any choice is right, and BestRight if the first is.
	Answerable, Right, Offered, BestRight bool
}

// score drafts each objective as the product would.
func (s *set) score(ctx context.Context, weights grammar.Weights) {
	s.database.Weights, s.outcomes = weights, nil
	for _, c := range s.cases {
		reading := s.database.Read(c.Objective)
		o := outcome{Set: filepath.Base(s.name), Objective: c.Objective, Question: reading.Question,
			Reached: s.reached[c.Objective], Expected: c.Right, Chance: reading.Chance, Answerable: c.Answerable()}
		if reading.Question == "" {
			o.Statement = reading.Statement
			o.Right = o.Answerable && s.isRight(ctx, c, reading.Intent, o.Statement)
		}
		for i, choice := range reading.Choices {
			o.Offered = o.Offered || o.Answerable && s.isRight(ctx, c, providers.Intent{}, choice.Statement)
			if i == 0 {
				o.Best, o.BestRight = choice.Statement, o.Offered
			}
		}
		narrowly := o.Right && o.Chance > 0 && o.Chance < safe
		s.missed[c.Objective] += count(s.tested && (narrowly || !o.Right && (o.Statement != "" || o.Reached != "")))
		s.outcomes = append(s.outcomes, o)
	}
}

// writeReport logs the totals, and writes each outcome to a file.
func writeReport(sets []*set, path string) error {
	var lines bytes.Buffer
	for _, tested := range []bool{false, true} {
		var all, answerable, right, offered, wrong int
		for _, s := range sets {
			for _, o := range s.outcomes {
				if s.tested == tested {
					all, answerable, right = all+1, answerable+count(o.Answerable), right+count(o.Right)
					offered, wrong = offered+count(o.Right || o.Offered), wrong+count(o.Statement != "" && !o.Right)
					_ = json.NewEncoder(&lines).Encode(o)
				}
			}
		}
		log.Printf("%s: of %d answerable, %.1f%% right and %.1f%% with the choices; %d of %d wrong",
			map[bool]string{false: "left out in turn", true: "under test"}[tested], answerable,
			100*float64(right)/float64(answerable), 100*float64(offered)/float64(answerable), wrong, all)
	}
	return os.WriteFile(path, lines.Bytes(), 0o600)
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
