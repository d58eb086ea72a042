package plan_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"keyplan/internal/bench"
	"keyplan/plan"
	"keyplan/plan/grounding"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
	"keyplan/providers/providertest"
	"keyplan/providers/redis"
	"keyplan/providers/redis/redistest"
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

// BenchmarkGrounding plans on a server of a million keys, of which one small group holds the answer.
func BenchmarkGrounding(b *testing.B) {
	server := redistest.Start(b, "--enable-debug-command", "local")
	keys := bench.Scaled(1_000_000)
	for group := range 20 {
		server.Do("DEBUG", "POPULATE", strconv.Itoa(keys/20), fmt.Sprint("group", group))
	}
	server.Do("EVAL", `for i=1,500 do
		redis.call('HSET','order:'..i,'status',({'pending','paid'})[i%2+1],'total',i,'customer',i%50) end`, "0")
	provider, err := redis.Engine.Open(b.Context(), server.Config())
	providertest.Must(b, err)
	defer provider.Close()
	request := plan.Request{Objective: "how many pending orders are over 100 in total? finance is asking",
		Engine: redis.Engine, Dialect: keyquery.DialectOf(provider)}
	answer := func() {
		if got := draft(b, plan.Builtin(), request); !strings.Contains(got.Statement, "total > 100") ||
			!strings.Contains(got.Statement, "status = 'pending'") {
			b.Fatalf("%+v", got)
		}
	}
	whole := bench.Median(3, func() {
		request.Inventory, err = provider.Inventory(b.Context())
		providertest.Must(b, err)
		request.Inventory = grounding.Ground(b.Context(), provider, request)
		answer()
	})
	scan := bench.Median(1, func() {
		_, err := provider.(providers.KeyStore).ScanAll(b.Context(), providers.ScanOptions{})
		providertest.Must(b, err)
	})
	what := fmt.Sprintf("built-in draft on %dM Redis keys, ", keys/1e6)
	bench.Ratio(what+"with its grounding", whole, "a whole scan", scan, "under 1.5 s")
	bench.Ratio(what+"once grounded", bench.Median(9, answer), "a whole scan", scan, "under 50 ms")
}
