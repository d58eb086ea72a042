package explorer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// KeyTable is many keys, or the elements of one, as rows that a key query reads. Its sort and
// filters cover all of them, whatever is loaded. Columns are named as [keyquery.Name] takes them.
type KeyTable struct {
	// Name is for a tab: "user:*".
	Name string
	keyquery.Source
	// Columns are nil until a sample has chosen them.
	Columns []string
	// Search must occur in a row's name or value, in any letter case.
	Search  string
	Filters []providers.Filter
	// SortBy is "" for the order in which rows are found.
	SortBy     string
	Descending bool

	// conditions say which keys the table is of, and limit how many of them.
	conditions []string
	limit      int64
	// collection is the type of the key whose elements are the rows.
	collection inventory.ValueType
}

// maxSegments is the most that a shape has.
const maxSegments = 8

func under(prefix string) keyquery.Source {
	return keyquery.Source{Pattern: inventory.EscapeGlob(prefix) + "*"}
}

// PrefixTable returns the table of a group or folder, or with "" of every key.
func PrefixTable(prefix string) KeyTable {
	return KeyTable{Name: Label(prefix) + "*", Source: under(prefix)}
}

// FilterTable returns the table of the keys that a filter of the explorer finds.
func FilterTable(filter providers.KeyFilter) KeyTable {
	pattern := cmp.Or(filter.Text, "*")
	if !filter.Pattern && filter.Text != "" {
		pattern = "*" + inventory.EscapeGlob(filter.Text) + "*"
	}
	table := KeyTable{Name: Label(pattern), Source: keyquery.Source{Pattern: pattern}}
	if filter.Type != "" {
		table.Name += " (" + texts.Escape(string(filter.Type)) + ")"
		table.conditions = []string{"type = " + keyquery.Text(string(filter.Type))}
	}
	return table
}

// ShapeTable returns the table of the keys that have a shape.
func ShapeTable(shape inventory.Shape) KeyTable {
	pieces := make([]string, len(shape.Segments))
	for i, segment := range shape.Segments {
		pieces[i] = inventory.EscapeGlob(segment.Text)
		if segment.Class != inventory.Literal {
			pieces[i] += "*"
		}
	}
	table := KeyTable{Name: Label(shape.String()), Source: keyquery.Source{Pattern: strings.Join(pieces, ":")}}
	// A star also matches colons. The last segment of a very long name holds its further pieces.
	if len(pieces) < maxSegments {
		table.conditions = []string{"part(key, " + strconv.Itoa(len(pieces)+1) + ") IS NULL"}
	}
	if shape.Type != "" {
		table.conditions = append(table.conditions, "type = "+keyquery.Text(string(shape.Type)))
	}
	if len(shape.Fields) > 0 {
		table.Columns = []string{keyquery.Key}
		for _, field := range shape.Fields {
			table.Columns = append(table.Columns, table.FieldColumn(field))
		}
		table.Columns = append(table.Columns, keyquery.TTL, keyquery.Length)
	}
	return table
}

// CollectionTable returns the table of the elements of a hash, list, set, sorted set or stream.
func CollectionTable(key inventory.Key) KeyTable {
	source := keyquery.Source{Pattern: inventory.EscapeGlob(key.Name), Elements: true}
	return KeyTable{Name: Label(key.Name), Source: source, collection: key.Type}
}

var elementColumns = map[inventory.ValueType][]string{
	inventory.TypeHash: {keyquery.Member, keyquery.Value}, inventory.TypeList: {keyquery.Position, keyquery.Value},
	inventory.TypeSet: {keyquery.Member}, inventory.TypeZSet: {keyquery.Member, keyquery.Score},
	inventory.TypeStream: {keyquery.Member},
}

// WithColumns returns the table with the columns that suit a sample of its rows.
func (t KeyTable) WithColumns(sample keyquery.Sample, parts providers.KeyParts) KeyTable {
	if t.Elements {
		t.Columns = slices.Concat(elementColumns[t.collection], sample.Fields)
		return t
	}
	t.Columns = []string{keyquery.Key}
	if len(sample.Types) > 1 {
		t.Columns = append(t.Columns, keyquery.Type)
	}
	t.Columns = append(t.Columns, sample.Fields...)
	// The value of a collection may be of any size, so that is left to its own tab.
	if sample.Bare > 0 && !slices.ContainsFunc(sample.Types, func(t inventory.ValueType) bool { return !IsText(t) }) {
		t.Columns = append(t.Columns, keyquery.Value)
	}
	if parts.Has(providers.PartTTL) {
		t.Columns = append(t.Columns, keyquery.TTL)
	}
	t.Columns = append(t.Columns, keyquery.Length)
	return t
}

// Views returns the ready-made tables of the keys with a prefix, which may be "".
func Views(prefix string, parts providers.KeyParts) (views []KeyTable) {
	const top = 100
	size := keyquery.Length
	if parts.Has(providers.PartMemory) {
		size = keyquery.Memory
	}
	add := func(name string, needs providers.KeyParts, view KeyTable) {
		view.Name, view.Source, view.Columns = name, under(prefix), []string{keyquery.Key, keyquery.Type, size}
		if prefix != "" {
			view.Name += " in " + Label(view.Pattern)
		}
		if parts.Has(providers.PartTTL) {
			view.Columns = append(view.Columns, keyquery.TTL)
		}
		if view.SortBy == keyquery.Idle {
			view.Columns = append(view.Columns, keyquery.Idle)
		}
		if parts.Has(needs) {
			views = append(views, view)
		}
	}
	add("Largest", providers.PartLength, KeyTable{SortBy: size, Descending: true, limit: top})
	add("Never Expiring", providers.PartTTL, KeyTable{conditions: []string{"ttl IS NULL"}})
	add("Expiring Soon", providers.PartTTL, KeyTable{conditions: []string{"ttl IS NOT NULL"}, SortBy: keyquery.TTL, limit: top})
	add("Longest Idle", providers.PartIdle, KeyTable{SortBy: keyquery.Idle, Descending: true, limit: top})
	return views
}

