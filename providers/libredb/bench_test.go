package libredb

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"keyplan/internal/bench"
	"keyplan/providers"
	"keyplan/providers/providertest"
)

// workload is a file of commits that each set one key, in random order.
type workload struct {
	name         string
	writes, keys int
}

func eachWorkload(b *testing.B, measure func(b *testing.B, w workload, path string)) {
	workloads := []workload{{"10k keys", 1e4, 1e4}, {"1M keys", 1e6, 1e6}, {"1M writes to 50k keys", 1e6, 5e4}}
	if bench.Large() {
		workloads = append(workloads, workload{"10M keys", 1e7, 1e7})
	}
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) { measure(b, w, w.file(b)) })
	}
}

var benchGroups = strings.Fields("users orders sessions articles carts invoices events jobs tags teams " +
	"config cache products reviews shipments payments audit tokens files subscriptions")

func benchKey(n int) string {
	return fmt.Sprintf("%s:%d", benchGroups[n%len(benchGroups)], n/len(benchGroups))
}

func benchValue(n int) string {
	return fmt.Sprintf(`{"id":"%08d","name":"%020d","active":true,"note":"%029d"}`, n, n, n)
}

// setRecord is a format 1 record of one set, written without the store.
func setRecord(key, value string) []byte {
	be := binary.BigEndian
	payload := append(be.AppendUint32(append(be.AppendUint32([]byte{1}, uint32(len(key))), key...), uint32(len(value))), value...)
	record := be.AppendUint32(nil, uint32(len(payload)))
	record = be.AppendUint32(record, crc32.ChecksumIEEE(record))
	return append(be.AppendUint32(record, crc32.ChecksumIEEE(payload)), payload...)
}

func (w workload) file(b *testing.B) string {
	path := filepath.Join(b.TempDir(), "bench.libredb")
	must(b, Engine.File.Create(path))
	file := openToAppend(b, path)
	out := bufio.NewWriterSize(file, 1<<20)
	for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(w.writes) {
		_, _ = out.Write(setRecord(benchKey(n%w.keys), benchValue(n))) // Flush reports a failure.
	}
	must(b, out.Flush())
	must(b, file.Sync())
	return path
}

func readAndChecksum(b *testing.B, path string) time.Duration {
	buffer := make([]byte, 256<<10)
	return bench.Median(5, func() {
		file, err := os.Open(path)
		must(b, err)
		defer file.Close()
		_, err = io.CopyBuffer(crc32.NewIEEE(), struct{ io.Reader }{file}, buffer)
		must(b, err)
	})
}

func BenchmarkOpen(b *testing.B) {
	eachWorkload(b, func(b *testing.B, w workload, path string) {
		times := make([]time.Duration, 5)
		for i := range times {
			// Memory that is new to the process costs more than memory that it reuses.
			debug.FreeOSMemory()
			times[i] = bench.Median(1, func() {
				p, err := open(b.Context(), path)
				must(b, err)
				defer p.Close()
				if inventory := scanAll(b, p); inventory.KeysSeen != int64(w.keys) || len(inventory.Groups) != len(benchGroups) {
					b.Fatalf("%d keys in %d groups", inventory.KeysSeen, len(inventory.Groups))
				}
			})
		}
		slices.Sort(times)
		target := "at most 12x"
		if w.writes < 1e6 {
			target = ""
		}
		bench.Ratio("LibreDB open and count every group, "+w.name, times[len(times)/2], "reading and checksumming the file", readAndChecksum(b, path), target)
	})
}

func BenchmarkCommandLine(b *testing.B) {
	program := bench.Program(b)
	eachWorkload(b, func(b *testing.B, w workload, path string) {
		info, err := os.Stat(path)
		must(b, err)
		var peak float64
		elapsed := bench.Median(5, func() {
			_, used := bench.Command(b, program, "inventory", path, "--all", "--json")
			peak = max(peak, used)
		})
		size := float64(info.Size()) / 1e6
		if w.writes < 1e6 {
			bench.Figure("LibreDB keyplan inventory --all, "+w.name, fmt.Sprintf("%s, %.0f MB", bench.Round(elapsed), peak), "")
			return
		}
		bench.Ratio("LibreDB keyplan inventory --all, "+w.name, elapsed, "reading and checksumming the file", readAndChecksum(b, path), "at most 12x")
		bench.Figure("LibreDB peak memory of that command, "+w.name, fmt.Sprintf("%.2fx the file (%.0f MB against %.0f MB)", peak/size, peak, size), "at most 1.6x")
	})
}

