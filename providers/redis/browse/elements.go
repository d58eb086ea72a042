package browse

import (
	"context"
	"slices"

	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/redis/link"
)

var elementReads = map[inventory.ValueType]string{
	inventory.TypeHash: "HGET", inventory.TypeList: "LINDEX", inventory.TypeSet: "SISMEMBER",
	inventory.TypeZSet: "ZSCORE", inventory.TypeStream: "XRANGE",
}

// ReadElements implements [providers.ElementReader].
func (b *Browser) ReadElements(
	ctx context.Context, key inventory.Key, rows [][]providers.Cell,
) ([][]providers.Cell, error) {
	commands := make([]link.Command, len(rows))
	for i, row := range rows {
		args := []string{elementReads[key.Type], key.Name, row[0].Text}
		if key.Type == inventory.TypeStream {
			args = append(args, row[0].Text)
		}
		commands[i] = link.Keyed(args...)
		commands[i].MaxText = providers.MaxValueBytes
	}
	replies, err := b.read(ctx, commands...)
	if err == nil {
		err = link.FirstErr(replies)
	}
	if err != nil {
		return nil, err
	}
	now := make([][]providers.Cell, len(rows))
	for i, row := range rows {
		now[i] = elementNow(key.Type, row, replies[i])
	}
	return now, nil
}

func elementNow(t inventory.ValueType, row []providers.Cell, reply link.Reply) []providers.Cell {
	switch {
	case row[0].Partial(): // only the start of its name is known
		return row
	case t == inventory.TypeSet && reply.Int() == 1, t == inventory.TypeStream && len(reply.Items) > 0:
		return row
	case t == inventory.TypeSet, t == inventory.TypeStream, reply.Cell().Kind == providers.KindNull:
		return nil
	}
	now := slices.Clone(row)
	now[1] = reply.Cell()
	now[1].Kind = row[1].Kind
	return now
}
