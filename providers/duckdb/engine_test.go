//go:build duckdb

package duckdb

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/relational"
	"keyplan/providers/relational/sqltest"
	"keyplan/providers/tables"
	"keyplan/providers/tokenizer"
)

var update = flag.Bool("update", false, "rewrite pure.txt from the library's catalog")

var subject = sqltest.Subject{Engine: Engine, Config: newFile, TestData: explorer.TestData,
	Series: "SELECT i FROM generate_series(1, %d) AS series(i)"}

func newFile(t testing.TB, setup ...string) providers.Config {
	t.Helper()
	path := filepath.Join(t.TempDir(), "shop.a#b%41.csv")
	b := &backend{file: fileAt(path)}
	defer b.Close()
	_, err := b.file.acquire(t.Context(), creating)
	providertest.Must(t, err)
	defer b.file.release(false)
	c := &conn{backend: b}
	providertest.Must(t, c.attach(t.Context(), relational.Request{}))
	defer c.Close()
	for _, sql := range setup {
		if message := c.exec(sql); message != "" {
			t.Fatalf("%s: %s", sql, message)
		}
	}
	return providers.Config{Path: path}
}

func TestSuite(t *testing.T) { sqltest.Run(t, subject) }

func TestAgentMemoryIsBounded(t *testing.T) { sqltest.ExpectBoundedMemory(t, subject) }

func FuzzDialect(f *testing.F) { sqltest.FuzzDialect(f, syntax) }

func TestPureFunctionsMatchTheLibrary(t *testing.T) {
	const query = `SELECT function_name FROM duckdb_functions() WHERE function_type <> 'pragma' AND regexp_full_match(function_name, '[a-z]\w*')
		GROUP BY ALL HAVING bool_and(CASE
			WHEN function_name IN ('random', 'uuid', 'uuidv4', 'uuidv7', 'gen_random_uuid', 'currval', 'current_query', 'error', 'stats', 'range',
				'generate_series', 'unnest', 'repeat', 'repeat_row', 'json_each', 'json_tree', 'summary', 'histogram', 'histogram_values', 'version') THEN true
			WHEN function_type LIKE 'table%' THEN regexp_matches(function_name, '^(duckdb|pragma|pg|icu)_') AND NOT contains(function_name, 'secret')
			ELSE has_side_effects IS NOT true AND stability IS DISTINCT FROM 'VOLATILE' END) ORDER BY ALL`
	rows, err := subject.Open(t).Provider.(*relational.Database).Read(t.Context(), query)
	providertest.Must(t, err)
	var list strings.Builder
	for _, row := range rows {
		list.WriteString(row[0].Text + "\n")
	}
	if *update {
		providertest.Must(t, os.WriteFile("pure.txt", []byte(list.String()), 0o644))
	} else if list.String() != tokenizer.CleanBuffer(pureFunctions) {
		t.Error("the library's functions have changed: run this test with -update, and review pure.txt")
	}
}

// Each value must read as DuckDB's own cast to text gives it.
func TestScalarsAreExact(t *testing.T) {
	db := subject.Open(t)
	const scalars = `COLUMNS(lambda c: NOT regexp_matches(c, 'array|struct|map|union|list|blob|float|double|timestamp_tz|geometry|variant|varchar'))`
	got, want := db.Exec("SELECT "+scalars+" FROM test_all_types()"),
		db.Exec("SELECT "+scalars+"::VARCHAR FROM test_all_types()")
	if len(got.Columns) < 25 {
		t.Fatalf("columns = %q", got.Columns)
	}
	for r, row := range got.Rows {
		for i, cell := range row {
			if other := want.Rows[r][i]; cell.Text != other.Text || (cell == providers.Null) != (other == providers.Null) {
				t.Errorf("%s = %.60q, want %.60q", got.Columns[i], cell.Text, other.Text)
			}
		}
	}
	db.Exec("FROM test_all_types()")
	db.ExpectCells(`SELECT -0.05::DECIMAL(4, 3), 0.1::FLOAT, '\x00\xFF'::BLOB, 'a' || chr(0) || 'longer than inline', TIMESTAMPTZ '2024-01-02 03:04:05+02', NULL`,
		sqltest.Number("-0.050"), sqltest.Number("0.1"), providers.Text("\x00\xff"),
		providers.Text("a\x00longer than inline"), providers.Text("2024-01-02 01:04:05+00"), providers.Null)
	db.Expect(`SELECT {z: [1.50, NULL], a: MAP {2: 'x"'}}, [1, 2]::INT[2], union_value(n := 4), (1, 'a'), []`,
		`{"z":[1.50,null],"a":{"2":"x\""}}|[1,2]|4|[1,"a"]|[]`)
}