func BenchmarkOpenFile(b *testing.B) {
	eachWorkload(b, func(b *testing.B, w workload, path string) {
		p := openPath(b, path)
		var slowest time.Duration
		for _, group := range benchGroups {
			statement := providertest.Parse(b, p.Dialect(), "prefix "+group+":")
			slowest = max(slowest, bench.Median(3, func() {
				_, err := p.Run(b.Context(), statement, providers.RunOptions{})
				must(b, err)
			}))
		}
		bench.Figure("LibreDB slowest first page of 20 prefixes, "+w.name, bench.Round(slowest).String(), "under 5ms")
		measurePut(b, w, p)
		bench.Ratio("LibreDB history of one key, "+w.name, bench.Median(3, func() {
			_, err := p.Versions(b.Context(), benchKey(7), 100)
			must(b, err)
		}), "reading and checksumming the file", readAndChecksum(b, path), "")
	})
}

// measurePut takes a put through all that the workbench does for one.
func measurePut(b *testing.B, w workload, p *provider) {
	const runs = 301
	bare, inventory, n := openToAppend(b, filepath.Join(b.TempDir(), "bare")), scanAll(b, p), w.keys
	baseline := bench.Median(runs, func() {
		_, err := bare.Write(setRecord(benchKey(n), benchValue(n)))
		must(b, err)
		must(b, bare.Sync())
	})
	ours := bench.Median(runs, func() {
		n++
		statement := providers.ReviewFirst(p.Dialect(), providers.QuoteAll("put", benchKey(n), benchValue(n)), inventory).Statement
		_, err := p.Preview(b.Context(), []providers.Statement{statement})
		must(b, err)
		_, err = p.Run(b.Context(), statement, providers.RunOptions{UndoBytes: providers.MaxUndoBytes})
		must(b, err)
		changes, err := p.Describe(b.Context(), statement.Writes)
		must(b, err)
		inventory = inventory.With(changes)
	})
	bench.Figure("LibreDB put with preview and refresh, "+w.name,
		fmt.Sprintf("%s over a bare append and fsync (%s against %s)", bench.Round(ours-baseline), bench.Round(ours), bench.Round(baseline)), "within 1ms")
}

// BenchmarkBulk leaves the export format out, to time the store alone.
func BenchmarkBulk(b *testing.B) {
	path := workload{writes: 1e6, keys: 1e6}.file(b)
	from, to, baseline := openPath(b, path), openWith(b), readAndChecksum(b, path)
	var records []providers.Record
	must(b, from.Export(b.Context(), providers.Selection{}, func(record *providers.Record) error {
		records = append(records, *record)
		return nil
	}))
	measure := func(what string, work func() error) {
		bench.Ratio("LibreDB "+what, bench.Median(1, func() { must(b, work()) }), "reading and checksumming the file", baseline, "")
	}
	measure("export of 1M keys", func() error {
		return from.Export(b.Context(), providers.Selection{}, func(*providers.Record) error { return nil })
	})
	for _, what := range []string{"import of 1M new keys", "import over 1M keys"} {
		measure(what, func() error {
			_, err := to.Import(b.Context(), stream(records...), providers.BulkOptions{Replace: true})
			return err
		})
	}
	measure("delete of 150k keys", func() error {
		_, err := to.Delete(b.Context(), "s", providers.BulkOptions{UndoBytes: providers.MaxUndoBytes})
		return err
	})
	measure("compacted copy of 1M keys", func() error { return from.SaveCompacted(b.Context(), path+".copy") })
}
