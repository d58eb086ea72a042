package ui

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"

	"keyplan/ui/guard"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// reason says why an action cannot run, or is "".
func (action *action) reason(s subject) string {
	if action.needs == nil {
		return ""
	}
	return action.needs(s)
}

// subject is that of the main menu.
func (a *App) subject() subject {
	if a.current == nil {
		return subject{}
	}
	return subject{tab: a.current, Subject: a.current.pages.subject()}
}

// perform runs an action of the main menu, unless a dialog is waiting or the action is unavailable.
func (a *App) perform(action *action) {
	defer guard.Recover()
	if front := a.env.Dialogs.Front(); front != nil && action.label != "Quit" {
		if own := front.Actions[action.label]; own != nil {
			own()
		}
		return
	}
	if reason := action.reason(a.subject()); reason != "" {
		a.say(reason)
		return
	}
	action.run(a.subject())
}

// contextMenu is as in [pane.Menus].
func (a *App) contextMenu(place pane.Place, selected func() subject) (items []*fyne.MenuItem) {
	s := selected()
	for _, action := range a.actions {
		if action.place != place || action.reason(s) != "" {
			continue
		}
		item := &fyne.MenuItem{Label: action.label, Icon: action.icon, Action: func() { action.run(selected()) }}
		if action.title != nil {
			item.Label = action.title(s)
		}
		item.IsSeparator = item.Label == ""
		if action.submenu != nil {
			item.Action, item.ChildMenu = nil, fyne.NewMenu("", action.submenu(s)...)
		}
		items = append(items, item)
	}
	return kit.Tidy(items)
}

// menuActions returns the rows of the main menu.
func (a *App) menuActions() []*action {
	return slices.DeleteFunc(slices.Clone(a.actions), func(action *action) bool { return action.menu == "" })
}

// unlabelled is a shortcut that Fyne obeys and does not draw. It would draw it too faint to read.
type unlabelled struct{ fyne.Shortcut }

// mainMenu carries the shortcuts, as only a menu's work while a text box has the focus.
func (a *App) mainMenu() *fyne.MainMenu {
	bar, menu := fyne.NewMainMenu(), fyne.NewMenu("")
	for _, action := range a.menuActions() {
		if menu.Label != action.menu {
			menu = fyne.NewMenu(action.menu)
			bar.Items = append(bar.Items, menu)
		}
		action.item = fyne.NewMenuItemSeparator()
		if action.label != "" {
			action.item = fyne.NewMenuItem(action.label, func() { a.perform(action) })
			action.item.IsQuit = action.label == "Quit"
		}
		if keys := action.keys; keys.Modifier != 0 {
			action.item.Shortcut = unlabelled{&desktop.CustomShortcut{KeyName: keys.Key, Modifier: keys.Modifier}}
		}
		if action.keys.Key != "" {
			action.item.Label += "  (" + action.keys.String() + ")"
		}
		menu.Items = append(menu.Items, action.item)
	}
	return bar
}

// addKeypad makes the keypad's Enter and + do what the other keys of those names do.
func (a *App) addKeypad() {
	twins := map[fyne.KeyName]fyne.KeyName{fyne.KeyReturn: fyne.KeyEnter, fyne.KeyEqual: fyne.KeyPlus}
	for _, action := range a.actions {
		if twin, ok := twins[action.keys.Key]; ok {
			shortcut := &desktop.CustomShortcut{KeyName: twin, Modifier: action.keys.Modifier}
			a.window.Canvas().AddShortcut(shortcut, func(fyne.Shortcut) { a.perform(action) })
		}
	}
}

// typedKey handles the keys that no widget has used.
func (a *App) typedKey(event *fyne.KeyEvent) {
	defer guard.Recover()
	if front := a.env.Dialogs.Front(); front != nil && event.Name == fyne.KeyEscape {
		front.Escape()
		return
	}
	for _, action := range a.actions {
		// A key that Fyne does not know has no name, like an action without a shortcut.
		if event.Name != "" && action.keys == (kit.Keys{Key: event.Name}) {
			a.perform(action)
		}
	}
}

// refreshMenus greys out what is unavailable. Rebuilding the menu bar closes an
// open menu, so it is done only on a change.
func (a *App) refreshMenus() {
	changed, s := false, a.subject()
	for _, action := range a.menuActions() {
		if disabled := action.reason(s) != ""; disabled != action.item.Disabled {
			action.item.Disabled, changed = disabled, true
		}
	}
	if changed {
		a.window.MainMenu().Refresh()
	}
}
