package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"keyplan/providers"
	"keyplan/providers/providertest"
)

var must = providertest.Must

func fixture(t testing.TB, name string) []byte { return readFile(t, "../testdata/"+name+".libredb") }

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// fileOf returns the path of a new file, alone in its folder.
func fileOf(t testing.TB, data []byte) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	path := filepath.Join(dir, "db.libredb")
	must(t, os.WriteFile(path, data, 0o600))
	return path
}

func mustOpen(t testing.TB, path string) *Handle {
	t.Helper()
	h, err := Open(t.Context(), path)
	must(t, err)
	t.Cleanup(h.Close)
	return h
}

func set(key, value string) Entry { return Entry{Key: key, Value: value, Exists: true} }

func apply(ops ...Entry) func(*Tx) error {
	return func(tx *Tx) error {
		for _, op := range ops {
			if err := tx.Add(op); err != nil {
				return err
			}
		}
		return nil
	}
}

func write(t testing.TB, h *Handle, ops ...Entry) Commit {
	t.Helper()
	commit, err := h.Write(t.Context(), apply(ops...))
	must(t, err)
	return commit
}

func read(t testing.TB, h *Handle) *Snapshot {
	t.Helper()
	s, err := h.Read(t.Context())
	must(t, err)
	return s
}

// readCopy reads bytes afresh, with no help from a handle that is open.
func readCopy(t testing.TB, data []byte) *Snapshot { return mustOpen(t, fileOf(t, data)).Last() }

func entries(t testing.TB, s *Snapshot) []Entry {
	t.Helper()
	var all []Entry
	for entry, err := range s.Entries(s.Between(0, s.Len())) {
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, entry)
	}
	return all
}

func expectContents(t testing.TB, s *Snapshot, want map[string]string) {
	t.Helper()
	if s.Len() != len(want) {
		t.Fatalf("%d keys, want %d", s.Len(), len(want))
	}
	values := s.Values()
	defer values.Close()
	alone := func(slot Slot) Entry {
		entry, err := values.Entry(slot)
		must(t, err)
		return entry
	}
	got, stride := entries(t, s), len(want)/500+1
	for i, key := range slices.Sorted(maps.Keys(want)) {
		if entry := set(key, want[key]); got[i] != entry ||
			(i%stride == 0 && (s.Key(i) != key || alone(s.Get(key)) != entry)) {
			t.Fatalf("position %d is %+v, want %+v", i, got[i], entry)
		}
	}
}

// commitsOf decodes whole records without the store's reader.
func commitsOf(data []byte, format Format) (commits [][]Entry) {
	for len(data) > 0 {
		end := int64(format.frameSize()) + length(data)
		commits, data = append(commits, slices.Collect(ops(data[format.frameSize():end]))), data[end:]
	}
	return commits
}

// holdNothing makes small files keep their values on the disk, as large ones do.
func holdNothing(t testing.TB) {
	before := holdBytes
	holdBytes = 0
	t.Cleanup(func() { holdBytes = before })
}

func expectCode(t testing.TB, err error, want providers.Code, words ...string) {
	t.Helper()
	if providers.CodeOf(err) != want {
		t.Fatalf("error = %v, want %s", err, want)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("%q does not say %q", err, word)
		}
	}
}

// expectFolder checks the names of all the files beside path, itself included.
func expectFolder(t testing.TB, path string, want ...string) {
	t.Helper()
	files, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	var names []string
	for _, file := range files {
		names = append(names, file.Name())
	}
	if !slices.Equal(names, want) {
		t.Errorf("the folder holds %q, want %q", names, want)
	}
}

type outcome struct {
	Opens   bool
	Error   providers.Code
	Entries []struct {
		Key   string `json:"key_hex"`
		Value string `json:"value_hex"`
	}
	Digest   string   `json:"dump_sha256"`
	Size     int64    `json:"size_after_open"`
	Released *outcome `json:"released_0_2"`
}

func TestFixturesOpenWithTheirValuesLeftOnTheDisk(t *testing.T) {
	holdNothing(t)
	TestFixturesOpenAsInLibreDB(t)
}

func TestFixturesOpenAsInLibreDB(t *testing.T) {
	paths, _ := filepath.Glob("../testdata/*.libredb")
	if len(paths) < 60 {
		t.Fatalf("only %d fixtures", len(paths))
	}
	for _, source := range paths {
		t.Run(filepath.Base(source), func(t *testing.T) {
			want := &outcome{}
			must(t, json.Unmarshal(readFile(t, strings.TrimSuffix(source, "libredb")+"expected.json"), want))
			if want.Released != nil {
				want = want.Released
			}
			data := readFile(t, source)
			path := fileOf(t, data)
			h, err := Open(t.Context(), path)
			expectCode(t, err, want.Error)
			if want.Opens {
				defer h.Close()
				want.expect(t, h.Last(), data)
			}
			expectFolder(t, path, "db.libredb")
			if !bytes.Equal(readFile(t, path), data) {
				t.Error("looking changed the file")
			}
		})
	}
}

