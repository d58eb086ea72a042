package redis

import (
	"context"
	"slices"
	"strconv"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// draftLifeMillis is how long a draft outlives an import that died.
const draftLifeMillis = "3600000"

// draft is a key being built under another name.
type draft struct {
	inventory.Key
	temporary string
	expiresAt int64
	// batch is the one that began it, and commands counts those that build it.
	batch    *batch
	commands int
	parts    int
	// timed is true if the key, or all of it so far, expires.
	timed bool
	// state is a stream's.
	state *providers.StreamState
}

// draftName returns a name in the key's own cluster slot, as RENAME needs. Where it
// can it keeps the key's start, which is what ACL patterns look at.
func (in *importer) draftName(name string) string {
	in.serial++
	plain := name + ":keyplan-import:" + in.token + strconv.Itoa(in.serial)
	slot := link.Slot(name)
	if tagged := plain + "{" + name + "}"; link.Slot(tagged) == slot {
		return tagged
	}
	if !in.p.link.Cluster() {
		return plain
	}
	return "{" + link.TagFor(slot) + "}" + plain
}

func (in *importer) openDraft(record *providers.Record, now int64) error {
	d := &draft{Key: record.Key, temporary: in.draftName(record.Name), expiresAt: record.ExpiresAt, timed: record.ExpiresAt != 0, batch: in.filling}
	in.open, in.drafts[d.temporary] = d, true
	if d.Type == inventory.TypeStream {
		if d.state = record.Stream; d.state == nil {
			if err := in.readStates(); err != nil {
				return err
			}
			d.state = in.states[d.Name]
		}
		if d.state != nil {
			in.build(d, in.p.openStream(d.temporary, d.state)...)
		}
	}
	in.addPart(d, record, now)
	return nil
}

// readStates makes a pass of its own over the records, since a stream's state comes
// with its last part and is needed before its first.
func (in *importer) readStates() error {
	if in.states != nil {
		return nil
	}
	in.states = map[string]*providers.StreamState{}
	for record, err := range in.records {
		if err != nil {
			return err
		}
		if record.Continues && record.Stream != nil {
			state := *record.Stream
			in.states[record.Name] = &state
		}
	}
	return nil
}

func (in *importer) continueDraft(ctx context.Context, record *providers.Record, now int64) error {
	d := in.open
	if d == nil {
		return nil
	}
	if d.parts == 1 && !in.options.Replace {
		// A large key that will be skipped is not worth the server's memory.
		exists, err := in.p.link.ReadOne(ctx, in.p.link.DB(), link.Keyed("EXISTS", d.Name))
		if err != nil {
			return err
		}
		if exists.Int() > 0 {
			in.filling.add(tidying, d.Name, link.Keyed("UNLINK", d.temporary))
			in.open = nil
			in.result.Skipped++
			return nil
		}
	}
	in.keep(d)
	in.addPart(d, record, now)
	return nil
}

func (in *importer) build(d *draft, commands ...link.Command) {
	in.filling.add(building, d.Name, commands...)
	d.commands += len(commands)
}

func (in *importer) keep(d *draft) {
	if d.commands > 0 {
		in.filling.add(keeping, d.Name, link.Keyed("PEXPIRE", d.temporary, draftLifeMillis))
	}
}

func (in *importer) addPart(d *draft, record *providers.Record, now int64) {
	d.parts++
	switch d.Type {
	case inventory.TypeJSON:
		in.build(d, link.Keyed("JSON.SET", d.temporary, "$", record.Value))
	case inventory.TypeStream:
		for _, item := range record.Items {
			in.build(d, link.Keyed(append([]string{"XADD", d.temporary, item.Name}, item.Fields...)...))
		}
	default:
		for items := range slices.Chunk(record.Items, partItems) {
			in.addItems(d, items, now)
		}
	}
}

func (in *importer) addItems(d *draft, items []providers.Item, now int64) {
	args := append(make([]string, 0, 2+len(items)*link.Types[d.Type].Width), link.Types[d.Type].Add, d.temporary)
	var expiries []link.Command
	for _, item := range items {
		switch {
		case item.ExpiresAt != 0 && item.ExpiresAt <= now:
			continue
		case d.Type == inventory.TypeHash:
			args = append(args, item.Name, item.Value)
		case d.Type == inventory.TypeZSet:
			args = append(args, item.Value, item.Name)
		default:
			args = append(args, item.Value)
		}
		if item.ExpiresAt != 0 {
			expiries, d.timed = append(expiries, link.ExpireField(d.temporary, item.Name, item.ExpiresAt)), true
		}
	}
	if len(args) > 2 {
		in.build(d, link.Keyed(args...))
		in.build(d, expiries...)
	}
}

// closeDraft ends the open collection. One that a single command built is renamed
// in the same round trip, as a failure leaves nothing to rename. Any other waits
// until all its commands are known to have succeeded.
func (in *importer) closeDraft() {
	d := in.open
	if in.open = nil; d == nil {
		return
	}
	if d.state != nil {
		in.build(d, in.p.closeStream(d.temporary, d.state)...)
	}
	switch {
	case d.commands == 0:
		delete(in.drafts, d.temporary)
		in.result.Expired++
	case d.isQuick() && d.batch == in.filling:
		in.commit(d)
	default:
		in.build(d, link.Keyed("PEXPIRE", d.temporary, draftLifeMillis))
		in.filling.built = append(in.filling.built, d)
	}
}

func (d *draft) isQuick() bool { return d.commands == 1 && d.parts == 1 }

func (in *importer) commit(d *draft) {
	b := in.filling
	if d.expiresAt != 0 {
		b.add(building, d.Name, link.Keyed("PEXPIREAT", d.temporary, itoa(d.expiresAt)))
	} else if !d.isQuick() {
		b.add(building, d.Name, link.Keyed("PERSIST", d.temporary))
	}
	role := storing
	if d.timed {
		role = storingTimed
	}
	b.add(role, d.Name, link.Keyed(in.either("RENAME", "RENAMENX"), d.temporary, d.Name))
	b.add(tidying, d.Name, link.Keyed("UNLINK", d.temporary))
}
