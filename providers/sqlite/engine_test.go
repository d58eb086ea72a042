package sqlite

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/relational/sqltest"
	"keyplan/providers/tables"
)

var subject = sqltest.Subject{
	Engine: Engine, Config: newFile, TestData: explorer.TestData,
	Series: "WITH RECURSIVE series(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM series WHERE i < %d) SELECT i FROM series",
}

func newFile(t testing.TB, setup ...string) providers.Config {
	t.Helper()
	config := providers.Config{Path: filepath.Join(t.TempDir(), "a b#c%41.db")}
	providertest.Must(t, os.WriteFile(config.Path, nil, 0o600))
	otherProgram(t, config, append([]string{"PRAGMA synchronous = OFF"}, setup...)...)
	return config
}

// otherProgram runs SQL on a connection that Keyplan knows nothing of.
func otherProgram(t testing.TB, config providers.Config, statements ...string) {
	t.Helper()
	raw, err := (&file{path: config.Path}).dial("rw")
	providertest.Must(t, err)
	defer raw.Close()
	for _, statement := range statements {
		_, err := raw.Exec(statement, nil)
		providertest.Must(t, err)
	}
}

func folder(t *testing.T, path string) map[string]string {
	entries, err := os.ReadDir(filepath.Dir(path))
	providertest.Must(t, err)
	files := map[string]string{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(filepath.Dir(path), entry.Name()))
		providertest.Must(t, err)
		files[entry.Name()] = string(content)
	}
	return files
}

func TestSuite(t *testing.T) { sqltest.Run(t, subject) }

func TestAgentMemoryIsBounded(t *testing.T) { sqltest.ExpectBoundedMemory(t, subject) }

func FuzzDialect(f *testing.F) { sqltest.FuzzDialect(f, syntax) }

func TestValuesAreNotConverted(t *testing.T) {
	db := subject.Open(t, "CREATE TABLE v (a DATETIME, b TIMESTAMP, c DATE, d BOOLEAN, e BLOB, f REAL, g INTEGER, h TEXT, i REAL)",
		"INSERT INTO v VALUES ('2024-01-02T03:04:05Z', 1700000000, 'not a date', 7, x'00ff', 0.1 + 0.2, 9223372036854775807, 'a' || char(0) || 'b', 3)")
	db.ExpectCells("SELECT * FROM v", providers.Text("2024-01-02T03:04:05Z"), providers.Int(1700000000),
		providers.Text("not a date"), providers.Int(7),
		providers.Text("\x00\xff"), sqltest.Number("0.30000000000000004"), providers.Int(1<<63-1), providers.Text("a\x00b"),
		sqltest.Number("3.0"))
	db.Fails("UPDATE v SET h = ?", providers.CodeStatement, "placeholder")
}

func TestReadsAreProven(t *testing.T) {
	subject.Open(t, "CREATE TABLE t (a, [b;c], `update`)").ExpectReads([]string{
		"select [b;c], `update`, t.\"update\", replace(a, 'x', ';') FROM t -- ; DROP TABLE t", "/* /* */ VALUES (1)", `SELECT '\'`,
		"EXPLAIN QUERY PLAN DELETE FROM t", "EXPLAIN UPDATE t SET a = 1", "PRAGMA main.table_info(t)", "pragma journal_mode", "PRAGMA integrity_check",
		"SELECT * FROM pragma_table_info('t'), json_each('[1]')", "SELECT count(*) FILTER (WHERE a IN (1)) OVER (), CAST(a AS VARCHAR(3)) FROM t",
	}, []string{
		"PRAGMA journal_mode = WAL", "PRAGMA user_version(7)", "PRAGMA optimize", "PRAGMA wal_checkpoint", "EXPLAIN PRAGMA foreign_keys = 1",
		"SELECT * FROM pragma_optimize(1)", "SELECT load_extension('x')", "WITH x AS (SELECT 1) DELETE FROM t", "ATTACH 'x' AS x", "VACUUM",
		"WITH x AS (SELECT 1) REPLACE INTO t SELECT 1, 2, 3", "WITH x AS (SELECT 1) INSERT OR IGNORE INTO t SELECT 1, 2, 3",
	})
}

