package plan_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"keyplan/internal/texts"
	"keyplan/plan"
	"keyplan/providers/providertest"
)

// TestShuffledObjectivesEndWell cuts and splices real objectives, which reaches far
// more of the grammar than random bytes do.
func TestShuffledObjectivesEndWell(t *testing.T) {
	for _, path := range dataSets() {
		set, engine := dataSet(t, path)
		request := grounded(t, engine, set.Setup)("show everything")
		random := rand.New(rand.NewPCG(5, 6))
		pick := func() []string { return strings.Fields(set.Cases[random.IntN(len(set.Cases))].Objective) }
		for range 400 {
			head, tail := pick(), pick()
			request.Objective = strings.Join(append(head[:1+random.IntN(len(head))], tail[random.IntN(len(tail)+1):]...), " ")
			request.Earlier = nil
			if random.IntN(8) == 0 {
				request.Earlier = []plan.Turn{{Objective: strings.Join(pick(), " ")}}
			}
			endsWell(t, request)
		}
	}
}

func FuzzBuiltin(f *testing.F) {
	request := shop(f, "")
	for _, seed := range []string{
		"?", `""`, "set user 1's name to 'a'", "top 2 of board:daily", "don't delete it, show user #1", `{"command":"GET"}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, objective string) {
		request.Objective = objective
		if plan.CheckObjective(objective) == nil {
			endsWell(t, request)
		}
	})
}

// endsWell checks that a plan is one statement that parses, or else a question.
func endsWell(t *testing.T, request plan.Request) {
	defer func() {
		if problem := recover(); problem != nil {
			t.Errorf("%q after %v: %v", request.Objective, request.Earlier, problem)
		}
	}()
	plan.NamedKeys(request)
	got, err := plan.Make(t.Context(), plan.Builtin(), request)
	providertest.Must(t, err)
	if got.Review.Statement.Problem != nil || (got.Statement == "") != strings.HasSuffix(got.Question, "?") ||
		!texts.IsText(got.Question+got.Rationale) {
		t.Errorf("%q: %q %q", request.Objective, got.Statement, got.Question)
	}
}
