package exec

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"

	"keyplan/providers"
	"keyplan/providers/redis/command"
	"keyplan/providers/redis/link"
)

// connState is the state that statements have given a connection.
type connState struct {
	db int
	// queued counts the commands of an open transaction.
	queued             int
	queueing, watching bool
	// signedIn means that AUTH has replaced the configured user.
	signedIn bool
}

func (s connState) transacting() bool { return s.queueing || s.watching }

// after returns the connState once a session command has succeeded.
func (s connState) after(call *command.Call, home int) connState {
	switch call.Name {
	case "SELECT":
		if db, err := strconv.Atoi(call.Args[len(call.Args)-1]); err == nil {
			s.db = db
		}
	case "MULTI":
		s.queueing = true
	case "WATCH":
		s.watching = true
	case "UNWATCH":
		s.watching = false
	case "EXEC", "DISCARD":
		s.queueing, s.watching, s.queued = false, false, 0
	case "AUTH", "HELLO":
		s.signedIn = s.signedIn || call.Name == "AUTH" || call.Find(2, "AUTH") > 0
	case "QUIT":
		return connState{db: s.db}
	case "RESET":
		return connState{db: home}
	}
	return s
}

// lostState says what a new connection would lack, or is "" if it would be as good.
func (s connState) lostState() string {
	switch {
	case s.queueing:
		return "The open transaction is over."
	case s.watching:
		return "No key is watched any more."
	case s.signedIn:
		return "The sign-in by AUTH has ended, so the configured user is back."
	}
	return ""
}

// console is a session with connections of its own. It runs one statement at a time.
type console struct {
	shared *Shared
	// turn holds the session while no statement runs.
	turn chan *session
	// at is replaced, never changed, so that Status need not wait for a turn.
	at atomic.Pointer[connState]
	// queue is the calls of the open transaction. It goes with the turn.
	queue []*command.Call

	life context.Context
	end  context.CancelFunc
}

// Console implements [providers.ConsoleOpener].
func (s *Shared) Console() providers.Runner {
	c := &console{shared: s, turn: make(chan *session, 1)}
	c.life, c.end = context.WithCancel(context.Background())
	c.at.Store(&connState{db: s.link.DB()})
	sess := s.newSession(s.link.DB())
	sess.noTimeout = true
	c.turn <- sess
	return c
}

func (c *console) Status() providers.Status {
	status, at := c.shared.Status(), c.at.Load()
	status.Database, status.InTransaction = strconv.Itoa(at.db), at.queued > 0
	if at.queueing {
		status.Notices = append(status.Notices, fmt.Sprintf("A transaction is open, with %d queued. EXEC runs it and DISCARD drops it.", at.queued))
	} else if at.watching {
		status.Notices = append(status.Notices, "Keys are watched until EXEC or UNWATCH.")
	}
	if at.signedIn {
		status.Notices = append(status.Notices, "This console has signed in with AUTH.")
	}
	return status
}

// Close interrupts a statement that is running.
func (c *console) Close() error {
	c.end()
	sess := <-c.turn
	sess.close()
	c.turn <- sess
	return nil
}

func (c *console) Preview(ctx context.Context, statements []providers.Statement) (*providers.Impact, error) {
	return c.shared.preview(ctx, *c.at.Load(), statements)
}

func (c *console) Run(
	ctx context.Context, statement providers.Statement, options providers.RunOptions,
) (*providers.Result, error) {
	r, err := newRequest(statement, options)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(c.life, stop)()
	var sess *session
	select {
	case sess = <-c.turn:
		defer func() { c.turn <- sess }()
	case <-ctx.Done():
		return nil, providers.Errorf(providers.CodeStopped, "Stopped before it was sent.")
	}
	if c.life.Err() != nil {
		return nil, providers.Errorf(providers.CodeStopped, "This console is closed.")
	}

	reconnects := sess.hungUp()
	if reconnects {
		lostState := c.startOver(sess)
		if lostState != "" {
			return nil, providers.Errorf(providers.CodeConnection, "The connection was lost, and this statement was not sent. %s The next one reconnects to database %d.", lostState, sess.db)
		}
	}
	connected := len(sess.conns) > 0
	result, err := c.run(ctx, sess, r)
	if connected && len(sess.conns) == 0 {
		lostState := c.startOver(sess)
		if lostState != "" && err != nil {
			return nil, providers.Errorf(providers.CodeOf(err), "%w %s", err, lostState)
		}
	}
	if reconnects && err == nil {
		result.Notes = append(result.Notes, fmt.Sprintf("The connection had been lost. This ran on a new one, in database %d.", sess.db))
	}
	return result, err
}

