package rdb

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/rdb/format"
)

func (p *provider) describe(keys *keyspace, id entryID) inventory.KeyInfo {
	info := inventory.KeyInfo{Key: keys.key(id), Exists: true, Size: providers.Unknown}
	info.TTLMillis = p.timeLeft(keys.entries[id].expiresAt)
	return info
}

// timeLeft is in milliseconds from when the snapshot was taken, or 0 for what never expires.
func (p *provider) timeLeft(expiresAt int64) int64 {
	if expiresAt == 0 {
		return 0
	}
	return max(1, expiresAt-p.file.origin.TakenAt.UnixMilli())
}

func (p *provider) Describe(_ context.Context, names []string) ([]inventory.KeyInfo, error) {
	infos := make([]inventory.KeyInfo, len(names))
	for i, name := range names {
		infos[i].Name = name
		if id, exists := p.keys.find(name); exists {
			infos[i] = p.describe(p.keys, id)
		}
	}
	return infos, nil
}

func (p *provider) Search(ctx context.Context, filter providers.KeyFilter) (*providers.Result, error) {
	keys := p.keys
	if filter.Type != "" {
		typed := slices.DeleteFunc(slices.Clone(keys.order), func(id entryID) bool {
			return keys.key(id).Type != filter.Type
		})
		return providers.SearchKeys(ctx, subset{keys, typed}, filter)
	}
	return providers.SearchKeys(ctx, keys, filter)
}

// subset is some keys of a database, in order of name.
type subset struct {
	keys *keyspace
	ids  []entryID
}

func (s subset) Len() int { return len(s.ids) }

func (s subset) At(i int) inventory.Key { return s.keys.key(s.ids[i]) }

func (s subset) Search(name string) int { return s.keys.searchIn(s.ids, name) }

func (p *provider) ReadValue(ctx context.Context, name string) (*providers.Value, error) {
	id, exists := p.keys.find(name)
	if !exists {
		return &providers.Value{KeyInfo: inventory.KeyInfo{Key: inventory.Key{Name: name}}}, nil
	}
	value, v := &providers.Value{KeyInfo: p.describe(p.keys, id)}, p.file.values()
	v.open(p.keys, id)
	v.View()
	size, err := v.length()
	if err := cmp.Or(p.file.unchanged(), err); err != nil {
		return nil, err
	}
	value.Size = size
	view := &view{provider: p, values: v, size: size}
	switch {
	case isText(value.Type):
		value.Page, err = view.textPage(0)
	case pageColumns[value.Type] != nil:
		value.Page, err = view.itemPage(ctx)
		value.Details = streamTables(v.State())
	}
	if err != nil {
		return nil, err
	}
	return value, nil
}

// view is a value that is open in the viewer.
type view struct {
	provider *provider
	values   *values
	size     int64
	// text is as much of a text as has been read, and shown counts the items that have been given.
	text  string
	shown int64
	// geo says that the scores are taken for places.
	geo bool
}

// textPage reads the first page alone, and for the second all that is left: a compressed text has no other way in.
func (v *view) textPage(from int) (page *providers.Result, err error) {
	limit := providers.MaxValueBytes + utf8.UTFMax // A few bytes more show whether the page would end in a character.
	if from > 0 {
		limit = math.MaxInt
	}
	if int64(len(v.text)) < v.size {
		v.text, _, err = v.values.Head(limit)
		if err := cmp.Or(v.provider.file.unchanged(), v.values.explain(err)); err != nil {
			return nil, err
		}
	}
	cell := providers.Text(texts.Head(v.text[from:], providers.MaxValueBytes))
	if int64(len(cell.Text)) < v.size {
		cell.Size = v.size
	}
	page = &providers.Result{Columns: []string{"value"}, Rows: [][]providers.Cell{{cell}}}
	if next := from + len(cell.Text); int64(next) < v.size {
		page.Next = func(context.Context) (*providers.Result, error) { return v.textPage(next) }
	}
	return page, nil
}

