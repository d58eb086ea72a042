package store

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"os"

	"keyplan/internal/files"
	"keyplan/internal/texts"
	"keyplan/providers"
)

// anchorSize is how much of each end of the known bytes is read again, to tell an
// append from another file that was copied over them.
const anchorSize = 4096

// source is an open database file, with what was known of it before it was read.
type source struct {
	*os.File
	info os.FileInfo
}

// openSource opens an existing, regular file.
func openSource(path string, open func(string) (*os.File, error)) (source, error) {
	// Opening a pipe would block, and opening a device may disturb it.
	if _, err := statRegular(path); err != nil {
		return source{}, err
	}
	file, err := open(path)
	if err != nil {
		return source{}, diskError("open", path, err)
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return source{}, diskError("open", path, err)
	}
	return source{file, info}, nil
}

func openToAppend(path string) (*os.File, error) { return os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0) }

func statRegular(path string) (os.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, diskError("open", path, err)
	case info.IsDir():
		return nil, notADatabase(path, "it is a folder")
	case !files.IsFile(info):
		return nil, notADatabase(path, "it is a pipe, a socket or a device")
	}
	return info, nil
}

// identify tells the format of a file that is not empty from its first bytes, so
// that a foreign file is refused without reading on.
func (src source) identify() (Format, error) {
	head := make([]byte, min(src.info.Size(), 16))
	if _, err := src.ReadAt(head, 0); err != nil {
		return 0, diskError("read", src.Name(), err)
	}
	switch {
	case len(head) < len(v1Header):
		return 0, notADatabase(src.Name(), "it is too short to hold a header")
	case bytes.HasPrefix(head, []byte(magic)):
		if version := binary.BigEndian.Uint16(head[len(magic):]); version != 1 {
			return 0, providers.Errorf(providers.CodeUnsupportedVersion,
				"%s says that it has LibreDB format version %d, and Keyplan reads version 1 and the legacy format. Check the file, or look for a newer Keyplan.",
				texts.Name(src.Name()), version)
		}
		return V1, nil
	case !Sniff(head) || length(head) > src.info.Size()-int64(Legacy.frameSize()):
		return 0, notADatabase(src.Name(), noFirstRecord)
	}
	return Legacy, nil
}

const noFirstRecord = "it starts with neither LibreDB's header nor a whole record"

// readAfter returns the snapshot that follows known, which is nil to start afresh.
// damage is as [Snapshot.extended] gives it.
func (src source) readAfter(ctx context.Context, known *Snapshot) (next *Snapshot, damage string, err error) {
	if known == nil {
		known = &Snapshot{lineage: ids.Add(1), path: src.Name()}
	}
	start, size := known.End(), src.info.Size()
	if start == 0 && size > 0 {
		known = new(*known)
		if known.Format, err = src.identify(); err != nil {
			return nil, "", err
		}
	}
	next, damage, err = known.extended(ctx, io.NewSectionReader(src, start, size-start), 0)
	if err == nil && size > 0 && next.End() == 0 {
		return nil, "", notADatabase(src.Name(), noFirstRecord)
	}
	return next, damage, err
}

// continues reports whether the file still starts with the bytes that were read
// when it was as seen describes it.
func (src source) continues(known fingerprint, seen os.FileInfo) bool {
	end := known.end
	switch {
	case !os.SameFile(src.info, seen) || src.info.Size() < end:
		return false
	case src.info.Size() == seen.Size() && !src.info.ModTime().Equal(seen.ModTime()):
		// It was written to and did not grow, so the change may be anywhere.
		return known.matches(src, 0, end)
	}
	return known.matches(src, 0, min(anchorSize, end)) && known.matches(src, max(anchorSize, end-anchorSize), end)
}
