package transfer

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"keyplan/providers"
	"keyplan/providers/redis/browse"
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
			batches.Go(func() error { return t.exportFrom(ctx, node, names, shared, emitUntilFailure) })
		}
		return nil
	})
	return cmp.Or(batches.Wait(), err)
}

func (t *Transfer) exportFrom(ctx context.Context, node string, names []string, shared *isolation, emit emitter) error {
	conn, err := t.link.Take(ctx, node, t.link.DB())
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
	if len(selection.Keys) == 0 {
		return browse.Walk(ctx, t.link, selection.Prefix, visit)
	}
	if err := t.link.Refresh(ctx); err != nil {
		return err
	}
	var seen browse.NameSet
	distinct := slices.DeleteFunc(slices.Clone(selection.Keys), func(name string) bool { return !seen.Add(name) })
	for names := range slices.Chunk(distinct, browse.BatchKeys) {
		if err := visit(names); err != nil {
			return err
		}
	}
	return nil
}