func TestTriggerBodyIsOneStatement(t *testing.T) {
	db := subject.Open(t, "CREATE TABLE t (a)", "CREATE TABLE log (a)")
	db.Exec("CREATE TRIGGER two AFTER INSERT ON t BEGIN\n INSERT INTO log SELECT CASE WHEN 1 THEN 'x' END;\n\n INSERT INTO log VALUES ('y');\nEND;",
		"INSERT INTO t VALUES (1)")
	db.Expect("SELECT a FROM log", "x; y")
}

func TestAgentIsRefusedByTheDatabase(t *testing.T) {
	config := newFile(t, "CREATE TABLE t (a)", "CREATE VIRTUAL TABLE words USING fts4(a)",
		"INSERT INTO words VALUES ('hello')",
		"CREATE VIRTUAL TABLE boxes USING rtree(id, low, high)")
	before := folder(t, config.Path)
	sqltest.ExpectRefused(t, &file{path: config.Path}, t.TempDir(), "PRAGMA query_only = OFF", "INSERT INTO t VALUES (1)",
		"DROP TABLE t",
		"ATTACH $FILE AS other", "VACUUM INTO $FILE", "VACUUM", "CREATE TEMP TABLE x (a)", "PRAGMA user_version = 3", "BEGIN IMMEDIATE",
		"SELECT load_extension($FILE)", "SELECT zeroblob(900000000) || 'x'")
	session, err := subject.OpenConfig(t, config).Provider.(tables.ReadOnlyOpener).OpenReadOnly(t.Context())
	providertest.Must(t, err)
	for _, sql := range []string{"SELECT value ->> '$' FROM json_each('[1]')", "SELECT * FROM pragma_table_info('t')",
		"PRAGMA table_info(t)",
		"SELECT a FROM words WHERE a MATCH 'hello'", "SELECT count(*) FROM boxes", "SELECT current_date WHERE 'a' LIKE 'A'"} {
		if result, err := session.Query(t.Context(), sql, tables.QueryLimits{}); err != nil || len(result.Rows) != 1 {
			t.Errorf("%s: %v", sql, err)
		}
	}
	if !maps.Equal(before, folder(t, config.Path)) {
		t.Error("the file changed")
	}
}

func TestLookingChangesNothing(t *testing.T) {
	for _, journal := range []string{"DELETE", "WAL"} {
		config := newFile(t, "PRAGMA journal_mode = "+journal, subject.Numbers(2000))
		before := folder(t, config.Path)
		for _, config.ReadOnly = range []bool{false, true} {
			db := subject.OpenConfig(t, config)
			db.Profile("numbers")
			db.Console().Exec("SELECT * FROM numbers")
			providertest.Must(t, db.Close())
			if !maps.Equal(before, folder(t, config.Path)) {
				t.Errorf("%s, read-only %v: the folder changed", journal, config.ReadOnly)
			}
		}
	}
}

func TestLogLeftByACrashIsReadAndKept(t *testing.T) {
	live := newFile(t, "PRAGMA journal_mode = WAL", "CREATE TABLE t (a)")
	subject.OpenConfig(t, live).Console().Exec("INSERT INTO t VALUES ('only in the log')")
	files, name := folder(t, live.Path), filepath.Base(live.Path)
	crashed := providers.Config{Path: filepath.Join(t.TempDir(), name)}
	for _, suffix := range []string{"", "-wal"} {
		providertest.Must(t, os.WriteFile(crashed.Path+suffix, []byte(files[name+suffix]), 0o600))
	}
	db := subject.OpenConfig(t, crashed)
	db.Expect("SELECT a FROM t", "only in the log")
	providertest.Must(t, db.Close())
	if after := folder(t, crashed.Path); after[name] != files[name] || after[name+"-wal"] != files[name+"-wal"] {
		t.Error("the file or its log changed")
	}
}

