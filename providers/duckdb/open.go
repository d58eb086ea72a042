//go:build duckdb

package duckdb

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	duck "github.com/duckdb/duckdb-go-bindings"

	"keyplan/providers"
	"keyplan/providers/relational"
)

// backend is one provider's use of a file.
type backend struct {
	file     *file
	readOnly bool
	// scratchDir is removed on Close, unless it is "".
	scratchDir string
}

func open(ctx context.Context, config providers.Config) (providers.Provider, error) {
	path, err := relational.ResolveFile(config.Path)
	if err != nil {
		return nil, err
	}
	database, err := (&backend{file: fileAt(path), readOnly: config.ReadOnly}).open(ctx, reading)
	if err != nil {
		return nil, err
	}
	return database, nil
}

func scratch(ctx context.Context, setup [][]string) (providers.Provider, error) {
	dir, err := os.MkdirTemp("", "keyplan-duckdb-")
	if err != nil {
		return nil, err
	}
	database, err := (&backend{file: fileAt(filepath.Join(dir, "scratch.duckdb")), scratchDir: dir}).open(ctx, creating)
	if err != nil {
		return nil, err
	}
	return database.Fill(ctx, setup)
}

func (b *backend) open(ctx context.Context, first mode) (*relational.Database, error) {
	if _, err := b.file.acquire(ctx, first); err != nil {
		return nil, errors.Join(err, b.Close())
	}
	b.file.release(false)
	// DuckDB names a database after its file.
	catalog, _, _ := strings.Cut(filepath.Base(b.file.path), ".")
	status := providers.Status{Address: b.file.path, Version: title + " " + strings.TrimPrefix(duck.LibraryVersion(), "v")}
	return relational.New(b, &conn{backend: b}, &relational.Dialect{Syntax: syntax, Catalog: catalog}, status), nil
}

func (b *backend) Connect(_ context.Context, purpose relational.Purpose) (relational.Conn, error) {
	return &conn{backend: b, purpose: purpose}, nil
}

func (b *backend) Close() error {
	b.file.closeIfIdle()
	if b.scratchDir != "" {
		return os.RemoveAll(b.scratchDir)
	}
	return nil
}
