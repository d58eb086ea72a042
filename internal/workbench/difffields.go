package workbench

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/tidwall/gjson"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/inventory"
)

// KeyDiff is how one key differs.
type KeyDiff struct {
	// Fields are at most [providers.PageRows], and More counts the rest.
	Fields []FieldDiff
	More   int64
}

// FieldDiff is a field, member, position or path that differs, or in brackets a fact of the key.
// Its values are decoded, and [providers.Null] on a side that lacks it.
type FieldDiff struct {
	Field string
	A, B  providers.Cell
}

// Contrast writes both values on a line each, so that their first difference is in view.
func (f *FieldDiff) Contrast() (a, b string) {
	const absent = "(absent)"
	a, b = explorer.Contrast(&f.A, &f.B)
	if f.A == providers.Null {
		a = absent
	}
	if f.B == providers.Null {
		b = absent
	}
	return a, b
}

// Explain reads the keys of some rows again, and tells how each differs now. Keys are held whole for
// that, so it takes rows only until they fill a page or 64 MiB, and at least one.
func (d *Diff) Explain(ctx context.Context, rows []Difference) ([]KeyDiff, error) {
	const mostBytes = 64 << 20
	names, bytes := []string{}, 0
	for _, row := range rows {
		bytes += int(row.bytes)
		if len(names) == providers.PageRows || (bytes > mostBytes && len(names) > 0) {
			break
		}
		names = append(names, row.Name)
	}
	if len(names) == 0 {
		return nil, nil
	}
	a, errA := d.A.wholeKeys(ctx, names)
	b, errB := d.B.wholeKeys(ctx, names)
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	diffs := make([]KeyDiff, len(names))
	for i, name := range names {
		diffs[i].compare(cmp.Or(a[name], &providers.Record{}), cmp.Or(b[name], &providers.Record{}))
	}
	return diffs, nil
}

func (s *Source) wholeKeys(ctx context.Context, names []string) (map[string]*providers.Record, error) {
	keys := map[string]*providers.Record{}
	return keys, s.export(ctx, providers.Selection{Keys: names}, func(part *providers.Record) error {
		if !part.Continues {
			keys[part.Name] = &providers.Record{Key: part.Key, ExpiresAt: part.ExpiresAt, Value: part.Value}
		}
		key := keys[part.Name]
		key.Items, key.Stream = append(key.Items, part.Items...), part.Stream
		return nil
	})
}

func (k *KeyDiff) add(field string, a, b providers.Cell) {
	if len(k.Fields) < providers.PageRows {
		k.Fields = append(k.Fields, FieldDiff{field, a, b})
	} else {
		k.More++
	}
}

// compare takes a record without a type for a key that does not exist.
func (k *KeyDiff) compare(a, b *providers.Record) {
	if a.Type != "" && b.Type != "" && a.Type != b.Type {
		k.add("(type)", providers.Text(string(a.Type)), providers.Text(string(b.Type)))
		return
	}
	if !expireTogether(a.ExpiresAt, b.ExpiresAt) {
		k.add("(expiry)", expiryCell(a.Type != "", a.ExpiresAt), expiryCell(b.Type != "", b.ExpiresAt))
	}
	if cmp.Or(a.Type, b.Type) == inventory.TypeList {
		k.compareLists(a.Items, b.Items)
		return
	}
	eachPair(fieldsOf(a), fieldsOf(b), func(name string, x, y field) {
		name = decode.Name(name)
		k.compareValues(name, x.value, y.value)
		if !expireTogether(x.expiresAt, y.expiresAt) {
			k.add(name+" (expiry)", expiryCell(x.value != providers.Null, x.expiresAt),
				expiryCell(y.value != providers.Null, y.expiresAt))
		}
	})
}

func expiryCell(exists bool, expiresAt int64) providers.Cell {
	switch {
	case !exists:
		return providers.Null
	case expiresAt == 0:
		return providers.Text("never")
	}
	return providers.Text(time.UnixMilli(expiresAt).Format(time.DateTime + " MST"))
}

// field is a named part of a value.
type field struct {
	name      string
	value     providers.Cell
	expiresAt int64
}

