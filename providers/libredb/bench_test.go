package libredb

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/dustin/go-humanize"

	"keyplan/internal/bench"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/panels"
	"keyplan/providers/providertest"
)

type (
	feature  = providertest.Feature
	baseline = providertest.Baseline
)

// benchFile is the file of a workload.
type benchFile struct {
	*testing.B
	title, path string
	writes      int
	// read is reading the file and taking its checksum.
	read baseline
}

func newBenchFile(b *testing.B, w workload) benchFile {
	writes := bench.Scaled(w.writes)
	t := benchFile{B: b, writes: writes, path: w.file(b, writes)}
	info, err := os.Stat(t.path)
	must(b, err)
	t.title = fmt.Sprintf("LibreDB, %s %s (%s)", humanize.Comma(int64(writes)),
		w.name, humanize.Bytes(uint64(info.Size())))
	buffer := make([]byte, 256<<10)
	t.read = baseline{Name: "reading and checksumming the file", Work: func() {
		file, err := os.Open(t.path)
		must(b, err)
		defer file.Close()
		_, err = io.CopyBuffer(crc32.NewIEEE(), struct{ io.Reader }{file}, buffer)
		must(b, err)
	}}
	return t
}

func (t benchFile) command(name string, args ...string) []string {
	return append([]string{bench.Program(t), name, t.path, "--json"}, args...)
}

// open must be measured while no other handle of the file is open, as they would share a reading.
func (t benchFile) open() feature {
	f := feature{Name: "open and count every group", Baseline: t.read,
		Command: t.command("inventory", "--all"), Work: func() {
			p, err := open(t.Context(), t.path)
			must(t, err)
			defer p.Close()
			scanAll(t, p)
		}}
	if t.writes >= bench.Scaled(1e6) {
		f.Target, f.CommandTarget = "at most 12x", "at most 12x, in 1.6x the file's size"
	}
	return f
}

func (t benchFile) readAll(p *provider, name, text string) feature {
	return feature{Name: name, Baseline: t.read, Work: func() {
		providertest.ReadPages(t, p, text, 0)
	}, Command: t.command("run", text, "--all")}
}

// appends is a bare append and fsync of so many records.
func (t benchFile) appends(count int) baseline {
	bare := openToAppend(t, t.path+".bare")
	return baseline{Name: "a bare append and fsync of each", Work: func() {
		for n := range count {
			_, err := bare.Write(setRecord(benchKey(n), benchValue(n)))
			must(t, err)
			must(t, bare.Sync())
		}
	}}
}

// puts takes new keys through all that the workbench does for one.
func (t benchFile) puts(p *provider) feature {
	const count = 50
	inventory, n := scanAll(t, p), t.writes
	return feature{Name: "50 puts with preview and refresh",
		Baseline: t.appends(count), Target: "within 1 ms of it for each", Work: func() {
			for range count {
				n++
				statement := providers.ReviewFirst(p.Dialect(),
					texts.QuoteAll("put", benchKey(n), benchValue(n)), inventory).Statement
				_, err := p.Preview(t.Context(), []providers.Statement{statement})
				must(t, err)
				_, err = p.Run(t.Context(), statement, providers.RunOptions{Journal: providertest.NewChange(t)})
				must(t, err)
				changes, err := p.Describe(t.Context(), statement.Writes)
				must(t, err)
				inventory = inventory.With(changes)
			}
		}}
}

func BenchmarkShapes(b *testing.B) {
	for _, w := range otherWorkloads {
		b.Run(w.name, func(b *testing.B) {
			t := newBenchFile(b, w)
			providertest.Measure(b, t.title, t.open())
			p := openPath(b, t.path)
			providertest.Measure(b, t.title, t.readAll(p, "every entry", `range "" "\xff"`), t.puts(p))
		})
	}
}

func BenchmarkFeatures(b *testing.B) {
	t := newBenchFile(b, randomKeys)
	providertest.Measure(b, t.title, t.open())
	p := openPath(b, t.path)
	b.Run("Read", func(b *testing.B) { providertest.Measure(b, t.title, t.reads(p)...) })
	b.Run("Copy", func(b *testing.B) { providertest.Measure(b, t.title, t.copies(p)...) })
	b.Run("Write", func(b *testing.B) { providertest.Measure(b, t.title, t.changes(p)...) })
}