// hungUp reports whether the server has closed a connection since it was last used.
func (s *session) hungUp() bool {
	for _, conn := range s.conns {
		if conn.Broken() {
			return true
		}
	}
	return false
}

// startOver drops the connections and all state but the database, and says what is lost with them.
func (c *console) startOver(sess *session) string {
	sess.close()
	c.queue = nil
	return c.at.Swap(&connState{db: sess.db}).lostState()
}

func (c *console) run(ctx context.Context, sess *session, r request) (*providers.Result, error) {
	at := *c.at.Load()
	_, isEdit := r.statement.Native.(*edit)
	switch {
	case r.call.Name == "QUIT" || r.call.Name == "RESET":
		// The server's RESET would also sign the configured user out.
		sess.db = at.after(r.call, c.shared.link.DB()).db
		c.startOver(sess)
		return shape(r.call, link.Reply{Kind: link.Status, Text: "OK"}, r.options)
	case r.call.Class == command.Session && r.call.Name != "SELECT" && c.shared.link.Cluster():
		return nil, providers.Errorf(providers.CodeUnsupported, "%s holds for one connection, and on a cluster the console has one for each master. For a transaction, use a script.", r.call.Verb())
	case at.queueing && (r.call.Name == "SELECT" || r.call.Name == "AUTH" || r.call.Name == "HELLO"), at.transacting() &&
		isEdit:
		return nil, providers.Errorf(providers.CodeUnsupported, "%s is not taken inside a transaction. End that with EXEC or DISCARD first.", r.call.Verb())
	case at.transacting() && r.statement.Risk == providers.IfPresent && !r.options.Confirmed:
		return nil, providers.Errorf(providers.CodeChanged, "%s Confirm the write to go on.", uncheckedInTransaction)
	case r.call.Class == command.Session || at.queueing:
		return c.runStateful(ctx, sess, r)
	case at.watching && r.call.Class == command.Write:
		// A transaction of ours would end the user's WATCH.
		return sess.runPlain(ctx, r)
	}
	return sess.run(ctx, r)
}

// runStateful sends a statement that changes the connState, or is queued.
func (c *console) runStateful(ctx context.Context, sess *session, r request) (*providers.Result, error) {
	at, node := *c.at.Load(), c.shared.link.Masters()[0]
	reply, err := sess.send(ctx, node, capped(r.call.Args, r.options))
	if err != nil && r.call.Name == "EXEC" {
		return nil, link.WriteError(err)
	} else if err != nil {
		return nil, err
	}

	switch {
	case at.queueing && reply.Kind == link.Status && reply.Text == "QUEUED":
		c.queue, at.queued = append(c.queue, r.call), at.queued+1
	case reply.Kind != link.Error || reply.Is("EXECABORT"):
		at = at.after(r.call, c.shared.link.DB())
	}
	c.at.Store(&at)
	if at.db != sess.db {
		sess.moveTo(node, at.db)
	}
	if r.call.Name == "EXEC" {
		c.scrubErrors(reply.Items)
	}
	if !at.queueing {
		c.queue = nil
	}
	result, err := shape(r.call, reply, r.options)
	if r.call.Name == "EXEC" && reply.Kind == link.Null {
		result.Notes = append(result.Notes, "A watched key changed, so nothing in the transaction ran.")
	}
	return result, err
}

// scrubErrors hides the secrets that the replies to the queued calls echo.
func (c *console) scrubErrors(replies []link.Reply) {
	for i := range min(len(replies), len(c.queue)) {
		if replies[i].Kind == link.Error {
			replies[i].Text = c.queue[i].Scrub(replies[i].Text)
		}
	}
}

// moveTo records that the connection to one node has selected a database, and
// drops those to the others.
func (s *session) moveTo(node string, db int) {
	moved := s.conns[node]
	delete(s.conns, node)
	s.close()
	s.conns[node], s.db = moved, db
}
