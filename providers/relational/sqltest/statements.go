package sqltest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
	"keyplan/providers/tables"
)

func shop() []string {
	return []string{
		`CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT NOT NULL, "odd ""one""" INTEGER)`,
		`CREATE TABLE orders (id INTEGER PRIMARY KEY, user_id INTEGER REFERENCES users (id), total INTEGER)`,
		`CREATE UNIQUE INDEX by_user ON orders (user_id, total)`,
		`CREATE VIEW names AS SELECT name FROM users`,
		`INSERT INTO users VALUES (1, 'Mina', 30), (2, '50%_[a]*\!', NULL), (3, 'mina', 30), (4, 'Noor', 10)`,
	}
}

func inventoryHasKeys(t *testing.T, s Subject) {
	db := s.Open(t, append(shop(), "ANALYZE")...)
	orders, users, names := db.Table("orders"), db.Table("users"), db.Table("names")
	c := orders.Columns
	if len(c) != 3 || !c[0].Primary || c[1].Primary || c[1].References != "users" || c[2].References != "" ||
		!strings.EqualFold(c[2].Type, "integer") || !users.Columns[1].NotNull || users.Columns[2].NotNull {
		t.Errorf("columns = %+v and %+v", c, users.Columns)
	}
	want := inventory.Index{Name: "by_user", Columns: []string{"user_id", "total"}, Unique: true}
	if !slices.ContainsFunc(orders.Indexes, func(index inventory.Index) bool { return cmp.Equal(index, want) }) {
		t.Errorf("indexes = %+v", orders.Indexes)
	}
	if users.Count != 4 || orders.Count != 0 || names.Count != providers.Unknown || names.Kind != "view" ||
		len(names.Columns) != 1 {
		t.Errorf("users %+v\norders %+v\nnames %+v", users, orders, names)
	}
}

func inventoryHasReferencedColumns(t *testing.T, s Subject) {
	db := s.Open(t, `CREATE TABLE projects (id INTEGER PRIMARY KEY, code INTEGER UNIQUE, org INTEGER, UNIQUE (org, code))`,
		`CREATE TABLE tasks (a INTEGER REFERENCES projects, b INTEGER REFERENCES projects (code), c INTEGER, d INTEGER,
			e INTEGER, FOREIGN KEY (c, d) REFERENCES projects (org, code))`)
	var got []string
	tasks := db.Table("tasks")
	for _, column := range tasks.Columns {
		got = append(got, column.References+"."+tasks.Referenced[column.Name])
	}
	if want := []string{"projects.id", "projects.code", "projects.", "projects.", "."}; !slices.Equal(got, want) {
		t.Errorf("references = %q", got)
	}
}

