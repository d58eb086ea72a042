package browse

import (
	"context"

	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// Bounds of what is asked about a reading. They cover all of a first reading.
const (
	maxSampledKeys   = 2000
	maxSampledGroups = 2000
	maxTypedLoneKeys = 1000
	fieldKeysInShape = 12
	maxFieldKeys     = 600
	maxLoneFieldKeys = 200
)

// learn gives an inventory that is not yet shared its types and shapes, in two round trips.
func (b *Browser) learn(ctx context.Context, inv *inventory.Inventory, keys *packedNames) error {
	groups := inv.Groups[:min(len(inv.Groups), maxSampledGroups)]
	picked := pickSamples(groups, keys)
	var commands []link.Command
	for _, sample := range picked {
		commands = link.TypeAndTTL.Append(commands, sample.Name)
	}
	var lone []string
	for key := range inv.Lone() {
		lone = append(lone, key.Name)
		if len(lone) == maxTypedLoneKeys {
			break
		}
	}
	loneAt := len(commands)
	for _, name := range lone {
		commands = append(commands, link.Keyed("TYPE", name))
	}
	replies, err := b.read(ctx, commands...)
	if err != nil {
		return err
	}
	keys.types = make(map[string]inventory.ValueType, len(picked)+len(lone))
	var records []*inventory.Sample
	for i, name := range lone {
		t := link.TypeOf(replies[loneAt+i])
		keys.types[name] = t
		// A key that is named by a token is not one that anybody asks about.
		if (t == inventory.TypeHash || t == inventory.TypeJSON) && len(records) < maxLoneFieldKeys &&
			inventory.Classify(name).Class == inventory.Literal {
			records = append(records, &inventory.Sample{Key: inventory.Key{Name: name, Type: t}})
		}
	}
	samples := map[string][]inventory.Sample{}
	for i, sample := range picked {
		// SCAN lists keys that the user may not read, and those keep their names' shape.
		info, refused := link.TypeAndTTL.Parse(sample.Name, replies[i*link.TypeAndTTL.Len():])
		if info.Exists || refused != nil {
			prefix := inventory.PrefixOf(sample.Name)
			samples[prefix] = append(samples[prefix], inventory.Sample{Key: info.Key, Expires: info.TTLMillis > 0})
			keys.types[sample.Name] = info.Type
		}
	}
	shape := func() {
		for i := range groups {
			own := samples[groups[i].Prefix]
			groups[i].Shapes, groups[i].SampleSize = inventory.Shapes(own), len(own)
		}
	}
	shape()
	err = b.learnFields(ctx, append(pickFieldSamples(groups, samples), records...))
	shape()
	inv.LoneFields = make(map[string][]string, len(records))
	for _, record := range records {
		inv.LoneFields[record.Name] = inventory.Shapes([]inventory.Sample{*record})[0].Fields
	}
	return err
}

// pickSamples shares the budget among groups, which come largest first, and spreads
// each share over its group.
func pickSamples(groups []inventory.Group, keys *packedNames) (picked []inventory.Key) {
	for left := len(groups); left > 0; left-- {
		from, to := inventory.Span(keys, groups[left-1].Prefix)
		for at := range inventory.Spread(from, to, max(1, (maxSampledKeys-len(picked))/left)) {
			picked = append(picked, keys.At(at))
		}
	}
	return picked
}

// pickFieldSamples returns a few samples of each shape whose type can have fields.
func pickFieldSamples(groups []inventory.Group, samples map[string][]inventory.Sample) (picked []*inventory.Sample) {
	type kind struct {
		shape *inventory.Shape
		of    inventory.ValueType
	}
	taken := map[kind]int{}
	perShape := max(2, min(fieldKeysInShape, maxFieldKeys/max(1, len(groups))))
	for g := range groups {
		for i, sample := range samples[groups[g].Prefix] {
			t := sample.Type
			if (t != inventory.TypeString && t != inventory.TypeJSON && t != inventory.TypeHash) || len(picked) == maxFieldKeys {
				continue
			}
			if k := (kind{groups[g].ShapeOf(sample.Name), sample.Type}); taken[k] < perShape {
				taken[k]++
				picked = append(picked, &samples[groups[g].Prefix][i])
			}
		}
	}
	return picked
}

// learnFields fills in the Fields of samples.
func (b *Browser) learnFields(ctx context.Context, samples []*inventory.Sample) error {
	commands := make([]link.Command, len(samples))
	for i, sample := range samples {
		commands[i] = b.fieldsCommand(sample.Key)
	}
	replies, err := b.read(ctx, commands...)
	for i := 0; i < len(samples) && err == nil; i++ {
		samples[i].Fields = fieldsOf(replies[i])
	}
	return err
}

func (b *Browser) fieldsCommand(key inventory.Key) (command link.Command) {
	switch {
	case key.Type == inventory.TypeString:
		return link.Keyed("GETRANGE", key.Name, "0", itoa(inventory.SampleBytes-1))
	case key.Type == inventory.TypeJSON:
		command = link.Keyed("JSON.OBJKEYS", key.Name)
	case b.link.Has("HRANDFIELD"):
		// It sends no values, and of a hash this small every field, in order.
		command = link.Keyed("HRANDFIELD", key.Name, "48")
	default:
		command = link.Keyed("HSCAN", key.Name, "0", "COUNT", "24")
	}
	command.MaxText, command.MaxBytes = 128, 2*inventory.SampleBytes
	return command
}

// fieldsOf reads the reply to a fieldsCommand. It returns nil for a refusal.
func fieldsOf(reply link.Reply) []string {
	fields := []string{}
	add := func(name link.Reply) {
		if !name.Cut() {
			fields = append(fields, name.Text)
		}
	}
	switch {
	case reply.Kind == link.Error:
		return nil
	case reply.At(1).Kind == link.Array:
		for name := range reply.At(1).Pairs() {
			add(name)
		}
	case reply.Kind == link.Array:
		for _, name := range reply.Items {
			add(name)
		}
	default:
		fields = append(fields, inventory.MemberNames(reply.Text)...)
	}
	return fields
}
