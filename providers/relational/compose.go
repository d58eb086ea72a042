package relational

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/tables"
)

// composer writes one statement, and keeps the first thing that was wrong.
type composer struct {
	*Dialect
	providers.Intent
	// alias, with its dot, is that of the table where a statement joins another.
	alias string
	err   *error
}

// Compose implements [providers.Dialect].
func (d *Dialect) Compose(intent providers.Intent) (string, error) {
	if intent.Table == nil {
		return "", providers.Errorf(providers.CodeUnsupported, "%s has tables, not keys. Name a table.", d.Title)
	}
	var err error
	text := (&composer{Dialect: d, Intent: intent, err: &err}).statement()
	if err != nil {
		return "", err
	}
	return text, nil
}

func (c *composer) fail(format string, args ...any) string {
	*c.err = cmp.Or(*c.err, providers.Errorf(providers.CodeUnsupported, format, args...))
	return ""
}

func (c *composer) statement() string {
	table := c.tableName(c.Table)
	from, groups := c.from()
	switch c.Op {
	case providers.OpSelect:
		return "SELECT " + cmp.Or(c.columnList(), "*") + from + c.order("") + c.limit()
	case providers.OpCountRows:
		return "SELECT count(*)" + from
	case providers.OpCountBy:
		return c.grouped(groups.subject(), "count(*)", from)
	case providers.OpCountDistinct:
		return "SELECT count(DISTINCT " + groups.subject() + ")" + from
	case providers.OpDistinct:
		return "SELECT DISTINCT " + groups.subject() + from + c.order(groups.subject()) + c.limit()
	case providers.OpSum, providers.OpMin, providers.OpMax, providers.OpAverage:
		total := strings.Replace(string(c.Op), "average", "avg", 1) + "(" + c.subject() + ")"
		if c.GroupBy == "" {
			return "SELECT " + total + from
		}
		by, _ := groups.column(c.GroupBy)
		return c.grouped(by, total, from)
	case providers.OpInsertRows:
		return "INSERT INTO " + table + c.insertion()
	case providers.OpUpdateRows:
		return "UPDATE " + table + " SET " + c.assignments() + c.whereAll()
	case providers.OpDeleteRows:
		return "DELETE FROM " + table + c.whereAll()
	}
	return c.fail("%s has no statement for this, as it has tables and not keys.", c.Title)
}

// from writes the tables and the conditions, and returns the composer of the table whose column makes the groups.
func (c *composer) from() (string, *composer) {
	from := " FROM " + c.tableName(c.Table)
	if c.Join == nil {
		return from + c.where(), c
	}
	other := c.related(c.Join)
	c.alias, other.alias = "t.", "r."
	here, _ := c.column(c.Join.Here)
	there, _ := other.column(c.Join.There)
	return from + " t JOIN " + c.tableName(other.Table) + " r ON " + there + " = " + here + c.where(), other
}

func (c *composer) related(to *providers.Related) *composer {
	return &composer{Dialect: c.Dialect, err: c.err,
		Intent: providers.Intent{Table: to.Table, Columns: c.Columns, Filters: to.Filters}}
}

// among writes that a row has related rows, or with negated that it has none.
func (c *composer) among(to *providers.Related, negated bool) string {
	other := c.related(to)
	here, _ := c.column(to.Here)
	there, _ := other.column(to.There)
	// One null among the values would make NOT IN pass no row, and a row that holds null passes neither.
	if negated && other.mayBeNull(to.There) {
		other.Filters = append(slices.Clip(other.Filters),
			providers.Filter{Column: to.There, Is: providers.NotEqual, Value: providers.Null})
	}
	values := "(SELECT " + there + " FROM " + c.tableName(to.Table) + other.where() + to.Grouping() + ")"
	switch {
	case !negated:
		return here + " IN " + values
	case c.mayBeNull(to.Here):
		return "(" + here + " NOT IN " + values + " OR " + here + " IS NULL)"
	}
	return here + " NOT IN " + values
}

func (c *composer) mayBeNull(name string) bool {
	return !slices.ContainsFunc(c.Table.Columns, func(column inventory.Column) bool {
		return column.Name == name && (column.NotNull || column.Primary)
	})
}

