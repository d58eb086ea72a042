package ui

import (
	"runtime"
	"slices"

	"fyne.io/fyne/v2"

	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/ui/editor"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
	"keyplan/ui/results"
)

// action is one row of the table that feeds the main menu, the context menus, the
// shortcuts, the command palette and the shortcut list. A row with no label or title is a separator.
type action struct {
	// menu is the main menu that has it, and place the context menu. Either may be unset.
	menu  string
	place pane.Place
	label string
	icon  fyne.Resource
	keys  kit.Keys
	run   func(subject)
	// needs says what the action needs. Without that the main menu greys it out, and
	// a context menu leaves it out.
	needs need
	// title, if set, stands in for label, and submenu for run.
	title   func(subject) string
	submenu func(subject) []*fyne.MenuItem

	item *fyne.MenuItem
}

// subject is what an action works on. In the main menu that is what the result has
// selected. tab is nil on the start page.
type subject struct {
	*tab
	pane.Subject
	entry startEntry
}

// need returns why an action cannot run, or "". nil needs nothing.
type need func(subject) string

// when needs a tab of which something holds.
func when(holds func(subject) bool, otherwise string) need {
	return func(s subject) string {
		if s.tab == nil || !holds(s) {
			return otherwise
		}
		return ""
	}
}

// able needs a connection with an ability.
func able(has func(workbench.Abilities) bool) need {
	return func(s subject) string {
		switch {
		case s.tab == nil:
			return "Open a database first."
		case !has(s.env.Conn.Can):
			return workbench.Message(s.env.Conn.Lacks("This"))
		}
		return ""
	}
}

var (
	needsTab     = able(func(workbench.Abilities) bool { return true })
	needsKeys    = able(func(can workbench.Abilities) bool { return can.Keys })
	needsBulk    = able(func(can workbench.Abilities) bool { return can.Bulk })
	needsEdit    = able(func(can workbench.Abilities) bool { return can.Edit })
	needsArchive = able(func(can workbench.Abilities) bool { return can.Archive })
	needsResult  = when(func(s subject) bool { return s.Document.Grid != nil }, "There is no result yet.")
)

// No shortcut has Ctrl+Alt, which is how Windows reports AltGr, and so a letter on many keyboards.

// ctrl is a key with Ctrl, and on macOS with Command.
func ctrl(key fyne.KeyName) kit.Keys {
	return kit.Keys{Key: key, Modifier: fyne.KeyModifierShortcutDefault}
}

func ctrlShift(key fyne.KeyName) kit.Keys {
	return kit.Keys{Key: key, Modifier: fyne.KeyModifierShortcutDefault | fyne.KeyModifierShift}
}

// nextTabKeys are those of the system's browsers. On macOS, Cocoa keeps Ctrl+Tab from GLFW's view.
func nextTabKeys(system string) kit.Keys {
	if system == "darwin" {
		return kit.Keys{Key: fyne.KeyRight, Modifier: fyne.KeyModifierSuper | fyne.KeyModifierAlt}
	}
	return kit.Keys{Key: fyne.KeyTab, Modifier: fyne.KeyModifierControl}
}

// trailKeys are Back and Forward. On macOS, Option and an arrow moves by a word.
func trailKeys(system string) (back, forward kit.Keys) {
	if system == "darwin" {
		return ctrl(fyne.KeyLeftBracket), ctrl(fyne.KeyRightBracket)
	}
	const alt = fyne.KeyModifierAlt
	return kit.Keys{Key: fyne.KeyLeft, Modifier: alt}, kit.Keys{Key: fyne.KeyRight, Modifier: alt}
}

func (a *App) actionTable() []*action {
	return slices.Concat(
		inMenu("File", a.fileActions()), inMenu("Connection", a.connectionActions()), inMenu("Edit", editActions()),
		inMenu("View", a.viewActions()), inMenu("Help", a.helpActions()),
		at(pane.GroupMenu, groupActions()), at(pane.KeyMenu, keyActions()), at(pane.ExplorerMenu, listedActions()),
		at(pane.RowMenu, rowActions()), at(pane.DocumentMenu, documentActions()), at(pane.KeyBar, keyBarActions()),
		at(pane.KeyTools, keyTools()), at(pane.SelectionMenu, selectionActions()),
		at(pane.AllRowsMenu, allRowsActions()), at(pane.StartMenu, a.startActions()))
}

func inMenu(menu string, actions []*action) []*action {
	for _, action := range actions {
		action.menu = menu
	}
	return actions
}

