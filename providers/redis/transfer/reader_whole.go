package transfer

import (
	"context"
	"errors"
	"math"

	"keyplan/providers/inventory"
	"keyplan/providers/rdb/format"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

// transactionKeys is how many keys share a MULTI, where the server allows that.
const transactionKeys = 100

// readWhole fills in each key from one instant. A key that is gone loses its type, and so do
// those that are returned as changed.
func (r *Reader) readWhole(ctx context.Context, keys []source) (changed []string, err error) {
	if err := r.listFields(ctx, keys); err != nil {
		return nil, err
	}
	replies, err := r.ask(ctx, keys)
	if err != nil {
		return nil, err
	}
	for i := range keys {
		err := r.fill(&keys[i], replies[i])
		if err == nil && keys[i].lacksGroups {
			keys[i].Stream.Groups, err = r.readGroups(ctx, keys[i].Name)
		}
		if errors.Is(err, errChanged) {
			changed, keys[i].Type = append(changed, keys[i].Name), ""
		} else if err != nil {
			return nil, err
		}
	}
	short, err := r.completeFieldExpiries(ctx, keys)
	for _, key := range short {
		changed, key.Type = append(changed, key.Name), ""
	}
	return changed, err
}

// ask returns the replies to each key's [Reader.appendReads]. Transactions are refused to some
// users, by a full Redis 7.0, and by sharded services if they span slots, so it tries smaller ones
// and then none.
func (r *Reader) ask(ctx context.Context, keys []source) ([][]link.Reply, error) {
	for size := r.keysPerTransaction.Load(); size > 0; size = r.keysPerTransaction.Load() {
		replies, err := r.askInTransactions(ctx, keys, int(size))
		if replies != nil || err != nil {
			return replies, err
		}
		r.keysPerTransaction.CompareAndSwap(size, min(1, size-1))
	}
	// Without WATCH, the expiry is asked before and after the content, which shows a write between the commands.
	var commands []link.Command
	counts := make([]int, len(keys))
	for i := range keys {
		before := len(commands)
		commands = r.appendReads(commands, &keys[i])
		if r.isolates {
			commands = append(commands, r.expiryCommand(keys[i].Name))
		}
		counts[i] = len(commands) - before
	}
	flat, err := r.conn.Do(ctx, commands...)
	if err != nil {
		return nil, err
	}
	replies := divide(nil, flat, counts)
	for i := 0; r.isolates && i < len(replies); i++ {
		first, last := replies[i][0], replies[i][len(replies[i])-1]
		if (first.Int() == missing) != (last.Int() == missing) || !r.sameExpiry(r.expiryOf(first), r.expiryOf(last)) {
			replies[i] = nil
		}
	}
	return replies, nil
}

// askInTransactions returns nil if one is refused.
func (r *Reader) askInTransactions(ctx context.Context, keys []source, size int) ([][]link.Reply, error) {
	commands, counts := make([]link.Command, 0, 2*(len(keys)+len(keys)/size+1)), make([]int, 0, len(keys))
	var execs []int
	for rest := keys; len(rest) > 0; {
		n := leading(rest, size, smallBytes)
		commands = append(commands, link.Cmd("MULTI"))
		for i := range n {
			before := len(commands)
			commands = r.appendReads(commands, &rest[i])
			counts = append(counts, len(commands)-before)
		}
		execs = append(execs, len(commands))
		commands, rest = append(commands, link.Command{Args: []string{"EXEC"}, Wide: true}), rest[n:]
	}
	commands[0].Wide = true
	replies, err := r.conn.Do(ctx, commands...)
	if err != nil {
		return nil, err
	}
	divided, multi := make([][]link.Reply, 0, len(keys)), 0
	for _, exec := range execs {
		if len(replies[exec].Items) != exec-multi-1 {
			return nil, nil
		}
		divided, multi = divide(divided, replies[exec].Items, counts), exec+1
	}
	return divided, nil
}

// divide appends the replies of the next keys, where counts tells how many each key has.
func divide(divided [][]link.Reply, replies []link.Reply, counts []int) [][]link.Reply {
	for len(replies) > 0 {
		count := counts[len(divided)]
		divided, replies = append(divided, replies[:count]), replies[count:]
	}
	return divided
}

// appendReads asks for a key's expiry, its content, and what else its type needs.
func (r *Reader) appendReads(commands []link.Command, key *source) []link.Command {
	commands = append(commands, r.expiryCommand(key.Name))
	switch name := key.Name; key.Type {
	case inventory.TypeString, inventory.TypeJSON:
		return append(commands, browse.GetCommand(key.Key))
	case inventory.TypeList:
		return append(commands, link.Keyed("LRANGE", name, "0", "-1"))
	case inventory.TypeSet:
		return append(commands, link.Keyed("SMEMBERS", name))
	case inventory.TypeZSet:
		return append(commands, link.Keyed("ZRANGE", name, "0", "-1", "WITHSCORES"))
	case inventory.TypeHash:
		// Outside a transaction, a field that was read first could be gone before its expiry is asked.
		if len(key.fields) > 0 {
			commands = append(commands, link.OnFields(r.fieldExpiryVerb(), name, key.fields))
		}
		return append(commands, link.Keyed("HGETALL", name))
	case inventory.TypeStream:
		commands = append(commands, streamInfo(name, math.MaxInt32))
		if r.link.Has("XCFGSET") {
			commands = append(commands, link.Keyed("DUMP", name))
		}
		return commands
	}
	// DUMP takes any type, so it does not show that the key has become another.
	return append(commands, browse.GetCommand(key.Key), link.Keyed("TYPE", key.Name))
}

// fill takes the replies to appendReads, which are nil if the key was seen to change.
func (r *Reader) fill(key *source, replies []link.Reply) (err error) {
	if replies == nil {
		return errChanged
	}
	if replies[0].Int() == missing {
		key.Type = ""
		return nil
	}
	content, more := replies[1], link.Reply{Items: replies}.At(2)
	if key.Type == inventory.TypeHash && len(key.fields) > 0 {
		content, more = more, content
	}
	if err := refusal(key.Name, replies[0], content); err != nil {
		return err
	}
	key.ExpiresAt = r.expiryOf(replies[0])
	switch {
	case key.Type == inventory.TypeStream:
		key.Items = itemsOf(key.Type, browse.Elements(key.Type, content.Field("entries")))
		key.Stream, err = streamState(key.Name, content, more)
		key.lacksGroups = !tellsGroups(content)
	case content.Kind == link.Null || (content.Kind == link.Array && len(content.Items) == 0):
		return errChanged
	case browse.IsCollection(key.Type):
		key.Items = itemsOf(key.Type, browse.Elements(key.Type, content))
		return r.takeFieldExpiries(key, more)
	case key.Type == inventory.TypeString || key.Type == inventory.TypeJSON:
		key.Value = content.Text
	case key.Type == link.TypeOf(more):
		key.Value = format.Portable(content.Text)
	default:
		return errChanged
	}
	return err
}
