package exec

import (
	"context"
	"slices"
	"strconv"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

// seat is the connections of one user at a time, all in one database. It takes
// each from the link when it is first needed.
type seat struct {
	*Shared
	db    int
	conns map[string]*link.Conn
	// patient lifts the limit on how long the server may stay silent.
	patient bool
}

func (s *Shared) seat(db int) *seat { return &seat{Shared: s, db: db, conns: map[string]*link.Conn{}} }

// release gives the connections back. They must carry no state.
func (s *seat) release() {
	for _, conn := range s.conns {
		conn.Release()
	}
	clear(s.conns)
}

func (s *seat) close() {
	for _, conn := range s.conns {
		conn.Close()
	}
	clear(s.conns)
}

func (s *seat) do(ctx context.Context, node string, commands ...link.Command) ([]link.Reply, error) {
	conn := s.conns[node]
	if conn == nil {
		var err error
		if conn, err = s.link.Take(ctx, node, s.db); err != nil {
			return nil, err
		}
		if s.conns[node] = conn; s.patient {
			conn.WaitForever()
		}
	}
	replies, err := conn.Do(ctx, commands...)
	if err != nil && conn.Broken() {
		delete(s.conns, node)
	}
	return replies, err
}

// nodeOf returns the master of the call's first key, or the first master.
func (s *seat) nodeOf(call *command.Call) string {
	if len(call.Keys) == 0 {
		return s.link.Masters()[0]
	}
	return s.link.NodeFor(call.Keys[0].Name)
}

// send sends one command and follows a cluster's redirections, after which it has not run.
func (s *seat) send(ctx context.Context, node string, cmd link.Command) (link.Reply, error) {
	commands := []link.Command{cmd}
	for redirects := 0; ; redirects++ {
		replies, err := s.do(ctx, node, commands...)
		if err != nil {
			return link.Reply{}, err
		}
		reply := replies[len(replies)-1]
		next, ask, ok := reply.Redirect(node)
		// A script can return any error, so only a cluster's word is followed.
		if !ok || !s.link.Cluster() || redirects == link.MaxRedirects {
			return reply, nil
		}
		if node, commands = next, []link.Command{cmd}; ask {
			commands = []link.Command{link.Cmd("ASKING"), cmd}
		} else {
			_ = s.link.Refresh(ctx) // The redirection is followed whether or not the layout can be read.
		}
	}
}

// run runs a statement that leaves its connection as it was.
func (s *seat) run(ctx context.Context, statement providers.Statement, options providers.RunOptions) (*providers.Result, error) {
	call := command.Of(statement)
	switch {
	case isScan(call):
		return s.scan(ctx, call, options)
	case s.link.Cluster() && slices.Contains(clusterWide, call.Name):
		return s.runEverywhere(ctx, statement, options)
	case call.Class == command.Write && len(call.Keys) > 0:
		return s.write(ctx, statement, options)
	}
	return s.runPlain(ctx, statement, options)
}

// runPlain sends the statement alone.
func (s *seat) runPlain(ctx context.Context, statement providers.Statement, options providers.RunOptions) (*providers.Result, error) {
	call := command.Of(statement)
	node := s.nodeOf(call)
	reply, err := s.send(ctx, node, capped(call.Args, options))
	if err != nil {
		return nil, lostReply(statement, err)
	}
	result, err := shape(call, reply, options)
	if err == nil && s.link.Cluster() && len(call.Keys) == 0 {
		result.Notes = append(result.Notes, "This went to "+texts.Name(node)+" alone, one master of the cluster.")
	}
	return result, err
}

// lostReply is the error for a statement that got no reply.
func lostReply(statement providers.Statement, err error) error {
	switch {
	case statement.ReadOnly:
		return err
	case command.Of(statement).Waits && link.Sent(err) && providers.CodeOf(err) == providers.CodeStopped:
		return providers.Errorf(providers.CodeStopped, "Stopped waiting. Data that arrives from now on is left alone.")
	}
	return link.WriteError(err)
}

// batch is commands for one round trip, each with what reads its reply. They may
// be for several databases.
type batch struct {
	home, db int
	commands []link.Command
	steps    []step
	// roams is true if the batch leaves its home database, and astray if it failed to return.
	roams, astray bool
}

type step struct {
	read    func(link.Reply)
	selects bool
}

func newBatch(home int) *batch { return &batch{home: home, db: home} }

// in makes the commands that follow run in a database.
func (b *batch) in(db int) *batch {
	if db != b.db {
		b.db, b.roams = db, true
		b.commands = append(b.commands, link.Cmd("SELECT", strconv.Itoa(db)))
		b.steps = append(b.steps, step{selects: true})
	}
	return b
}

// add queues a command. read may be nil.
func (b *batch) add(cmd link.Command, read func(link.Reply)) {
	b.commands, b.steps = append(b.commands, cmd), append(b.steps, step{read: read})
}

// sealed returns the commands, which end in the home database.
func (b *batch) sealed() []link.Command { return b.in(b.home).commands }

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
	b.astray = selected.Kind == link.Error
}

// exchange sends a batch to one node.
func (s *seat) exchange(ctx context.Context, node string, b *batch) error {
	replies, err := s.do(ctx, node, b.sealed()...)
	if err != nil {
		return err
	}
	if b.deliver(replies); b.astray {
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
	if b.roams {
		seat := s.seat(b.home)
		defer seat.release()
		return seat.exchange(ctx, s.link.Masters()[0], b)
	}
	replies, err := s.link.Read(ctx, b.home, b.commands...)
	if err == nil {
		b.deliver(replies)
	}
	return err
}

// verdict is how a transaction ended.
type verdict int

const (
	committed verdict = iota
	// raced means that a watched key changed, and rejected that the server refused
	// to queue a command. In both cases nothing ran.
	raced
	rejected
)

// transact runs a batch between MULTI and EXEC. If it is rejected, the readers get
// the answers to the queueing.
func (s *seat) transact(ctx context.Context, node string, b *batch, exec link.Command) (verdict, error) {
	replies, err := s.do(ctx, node, slices.Concat([]link.Command{link.Cmd("MULTI")}, b.sealed(), []link.Command{exec})...)
	if err != nil {
		return rejected, link.WriteError(err)
	}
	queued, outcome := replies[1:len(replies)-1], replies[len(replies)-1]
	switch {
	case replies[0].Kind == link.Error:
		// The right to MULTI was withdrawn, so the commands ran one by one.
		s.able.Store(false)
		b.deliver(queued)
		s.close()
		return committed, nil
	case outcome.Kind == link.Null:
		return raced, nil
	case outcome.Kind != link.Array:
		s.able.Store(false)
		if b.deliver(queued); !outcome.Is("EXECABORT") {
			s.close()
		}
		return rejected, nil
	}
	// A cap on the reply may have dropped its last elements.
	if b.deliver(append(outcome.Items, make([]link.Reply, len(queued))...)); b.astray {
		s.close()
	}
	return committed, nil
}

// unwatch clears WATCH from a connection that will not reach EXEC.
func (s *seat) unwatch(ctx context.Context, node string) {
	if replies, err := s.do(ctx, node, link.Cmd("UNWATCH")); err != nil || replies[0].Kind == link.Error {
		s.close()
	}
}