func at(place pane.Place, actions []*action) []*action {
	for _, action := range actions {
		action.place = place
	}
	return actions
}

// plain is an action that needs no subject.
func plain(run func()) func(subject) { return func(subject) { run() } }

func (a *App) fileActions() []*action {
	return []*action{
		{label: "Open File…", keys: ctrl(fyne.KeyO), run: plain(a.askOpenFile)},
		{label: "New Database…", run: plain(a.askNewDatabase)},
		{label: "Open the Sample", run: plain(a.openSample)},
		{label: "Recent and Saved", keys: ctrl(fyne.KeyT), run: func(subject) { a.show(nil) }},
		{},
		{label: "Import…", needs: needsBulk, run: func(s subject) { s.edit.Import() }},
		{label: "Export Everything…", needs: needsBulk, run: func(s subject) { s.edit.ExportPrefix("") }},
		{label: "Compare With…", keys: ctrlShift(fyne.KeyD), needs: needsBulk, run: subject.CompareAll},
		{label: "Copy Keys To…", needs: needsBulk, run: func(s subject) { s.copyTo(providers.Selection{}) }},
		{label: "Save Result…", keys: ctrl(fyne.KeyS), needs: needsResult, run: saveResult},
		{label: "Save Compacted Copy…", needs: needsArchive, run: func(s subject) { a.askCompact(s.env) }},
		{},
		{label: "Model Settings…", keys: ctrl(fyne.KeyComma), run: plain(a.showModelSettings)},
		{label: "Undo Settings…", run: plain(a.showUndoSettings)},
		{},
		{label: "Close Tab", keys: ctrl(fyne.KeyW), needs: needsTab, run: a.closeFront},
		{label: "Close Connection", keys: ctrlShift(fyne.KeyW), needs: needsTab, run: func(s subject) { a.closeTab(s.tab) }},
		{label: "Quit", keys: ctrl(fyne.KeyQ), run: plain(a.quit)},
	}
}

// closeFront closes the page in front, and the connection once it has none left to close.
func (a *App) closeFront(s subject) {
	switch front := s.pages.front(); {
	case front != nil && !front.fixed:
		s.pages.askClose(front)
	case s.pages.all[0].fixed:
		a.closeTab(s.tab)
	default:
		s.pages.choose(s.pages.all[0])
	}
}

func saveResult(s subject) { results.AskSave(s.env, s.Document) }

func (a *App) connectionActions() []*action {
	editable := when(func(s subject) bool { return !s.env.Conn.Target.Sample }, "Open a file or a server first.")
	changing := when(func(s subject) bool { return s.Document.MayChange() }, "Open a key or a table that can change first.")
	run := func(how func(*editor.Editor)) func(subject) { return func(s subject) { s.run(how) } }
	return slices.Concat([]*action{
		{label: "Connect to a Server…", keys: ctrl(fyne.KeyN), run: func(subject) { a.askConnect(workbench.Target{}, nil) }},
		{label: "Import Connections…", run: plain(a.askImportConnections)},
		{label: "Export Connections…", run: plain(a.askExportConnections)},
		{label: "Edit This Connection…", needs: editable, run: func(s subject) { a.askConnect(s.env.Conn.Target, s.tab) }},
		{label: "Reconnect", needs: needsTab, run: func(s subject) { s.Reopen(s.env.Conn.Target) }},
		{},
		{label: "Refresh", keys: kit.Keys{Key: fyne.KeyF5}, needs: needsTab, run: subject.Refresh},
		{label: "Scan All", keys: ctrlShift(fyne.KeyR), needs: needsKeys, run: func(s subject) { s.sidebar.ScanAll() }},
		{label: "Live", keys: ctrlShift(fyne.KeyL), needs: changing,
			run: func(s subject) { s.pages.front().view.ToggleLive() }},
		{},
	}, keyViewActions(), []*action{
		{label: "Deleted Keys", needs: needsArchive, run: func(s subject) { s.Open(s.env.Conn.DeletedDocument()) }},
		{},
		{label: "Run", keys: kit.RunKeys, needs: needsTab, run: run((*editor.Editor).Run)},
		{label: "Run All", keys: ctrlShift(fyne.KeyReturn), needs: needsTab, run: run((*editor.Editor).RunAll)},
		{label: "Open Reply as Table", keys: ctrlShift(fyne.KeyT), needs: needsTab,
			run: func(s subject) { s.console.OpenReply() }},
		{label: "Save Statement…", keys: ctrlShift(fyne.KeyS), needs: needsTab, run: func(s subject) {
			s.showPage(consolePage)
			s.console.AskSave()
		}},
		{label: "Stop", keys: kit.Keys{Key: fyne.KeyEscape}, run: plain(a.stop)},
	})
}

