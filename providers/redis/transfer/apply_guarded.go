package transfer

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/link"
)

const (
	// watchedKeys is how many keys share a transaction. The time of WATCH grows with their square.
	watchedKeys = 100
	// watchTries is how often one key is tried under WATCH before it counts as busy.
	watchTries = 3
	// movedTries bounds the wait for a slot that is on its way to another master.
	movedTries, movedPause = 50, 100 * time.Millisecond
)

var errMoved = errors.New("moved")

// transactionsOf cuts writes into sets that one transaction can take.
func (a *applier) transactionsOf(writes []*providers.Write) (sets [][]*providers.Write) {
	bySlot := map[int][]*providers.Write{0: writes}
	if a.bySlot.Load() {
		clear(bySlot)
		for _, write := range writes {
			slot := link.Slot(write.Name)
			bySlot[slot] = append(bySlot[slot], write)
		}
	}
	for _, rest := range bySlot {
		for len(rest) > 0 {
			n, bytes := 1, rest[0].Bytes()
			for ; n < min(len(rest), watchedKeys) && bytes < smallBytes; n++ {
				bytes += rest[n].Bytes()
			}
			sets, rest = append(sets, slices.Clone(rest[:n])), rest[n:] // a job must not keep its whole window
		}
	}
	return sets
}

// guarded carries out writes in one transaction. If another client gets in between, it goes on
// with smaller sets, down to the one key that is busy.
func (a *applier) guarded(ctx context.Context, writes []*providers.Write) error {
	for raced, moved := 0, 0; ; {
		if sets := a.transactionsOf(writes); len(sets) > 1 {
			return a.each(ctx, sets)
		}
		err := a.transact(ctx, writes, false)
		switch {
		case errors.Is(err, errMoved) && moved < movedTries:
			time.Sleep(time.Duration(min(moved, 1)) * movedPause)
			moved++
			_ = a.link.Refresh(ctx) // the next try shows whether it has helped
		case errors.Is(err, errMoved):
			return keyError(writes[0].Name, verbOf(writes[0]), errors.New("its slot is being moved; try again when that is over"))
		case !errors.Is(err, errChanged):
			return err
		case len(writes) > 1:
			return a.each(ctx, slices.Collect(slices.Chunk(writes, (len(writes)+3)/4)))
		case raced == watchTries:
			return a.busy(ctx, writes[0])
		default:
			raced++
		}
	}
}

func (a *applier) each(ctx context.Context, sets [][]*providers.Write) (err error) {
	for i := 0; i < len(sets) && err == nil; i++ {
		err = a.guarded(ctx, sets[i])
	}
	return err
}

// busy deals with a key that changes too often for WATCH. If its write has a condition, that is not met.
func (a *applier) busy(ctx context.Context, write *providers.Write) error {
	if write.When != providers.Regardless {
		attempt := a.options.Journal.Begin(a.options.Database, []*providers.Write{write})
		err := attempt.Before(Unread(write.Name))
		if err == nil {
			_, err = attempt.Prepare()
		}
		return cmp.Or(err, attempt.Commit())
	}
	err := a.transact(ctx, []*providers.Write{write}, true)
	if errors.Is(err, errChanged) {
		err = tooBusy(write.Name)
	}
	if providers.CodeOf(err) == providers.CodeNoImage && write.Type == "" {
		return a.deleteAside(ctx, write)
	}
	return err
}

// transaction is one try at some writes.
type transaction struct {
	*applier
	conn    *link.Conn
	reader  *Reader
	writes  []*providers.Write
	attempt providers.Attempt
	// capture is set for a busy key, which is read inside the transaction and not watched.
	capture *Capture
	// watching is true while the connection has state that must not go back to a pool.
	watching bool
}

