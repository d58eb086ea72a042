//go:build realwindow

package ui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"keyplan/internal/apptest"
	"keyplan/internal/bench"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/providertest"
	"keyplan/providers/redis/redistest"
	"keyplan/providers/sqlite"
	"keyplan/ui/dialogs"
	"keyplan/ui/kit"
)

// stopwatch times what a user does, from the action until its outcome is painted.
type stopwatch struct {
	*driver
	b *testing.B
	// keys is the size of the database. Single values and results have a tenth as many rows.
	keys int
	dir  string
	// repaint is the baseline: painting the whole window with nothing else to do.
	repaint time.Duration

	longest time.Duration
	worst   string
}

func (s *stopwatch) step(name string, work func()) {
	s.awaitFrame()
	fyne.DoAndWait(func() { s.held = 0 })
	took := bench.Median(1, func() { work(); s.awaitFrame() })
	fyne.DoAndWait(func() {
		if s.held > s.longest {
			s.longest, s.worst = s.held, name
		}
		if front := s.env.Dialogs.Front(); front != nil && front.Problem() != "" {
			s.b.Errorf("%s: %s", name, front.Problem())
		}
		if shown := s.subject().Document; shown.Rereadable() && shown.Grid == nil {
			s.b.Errorf("%s: %s", name, s.screen())
		}
		bench.Ratio(fmt.Sprintf("Window, %s (held %s)", name, bench.Round(s.held)), took, "a repaint", s.repaint, "")
	})
}

func (s *stopwatch) act(name string, action func()) { s.step(name, func() { s.do(action) }) }

// dialog times a dialog's opening, and closes it.
func (s *stopwatch) dialog(name string, show func()) {
	s.act(name, show)
	s.do(func() { s.env.Dialogs.Front().Cancel() })
}

// withPath times the work of a dialog that asks for a path.
func (s *stopwatch) withPath(name string, show func(), file string) {
	s.do(show)
	s.do(func() { s.window.Canvas().Focused().(interface{ SetText(string) }).SetText(filepath.Join(s.dir, file)) })
	s.step(name, s.agree)
}

// BenchmarkWindow works every feature of a real window, on a server, a file and a table.
func BenchmarkWindow(b *testing.B) {
	s := &stopwatch{b: b, keys: bench.Scaled(1_000_000), dir: b.TempDir()}
	server := apptest.Redis(b)
	fill(server, s.keys, "redis.call('SET','group'..i%20 ..':'..i,'value '..i)")
	s.driver = drive(b)
	s.do(func() { s.Open("sample") })
	s.tap("users:")
	s.repaint = bench.Median(21, func() { s.do(s.explorer().Refresh); s.awaitFrame() })

	s.act("connecting", func() { s.Open(server.Address()) })
	s.act("scanning every key", s.current.sidebar.ScanAll)
	s.browse("Redis")
	bench.Figure(fmt.Sprintf("Window with %d Redis keys loaded", s.keys), fmt.Sprintf("%.0f MB", bench.ResidentMB(b, os.Getpid())), "under 300 MB at 1M")
	all := filepath.Join(s.dir, "all.jsonl")
	_, err := s.current.env.Conn.Export(b.Context(), all, providers.Selection{Prefix: "group"}, workbench.BulkRequest{})
	providertest.Must(b, err)
	s.values(server)
	s.manyTabs()
	s.console("SET", "GET")
	s.bulk("Redis")
	s.pages()
	s.do(func() { s.closeTab(s.current) })

	file := apptest.File(b, "keys.libredb", "")
	bench.Command(b, bench.Program(b), "import", file, all)
	s.file(file)
	s.table()
	s.windowActions()
	bench.Figure("Longest that an action holds the UI goroutine, painting apart", fmt.Sprintf("%s (%s)", bench.Round(s.longest), s.worst), "at most 50 ms")
}

