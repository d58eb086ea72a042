package workbench

import (
	"encoding/binary"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"keyplan/providers"
)

// nameList is the keys that a preview has fixed. It is held compressed, so that ten
// million names take tens of megabytes.
type nameList struct {
	count int64
	// sample is all of the names, or if there are more, sampledNames of them chosen at random.
	sample []string
	// packed are full blocks, and open is the last. A name is its length and its bytes.
	packed [][]byte
	open   []byte
}

const (
	sampledNames   = 4000
	nameBlockBytes = 128 << 10
)

var packing = sync.OnceValues(func() (*zstd.Encoder, *zstd.Decoder) {
	// Neither fails with these options.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	return encoder, decoder
})

func (l *nameList) add(name string) {
	l.count++
	if len(l.sample) < sampledNames {
		l.sample = append(l.sample, strings.Clone(name))
	} else if at := rand.Int64N(l.count); at < sampledNames {
		l.sample[at] = strings.Clone(name)
	}
	l.open = append(binary.AppendUvarint(l.open, uint64(len(name))), name...)
	if len(l.open) >= nameBlockBytes {
		encoder, _ := packing()
		l.packed, l.open = append(l.packed, slices.Clone(encoder.EncodeAll(l.open, nil))), l.open[:0]
	}
}

// all yields the names in the order in which they were added.
func (l *nameList) all() iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range len(l.packed) + 1 {
			block := l.open
			if i < len(l.packed) {
				_, decoder := packing()
				block, _ = decoder.DecodeAll(l.packed[i], nil) // it was packed above
			}
			for text, at := string(block), 0; at < len(block); {
				size, width := binary.Uvarint(block[at:])
				if !yield(text[at+width:][:size]) {
					return
				}
				at += width + int(size)
			}
		}
	}
}

// deletes returns a write that deletes each key. progress may be nil.
func (l *nameList) deletes(progress providers.Progress) providers.Writes {
	return func(yield func(*providers.Write, error) bool) {
		var done int64
		for name := range l.all() {
			write := &providers.Write{}
			write.Name = name
			if !yield(write, nil) {
				return
			}
			done++
			progress.Report(done, l.count)
		}
	}
}