// transact fails with errChanged or errMoved if nothing was written and another try may succeed.
func (a *applier) transact(ctx context.Context, writes []*providers.Write, busy bool) error {
	conn, err := a.link.Take(ctx, a.link.NodeFor(writes[0].Name), a.db)
	if err != nil {
		return err
	}
	t := &transaction{applier: a, conn: conn, reader: &Reader{link: a.link, conn: conn, isolation: &a.reading},
		writes: writes}
	if busy {
		t.capture, err = t.reader.CaptureBusy(ctx, writes[0])
	} else {
		err = t.watch(ctx)
	}
	if err == nil {
		err = t.run(ctx)
	}
	if t.watching && !conn.Broken() {
		if _, err := conn.One(ctx, link.Cmd("UNWATCH")); err != nil {
			conn.Close()
		}
	}
	conn.Release()
	return err
}

func (t *transaction) watch(ctx context.Context) error {
	args := append(make([]string, 0, 1+len(t.writes)), "WATCH")
	for _, write := range t.writes {
		args = append(args, write.Name)
	}
	replies, err := t.conn.Do(ctx, link.Keyed(args...))
	if err != nil {
		return err
	}
	t.watching = replies[0].Kind != link.Error
	return t.rejection(replies)
}

// rejection returns what follows from the first refusal among replies, or nil.
func (t *transaction) rejection(replies []link.Reply) error {
	for _, reply := range replies {
		_, _, redirected := reply.Redirect(t.conn.Node())
		switch {
		case reply.Kind != link.Error:
		case redirected || reply.Is("TRYAGAIN"):
			return errMoved
		case reply.CrossSlot() && len(t.writes) > 1:
			t.bySlot.Store(true)
			return errChanged
		case reply.Is("OOM") && t.onlyFrees() && (!t.full.Swap(true) || len(t.writes) > 1 || t.capture == nil):
			return errChanged
		case len(t.writes) > 1 && reply.Is("NOPERM"):
			return errChanged // smaller sets show which key is refused
		default:
			return keyError(t.writes[0].Name, verbOf(t.writes[0]), reply.Err())
		}
	}
	return nil
}

func (t *transaction) onlyFrees() bool {
	return !slices.ContainsFunc(t.writes, func(write *providers.Write) bool { return !frees(write) })
}

func (t *transaction) run(ctx context.Context) error {
	t.attempt = t.options.Journal.Begin(t.options.Database, t.writes)
	err := t.reader.ReadImages(ctx, t.writes, t.attempt.Before)
	if providers.CodeOf(err) == providers.CodeStale {
		return errChanged
	} else if err != nil {
		return err
	}
	goAhead, err := t.attempt.Prepare()
	if err != nil {
		return err
	}
	commands := t.commands(goAhead)
	if len(commands) == 0 {
		return t.attempt.Commit()
	}
	var captured []link.Command
	if t.capture != nil {
		captured = t.capture.Commands
	}
	results, err := t.send(ctx, append(slices.Clip(captured), commands...))
	if err != nil {
		if providers.CodeOf(err) != providers.CodeOutcomeUnknown {
			t.attempt.Abort()
		}
		return err
	}
	if t.capture != nil {
		if err := t.correct(ctx, results[:len(captured)]); err != nil {
			return err
		}
	}
	// Some of the writes may have run, which an undo finds out key by key.
	if at := slices.IndexFunc(results[len(captured):], func(r link.Reply) bool { return r.Kind == link.Error }); at >= 0 {
		return keyError(commands[at].Args[commands[at].KeyAt], "written", results[len(captured)+at].Err())
	}
	if commands[len(commands)-1].Args[0] == t.verb {
		t.deleted.Add(results[len(results)-1].Int())
	}
	for i, write := range t.writes {
		if goAhead[i] && write.Rest != nil {
			t.staged.Delete(write)
		}
	}
	return t.attempt.Commit()
}