func composedStatementsWork(t *testing.T, s Subject) {
	db := s.Open(t, shop()...)
	const odd, awkward = `odd "one"`, "a\r\nb\\'; --"
	users, id, oddColumn := db.Table("users"), []string{"id"}, []string{odd}
	where := func(column string, is providers.Comparison, value providers.Cell) []providers.Filter {
		return []providers.Filter{{Column: column, Is: is, Value: value}}
	}
	for _, c := range []struct {
		intent providers.Intent
		want   string
	}{
		{providers.Intent{Op: providers.OpSelect, Columns: id, OrderBy: odd, N: 1}, "4"},
		{providers.Intent{Op: providers.OpSelect, Columns: oddColumn, OrderBy: odd, Reverse: true, N: 1}, "30"},
		{providers.Intent{Op: providers.OpSelect, Columns: id, Filters: where(odd, providers.Equal, providers.Null)}, "2"},
		{providers.Intent{Op: providers.OpSelect, Columns: id,
			Filters: where("name", providers.Contains, providers.Text(`%_[a]*\!`))}, "2"},
		{providers.Intent{Op: providers.OpSelect, Columns: id,
			Filters: where("name", providers.Contains, providers.Text("_"))}, "2"},
		{providers.Intent{Op: providers.OpSelect, Columns: id,
			Filters: where("name", providers.StartsWith, providers.Text("M"))}, "1"},
		{providers.Intent{Op: providers.OpSelect, Columns: id, Filters: where("id", providers.EndsWith, providers.Int(4))},
			"4"},
		{providers.Intent{Op: providers.OpSelect, Columns: id, Filters: where("name", providers.Equal, providers.Int(4))},
			""},
		{providers.Intent{Op: providers.OpCountRows,
			Filters: []providers.Filter{{Column: "name", Is: providers.Contains, Value: providers.Text("MIN"), AnyCase: true}}}, "2"},
		{providers.Intent{Op: providers.OpCountRows, Filters: where("id", providers.Greater, providers.Int(-1))}, "4"},
		{providers.Intent{Op: providers.OpCountBy, Columns: oddColumn, N: 1}, "30|2"},
		{providers.Intent{Op: providers.OpCountBy, Columns: oddColumn, GroupWidth: 1, N: 1}, "3|2"},
		{providers.Intent{Op: providers.OpSum, Columns: id, GroupBy: odd,
			Total: &providers.Filter{Is: providers.Equal, Value: providers.Int(4)}}, "10|4; 30|4"},
		{providers.Intent{Op: providers.OpDistinct, Columns: oddColumn}, "10; 30; "},
		{providers.Intent{Op: providers.OpSum, Columns: oddColumn}, "70"},
		{providers.Intent{Op: providers.OpMin, Columns: oddColumn}, "10"},
		{providers.Intent{Op: providers.OpMax, Columns: id}, "4"},
		{providers.Intent{Op: providers.OpAverage, Columns: id, Filters: where("id", providers.Less, providers.Int(0))}, ""},
		{providers.Intent{Op: providers.OpUpdateRows, Columns: oddColumn, Relative: true,
			Rows: [][]providers.Cell{{providers.Int(-2)}}, Filters: where(odd, providers.Equal, providers.Int(30))}, ""},
		{providers.Intent{Op: providers.OpSum, Columns: oddColumn}, "66"},
		{providers.Intent{Op: providers.OpUpdateRows, Columns: []string{"name", odd},
			Rows:    [][]providers.Cell{{providers.Text(awkward), providers.Null}},
			Filters: where("id", providers.Equal, providers.Int(1))}, ""},
		{providers.Intent{Op: providers.OpSelect, Filters: where("name", providers.Equal, providers.Text(awkward))},
			"1|" + awkward + "|"},
	} {
		c.intent.Table = users
		sql, err := db.Dialect().Compose(c.intent)
		providertest.Must(t, err)
		db.Expect(sql, c.want)
	}
	db.ExpectCells(`SELECT '', "odd ""one""" FROM users WHERE id = 1`, providers.Text(""), providers.Null)
}

func composedStatementsFollowReferences(t *testing.T, s Subject) {
	db := s.Open(t, append(shop(), "INSERT INTO orders VALUES (1, 1, 5), (2, 1, 7), (3, 4, 2), (4, NULL, 9)")...)
	users, orders, id := db.Table("users"), db.Table("orders"), []string{"id"}
	buyer := providers.Related{Table: users, Here: "user_id", There: "id"}
	noor := buyer
	noor.Filters = []providers.Filter{{Column: "name", Is: providers.Equal, Value: providers.Text("Noor")}}
	ofNoor := []providers.Filter{{Is: providers.Equal, Related: &noor}}
	for _, c := range []struct {
		intent providers.Intent
		want   string
	}{
		{providers.Intent{Op: providers.OpSelect, Table: orders, Columns: id, Filters: ofNoor}, "3"},
		{providers.Intent{Op: providers.OpSelect, Table: users, Columns: id, OrderBy: "id", Filters: []providers.Filter{
			{Is: providers.NotEqual, Related: &providers.Related{Table: orders, Here: "id", There: "user_id"}}}}, "2; 3"},
		{providers.Intent{Op: providers.OpSelect, Table: orders, Columns: id,
			Filters: []providers.Filter{{Column: "total", Is: providers.Less, Versus: "id"}}}, "3"},
		{providers.Intent{Op: providers.OpCountRows, Table: orders,
			Filters: []providers.Filter{{Is: providers.NotEqual, Related: &noor}}}, "3"},
		{providers.Intent{Op: providers.OpCountBy, Table: orders, Columns: []string{"name"}, Join: &buyer}, "Mina|2; Noor|1"},
		{providers.Intent{Op: providers.OpSum, Table: orders, Columns: id, GroupBy: "name", Join: &buyer, Filters: ofNoor},
			"Noor|3"},
		{providers.Intent{Op: providers.OpDeleteRows, Table: orders, Filters: ofNoor}, ""},
		{providers.Intent{Op: providers.OpSum, Table: orders, Columns: id}, "7"},
	} {
		sql, err := db.Dialect().Compose(c.intent)
		providertest.Must(t, err)
		db.Expect(sql, c.want)
	}
}

