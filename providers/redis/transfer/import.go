package transfer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

// stringsPerCommand is how many plain strings share one MSET.
const stringsPerCommand = 500

// importer writes records in batches, and fills the next while one is on its way.
//
// A collection is built in a [Staging] key, so that RENAMENX decides, at that instant, whether it exists.
type importer struct {
	link    *link.Link
	records providers.Records
	options providers.BulkOptions
	result  providers.BulkResult
	// written are the keys that were, or may have been, stored. Undo touches no other.
	written tally
	// evictions stop the import, unless the preview warned of them.
	evictions *evictions
	mayEvict  bool

	// filling is the next batch, and sent the latest that was sent.
	filling, sent *batch
	// strings are names and values that wait for their MSET.
	strings []string
	// open is the collection that the next record may continue, or nil, and parts counts its records.
	open  *Staging
	parts int
	// states are those of the streams that come in several parts, read on first need.
	states map[string]*providers.StreamState
}

// Import implements [providers.Bulk].
func (t *Transfer) Import(
	ctx context.Context, records providers.Records, options providers.BulkOptions,
) (providers.BulkResult, error) {
	preview := cmp.Or(t.previewed.Swap(nil), new(importPreview))
	if err := t.tryDumps(ctx, preview.dumps); err != nil {
		return providers.BulkResult{}, err
	}
	evicted, err := watchEvictions(ctx, t.link)
	if err != nil {
		return providers.BulkResult{}, err
	}
	in := &importer{
		link: t.link, records: records, options: options, evictions: evicted, mayEvict: preview.mayEvict,
		filling: new(batch), sent: new(batch),
	}
	var names []string
	if options.UndoBytes > 0 {
		names = firstNames(records, maxUndoKeys+1)
	}
	snapshot := t.snapshot(ctx, names, options.UndoBytes)
	writing, cancel := withGrace(ctx)
	defer cancel()
	err = in.writeAll(ctx, writing)
	err = cmp.Or(err, in.receive())
	if err != nil {
		in.discardStaged(writing)
	}
	if in.result.Done > 0 {
		snapshot.Written(writing, in.written.first)
		in.result.Undo = snapshot.Undo()
	}
	evicted.report(writing, &in.result)
	return in.result, err
}

func firstNames(records providers.Records, limit int) (names []string) {
	for record, err := range records {
		if err != nil || len(names) == limit {
			break
		}
		if !record.Continues {
			names = append(names, strings.Clone(record.Name))
		}
	}
	return names
}

// writeAll stops between batches when ctx ends. writing bounds the batches themselves.
func (in *importer) writeAll(ctx, writing context.Context) error {
	for record, err := range in.records {
		if err == nil {
			err = in.endPart(ctx, record.Continues)
		}
		if err == nil && (in.filling.records >= browse.BatchKeys || in.filling.bytes >= batchBytes) {
			err = in.send(ctx, writing)
		}
		if err == nil {
			err = in.take(record)
		}
		if err != nil {
			return err
		}
	}
	in.closeKey()
	for in.sent.answered != nil || len(in.filling.commands)+len(in.strings) > 0 {
		if err := in.send(ctx, writing); err != nil {
			return err
		}
	}
	return nil
}

func (in *importer) take(record *providers.Record) error {
	in.filling.records++
	in.filling.bytes += storedBytes(record)
	switch {
	case record.Continues && in.open != nil:
		in.parts++
		in.filling.add(building, in.open.key, in.open, in.open.Add(record)...)
	case record.Continues: // The key was skipped.
	case hasPassed(record.ExpiresAt):
		in.result.Expired++
	case isBuilt(record.Type):
		state, err := in.stateOf(record)
		if err != nil {
			return err
		}
		in.open, in.parts = NewStaging(in.link, record, state), 1
		in.filling.add(building, record.Name, in.open, in.open.add(record)...)
	case record.Type == inventory.TypeString && record.ExpiresAt == 0 && !in.link.Cluster():
		in.strings = append(in.strings, record.Name, record.Value)
		if len(in.strings) == 2*stringsPerCommand {
			in.addStrings()
		}
	default:
		in.filling.add(storing, record.Name, nil, storeAtOnce(in.link, record, in.options.Replace))
	}
	return nil
}

func (in *importer) addStrings() {
	verb := "MSETNX"
	if in.options.Replace {
		verb = "MSET"
	}
	if len(in.strings) > 0 {
		in.filling.add(storingMany, "", nil, link.Keyed(slices.Concat([]string{verb}, in.strings)...))
	}
	in.strings = in.strings[:0]
}

// stateOf makes a pass of its own over the records if a stream has several parts, since its state
// comes with the last and is needed before the first.
func (in *importer) stateOf(first *providers.Record) (*providers.StreamState, error) {
	if first.Type != inventory.TypeStream || first.Stream != nil {
		return first.Stream, nil
	}
	if in.states == nil {
		in.states = map[string]*providers.StreamState{}
		for record, err := range in.records {
			if err != nil {
				return nil, err
			}
			if record.Continues && record.Stream != nil {
				in.states[record.Name] = new(*record.Stream)
			}
		}
	}
	return in.states[first.Name], nil
}

// endPart follows the record before, now that it is known whether its key goes on.
func (in *importer) endPart(ctx context.Context, continues bool) error {
	if !continues {
		in.closeKey()
	}
	if in.open == nil || in.parts > 1 {
		return nil
	}
	staging := in.open
	in.filling.add(building, staging.key, staging, staging.keepAlive()...)
	if in.options.Replace {
		return nil
	}
	// A large key that will be skipped is not worth the server's memory.
	exists, err := in.link.ReadOne(ctx, in.link.DB(), link.Keyed("EXISTS", staging.key))
	if exists.Int() > 0 {
		in.filling.add(building, staging.key, staging, staging.Discard())
		in.open = nil
		in.result.Skipped++
	}
	return err
}

// closeKey ends the open collection. One that a single command built is renamed in the same round
// trip, as a failure leaves nothing to rename. Any other waits until its commands have succeeded.
func (in *importer) closeKey() {
	staging := in.open
	in.open = nil
	switch {
	case staging == nil:
	case staging.Empty():
		in.result.Expired++
	case staging.commands == 1 && in.parts == 1:
		in.commit(staging)
	default:
		in.filling.add(building, staging.key, staging, staging.Finish()...)
		in.filling.finished = append(in.filling.finished, staging)
	}
}

func (in *importer) commit(staging *Staging) {
	commands := staging.Commit(in.options.Replace)
	last := len(commands) - 1
	in.filling.add(building, staging.key, staging, commands[:last]...)
	in.filling.add(storing, staging.key, staging, commands[last])
	if !in.options.Replace {
		in.filling.add(building, staging.key, staging, staging.Discard())
	}
}
