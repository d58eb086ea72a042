package ui

import (
	"maps"
	"strings"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/internal/desktop"
	"keyplan/internal/settings"
	"keyplan/internal/workbench"
	"keyplan/ui/dialogs"
	"keyplan/ui/guard"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// App is the window and its tabs.
type App struct {
	fyne   fyne.App
	window fyne.Window
	bench  *workbench.Workbench
	// jobs and env are for what belongs to no tab.
	jobs *jobs.Group
	env  *pane.Env

	// look is what is remembered of the window. It is saved on closing.
	look     settings.Window
	actions  []*action
	recovery recovery

	tabs []*tab
	// current is nil while the start page shows.
	current *tab
	strip   *kit.Tabs
	page    *kit.Holder
	notice  *kit.Banner
	status  *statusBar
	root    *fyne.Container
}

// Scheduler runs a function on the UI goroutine. It is called from any goroutine.
type Scheduler func(work func())

// New builds the window, and shows it.
func New(app fyne.App, bench *workbench.Workbench, schedule Scheduler) *App {
	a := &App{fyne: app, bench: bench, look: bench.Settings.Get().Window, page: kit.NewHolder()}
	a.look.Splits = maps.Collect(maps.All(a.look.Splits))
	a.recovery = recovery{app: a, reports: map[string]bool{}}
	a.jobs = &jobs.Group{Runner: &jobs.Runner{Schedule: schedule, OnChange: a.refresh}}
	a.openWindow()
	a.env = &pane.Env{
		Jobs: a.jobs, Dialogs: &kit.Dialogs{Canvas: a.window.Canvas()}, Say: a.say, Focus: a.focus,
		Folder: &pane.Folder{Recent: func() []string { return bench.Settings.Get().Recent }},
	}

	a.strip = kit.NewTabs(a.showTabAt)
	a.strip.OnClose = func(index int) { a.closeTab(a.tabs[index]) }
	a.notice = kit.NewBanner(kit.WarningTint, 0)
	a.status = newStatusBar(a)
	// A page that does not fit scrolls. Fyne would make the window grow past the screen instead.
	page := container.NewScroll(a.page.Container)
	a.root = kit.Frame(kit.Column(kit.Fill(kit.Surface, 0, a.strip), a.notice.Container), page,
		kit.Column(kit.Rule(), a.status.root))

	a.actions = a.actionTable()
	a.window.SetMainMenu(a.mainMenu())
	a.addKeypad()
	a.window.Canvas().SetOnTypedKey(a.typedKey)
	a.window.SetOnDropped(a.dropped)
	a.window.SetCloseIntercept(guard.Func(a.quit))
	a.window.SetContent(kit.WithTips(a.root))
	// The report waits for its turn, as the panic may have come from within a painting.
	guard.OnPanic(func(p guard.Panic) { schedule(guard.Func(func() { a.recovery.reportPanic(p) })) })
	return a
}

// openWindow shows the window while it is empty. Starting OpenGL and parsing the fonts
// are most of the start, and so they happen at once.
func (a *App) openWindow() {
	a.applyTheme()
	var fonts sync.WaitGroup
	fonts.Go(kit.LoadFonts)
	defer fonts.Wait()
	a.window = a.fyne.NewWindow("Keyplan")
	a.window.SetPadded(false)
	a.window.SetMaster()
	size := fyne.NewSize(a.look.Width, a.look.Height)
	if size.Width < 400 || size.Height < 300 {
		size = fyne.NewSize(1240, 760)
	}
	a.window.Resize(size)
	a.window.Show()
}

// Start opens the targets, or with none the tabs that were open last time.
func (a *App) Start(request desktop.Request) {
	switch {
	case len(request.Targets) > 0:
		a.openAll(request, func() {})
	case len(a.look.Tabs) > 0:
		a.restoreTabs(request)
	default:
		a.show(nil)
	}
	jobs.Watch(a.jobs, new(jobs.Slot), func(job *jobs.Job) error {
		a.bench.WatchMarks(job, func() { job.Post(a.refresh) })
		return nil
	}, func(error) {})
	a.refresh()
}

// Close remembers the window and closes every connection.
func (a *App) Close() {
	size := a.window.Canvas().Size()
	a.look.Width, a.look.Height = size.Width, size.Height
	a.look.Tabs, a.look.Active = nil, 0
	a.jobs.Close()
	if a.current != nil {
		a.current.leave()
	}
	for _, t := range a.tabs {
		if text := t.env.Conn.Target.Text(); text != "" {
			if t == a.current {
				a.look.Active = len(a.look.Tabs)
			}
			a.look.Tabs = append(a.look.Tabs, text)
		}
		release := t.close()
		release()
	}
	a.bench.Remember(func(s *settings.Settings) { s.Window = a.look })
	a.recovery.finish()
}

func (a *App) applyTheme() {
	a.fyne.Settings().SetTheme(kit.Theme{Variant: a.look.Theme, Zoom: a.look.Zoom})
}

// changeLook keeps the page from Fyne, which would refresh each of its widgets once
// for every container around it, and refreshes it in a turn of its own.
func (a *App) changeLook(variant string, zoom int) {
	a.look.Theme, a.look.Zoom = variant, zoom
	page := a.page.Objects
	a.page.Objects = nil
	a.applyTheme()
	a.page.Objects = page
	a.jobs.Post(func() {
		// Fyne moves the content below a taller menu bar, and leaves its size as it was.
		a.window.MainMenu().Refresh()
		a.root.Refresh()
	})
}

func (a *App) showModelSettings() {
	dialogs.ModelSettings(a.env, a.bench, func() {
		for _, t := range a.tabs {
			t.plan.RefreshHint()
		}
	})
}

func (a *App) dropped(_ fyne.Position, uris []fyne.URI) {
	defer guard.Recover()
	for _, uri := range uris {
		a.Open(uri.Path())
	}
}

// message is the status bar's line for what is in front.
func (a *App) message() *string {
	if a.current == nil {
		return &a.status.startMessage
	}
	return &a.current.message
}

func (a *App) say(message string) {
	*a.message() = message
	a.refresh()
}

func (a *App) focus(target kit.Focusable) {
	if a.env.Dialogs.Front() == nil {
		kit.Focus(target)
	}
}

// refresh brings all that is around the panes up to date. It repaints only what has changed.
func (a *App) refresh() {
	if notices := a.bench.Notices(); len(notices) > 0 {
		a.notice.Set(strings.TrimSpace(a.notice.Text() + "\n" + strings.Join(notices, "\n")))
		kit.Relayout(a.root)
	}
	if t := a.current; t != nil {
		t.refresh()
	}
	a.refreshStrip()
	a.status.refresh()
	a.refreshMenus()
}

// stop stops the latest job that the user can see, or else empties the search box that has the
// keyboard, or else puts the draft and the notices away.
func (a *App) stop() {
	stopped := (a.current != nil && a.current.env.Jobs.Stop()) || a.jobs.Stop() ||
		kit.ClearSearch(a.window.Canvas().Focused())
	if !stopped {
		if a.current != nil {
			a.current.plan.Fold()
		}
		a.notice.Set("")
		kit.Relayout(a.root)
	}
}

func (a *App) quit() {
	switch front := a.env.Dialogs.Front(); {
	case front != nil && front.Title == "Quit now?":
	case front != nil && front.Changed != nil && front.Changed():
		a.env.Confirm("Quit now?", "What you have typed into the open form is not saved.", "Quit", a.fyne.Quit)
	default:
		a.afterAsking("Quit", a.tabs, a.fyne.Quit)
	}
}
