package workbench

import (
	"cmp"
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"strconv"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

const (
	// explainedBytes bounds the keys that are explained together, and what is held of one on a side.
	explainedBytes = 64 << 20
	// A key of over siftedBytes is read twice, so that only the fields that may differ are held.
	siftedBytes = 1 << 20
)

// Explain reads the keys of some rows again, and tells how each differs now. It takes rows
// until they fill a page or 64 MiB, and at least one.
func (d *Diff) Explain(ctx context.Context, rows []Difference) ([]KeyDiff, error) {
	names, sieves, bytes := []string{}, map[string]sieve{}, 0
	for _, row := range rows {
		bytes += int(row.bytes)
		if len(names) == providers.PageRows || (bytes > explainedBytes && len(names) > 0) {
			break
		}
		names = append(names, row.Name)
		if row.bytes > siftedBytes && row.Type != inventory.TypeList && row.Type != inventory.TypeString {
			sieves[row.Name] = make(sieve, row.bytes/256)
		}
	}
	if err := cmp.Or(d.A.sift(ctx, sieves), d.B.sift(ctx, sieves)); err != nil {
		return nil, err
	}
	a, errA := d.A.contents(ctx, names, sieves)
	b, errB := d.B.contents(ctx, names, sieves)
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	diffs := make([]KeyDiff, len(names))
	for i, name := range names {
		diffs[i].compare(cmp.Or(a[name], &keyContent{}), cmp.Or(b[name], &keyContent{}))
	}
	return diffs, nil
}

// sieve has buckets of a key's fields, by their names. The fields that both sides have cancel out.
type sieve []uint64

func (s sieve) bucket(f *field) *uint64 {
	return &s[maphash.String(summarySeed, f.name)%uint64(len(s))]
}

// mayDiffer is true of every field where there is no sieve.
func (s sieve) mayDiffer(f *field) bool { return s == nil || *s.bucket(f) != 0 }

// sift adds the source's fields to the sieves of their keys.
func (s *Source) sift(ctx context.Context, sieves map[string]sieve) error {
	names := slices.AppendSeq([]string{}, maps.Keys(sieves))
	return s.exportListed(ctx, names, func(part *providers.Record) error {
		for _, f := range fieldsOf(part) {
			*sieves[part.Name].bucket(&f) ^= maphash.Comparable(summarySeed, f)
		}
		return nil
	})
}

// keyContent is what a side has under a name. It has no type if that is nothing.
type keyContent struct {
	valueType inventory.ValueType
	expiresAt int64
	// bytes is the size of the fields that may differ, which are dropped once that passes explainedBytes.
	fields []field
	bytes  int
}

func (s *Source) contents(
	ctx context.Context, names []string, sieves map[string]sieve,
) (map[string]*keyContent, error) {
	keys := map[string]*keyContent{}
	err := s.exportListed(ctx, names, func(part *providers.Record) error {
		if !part.Continues {
			keys[part.Name] = &keyContent{valueType: part.Type, expiresAt: part.ExpiresAt}
		}
		key, sieve := keys[part.Name], sieves[part.Name]
		for _, f := range fieldsOf(part) {
			if sieve.mayDiffer(&f) {
				// A part's texts share their memory, which one field must not keep alive.
				f.name, f.value.Text = strings.Clone(f.name), strings.Clone(f.value.Text)
				key.fields, key.bytes = append(key.fields, f), key.bytes+fieldBytes+len(f.name)+len(f.value.Text)
			}
		}
		if key.bytes > explainedBytes {
			key.fields = nil
		}
		return nil
	})
	return keys, err
}

// exportListed does not read the source for no names.
func (s *Source) exportListed(ctx context.Context, names []string, emit emitter) error {
	if len(names) == 0 {
		return nil
	}
	return s.export(ctx, providers.Selection{Keys: names}, emit)
}

// field is a named part of a value, or an element of a list.
type field struct {
	name      string
	value     providers.Cell
	expiresAt int64
}

// fieldBytes is about the memory of a field beside its texts.
const fieldBytes = 56

// wholeValue names the one field of a key that is no collection.
const wholeValue = "(value)"

func fieldsOf(part *providers.Record) []field {
	if len(part.Items) == 0 && part.Stream == nil && !part.Continues {
		return []field{{name: wholeValue, value: providers.Text(part.Value)}}
	}
	fields := make([]field, 0, len(part.Items))
	for _, item := range part.Items {
		f := field{item.Name, providers.Text(item.Value), item.ExpiresAt}
		switch part.Type {
		case inventory.TypeSet:
			f.name, f.value = item.Value, providers.Text("member")
		case inventory.TypeZSet:
			f.value.Text = plainScore(item.Value)
		case inventory.TypeStream:
			f.value.Text = item.FieldsCell().Text
		}
		fields = append(fields, f)
	}
	for _, item := range stateItems(part.Stream) {
		fields = append(fields, field{name: item.Name, value: providers.Text(item.Value)})
	}
	return fields
}

// plainScore gives one spelling to a score, which servers spell in several ways.
func plainScore(text string) string {
	const longest = 24
	score, _ := strconv.ParseFloat(text, 64)
	if plain := strconv.FormatFloat(score+0, 'f', -1, 64); len(plain) <= longest {
		return plain
	}
	return strconv.FormatFloat(score, 'g', -1, 64)
}
