package monitor

import (
	"slices"

	"fyne.io/fyne/v2"

	"keyplan/internal/texts"
	"keyplan/providers/panels"
	"keyplan/ui/kit"
)

// chartPoints is how many of a figure's latest values its chart holds.
const chartPoints = 60

// metricsView shows figures as tiles, with a chart under those that are followed over time.
type metricsView struct {
	drawing        *kit.Drawing
	charted, plain []panels.Metric
	series         map[string][]float64
}

func newMetricsView() *metricsView {
	v := &metricsView{}
	minSize := func() fyne.Size {
		return fyne.NewSize(0, v.eachTile(v.drawing.Size().Width, func(panels.Metric, fyne.Position, fyne.Size) {}))
	}
	v.drawing = kit.NewDrawing(minSize, func(p *kit.Painter) {
		v.eachTile(p.Size.Width, func(tile panels.Metric, at fyne.Position, size fyne.Size) {
			v.paintTile(p, tile, at, size)
		})
	})
	return v
}

func (v *metricsView) show(metrics []panels.Metric) {
	v.charted, v.plain = nil, nil
	for _, metric := range metrics {
		if !metric.Charted {
			v.plain = append(v.plain, metric)
			continue
		}
		v.charted = append(v.charted, metric)
		series := append(v.series[metric.Label], metric.Value)
		v.series[metric.Label] = series[max(0, len(series)-chartPoints):]
	}
	v.drawing.Refresh()
}

// eachTile lays the tiles out in four columns, and returns their height.
func (v *metricsView) eachTile(width float32, visit func(panels.Metric, fyne.Position, fyne.Size)) float32 {
	const columns, gap = 4, 8
	var y float32
	for i, metrics := range [][]panels.Metric{v.charted, v.plain} {
		size := fyne.NewSize((width-gap*columns)/columns, []float32{9, 3.9}[i]*kit.Em())
		for row := range slices.Chunk(metrics, columns) {
			for column, metric := range row {
				visit(metric, fyne.NewPos(gap/2+float32(column)*(size.Width+gap), y+gap/2), size)
			}
			y += size.Height + gap
		}
	}
	return y
}

func (v *metricsView) paintTile(p *kit.Painter, metric panels.Metric, at fyne.Position, size fyne.Size) {
	em := kit.Em()
	left, room := at.X+0.8*em, size.Width-1.6*em
	p.Box(at.X, at.Y, size.Width, size.Height, 8, kit.Surface)
	p.Text(left, at.Y+0.3*em, 1.4*em, kit.Caption.Fit(metric.Label, room), kit.Caption, kit.Muted)
	text, face := texts.Escape(metric.Text), kit.Large
	if face.Width(text) > room {
		face = kit.Bold
	}
	p.Text(left, at.Y+1.6*em, 2*em, face.Fit(text, room), face, kit.Ink)
	series := v.series[metric.Label]
	if !metric.Charted || len(series) == 0 {
		return
	}
	base, height := at.Y+size.Height-0.8*em, size.Height-4.8*em
	p.Box(left, base, room, 1, 0, kit.Outline)
	top := max(slices.Max(series), 1e-9)
	point := func(i int) fyne.Position {
		x := left + room*float32(chartPoints-len(series)+i)/(chartPoints-1)
		return fyne.NewPos(x, base-height*float32(series[i]/top))
	}
	for i := 1; i < len(series); i++ {
		p.Line(point(i-1), point(i), kit.Accent)
	}
	last := point(len(series) - 1)
	p.Box(last.X-2.5, last.Y-2.5, 5, 5, 2.5, kit.Accent)
}
