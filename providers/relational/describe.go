package relational

import (
	"context"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/tables"
)

// Definition is the rows of an engine's queries about one table.
type Definition struct {
	// Columns have name, the type with any domain resolved and any enum written as
	// ENUM('a', 'b'), and whether it is NOT NULL, is generated and has a default.
	Columns [][]providers.Cell
	// Unique has a row for each part of each unique key: the key's identity, and a
	// column's name or SQL that mentions columns.
	Unique [][]providers.Cell
	// ForeignKeys have a row for each column of each key: the key's identity, the
	// column, and the parent's schema, table and column.
	ForeignKeys [][]providers.Cell
	// Checks have SQL that holds CHECK clauses, and the column that VALUE means in it.
	Checks [][]providers.Cell
}

// ReadDefinition runs the query for each part of a definition, after names has put
// the table's name in it.
func ReadDefinition(
	ctx context.Context, read Reader, names *strings.Replacer, columns, unique, foreignKeys, checks string,
) (*Definition, error) {
	parts, err := read.all(ctx, names.Replace(columns), names.Replace(unique), names.Replace(foreignKeys),
		names.Replace(checks))
	if err != nil {
		return nil, err
	}
	return &Definition{Columns: parts[0], Unique: parts[1], ForeignKeys: parts[2], Checks: parts[3]}, nil
}

// Describe implements [tables.Describer].
func (d *Database) Describe(ctx context.Context, table *inventory.Group) (*tables.TableRules, error) {
	definition, err := d.backend.Define(ctx, d.Read, table)
	if err != nil {
		return nil, err
	}
	if len(definition.Columns) == 0 {
		return nil, providers.Errorf(providers.CodeNotFound, "There is no table %s with columns. Refresh the list of tables.", texts.Name(table.Name))
	}
	r := ruleReader{Syntax: &d.dialect.Syntax, rules: &tables.TableRules{}}
	for _, row := range definition.Columns {
		column := r.rulesOf(row[1].Text)
		column.Name, column.NotNull, column.Generated, column.Default = row[0].Text, True(row[2]), True(row[3]), True(row[4])
		r.rules.Columns = append(r.rules.Columns, column)
	}
	for _, key := range keysOf(definition.Unique) {
		r.unique(key)
	}
	for _, key := range keysOf(definition.ForeignKeys) {
		r.foreignKey(key)
	}
	for _, row := range definition.Checks {
		r.value = row[1].Text
		r.checks(r.tokens(row[0].Text))
	}
	for i := range r.rules.Columns {
		r.fillOther(&r.rules.Columns[i])
	}
	return r.rules, nil
}

// keysOf cuts rows into runs with the same first cell.
func keysOf(rows [][]providers.Cell) [][][]providers.Cell {
	var keys [][][]providers.Cell
	for i, row := range rows {
		if i == 0 || row[0] != rows[i-1][0] {
			keys = append(keys, nil)
		}
		keys[len(keys)-1] = append(keys[len(keys)-1], row)
	}
	return keys
}

// ruleReader turns a definition into rules.
type ruleReader struct {
	*Syntax
	rules *tables.TableRules
	// value is the column that VALUE stands for in a domain's check.
	value string
}

func (r *ruleReader) column(name string) *tables.ColumnRules {
	for i := range r.rules.Columns {
		if r.foldExact(r.rules.Columns[i].Name) == r.foldExact(name) {
			return &r.rules.Columns[i]
		}
	}
	return nil
}

// named returns the column that a token names, or nil.
func (r *ruleReader) named(t token) *tables.ColumnRules {
	switch {
	case t.word == "value" && r.value != "":
		return r.column(r.value)
	case t.isName():
		return r.column(r.fold(t))
	}
	return nil
}

func (r *ruleReader) mentioned(ts tokens) []*tables.ColumnRules {
	var columns []*tables.ColumnRules
	for i, t := range ts {
		column := r.named(t)
		if column != nil && ts.word(i+1) != "(" && ts.word(i-1) != "::" && !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	return columns
}

func (r *ruleReader) unique(parts [][]providers.Cell) {
	var names []string
	for _, part := range parts {
		columns := []*tables.ColumnRules{r.column(part[1].Text)}
		if columns[0] == nil {
			ts := r.tokens(part[1].Text)
			if ts.word(0) == "create" {
				ts = ts.inside(ts.find(0, is("(")))
			}
			columns = r.mentioned(ts)
		}
		for _, column := range columns {
			if !slices.Contains(names, column.Name) {
				names = append(names, column.Name)
			}
		}
	}
	if len(names) > 0 {
		r.rules.Unique = append(r.rules.Unique, names)
	}
}

func (r *ruleReader) foreignKey(parts [][]providers.Cell) {
	schema, table := parts[0][2].Text, parts[0][3].Text
	key := tables.ForeignKey{Parent: &inventory.Group{Schema: schema, Table: table, Name: table}}
	for _, part := range parts {
		column := r.column(part[1].Text)
		if column == nil || part[4].Kind == providers.KindNull {
			return
		}
		key.Columns, key.ParentColumns = append(key.Columns, column.Name), append(key.ParentColumns, part[4].Text)
	}
	r.rules.ForeignKeys = append(r.rules.ForeignKeys, key)
}

// fillOther gives a value to the types of no kind that have an obvious one.
func (r *ruleReader) fillOther(column *tables.ColumnRules) {
	switch {
	case column.Kind != tables.DataOther || column.Choices != nil:
	case r.Untyped:
		column.Kind = tables.DataText
	case strings.HasSuffix(column.Type, "[]"):
		column.Choices = []providers.Cell{providers.Text(r.EmptyList)}
	}
}
