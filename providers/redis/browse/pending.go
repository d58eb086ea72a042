package browse

import (
	"context"

	"keyplan/providers"
	"keyplan/providers/redis/link"
)

// Bounds of a page of pending entries, each of which is read to show its fields.
const (
	pendingRows       = 200
	pendingFieldBytes = 16 << 10
)

// PendingEntries implements [providers.Streams].
func (b *Browser) PendingEntries(ctx context.Context, key, group string) (*providers.Result, error) {
	return b.pendingFrom(ctx, key, group, "-")
}

func (b *Browser) pendingFrom(ctx context.Context, key, group, from string) (*providers.Result, error) {
	pending, err := b.link.ReadOne(ctx, b.link.DB(), link.Keyed("XPENDING", key, group, from, "+", itoa(pendingRows)))
	if err != nil {
		return nil, err
	}
	result := &providers.Result{Columns: []string{"id", "consumer", "idle ms", "deliveries", "fields"}}
	if len(pending.Items) == 0 {
		return result, nil
	}
	reads := make([]link.Command, len(pending.Items))
	for i, entry := range pending.Items {
		reads[i] = link.Keyed("XRANGE", key, entry.At(0).Text, entry.At(0).Text)
		reads[i].MaxText = pendingFieldBytes
	}
	entries, err := b.read(ctx, reads...)
	if err == nil {
		err = link.FirstErr(entries)
	}
	if err != nil {
		return nil, err
	}
	for i, entry := range pending.Items {
		result.Rows = append(result.Rows, []providers.Cell{
			entry.At(0).Cell(), entry.At(1).Cell(), entry.At(2).Cell(), entry.At(3).Cell(), entryFields(entries[i].At(0).At(1)),
		})
	}
	if next := idAfter(pending.At(len(pending.Items) - 1).At(0).Text); len(pending.Items) == pendingRows && next != "" {
		result.Next = func(ctx context.Context) (*providers.Result, error) { return b.pendingFrom(ctx, key, group, next) }
	}
	return result, nil
}
