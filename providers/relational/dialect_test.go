package relational

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
	"keyplan/providers/tables"
)

func newDialect(postgres bool) *Dialect {
	return &Dialect{Syntax: Syntax{
		Title: "SQL", PostgresLexing: postgres, ExactNames: postgres, Attaches: !postgres, Text: QuoteText,
		Queries:  WordsOf("select with values table"),
		Commands: WordsOf("alter attach begin commit create delete do drop explain insert pragma set truncate update"),
		Pure:     WordsOf("count unnest lower"), BarePragmas: WordsOf("version"), QueryPragmas: WordsOf("table_info"),
		System: func(schema, table string) bool {
			return schema == "information_schema" || strings.HasPrefix(table, "pg_")
		},
	}}
}

var inv = &inventory.Inventory{Complete: true, Groups: []inventory.Group{
	{Name: "users", Schema: "public", Table: "users", Columns: []inventory.Column{{Name: "id"}, {Name: "Full Name"}}},
	{Name: "orders", Schema: "public", Table: "orders", Columns: []inventory.Column{{Name: "id"}, {Name: "from"}}},
	{Name: "sales.leads", Schema: "sales", Table: "leads"},
}}

func TestStatementsAndBlocks(t *testing.T) {
	for buffer, want := range map[string]string{
		"-- a\nSELECT 1; /* b */ SELECT 2 -- c":                       "2/0 SELECT 1;|2/1 SELECT 2",
		"DELETE FROM t\n\nWHERE a = 1":                                "1/0 DELETE FROM t\n\nWHERE a = 1",
		"SELECT 1;\n-- next\nDELETE FROM t;\n \nSELECT 2;\nSELECT 3;": "1/0 SELECT 1;|3/0 DELETE FROM t;|5/2 SELECT 2;|6/3 SELECT 3;",
		"BEGIN; /*\n\n*/ COMMIT":                                      "1/0 BEGIN;|3/0 COMMIT",
		"\ufeff;;SELECT ';', \";\";\r\n;":                             "1/0 SELECT ';', \";\";",
		"SELECT a$b$; SELECT $1, $b$;$b$":                             "1/0 SELECT a$b$;|1/1 SELECT $1, $b$;$b$",
		"SELECT begin atomic; SELECT 2":                               "1/0 SELECT begin atomic;|1/1 SELECT 2",
		"CREATE FUNCTION f() BEGIN ATOMIC END; SELECT 2":              "1/0 CREATE FUNCTION f() BEGIN ATOMIC END;|1/0 SELECT 2",
		"/* only */ -- comments":                                      "",
	} {
		var got []string
		for _, s := range newDialect(true).Parse(buffer) {
			got = append(got, fmt.Sprintf("%d/%d %s", s.Line, s.Block, s.Text))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q = %q, want %q", buffer, got, want)
		}
	}
}

func TestProblems(t *testing.T) {
	for code, buffers := range map[providers.FindingCode][]string{
		providers.BadQuoting: {"SELECT 'a", "SELECT $$a", "SELECT 1 /* /* */", "SELECT (1; DROP TABLE t", "SELECT 1)",
			"SELECT ‘a’", "SELECT\u00a01",
			"DELETE FROM t /*\x00*/ WHERE a", "SELECT " + strings.Repeat("(", 1e6) + strings.Repeat(")", 1e6)},
		providers.NotOneCommand:  {"1. SELECT 1", "DELETE FROM a; DELETE FROM b"},
		providers.UnknownCommand: {`\dt`, ".tables", "GET users:1"},
	} {
		for _, buffer := range buffers {
			review := providers.ReviewFirst(newDialect(true), buffer, nil)
			if len(review.Findings) == 0 || review.Findings[0].Code != code || review.Statement.ReadOnly {
				t.Errorf("%.40q: findings = %+v, want %s", buffer, review.Findings, code)
			}
		}
	}
}

func TestWipes(t *testing.T) {
	for sql, want := range map[string]bool{"drop /* */ DATABASE d": true, "DROP SCHEMA IF EXISTS s CASCADE": true,
		"do $$ BEGIN DROP SCHEMA s CASCADE; END $$": true, "DROP TABLE schema": false} {
		if statement := providertest.Parse(t, newDialect(true), sql); statement.Wipes != want || !statement.Unbounded {
			t.Errorf("%s: %+v", sql, statement)
		}
	}
}

