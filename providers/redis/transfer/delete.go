package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"keyplan/providers"
	"keyplan/providers/redis/browse"
	"keyplan/providers/redis/link"
)

var errEmptyPrefix = providers.Errorf(providers.CodeInvalid, "An empty prefix would delete every key. Give a prefix, or run FLUSHDB.")

// PreviewDelete implements [providers.Bulk].
func (t *Transfer) PreviewDelete(
	ctx context.Context, prefix string, progress providers.Progress,
) (*providers.Impact, error) {
	if prefix == "" {
		return nil, errEmptyPrefix
	}
	var found tally
	if err := browse.Walk(ctx, t.link, prefix, func(names []string) error {
		for _, name := range names {
			found.add(name)
		}
		progress.Report(found.count, providers.Unknown)
		return nil
	}); err != nil {
		return nil, err
	}
	return t.impact(ctx, found, found.count)
}

// Delete implements [providers.Bulk].
func (t *Transfer) Delete(
	ctx context.Context, prefix string, options providers.BulkOptions,
) (result providers.BulkResult, err error) {
	if prefix == "" {
		return result, errEmptyPrefix
	}
	evicted, err := watchEvictions(ctx, t.link)
	if err != nil {
		return result, err
	}
	writing, cancel := withGrace(ctx)
	defer cancel()
	err = browse.Walk(ctx, t.link, prefix, func(names []string) (err error) {
		if err := ctx.Err(); err != nil {
			return err
		}
		// Only the last batch is short, so a first one small enough to undo is the whole.
		snapshot := t.snapshot(ctx, names, options.UndoBytes)
		options.UndoBytes = 0
		err = t.unlink(writing, names, &result)
		if err == nil {
			snapshot.Deleted(names)
		} else {
			snapshot.Written(writing, names)
		}
		result.Undo = snapshot.Undo()
		options.Progress.Report(result.Done, providers.Unknown)
		return err
	})
	evicted.report(writing, &result)
	return result, err
}

// namesPerUnlink keeps one UNLINK well under a millisecond.
const namesPerUnlink = 250

// unlink removes many keys with each command where it can. An ACL refuses such a
// command whole for one of its keys, so those are then sent one by one.
func (t *Transfer) unlink(ctx context.Context, names []string, result *providers.BulkResult) error {
	if !t.link.Cluster() {
		var err error
		if names, _, err = t.unlinkBy(ctx, namesPerUnlink, names, result); err != nil {
			return err
		}
	}
	refused, reason, err := t.unlinkBy(ctx, 1, names, result)
	if err == nil && len(refused) > 0 {
		return keyError(refused[0], "deleted", reason)
	}
	return err
}

// unlinkBy returns the names of the commands that were refused, and the first reason.
func (t *Transfer) unlinkBy(
	ctx context.Context, size int, names []string, result *providers.BulkResult,
) (refused []string, reason, err error) {
	var commands []link.Command
	for chunk := range slices.Chunk(names, size) {
		commands = append(commands, link.Keyed(append([]string{"UNLINK"}, chunk...)...))
	}
	replies, err := t.link.Write(ctx, t.link.DB(), commands...)
	unknown := 0
	for i, reply := range replies {
		chunk := commands[i].Args[1:]
		result.Done += reply.Int()
		if reply.Is(link.Unanswered) {
			unknown += len(chunk)
		} else if reply.Kind == link.Error {
			refused, reason = append(refused, chunk...), cmp.Or(reason, reply.Err())
		}
	}
	if link.Sent(err) {
		result.Notes = append(result.Notes, fmt.Sprintf("Up to %d more keys may have been deleted.", unknown))
	}
	return refused, reason, err
}
