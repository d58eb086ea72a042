package transfer

import (
	"context"
	"errors"
	"slices"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// Capture is the read of one key as commands, so that it can share a transaction with a write.
type Capture struct {
	// Commands read the key, if it has the expected type or does not exist.
	Commands []link.Command

	reader *Reader
	key    source
	// members, unless it is nil, are all that is read of the key.
	members []string
}

var memberReads = map[inventory.ValueType]string{
	inventory.TypeHash: "HGET", inventory.TypeSet: "SISMEMBER", inventory.TypeZSet: "ZSCORE",
}

// Capture returns the read of a key, or of some of its members.
func (r *Reader) Capture(key inventory.Key, members []string) *Capture {
	c := &Capture{reader: r, key: source{Record: providers.Record{Key: key}}, members: members}
	if members == nil {
		c.Commands = r.appendReads(nil, &c.key)
		return c
	}
	c.Commands = []link.Command{r.expiryCommand(key.Name)}
	for _, member := range members {
		c.Commands = append(c.Commands, link.Keyed(memberReads[key.Type], key.Name, member))
	}
	if key.Type == inventory.TypeHash && r.fieldExpiryVerb() != "" {
		c.key.fields, c.Commands = members, append(c.Commands, link.OnFields(r.fieldExpiryVerb(), key.Name, members))
	}
	return c
}

// Record takes the replies to the commands. The record has no type if the key does not
// exist, and is nil if the key has another type than was expected or needs further reads.
func (c *Capture) Record(ctx context.Context, replies []link.Reply) (*providers.Record, error) {
	keys := []source{c.key}
	var err error
	if c.members == nil {
		err = c.reader.fill(&keys[0], replies)
	} else {
		err = c.fillMembers(&keys[0], replies)
	}
	if err == nil {
		_, err = c.reader.completeFieldExpiries(ctx, keys)
	}
	// A field that has gone since the transaction was there at its instant.
	for i, item := range keys[0].Items {
		keys[0].Items[i].ExpiresAt = max(0, item.ExpiresAt)
	}
	if errors.Is(err, errChanged) || keys[0].lacksGroups {
		return nil, nil
	}
	return &keys[0].Record, err
}

func (c *Capture) fillMembers(key *source, replies []link.Reply) error {
	if replies[0].Int() == missing {
		key.Type = ""
		return nil
	}
	if err := refusal(key.Name, replies...); err != nil {
		return err
	}
	key.ExpiresAt = c.reader.expiryOf(replies[0])
	for i, reply := range replies[1 : 1+len(c.members)] {
		if reply.Kind == link.Bulk {
			key.Items = append(key.Items, providers.Item{Name: c.members[i], Value: reply.Text})
		} else if reply.Text == "1" {
			key.Items = append(key.Items, providers.Item{Value: c.members[i]})
		}
	}
	return c.reader.takeFieldExpiries(key, replies[len(replies)-1])
}

// CaptureBusy is [Reader.Capture] for a key that changes too often to be read under WATCH. It fails
// with [providers.CodeNoImage] if reading it by one command would hold the server for too long.
func (r *Reader) CaptureBusy(ctx context.Context, write *providers.Write) (*Capture, error) {
	if write.Members != nil {
		return r.Capture(write.Key, write.Members), nil
	}
	keys, err := r.measure(ctx, []string{write.Name})
	if err != nil || len(keys) == 0 {
		return r.Capture(inventory.Key{Name: write.Name, Type: inventory.TypeString}, nil), err
	}
	if keys[0].isLarge() {
		length, err := r.askAbout(ctx, write.Name, lengthCommand(keys[0].Key))
		if err != nil && !errors.Is(err, errChanged) {
			return nil, err
		}
		if keys[0].bytes > busyBytes || length.Int() > busyItems {
			return nil, tooBusy(write.Name)
		}
	}
	// Once the write has removed a field, its expiry can no longer be asked.
	err = r.listFields(ctx, keys)
	c := &Capture{reader: r, key: source{Record: providers.Record{Key: keys[0].Key}, fields: keys[0].fields}}
	c.Commands = r.appendReads(nil, &c.key)
	return c, err
}

func tooBusy(name string) error {
	return providers.Errorf(providers.CodeNoImage, "Other clients keep changing %s, and it is too large to be read at one instant.", texts.ShortName(name))
}

// ReadImages gives emit what the keys of some writes hold: all of a key, or the members that its
// write names. It fails with [providers.CodeStale] if a key keeps changing.
func (r *Reader) ReadImages(ctx context.Context, writes []*providers.Write, emit func(*providers.Record) error) error {
	var (
		names    []string
		captures []*Capture
		commands []link.Command
	)
	for _, write := range writes {
		if write.Members == nil {
			names = append(names, write.Name)
			continue
		}
		capture := r.Capture(write.Key, write.Members)
		captures, commands = append(captures, capture), append(commands, capture.Commands...)
	}
	replies, err := r.conn.Do(ctx, commands...)
	if err != nil {
		return err
	}
	for _, capture := range captures {
		record, err := capture.Record(ctx, replies[:len(capture.Commands)])
		replies = replies[len(capture.Commands):]
		if err == nil && record == nil {
			return keptChanging(capture.key.Name)
		}
		if err == nil {
			err = Emit(record, emit)
		}
		if err != nil {
			return err
		}
	}
	return r.Read(ctx, slices.Clip(names), emit)
}
