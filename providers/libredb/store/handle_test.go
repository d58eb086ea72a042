package store

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"keyplan/providers"
)

func v1File(records ...[]byte) []byte { return append([]byte(v1Header), slices.Concat(records...)...) }

// overwrite changes a file in place, at a time that a coarse clock tells apart.
func overwrite(t *testing.T, path string, data []byte) {
	t.Helper()
	info, err := os.Stat(path)
	must(t, err)
	must(t, os.WriteFile(path, data, 0o600))
	must(t, os.Chtimes(path, time.Time{}, info.ModTime().Add(time.Second)))
}

func TestReadSurvivesWhatOthersDoToTheFile(t *testing.T) {
	padding := record(V1, set("pad", strings.Repeat("x", 3*anchorSize)), Entry{Key: "pad"})
	file := func(value string, more ...[]byte) []byte {
		return v1File(padding, record(V1, set("k", value)), padding, slices.Concat(more...))
	}
	for name, c := range map[string]struct {
		do   func(t *testing.T, path string)
		want model
	}{
		"cut to nothing":          {func(t *testing.T, path string) { must(t, os.Truncate(path, 0)) }, model{}},
		"cut to an earlier state": {func(t *testing.T, path string) { must(t, os.Truncate(path, int64(len(padding))+11)) }, model{}},
		"changed in the middle":   {func(t *testing.T, path string) { overwrite(t, path, file("new")) }, model{"k": "new"}},
		"overwritten by a longer": {func(t *testing.T, path string) { overwrite(t, path, file("longer")) }, model{"k": "longer"}},
		"overwritten by a legacy": {func(t *testing.T, path string) { overwrite(t, path, fixture(t, "legacy-single")) }, model{"a": "b"}},
		"replaced": {func(t *testing.T, path string) {
			must(t, os.Rename(fileOf(t, file("new", record(V1, set("l", "2")))), path))
		}, model{"k": "new", "l": "2"}},
		"deleted and made again": {func(t *testing.T, path string) {
			must(t, os.Remove(path))
			must(t, Create(path))
		}, model{}},
	} {
		t.Run(name, func(t *testing.T) {
			path := fileOf(t, file("old"))
			h := mustOpen(t, path)
			before := h.Last()
			c.do(t, path)
			now := read(t, h)
			expectContents(t, now, c.want)
			expectContents(t, before, model{"k": "old"})
			if _, listed := h.OutsideWrites(before.Mark(), now, 10); listed {
				t.Error("it counts as an append")
			}
			write(t, h, set("z", "last"))
			c.want["z"] = "last"
			expectContents(t, readCopy(t, readFile(t, path)), c.want)
		})
	}
}

func TestReadTakesInOnlyTheNewBytes(t *testing.T) {
	path := fileOf(t, fixture(t, "v1-10050-keys"))
	h := mustOpen(t, path)
	before, added := h.Last(), record(V1, set("new", "1"), Entry{Key: "gone"})
	appendTo(t, path, added[:20])
	if torn := read(t, h); torn.Tail != 20 || torn.Mark() != before.Mark() {
		t.Fatalf("half a record: tail %d", torn.Tail)
	}
	appendTo(t, path, added[20:])
	write(t, h, set("mine", "2"))
	now := read(t, h)
	if len(now.log) != 3 || &now.log[0].data[0] != &before.log[0].data[0] || now.Len() != 10052 {
		t.Errorf("%d segments, %d keys", len(now.log), now.Len())
	}
	if keys, _ := h.OutsideWrites(before.Mark(), now, 2); !slices.Equal(keys, []string{"new", "gone"}) {
		t.Errorf("outside writes = %q", keys)
	}
	if _, listed := h.OutsideWrites(before.Mark(), now, 1); listed {
		t.Error("two keys were listed within a limit of one")
	}
	expectFolder(t, path, "db.libredb")
}

