package libredb

import (
	"cmp"
	"context"
	"io"
	"slices"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/libredb/store"
)

func (p *provider) Describe(ctx context.Context, names []string) ([]inventory.KeyInfo, error) {
	snapshot, err := p.file.Read(ctx)
	if err != nil {
		return nil, err
	}
	infos := make([]inventory.KeyInfo, len(names))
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
	if filter.Type != "" && filter.Type != inventory.TypeString {
		all = all.first(0)
	}
	return providers.SearchKeys(ctx, all, filter)
}

func (p *provider) ReadValue(ctx context.Context, name string) (*providers.Value, error) {
	snapshot, err := p.file.Read(ctx)
	if err != nil {
		return nil, err
	}
	slot := lookUp(snapshot, name)
	value := &providers.Value{KeyInfo: describe(slot)}
	if slot.Exists {
		if value.Page, err = valuePage(ctx, snapshot, slot, 0); err != nil {
			return nil, err
		}
	}
	return value, nil
}

func valuePage(ctx context.Context, snapshot *store.Snapshot, slot store.Slot, from int64) (*providers.Result, error) {
	values := snapshot.Values()
	defer values.Close()
	cell, err := cellOf(values, slot, from, providers.MaxValueBytes)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	page := &providers.Result{Columns: []string{"value"}, Rows: [][]providers.Cell{{cell}}}
	if next := from + int64(len(cell.Text)); cell.Partial() {
		page.Next = func(ctx context.Context) (*providers.Result, error) { return valuePage(ctx, snapshot, slot, next) }
	}
	return page, nil
}

func (p *provider) SaveValue(ctx context.Context, name string, to io.Writer) error {
	value, err := p.ReadValue(ctx, name)
	if err != nil {
		return err
	}
	if !value.Exists {
		return providers.Errorf(providers.CodeNotFound, "There is no key %s to save. Refresh and choose another.", texts.ShortName(name))
	}
	return value.Page.EachPage(ctx, func(page *providers.Result) error {
		_, err := io.WriteString(to, page.Rows[0][0].Text)
		return err
	})
}

// maxVersionBytes bounds the values of a limited history, but for the newest. Tests lower it.
var maxVersionBytes int64 = 256 << 20

func (p *provider) Versions(ctx context.Context, name string, limit int) ([]providers.Version, error) {
	snapshot, err := p.file.Read(ctx)
	if err != nil || store.Reserved(name) {
		return nil, err
	}
	var (
		versions      []providers.Version
		slots         []store.Slot
		writes, bytes int64
	)
	for commit, slot := range snapshot.History(ctx, name) {
		versions, slots = append(versions,
			providers.Version{Commit: commit, Earlier: writes, Deleted: !slot.Exists}), append(slots, slot)
		writes, bytes = writes+1, bytes+slot.Length
		for limit > 0 && len(slots) > 1 && (len(slots) > limit || bytes > maxVersionBytes) {
			versions, slots, bytes = versions[1:], slots[1:], bytes-slots[0].Length
		}
	}
	unread := versions
	for entry, err := range snapshot.Entries(slices.Values(slots)) {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		unread[0].Value, unread = entry.Value, unread[1:]
	}
	return versions, ctx.Err()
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
	page, err := providers.SearchKeys(ctx, gone, providers.KeyFilter{})
	if err == nil && page.Next != nil {
		page.Total = int64(gone.Len())
	}
	return page, err
}

func (p *provider) SaveCompacted(ctx context.Context, path string) error {
	return p.file.SaveCompacted(ctx, path)
}
