package postgres

import (
	"encoding/hex"
	"slices"
	"strings"

	"keyplan/providers/relational"
)

var syntax = relational.Syntax{
	Title:          title,
	PostgresLexing: true,
	ExactNames:     true,
	Queries:        relational.WordsOf("select with values table show"),
	Commands: relational.WordsOf(`abort alter analyse analyze begin call checkpoint close cluster comment commit
		copy create deallocate declare delete discard do drop end execute explain fetch grant import insert listen
		load lock merge move notify prepare reassign refresh reindex release reset revoke rollback savepoint security
		set start truncate unlisten update vacuum`),
	System: func(schema, table string) bool {
		// A sequence can be read like a table, but is not listed as one.
		return schema == "information_schema" || strings.HasPrefix(schema, "pg_") || strings.HasSuffix(table, "_seq") ||
			(schema == "" && strings.HasPrefix(table, "pg_"))
	},
	Refuses: func(words []string) string {
		if len(words) > 0 && words[0] == "copy" && (slices.Contains(words, "stdin") || slices.Contains(words, "stdout")) {
			return "COPY with STDIN or STDOUT needs psql. Use INSERT, or run a SELECT and save its result."
		}
		return ""
	},
	Text:      quoteText,
	Bytes:     func(value string) string { return "decode('" + hex.EncodeToString([]byte(value)) + "', 'hex')" },
	EmptyList: "{}",
	Sample:    "WHERE random() < %g",
}

// quoteText gives a literal that means the same whatever standard_conforming_strings is.
func quoteText(text string) string {
	if !strings.ContainsAny(text, "\\\r\x00") {
		return relational.QuoteText(text)
	}
	return "E" + relational.QuoteText(strings.NewReplacer(`\`, `\\`, "\r", `\r`, "\x00", `\000`).Replace(text))
}
