package exec

import (
	"cmp"
	"context"
	"slices"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// undo takes back one write.
type undo struct {
	shared  *Shared
	changes []change
	size    int64
}

// change is one key as it was, and what the write left in its place.
type change struct {
	before *image
	after  fingerprint
}

// add takes in one key, and reports whether both images are whole.
func (u *undo) add(before, after *image) bool {
	if !before.whole() || !after.whole() || (before.members != nil && before.valueType == "") {
		return false
	}
	if left := after.fingerprint(); left != before.fingerprint() {
		if before.dump != "" {
			before.items = nil
		}
		u.changes, u.size = append(u.changes, change{before, left}), u.size+before.size()
	}
	return true
}

// within returns the undo, or nil if nothing changed or it is over the budget.
func (u *undo) within(budget int64) providers.Undo {
	if len(u.changes) == 0 || u.size > budget {
		return nil
	}
	return u
}

// Keys implements [providers.Undo].
func (u *undo) Keys() []string {
	var names []string
	for i, c := range u.changes {
		// MOVE has one name in two databases.
		if i == 0 || c.before.name != u.changes[i-1].before.name {
			names = append(names, c.before.name)
		}
	}
	return names
}

// Size implements [providers.Undo].
func (u *undo) Size() int64 { return u.size }

// Revert implements [providers.Undo]. Up to maxWatched keys are restored in one
// transaction. More are all compared first, and then restored in parts.
func (u *undo) Revert(ctx context.Context) error {
	parts := slices.Collect(slices.Chunk(u.changes, maxWatched))
	for _, part := range parts[1:] {
		if err := u.compare(ctx, part, u.shared.read, false); err != nil {
			return err
		}
	}
	for i, part := range parts {
		if err := u.revert(ctx, part); err != nil && i > 0 {
			return providers.Errorf(providers.CodeFailed, "Only %d of %d keys were restored. Then: %w", i*maxWatched,
				len(u.changes), err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (u *undo) revert(ctx context.Context, changes []change) error {
	first := changes[0].before
	l := u.shared.link
	elsewhere := func(c change) bool { return link.Slot(c.before.name) != link.Slot(first.name) }
	if l.Cluster() && slices.ContainsFunc(changes, elsewhere) {
		return u.revertAcrossSlots(ctx, changes)
	}
	var failure error
	restore := newBatch(first.db)
	for _, c := range changes {
		for _, cmd := range c.before.restore() {
			restore.in(c.before.db).add(cmd, func(reply link.Reply) { failure = cmp.Or(failure, reply.Err()) })
		}
	}
	sess, node := u.shared.newSession(first.db), l.NodeFor(first.name)
	defer sess.release()
	send := func(ctx context.Context, b *batch) error { return sess.exchange(ctx, node, b) }
	if err := u.compare(ctx, changes, send, true); err != nil {
		sess.close()
		return err
	}
	outcome, err := sess.transact(ctx, node, restore, link.Cmd("EXEC"))
	switch {
	case err != nil:
		return err
	case outcome == acrossSlots:
		return u.revertAcrossSlots(ctx, changes)
	case outcome == raced:
		return providers.Errorf(providers.CodeStale, "Someone changed a key at this very moment, so nothing was restored.")
	case outcome != committed:
		return cmp.Or(failure, errNoTransaction)
	}
	return failure
}

// revertAcrossSlots gives each key a transaction of its own, since none spans slots.
// Without one, a full server would take a key's DEL and refuse what follows it.
func (u *undo) revertAcrossSlots(ctx context.Context, changes []change) error {
	if err := u.compare(ctx, changes, u.shared.read, false); err != nil {
		return err
	}
	byNode := map[string][]link.Command{}
	for _, c := range changes {
		node := u.shared.link.NodeFor(c.before.name)
		byNode[node] = append(append(append(byNode[node], link.Cmd("MULTI")), c.before.restore()...), link.Cmd("EXEC"))
	}
	sess := u.shared.newSession(changes[0].before.db)
	defer sess.release()
	var failure error
	for node, commands := range byNode {
		replies, err := sess.do(ctx, node, commands...)
		failure = cmp.Or(failure, link.WriteError(err))
		for _, reply := range replies {
			failure = cmp.Or(failure, reply.Err(), link.FirstErr(reply.Items))
		}
	}
	if failure != nil {
		return providers.Errorf(providers.CodeOf(failure), "%w Each key is either restored or as it was.", failure)
	}
	return nil
}

// compare fails unless every key is as the write left it.
func (u *undo) compare(
	ctx context.Context, changes []change, send func(context.Context, *batch) error, watch bool,
) error {
	s, home := u.shared, changes[0].before.db
	now := time.Now().UnixMilli()

	// A key that has since become huge must not be read only to learn that.
	b := newBatch(home)
	targets := make([]*target, len(changes))
	for i, c := range changes {
		if watch {
			// A user who may not run WATCH still gets the comparison, with a moment's gap after it.
			b.in(c.before.db).add(link.Keyed("WATCH", c.before.name), nil)
		}
		targets[i] = measured(b, c.before.address, c.after.valueType)
	}
	b.add(link.Cmd("TIME"), func(reply link.Reply) {
		if reply.Kind == link.Array {
			now = reply.At(0).Int()*1000 + reply.At(1).Int()/1000
		}
	})
	if err := send(ctx, b); err != nil {
		return err
	}

	b = newBatch(home)
	images := make([]*image, len(changes))
	for i, c := range changes {
		switch t := targets[i]; {
		case t.unsure():
			return t.refused.Err()
		case c.before.members != nil:
			images[i] = s.captureMembers(b, t.address(), c.before.valueType, c.before.memberNames())
		case t.imageSize > 2*providers.MaxUndoBytes:
			return changedSince(t.Name)
		case t.actual == "":
			images[i] = &image{address: t.address()}
		default:
			images[i] = s.capture(b, t.address(), c.after.valueType)
		}
	}
	if err := send(ctx, b); err != nil {
		return err
	}
	for i, c := range changes {
		if !s.unchanged(c, images[i], now) {
			return changedSince(c.before.name)
		}
	}
	return nil
}

// measured adds a look at a key's type and size to a batch. likely may be "".
func measured(b *batch, at address, likely inventory.ValueType) *target {
	t := &target{db: at.db}
	t.Name, t.Type = at.name, likely
	t.inspect(b)
	t.measure(b)
	return t
}

func (s *Shared) unchanged(c change, current *image, now int64) bool {
	// A key that the write made expire, and that has, is what Undo is most needed for.
	if current.valueType == "" && c.before.members == nil && c.after.expiresAt > 0 && c.after.expiresAt <= now {
		return true
	}
	found := current.fingerprint()
	if drift := found.expiresAt - c.after.expiresAt; !s.link.HasExpiryTimes() && max(drift, -drift) < 1000 {
		found.expiresAt = c.after.expiresAt
	}
	return current.whole() && found == c.after
}

func changedSince(name string) error {
	return providers.Errorf(providers.CodeStale, "%s has changed since the write, so nothing was restored. Undoing would lose that change.", texts.ShortName(name))
}

func (img *image) memberNames() []string {
	names := make([]string, len(img.members))
	for i, m := range img.members {
		names[i] = m.name
	}
	return names
}
