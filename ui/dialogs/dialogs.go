// Package dialogs has the dialogs that belong to no pane: connecting, signing in,
// the model's settings, and what is made from a table or folder.
package dialogs

import (
	"keyplan/internal/workbench"
	"keyplan/ui/kit"
)

// Host is what connecting needs of the window.
type Host interface {
	// Connect opens a target in a tab.
	Connect(Opening)
	// Saved says that a connection was saved without being opened.
	Saved()
}

// Opening is a request for a tab.
type Opening struct {
	// Target runs in the background, as it may wait for the keyring.
	Target func() (workbench.Target, error)
	// From, if set, is the dialog that asked. It shows any failure, and closes on success.
	From *kit.Dialog
	// Then, if set, runs when the attempt is over.
	Then func()
}

// Known is an [Opening.Target] for a target that is at hand.
func Known(target workbench.Target) func() (workbench.Target, error) {
	return func() (workbench.Target, error) { return target, nil }
}
