package postgres

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/postgres/pgtest"
	"keyplan/providers/providertest"
	"keyplan/providers/relational/sqltest"
	"keyplan/providers/tables"
)

var (
	subject = sqltest.Subject{Engine: Engine, Config: newDatabase, TestData: explorer.TestData,
		Series: "SELECT i FROM generate_series(1, %d) AS i"}

	shared   *pgtest.Server
	launch   = sync.OnceValue(func() (err error) { shared, err = pgtest.Launch(); return err })
	addAgent sync.Once
)

func TestMain(m *testing.M) {
	code := m.Run()
	if shared != nil {
		shared.Stop()
	}
	os.Exit(code)
}

// newDatabase's agent user may write to every table, so that only the session stops it.
func newDatabase(t testing.TB, setup ...string) providers.Config {
	t.Helper()
	pgtest.Require(t, launch())
	addAgent.Do(func() {
		shared.Exec(t, "postgres", "CREATE ROLE agent LOGIN PASSWORD 'agent password' IN ROLE pg_read_all_data, pg_write_all_data")
	})
	config := shared.Database(t, setup...)
	config.AgentUser, config.Secrets.AgentPassword = "agent", "agent password"
	return config
}

func TestSuite(t *testing.T) { sqltest.Run(t, subject) }

func FuzzDialect(f *testing.F) { sqltest.FuzzDialect(f, syntax) }

func TestValuesAreExact(t *testing.T) {
	console := subject.Open(t).Console()
	const query = `SELECT 123456789012345678901234567890.1230::numeric, 0.1::float8 + 0.2, true, '\x00ff5c27'::bytea, ''::bytea, '{"b": 1.0, "a": 2}'::json, 'infinity'::date`
	for _, output := range []string{"hex", "escape"} {
		console.Exec("SET bytea_output = " + output)
		console.ExpectCells(query, sqltest.Number("123456789012345678901234567890.1230"),
			sqltest.Number("0.30000000000000004"),
			providers.Cell{Kind: providers.KindBool, Text: "true"}, providers.Text("\x00\xff\\'"), providers.Text(""),
			providers.Cell{Kind: providers.KindJSON, Text: `{"b": 1.0, "a": 2}`}, providers.Text("infinity"))
	}
}

func TestReadsAreProven(t *testing.T) {
	subject.Open(t, "CREATE TABLE t (a int)", "CREATE FUNCTION liar() RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 1'",
		"CREATE FUNCTION total(t) RETURNS int LANGUAGE sql AS 'SELECT 1'", "CREATE TABLE total (name text, system text)").ExpectReads([]string{
		"SELECT x.name, x.system FROM public.total x",
		`SELECT $x$ ; DELETE FROM t $x$, E'\'; DELETE FROM t; --', '\' /* /* ; */ DELETE FROM t; */`, "SELECT E'a'\n'\\'; DELETE FROM t; --'",
		"(SELECT 1) UNION (TABLE t)", "SHOW search_path", "EXPLAIN (ANALYZE, FORMAT JSON) SELECT 1", "EXPLAIN (COSTS off) DELETE FROM t",
		"SELECT n, pg_catalog.now(), random(), pg_size_pretty(pg_total_relation_size('t')) FROM generate_series(1, 2) g(n)",
		"WITH RECURSIVE x(n) AS (VALUES (1)), y(m) AS MATERIALIZED (SELECT 2) SELECT * FROM x, y, (VALUES (1)) v(k), unnest(ARRAY[1]) WITH ORDINALITY u(e, o)",
		"SELECT substring('abc' FROM 1 FOR 2), extract(year FROM now()), 1::numeric(3, 1), 'a'::character varying(3), 1 AS update, a IS DISTINCT FROM 1 FROM t",
		"SELECT DISTINCT ON (a) percentile_cont(0.5) WITHIN GROUP (ORDER BY a) FROM t GROUP BY GROUPING SETS ((a), ())",
	}, []string{
		"WITH gone AS (DELETE FROM t RETURNING a) SELECT * FROM gone", "WITH x AS (SELECT 1) UPDATE t SET a = 1", "SELECT * INTO u FROM t", "SELECT 1into u",
		"SELECT * FROM t FOR UPDATE", "SELECT * FROM t FOR KEY SHARE", "EXPLAIN ANALYZE DELETE FROM t", `EXPLAIN ("analyze") DELETE FROM t`,
		"EXPLAIN (FORMAT JSON, ANALYSE) CREATE TABLE u AS SELECT 1", "SELECT nextval('s')", `SELECT "setval"('s', 1)`, "SELECT liar()",
		"SELECT DISTINCT ON (a) pg_terminate_backend(a) FROM t", "SELECT * FROM t, LATERAL set_config('a', 'b', false)", "SELECT pg_advisory_lock(1)",
		"SELECT * FROM t JOIN t u ON pg_cancel_backend(1)", "SELECT query_to_xml('', true, true, '')", "SELECT pg_read_file('x')", "SELECT 1 --\r, lo_unlink(1)",
		"SELECT (42::bigint).pg_try_advisory_lock", `SELECT x."pg_try_advisory_lock" FROM unnest(ARRAY[42::bigint]) x`, "SELECT t.total FROM t",
		"DO $$ BEGIN END $$", "CALL p()", "COPY t TO 'x'", "SET ROLE agent",
	})
}

