package grammar

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"keyplan/plan/internal/words"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/keyquery"
)

// column is a column of a table, a field of some keys, or something that every key has.
type column struct {
	// name is as an intent has it, and path as people would say it.
	name string
	path []string
	kind inventory.FieldKind
	// sample has its sampled values, which may be none. low and high are the least and the greatest number.
	sample    *inventory.Field
	low, high float64
	// greatest and some are kept by [column.example] and [column.names].
	greatest string
	some     []string
	// builtIn is no stored field. sparse is missing from some rows. opaque cannot be compared.
	builtIn, sparse, opaque bool
	// key is the last segment of the keys' name, where the column is their value. It may give the unit.
	key string
	// place is that of the segment, from 1, where the column is a part of the key.
	place int
	// links are where the objective mentions it. word ends its name, and sort is its kind as traits say it.
	links      []link
	word, sort string
}

func (c *column) isTime() bool {
	return c.kind == inventory.Date || c.isUnixTime()
}

func (c *column) isUnixTime() bool {
	return c.kind == inventory.UnixSeconds || c.kind == inventory.UnixMillis
}

// isNumber also holds for a flag of 1 and 0, which may be a count that is still low.
func (c *column) isNumber() bool {
	return c.kind == inventory.Number || (c.kind == inventory.Flag && (c.has("0") || c.has("1")))
}

func (c *column) isID() bool {
	return c.place > 0 || c.name == keyquery.Member ||
		cue("id|pk|uid|uuid|pid|port|zip|code|no|nr|ref|owner|assignee|by|user|author|phone").has(c.word)
}

// The sorts of a column that is no field yet. The objective calls a newField one.
const newField, likeField = "new field", "like a field"

func (c *column) isNew() bool { return c.sort == newField || c.sort == likeField }

// isOf reports whether a family's keys or their elements have the column.
func (c *column) isOf(family *inventory.Family) bool {
	return slices.ContainsFunc(slices.Concat(family.Fields, family.ElementFields), func(f *inventory.Field) bool {
		return slices.Equal(f.Path, c.path)
	})
}

func (c *column) has(value string) bool { return c.sample.Values[value] > 0 }

// example is one of the values, the same each time.
func (c *column) example() string {
	if c.greatest == "" {
		for value := range c.sample.Values {
			c.greatest = max(c.greatest, value)
		}
	}
	return c.greatest
}

// step writes an amount to add to a column. One that has fractions takes a command of its own, which a fraction picks.
func (c *column) step(amount string) string {
	return amount + when(strings.Contains(c.example(), ".") && !strings.Contains(amount, "."), ".0")
}

// timeUnit returns the unit that the column's name gives, or 0.
func (c *column) timeUnit() time.Duration {
	if c.builtIn && (c.name == keyquery.TTL || c.name == keyquery.Idle) {
		return time.Second
	}
	parts := append([]string{""}, words.Split(cmp.Or(c.key, c.path[len(c.path)-1]))...)
	return cmp.Or(unitOf(when(len(parts) > 1 && words.Plural(parts[1]), parts[min(1, len(parts)-1)])),
		unitOf(parts[len(parts)-1]))
}

// unitIn returns the factor of the unit that the column's name gives, or 0.
func (c *column) unitIn(units map[string]float64) float64 {
	if c.word == "size" || c.builtIn && (c.name == keyquery.Memory || c.name == keyquery.Length) {
		return units["byte"]
	}
	return units[c.word]
}

// moment writes a time as the column has them.
func (c *column) moment(t time.Time) providers.Cell {
	switch example := c.example(); {
	case c.kind == inventory.UnixSeconds:
		return providers.Int(t.Unix())
	case c.kind == inventory.UnixMillis:
		return providers.Int(t.UnixMilli())
	case c.place > 0:
		date := t.Format(time.DateOnly)
		days, _ := dateIn(date, example, "")
		months, _ := dateIn(date[:7], example, "")
		return providers.Text(cmp.Or(days, months))
	case len(example) > len(time.DateOnly) && !t.Equal(t.Truncate(day)):
		return providers.Text(t.Format(time.DateOnly) + example[10:11] + t.Format(time.TimeOnly))
	}
	return providers.Text(t.Format(time.DateOnly))
}

// truth writes yes or no as the column has them.
func (c *column) truth(holds bool) providers.Cell {
	side := map[bool]int{false: 1}[holds]
	for _, pair := range [][2]string{{"1", "0"}, {"yes", "no"}, {"on", "off"}, {"True", "False"}, {"Y", "N"}, {"y", "n"}} {
		if c.has(pair[0]) || c.has(pair[1]) {
			return providers.Cell{Text: pair[side], Kind: map[string]providers.CellKind{"1": providers.KindNumber}[pair[0]]}
		}
	}
	return providers.Cell{Kind: providers.KindBool, Text: strconv.FormatBool(holds)}
}

