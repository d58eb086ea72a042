package history

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"keyplan/internal/bench"
	"keyplan/internal/texts"
	"keyplan/providers/providertest"
)

// The log has one bound, so the larger input is a batch of ten times as many events.
func BenchmarkHistoryAtItsBound(b *testing.B) {
	log := Log{Path: filepath.Join(b.TempDir(), "history.jsonl")}
	events := make([]Event, 100_000)
	for i := range events {
		events[i] = Event{Time: time.Now(), Kind: Ran, Connection: "staging", Location: "cache.example.test:6379", Dialect: "redis",
			Statement: texts.Bytes(fmt.Sprintf(`HSET user:%d name "Ada L"`, i)), Outcome: "1 row"}
	}
	var data []byte
	for len(data) < MaxBytes*19/20 {
		providertest.Must(b, log.Append(events[:1000]...))
		data, _ = os.ReadFile(log.Path)
	}
	read := bench.Median(9, func() { data, _ = os.ReadFile(log.Path) })
	bench.Ratio("history at its bound, list", bench.Median(9, func() { _, _ = log.Events() }), "reading the file", read, "")
	bench.Ratio("history at its bound, list and search", bench.Median(9, func() {
		all, _ := log.Events()
		_ = slices.DeleteFunc(all, func(event Event) bool { return !event.Matches("ada user:77") })
	}), "reading the file", read, "")

	other := log.Path + ".baseline"
	write := func(data []byte, flag int) func() {
		return func() {
			file, err := os.OpenFile(other, os.O_WRONLY|os.O_CREATE|flag, 0o600)
			providertest.Must(b, err)
			defer file.Close()
			_, err = file.Write(data)
			providertest.Must(b, err)
		}
	}
	bench.Ratio("history at its bound, append", bench.Median(99, func() { providertest.Must(b, log.Append(events[0])) }),
		"a bare append", bench.Median(99, write(data[:200], os.O_APPEND)), "")
	synced := bench.Median(5, write(data[:MaxBytes/2], os.O_TRUNC|os.O_SYNC))
	bench.Ratio("history at its bound, trim", bench.Median(1, func() { providertest.Must(b, log.dropOlder()) }), "writing and syncing what is kept", synced, "")
	batch := events[:bench.Scaled(10_000)]
	bench.Ratio(fmt.Sprintf("history, append a batch of %d", len(batch)), bench.Median(5, func() { providertest.Must(b, log.Append(batch...)) }),
		"writing and syncing half the bound", synced, "")
}
