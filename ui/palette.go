package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/internal/texts"
	"keyplan/ui/kit"
)

// actionRows lists actions with their menu and shortcut.
func (a *App) actionRows(shown *[]*action) *kit.Rows {
	return kit.NewRows(func(p *kit.Painter, row int, _, y, height float32) {
		action, ink := (*shown)[row], kit.Ink
		if action.reason(a.subject()) != "" {
			ink = kit.Muted
		}
		p.Text(8, y, height, action.menu, kit.Caption, kit.Muted)
		left := 7.5 * kit.Em()
		right := p.TextBefore(p.Size.Width-14, y, height, action.keys.String(), kit.Mono, kit.Accent)
		p.Text(left, y, height, kit.Body.Fit(action.label, right-left-8), kit.Body, ink)
	})
}

// matchingActions returns the main menu's actions, and one for each connection that
// can be opened, if they hold every word of a query. What cannot run now comes last.
func (a *App) matchingActions(query string) []*action {
	all := a.menuActions()
	for _, entry := range a.startEntries() {
		open := func(subject) { a.Open(entry.target) }
		all = append(all, &action{menu: "Open", label: texts.Escape(entry.target), run: open})
	}
	var available, unavailable []*action
	words := strings.Fields(strings.ToLower(query))
	for _, action := range all {
		text := strings.ToLower(action.menu + " " + action.label)
		switch {
		case action.label == "" || slices.ContainsFunc(words,
			func(word string) bool { return !strings.Contains(text, word) }):
		case action.reason(a.subject()) == "":
			available = append(available, action)
		default:
			unavailable = append(unavailable, action)
		}
	}
	return append(available, unavailable...)
}

func (a *App) showPalette() {
	var shown []*action
	rows, box := a.actionRows(&shown), kit.NewEntry("Type what you want to do")
	body := kit.Frame(kit.Pad(4, 4, box), kit.Sized(0, 23, rows), nil)
	dialog := &kit.Dialog{Title: "Commands", Width: 42, Dismiss: "Close", Focus: box, Body: body}
	box.OnChanged = func(query string) {
		shown = a.matchingActions(query)
		rows.Reset(len(shown), 0)
	}
	rows.OnActivate = func(row int) {
		dialog.Close()
		a.perform(shown[row])
	}
	rows.OnTap = func(row int, _ float32) { rows.OnActivate(row) }
	box.OnKey = func(event *fyne.KeyEvent) bool {
		switch event.Name {
		case fyne.KeyUp, fyne.KeyDown, fyne.KeyPageUp, fyne.KeyPageDown, fyne.KeyReturn, fyne.KeyEnter:
			rows.TypedKey(event)
			return true
		}
		return false
	}
	box.OnChanged("")
	a.env.Dialogs.Show(dialog)
}

func (a *App) showShortcuts() {
	shown := slices.DeleteFunc(a.menuActions(), func(action *action) bool { return action.keys.Key == "" })
	rows := a.actionRows(&shown)
	rows.Reset(len(shown), -1)
	lists := kit.Note("In the explorer and in results: the arrow keys move, Enter opens, F10 shows the menu of a row, " +
		"and Copy takes the selected name or cell. " +
		"In the console: Tab completes, and Up on the first line recalls earlier commands.")
	body := kit.Frame(nil, kit.Sized(0, 26, rows), lists)
	a.env.Dialogs.Show(&kit.Dialog{Title: "Keyboard shortcuts", Width: 42, Dismiss: "Close", Focus: rows, Body: body})
}

func (a *App) showAbout() {
	var engines []string
	for _, engine := range a.bench.Engines {
		engines = append(engines, engine.Title)
	}
	body := container.NewVBox(
		kit.Paragraph("Say what you want. Keyplan drafts one command from what is really in the database, "+
			"and runs it only when you press Run, through a gate that shows what would be lost."),
		kit.Note("Engines: "+strings.Join(engines, ", ")+".\nHistory and crash reports: "+a.bench.StateDir))
	a.env.Dialogs.Show(&kit.Dialog{Title: "Keyplan " + a.fyne.Metadata().Version, Width: 38, Dismiss: "Close", Body: body})
}