func TestUnfinishedResultLetsOthersWrite(t *testing.T) {
	config := newFile(t, subject.Numbers(2500))
	db := subject.OpenConfig(t, config)
	// The first cannot be run again with the same result, and the second is too large to hold.
	firsts := []*providers.Result{db.Exec("SELECT i, random() FROM numbers LIMIT 1002"),
		db.Exec("SELECT a.i FROM numbers b, numbers a")}
	otherProgram(t, config, "PRAGMA busy_timeout = 70000", "CREATE TABLE other (n)")
	for _, first := range firsts {
		second, err := first.Next(t.Context())
		providertest.Must(t, err)
		if second.Rows[0][0].Text != "1001" {
			t.Errorf("the second page starts with %v", second.Rows[0])
		}
	}
}

func TestOpenRefusesOtherFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.db")
	_, err := Engine.Open(t.Context(), providers.Config{Path: path})
	if providers.CodeOf(err) != providers.CodeNotFound || len(folder(t, path)) > 0 {
		t.Errorf("a missing file: %v", err)
	}
	providertest.Must(t, os.WriteFile(path, []byte(strings.Repeat("not a database ", 50)), 0o600))
	_, err = Engine.Open(t.Context(), providers.Config{Path: path})
	if providers.CodeOf(err) != providers.CodeNotADatabase {
		t.Errorf("a text file: %v", err)
	}
}

func TestInventorySurvivesBrokenViewAndEstimates(t *testing.T) {
	db := subject.Open(t, subject.Numbers(60_000), "CREATE TABLE sparse (id INTEGER PRIMARY KEY)",
		"INSERT INTO sparse SELECT i * 1000000 FROM numbers",
		"CREATE VIEW broken AS SELECT * FROM gone", "CREATE VIEW whole AS SELECT i FROM numbers")
	numbers := db.Table("numbers")
	if numbers.Count != 60_000 || !numbers.Estimated || db.Table("sparse").Count != providers.Unknown {
		t.Errorf("numbers %+v, sparse %+v", numbers, db.Table("sparse"))
	}
	db.Exec("ANALYZE")
	if db.Table("sparse").Count != 60_000 || len(db.Table("whole").Columns) != 1 || len(db.Table("broken").Columns) != 0 {
		t.Errorf("sparse %+v, whole %+v", db.Table("sparse"), db.Table("whole"))
	}
}

func TestTestDataForSQLiteColumns(t *testing.T) {
	db := subject.Open(t, `CREATE TABLE t (id INTEGER PRIMARY KEY AUTOINCREMENT, n INT NOT NULL, twice INT GENERATED ALWAYS AS (n * 2), raw BLOB NOT NULL,
		anything ANY NOT NULL, doc TEXT NOT NULL CHECK (json_valid(doc)), [flag] INTEGER NOT NULL CHECK ([flag] IN (0, 1)), name TEXT) STRICT`,
		"CREATE UNIQUE INDEX folded ON t (lower(name))")
	db.AddTestData("t", 1000)
	db.Expect("SELECT max(id), count(*) FROM t WHERE twice = n * 2", "1000|1000")
}

func TestScratch(t *testing.T) {
	provider, err := Engine.Scratch(t.Context(), [][]string{{"CREATE TABLE t (a)"}, {"INSERT INTO t VALUES (4);"}})
	providertest.Must(t, err)
	rows := providertest.Rows(t, provider, "SELECT a FROM t")
	providertest.Must(t, provider.Close())
	if _, err := os.Stat(provider.Status().Address); err == nil || rows[0][0] != "4" {
		t.Errorf("rows %q, and the file is left: %v", rows, err == nil)
	}
	_, err = Engine.Scratch(t.Context(), [][]string{{"SELECT 1; SELECT 2"}})
	if providers.CodeOf(err) != providers.CodeInvalid {
		t.Errorf("error = %v", err)
	}
}

func TestAVirtualTablesStorageIsNeitherListedNorMissing(t *testing.T) {
	db := subject.Open(t, "CREATE VIRTUAL TABLE words USING fts4(a)", "CREATE TABLE words_mine (a)")
	inventory, err := db.Inventory(t.Context())
	providertest.Must(t, err)
	if groups := inventory.Groups; len(groups) != 2 || groups[0].Name != "words_mine" || groups[1].Name != "words" {
		t.Errorf("groups = %+v", groups)
	}
	if review := providers.ReviewFirst(db.Dialect(), "SELECT * FROM words_content", inventory); len(review.Findings) > 0 {
		t.Errorf("findings = %+v", review.Findings)
	}
}
