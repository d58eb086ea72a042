package explorer_test

import (
	"strings"
	"testing"

	"keyplan/explorer"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
	"keyplan/providers/sqlite"
)

// Each engine's own tests run the statements against its types and constraints.
func TestTestDataSaysWhyItCannot(t *testing.T) {
	provider, err := sqlite.Engine.Scratch(t.Context(), [][]string{
		{"CREATE TABLE parents (id INTEGER PRIMARY KEY)"},
		{"CREATE TABLE children (parent INTEGER NOT NULL REFERENCES parents)"},
		{"CREATE TABLE flags (up BOOLEAN NOT NULL UNIQUE)"},
	})
	providertest.Must(t, err)
	defer provider.Close()
	for _, c := range []struct {
		table, kind string
		rows        int
		want        string
	}{
		{"children", "table", 1, "needs a row of parents"},
		{"flags", "table", 3, "room for 2 more rows"},
		{"flags", "table", explorer.MaxTestRows + 1, "between 1 and 10,000"},
		{"flags", "view", 1, "is a view"},
		{"gone", "table", 1, "no table gone"},
	} {
		_, err := explorer.TestData(t.Context(), provider, &inventory.Group{Name: c.table, Table: c.table, Kind: c.kind}, c.rows)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: error = %v", c, err)
		}
	}
}

func TestTestDataAvoidsKeysBeyondItsReading(t *testing.T) {
	provider, err := sqlite.Engine.Scratch(t.Context(), [][]string{
		{"CREATE TABLE seats (block INTEGER CHECK (block BETWEEN 0 AND 29), seat INTEGER CHECK (seat BETWEEN 0 AND 999), PRIMARY KEY (block, seat))"},
		{"INSERT INTO seats WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 26999) SELECT i / 1000, i % 1000 FROM n"},
	})
	providertest.Must(t, err)
	defer provider.Close()
	statement, err := explorer.TestData(t.Context(), provider, &inventory.Group{Name: "seats", Table: "seats"}, 50)
	providertest.Must(t, err)
	const count = "SELECT count(*) FROM seats"
	before := providertest.Rows(t, provider, count)[0][0]
	providertest.Rows(t, provider, statement)
	if after := providertest.Rows(t, provider, count)[0][0]; before != "27000" || after != "27050" {
		t.Errorf("%s rows after making the statement, and %s after running it", before, after)
	}
}
