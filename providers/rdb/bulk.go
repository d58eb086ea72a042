package rdb

import (
	"cmp"
	"context"
	"slices"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

func (p *provider) selected(selection providers.Selection) (*keyspace, []entryID, error) {
	keys, err := p.keysIn(selection.Database)
	if err := cmp.Or(err, p.file.unchanged()); err != nil {
		return nil, nil, err
	}
	return keys, keys.selected(selection), nil
}

func (p *provider) Names(ctx context.Context, selection providers.Selection, emit func(string) error) error {
	keys, ids, err := p.selected(selection)
	for i := 0; i < len(ids) && err == nil; i++ {
		err = cmp.Or(ctx.Err(), emit(keys.name(ids[i])))
	}
	return err
}

// Export goes through the file from front to back.
func (p *provider) Export(
	ctx context.Context, selection providers.Selection, emit func(*providers.Record) error,
) error {
	// With more keys than this between two that are wanted, reading ahead costs more than it saves.
	const widestGap = 32
	keys, ids, err := p.selected(selection)
	if err != nil {
		return err
	}
	slices.Sort(ids)
	v := p.file.values()
	v.sequential = len(ids) > keys.Len()/widestGap
	for i := 0; i < len(ids) && err == nil; i++ {
		v.open(keys, ids[i])
		err = cmp.Or(v.eachPart(emit), ctx.Err())
	}
	return cmp.Or(p.file.unchanged(), err)
}

func (p *provider) Measure(
	_ context.Context, selection providers.Selection,
) (bytes int64, first []inventory.KeyInfo, err error) {
	keys, ids, err := p.selected(selection)
	v := p.file.values()
	for i := 0; i < len(ids) && err == nil; i++ {
		bytes += keys.entries[ids[i]].size
		if i < providers.MaxChanges {
			v.open(keys, ids[i])
			first = append(first, p.describe(keys, ids[i]))
			first[i].Size, err = v.length()
		}
	}
	return bytes, first, err
}

func (p *provider) Check(context.Context, string, providers.Writes) (*providers.Impact, error) {
	return nil, errReadOnly
}

func (p *provider) Apply(context.Context, providers.Writes, providers.ApplyOptions) ([]string, error) {
	return nil, errReadOnly
}
