// Package duckdb is the engine for DuckDB files.
//
// DuckDB's library is large, so it is linked only under the build tag duckdb. Without
// the tag the engine still recognises such a file, and says how to get support.
package duckdb

import (
	"bytes"

	"keyplan/providers"
	"keyplan/providers/relational"
)

const title = "DuckDB"

// Engine declares DuckDB.
var Engine = &providers.Engine{
	ID:      "duckdb",
	Title:   title,
	Labels:  relational.Labels(title, "SHOW TABLES"),
	File:    &providers.FileKind{Sniff: sniff},
	Open:    open,
	Scratch: scratch,
}

// sniff looks for the magic bytes, which follow the header's checksum.
func sniff(head []byte) bool {
	const checksumBytes = 8
	return len(head) > checksumBytes && bytes.HasPrefix(head[checksumBytes:], []byte("DUCK"))
}
