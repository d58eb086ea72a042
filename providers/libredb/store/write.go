package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// Commit is what a write did beside changing keys.
type Commit struct {
	// SavedTail is the file that holds the torn tail that was cut off, or "".
	SavedTail string
}

type appender interface {
	io.Writer
	Sync() error
}

// Write runs change under the lock and commits its ops as one record, which is on
// the disk when Write returns. If change fails or makes no op, the file stays as it
// is.
//
// After a failed append, every handle of the file refuses all calls, because the
// system may have dropped bytes that it still shows. A new Open starts afresh.
func (h *Handle) Write(ctx context.Context, change func(*Tx) error) (Commit, error) {
	if err := h.file.writing.Acquire(ctx, 1); err != nil {
		return Commit{}, err
	}
	defer h.file.writing.Release(1)
	src, unlock, err := h.lock(ctx)
	if err != nil {
		return Commit{}, err
	}
	defer unlock()

	if err := h.enter(ctx); err != nil {
		return Commit{}, err
	}
	// The owner may have written, or replaced the file, before it let go of the lock.
	snapshot, err := h.file.catchUpLocked(ctx, &src)
	h.file.current.Release(1)
	if err != nil {
		return Commit{}, err
	}

	tx := newTx(snapshot)
	if err := change(tx); err != nil || tx.payloadSize() == 0 {
		return Commit{}, err
	}
	return h.commit(ctx, src, tx)
}

func (f *file) catchUpLocked(ctx context.Context, src *source) (*Snapshot, error) {
	if err := src.restat(); err != nil {
		return nil, err
	}
	if known := f.latest.Load(); known.Tail == 0 && unchanged(f.seen, src.info) {
		return known, nil
	}
	return f.catchUp(ctx, *src)
}

// restat renews src.info, and fails if the path no longer leads to the open file.
func (src *source) restat() error {
	info, err := statRegular(src.Name())
	if err != nil {
		return err
	}
	if !os.SameFile(info, src.info) {
		return changedUnderLock(src.Name())
	}
	src.info = info
	return nil
}

func changedUnderLock(path string) error {
	return providers.Errorf(providers.CodeFailed,
		"Another program changed %s without holding its lock, so nothing was written. Try again.", texts.Name(path))
}

func (h *Handle) commit(ctx context.Context, src source, tx *Tx) (commit Commit, err error) {
	if err := h.enter(ctx); err != nil {
		return Commit{}, err
	}
	f := h.file
	defer f.current.Release(1)
	// LibreDB 0.1.3 knows no lock, and a long transaction gives it time to append.
	before := src.info
	if err := src.restat(); err != nil {
		return Commit{}, err
	}
	if !unchanged(before, src.info) || f.latest.Load().Mark() != tx.Mark() {
		return Commit{}, changedUnderLock(f.path)
	}

	// Whatever else can fail comes before the append.
	record := tx.sealed()
	next, _, err := tx.extended(ctx, io.NewSectionReader(record, 0, record.size), h.id)
	if err != nil {
		return Commit{}, err
	}
	if tx.Tail > 0 {
		if commit.SavedTail, err = src.cutTail(tx.End()); err != nil {
			return Commit{}, err
		}
	}
	if err := f.append(src, tx.End(), record); err != nil {
		return Commit{}, err
	}
	// If the file is not as expected, the next read finds out what it holds.
	if info, err := src.Stat(); err == nil && info.Size() == next.End() {
		f.publish(next, info)
	}
	return commit, nil
}

// cutTail saves the bytes from end on beside the file, then removes them from it.
// A damaged length in a legacy file makes all later commits look like a tail.
func (src source) cutTail(end int64) (saved string, err error) {
	saved = fmt.Sprintf("%s.tail-%d", src.Name(), end)
	for n := 2; ; n++ {
		err = createWhole(saved, src.info.Mode().Perm(), func(to io.Writer) error {
			size := src.info.Size() - end
			_, err := io.CopyN(to, io.NewSectionReader(src, end, size), size)
			return err
		})
		if !errors.Is(err, fs.ErrExist) {
			break
		}
		saved = fmt.Sprintf("%s.tail-%d-%d", src.Name(), end, n)
	}
	if err != nil {
		return "", diskError("save the torn tail as", saved, err)
	}
	if err := src.truncate(end); err != nil {
		return "", diskError("cut the torn tail off", src.Name(), err)
	}
	return saved, nil
}

// truncate goes by name, since Windows cannot cut a file that is open for appending.
func (src source) truncate(size int64) error {
	if err := os.Truncate(src.Name(), size); err != nil {
		return err
	}
	return src.Sync()
}

// append adds a record to a file of the given size, or tries to leave no trace of it.
func (f *file) append(src source, size int64, record *pending) error {
	disk := f.disk(src.File)
	err := record.writeTo(disk)
	if err == nil {
		err = disk.Sync()
		if err == nil {
			return nil
		}
	}
	f.failure = providers.Errorf(providers.CodeFailed,
		"A write to %s failed, so this connection no longer trusts what it has read. Close the file and open it again.", texts.Name(f.path))
	registry.Lock()
	f.forget()
	registry.Unlock()

	err = diskError("write to", f.path, err)
	if src.truncate(size) != nil {
		return providers.Errorf(providers.CodeOutcomeUnknown, "%w The commit may or may not be in the file: open it again and look.", err)
	}
	return providers.Errorf(providers.CodeOf(err), "%w Nothing was committed. Open the file again before you go on.", err)
}
