package ui

import (
	"slices"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/internal/texts"
	"keyplan/ui/kit"
)

// keys spells an action's shortcut, or returns "".
func (action *action) keys() string {
	var parts []string
	for _, modifier := range []struct {
		bit  fyne.KeyModifier
		name string
	}{{fyne.KeyModifierControl, "Ctrl"}, {fyne.KeyModifierSuper, "Cmd"}, {fyne.KeyModifierAlt, "Alt"}, {fyne.KeyModifierShift, "Shift"}} {
		if action.modifier&modifier.bit != 0 {
			parts = append(parts, modifier.name)
		}
	}
	return strings.Join(append(parts, strings.NewReplacer("Return", "Enter", "Escape", "Esc").Replace(string(action.key))), "+")
}

// runKeys is the shortcut of Run, for its buttons.
var runKeys = (&action{key: fyne.KeyReturn, modifier: primary}).keys()

// actionRows lists actions with their menu and shortcut.
func actionRows(shown *[]*action) *kit.Rows {
	return kit.NewRows(func(p *kit.Painter, row int, _, y, height float32) {
		action, ink := (*shown)[row], kit.Ink
		if action.reason() != "" {
			ink = kit.Muted
		}
		p.Text(8, y, height, action.menu, kit.Caption, kit.Muted)
		left := 7.5 * kit.Em()
		right := p.TextBefore(p.Size.Width-14, y, height, action.keys(), kit.Mono, kit.Accent)
		p.Text(left, y, height, kit.Body.Fit(action.label, right-left-8), kit.Body, ink)
	})
}

// paletteActions are the table's actions, and one for each connection that can be opened.
func (a *App) paletteActions() []*action {
	all := slices.DeleteFunc(slices.Clone(a.actions), func(action *action) bool { return action.label == "" })
	for _, entry := range a.startEntries() {
		all = append(all, &action{menu: "Open", label: texts.Escape(entry.target), run: func() { a.Open(entry.target) }})
	}
	return all
}

func (a *App) showPalette() {
	all := a.paletteActions()
	var shown []*action
	rows, box := actionRows(&shown), kit.NewEntry("Type what you want to do")
	dialog := &kit.Dialog{Title: "Commands", Width: 42, Dismiss: "Close", Focus: box, Body: kit.Frame(kit.Pad(4, 4, box), kit.Sized(0, 23, rows), nil)}
	box.OnChanged = func(query string) {
		words := strings.Fields(strings.ToLower(query))
		shown = slices.DeleteFunc(slices.Clone(all), func(action *action) bool {
			text := strings.ToLower(action.menu + " " + action.label)
			return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
		})
		// What cannot run now comes last.
		slices.SortStableFunc(shown, func(a, b *action) int { return min(len(a.reason()), 1) - min(len(b.reason()), 1) })
		rows.Reset(len(shown), 0)
	}
	rows.OnActivate = func(row int) {
		dialog.Close()
		a.perform(shown[row])
	}
	rows.OnTap = func(row int, _ float32) { rows.OnActivate(row) }
	box.OnKey = func(event *fyne.KeyEvent) bool {
		steers := slices.Contains([]fyne.KeyName{fyne.KeyUp, fyne.KeyDown, fyne.KeyPageUp, fyne.KeyPageDown, fyne.KeyReturn, fyne.KeyEnter}, event.Name)
		if steers {
			rows.TypedKey(event)
		}
		return steers
	}
	box.OnChanged("")
	a.dialogs.Show(dialog)
}

func (a *App) showShortcuts() {
	shown := slices.DeleteFunc(slices.Clone(a.actions), func(action *action) bool { return action.key == "" })
	rows := actionRows(&shown)
	rows.Reset(len(shown), -1)
	lists := note("In the explorer and in results: the arrow keys move, Enter opens, F10 shows the menu of a row, and Copy takes the selected name or cell. " +
		"In the console: Tab completes, and Up on the first line recalls earlier commands.")
	a.dialogs.Show(&kit.Dialog{Title: "Keyboard shortcuts", Width: 42, Dismiss: "Close", Focus: rows, Body: kit.Frame(nil, kit.Sized(0, 26, rows), lists)})
}

func (a *App) showAbout() {
	var engines []string
	for _, engine := range a.bench.Engines {
		engines = append(engines, engine.Title)
	}
	a.dialogs.Show(&kit.Dialog{Title: "Keyplan " + a.fyne.Metadata().Version, Width: 38, Dismiss: "Close", Body: container.NewVBox(
		prose("Say what you want. Keyplan drafts one command from what is really in the database, and runs it only when you press Run, through a gate that shows what would be lost."),
		note("Engines: "+strings.Join(engines, ", ")+".\nHistory and crash reports: "+a.bench.StateDir))})
}
