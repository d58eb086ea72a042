package browse

import (
	"context"
	"math"
	"strconv"
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

// The types of Redis 8 that are shown, but not edited in the window.
const (
	typeArray     inventory.ValueType = "array"
	typeVectorSet inventory.ValueType = "vectorset"
)

// readKey runs one read of a key that is open.
func (b *Browser) readKey(ctx context.Context, command, name string, args ...string) (link.Reply, error) {
	read := link.Keyed(append([]string{command, name}, args...)...)
	read.MaxText = providers.MaxValueBytes
	reply, err := b.link.ReadOne(ctx, b.link.DB(), read)
	if reply.Is("WRONGTYPE") {
		err = changedMeanwhile(name)
	}
	return reply, err
}

func (b *Browser) openArray(ctx context.Context, value *providers.Value) error {
	size, err := b.readKey(ctx, "ARCOUNT", value.Name)
	if err == nil {
		value.Size = size.Int()
		value.Page, err = b.arrayPage(ctx, value.KeyInfo, 0)
	}
	return err
}

// arrayPage lists the places that are filled. Indexes have 64 bits and no sign.
func (b *Browser) arrayPage(ctx context.Context, info inventory.KeyInfo, from uint64) (*providers.Result, error) {
	const lastIndex = math.MaxUint64 - 1
	reply, err := b.readKey(ctx, "ARSCAN", info.Name, strconv.FormatUint(from, 10), strconv.FormatUint(lastIndex, 10),
		"LIMIT", itoa(blindCount))
	if err != nil {
		return nil, err
	}
	page := &providers.Result{Columns: []string{"index", "value"}}
	for _, pair := range reply.Items {
		page.Rows = append(page.Rows, []providers.Cell{pair.At(0).Cell(), pair.At(1).Cell()})
	}
	if len(page.Rows) == blindCount {
		if last, err := strconv.ParseUint(page.Rows[blindCount-1][0].Text, 10, 64); err == nil && last < lastIndex {
			page.Total = info.Size
			page.Next = func(ctx context.Context) (*providers.Result, error) { return b.arrayPage(ctx, info, last+1) }
		}
	}
	return page, nil
}

func (b *Browser) openVectorSet(ctx context.Context, value *providers.Value) error {
	size, err := b.readKey(ctx, "VCARD", value.Name)
	if err != nil {
		return err
	}
	value.Size = size.Int()
	value.Page, err = b.vectorPage(ctx, value.KeyInfo, "-")
	return err
}

func (b *Browser) vectorPage(ctx context.Context, info inventory.KeyInfo, from string) (*providers.Result, error) {
	page := &providers.Result{Columns: []string{"element", "attributes", "vector"}}
	names, err := b.readKey(ctx, "VRANGE", info.Name, from, "+", itoa(blindCount))
	if names.Kind == link.Error { // before Redis 8.4
		names, err = b.readKey(ctx, "VRANDMEMBER", info.Name, itoa(blindCount))
		if info.Size > blindCount {
			page.Total, page.Notes = info.Size, []string{"This server cannot list a vector set, so these are picked at random."}
		}
	} else if len(names.Items) == blindCount {
		after := "(" + names.Items[blindCount-1].Text
		page.Total = info.Size
		page.Next = func(ctx context.Context) (*providers.Result, error) { return b.vectorPage(ctx, info, after) }
	}
	if err != nil {
		return nil, err
	}
	var commands []link.Command
	for _, name := range names.Items {
		commands = append(commands, link.Keyed("VGETATTR", info.Name, name.Text), link.Keyed("VEMB", info.Name, name.Text))
	}
	replies, err := b.read(ctx, commands...)
	if err != nil {
		return nil, err
	}
	for i, name := range names.Items {
		if vector := replies[2*i+1]; len(vector.Items) > 0 { // else it was removed meanwhile
			page.Rows = append(page.Rows, []providers.Cell{name.Cell(), replies[2*i].Cell(), vectorCell(vector)})
		}
	}
	return page, link.FirstErr(replies)
}

func vectorCell(vector link.Reply) providers.Cell {
	numbers := make([]string, len(vector.Items))
	for i, number := range vector.Items {
		numbers[i] = number.Text
	}
	return providers.Cell{Kind: providers.KindJSON, Text: "[" + strings.Join(numbers, ",") + "]"}
}
