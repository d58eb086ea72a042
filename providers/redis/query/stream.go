// Package query streams the keys of a Redis database to key queries. It sends only plain
// reads, pipelined, and only for what a request asks for.
package query

import (
	"context"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

const (
	// batchesAtOnce keeps the server busy while replies travel and are decoded.
	batchesAtOnce = 4
	firstBatch    = 250
	// tripBytes is about how much one round trip brings.
	tripBytes = 4 << 20
)

// Streamer implements [providers.KeyStreamer]. It is safe for concurrent use.
type Streamer struct {
	link *link.Link
	// touches is set once the server has refused CLIENT NO-TOUCH.
	touches atomic.Bool
}

// New does no I/O. The link stays the caller's to close.
func New(l *link.Link) *Streamer { return &Streamer{link: l} }

// KeyParts implements [providers.KeyStreamer].
func (*Streamer) KeyParts() providers.KeyParts {
	return providers.PartType | providers.PartTTL | providers.PartLength | providers.PartMemory | providers.PartIdle |
		providers.PartText | providers.PartItems
}

// stream is one request being answered.
type stream struct {
	*Streamer
	providers.KeyRequest
	db   int
	emit func([]providers.KeyRow) error

	// What the latest batch had: its commonest type, and the bytes of a key and of an element.
	usual                  atomic.Pointer[inventory.ValueType]
	keyBytes, elementBytes atomic.Int64
}

// StreamKeys implements [providers.KeyStreamer].
func (s *Streamer) StreamKeys(
	ctx context.Context, request providers.KeyRequest, emit func([]providers.KeyRow) error,
) (err error) {
	r := &stream{Streamer: s, KeyRequest: request, db: s.link.DB(), emit: emit}
	if request.Database != "" {
		if r.db, err = strconv.Atoi(request.Database); err != nil {
			return err
		}
	}
	r.usual.Store(new(inventory.ValueType))
	r.keyBytes.Store(tripBytes / firstBatch)
	r.elementBytes.Store(blindElementBytes)

	batches, ctx := errgroup.WithContext(ctx)
	batches.SetLimit(1 + batchesAtOnce)
	batches.Go(func() error {
		start := r.starter(ctx, batches)
		if request.Names != nil {
			return start(request.Names)
		}
		return browse.ScanPages(ctx, s.link, r.db, request.Pattern, func(names []string, work time.Duration) error {
			if err := r.rest(ctx, work); err != nil {
				return err
			}
			return start(names)
		})
	})
	return batches.Wait()
}

// starter returns the function that reads some names. Batches are fetched side by side, and
// take turns to emit in their order. A gentle stream has one at a time.
func (r *stream) starter(ctx context.Context, batches *errgroup.Group) func(names []string) error {
	turn := make(chan struct{})
	close(turn)
	return func(names []string) error {
		for len(names) > 0 && ctx.Err() == nil {
			size := min(len(names), browse.BatchKeys, max(16, tripBytes/int(r.keyBytes.Load()+1)))
			batch, mine, next := names[:size], turn, make(chan struct{})
			names, turn = names[size:], next
			batches.Go(func() error { return r.readBatch(ctx, batch, mine, next) })
			if r.Gentle {
				_ = await(ctx, next) // the loop looks at ctx
			}
		}
		return ctx.Err()
	}
}

func (r *stream) readBatch(ctx context.Context, names []string, turn <-chan struct{}, next chan<- struct{}) error {
	rows, pending, err := r.fetch(ctx, names)
	if err == nil {
		err = await(ctx, turn)
	}
	if err == nil && len(rows) > 0 {
		err = r.emit(rows)
	}
	if err == nil {
		err = r.readValues(ctx, pending)
	}
	if err == nil {
		close(next)
	}
	return err
}

func await[T any](ctx context.Context, event <-chan T) error {
	select {
	case <-event:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// rest leaves the server to others for longer than it has just worked, if the stream is gentle.
func (r *stream) rest(ctx context.Context, work time.Duration) error {
	if !r.Gentle {
		return nil
	}
	return await(ctx, time.After(work+work/10))
}

// read sends commands in one round trip, and returns their replies in order.
func (r *stream) read(ctx context.Context, commands []link.Command) ([]link.Reply, error) {
	if len(commands) == 0 {
		return nil, nil
	}
	started := time.Now()
	replies, err := r.readUntouched(ctx, commands)
	if err != nil {
		return nil, err
	}
	return replies, r.rest(ctx, time.Since(started))
}

var noTouchOn, noTouchOff = link.Cmd("CLIENT", "NO-TOUCH", "ON"), link.Cmd("CLIENT", "NO-TOUCH", "OFF")

// readUntouched reads so that no key counts as used for eviction, where the server allows that.
func (r *stream) readUntouched(ctx context.Context, commands []link.Command) ([]link.Reply, error) {
	if r.touches.Load() {
		return r.link.Read(ctx, r.db, commands...)
	}
	if !r.link.Cluster() {
		return r.readOn(ctx, r.link.Masters()[0], commands)
	}
	var nodes []string
	shares := map[string][]int{}
	for i, command := range commands {
		node := r.link.NodeFor(command.Args[command.KeyAt])
		if shares[node] == nil {
			nodes = append(nodes, node)
		}
		shares[node] = append(shares[node], i)
	}
	replies := make([]link.Reply, len(commands))
	return replies, link.Each(len(nodes), func(n int) error {
		share := make([]link.Command, len(shares[nodes[n]]))
		for i, at := range shares[nodes[n]] {
			share[i] = commands[at]
		}
		got, err := r.readOn(ctx, nodes[n], share)
		if slices.ContainsFunc(got, func(reply link.Reply) bool { return reply.Is("MOVED") || reply.Is("ASK") }) {
			got, err = r.link.Read(ctx, r.db, share...)
		}
		for i := range got {
			replies[shares[nodes[n]][i]] = got[i]
		}
		return err
	})
}

func (r *stream) readOn(ctx context.Context, node string, commands []link.Command) ([]link.Reply, error) {
	bracketed := slices.Concat([]link.Command{noTouchOn}, commands, []link.Command{noTouchOff})
	bracketed[0].Wide = true
	replies, err := r.link.ReadOn(ctx, node, r.db, bracketed...)
	if err != nil {
		return nil, err
	}
	if replies[0].Is("ERR") || replies[0].Is("NOPERM") {
		r.touches.Store(true)
	}
	return replies[1 : len(replies)-1], nil
}
