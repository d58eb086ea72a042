package plan_test

import (
	"strings"
	"testing"

	"keyplan/internal/bench"
	"keyplan/plan"
	"keyplan/providers"
)

func BenchmarkBuiltinOn10000Rows(b *testing.B) {
	request := wide(b, "")
	// The baseline is the least that any drafter must do: look at every name once.
	baseline := bench.Median(9, func() {
		for key := range providers.KeysUnder(request.Inventory.Keys, "") {
			_ = strings.FieldsFunc(key.Name, func(r rune) bool { return r == '_' || r == ':' })
		}
	})
	for _, objective := range []string{"show invoice 7", "which customers signed up last week and never paid"} {
		request.Objective = objective
		took := bench.Median(9, func() { draft(b, plan.Builtin(), request) })
		bench.Ratio("built-in draft and check on 10,000 rows, "+objective, took, "splitting every name", baseline, "under 20 ms")
	}
}
