package redis

import (
	"context"
	"slices"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/link"
)

// pendingInState is how many pending entries of each group XINFO STREAM FULL is
// asked for. It sends as many of the stream's entries too, so the rest are paged.
const pendingInState = 100

// streamState reads a reply to XINFO STREAM FULL.
func (p *provider) streamState(ctx context.Context, name string, info link.Reply) (*providers.StreamState, error) {
	state := &providers.StreamState{
		LastID:       info.Field("last-generated-id").Text,
		EntriesAdded: info.Field("entries-added").Int(),
		MaxDeletedID: info.Field("max-deleted-entry-id").Text,
	}
	for _, g := range info.Field("groups").Items {
		group := providers.StreamGroup{Name: texts.Bytes(g.Field("name").Text), LastID: g.Field("last-delivered-id").Text, EntriesRead: providers.Unknown}
		if read := g.Field("entries-read"); read.Kind == link.Integer {
			group.EntriesRead = read.Int()
		}
		for _, consumer := range g.Field("consumers").Items {
			group.Consumers = append(group.Consumers, texts.Bytes(consumer.Field("name").Text))
		}
		for _, entry := range g.Field("pending").Items {
			group.Pending = append(group.Pending, pendingEntry(entry, entry.At(2).Int()))
		}
		if len(group.Pending) > 0 && g.Field("pel-count").Int() > int64(len(group.Pending)) {
			if err := p.readPending(ctx, name, &group); err != nil {
				return nil, err
			}
		}
		state.Groups = append(state.Groups, group)
	}
	return state, nil
}

func pendingEntry(entry link.Reply, deliveredAt int64) providers.PendingEntry {
	return providers.PendingEntry{ID: entry.At(0).Text, Consumer: texts.Bytes(entry.At(1).Text), DeliveredAt: deliveredAt, Deliveries: entry.At(3).Int()}
}

// readPending adds the pending entries after those that the group has. XPENDING
// tells their age and not their time, which is therefore right to a round trip.
func (p *provider) readPending(ctx context.Context, name string, group *providers.StreamGroup) error {
	for {
		from := idAfter(group.Pending[len(group.Pending)-1].ID)
		page, err := p.link.ReadOne(ctx, p.link.DB(), link.Keyed("XPENDING", name, string(group.Name), from, "+", itoa(partItems)))
		now := time.Now().UnixMilli()
		for _, entry := range page.Items {
			group.Pending = append(group.Pending, pendingEntry(entry, now-entry.At(2).Int()))
		}
		if len(page.Items) < partItems {
			return err
		}
	}
}

// placeholder is the id of the entry that brings an empty stream into being.
var placeholder = streamID{0, 1}

// openStream returns the commands that make an empty stream with its groups.
//
// An entry can be pending although it was trimmed away, and XCLAIM takes only
// entries that exist. So each pending id is first added as a stand-in and claimed;
// then the stream is emptied and wound back, ready for its real entries.
func (p *provider) openStream(key string, state *providers.StreamState) (commands []link.Command) {
	ids := []streamID{placeholder}
	for _, group := range state.Groups {
		for _, entry := range group.Pending {
			id, _ := parseID(entry.ID)
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, streamID.compare)
	for _, id := range slices.Compact(ids) {
		commands = append(commands, link.Keyed("XADD", key, id.String(), "", ""))
	}
	for _, group := range state.Groups {
		name := string(group.Name)
		commands = append(commands, xgroup("CREATE", key, name, "0"))
		for _, consumer := range group.Consumers {
			if p.link.AtLeast(6, 2) {
				commands = append(commands, xgroup("CREATECONSUMER", key, name, string(consumer)))
			}
		}
		for _, entry := range group.Pending {
			commands = append(commands, link.Keyed("XCLAIM", key, name, string(entry.Consumer), "0", entry.ID,
				"TIME", itoa(entry.DeliveredAt), "RETRYCOUNT", itoa(entry.Deliveries), "FORCE", "JUSTID"))
		}
	}
	return append(commands, link.Keyed("XTRIM", key, "MAXLEN", "0"), link.Keyed("XSETID", key, "0-0"))
}

// closeStream returns the commands that set the counters of a stream that has its entries.
func (p *provider) closeStream(key string, state *providers.StreamState) []link.Command {
	counts := p.link.AtLeast(7, 0)
	setID := link.Keyed("XSETID", key, state.LastID)
	if counts && state.MaxDeletedID != "" {
		setID.Args = append(setID.Args, "ENTRIESADDED", itoa(state.EntriesAdded), "MAXDELETEDID", state.MaxDeletedID)
	}
	commands := []link.Command{setID}
	for _, group := range state.Groups {
		position := xgroup("SETID", key, string(group.Name), group.LastID)
		if counts {
			position.Args = append(position.Args, "ENTRIESREAD", itoa(max(providers.Unknown, group.EntriesRead)))
		}
		commands = append(commands, position)
	}
	return commands
}

func xgroup(what, key string, rest ...string) link.Command {
	return link.Command{Args: append([]string{"XGROUP", what, key}, rest...), KeyAt: 2}
}

func (id streamID) compare(other streamID) int { return slices.Compare(id[:], other[:]) }
