// Package store reads and writes .libredb files.
//
// A file is an append-only log of checksummed records, one for each commit. The
// store keeps a private copy of the log in memory, with a sorted index of the
// offsets of the live entries. It does not map the file, because another program
// may cut or overwrite that at any time.
//
// A [Snapshot] is the database at one moment. It never changes, and the strings
// that it hands out point into the copy and stay valid for good. [Handle.Read]
// returns the current one after reading whatever was appended since the last call.
//
// Reading takes no lock and creates nothing. [Handle.Write] takes LibreDB's own
// lock file, catches up, appends one record, syncs it and lets go.
package store
