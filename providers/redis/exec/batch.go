package exec

import (
	"context"
	"slices"
	"strconv"

	"keyplan/providers/redis/link"
)

// batch is commands for one round trip, each with what reads its reply. They may
// be for several databases.
type batch struct {
	home, db int
	commands []link.Command
	steps    []step
	// selects is true if the batch leaves its home database, and stranded if it failed to return.
	selects, stranded bool
}

type step struct {
	read    func(link.Reply)
	selects bool
}

func newBatch(home int) *batch { return &batch{home: home, db: home} }

// in makes the commands that follow run in a database.
func (b *batch) in(db int) *batch {
	if db != b.db {
		b.db, b.selects = db, true
		b.commands = append(b.commands, link.Cmd("SELECT", strconv.Itoa(db)))
		b.steps = append(b.steps, step{selects: true})
	}
	return b
}

// add queues a command. read may be nil.
func (b *batch) add(cmd link.Command, read func(link.Reply)) {
	b.commands, b.steps = append(b.commands, cmd), append(b.steps, step{read: read})
}

// finish returns the commands, which end in the home database.
func (b *batch) finish() []link.Command { return b.in(b.home).commands }

// deliver hands out the replies. After a SELECT that failed, commands ran in the
// wrong database, so their readers get its refusal instead.
func (b *batch) deliver(replies []link.Reply) {
	var selected link.Reply
	for i, step := range b.steps {
		switch {
		case step.selects:
			selected = replies[i]
		case step.read != nil && selected.Kind == link.Error:
			step.read(selected)
		case step.read != nil:
			step.read(replies[i])
		}
	}
	b.stranded = selected.Kind == link.Error
}

// exchange sends a batch to one node.
func (s *session) exchange(ctx context.Context, node string, b *batch) error {
	replies, err := s.do(ctx, node, b.finish()...)
	if err != nil {
		return err
	}
	b.deliver(replies)
	if b.stranded {
		s.close()
		return replies[len(replies)-1].Err()
	}
	return nil
}

// read sends a batch of reads on pooled connections, each to the master of its key.
func (s *Shared) read(ctx context.Context, b *batch) error {
	if len(b.commands) == 0 {
		return nil
	}
	if b.selects {
		sess := s.newSession(b.home)
		defer sess.release()
		return sess.exchange(ctx, s.link.Masters()[0], b)
	}
	replies, err := s.link.Read(ctx, b.home, b.commands...)
	if err == nil {
		b.deliver(replies)
	}
	return err
}

// txOutcome is how a transaction ended. Unless it was committed, nothing ran.
type txOutcome int

const (
	committed txOutcome = iota
	// raced means that a watched key changed.
	raced
	// rejected means that the server refused to queue a command.
	rejected
	// outOfMemory and acrossSlots are rejections of commands that may be taken one by one.
	// A full Redis 7.0 queues not even a DEL, and a sharded proxy wants one slot.
	outOfMemory
	acrossSlots
)

// transact runs a batch between MULTI and EXEC. If it is rejected, the readers get
// the answers to the queueing.
func (s *session) transact(ctx context.Context, node string, b *batch, exec link.Command) (txOutcome, error) {
	replies, err := s.do(ctx, node, slices.Concat([]link.Command{link.Cmd("MULTI")}, b.finish(), []link.Command{exec})...)
	if err != nil {
		return rejected, link.WriteError(err)
	}
	queued, result := replies[1:len(replies)-1], replies[len(replies)-1]
	switch {
	case replies[0].Kind == link.Error:
		// The right to MULTI was withdrawn, so the commands ran one by one.
		s.transacts.Store(false)
		b.deliver(queued)
		s.close()
		return committed, nil
	case result.Kind == link.Null:
		return raced, nil
	case result.Kind != link.Array:
		s.transacts.Store(false)
		b.deliver(queued)
		if !result.Is("EXECABORT") {
			s.close()
		}
		return rejectionIn(replies), nil
	}
	// A cap on the reply may have dropped its last elements.
	b.deliver(append(result.Items, make([]link.Reply, len(queued))...))
	if b.stranded {
		s.close()
	}
	return committed, nil
}

func rejectionIn(replies []link.Reply) txOutcome {
	for _, reply := range replies {
		if reply.Is("OOM") {
			return outOfMemory
		} else if reply.CrossSlot() {
			return acrossSlots
		}
	}
	return rejected
}

// unwatch clears WATCH from a connection that will not reach EXEC.
func (s *session) unwatch(ctx context.Context, node string) {
	replies, err := s.do(ctx, node, link.Cmd("UNWATCH"))
	if err != nil || replies[0].Kind == link.Error {
		s.close()
	}
}