func TestReadsAreProven(t *testing.T) {
	db := subject.Open(t, "CREATE TABLE t AS SELECT 1 AS a, 'x' AS b")
	db.ExpectReads([]string{
		"FROM t", "FROM t SELECT b.upper(), [a, 2][1], {k: a}", "DESCRIBE t", "SUMMARIZE t", "SHOW ALL TABLES", "PRAGMA table_info('t')", "PRAGMA version",
		"PIVOT t ON b USING sum(a)", "UNPIVOT t ON a INTO NAME k VALUE v", "SELECT * EXCLUDE (a) REPLACE (lower(b) AS b) FROM t, range(3) r(i)",
		"EXPLAIN ANALYZE SELECT $$;$$", "SELECT * FROM duckdb_tables()", "SELECT ifnull(a, 0), if(true, 1, 2), try(a), date('2024-01-02') FROM t",
		"SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY a), percentile_disc(0.5) WITHIN GROUP (ORDER BY a) FROM t",
	}, []string{
		"FROM data.csv", `FROM t, "data.PARQUET"`, "FROM data.json.gz", `FROM "s3://bucket/data"`, `FROM "data.csv?x=1"`,
		"SELECT nextval('s')", "FROM 'data.csv'", "FROM t JOIN read_csv('x') USING (a)", "FROM checkpoint()", "FROM query('SELECT 1')", "FROM dbgen(sf = 1)",
		"EXPLAIN DELETE FROM t", "PRAGMA threads = 1", "PRAGMA enable_profiling", "EXPLAIN ANALYZE COPY t TO 'x'", "CHECKPOINT", "EXPORT DATABASE 'x'", "FROM enable_logging()",
	})
	for _, sql := range []string{"INSTALL httpfs", "FORCE INSTALL httpfs", "UPDATE EXTENSIONS"} {
		if db.Dialect().Parse(sql)[0].Problem == nil {
			t.Errorf("%s would be sent", sql)
		}
	}
	db.Expect("SELECT current_setting('autoinstall_known_extensions')", "false")
}

func TestHiddenWriteIsStopped(t *testing.T) {
	db := subject.Open(t, "CREATE SEQUENCE s", "CREATE VIEW trap AS SELECT nextval('s')")
	db.Expect("SELECT nextval('s')", "1")
	db.Fails("FROM trap", providers.CodePermission, "read-only")
	db.Expect("SELECT nextval('s')", "2")
}

func TestAgentIsRefusedByTheDatabase(t *testing.T) {
	config, dir := newFile(t, "CREATE TABLE t AS SELECT 1 AS a"), t.TempDir()
	private := filepath.Join(dir, "private.csv")
	providertest.Must(t, os.WriteFile(private, []byte("a\n1\n"), 0o600))
	db := subject.OpenConfig(t, config)
	db.Exec("INSERT INTO t VALUES (2)")
	sqltest.ExpectRefused(t, &backend{file: fileAt(db.Status().Address)}, dir, "SET enable_external_access = true",
		"SET lock_configuration = false",
		"DELETE FROM t", "SELECT 1; DELETE FROM t", "ATTACH $FILE AS other", "COPY t TO $FILE", "EXPORT DATABASE $FILE", "LOAD $FILE",
		"FROM "+relational.QuoteText(private), "FROM read_text("+relational.QuoteText(private)+")", "SET autoinstall_known_extensions = true",
		"COPY t TO "+relational.QuoteText(db.Status().Address)+" (USE_TMP_FILE false)")
	db.Expect("FROM t", "1; 2")
}

