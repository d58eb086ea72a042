package mongodb

import (
	"fmt"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"keyplan/explorer"
	"keyplan/internal/bench"
	"keyplan/providers"
	"keyplan/providers/providertest"
)

type (
	feature  = providertest.Feature
	baseline = providertest.Baseline
)

func BenchmarkCollections(b *testing.B) {
	documents, wideDocuments, testDocuments := bench.Scaled(100_000), bench.Scaled(1000), bench.Scaled(1000)
	bigDocuments, collections := bench.Scaled(20), bench.Scaled(20)
	var wide []string
	for i := 1; i <= maxColumns; i++ {
		wide = append(wide, fmt.Sprint("c", i), fmt.Sprintf(`{"$mod": ["$i", %d]}`, 7*i))
	}
	d := newDB(b, series("facts", documents,
		`{"email": {"$concat": ["user", {"$toString": "$i"}]}, "tier": {"$mod": ["$i", 5]},
		"price": {"$divide": [{"$mod": ["$i", 9973]}, 7]}, "at": "$$NOW"}`),
		series("wide", wideDocuments, object(wide...)),
		series("big", bigDocuments, object("body", quote(strings.Repeat("x", 1e6)))))
	for i := range collections - 3 {
		providertest.Rows(b, d, fmt.Sprintf(`{"insert": "c%d", "documents": [{"n": 1}]}`, i))
	}
	facts := &d.inventory().Groups[0]
	command := func(name string, args ...string) []string {
		return append([]string{bench.Program(b), name,
			fmt.Sprintf("mongodb://%s:%d/%s", d.config.Host, d.config.Port, d.config.Database), "--json"}, args...)
	}
	pages := func(text string, pages int) func() { return func() { providertest.ReadPages(b, d, text, pages) } }
	bare := func(collection string) baseline {
		return baseline{Name: "the driver's bare cursor", Work: func() {
			cursor, err := d.database.Collection(collection).Find(b.Context(), bson.D{})
			providertest.Must(b, err)
			for more := true; more; {
				more = cursor.Next(b.Context())
			}
			providertest.Must(b, cursor.Err())
		}}
	}
	whole := func(name, collection string) feature {
		find := object("find", quote(collection))
		return feature{Name: name, Work: pages(find, 0), Command: command("run", find, "--all"), Baseline: bare(collection)}
	}
	const find, remove = `{"find": "facts"}`, `{"delete": "facts", "deletes": [{"q": {"price": 1}, "limit": 0}]}`
	providertest.Measure(b, "MongoDB",
		feature{Name: fmt.Sprintf("inventory of %d collections", collections), Work: func() { d.inventory() },
			Command:  command("inventory"),
			Baseline: baseline{Name: "listing them", Work: pages(`{"listCollections": 1}`, 0)}},
		feature{Name: fmt.Sprintf("first page of %d documents", documents), Target: "under 100 ms", Work: pages(find, 1),
			Command:  command("run", find),
			Baseline: baseline{Name: "the same with a limit of 1000", Work: pages(`{"find": "facts", "limit": 1000}`, 0)}},
		feature{Name: "first 20 pages", Work: pages(find, 20), Baseline: baseline{Name: "the first", Work: pages(find, 1)}},
		whole(fmt.Sprintf("all of %d documents", documents), "facts"),
		whole(fmt.Sprintf("all of %d documents of %d fields", wideDocuments, maxColumns), "wide"),
		whole(fmt.Sprintf("all of %d documents of 1 MB", bigDocuments), "big"),
		feature{Name: fmt.Sprintf("preview of a delete among %d documents", documents),
			Work: func() { providertest.Preview(b, d, remove) }, Command: command("check", remove),
			Baseline: baseline{Name: "counting them", Work: pages(`{"count": "facts", "query": {"price": 1}}`, 0)}},
		feature{Name: fmt.Sprintf("profile of %d documents", documents), Target: "at most 1.5x",
			Command: command("profile", "facts"),
			Work:    func() { _, err := d.Profile(b.Context(), facts, nil); providertest.Must(b, err) },
			Baseline: baseline{Name: "one $facet query without histograms",
				Work: pages(object("aggregate", `"facts"`, "pipeline", facets(facts.Columns)), 0)}},
		feature{Name: fmt.Sprintf("test data of %d documents", testDocuments),
			Baseline: baseline{Name: "reading as many", Work: pages(find, testDocuments/providers.PageRows)},
			Work: func() {
				_, err := explorer.TestData(b.Context(), d.provider, facts, testDocuments)
				providertest.Must(b, err)
			}},
	)
}
