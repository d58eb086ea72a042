// Package providertest holds the conformance suite that every engine passes.
package providertest

import (
	"context"
	"slices"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/tables"
)

// Subject is a real database for the suite to work on.
type Subject struct {
	Engine *providers.Engine
	// Config returns a new database that holds nothing, or for an engine with
	// tables, an empty table "notes" with the text columns "id" and "body".
	Config func(t *testing.T) providers.Config
}

// awkward is text that breaks a statement unless it is quoted properly.
const awkward = `it's "x"; DROP \ # {"a":1} é`

// Run runs the suite.
func Run(t *testing.T, subject Subject) {
	t.Helper()
	for name, check := range map[string]func(*testing.T, fixture){
		"declares itself":             declaresItself,
		"text stays text":             textStaysText,
		"inventory lists the group":   inventoryListsGroup,
		"a removal is known to lose":  removalLoses,
		"bad input does not parse":    badInputDoesNotParse,
		"pasting changes nothing":     pastingChangesNothing,
		"typing is survived":          typingIsSurvived,
		"unknown names are found":     unknownNamesAreFound,
		"a stopped context stops":     stoppedContextStops,
		"an unasked write is checked": unaskedWriteIsChecked,
		"undo restores or refuses":    undoRestoresOrRefuses,
		"bulk work is exact":          bulkWorkIsExact,
	} {
		t.Run(name, func(t *testing.T) {
			provider, err := subject.Engine.Open(t.Context(), subject.Config(t))
			Must(t, err)
			t.Cleanup(func() { Must(t, provider.Close()) })
			f := fixture{Provider: provider, engine: subject.Engine, t: t}
			f.store("1", "one")
			f.store("2", awkward)
			check(t, f)
		})
	}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Parse returns the one statement of text, and ends the test if it does not parse.
func Parse(t testing.TB, dialect providers.Dialect, text string) providers.Statement {
	t.Helper()
	statement := providers.ReviewFirst(dialect, text, nil).Statement
	if statement.Problem != nil {
		t.Fatalf("%s: %s", text, statement.Problem.Message)
	}
	return statement
}

// Rows runs a statement as confirmed and returns the text of all its rows.
func Rows(t testing.TB, provider providers.Provider, text string) [][]string {
	t.Helper()
	result, err := provider.Run(t.Context(), Parse(t, provider.Dialect(), text), providers.RunOptions{Confirmed: true})
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	var rows [][]string
	Must(t, result.EachPage(t.Context(), func(page *providers.Result) error {
		for _, cells := range page.Rows {
			if len(cells) != len(page.Columns) {
				t.Errorf("%s: a row has %d cells for %d columns", text, len(cells), len(page.Columns))
			}
			row := make([]string, len(cells))
			for i, cell := range cells {
				row[i] = cell.Text
			}
			rows = append(rows, row)
		}
		return nil
	}))
	return rows
}

// fixture speaks of notes by id, whether they are keys or rows.
type fixture struct {
	providers.Provider
	engine *providers.Engine
	t      *testing.T
}

func (f fixture) keyed() bool { return f.engine.Capabilities.TablesAreDerivedGroupings }

// compose writes keyOp on the note's key or rowOp on its row.
func (f fixture) compose(keyOp, rowOp providers.Op, group, id, body string) string {
	intent := providers.Intent{Op: keyOp, Key: group + ":" + id, Values: []string{body}}
	if keyOp == providers.OpRead {
		intent.Type = inventory.TypeString
	}
	if !f.keyed() {
		intent = providers.Intent{Op: rowOp, Table: &inventory.Group{Name: group, Table: group}}
		if rowOp == providers.OpInsertRows {
			intent.Columns, intent.Rows = []string{"id", "body"}, [][]providers.Cell{{providers.Text(id), providers.Text(body)}}
		} else {
			intent.Filters = []providers.Filter{{Column: "id", Is: providers.Equal, Value: providers.Text(id)}}
		}
	}
	text, err := f.Dialect().Compose(intent)
	Must(f.t, err)
	return text
}

func (f fixture) storing(id, body string) string {
	return f.compose(providers.OpSet, providers.OpInsertRows, "notes", id, body)
}

func (f fixture) reading(id string) string {
	return f.compose(providers.OpRead, providers.OpSelect, "notes", id, "")
}

func (f fixture) store(id, body string) { Rows(f.t, f, f.storing(id, body)) }

func (f fixture) expect(id, body string) {
	f.t.Helper()
	if rows := Rows(f.t, f, f.reading(id)); len(rows) != 1 || !slices.Contains(rows[0], body) {
		f.t.Errorf("note %s is %q, want %q", id, rows, body)
	}
}

func (f fixture) inventory() *inventory.Inventory {
	inv, err := f.Inventory(f.t.Context())
	Must(f.t, err)
	return inv
}

func declaresItself(t *testing.T, f fixture) {
	labels := f.engine.Labels
	if slices.Contains([]string{f.engine.ID, f.engine.Title, labels.Entity, labels.Entities, labels.Item, labels.Items,
		labels.Browse, labels.StatementLanguage, f.Status().Address}, "") {
		t.Errorf("a label is empty: %+v, %+v", f.engine, f.Status())
	}
	Parse(t, f.Dialect(), labels.Example)
	_, browses := f.Provider.(providers.KeyStore)
	_, profiles := f.Provider.(tables.Profiler)
	if browses != f.keyed() || profiles == f.keyed() {
		t.Errorf("derived groupings %v, but KeyStore %v and Profiler %v", f.keyed(), browses, profiles)
	}
}

func textStaysText(t *testing.T, f fixture) {
	f.expect("2", awkward)
	f.store(awkward, "two\nlines")
	f.expect(awkward, "two\nlines")
	if read := Parse(t, f.Dialect(), f.reading(awkward)); !read.ReadOnly || read.Risk != providers.Safe {
		t.Errorf("%s is not known as a read", read.Text)
	}
}

func inventoryListsGroup(t *testing.T, f fixture) {
	inv := f.inventory()
	if !inv.Complete || len(inv.Groups) != 1 {
		t.Fatalf("inventory = %+v", inv)
	}
	group := inv.Groups[0]
	if !strings.HasPrefix(group.Name, "notes") || len(group.Columns) < 2 || (f.keyed() && group.Count != 2) {
		t.Errorf("group = %+v", group)
	}
}

func removalLoses(t *testing.T, f fixture) {
	text := f.compose(providers.OpDelete, providers.OpDeleteRows, "notes", "1", "")
	removal := Parse(t, f.Dialect(), text)
	impact, err := f.Preview(t.Context(), []providers.Statement{removal})
	Must(t, err)
	if removal.ReadOnly || removal.Risk == providers.Safe || removal.Why == "" || !impact.Loses {
		t.Errorf("statement %+v, impact %+v", removal, impact)
	}
	f.expect("1", "one")
	Rows(t, f, text)
	if rows := Rows(t, f, f.reading("1")); len(rows) > 0 && slices.Contains(rows[0], "one") {
		t.Error("the note is still there")
	}
	f.expect("2", awkward)
}

func badInputDoesNotParse(t *testing.T, f fixture) {
	for _, buffer := range []string{"", " \n\t\n", f.reading("1") + ` "open`} {
		review := providers.ReviewFirst(f.Dialect(), buffer, nil)
		if review.Statement.Problem == nil || len(review.Findings) == 0 {
			t.Errorf("%q parsed: %+v", buffer, review)
		}
	}
}

func pastingChangesNothing(t *testing.T, f fixture) {
	clean := f.reading("1")
	pasted := Parse(t, f.Dialect(), "\ufeff\r\n"+strings.ReplaceAll(clean, "\n", "\r\n")+"\r\n\r\n")
	if pasted.Text != Parse(t, f.Dialect(), clean).Text {
		t.Errorf("pasted text is %q, want %q", pasted.Text, clean)
	}
}

func unknownNamesAreFound(t *testing.T, f fixture) {
	inv := f.inventory()
	if findings := providers.ReviewFirst(f.Dialect(), f.reading("1"), inv).Findings; len(findings) > 0 {
		t.Errorf("a right statement has findings: %+v", findings)
	}
	wrong := f.compose(providers.OpRead, providers.OpSelect, "invoices", "1", "")
	findings := providers.ReviewFirst(f.Dialect(), wrong, inv).Findings
	if len(findings) != 1 || findings[0].Code != providers.UnknownName {
		t.Errorf("%s: findings = %+v", wrong, findings)
	}
}

func stoppedContextStops(t *testing.T, f fixture) {
	ctx, stop := context.WithCancel(t.Context())
	stop()
	_, err := f.Run(ctx, Parse(t, f.Dialect(), f.storing("3", "three")), providers.RunOptions{Confirmed: true})
	if providers.CodeOf(err) != providers.CodeStopped {
		t.Errorf("error = %v, want it stopped", err)
	}
	if rows := Rows(t, f, f.reading("3")); len(rows) > 0 && slices.Contains(rows[0], "three") {
		t.Error("the stopped write ran")
	}
}
