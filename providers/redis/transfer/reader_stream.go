package transfer

import (
	"cmp"
	"context"
	"math"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/rdb/format"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

// streamInfo asks for a stream's state, with so many of its entries and of each group's pending
// ones.
func streamInfo(name string, count int64) link.Command {
	command := browse.XInfo("STREAM", name, "FULL", "COUNT", itoa(count))
	command.Wide = true
	return command
}

// readStreamState reads the state of a large stream, unless the key has it. One command gives
// every pending entry, since no WATCH sees them change.
func (r *Reader) readStreamState(ctx context.Context, key *source) error {
	for count := int64(firstPageItems); key.Stream == nil; {
		info, err := r.askAbout(ctx, key.Name, streamInfo(key.Name, count))
		if err != nil {
			return err
		}
		var pending int64
		for _, group := range info.Field("groups").Items {
			pending = max(pending, group.Field("pel-count").Int())
		}
		if pending > count {
			count = pending + pending/4 + partItems
			continue
		}
		var dump link.Reply
		if hasProducers(info) {
			dump, err = r.askAbout(ctx, key.Name, link.Keyed("DUMP", key.Name))
			if err != nil {
				return err
			}
		}
		key.entries = info.Field("length").Int()
		key.Stream, err = streamState(key.Name, info, dump)
		if err == nil && !tellsGroups(info) {
			key.Stream.Groups, err = r.readGroups(ctx, key.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func tellsGroups(info link.Reply) bool { return info.Field("groups").Kind == link.Array }

// readGroups asks for a stream's groups one by one, where its [streamInfo] leaves them out.
func (r *Reader) readGroups(ctx context.Context, name string) (groups []providers.StreamGroup, err error) {
	listed, err := r.askAbout(ctx, name, browse.XInfo("GROUPS", name))
	if err != nil {
		return nil, err
	}
	for _, info := range listed.Items {
		group := streamGroup(info)
		asked := link.Keyed("XPENDING", name, string(group.Name), "-", "+", itoa(math.MaxInt32))
		asked.Wide = true
		replies, err := r.conn.Do(ctx, browse.XInfo("CONSUMERS", name, string(group.Name)), asked)
		if err := cmp.Or(err, refusal(name, replies...)); err != nil {
			return nil, err
		}
		group.Consumers, group.Pending = consumersOf(replies[0]), pendingOf(replies[1])
		for i, now := 0, time.Now().UnixMilli(); i < len(group.Pending); i++ {
			group.Pending[i].DeliveredAt = now - group.Pending[i].DeliveredAt // XPENDING tells an age
		}
		groups = append(groups, group)
	}
	return groups, nil
}

func hasProducers(info link.Reply) bool { return info.Field("iids-tracked").Int() > 0 }

// streamState reads the replies to a [streamInfo] and, if the stream [hasProducers], to DUMP.
func streamState(name string, info, dump link.Reply) (*providers.StreamState, error) {
	state := &providers.StreamState{
		LastID:       info.Field("last-generated-id").Text,
		EntriesAdded: info.Field("entries-added").Int(),
		MaxDeletedID: info.Field("max-deleted-entry-id").Text,
	}
	for _, group := range info.Field("groups").Items {
		state.Groups = append(state.Groups, streamGroup(group))
	}
	kept := providers.Idempotency{Seconds: info.Field("idmp-duration").Int(), MaxIDs: info.Field("idmp-maxsize").Int()}
	state.Idempotency = format.UnlessDefault(kept)
	if hasProducers(info) {
		if err := refusal(name, dump); err != nil {
			return nil, err
		}
		dumped, ok := format.DumpedStreamState(dump.Text) // No other command tells the ids.
		if !ok {
			return nil, providers.Errorf(providers.CodeUnsupported, "The stream %s cannot be read: the server keeps its idempotent ids in a form that Keyplan does not know. Update Keyplan, or choose keys that leave it out.", texts.Name(name))
		}
		state.Idempotency = dumped.Idempotency
	}
	return state, nil
}

func streamGroup(info link.Reply) providers.StreamGroup {
	group := providers.StreamGroup{
		Name: texts.Bytes(info.Field("name").Text), LastID: info.Field("last-delivered-id").Text,
		EntriesRead: providers.Unknown,
	}
	if read := info.Field("entries-read"); read.Kind == link.Integer {
		group.EntriesRead = read.Int()
	}
	group.Consumers, group.Pending = consumersOf(info.Field("consumers")), pendingOf(info.Field("pending"))
	return group
}

func consumersOf(list link.Reply) (names []texts.Bytes) {
	for _, consumer := range list.Items {
		names = append(names, texts.Bytes(consumer.Field("name").Text))
	}
	return names
}

func pendingOf(list link.Reply) (entries []providers.PendingEntry) {
	for _, entry := range list.Items {
		entries = append(entries, providers.PendingEntry{
			ID: entry.At(0).Text, Consumer: texts.Bytes(entry.At(1).Text),
			DeliveredAt: entry.At(2).Int(), Deliveries: entry.At(3).Int(),
		})
	}
	return entries
}
