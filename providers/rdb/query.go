package rdb

import (
	"cmp"
	"context"
	"slices"
	"time"

	"keyplan/providers"
)

// KeyParts leaves out memory: the bytes that a key takes in the file say little of those in a server.
func (p *provider) KeyParts() providers.KeyParts {
	return providers.PartType | providers.PartTTL | providers.PartLength | providers.PartText | providers.PartItems
}

// StreamKeys gives a pattern's keys in order of name.
func (p *provider) StreamKeys(
	ctx context.Context, request providers.KeyRequest, emit func([]providers.KeyRow) error,
) error {
	if request.Names == nil && request.Pattern == "" {
		request.Names = []string{""} // To a selection, no pattern is every key.
	}
	keys, ids, err := p.selected(providers.Selection{
		Database: request.Database, Keys: request.Names, Pattern: request.Pattern,
	})
	b := &batch{request: &request, takenAt: p.file.origin.TakenAt, emit: emit}
	v := p.file.values()
	for i := 0; i < len(ids) && err == nil; i++ {
		row := providers.KeyRow{Length: providers.Unknown}
		row.Key, row.ExpiresAt = keys.key(ids[i]), keys.entries[ids[i]].expiresAt
		if b.needsContent(&row) || request.Parts.Has(providers.PartLength) {
			v.open(keys, ids[i])
			err = b.addValue(row, v)
		} else {
			err = b.add(row)
		}
		err = cmp.Or(err, ctx.Err())
	}
	if err != nil {
		return err
	}
	return cmp.Or(p.file.unchanged(), b.flush())
}

// batch collects the rows of a request.
type batch struct {
	request *providers.KeyRequest
	takenAt time.Time
	emit    func([]providers.KeyRow) error
	rows    []providers.KeyRow
	bytes   int
}

func (b *batch) needsContent(row *providers.KeyRow) bool {
	if isText(row.Type) {
		return b.request.Parts.Has(providers.PartText)
	}
	return elementColumns[row.Type] != "" && (b.request.Parts.Has(providers.PartItems) || len(b.request.Fields) > 0)
}

func (b *batch) addValue(row providers.KeyRow, v *values) (err error) {
	if b.request.Parts.Has(providers.PartLength) {
		if row.Length, err = v.length(); err != nil {
			return err
		}
	}
	if !b.needsContent(&row) {
		return b.add(row)
	}
	// The file can be read only forwards, so the parts of a reversed collection are held.
	var held []providers.KeyRow
	err = v.eachPart(func(part *providers.Record) error {
		row.Position += int64(len(row.Items))
		row.Record = *part
		row.Items = slices.Clone(part.Items)
		if b.request.Elements.Reverse {
			held = append(held, row)
			return nil
		}
		return b.add(row)
	})
	for i := len(held) - 1; i >= 0 && err == nil; i-- {
		part := held[i]
		part.Continues, part.Position = i < len(held)-1, part.Position+int64(len(part.Items))-1
		slices.Reverse(part.Items)
		err = b.add(part)
	}
	return err
}

func (b *batch) add(row providers.KeyRow) error {
	const maxBatchBytes = 1 << 20
	b.rows, b.bytes = append(b.rows, row), b.bytes+row.Bytes()
	if len(b.rows) < providers.PageRows && b.bytes < maxBatchBytes {
		return nil
	}
	return b.flush()
}

// flush moves each expiry on by the snapshot's age, since a query counts the time left from now.
func (b *batch) flush() error {
	age := time.Now().UnixMilli() - b.takenAt.UnixMilli()
	for i := range b.rows {
		if row := &b.rows[i]; row.ExpiresAt != 0 {
			row.ExpiresAt += age
		}
	}
	rows := b.rows
	b.rows, b.bytes = b.rows[:0], 0
	return b.emit(rows)
}
