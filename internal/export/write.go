// Package export reads and writes Keyplan's export files: JSON Lines with a header,
// a line for each key or part of a key, and a closing line that counts them, so
// that a file which was cut short is never taken for a whole one.
package export

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"slices"
	"strconv"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

const (
	formatName = "keyplan-export"
	version    = 1
	// maxLineBytes holds the largest value that Redis allows, 512 MB, when encoded.
	maxLineBytes = math.MaxInt32
)

// Write streams the records that source emits, and returns how many keys they
// make. If it fails, what was written lacks the closing line.
func Write(
	w io.Writer, engineID string, source func(emit func(*providers.Record) error) error,
) (keys int64, err error) {
	out := bufio.NewWriterSize(w, 256<<10)
	fmt.Fprintf(out, `{"format":%q,"version":%d,"engine":%s}`+"\n", formatName, version, texts.AppendJSON(nil, engineID))
	var records int64
	var line []byte
	err = source(func(record *providers.Record) (err error) {
		line, err = appendRecord(line[:0], record)
		if err != nil {
			return err
		}
		if len(line) >= maxLineBytes {
			return providers.Errorf(providers.CodeTooLarge, "The key %s takes over 2 GiB as text. Save its value to a file instead.", texts.Name(record.Name))
		}
		if _, err := out.Write(line); err != nil {
			return writeError(err)
		}
		records++
		if !record.Continues {
			keys++
		}
		return nil
	})
	if err != nil {
		return keys, err
	}
	fmt.Fprintf(out, `{"end":true,"keys":%d,"records":%d}`+"\n", keys, records)
	if err := out.Flush(); err != nil {
		return keys, writeError(err)
	}
	return keys, nil
}

func writeError(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err // The path is that of a temporary file.
	}
	return providers.Errorf(providers.CodeFailed, "The export could not be written (%w). Free some space or choose another place.", err)
}

// hasItems reports whether a type's content is Items, not Value.
func hasItems(t inventory.ValueType) bool {
	switch t {
	case inventory.TypeHash, inventory.TypeList, inventory.TypeSet, inventory.TypeZSet, inventory.TypeStream:
		return true
	}
	return false
}

func appendRecord(out []byte, record *providers.Record) ([]byte, error) {
	out = texts.AppendJSON(append(out, `{"key":`...), record.Name)
	out = texts.AppendJSON(append(out, `,"type":`...), string(cmp.Or(record.Type, inventory.TypeString)))
	if record.Continues {
		out = append(out, `,"continues":true`...)
	}
	if record.ExpiresAt != 0 {
		out = strconv.AppendInt(append(out, `,"expires_at":`...), record.ExpiresAt, 10)
	}
	if hasItems(record.Type) {
		out = appendList(append(out, `,"items":`...), record.Items, func(out []byte, item providers.Item) []byte {
			return appendItem(out, record.Type, item)
		})
	} else {
		// Growing by steps would copy a long value several times.
		out = texts.AppendJSON(append(slices.Grow(out, len(record.Value)*4/3+64), `,"value":`...), record.Value)
	}
	if record.Stream != nil {
		state, err := json.Marshal(record.Stream)
		if err != nil {
			return nil, err
		}
		out = append(append(out, `,"stream":`...), state...)
	}
	return append(out, "}\n"...), nil
}

func appendItem(out []byte, t inventory.ValueType, item providers.Item) []byte {
	if t == inventory.TypeList || t == inventory.TypeSet {
		return texts.AppendJSON(out, item.Value)
	}
	out = append(texts.AppendJSON(append(out, '['), item.Name), ',')
	if t == inventory.TypeStream {
		out = appendList(out, item.Fields, texts.AppendJSON)
	} else {
		out = texts.AppendJSON(out, item.Value)
	}
	if item.ExpiresAt != 0 {
		out = strconv.AppendInt(append(out, ','), item.ExpiresAt, 10)
	}
	return append(out, ']')
}

func appendList[T any](out []byte, list []T, appendOne func([]byte, T) []byte) []byte {
	out = append(out, '[')
	for i, element := range list {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendOne(out, element)
	}
	return append(out, ']')
}