// share says for a trait how many of the sampled values pass some filters.
func (c *column) share(filters ...providers.Filter) string {
	passed := 0
	for value := range c.sample.Values {
		if passesAll(value, filters) {
			passed++
		}
	}
	return cmp.Or(when(len(c.sample.Values) == 0, "unknown"), when(passed == 0, "none"),
		when(passed == len(c.sample.Values), "all"), "some")
}

// builtInCues are the words for the columns that every key or element has.
var builtInCues = map[string]cue{
	keyquery.TTL:    expiry + "|ttls|time left|expiries|volatile|" + expiring,
	keyquery.Memory: "memory|memory usage|memory footprint|footprint|ram|size|sizes|space|bytes|weigh",
	keyquery.Length: "length|lengths|cardinality|depth|size|fields|field count|member count|element count|" + elements,
	keyquery.Idle:   "idle|idle time|unused for|untouched for",
	keyquery.Type:   "type|types|data type|data types|key type", keyquery.Value: "value|values|count|counter|counts|counters",
	keyquery.Score: scoreWord, keyquery.Member: "member|field", keyquery.Key: "key|name|key name|names",
	keyquery.Part(1): "prefix|prefixes|key prefix|namespace|namespaces",
}

// describe fills in what follows from a column's name and sample.
func (r *reader) describe(c *column) {
	parts := append([]string{""}, words.Split(c.path[len(c.path)-1])...)
	c.word, c.low, c.high = words.Stem(parts[len(parts)-1]), math.Inf(1), math.Inf(-1)
	for value := range c.sample.Values {
		if c.kind != inventory.Number {
			break
		} else if n, ok := numberOf(value); ok {
			c.low, c.high = min(c.low, n), max(c.high, n)
		}
	}
	kind := cmp.Or(when(c.isTime(), "time"), when(c.kind == inventory.Flag, "flag"), when(c.kind == inventory.List, "list"),
		when(c.isID(), "id"), when(c.kind == inventory.Number, "number"), when(c.sample.Repeats(), "state"), "text")
	if c.sort = kind; c.builtIn {
		c.sort = either(c.place > 0, "part", c.name) + " " + kind
		for _, place := range r.find(builtInCues[c.name]) {
			c.links = append(c.links, link{words: place})
		}
		for _, place := range r.find(cue(when(c.name == keyquery.TTL, string(forever)))) {
			c.links = append(c.links, link{words: place, opposite: true})
		}
		return
	}
	last := len(c.path) - 1
	if c.links = r.links(c.path[last]); c.links == nil && c.kind == inventory.Flag {
		c.links = r.links(strings.TrimPrefix(c.path[last], "is")) // as in isprivate
	}
	if last > 0 {
		c.links = closestLinks(slices.Concat(c.links, r.links(strings.Join(c.path[last-1:], "."))))
	}
	c.links = slices.Clone(c.links[:min(len(c.links), 4)])
	// The "level" of "battery level" only says what kind of thing the column is.
	for _, l := range c.links {
		if r.is(l.words.end(), "level|version|address|code|setting|flag|rating|date|number|amount|text") && l.missing == 0 ||
			r.startsAt(l.words.end(), "no for|no of") != 0 && c.kind != inventory.Flag {
			l.words |= one(l.words.end())
			c.links = append(c.links, l)
		}
	}
}

// noSample stands for the values of a column that was not sampled.
var noSample = &inventory.Field{}

func builtIn(name string, kind inventory.FieldKind, sample *inventory.Field) *column {
	return &column{name: name, path: []string{name}, kind: kind, builtIn: true, sample: sample}
}

// pooled returns one field with the values of several.
func pooled(fields []*inventory.Field) *inventory.Field {
	if len(fields) == 1 {
		return fields[0]
	}
	all := &inventory.Field{Path: fields[0].Path, Kind: inventory.Flag, Whole: true, Values: map[string]int{}}
	for _, field := range fields {
		if all.Kind == inventory.Flag && field.Seen > 0 {
			all.Kind = field.Kind
		}
		all.Seen, all.Whole = all.Seen+field.Seen, all.Whole && field.Whole
		for value, n := range field.Values {
			all.Values[value] += n
		}
		for value, holders := range field.Holders {
			if all.Holders == nil {
				all.Holders = map[string][]string{}
			}
			all.Holders[value] = append(all.Holders[value], holders...)
		}
	}
	return all
}

