// Package sqltest holds what every SQL engine must do beyond [providertest.Run].
package sqltest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/providertest"
	"keyplan/providers/relational"
	"keyplan/providers/tables"
)

// Subject is a real engine for the suite to work on.
type Subject struct {
	Engine *providers.Engine
	// Config returns a new database in which setup has run. The read-only session
	// must be able to read its tables.
	Config func(t testing.TB, setup ...string) providers.Config
	// Series is a format for a query that gives the column i, from 1 to a number.
	Series string
	// TestData is the explorer's function, which a provider's package may not import.
	TestData func(ctx context.Context, provider providers.Provider, table *inventory.Group, rows int) (string, error)
}

// Endless is a read that never finishes and gives no row.
const Endless = "WITH RECURSIVE forever(n) AS (SELECT 1 UNION ALL SELECT n FROM forever) SELECT count(*) FROM forever"

// Run runs the conformance suite and this one.
func Run(t *testing.T, subject Subject) {
	t.Run("conformance", func(t *testing.T) {
		providertest.Run(t, providertest.Subject{Engine: subject.Engine, Config: func(t *testing.T) providers.Config {
			return subject.Config(t, "CREATE TABLE notes (id TEXT, body TEXT)")
		}})
	})
	for name, check := range map[string]func(*testing.T, Subject){
		"inventory has keys and indexes":        inventoryHasKeys,
		"composed statements do as told":        composedStatementsWork,
		"composed statements follow references": composedStatementsFollowReferences,
		"the inventory has referenced columns":  inventoryHasReferencedColumns,
		"errors have a position":                errorsHavePosition,
		"preview counts rows":                   previewCounts,
		"pages add up around a write":           pagesAddUp,
		"changed pages are refused":             changedPagesAreRefused,
		"unread RETURNING is committed":         returningIsCommitted,
		"a query is interrupted":                queryIsInterrupted,
		"the console keeps a transaction":       consoleKeepsTransaction,
		"closing stops and rolls back":          closingStops,
		"a read-only connection cannot write":   readOnlyCannotWrite,
		"the read-only session keeps to reads":  sessionKeepsToReads,
		"profile is exact":                      profileIsExact,
		"a row with a secret is hidden":         secretRowIsHidden,
		"test data fits":                        testDataFits,
	} {
		t.Run(name, func(t *testing.T) { check(t, subject) })
	}
}

// FuzzDialect is [providertest.FuzzDialect] for a SQL engine's syntax.
func FuzzDialect(f *testing.F, syntax relational.Syntax) {
	if syntax.Pure == nil {
		syntax.Pure, syntax.RiskyFields = relational.WordsOf("count lower"), relational.WordsOf("body")
	}
	notes := inventory.Group{Name: "notes", Table: "notes", Columns: []inventory.Column{{Name: "id"}, {Name: "body"}}}
	inv := &inventory.Inventory{Complete: true, Groups: []inventory.Group{notes}}
	providertest.FuzzDialect(f, &relational.Dialect{Syntax: syntax}, inv)
}

// DB is an open database whose methods end the test on an error.
type DB struct {
	providers.Provider
	t       testing.TB
	subject Subject
}

// Open opens a new database until the end of the test.
func (s Subject) Open(t testing.TB, setup ...string) DB {
	t.Helper()
	return s.OpenConfig(t, s.Config(t, setup...))
}

// OpenConfig opens a database until the end of the test.
func (s Subject) OpenConfig(t testing.TB, config providers.Config) DB {
	t.Helper()
	provider, err := s.Engine.Open(t.Context(), config)
	providertest.Must(t, err)
	t.Cleanup(func() { providertest.Must(t, provider.Close()) })
	return DB{Provider: provider, t: t, subject: s}
}

// Numbers is the setup of a table "numbers" whose column i runs from 1 to rows.
func (s Subject) Numbers(rows int) string {
	return "CREATE TABLE numbers AS " + fmt.Sprintf(s.Series, rows)
}

// console is a database whose statements run in a console.
type console struct {
	providers.Runner
	db DB
}

func (c console) Dialect() providers.Dialect { return c.db.Dialect() }