func TestAgentWaitsForTheConsole(t *testing.T) {
	db := subject.Open(t, "CREATE TABLE t (a INT PRIMARY KEY)")
	console, opener := db.Console(), db.Provider.(tables.ReadOnlyOpener)
	console.Exec("BEGIN", "INSERT INTO t VALUES (1)")
	if _, err := opener.OpenReadOnly(t.Context()); providers.CodeOf(err) != providers.CodeLocked {
		t.Errorf("error = %v, want LOCKED", err)
	}
	console.Fails("INSERT INTO t VALUES (1)", providers.CodeStatement, "Constraint")
	console.Fails("COMMIT", providers.CodeStatement, "Nothing was committed")
	_, err := opener.OpenReadOnly(t.Context())
	providertest.Must(t, err)
}

func TestLookingChangesNothing(t *testing.T) {
	config := newFile(t, subject.Numbers(5000))
	before, err := os.ReadFile(config.Path)
	providertest.Must(t, err)
	db := subject.OpenConfig(t, config)
	db.Profile("numbers")
	db.Console().Exec("FROM numbers")
	db.Expect("SELECT current_setting('access_mode')", "read_only")
	providertest.Must(t, db.Close())
	after, _ := os.ReadFile(config.Path)
	entries, _ := os.ReadDir(filepath.Dir(config.Path))
	if !bytes.Equal(before, after) || len(entries) != 1 || !sniff(before[:64]) {
		t.Errorf("the folder changed, or the file is not recognised: %v", entries)
	}
	providertest.Must(t, os.WriteFile(config.Path, bytes.Repeat([]byte("a,b\n"), 5000), 0o600))
	if _, err := Engine.Open(t.Context(), config); providers.CodeOf(err) != providers.CodeNotADatabase {
		t.Errorf("a CSV file: %v", err)
	}
}

func TestTestDataAndProfileForDuckDBTypes(t *testing.T) {
	db := subject.Open(t, "CREATE SCHEMA shop", "CREATE SEQUENCE ids", "CREATE TYPE mood AS ENUM ('sad', 'it''s ok')",
		`CREATE TABLE shop.shop.t (id INT PRIMARY KEY DEFAULT nextval('ids'), n UTINYINT NOT NULL UNIQUE, twice INT AS (n * 1000), same AS (n), d INT NOT NULL DEFAULT 4,
			mood mood NOT NULL, tags VARCHAR[] NOT NULL, raw BLOB NOT NULL, big HUGEINT NOT NULL, span INTERVAL NOT NULL, s STRUCT(a INT), "a, b" TEXT)`,
		`CREATE UNIQUE INDEX odd ON shop.shop.t ("a, b")`)
	db.AddTestData("shop.t", 200)
	profile := db.Profile("shop.t")
	if profile.Rows != 200 || profile.Columns[1].Distinct != 200 || profile.Columns[4].Distinct < 2 {
		t.Errorf("profile = %+v", profile)
	}
}

func TestScratchAndSecrets(t *testing.T) {
	provider, err := Engine.Scratch(t.Context(), [][]string{{"CREATE TABLE t AS SELECT 4"}})
	providertest.Must(t, err)
	defer provider.Close()
	_, err = provider.(providers.ConsoleOpener).Console().Run(t.Context(),
		providertest.Parse(t, provider.Dialect(), "CREATE SECRET (TYPE http, BEARER_TOKEN 'a' 'hunter2')"),
		providers.RunOptions{})
	rows := providertest.Rows(t, provider, "FROM t")
	if rows[0][0] != "4" || err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("rows %q, error %v", rows, err)
	}
}
