package transfer

import (
	"context"
	"fmt"
	"slices"

	"keyplan/providers"
	"keyplan/providers/redis/exec"
	"keyplan/providers/redis/link"
)

// maxUndoKeys is the most keys of a bulk write that can be taken back.
const maxUndoKeys = 1000

const noImage = "This cannot be undone: the keys hold more than 64 MiB, or this user may not read and restore them."

// tally counts the keys that a bulk write would change, and keeps the first few.
type tally struct {
	count int64
	first []string
}

func (c *tally) add(name string) {
	c.count++
	if len(c.first) <= maxUndoKeys {
		c.first = append(c.first, name)
	}
}

// noUndo adds advice to the reason why a write cannot be undone, if it loses any key.
func (c *tally) noUndo(reason string) string {
	if c.count == 0 {
		return reason
	}
	return reason + " Export the keys first to keep a copy."
}

// impact describes a bulk write of so many keys that loses the tallied ones.
func (t *Transfer) impact(ctx context.Context, lost tally, written int64) (impact *providers.Impact, err error) {
	impact = &providers.Impact{Loses: lost.count > 0, Affected: lost.count}
	shown := slices.Sorted(slices.Values(lost.first))
	infos, err := t.link.Describe(ctx, t.link.DB(), shown[:min(len(shown), providers.MaxChanges)], link.WithSizes)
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
		trial := t.snapshot(ctx, lost.first, providers.MaxUndoBytes)
		trial.Deleted(lost.first)
		if trial.Undo() == nil {
			impact.NoUndo = lost.noUndo(noImage)
		}
	}
	return impact, nil
}

// snapshot reads keys before a bulk write. With too many of them it does nothing.
func (t *Transfer) snapshot(ctx context.Context, names []string, budget int64) *exec.Snapshot {
	if len(names) > maxUndoKeys {
		budget = 0
	}
	snapshot := t.shared.Snapshot(budget)
	snapshot.Before(ctx, names)
	return snapshot
}
