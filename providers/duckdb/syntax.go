//go:build duckdb

package duckdb

import (
	_ "embed"
	"encoding/hex"
	"slices"
	"strings"

	"keyplan/providers/relational"
)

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
	Commands: relational.WordsOf(`abort alter analyze attach begin call checkpoint comment commit copy create
		deallocate delete detach drop end execute explain export force import insert load merge pragma prepare reset
		rollback set start truncate update use vacuum`),
	Pure: relational.WordsOf(pureFunctions + rewrittenFunctions),
	BarePragmas: relational.WordsOf(`collations database_list database_size functions metadata_info platform
		show_databases show_tables show_tables_expanded user_agent version`),
	QueryPragmas: relational.WordsOf("show storage_info table_info"),
	System: func(schema, table string) bool {
		prefix, _, cut := strings.Cut(table, "_")
		return schema == "information_schema" || schema == "pg_catalog" || schema == "temp" ||
			(cut && slices.Contains([]string{"duckdb", "sqlite", "pg", "pragma"}, prefix))
	},
	Refuses: func(words []string) string {
		start := strings.Join(words[:min(len(words), 2)], " ") + " "
		if strings.HasPrefix(start, "install ") || start == "force install " ||
			(start == "update extensions " && !slices.Contains(words, "set")) {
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
