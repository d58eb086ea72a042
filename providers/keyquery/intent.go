package keyquery

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Compose implements [providers.Dialect]. It writes a key query for an intent on the rows of
// some keys, and for one that the engine has no command for.
func (d *Dialect) Compose(intent providers.Intent) (string, error) {
	if intent.Keys == nil {
		text, err := d.Dialect.Compose(intent)
		if intent = asRows(intent); err == nil || intent.Keys == nil || (intent.TTL != 0 && !d.parts.Has(providers.PartTTL)) {
			return text, err
		}
	}
	expires := intent.Op == providers.OpExpire || intent.Op == providers.OpPersist
	if expires && !d.parts.Has(providers.PartTTL) {
		return "", providers.Errorf(providers.CodeUnsupported, "Keys never expire in this database.")
	}
	for _, name := range []string{Memory, Idle} {
		tests := slices.ContainsFunc(intent.Filters, func(f providers.Filter) bool { return f.Column == name })
		if !d.parts.Has(partsOf[name]) && (tests || intent.OrderBy == name || slices.Contains(intent.Columns, name)) {
			return "", providers.Errorf(providers.CodeUnsupported, "Keys have no column %s in this database.", name)
		}
	}
	c := composer{Intent: intent, source: Source{Pattern: intent.Keys.Pattern, Elements: intent.Keys.Elements}}
	if expires || intent.Op == providers.OpDeleteRows || intent.Op == providers.OpUpdateRows {
		intent.Filters = nil
		return c.source.Compose(intent, c.conditions()...)
	}
	return c.read()
}

// asRows returns an intent on keys as one on their rows. Keys is nil where it has no such form.
func asRows(in providers.Intent) providers.Intent {
	one := &providers.KeyRows{Pattern: inventory.EscapeGlob(in.Key)}
	out := providers.Intent{Op: providers.OpSelect, Keys: one, TTL: in.TTL}
	switch {
	case in.Op == providers.OpScan || in.Op == providers.OpCountKeys:
		one.Pattern = inventory.EscapeGlob(in.Prefix) + "*" + inventory.EscapeGlob(in.Suffix)
		if in.Type != "" {
			out.Filters = []providers.Filter{{Column: Type, Is: providers.Equal, Value: providers.Text(string(in.Type))}}
		}
		if in.Op == providers.OpCountKeys {
			out.Op = providers.OpCountRows
		} else if len(in.Columns) == 0 {
			out.Columns = []string{Key}
		}
	case len(in.Others) > 0:
		out.Keys = nil
	case in.Op == providers.OpSetMembers && in.Type == inventory.TypeString:
		out.Op, out.Columns, out.Rows = providers.OpUpdateRows, in.Columns, in.Rows
	case in.Type != inventory.TypeString && in.Type != "":
		return elementRows(in, out)
	case in.Op == providers.OpRead:
		out.Columns = []string{Key, Value}
	default:
		out.Keys = nil
	}
	return out
}

// elementRows is [asRows] for reading a collection where the engine has no commands at all.
func elementRows(in, out providers.Intent) providers.Intent {
	column, isPart := map[providers.Op]string{
		providers.OpExists: Type, providers.OpType: Type, providers.OpTTL: TTL, providers.OpLength: Length,
	}[in.Op]
	if isPart {
		out.Columns = []string{column}
		return out
	}
	out.Keys.Elements = true
	switch in.Op {
	case providers.OpRead:
	case providers.OpFirst:
		out.OrderBy, out.Reverse, out.N = Position, in.Reverse, in.N
	case providers.OpReadMembers, providers.OpHasMember:
		filter := providers.Filter{Column: Member, Is: providers.Equal, Value: providers.Text(in.Members[0])}
		for _, member := range in.Members[1:] {
			filter.Others = append(filter.Others, providers.Text(member))
		}
		out.Filters = []providers.Filter{filter}
	default:
		out.Keys = nil
	}
	return out
}

// Part returns the column, as an intent names it, that is the nth piece of a key, from 1.
func Part(n int) string { return "part(key, " + strconv.Itoa(n) + ")" }

func isPart(column string) bool {
	n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(column, "part(key, "), ")"))
	return err == nil && column == Part(n)
}

type composer struct {
	providers.Intent
	source Source
	// alias, with its dot, is that of the rows where a statement has other rows too.
	alias string
}

func (c *composer) name(column string) string {
	switch {
	case isPart(column):
		return strings.Replace(column, Key, c.alias+Key, 1)
	case c.alias != "" && c.Keys.Via != "" && (column == Score || column == Position):
		return "e." + column
	}
	return c.alias + Name(column)
}

// around writes an expression with a text on each side.
func around(prefix, middle, suffix string) string {
	return strings.Join(slices.DeleteFunc([]string{Text(prefix), middle, Text(suffix)},
		func(part string) bool { return part == "''" }), " || ")
}

func (c *composer) ids() string {
	return Source{Pattern: inventory.EscapeGlob(c.Keys.Via), Elements: true}.String()
}

