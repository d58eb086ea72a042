package ui

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/internal/desktop"
	"keyplan/internal/settings"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// App is the window and its tabs.
type App struct {
	fyne    fyne.App
	window  fyne.Window
	bench   *workbench.Workbench
	jobs    *jobs.Group
	dialogs *kit.Dialogs

	// look is what is remembered of the window. It is saved on closing.
	look     settings.Window
	actions  []*action
	recovery recovery

	tabs []*tab
	// current is nil while the start page shows.
	current *tab
	strip   *kit.Tabs
	page    *fyne.Container
	notice  *kit.Banner
	status  *statusBar
	root    *fyne.Container
	// opening counts the connections being opened.
	opening int
	// lastFolder is where a path box was last used.
	lastFolder string
}

// Scheduler runs a function on the UI goroutine. It is called from any goroutine.
type Scheduler func(work func())

// New builds the window, and shows it.
func New(app fyne.App, bench *workbench.Workbench, schedule Scheduler) *App {
	a := &App{fyne: app, bench: bench, look: bench.Settings.Get().Window, page: container.NewStack()}
	a.look.Splits = maps.Collect(maps.All(a.look.Splits))
	a.recovery.app = a
	a.jobs = &jobs.Group{Runner: &jobs.Runner{Schedule: schedule, OnPanic: a.recovery.reportPanic, OnProgress: a.refreshStatus}}
	a.openWindow()

	a.dialogs = &kit.Dialogs{Canvas: a.window.Canvas()}
	a.strip = kit.NewTabs(a.showTabAt)
	a.strip.OnClose = func(index int) { a.closeTab(a.tabs[index]) }
	a.notice = kit.NewBanner(kit.WarningTint, 0)
	a.status = newStatusBar(a)
	// A page that does not fit scrolls. Fyne would make the window grow past the screen instead.
	a.root = kit.Frame(kit.Column(kit.Fill(kit.Surface, 0, a.strip), a.notice.Container), container.NewScroll(a.page), a.status.root)

	a.actions = a.actionTable()
	a.window.SetMainMenu(a.mainMenu())
	a.addKeypad()
	a.window.Canvas().SetOnTypedKey(a.typedKey)
	a.window.SetOnDropped(func(_ fyne.Position, uris []fyne.URI) { a.dropped(uris) })
	a.window.SetCloseIntercept(a.quit)
	a.window.SetContent(a.root)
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
		size = fyne.NewSize(1180, 740)
	}
	a.window.Resize(size)
	a.window.Show()
}

// Start opens the targets, or with none the tabs that were open last time.
func (a *App) Start(request desktop.Request) {
	if len(request.Targets) > 0 {
		a.openAll(request, nil)
	} else {
		a.restoreTabs(request)
	}
	if a.opening == 0 {
		a.show(nil)
	}
	a.refreshStatus()
}

// Close remembers the window and closes every connection.
func (a *App) Close() {
	size := a.window.Canvas().Size()
	a.look.Width, a.look.Height = size.Width, size.Height
	a.look.Tabs, a.look.Active = nil, 0
	a.jobs.Close()
	for _, t := range a.tabs {
		if text := t.conn.Target.Text(); text != "" {
			if t == a.current {
				a.look.Active = len(a.look.Tabs)
			}
			a.look.Tabs = append(a.look.Tabs, text)
		}
		t.close()()
	}
	if a.current != nil {
		a.current.rememberSplits()
	}
	a.bench.Remember(func(s *settings.Settings) { s.Window = a.look })
	a.recovery.finish()
}

func (a *App) applyTheme() {
	a.fyne.Settings().SetTheme(kit.Theme{Variant: a.look.Theme, Zoom: a.look.Zoom})
}

