package ui

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/internal/settings"
	"keyplan/internal/texts"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// startEntry is a row of the start page: a saved connection, a recent target, or a heading.
type startEntry struct {
	// target is "" for a heading.
	target  string
	profile settings.Profile
	saved   bool
	// typed says that the target is the text of the search box, which may hold a password.
	typed bool
	// These are the columns after the name.
	address, database, engine string
}

// startEntries lists the saved connections by group and name, and then what else was opened lately.
func (a *App) startEntries() (entries []startEntry) {
	stored := a.bench.Settings.Get()
	for _, profile := range stored.Connections {
		entry := startEntry{target: profile.Name, profile: profile, saved: true, address: a.bench.Location(profile.Config)}
		entry.profile.Group = cmp.Or(profile.Group, ungrouped)
		if engine := a.bench.Engine(profile.Config.Engine); engine != nil {
			entry.engine = engine.Title
			if engine.Server != nil {
				entry.database = cmp.Or(profile.Config.Database, engine.Server.DefaultDatabase)
			}
		}
		entries = append(entries, entry)
	}
	order := func(entry startEntry) string { return strings.TrimPrefix(entry.profile.Group, ungrouped) }
	slices.SortFunc(entries, func(a, b startEntry) int {
		return cmp.Or(explorer.CompareNames(order(a), order(b)), explorer.CompareNames(a.target, b.target))
	})
	for _, target := range stored.Recent {
		if _, saved := stored.Connection(target); !saved {
			entries = append(entries, startEntry{
				target: target, profile: settings.Profile{Name: filepath.Base(target), Group: "Recent"},
				address: strings.TrimPrefix(filepath.Dir(target), "."),
			})
		}
	}
	return entries
}

const ungrouped = "Connections"

func (e startEntry) matches(words []string) bool {
	facts := append(e.profile.Marks(), e.profile.Name, e.profile.Group, e.address, e.engine, "db "+e.database)
	text := strings.ToLower(strings.Join(facts, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

// startList is the list of connections, with the box that searches it.
type startList struct {
	app    *App
	search *kit.Entry
	rows   *kit.Rows
	all    []startEntry
	shown  []startEntry
}

func newStartList(a *App, entries []startEntry) *startList {
	l := &startList{app: a, all: entries, search: kit.NewSearch("Search, or type host:port, a URL or a file's path")}
	l.rows = kit.NewRows(l.paintRow)
	l.rows.OnActivate, l.rows.OnMenu, l.rows.OnTap, l.rows.OnKey = l.open, l.showMenu, l.tapped, l.typedKey
	l.search.OnChanged, l.search.OnKey = func(string) { l.filter() }, l.typedKey
	l.search.OnSubmitted = func(string) { l.open(l.rows.Selected()) }
	l.filter()
	return l
}

func (l *startList) filter() {
	text, group := l.search.Trimmed(), ""
	l.shown = nil
	for _, entry := range l.all {
		if !entry.matches(strings.Fields(strings.ToLower(text))) {
			continue
		}
		if entry.profile.Group != group {
			group = entry.profile.Group
			l.shown = append(l.shown, startEntry{profile: settings.Profile{Name: group}})
		}
		l.shown = append(l.shown, entry)
	}
	// Enter on an address or a path opens that, not a saved connection which merely resembles it.
	named := slices.IndexFunc(l.shown, func(entry startEntry) bool { return entry.saved && entry.target == text })
	if named < 0 && text != "" && (len(l.shown) == 0 || strings.ContainsAny(text, `:/\`)) {
		typed := startEntry{target: pane.TypedPath(text), typed: true}
		typed.profile.Name = "Open this address or file"
		l.shown = slices.Insert(l.shown, 0, typed)
	}
	if len(l.shown) == 1 && l.shown[0].typed && !strings.ContainsAny(text, `:/\`) {
		l.shown = slices.Insert(l.shown, 0, startEntry{profile: settings.Profile{Name: "No connection matches"}})
	}
	first := slices.IndexFunc(l.shown, func(entry startEntry) bool { return entry.target != "" })
	l.rows.Reset(len(l.shown), max(first, named))
}

func (l *startList) open(row int) {
	if row >= 0 && l.shown[row].target != "" {
		l.app.Open(l.shown[row].target)
	}
}

// typedKey moves over the headings, also while the search box has the keyboard.
func (l *startList) typedKey(event *fyne.KeyEvent) bool {
	at := l.rows.Selected()
	if event.Name == fyne.KeyF10 && at >= 0 {
		l.showMenu(at, l.rows.Below(at, 3*kit.Em()))
		return true
	}
	step := map[fyne.KeyName]int{fyne.KeyDown: 1, fyne.KeyUp: -1}[event.Name]
	for at += step; step != 0 && at >= 0 && at < len(l.shown); at += step {
		if l.shown[at].target != "" {
			l.rows.Select(at)
			break
		}
	}
	return step != 0
}

func (l *startList) showMenu(row int, at fyne.Position) {
	if entry := l.shown[row]; entry.target != "" && !entry.typed {
		kit.ShowMenu(l.rows, at, l.app.contextMenu(pane.StartMenu, func() subject { return subject{entry: entry} }))
	}
}

func (l *startList) tapped(row int, x float32) {
	if x < l.rows.Size().Width-3*kit.Em() {
		l.open(row)
	} else {
		l.showMenu(row, l.rows.Below(row, x))
	}
}

func (l *startList) paintRow(p *kit.Painter, row int, _, y, height float32) {
	entry, em, width := l.shown[row], kit.Em(), p.Size.Width
	name := texts.Escape(entry.profile.Name)
	switch {
	case entry.typed:
		p.Text(2.2*em, y, height, name, kit.Body, kit.Accent)
		return
	case entry.target == "":
		name = kit.Bold.Fit(name, width/2)
		p.Text(0.7*em, y, height, name, kit.Bold, kit.Muted)
		left := 1.5*em + kit.Bold.Width(name)
		p.Box(left, y+height/2, width-left-0.7*em, 1, 0, kit.Outline)
		return
	}
	p.Box(0.9*em, y+height/2-0.3*em, 0.6*em, 0.6*em, 0.3*em, inkOf(entry.profile.Colour, entry.profile.Production))
	p.TextBefore(width-em, y, height, "•••", kit.Caption, kit.Muted)
	// Each column has its share of the width. One without a text leaves that to the one before.
	right := width - 3*em
	column := func(from float32, text string, face kit.Face, ink fyne.ThemeColorName) {
		if left := max(2.2*em, from*width); text != "" {
			p.Text(left, y, height, face.FitMiddle(texts.Escape(text), right-left), face, ink)
			right = left - em
		}
	}
	column(0.81, strings.Join(entry.profile.Marks(), ", "), kit.Caption, inkOfMarks(entry.profile.Production))
	if entry.database != "" {
		entry.engine += " · db " + entry.database
	}
	column(0.66, entry.engine, kit.Body, kit.Muted)
	column(0.26, entry.address, kit.Body, kit.Muted)
	column(0, name, kit.Body, kit.Ink)
}
