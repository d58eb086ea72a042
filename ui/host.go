package ui

import (
	"slices"

	"fyne.io/fyne/v2"

	"keyplan/internal/workbench"
	"keyplan/ui/dialogs"
	"keyplan/ui/pane"
)

// These methods are all that panes can ask of one another. Each pane's Host interface
// names the few that it uses, and says what they mean.

func (t *tab) Menu(place pane.Place, selected func() pane.Subject) []*fyne.MenuItem {
	return t.app.contextMenu(place, func() subject { return subject{tab: t, Subject: selected()} })
}

// Refresh reads all that is in view again.
func (t *tab) Refresh() {
	t.sidebar.ReadAgain()
	for _, each := range t.pages.all {
		if slices.Contains(t.pages.inView(), each) {
			call(each.reload)
		} else if each.view != nil {
			each.view.Reload()
		}
	}
}

func (t *tab) Reopen(target workbench.Target) {
	target.NoHistory = !t.env.Conn.KeepsHistory()
	t.app.open(dialogs.Opening{Target: dialogs.Known(target)}, t)
}

func (t *tab) Wrote(summary string)       { t.env.Say(summary) }
func (t *tab) Answered()                  { t.sidebar.Retry() }
func (t *tab) NewKey()                    { t.edit.NewKey(t.sidebar.SelectedPrefix()) }
func (t *tab) DeleteKeys(names ...string) { t.edit.Delete(names...) }
func (t *tab) TextChanged()               { t.app.recovery.changed() }
func (t *tab) ShowModelSettings()         { t.app.showModelSettings() }