// changeLook keeps the page from Fyne, which would refresh each of its widgets once
// for every container around it, and refreshes it in a turn of its own.
func (a *App) changeLook(change func()) {
	change()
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

// split returns a divider at the place remembered under name.
func (a *App) split(name string, horizontal bool, usual float64, leading, trailing fyne.CanvasObject) *container.Split {
	split := container.NewVSplit(leading, trailing)
	split.Horizontal, split.Offset = horizontal, usual
	if offset := a.look.Splits[name]; offset > 0 && offset < 1 {
		split.Offset = offset
	}
	return split
}

// typedKey handles the keys that no widget has used.
func (a *App) typedKey(event *fyne.KeyEvent) {
	if front := a.dialogs.Front(); front != nil && event.Name == fyne.KeyEscape {
		front.Escape()
		return
	}
	for _, action := range a.actions {
		if action.key == event.Name && action.modifier == 0 {
			a.perform(action)
		}
	}
}

func (a *App) dropped(uris []fyne.URI) {
	for _, uri := range uris {
		a.Open(uri.Path())
	}
}

func (a *App) showTabAt(index int) {
	if index < len(a.tabs) {
		a.show(a.tabs[index])
	} else {
		a.show(nil)
	}
}

// show brings a tab to the front, or with nil the start page.
func (a *App) show(t *tab) {
	if a.current != nil && a.current != t {
		a.current.leave()
	}
	a.current = t
	title := "Keyplan"
	if t == nil {
		start := newStartPage(a)
		a.page.Objects = []fyne.CanvasObject{start.root}
		defer kit.Focus(start.path)
	} else {
		title = texts.Escape(t.conn.Target.Name) + " - " + title
		a.page.Objects = []fyne.CanvasObject{t.root}
		defer t.showPage()
	}
	a.page.Refresh()
	a.window.SetTitle(title)
	a.refreshStrip()
	a.refreshStatus()
}

// colours are what a connection can be marked with.
var colours = []struct {
	name string
	ink  fyne.ThemeColorName
}{{"green", kit.Green}, {"blue", kit.Blue}, {"purple", kit.Purple}, {"amber", kit.Amber}, {"red", kit.Red}}

// dotOf is a connection's own colour, or else red for production.
func dotOf(profile settings.Profile) fyne.ThemeColorName {
	for _, colour := range colours {
		if colour.name == profile.Colour {
			return colour.ink
		}
	}
	if profile.Production {
		return kit.Red
	}
	return theme.ColorNameInputBorder
}

func inkOfMarks(profile settings.Profile) fyne.ThemeColorName {
	if profile.Production {
		return kit.Red
	}
	return kit.Blue
}

func (a *App) refreshStrip() {
	var tabs []kit.Tab
	for _, t := range a.tabs {
		profile := t.conn.Target.Profile
		tabs = append(tabs, kit.Tab{Title: texts.Escape(profile.Name), Dot: dotOf(profile), Closable: true,
			Badge: strings.Join(profile.Marks(), ", "), BadgeInk: inkOfMarks(profile)})
	}
	selected := slices.Index(a.tabs, a.current)
	if selected < 0 {
		selected = len(tabs)
	}
	a.strip.Set(append(tabs, kit.Tab{Title: "+ Open"}), selected)
}

func (a *App) closeTab(t *tab) {
	a.afterAsking("Close", []*tab{t}, func() {
		if slices.Contains(a.tabs, t) {
			a.recovery.park(t)
			a.removeTab(t)
		}
	})
}

func (a *App) quit() {
	switch front := a.dialogs.Front(); {
	case front != nil && front.Title == "Quit now?":
	case front != nil && front.Changed != nil && front.Changed():
		a.confirm("Quit now?", "What you have typed into the open form is not saved.", "Quit", a.fyne.Quit)
	default:
		a.afterAsking("Quit", a.tabs, a.fyne.Quit)
	}
}

// afterAsking asks before leaving would cut work short.
func (a *App) afterAsking(verb string, tabs []*tab, leave func()) {
	for _, t := range tabs {
		if loss := t.unfinished(); loss != "" {
			a.confirm(verb+" now?", "On "+texts.Name(t.conn.Target.Name)+": "+loss, verb, leave)
			return
		}
	}
	leave()
}

func (a *App) removeTab(t *tab) {
	at := slices.Index(a.tabs, t)
	a.tabs = slices.Delete(a.tabs, at, at+1)
	t.rememberSplits()
	release := t.close()
	a.later(release)
	if a.current == t {
		a.current = nil
		a.showTabAt(max(0, min(at, len(a.tabs)-1)))
	}
	a.refreshStrip()
	a.recovery.changed()
}

// later does blocking work whose outcome nobody waits for.
func (a *App) later(work func()) {
	jobs.Do(a.jobs, new(jobs.Slot), "", func(*jobs.Job) error { work(); return nil }, func(error) { a.refreshStatus() })
}

// refreshStatus brings the status bar, the notices and the menus up to date.
func (a *App) refreshStatus() {
	if a.status == nil {
		return
	}
	if notices := a.bench.Notices(); len(notices) > 0 {
		a.notice.Set(strings.TrimSpace(a.notice.Text() + "\n" + strings.Join(notices, "\n")))
		kit.Relayout(a.root)
	}
	a.status.refresh()
	a.refreshMenus()
}

// stop stops the latest job that the user can see, or else puts the notices away.
func (a *App) stop() {
	if (a.current == nil || !a.current.jobs.Stop()) && !a.jobs.Stop() {
		a.notice.Set("")
		kit.Relayout(a.root)
	}
}