func (want *outcome) expect(t *testing.T, s *Snapshot, data []byte) {
	var dump, wantDump bytes.Buffer
	for _, entry := range entries(t, s) {
		fmt.Fprintf(&dump, "%x %x\n", entry.Key, entry.Value)
	}
	for _, entry := range want.Entries {
		fmt.Fprintf(&wantDump, "%s %s\n", entry.Key, entry.Value)
	}
	if sum := sha256.Sum256(dump.Bytes()); hex.EncodeToString(sum[:]) != want.Digest &&
		(want.Digest != "" || dump.String() != wantDump.String()) {
		t.Errorf("contents:\n%.500s\nwant:\n%s%s", &dump, &wantDump, want.Digest)
	}
	if s.End() != want.Size || s.End()+s.Tail != int64(len(data)) {
		t.Errorf("records end at %d with a tail of %d, want %d of %d", s.End(), s.Tail, want.Size, len(data))
	}
	if len(data) > 0 && !Sniff(data[:min(len(data), 64)]) {
		t.Error("Sniff does not know it")
	}
}

// Making LibreDB's commits again must give LibreDB's file.
func TestAppendsAreTheBytesThatLibreDBWrites(t *testing.T) {
	for _, name := range []string{"v1-single", "v1-shop", "v1-multi-op",
		"v1-overwrite-delete", "v1-binary", "v1-empty-value",
		"legacy-shop", "legacy-multi-op", "legacy-overwrite-delete", "legacy-appended-by-v1"} {
		want := fixture(t, name)
		original := readCopy(t, want)
		var start []byte
		if original.Format == Legacy {
			start = want[:8+length(want)]
		}
		path := fileOf(t, start)
		h := mustOpen(t, path)
		for _, commit := range commitsOf(want[max(len(start), len(original.Format.header())):], original.Format) {
			write(t, h, commit...)
		}
		if got := readFile(t, path); !bytes.Equal(got, want) {
			t.Errorf("%s:\n%x\nwant\n%x", name, got, want)
		}
		expectFolder(t, path, "db.libredb")
	}
}

func TestSniffRefusesForeignFiles(t *testing.T) {
	for _, name := range []string{"foreign-text", "foreign-short", "foreign-sqlite", "foreign-zeros", "empty"} {
		if data := fixture(t, name); Sniff(data[:min(len(data), 64)]) {
			t.Errorf("%s passes", name)
		}
	}
	if png := "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"; Sniff([]byte(png)) {
		t.Error("a PNG image passes")
	}
}

func FuzzOpen(f *testing.F) {
	for _, name := range []string{
		"v1-base", "legacy-base", "v1-multi-op", "v1-binary", "v1-tail-ff-12", "legacy-tail-zeros-20",
	} {
		f.Add(fixture(f, name), false)
		f.Add(fixture(f, name)[20:], true)
	}
	holdNothing(f)
	path := fileOf(f, nil)
	f.Fuzz(func(t *testing.T, data []byte, framed bool) {
		// A fuzzer cannot guess checksums, so half its inputs become one valid record.
		if framed {
			data = slices.Concat([]byte(v1Header), make([]byte, V1.frameSize()), data)
			V1.seal(data[len(v1Header):])
		}
		must(t, os.WriteFile(path, data, 0o600))
		h, err := Open(t.Context(), path)
		switch providers.CodeOf(err) {
		case providers.CodeNotADatabase, providers.CodeUnsupportedVersion, providers.CodeCorrupt:
			return
		}
		must(t, err)
		defer h.Close()
		s, want := h.Last(), model{}
		for _, commit := range commitsOf(data[min(s.End(), int64(len(s.Format.header()))):s.End()], s.Format) {
			want.apply(commit...)
		}
		expectContents(t, s, want)
		if s.End()+s.Tail != int64(len(data)) {
			t.Errorf("%d and a tail of %d do not make %d", s.End(), s.Tail, len(data))
		}
	})
}

// decodeOp returns the well-formed op that starts payload, without copying it.
func decodeOp(payload []byte) Entry {
	key := opKey(payload)
	if payload[0] == tagDelete {
		return Entry{Key: text(key)}
	}
	rest := payload[5+len(key):]
	return Entry{Key: text(key), Value: text(rest[4 : 4+length(rest)]), Exists: true}
}

// ops yields each op of a well-formed payload.
func ops(payload []byte) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for len(payload) > 0 {
			op := decodeOp(payload)
			if !yield(op) {
				return
			}
			payload = payload[op.Size():]
		}
	}
}
