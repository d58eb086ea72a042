package browse

import "context"

// CountKeys implements [providers.KeyCounter].
func (b *Browser) CountKeys(ctx context.Context) int64 { return b.size(ctx) }
