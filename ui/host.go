package ui

import (
	"fyne.io/fyne/v2"

	"keyplan/internal/workbench"
	"keyplan/ui/dialogs"
	"keyplan/ui/editor"
	"keyplan/ui/pane"
)

// These methods are all that panes can ask of one another. Each pane's Host interface
// names the few that it uses, and says what they mean.

func (t *tab) Menu(place pane.Place, selected func() pane.Subject) []*fyne.MenuItem {
	return t.app.contextMenu(place, func() subject { return subject{tab: t, Subject: selected()} })
}

func (t *tab) Open(document *workbench.Document) {
	if document.Value != nil {
		t.sidebar.FollowKey(document.Value.Name)
	}
	t.pages.open(document)
}

func (t *tab) ShowResult(document *workbench.Document, failure error, findings ...editor.Finding) {
	t.pages.results.Show(document, failure, findings...)
	if failure == nil {
		t.Answered()
	}
	t.app.refresh()
}

func (t *tab) FocusResult() {
	t.pages.revealResults()
	t.pages.results.Focus()
}

func (t *tab) Refresh() {
	t.sidebar.ReadAgain()
	t.Reload()
	if !t.pages.showsResults() {
		t.pages.enter()
	}
}

func (t *tab) Wrote(summary string) {
	t.env.Say(summary)
	t.pages.results.KeepQuiet()
}

func (t *tab) ToConsole(statement string) {
	t.pages.show(consolePage)
	t.pages.console.Add(statement)
}

func (t *tab) RunInConsole(statement string) {
	t.ToConsole(statement)
	t.pages.console.Editor.RunText(statement)
}

func (t *tab) Reopen(target workbench.Target) {
	target.NoHistory = !t.env.Conn.KeepsHistory()
	t.app.open(dialogs.Opening{Target: dialogs.Known(target)}, t)
}

func (t *tab) Reload()                        { t.pages.results.Reload() }
func (t *tab) Answered()                      { t.sidebar.Retry() }
func (t *tab) Activate(selected pane.Subject) { t.edit.Activate(selected) }
func (t *tab) DeleteKey(name string)          { t.edit.Delete(name) }
func (t *tab) Unfold()                        { t.pages.fold(false) }
func (t *tab) TextChanged()                   { t.app.recovery.changed() }
func (t *tab) ShowModelSettings()             { t.app.showModelSettings() }
