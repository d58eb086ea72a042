package eval

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// ttlSlack is how far two expiries may differ, as the copies are made one after another.
const ttlSlack = 3 * time.Second

// snapshot is all the data of a scratch copy, by key or table.
type snapshot map[string]contents

type contents struct {
	kind  inventory.ValueType
	items []string
	// ttl is 0 for never.
	ttl time.Duration
}

func (s snapshot) equal(other snapshot) bool {
	return maps.EqualFunc(s, other, func(a, b contents) bool {
		return a.kind == b.kind && slices.Equal(a.items, b.items) &&
			(a.ttl == 0) == (b.ttl == 0) && (a.ttl-b.ttl).Abs() <= ttlSlack
	})
}

func takeSnapshot(ctx context.Context, provider providers.Provider) (snapshot, error) {
	data := snapshot{}
	var err error
	if bulk, ok := provider.(providers.Bulk); ok {
		err = bulk.Export(ctx, providers.Selection{}, data.addKey)
	} else {
		err = data.addTables(ctx, provider)
	}
	for _, held := range data {
		if held.kind != inventory.TypeList && held.kind != inventory.TypeStream {
			slices.Sort(held.items)
		}
	}
	return data, err
}

func (s snapshot) addKey(record *providers.Record) error {
	held := s[record.Name]
	if !record.Continues {
		held = contents{kind: record.Type, items: []string{record.Value}}
		if record.ExpiresAt != 0 {
			held.ttl = time.Until(time.UnixMilli(record.ExpiresAt))
		}
	}
	for _, item := range record.Items {
		if record.Type == inventory.TypeStream && madeJustNow(item.Name) {
			item.Name = "*"
		}
		held.items = append(held.items, itemText(item))
	}
	s[record.Name] = held
	return nil
}

func itemText(item providers.Item) string {
	return fmt.Sprintf("%q %q %q", item.Name, item.Value, item.Fields)
}

// madeJustNow reports whether a stream id came from the clock, and so differs in each copy.
func madeJustNow(id string) bool {
	text, _, _ := strings.Cut(id, "-")
	millis, _ := strconv.ParseInt(text, 10, 64)
	return time.Since(time.UnixMilli(millis)).Abs() < time.Minute
}

func (s snapshot) addTables(ctx context.Context, provider providers.Provider) error {
	inv, err := provider.Inventory(ctx)
	if err != nil {
		return err
	}
	for i, table := range inv.Groups {
		text, err := provider.Dialect().Compose(providers.Intent{Op: providers.OpSelect, Table: &inv.Groups[i]})
		if err != nil {
			return err
		}
		rows, err := rowsOf(ctx, provider, providers.ReviewFirst(provider.Dialect(), text, nil).Statement)
		if err != nil {
			return err
		}
		var held contents
		for _, row := range rows {
			held.items = append(held.items, rowText(row))
		}
		s[table.Name] = held
	}
	return nil
}
