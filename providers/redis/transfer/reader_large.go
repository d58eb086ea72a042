package transfer

import (
	"context"
	"errors"
	"hash/maphash"
	"slices"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

const (
	// firstPageItems is few, since nothing is known yet of how large they are.
	firstPageItems = 8
	// A busy collection within these bounds is read by one command, which holds the server for
	// about a tenth of a second at most.
	busyItems = 250_000
	busyBytes = 64 << 20
)

// readLarge reads a collection in pages. A reader that isolates does so under WATCH, and holds the
// pages back while they are within the bounds of a busy key, so that it can still read them again.
func (r *Reader) readLarge(ctx context.Context, key *source, emit emitter) error {
	r.emitting.Lock()
	defer r.emitting.Unlock()
	watched, err := r.watch(ctx, key.Name)
	if err != nil {
		return err
	}
	// A second reading stands in for WATCH, and lets a stream pass that has only grown.
	mayReread := r.isolates && (!watched || key.Type == inventory.TypeStream)
	out, first := &heldParts{emit: emit, released: !r.isolates}, new(digest)
	err = r.readPages(ctx, key, func(part *providers.Record) error {
		if mayReread {
			first.add(part)
		}
		return out.add(part)
	})
	untouched := !r.isolates
	if watched {
		replies, err := r.conn.Do(ctx, link.Cmd("MULTI"), link.Cmd("EXEC"))
		if err != nil {
			return err
		}
		untouched = replies[1].Kind == link.Array
	}
	switch {
	// The pages themselves show a change where a stream lost entries before they were read.
	case !out.released && (errors.Is(err, errChanged) || err == nil && !untouched):
		err = r.readBusy(ctx, key.Key, emit)
	case err != nil:
	case untouched:
		err = out.release()
	case mayReread:
		err = r.reread(ctx, key, first)
	default:
		err = errChanged
	}
	if errors.Is(err, errChanged) && out.emitted {
		return keptChanging(key.Name)
	}
	return err
}

// watch reports whether the key is now watched, on a server that will also tell the outcome.
func (r *Reader) watch(ctx context.Context, name string) (bool, error) {
	if !r.isolates {
		return false, nil
	}
	replies, err := r.conn.Do(ctx, link.Cmd("MULTI"), link.Cmd("EXEC"))
	if err == nil && link.FirstErr(replies) == nil {
		replies, err = r.conn.Do(ctx, link.Keyed("WATCH", name))
	}
	return err == nil && link.FirstErr(replies) == nil, err
}

func (r *Reader) readBusy(ctx context.Context, key inventory.Key, emit emitter) error {
	// Its pages may have been few only because it was being replaced.
	replies, err := r.conn.Do(ctx, lengthCommand(key))
	if err != nil {
		return err
	} else if replies[0].Int() > busyItems {
		return errChanged
	}
	whole := []source{{Record: providers.Record{Key: key}}}
	changed, err := r.readWhole(ctx, whole)
	if err != nil {
		return err
	} else if len(changed) > 0 {
		return errChanged
	}
	return Emit(&whole[0].Record, emit)
}

// reread returns errChanged unless the key's pages are as they were.
func (r *Reader) reread(ctx context.Context, key *source, first *digest) error {
	second, expiresAt := new(digest), key.ExpiresAt
	err := r.readPages(ctx, key, func(part *providers.Record) error {
		second.add(part)
		return nil
	})
	if err == nil && (*second != *first || !r.sameExpiry(expiresAt, key.ExpiresAt)) {
		return errChanged
	}
	return err
}

// readPages emits a part for each page. A stream is read up to the last id of its state, which a
// second reading keeps from the first.
func (r *Reader) readPages(ctx context.Context, key *source, emit emitter) error {
	expiry, err := r.askAbout(ctx, key.Name, r.expiryCommand(key.Name))
	if err != nil {
		return err
	}
	key.ExpiresAt = r.expiryOf(expiry)
	pager := browse.Pager{Key: key.Key, Count: firstPageItems, Limit: partItems}
	if key.Type == inventory.TypeStream {
		if err := r.readStreamState(ctx, key); err != nil {
			return err
		}
		pager.LastID = key.Stream.LastID
	}
	items := 0
	for !pager.Done {
		part, err := r.readPage(ctx, &pager)
		if err != nil {
			return err
		}
		part.ExpiresAt, part.Continues = key.ExpiresAt, items > 0
		items += len(part.Items)
		if pager.Done {
			part.Stream = key.Stream
		} else {
			part.StreamAhead = key.Stream
		}
		if len(part.Items) > 0 || part.Stream != nil {
			if err := emit(part); err != nil {
				return err
			}
		}
	}
	if (key.Stream == nil && items == 0) || (key.Stream != nil && int64(items) != key.entries) {
		return errChanged
	}
	return nil
}

func (r *Reader) readPage(ctx context.Context, pager *browse.Pager) (*providers.Record, error) {
	reply, err := r.askAbout(ctx, pager.Name, pager.Command())
	if err != nil {
		return nil, err
	}
	page := []source{{Record: providers.Record{Key: pager.Key, Items: itemsOf(pager.Type, pager.Take(reply))}}}
	if err := r.takeFieldExpiries(&page[0], link.Reply{}); err != nil {
		return nil, err
	}
	_, err = r.completeFieldExpiries(ctx, page)
	page[0].Items = slices.DeleteFunc(page[0].Items, isUnasked)
	return &page[0].Record, err
}

// askAbout sends one command, and returns its [refusal] as an error.
func (r *Reader) askAbout(ctx context.Context, name string, command link.Command) (link.Reply, error) {
	replies, err := r.conn.Do(ctx, command)
	if err != nil {
		return link.Reply{}, err
	}
	return replies[0], refusal(name, replies[0])
}

// heldParts keeps the parts of a key until they are released, or outgrow the bounds of a busy key.
type heldParts struct {
	emit              emitter
	parts             []*providers.Record
	items, bytes      int
	released, emitted bool
}

func (h *heldParts) add(part *providers.Record) error {
	h.parts, h.items, h.bytes = append(h.parts, part), h.items+len(part.Items), h.bytes+part.Bytes()
	if h.released || h.items > busyItems || h.bytes > busyBytes {
		return h.release()
	}
	return nil
}

func (h *heldParts) release() (err error) {
	for i := 0; i < len(h.parts) && err == nil; i++ {
		err, h.emitted = h.emit(h.parts[i]), true
	}
	h.parts, h.released = nil, true
	return err
}

// digest sums the hashes of a collection's elements, so it does not depend on how they were paged.
type digest struct{ sum, items uint64 }

var digestSeed = maphash.MakeSeed()

func (d *digest) add(part *providers.Record) {
	for _, item := range part.Items {
		var hash maphash.Hash
		hash.SetSeed(digestSeed)
		if part.Type == inventory.TypeList {
			maphash.WriteComparable(&hash, d.items)
		}
		for _, text := range append([]string{item.Name, item.Value}, item.Fields...) {
			maphash.WriteComparable(&hash, text)
		}
		maphash.WriteComparable(&hash, item.ExpiresAt != 0)
		d.sum, d.items = d.sum+hash.Sum64(), d.items+1
	}
}
