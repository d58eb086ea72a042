package grid

import (
	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/ui/kit"
)

// Bars is a bar chart, a bar a row.
type Bars struct {
	Rows *kit.Rows
	// OnOpen, if set, is called for a click or Enter on a bar.
	OnOpen func(providers.Bar)

	bars    []providers.Bar
	longest float64
}

// NewBars returns an empty chart.
func NewBars() *Bars {
	v := &Bars{}
	v.Rows = kit.NewRows(v.paintRow)
	v.Rows.OnCopy = func() string {
		if at := v.Rows.Selected(); at >= 0 {
			return v.bars[at].Label + "\t" + v.bars[at].Text
		}
		return ""
	}
	v.Rows.OnActivate = func(row int) {
		if v.OnOpen != nil {
			v.OnOpen(v.bars[row])
		}
	}
	v.Rows.OnTap = func(row int, _ float32) { v.Rows.OnActivate(row) }
	return v
}

// Show replaces the bars.
func (v *Bars) Show(bars []providers.Bar) {
	v.bars, v.longest = bars, 1e-9
	for _, bar := range bars {
		v.longest = max(v.longest, bar.Value)
	}
	v.Rows.Update(len(bars), v.Rows.Selected(), 0)
}

func (v *Bars) paintRow(p *kit.Painter, row int, _, y, height float32) {
	bar, start, end := v.bars[row], 0.3*p.Size.Width, 0.72*p.Size.Width
	p.Text(12, y, height, kit.Mono.FitMiddle(texts.Escape(explorer.Abridge(bar.Label, 200)), start-20), kit.Mono, kit.Ink)
	length := max(2, (end-start)*float32(bar.Value/v.longest))
	p.Box(start, y+height/4, length, height/2, 2, kit.Accent)
	p.Text(start+length+8, y, height, kit.Body.Fit(bar.Text, p.Size.Width-start-length-16), kit.Body, kit.Muted)
}
