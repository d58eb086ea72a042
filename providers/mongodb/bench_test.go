package mongodb

import (
	"fmt"
	"testing"

	"keyplan/internal/bench"
	"keyplan/providers/providertest"
)

func BenchmarkCollections(b *testing.B) {
	const documents = 200_000
	d := newDB(b, series("facts", documents, `{"_id": "$i", "email": {"$concat": ["user", {"$toString": "$i"}]}, "tier": {"$mod": ["$i", 5]},
		"price": {"$divide": [{"$mod": ["$i", 9973]}, 7]}}`))
	table := &d.inventory().Groups[0]
	query := object("aggregate", `"facts"`, "pipeline", facets(table.Columns))
	bench.Ratio(fmt.Sprintf("MongoDB, profile of %d documents", documents),
		bench.Median(3, func() { _, err := d.Profile(b.Context(), table, nil); providertest.Must(b, err) }),
		"one $facet query without histograms", bench.Median(3, func() { providertest.Rows(b, d, query) }), "at most 1.5x")
	bench.Ratio(fmt.Sprintf("MongoDB, first page of %d documents", documents), bench.Median(5, func() {
		result, err := d.try(b.Context(), `{"find": "facts"}`)
		providertest.Must(b, err)
		result.Close()
	}), "the same with a limit of 1000", bench.Median(5, func() { providertest.Rows(b, d, `{"find": "facts", "limit": 1000}`) }), "under 100 ms")
}
