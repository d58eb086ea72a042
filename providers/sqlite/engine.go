// Package sqlite is the engine for SQLite files.
package sqlite

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/mattn/go-sqlite3"

	"keyplan/providers"
	"keyplan/providers/relational"
)

// Engine declares SQLite.
var Engine = &providers.Engine{
	ID:     "sqlite",
	Title:  title,
	Labels: relational.Labels("SQLite", "SELECT name, type FROM sqlite_schema"),
	File: &providers.FileKind{
		Sniff: func(head []byte) bool { return bytes.HasPrefix(head, []byte("SQLite format 3\x00")) },
	},
	Open: func(ctx context.Context, config providers.Config) (providers.Provider, error) {
		database, err := open(ctx, &file{path: config.Path, readOnly: config.ReadOnly})
		if err != nil {
			return nil, err
		}
		return database, nil
	},
	Scratch: scratch,
}

const title = "SQLite"

// file is one database file.
type file struct {
	path     string
	readOnly bool
	// hadLog is true if a write-ahead log lay beside the file when it was opened.
	hadLog bool
	// scratchDir is removed on Close, unless it is "".
	scratchDir string
}

func open(ctx context.Context, f *file) (*relational.Database, error) {
	var err error
	if f.path, err = relational.ResolveFile(f.path); err != nil {
		return nil, err
	}
	_, err = os.Stat(f.logPath())
	f.hadLog = err == nil
	first, err := f.Connect(ctx, relational.ForReading)
	if err != nil {
		return nil, err
	}
	version, _, _ := sqlite3.Version()
	status := providers.Status{Address: f.path, Version: title + " " + version}
	return relational.New(f, first, &relational.Dialect{Syntax: syntax}, status), nil
}

func scratch(ctx context.Context, setup [][]string) (providers.Provider, error) {
	dir, err := os.MkdirTemp("", "keyplan-sqlite-")
	if err != nil {
		return nil, err
	}
	f := &file{path: filepath.Join(dir, "scratch.sqlite"), scratchDir: dir}
	if err := os.WriteFile(f.path, nil, 0o600); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	database, err := open(ctx, f)
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return database.Fill(ctx, setup)
}

func (f *file) logPath() string { return f.path + "-wal" }

// Close leaves the directory as it was found. To read a file in WAL mode SQLite
// makes a log and an index beside it, and only a connection that may write removes
// them, when it is the last to close.
func (f *file) Close() error {
	if f.scratchDir != "" {
		return os.RemoveAll(f.scratchDir)
	}
	if log, err := os.Stat(f.logPath()); err != nil || f.hadLog || (f.readOnly && log.Size() > 0) {
		return nil
	}
	if last, err := f.dial("rw"); err == nil {
		return last.Close()
	}
	return nil
}
