package store

import (
	"hash/crc32"
	"io"
	"os"
	"slices"

	"keyplan/internal/texts"
	"keyplan/providers"
)

// blockSize is the least that is read to check a value.
const blockSize = 1024

// fingerprint is a checksum of each block of a file's first end bytes. It tells
// whether bytes that are read again are still those that were verified.
type fingerprint struct {
	end    int64
	blocks []uint32
	// last is the checksum of the unfinished block.
	last uint32
}

func (f *fingerprint) add(b []byte) {
	for len(b) > 0 {
		size := min(len(b), int(blockSize-f.end%blockSize))
		f.last, f.end, b = crc32.Update(f.last, crc32.IEEETable, b[:size]), f.end+int64(size), b[size:]
		if f.end%blockSize == 0 {
			f.blocks, f.last = append(f.blocks, f.last), 0
		}
	}
}

// rewound returns the fingerprint up to end. f is before with a stretch added.
func (f fingerprint) rewound(end int64, before fingerprint, stretch io.ReaderAt) (fingerprint, error) {
	if end == f.end {
		return f, nil
	}
	back := before
	if whole := end / blockSize; whole*blockSize > before.end {
		back = fingerprint{end: whole * blockSize, blocks: f.blocks[:whole]}
	}
	rest := make([]byte, end-back.end)
	_, err := stretch.ReadAt(rest, back.end-before.end)
	back.add(rest)
	return back, err
}

// read returns the bytes between two offsets, and false if the file no longer has
// them. It reuses a buffer.
func (f fingerprint) read(file io.ReaderAt, from, to int64, buffer *[]byte) ([]byte, bool) {
	start, end := from/blockSize*blockSize, min((to+blockSize-1)/blockSize*blockSize, f.end)
	data := slices.Grow((*buffer)[:0], int(end-start))[:end-start]
	*buffer = data
	if _, err := file.ReadAt(data, start); err != nil {
		return nil, false
	}
	number := int(start / blockSize)
	for block := range slices.Chunk(data, blockSize) {
		want := f.last
		if number < len(f.blocks) {
			want = f.blocks[number]
		}
		number++
		if crc32.ChecksumIEEE(block) != want {
			return nil, false
		}
	}
	return data[from-start : to-start], true
}

// matches reports whether the file still has the bytes between two offsets.
func (f fingerprint) matches(file io.ReaderAt, from, to int64) bool {
	var buffer []byte
	for ; from < to; from += readChunk {
		if _, ok := f.read(file, from, min(from+readChunk, to), &buffer); !ok {
			return false
		}
	}
	return true
}

// Values reads the values of one snapshot, for one goroutine. It opens the file
// only if it needs to, so it must be closed. A value is exactly what the snapshot
// saw: if the file has lost it since, reading fails with [providers.CodeStale].
type Values struct {
	snapshot *Snapshot
	file     *os.File
	buffer   []byte
}

// Values returns a reader of the snapshot's values.
func (s *Snapshot) Values() *Values { return &Values{snapshot: s} }

// Close lets go of the file.
func (v *Values) Close() {
	if v.file != nil {
		v.file.Close()
	}
}

// Entry returns a slot with its value.
func (v *Values) Entry(slot Slot) (Entry, error) {
	entry := Entry{Key: slot.Key, Value: slot.held, Exists: slot.Exists}
	if slot.offset == 0 {
		return entry, nil
	}
	data, err := v.read(slot.offset, slot.offset+slot.Length)
	entry.Value = v.keep(data)
	return entry, err
}

// keep returns a part of what was just read, for good.
func (v *Values) keep(data []byte) string {
	if len(data) < readChunk {
		return string(data)
	}
	// A large value takes the buffer, to spare a copy.
	v.buffer = nil
	return text(data)
}

// read returns the bytes between two offsets, which are valid until the next call.
func (v *Values) read(from, to int64) ([]byte, error) {
	if err := checkMemory(to - from); err != nil {
		return nil, err
	}
	if v.file == nil {
		src, err := openSource(v.snapshot.path, openToRead)
		if err != nil {
			return nil, err
		}
		v.file = src.File
	}
	data, ok := v.snapshot.file.read(v.file, from, to, &v.buffer)
	if !ok {
		return nil, providers.Errorf(providers.CodeStale,
			"%s no longer holds what was read from it: it was cut, replaced or damaged. Run this again, or open the file again.", texts.Name(v.snapshot.path))
	}
	return data, nil
}
