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
)

// startPage is what shows while no database is in front.
type startPage struct {
	root          fyne.CanvasObject
	path, address *kit.Entry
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
		entries[i] = startEntry{target: target, detail: strings.TrimPrefix(filepath.Dir(target), "."), profile: settings.Profile{Name: filepath.Base(target)}}
		if profile, ok := stored.Connection(target); ok {
			entries[i] = startEntry{target: target, detail: a.bench.Location(profile.Config), profile: profile, saved: true}
		}
	}
	return entries
}

func newStartPage(a *App) *startPage {
	s := &startPage{path: kit.NewEntry("Path of a .libredb, SQLite or DuckDB file"), address: kit.NewEntry("host:port or URL")}
	openPath := func() {
		if path := typedPath(s.path.Text); path != "" {
			a.Open(path)
		} else {
			a.askOpenFile()
		}
	}
	s.path.OnSubmitted = func(string) { openPath() }
	s.address.OnSubmitted = func(address string) { a.Open(strings.TrimSpace(address)) }

	serverTitle := "Connect to a server"
	for _, engine := range a.bench.Engines {
		if engine.Server != nil && engine.Server.BareAddress {
			serverTitle = "Connect to " + engine.Title
			s.address.With(fmt.Sprintf("localhost:%d", engine.Server.DefaultPort))
		}
	}
	more := kit.NewButton("More options…", nil, func() {
		config, _ := a.bench.ParseAddress(s.address.Text) // what cannot be read leaves the form empty
		a.showConnectDialog(workbench.Target{Profile: settings.Profile{Config: config}}, nil)
	})
	card := func(title string, main fyne.CanvasObject, other, lead *kit.Button) fyne.CanvasObject {
		return kit.Card(container.NewVBox(kit.NewLine(title, kit.Bold, kit.Ink), kit.Pad(2, 4, kit.Beside(main, kit.Sized(10, 0, other), kit.Sized(8, 0, lead)))))
	}
	icon := canvas.NewImageFromResource(fyne.NewStaticResource("keyplan.png", assets.Icon))
	icon.SetMinSize(fyne.NewSquareSize(56))
	heading := container.NewBorder(nil, nil, container.NewCenter(icon), nil, kit.Pad(2, 6, kit.Column(kit.NewLine("Keyplan", kit.Large, kit.Ink),
		kit.NewLine("Look into a database, and change it without fear.", kit.Body, kit.Muted))))

	page := container.NewVBox(
		kit.Pad(8, 0, heading),
		card("Open a file", s.path, kit.NewButton("Browse…", theme.FolderOpenIcon(), a.askOpenFile), kit.NewPrimary("Open", nil, openPath)),
		card(serverTitle, s.address, more, kit.NewPrimary("Connect", nil, func() { s.address.OnSubmitted(s.address.Text) })),
		card("New here?", kit.NewLine("The sample is a private copy. Nothing you do to it is kept.", kit.Body, kit.Muted),
			kit.NewButton("New database…", nil, a.askNewDatabase), kit.NewButton("Try the sample", nil, func() { a.Open(workbench.SampleTarget) })),
	)
	if entries := a.startEntries(); len(entries) > 0 {
		page.Add(kit.Card(container.NewVBox(kit.NewLine("Recent and saved", kit.Bold, kit.Ink), kit.Sized(0, 1.95*float32(min(len(entries), 7)), a.startList(entries)))))
	}
	s.root = kit.Centred(52, kit.Pad(8, 8, page))
	return s
}

func (a *App) startList(entries []startEntry) *kit.Rows {
	rows := kit.NewRows(func(p *kit.Painter, row int, _, y, height float32) {
		entry, em := entries[row], kit.Em()
		p.Box(8, y+height/2-0.3*em, 0.6*em, 0.6*em, 0.3*em, dotOf(entry.profile))
		right := p.TextBefore(p.Size.Width-8, y, height, "•••", kit.Caption, kit.Muted)
		right = p.TextBefore(right-em, y, height, strings.Join(entry.profile.Marks(), ", "), kit.Caption, inkOfMarks(entry.profile))
		p.Text(2*em, y, height, kit.Body.FitMiddle(texts.Escape(entry.profile.Name), 16*em), kit.Body, kit.Ink)
		p.Text(19*em, y, height, kit.Body.FitMiddle(texts.Escape(entry.detail), right-20*em), kit.Body, kit.Muted)
	})
	rows.Reset(len(entries), -1)
	rows.OnActivate = func(row int) { a.Open(entries[row].target) }
	rows.OnMenu = func(row int, at fyne.Position) { kit.ShowMenu(rows, at, a.startMenu(entries[row])) }
	rows.OnTap = func(row int, x float32) {
		if x < rows.Size().Width-2*theme.IconInlineSize() {
			rows.OnActivate(row)
		} else {
			rows.OnMenu(row, rows.Below(row, x))
		}
	}
	return rows
}

func (a *App) startMenu(entry startEntry) []*fyne.MenuItem {
	change := func(work func() error) {
		jobs.Do(a.jobs, new(jobs.Slot), "", func(*jobs.Job) error { return work() }, func(err error) {
			if a.current == nil {
				a.show(nil)
			}
			if err != nil {
				a.failIn(nil, err)
			}
		})
	}
	items := []*fyne.MenuItem{menuItem("Open", func() { a.Open(entry.target) })}
	if !entry.saved {
		return append(items, menuItem("Remove from this list", func() {
			change(func() error {
				return a.bench.Settings.Update(func(s *settings.Settings) { s.RemoveRecent(entry.target) })
			})
		}))
	}
	return append(items,
		menuItem("Edit…", func() {
			jobs.Start(a.jobs, new(jobs.Slot), "", func(*jobs.Job) (workbench.Target, error) { return a.bench.Resolve(entry.target) },
				func(target workbench.Target, _ error) { a.showConnectDialog(target, nil) })
		}),
		menuItem("Forget…", func() {
			a.confirm("Forget "+texts.Escape(entry.target)+"?", "This removes the saved connection and its passwords. The database is not touched.", "Forget", func() {
				change(func() error { return a.bench.Settings.ForgetConnection(entry.target) })
			})
		}))
}