// fill runs a line of Lua for each i below n.
func fill(server *redistest.Server, n int, lua string) {
	for from := 0; from < n; from += 100_000 {
		server.Do("EVAL", "for i=ARGV[1],ARGV[1]+99999 do "+lua+" end", "0", fmt.Sprint(from))
	}
}

func (s *stopwatch) browse(engine string) {
	s.step("opening a group of "+engine, func() { s.tap("group7:") })
	s.act("paging down the explorer of "+engine, func() { s.explorer().TypedKey(&fyne.KeyEvent{Name: fyne.KeyPageDown}) })
	s.step("filtering the keys of "+engine, func() { s.filter("99999") })
	s.filter("")
	s.step("drafting on "+engine, func() { s.draft("list group7") })
	s.dialog("generating code on "+engine, func() { dialogs.GenerateCode(s.current.env, s.current.env.Conn.Inventory().GroupOf("group7:7")) })
}

func (s *stopwatch) values(server *redistest.Server) {
	server.Run("SETRANGE string 104857599 x")
	server.Do("SET", "json", "["+strings.Repeat(`{"id":12345,"tags":["a","b"],"name":"Zoë"},`, 23_000)+"0]")
	fill(server, s.keys/10, "redis.call('HSET','hash','f'..i,i) redis.call('RPUSH','list','item '..i*7919%1000003) "+
		"redis.call('SADD','set','m'..i) redis.call('ZADD','zset',i,'m'..i) redis.call('XADD','stream','*','n',i)")
	for _, key := range []string{"users:1", "string", "json", "hash", "set", "zset", "stream", "list"} {
		s.act("opening the key "+key, func() { s.openKey(key) })
	}
	s.act("the next page of the list", func() { s.button("Next page").Tapped(nil) })
	s.rows("the list")
	s.do(func() { s.openKey("json") })
	s.act("editing 1 MB of JSON", s.chosen("Edit Value…"))
	s.act("a keystroke in it", func() { s.window.Canvas().Focused().TypedRune(' ') })
	s.step("saving it", func() { s.agree(); s.agree() })
}

// manyTabs keeps twenty tables and keys open, which all that follows has to bear.
func (s *stopwatch) manyTabs() {
	for i := range 10 {
		conn := s.current.env.Conn
		table := conn.GroupDocument(conn.Inventory().GroupOf(fmt.Sprintf("group%d:", i+10)))
		s.do(func() { s.current.Open(table); s.current.Keep() })
		s.do(func() { s.openKey(fmt.Sprintf("group%d:%d", i, i)); s.current.Keep() })
	}
	s.act("the previous of 20 tabs", s.chosen("Previous Tab"))
	s.act("two tabs side by side", s.chosen("Side by Side"))
	s.act("going back", s.chosen("Back"))
	s.do(s.chosen("Side by Side"))
	s.do(func() { s.openKey("hash") })
	s.click("All pages")
	s.do(s.chosen("Result"))
	s.act("selecting all of a large hash", func() { s.window.Canvas().Focused().(*kit.Rows).SelectAll() })
	s.do(func() { s.window.Canvas().Focused().TypedKey(&fyne.KeyEvent{Name: fyne.KeyEnd}) })
	s.act("a live reading at the end of it", s.chosen("Live"))
	s.do(s.chosen("Close Tab"))
}

func (s *stopwatch) rows(of string) {
	s.step("loading all pages of "+of, func() { s.click("All pages") })
	s.do(s.chosen("Result"))
	var rows *kit.Rows
	s.do(func() { rows = s.window.Canvas().Focused().(*kit.Rows) })
	s.act("going to the end of "+of, func() { rows.TypedKey(&fyne.KeyEvent{Name: fyne.KeyEnd}) })
	s.act("sorting "+of, func() { rows.OnTap(-1, rows.Width()-1) })
	s.step("filtering "+of, func() { s.write("Filter rows", "77") })
	s.withPath("saving "+of+" as CSV", s.chosen("Save Result…"), of+".csv")
}