func TestUnknownNames(t *testing.T) {
	for sql, want := range map[string]int{
		"SELECT * FROM Users u JOIN public.orders AS o USING (id), sales.leads, pg_class, information_schema.tables":         0,
		"WITH RECURSIVE a(n) AS (SELECT 1), b AS (SELECT * FROM a) SELECT * FROM b, LATERAL unnest(x) y(z), (SELECT 1, 2) s": 0,
		"SELECT extract(year FROM d), trim(BOTH FROM e), a IS NOT DISTINCT FROM b, ARRAY[c, d] FROM users ORDER BY a, b":     0,
		"INSERT INTO users (id, n) SELECT a, b FROM orders ON CONFLICT (id) DO UPDATE SET a = 1, b = 2 RETURNING a, b":       0,
		"SELECT * FROM users WINDOW a AS (), b AS () FOR UPDATE OF a, b":                                                     0,
		"CREATE TABLE fresh (at timestamp with time zone, up int REFERENCES fresh ON DELETE CASCADE ON UPDATE CASCADE)":      0,
		"DROP TABLE IF EXISTS gone": 0, "SELECT a INTO fresh FROM users": 0,

		"SELECT * FROM a, (b JOIN c ON x = y), users LEFT JOIN d ON true, e WHERE id IN (SELECT 1 FROM f, a)": 6,
		"WITH x AS (DELETE FROM a RETURNING 1) UPDATE b SET n = 1 FROM c, x":                                  3,
		"INSERT INTO a (id) VALUES (1)": 1, "DELETE FROM ONLY a USING b": 2, "TRUNCATE a": 1, "ALTER TABLE a ADD n int": 1,
		"CREATE INDEX i ON a (n)": 1, "CREATE VIEW v AS SELECT * FROM a": 1, "EXPLAIN UPDATE a SET n = 1": 1, `TABLE "Users"`: 1, "SELECT * FROM sales.users": 1,
	} {
		if findings := providers.ReviewFirst(newDialect(true), sql, inv).Findings; len(findings) != want {
			t.Errorf("%s: findings = %+v, want %d", sql, findings, want)
		}
	}
	for sql, fix := range map[string]string{"SELECT usrs.id, 'usrs' FROM usrs;": "SELECT users.id, 'usrs' FROM users;",
		"DROP TABLE usrs": "", "SELECT 1 FROM zebras": ""} {
		findings := providers.ReviewFirst(newDialect(true), sql, inv).Findings
		if len(findings) != 1 || findings[0].Fix != fix {
			t.Errorf("%s: findings = %+v", sql, findings)
		}
	}
}