func editActions() []*action {
	value := when(func(s subject) bool { return s.Key != nil && s.Row != nil },
		"Select a key of a key-value database first. Tables are changed by statements.")
	return []*action{
		{label: "Undo Last Write…", keys: ctrl(fyne.KeyU), needs: needsBulk, run: func(s subject) { s.edit.Undo() }},
		{},
		{label: "New Key…", keys: ctrlShift(fyne.KeyN), needs: needsKeys, run: subject.NewKey},
		{label: "Edit Value…", keys: ctrl(fyne.KeyE), needs: value, run: editValue},
		{label: "Delete by Prefix…", needs: needsBulk,
			run: func(s subject) { s.edit.AskDeletePrefix(s.sidebar.SelectedPrefix()) }},
	}
}

func editValue(s subject) {
	s.Keep()
	s.edit.Edit(s.Subject)
}

func (a *App) viewActions() []*action {
	show := func(id string) func(subject) { return func(s subject) { s.showPage(id) } }
	step := func(by int) func(subject) { return func(s subject) { s.pages.step(by) } }
	cycle := func(by int) func(subject) { return func(s subject) { s.pages.cycle(by) } }
	back, forward := trailKeys(runtime.GOOS)
	zoom := func(step int) func(subject) {
		return func(subject) { a.changeLook(a.look.Theme, max(-3, min(a.look.Zoom+step, 7))) }
	}
	useTheme := func(name string) func(subject) { return func(subject) { a.changeLook(name, a.look.Zoom) } }
	return []*action{
		{label: "Command Palette…", keys: ctrl(fyne.KeyK), run: plain(a.showPalette)},
		{},
		{label: "Objective", keys: ctrl(fyne.KeyL), needs: needsTab, run: func(s subject) { s.plan.FocusObjective() }},
		{label: "Filter", keys: ctrl(fyne.KeyF), needs: needsTab, run: subject.focusFilter},
		{label: "Explorer", keys: ctrl(fyne.KeyB), needs: needsTab, run: func(s subject) { s.sidebar.FocusTree() }},
		{label: "Result", keys: ctrl(fyne.KeyG), needs: needsTab, run: subject.focusPage},
		{},
		{label: "Plan", keys: ctrl(fyne.Key1), needs: needsTab, run: func(s subject) { s.plan.Unfold() }},
		{label: "Console", keys: ctrl(fyne.Key2), needs: needsTab, run: show(consolePage)},
		{label: "Monitor", keys: ctrl(fyne.Key3), needs: needsTab, run: show(monitorPage)},
		{label: "History", keys: ctrl(fyne.Key4), needs: needsTab, run: show(historyPage)},
		{},
		{label: "Back", keys: back, needs: needsTab, run: step(-1)},
		{label: "Forward", keys: forward, needs: needsTab, run: step(+1)},
		{label: "Keep Tab Open", needs: needsTab, run: subject.Keep},
		{label: "Side by Side", keys: ctrl(fyne.KeyBackslash), needs: needsTab,
			run: func(s subject) { s.pages.toggleBeside() }},
		{label: "Next Tab", keys: ctrl(fyne.KeyPageDown), needs: needsTab, run: cycle(+1)},
		{label: "Previous Tab", keys: ctrl(fyne.KeyPageUp), needs: needsTab, run: cycle(-1)},
		{label: "Next Connection", keys: nextTabKeys(runtime.GOOS),
			run: func(subject) { a.showTabAt((a.strip.Selected() + 1) % (len(a.tabs) + 1)) }},
		{},
		{label: "Zoom In", keys: ctrl(fyne.KeyEqual), run: zoom(+1)},
		{label: "Zoom Out", keys: ctrl(fyne.KeyMinus), run: zoom(-1)},
		{label: "Usual Size", keys: ctrl(fyne.Key0), run: func(subject) { a.changeLook(a.look.Theme, 0) }},
		{},
		{label: "Light Theme", run: useTheme("light")},
		{label: "Dark Theme", run: useTheme("dark")},
		{label: "System Theme", run: useTheme("")},
	}
}

func (a *App) helpActions() []*action {
	return []*action{
		{label: "Keyboard Shortcuts", keys: kit.Keys{Key: fyne.KeyF1}, run: plain(a.showShortcuts)},
		{label: "About Keyplan", run: plain(a.showAbout)},
	}
}