func (t *transaction) commands(goAhead []bool) (commands []link.Command) {
	deleted := []string{t.verb}
	for i, write := range t.writes {
		switch {
		case !goAhead[i]:
		case write.OnlyExpiry:
			commands = append(commands, storeExpiry(&write.Record))
		case write.Members != nil:
			commands = append(commands, storeMembers(t.link, write)...)
		case write.Type == "":
			deleted = append(deleted, write.Name)
		case write.Rest != nil:
			commands = append(commands, t.stagingOf(write).Commit(true)...)
		default:
			commands = append(commands, Store(t.link, &write.Record)...)
		}
	}
	if len(deleted) > 1 {
		commands = append(commands, link.Keyed(deleted...))
	}
	return commands
}

// send runs commands unless a watched key has changed, and returns their replies.
func (t *transaction) send(ctx context.Context, commands []link.Command) ([]link.Reply, error) {
	// A full Redis 7.0 queues not even a DEL. An empty transaction then tells whether the keys
	// are as they were, a round trip before the commands.
	bare := t.full.Load() && t.onlyFrees()
	queued := commands
	if bare {
		queued = nil
	}
	replies, err := t.conn.Do(ctx, slices.Concat([]link.Command{link.Cmd("MULTI")}, queued, []link.Command{link.Cmd("EXEC")})...)
	if err != nil {
		return nil, link.WriteError(err)
	}
	t.watching = false
	result := replies[len(replies)-1]
	switch {
	case replies[0].Kind == link.Error && !bare:
		t.conn.Close() // The right to MULTI was withdrawn, so the commands ran one by one.
		return replies[1 : len(replies)-1], nil
	case result.Kind == link.Null:
		return nil, errChanged
	case result.Kind != link.Array:
		return nil, t.rejection(replies)
	case !bare:
		return result.Items, nil
	}
	replies, err = t.conn.Do(ctx, commands...)
	if err != nil {
		return nil, link.WriteError(err)
	}
	return replies, t.rejection(replies[len(replies)-1:])
}

// correct replaces the image of a busy key, which was read shortly before, with the one of the instant of its write.
func (t *transaction) correct(ctx context.Context, replies []link.Reply) (err error) {
	record, err := t.capture.Record(ctx, replies)
	if err == nil && record != nil {
		t.attempt, err = Corrected(t.options.Journal, t.attempt, t.options.Database, t.writes, record)
	}
	return err
}

// Corrected returns an attempt that takes the place of a prepared one, with other before-images.
func Corrected(
	journal providers.Journal, earlier providers.Attempt, database string, writes []*providers.Write,
	images ...*providers.Record,
) (providers.Attempt, error) {
	attempt := journal.Begin(database, writes)
	for _, record := range images {
		if err := Emit(record, attempt.Before); err != nil {
			return nil, err
		}
	}
	if _, err := attempt.Prepare(); err != nil {
		return nil, err
	}
	earlier.Abort()
	return attempt, nil
}

// deleteAside deletes a key that is both busy and large. It takes the key out of reach by renaming it,
// reads it at rest, and only then lets it go. After a crash the data is still there, under that name.
func (a *applier) deleteAside(ctx context.Context, write *providers.Write) error {
	aside := NewStaging(a.link, &write.Record, nil).name
	if err := a.build(ctx, write.Name, []link.Command{link.Keyed("RENAME", write.Name, aside)}); err != nil {
		return err
	}
	attempt := a.options.Journal.Begin(a.options.Database, []*providers.Write{write})
	err := a.Export(ctx, providers.Selection{Database: a.options.Database, Keys: []string{aside}},
		func(part *providers.Record) error {
			named := *part
			named.Name = write.Name
			return attempt.Before(&named)
		})
	if err == nil {
		_, err = attempt.Prepare()
	}
	if err != nil {
		back, _ := a.link.Write(context.WithoutCancel(ctx), a.db, link.Keyed("RENAMENX", aside, write.Name))
		if back[0].Int() == 0 {
			return providers.Errorf(providers.CodeOf(err), "%w What %s held is now under the name %s.", err, texts.ShortName(write.Name), texts.Name(aside))
		}
		return err
	}
	a.deleted.Add(1)
	return cmp.Or(a.build(ctx, write.Name, []link.Command{link.Keyed("UNLINK", aside)}), attempt.Commit())
}