func (c console) Inventory(ctx context.Context) (*inventory.Inventory, error) {
	return c.db.Inventory(ctx)
}

// Console returns the database as a new console sees it.
func (db DB) Console() DB {
	return DB{Provider: console{db.Provider.(providers.ConsoleOpener).Console(), db}, t: db.t, subject: db.subject}
}

// Try runs a statement and returns its first page.
func (db DB) Try(ctx context.Context, sql string) (*providers.Result, error) {
	db.t.Helper()
	return db.Run(ctx, providertest.Parse(db.t, db.Dialect(), sql), providers.RunOptions{Confirmed: true})
}

// Exec runs statements, and returns the first page of the last.
func (db DB) Exec(statements ...string) (result *providers.Result) {
	db.t.Helper()
	for _, sql := range statements {
		var err error
		if result, err = db.Try(db.t.Context(), sql); err != nil {
			db.t.Fatalf("%s: %v", texts.Shorten(sql, 500), err)
		}
	}
	return result
}

// Expect checks a statement's rows, written with "|" between cells and "; " between rows.
func (db DB) Expect(sql, want string) {
	db.t.Helper()
	var rows []string
	for _, row := range providertest.Rows(db.t, db, sql) {
		rows = append(rows, strings.Join(row, "|"))
	}
	if got := strings.Join(rows, "; "); got != want {
		db.t.Errorf("%s\n got %q\nwant %q", sql, got, want)
	}
}

// ExpectCells checks the one row of a statement.
func (db DB) ExpectCells(sql string, want ...providers.Cell) {
	db.t.Helper()
	if diff := cmp.Diff([][]providers.Cell{want}, db.Exec(sql).Rows); diff != "" {
		db.t.Errorf("%s (-want +got):\n%s", sql, diff)
	}
}

// Fails checks that a statement fails with a code and a part of a message, and returns the message.
func (db DB) Fails(sql string, code providers.Code, part string) string {
	db.t.Helper()
	_, err := db.Try(db.t.Context(), sql)
	if providers.CodeOf(err) != code || !strings.Contains(err.Error(), part) {
		db.t.Errorf("%s: error = %v (%s), want %s with %q", sql, err, providers.CodeOf(err), code, part)
	}
	return fmt.Sprint(err)
}

// Table returns a table of a fresh inventory.
func (db DB) Table(name string) *inventory.Group {
	db.t.Helper()
	inv, err := db.Inventory(db.t.Context())
	providertest.Must(db.t, err)
	i := slices.IndexFunc(inv.Groups, func(g inventory.Group) bool { return g.Name == name })
	if i < 0 {
		db.t.Fatalf("no table %s in %+v", name, inv.Groups)
	}
	return &inv.Groups[i]
}

// Profile profiles a table.
func (db DB) Profile(table string) *tables.Profile {
	db.t.Helper()
	profile, err := db.Provider.(tables.Profiler).Profile(db.t.Context(), db.Table(table), nil)
	providertest.Must(db.t, err)
	return profile
}

// AddTestData makes test data for a table and runs it.
func (db DB) AddTestData(table string, rows int) {
	db.t.Helper()
	sql, err := db.subject.TestData(db.t.Context(), db.Provider, db.Table(table), rows)
	providertest.Must(db.t, err)
	if notes := db.Exec(sql).Notes; !slices.Contains(notes, fmt.Sprintf("%d rows changed.", rows)) {
		db.t.Errorf("%s: notes = %q", table, notes)
	}
}

// ExpectReads checks which statements are proven reads.
func (db DB) ExpectReads(reads, others []string) {
	db.t.Helper()
	for _, sql := range slices.Concat(reads, others) {
		statement, want := providertest.Parse(db.t, db.Dialect(), sql), slices.Contains(reads, sql)
		if statement.ReadOnly != want || (statement.Risk == providers.Safe) != want || (statement.Why == "") != want {
			db.t.Errorf("%s: read = %v, want %v (%s)", sql, statement.ReadOnly, want, statement.Why)
		} else if want {
			db.Exec(sql).Close()
		}
	}
}

// Number returns the cell of a number as spelled.
func Number(text string) providers.Cell {
	return providers.Cell{Kind: providers.KindNumber, Text: text}
}
