package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/relational"
)

// An inventory counts the rows of small tables, and estimates the rest. It steps
// over about countBudget rows in all.
const countBudget, minCounted, maxCounted = 500_000, 100, 50_000

const (
	userTables = `s.type IN ('table', 'view') AND s.name NOT LIKE 'sqlite\_%' ESCAPE '\'`

	// tablesQuery has the columns of [relational.Catalog.Tables], then the size of the
	// file and whether it has statistics. It leaves out a virtual table's own storage.
	tablesQuery = `SELECT lower(s.name), '', s.name,
			CASE WHEN s.type = 'view' THEN 'view' WHEN s.rootpage = 0 THEN '` + relational.KindVirtual + `'
			ELSE 'table' END, 1, NULL, 0,
			(SELECT page_count * page_size FROM pragma_page_count, pragma_page_size),
			(SELECT count(*) FROM sqlite_schema WHERE name = 'sqlite_stat1'), s.sql
		FROM sqlite_schema s WHERE s.name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow') AND ` + userTables

	columnsQuery = `SELECT lower(s.name), c.name, c.type, c."notnull", c.pk > 0,
			CASE WHEN s.sql LIKE '%references%' THEN
				(SELECT lower(k."table") FROM pragma_foreign_key_list(s.name) k WHERE k."from" = c.name) END,
			CASE WHEN s.sql LIKE '%references%' THEN
				(SELECT CASE WHEN count(*) = 1 THEN
					coalesce(k."to", (SELECT name FROM pragma_table_info(k."table") WHERE pk = 1)) END
				FROM pragma_foreign_key_list(s.name) k JOIN pragma_foreign_key_list(s.name) part ON part.id = k.id
				WHERE k."from" = c.name) END
		FROM sqlite_schema s, pragma_table_xinfo(s.name) c WHERE c.hidden <> 1 AND ` + userTables

	indexesQuery = `SELECT lower(s.name), i.name, i."unique", coalesce(c.name, '(expression)')
		FROM sqlite_schema s, pragma_index_list(s.name) i, pragma_index_info(i.name) c WHERE s.rootpage > 0 AND ` + userTables
)

// The places of cells in a row of tablesQuery.
const (
	idCell, nameCell, kindCell, countCell, estimatedCell = 0, 2, 3, 5, 6
	fileSizeCell, hasStatisticsCell, sqlCell             = 7, 8, 9
)

func (f *file) Catalog(ctx context.Context, read relational.Reader) (catalog *relational.Catalog, err error) {
	catalog = &relational.Catalog{}
	if catalog.Tables, err = read(ctx, tablesQuery); err != nil {
		return nil, err
	}
	if catalog.Indexes, err = read(ctx, indexesQuery); err != nil {
		return nil, err
	}
	catalog.Columns, err = read(ctx, columnsQuery)
	if providers.CodeOf(err) == providers.CodeStatement {
		err = readColumnsApart(ctx, read, catalog)
	}
	if err != nil {
		return nil, err
	}
	// A table that is damaged or needs a collation of its program's should not hide the others.
	err = count(ctx, read, catalog.Tables)
	if providers.CodeOf(err) == providers.CodeStatement {
		catalog.Notes, err = append(catalog.Notes, "Rows were not counted. "+err.Error()), nil
	}
	return catalog, err
}

// readColumnsApart is for a file with a broken view, or a virtual table whose
// module is missing. Either fails the one query for all columns.
func readColumnsApart(ctx context.Context, read relational.Reader, catalog *relational.Catalog) (err error) {
	if catalog.Columns, err = read(ctx, columnsQuery+" AND s.rootpage > 0"); err != nil {
		return err
	}
	for _, table := range catalog.Tables {
		if table[kindCell].Text == "table" {
			continue
		}
		name := table[nameCell].Text
		columns, err := read(ctx, columnsQuery+" AND s.name = "+syntax.Text(name))
		if providers.CodeOf(err) == providers.CodeStatement {
			catalog.Notes = append(catalog.Notes, fmt.Sprintf("The columns of %s cannot be read. %v", texts.Name(name), err))
		} else if err != nil {
			return err
		}
		catalog.Columns = append(catalog.Columns, columns...)
	}
	return nil
}