// wholeValue names the one field of a key that is no collection.
const wholeValue = "(value)"

func fieldsOf(key *providers.Record) (fields []field) {
	if key.Type != "" && len(key.Items) == 0 && key.Stream == nil {
		return []field{{name: wholeValue, value: providers.Text(key.Value)}}
	}
	for _, item := range key.Items {
		f := field{item.Name, providers.Text(item.Value), item.ExpiresAt}
		switch key.Type {
		case inventory.TypeSet:
			f.name, f.value = item.Value, providers.Text("member")
		case inventory.TypeZSet:
			// Servers spell a score in several ways.
			score, _ := strconv.ParseFloat(item.Value, 64)
			f.value.Text = strconv.FormatFloat(score+0, 'f', -1, 64)
		case inventory.TypeStream:
			f.value.Text = item.FieldsCell().Text
		}
		fields = append(fields, f)
	}
	for _, item := range stateItems(key.Stream) {
		fields = append(fields, field{name: item.Name, value: providers.Text(item.Value)})
	}
	return fields
}

// eachPair visits each name once: those of a in their order, then those that only b has.
func eachPair(a, b []field, visit func(name string, x, y field)) {
	absent := field{value: providers.Null}
	unpaired := make(map[string]field, len(b))
	for _, y := range b {
		unpaired[y.name] = y
	}
	for _, x := range a {
		y, ok := unpaired[x.name]
		if !ok {
			y = absent
		}
		delete(unpaired, x.name)
		visit(x.name, x, y)
	}
	for _, y := range b {
		if _, ok := unpaired[y.name]; ok {
			visit(y.name, absent, y)
		}
	}
}

// compareLists lines the lists up, so that one element pushed at the head is one difference.
func (k *KeyDiff) compareLists(a, b []providers.Item) {
	values := func(items []providers.Item) []string {
		list := make([]string, len(items))
		for i := range items {
			list[i] = items[i].Value
		}
		return list
	}
	for _, edit := range lcs.DiffLines(values(a), values(b)) {
		for i, j := edit.Start, edit.ReplStart; i < edit.End || j < edit.ReplEnd; i, j = i+1, j+1 {
			position, x, y := j, providers.Null, providers.Null
			if i < edit.End {
				position, x = i, providers.Text(a[i].Value)
			}
			if j < edit.ReplEnd {
				y = providers.Text(b[j].Value)
			}
			k.compareValues("["+strconv.Itoa(position)+"]", x, y)
		}
	}
}

// compareValues goes into two values that hold objects. Where the decoded values agree, it shows the bytes.
func (k *KeyDiff) compareValues(name string, a, b providers.Cell) {
	if a == b {
		return
	}
	x, y := a, b
	if k.More == 0 {
		x.Text, y.Text = decode.Text(a.Text), decode.Text(b.Text)
	}
	before := int64(len(k.Fields)) + k.More
	if k.More == 0 && areObjects(x.Text, y.Text) && json.Valid([]byte(x.Text)) && json.Valid([]byte(y.Text)) {
		k.compareObjects(strings.TrimPrefix(name, wholeValue), x.Text, y.Text, 0)
	} else if x != y {
		k.add(name, x, y)
	}
	if int64(len(k.Fields))+k.More == before {
		k.add(name, a, b)
	}
}

func areObjects(texts ...string) bool {
	return !slices.ContainsFunc(texts, func(text string) bool { return !strings.HasPrefix(strings.TrimSpace(text), "{") })
}

func (k *KeyDiff) compareObjects(path, a, b string, depth int) {
	const deepest = 16
	members := func(object string) (fields []field) {
		for name, value := range gjson.Parse(object).ForEach {
			fields = append(fields, field{name: name.Str, value: providers.Cell{Kind: providers.KindJSON, Text: value.Raw}})
		}
		return fields
	}
	eachPair(members(a), members(b), func(name string, x, y field) {
		if path != "" {
			name = path + "." + name
		}
		switch {
		case x.value == y.value:
		case depth < deepest && areObjects(x.value.Text, y.value.Text):
			k.compareObjects(name, x.value.Text, y.value.Text, depth+1)
		default:
			k.add(name, x.value, y.value)
		}
	})
}
