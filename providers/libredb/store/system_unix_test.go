//go:build unix

package store

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"keyplan/providers"
)

func TestALinkIsLockedUnderBothNames(t *testing.T) {
	path := fileOf(t, nil)
	link := filepath.Join(filepath.Dir(path), "link")
	must(t, os.Symlink(path, link))
	h := mustOpen(t, link)
	_, err := h.Write(t.Context(), func(*Tx) error {
		expectFolder(t, path, "db.libredb", "db.libredb.lock", "link", "link.lock")
		return nil
	})
	must(t, err)
	for _, lock := range []string{path + ".lock", link + ".lock"} {
		must(t, os.WriteFile(lock, []byte(lockOf("7", "elsewhere")), 0o600))
		_, err = h.Write(t.Context(), apply(set("k", "v")))
		expectCode(t, err, providers.CodeLocked)
		must(t, os.Remove(lock))
		expectFolder(t, path, "db.libredb", "link")
	}
}

func TestAPipeIsRefusedWithoutBlocking(t *testing.T) {
	path := fileOf(t, nil)
	must(t, syscall.Mkfifo(path+".lock", 0o600))
	_, err := Open(t.Context(), path+".lock")
	expectCode(t, err, providers.CodeNotADatabase, "pipe")
	_, err = mustOpen(t, path).Write(t.Context(), apply(set("k", "v")))
	expectCode(t, err, providers.CodeLocked)
}

// The files are sparse.
func TestAHugeFileIsRefusedBeforeItIsRead(t *testing.T) {
	for name, code := range map[string]providers.Code{
		"v1-10050-keys": providers.CodeTooLarge, "v1-single": providers.CodeCorrupt, "foreign-text": providers.CodeNotADatabase,
	} {
		data := fixture(t, name)
		if code == providers.CodeTooLarge {
			// It starts with so many keys that the whole would not fit.
			data = append(data, bytes.Repeat(data[len(v1Header):], 2*segmentBytes/len(data))...)
		}
		path := fileOf(t, data)
		if err := os.Truncate(path, 8<<40); err != nil {
			t.Skip(err)
		}
		_, err := Open(t.Context(), path)
		expectCode(t, err, code)
	}
}

func TestAReadOnlyFolderCanBeReadButNotWritten(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("permissions do not bind root")
	}
	path := fileOf(t, fixture(t, "v1-single"))
	must(t, os.Chmod(filepath.Dir(path), 0o500))
	defer func() { must(t, os.Chmod(filepath.Dir(path), 0o700)) }()
	h := mustOpen(t, path)
	_, err := h.Write(t.Context(), apply(set("k", "v")))
	expectCode(t, err, providers.CodePermission, "folder")
	expectContents(t, read(t, h), model{"a": "b"})
}

func TestCopiesOfAPrivateFileArePrivate(t *testing.T) {
	path := fileOf(t, fixture(t, "v1-torn-in-payload"))
	h := mustOpen(t, path)
	must(t, h.SaveCompacted(t.Context(), path+".copy"))
	for _, copied := range []string{path + ".copy", write(t, h, set("k", "v")).SavedTail} {
		info, err := os.Stat(copied)
		must(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", copied, info.Mode())
		}
	}
}
