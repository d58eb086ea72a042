package postgres

import (
	"context"
	"strings"

	"keyplan/providers/inventory"
	"keyplan/providers/relational"
)

const (
	userTables = `c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relnamespace IN (
		SELECT oid FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema'
			AND has_schema_privilege(oid, 'USAGE'))`

	// A table that was never analysed has no reltuples, but the server counts its writes.
	tablesQuery = `SELECT c.oid, n.nspname, c.relname,
			CASE WHEN c.relkind = 'v' THEN 'view' WHEN c.relkind = 'm' THEN 'materialized view'
				WHEN c.relkind = 'f' THEN 'foreign'
				WHEN c.relispartition THEN 'partition' ELSE 'table' END,
			pg_table_is_visible(c.oid),
			CASE WHEN c.reltuples > 0 THEN c.reltuples::bigint
				WHEN c.relkind IN ('r', 'm') THEN nullif(pg_stat_get_live_tuples(c.oid), CASE WHEN c.reltuples < 0 THEN 0 END) END,
			true
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE ` + userTables

	columnsQuery = `SELECT c.oid, a.attname, format_type(a.atttypid, a.atttypmod), a.attnotnull, k.is_primary, k.parent,
			(SELECT attname FROM pg_attribute WHERE attrelid = k.parent AND attnum = k.referenced)
		FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
		LEFT JOIN (SELECT conrelid, attnum, bool_or(contype = 'p') AS is_primary, nullif(max(confrelid), 0) AS parent,
				CASE WHEN sum(cardinality(confkey)) = 1 THEN max(confkey[1]) END AS referenced
			FROM pg_constraint k, unnest(conkey) AS attnum
				WHERE contype IN ('p', 'f') AND NOT ` + partitionCopy + ` GROUP BY 1, 2) k
			ON k.conrelid = c.oid AND k.attnum = a.attnum
		WHERE a.attnum > 0 AND NOT a.attisdropped AND ` + userTables + ` ORDER BY c.oid, a.attnum`

	// partitionCopy is true of the copy of a foreign key that points at one partition of its parent.
	partitionCopy = `(k.conparentid <> 0 AND k.conrelid = (SELECT conrelid FROM pg_constraint WHERE oid = k.conparentid))`

	// pg_get_indexdef would wait for a lock on the table, so an expression is only marked.
	indexesQuery = `SELECT c.oid, x.relname, i.indisunique, coalesce(a.attname, '(expression)')
		FROM pg_index i JOIN pg_class c ON c.oid = i.indrelid JOIN pg_class x ON x.oid = i.indexrelid
		CROSS JOIN unnest(i.indkey::int2[]) WITH ORDINALITY AS k(attnum, place)
		LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = k.attnum
		WHERE k.place <= i.indnkeyatts AND ` + userTables + ` ORDER BY c.oid, x.relname, k.place`
)

func (*server) Catalog(ctx context.Context, read relational.Reader) (*relational.Catalog, error) {
	return relational.ReadCatalog(ctx, read, tablesQuery, columnsQuery, indexesQuery)
}

// The queries of a definition, in which $table is the table's object id.
const (
	// columnTypes follows each column's domains down to its base type.
	columnTypes = `WITH RECURSIVE typed AS (
			SELECT attnum, attname, atttypid AS type, atttypmod AS modifier, attnotnull AS required, atthasdef AS defaulted,
				attidentity <> '' OR attgenerated <> ''
					OR pg_get_serial_sequence(attrelid::regclass::text, attname) IS NOT NULL AS generated
			FROM pg_attribute WHERE attrelid = $table AND attnum > 0 AND NOT attisdropped
			UNION ALL
			SELECT attnum, attname, typbasetype, typtypmod, required OR typnotnull,
				defaulted OR typdefault IS NOT NULL, generated
			FROM typed JOIN pg_type t ON t.oid = type AND typtype = 'd') `

	defineColumns = columnTypes + `SELECT attname,
			coalesce((SELECT 'ENUM(' || string_agg('''' || replace(enumlabel, '''', '''''') || '''', ', '
				ORDER BY enumsortorder) || ')'
				FROM pg_enum WHERE enumtypid = type), format_type(type, modifier)),
			required, generated, defaulted
		FROM typed JOIN pg_type t ON t.oid = type AND typtype <> 'd' ORDER BY attnum`
	defineUnique = `SELECT indexrelid, pg_get_indexdef(indexrelid, place, true)
		FROM pg_index, generate_series(1, indnkeyatts) AS place
			WHERE indrelid = $table AND indisunique ORDER BY indexrelid, place`
	defineForeignKeys = `SELECT k.oid, a.attname, n.nspname, p.relname, b.attname
		FROM pg_constraint k CROSS JOIN unnest(conkey, confkey) AS pair(child, parent)
		JOIN pg_attribute a ON a.attrelid = conrelid AND a.attnum = child
		JOIN pg_attribute b ON b.attrelid = confrelid AND b.attnum = parent
		JOIN pg_class p ON p.oid = confrelid JOIN pg_namespace n ON n.oid = p.relnamespace
		WHERE conrelid = $table AND contype = 'f' AND NOT ` + partitionCopy + ` ORDER BY k.oid`
	// A partitioned table takes the rows that its newest partition does.
	defineChecks = columnTypes + `SELECT pg_get_constraintdef(oid), NULL::name
		FROM pg_constraint WHERE conrelid = $table AND contype = 'c'
		UNION ALL SELECT pg_get_constraintdef(oid), attname FROM pg_constraint JOIN typed ON contypid = type AND contype = 'c'
		UNION ALL SELECT 'CHECK (' || pg_get_partition_constraintdef(coalesce(max(c.oid), $table)) || ')', NULL
			FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid
			WHERE inhparent = $table AND pg_get_expr(relpartbound, c.oid) <> 'DEFAULT'`
)

func (*server) Define(
	ctx context.Context, read relational.Reader, table *inventory.Group,
) (*relational.Definition, error) {
	names := strings.NewReplacer("$table", "to_regclass("+quoteText(relational.QuoteTable(table))+")::oid")
	return relational.ReadDefinition(ctx, read, names, defineColumns, defineUnique, defineForeignKeys, defineChecks)
}