func (c *composer) grouped(by, total, from string) string {
	order := " DESC"
	if c.Reverse {
		order = ""
	}
	if c.Op != providers.OpCountBy {
		order += " NULLS LAST"
	}
	return fmt.Sprintf("SELECT %[1]s, %[2]s%[3]s GROUP BY %[1]s%[4]s ORDER BY %[2]s%[5]s, %[1]s", c.Grouped(by), total, from,
		c.Total.Having(total), order) + c.limit()
}

// QuoteTable returns a table's quoted name, with its schema if it has one.
func QuoteTable(table *inventory.Group) string {
	name := QuoteName(cmp.Or(table.Table, table.Name))
	if table.Schema != "" {
		name = QuoteName(table.Schema) + "." + name
	}
	return name
}

func (d *Dialect) tableName(table *inventory.Group) string {
	name := QuoteTable(table)
	if d.Catalog != "" && strings.EqualFold(d.Catalog, table.Schema) {
		name = QuoteName(d.Catalog) + "." + name
	}
	return name
}

// column returns a column's quoted name and the kind of value that it holds.
func (c *composer) column(name string) (string, tables.DataKind) {
	i := slices.IndexFunc(c.Table.Columns, func(column inventory.Column) bool {
		return c.foldExact(column.Name) == c.foldExact(name)
	})
	if i >= 0 {
		return c.alias + QuoteName(name), c.rulesOf(c.Table.Columns[i].Type).Kind
	}
	// SQLite would read an unknown quoted name as a string, and match every row or none.
	if len(c.Table.Columns) > 0 {
		c.fail("The table %s has no column %s.", texts.Name(c.Table.Name), texts.Name(name))
	}
	return c.alias + QuoteName(name), tables.DataOther
}

func (c *composer) subject() string {
	if len(c.Columns) == 0 {
		return c.fail("Name the column to work on.")
	}
	name, _ := c.column(c.Columns[0])
	return name
}

func (c *composer) columns() (names []string, kinds []tables.DataKind) {
	for _, column := range c.Columns {
		name, kind := c.column(column)
		names, kinds = append(names, name), append(kinds, kind)
	}
	return names, kinds
}

func (c *composer) columnList() string {
	names, _ := c.columns()
	return strings.Join(names, ", ")
}

// order puts nulls last in both directions, so that "the highest" is a value.
func (c *composer) order(by string) string {
	if c.OrderBy != "" {
		by, _ = c.column(c.OrderBy)
	}
	if by == "" {
		return ""
	}
	if c.Reverse {
		by += " DESC"
	}
	// The clause can keep an index from being used, so it is left out where it changes nothing.
	if !c.mayBeNull(c.OrderBy) {
		return " ORDER BY " + by
	}
	return " ORDER BY " + by + " NULLS LAST"
}

func (c *composer) limit() string {
	if c.N <= 0 {
		return ""
	}
	return fmt.Sprintf(" LIMIT %d", c.N)
}

// whereAll is where for a write, which cannot be limited to some of the rows that pass.
func (c *composer) whereAll() string {
	if c.N != 0 {
		return c.fail("A change cannot be limited to a number of rows. Say which rows by their values.")
	}
	return c.where()
}

