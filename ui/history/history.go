// Package history is the pane that lists the changes that can be undone, and what was
// drafted and run, newest first.
package history

import (
	"time"

	"fyne.io/fyne/v2"

	"keyplan/internal/history"
	"keyplan/internal/workbench"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// Host is what the history needs of its tab.
type Host interface {
	ToConsole(statement string)
	// RunInConsole is ToConsole, and then runs the statement.
	RunInConsole(statement string)
	// Restore undoes through the gate, and calls written once that is over.
	Restore(request workbench.UndoRequest, written func())
	ShowUndoSettings()
}

// View is the history as one connection sees it.
type View struct {
	Root fyne.CanvasObject

	env   *pane.Env
	strip *kit.Tabs
	body  *kit.Holder
	lists []list
	// changes is nil where the engine has no undo.
	changes *changes
}

// list is one of the two pages.
type list struct {
	root  fyne.CanvasObject
	focus kit.Focusable
	load  func(pause time.Duration)
}

// New returns a history that reads nothing until [View.Reload].
func New(host Host, env *pane.Env, log history.Log) *View {
	v := &View{env: env, body: kit.NewHolder()}
	v.strip = kit.NewTabs(func(int) { v.Reload() }, "Changes", "Statements")
	if env.Conn.Can.Bulk {
		v.changes = newChanges(host, env)
		v.lists = append(v.lists, list{v.changes.root, v.changes.search, v.changes.load})
	}
	statements := newStatements(host, env, log)
	v.lists = append(v.lists, list{statements.root, statements.search, statements.load})
	kit.SetVisible(v.strip, len(v.lists) > 1)
	v.Root = kit.Frame(v.strip, v.body.Container, nil)
	return v
}

// Reload reads the list that is in view.
func (v *View) Reload() {
	front := v.lists[v.strip.Selected()]
	v.body.Set(front.root)
	front.load(0)
}

// Choose turns to a change of the connection.
func (v *View) Choose(id string) {
	v.changes.search.Quietly("")
	v.changes.chosen = id
	v.strip.Select(0)
}

// Leave lets go of the journal.
func (v *View) Leave() {
	if v.changes != nil {
		v.changes.slot.Drop()
		v.changes.keys.close()
	}
}

// Focus gives the keyboard to the search box.
func (v *View) Focus() { v.env.Focus(v.lists[v.strip.Selected()].focus) }

// when writes a time as briefly as is unmistakable.
func when(at time.Time) string {
	at = at.Local()
	if at.Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return at.Format("Today 15:04:05")
	}
	return at.Format("Jan 2 15:04:05")
}
