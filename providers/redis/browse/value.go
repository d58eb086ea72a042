package browse

import (
	"context"
	"io"
	"unicode/utf8"

	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// ReadValue implements [providers.KeyStore].
func (b *Browser) ReadValue(ctx context.Context, name string) (*providers.Value, error) {
	replies, err := b.read(ctx, link.TypeAndTTL.Append([]link.Command{link.MemoryUsage(name)}, name)...)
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
		value.Page, err = b.stringPage(ctx, &value.KeyInfo, 0)
	case info.Type == inventory.TypeJSON:
		value.Page, err = b.jsonPage(ctx, &value.KeyInfo)
	case info.Type == typeArray:
		err = b.openArray(ctx, value)
	case info.Type == typeVectorSet:
		err = b.openVectorSet(ctx, value)
	case IsCollection(info.Type):
		err = b.openCollection(ctx, value, replies[0].Int())
	}
	if err != nil {
		return nil, err
	}
	return value, nil
}

// stringPage reads from an offset. The first page sets info.Size.
func (b *Browser) stringPage(ctx context.Context, info *inventory.KeyInfo, offset int64) (*providers.Result, error) {
	// A few bytes more show whether the page would end inside a character.
	end := offset + providers.MaxValueBytes + utf8.UTFMax
	replies, err := b.read(ctx,
		link.Keyed("GETRANGE", info.Name, itoa(offset), itoa(end-1)), link.Keyed("STRLEN", info.Name))
	if err == nil {
		err = link.FirstErr(replies)
	}
	if err != nil {
		return nil, err
	}
	text, size := replies[0].Text, replies[1].Int()
	if offset == 0 {
		// A short reply is the whole value, whatever happened to the key an instant later.
		info.Size = max(size, int64(len(text)))
		if int64(len(text)) < end {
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
		result.Next = func(ctx context.Context) (*providers.Result, error) { return b.stringPage(ctx, &seen, next) }
	}
	return result, nil
}

// jsonPage is the only page of a JSON key, since the module cannot send a part of its text.
func (b *Browser) jsonPage(ctx context.Context, info *inventory.KeyInfo) (*providers.Result, error) {
	command := link.Keyed("JSON.GET", info.Name)
	command.MaxText = providers.MaxValueBytes
	reply, err := b.link.ReadOne(ctx, b.link.DB(), command)
	if err != nil {
		return nil, err
	}
	info.Size = reply.Size
	return &providers.Result{Columns: []string{"value"}, Rows: [][]providers.Cell{{reply.Cell()}}}, nil
}

// SaveValue implements [providers.KeyStore].
func (b *Browser) SaveValue(ctx context.Context, name string, to io.Writer) error {
	// Being routed, this also brings the cluster's layout up to date for the key.
	infos, err := b.Describe(ctx, []string{name})
	if err != nil {
		return err
	}
	if t := infos[0].Type; !infos[0].Exists {
		return providers.Errorf(providers.CodeNotFound, "The key %s no longer exists. Refresh the list.", texts.Name(name))
	} else if t != inventory.TypeString && t != inventory.TypeJSON {
		return providers.Errorf(providers.CodeUnsupported, "The key %s is a %s, not one run of bytes. Export it instead.", texts.Name(name), texts.Name(string(t)))
	}
	conn, err := b.link.Take(ctx, b.link.NodeFor(name), b.link.DB())
	if err != nil {
		return err
	}
	defer conn.Release()
	// One command, so that the file never mixes two versions of the value.
	reply, err := conn.Copy(ctx, to, GetCommand(infos[0].Key))
	if err == nil && reply.Kind != link.Bulk {
		return changedMeanwhile(name)
	}
	return err
}

// GetCommand asks for all of a key that is not a collection.
func GetCommand(key inventory.Key) link.Command {
	switch key.Type {
	case inventory.TypeString:
		return link.Keyed("GET", key.Name)
	case inventory.TypeJSON:
		return link.Keyed("JSON.GET", key.Name)
	}
	return link.Keyed("DUMP", key.Name)
}

func changedMeanwhile(name string) error {
	return providers.Errorf(providers.CodeStale, "The key %s changed while it was being read. Try again.", texts.Name(name))
}