func TestADeletedOrDamagedFileIsRefusedUntilItIsBack(t *testing.T) {
	good := fixture(t, "v1-single")
	path := fileOf(t, good)
	h := mustOpen(t, path)
	refused := func(code providers.Code, words ...string) {
		t.Helper()
		_, err := h.Read(t.Context())
		expectCode(t, err, code, words...)
		_, err = h.Write(t.Context(), apply(set("k", "v")))
		expectCode(t, err, code, words...)
	}
	appendTo(t, path, make([]byte, 12))
	refused(providers.CodeCorrupt, "offset 31", "keyplan salvage FILE NEW")
	must(t, os.Remove(path))
	refused(providers.CodeNotFound)
	expectFolder(t, path)
	must(t, os.WriteFile(path, good, 0o600))
	expectContents(t, read(t, h), model{"a": "b"})
}

func TestHandlesOfOnePathShareTheirCopy(t *testing.T) {
	path := fileOf(t, fixture(t, "v1-base"))
	first, second := mustOpen(t, path), mustOpen(t, filepath.Dir(path)+"/./db.libredb")
	if first.Last() != second.Last() {
		t.Error("the file was read twice")
	}
	first.Close()
	_, err := first.Read(t.Context())
	expectCode(t, err, providers.CodeFailed, "closed")
	write(t, second, set("still", "open"))
}

func TestOpenRefusesQuickly(t *testing.T) {
	dir := t.TempDir()
	_, err := Open(t.Context(), dir)
	expectCode(t, err, providers.CodeNotADatabase, "folder")
	_, err = Open(t.Context(), filepath.Join(dir, "missing"))
	expectCode(t, err, providers.CodeNotFound)
	expectFolder(t, filepath.Join(dir, "missing"))

	stopped, stop := context.WithCancel(t.Context())
	stop()
	_, err = Open(stopped, fileOf(t, nil))
	expectCode(t, err, providers.CodeStopped)
}

func TestSalvageSavesWhatPrecedesTheDamage(t *testing.T) {
	for name, whole := range map[string]int{
		"v1-mid-payload-flip": 79, "legacy-mid-payload-flip": 63, "v1-recrc-bad-tag": 151,
	} {
		data := fixture(t, name)
		path := fileOf(t, data)
		_, err := Salvage(t.Context(), path, path+".new")
		must(t, err)
		saved, want := mustOpen(t, path+".new").Last(), readCopy(t, data[:whole])
		if !slices.Equal(entries(t, saved), entries(t, want)) || saved.Len() == 0 || saved.Format != want.Format {
			t.Errorf("%s: saved %+v in %s", name, entries(t, saved), saved.Format)
		}
		_, err = Salvage(t.Context(), path, path)
		expectCode(t, err, providers.CodeInvalid, "exists")
		if !bytes.Equal(readFile(t, path), data) {
			t.Errorf("%s was changed", name)
		}
		expectFolder(t, path, "db.libredb", "db.libredb.new")
	}
}

func TestCopiesNeverReplaceAFileOrAppearHalfWritten(t *testing.T) {
	path := fileOf(t, fixture(t, "legacy-shop"))
	h := mustOpen(t, path)
	expectCode(t, Create(path), providers.CodeInvalid, "exists")
	expectCode(t, h.SaveCompacted(t.Context(), path), providers.CodeInvalid, "exists")
	stopped, stop := context.WithCancel(t.Context())
	stop()
	expectCode(t, saveAs(stopped, h.Last(), path+".half", 0o600), providers.CodeStopped)
	expectFolder(t, path, "db.libredb")

	must(t, h.SaveCompacted(t.Context(), path+".copy"))
	if copied := mustOpen(t, path+".copy").Last(); copied.Format != Legacy ||
		!slices.Equal(entries(t, copied), entries(t, h.Last())) {
		t.Errorf("the copy is in %s and has %d keys", copied.Format, copied.Len())
	}
}

func TestAFollowedFileDoesNotHoldEveryAppendedValue(t *testing.T) {
	h, appended := mustOpen(t, fileOf(t, v1File())), record(V1, set("k", strings.Repeat("v", 1<<20)))
	for range 3 * holdBytes >> 20 {
		appendTo(t, h.Path(), appended)
		read(t, h)
	}
	var held int64
	for _, segment := range h.Last().log {
		held += int64(cap(segment.data))
	}
	if held > holdBytes {
		t.Errorf("%d bytes are held of a file of %d", held, h.Last().End())
	}
}
