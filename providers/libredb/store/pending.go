package store

import (
	"hash/crc32"
	"io"
)

// partSize is the most that one write to the file carries.
const partSize = 4 << 20

// pending is the bytes of a commit that is being built. They are held in parts, so
// that a large commit is never copied as it grows.
type pending struct {
	// There is a first part, which is not empty. Every part but the last has partSize bytes.
	parts [][]byte
	size  int64
}

func (p *pending) add(b []byte) error {
	for len(b) > 0 {
		if p.size%partSize == 0 {
			// Committing needs about as much again, for the log and the index.
			if err := checkMemory(p.size + partSize); err != nil {
				return err
			}
			p.parts = append(p.parts, make([]byte, 0, partSize))
		}
		last := &p.parts[len(p.parts)-1]
		size := min(len(b), partSize-len(*last))
		*last, p.size, b = append(*last, b[:size]...), p.size+int64(size), b[size:]
	}
	return nil
}

// checksum returns that of the bytes from an offset in the first part.
func (p *pending) checksum(from int) (sum uint32) {
	for _, part := range p.parts {
		sum, from = crc32.Update(sum, crc32.IEEETable, part[from:]), 0
	}
	return sum
}

func (p *pending) ReadAt(b []byte, offset int64) (n int, err error) {
	for n < len(b) {
		at := offset + int64(n)
		if at >= p.size {
			return n, io.EOF
		}
		n += copy(b[n:], p.parts[at/partSize][at%partSize:])
	}
	return n, nil
}

func (p *pending) writeTo(w io.Writer) error {
	for _, part := range p.parts {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}