// count fills in the rows of each stored table: by counting up to a limit, and past
// it from ANALYZE's statistics or the span of the row ids.
func count(ctx context.Context, read relational.Reader, all [][]providers.Cell) error {
	var tables [][]providers.Cell
	for _, table := range all {
		if table[kindCell].Text == "table" {
			tables = append(tables, table)
		}
	}
	limit := int64(min(max(countBudget/max(len(tables), 1), minCounted), maxCounted))
	counts, err := readEach(ctx, read, tables, func(table []providers.Cell) string {
		return fmt.Sprintf("(SELECT count(*) FROM (SELECT 1 FROM %s LIMIT %d))", relational.QuoteName(table[nameCell].Text),
			limit)
	})
	var large [][]providers.Cell
	for i, row := range counts {
		if relational.Integer(row[0]) < limit {
			tables[i][countCell] = row[0]
		} else {
			large = append(large, tables[i])
		}
	}
	if err != nil {
		return err
	}
	estimates, err := readEach(ctx, read, large, estimators)
	for i, row := range estimates {
		// No row takes fewer bytes than this, so a wider span means that the ids have gaps.
		const leastRowBytes = 6
		for _, estimate := range row {
			rows := relational.Integer(estimate)
			if rows >= limit && rows <= relational.Integer(large[i][fileSizeCell])/leastRowBytes {
				large[i][countCell], large[i][estimatedCell] = estimate, providers.Int(1)
				break
			}
		}
	}
	return err
}

func estimators(table []providers.Cell) string {
	name, definition := table[nameCell].Text, strings.ToLower(table[sqlCell].Text)
	analysed, span := "NULL", "NULL"
	if relational.True(table[hasStatisticsCell]) {
		analysed = "(SELECT max(CAST(stat AS INTEGER)) FROM sqlite_stat1 WHERE tbl = " + syntax.Text(name) + ")"
	}
	if !strings.Contains(definition, "rowid") {
		span = fmt.Sprintf("(SELECT max(rowid) FROM %[1]s) - (SELECT min(rowid) FROM %[1]s) + 1", relational.QuoteName(name))
	}
	return analysed + ", " + span
}

// readEach evaluates expressions for each table. It takes some at a time, since SQLite
// walks all the open cursors of a statement to open one more.
func readEach(
	ctx context.Context, read relational.Reader, tables [][]providers.Cell, expressions func([]providers.Cell) string,
) (all [][]providers.Cell, err error) {
	const atOnce = 200
	for some := range slices.Chunk(tables, atOnce) {
		rows := make([]string, len(some))
		for i, table := range some {
			rows[i] = "(" + expressions(table) + ")"
		}
		values, err := read(ctx, "VALUES "+strings.Join(rows, ", "))
		if err != nil {
			return nil, err
		}
		all = append(all, values...)
	}
	return all, nil
}

// The queries of a definition, in which $table is the table's name. A lone INTEGER
// key with no index of its own is the row id, which SQLite fills unless it must
// match a parent's.
const (
	defineColumns = `SELECT name, type, "notnull" OR pk > 0,
			hidden > 1 OR (pk > 0 AND NOT EXISTS (SELECT 1 FROM pragma_index_list($table) WHERE origin = 'pk')
				AND name NOT IN (SELECT "from" FROM pragma_foreign_key_list($table))), dflt_value IS NOT NULL
		FROM pragma_table_xinfo($table) WHERE hidden <> 1`
	defineUnique = `SELECT i.name, coalesce(c.name, (SELECT sql FROM sqlite_schema WHERE name = i.name))
			FROM pragma_index_list($table) i, pragma_index_info(i.name) c WHERE i."unique"
		UNION ALL SELECT '', name FROM pragma_table_info($table) WHERE pk > 0`
	defineForeignKeys = `SELECT k.id, k."from", '', k."table",
			coalesce(k."to", (SELECT name FROM pragma_table_info(k."table") WHERE pk = k.seq + 1))
		FROM pragma_foreign_key_list($table) k`
	defineChecks = `SELECT sql, NULL FROM sqlite_schema WHERE type = 'table' AND name = $table COLLATE NOCASE`
)

func (f *file) Define(
	ctx context.Context, read relational.Reader, table *inventory.Group,
) (*relational.Definition, error) {
	names := strings.NewReplacer("$table", syntax.Text(cmp.Or(table.Table, table.Name)))
	return relational.ReadDefinition(ctx, read, names, defineColumns, defineUnique, defineForeignKeys, defineChecks)
}
