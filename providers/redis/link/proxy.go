package link

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// discoverProxy follows a handshake that ended in a hang-up. twemproxy answers PING, and
// hangs up on HELLO as on every command that it does not pass on.
func (l *Link) discoverProxy(ctx context.Context, hungUp error) error {
	l.server = server{name: "redis proxy", proxy: true}
	c, _, err := l.dialNode(ctx, l.address, 0)
	if err != nil {
		return err
	}
	defer c.Close()
	if _, err := c.do(ctx, handshakeCommands[:1]); !Dropped(err) {
		// This is a server, and the hang-up had another cause, such as a restart.
		return hungUp
	}
	if l.db != 0 {
		return signInError(Reply{Kind: Error, Text: "this proxy has no SELECT"}, l.db)
	}
	return nil
}

// withheldCommands would make such a proxy hang up, as would those of streams and modules.
var withheldCommands = strings.Fields(`ACL BGREWRITEAOF BGSAVE BITFIELD_RO BITOP BLMOVE BLMPOP BLPOP BRPOP BRPOPLPUSH
	BZMPOP BZPOPMAX BZPOPMIN CLIENT CLUSTER CONFIG DBSIZE DEBUG DISCARD ECHO EVALSHA_RO EVAL_RO EXEC EXPIRETIME FCALL
	FCALL_RO FLUSHALL FLUSHDB FUNCTION HELLO HEXPIRE HPERSIST HPEXPIRE HPEXPIREAT HPEXPIRETIME HPTTL HTTL INFO KEYS
	LASTSAVE LATENCY LMPOP MEMORY MIGRATE MODULE MONITOR MOVE MSETNX MULTI OBJECT PEXPIRETIME PSUBSCRIBE PUBLISH PUBSUB
	RANDOMKEY RENAME RENAMENX REPLICAOF ROLE SAVE SCAN SCRIPT SELECT SHUTDOWN SLOWLOG SORT_RO SUBSCRIBE SWAPDB TIME
	UNWATCH WAIT WATCH ZMPOP`)

func (l *Link) withholds(name string) bool {
	if !l.server.proxy {
		return false
	}
	name = strings.ToUpper(name)
	return strings.HasPrefix(name, "X") || strings.Contains(name, ".") || slices.Contains(withheldCommands, name)
}

// doOnProxy refuses in the proxy's place, so that the other commands get their replies.
// It sends nothing of a transaction, whose commands would run one by one.
func (c *Conn) doOnProxy(ctx context.Context, commands []Command) ([]Reply, error) {
	replies := make([]Reply, len(commands))
	var passed []Command
	var positions []int
	queueing := false
	for i, command := range commands {
		name := command.Args[0]
		queueing = queueing || name == "MULTI"
		switch {
		case queueing:
			replies[i] = withheld("MULTI")
		case c.link.withholds(name):
			replies[i] = withheld(name)
		default:
			passed, positions = append(passed, command), append(positions, i)
		}
		queueing = queueing && name != "EXEC"
	}
	answered, err := c.do(ctx, passed)
	for i, reply := range answered {
		replies[positions[i]] = reply
	}
	if len(answered) < len(passed) {
		replies = replies[:positions[len(answered)]]
	}
	return replies, err
}

func withheld(name string) Reply {
	return Reply{Kind: Error, Text: "ERR unknown command '" + name + "': this proxy does not pass it on"}
}

// errHungUp marks a handshake on which the other side closed the connection without a word.
var errHungUp = errors.New("hung up")

// CrossSlot reports whether the reply refuses keys for lying in several slots. Sharded
// services that look like one server say so of a transaction, some after an ERR.
func (r Reply) CrossSlot() bool { return r.Kind == Error && strings.Contains(r.Text, "CROSSSLOT") }
