package store

import (
	"context"
	"io"
)

const (
	// readChunk is small enough to still be in the cache when it is looked at.
	readChunk = 256 << 10
	// readAhead is how many chunks may wait for a stream.
	readAhead = 4
)

// stream is one reader's pass through a stretch of the file.
type stream struct {
	chunks chan []byte
	// at is the offset of chunk in the file, and end that of the stretch's end.
	at, end int64
	chunk   []byte
	joined  []byte
}

func newStream(start, end int64) *stream {
	return &stream{chunks: make(chan []byte, readAhead), at: start, end: end}
}

// feed reads a stretch once for all the streams, until ctx ends, and adds it to a
// fingerprint. Every stream gets the same chunks.
func feed(ctx context.Context, from *io.SectionReader, sums *fingerprint, streams ...*stream) error {
	for _, s := range streams {
		defer close(s.chunks)
	}
	// A buffer is free again once every stream has taken the chunk after it.
	var ring [readAhead + 2][]byte
	for n, at := 0, int64(0); at < from.Size() && ctx.Err() == nil; n, at = n+1, at+readChunk {
		size, buffer := min(from.Size()-at, readChunk), &ring[n%len(ring)]
		if *buffer == nil {
			*buffer = make([]byte, size)
		}
		chunk := (*buffer)[:size]
		if _, err := from.ReadAt(chunk, at); err != nil {
			return err
		}
		sums.add(chunk)
		for _, s := range streams {
			s.chunks <- chunk
		}
	}
	return nil
}

// some returns between 1 and limit bytes, which are valid until the next call. It
// returns none if the feed has stopped.
func (s *stream) some(limit int64) []byte {
	if len(s.chunk) == 0 {
		s.chunk = <-s.chunks
	}
	b := s.chunk[:min(limit, int64(len(s.chunk)))]
	s.chunk, s.at = s.chunk[len(b):], s.at+int64(len(b))
	return b
}

// take is like some for exactly size bytes, and returns nil if the feed has stopped.
func (s *stream) take(size int) []byte {
	if size <= len(s.chunk) {
		b := s.chunk[:size]
		s.chunk, s.at = s.chunk[size:], s.at+int64(size)
		return b
	}
	return s.join(size)
}

func (s *stream) join(size int) []byte {
	for s.joined = s.joined[:0]; len(s.joined) < size; {
		b := s.some(int64(size - len(s.joined)))
		if len(b) == 0 {
			return nil
		}
		s.joined = append(s.joined, b...)
	}
	return s.joined
}

// skip reports false if the feed stops first.
func (s *stream) skip(size int64) bool {
	for size > 0 {
		b := s.some(size)
		if len(b) == 0 {
			return false
		}
		size -= int64(len(b))
	}
	return true
}

// drain lets the feed go on without this stream.
func (s *stream) drain() {
	for range s.chunks {
	}
}
