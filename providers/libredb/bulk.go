package libredb

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/libredb/store"
)

// stepCounter counts the steps of a long job, and now and then reports them and looks for a stop.
type stepCounter struct {
	progress    providers.Progress
	done, total int64
}

func (p *stepCounter) step(ctx context.Context) error {
	p.done++
	if p.done%1024 != 0 && p.done != p.total {
		return nil
	}
	p.progress.Report(p.done, p.total)
	return ctx.Err()
}

func (p *provider) Export(
	ctx context.Context, selection providers.Selection, emit func(*providers.Record) error,
) error {
	snapshot, err := p.file.Read(ctx)
	if err != nil {
		return err
	}
	var (
		record providers.Record
		steps  stepCounter
	)
	for entry, err := range snapshot.Entries(selected(snapshot, selection)) {
		if err := cmp.Or(err, steps.step(ctx)); err != nil {
			return err
		}
		record = providers.Record{Key: stringKey(entry.Key), Value: entry.Value}
		if err := emit(&record); err != nil {
			return err
		}
	}
	return nil
}

// selected yields the entries of a selection in key order. A prefix brings the
// catalog entries of the namespaces that it overlaps.
func selected(snapshot *store.Snapshot, selection providers.Selection) iter.Seq[store.Slot] {
	all, prefix := everything(snapshot), selection.Prefix
	return func(yield func(store.Slot) bool) {
		if len(selection.Keys) > 0 {
			for _, name := range slices.Compact(slices.Sorted(slices.Values(selection.Keys))) {
				if slot := snapshot.Get(name); slot.Exists && !yield(slot) {
					return
				}
			}
			return
		}
		for slot := range all.under(catalogPrefix) {
			namespace := strings.TrimPrefix(slot.Key, catalogPrefix) + ":"
			overlaps := strings.HasPrefix(namespace, prefix) || strings.HasPrefix(prefix, namespace)
			if overlaps && !strings.HasPrefix(slot.Key, prefix) && !yield(slot) {
				return
			}
		}
		all.under(prefix)(yield)
	}
}

// eachStorable calls visit with the entry of each record, and fails on the first
// that LibreDB cannot hold.
func eachStorable(
	ctx context.Context, records providers.Records, progress providers.Progress, visit func(store.Entry) error,
) error {
	steps := stepCounter{progress: progress, total: providers.Unknown}
	for record, err := range records {
		switch {
		case err != nil:
			return err
		case record.Type != inventory.TypeString:
			return providers.Errorf(providers.CodeUnsupported,
				"%s is of type %s, and LibreDB holds only strings, so nothing was imported. Leave that key out, or import into Redis.",
				record.Label(), texts.ShortName(string(record.Type)))
		case record.ExpiresAt != 0:
			return providers.Errorf(providers.CodeUnsupported,
				"%s has an expiry, which LibreDB cannot keep, so nothing was imported. Remove the expiry, or import into Redis.", record.Label())
		}
		if err := steps.step(ctx); err != nil {
			return err
		}
		if err := visit(store.Entry{Key: record.Name, Value: record.Value, Exists: true}); err != nil {
			return err
		}
	}
	progress.Report(steps.done, steps.done)
	return nil
}

func (p *provider) PreviewImport(
	ctx context.Context, records providers.Records, replace bool,
) (*providers.Impact, error) {
	snapshot, err := p.readSettled(ctx)
	if err != nil {
		return nil, err
	}
	t, get := newImpactBuilder(snapshot), snapshot.Getter()
	err = eachStorable(ctx, records, nil, func(entry store.Entry) error {
		if old := get(entry.Key); replace || !old.Exists {
			t.change(old, entry)
			t.checkSchema(entry)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return t.finish()
}

func (p *provider) Import(
	ctx context.Context, records providers.Records, options providers.BulkOptions,
) (providers.BulkResult, error) {
	return p.writeBulk(ctx, options, func(tx *store.Tx, result *providers.BulkResult) error {
		get := tx.Getter()
		return eachStorable(ctx, records, options.Progress, func(entry store.Entry) error {
			old := get(entry.Key)
			if old.Exists && !options.Replace {
				result.Skipped++
				return nil
			}
			result.Done++
			return tx.Put(old, entry.Value)
		})
	})
}

// writeBulk runs one transaction. If that fails, nothing was done.
func (p *provider) writeBulk(
	ctx context.Context, options providers.BulkOptions, change func(*store.Tx, *providers.BulkResult) error,
) (providers.BulkResult, error) {
	var result providers.BulkResult
	commit, err := p.write(ctx, options.UndoBytes, func(tx *store.Tx) error { return change(tx, &result) })
	if err != nil {
		return providers.BulkResult{}, err
	}
	result.Notes, result.Undo = commitNotes(commit), commit.Undo
	return result, nil
}

// eachDeletable calls visit with each slot that deleting a prefix removes.
func eachDeletable(
	ctx context.Context, snapshot *store.Snapshot, prefix string, progress providers.Progress,
	visit func(store.Slot) error,
) error {
	switch {
	case prefix == "":
		return providers.Errorf(providers.CodeInvalid, "An empty prefix would delete every key. Give a prefix.")
	case store.Reserved(prefix):
		return providers.Errorf(providers.CodeInvalid, reservedMessage)
	}
	all := visible(snapshot)
	from, to := inventory.Span(all, prefix)
	steps := stepCounter{progress: progress, total: int64(to - from)}
	for slot := range all.between(from, to) {
		if err := steps.step(ctx); err != nil {
			return err
		}
		if err := visit(slot); err != nil {
			return err
		}
	}
	return nil
}

func (p *provider) PreviewDelete(
	ctx context.Context, prefix string, progress providers.Progress,
) (*providers.Impact, error) {
	snapshot, err := p.readSettled(ctx)
	if err != nil {
		return nil, err
	}
	t := newImpactBuilder(snapshot)
	err = eachDeletable(ctx, snapshot, prefix, progress, func(slot store.Slot) error {
		t.change(slot, store.Entry{Key: slot.Key})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return t.finish()
}

// Delete leaves a namespace's catalog entry, as LibreDB does when its last row goes.
func (p *provider) Delete(
	ctx context.Context, prefix string, options providers.BulkOptions,
) (providers.BulkResult, error) {
	return p.writeBulk(ctx, options, func(tx *store.Tx, result *providers.BulkResult) error {
		return eachDeletable(ctx, tx.Snapshot, prefix, options.Progress, func(slot store.Slot) error {
			result.Done++
			return tx.Delete(slot)
		})
	})
}
