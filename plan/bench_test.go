package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"keyplan/internal/bench"
	"keyplan/plan"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
)

func BenchmarkDraftAndPrompt(b *testing.B) {
	for _, rows := range bench.Sizes(10_000) {
		request := wide(b, rows, "")
		// The baseline is the least that any drafter must do: look at every name once.
		baseline := bench.Median(9, func() {
			for key := range inventory.KeysUnder(request.Inventory.Keys, "") {
				_ = strings.FieldsFunc(key.Name, func(r rune) bool { return r == '_' || r == ':' })
			}
		})
		for _, objective := range [][2]string{
			{"a known name", "show zyzzyva 7"},
			{"no known name", "which customers signed up last week and never paid"},
			{"4,000 characters", `set zyzzyva 7 to "` + strings.Repeat("the total of an order ", 180) + `"`},
		} {
			request.Objective = objective[1]
			what := fmt.Sprintf(" on %d rows, %s", rows, objective[0])
			took := bench.Median(9, func() { draft(b, plan.Builtin(), request) })
			bench.Ratio("built-in draft and check"+what, took,
				"splitting every name", baseline, fmt.Sprintf("under %d ms", rows/500))
			took = bench.Median(9, func() {
				_, err := plan.Prompt(request)
				providertest.Must(b, err)
			})
			bench.Ratio("prompt"+what, took, "splitting every name", baseline, "")
		}
	}
}
