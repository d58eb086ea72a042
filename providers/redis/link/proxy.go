package link

import (
	"context"
	"errors"
	"slices"
	"strconv"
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
		case strings.EqualFold(name, "EXISTS") && len(command.Args) > 2:
			// It splits a DEL or MGET among its servers, but would ask only the first key's of all these.
			for _, key := range command.Args[1:] {
				passed, positions = append(passed, Keyed(name, key)), append(positions, i)
			}
		default:
			passed, positions = append(passed, command), append(positions, i)
		}
		queueing = queueing && name != "EXEC"
	}
	answered, err := c.do(ctx, passed)
	for i, reply := range answered {
		if i > 0 && positions[i] == positions[i-1] {
			reply = sumOf(replies[positions[i]], reply)
		}
		replies[positions[i]] = reply
	}
	if len(answered) < len(passed) {
		replies = replies[:positions[len(answered)]]
	}
	return replies, err
}

// sumOf adds two counts, or returns the refusal among them.
func sumOf(a, b Reply) Reply {
	switch {
	case a.Kind == Error:
		return a
	case b.Kind == Error:
		return b
	}
	return Reply{Kind: Integer, Text: strconv.FormatInt(a.Int()+b.Int(), 10)}
}

func withheld(name string) Reply {
	return Reply{Kind: Error, Text: "ERR unknown command '" + name + "': this proxy does not pass it on"}
}

// errHungUp marks a handshake on which the other side closed the connection without a word.
var errHungUp = errors.New("hung up")

// CrossSlot reports whether the reply refuses keys for lying in several slots. Sharded
// services that look like one server say so of a transaction, some after an ERR.
func (r Reply) CrossSlot() bool { return r.Kind == Error && strings.Contains(r.Text, "CROSSSLOT") }
