package ui

import (
	"slices"
	"strings"

	"keyplan/internal/texts"
	"keyplan/ui/kit"
)

func (a *App) showTabAt(index int) {
	if index < len(a.tabs) {
		a.show(a.tabs[index])
	} else {
		a.show(nil)
	}
}

// show brings a tab to the front, or with nil the start page.
func (a *App) show(t *tab) {
	if a.current != nil && a.current != t {
		a.current.leave()
	}
	a.current = t
	if t == nil {
		start := newStartPage(a)
		a.window.SetTitle("Keyplan")
		a.page.Set(start.root)
		kit.Focus(start.focus)
	} else {
		a.window.SetTitle(texts.Escape(t.env.Conn.Target.Name) + " - Keyplan")
		a.page.Set(t.root)
		t.enter()
	}
	a.refresh()
}

func (a *App) refreshStrip() {
	var tabs []kit.Tab
	for _, t := range a.tabs {
		target, marks := t.env.Conn.Target, t.env.Conn.Marks()
		tabs = append(tabs, kit.Tab{
			Title: texts.Escape(target.Name), Dot: inkOf(target.Colour, marks.Production), Closable: true,
			Badge: strings.Join(marks.Words(), ", "), BadgeInk: inkOfMarks(marks.Production),
		})
	}
	selected := slices.Index(a.tabs, a.current)
	if selected < 0 {
		selected = len(tabs)
	}
	a.strip.Set(append(tabs, kit.Tab{Title: "+ Open"}), selected)
}

func (a *App) closeTab(t *tab) {
	a.afterAsking("Close", []*tab{t}, func() {
		if slices.Contains(a.tabs, t) {
			a.recovery.keepClosed(t)
			a.removeTab(t)
		}
	})
}

// afterAsking asks before leaving would cut work short.
func (a *App) afterAsking(verb string, tabs []*tab, leave func()) {
	for _, t := range tabs {
		if loss := t.unfinished(); loss != "" {
			a.env.Confirm(verb+" now?", "On "+texts.Name(t.env.Conn.Target.Name)+": "+loss, verb, leave)
			return
		}
	}
	leave()
}

func (a *App) removeTab(t *tab) {
	at := slices.Index(a.tabs, t)
	a.tabs = slices.Delete(a.tabs, at, at+1)
	if a.current == t {
		a.showTabAt(max(0, min(at, len(a.tabs)-1)))
	}
	a.jobs.Go(t.close())
	a.recovery.changed()
	a.refresh()
}
