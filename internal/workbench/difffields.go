package workbench

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/dustin/go-humanize"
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

func (k *KeyDiff) add(field string, a, b providers.Cell) {
	if len(k.Fields) < providers.PageRows {
		k.Fields = append(k.Fields, FieldDiff{field, a, b})
	} else {
		k.More++
	}
}

func (k *KeyDiff) compare(a, b *keyContent) {
	if a.valueType != "" && b.valueType != "" && a.valueType != b.valueType {
		k.add("(type)", providers.Text(string(a.valueType)), providers.Text(string(b.valueType)))
		return
	}
	if !expireTogether(a.expiresAt, b.expiresAt) {
		k.add("(expiry)", expiryCell(a.valueType != "", a.expiresAt), expiryCell(b.valueType != "", b.expiresAt))
	}
	switch {
	case max(a.bytes, b.bytes) > explainedBytes:
		k.add("(too large to show)", sizeCell(a), sizeCell(b))
	case cmp.Or(a.valueType, b.valueType) == inventory.TypeList:
		k.compareLists(a.fields, b.fields)
	default:
		k.compareFields(a.fields, b.fields)
	}
}

func sizeCell(key *keyContent) providers.Cell {
	if key.valueType == "" {
		return providers.Null
	}
	return providers.Text("about " + humanize.IBytes(uint64(key.bytes)))
}

func (k *KeyDiff) compareFields(a, b []field) {
	eachPair(a, b, func(name string, x, y field) {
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
func (k *KeyDiff) compareLists(a, b []field) {
	values := func(elements []field) []string {
		list := make([]string, len(elements))
		for i := range elements {
			list[i] = elements[i].value.Text
		}
		return list
	}
	for _, edit := range lcs.DiffLines(values(a), values(b)) {
		for i, j := edit.Start, edit.ReplStart; i < edit.End || j < edit.ReplEnd; i, j = i+1, j+1 {
			position, x, y := j, providers.Null, providers.Null
			if i < edit.End {
				position, x = i, a[i].value
			}
			if j < edit.ReplEnd {
				y = b[j].value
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
