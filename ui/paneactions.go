package ui

import "fyne.io/fyne/v2"

// paneActions are the main menu's rows for connections, the console and the journal.
func (a *App) paneActions() []*action {
	inConsole := func(run func(subject)) func(subject) {
		return func(s subject) {
			s.showPage(consolePage)
			run(s)
		}
	}
	return []*action{
		{label: "Import Connections…", after: "Connect to a Server…", run: plain(a.askImportConnections)},
		{label: "Export Connections…", after: "Import Connections…", run: plain(a.askExportConnections)},
		{label: "Undo Settings…", after: "Model Settings…", run: plain(a.showUndoSettings)},
		{label: "Open Reply as Table", after: "Run All", keys: ctrlShift(fyne.KeyT), needs: needsTab,
			run: func(s subject) { s.console.OpenReply() }},
		{label: "Save Statement…", after: "Open Reply as Table", keys: ctrlShift(fyne.KeyS), needs: needsTab,
			run: inConsole(func(s subject) { s.console.AskSave() })},
	}
}
