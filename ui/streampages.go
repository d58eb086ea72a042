package ui

import (
	"keyplan/explorer"
	"keyplan/ui/streams"
)

// showGroups opens the tab of a stream's consumer groups. The stream's own tab stays.
func showGroups(s subject) {
	key := s.Key.Name
	s.Keep()
	s.pages.open("groups "+key, func() *page {
		view := streams.New(s.tab, s.env, key)
		return &page{
			title: "Groups of " + explorer.Label(key), root: view.Root,
			enter: view.Reload, reload: view.Reload, close: view.Close, focus: view.Focus,
		}
	})
}

func askTrim(s subject) { streams.AskTrim(s.tab, s.env, s.Key.Name) }
