package store

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"os"
	"runtime"

	"keyplan/providers"
)

const (
	// readChunk is how much is read before it is handed on to be verified.
	readChunk = 2 << 20
	maxReads  = 8
	// anchorSize is how much of each end of the known log is read again, to tell
	// an append from another file that was copied over it.
	anchorSize = 4096
)

// source is an open database file, with what was known of it before it was read.
type source struct {
	*os.File
	info os.FileInfo
}

// openSource opens an existing, regular file.
func openSource(path string, flag int) (source, error) {
	// Opening a pipe would block, and opening a device may disturb it.
	if _, err := statRegular(path); err != nil {
		return source{}, err
	}
	file, err := os.OpenFile(path, flag, 0)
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

func statRegular(path string) (os.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, diskError("open", path, err)
	case info.IsDir():
		return nil, notADatabase(path, "it is a folder")
	case !info.Mode().IsRegular():
		return nil, notADatabase(path, "it is a pipe, a socket or a device")
	}
	return info, nil
}

// identify tells the format of a file that is not empty from its first bytes, so
// that a foreign file is refused before memory is set aside for it.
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
				providers.Name(src.Name()), version)
		}
		return V1, nil
	case !Sniff(head) || length(head) > src.info.Size()-int64(Legacy.frameSize()):
		return 0, notADatabase(src.Name(), noFirstRecord)
	}
	return Legacy, nil
}

const noFirstRecord = "it starts with neither LibreDB's header nor a whole record"

// replayAfter reads and verifies what follows the whole records of known.
func (src source) replayAfter(ctx context.Context, known *Snapshot) (*replay, error) {
	format, start := known.Format, known.End()
	size := src.info.Size() - start
	if size == 0 {
		return &replay{format: format, start: start}, nil
	}
	if start == 0 {
		var err error
		if format, err = src.identify(); err != nil {
			return nil, err
		}
	}
	if err := afford(size); err != nil {
		return nil, err
	}
	r := newReplay(format, start, allocate[byte](int(size)))
	if err := src.fill(ctx, r); err != nil {
		return nil, err
	}
	if start == 0 && r.good == 0 {
		return nil, notADatabase(src.Name(), noFirstRecord)
	}
	return r, nil
}

// fill reads a replay's data and has each chunk verified as it arrives. Several
// chunks are read at once, since filling new memory costs more than the copy.
func (src source) fill(ctx context.Context, r *replay) error {
	defer r.finish()
	ahead := min(runtime.GOMAXPROCS(0)*2, maxReads)
	var reads []chan error
	for asked, filled := 0, 0; filled < len(r.data) && r.damage == ""; reads = reads[1:] {
		for ; asked < len(r.data) && len(reads) < ahead; asked += readChunk {
			reads = append(reads, src.startRead(r.data[asked:min(asked+readChunk, len(r.data))], r.start+int64(asked)))
		}
		if err := cmp.Or(<-reads[0], ctx.Err()); err != nil {
			return err
		}
		filled = min(filled+readChunk, len(r.data))
		if err := r.advance(filled); err != nil {
			return err
		}
	}
	return nil
}

func (src source) startRead(chunk []byte, offset int64) chan error {
	done := make(chan error, 1)
	go func() {
		defer close(done)
		if _, err := src.ReadAt(chunk, offset); err != nil {
			done <- diskError("read", src.Name(), err)
		}
	}()
	return done
}

// continues reports whether the file still starts with the log that was read when
// it was as seen describes it.
func (src source) continues(known log, seen os.FileInfo) bool {
	end := known.end()
	switch {
	case !os.SameFile(src.info, seen) || src.info.Size() < end:
		return false
	case src.info.Size() == seen.Size() && !src.info.ModTime().Equal(seen.ModTime()):
		// It was written to and did not grow, so the change may be anywhere.
		return src.holds(known, 0, end)
	}
	return src.holds(known, 0, min(anchorSize, end)) && src.holds(known, max(anchorSize, end-anchorSize), end)
}

// holds reports whether the file has the log's bytes between two offsets.
func (src source) holds(known log, from, to int64) bool {
	if from >= to {
		return true
	}
	buffer := make([]byte, min(to-from, readChunk))
	for from < to {
		chunk := buffer[:min(to-from, readChunk)]
		if _, err := src.ReadAt(chunk, from); err != nil {
			return false
		}
		for len(chunk) > 0 {
			want := known.at(from)
			size := min(len(want), len(chunk))
			if !bytes.Equal(chunk[:size], want[:size]) {
				return false
			}
			chunk, from = chunk[size:], from+int64(size)
		}
	}
	return true
}
