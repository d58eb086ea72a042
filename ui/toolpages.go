package ui

import (
	"slices"

	"keyplan/internal/workbench"
	"keyplan/ui/console"
	"keyplan/ui/dialogs"
	"keyplan/ui/editor"
	"keyplan/ui/history"
	"keyplan/ui/monitor"
)

// The ids of the pages that every connection has.
const (
	consolePage = "Console"
	monitorPage = "Monitor"
	historyPage = "History"
)

// tools are the panes of those pages.
type tools struct {
	console *console.View
	monitor *monitor.View
	history *history.View
}

// toolPages makes the tools, and returns their pages.
func (t *tab) toolPages() []*page {
	log := t.app.bench.History
	t.tools = tools{
		console: console.New(t, t.env, t.runner, log), monitor: monitor.New(t, t.env), history: history.New(t, t.env, log),
	}
	return []*page{
		{id: consolePage, title: consolePage, fixed: true, root: t.console.Root, focus: t.console.Enter,
			editor: func() *editor.Editor { return t.console.Editor }},
		{id: monitorPage, title: monitorPage, fixed: true, root: t.monitor.Root,
			focus: t.monitor.Focus, enter: t.monitor.Enter, leave: t.monitor.Leave, reload: t.monitor.Enter},
		{id: historyPage, title: historyPage, fixed: true, root: t.history.Root,
			focus: t.history.Focus, enter: t.history.Reload, leave: t.history.Leave, reload: t.history.Reload},
	}
}

func (t *tab) ToConsole(statement string) {
	t.showPage(consolePage)
	t.console.Add(statement)
}

func (t *tab) RunInConsole(statement string) {
	t.ToConsole(statement)
	t.console.Editor.RunText(statement)
}

func (t *tab) ShowChange(id string) {
	t.history.Choose(id)
	t.showPage(historyPage)
}

func (t *tab) Restore(request workbench.UndoRequest, written func()) {
	t.edit.Restore(request, written)
}

func (t *tab) ShowUndoSettings() { t.app.showUndoSettings() }

func (a *App) showUndoSettings() {
	dialogs.UndoSettings(a.env, a.bench, func() {
		if t := a.current; t != nil && slices.Contains(t.pages.inView(), t.pages.find(historyPage)) {
			t.history.Reload()
		}
	})
}
