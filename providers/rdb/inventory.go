package rdb

import (
	"context"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// Inventory is not bounded, since opening the file has read every name.
func (p *provider) Inventory(ctx context.Context) (*inventory.Inventory, error) {
	return p.reading(), ctx.Err()
}

func (p *provider) ScanAll(ctx context.Context, options providers.ScanOptions) (*inventory.Inventory, error) {
	options.Progress.Report(int64(p.keys.Len()), int64(p.keys.Len()))
	return p.Inventory(ctx)
}

// sampleBudget keys are shared among the groups, largest first, each of which gets between
// minSample and maxSample. Of the keys without a prefix, the first loneSample are looked into.
const sampleBudget, minSample, maxSample, loneSample = 6000, 3, 200, 200

func (p *provider) takeInventory() *inventory.Inventory {
	inv := inventory.GroupKeys(p.keys, inventory.Group{}, p.file.origin.Damage == "")
	inv.Notes = p.notes()
	v := p.file.values()
	groups := inv.Groups[:min(len(inv.Groups), sampleBudget/minSample)]
	for i := range groups {
		var samples []inventory.Sample
		from, to := inventory.Span(p.keys, groups[i].Prefix)
		for at := range inventory.Spread(from, to, min(sampleBudget/len(groups), maxSample)) {
			samples = append(samples, v.sample(p.keys, p.keys.order[at]))
		}
		groups[i].Shapes, groups[i].SampleSize = inventory.Shapes(samples), len(samples)
	}
	inv.LoneFields = map[string][]string{}
	for key := range inv.Lone() {
		if len(inv.LoneFields) == loneSample {
			break
		}
		id, _ := p.keys.find(key.Name)
		inv.LoneFields[key.Name] = inventory.Shapes([]inventory.Sample{v.sample(p.keys, id)})[0].Fields
	}
	return inv
}

// sample leaves a key that cannot be read without fields. Opening it tells why.
func (v *values) sample(keys *keyspace, id entryID) inventory.Sample {
	const maxFields = 48
	sample := inventory.Sample{Key: keys.key(id), Expires: keys.entries[id].expiresAt != 0}
	switch {
	case isText(sample.Type):
		v.open(keys, id)
		head, _, _ := v.Head(inventory.SampleBytes)
		sample.Fields = append([]string{}, inventory.MemberNames(head)...)
	case sample.Type == inventory.TypeHash:
		v.open(keys, id)
		_ = v.Next(&v.record)
		for _, field := range v.record.Items[:min(len(v.record.Items), maxFields)] {
			sample.Fields = append(sample.Fields, field.Name)
		}
	}
	return sample
}
