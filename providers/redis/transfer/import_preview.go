package transfer

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

// importPreview is what an import takes over from its preview.
type importPreview struct {
	// mayEvict is true if the gate was told that the data may not fit.
	mayEvict bool
	dumps    map[dumpKind]providers.Record
}

// PreviewImport implements [providers.Bulk]. It only reads.
func (t *Transfer) PreviewImport(
	ctx context.Context, records providers.Records, replace bool,
) (*providers.Impact, error) {
	check := checker{link: t.link, dumps: map[dumpKind]providers.Record{}}
	check.seen.Remember = 750_000 // A name that comes twice further apart than this may pass.
	var replaced tally
	var names, losses []string
	var keys, bytes int64
	for record, err := range records {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if err := check.check(record); err != nil {
			return nil, err
		}
		if record.Stream != nil {
			losses = slices.Compact(slices.Sorted(slices.Values(append(losses, Losses(t.link, record.Stream)...))))
		}
		if !hasPassed(record.ExpiresAt) {
			bytes += storedBytes(record)
		}
		if record.Continues {
			continue
		}
		keys++
		if replace {
			// The name may be part of a long line, which must not be kept with it.
			names = append(names, strings.Clone(record.Name))
		}
		if len(names) == browse.BatchKeys {
			if err := t.addExisting(ctx, names, &replaced); err != nil {
				return nil, err
			}
			names = names[:0]
		}
	}
	if err := t.addExisting(ctx, names, &replaced); err != nil {
		return nil, err
	}
	impact, err := t.impact(ctx, replaced, keys)
	if err != nil {
		return nil, err
	}
	if bytes > providers.MaxUndoBytes {
		impact.NoUndo = cmp.Or(impact.NoUndo, replaced.noUndo(noImage))
	}
	masters, err := t.link.Memory(ctx)
	warning := link.EvictionWarning(bytes, masters...)
	impact.Warnings = slices.DeleteFunc(append(losses, warning), func(sentence string) bool { return sentence == "" })
	t.previewed.Store(&importPreview{mayEvict: warning != "", dumps: check.dumps})
	return impact, err
}

// addExisting tallies those of the names that an import would replace.
func (t *Transfer) addExisting(ctx context.Context, names []string, found *tally) error {
	if len(names) > 0 && !t.link.Cluster() {
		replies, err := t.link.Read(ctx, t.link.DB(), link.Keyed(append([]string{"EXISTS"}, names...)...))
		if err != nil {
			return err
		}
		if count := replies[0].Int(); replies[0].Kind == link.Integer && (count == 0 || len(found.first) > maxUndoKeys) {
			found.count += count
			return nil
		}
	}
	commands := make([]link.Command, len(names))
	for i, name := range names {
		commands[i] = link.Keyed("EXISTS", name)
	}
	replies, err := t.link.Read(ctx, t.link.DB(), commands...)
	for i := 0; i < len(names) && err == nil; i++ {
		if err := replies[i].Err(); err != nil {
			return keyError(names[i], "imported", err)
		}
		if replies[i].Int() > 0 {
			found.add(names[i])
		}
	}
	return err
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
			return providers.Errorf(providers.CodeUnsupported, "The key %s cannot be imported. %w Its type, %s, needs a server with the same module, and no older than the one that it came from.",
				record.Label(), err, texts.Name(string(record.Type)))
		} else if err != nil {
			return keyError(record.Name, "imported", err)
		}
	}
	return nil
}
