package format

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"keyplan/providers"
)

// No input makes the reader panic or go on without end, and a value that decodes has the length that it tells.
func FuzzValues(f *testing.F) {
	// The seeds are the smallest file of one key for each encoding that the servers wrote.
	type kind struct {
		Encoding
		valkey bool
	}
	seeds := map[kind][]byte{}
	paths, _ := filepath.Glob("../testdata/*.rdb")
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		s, _ := NewScanner(bytes.NewReader(data), int64(len(data)))
		for s.Next() {
			seed := slices.Concat(data[:headerBytes], []byte{byte(s.Key.Encoding), 0}, data[s.Key.Offset:][:s.Key.Size])
			if of := (kind{s.Key.Encoding, s.Version.Valkey && s.Key.Encoding == valkeyHash}); seeds[of] == nil || len(seed) < len(seeds[of]) {
				seeds[of] = seed
			}
		}
	}
	// These are all but 1, 10, 23 and Redis's 22, which only older servers and release candidates write.
	if len(seeds) != 22 {
		f.Fatalf("the fixtures have %d encodings", len(seeds))
	}
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		s, ok := NewScanner(bytes.NewReader(data), int64(len(data)))
		r := NewReader(bytes.NewReader(data), int64(len(data)), s.Version)
		for ok && s.Next() {
			var v Value
			r.Open(&v, s.Key.Place)
			length, err := v.Length()
			record, items := providers.Record{}, 0
			record.Type = s.Key.Type
			for err == nil && !v.Done() {
				err = v.Next(&record)
				items += len(record.Items)
			}
			// A stream keeps its length apart from its entries.
			if err == nil && length != providers.Unknown && v.State() == nil && int64(items) != length {
				t.Errorf("%d items, and a length of %d", items, length)
			}
		}
	})
}