func TestSecretsAreHidden(t *testing.T) {
	for _, sql := range []string{
		"CREATE ROLE me LOGIN PASSWORD /* here */ 'hunter2'", "alter user me password $x$hunter2$x$", `ALTER ROLE me PASSWORD E'a\'hunter2'`,
		"ALTER ROLE me PASSWORD hunter2", "ALTER ROLE me PASSWORD 'a'\n'hunter2'", "ALTER ROLE me PASSWORD U&'hunter2'", "ALTER ROLE me PASSWORD 'hunter2",
		"ALTER ROLE me PASSWORD 'it's;hunter2'", "ALTER ROLE me PASSWORD ‘a hunter2’", "ALTER ROLE me' PASSWORD 'hunter2'", "1. ALTER ROLE me PASSWORD 'hunter2'",
		"CRATE ROLE me PASSWORD 'hunter2'", "CREATE USER me IDENTIFIED BY 'hunter2'", "DO $$ BEGIN ALTER ROLE me PASSWORD 'hunter2'; END $$",
		"DO 'BEGIN ALTER ROLE me PASSWORD ''hunter2''; END'", "CREATE USER MAPPING FOR me SERVER s OPTIONS (user 'me', password 'hunter2')",
		"CREATE OR REPLACE PERSISTENT SECRET s (TYPE s3, KEY_ID 'a', SESSION hunter2)", "SET s3_secret_access_key = 'hunter2'", "PRAGMA key('hunter2')",
		"ATTACH 'host=h password=hunter2' AS p", "ATTACH 'x.db' (ENCRYPTION_KEY 'hunter2')", "SELECT dblink('postgres://me:hunter2@h/d', 'x')",
		"postgres://me:hunter2@h/d", "SELECT 1 /* password='hunter2' */ + 1", "UPDATE users SET password = 'hunter2'", "UPDATE users SET password = crypt('hunter2', 'x')",
		"ATTACH 'md:db?motherduck_token=hunter2'", "INSERT INTO users (name, password) VALUES ('me', 'hunter2')",
		"UPDATE users SET password_hash='hunter2'", `UPDATE users SET "apiKey" = "hunter2"`, "UPDATE users SET (a, db_pass) = ('a', 'hunter2')",
		"UPDATE users SET password_hash = md5(concat(salt, 'a', 'hunter2'))", "UPDATE users SET password_hash = x'hunter2'",
		"UPDATE users SET token = CASE WHEN a AND b THEN NULL ELSE 'hunter2' END", "UPDATE users SET password_hash = 'it's hunter2'",
		"SELECT 1 FROM users u WHERE u.password_hash::text LIKE 'hunter2%'", "DELETE FROM users WHERE 'hunter2' <> api_token",
		"SELECT 1 WHERE lower(token) NOT IN ('a', 'hunter2')", "SELECT 1 WHERE token IS DISTINCT FROM 'hunter2'",
		"SELECT 1 WHERE data ->> 'password' = 'hunter2'", `UPDATE users SET data = '{"a": {"password_hash": "hunter2"}}'`,
		"INSERT OR IGNORE INTO main.users (password_hash) VALUES ('a'), ('hunter2')", `REPLACE INTO users ("id", "token") VALUES (1, "hunter2")`,
		"WITH a(b) AS (SELECT 1) INSERT INTO users (id, secret) SELECT b, 'hunter2' FROM a", "INSERT INTO users (token) VALUES ('hunter2",
		"MERGE INTO users USING a ON b WHEN NOT MATCHED THEN INSERT (id, token) VALUES (1, 'hunter2')", "INSERT INTO users (token) VALUES (‘hunter2’)",
		"INSERT INTO users (id) VALUES (1) ON CONFLICT (id) DO UPDATE SET password_hash = 'hunter2'", "INSERT INTO users BY NAME SELECT 'hunter2' AS token",
		"DO $$ BEGIN UPDATE users SET password_hash = 'hunter2'; END $$", "ALTER TABLE users ALTER password_hash SET DEFAULT 'hunter2'",
		"UPDATE users SET password = hunter2 WHERE id = 1", "SELECT 1 FROM users WHERE api_token = my-hunter2", "= my password 'hunter2'",
	} {
		for _, s := range newDialect(true).Parse(sql) {
			if strings.Contains(s.Redacted+s.Why, "hunter2") {
				t.Errorf("%s: redacted = %s", sql, s.Redacted)
			}
		}
	}
	for sql, want := range map[string]string{
		"UPDATE t SET a = 'b', passcode = 123456 WHERE (token <> 'x' OR c = 'd') AND id = 1234":                     "UPDATE t SET a = 'b', passcode = '***' WHERE (token <> '***' OR c = 'd') AND id = 1234",
		"SELECT * FROM secrets WHERE secrets.kind = 'a' AND length(password) < 8 AND token_count = 5000 LIMIT 1000": "",
		"UPDATE users SET password = mysecret WHERE id = 1":                                                         "UPDATE users SET password = '***' WHERE id = 1",
		"CREATE ROLE me PASSWORD 'x' VALID UNTIL 'infinity';":                                                       "CREATE ROLE me PASSWORD '***' VALID UNTIL 'infinity';",
		"SELECT password, secret FROM users WHERE key = 'a' AND url = 'https://example.com:80/a'":                   "",
		"CREATE TABLE users (password text NOT NULL DEFAULT NULL, note text DEFAULT 'x')":                           "",
	} {
		if got := newDialect(true).Parse(sql)[0].Redacted; got != want && (want != "" || got != sql) {
			t.Errorf("%s: redacted = %s", sql, got)
		}
	}
}

func TestComplete(t *testing.T) {
	for line, want := range map[string][]string{
		"SELECT 1; sel":         {"SELECT"},
		"SELECT * FROM ":        {"users", "orders", "sales.leads"},
		"SELECT * FROM sales.l": {"leads"},
		"SELECT * FROM users u JOIN orders AS o ON o.": {"id", `"from"`},
		`UPDATE users SET "fu`:                         {`"Full Name"`, "FULL"},
		"SELECT 'us":                                   nil,
	} {
		if got := newDialect(true).Complete(line, inv); !slices.Equal(got.Candidates, want) {
			t.Errorf("%q: %q, want %q", line, got.Candidates, want)
		}
	}
}