var pageColumns = map[inventory.ValueType][]string{
	inventory.TypeHash: {"field", "value"}, inventory.TypeList: {"index", "value"}, inventory.TypeSet: {"member"},
	inventory.TypeZSet: {"member", "score"}, inventory.TypeStream: {"id", "fields"}, format.TypeArray: {"index", "value"},
}

func (v *view) itemPage(ctx context.Context) (*providers.Result, error) {
	if err := cmp.Or(ctx.Err(), v.provider.file.unchanged()); err != nil {
		return nil, err
	}
	part := &v.values.record
	if err := v.values.Next(part); err != nil {
		return nil, v.values.explain(err)
	}
	page := &providers.Result{Columns: pageColumns[part.Type]}
	if v.values.FieldsExpire() {
		page.Columns = []string{"field", "value", "ttl (ms)"}
	}
	for i := range part.Items {
		page.Rows, v.shown = append(page.Rows, v.rowOf(part.Type, &part.Items[i])), v.shown+1
	}
	if part.Type == inventory.TypeZSet && !part.Continues {
		v.geo = providers.IsGeoSet(part.Name, page.Rows)
	}
	if v.geo {
		providers.AddCoordinates(page)
	}
	if !v.values.Done() {
		page.Next = v.itemPage
	}
	if page.Next != nil || part.Continues {
		page.Total = v.size
	}
	return page, nil
}

func (v *view) rowOf(t inventory.ValueType, item *providers.Item) []providers.Cell {
	name, value := providers.Text(item.Name).Cut(providers.MaxValueBytes),
		providers.Text(item.Value).Cut(providers.MaxValueBytes)
	switch {
	case t == inventory.TypeList:
		return []providers.Cell{providers.Int(v.shown), value}
	case t == format.TypeArray:
		return []providers.Cell{{Kind: providers.KindNumber, Text: item.Name}, value}
	case t == inventory.TypeSet:
		return []providers.Cell{value}
	case t == inventory.TypeZSet:
		return []providers.Cell{name, {Kind: providers.KindNumber, Text: item.Value}}
	case t == inventory.TypeStream:
		return []providers.Cell{name, item.FieldsCell().Cut(providers.MaxValueBytes)}
	case item.ExpiresAt != 0:
		return []providers.Cell{name, value, providers.Int(v.provider.timeLeft(item.ExpiresAt))}
	case v.values.FieldsExpire():
		return []providers.Cell{name, value, providers.Null}
	}
	return []providers.Cell{name, value}
}

// streamTables returns nothing for a nil state, or one with no groups.
func streamTables(state *providers.StreamState) []providers.Table {
	if state == nil || len(state.Groups) == 0 {
		return nil
	}
	groups := providers.Table{Title: "Consumer groups", Columns: []string{"group", "consumers", "pending",
		"last delivered"}}
	consumers := providers.Table{Title: "Consumers", Columns: []string{"group", "consumer", "pending"}}
	for _, group := range state.Groups {
		name := providers.Text(string(group.Name))
		groups.Rows = append(groups.Rows, []providers.Cell{
			name, providers.Int(int64(len(group.Consumers))), providers.Int(int64(len(group.Pending))),
			providers.Text(group.LastID),
		})
		pending := map[texts.Bytes]int64{}
		for _, entry := range group.Pending {
			pending[entry.Consumer]++
		}
		for _, consumer := range group.Consumers {
			row := []providers.Cell{name, providers.Text(string(consumer)), providers.Int(pending[consumer])}
			consumers.Rows = append(consumers.Rows, row)
		}
	}
	return []providers.Table{groups, consumers}
}

func (p *provider) SaveValue(ctx context.Context, name string, to io.Writer) error {
	key, exists := inventory.FindKey(p.keys, name)
	if !exists {
		return providers.Errorf(providers.CodeNotFound, "The snapshot has no key %s. Choose another.", texts.ShortName(name))
	} else if !isText(key.Type) {
		return providers.Errorf(providers.CodeUnsupported, "The key %s is a %s, not one run of bytes. Export it instead.", texts.ShortName(name), key.Type)
	}
	return p.Export(ctx, providers.Selection{Keys: []string{name}}, func(record *providers.Record) error {
		_, err := io.WriteString(to, record.Value)
		return err
	})
}
