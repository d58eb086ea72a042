package providers

import (
	"context"
	"strings"

	"keyplan/providers/inventory"
)

// KeyFilter selects keys by name and type.
type KeyFilter struct {
	// Text must occur in the name, exactly. With Pattern it is a Redis glob that
	// the whole name must match.
	Text    string
	Pattern bool
	// Type is "" for any.
	Type inventory.ValueType
}

// Matches reports whether a name passes the filter's text. The type is the caller's to check.
func (f KeyFilter) Matches(name string) bool {
	if f.Pattern {
		return inventory.MatchGlob(f.Text, name)
	}
	return strings.Contains(name, f.Text)
}

// SearchKeys returns the first page of the names that pass the filter's text, as
// [KeyStore.Search] does.
func SearchKeys(ctx context.Context, keys inventory.KeySet, filter KeyFilter) (*Result, error) {
	var start string
	if filter.Pattern {
		start = filter.Text[:strings.IndexAny(filter.Text+"*", `*?[\`)]
	}
	from, to := inventory.Span(keys, start)
	return searchPage(ctx, keys, filter, from, to)
}

func searchPage(ctx context.Context, keys inventory.KeySet, filter KeyFilter, from, to int) (*Result, error) {
	page := &Result{Columns: []string{"key"}, Keyed: true}
	for at := from; at < to; at++ {
		if (at-from)%PageRows == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		name := keys.At(at).Name
		if !filter.Matches(name) {
			continue
		}
		if len(page.Rows) == PageRows {
			page.Next = func(ctx context.Context) (*Result, error) { return searchPage(ctx, keys, filter, at, to) }
			break
		}
		page.Rows = append(page.Rows, []Cell{Text(name)})
	}
	return page, nil
}