// TypedFilter returns the filter for a value as a person has typed it: a number compares as one,
// unless it starts with a zero, as a postcode may. Equal and NotEqual with no text ask for an absent field.
func TypedFilter(column string, is providers.Comparison, typed string) providers.Filter {
	filter := providers.Filter{Column: column, Is: is, Value: providers.Text(typed)}
	byEquality := is == providers.Equal || is == providers.NotEqual
	padded := len(typed) > 1 && typed[0] == '0' && typed[1] != '.'
	if typed == "" && byEquality {
		filter.Value = providers.Null
	} else if keyquery.IsNumber(typed) && (!padded || !byEquality) {
		filter.Value.Kind = providers.KindNumber
	}
	return filter
}

// Plain reports whether the table is all the keys with a prefix, neither sorted nor filtered.
func (t KeyTable) Plain() bool {
	start, _ := t.Start()
	return t.Source == under(start) && t.Search == "" && t.SortBy == "" && len(t.Filters)+len(t.conditions) == 0
}

// Query returns the statement that reads the rows.
func (t KeyTable) Query() string {
	return t.compose(providers.Intent{
		Op: providers.OpSelect, Columns: t.Columns, OrderBy: t.sortColumn(), Reverse: t.Descending, N: t.limit,
	})
}

// CountQuery returns the statement that counts the rows by the values of a column, the commonest first.
func (t KeyTable) CountQuery(column string, values int64) string {
	if t.limit == 0 {
		return t.compose(providers.Intent{Op: providers.OpCountBy, Columns: []string{column}, N: values})
	}
	t.Columns = []string{column}
	return "SELECT " + keyquery.Name(column) + ", count(*) FROM (" + t.Query() + ") GROUP BY 1 ORDER BY 2 DESC, 1"
}

// DeleteQuery returns the statement that deletes the rows.
func (t KeyTable) DeleteQuery() string { return t.write(providers.Intent{Op: providers.OpDeleteRows}) }

// ExpireQuery returns the statement that makes the rows of a table of keys expire, or with 0 stay.
func (t KeyTable) ExpireQuery(ttl time.Duration) string {
	if ttl == 0 {
		return t.write(providers.Intent{Op: providers.OpPersist})
	}
	return t.write(providers.Intent{Op: providers.OpExpire, TTL: ttl})
}

func (t KeyTable) write(intent providers.Intent) string {
	if t.limit > 0 {
		intent.OrderBy, intent.Reverse, intent.N = t.sortColumn(), t.Descending, t.limit
	}
	return t.compose(intent)
}

// sortColumn sorts a stream's ids as the server has them.
func (t KeyTable) sortColumn() string {
	if t.collection == inventory.TypeStream && t.SortBy == keyquery.Member {
		return keyquery.Position
	}
	return t.SortBy
}

func (t KeyTable) compose(intent providers.Intent) string {
	intent.Filters = t.Filters
	conditions := slices.Clip(t.conditions)
	if t.Search != "" {
		conditions = append(conditions, t.search())
	}
	query, _ := t.Compose(intent, conditions...) // it takes each of the intents above
	return query
}

func (t KeyTable) search() string {
	searched := []string{keyquery.Key, keyquery.Value}
	mayBeEscaped := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\/`, r) }
	isPlain := !strings.ContainsFunc(t.Search, mayBeEscaped)
	switch t.collection {
	case inventory.TypeSet, inventory.TypeZSet:
		if isPlain && !strings.ContainsAny(t.Search, "%_") {
			return "member LIKE " + keyquery.Text("%"+t.Search+"%") // which the server can match
		}
		searched = []string{keyquery.Member}
	case inventory.TypeList:
		searched = []string{keyquery.Value}
	case inventory.TypeHash, inventory.TypeStream:
		searched = []string{keyquery.Member, keyquery.Value}
	}
	for _, column := range t.Columns {
		// JSON may have such a text escaped, where its field has it as it was typed.
		if !isPlain && !slices.Contains(t.Source.Columns(), column) {
			searched = append(searched, column)
		}
	}
	for i, column := range searched {
		filter := providers.Filter{Column: column, Is: providers.Contains, Value: providers.Text(t.Search)}
		searched[i] = keyquery.Condition(filter)
	}
	return "(" + strings.Join(searched, " OR ") + ")"
}

// ValueCount is how many rows have one value in a column.
type ValueCount struct {
	providers.Bar
	// Filter picks those rows.
	Filter providers.Filter
}

// ValueCounts reads the rows of [KeyTable.CountQuery].
func ValueCounts(column string, rows [][]providers.Cell) []ValueCount {
	counts := make([]ValueCount, len(rows))
	for i, row := range rows {
		n, _ := strconv.ParseInt(row[1].Text, 10, 64) // count(*) is one
		label := texts.Escape(texts.Shorten(row[0].Text, 200))
		if row[0].Kind == providers.KindNull {
			label = "(none)"
		} else if label == "" {
			label = "(empty)"
		}
		counts[i] = ValueCount{
			Bar:    providers.Bar{Label: label, Text: Number(n), Value: float64(n)},
			Filter: providers.Filter{Column: column, Is: providers.Equal, Value: row[0]},
		}
	}
	return counts
}
