package providertest

import (
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// maxTyped is how far into a text every prefix is tried. Beyond it, only the whole text is.
const maxTyped = 300

// samples are texts in every engine's language and in none, since people type them anywhere.
var samples = []string{
	"SELECT * FROM notes n JOIN a.b ON n.id = $1 WHERE body LIKE 'it''s' -- c\n; DELETE FROM \"notes\" /* d */",
	"WITH a(b) AS (VALUES (1)) UPDATE notes SET password = E'\\'' || $x$;$x$ RETURNING [id], `body`",
	"INSERT INTO notes (id, secret) VALUES (1, x'00'); EXPLAIN (ANALYZE) DROP TABLE notes; PRAGMA a.b(c)",
	"SCAN 0 MATCH notes:* COUNT 50\nconfig set \"a\\x00\" 'b'\n\nSELECT * \nEVAL \"return 1\" 2 k",
	"XADD s MAXLEN ~ 9 * a b\r\nZUNIONSTORE d -1 a\r\nCLIENT nothing x\r\n127.0.0.1:6379> AUTH me x",
	`{"command": "GET", "args": ["notes:1", 2, null, {}]} {"command": 1}`,
	`{"aggregate": "notes", "pipeline": [{"$lookup": {"from": "b"}}], "pwd": ["\u0078"]} # c`,
	`{"update": "notes", "updates": [{"q": {"$date": 1}, "u": []}]} {"explain": {}} db.notes.find({})`,
	"put notes:1 '{\"a\": 1}'\nprefix notes:\nrange a b\nget notes:*\ndelete \"\"",
	"\ufeff1. “é” \u00a0İ\xff\x00 \t\\ redis://me:x@host:1/0?a=b ```sql\n) ] } ( [ {",
}

// FuzzDialect fuzzes a dialect with [SurvivesTyping], starting from the seeds and from
// samples of every engine's language. Give -fuzzminimizetime 0, or a short run goes to shrinking one input.
func FuzzDialect(f *testing.F, dialect providers.Dialect, inv *inventory.Inventory, seeds ...string) {
	for _, seed := range slices.Concat(samples, seeds) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { SurvivesTyping(t, dialect, inv, text) })
}

// SurvivesTyping gives every prefix of text to Parse, Check and Complete: with no inventory,
// an empty one and inv. It ends the test if one panics or breaks its contract.
func SurvivesTyping(t testing.TB, dialect providers.Dialect, inv *inventory.Inventory, text string) {
	t.Helper()
	inventories := []*inventory.Inventory{nil, {}, inv}
	for end := range min(len(text), maxTyped) {
		checkTyped(t, dialect, inventories, text[:end])
	}
	checkTyped(t, dialect, inventories, text)
}

func checkTyped(t testing.TB, dialect providers.Dialect, inventories []*inventory.Inventory, text string) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Fatalf("%q: panic: %v\n%s", text, cause, debug.Stack())
		}
	}()
	for _, statement := range dialect.Parse(text) {
		if statement.Problem == nil && statement.Native.Verb() == "" && statement.ReadOnly {
			t.Fatalf("%q: a statement with no verb is a read", text)
		}
		if statement.Problem != nil && (statement.ReadOnly || statement.Problem.Message == "") {
			t.Fatalf("%q: a statement that did not parse is a read, or does not say why: %+v", text, statement)
		}
		for _, inv := range inventories {
			providers.FindingsOf(dialect, statement, inv)
		}
	}
	completer, ok := dialect.(providers.Completer)
	if !ok {
		return
	}
	for _, inv := range inventories {
		got := completer.Complete(text, inv)
		if got.From < 0 || got.From > len(text) || len(got.Candidates) > providers.MaxCandidates {
			t.Fatalf("%q: the completion is out of bounds: %+v", text, got)
		}
	}
}

// typingIsSurvived tries the samples, the engine's own statements, and shuffles of their words.
func typingIsSurvived(t *testing.T, f fixture) {
	inv := f.inventory()
	texts := append([]string{f.engine.Labels.Example, f.reading(awkward), f.storing("1", awkward)}, samples...)
	words := strings.Fields(strings.Join(texts, " "))
	random := rand.New(rand.NewPCG(1, 2))
	for _, start := range texts {
		for range 20 {
			line := strings.Fields(start)
			line = line[:random.IntN(min(len(line), 4)+1)]
			for range 4 {
				line = append(line, words[random.IntN(len(words))])
			}
			texts = append(texts, strings.Join(line, " "))
		}
	}
	for _, text := range texts {
		SurvivesTyping(t, f.Dialect(), inv, text)
	}
}
