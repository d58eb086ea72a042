package ui

import (
	"cmp"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/internal/workbench"
	"keyplan/ui/console"
	"keyplan/ui/editor"
	"keyplan/ui/history"
	"keyplan/ui/kit"
	"keyplan/ui/monitor"
	"keyplan/ui/pane"
	"keyplan/ui/planview"
	"keyplan/ui/results"
)

// page is one of the titles above a tab's main area.
type page int

const (
	planPage page = iota
	consolePage
	monitorPage
	historyPage
)

// pages is the area beside the explorer: the plan or the console above the results,
// or else the monitor or the history.
type pages struct {
	env  *pane.Env
	root fyne.CanvasObject

	plan    *planview.View
	console *console.View
	monitor *monitor.View
	history *history.View
	results *results.View

	strip         *kit.Tabs
	body, editors *kit.Holder
	// divider parts editors from the results. unfolded is its place before [pages.fold] moved it.
	divider  *container.Split
	unfolded float64
}

func newPages(t *tab) *pages {
	bench := t.app.bench
	p := &pages{
		env: t.env, body: kit.NewHolder(), editors: kit.NewHolder(),
		plan: planview.New(t, t.env, t.runner, bench), console: console.New(t.env, t.runner, bench.History),
		monitor: monitor.New(t, t.env), history: history.New(t, t.env, bench.History), results: results.New(t, t.env),
	}
	p.strip = kit.NewTabs(func(int) { p.enter() }, "Plan", "Console", "Monitor", "History")
	p.divider = container.NewVSplit(p.editors.Container, p.results.Root)
	p.divider.Offset = 0.41
	p.root = kit.Frame(p.strip, p.body.Container, nil)
	return p
}

func (p *pages) front() page { return page(p.strip.Selected()) }

func (p *pages) showsResults() bool { return p.front() == planPage || p.front() == consolePage }

func (p *pages) show(front page) { p.strip.Select(int(front)) }

// enter shows the page that is chosen, and lets it start.
func (p *pages) enter() {
	p.monitor.Leave()
	switch p.front() {
	case planPage:
		p.editors.Set(p.plan.Root)
		p.body.Set(p.divider)
		p.plan.Enter()
	case consolePage:
		p.fold(false)
		p.editors.Set(p.console.Root)
		p.body.Set(p.divider)
		p.console.Enter()
	case monitorPage:
		p.body.Set(p.monitor.Root)
		p.monitor.Enter()
	case historyPage:
		p.body.Set(p.history.Root)
		p.history.Enter()
	}
}

// revealResults leaves a page that has no results below it. The keyboard stays where it is, if that is still in view.
func (p *pages) revealResults() {
	if p.showsResults() {
		return
	}
	focused, _ := p.env.Dialogs.Canvas.Focused().(*kit.Rows)
	p.show(planPage)
	if focused != nil {
		p.env.Focus(focused)
	}
}

func (p *pages) open(document *workbench.Document) {
	p.revealResults()
	p.fold(p.front() == planPage && p.plan.Empty())
	p.results.Open(document)
}

// fold gives the results the room of a plan that has nothing to show, or gives it back.
func (p *pages) fold(folded bool) {
	switch {
	case folded && p.divider.Offset > 0:
		p.unfolded = p.divider.Offset
		p.plan.Details.Hide()
		p.divider.SetOffset(0)
	case !folded && !p.plan.Details.Visible():
		p.plan.Details.Show()
		p.divider.SetOffset(cmp.Or(p.divider.Offset, p.unfolded))
	}
}

func (p *pages) focusObjective() {
	p.show(planPage)
	p.plan.Objective.SelectAll()
}

// run runs the editor that is in view.
func (p *pages) run(how func(*editor.Editor)) {
	switch {
	case p.front() == consolePage:
		how(p.console.Editor)
	case p.front() == planPage && p.plan.Editor() != nil:
		how(p.plan.Editor())
	default:
		p.env.Say("There is nothing to run. Draft a statement, or type one in the console.")
	}
}

// inherit takes over what was typed in a tab that this one replaces.
func (p *pages) inherit(old *pages) {
	p.plan.Objective.With(old.plan.Objective.Text)
	p.console.Inherit(old.console)
}
