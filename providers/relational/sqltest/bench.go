package sqltest

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"keyplan/internal/bench"
	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/relational"
	"keyplan/providers/tables"
)

// ManyTables is the setup of so many tables, each with a key, a foreign key and an index.
func ManyTables(count int) []string {
	var setup []string
	for from := 0; from < count; from += 100 {
		var batch strings.Builder
		for i := from; i < min(from+100, count); i++ {
			fmt.Fprintf(&batch, `CREATE TABLE t%[1]d (id INTEGER PRIMARY KEY, up INTEGER REFERENCES t%[1]d (id), name TEXT);
				CREATE INDEX i%[1]d ON t%[1]d (name);`, i)
		}
		setup = append(setup, batch.String())
	}
	return setup
}

// Bench prints the figures that every SQL engine is held to. rows is the usual size of a table.
func Bench(b *testing.B, s Subject, rows int) {
	b.Run("Inventory", func(b *testing.B) { benchInventory(b, s, bench.Scaled(1000)) })
	b.Run("Rows", func(b *testing.B) { benchRows(b, s, bench.Scaled(rows)) })
	b.Run("FirstPage", func(b *testing.B) {
		if bench.Large() {
			b.Skip("the usual table has 10M rows already")
		}
		t := newFixture(b, s, s.Numbers(10_000_000))
		page := func(sql string) func() {
			return func() {
				db := s.OpenConfig(b, t.config)
				db.Exec(sql).Close()
				providertest.Must(b, db.Close())
			}
		}
		providertest.Measure(b, s.Engine.Title,
			feature{Name: "open, first page of 10M rows and close", Target: "under 100 ms",
				Baseline: baseline{Name: "the same with LIMIT 1000", Work: page("SELECT * FROM numbers LIMIT 1000")},
				Work:     page("SELECT * FROM numbers"), Command: t.command("run", "SELECT * FROM numbers")})
	})
}

type (
	feature  = providertest.Feature
	baseline = providertest.Baseline
)

// fixture is a database that is read both in this process and by the program.
type fixture struct {
	DB
	config providers.Config
}

func newFixture(b *testing.B, s Subject, setup ...string) fixture {
	config := s.Config(b, setup...)
	return fixture{s.OpenConfig(b, config), config}
}

func (t fixture) command(name string, args ...string) []string {
	c := t.config
	url := fmt.Sprintf("%s://%s:%s@%s:%d/%s", c.Engine, c.User, c.Secrets.Password, c.Host, c.Port, c.Database)
	return append([]string{bench.Program(t.t), name, cmp.Or(c.Path, url), "--json"}, args...)
}

func (t fixture) pages(sql string, pages int) func() {
	return func() { providertest.ReadPages(t.t, t, sql, pages) }
}

func benchInventory(b *testing.B, s Subject, count int) {
	t := newFixture(b, s, ManyTables(count)...)
	providertest.Measure(b, s.Engine.Title, feature{Name: fmt.Sprintf("inventory of %d tables", count),
		Work: func() { t.Table("t0") }, Command: t.command("inventory"),
		Baseline: baseline{Name: "asking each table for no rows", Work: func() {
			for i := range count {
				t.Exec(fmt.Sprintf("SELECT * FROM t%d LIMIT 0", i))
			}
		}}})
}

func benchRows(b *testing.B, s Subject, rows int) {
	series := func(rows int) string { return " FROM (" + fmt.Sprintf(s.Series, rows) + ") AS series" }
	wide := "i AS c0"
	for i := 1; i < 500; i++ {
		wide += fmt.Sprintf(", i %% %d AS c%d", 7*i, i)
	}
	thousand := relational.QuoteText(strings.Repeat("x", 1000))
	wideRows, bigCells := bench.Scaled(1000), bench.Scaled(20)
	t := newFixture(b, s, "CREATE TABLE facts (id INTEGER, email TEXT, tier TEXT, price DOUBLE PRECISION, stock INTEGER)",
		"INSERT INTO facts SELECT i, 'user' || (i * 31 % 999983) || '@example.com', 'tier' || (i % 5), "+
			"i % 9973 / 7.0, nullif(i % 100, 0)"+series(rows),
		"CREATE TABLE wide AS SELECT "+wide+series(wideRows),
		"CREATE TABLE big AS SELECT i || replace("+thousand+", 'x', "+thousand+") AS body"+series(bigCells),
		"CREATE TABLE people (id INTEGER PRIMARY KEY, email VARCHAR(60) UNIQUE, age INTEGER CHECK (age BETWEEN 18 AND 99), born DATE)", "ANALYZE")
	session, err := t.Provider.(tables.ReadOnlyOpener).OpenReadOnly(b.Context())
	providertest.Must(b, err)
	defer session.Close()

	// over aggregates every column of a table, for which ? stands.
	over := func(table, name, aggregates string) baseline {
		query := "SELECT count(*)"
		for _, column := range t.Table(table).Columns {
			query += ", " + strings.ReplaceAll(aggregates, "?", column.Name)
		}
		return baseline{Name: name, Work: t.pages(query+" FROM "+table, 0)}
	}
	whole := func(name, table string) feature {
		return feature{Name: name, Work: t.pages("SELECT * FROM "+table, 0),
			Command:  t.command("run", "SELECT * FROM "+table, "--all"),
			Baseline: over(table, "a scan of them in the database", "max(length(CAST(? AS TEXT)))")}
	}
	const where = " WHERE stock = 7 AND tier = 'tier2'"
	const sparse, update = "FROM facts" + where, "UPDATE facts SET stock = 0" + where
	const grouped = "SELECT tier, avg(price) FROM facts GROUP BY tier"
	testRows := bench.Scaled(1000)
	providertest.Measure(b, s.Engine.Title,
		feature{Name: "first 20 pages", Work: t.pages("SELECT * FROM facts", 20),
			Baseline: baseline{Name: "the first", Work: t.pages("SELECT * FROM facts", 1)}},
		whole(fmt.Sprintf("all of %d rows", rows), "facts"),
		whole(fmt.Sprintf("all of %d rows of 500 columns", wideRows), "wide"),
		whole(fmt.Sprintf("all of %d cells of 1 MB", bigCells), "big"),
		feature{Name: fmt.Sprintf("preview of an UPDATE among %d rows", rows),
			Work: func() { providertest.Preview(b, t, update) }, Command: t.command("check", update),
			Baseline: baseline{Name: "counting its rows", Work: t.pages("SELECT count(*) "+sparse, 0)}},
		feature{Name: fmt.Sprintf("profile of %d rows", rows), Target: "at most 1.5x", Work: func() { t.Profile("facts") },
			Command:  t.command("profile", "facts"),
			Baseline: over("facts", "one aggregate query without histograms", "count(?), count(DISTINCT ?), min(?), max(?)")},
		feature{Name: fmt.Sprintf("test data of %d rows", testRows),
			Baseline: baseline{Name: "reading as many", Work: t.pages("SELECT * FROM facts", testRows/providers.PageRows)},
			Work: func() {
				_, err := s.TestData(b.Context(), t.Provider, t.Table("people"), testRows)
				providertest.Must(b, err)
			}},
		feature{Name: fmt.Sprintf("AUTO's query of %d rows", rows),
			Baseline: baseline{Name: "the same in the console", Work: t.pages(grouped, 0)},
			Work: func() {
				_, err := session.Query(b.Context(), grouped, tables.QueryLimits{Rows: 200, Bytes: 256 << 10})
				providertest.Must(b, err)
			}},
	)
}
