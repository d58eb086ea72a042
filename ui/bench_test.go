//go:build realwindow

package ui

import (
	"fmt"
	"os"
	"testing"
	"time"

	"fyne.io/fyne/v2"

	"keyplan/internal/apptest"
	"keyplan/internal/bench"
	"keyplan/providers"
)

// BenchmarkWindow works a real window on a large Redis and on the same keys in a file.
func BenchmarkWindow(b *testing.B) {
	keys := 1_000_000
	if bench.Large() {
		keys *= 10
	}
	server := apptest.Redis(b)
	for from := 0; from < keys; from += 100_000 {
		server.Do("EVAL", "for i=ARGV[1],ARGV[1]+99999 do redis.call('SET','group'..i%20 ..':'..i,'value '..i) end", "0", fmt.Sprint(from))
	}
	d := drive(b)
	var longest time.Duration
	var worst string
	step := func(name string, work func()) time.Duration {
		fyne.DoAndWait(func() { d.held = 0 })
		start := time.Now()
		work()
		took := time.Since(start)
		fyne.DoAndWait(func() {
			if d.held > longest {
				longest, worst = d.held, name
			}
		})
		b.Logf("%s: %s, holding the UI goroutine for at most %s", name, bench.Round(took), bench.Round(d.held))
		return took
	}
	browse := func() {
		step("expanding", func() { d.tap("group7:") })
		step("scrolling", func() {
			for _, key := range []fyne.KeyName{fyne.KeyPageDown, fyne.KeyPageDown, fyne.KeyEnd, fyne.KeyHome} {
				d.do(func() { d.current.sidebar.rows.TypedKey(&fyne.KeyEvent{Name: key}) })
			}
		})
		step("filtering", func() { d.filter("99999"); d.filter("") })
		step("drafting", func() { d.do(func() { d.current.plan.draft("list group7", nil) }) })
	}

	step("connecting", func() { d.do(func() { d.Open(server.Address()) }) })
	step("scanning", func() { d.do(d.current.scanAll) })
	browse()
	bench.Figure(fmt.Sprintf("Window with %d Redis keys loaded", keys), fmt.Sprintf("%.0f MB", bench.ResidentMB(b, os.Getpid())), "under 300 MB at 1M")

	export, file := apptest.File(b, "keys.jsonl", ""), apptest.File(b, "keys.libredb", "")
	if _, err := d.current.conn.Export(b.Context(), export, providers.Selection{Prefix: "group"}, nil); err != nil {
		b.Fatal(err)
	}
	server.Run("SETRANGE big 104857599 x", `EVAL "for i=1,1000000 do redis.call('HSET','wide','f'..i,i) end" 0`)
	frame := step("opening a small key", func() { d.do(func() { d.current.results.showKey("users:1") }) })
	for name, key := range map[string]string{"a 100 MB string": "big", "a hash of 1M fields": "wide"} {
		took := step("opening "+name, func() { d.do(func() { d.current.results.showKey(key) }) })
		bench.Ratio("First page of "+name+" in the window", took, "a small key", frame, "under 100 ms")
	}
	step("writing", func() { d.run("SET group7:7 changed") })
	for page, name := range []string{"Plan", "Console", "Monitor", "History"} {
		step("showing "+name, func() { d.do(func() { d.current.views.Select(page) }) })
	}

	bench.Command(b, bench.Program(b), "import", file, export)
	step("opening the file", func() { d.do(func() { d.Open(file) }) })
	browse()
	step("loading all pages", func() {
		d.tap("group3:")
		d.do(func() { d.current.results.loadMore(maxLoadedRows) })
	})
	step("sorting", func() { d.do(func() { d.current.results.grid.sortBy(1) }) })
	for name, show := range map[string]func(){"the palette": d.showPalette, "the model settings": d.showModelDialog, "the start page": func() { d.show(nil) }} {
		step("showing "+name, func() { d.do(show) })
		d.do(func() { d.typedKey(&fyne.KeyEvent{Name: fyne.KeyEscape}) })
	}
	bench.Figure("Longest that an action holds the UI goroutine, painting apart", fmt.Sprintf("%s (%s)", bench.Round(longest), worst), "at most 50 ms")
}
