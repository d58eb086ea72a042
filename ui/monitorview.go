package ui

import (
	"slices"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/panels"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// monitorView shows the panels that the engine declares. A panel runs only while it is in view.
type monitorView struct {
	tab    *tab
	root   fyne.CanvasObject
	panels []panels.Panel
	slot   jobs.Slot
	// typed is the input of each panel, by its title.
	typed map[string]string

	strip              *kit.Tabs
	about, notes       *kit.Prose
	input              *kit.Entry
	start              *kit.Button
	controls, inputBox *fyne.Container
	problem            *kit.Banner
	metrics            *metricsView
	bars               *barsView
	tables             *tablesView
	body, frame        *fyne.Container
	both               fyne.CanvasObject
}

func newMonitorView(t *tab) *monitorView {
	v := &monitorView{tab: t, typed: map[string]string{}}
	var err error
	if v.panels, err = t.conn.Panels(); err != nil {
		v.root = container.NewCenter(kit.NewWord(workbench.Message(err), kit.Body, kit.Muted))
		return v
	}
	var titles []string
	for _, panel := range v.panels {
		titles = append(titles, panel.Title)
	}
	v.strip = kit.NewTabs(func(int) { v.choose() }, titles...)
	v.about, v.notes, v.problem = note(""), note(""), kit.NewBanner(kit.WarningTint, 6)
	v.input = kit.NewEntry("")
	v.input.OnChanged = func(text string) { v.typed[v.panel().Title] = text }
	v.inputBox = kit.Sized(28, 0, v.input)
	v.input.OnSubmitted = func(string) { v.watch() }
	v.start = kit.NewPrimary("Start", nil, func() {
		if v.slot.Busy() {
			v.slot.Stop()
		} else {
			v.watch()
		}
	})
	v.controls = kit.Pad(2, 4, container.NewHBox(v.inputBox, kit.Sized(7, 0, v.start)))
	v.metrics, v.bars, v.tables, v.body = newMetricsView(), newBarsView(), newTablesView(t), container.NewStack()
	v.bars.rows.OnActivate = func(row int) {
		if v.panel().Input != "" {
			v.input.With(v.bars.bars[row].Label)
			v.watch()
		}
	}
	v.bars.rows.OnTap = func(row int, _ float32) { v.bars.rows.OnActivate(row) }
	v.both = container.NewVSplit(v.bars.rows, container.NewStack())
	v.frame = kit.Frame(kit.Column(v.strip, kit.Pad(4, 6, kit.Column(v.about, v.controls, v.problem.Container, v.metrics.drawing))), v.body, kit.Pad(0, 6, v.notes))
	v.root = v.frame
	return v
}

func (v *monitorView) panel() panels.Panel { return v.panels[v.strip.Selected()] }

func (v *monitorView) enter() {
	if v.panels == nil {
		return
	}
	// What a costly panel has found stays until it is started again.
	if v.about.Text() == "" || !v.panel().Manual {
		v.choose()
	}
	v.tab.focus(v.strip)
}

func (v *monitorView) leave() { v.slot.Stop() }

func (v *monitorView) choose() {
	panel := v.panel()
	v.slot.Drop()
	v.about.Set(panel.About)
	v.input.With(v.typed[panel.Title])
	v.input.SetPlaceHolder(panel.Input)
	kit.SetVisible(v.inputBox, panel.Input != "")
	kit.SetVisible(v.controls, panel.Manual)
	v.start.SetText("Start")
	kit.Relayout(v.controls.Objects[0].(*fyne.Container))
	v.reset()
	if !panel.Manual {
		v.watch()
	}
}

func (v *monitorView) reset() {
	v.metrics.series = map[string][]float64{}
	v.tables.grid.reset(nil, 0)
	v.show(panels.Report{})
}

func (v *monitorView) watch() {
	v.reset()
	panel := v.panel()
	input := v.input.Text
	work := func(job *jobs.Job) error {
		return v.tab.conn.Watch(job, panel.ID, input, func(report panels.Report) { job.Post(func() { v.show(report) }) })
	}
	done := func(err error) {
		v.start.SetText("Start")
		v.fail(err)
	}
	if panel.Live && !panel.Manual {
		jobs.Watch(v.tab.jobs, &v.slot, func(job *jobs.Job) error {
			// A server that has gone may come back.
			for {
				err := work(job)
				if providers.CodeOf(err) != providers.CodeConnection {
					return err
				}
				if job.Post(func() { v.fail(err) }); job.Settle(2*time.Second) != nil {
					return nil
				}
			}
		}, done)
	} else {
		jobs.Do(v.tab.jobs, &v.slot, panel.Title, work, done)
	}
	v.start.SetText("Stop")
}

func (v *monitorView) fail(err error) {
	if code := providers.CodeOf(err); err != nil && code != providers.CodeStopped {
		v.problem.Set(workbench.Message(err) + " (" + string(code) + ")")
		kit.Relayout(v.frame)
	}
}

func (v *monitorView) show(report panels.Report) {
	v.problem.Set("")
	v.notes.Set(strings.Join(report.Notes, " "))
	v.metrics.show(report.Metrics)
	v.bars.show(report.Bars)
	v.tables.show(report.Tables)
	var body fyne.CanvasObject
	switch below := v.both.(*container.Split).Trailing.(*fyne.Container); {
	case len(report.Bars) > 0 && len(report.Tables) > 0:
		body = v.both
		setPage(below, v.tables.root)
	case len(report.Bars) > 0:
		body = v.bars.rows
	default:
		body = v.tables.root
	}
	if !slices.Contains(v.body.Objects, body) {
		v.bars.rows.Move(fyne.Position{})
		setPage(v.body, body)
		body.Refresh()
	}
	kit.Relayout(v.frame)
}

// tablesView shows one of several small tables.
type tablesView struct {
	root   *fyne.Container
	strip  *kit.Tabs
	grid   *gridView
	tables []providers.Table
}

func newTablesView(t *tab) *tablesView {
	v := &tablesView{grid: newGridView(t)}
	v.strip = kit.NewTabs(func(int) {
		v.grid.reset(nil, 0)
		v.show(v.tables)
	})
	v.grid.rows.OnActivate = func(int) {
		if v.grid.shown.Source.Keyed && t.app.dialogs.Front() == nil {
			t.results.showKey(v.grid.row()[0].Text)
			return
		}
		text := v.grid.cell().Text
		if len(text) <= usualColumnWidth*2/3 {
			return // all of it is in view
		}
		dialog, _ := t.app.textDialog(texts.Escape(v.grid.shown.Columns[v.grid.column]), nil, func() string { return text })
		t.app.dialogs.Show(dialog)
	}
	v.root = kit.Frame(v.strip, v.grid.rows, nil)
	return v
}

func (v *tablesView) show(tables []providers.Table) {
	v.tables = tables
	kit.SetVisible(v.root, len(tables) > 0)
	if len(tables) == 0 {
		return
	}
	tabs := make([]kit.Tab, len(tables))
	for i, table := range tables {
		tabs[i].Title = table.Title
	}
	v.strip.Set(tabs, min(v.strip.Selected(), len(tables)-1))
	kit.SetVisible(v.strip, len(tables) > 1)
	v.grid.showTable(tables[v.strip.Selected()])
	kit.Relayout(v.root)
}
