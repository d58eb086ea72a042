package workbench

import (
	"cmp"
	"context"
	"hash/maphash"
	"slices"
	"strconv"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
)

// expiryTolerance is how many milliseconds two expiries may be apart. Before Redis 7 an expiry is
// worked out from the time left, and a program that writes two servers does so one after the other.
const expiryTolerance = 5000

func expireTogether(a, b int64) bool { return (a == 0) == (b == 0) && max(a-b, b-a) <= expiryTolerance }

// summary is enough of a key to tell whether another holds the same.
type summary struct {
	name string
	// sum is that of the content, without any expiry. It is never 0.
	sum       uint64
	expiresAt int64
	// bytes is about its size, up to 1 GiB.
	bytes uint32
	traits
}

type traits struct {
	valueType inventory.ValueType
	// fields are those that expire, and lasts says that there are others.
	fields []fieldExpiry
	lasts  bool
}

// emptyAt reports whether every field has expired at a time.
func (t *traits) emptyAt(now int64) bool {
	return t.fields != nil && !t.lasts &&
		!slices.ContainsFunc(t.fields, func(field fieldExpiry) bool { return field.expiresAt > now })
}

type fieldExpiry struct {
	nameSum   uint64
	expiresAt int64
}

var summarySeed = maphash.MakeSeed()

// summarize gives take the selected keys, some at a time.
func summarize(ctx context.Context, source *Source, selection providers.Selection, take func([]summary)) error {
	var (
		keys    []summary
		content providers.Fingerprint
		items   []providers.Item
	)
	err := source.export(ctx, selection, func(record *providers.Record) error {
		if !record.Continues {
			if len(keys) == providers.PageRows {
				take(keys)
				keys = keys[:0]
			}
			keys = append(keys, summary{name: record.Name, expiresAt: record.ExpiresAt, traits: traits{valueType: record.Type}})
		}
		key, part := &keys[len(keys)-1], *record
		items = append(items[:0], record.Items...)
		key.moveExpiries(items)
		part.Items, part.Stream = append(items, stateItems(record.Stream)...), nil
		content.Add(&part)
		key.sum, key.bytes = content.Sum|1, uint32(min(int(key.bytes)+record.Bytes(), 1<<30))
		return nil
	})
	if err != nil {
		keys = keys[:max(0, len(keys)-1)] // It may lack parts.
	}
	take(keys)
	return err
}

// moveExpiries takes the expiries out of some items.
func (s *summary) moveExpiries(items []providers.Item) {
	for i := range items {
		if item := &items[i]; item.ExpiresAt != 0 {
			s.fields = append(s.fields, fieldExpiry{maphash.String(summarySeed, item.Name), item.ExpiresAt})
			item.ExpiresAt = 0
		} else {
			s.lasts = true
		}
	}
}

// stateItems spells out what is compared of a stream beside its entries. That leaves out the times
// of delivery, and the counters that only some versions keep. state may be nil.
func stateItems(state *providers.StreamState) []providers.Item {
	if state == nil {
		return nil
	}
	items := []providers.Item{{Name: "(last id)", Value: state.LastID}}
	add := func(name, value string) { items = append(items, providers.Item{Name: "(" + name + ")", Value: value}) }
	for _, group := range state.Groups {
		name := "group " + texts.Name(string(group.Name))
		add(name, "delivered up to "+group.LastID)
		for _, consumer := range group.Consumers {
			add(name+", consumer "+texts.Name(string(consumer)), "exists")
		}
		for _, entry := range group.Pending {
			add(name+", pending "+entry.ID, texts.Name(string(entry.Consumer))+", deliveries: "+strconv.FormatInt(entry.Deliveries, 10))
		}
	}
	if kept := state.Idempotency; kept != nil {
		add("idempotency", strconv.FormatInt(kept.MaxIDs, 10)+" ids for "+strconv.FormatInt(kept.Seconds, 10)+" s")
		for _, id := range kept.IDs {
			add("producer "+texts.Name(string(id.Producer))+", id "+texts.Name(string(id.ID)), id.Entry)
		}
	}
	slices.SortFunc(items, func(a, b providers.Item) int { return cmp.Compare(a.Name, b.Name) })
	return items
}
