//go:build duckdb

package duckdb

import (
	"cmp"
	"context"
	"strings"

	"keyplan/providers/inventory"
	"keyplan/providers/relational"
)

const (
	inFile = "database_name = current_database()"
	// identity is the same for a table in each of the catalog's functions.
	identity = "lower(schema_name || chr(0) || table_name)"

	tablesQuery = `SELECT ` + identity + `, schema_name, table_name, kind, schema_name = 'main', size, true FROM (
		SELECT schema_name, table_name, 'table' AS kind, estimated_size AS size FROM duckdb_tables() WHERE ` + inFile + `
		UNION ALL SELECT schema_name, view_name, 'view', NULL FROM duckdb_views() WHERE NOT internal AND ` + inFile + `)`

	columnsQuery = `SELECT ` + identity + `, column_name, data_type, NOT is_nullable, is_primary,
		lower(schema_name || chr(0) || parent), referenced
		FROM duckdb_columns() LEFT JOIN (
			SELECT table_oid, column_name, bool_or(constraint_type = 'PRIMARY KEY') AS is_primary,
				max(referenced_table) AS parent,
				CASE WHEN sum(len(referenced_column_names)) = 1 THEN max(referenced_column_names[1]) END AS referenced
			FROM (SELECT *, unnest(constraint_column_names) AS column_name FROM duckdb_constraints() WHERE ` + inFile + `)
			GROUP BY ALL) USING (table_oid, column_name)
		WHERE NOT internal AND ` + inFile + ` ORDER BY table_oid, column_index`

	// keys has a row for each part of each index, those behind constraints included.
	keys = `(SELECT schema_name, table_name, name, is_unique, unnest(parts) AS part,
		generate_subscripts(parts, 1) AS place FROM (
		SELECT schema_name, table_name, constraint_name AS name, true AS is_unique, constraint_column_names AS parts
		FROM duckdb_constraints() WHERE constraint_type IN ('PRIMARY KEY', 'UNIQUE') AND ` + inFile + `
		UNION ALL SELECT schema_name, table_name, index_name, is_unique,
			list_transform(TRY_CAST(expressions AS VARCHAR[]), lambda part: regexp_replace(part, '^"([^"]*)"$', '\1'))
		FROM duckdb_indexes() WHERE ` + inFile + `))`

	indexesQuery = `SELECT ` + identity + `, name, is_unique, part FROM ` + keys + ` ORDER BY 1, name, place`
)

func (*backend) Catalog(ctx context.Context, read relational.Reader) (*relational.Catalog, error) {
	return relational.ReadCatalog(ctx, read, tablesQuery, columnsQuery, indexesQuery)
}

// The queries of a definition, in which $table is the table's identity.
const (
	// The catalog shows a generated column's expression as a default, so only the
	// table's SQL tells the two apart.
	defineColumns = `SELECT column_name, data_type, NOT is_nullable,
			column_default LIKE 'nextval(%'
			OR contains((SELECT sql FROM duckdb_tables() t WHERE t.table_oid = c.table_oid AND ` + inFile + `),
				' GENERATED ALWAYS AS(' || regexp_replace(column_default, '^CAST\((.*) AS \Q' || data_type || '\E\)$',
					'\1') || ')'),
			column_default IS NOT NULL
		FROM duckdb_columns() c WHERE ` + inFile + ` AND ` + identity + ` = $table ORDER BY column_index`
	defineUnique = `SELECT name, part FROM ` + keys + `
		WHERE is_unique AND ` + identity + ` = $table ORDER BY name, place`
	constraints       = `duckdb_constraints() WHERE ` + inFile + ` AND ` + identity + ` = $table AND constraint_type = `
	defineForeignKeys = `SELECT constraint_index, unnest(constraint_column_names), schema_name, referenced_table,
		unnest(referenced_column_names)
		FROM ` + constraints + `'FOREIGN KEY'`
	defineChecks = `SELECT constraint_text, NULL FROM ` + constraints + `'CHECK'`
)

func (*backend) Define(
	ctx context.Context, read relational.Reader, table *inventory.Group,
) (*relational.Definition, error) {
	name := cmp.Or(table.Schema, "main") + "\x00" + cmp.Or(table.Table, table.Name)
	return relational.ReadDefinition(ctx, read, strings.NewReplacer("$table", "lower("+syntax.Text(name)+")"),
		defineColumns, defineUnique, defineForeignKeys, defineChecks)
}
