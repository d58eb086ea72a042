//go:build duckdb

package duckdb

import (
	"context"
	_ "embed"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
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

// pureFunctions lists the library's functions that change nothing and read no file.
// A test holds it to the library's own catalog.
//
//go:embed pure.txt
var pureFunctions string

// rewrittenFunctions are not in the catalog, as the parser turns them into something else.
const rewrittenFunctions = " date grouping_id if ifnull percentile_cont percentile_disc try unlist unpack"

var syntax = relational.Syntax{
	Title:          title,
	PostgresLexing: true,
	FilesAreTables: true,
	Attaches:       true,
	ExplainWrites:  true,
	Queries:        relational.WordsOf("select with values table from show describe desc summarize pivot unpivot"),
	Commands: relational.WordsOf(`abort alter analyze attach begin call checkpoint comment commit copy create deallocate delete detach
		drop end execute explain export force import insert load merge pragma prepare reset rollback set start truncate update use vacuum`),
	Pure: relational.WordsOf(pureFunctions + rewrittenFunctions),
	BarePragmas: relational.WordsOf(`collations database_list database_size functions metadata_info platform show_databases
		show_tables show_tables_expanded user_agent version`),
	QueryPragmas: relational.WordsOf("show storage_info table_info"),
	System: func(schema, table string) bool {
		return schema == "information_schema" || schema == "pg_catalog" || schema == "temp" ||
			slices.ContainsFunc([]string{"duckdb_", "sqlite_", "pg_", "pragma_"}, func(prefix string) bool { return strings.HasPrefix(table, prefix) })
	},
	Refuses: func(words []string) string {
		start := strings.Join(words[:min(len(words), 2)], " ") + " "
		if strings.HasPrefix(start, "install ") || start == "force install " || (start == "update extensions " && !slices.Contains(words, "set")) {
			return "Keyplan never downloads DuckDB extensions. Install it with the duckdb shell, then LOAD it here."
		}
		return ""
	},
	Text:      relational.JoinedText("chr"),
	Bytes:     func(value string) string { return "from_hex('" + hex.EncodeToString([]byte(value)) + "')" },
	EmptyList: "[]",
	OrdersAll: true,
	Sample:    "WHERE random() < %g",
}
