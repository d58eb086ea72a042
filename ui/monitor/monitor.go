// Package monitor is the pane with the panels that the engine declares. A panel runs only while it is in view.
package monitor

import (
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/panels"
	"keyplan/ui/grid"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// Host is what the monitor needs of its tab.
type Host interface {
	// Open loads a document and shows it.
	Open(*workbench.Document)
}

// View is the monitor of one connection.
type View struct {
	Root *fyne.Container

	env    *pane.Env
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
	bars               *grid.Bars
	tables             *grid.Tables
	body               *kit.Holder
	both               *container.Split
}

// New returns a monitor that does nothing until [View.Enter].
func New(host Host, env *pane.Env) *View {
	list, err := env.Conn.Panels()
	if err != nil {
		return &View{Root: container.NewCenter(kit.NewWord(workbench.Message(err), kit.Body, kit.Muted))}
	}
	v := &View{
		env: env, panels: list, typed: map[string]string{}, input: kit.NewEntry(""), body: kit.NewHolder(),
		about: kit.Note(""), notes: kit.Note(""), problem: kit.NewBanner(kit.WarningTint, 6),
		metrics: newMetricsView(), bars: grid.NewBars(), tables: grid.NewTables(env),
	}
	var titles []string
	for _, panel := range list {
		titles = append(titles, panel.Title)
	}
	v.strip = kit.NewTabs(func(int) { v.choose() }, titles...)
	v.input.OnChanged = func(text string) { v.typed[v.panel().Title] = text }
	v.input.OnSubmitted = func(string) { v.watch() }
	v.start = kit.NewPrimary("Start", nil, func() {
		if v.slot.Busy() {
			v.slot.Stop()
		} else {
			v.watch()
		}
	})
	v.bars.OnOpen = func(bar providers.Bar) {
		if v.panel().Input != "" {
			v.input.With(bar.Label)
			v.watch()
		}
	}
	v.tables.OnOpenKey = func(name string) { host.Open(env.Conn.KeyDocument(name)) }
	v.inputBox = kit.Sized(28, 0, v.input)
	v.controls = kit.Pad(2, 4, container.NewHBox(v.inputBox, kit.Sized(7, 0, v.start)))
	v.both = container.NewVSplit(v.bars.Rows, v.tables.Root)
	header := kit.Pad(4, 6, kit.Column(v.about, v.controls, v.problem.Container, v.metrics.drawing))
	v.Root = kit.Frame(kit.Column(v.strip, header), v.body.Container, kit.Pad(0, 6, v.notes))
	return v
}

func (v *View) panel() panels.Panel { return v.panels[v.strip.Selected()] }

// Enter is called when the monitor comes into view.
func (v *View) Enter() {
	if v.panels == nil {
		return
	}
	// What a costly panel has found stays until it is started again.
	if v.about.Text() == "" || !v.panel().Manual {
		v.choose()
	}
	v.env.Focus(v.strip)
}

// Leave stops the panel.
func (v *View) Leave() { v.slot.Stop() }

func (v *View) choose() {
	panel := v.panel()
	v.slot.Drop()
	v.about.Set(panel.About)
	v.input.With(v.typed[panel.Title])
	v.input.SetPlaceHolder(panel.Input)
	kit.SetVisible(v.inputBox, panel.Input != "")
	kit.SetVisible(v.controls, panel.Manual)
	v.start.SetText("Start")
	v.controls.Refresh()
	v.reset()
	if !panel.Manual {
		v.watch()
	}
}

func (v *View) reset() {
	v.metrics.series = map[string][]float64{}
	v.tables.Reset()
	v.show(panels.Report{})
}

func (v *View) watch() {
	v.reset()
	panel, input := v.panel(), v.input.Text
	work := func(job *jobs.Job) error {
		return v.env.Conn.Watch(job, panel.ID, input, func(report panels.Report) { job.Post(func() { v.show(report) }) })
	}
	done := func(err error) {
		v.start.SetText("Start")
		v.fail(err)
	}
	if panel.Live && !panel.Manual {
		jobs.Watch(v.env.Jobs, &v.slot, func(job *jobs.Job) error {
			// A server that has gone may come back.
			for pause := time.Duration(0); job.Settle(pause) == nil; pause = 2 * time.Second {
				err := work(job)
				if providers.CodeOf(err) != providers.CodeConnection {
					return err
				}
				job.Post(func() { v.fail(err) })
			}
			return nil
		}, done)
	} else {
		jobs.Do(v.env.Jobs, &v.slot, panel.Title, work, done)
	}
	v.start.SetText("Stop")
}

func (v *View) fail(err error) {
	if code := providers.CodeOf(err); err != nil && code != providers.CodeStopped {
		v.problem.Set(workbench.Message(err) + " (" + string(code) + ")")
		kit.Relayout(v.Root)
	}
}

func (v *View) show(report panels.Report) {
	v.problem.Set("")
	v.notes.Set(strings.Join(report.Notes, " "))
	v.metrics.show(report.Metrics)
	v.bars.Show(report.Bars)
	v.tables.Show(report.Tables)
	switch {
	case len(report.Bars) > 0 && len(report.Tables) > 0:
		v.body.Set(v.both)
	case len(report.Bars) > 0:
		v.body.Set(v.bars.Rows)
	default:
		v.body.Set(v.tables.Root)
	}
	kit.Relayout(v.Root)
}
