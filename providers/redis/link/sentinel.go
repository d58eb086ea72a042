package link

import (
	"cmp"
	"context"
	"net"
	"strings"
	"time"

	"keyplan/internal/texts"
	"keyplan/providers"
)

func (l *Link) sentinels() []string { return append([]string{l.address}, l.config.Sentinel.Others...) }

// askSentinels returns the address of the master. Every new connection asks.
func (l *Link) askSentinels(ctx context.Context) (string, error) {
	var first error
	for _, sentinel := range l.sentinels() {
		address, err := l.askSentinel(ctx, sentinel)
		if err == nil || ctx.Err() != nil {
			return address, err
		}
		first = cmp.Or(first, err)
	}
	return "", providers.Errorf(providers.CodeOf(first), "No sentinel named the master. %v", first)
}

// followFailovers closes the connections to a master as soon as a sentinel names
// another, until ctx ends. The old one would take writes for ten seconds more, and
// then lose them.
func (l *Link) followFailovers(ctx context.Context) {
	// The first event comes from the sentinel that leads the failover, and the second,
	// which can be much later, from all.
	subscribe := Cmd("SUBSCRIBE", "+failover-state-reconf-slaves", "+switch-master")
	for {
		for _, sentinel := range l.sentinels() {
			c, _, err := l.connect(ctx, sentinel, l.sentinelUser(), 0)
			if err != nil {
				continue
			}
			// Asking on the confirmation too covers the time when nobody listened. A user who
			// may not subscribe gets a refusal, and so asks once a round.
			_ = c.Listen(ctx, subscribe, func(reply Reply) error {
				master, err := l.askSentinel(ctx, sentinel)
				if err == nil {
					l.leaveAllBut(master)
				}
				return cmp.Or(err, reply.Err())
			})
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
	}
}

func (l *Link) leaveAllBut(master string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for c, address := range l.open {
		if address != "" && address != master {
			c.socket.Close()
		}
	}
}

func (l *Link) sentinelUser() credentials {
	return credentials{l.config.Sentinel.User, l.config.Secrets.Sentinel}
}

func (l *Link) askSentinel(ctx context.Context, sentinel string) (string, error) {
	c, said, err := l.connect(ctx, sentinel, l.sentinelUser(), 0)
	if err != nil {
		return "", err
	}
	defer c.Close()
	if mode := serverOf(said).mode; mode != "" && mode != "sentinel" {
		return "", providers.Errorf(providers.CodeInvalid,
			"%s is a Redis server, not a sentinel. Connect to it without a master name.", texts.Name(sentinel))
	}
	reply, err := c.One(ctx, Cmd("SENTINEL", "get-master-addr-by-name", l.config.Sentinel.Master))
	if err != nil {
		return "", err
	}
	if len(reply.Items) != 2 {
		return "", unnamedMaster(ctx, c)
	}
	master := net.JoinHostPort(reply.At(0).Text, reply.At(1).Text)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.master != "" && l.master != master {
		l.failovers++
	}
	l.master = master
	return master, nil
}

// unnamedMaster is the error for a sentinel that was given no name that it knows.
func unnamedMaster(ctx context.Context, c *Conn) error {
	masters, _ := c.One(ctx, Cmd("SENTINEL", "masters"))
	var names []string
	for _, master := range masters.Items {
		names = append(names, texts.Name(master.Field("name").Text))
	}
	return providers.Errorf(providers.CodeInvalid,
		"%s is a sentinel, and needs the name of a master that it watches (%s).",
		texts.Name(c.Node()), cmp.Or(strings.Join(names, ", "), "it lists none"))
}
