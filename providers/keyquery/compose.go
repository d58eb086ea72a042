package keyquery

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"keyplan/providers"
)

var aggregateOf = map[providers.Op]string{
	providers.OpSum: "sum", providers.OpAverage: "avg", providers.OpMin: "min", providers.OpMax: "max",
}

// Compose writes the key query that does to the source's rows what an intent does to a table's,
// with all names and values quoted. It also takes OpExpire and OpPersist. Columns are named as
// [Name] takes them, and conditions are SQL that must hold beside the intent's filters.
func (s Source) Compose(intent providers.Intent, conditions ...string) (string, error) {
	var all []string
	all = append(all, conditions...)
	for _, filter := range intent.Filters {
		all = append(all, Condition(filter))
	}
	var where string
	if len(all) > 0 {
		where = " WHERE " + strings.Join(all, " AND ")
	}
	if head := s.writeHead(intent); head != "" {
		return head + where + ending(intent), nil
	}
	names := make([]string, len(intent.Columns))
	for i, name := range intent.Columns {
		names[i] = Name(name)
	}
	list, from := strings.Join(names, ", "), " FROM "+s.String()+where
	switch op := intent.Op; {
	case op == providers.OpSelect:
		return "SELECT " + cmp.Or(list, "*") + from + ending(intent), nil
	case op == providers.OpCountRows:
		return "SELECT count(*)" + from, nil
	case len(names) != 1:
	case op == providers.OpCountBy:
		limit := ending(providers.Intent{N: intent.N})
		return "SELECT " + list + ", count(*)" + from + " GROUP BY 1 ORDER BY 2 DESC, 1" + limit, nil
	case op == providers.OpDistinct:
		return "SELECT DISTINCT " + list + from + " ORDER BY 1", nil
	case aggregateOf[op] != "":
		return "SELECT " + aggregateOf[op] + "(" + list + ")" + from, nil
	}
	return "", providers.Errorf(providers.CodeUnsupported, "No key query does that.")
}

// writeHead returns a write up to its WHERE, or "" if the intent is none.
func (s Source) writeHead(intent providers.Intent) string {
	update := "UPDATE " + s.String() + " SET "
	switch {
	case intent.Op == providers.OpDeleteRows:
		return "DELETE FROM " + s.String()
	case intent.Op == providers.OpPersist:
		return update + "ttl = NULL"
	case intent.Op == providers.OpExpire:
		return update + "ttl = " + strconv.FormatFloat(float64(intent.TTL)/float64(time.Second), 'f', -1, 64)
	case intent.Op != providers.OpUpdateRows || len(intent.Rows) != 1 || len(intent.Rows[0]) != len(intent.Columns):
		return ""
	}
	assignments := make([]string, len(intent.Columns))
	for i, name := range intent.Columns {
		assignments[i] = intent.Assignment(Name(name), Literal(intent.Rows[0][i]))
	}
	return update + strings.Join(assignments, ", ")
}

func ending(intent providers.Intent) (sql string) {
	if intent.OrderBy != "" {
		sql = " ORDER BY " + Name(intent.OrderBy)
	}
	if intent.OrderBy != "" && intent.Reverse {
		sql += " DESC"
	}
	if intent.N > 0 {
		sql += " LIMIT " + strconv.FormatInt(intent.N, 10)
	}
	return sql
}

// Literal writes a cell. A number is bare, so that it compares as one.
func Literal(cell providers.Cell) string {
	switch {
	case cell.Kind == providers.KindNull:
		return "NULL"
	case cell.Kind == providers.KindNumber && IsNumber(cell.Text),
		cell.Kind == providers.KindBool && (cell.Text == "true" || cell.Text == "false"):
		return cell.Text
	case cell.Kind == providers.KindJSON:
		return "json(" + Text(cell.Text) + ")"
	}
	return Text(cell.Text)
}

// Condition writes a filter.
func Condition(filter providers.Filter) string {
	name, text := Name(filter.Column), Text(filter.Value.Text)
	switch isNull := filter.Value.Kind == providers.KindNull; {
	case isNull && filter.Is == providers.NotEqual:
		return name + " IS NOT NULL"
	case isNull:
		return name + " IS NULL"
	case filter.Is == providers.Contains:
		return "contains(" + name + ", " + text + ")"
	case filter.Is == providers.StartsWith:
		return "instr(" + name + ", " + text + ") = 1"
	case filter.Is == providers.EndsWith:
		return "substr(" + name + ", -length(" + text + ")) = " + text
	}
	return name + " " + string(filter.Is) + " " + Literal(filter.Value)
}
