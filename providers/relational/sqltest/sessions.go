package sqltest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/relational"
	"keyplan/providers/tables"
)

func pagesAddUp(t *testing.T, s Subject) {
	const rows = 5000
	provider := s.Open(t, s.Numbers(rows), "CREATE TABLE other (n INTEGER)")
	for _, db := range []DB{provider, provider.Console()} {
		db.Exec("INSERT INTO other VALUES (0)")
		seen := 0
		providertest.Must(t, db.Exec("SELECT i FROM numbers").EachPage(t.Context(), func(page *providers.Result) error {
			for _, row := range page.Rows {
				seen++
				if row[0].Text != strconv.Itoa(seen) {
					return fmt.Errorf("row %d is %s", seen, row[0].Text)
				}
			}
			if seen == 2*providers.PageRows {
				db.Exec("INSERT INTO other VALUES (1)")
			}
			db.Expect("SELECT min(n) FROM other", "0")
			return nil
		}))
		if seen != rows {
			t.Errorf("%d rows, want %d", seen, rows)
		}
	}
}

func changedPagesAreRefused(t *testing.T, s Subject) {
	db := s.Open(t, s.Numbers(3000))
	first := db.Exec("SELECT i FROM numbers")
	db.Exec("DELETE FROM numbers WHERE i = 5")
	if _, err := first.Next(t.Context()); providers.CodeOf(err) != providers.CodeStale {
		t.Errorf("error = %v, want STALE", err)
	}
}

func returningIsCommitted(t *testing.T, s Subject) {
	db := s.Open(t, s.Numbers(2500))
	result := db.Exec("UPDATE numbers SET i = -i RETURNING i")
	db.Expect("SELECT count(*) FROM numbers WHERE i < 0", "2500")
	seen := 0
	providertest.Must(t, result.EachPage(t.Context(),
		func(page *providers.Result) error { seen += len(page.Rows); return nil }))
	if len(result.Rows) != providers.PageRows || result.Total != 2500 || seen != 2500 {
		t.Errorf("%d rows of %d, and %d in all pages", len(result.Rows), result.Total, seen)
	}
}

func briefly(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	t.Cleanup(cancel)
	return ctx
}

func queryIsInterrupted(t *testing.T, s Subject) {
	db := s.Open(t, s.Numbers(1)).Console()
	for _, sql := range []string{Endless, "INSERT INTO numbers SELECT * FROM (" + Endless + ") AS e", Endless} {
		_, err := db.Try(briefly(t), sql)
		if providers.CodeOf(err) != providers.CodeStopped || !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: error = %v, want it stopped", sql, err)
		}
		db.Expect("SELECT count(*) FROM numbers", "1")
	}
}

func consoleKeepsTransaction(t *testing.T, s Subject) {
	db := s.Open(t, s.Numbers(3000))
	db.Fails("BEGIN", providers.CodeUnsupported, "console")
	console := db.Console()
	console.Exec("BEGIN", "DELETE FROM numbers WHERE i = 1", "SELECT * FROM numbers")
	console.Expect("SELECT count(*) FROM numbers", "2999")
	db.Expect("SELECT count(*) FROM numbers", "3000")
	notices := console.Status().Notices
	if len(notices) != 1 || !strings.Contains(notices[0], "COMMIT") || len(db.Status().Notices) != 0 ||
		!console.Status().InTransaction {
		t.Errorf("notices = %q", notices)
	}
	console.Exec("DELETE FROM numbers WHERE i = 2", "COMMIT", "CREATE TEMP TABLE mine AS SELECT 7 AS n")
	db.Expect("SELECT count(*) FROM numbers", "2998")
	console.Expect("SELECT n FROM mine", "7")
	inventory, err := db.Inventory(t.Context())
	providertest.Must(t, err)
	findings := providers.ReviewFirst(db.Dialect(), "SELECT n FROM mine", inventory).Findings
	if len(findings)+len(console.Status().Notices) > 0 || console.Status().InTransaction {
		t.Errorf("findings %+v, notices %q", findings, console.Status().Notices)
	}
}