func errorsHavePosition(t *testing.T, s Subject) {
	db := s.Open(t, shop()...)
	db.Fails("-- é\nSELECT 'é' FROM users\nWHERE 'é' = name AND AND 1", providers.CodeStatement, "line 3, column 22")
	db.Fails("SELECT 'é', nme FROM users", providers.CodeStatement, "line 1, column 13")
	db.Fails("INSERT INTO users VALUES (1, 'again', 0)", providers.CodeStatement, s.Engine.Title)
	db.Expect("SELECT count(*) FROM users", "4")
}

func previewCounts(t *testing.T, s Subject) {
	db := s.Open(t, shop()...)
	for sql, want := range map[string][2]int64{
		"DELETE FROM users AS u WHERE u.id > 1 -- why\nRETURNING id":    {3, 0},
		"UPDATE users SET name = (SELECT 'x' FROM orders WHERE id = 1)": {4, 1},
		"DROP TABLE users":                                                     {4, 1},
		"DROP TABLE IF EXISTS users":                                           {4, 1},
		"DROP TABLE orders, users CASCADE":                                     {providers.Unknown, 1},
		"DROP VIEW IF EXISTS names":                                            {providers.Unknown, 0},
		"DELETE FROM users WHERE id = unknown_function()":                      {providers.Unknown, 0},
		"UPDATE users SET name = 'x' FROM orders WHERE orders.id = users.id":   {providers.Unknown, 0},
		"INSERT INTO users VALUES (9, 'x', 1)":                                 {providers.Unknown, 0},
		"WITH gone AS (SELECT 1) DELETE FROM users WHERE id IN (TABLE gone)  ": {providers.Unknown, 0},
	} {
		impact, err := db.Preview(t.Context(), []providers.Statement{providertest.Parse(t, db.Dialect(), sql)})
		providertest.Must(t, err)
		got := [2]int64{impact.Affected, int64(len(impact.Warnings))}
		if got != want || !impact.Loses || impact.NoUndo == "" {
			t.Errorf("%s: impact = %+v, want rows and warnings %v", sql, impact, want)
		}
	}
	db.Expect("SELECT count(*) FROM users", "4")
}

func profileIsExact(t *testing.T, s Subject) {
	db := s.Open(t, s.Numbers(30_000), "CREATE TABLE mixed (n INTEGER, word TEXT, void TEXT)",
		"INSERT INTO mixed SELECT i, CASE WHEN i % 4 = 0 THEN '' WHEN i % 2 = 1 THEN 'odd' END, NULL FROM numbers WHERE i <= 100")
	profile := db.Profile("mixed")
	var got []string
	for _, c := range profile.Columns {
		got = append(got, fmt.Sprintf("%s %d %d %q %q %v", c.Name, c.Nulls, c.Distinct, c.Min.Text, c.Max.Text,
			c.Histogram[:min(len(c.Histogram), 2)]))
	}
	want := []string{`n 0 100 "1" "100" [{1 to 10 10 10} {11 to 20 10 10}]`,
		`word 25 2 "" "odd" [{odd 50 50} {"" 25 25}]`, `void 100 0 "" "" []`}
	if diff := cmp.Diff(want, got); diff != "" || profile.Rows != 100 || len(profile.Notes) != 0 {
		t.Errorf("rows %d, notes %q (-want +got):\n%s", profile.Rows, profile.Notes, diff)
	}

	large := db.Profile("numbers")
	c := large.Columns[0]
	if c.Distinct != 30_000 || len(c.Histogram) != 10 || c.Histogram[9].Value < 2000 || len(large.Notes) != 1 {
		t.Errorf("profile = %+v", large)
	}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	_, err := db.Provider.(tables.Profiler).Profile(ctx, db.Table("numbers"), func(int64, int64) { stop() })
	if providers.CodeOf(err) != providers.CodeStopped {
		t.Errorf("error = %v, want it stopped", err)
	}
}

