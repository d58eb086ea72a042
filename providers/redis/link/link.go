// Package link is the way to a Redis server, a sentinel's master, a cluster or a proxy. It
// sends commands through go-redis and returns replies exactly as the server gave
// them. A write is never sent twice, and a cancelled call really stops.
//
// One path goes around go-redis, on the same socket: [Conn.sendBulk], for long pipelines,
// pages of many elements and feeds. Through go-redis, a scan takes 1.3 times as long and
// reading its keys 1.7 times, at twice the client's CPU time (BenchmarkBulkPath).
package link

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/tunnel"
)

// The ports that an empty Config.Port means.
const (
	DefaultPort         = 6379
	DefaultSentinelPort = 26379
)

const (
	// maxIdlePerPool connections are kept. Bulk work takes more, which go once they have been idle for surplusTime.
	maxIdlePerPool, surplusTime = 4, time.Second
	// crowdedWait is how long a server with no room for a client is waited for, after the last connection came back.
	crowdedWait = 3 * time.Second
	// maxIdleTime is below the time after which gateways silently forget a connection.
	maxIdleTime = 3 * time.Minute
)

// Link is a pool of connections to one deployment. It is safe for concurrent use.
type Link struct {
	config  providers.Config
	dialer  *tunnel.Dialer
	address string
	db      int
	server  server
	// slots is nil unless the deployment is a cluster.
	slots atomic.Pointer[slotMap]
	// seed is the cluster node that answered at address, if that announces another address.
	seed atomic.Pointer[clusterNode]
	// unfollow ends [Link.followFailovers].
	unfollow context.CancelFunc

	mu sync.Mutex
	// open has the address of each connection to a server, and "" for one to a sentinel.
	open   map[*Conn]string
	idle   map[poolKey][]*Conn
	closed bool
	// releasedAt is when a connection last came back. trimming runs [Link.trim], and is nil until there is a surplus.
	releasedAt time.Time
	trimming   *time.Timer
	// identities has what each node last said of itself.
	identities map[string]identity
	// master is the one that a sentinel last named. failovers counts the masters that were replaced.
	master    string
	failovers int
}

// NamedUser reports whether the link signs in as another user than the default one.
func (l *Link) NamedUser() bool { return l.config.User != "" }