func (s *stopwatch) console(put, get string) {
	s.do(func() { s.current.showPage(consolePage) })
	editor := s.current.console.Editor
	s.do(func() { editor.Set(get + " group7:") })
	s.step("a keystroke with completion after "+get, func() { fyne.DoAndWait(func() { s.timed(func() { editor.Box.TypedRune('1') }) }) })
	s.do(func() { editor.Set(put + " group7:7 changed") })
	s.act("the gate for "+put, s.chosen("Run"))
	s.step("a confirmed "+put, s.agree)
	s.do(s.current.edit.Undo)
	s.step("undoing "+put, s.agree)
	var script strings.Builder
	for i := range s.keys / 1000 {
		fmt.Fprintf(&script, "%s batch:%d value\n", put, i)
	}
	s.act("pasting and checking a script of "+put+", with the typing pause", func() { editor.Set(script.String()) })
	s.step(fmt.Sprintf("Run All with %d lines of %s", s.keys/1000, put), func() { s.do(s.chosen("Run All")); s.agree() })
	s.do(func() { editor.Set("") })
}

// bulk works on one group, a twentieth of the keys.
func (s *stopwatch) bulk(engine string) {
	s.withPath("exporting a group of "+engine, func() { s.current.edit.ExportPrefix("group3:") }, engine+".jsonl")
	s.step("deleting a group of "+engine, func() { s.do(func() { s.current.edit.DeletePrefix("group3:") }); s.agree() })
	s.withPath("importing a group to "+engine, s.current.edit.Import, engine+".jsonl")
}

func (s *stopwatch) pages() {
	for _, name := range []string{"Plan", "Console", "Monitor", "History"} {
		s.act("showing "+name, s.chosen(name))
	}
	s.step("searching the changes, with the typing pause", func() { s.write("Search the changes", "batch:99") })
}

func (s *stopwatch) file(path string) {
	s.act("opening the file", func() { s.Open(path) })
	s.browse("LibreDB")
	s.tap("group3:")
	s.rows("a group")
	s.console("put", "get")
	s.bulk("LibreDB")
	s.dialog("the history of a key", func() { s.current.edit.ShowVersions("group7:7") })
	s.act("listing deleted keys", s.chosen("Deleted Keys"))
	s.withPath("saving and opening a compacted copy", s.chosen("Save Compacted Copy…"), "compacted.libredb")
	s.do(func() { s.closeTab(s.current) })
}

func (s *stopwatch) table() {
	path := apptest.File(s.b, "orders.db", "")
	apptest.Elsewhere(s.b, sqlite.Engine, path, "CREATE TABLE orders (id INTEGER PRIMARY KEY, note TEXT, total REAL)",
		fmt.Sprintf("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n WHERE i < %d) INSERT INTO orders SELECT i, hex(randomblob(12)), i%%977/4.0 FROM n", s.keys/10))
	s.act("opening SQLite", func() { s.Open(path) })
	s.step("opening a table", func() { s.tap("orders") })
	s.rows("a table")
	s.dialog("profiling a table", func() { dialogs.Profile(s.current.env, &s.current.env.Conn.Inventory().Groups[0]) })
}

func (s *stopwatch) windowActions() {
	for i := range s.keys / 1000 {
		providertest.Must(s.b, os.WriteFile(filepath.Join(s.dir, fmt.Sprint("file", i)), nil, 0o600))
	}
	s.b.Chdir(s.dir)
	s.dialog(fmt.Sprintf("the open dialog on %d files", s.keys/1000), s.askOpenFile)
	s.dialog("the palette", s.showPalette)
	s.dialog("the model settings", s.showModelSettings)
	s.dialog("the connection form", func() { s.askConnect(s.current.env.Conn.Target, nil) })
	s.act("changing tabs", func() { s.showTabAt(1) })
	s.act("zooming", s.chosen("Zoom In"))
	s.act("changing the theme", s.chosen("Light Theme"))
}
