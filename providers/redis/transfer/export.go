package transfer

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

// exportBatches is how many batches are on their way, which keeps both the server and this side busy.
const exportBatches = 2

// Export implements [providers.Bulk]. Each key is as it was at one instant, or the export names it and fails.
func (t *Transfer) Export(ctx context.Context, selection providers.Selection, emit emitter) error {
	shared := new(isolation)
	shared.keysPerTransaction.Store(transactionKeys)
	if t.link.Cluster() {
		shared.keysPerTransaction.Store(1)
	}
	var failure error
	emitUntilFailure := func(record *providers.Record) error {
		if failure == nil {
			failure = emit(record)
		}
		return failure
	}
	batches, ctx := errgroup.WithContext(ctx)
	batches.SetLimit(exportBatches)
	err := t.walk(ctx, selection, func(names []string) error {
		byNode := map[string][]string{}
		for _, name := range names {
			node := t.link.NodeFor(name)
			byNode[node] = append(byNode[node], name)
		}
		for node, names := range byNode {
			batches.Go(func() error {
				return t.exportFrom(ctx, node, t.db(selection.Database), names, shared, emitUntilFailure)
			})
		}
		return nil
	})
	return cmp.Or(batches.Wait(), err)
}

func (t *Transfer) exportFrom(
	ctx context.Context, node string, db int, names []string, shared *isolation, emit emitter,
) error {
	conn, err := t.link.Take(ctx, node, db)
	if err != nil {
		return err
	}
	reader := &Reader{link: t.link, conn: conn, isolation: shared, isolates: true}
	if err := reader.Read(ctx, names, emit); err != nil {
		conn.Close() // It may still watch a key.
		return err
	}
	conn.Release()
	return nil
}

func (t *Transfer) walk(ctx context.Context, selection providers.Selection, visit func(names []string) error) error {
	db := t.db(selection.Database)
	if selection.Keys == nil {
		return browse.Walk(ctx, t.link, db, selection.Glob(), visit)
	}
	if err := t.link.Refresh(ctx); err != nil {
		return err
	}
	var seen browse.NameSet
	distinct := slices.DeleteFunc(slices.Clone(selection.Keys), func(name string) bool { return !seen.Add(name) })
	for names := range slices.Chunk(distinct, browse.BatchKeys) {
		names, err := existing(ctx, t.link, db, names)
		if err == nil {
			err = visit(names)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Names implements [providers.Bulk].
func (t *Transfer) Names(ctx context.Context, selection providers.Selection, emit func(name string) error) error {
	return t.walk(ctx, selection, func(names []string) (err error) {
		for i := 0; i < len(names) && err == nil; i++ {
			err = emit(names[i])
		}
		return err
	})
}

// existing returns those of the names that exist, in one command where all or none do.
func existing(ctx context.Context, l *link.Link, db int, names []string) ([]string, error) {
	if len(names) > 1 && !l.Cluster() {
		replies, err := l.Read(ctx, db, link.Keyed(append([]string{"EXISTS"}, names...)...))
		switch {
		case err != nil || replies[0].Text == "0":
			return nil, err
		case replies[0].Int() == int64(len(names)):
			return names, nil
		}
	}
	commands := make([]link.Command, len(names))
	for i, name := range names {
		commands[i] = link.Keyed("EXISTS", name)
	}
	replies, err := l.Read(ctx, db, commands...)
	var found []string
	for i := 0; i < len(names) && err == nil; i++ {
		if refused := replies[i].Err(); refused != nil {
			err = keyError(names[i], "read", refused)
		} else if replies[i].Int() > 0 {
			found = append(found, names[i])
		}
	}
	return found, err
}

// Measure implements [providers.Bulk].
func (t *Transfer) Measure(ctx context.Context, selection providers.Selection) (int64, []inventory.KeyInfo, error) {
	db, names := t.db(selection.Database), selection.Keys
	infos, err := t.link.Describe(ctx, db, names[:min(len(names), providers.MaxChanges)], link.WithSizes)
	infos = slices.DeleteFunc(infos, func(info inventory.KeyInfo) bool { return !info.Exists })
	if err != nil {
		return 0, nil, err
	}
	bytes, err := Weigh(ctx, t.link, db, names)
	return bytes, infos, err
}

// Weigh estimates how many bytes some keys hold.
func Weigh(ctx context.Context, l *link.Link, db int, names []string) (bytes int64, err error) {
	keys, err := measure(names, func(commands ...link.Command) ([]link.Reply, error) {
		return l.Read(ctx, db, commands...)
	})
	for _, key := range keys {
		bytes += key.bytes
	}
	return bytes, err
}