// Dial connects, signs in and finds out what kind of deployment this is.
func Dial(ctx context.Context, config providers.Config) (*Link, error) {
	db, err := strconv.ParseUint(cmp.Or(strings.TrimSpace(config.Database), "0"), 10, 31)
	if err != nil {
		return nil, providers.Errorf(providers.CodeInvalid,
			"The database %s is not a number. Redis databases count from 0.", texts.Name(config.Database))
	}
	dialer, err := tunnel.NewDialer("Redis", config)
	if err != nil {
		return nil, err
	}
	l := &Link{
		config: config, dialer: dialer, address: tunnel.Address(config, DefaultPort), db: int(db),
		open: map[*Conn]string{}, idle: map[poolKey][]*Conn{}, identities: map[string]identity{},
	}
	if config.Sentinel != nil {
		l.address = tunnel.Address(config, DefaultSentinelPort)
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

// discover makes the first connection, and learns from it what the server is and has.
func (l *Link) discover(ctx context.Context) error {
	c, said, err := l.dialNode(ctx, l.address, l.db, commandInfo)
	switch {
	case errors.Is(err, errBusy):
		// A busy server refuses SELECT, and has to be reached if its script is to be killed.
		c, said, err = l.dialNode(ctx, l.address, 0, commandInfo)
	case errors.Is(err, errHungUp) && l.config.Sentinel == nil:
		return l.discoverProxy(ctx, err)
	}
	if err != nil {
		return err
	}
	defer c.Release()
	l.server = serverOf(said)
	if l.server.mode == "sentinel" {
		return unnamedMaster(ctx, c)
	}
	if l.server.lacks, err = missingCommands(ctx, c, said.more[0]); err != nil {
		return err
	}
	if l.server.mode == "cluster" {
		return l.readSlots(ctx, c)
	}
	return nil
}

// dialNode opens a new connection to a node, and sends more commands with the handshake.
func (l *Link) dialNode(ctx context.Context, node string, db int, more ...Command) (*Conn, handshake, error) {
	address, user := node, credentials{l.config.User, l.config.Secrets.Password}
	var err error
	if l.config.Sentinel != nil {
		if address, err = l.askSentinels(ctx); err != nil {
			return nil, handshake{}, err
		}
	}
	c, said := l.connectSeed(ctx, node, user, db)
	if c == nil {
		if c, said, err = l.connect(ctx, address, user, db, more...); err != nil {
			return nil, said, l.explainAnnounced(node, err)
		}
	}
	c.pool.node = node
	if l.config.Sentinel != nil && said.follows() {
		c.Close()
		return nil, said, providers.Errorf(providers.CodeConnection,
			"The sentinel names %s as the master, but that is a replica. A failover is under way: try again in a moment.",
			texts.Name(address))
	}
	l.identify(node, said)
	return c, said, l.remember(c, address)
}

// Take returns a connection for the caller alone, which ends with [Conn.Release]
// or [Conn.Close]. node is one of [Link.Masters].
func (l *Link) Take(ctx context.Context, node string, db int) (*Conn, error) {
	c, err := l.take(ctx, poolKey{node, db})
	if err != nil && ctx.Err() == nil && l.Cluster() {
		// The node may have been replaced, which the next call should know.
		_ = l.Refresh(ctx)
	}
	return c, err
}

func (l *Link) take(ctx context.Context, pool poolKey) (*Conn, error) {
	if c := l.pop(pool); c != nil {
		return c, nil
	}
	c, _, err := l.dialNode(ctx, pool.node, pool.db)
	for since := time.Now(); errors.Is(err, errCrowded) && ctx.Err() == nil && l.mayComeBack(since); {
		time.Sleep(5 * time.Millisecond)
		if c := l.pop(pool); c != nil {
			return c, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// mayComeBack reports whether it is worth waiting longer for a connection that is in use.
func (l *Link) mayComeBack(since time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.open) > 0 && min(time.Since(since), time.Since(l.releasedAt)) < crowdedWait
}

// pop returns the idle connection that was used last, or nil.
func (l *Link) pop(pool poolKey) *Conn {
	for {
		l.mu.Lock()
		idle := l.idle[pool]
		if len(idle) == 0 {
			l.mu.Unlock()
			return nil
		}
		c := idle[len(idle)-1]
		l.idle[pool] = idle[:len(idle)-1]
		l.mu.Unlock()
		if !c.Broken() && time.Since(c.releasedAt) < maxIdleTime {
			return c
		}
		c.Close()
	}
}

func (l *Link) keep(c *Conn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return false
	}
	l.releasedAt = time.Now()
	c.socket.timeout, c.releasedAt = replyTimeout, l.releasedAt
	l.idle[c.pool] = append(l.idle[c.pool], c)
	if len(l.idle[c.pool]) > maxIdlePerPool {
		if l.trimming == nil {
			l.trimming = time.AfterFunc(surplusTime, l.trim)
		}
		l.trimming.Reset(surplusTime)
	}
	return true
}

// trim closes the idle connections beyond those that are kept.
func (l *Link) trim() {
	var surplus []*Conn
	l.mu.Lock()
	for pool, idle := range l.idle {
		n := max(0, len(idle)-maxIdlePerPool)
		surplus, l.idle[pool] = append(surplus, idle[:n]...), slices.Clone(idle[n:])
	}
	l.mu.Unlock()
	for _, c := range surplus {
		c.Close()
	}
}

// remember has [Link.Close] end the connection, and ends it now if that has been called.
func (l *Link) remember(c *Conn, address string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		c.hangUp()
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
	l.dialer.Close()
}

// DB is the database that the configuration names.
func (l *Link) DB() int { return l.db }
