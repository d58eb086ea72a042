package sqltest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"keyplan/internal/bench"
	"keyplan/providers/providertest"
)

// ManyTables is the setup of so many tables, each with a key, a foreign key and an index.
func ManyTables(count int) []string {
	var setup []string
	for from := 0; from < count; from += 100 {
		var batch strings.Builder
		for i := from; i < min(from+100, count); i++ {
			fmt.Fprintf(&batch, "CREATE TABLE t%[1]d (id INTEGER PRIMARY KEY, up INTEGER REFERENCES t%[1]d (id), name TEXT); CREATE INDEX i%[1]d ON t%[1]d (name);", i)
		}
		setup = append(setup, batch.String())
	}
	return setup
}

// Bench prints the figures that every SQL engine is held to.
func Bench(b *testing.B, s Subject) {
	tables, rows := 1000, 1_000_000
	if bench.Large() {
		tables, rows = 10*tables, 10*rows
	}
	b.Run("Inventory", func(b *testing.B) {
		db := s.Open(b, ManyTables(tables)...)
		bench.Figure(fmt.Sprintf("%s, inventory of %d tables", s.Engine.Title, tables), bench.Round(bench.Median(3, func() { db.Table("t0") })).String(), "")
	})
	b.Run("FirstPage", func(b *testing.B) {
		config := s.Config(b, s.Numbers(10_000_000))
		page := func(sql string) time.Duration {
			return bench.Median(5, func() {
				db := s.OpenConfig(b, config)
				db.Exec(sql).Close()
				providertest.Must(b, db.Close())
			})
		}
		bench.Ratio(s.Engine.Title+", open, first page of 10M rows and close", page("SELECT * FROM numbers"),
			"the same with LIMIT 1000", page("SELECT * FROM numbers LIMIT 1000"), "under 100 ms")
	})
	b.Run("Profile", func(b *testing.B) { benchProfile(b, s, rows) })
}

// benchProfile's baseline leaves out the histograms, which only makes it faster.
func benchProfile(b *testing.B, s Subject, rows int) {
	db := s.Open(b, "CREATE TABLE facts (id INTEGER, email TEXT, tier TEXT, price DOUBLE PRECISION, stock INTEGER)",
		"INSERT INTO facts SELECT i, 'user' || (i * 31 % 999983) || '@example.com', 'tier' || (i % 5), i % 9973 / 7.0, nullif(i % 100, 0) FROM ("+
			fmt.Sprintf(s.Series, rows)+") AS series", "ANALYZE")
	query := "SELECT count(*)"
	for _, column := range db.Table("facts").Columns {
		query += fmt.Sprintf(", count(%[1]s), count(DISTINCT %[1]s), min(%[1]s), max(%[1]s)", column.Name)
	}
	baseline := bench.Median(3, func() { db.Exec(query + " FROM facts") })
	bench.Ratio(fmt.Sprintf("%s, profile of %d rows", s.Engine.Title, rows), bench.Median(3, func() { db.Profile("facts") }),
		"one aggregate query without histograms", baseline, "at most 1.5x")
}
