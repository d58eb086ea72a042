package browse

import (
	"context"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// blindCount is the first page of a collection whose elements may be of any size.
const blindCount = 100

var pageColumns = map[inventory.ValueType][]string{
	inventory.TypeHash: {"field", "value"}, inventory.TypeList: {"index", "value"}, inventory.TypeSet: {"member"},
	inventory.TypeZSet: {"member", "score"}, inventory.TypeStream: {"id", "fields"},
}

func (b *Browser) openCollection(ctx context.Context, value *providers.Value, bytes int64) error {
	size, err := b.link.ReadOne(ctx, b.link.DB(), link.Keyed(link.Types[value.Type].Length, value.Name))
	if err != nil {
		return err
	}
	value.Size = size.Int()
	v := &collectionView{browser: b, size: value.Size}
	v.pager = Pager{Key: value.Key, Count: blindCount, Limit: providers.PageRows, Newest: true}
	if bytes > 0 {
		v.pager.Count = link.PageCount(bytes, value.Size, providers.PageRows)
	}
	value.Page, err = v.page(ctx)
	if err == nil && value.Type == inventory.TypeStream {
		value.Details, err = b.streamDetails(ctx, value.Name)
	}
	return err
}

// collectionView is a collection that is open in the viewer.
type collectionView struct {
	browser *Browser
	pager   Pager
	size    int64
	// geo says that the scores are taken for places.
	geo bool
	// unshown is a page that was read, until the viewer has it. It may be asked for again.
	unshown [][]link.Reply
}

func (v *collectionView) page(ctx context.Context) (*providers.Result, error) {
	l, g := v.browser.link, &v.pager
	for len(v.unshown) == 0 && !g.Done {
		command := g.Command()
		command.MaxText = providers.MaxValueBytes
		reply, err := l.ReadOne(ctx, l.DB(), command)
		if reply.Is("WRONGTYPE") {
			return nil, changedMeanwhile(g.Name)
		} else if err != nil {
			return nil, err
		}
		v.unshown = g.Take(reply)
	}
	first := int64(g.offset - len(v.unshown))
	result := &providers.Result{Columns: pageColumns[g.Type], Rows: make([][]providers.Cell, len(v.unshown))}
	for i, element := range v.unshown {
		result.Rows[i] = rowOf(g.Type, first+int64(i), element)
	}
	if g.Type == inventory.TypeHash && len(result.Rows) > 0 && l.FieldsExpire() {
		if err := v.browser.addFieldTTLs(ctx, g.Name, result); err != nil {
			return nil, err
		}
	}
	if g.Type == inventory.TypeZSet && first == 0 {
		v.geo = providers.IsGeoSet(g.Name, result.Rows)
	}
	if v.geo {
		providers.AddCoordinates(result)
	}
	v.unshown = nil
	if !g.Done && int64(g.offset) != v.size {
		result.Next = v.page
	}
	if result.Next != nil || first > 0 {
		result.Total = v.size
	}
	return result, nil
}

func rowOf(t inventory.ValueType, index int64, element []link.Reply) []providers.Cell {
	switch first := element[0].Cell(); t {
	case inventory.TypeList:
		return []providers.Cell{providers.Int(index), first}
	case inventory.TypeHash:
		return []providers.Cell{first, element[1].Cell()}
	case inventory.TypeZSet:
		return []providers.Cell{first, {Kind: providers.KindNumber, Text: element[1].Text}}
	case inventory.TypeStream:
		return []providers.Cell{first, entryFields(element[1])}
	default:
		return []providers.Cell{first}
	}
}

func entryFields(fields link.Reply) providers.Cell {
	cell := fields.PairsCell()
	if fields.Cut() {
		cell.Size = max(fields.Bytes(), int64(len(cell.Text))+1)
	}
	return cell.Cut(providers.MaxValueBytes)
}

func (b *Browser) addFieldTTLs(ctx context.Context, name string, page *providers.Result) error {
	fields := make([]string, len(page.Rows))
	for i, row := range page.Rows {
		fields[i] = row[0].Text
	}
	replies, err := b.read(ctx, link.OnFields("HPTTL", name, fields))
	if err != nil || replies[0].Kind == link.Error {
		return err
	}
	page.Columns = []string{"field", "value", "ttl (ms)"}
	for i := range page.Rows {
		ttl := providers.Null
		if left := replies[0].At(i).Int(); left > 0 {
			ttl = providers.Int(left)
		}
		page.Rows[i] = append(page.Rows[i], ttl)
	}
	return nil
}

// maxShownGroups bounds the consumer groups whose members are listed.
const maxShownGroups = 50

// streamDetails returns nothing for a stream with no groups, or a user without XINFO.
func (b *Browser) streamDetails(ctx context.Context, name string) ([]providers.Table, error) {
	replies, err := b.read(ctx, XInfo("GROUPS", name))
	if err != nil || len(replies[0].Items) == 0 {
		return nil, err
	}
	groups := providers.Table{
		Title: "Consumer groups", Columns: []string{"group", "consumers", "pending", "last delivered", "lag"},
	}
	consumers := providers.Table{Title: "Consumers", Columns: []string{"group", "consumer", "pending", "idle ms"}}
	var commands []link.Command
	for i, group := range replies[0].Items {
		groups.Rows = append(groups.Rows, cellsOf(group, "name", "consumers", "pending", "last-delivered-id", "lag"))
		if i < maxShownGroups {
			commands = append(commands, XInfo("CONSUMERS", name, group.Field("name").Text))
		}
	}
	if replies, err = b.read(ctx, commands...); err != nil {
		return nil, err
	}
	for i, members := range replies {
		for _, member := range members.Items {
			row := append([]providers.Cell{groups.Rows[i][0]}, cellsOf(member, "name", "pending", "idle")...)
			consumers.Rows = append(consumers.Rows, row)
		}
	}
	return []providers.Table{groups, consumers}, nil
}

// XInfo returns the command XINFO what name.
func XInfo(what, name string, rest ...string) link.Command {
	return link.Command{Args: append([]string{"XINFO", what, name}, rest...), KeyAt: 2}
}

func cellsOf(reply link.Reply, fields ...string) []providers.Cell {
	cells := make([]providers.Cell, len(fields))
	for i, field := range fields {
		cells[i] = reply.Field(field).Cell()
	}
	return cells
}
