// Package store reads and writes .libredb files.
//
// A file is an append-only log of checksummed records, one for each commit. The
// store verifies it in one pass and keeps its own log of the ops in memory, under a
// sorted index of the live ones. In a large file the values stay on the disk, and
// are checked against a fingerprint whenever they are read. The file is never
// mapped, because another program may cut or overwrite it at any time.
//
// A [Snapshot] is the database at one moment. It never changes, and the strings
// that it hands out stay valid for good. [Handle.Read] returns the current one
// after reading whatever was appended since the last call.
//
// Reading takes no lock and creates nothing. [Handle.Write] takes LibreDB's own
// lock file, catches up, appends one record, syncs it and lets go.
package store
