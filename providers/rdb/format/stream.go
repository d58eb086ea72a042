package format

import (
	"slices"
	"strconv"

	"keyplan/internal/texts"
	"keyplan/providers"
)

const rawIDBytes = 16

func idOf(millis, sequence uint64) string {
	id := append(strconv.AppendUint(make([]byte, 0, 41), millis, 10), '-')
	return string(strconv.AppendUint(id, sequence, 10))
}

func (r *Reader) id() string { return idOf(r.number(), r.number()) }

func (r *Reader) rawID() string { return idOf(bigEndian(r.take(8)), bigEndian(r.take(8))) }

// skipNode passes over some entries of a stream, which are an id and a listpack.
func (r *Reader) skipNode() {
	r.skipText()
	r.skipText()
}

// appendEntries reads a node. That starts with its counts and the fields that entries may share.
// Each entry then has flags, its distance from the node's id, its content, and its own size.
func (v *Value) appendEntries(items []providers.Item) []providers.Item {
	const deleted, sharesFields = 1, 2
	r := v.r
	base := r.text()
	if len(base) != rawIDBytes {
		r.fail("a stream's id is damaged")
		return items
	}
	rest := v.unpack(listpack)
	take := func(n int64) (taken []string) {
		if n < 0 || n > int64(len(rest)) {
			r.fail("a stream's entry is cut short")
			return nil
		}
		taken, rest = rest[:n], rest[n:]
		return taken
	}
	number := func() int64 {
		for _, element := range take(1) {
			return r.integer(element)
		}
		return 0
	}
	take(2)
	shared := take(number())
	take(1)
	for len(rest) > 0 && r.fault == nil {
		flags := number()
		item := providers.Item{Name: idOf(bigEndian(base[:8])+uint64(number()), bigEndian(base[8:])+uint64(number()))}
		if flags&sharesFields == 0 {
			item.Fields = slices.Clone(take(2 * number()))
		} else {
			item.Fields = make([]string, 0, 2*len(shared))
			for i, value := range take(int64(len(shared))) {
				item.Fields = append(item.Fields, shared[i], value)
			}
		}
		take(1)
		if flags&deleted == 0 {
			items = append(items, item)
		}
	}
	return items
}

// streamState reads what follows the entries of a stream.
func (r *Reader) streamState(encoding Encoding) (state *providers.StreamState, length int64) {
	length = int64(r.number())
	state = &providers.StreamState{LastID: r.id()}
	if encoding >= streamWithCounters {
		r.id() // that of the first entry
		state.MaxDeletedID, state.EntriesAdded = r.id(), int64(r.number())
	}
	r.each(func() { state.Groups = append(state.Groups, r.group(encoding)) })
	if encoding >= streamWithIdempotency {
		state.Idempotency = r.idempotency()
	}
	return state, length
}

func (r *Reader) group(encoding Encoding) providers.StreamGroup {
	group := providers.StreamGroup{Name: texts.Bytes(r.text()), LastID: r.id(), EntriesRead: providers.Unknown}
	if encoding >= streamWithCounters {
		group.EntriesRead = int64(r.number())
	}
	places := map[string]int{}
	r.each(func() {
		entry := providers.PendingEntry{ID: r.rawID(), DeliveredAt: r.int64(), Deliveries: int64(r.number())}
		places[entry.ID], group.Pending = len(group.Pending), append(group.Pending, entry)
	})
	r.each(func() {
		consumer := texts.Bytes(r.text())
		group.Consumers = append(group.Consumers, consumer)
		r.skip(8) // when it was last seen
		if encoding >= streamWithActiveTimes {
			r.skip(8)
		}
		r.each(func() {
			if at, ok := places[r.rawID()]; ok {
				group.Pending[at].Consumer = consumer
			} else {
				r.fail("a consumer has an entry that is not pending")
			}
		})
	})
	if encoding >= streamWithReleased {
		r.skip(rawIDBytes * r.count()) // They are among the pending ones, with no consumer.
	}
	return group
}

func (r *Reader) idempotency() *providers.Idempotency {
	kept := providers.Idempotency{Seconds: int64(r.number()), MaxIDs: int64(r.number())}
	r.each(func() {
		producer := texts.Bytes(r.text())
		r.each(func() {
			kept.IDs = append(kept.IDs, providers.IdempotentID{Producer: producer, ID: texts.Bytes(r.text()), Entry: r.id()})
		})
	})
	r.skipNumbers(2) // the ids added and the duplicates
	return UnlessDefault(kept)
}

// UnlessDefault returns nil for a stream that remembers no id, and has no settings or Redis's default ones.
func UnlessDefault(kept providers.Idempotency) *providers.Idempotency {
	const byDefault = 100
	if kept.Seconds == 0 || (kept.IDs == nil && kept.Seconds == byDefault && kept.MaxIDs == byDefault) {
		return nil
	}
	return &kept
}
