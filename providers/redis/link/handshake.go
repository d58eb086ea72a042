package link

import (
	"context"
	"net"
	"slices"
	"sync"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"
)

type credentials struct{ user, password string }

// handshake is what a server answered on a new connection.
type handshake struct {
	// hello is a refusal before Redis 6, and from some proxies.
	hello Reply
	// info is empty for a user who may not run INFO.
	info map[string]string
	// more answers the caller's own commands.
	more []Reply
}

const maxHandshakeReply = 1 << 20

var handshakeCommands = []Command{
	{Args: []string{"HELLO", "2"}, MaxBytes: maxHandshakeReply},
	{Args: []string{"INFO", "server"}, MaxBytes: maxHandshakeReply},
	{Args: []string{"INFO", "replication"}, MaxBytes: maxHandshakeReply},
}

func handshakeOf(replies []Reply) handshake {
	info := Reply{Kind: Bulk, Text: replies[1].Text + "\n" + replies[2].Text}
	return handshake{hello: replies[0], info: info.InfoFields(), more: replies[len(handshakeCommands):]}
}

// follows reports whether the server is a replica.
func (h handshake) follows() bool {
	return h.hello.Field("role").Text == "replica" || h.info["role"] == "slave"
}

// go-redis prints on stderr through one logger for the whole process.
var silenceLibrary = sync.OnceFunc(logging.Disable)

// connect dials an address, signs in and makes the first exchange, so that a failure to
// sign in is never taken for the loss of a command's reply.
func (l *Link) connect(
	ctx context.Context, address string, as credentials, db int, more ...Command,
) (*Conn, handshake, error) {
	silenceLibrary()
	raw, err := l.dialer.Dial(ctx, address)
	if err != nil {
		return nil, handshake{}, err
	}
	c := &Conn{link: l, address: address, pool: poolKey{address, db}, socket: newSocket(raw, connectTimeout)}
	c.scratch = make([]byte, 64<<10)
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
	hook := &helloHook{skip: l.server.proxy}
	c.client.AddHook(hook)
	c.session = c.client.Conn()

	said, err := c.shakeHands(ctx, hook, more)
	if err != nil {
		c.Close()
		return nil, said, err
	}
	c.socket.timeout = replyTimeout
	return c, said, l.remember(c, "")
}

func (c *Conn) shakeHands(ctx context.Context, hook *helloHook, more []Command) (handshake, error) {
	d := &decoder{commands: slices.Concat(handshakeCommands, more), scratch: c.scratch}
	if hook.skip {
		d.commands = []Command{{Args: []string{"PING"}, MaxBytes: maxHandshakeReply}}
	}
	err := c.exchange(ctx, func() error {
		switch err := c.send(d); {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return &finalError{stopped(ctx.Err())}
		default:
			return &finalError{c.refused(err, hook.refusal)}
		}
	})
	if err != nil {
		return handshake{}, err
	}
	for _, reply := range d.replies {
		if reply.Is("NOAUTH") || reply.Is("DENIED") {
			return handshake{}, signInError(reply, c.pool.db)
		}
		c.singleUse = c.singleUse || reply.Is("BUSY")
	}
	if hook.skip {
		return handshake{}, nil
	}
	return handshakeOf(d.replies), nil
}

// helloHook attends to the HELLO with which go-redis starts every connection.
type helloHook struct {
	// skip keeps it from being sent. go-redis then signs in as it does before Redis 6.
	skip bool
	// refusal is what go-redis drops, though a server that then hangs up has said why in it.
	refusal string
}

func (h *helloHook) ProcessHook(next redis.ProcessHook) redis.ProcessHook {
	return func(ctx context.Context, cmd redis.Cmder) error {
		if cmd.Name() != "hello" {
			return next(ctx, cmd)
		}
		if h.skip {
			return redis.Nil // Any error of the server's kind will do.
		}
		err := next(ctx, cmd)
		if err != nil {
			h.refusal = err.Error()
		}
		return err
	}
}

func (*helloHook) DialHook(next redis.DialHook) redis.DialHook { return next }

func (*helloHook) ProcessPipelineHook(next redis.ProcessPipelineHook) redis.ProcessPipelineHook {
	return next
}
