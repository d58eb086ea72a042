package libredb

import (
	"context"
	"io"
	"strings"

	"keyplan/providers"
	"keyplan/providers/libredb/store"
)

func (p *provider) Describe(ctx context.Context, names []string) ([]providers.KeyInfo, error) {
	snapshot, err := p.file.Read(ctx)
	if err != nil {
		return nil, err
	}
	infos := make([]providers.KeyInfo, len(names))
	for i, name := range names {
		infos[i] = describe(lookUp(snapshot, name))
	}
	return infos, nil
}

func (p *provider) Search(ctx context.Context, filter providers.KeyFilter) (*providers.Result, error) {
	snapshot, err := p.file.Read(ctx)
	if err != nil {
		return nil, err
	}
	all := visible(snapshot)
	from, to := 0, all.Len()
	if filter.Type != "" && filter.Type != providers.TypeString {
		to = 0
	} else if filter.Pattern {
		from, to = providers.Span(all, filter.Text[:strings.IndexAny(filter.Text+"*", `*?[\`)])
	}
	return searchPage(ctx, all, filter, from, to)
}

// searchPage returns the first page of the names at the half-open positions that pass.
func searchPage(ctx context.Context, set keys, filter providers.KeyFilter, from, to int) (*providers.Result, error) {
	page := &providers.Result{Columns: []string{"key"}, Keyed: true}
	at := from
	for entry := range set.between(from, to) {
		if (at-from)%providers.PageRows == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if filter.Matches(entry.Key) {
			if len(page.Rows) == providers.PageRows {
				page.Next = func(ctx context.Context) (*providers.Result, error) { return searchPage(ctx, set, filter, at, to) }
				break
			}
			page.Rows = append(page.Rows, []providers.Cell{providers.Text(entry.Key)})
		}
		at++
	}
	return page, nil
}

func (p *provider) get(ctx context.Context, name string) (store.Entry, error) {
	snapshot, err := p.file.Read(ctx)
	if err != nil {
		return store.Entry{}, err
	}
	return lookUp(snapshot, name), nil
}

func (p *provider) ReadValue(ctx context.Context, name string) (*providers.Value, error) {
	entry, err := p.get(ctx, name)
	if err != nil {
		return nil, err
	}
	value := &providers.Value{KeyInfo: describe(entry)}
	if entry.Exists {
		value.Page = valuePage(entry.Value)
	}
	return value, nil
}

func valuePage(rest string) *providers.Result {
	cell := providers.Text(rest).Cut(providers.MaxValueBytes)
	page := &providers.Result{Columns: []string{"value"}, Rows: [][]providers.Cell{{cell}}}
	if cell.Partial() {
		page.Next = nextPage(func() *providers.Result { return valuePage(rest[len(cell.Text):]) })
	}
	return page
}

func (p *provider) SaveValue(ctx context.Context, name string, to io.Writer) error {
	entry, err := p.get(ctx, name)
	if err != nil {
		return err
	}
	if !entry.Exists {
		return providers.Errorf(providers.CodeNotFound, "There is no key %s to save. Refresh and choose another.", shown(name))
	}
	return valuePage(entry.Value).EachPage(ctx, func(page *providers.Result) error {
		_, err := io.WriteString(to, page.Rows[0][0].Text)
		return err
	})
}

// Versions returns all of them if limit is not positive.
func (p *provider) Versions(ctx context.Context, name string, limit int) ([]providers.Version, error) {
	snapshot, err := p.file.Read(ctx)
	if err != nil || reserved(name) {
		return nil, err
	}
	var versions []providers.Version
	for commit, op := range snapshot.History(ctx, name) {
		if limit > 0 && len(versions) == limit {
			versions = versions[1:]
		}
		versions = append(versions, providers.Version{Commit: commit, Deleted: !op.Exists, Value: op.Value})
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return versions, nil
}

func (p *provider) DeletedKeys(ctx context.Context) (*providers.Result, error) {
	snapshot, err := p.file.Read(ctx)
	if err != nil {
		return nil, err
	}
	deleted, err := snapshot.Deleted(ctx)
	if err != nil {
		return nil, err
	}
	gone := visible(deleted)
	page, err := searchPage(ctx, gone, providers.KeyFilter{}, 0, gone.Len())
	if err == nil && page.Next != nil {
		page.Total = int64(gone.Len())
	}
	return page, err
}

func (p *provider) SaveCompacted(ctx context.Context, path string) error {
	return p.file.SaveCompacted(ctx, path)
}
