package redis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"keyplan/providers"
	"keyplan/providers/redis/exec"
	"keyplan/providers/redis/link"
)

// maxUndoKeys is the most keys of a bulk write that can be taken back.
const maxUndoKeys = 1000

const noImage = "This cannot be undone: the keys hold more than 64 MiB, or this user may not read and restore them."

var errEmptyPrefix = providers.Errorf(providers.CodeInvalid, "An empty prefix would delete every key. Give a prefix, or run FLUSHDB.")

// tally counts the keys that a bulk write would change, and keeps the first few.
type tally struct {
	count int64
	first []string
}

func (t *tally) add(name string) {
	if t.count++; len(t.first) <= maxUndoKeys {
		t.first = append(t.first, name)
	}
}

// noUndo adds advice to the reason why a write cannot be undone, if it loses any key.
func (t *tally) noUndo(reason string) string {
	if t.count == 0 {
		return reason
	}
	return reason + " Export the keys first to keep a copy."
}

// impact describes a bulk write of so many keys that loses the tallied ones.
func (p *provider) impact(ctx context.Context, lost tally, written int64) (impact *providers.Impact, err error) {
	impact = &providers.Impact{Loses: lost.count > 0, Affected: lost.count}
	shown := slices.Sorted(slices.Values(lost.first))
	infos, err := p.link.Describe(ctx, p.link.DB(), shown[:min(len(shown), providers.MaxChanges)], link.WithSizes)
	if err != nil {
		return nil, err
	}
	for _, info := range infos {
		if info.Exists {
			impact.Changes = append(impact.Changes, providers.Change{KeyInfo: info})
		}
	}
	if written > maxUndoKeys {
		impact.NoUndo = lost.noUndo(fmt.Sprintf("A write to more than %d keys cannot be undone.", maxUndoKeys))
	} else if len(impact.Changes) > 0 {
		trial := p.snapshot(ctx, lost.first, providers.MaxUndoBytes)
		if trial.Deleted(lost.first); trial.Undo() == nil {
			impact.NoUndo = lost.noUndo(noImage)
		}
	}
	return impact, nil
}

// snapshot reads keys before a bulk write. With too many of them it does nothing.
func (p *provider) snapshot(ctx context.Context, names []string, budget int64) *exec.Snapshot {
	if len(names) > maxUndoKeys {
		budget = 0
	}
	snapshot := p.Snapshot(budget)
	snapshot.Before(ctx, names)
	return snapshot
}

func (p *provider) PreviewDelete(ctx context.Context, prefix string, progress providers.Progress) (*providers.Impact, error) {
	if prefix == "" {
		return nil, errEmptyPrefix
	}
	var found tally
	var seen nameSet
	if err := p.walk(ctx, prefix, func(names []string) error {
		for _, name := range names {
			if seen.add(name) {
				found.add(name)
			}
		}
		progress.Report(found.count, providers.Unknown)
		return nil
	}); err != nil {
		return nil, err
	}
	return p.impact(ctx, found, found.count)
}

func (p *provider) Delete(ctx context.Context, prefix string, options providers.BulkOptions) (result providers.BulkResult, err error) {
	if prefix == "" {
		return result, errEmptyPrefix
	}
	writing, cancel := withGrace(ctx)
	defer cancel()
	err = p.walkDistinct(ctx, prefix, batchKeys, func(names []string) (err error) {
		if err := ctx.Err(); err != nil {
			return err
		}
		// Only the last batch is short, so a first one small enough to undo is the whole.
		snapshot := p.snapshot(ctx, names, options.UndoBytes)
		options.UndoBytes = 0
		err = p.unlink(writing, names, &result)
		if err == nil {
			snapshot.Deleted(names)
		} else {
			snapshot.Written(writing, names)
		}
		result.Undo = snapshot.Undo()
		options.Progress.Report(result.Done, providers.Unknown)
		return err
	})
	return result, err
}

// namesPerUnlink keeps one UNLINK well under a millisecond.
const namesPerUnlink = 250

// unlink removes many keys with each command where it can. An ACL refuses such a
// command whole for one of its keys, so those are then sent one by one.
func (p *provider) unlink(ctx context.Context, names []string, result *providers.BulkResult) error {
	if !p.link.Cluster() {
		var err error
		if names, _, err = p.unlinkBy(ctx, namesPerUnlink, names, result); err != nil {
			return err
		}
	}
	refused, reason, err := p.unlinkBy(ctx, 1, names, result)
	if err == nil && len(refused) > 0 {
		return keyError(refused[0], "deleted", reason)
	}
	return err
}

// unlinkBy returns the names of the commands that were refused, and the first reason.
func (p *provider) unlinkBy(ctx context.Context, size int, names []string, result *providers.BulkResult) (refused []string, reason, err error) {
	var commands []link.Command
	for chunk := range slices.Chunk(names, size) {
		commands = append(commands, link.Keyed(append([]string{"UNLINK"}, chunk...)...))
	}
	replies, err := p.link.Write(ctx, p.link.DB(), commands...)
	unknown := 0
	for i, reply := range replies {
		chunk := commands[i].Args[1:]
		if result.Done += reply.Int(); reply.Is(link.Unanswered) {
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

// withGrace returns a context that ends a little after ctx, so that Stop lets the
// batch on its way be answered and the counts stay exact.
func withGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	graced, cancel := context.WithCancel(context.WithoutCancel(ctx))
	disarm := context.AfterFunc(ctx, func() { time.AfterFunc(3*time.Second, cancel) })
	return graced, func() {
		disarm()
		cancel()
	}
}
