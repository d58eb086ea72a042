package workbench

import (
	"context"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// SearchIsLocal reports whether a search looks only at the last whole scan. That spares a large or
// production server. Any other is asked, as other programs may have added keys since.
func (c *Connection) SearchIsLocal(filter providers.KeyFilter) bool {
	if !c.Scanned() || filter.Type != "" {
		return false
	}
	return c.Engine.Capabilities.ScanIsLocal || !c.ScansUnasked(max(1, c.Inventory().KeysSeen))
}

// Search finds keys, going on until it has a page or reaches the end.
func (c *Connection) Search(ctx context.Context, filter providers.KeyFilter) (*providers.Result, error) {
	switch {
	case !c.Can.Keys:
		return nil, c.Lacks("Searching keys")
	case c.SearchIsLocal(filter):
		return providers.SearchKeys(ctx, c.Inventory().Keys, filter)
	}
	return c.able.keys.Search(ctx, filter)
}

// Describe tells existence, type and expiry of each name, in order.
func (c *Connection) Describe(ctx context.Context, names []string) ([]inventory.KeyInfo, error) {
	if !c.Can.Keys {
		return nil, c.Lacks("Looking up keys")
	}
	return c.able.keys.Describe(ctx, names)
}

// ReadValue reads the first page of a key.
func (c *Connection) ReadValue(ctx context.Context, name string) (*providers.Value, error) {
	if !c.Can.Keys {
		return nil, c.Lacks("Opening a key")
	}
	return c.able.keys.ReadValue(ctx, name)
}
