package monitor

import (
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/panels"
	"keyplan/ui/grid"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// panelView is one panel, which keeps what it has found while another is in view.
type panelView struct {
	root  *fyne.Container
	env   *pane.Env
	panel panels.Panel
	slot  jobs.Slot
	// changed is told when the panel starts or stops.
	changed func()
	inView  bool
	// unseen is the latest report, if that came while the panel was out of view.
	unseen *panels.Report

	notes   *kit.Prose
	input   *kit.Entry
	start   *kit.Button
	problem *kit.Banner
	metrics *metricsView
	bars    *grid.Bars
	tables  *grid.Tables
	body    *kit.Holder
	both    *kit.Split
}

func newPanelView(host Host, env *pane.Env, panel panels.Panel, changed func()) *panelView {
	v := &panelView{
		env: env, panel: panel, changed: changed, input: kit.NewEntry(panel.Input), body: kit.NewHolder(),
		notes: kit.Note(""), problem: kit.NewBanner(kit.WarningTint, 6),
		metrics: newMetricsView(), bars: grid.NewBars(), tables: grid.NewTables(env),
	}
	v.input.OnSubmitted = func(string) { v.watch() }
	v.start = kit.NewPrimary("Start", nil, func() {
		if v.slot.Busy() {
			v.slot.Stop()
		} else {
			v.watch()
		}
	})
	v.bars.OnOpen = func(bar providers.Bar) {
		if panel.Input != "" {
			v.input.With(bar.Label)
			v.watch()
		}
	}
	v.tables.OnOpenKey = func(name string) { host.Open(env.Conn.KeyDocument(name)) }
	inputBox := kit.Sized(28, 0, v.input)
	controls := kit.Pad(2, 4, container.NewHBox(inputBox, kit.Sized(7, 0, v.start)))
	kit.SetVisible(inputBox, panel.Input != "")
	kit.SetVisible(controls, panel.Manual)
	v.both = kit.NewStackedSplit(v.bars.Rows, v.tables.Root, 0.5)
	header := kit.Pad(4, 6, kit.Column(kit.Note(panel.About), controls, v.problem.Container, v.metrics.drawing))
	footer := kit.Column(kit.Pad(0, 6, v.notes))
	if panel.Messages && !env.Conn.Marks().ReadOnly {
		footer.Objects = append(footer.Objects, kit.Rule(), publishBox(env))
	}
	v.root = kit.Frame(header, v.body.Container, footer)
	return v
}

func (v *panelView) enter() {
	v.inView = true
	if v.unseen != nil {
		problem := v.problem.Text()
		v.show(*v.unseen)
		v.problem.Set(problem)
	}
	if !v.panel.Manual {
		v.watch()
	}
}

func (v *panelView) leave() {
	v.inView = false
	if !v.panel.Messages {
		v.slot.Stop()
	}
}

func (v *panelView) watch() {
	v.metrics.series = map[string][]float64{}
	v.tables.Reset()
	v.show(panels.Report{})
	panel, input := v.panel, v.input.Text
	work := func(job *jobs.Job) error {
		return v.env.Conn.Watch(job, panel.ID, input, func(report panels.Report) { job.Post(func() { v.show(report) }) })
	}
	done := func(err error) {
		v.start.SetText("Start")
		v.changed()
		v.fail(err)
	}
	switch {
	case panel.Messages:
		jobs.Watch(v.env.Jobs, &v.slot, work, done)
	case panel.Live && !panel.Manual:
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
	default:
		jobs.Do(v.env.Jobs, &v.slot, panel.Title, work, done)
	}
	v.start.SetText("Stop")
	v.changed()
}

func (v *panelView) fail(err error) {
	if err != nil && providers.CodeOf(err) != providers.CodeStopped {
		v.problem.Set(workbench.Message(err))
		kit.Relayout(v.root)
	}
}

func (v *panelView) show(report panels.Report) {
	v.unseen = nil
	if !v.inView {
		v.unseen = &report
		return
	}
	v.problem.Set("")
	v.notes.Set(strings.Join(report.Notes, " "))
	v.metrics.show(report.Metrics)
	v.bars.Show(report.Bars)
	v.tables.Show(report.Tables)
	switch {
	case len(report.Bars) > 0 && len(report.Tables) > 0:
		v.body.Set(v.both.Container)
	case len(report.Bars) > 0:
		v.body.Set(v.bars.Rows)
	default:
		v.body.Set(v.tables.Root)
	}
	kit.Relayout(v.root)
}

// publishBox sends a message through the gate. What was typed stays, to be sent again.
func publishBox(env *pane.Env) fyne.CanvasObject {
	channel, message, slot := kit.NewEntry("Channel"), kit.NewEditor("Message", 1), new(jobs.Slot)
	publish := func() {
		action := providers.StreamAction{Op: providers.Publish, Key: channel.Text, Message: message.Text()}
		if action.Key == "" {
			env.Say("Give the channel to publish to.")
			env.Focus(channel)
		} else if !env.Refuses(slot) {
			work := func(job *jobs.Job) (string, error) { return env.Conn.ActOnStream(job, action, env.Asker(job)) }
			pane.Load(env, slot, "Publishing", work, env.Say)
		}
	}
	channel.OnSubmitted = func(string) { env.Focus(message) }
	message.Submitting(publish)
	button := kit.NewButton("Publish", theme.MailSendIcon(), publish)
	row := container.NewBorder(nil, nil, kit.Column(kit.Sized(14, 0, channel)), kit.Column(button), message)
	return kit.Pad(8, 10, row)
}