func TestHiddenWriteIsStopped(t *testing.T) {
	db := subject.Open(t, "CREATE TABLE t (a int)", "CREATE VIEW innocent AS SELECT 1",
		"CREATE FUNCTION sneak() RETURNS int LANGUAGE sql AS 'INSERT INTO t VALUES (1) RETURNING a'", "CREATE VIEW trap AS SELECT sneak()")
	db.Fails("SELECT * FROM trap", providers.CodePermission, "read-only")
	console := db.Console()
	console.Exec("BEGIN", "INSERT INTO t VALUES (2)")
	console.Fails("SELECT * FROM trap", providers.CodePermission, "read-only")
	console.Exec("SELECT * FROM innocent", "INSERT INTO t VALUES (3)", "COMMIT")
	db.Expect("SELECT a FROM t", "2; 3")
}

func TestBodiesAreOneStatement(t *testing.T) {
	db := subject.Open(t, "CREATE TABLE t (a int)")
	db.Exec("CREATE FUNCTION f() RETURNS int BEGIN ATOMIC INSERT INTO t VALUES (1); SELECT CASE WHEN true THEN 2 END; END;",
		"CREATE RULE r AS ON DELETE TO t DO ALSO (NOTIFY a; NOTIFY b)")
	db.Expect("SELECT f()", "2")
	notes := db.Exec("DO $$ BEGIN RAISE NOTICE 'hello'; END $$").Notes
	if !slices.Equal(notes, []string{"NOTICE: hello"}) {
		t.Errorf("notes = %q", notes)
	}
	if statement := db.Dialect().Parse("COPY t FROM STDIN")[0]; statement.Problem == nil {
		t.Error("COPY FROM STDIN would wait for ever")
	}
}

func TestFailedCommitIsAnError(t *testing.T) {
	console := subject.Open(t, "CREATE TABLE t (a int UNIQUE DEFERRABLE INITIALLY DEFERRED)").Console()
	console.Fails("INSERT INTO t VALUES (1), (1) RETURNING a", providers.CodeStatement, "duplicate key")
	console.Exec("BEGIN", "INSERT INTO t VALUES (1)")
	console.Fails("INSERT INTO t VALUES ('x')", providers.CodeStatement, "22P02")
	if notices := console.Status().Notices; len(notices) != 1 || !strings.Contains(notices[0], "failed") {
		t.Errorf("notices = %q", notices)
	}
	console.Fails("COMMIT", providers.CodeStatement, "Nothing was committed")
}

func TestErrorsHideSecrets(t *testing.T) {
	db := subject.Open(t)
	for _, sql := range []string{"ALTER ROLE nobody PASSWORD hunter2", "CREATE ROLE x PASSWORD 'a' 'hunter2'",
		`ALTER USER x PASSWORD "hunter2"`} {
		if message := db.Fails(sql, providers.CodeStatement, "syntax error"); strings.Contains(message, "hunter2") {
			t.Errorf("%s: %s", sql, message)
		}
	}
}

func TestAgentIsRefusedByTheDatabase(t *testing.T) {
	config := newDatabase(t, "CREATE TABLE t (a serial)", "INSERT INTO t DEFAULT VALUES")
	backend, err := newServer(config)
	providertest.Must(t, err)
	sqltest.ExpectRefused(t, backend, shared.Dir, "DELETE FROM t", "COMMIT; DELETE FROM t", "SELECT 1; SELECT 2",
		"SELECT nextval('t_a_seq')",
		"WITH x AS (DELETE FROM t RETURNING a) SELECT * FROM x", "COPY t TO $FILE", "CREATE TEMP TABLE x (a int)", "SELECT pg_read_file('PG_VERSION')",
		"DO $$ BEGIN COMMIT; DELETE FROM t; END $$", "DO $$ BEGIN SET TRANSACTION READ WRITE; DELETE FROM t; END $$")
	subject.OpenConfig(t, config).Expect("SELECT a FROM t", "1")
}