func (c *composer) where() string {
	conditions := make([]string, len(c.Filters))
	for i, filter := range c.Filters {
		conditions[i] = c.condition(filter)
	}
	if len(conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(conditions, " AND ")
}

func (c *composer) condition(filter providers.Filter) string {
	if filter.Related != nil {
		return c.among(filter.Related, filter.Is == providers.NotEqual)
	}
	name, kind := c.column(filter.Column)
	switch null := filter.Value.Kind == providers.KindNull; {
	case filter.Versus != "":
		other, _ := c.column(filter.Versus)
		return name + " " + string(filter.Is) + " " + other
	case null && filter.Is == providers.Equal:
		return name + " IS NULL"
	case null && filter.Is == providers.NotEqual:
		return name + " IS NOT NULL"
	case null:
		return c.fail("A column can only be asked whether it is null or not.")
	case len(filter.Others) > 0:
		values := c.literal(filter.Value, kind)
		for _, other := range filter.Others {
			values += ", " + c.literal(other, kind)
		}
		return name + map[bool]string{false: " IN (", true: " NOT IN ("}[filter.Is == providers.NotEqual] + values + ")"
	}
	switch filter.Is {
	case providers.Equal, providers.NotEqual, providers.Less, providers.LessOrEqual, providers.Greater,
		providers.GreaterOrEqual:
		return name + " " + string(filter.Is) + " " + c.literal(filter.Value, kind)
	case providers.Contains, providers.StartsWith, providers.EndsWith:
		if kind != tables.DataText {
			name = "CAST(" + name + " AS TEXT)"
		}
		return c.match(name, filter)
	}
	return c.fail("SQL has no comparison %s.", texts.Name(string(filter.Is)))
}

var beyondASCII = regexp.MustCompile(`[^[:ascii:]\P{L}]`)

func (c *composer) match(name string, filter providers.Filter) string {
	operator, anything, escape := " LIKE ", "%", ""
	text := strings.NewReplacer("!", "!!", "%", "!%", "_", "!_").Replace(filter.Value.Text)
	if c.Glob {
		operator, anything = " GLOB ", "*"
		text = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(filter.Value.Text)
	} else if strings.ContainsAny(text, `!\`) {
		escape = " ESCAPE '!'"
	}
	if filter.Is != providers.StartsWith {
		text = anything + text
	}
	if filter.Is != providers.EndsWith {
		text += anything
	}
	if filter.AnyCase {
		// SQLite lowers only ASCII.
		if c.Glob {
			text = beyondASCII.ReplaceAllStringFunc(text, func(letter string) string {
				return "[" + strings.ToLower(letter) + strings.ToUpper(letter) + "]"
			})
		}
		return "lower(" + name + ")" + operator + "lower(" + c.Text(text) + ")" + escape
	}
	return name + operator + c.Text(text) + escape
}

func (c *composer) values(row []providers.Cell, kinds []tables.DataKind) []string {
	if len(row) != len(kinds) || len(row) == 0 {
		c.fail("Give one value for each column.")
		return nil
	}
	literals := make([]string, len(row))
	for i, cell := range row {
		literals[i] = c.literal(cell, kinds[i])
	}
	return literals
}

func (c *composer) insertion() string {
	names, kinds := c.columns()
	if len(c.Rows) == 0 {
		return c.fail("Give the values of the row to add.")
	}
	rows := make([]string, len(c.Rows))
	for i, row := range c.Rows {
		rows[i] = "(" + strings.Join(c.values(row, kinds), ", ") + ")"
	}
	lead := " "
	if len(rows) > 1 {
		lead = "\n  "
	}
	return " (" + strings.Join(names, ", ") + ") VALUES" + lead + strings.Join(rows, ","+lead)
}

func (c *composer) assignments() string {
	names, kinds := c.columns()
	if len(c.Rows) == 0 {
		return c.fail("Give the new values.")
	}
	values := c.values(c.Rows[0], kinds)
	for i := range values {
		values[i] = c.Assignment(names[i], values[i])
	}
	return strings.Join(values, ", ")
}

func (c *composer) literal(cell providers.Cell, kind tables.DataKind) string {
	switch {
	case cell.Partial():
		return c.fail("Only the start of a value is at hand, and writing that would cut it.")
	case cell.Kind == providers.KindNull:
		return "NULL"
	case kind == tables.DataBytes || !utf8.ValidString(cell.Text):
		return c.Bytes(cell.Text)
	case kind == tables.DataText:
	case cell.Kind == providers.KindBool && (cell.Text == "true" || cell.Text == "false"):
		return strings.ToUpper(cell.Text)
	case cell.Kind == providers.KindNumber && isNumeral(cell.Text):
		return cell.Text
	}
	return c.Text(cell.Text)
}

func isNumeral(text string) bool {
	return strings.Trim(text, "0123456789+-.eE") == "" && json.Valid([]byte(text))
}