func (t benchFile) reads(p *provider) []feature {
	key := benchKey(7)
	return []feature{
		{Name: "get", Baseline: t.read, Work: func() { providertest.ReadPages(t, p, "get "+key, 1) }, Command: t.command("run", "get "+key)},
		{Name: "first page of a prefix", Baseline: t.read, Target: "under 5 ms", Work: func() { providertest.ReadPages(t, p, "prefix users:", 1) }},
		t.readAll(p, "all of a prefix of 5%", "prefix users:"),
		t.readAll(p, "all of a range of 25%", "range a f"),
		{Name: "check of a put", Baseline: t.read, Work: func() { providertest.Preview(t, p, "put "+key+" x") }, Command: t.command("check", "put "+key+" x")},
		{Name: "history of a key", Baseline: t.read, Command: t.command("versions", key), Work: func() {
			_, err := p.Versions(t.Context(), key, 100)
			must(t, err)
		}},
		{Name: "statistics of each prefix", Baseline: t.read, Command: t.command("monitor", panelTables, "--all"), Work: func() {
			must(t, p.Watch(t.Context(), panels.PanelRequest{ID: panelTables}, func(panels.Report) {}))
		}},
	}
}

// copies leaves the export format out of the provider's figures, to time the store alone.
func (t benchFile) copies(p *provider) []feature {
	export, target := t.path+".jsonl", t.path+".copy"
	removeTarget := func() { must(t, os.RemoveAll(target)) }
	return []feature{
		{Name: "export", Baseline: t.read, Command: t.command("export", export), Work: func() {
			must(t, p.Export(t.Context(), providers.Selection{}, func(*providers.Record) error { return nil }))
		}},
		{Name: "import", Baseline: t.read, Command: []string{bench.Program(t), "import", target, export}, Prepare: func() {
			removeTarget()
			must(t, Engine.File.Create(target))
		}},
		{Name: "compacted copy", Baseline: t.read, Prepare: removeTarget, Command: t.command("compact", target)},
	}
}

func (t benchFile) changes(p *provider) []feature {
	lines, appended := bench.Scaled(1000), bench.Scaled(1000)
	var script, records strings.Builder
	for n := range lines {
		fmt.Fprintln(&script, texts.QuoteAll("put", benchKey(31*n), benchValue(n)))
	}
	for n := range appended {
		records.Write(setRecord(benchKey(97*n), benchValue(n)))
	}
	must(t, os.WriteFile(t.path+".txt", []byte(script.String()), 0o600))
	var undo *providertest.Change
	remove := func() {
		if undo == nil {
			undo = providertest.NewChange(t)
			must(t, undo.Apply(p, providertest.Deletes(t, p, providers.Selection{Prefix: "users:1"})))
		}
	}
	restore := func() {
		if undo != nil {
			undo.Undo(p)
			undo = nil
		}
	}
	following := follower{provider: p}
	return []feature{
		t.puts(p),
		{Name: "a put", Baseline: t.read, Command: t.command("run", "put config:1 x", "--yes")},
		{Name: fmt.Sprintf("Run All of %d puts", lines), Baseline: t.appends(lines),
			Command: []string{"sh", "-c", `exec "$0" run "$1" - --batch --yes <"$1.txt"`, bench.Program(t), t.path}},
		{Name: "delete by a prefix of 1%", Baseline: t.read, Prepare: restore, Work: remove},
		{Name: "undo of that", Baseline: t.read, Prepare: remove, Work: restore},
		{Name: "delete by a prefix of 5%", Baseline: t.read, Command: t.command("delete", "--prefix", "tags:", "--yes"), Prepare: func() {
			_, err := providertest.Unkept(t, p, providers.WritesOf(t.tags, providers.IfAbsent))
			must(t, err)
		}},
		{Name: fmt.Sprintf("following %d appended commits", appended), Baseline: t.read, Work: func() { following.poll(t.Context()) }, Prepare: func() {
			following.poll(t.Context())
			appendOutside(t, p, []byte(records.String()))
		}},
	}
}

// tags yields the records of one prefix of randomKeys.
func (t benchFile) tags(yield func(*providers.Record, error) bool) {
	for n := slices.Index(benchGroups, "tags"); n < t.writes; n += len(benchGroups) {
		if !yield(&providers.Record{Key: stringKey(benchKey(n)), Value: benchValue(n)}, nil) {
			return
		}
	}
}
