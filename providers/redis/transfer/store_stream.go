package transfer

import (
	"slices"

	"keyplan/providers"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

// releasedConsumer holds released entries on a server where each must have a consumer.
const releasedConsumer = "keyplan-released"

// Losses returns a sentence for each thing in a stream's state that the server cannot store.
func Losses(l *link.Link, state *providers.StreamState) (sentences []string) {
	if state == nil {
		return nil
	}
	if state.MaxDeletedID != "" && !l.HasStreamCounters() {
		sentences = append(sentences, "This server cannot set a stream's counts of entries added and read, so the lag of its groups may differ.")
	}
	if !l.Has("XNACK") && slices.ContainsFunc(state.Groups, func(group providers.StreamGroup) bool {
		return slices.ContainsFunc(group.Pending, providers.PendingEntry.Released)
	}) {
		sentences = append(sentences, "This server lacks XNACK, so a stream's released entries stay pending for a consumer named "+releasedConsumer+".")
	}
	if state.Idempotency != nil && !l.Has("XIDMPRECORD") {
		sentences = append(sentences, "This server cannot store a stream's idempotency state, so a producer that sends an entry again would add it twice.")
	}
	return sentences
}

// openStream returns the commands that make an empty stream with its groups, and none without a state.
//
// An entry can be pending, or have an idempotent id, although it was trimmed away, and the commands
// for both take only entries that exist. So each is first added as a placeholder; then the stream is
// emptied and its last id reset, ready for its real entries.
func openStream(l *link.Link, key string, state *providers.StreamState) []link.Command {
	if state == nil {
		return nil
	}
	var commands []link.Command
	ids := []browse.StreamID{{0, 1}} // A stream is made by its first entry.
	needs := func(entry string) {
		id, _ := browse.ParseStreamID(entry)
		ids = append(ids, id)
	}
	for _, group := range state.Groups {
		commands = append(commands, xgroup("CREATE", key, string(group.Name), "0"))
		for _, consumer := range group.Consumers {
			if l.Has("XAUTOCLAIM") { // CREATECONSUMER came with it.
				commands = append(commands, xgroup("CREATECONSUMER", key, string(group.Name), string(consumer)))
			}
		}
		for _, entry := range group.Pending {
			needs(entry.ID)
			commands = append(commands, makePending(l, key, string(group.Name), entry))
		}
	}
	if kept := state.Idempotency; kept != nil && l.Has("XIDMPRECORD") {
		commands = append(commands,
			link.Keyed("XCFGSET", key, "IDMP-DURATION", itoa(kept.Seconds), "IDMP-MAXSIZE", itoa(kept.MaxIDs)))
		for _, id := range kept.IDs {
			needs(id.Entry)
			commands = append(commands, link.Keyed("XIDMPRECORD", key, string(id.Producer), string(id.ID), id.Entry))
		}
	}
	slices.SortFunc(ids, browse.StreamID.Compare)
	var placeholders []link.Command
	for _, id := range slices.Compact(ids) {
		placeholders = append(placeholders, link.Keyed("XADD", key, id.String(), "", ""))
	}
	commands = append(placeholders, commands...)
	return append(commands, link.Keyed("XTRIM", key, "MAXLEN", "0"), link.Keyed("XSETID", key, "0-0"))
}

func makePending(l *link.Link, key, group string, entry providers.PendingEntry) link.Command {
	consumer, deliveries := string(entry.Consumer), itoa(entry.Deliveries)
	if entry.Released() && l.Has("XNACK") {
		return link.Keyed("XNACK", key, group, "FAIL", "IDS", "1", entry.ID, "RETRYCOUNT", deliveries, "FORCE")
	} else if entry.Released() {
		consumer = releasedConsumer
	}
	return link.Keyed("XCLAIM", key, group, consumer, "0", entry.ID,
		"TIME", itoa(entry.DeliveredAt), "RETRYCOUNT", deliveries, "FORCE", "JUSTID")
}

// closeStream returns the commands that set the counters of a stream that has its entries.
func closeStream(l *link.Link, key string, state *providers.StreamState) []link.Command {
	if state == nil {
		return nil
	}
	setID := link.Keyed("XSETID", key, state.LastID)
	if l.HasStreamCounters() && state.MaxDeletedID != "" {
		setID.Args = append(setID.Args, "ENTRIESADDED", itoa(state.EntriesAdded), "MAXDELETEDID", state.MaxDeletedID)
	}
	commands := []link.Command{setID}
	for _, group := range state.Groups {
		position := xgroup("SETID", key, string(group.Name), group.LastID)
		if l.HasStreamCounters() {
			position.Args = append(position.Args, "ENTRIESREAD", itoa(max(providers.Unknown, group.EntriesRead)))
		}
		commands = append(commands, position)
	}
	return commands
}

func xgroup(what, key string, rest ...string) link.Command {
	return link.Command{Args: append([]string{"XGROUP", what, key}, rest...), KeyAt: 2}
}
