package sqlite

import (
	"encoding/hex"
	"strings"

	"keyplan/providers/relational"
)

var syntax = relational.Syntax{
	Title:    title,
	Attaches: true,
	Queries:  relational.WordsOf("select with values"),
	Commands: relational.WordsOf(`alter analyze attach begin commit create delete detach drop end explain insert pragma
		reindex release replace rollback savepoint update vacuum`),
	Pure:         pure,
	BarePragmas:  barePragmas,
	QueryPragmas: queryPragmas,
	System: func(schema, table string) bool {
		return schema == "temp" || strings.HasPrefix(table, "sqlite_") || strings.HasPrefix(table, "pragma_") ||
			table == "dbstat"
	},
	Text:      relational.JoinedText("char"),
	Bytes:     func(value string) string { return "x'" + hex.EncodeToString([]byte(value)) + "'" },
	Glob:      true,
	Untyped:   true,
	OrdersAll: true,
	Sample:    "WHERE random() & 0xffffffff < %g * 0x100000000",
}

var (
	barePragmas = relational.WordsOf(`analysis_limit application_id auto_vacuum automatic_index busy_timeout
		cache_size cache_spill cell_size_check checkpoint_fullfsync collation_list compile_options data_version
		database_list defer_foreign_keys encoding foreign_keys freelist_count fullfsync function_list hard_heap_limit
		ignore_check_constraints journal_mode journal_size_limit legacy_alter_table locking_mode max_page_count
		mmap_size module_list page_count page_size pragma_list query_only read_uncommitted recursive_triggers
		reverse_unordered_selects schema_version secure_delete soft_heap_limit synchronous temp_store threads
		trusted_schema user_version wal_autocheckpoint writable_schema`)
	queryPragmas = relational.WordsOf(`foreign_key_check foreign_key_list index_info index_list index_xinfo
		integrity_check quick_check table_info table_list table_xinfo`)

	functions = relational.WordsOf(`abs changes char coalesce concat concat_ws format glob hex if ifnull iif instr
		last_insert_rowid length like likelihood likely lower ltrim match max min nullif octet_length printf quote
		random randomblob replace round rtrim sign soundex sqlite_compileoption_get sqlite_compileoption_used
		sqlite_source_id sqlite_version substr substring subtype total_changes trim typeof unhex unicode unistr
		unistr_quote unlikely upper zeroblob -> ->> avg count group_concat median percentile percentile_cont
		percentile_disc string_agg sum total cume_dist dense_rank first_value lag last_value lead nth_value ntile
		percent_rank rank row_number current_date current_time current_timestamp date datetime julianday strftime time
		timediff unixepoch acos acosh asin asinh atan atan2 atanh ceil ceiling cos cosh degrees exp floor ln log log10
		log2 mod pi pow power radians sin sinh sqrt tan tanh trunc bm25 highlight matchinfo offsets snippet json jsonb`)
)

func pure(function string) bool {
	if pragma, ok := strings.CutPrefix(function, "pragma_"); ok {
		return barePragmas(pragma) || queryPragmas(pragma)
	}
	return functions(function) || strings.HasPrefix(function, "json_") || strings.HasPrefix(function, "jsonb_")
}
