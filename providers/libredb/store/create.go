package store

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"keyplan/providers"
)

// copyRecordBytes is the size at which a copy starts another record.
const copyRecordBytes = 1 << 20

// Create makes an empty database, and fails if path exists. It has its header from
// the start, so that it is recognised under any name.
func Create(path string) error {
	return saveAs(context.Background(), &Snapshot{}, path, 0o666)
}

// SaveCompacted writes the live entries to a new file in the same format and with
// the same permissions, and fails if path exists.
func (h *Handle) SaveCompacted(ctx context.Context, path string) error {
	snapshot, err := h.Read(ctx)
	if err != nil {
		return err
	}
	info, err := statRegular(h.Path())
	if err != nil {
		return err
	}
	return saveAs(ctx, snapshot, path, info.Mode().Perm()|0o600)
}

// Salvage saves the database as it was before the first damaged record as a new
// file, and returns what it saved. Later commits are left out even if they are
// whole, since they may depend on the lost one.
func Salvage(ctx context.Context, from, to string) (*Snapshot, error) {
	src, err := openSource(from, openToRead)
	if err != nil {
		return nil, err
	}
	defer src.Close()
	readable, _, err := src.readAfter(ctx, nil)
	if err != nil {
		return nil, err
	}
	return readable, saveAs(ctx, readable, to, src.info.Mode().Perm()|0o600)
}

func saveAs(ctx context.Context, s *Snapshot, path string, mode fs.FileMode) error {
	err := createWhole(path, mode, func(to io.Writer) error { return s.writeLive(ctx, to) })
	if _, explained := errors.AsType[*providers.Error](err); err == nil || explained {
		return err
	}
	return cmp.Or(ctx.Err(), diskError("create", path, err))
}

func (s *Snapshot) writeLive(ctx context.Context, to io.Writer) error {
	if _, err := io.WriteString(to, s.Format.header()); err != nil {
		return err
	}
	record, left := make([]byte, s.Format.frameSize()), s.Len()
	for entry, err := range s.Entries(s.Between(0, s.Len())) {
		if err != nil {
			return err
		}
		record = appendOp(record, entry)
		left--
		if left > 0 && len(record) < copyRecordBytes {
			continue
		}
		s.Format.seal(record)
		if _, err := to.Write(record); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		record = record[:s.Format.frameSize()]
	}
	return nil
}

// createWhole makes a file that appears complete and synced, or not at all: half a
// database would open as a smaller one. It fails with [fs.ErrExist] if path exists.
func createWhole(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if _, err := os.Lstat(path); err == nil {
		return fs.ErrExist
	}
	dir := filepath.Dir(path)
	partial, err := os.OpenFile(filepath.Join(dir, ".keyplan-"+randomHex(8)+".tmp"),
		os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	if err := cmp.Or(write(partial), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if err := moveWithoutReplacing(partial.Name(), path); err != nil {
		return err
	}
	return syncDir(dir)
}

func moveWithoutReplacing(from, to string) error {
	err := os.Link(from, to)
	if err == nil {
		return remove(from)
	}
	if _, statErr := os.Lstat(to); !errors.Is(statErr, fs.ErrNotExist) {
		return cmp.Or(statErr, fs.ErrExist)
	}
	// The file system has no hard links.
	return insist(func() error { return os.Rename(from, to) })
}
