// Package pane is what every pane stands on: its connection, its background work, and the
// ways to address the user. What a pane needs of other panes is in its own Host interface.
package pane

import (
	"time"

	"fyne.io/fyne/v2"

	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// TypingPause is how long typing rests before the database is asked about it.
const TypingPause = 150 * time.Millisecond

// Env is the surroundings of the panes of one tab, or of the start page.
type Env struct {
	// Conn is nil outside a tab.
	Conn    *workbench.Connection
	Jobs    *jobs.Group
	Dialogs *kit.Dialogs
	Folder  *Folder
	// Say puts a message in the status bar.
	Say func(message string)
	// Focus gives a widget the keyboard, unless a dialog or another tab is in front.
	Focus func(kit.Focusable)
}

// Load runs work in the background, and then shows its answer or reports its failure.
func Load[T any](env *Env, slot *jobs.Slot, label string, work func(*jobs.Job) (T, error), show func(T)) {
	jobs.Start(env.Jobs, slot, label, work, func(answer T, err error) {
		if err != nil {
			env.Fail(nil, err)
			return
		}
		show(answer)
	})
}

// Refuses tells the user if a slot for writes is busy, and reports that. A write is
// never replaced while it runs, as that would leave its outcome unknown.
func (e *Env) Refuses(slot *jobs.Slot) bool {
	if slot.Busy() {
		e.Say("The last statement is still running. Esc stops it.")
	}
	return slot.Busy()
}

// Subject is what is selected in a pane, for an action to work on. Any part may be nil.
type Subject struct {
	Group *inventory.Group
	Key   *inventory.Key
	// Listed are the keys that a filter has found.
	Listed []string
	// Row is the selected row of Document, and Column the name of its selected column.
	Document *workbench.Document
	Row      []providers.Cell
	Column   string
	// Rows are all that are selected.
	Rows [][]providers.Cell
}

// Place is where an action is offered, other than the main menu.
type Place int

// The places.
const (
	GroupMenu Place = iota + 1
	KeyMenu
	// ExplorerMenu follows the menu of whichever row is selected in the explorer.
	ExplorerMenu
	RowMenu
	DocumentMenu
	// KeyBar is the row of buttons above an open key.
	KeyBar
	// KeyTools are the icons in the header of an open key.
	KeyTools
	// SelectionMenu is for several selected rows of a document.
	SelectionMenu
	// AllRowsMenu is for all the rows of a table or a result, loaded or not.
	AllRowsMenu
	// StartMenu is that of a recent or saved connection.
	StartMenu
)

// Menus makes context menus from the window's action table.
type Menus interface {
	// Menu returns what a place offers. It calls subject again when an item is chosen.
	Menu(place Place, subject func() Subject) []*fyne.MenuItem
}
