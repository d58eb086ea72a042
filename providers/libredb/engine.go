// Package libredb is the engine for .libredb files: the five verbs, the catalog,
// and the views that an append-only log allows. The bytes, the index and the lock
// are in package store.
package libredb

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"

	"keyplan/providers"
	"keyplan/providers/libredb/store"
	"keyplan/providers/panels"
)

// Engine declares LibreDB.
var Engine = &providers.Engine{
	ID:    "libredb",
	Title: "LibreDB",
	Labels: providers.Labels{
		Entity: "Key Prefix", Entities: "Key Prefixes", Item: "key", Items: "keys", Browse: "Scan Keys",
		StatementLanguage: "A statement is one line with one of five verbs: `get KEY`, `put KEY VALUE`, `delete KEY`, " +
			"`prefix PREFIX` (every entry whose key starts with PREFIX) and `range START END` (keys from START up to but not including END, in byte order). " +
			"A key is matched exactly, with no wildcard: the entries of a row shown as NAME:* are read with `prefix NAME:`. " +
			"Put a JSON value, or any word with spaces, inside single quotes, and write \\' for a single quote there. " +
			"There is no SQL, no filter on values, no counting, no expiry and no second command.",
		Example: "prefix users:",
	},
	Capabilities: providers.Capabilities{TablesAreDerivedGroupings: true, ScanIsLocal: true, PlainValues: true},
	File:         &providers.FileKind{Extension: ".libredb", Sniff: store.Sniff, Create: store.Create, Salvage: salvage},
	Open: func(ctx context.Context, config providers.Config) (providers.Provider, error) {
		p, err := open(ctx, config.Path)
		if err != nil {
			return nil, err
		}
		return p, nil
	},
	Scratch: scratch,
}

type provider struct {
	file *store.Handle
	// opened is where following starts.
	opened store.Mark
	// holder is who held the lock when that was last looked at.
	holder atomic.Pointer[store.Holder]
	// bounded and whole keep the last inventory of each kind.
	bounded, whole atomic.Pointer[reading]
	// scratchDir, if set, is removed on Close.
	scratchDir string
}

var _ interface {
	providers.Provider
	providers.KeyStore
	providers.Bulk
	panels.Monitor
	providers.Follower
	providers.Archive
} = (*provider)(nil)

func open(ctx context.Context, path string) (*provider, error) {
	file, err := store.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	p := &provider{file: file, opened: file.Last().Mark()}
	p.lookAtLock()
	return p, nil
}

func salvage(ctx context.Context, from, to string) (int, error) {
	saved, err := store.Salvage(ctx, from, to)
	if err != nil {
		return 0, err
	}
	return visible(saved).Len(), nil
}

func scratch(ctx context.Context, setup [][]string) (providers.Provider, error) {
	dir, err := os.MkdirTemp("", "keyplan-scratch-")
	if err != nil {
		return nil, providers.Errorf(providers.CodeFailed, "Could not make a folder for a scratch database: %w. Check the temporary folder.", err)
	}
	p, err := createWith(ctx, filepath.Join(dir, "scratch.libredb"), setup)
	if err != nil {
		os.RemoveAll(dir)
		return nil, err
	}
	p.scratchDir = dir
	return p, nil
}

// createWith makes a database of [key, value] rows, which may have reserved keys.
func createWith(ctx context.Context, path string, rows [][]string) (*provider, error) {
	if err := store.Create(path); err != nil {
		return nil, err
	}
	p, err := open(ctx, path)
	if err != nil {
		return nil, err
	}
	_, err = p.file.Write(ctx, func(tx *store.Tx) error {
		for i, row := range rows {
			if len(row) != 2 {
				return providers.Errorf(providers.CodeInvalid, "Row %d of the LibreDB setup is not a key and a value. Give it exactly those two.", i+1)
			}
			if err := tx.Add(store.Entry{Key: row[0], Value: row[1], Exists: true}); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *provider) Dialect() providers.Dialect { return dialect{p.file} }

func (p *provider) Close() error {
	p.file.Close()
	if p.scratchDir != "" {
		return os.RemoveAll(p.scratchDir)
	}
	return nil
}
