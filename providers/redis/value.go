package redis

import (
	"context"
	"io"
	"unicode/utf8"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// blindCount is the first page of a collection whose elements may be of any size.
const blindCount = 100

func (p *provider) ReadValue(ctx context.Context, name string) (*providers.Value, error) {
	replies, err := p.read(ctx, link.TypeAndTTL.Append([]link.Command{link.MemoryUsage(name)}, name)...)
	if err != nil {
		return nil, err
	}
	info, err := link.TypeAndTTL.Parse(name, replies[1:])
	if err != nil {
		return nil, err
	}
	value := &providers.Value{KeyInfo: info}
	switch {
	case info.Type == inventory.TypeString:
		value.Page, err = p.stringPage(ctx, &value.KeyInfo, 0)
	case info.Type == inventory.TypeJSON:
		value.Page, err = p.jsonPage(ctx, &value.KeyInfo)
	case isCollection(info.Type):
		err = p.openCollection(ctx, value, replies[0].Int())
	}
	if err != nil {
		return nil, err
	}
	return value, nil
}

// stringPage reads from an offset. The first page sets info.Size.
func (p *provider) stringPage(ctx context.Context, info *inventory.KeyInfo, offset int64) (*providers.Result, error) {
	// A few bytes more show whether the page would end inside a character.
	end := offset + providers.MaxValueBytes + utf8.UTFMax
	replies, err := p.read(ctx, link.Keyed("GETRANGE", info.Name, itoa(offset), itoa(end-1)), link.Keyed("STRLEN", info.Name))
	if err == nil {
		err = link.FirstErr(replies)
	}
	if err != nil {
		return nil, err
	}
	text, size := replies[0].Text, replies[1].Int()
	if offset == 0 {
		// A short reply is the whole value, whatever happened to the key an instant later.
		if info.Size = max(size, int64(len(text))); int64(len(text)) < end {
			info.Size = int64(len(text))
		}
	} else if size != info.Size || text == "" {
		return nil, changedMeanwhile(info.Name)
	}
	cell := providers.Text(texts.Head(text, providers.MaxValueBytes))
	if int64(len(cell.Text)) < info.Size {
		cell.Size = info.Size
	}
	result := &providers.Result{Columns: []string{"value"}, Rows: [][]providers.Cell{{cell}}}
	if next, seen := offset+int64(len(cell.Text)), *info; next < info.Size {
		result.Next = func(ctx context.Context) (*providers.Result, error) { return p.stringPage(ctx, &seen, next) }
	}
	return result, nil
}

// jsonPage is the only page of a JSON key, since the module cannot send a part of its text.
func (p *provider) jsonPage(ctx context.Context, info *inventory.KeyInfo) (*providers.Result, error) {
	command := link.Keyed("JSON.GET", info.Name)
	command.MaxText = providers.MaxValueBytes
	reply, err := p.link.ReadOne(ctx, p.link.DB(), command)
	if info.Size = reply.Size; err != nil {
		return nil, err
	}
	return &providers.Result{Columns: []string{"value"}, Rows: [][]providers.Cell{{reply.Cell()}}}, nil
}

var pageColumns = map[inventory.ValueType][]string{
	inventory.TypeHash: {"field", "value"}, inventory.TypeList: {"index", "value"}, inventory.TypeSet: {"member"},
	inventory.TypeZSet: {"member", "score"}, inventory.TypeStream: {"id", "fields"},
}

func (p *provider) openCollection(ctx context.Context, value *providers.Value, bytes int64) error {
	size, err := p.link.ReadOne(ctx, p.link.DB(), link.Keyed(link.Types[value.Type].Length, value.Name))
	if err != nil {
		return err
	}
	value.Size = size.Int()
	g := &pager{Key: value.Key, count: blindCount, limit: providers.PageRows, ranked: true}
	if bytes > 0 {
		g.count = link.PageCount(bytes, value.Size, g.limit)
	}
	if value.Page, err = p.collectionPage(ctx, g, value.Size); err == nil && value.Type == inventory.TypeStream {
		value.Details, err = p.streamDetails(ctx, value.Name)
	}
	return err
}

func (p *provider) collectionPage(ctx context.Context, g *pager, size int64) (*providers.Result, error) {
	if g.unshown == nil {
		var err error
		if g.unshown, err = p.nextPage(ctx, g, providers.MaxValueBytes); err != nil {
			return nil, err
		}
	}
	elements, first := g.unshown, int64(g.offset-len(g.unshown))
	result := &providers.Result{Columns: pageColumns[g.Type], Rows: make([][]providers.Cell, len(elements))}
	for i, element := range elements {
		result.Rows[i] = rowOf(g.Type, first+int64(i), element)
	}
	if g.Type == inventory.TypeHash && len(elements) > 0 && p.link.FieldsExpire() {
		if err := p.addFieldTTLs(ctx, g.Name, result); err != nil {
			return nil, err
		}
	}
	if g.unshown = nil; !g.done && int64(g.offset) != size {
		result.Next = func(ctx context.Context) (*providers.Result, error) { return p.collectionPage(ctx, g, size) }
	}
	if result.Next != nil || first > 0 {
		result.Total = size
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

func (p *provider) addFieldTTLs(ctx context.Context, name string, page *providers.Result) error {
	fields := make([]string, len(page.Rows))
	for i, row := range page.Rows {
		fields[i] = row[0].Text
	}
	replies, err := p.read(ctx, link.OnFields("HPTTL", name, fields))
	if err != nil || replies[0].Kind == link.Error {
		return err
	}
	page.Columns = []string{"field", "value", "ttl"}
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
func (p *provider) streamDetails(ctx context.Context, name string) ([]providers.Table, error) {
	replies, err := p.read(ctx, xinfo("GROUPS", name))
	if err != nil || len(replies[0].Items) == 0 {
		return nil, err
	}
	groups := providers.Table{Title: "Consumer groups", Columns: []string{"group", "consumers", "pending", "last delivered", "lag"}}
	consumers := providers.Table{Title: "Consumers", Columns: []string{"group", "consumer", "pending", "idle ms"}}
	var commands []link.Command
	for i, group := range replies[0].Items {
		groups.Rows = append(groups.Rows, cellsOf(group, "name", "consumers", "pending", "last-delivered-id", "lag"))
		if i < maxShownGroups {
			commands = append(commands, xinfo("CONSUMERS", name, group.Field("name").Text))
		}
	}
	if replies, err = p.read(ctx, commands...); err != nil {
		return nil, err
	}
	for i, members := range replies {
		for _, member := range members.Items {
			consumers.Rows = append(consumers.Rows, append([]providers.Cell{groups.Rows[i][0]}, cellsOf(member, "name", "pending", "idle")...))
		}
	}
	return []providers.Table{groups, consumers}, nil
}

func xinfo(what, name string, rest ...string) link.Command {
	return link.Command{Args: append([]string{"XINFO", what, name}, rest...), KeyAt: 2}
}

func cellsOf(reply link.Reply, fields ...string) []providers.Cell {
	cells := make([]providers.Cell, len(fields))
	for i, field := range fields {
		cells[i] = reply.Field(field).Cell()
	}
	return cells
}

func (p *provider) SaveValue(ctx context.Context, name string, to io.Writer) error {
	// Being routed, this also brings the cluster's layout up to date for the key.
	infos, err := p.Describe(ctx, []string{name})
	if err != nil {
		return err
	}
	if t := infos[0].Type; !infos[0].Exists {
		return providers.Errorf(providers.CodeNotFound, "The key %s no longer exists. Refresh the list.", texts.Name(name))
	} else if t != inventory.TypeString && t != inventory.TypeJSON {
		return providers.Errorf(providers.CodeUnsupported, "The key %s is a %s, not one run of bytes. Export it instead.", texts.Name(name), texts.Name(string(t)))
	}
	conn, err := p.link.Take(ctx, p.link.NodeFor(name), p.link.DB())
	if err != nil {
		return err
	}
	defer conn.Release()
	// One command, so that the file never mixes two versions of the value.
	reply, err := conn.Copy(ctx, to, readWhole(infos[0].Key))
	if err == nil && reply.Kind != link.Bulk {
		return changedMeanwhile(name)
	}
	return err
}

// readWhole asks for all of a key that is not a collection.
func readWhole(key inventory.Key) link.Command {
	switch key.Type {
	case inventory.TypeString:
		return link.Keyed("GET", key.Name)
	case inventory.TypeJSON:
		return link.Keyed("JSON.GET", key.Name)
	}
	return link.Keyed("DUMP", key.Name)
}
