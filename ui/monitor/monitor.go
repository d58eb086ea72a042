// Package monitor is the pane with the panels that the engine declares. A panel runs
// only while it is in view, unless it listens for messages.
package monitor

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"

	"keyplan/internal/workbench"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
)

// Host is what the monitor needs of its tab.
type Host interface {
	// Open loads a document and shows it.
	Open(*workbench.Document)
}

// View is the monitor of one connection.
type View struct {
	Root *fyne.Container

	host  Host
	env   *pane.Env
	strip *kit.Tabs
	body  *kit.Holder
	// opened are the panels that have been in view, by their position. front is the one that is, or nil.
	opened map[int]*panelView
	front  *panelView
}

// New returns a monitor that does nothing until [View.Enter].
func New(host Host, env *pane.Env) *View {
	if _, err := env.Conn.Panels(); err != nil {
		return &View{Root: container.NewCenter(kit.NewWord(workbench.Message(err), kit.Body, kit.Muted))}
	}
	v := &View{host: host, env: env, body: kit.NewHolder(), opened: map[int]*panelView{}}
	v.strip = kit.NewTabs(func(int) { v.Enter() })
	v.refreshStrip()
	v.Root = kit.Frame(v.strip, v.body.Container, nil)
	return v
}

// Enter is called when the monitor comes into view.
func (v *View) Enter() {
	if v.strip == nil {
		return
	}
	at := v.strip.Selected()
	if v.opened[at] == nil {
		v.opened[at] = newPanelView(v.host, v.env, v.env.Conn.Can.Panels[at], v.refreshStrip)
	}
	if v.front != v.opened[at] {
		v.Leave()
	}
	v.front = v.opened[at]
	v.body.Set(v.front.root)
	v.front.enter()
}

// Focus gives the keyboard to the panels' titles.
func (v *View) Focus() {
	if v.strip != nil {
		v.env.Focus(v.strip)
	}
}

// Leave is called when the monitor goes out of view.
func (v *View) Leave() {
	if v.front != nil {
		v.front.leave()
		v.front = nil
	}
}

// refreshStrip marks the panels that are listening.
func (v *View) refreshStrip() {
	var tabs []kit.Tab
	for i, panel := range v.env.Conn.Can.Panels {
		tabs = append(tabs, kit.Tab{Title: panel.Title})
		if opened := v.opened[i]; panel.Messages && opened != nil && opened.slot.Busy() {
			tabs[i].Dot = kit.Green
		}
	}
	v.strip.Set(tabs, v.strip.Selected())
}