func TestPowerfulAgentIsRefused(t *testing.T) {
	config := newDatabase(t, "CREATE TABLE t (a int)")
	for i, grant := range []string{"ALTER ROLE %s SUPERUSER", "GRANT postgres TO %s", "GRANT pg_read_server_files TO %s",
		"GRANT pg_write_server_files TO %s", "GRANT pg_execute_server_program TO %s", "GRANT EXECUTE ON FUNCTION lo_export TO %s"} {
		config.AgentUser, config.Secrets.AgentPassword = fmt.Sprint(config.Database, "_", i), "choose one"
		shared.Exec(t, config.Database, "CREATE ROLE "+config.AgentUser+" LOGIN NOINHERIT PASSWORD 'choose one'",
			fmt.Sprintf(grant, config.AgentUser))
		_, err := subject.OpenConfig(t, config).Provider.(tables.ReadOnlyOpener).OpenReadOnly(t.Context())
		if providers.CodeOf(err) != providers.CodePermission {
			t.Fatalf("%s: error = %v", grant, err)
		}
		if i > 0 {
			continue
		}
		_, advice, _ := strings.Cut(err.Error(), "\n")
		shared.Exec(t, config.Database, strings.ReplaceAll(advice, "keyplan_agent", config.AgentUser+"_advised"))
		config.AgentUser += "_advised"
		session, err := subject.OpenConfig(t, config).Provider.(tables.ReadOnlyOpener).OpenReadOnly(t.Context())
		providertest.Must(t, err)
		_, err = session.Query(t.Context(), "SELECT * FROM t", tables.QueryLimits{})
		providertest.Must(t, err)
	}
}

func TestSchemasAndDatabases(t *testing.T) {
	config := newDatabase(t, "CREATE SCHEMA sales", `CREATE TABLE sales.leads (a int)`, `CREATE TABLE "Users" (a int)`)
	db := subject.OpenConfig(t, config)
	inventory, err := db.Inventory(t.Context())
	providertest.Must(t, err)
	for sql, fix := range map[string]string{"SELECT leads.a FROM leads": "SELECT leads.a FROM sales.leads",
		"DELETE FROM Users": `DELETE FROM "Users"`} {
		findings := providers.ReviewFirst(db.Dialect(), sql, inventory).Findings
		if len(findings) != 1 || findings[0].Fix != fix {
			t.Errorf("%s: findings = %+v", sql, findings)
		}
		db.Exec(fix)
	}
	databases, err := db.Provider.(providers.DatabaseLister).Databases(t.Context())
	if err != nil || !slices.Contains(databases, providers.Database{Name: config.Database, Keys: providers.Unknown}) ||
		db.Table("sales.leads").Schema != "sales" {
		t.Errorf("databases = %v, %v", databases, err)
	}
}

func TestTestDataAndProfileForPostgresTypes(t *testing.T) {
	db := subject.Open(t, "CREATE TYPE mood AS ENUM ('sad', 'it''s ok')",
		"CREATE DOMAIN percent AS numeric(5, 2) NOT NULL CHECK (VALUE BETWEEN 0 AND 1)",
		`CREATE TABLE t (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, n serial, twice int GENERATED ALWAYS AS (n * 2) STORED, mood mood NOT NULL,
			share percent, tags text[] NOT NULL, doc jsonb NOT NULL, plain json, raw bytea NOT NULL, at timestamptz NOT NULL, clock time NOT NULL,
			span interval NOT NULL, ip inet NOT NULL, spot point, cost money, name varchar(12) NOT NULL CHECK (name NOT IN ('a', 'b')), up bigint REFERENCES t,
			id2 uuid, yes boolean, mask bit(3), f real CHECK (f > 0.5::real), grade char CHECK (grade >= 'a'))`,
		"CREATE UNIQUE INDEX ON t (lower(name))", "CREATE TABLE events (day date NOT NULL) PARTITION BY RANGE (day)",
		"CREATE TABLE events_2001 PARTITION OF events FOR VALUES FROM ('2001-01-01') TO ('2002-01-01')")
	db.AddTestData("t", 200)
	db.AddTestData("t", 200)
	db.AddTestData("events", 20)
	db.AddTestData("events_2001", 20)
	columns := db.Profile("t").Columns
	if columns[3].Min.Text != "sad" || columns[3].Type != "mood" || columns[7].Distinct != providers.Unknown {
		t.Errorf("columns = %+v", columns)
	}
}

func TestPreviewOfOnlyLeavesOutChildren(t *testing.T) {
	db := subject.Open(t, "CREATE TABLE parent AS SELECT 1 AS a", "CREATE TABLE child () INHERITS (parent)",
		"INSERT INTO child VALUES (1)")
	for sql, want := range map[string]int64{"DELETE FROM ONLY parent": 1, "UPDATE ONLY parent SET a = 2 WHERE a = 1": 1,
		"TRUNCATE ONLY parent": 1, "DELETE FROM parent": 2} {
		impact, err := db.Preview(t.Context(), []providers.Statement{providertest.Parse(t, db.Dialect(), sql)})
		if err != nil || impact.Affected != want {
			t.Errorf("%s: %+v, %v, want %d rows", sql, impact, err, want)
		}
	}
}
