// Package link is the way to a Redis server, a sentinel's master or a cluster. It
// sends commands through go-redis and returns replies exactly as the server gave
// them. A write is never sent twice, and a cancelled call really stops.
package link

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
)

const (
	maxIdlePerPlace = 4
	// maxIdleTime is below the time after which gateways silently forget a connection.
	maxIdleTime = 3 * time.Minute
)

// Link is a pool of connections to one deployment. It is safe for concurrent use.
type Link struct {
	config    providers.Config
	transport *transport
	address   string
	db        int
	server    server
	// slots is nil unless the deployment is a cluster.
	slots atomic.Pointer[slotMap]
	// unfollow ends [Link.followFailovers].
	unfollow context.CancelFunc

	mu sync.Mutex
	// open has the address of each connection to a server, and "" for one to a sentinel.
	open   map[*Conn]string
	idle   map[place][]*Conn
	closed bool
}

// server is what the first connection learned.
type server struct {
	name, version, mode string
	major, minor        int
	json                bool
}

// Dial connects, signs in and finds out what kind of deployment this is.
func Dial(ctx context.Context, config providers.Config) (*Link, error) {
	db, err := strconv.ParseUint(cmp.Or(strings.TrimSpace(config.Database), "0"), 10, 31)
	if err != nil {
		return nil, providers.Errorf(providers.CodeInvalid, "The database %s is not a number. Redis databases count from 0.", texts.Name(config.Database))
	}
	l := &Link{config: config, db: int(db), open: map[*Conn]string{}, idle: map[place][]*Conn{}}
	if l.transport, l.address, err = newTransport(config); err != nil {
		return nil, err
	}
	var following context.Context
	following, l.unfollow = context.WithCancel(context.WithoutCancel(ctx))
	if err := l.discover(ctx); err != nil {
		l.Close()
		return nil, err
	}
	if config.Sentinel != nil {
		go l.followFailovers(following)
	}
	return l, nil
}

func (l *Link) discover(ctx context.Context) error {
	c, answers, err := l.dialNode(ctx, l.address, l.db, Cmd("COMMAND", "INFO", "JSON.SET"))
	if err != nil {
		return err
	}
	defer c.Release()
	hello := answers[0]
	l.server = server{name: hello.Field("server").Text, version: hello.Field("version").Text, mode: hello.Field("mode").Text}
	if hello.Kind == Error {
		// HELLO came with Redis 6, and some proxies lack it.
		replies, err := c.Do(ctx, Cmd("INFO", "server"))
		if err != nil {
			return err
		}
		if replies[0].Is("NOAUTH") {
			return replies[0].Err()
		}
		info := replies[0].InfoFields()
		l.server = server{name: "redis", version: info["redis_version"], mode: info["redis_mode"]}
	}
	_, _ = fmt.Sscanf(l.server.version, "%d.%d", &l.server.major, &l.server.minor)
	// Some services have the type built in and list no module, and some users may not run COMMAND.
	l.server.json = answers[1].At(0).Kind == Array || slices.ContainsFunc(hello.Field("modules").Items, func(module Reply) bool {
		return strings.HasSuffix(strings.ToLower(module.Field("name").Text), "json")
	})
	switch l.server.mode {
	case "sentinel":
		return unnamedMaster(ctx, c)
	case "cluster":
		return l.readSlots(ctx, c)
	}
	return nil
}

// dialNode opens a new connection, and returns it with the replies of [Link.greet].
func (l *Link) dialNode(ctx context.Context, node string, db int, also ...Command) (c *Conn, answers []Reply, err error) {
	address := node
	if l.config.Sentinel != nil {
		if address, err = l.askSentinels(ctx); err != nil {
			return nil, nil, err
		}
	}
	if c, answers, err = l.greet(ctx, address, credentials{l.config.User, l.config.Secrets.Password}, db, also...); err != nil {
		return nil, nil, err
	}
	c.place.node = node
	if l.config.Sentinel != nil && answers[0].Field("role").Text == "replica" {
		c.Close()
		return nil, nil, providers.Errorf(providers.CodeConnection, "The sentinel names %s as the master, but that is a replica. A failover is under way: try again in a moment.", texts.Name(address))
	}
	if err := l.remember(c, address); err != nil {
		return nil, nil, err
	}
	return c, answers, nil
}