// related returns the composer of related rows, and the two expressions that must be equal.
func (c *composer) related(to *providers.Related) (other *composer, here, there string) {
	other = &composer{Intent: providers.Intent{Keys: &to.Keys, Filters: to.Filters}, alias: "r.",
		source: Source{Pattern: to.Keys.Pattern, Elements: to.Keys.Elements}}
	here, there = c.name(to.Here), other.name(to.There)
	if to.Here == Key {
		return other, here, around(to.Prefix, there, to.Suffix)
	}
	return other, around(to.Prefix, here, to.Suffix), there
}

func (c *composer) conditions() (all []string) {
	if keys := c.Keys; keys.Via != "" && c.alias == "" {
		all = append(all, "key IN (SELECT "+around(keys.Prefix, "e.member", keys.Suffix)+" FROM "+c.ids()+" e)")
	}
	for _, filter := range c.Filters {
		condition := c.condition(filter)
		if filter.OrNull {
			condition = "(" + condition + " OR " + c.name(filter.Column) + " IS NULL)"
		}
		all = append(all, condition)
	}
	return all
}

func (c *composer) where() string {
	if conditions := c.conditions(); len(conditions) > 0 {
		return " WHERE " + strings.Join(conditions, " AND ")
	}
	return ""
}

func (c *composer) condition(filter providers.Filter) string {
	name, value := c.name(filter.Column), Literal(filter.Value)
	in := map[bool]string{false: " IN (", true: " NOT IN ("}[filter.Is == providers.NotEqual]
	switch {
	case filter.Related != nil:
		other, here, there := c.related(filter.Related)
		return here + in + "SELECT " + there + " FROM " + other.source.String() + " r" + other.where() + filter.Related.Grouping() + ")"
	case filter.Versus != "":
		return name + " " + string(filter.Is) + " " + c.name(filter.Versus)
	case filter.Is == providers.Unlike:
		return name + " NOT GLOB " + value
	case filter.Is == providers.Lacks:
		return "NOT contains(" + name + ", " + value + ")"
	case len(filter.Others) > 0:
		for _, other := range filter.Others {
			value += ", " + Literal(other)
		}
		return name + in + value + ")"
	}
	before, after, _ := strings.Cut(Condition(providers.Filter{Column: "_", Is: filter.Is, Value: filter.Value}), "_")
	return before + name + after
}

// from writes the sources and the conditions, and returns how to name a column to group by.
func (c *composer) from() (from string, group func(string) string) {
	from, group = " FROM "+c.source.String(), c.name
	if keys := c.Keys; keys.Via != "" {
		c.alias = "k."
		from = " FROM " + c.ids() + " e JOIN " + c.source.String() + " k ON k.key = " +
			around(keys.Prefix, "e.member", keys.Suffix)
	} else if c.Join != nil {
		c.alias, from = "k.", from+" k"
	}
	if c.Join != nil {
		other, here, there := c.related(c.Join)
		from, group = from+" JOIN "+other.source.String()+" r ON "+there+" = "+here, other.name
	}
	return from + c.where(), group
}

func (c *composer) read() (string, error) {
	from, group := c.from()
	names := make([]string, len(c.Columns))
	for i, column := range c.Columns {
		names[i] = c.name(column)
	}
	list, limit := strings.Join(names, ", "), ending(providers.Intent{N: c.N})
	switch op := c.Op; {
	case op == providers.OpSelect:
		return "SELECT " + cmp.Or(list, c.alias+"*") + from + c.order() + limit, nil
	case op == providers.OpCountRows:
		return "SELECT count(*)" + from, nil
	case op == providers.OpCountBy && len(c.Columns) == 1:
		return c.grouped(group(c.Columns[0]), "count(*)", from) + limit, nil
	case op == providers.OpDistinct:
		return "SELECT DISTINCT " + list + from + " ORDER BY 1", nil
	case op == providers.OpCountDistinct:
		return "SELECT count(DISTINCT " + list + ")" + from, nil
	case aggregateOf[op] != "" && c.GroupBy != "":
		return c.grouped(group(c.GroupBy), aggregateOf[op]+"("+list+")", from) + limit, nil
	case aggregateOf[op] != "":
		return "SELECT " + aggregateOf[op] + "(" + list + ")" + from, nil
	}
	return "", providers.Errorf(providers.CodeUnsupported, "No key query does that.")
}

func (c *composer) grouped(by, total, from string) string {
	order := map[bool]string{false: " DESC", true: ""}[c.Reverse]
	return "SELECT " + c.Grouped(by) + ", " + total + from + " GROUP BY 1" + c.Total.Having(total) +
		" ORDER BY 2" + order + ", 1"
}

func (c *composer) order() string {
	if c.OrderBy == "" {
		return ""
	}
	return " ORDER BY " + c.name(c.OrderBy) + map[bool]string{true: " DESC"}[c.Reverse]
}
