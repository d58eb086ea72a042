package workbench

import (
	"context"
	"slices"

	"keyplan/explorer"
	"keyplan/providers"
)

// Rereadable reports whether [Document.Load] can read the document again when a person asks.
func (d *Document) Rereadable() bool { return d.Live || d.Table != nil }

// MayChange reports whether reading the document again can give other rows.
func (d *Document) MayChange() bool { return d.Rereadable() && !d.conn.Can.Snapshot }

// Refresh is [Document.Load] at the cost of about a page, for a reader whose eyes are on the
// shown rows from one position up to another. It keeps only the pages that lead up to those.
// Far down in a key it reads just those rows again, and the result is Patched.
func (d *Document) Refresh(ctx context.Context, from, to int) (*Document, error) {
	if d.Grid == nil || d.IsText() || len(d.Grid.Source.Rows) <= 2*providers.PageRows {
		return d.Load(ctx, nil)
	}
	arranged := d.Grid.Arrangement != explorer.Arrangement{}
	isCollection := d.Value != nil && explorer.HasEditableElements(d.Value.Type)
	if isCollection && d.Table == nil && d.conn.able.elements != nil && (arranged || to > providers.PageRows) {
		return d.patch(ctx, from, to)
	}
	if arranged {
		return d.Load(ctx, nil)
	}
	head := *d.Grid.Source
	head.Rows = head.Rows[:min(max(to, providers.PageRows), len(head.Rows))]
	return d.Arranged(explorer.NewGrid(&head, nil)).Load(ctx, nil)
}

func (d *Document) patch(ctx context.Context, from, to int) (*Document, error) {
	next, err := d.Arranged(nil).Load(ctx, nil)
	if err != nil || next.Grid == nil || next.Value.Type != d.Value.Type {
		return next, err
	}
	next.Close()
	var seen [][]providers.Cell
	for row := max(0, from); row < min(to, d.Grid.Len()); row++ {
		seen = append(seen, d.Grid.Row(row))
	}
	now, err := d.conn.able.elements.ReadElements(ctx, d.Value.Key, seen)
	if err != nil {
		return nil, err
	}
	replaced := map[*providers.Cell][]providers.Cell{}
	for i, row := range seen {
		replaced[&row[0]] = now[i]
	}
	source := *d.Grid.Source
	source.Rows, source.Total = slices.Clone(source.Rows), next.Value.Size
	for i, row := range source.Rows {
		if fresh, read := replaced[&row[0]]; read {
			source.Rows[i] = fresh
		}
	}
	source.Rows = slices.DeleteFunc(source.Rows, func(row []providers.Cell) bool { return row == nil })
	next.Grid, next.Patched = explorer.NewGrid(&source, nil).Arranged(d.Grid.Arrangement), true
	return next, nil
}