func closingStops(t *testing.T, s Subject) {
	config := s.Config(t, s.Numbers(3000))
	db := s.OpenConfig(t, config)
	console := db.Console()
	console.Exec("BEGIN", "DELETE FROM numbers")
	unfinished, endless := db.Exec("SELECT * FROM numbers"), make(chan error)
	go func() { _, err := db.Try(t.Context(), Endless); endless <- err }()
	<-briefly(t).Done()
	providertest.Must(t, db.Close())
	if _, err := unfinished.Next(t.Context()); err == nil || <-endless == nil {
		t.Error("a statement went on after Close")
	}
	providertest.Must(t, console.Close())
	s.OpenConfig(t, config).Expect("SELECT count(*) FROM numbers", "3000")
}

func readOnlyCannotWrite(t *testing.T, s Subject) {
	config := s.Config(t, s.Numbers(3))
	s.OpenConfig(t, config).Exec("UPDATE numbers SET i = i + 1")
	config.ReadOnly = true
	db := s.OpenConfig(t, config)
	db.Fails("DELETE FROM numbers", providers.CodePermission, "")
	db.Console().Fails("DROP TABLE numbers", providers.CodePermission, "")
	db.Expect("SELECT count(*) FROM numbers", "3")
}

func sessionKeepsToReads(t *testing.T, s Subject) {
	db := s.Open(t, s.Numbers(3000))
	session, err := db.Provider.(tables.ReadOnlyOpener).OpenReadOnly(t.Context())
	providertest.Must(t, err)
	defer session.Close()
	for _, sql := range []string{"DELETE FROM numbers", "SELECT 1; DELETE FROM numbers", "SELECT 1; SELECT 2", "COMMIT",
		"", "SELECT '", Endless} {
		if _, err := session.Query(briefly(t), sql, tables.QueryLimits{}); err == nil {
			t.Errorf("%q ran", sql)
		}
	}
	db.Exec("INSERT INTO numbers VALUES (3001)")
	for limits, rows := range map[tables.QueryLimits]int{{Rows: 200, Bytes: 1 << 20}: 200, {Rows: 200, Bytes: 11}: 10,
		{Rows: 3001}: 3001} {
		result, err := session.Query(t.Context(), "SELECT i FROM numbers;", limits)
		providertest.Must(t, err)
		if len(result.Rows) != rows || result.Next != nil || (len(result.Notes) == 0) != (rows == 3001) {
			t.Errorf("%+v: %d rows, notes %q", limits, len(result.Rows), result.Notes)
		}
	}
}

// ExpectRefused sends statements straight to an agent's connection, past Keyplan's own
// checks, and expects the database to refuse each. In them, $FILE is a path in dir.
func ExpectRefused(t *testing.T, backend relational.Backend, dir string, statements ...string) {
	t.Helper()
	conn, err := backend.Connect(t.Context(), relational.ForAgent)
	providertest.Must(t, err)
	defer conn.Close()
	path := filepath.Join(dir, "escaped")
	for _, sql := range statements {
		rows, err := conn.Query(t.Context(),
			relational.Request{SQL: strings.ReplaceAll(sql, "$FILE", relational.QuoteText(path))})
		if err == nil {
			err = rows.Next(make([]providers.Cell, len(rows.Columns())))
			rows.Close()
		}
		if _, refused := errors.AsType[*relational.Failure](err); !refused {
			t.Errorf("%s: error = %v, want the database's refusal", sql, err)
		}
		if _, err := os.Stat(path); err == nil {
			t.Fatalf("%s made a file", sql)
		}
	}
}

// ExpectBoundedMemory checks that an embedded database stops a read-only session's runaway
// query at the limit of memory, and that the session lives on.
func ExpectBoundedMemory(t *testing.T, s Subject) {
	session, err := s.Open(t, s.Numbers(1000)).Provider.(tables.ReadOnlyOpener).OpenReadOnly(t.Context())
	providertest.Must(t, err)
	defer session.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	_, err = session.Query(ctx, `WITH RECURSIVE walk(n, path) AS (
		SELECT i, '' FROM numbers UNION ALL SELECT n + 1, path || '`+strings.Repeat("/step", 200)+`' FROM walk
	) SELECT path FROM walk ORDER BY n DESC`, tables.QueryLimits{})
	if !errors.Is(err, tables.ErrQueryMemory) {
		t.Errorf("error = %v", err)
	}
	_, err = session.Query(ctx, "SELECT count(DISTINCT i) FROM numbers", tables.QueryLimits{})
	providertest.Must(t, err)
}
