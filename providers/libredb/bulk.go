package libredb

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/libredb/store"
)

// stopEvery is how many keys a long job takes between two looks for a stop.
const stopEvery = 1024

func (p *provider) Names(ctx context.Context, selection providers.Selection, emit func(string) error) error {
	snapshot, err := p.file.Read(ctx)
	if err != nil {
		return err
	}
	if store.Reserved(selection.Start()) {
		return providers.Errorf(providers.CodeInvalid, reservedMessage)
	}
	for slot := range selected(visible(snapshot), selection) {
		if store.Reserved(slot.Key) {
			continue
		}
		if err := cmp.Or(ctx.Err(), emit(slot.Key)); err != nil {
			return err
		}
	}
	return nil
}

func (p *provider) Export(
	ctx context.Context, selection providers.Selection, emit func(*providers.Record) error,
) error {
	snapshot, err := p.file.Read(ctx)
	if err != nil {
		return err
	}
	var record providers.Record
	done := 0
	for entry, err := range snapshot.Entries(withCatalog(everything(snapshot), selection)) {
		if done++; done%stopEvery == 0 {
			err = cmp.Or(err, ctx.Err())
		}
		if err != nil {
			return err
		}
		record = providers.Record{Key: stringKey(entry.Key), Value: entry.Value}
		if err := emit(&record); err != nil {
			return err
		}
	}
	return nil
}

// selected yields the entries of a selection in key order.
func selected(all keys, selection providers.Selection) iter.Seq[store.Slot] {
	return func(yield func(store.Slot) bool) {
		if selection.Keys != nil {
			get := all.snapshot.Getter()
			for _, name := range slices.Compact(slices.Sorted(slices.Values(selection.Keys))) {
				if slot := get(name); slot.Exists && !yield(slot) {
					return
				}
			}
			return
		}
		for slot := range all.under(selection.Start()) {
			if (selection.Pattern == "" || inventory.MatchGlob(selection.Pattern, slot.Key)) && !yield(slot) {
				return
			}
		}
	}
}

// withCatalog is selected, where a prefix brings the catalog entries of the namespaces that it overlaps.
func withCatalog(all keys, selection providers.Selection) iter.Seq[store.Slot] {
	if selection.Keys != nil || selection.Pattern != "" {
		return selected(all, selection)
	}
	return func(yield func(store.Slot) bool) {
		prefix := selection.Prefix
		for slot := range all.under(catalogPrefix) {
			namespace := strings.TrimPrefix(slot.Key, catalogPrefix) + ":"
			overlaps := strings.HasPrefix(namespace, prefix) || strings.HasPrefix(prefix, namespace)
			if overlaps && !strings.HasPrefix(slot.Key, prefix) && !yield(slot) {
				return
			}
		}
		all.under(prefix)(yield)
	}
}

func (p *provider) Measure(
	ctx context.Context, selection providers.Selection,
) (bytes int64, first []inventory.KeyInfo, err error) {
	snapshot, err := p.file.Read(ctx)
	if err != nil {
		return 0, nil, err
	}
	for slot := range selected(everything(snapshot), selection) {
		bytes += slot.Size()
		if len(first) < providers.MaxChanges {
			first = append(first, describe(slot))
		}
	}
	return bytes, first, nil
}

func (p *provider) Check(ctx context.Context, _ string, writes providers.Writes) (*providers.Impact, error) {
	snapshot, err := p.readSettled(ctx)
	if err != nil {
		return nil, err
	}
	t, get := newImpactBuilder(snapshot), snapshot.Getter()
	var names nameSums
	for write, err := range writes {
		if err == nil {
			err = cmp.Or(ctx.Err(), storable(&write.Record))
		}
		if err != nil {
			return nil, err
		}
		if write.When != providers.IfAbsent || !get(write.Name).Exists {
			t.writes = true
			t.checkSchema(entryOf(write))
		}
		names.add(write)
	}
	if err := names.distinct(writes); err != nil {
		return nil, err
	}
	return t.finish()
}

// storable fails for a record that LibreDB cannot hold.
func storable(record *providers.Record) error {
	switch {
	case record.Type != inventory.TypeString && record.Type != "":
		return providers.Errorf(providers.CodeUnsupported,
			"%s is of type %s, and LibreDB holds only strings, so nothing was stored. Leave that key out, or use Redis.",
			record.Label(), texts.ShortName(string(record.Type)))
	case record.ExpiresAt != 0:
		return providers.Errorf(providers.CodeUnsupported,
			"%s has an expiry, which LibreDB cannot keep, so nothing was stored. Remove the expiry, or use Redis.", record.Label())
	}
	return nil
}
