package store

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"keyplan/providers"
)

// faultyDisk has room for only so many bytes, and may fail to sync.
type faultyDisk struct {
	*os.File
	room    int
	syncErr error
	// calls lists what was asked of it.
	calls *[]string
}

func (d faultyDisk) Write(b []byte) (int, error) {
	*d.calls = append(*d.calls, "write")
	n, err := d.File.Write(b[:min(len(b), d.room)])
	if err == nil && n < len(b) {
		err = syscall.ENOSPC
		if runtime.GOOS == "windows" {
			err = syscall.Errno(112) // ERROR_DISK_FULL
		}
	}
	return n, err
}

func (d faultyDisk) Sync() error {
	*d.calls = append(*d.calls, "sync")
	return d.syncErr
}

func useDisk(h *Handle, room int, syncErr error) *[]string {
	calls := new([]string)
	h.file.disk = func(f *os.File) appender { return faultyDisk{f, room, syncErr, calls} }
	return calls
}

func TestACommitIsOneWriteAndOneSync(t *testing.T) {
	h := mustOpen(t, fileOf(t, nil))
	calls := useDisk(h, 1000, nil)
	write(t, h, set("a", "1"), set("b", "2"))
	if len(*calls) != 2 || (*calls)[1] != "sync" {
		t.Errorf("calls = %q", *calls)
	}
}

func TestACommitOfSeveralPartsIsOneRecord(t *testing.T) {
	path := fileOf(t, nil)
	// The first op ends exactly where the first part does.
	commit := []Entry{set("a", strings.Repeat("x", partSize-30)), set("b", strings.Repeat("yz", partSize)), {Key: "a"}}
	h := mustOpen(t, path)
	write(t, h, commit...)
	if !bytes.Equal(readFile(t, path), v1File(record(V1, commit...))) ||
		!slices.Equal(entries(t, read(t, h)), commit[1:2]) {
		t.Error("the file or its contents differ")
	}
}

func TestAFailedWriteLeavesNoTraceAndEndsTheHandle(t *testing.T) {
	op := set("key", "value")
	size := len(record(V1, op))
	for _, data := range [][]byte{nil, fixture(t, "v1-single")} {
		for room := range size + 1 {
			path := fileOf(t, data)
			h, sharer := mustOpen(t, path), mustOpen(t, path)
			cause := "Free some space"
			if room == size {
				room, cause = 1000, "Check the disk"
			}
			useDisk(h, room, syscall.EIO)
			_, err := h.Write(t.Context(), apply(op))
			expectCode(t, err, providers.CodeFailed, cause, "Nothing was committed")

			useDisk(h, 1000, nil)
			_, err = h.Write(t.Context(), apply(op))
			expectCode(t, err, providers.CodeFailed, "open it again")
			_, err = sharer.Read(t.Context())
			expectCode(t, err, providers.CodeFailed, "open it again")
			if !bytes.Equal(readFile(t, path), data) {
				t.Fatalf("with room for %d bytes, the file changed", room)
			}
			expectFolder(t, path, "db.libredb")
			write(t, mustOpen(t, path), op)
		}
	}
}

func TestAFailedWriteThatCannotBeTakenBackHasAnUnknownOutcome(t *testing.T) {
	h := mustOpen(t, fileOf(t, nil))
	h.file.disk = func(f *os.File) appender {
		f.Close()
		return f
	}
	_, err := h.Write(t.Context(), apply(set("k", "v")))
	expectCode(t, err, providers.CodeOutcomeUnknown)
}

func TestAnAbortedOrEmptyTransactionLeavesEvenTheTail(t *testing.T) {
	data := fixture(t, "v1-torn-in-payload")
	path := fileOf(t, data)
	h, abort := mustOpen(t, path), errors.New("abort")
	write(t, h)
	_, err := h.Write(t.Context(), func(tx *Tx) error { return errors.Join(tx.Add(set("k", "v")), abort) })
	if !errors.Is(err, abort) || !bytes.Equal(readFile(t, path), data) {
		t.Errorf("error = %v, or the file changed", err)
	}
	expectFolder(t, path, "db.libredb")
}

func TestASavedTailNeverReplacesAnEarlierOne(t *testing.T) {
	path := fileOf(t, fixture(t, "v1-single"))
	h := mustOpen(t, path)
	for _, tail := range []string{"first", "second"} {
		must(t, os.Truncate(path, 31))
		appendTo(t, path, []byte(tail))
		if saved := write(t, h, set("k", "v")).SavedTail; string(readFile(t, saved)) != tail {
			t.Errorf("%s does not hold %q", saved, tail)
		}
	}
	expectFolder(t, path, "db.libredb", "db.libredb.tail-31", "db.libredb.tail-31-2")
}

// LibreDB 0.1.3 takes no lock.
func TestAnAppendDuringATransactionIsNotCutOff(t *testing.T) {
	path := fileOf(t, fixture(t, "legacy-single"))
	h, theirs := mustOpen(t, path), record(Legacy, set("theirs", "1"))
	appendTo(t, path, theirs[:5])
	_, err := h.Write(t.Context(), func(tx *Tx) error {
		appendTo(t, path, theirs[5:])
		return tx.Add(set("mine", "2"))
	})
	expectCode(t, err, providers.CodeFailed, "nothing was written")
	expectContents(t, read(t, h), model{"a": "b", "theirs": "1"})
}
