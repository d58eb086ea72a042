package transfer

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

// NoTransactions is the reason why there is no undo without them.
const NoTransactions = "The server refuses WATCH or MULTI here, so this cannot be undone."

// Check implements [providers.Bulk]. It writes nothing.
func (t *Transfer) Check(ctx context.Context, database string, writes providers.Writes) (*providers.Impact, error) {
	check := checker{link: t.link, dumps: map[dumpKind]providers.Record{}}
	impact := &providers.Impact{}
	var bytes int64
	var first []string
	part := func(record *providers.Record) error {
		if record.Stream != nil {
			losses := append(impact.Warnings, Losses(t.link, record.Stream)...)
			impact.Warnings = slices.Compact(slices.Sorted(slices.Values(losses)))
		}
		if !hasPassed(record.ExpiresAt) {
			bytes += storedBytes(record)
		}
		return check.check(record)
	}
	for write, err := range writes {
		switch {
		case err != nil || frees(write):
		case write.Members != nil:
			bytes += storedBytes(&write.Record)
		default:
			err = cmp.Or(ctx.Err(), write.EachPart(part))
		}
		if err != nil {
			return nil, err
		}
		if len(first) < providers.MaxChanges {
			first = append(first, strings.Clone(write.Name))
		}
	}
	t.dumps.Store(&check.dumps)
	masters, err := t.link.Memory(ctx)
	if err != nil {
		return nil, err
	}
	if warning := link.EvictionWarning(bytes, masters...); warning != "" {
		impact.Warnings = append(impact.Warnings, warning)
	}
	if able, err := transacts(ctx, t.link); err != nil || !able {
		impact.NoUndo = NoTransactions
		return impact, err
	}
	impact.NoUndo, err = MissingRight(ctx, t.link, t.db(database), first)
	return impact, err
}

func transacts(ctx context.Context, l *link.Link) (bool, error) {
	replies, err := l.ReadOn(ctx, l.DefaultNode(), l.DB(), link.Cmd("MULTI"), link.Cmd("EXEC"), link.Cmd("WATCH"))
	// WATCH without a key is miscounted wherever it exists. The right to it shows in [MissingRight].
	return err == nil && replies[1].Kind == link.Array && !strings.Contains(replies[2].Text, "unknown command"), err
}

// MissingRight returns a sentence on a command that the undo of some keys would need and this
// user may not run, or "". Only a named user is asked about, who must be one that may run MULTI.
func MissingRight(ctx context.Context, l *link.Link, db int, names []string) (string, error) {
	if !l.NamedUser() {
		return "", nil
	}
	infos, err := l.Describe(ctx, db, names, link.TypeAndTTL)
	if providers.CodeOf(err) == providers.CodePermission {
		return "This user may not read the keys, so this cannot be undone.", nil
	}
	tried := map[inventory.ValueType]bool{}
	for _, info := range infos {
		if tried[info.Type] {
			continue
		}
		tried[info.Type] = true
		refused, err := Rehearse(ctx, l, l.NodeFor(info.Name), db, info.Name, undoCommands(l, info))
		if err != nil || refused != nil {
			return "This user lacks a right that undo needs, so this cannot be undone. " + fmt.Sprint(refused), err
		}
	}
	return "", err
}

// undoCommands returns one of each command that imaging and restoring a key may take.
func undoCommands(l *link.Link, info inventory.KeyInfo) []link.Command {
	commands := []link.Command{link.Keyed("UNLINK", info.Name), link.Keyed("EXISTS", info.Name)}
	if !info.Exists {
		return commands
	}
	sample := &providers.Record{Key: info.Key, ExpiresAt: 1 << 50, Items: []providers.Item{{Fields: []string{"", ""}}}}
	if info.Type == inventory.TypeStream {
		group := providers.StreamGroup{Pending: []providers.PendingEntry{{ID: "1-1", Consumer: "c"}}}
		sample.Stream = &providers.StreamState{Groups: []providers.StreamGroup{group}}
	}
	commands = slices.Concat(commands, NewReader(l, nil).Capture(info.Key, nil).Commands, Store(l, sample))
	if browse.IsCollection(info.Type) {
		pager := browse.Pager{Key: info.Key, Count: firstPageItems, Limit: partItems}
		commands = append(commands, pager.Command())
	}
	if isBuilt(info.Type) {
		staging := NewStaging(l, &providers.Record{Key: info.Key}, nil)
		commands = slices.Concat(commands, staging.Add(sample), staging.Finish(), staging.Commit(true), staging.Commit(false))
	}
	return commands
}

// Rehearse queues commands in a transaction that it discards, and returns the first refusal that is not
// for lack of memory. With a key, it also tries WATCH.
func Rehearse(
	ctx context.Context, l *link.Link, node string, db int, key string, commands []link.Command,
) (refused, err error) {
	conn, err := l.Take(ctx, node, db)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	opening := []link.Command{link.Keyed("WATCH", key), link.Cmd("MULTI")}
	if key == "" {
		opening = opening[1:]
	}
	// MULTI goes first and alone: had it been refused, the commands would run.
	replies, err := conn.Do(ctx, opening...)
	if err == nil && link.FirstErr(replies) == nil {
		replies, err = conn.Do(ctx, commands...)
	}
	return link.FirstErr(slices.DeleteFunc(replies, func(reply link.Reply) bool { return reply.Is("OOM") })), err
}

// tryDumps finds out, before anything is stored, whether the server has the module for each kind of
// serialised value and is new enough. Given a time that has passed, RESTORE reads it and stores nothing.
func (t *Transfer) tryDumps(ctx context.Context, dumps map[dumpKind]providers.Record) error {
	for _, record := range dumps {
		restore := link.Keyed("RESTORE", record.Name+stagingToken+rand.Text(), "1", record.Value, "ABSTTL")
		replies, err := t.link.Write(ctx, t.link.DB(), restore)
		if err != nil {
			return err
		}
		if err := replies[0].Err(); providers.CodeOf(err) == providers.CodeStatement {
			return providers.Errorf(providers.CodeUnsupported, "The key %s cannot be stored. %w Its type, %s, needs a server with the same module, and no older than the one that it came from.",
				record.Label(), err, texts.Name(string(record.Type)))
		} else if err != nil {
			return keyError(record.Name, "stored", err)
		}
	}
	return nil
}
