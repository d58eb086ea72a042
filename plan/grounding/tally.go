package grounding

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/inventory"
)

// Bounds of what is kept of a sample.
const (
	maxFields     = 80
	maxDepth      = 4
	maxValues     = 1000
	maxValueBytes = 200
)

// column counts the values of one field.
type column struct {
	inventory.Field
	// filled counts the values that are not empty, and kinds those that would suit each kind.
	filled int
	kinds  [inventory.List + 1]int
	// lost is true if a value was not kept.
	lost bool
}

func (c *column) add(value string) {
	c.Seen++
	c.keep(value)
	if value != "" {
		c.filled++
		for _, kind := range kindsOf(value) {
			c.kinds[kind]++
		}
	}
}

func (c *column) keep(value string) {
	if c.Values == nil {
		c.Values = map[string]int{}
	}
	if len(value) <= maxValueBytes && (len(c.Values) < maxValues || c.Values[value] > 0) {
		c.Values[value]++
	} else {
		c.lost = true
	}
}

func kindsOf(value string) []inventory.FieldKind {
	switch strings.ToLower(value[:min(len(value), 6)]) {
	case "true", "false", "yes", "no", "y", "n", "on", "off":
		return []inventory.FieldKind{inventory.Flag}
	case "0", "1":
		// A time that is not set is often 0.
		return []inventory.FieldKind{inventory.Flag, inventory.Number, inventory.UnixSeconds, inventory.UnixMillis}
	}
	if value[0] > '9' {
		return nil
	}
	const from, to = 1.2e9, 2.4e9 // the years 2008 to 2046
	switch n, err := strconv.ParseFloat(value, 64); {
	case err == nil && n > from && n < to:
		return []inventory.FieldKind{inventory.Number, inventory.UnixSeconds}
	case err == nil && n > from*1000 && n < to*1000:
		return []inventory.FieldKind{inventory.Number, inventory.UnixMillis}
	case err == nil:
		return []inventory.FieldKind{inventory.Number}
	}
	if _, err := time.Parse(time.DateOnly, value[:min(len(value), len(time.DateOnly))]); err == nil {
		return []inventory.FieldKind{inventory.Date}
	}
	return nil
}

func (c *column) finish(whole bool) *inventory.Field {
	c.Whole = whole && !c.lost
	for _, kind := range []inventory.FieldKind{
		inventory.List, inventory.Flag, inventory.UnixSeconds, inventory.UnixMillis, inventory.Date, inventory.Number,
	} {
		// A few stray texts do not make a field of numbers one of text.
		if c.kinds[kind] > 0 && (c.kinds[kind] == c.filled || (kind == inventory.Number && c.kinds[kind]*10 >= c.filled*9)) {
			c.Kind = kind
			break
		}
	}
	return &c.Field
}

// record counts the fields of some hashes or documents.
type record struct {
	columns []*column
	byPath  map[string]*column
	// holder is the key or row whose fields are being added, or "" for elements.
	holder string
}

func (r *record) add(path []string, value string) {
	c := r.column(path)
	c.add(value)
	if r.holder != "" && c.Values[value] > 0 {
		if c.Holders == nil {
			c.Holders = map[string][]string{}
		}
		c.Holders[value] = append(c.Holders[value], r.holder)
	}
}

func (r *record) column(path []string) *column {
	name := strings.Join(path, "\x00")
	if r.byPath[name] == nil {
		if r.byPath == nil {
			r.byPath = map[string]*column{}
		}
		r.byPath[name] = &column{Field: inventory.Field{Path: slices.Clone(path)}}
		r.columns = append(r.columns, r.byPath[name])
	}
	return r.byPath[name]
}

// addStored takes a stored value, which may be or hold a document.
func (r *record) addStored(path []string, value string) {
	text, isDocument := decode.JSON(value)
	if isDocument && len(path) < maxDepth && gjson.Valid(text) {
		r.addJSON(path, gjson.Parse(text))
	} else if len(path) > 0 {
		r.add(path, decode.Text(value))
	}
}

