package link

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
)

const (
	connectTimeout = 10 * time.Second
	replyTimeout   = 30 * time.Second
)

// Conn is one connection to one database of one node. It never reconnects and
// never sends a command twice. Cancelling the context of a call closes it, which
// is the only way to make the server drop a blocked command. Only Close and Ended
// may be called while another call runs.
type Conn struct {
	link    *Link
	place   place
	socket  *socket
	client  *redis.Client
	session *redis.Conn
	scratch []byte
	// releasedAt is when it last went back to the pool.
	releasedAt time.Time
}

// place is where a connection leads.
type place struct {
	node string
	db   int
}

type credentials struct{ user, password string }

// go-redis prints on stderr through one logger for the whole process.
var silenceLibrary = sync.OnceFunc(logging.Disable)

// connect dials an address and signs in.
func (l *Link) connect(ctx context.Context, address string, as credentials, db int) (*Conn, error) {
	silenceLibrary()
	raw, err := l.transport.dial(ctx, address)
	if err != nil {
		return nil, err
	}
	c := &Conn{link: l, place: place{address, db}, socket: newSocket(raw, connectTimeout), scratch: make([]byte, 32<<10)}
	// A client of its own for each socket: go-redis cannot interrupt one connection
	// of a pool, and would replace a lost one without its session state.
	c.client = redis.NewClient(&redis.Options{
		Addr:     address,
		Dialer:   func(context.Context, string, string) (net.Conn, error) { return c.socket, nil },
		Protocol: 2,
		Username: as.user, Password: as.password, AuthEmptyPassword: as.user != "" && as.password == "",
		DB:         db,
		MaxRetries: -1, DialerRetries: 1, PoolSize: 1,
		ReadTimeout: -1, WriteTimeout: -1,
		DisableIdentity:          true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	})
	c.session = c.client.Conn()
	return c, nil
}

// Node is the master that the connection was asked for.
func (c *Conn) Node() string { return c.place.node }

// WaitForever lifts the limit of 30 s on the server's silence, for commands that block.
func (c *Conn) WaitForever() { c.socket.patience = 0 }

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
	if len(commands) == 0 {
		return nil, nil
	}
	d := &decoder{commands: commands, replies: make([]Reply, 0, len(commands)), scratch: c.scratch}
	err := c.exchange(ctx, func() error { return c.send(d) })
	return d.replies, err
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
	var args []any
	for _, command := range d.commands {
		// Pointers into shared blocks spare an allocation for each word and command.
		if args = args[len(args):]; cap(args) < len(command.Args) {
			args = make([]any, 0, len(command.Args)*min(len(d.commands), 1+1024/len(command.Args)))
		}
		for i := range command.Args {
			args = append(args, &command.Args[i])
		}
		if err := pipeline.Process(ctx, redis.NewRawWriteToCmd(ctx, d, args...)); err != nil {
			return err
		}
	}
	_, err := pipeline.Exec(ctx)
	return err
}

// Listen sends a command that the server answers without end, such as MONITOR, and
// gives receive each reply until it fails or ctx ends. It closes the connection.
func (c *Conn) Listen(ctx context.Context, command Command, receive func(Reply) error) error {
	defer c.Close()
	c.WaitForever()
	return c.exchange(ctx, func() error {
		// go-redis has no bounded way to read replies that no command asked for.
		_, err := c.socket.Write(command.AppendWire(nil))
		for d := (&decoder{commands: []Command{command}}); err == nil; d.replies = d.replies[:0] {
			var n int
			if n, err = c.socket.Read(c.scratch); err == nil {
				_, err = d.Write(c.scratch[:n])
			}
			for _, reply := range d.replies {
				if err := receive(reply); err != nil {
					return &sinkError{err}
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
	if interrupted := !disarm(); interrupted || err != nil {
		c.Close()
	}
	if failed, ok := errors.AsType[*sinkError](err); ok {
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
	if c.Broken() || !c.link.keep(c) {
		c.Close()
	}
}

// Close ends the connection, interrupting a call in progress.
func (c *Conn) Close() {
	c.socket.Close()
	c.client.Close()
	c.link.forget(c)
}
