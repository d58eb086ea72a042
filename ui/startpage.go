package ui

import (
	"cmp"
	"fmt"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/assets"
	"keyplan/internal/settings"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/ui/dialogs"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// startPage is what shows while no database is in front.
type startPage struct {
	root  fyne.CanvasObject
	focus kit.Focusable
}

// newStartPage is the list of connections, or the ways to begin while that is empty.
func newStartPage(a *App) *startPage {
	entries := a.startEntries()
	if len(entries) == 0 {
		return newWelcome(a)
	}
	list := newStartList(a, entries)
	more := kit.NewMenuButton("More", func() []*fyne.MenuItem {
		return []*fyne.MenuItem{
			fyne.NewMenuItem("Import Connections…", a.askImportConnections),
			fyne.NewMenuItem("Export Connections…", a.askExportConnections),
			fyne.NewMenuItemSeparator(),
			fyne.NewMenuItem("New Database…", a.askNewDatabase), fyne.NewMenuItem("Try the Sample", a.openSample),
		}
	})
	buttons := container.NewHBox(more, kit.NewButton("Open file…", theme.FolderOpenIcon(), a.askOpenFile),
		kit.NewPrimary("New connection", theme.ContentAddIcon(), func() { a.askConnect(workbench.Target{}, nil) }))
	header := kit.Column(kit.Beside(startHeading(), container.NewCenter(buttons)), kit.Pad(14, 0, list.search))
	page := kit.Pad(28, 16, kit.Frame(header, list.rows, nil))
	return &startPage{root: container.New(pageLayout{}, page), focus: list.search}
}

// pageLayout centres a page of full height, and keeps its lines short enough to follow.
type pageLayout struct{}

func (pageLayout) MinSize(objects []fyne.CanvasObject) fyne.Size { return objects[0].MinSize() }

func (pageLayout) Layout(objects []fyne.CanvasObject, room fyne.Size) {
	width := min(room.Width, 80*kit.Em())
	objects[0].Resize(fyne.NewSize(width, room.Height))
	objects[0].Move(fyne.NewPos(float32(int(room.Width-width)/2), 0))
}

func newWelcome(a *App) *startPage {
	path, address := kit.NewEntry("Path of a dump.rdb, .libredb, SQLite or DuckDB file"), kit.NewEntry("host:port or URL")
	openPath := func() {
		if typed := pane.TypedPath(path.Text); typed != "" {
			a.Open(typed)
		} else {
			a.askOpenFile()
		}
	}
	path.OnSubmitted = func(string) { openPath() }
	connect := func() { a.Open(address.Trimmed()) }
	address.OnSubmitted = func(string) { connect() }

	serverTitle := "Connect to a server"
	for _, engine := range a.bench.Engines {
		if engine.Server != nil && engine.Server.BareAddress {
			serverTitle = "Connect to " + engine.Title
			address.With(fmt.Sprintf("localhost:%d", engine.Server.DefaultPort))
		}
	}
	more := kit.NewButton("More options…", nil, func() {
		config, _ := a.bench.ParseAddress(address.Text) // what cannot be read leaves the form empty
		a.askConnect(workbench.Target{Profile: settings.Profile{Config: config}}, nil)
	})
	line := func(text string) *kit.Line { return kit.NewLine(text, kit.Body, kit.Muted) }
	page := container.NewVBox(
		kit.Pad(12, 0, startHeading()),
		startCard(serverTitle, address, more, kit.NewPrimary("Connect", nil, connect)),
		startCard("Open a file", path,
			kit.NewButton("Browse…", theme.FolderOpenIcon(), a.askOpenFile), kit.NewButton("Open", nil, openPath)),
		startCard("New here?", line("The sample is a private copy. Nothing you do to it is kept."),
			kit.NewButton("New database…", nil, a.askNewDatabase), kit.NewButton("Try the sample", nil, a.openSample)),
		startCard("Bring your connections", line("From RedisInsight, Tiny RDM or Another Redis Desktop Manager."),
			kit.NewButton("Import…", nil, a.askImportConnections)),
	)
	return &startPage{root: kit.Centred(54, kit.Pad(8, 8, page)), focus: path}
}

func startHeading() fyne.CanvasObject {
	icon := canvas.NewImageFromResource(fyne.NewStaticResource("keyplan.png", assets.Icon))
	icon.SetMinSize(fyne.NewSquareSize(52))
	words := kit.Column(kit.NewLine("Keyplan", kit.Large, kit.Ink),
		kit.NewLine("Look into a database, and change it without fear.", kit.Body, kit.Muted))
	return container.NewBorder(nil, nil, container.NewCenter(icon), nil, kit.Pad(2, 6, words))
}

func startCard(title string, main fyne.CanvasObject, buttons ...*kit.Button) fyne.CanvasObject {
	var after []fyne.CanvasObject
	for _, button := range buttons {
		after = append(after, kit.Sized(9.5, 0, button))
	}
	return kit.Card(container.NewVBox(kit.NewLine(title, kit.Bold, kit.Ink), kit.Pad(2, 4, kit.Beside(main, after...))))
}

func (a *App) askImportConnections() {
	dialogs.ImportConnections(a.env, a.bench, func() { a.show(nil) })
}

func (a *App) askExportConnections() { dialogs.ExportConnections(a.env, a.bench) }

// Saved shows the start page's list as it is now.
func (c connector) Saved() { c.app.refreshStartPage() }

func (a *App) refreshStartPage() {
	if a.current == nil {
		a.show(nil)
	}
}

// duplicateSaved opens the form of a new connection that is like a saved one, passwords included.
func (a *App) duplicateSaved(name string) {
	resolve := func(*jobs.Job) (workbench.Target, error) { return a.bench.Resolve(name) }
	pane.Load(a.env, new(jobs.Slot), "", resolve, func(target workbench.Target) {
		dialogs.Duplicate(connector{app: a}, a.env, a.bench, target)
	})
}

// groupChoices move a saved connection to another group.
func (a *App) groupChoices(s subject) (items []*fyne.MenuItem) {
	saved, _ := a.bench.Settings.Get().Connection(s.entry.target)
	for _, group := range append(a.bench.Groups(), "") {
		items = append(items, kit.Choice(cmp.Or(texts.Escape(group), "No Group"), group == saved.Group, func() {
			a.changeStartList(func() error {
				return a.bench.Settings.Update(func(stored *settings.Settings) {
					stored.UpdateConnection(saved.Name, func(p *settings.Profile) { p.Group = group })
				})
			})
		}))
	}
	return items
}

func (a *App) editSaved(name string) {
	resolve := func(*jobs.Job) (workbench.Target, error) { return a.bench.Resolve(name) }
	pane.Load(a.env, new(jobs.Slot), "", resolve, func(target workbench.Target) { a.askConnect(target, nil) })
}

func (a *App) removeRecent(target string) {
	a.changeStartList(func() error {
		return a.bench.Settings.Update(func(s *settings.Settings) { s.RemoveRecent(target) })
	})
}

func (a *App) askForget(name string) {
	const loss = "This removes the saved connection and its passwords. The database is not touched."
	a.env.Confirm("Forget "+texts.Escape(name)+"?", loss, "Forget", func() {
		a.changeStartList(func() error { return a.bench.Settings.ForgetConnection(name) })
	})
}

func (a *App) changeStartList(change func() error) {
	jobs.Do(a.jobs, new(jobs.Slot), "", func(*jobs.Job) error { return change() }, func(err error) {
		a.refreshStartPage()
		if err != nil {
			a.env.Fail(nil, err)
		}
	})
}