// keyColumns returns the columns of some families' keys, or of their elements.
func keyColumns(families []*inventory.Family, elements bool) (columns []*column) {
	from, read, samples := keyquery.Source{Elements: elements}, 0, map[string][]*inventory.Field{}
	for _, family := range families {
		read += family.Read
		for _, field := range map[bool][]*inventory.Field{false: family.Fields, true: family.ElementFields}[elements] {
			name := from.FieldColumn(field.Path[0])
			if len(field.Path) > 1 {
				name = keyquery.Path(field.Path...)
			}
			if samples[name] == nil {
				columns = append(columns, &column{name: name, path: field.Path})
			}
			samples[name] = append(samples[name], field)
		}
	}
	for _, c := range columns {
		c.sample = pooled(samples[c.name])
		c.kind, c.sparse = c.sample.Kind, c.sample.Seen < read
	}
	if len(families) == 0 {
		return columns
	}
	return append(columns, ownColumns(families, elements)...)
}

// ownColumns returns the value, the member and the score, where some families' rows have them.
func ownColumns(families []*inventory.Family, elements bool) (columns []*column) {
	var values, members, scores []*inventory.Field
	for _, f := range families {
		values, members, scores = append(values, &f.Value), append(members, &f.Member), append(scores, &f.Score)
		if f.Member.Seen == 0 && f.Type == inventory.TypeHash {
			members[len(members)-1] = &inventory.Field{Values: map[string]int{}, Seen: 1}
			for _, field := range f.Fields {
				members[len(members)-1].Values[field.Path[0]] = 1
			}
		}
	}
	family := families[0]
	if sample := pooled(values); sample.Seen > 0 && elements == (family.Type == inventory.TypeHash) {
		value := builtIn(keyquery.Value, sample.Kind, sample)
		if last := len(family.Segments) - 1; len(families) == 1 && last >= 0 && !elements {
			value.key = family.Segments[last].Text
		}
		columns = append(columns, value)
	}
	if sample := pooled(scores); elements && family.Type == inventory.TypeZSet && family.Encoding == "" {
		columns = append(columns, builtIn(keyquery.Score, map[bool]inventory.FieldKind{true: sample.Kind,
			false: inventory.Number}[sample.Kind > inventory.Flag], sample))
	}
	if sample := pooled(members); sample.Seen > 0 && (elements || len(family.Fields) == 0) {
		columns = append(columns, builtIn(keyquery.Member, sample.Kind, sample))
	}
	if elements && (family.Type == inventory.TypeList || family.Type == inventory.TypeStream) {
		columns = append(columns, builtIn(keyquery.Position, inventory.Number, noSample))
	}
	return columns
}

// partColumns returns the segments in which the names of some families vary.
func partColumns(families []*inventory.Family) (columns []*column) {
	for at := 0; len(families) > 0 && at < len(families[0].Segments) && families[0].Mark == ""; at++ {
		if len(families) == 1 && families[0].Segments[at].Class == inventory.Literal {
			continue
		}
		sample := &inventory.Field{Values: map[string]int{}}
		for _, family := range families {
			for _, part := range partsAt(family, at, 1000/len(families)+1) {
				sample.Values[part]++
				sample.Seen++
			}
		}
		c := builtIn(keyquery.Part(at+1), inventory.Text, sample)
		if date, _ := dateIn("2000-01", c.example(), ""); date != "" {
			c.kind = inventory.Date
		} else if isDigits(c.example()) {
			c.kind, sample.Kind = inventory.Number, inventory.Number
		}
		if c.place = at + 1; len(sample.Values) > 1 && (families[0].Tail == "" || c.place < len(families[0].Segments)) {
			columns = append(columns, c)
		}
	}
	return columns
}

func tableColumns(table *inventory.Group, samples []*inventory.Field) (columns []*column) {
	for _, declared := range table.Columns {
		c := &column{name: declared.Name, path: []string{declared.Name}, sample: noSample, sparse: len(samples) == 0}
		for _, field := range samples {
			if field.Path[0] == c.name {
				c.sample, c.kind, c.sparse = field, field.Kind, field.Seen < samples[0].Seen
			}
		}
		has := func(parts ...string) bool {
			return slices.ContainsFunc(parts, func(part string) bool {
				return strings.Contains(strings.ToLower(declared.Type), part)
			})
		}
		switch {
		case has("bool"):
			c.kind, c.sample = inventory.Flag, &inventory.Field{Holders: c.sample.Holders}
		case has("[", "array", "json", "object") && !has("objectid"):
			c.kind, c.sample, c.opaque = inventory.Text, noSample, true
		case has("date", "timestamp"):
			c.kind = inventory.Date
		case has("int", "num", "dec", "real", "float", "double", "long", "serial") &&
			!has("interval", "point", "enum", "range"):
			c.kind = max(c.kind, inventory.Number)
		case c.kind == inventory.Number: // digits in a column of text, such as a room's number
			texts := *c.sample
			c.kind, texts.Kind, c.sample = inventory.Text, inventory.Text, &texts
		}
		columns = append(columns, c)
	}
	return columns
}