// greet connects and makes the first exchange, so that a failure to sign in is
// never taken for the loss of a command's reply. It returns the replies to HELLO
// and to the further commands.
func (l *Link) greet(ctx context.Context, address string, as credentials, db int, also ...Command) (*Conn, []Reply, error) {
	c, err := l.connect(ctx, address, as, db)
	if err != nil {
		return nil, nil, err
	}
	d := &decoder{commands: append([]Command{{Args: []string{"HELLO", "2"}, MaxBytes: 1 << 20}}, also...), scratch: c.scratch}
	err = c.exchange(ctx, func() error {
		if err := c.send(d); err != nil && ctx.Err() == nil {
			return &sinkError{c.refused(err)}
		} else if err != nil {
			return &sinkError{stopped(ctx.Err())}
		}
		if hello := d.replies[0]; hello.Is("NOAUTH") || hello.Is("DENIED") {
			return &sinkError{signInError(hello, db)}
		}
		return nil
	})
	if err == nil {
		err = l.remember(c, "")
	}
	if err != nil {
		c.Close()
		return nil, nil, err
	}
	c.socket.patience = replyTimeout
	return c, d.replies, nil
}

// Take returns a connection for the caller alone, which ends with [Conn.Release]
// or [Conn.Close]. node is one of [Link.Masters].
func (l *Link) Take(ctx context.Context, node string, db int) (*Conn, error) {
	for c := l.pop(place{node, db}); c != nil; c = l.pop(place{node, db}) {
		if !c.Broken() && time.Since(c.releasedAt) < maxIdleTime {
			return c, nil
		}
		c.Close()
	}
	c, _, err := l.dialNode(ctx, node, db)
	if err != nil && ctx.Err() == nil && l.Cluster() {
		// The node may have been replaced, which the next call should know.
		_ = l.Refresh(ctx)
	}
	return c, err
}

func (l *Link) pop(at place) *Conn {
	l.mu.Lock()
	defer l.mu.Unlock()
	idle := l.idle[at]
	if len(idle) == 0 {
		return nil
	}
	l.idle[at] = idle[:len(idle)-1]
	return idle[len(idle)-1]
}

func (l *Link) keep(c *Conn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed || len(l.idle[c.place]) >= maxIdlePerPlace {
		return false
	}
	c.socket.patience, c.releasedAt = replyTimeout, time.Now()
	l.idle[c.place] = append(l.idle[c.place], c)
	return true
}

func (l *Link) remember(c *Conn, address string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return providers.Errorf(providers.CodeStopped, "The connection is closed. Open it again.")
	}
	l.open[c] = address
	return nil
}

func (l *Link) forget(c *Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.open, c)
}

// Close ends every connection, those that were taken included.
func (l *Link) Close() {
	l.unfollow()
	l.mu.Lock()
	l.closed = true
	open := slices.Collect(maps.Keys(l.open))
	l.mu.Unlock()
	for _, c := range open {
		c.Close()
	}
	l.transport.close()
}

// DB is the database that the configuration names.
func (l *Link) DB() int { return l.db }

// HasJSON reports whether the server had the JSON type when it was first reached.
func (l *Link) HasJSON() bool { return l.server.json }

// AtLeast reports whether the server says that it is of this version or later.
// Valkey numbers on from Redis 7.2, so it cannot tell of later features.
func (l *Link) AtLeast(major, minor int) bool {
	return l.server.major > major || (l.server.major == major && l.server.minor >= minor)
}

// HasExpiryTimes reports whether the server has PEXPIRETIME.
func (l *Link) HasExpiryTimes() bool { return l.AtLeast(7, 0) }

// FieldsExpire reports whether a hash field can have an expiry of its own.
func (l *Link) FieldsExpire() bool {
	if l.server.name == "valkey" {
		return l.AtLeast(9, 0)
	}
	return l.AtLeast(7, 4)
}

// Status describes the deployment, with the configured database. It does no I/O.
func (l *Link) Status() providers.Status {
	status := providers.Status{Address: l.address, Database: strconv.Itoa(l.db)}
	name := cmp.Or(l.server.name, "redis")
	status.Version = texts.Escape(strings.TrimSpace(strings.ToUpper(name[:1]) + name[1:] + " " + l.server.version))
	if l.Cluster() {
		status.Version += fmt.Sprintf(", cluster of %d", len(l.Masters()))
	}
	if l.config.Sentinel != nil {
		status.Version += ", sentinel master " + texts.Name(l.config.Sentinel.Master)
	}
	if l.config.SSH != nil {
		status.Address += " via " + l.config.SSH.Host
	}
	if l.config.TLS != nil && l.config.TLS.SkipVerify {
		status.Notices = append(status.Notices, "The server's certificate is not verified.")
	}
	return status
}
