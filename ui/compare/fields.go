package compare

import (
	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/kit"
)

// fieldTable shows how one key differs, with a column for each side.
type fieldTable struct {
	rows *kit.Rows
	key  workbench.KeyDiff
	// remark is a last row, or "".
	remark string
}

func newFieldTable(a, b string) *fieldTable {
	t := &fieldTable{}
	t.rows = kit.NewRows(t.paint)
	t.rows.Header = func(p *kit.Painter, _, height float32) {
		p.Box(0, 0, p.Size.Width, height, 0, kit.Surface)
		for column, title := range []string{"field", a, b} {
			left, width := columnAt(p, column)
			p.Text(left, 0, height, kit.Bold.FitMiddle(title, width), kit.Bold, kit.Ink)
		}
	}
	t.rows.OnCopy = func() string {
		if at := t.rows.Selected(); at >= 0 && at < len(t.key.Fields) {
			field := t.key.Fields[at]
			return field.Field + "\t" + field.A.Text + "\t" + field.B.Text
		}
		return ""
	}
	return t
}

func columnAt(p *kit.Painter, column int) (left, width float32) {
	edges := [...]float32{0, 0.26, 0.63, 1}
	return margin + edges[column]*p.Size.Width, (edges[column+1]-edges[column])*p.Size.Width - 2*margin
}

func (t *fieldTable) say(remark string) {
	t.key, t.remark = workbench.KeyDiff{}, remark
	t.rows.Reset(1, -1)
}

func (t *fieldTable) show(key workbench.KeyDiff) {
	if len(key.Fields) == 0 {
		t.say("By now, this key is the same on both sides.")
		return
	}
	t.key, t.remark = key, "and "+explorer.Count(key.More, "more field", "more fields")
	t.rows.Reset(len(key.Fields)+int(min(key.More, 1)), -1)
}

func (t *fieldTable) paint(p *kit.Painter, row int, _, y, height float32) {
	if row == len(t.key.Fields) {
		p.Text(margin, y, height, kit.Body.Fit(t.remark, p.Size.Width-2*margin), kit.Body, kit.Muted)
		return
	}
	field := &t.key.Fields[row]
	left, width := columnAt(p, 0)
	p.Text(left, y, height, kit.Mono.FitMiddle(texts.Escape(texts.Shorten(field.Field, 200)), width), kit.Mono, kit.Ink)
	a, b := field.Contrast()
	for side, value := range []providers.Cell{field.A, field.B} {
		ink := inks[filters[side]]
		if value == providers.Null {
			ink = kit.Muted
		}
		left, width = columnAt(p, 1+side)
		p.Text(left, y, height, kit.Mono.Fit([]string{a, b}[side], width), kit.Mono, ink)
	}
}
