package link

import (
	"cmp"
	"context"
	"slices"
	"sync"
)

// MaxRedirects is how often a command follows a cluster to another node.
const MaxRedirects = 5

// Read sends commands that change nothing on pooled connections, in one round
// trip, and returns their replies in order. In a cluster each goes to the master
// of its key. If a connection turns out to be lost, they are sent once more.
func (l *Link) Read(ctx context.Context, db int, commands ...Command) ([]Reply, error) {
	return retryOnce(func() ([]Reply, error) { return l.route(ctx, db, commands) })
}

// ReadOne is [Link.Read] for one command whose refusal is an error.
func (l *Link) ReadOne(ctx context.Context, db int, command Command) (Reply, error) {
	return only(l.Read(ctx, db, command))
}

// ReadOn is [Link.Read] on one given master.
func (l *Link) ReadOn(ctx context.Context, node string, db int, commands ...Command) ([]Reply, error) {
	return retryOnce(func() ([]Reply, error) { return l.doOn(ctx, node, db, commands) })
}

// ReadAll is [Link.Read] on every master at once, in the order of [Link.Masters].
func (l *Link) ReadAll(ctx context.Context, db int, commands ...Command) ([][]Reply, error) {
	masters := l.Masters()
	replies := make([][]Reply, len(masters))
	return replies, Each(len(masters), func(i int) (err error) {
		replies[i], err = l.ReadOn(ctx, masters[i], db, commands...)
		return err
	})
}

// Write is [Link.Read] for commands that must not run twice; they leave no state
// on their connection. A lost reply gives [providers.CodeOutcomeUnknown]. Even then
// there is a reply for each command, which is [Unanswered] if none came.
func (l *Link) Write(ctx context.Context, db int, commands ...Command) ([]Reply, error) {
	replies, err := l.route(ctx, db, commands)
	return replies, WriteError(err)
}

// Unanswered is the word, for [Reply.Is], of the reply that stands in for a missing one.
const Unanswered = "UNANSWERED"

// Each runs work for 0 to n-1 at once, waits for all, and returns the first error,
// preferring one after which commands may have run.
func Each(n int, work func(i int) error) error {
	if n == 1 {
		return work(0)
	}
	errs := make([]error, n)
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { errs[i] = work(i) })
	}
	group.Wait()
	if i := slices.IndexFunc(errs, Sent); i >= 0 {
		return errs[i]
	}
	return cmp.Or(errs...)
}

func retryOnce(read func() ([]Reply, error)) ([]Reply, error) {
	replies, err := read()
	if Dropped(err) {
		return read()
	}
	return replies, err
}

func (l *Link) doOn(ctx context.Context, node string, db int, commands []Command) (replies []Reply, err error) {
	c, err := l.Take(ctx, node, db)
	if err == nil {
		replies, err = c.Do(ctx, commands...)
		c.Release()
	}
	for len(replies) < len(commands) {
		replies = append(replies, Reply{Kind: Error, Text: Unanswered})
	}
	return replies, err
}

// nodeBatch is the commands for one node.
type nodeBatch struct {
	node     string
	commands []Command
	// positions say where each reply belongs, and are -1 for an ASKING.
	positions []int
}

type nodeBatches []*nodeBatch

func (ps *nodeBatches) add(node string, command Command, position int) {
	i := slices.IndexFunc(*ps, func(p *nodeBatch) bool { return p.node == node })
	if i < 0 {
		i, *ps = len(*ps), append(*ps, &nodeBatch{node: node})
	}
	p := (*ps)[i]
	p.commands, p.positions = append(p.commands, command), append(p.positions, position)
}

func (l *Link) route(ctx context.Context, db int, commands []Command) ([]Reply, error) {
	if len(commands) == 0 {
		return nil, nil
	}
	if !l.Cluster() {
		return l.doOn(ctx, l.address, db, commands)
	}
	var pending nodeBatches
	for i, command := range commands {
		node := l.Masters()[0]
		if command.KeyAt > 0 {
			node = l.NodeFor(command.Args[command.KeyAt])
		}
		pending.add(node, command, i)
	}
	replies := make([]Reply, len(commands))
	for range MaxRedirects {
		err := Each(len(pending), func(i int) error {
			p := pending[i]
			got, err := l.doOn(ctx, p.node, db, p.commands)
			for at, position := range p.positions {
				if position >= 0 {
					replies[position] = got[at]
				}
			}
			return err
		})
		if err != nil {
			return replies, err
		}
		pending = l.redirected(ctx, pending, replies)
		if len(pending) == 0 {
			return replies, nil
		}
	}
	return replies, errRedirected
}

// redirected returns the commands that were sent elsewhere, and so did not run.
func (l *Link) redirected(ctx context.Context, sent nodeBatches, replies []Reply) (next nodeBatches) {
	moved := false
	for _, p := range sent {
		for at, position := range p.positions {
			if position < 0 {
				continue
			}
			if node, ask, ok := replies[position].Redirect(p.node); ok {
				moved = moved || !ask
				if ask {
					next.add(node, Cmd("ASKING"), -1)
				}
				next.add(node, p.commands[at], position)
			}
		}
	}
	if moved {
		// The redirection is followed whether or not the layout can be read.
		_ = l.Refresh(ctx)
	}
	return next
}