func testDataFits(t *testing.T, s Subject) {
	db := s.Open(t, `CREATE TABLE people (
			id INTEGER PRIMARY KEY, email VARCHAR(30) NOT NULL UNIQUE CHECK (email LIKE '%@%'),
				code CHAR(2) NOT NULL UNIQUE CHECK (length(code) = 2),
			age SMALLINT NOT NULL CHECK (age BETWEEN 90 AND 95 AND age <> 92), debt DECIMAL(4, 2) NOT NULL CHECK (debt < 0
				AND -1.5 <= debt),
			tier VARCHAR(9) NOT NULL CHECK (tier IN ('gold', 'it''s')), size INTEGER NOT NULL CHECK (size = 7 OR size = 9),
			bio TEXT NOT NULL CHECK (length(trim(bio)) > 40), nick TEXT CHECK (nick IS NULL
				OR nick <> ''), even INTEGER CHECK (even % 2 = 0),
			born DATE NOT NULL CHECK (born < '1950-01-01'), since TIMESTAMP NOT NULL, till TIMESTAMP NOT NULL,
				ok BOOLEAN NOT NULL,
			token UUID NOT NULL UNIQUE, extra JSON NOT NULL, CHECK (till > since))`,
		`CREATE TABLE tags (kind TEXT, "Name" TEXT, PRIMARY KEY (kind, "Name"))`,
		`CREATE TABLE tagged (person INTEGER REFERENCES people, kind TEXT, tag TEXT, PRIMARY KEY (person, kind, tag),
			FOREIGN KEY (kind, tag) REFERENCES tags (kind, "Name"))`,
		`CREATE TABLE passports (person INTEGER PRIMARY KEY REFERENCES people (id),
			odd INTEGER NOT NULL CHECK (odd % 7 = 3))`,
		`CREATE TABLE flags (flag BOOLEAN NOT NULL, n INTEGER NOT NULL CHECK (n BETWEEN 1 AND 20), UNIQUE (flag, n))`,
		`CREATE TABLE rates (rate DOUBLE PRECISION NOT NULL CHECK (rate > 0 AND rate < 0.001))`)
	db.AddTestData("flags", 15)
	db.AddTestData("flags", 15)
	db.AddTestData("rates", 5)
	db.AddTestData("people", 60)
	db.AddTestData("people", 40)
	db.AddTestData("tags", 3)
	db.AddTestData("tagged", 300)
	db.Exec("INSERT INTO passports SELECT min(id), 10 FROM people")
	db.AddTestData("passports", 99)
	db.Expect(`SELECT count(*) FROM tagged JOIN people ON id = person JOIN tags ON tags.kind = tagged.kind
		AND tag = "Name"`, "300")
	db.Expect("SELECT count(*), count(DISTINCT size) FROM passports JOIN people ON id = person WHERE length(email) <= 30",
		"100|2")
	sql, err := s.TestData(t.Context(), db.Provider, db.Table("tagged"), 1)
	if providers.CodeOf(err) != providers.CodeInvalid {
		t.Errorf("a full table gave %q, %v", sql, err)
	}
}

func secretRowIsHidden(t *testing.T, s Subject) {
	db := s.Open(t, "CREATE TABLE users (id INTEGER, password_hash TEXT UNIQUE)", "CREATE TABLE notes (body TEXT)")
	db.Table("users")
	const secret, plain = "INSERT INTO users VALUES (1, 'hunter2')", "INSERT INTO notes VALUES ('a')"
	db.Exec(secret)
	shown := db.Fails(secret, providers.CodeStatement, "") + providertest.Parse(t, db.Dialect(), secret).Redacted
	if strings.Contains(shown, "hunter2") || providertest.Parse(t, db.Dialect(), plain).Redacted != plain {
		t.Errorf("the secret is shown, or the note is not: %s", shown)
	}
}