func (r *record) addJSON(path []string, value gjson.Result) {
	switch {
	case value.IsObject():
		for name, member := range value.ForEach {
			if len(path) < maxDepth && len(r.columns) < 20*maxFields {
				r.addJSON(append(path, name.Str), member)
			}
		}
	case len(path) == 0:
	case value.IsArray():
		c := r.column(path)
		c.Seen, c.filled, c.kinds[inventory.List] = c.Seen+1, c.filled+1, c.kinds[inventory.List]+1
		for _, element := range value.ForEach {
			c.keep(element.String())
		}
	case value.Type == gjson.String:
		r.addStored(path, value.Str)
	case value.Type == gjson.Null:
		r.column(path)
	default:
		r.add(path, value.Raw)
	}
}

// fields returns those whose names are words, and not data.
func (r *record) fields(whole bool) (fields []*inventory.Field) {
	for _, c := range r.columns {
		if len(fields) < maxFields && !slices.ContainsFunc(c.Path, isData) {
			fields = append(fields, c.finish(whole))
		}
	}
	return fields
}

func isData(name string) bool {
	segment := inventory.Classify(name)
	digits := len(name) - len(strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, name))
	return !texts.IsText(name) || segment.Class == inventory.ClassEmail ||
		(segment.Class != inventory.Literal && (digits > 2 || digits*2 >= len(name)))
}

// tally counts what the keys of one family hold.
type tally struct {
	key, element         record
	value, member, score column
	encodings            map[inventory.Encoding]int
	// cut is true if a collection was read only in part.
	cut bool
}

func (t *tally) addKey(row *providers.KeyRow) {
	if t.encodings == nil {
		t.encodings = map[inventory.Encoding]int{}
	}
	t.encodings[encodingOf(row)]++
	t.key.holder = row.Name
	if row.Type == inventory.TypeString || row.Type == inventory.TypeJSON {
		if encodingOf(row) == "" {
			t.key.addStored(nil, row.Value)
		}
		t.value.add(decode.Text(row.Value))
		return
	}
	t.cut = t.cut || int64(len(row.Items)) < row.Length
	for _, item := range row.Items {
		t.addItem(row.Type, item)
	}
}

func (t *tally) addItem(kind inventory.ValueType, item providers.Item) {
	switch kind {
	case inventory.TypeHash:
		t.key.addStored([]string{item.Name}, item.Value)
		t.member.add(item.Name)
		t.value.add(item.Value)
		if isData(item.Name) {
			t.element.addStored(nil, item.Value)
		}
	case inventory.TypeZSet:
		t.member.add(item.Name)
		t.score.add(item.Value)
		t.element.addStored(nil, item.Name)
	case inventory.TypeStream:
		for pair := range slices.Chunk(item.Fields, 2) {
			t.element.addStored(pair[:1:1], pair[len(pair)-1])
		}
	default:
		t.member.add(item.Value)
		t.element.addStored(nil, item.Value)
	}
}

func encodingOf(row *providers.KeyRow) inventory.Encoding {
	switch {
	case strings.HasPrefix(row.Value, "HYLL"):
		return inventory.HyperLogLog
	case (!texts.IsText(row.Value) || strings.Contains(row.Value, "\x00")) && decode.Text(row.Value) == row.Value:
		return inventory.Bitmap
	case row.Type == inventory.TypeZSet && !slices.ContainsFunc(row.Items, func(item providers.Item) bool {
		score, _ := strconv.ParseFloat(item.Value, 64)
		return score < 1e14 || score >= 1<<52 || score != math.Trunc(score)
	}):
		return inventory.Geo
	}
	return ""
}

func (t *tally) finish(family *inventory.Family, whole bool) {
	for encoding, keys := range t.encodings {
		if keys*2 > family.Read {
			family.Encoding = encoding
		}
	}
	family.Fields, family.ElementFields = t.key.fields(whole), t.element.fields(whole)
	if family.Type == inventory.TypeHash && len(t.member.Values) > maxFields {
		// So many names are data, as in a hash of products, unless many keys share them.
		family.Fields = slices.DeleteFunc(family.Fields, func(f *inventory.Field) bool {
			return f.Seen < max(2, family.Read/4)
		})
	}
	// A hash of counts may be read as a record or as a collection.
	counts := family.Type == inventory.TypeHash && t.value.kinds[inventory.Number] == t.value.filled
	if (len(family.Fields) == 0 || counts) && family.Encoding != inventory.HyperLogLog &&
		family.Encoding != inventory.Bitmap {
		family.Value = *t.value.finish(whole)
	}
	if len(family.Fields) == 0 {
		family.Member, family.Score = *t.member.finish(whole), *t.score.finish(whole)
	}
}
