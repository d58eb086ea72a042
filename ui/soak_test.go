//go:build realwindow

package ui

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"keyplan/internal/apptest"
	"keyplan/internal/bench"
)

// TestSoak browses, writes and reconnects beside a live view for KEYPLAN_SOAK, and compares the last
// quarter of the run with the second.
func TestSoak(t *testing.T) {
	length, err := time.ParseDuration(os.Getenv("KEYPLAN_SOAK"))
	if err != nil {
		t.Skip("set KEYPLAN_SOAK, as `make soak` does")
	}
	server := apptest.Redis(t, `EVAL "for i=1,20000 do redis.call('SET','fill:'..i,i) end" 0`)
	d, targets := drive(t), []string{server.Address(), apptest.Shop(t), apptest.SQLite(t)}
	d.do(func() { d.Open(targets...) })
	writes := []string{"HSET users:1 age %d", "put config:count %d", "UPDATE users SET age = %d"}
	folders := []string{"users:", "users:", "users"}

	type sample struct{ heap, resident, goroutines, clients float64 }
	var samples []sample
	for start, round := time.Now(), 0; time.Since(start) < length && !t.Failed(); round++ {
		for at := range targets {
			d.do(func() { d.showTabAt(at) })
			if at == 0 {
				d.do(d.current.sidebar.ScanAll)
			}
			d.tap(folders[at])
			d.do(func() { d.current.pages.putBeside(d.current.pages.main) })
			d.do(d.chosen("Live")) // it goes on beside all that follows
			live := d.current.pages.beside
			d.filter(fmt.Sprint(round % 10))
			d.filter("")
			d.draft("list the users")
			d.do(func() { d.chosen("Run")() })
			d.run(writes[at], round%50)
			d.run(writes[at], 51)
			if at < 2 {
				d.do(func() { d.current.edit.Undo() })
				d.agree()
			}
			for _, name := range []string{"Plan", "Console", "Monitor", "History"} {
				d.do(d.chosen(name))
			}
			if at == 0 {
				server.Run("CLIENT KILL TYPE normal SKIPME yes")
				d.run("PING")
			}
			time.Sleep(1100 * time.Millisecond) // for at least one more live reading
			d.do(func() { d.current.pages.close(live) })
			if round%2 == 1 {
				d.do(func() { d.current.Reopen(d.current.env.Conn.Target) })
			}
		}
		if round%2 == 1 {
			// The history is bounded at a size that a longer run would reach.
			if err := d.bench.History.Clear(); err != nil {
				t.Fatal(err)
			}
			runtime.GC()
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			samples = append(samples, sample{float64(memory.HeapAlloc) / 1e6, bench.ResidentMB(t, os.Getpid()), float64(runtime.NumGoroutine()),
				float64(strings.Count(server.Run("CLIENT LIST").Text, "\n"))})
		}
	}
	quarter := len(samples) / 4
	if quarter == 0 {
		t.Fatal("the run was too short to compare")
	}
	for _, figure := range []struct {
		name  string
		of    func(sample) float64
		slack float64
	}{
		{"heap in MB", func(s sample) float64 { return s.heap }, 3},
		{"resident MB", func(s sample) float64 { return s.resident }, 60},
		{"goroutines", func(s sample) float64 { return s.goroutines }, 3},
		{"server connections", func(s sample) float64 { return s.clients }, 1},
	} {
		median := func(part []sample) float64 {
			values := make([]float64, len(part))
			for i, s := range part {
				values[i] = figure.of(s)
			}
			slices.Sort(values)
			return values[len(values)/2]
		}
		early, late := median(samples[quarter:2*quarter]), median(samples[len(samples)-quarter:])
		if t.Logf("%s over %d rounds: %.0f, then %.0f", figure.name, 2*len(samples), early, late); late > early+figure.slack {
			t.Errorf("%s grew", figure.name)
		}
	}
}