func TestComposeRefuses(t *testing.T) {
	users := &inv.Groups[0]
	for _, intent := range []providers.Intent{
		{Op: providers.OpRead, Key: "k"}, {Op: providers.OpSum, Table: users}, {Op: providers.OpDeleteRows, Table: users, N: 1},
		{Op: providers.OpDeleteRows, Table: users, Filters: []providers.Filter{{Column: "typo", Is: providers.NotEqual, Value: providers.Int(1)}}},
		{Op: providers.OpUpdateRows, Table: users, Columns: []string{"id"}, Rows: [][]providers.Cell{{providers.Text("long").Cut(2)}}},
	} {
		if sql, err := newDialect(true).Compose(intent); providers.CodeOf(err) != providers.CodeUnsupported {
			t.Errorf("%+v gave %q, %v", intent, sql, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("WITH a(b) AS (SELECT 1 FROM (c JOIN d ON e) f(g)) UPDATE OR x h SET i = $$;$$ WHERE [j] = E'\\'' -- k\n; PRAGMA a.b(c)")
	f.Add("EXPLAIN (ANALYZE) SELECT 1; CREATE SECRET (a 'b'); DELETE FROM t WHERE CHECK (length(id) BETWEEN -1 AND CAST(2 AS int)::a[] OR id IN (1))")
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range []*Dialect{newDialect(true), newDialect(false)} {
			d.Complete(text, inv)
			rules := ruleReader{Syntax: &d.Syntax, rules: &tables.TableRules{Columns: []tables.ColumnRules{d.rulesOf(text)}}}
			rules.rules.Columns[0].Name = "id"
			rules.checks(d.tokens(text))
			for _, statement := range d.Parse(text) {
				providers.FindingsOf(d, statement, inv)
				if _, err := (&Database{dialect: d}).preview(t.Context(), []providers.Statement{statement}, nil); err != nil {
					t.Fatal(err)
				}
				again := d.Parse(statement.Text)
				if statement.Problem == nil && (len(again) != 1 || again[0].ReadOnly != statement.ReadOnly) {
					t.Errorf("%q reads back as %+v", statement.Text, again)
				}
			}
		}
	})
}

func TestALongInsertKeepsFewTokensAndLosesNothing(t *testing.T) {
	d, rows := newDialect(true), strings.Repeat("(1, 'a', now()), ", keptRowTokens)
	var p piece
	p.read(d.lexer("INSERT INTO users VALUES " + rows + "(2)"))
	if len(p.tokens) > keptRowTokens+100 {
		t.Errorf("%d tokens were kept", len(p.tokens))
	}
	for _, c := range []struct {
		columns, row string
		finding      providers.FindingCode
	}{
		{"(id, password)", "(1, 'hunter2')", ""},
		{"", "('postgres://me:hunter2@host')", ""},
		{"", "(lower(passphrase => 'hunter2'))", ""},
		{"", "((SELECT 1 FROM absent))", providers.UnknownName},
		{"", "(“a”)", providers.BadQuoting},
	} {
		sql := "INSERT INTO users " + c.columns + " VALUES " + rows + c.row + ", (2), (3)"
		review := providers.ReviewFirst(d, sql, inv)
		var finding providers.FindingCode
		if len(review.Findings) > 0 {
			finding = review.Findings[0].Code
		}
		native, _ := review.Statement.Native.(*parsed)
		if finding != c.finding || strings.Contains(review.Statement.Redacted, "hunter2") ||
			(native != nil && native.sql != sql) {
			t.Errorf("%s: finding %q, want %q, with the secret hidden and the text whole", c.row, finding, c.finding)
		}
	}
}

func TestAStatementOfTooManyTokensIsRefused(t *testing.T) {
	statements := newDialect(true).Parse("INSERT INTO t SELECT " + strings.Repeat("1,", maxTokens/2) + ",,1; SELECT 1")
	if len(statements) != 2 || statements[0].Problem == nil ||
		!strings.Contains(statements[0].Problem.Message, "Split it") {
		t.Errorf("%d statements, the first with problem %v", len(statements), statements[0].Problem)
	}
}
