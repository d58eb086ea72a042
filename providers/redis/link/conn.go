package link

import (
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	connectTimeout = 10 * time.Second
	replyTimeout   = 30 * time.Second
	// bulkCommands is the length from which a pipeline is bulk work.
	bulkCommands = 64
)

// Conn is one connection to one database of one node. It never reconnects and
// never sends a command twice. Cancelling the context of a call closes it, which
// is the only way to make the server drop a blocked command. Only Close and Ended
// may be called while another call runs.
type Conn struct {
	link *Link
	// address is what was dialled, which for a cluster's seed or a sentinel's master is not the node's name.
	address string
	pool    poolKey
	socket  *socket
	client  *redis.Client
	session *redis.Conn
	scratch []byte
	// releasedAt is when it last went back to the pool.
	releasedAt time.Time
	// singleUse keeps it out of the pool: the server was too busy to say what it is, so the next one asks.
	singleUse bool
}

// poolKey is where a connection leads.
type poolKey struct {
	node string
	db   int
}

// Node is the master that the connection was asked for.
func (c *Conn) Node() string { return c.pool.node }

// WaitForever lifts the limit of 30 s on the server's silence, for commands that block.
func (c *Conn) WaitForever() { c.socket.timeout = 0 }

// Broken reports whether the connection is known to be closed, by either side.
func (c *Conn) Broken() bool { return c.socket.dead() }

// Ended is like [Conn.Broken], for a connection that someone else may be using.
// While it is false, the server has not restarted since the connection was made.
func (c *Conn) Ended() bool { return c.socket.closed.Load() }

// Timing splits the wait for the start of the last reply into the link's round trip,
// taken to be the shortest wait seen, and the server's work.
func (c *Conn) Timing() (roundTrip, work time.Duration) {
	return c.socket.quickest, c.socket.wait - c.socket.quickest
}

// Do sends the commands together and returns a reply for each. After an error the
// connection is closed, the replies are those that did arrive, and [Sent] tells
// whether the other commands may have run.
func (c *Conn) Do(ctx context.Context, commands ...Command) ([]Reply, error) {
	if c.link.server.proxy {
		return c.doOnProxy(ctx, commands)
	}
	return c.do(ctx, commands)
}

func (c *Conn) do(ctx context.Context, commands []Command) ([]Reply, error) {
	if len(commands) == 0 {
		return nil, nil
	}
	d := &decoder{commands: commands, replies: make([]Reply, 0, len(commands)), scratch: c.scratch}
	send := c.send
	if len(commands) >= bulkCommands || commands[0].Wide {
		send = c.sendBulk
	}
	err := c.exchange(ctx, func() error { return send(d) })
	return d.replies[:min(len(d.replies), len(commands))], err
}

// One is [Conn.Do] for one command whose refusal is an error.
func (c *Conn) One(ctx context.Context, command Command) (Reply, error) {
	return only(c.Do(ctx, command))
}

func only(replies []Reply, err error) (Reply, error) {
	if err != nil {
		return Reply{}, err
	}
	return replies[0], replies[0].Err()
}

// Copy streams the string that a command returns, and gives the reply without its text.
func (c *Conn) Copy(ctx context.Context, to io.Writer, command Command) (Reply, error) {
	d := &decoder{commands: []Command{command}, sink: to, scratch: c.scratch}
	err := c.exchange(ctx, func() error { return c.send(d) })
	return only(d.replies, err)
}

func (c *Conn) send(d *decoder) error {
	// Cancelling is the socket's job: go-redis never interrupts a read.
	ctx := context.Background()
	pipeline := c.session.Pipeline()
	for _, command := range d.commands {
		args := make([]any, len(command.Args))
		for i := range args {
			args[i] = &command.Args[i] // A pointer spares an allocation.
		}
		if err := pipeline.Process(ctx, redis.NewRawWriteToCmd(ctx, d, args...)); err != nil {
			return err
		}
	}
	_, err := pipeline.Exec(ctx)
	return err
}

// sendBulk is [Conn.send] on the socket itself, which go-redis leaves with nothing
// unread. That spares its allocations for each command and element, which take as
// long as the server does to answer.
func (c *Conn) sendBulk(d *decoder) error {
	err := c.write(d.commands...)
	for err == nil && len(d.replies) < len(d.commands) {
		err = c.read(d)
	}
	if err == nil && (len(d.replies) > len(d.commands) || d.inReply()) {
		return errProtocol
	}
	return err
}

func (c *Conn) write(commands ...Command) error {
	out := c.scratch[:0]
	for i, command := range commands {
		// The server starts on the first commands while the rest are written.
		out = command.AppendWire(out)
		if len(out) >= len(c.scratch)/2 || i == len(commands)-1 {
			if _, err := c.socket.Write(out); err != nil {
				return err
			}
			out = out[:0]
		}
	}
	return nil
}

func (c *Conn) read(d *decoder) error {
	n, err := c.socket.Read(c.scratch)
	_, malformed := d.Write(c.scratch[:n])
	return cmp.Or(malformed, err)
}

// Listen sends a command that the server answers without end, such as MONITOR, and
// gives receive each reply until it fails or ctx ends. It closes the connection.
func (c *Conn) Listen(ctx context.Context, command Command, receive func(Reply) error) error {
	defer c.Close()
	if c.link.withholds(command.Args[0]) {
		return receive(withheld(command.Args[0]))
	}
	c.WaitForever()
	return c.exchange(ctx, func() error {
		// go-redis has no bounded way to read replies that no command asked for.
		err := c.write(command)
		for d := (&decoder{commands: []Command{command}}); err == nil; d.replies = d.replies[:0] {
			err = c.read(d)
			for _, reply := range d.replies {
				if err := receive(reply); err != nil {
					return &finalError{err}
				}
			}
		}
		return err
	})
}

func (c *Conn) exchange(ctx context.Context, talk func() error) error {
	if err := ctx.Err(); err != nil {
		return stopped(err)
	}
	if c.Broken() {
		c.Close()
		return c.lost(io.EOF)
	}
	disarm := context.AfterFunc(ctx, func() { c.socket.Close() })
	err := talk()
	interrupted := !disarm()
	if interrupted || err != nil {
		c.Close()
	}
	if failed, ok := errors.AsType[*finalError](err); ok {
		return failed.error
	}
	switch {
	case err == nil:
		c.socket.rest()
		return nil
	case ctx.Err() != nil:
		return &sentError{stopped(ctx.Err())}
	}
	return &sentError{c.lost(err)}
}

// Release gives the connection back for others to use. The caller must have left
// no state on it: no SELECT, WATCH or MULTI.
func (c *Conn) Release() {
	kept := !c.Broken() && !c.singleUse && c.link.keep(c)
	if !kept {
		c.Close()
	}
}

// Close ends the connection, interrupting a call in progress.
func (c *Conn) Close() {
	c.hangUp()
	c.link.forget(c)
}

func (c *Conn) hangUp() {
	c.socket.Close()
	c.client.Close()
}
