package ui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/assets"
	"keyplan/internal/settings"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// startPage is what shows while no database is in front.
type startPage struct {
	root fyne.CanvasObject
	path *kit.Entry
}

// startEntry is a recent file or a saved connection.
type startEntry struct {
	target, detail string
	profile        settings.Profile
	saved          bool
}

// startEntries lists what was opened lately, then the other saved connections.
func (a *App) startEntries() []startEntry {
	stored := a.bench.Settings.Get()
	targets := slices.Clone(stored.Recent)
	for _, profile := range stored.Connections {
		if !slices.Contains(targets, profile.Name) {
			targets = append(targets, profile.Name)
		}
	}
	entries := make([]startEntry, len(targets))
	for i, target := range targets {
		folder := strings.TrimPrefix(filepath.Dir(target), ".")
		entries[i] = startEntry{target: target, detail: folder, profile: settings.Profile{Name: filepath.Base(target)}}
		if profile, ok := stored.Connection(target); ok {
			entries[i] = startEntry{target: target, detail: a.bench.Location(profile.Config), profile: profile, saved: true}
		}
	}
	return entries
}

func newStartPage(a *App) *startPage {
	s := &startPage{path: kit.NewEntry("Path of a .libredb, SQLite or DuckDB file")}
	address := kit.NewEntry("host:port or URL")
	openPath := func() {
		if path := pane.TypedPath(s.path.Text); path != "" {
			a.Open(path)
		} else {
			a.askOpenFile()
		}
	}
	s.path.OnSubmitted = func(string) { openPath() }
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
	page := container.NewVBox(
		kit.Pad(8, 0, startHeading()),
		startCard("Open a file", s.path,
			kit.NewButton("Browse…", theme.FolderOpenIcon(), a.askOpenFile), kit.NewPrimary("Open", nil, openPath)),
		startCard(serverTitle, address, more, kit.NewPrimary("Connect", nil, connect)),
		startCard("New here?", kit.NewLine("The sample is a private copy. Nothing you do to it is kept.", kit.Body,
			kit.Muted),
			kit.NewButton("New database…", nil, a.askNewDatabase), kit.NewButton("Try the sample", nil, a.openSample)),
	)
	if entries := a.startEntries(); len(entries) > 0 {
		list := kit.Sized(0, 1.95*float32(min(len(entries), 7)), a.startList(entries))
		page.Add(kit.Card(container.NewVBox(kit.NewLine("Recent and saved", kit.Bold, kit.Ink), list)))
	}
	s.root = kit.Centred(52, kit.Pad(8, 8, page))
	return s
}

func startHeading() fyne.CanvasObject {
	icon := canvas.NewImageFromResource(fyne.NewStaticResource("keyplan.png", assets.Icon))
	icon.SetMinSize(fyne.NewSquareSize(56))
	words := kit.Column(kit.NewLine("Keyplan", kit.Large, kit.Ink),
		kit.NewLine("Look into a database, and change it without fear.", kit.Body, kit.Muted))
	return container.NewBorder(nil, nil, container.NewCenter(icon), nil, kit.Pad(2, 6, words))
}

func startCard(title string, main fyne.CanvasObject, other, lead *kit.Button) fyne.CanvasObject {
	row := kit.Beside(main, kit.Sized(10, 0, other), kit.Sized(8, 0, lead))
	return kit.Card(container.NewVBox(kit.NewLine(title, kit.Bold, kit.Ink), kit.Pad(2, 4, row)))
}

func (a *App) startList(entries []startEntry) *kit.Rows {
	rows := kit.NewRows(func(p *kit.Painter, row int, _, y, height float32) {
		entry, em := entries[row], kit.Em()
		p.Box(8, y+height/2-0.3*em, 0.6*em, 0.6*em, 0.3*em, inkOf(entry.profile.Colour, entry.profile.Production))
		right := p.TextBefore(p.Size.Width-8, y, height, "•••", kit.Caption, kit.Muted)
		marks := strings.Join(entry.profile.Marks(), ", ")
		right = p.TextBefore(right-em, y, height, marks, kit.Caption, inkOfMarks(entry.profile.Production))
		p.Text(2*em, y, height, kit.Body.FitMiddle(texts.Escape(entry.profile.Name), 16*em), kit.Body, kit.Ink)
		p.Text(19*em, y, height, kit.Body.FitMiddle(texts.Escape(entry.detail), right-20*em), kit.Body, kit.Muted)
	})
	rows.Reset(len(entries), -1)
	rows.OnActivate = func(row int) { a.Open(entries[row].target) }
	rows.OnMenu = func(row int, at fyne.Position) {
		kit.ShowMenu(rows, at, a.contextMenu(pane.StartMenu, func() subject { return subject{entry: entries[row]} }))
	}
	rows.OnTap = func(row int, x float32) {
		if x < rows.Size().Width-2*theme.IconInlineSize() {
			rows.OnActivate(row)
		} else {
			rows.OnMenu(row, rows.Below(row, x))
		}
	}
	return rows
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
		if a.current == nil {
			a.show(nil)
		}
		if err != nil {
			a.env.Fail(nil, err)
		}
	})
}
