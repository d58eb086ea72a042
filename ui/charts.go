package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/providers/panels"
	"keyplan/providers/tables"
	"keyplan/ui/jobs"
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
	v.drawing = kit.NewDrawing(func() fyne.Size {
		return fyne.NewSize(0, v.eachTile(v.drawing.Size().Width, func(panels.Metric, fyne.Position, fyne.Size) {}))
	}, func(p *kit.Painter) {
		v.eachTile(p.Size.Width, func(metric panels.Metric, at fyne.Position, size fyne.Size) { v.paintTile(p, metric, at, size) })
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
		return fyne.NewPos(left+room*float32(chartPoints-len(series)+i)/(chartPoints-1), base-height*float32(series[i]/top))
	}
	for i := 1; i < len(series); i++ {
		p.Line(point(i-1), point(i), kit.Accent)
	}
	last := point(len(series) - 1)
	p.Box(last.X-2.5, last.Y-2.5, 5, 5, 2.5, kit.Accent)
}

// barsView is a bar chart, a bar a row.
type barsView struct {
	rows    *kit.Rows
	bars    []providers.Bar
	longest float64
}

func newBarsView() *barsView {
	v := &barsView{}
	v.rows = kit.NewRows(func(p *kit.Painter, row int, _, y, height float32) {
		bar, start, end := v.bars[row], 0.3*p.Size.Width, 0.72*p.Size.Width
		p.Text(12, y, height, kit.Mono.FitMiddle(texts.Escape(explorer.Abridge(bar.Label, 200)), start-20), kit.Mono, kit.Ink)
		length := max(2, (end-start)*float32(bar.Value/v.longest))
		p.Box(start, y+height/4, length, height/2, 2, kit.Accent)
		p.Text(start+length+8, y, height, kit.Body.Fit(bar.Text, p.Size.Width-start-length-16), kit.Body, kit.Muted)
	})
	v.rows.OnCopy = func() string {
		if at := v.rows.Selected(); at >= 0 {
			return copyable(v.bars[at].Label) + "\t" + v.bars[at].Text
		}
		return ""
	}
	return v
}

func (v *barsView) show(bars []providers.Bar) {
	v.bars, v.longest = bars, 1e-9
	for _, bar := range bars {
		v.longest = max(v.longest, bar.Value)
	}
	v.rows.Update(len(bars), v.rows.Selected(), 0)
}

// showProfile profiles a table, and shows its columns above the histogram of the selected one.
func (t *tab) showProfile(table *inventory.Group) {
	jobs.Start(t.jobs, new(jobs.Slot), "Profiling "+texts.Escape(table.Name), func(job *jobs.Job) (*tables.Profile, error) {
		return t.conn.Profile(job, table, job.Report)
	}, func(profile *tables.Profile, err error) {
		if err != nil {
			t.app.failIn(nil, err)
			return
		}
		summary, grid, bars := explorer.ProfileTableOf(profile), newGridView(t), newBarsView()
		summary.Columns = summary.Columns[:len(summary.Columns)-1] // the histogram is drawn instead
		grid.onSelect = func() {
			if at := slices.IndexFunc(profile.Columns, func(c tables.ColumnProfile) bool { return grid.row() != nil && c.Name == grid.row()[0].Text }); at >= 0 {
				bars.show(profile.Columns[at].Histogram)
			}
		}
		grid.showTable(summary)
		t.app.dialogs.Show(&kit.Dialog{Title: "Profile of " + texts.Escape(table.Name), Width: 70, Dismiss: "Close", Focus: grid.rows,
			Body: kit.Frame(note(summary.Title+". "+strings.Join(profile.Notes, " ")), kit.Sized(0, 34, container.NewVSplit(grid.rows, bars.rows)), nil)})
	})
}
