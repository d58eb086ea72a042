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

// standing is the state that statements have given a connection.
type standing struct {
	db int
	// queued counts the commands of an open transaction.
	queued             int
	queueing, watching bool
	// signedIn means that AUTH has replaced the configured user.
	signedIn bool
}

func (s standing) transacting() bool { return s.queueing || s.watching }

// after returns the standing once a session command has succeeded.
func (s standing) after(call *command.Call, home int) standing {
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
		return standing{db: s.db}
	case "RESET":
		return standing{db: home}
	}
	return s
}

// forfeit says what a new connection would lack, or is "" if it would be as good.
func (s standing) forfeit() string {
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
	// turn holds the seat while no statement runs.
	turn chan *seat
	// at is replaced, never changed, so that Status need not wait for a turn.
	at atomic.Pointer[standing]
	// queue is the calls of the open transaction. It goes with the turn.
	queue []*command.Call

	life context.Context
	end  context.CancelFunc
}

// Console implements [providers.ConsoleOpener].
func (s *Shared) Console() providers.Runner {
	c := &console{shared: s, turn: make(chan *seat, 1)}
	c.life, c.end = context.WithCancel(context.Background())
	c.at.Store(&standing{db: s.link.DB()})
	seat := s.seat(s.link.DB())
	seat.patient = true
	c.turn <- seat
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
	seat := <-c.turn
	seat.close()
	c.turn <- seat
	return nil
}

func (c *console) Preview(ctx context.Context, statements []providers.Statement) (*providers.Impact, error) {
	return c.shared.preview(ctx, *c.at.Load(), statements)
}

func (c *console) Run(ctx context.Context, statement providers.Statement, options providers.RunOptions) (*providers.Result, error) {
	call, err := sendable(statement)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer context.AfterFunc(c.life, stop)()
	var seat *seat
	select {
	case seat = <-c.turn:
		defer func() { c.turn <- seat }()
	case <-ctx.Done():
		return nil, providers.Errorf(providers.CodeStopped, "Stopped before it was sent.")
	}
	if c.life.Err() != nil {
		return nil, providers.Errorf(providers.CodeStopped, "This console is closed.")
	}

	reconnects := seat.hungUp()
	if reconnects {
		if forfeit := c.startOver(seat); forfeit != "" {
			return nil, providers.Errorf(providers.CodeConnection, "The connection was lost, and this statement was not sent. %s The next one reconnects to database %d.", forfeit, seat.db)
		}
	}
	connected := len(seat.conns) > 0
	result, err := c.run(ctx, seat, statement, call, options)
	if connected && len(seat.conns) == 0 {
		if forfeit := c.startOver(seat); forfeit != "" && err != nil {
			return nil, providers.Errorf(providers.CodeOf(err), "%w %s", err, forfeit)
		}
	}
	if reconnects && err == nil {
		result.Notes = append(result.Notes, fmt.Sprintf("The connection had been lost. This ran on a new one, in database %d.", seat.db))
	}
	return result, err
}

// hungUp reports whether the server has closed a connection since it was last used.
func (s *seat) hungUp() bool {
	for _, conn := range s.conns {
		if conn.Broken() {
			return true
		}
	}
	return false
}

// startOver drops the connections and all state but the database, and says what that forfeits.
func (c *console) startOver(seat *seat) string {
	seat.close()
	c.queue = nil
	return c.at.Swap(&standing{db: seat.db}).forfeit()
}

func (c *console) run(ctx context.Context, seat *seat, statement providers.Statement, call *command.Call, options providers.RunOptions) (*providers.Result, error) {
	at := *c.at.Load()
	_, isEdit := statement.Native.(*edit)
	switch {
	case call.Name == "QUIT" || call.Name == "RESET":
		// The server's RESET would also sign the configured user out.
		seat.db = at.after(call, c.shared.link.DB()).db
		c.startOver(seat)
		return shape(call, link.Reply{Kind: link.Status, Text: "OK"}, options)
	case call.Class == command.Session && call.Name != "SELECT" && c.shared.link.Cluster():
		return nil, providers.Errorf(providers.CodeUnsupported, "%s holds for one connection, and on a cluster the console has one for each master. For a transaction, use a script.", call.Verb())
	case at.queueing && (call.Name == "SELECT" || call.Name == "AUTH" || call.Name == "HELLO"), at.transacting() && isEdit:
		return nil, providers.Errorf(providers.CodeUnsupported, "%s is not taken inside a transaction. End that with EXEC or DISCARD first.", call.Verb())
	case at.transacting() && statement.Risk == providers.IfPresent && !options.Confirmed:
		return nil, providers.Errorf(providers.CodeChanged, "%s Confirm the write to go on.", uncheckedInTransaction)
	case call.Class == command.Session || at.queueing:
		return c.converse(ctx, seat, statement, options)
	case at.watching && call.Class == command.Write:
		// A transaction of ours would end the user's WATCH.
		return seat.runPlain(ctx, statement, options)
	}
	return seat.run(ctx, statement, options)
}

// converse sends a statement that changes the standing, or is queued.
func (c *console) converse(ctx context.Context, seat *seat, statement providers.Statement, options providers.RunOptions) (*providers.Result, error) {
	call, at, node := command.Of(statement), *c.at.Load(), c.shared.link.Masters()[0]
	reply, err := seat.send(ctx, node, capped(call.Args, options))
	if err != nil && call.Name == "EXEC" {
		return nil, link.WriteError(err)
	} else if err != nil {
		return nil, err
	}

	switch {
	case at.queueing && reply.Kind == link.Status && reply.Text == "QUEUED":
		c.queue, at.queued = append(c.queue, call), at.queued+1
	case reply.Kind != link.Error || reply.Is("EXECABORT"):
		at = at.after(call, c.shared.link.DB())
	}
	c.at.Store(&at)
	if at.db != seat.db {
		seat.moveTo(node, at.db)
	}
	if call.Name == "EXEC" {
		for i := range reply.Items {
			if item := &reply.Items[i]; item.Kind == link.Error && i < len(c.queue) {
				item.Text = c.queue[i].Scrub(item.Text)
			}
		}
	}
	if !at.queueing {
		c.queue = nil
	}
	result, err := shape(call, reply, options)
	if call.Name == "EXEC" && reply.Kind == link.Null {
		result.Notes = append(result.Notes, "A watched key changed, so nothing in the transaction ran.")
	}
	return result, err
}

// moveTo records that the connection to one node has selected a database, and
// drops those to the others.
func (s *seat) moveTo(node string, db int) {
	moved := s.conns[node]
	delete(s.conns, node)
	s.close()
	s.conns[node], s.db = moved, db
}
