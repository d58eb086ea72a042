package ui

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"

	"keyplan/ui/editor"
	"keyplan/ui/kit"
	"keyplan/ui/pane"
	"keyplan/ui/results"
)

// page is one tab of the area beside the explorer. Only id, title and root must be set.
type page struct {
	// id says what it shows, so that nothing is open twice.
	id, title string
	root      fyne.CanvasObject
	// fixed pages are always there. A preview gives way to the next one.
	fixed, preview bool

	// enter and leave are called as it comes into view and goes out of it, and close last of all.
	enter, leave, close func()
	// focus gives it the keyboard.
	focus func()
	// reload reads it again: on F5 while it is in view.
	reload func()
	// subject is what the main menu works on, and editor what Run runs.
	subject func() pane.Subject
	editor  func() *editor.Editor
	// unfinished is a sentence on what closing it would cut short, or "".
	unfinished func() string

	// view is set for a key, a table or a result.
	view *results.View
}

func call(optional func()) {
	if optional != nil {
		optional()
	}
}

// pages is the area beside the explorer: a strip of tabs, of which one is in view, or two side by side.
type pages struct {
	tab  *tab
	root *fyne.Container
	// all has the fixed pages last.
	all []*page
	// main and beside are in view, and either may be nil. active is the one of them that was last used.
	main, beside, active *page
	// entered are the pages that have been told that they are in view.
	entered []*page
	trail   trail

	strip         *kit.Tabs
	back, forward *kit.Button
	left, right   *kit.Holder
	split         *kit.Split
	// empty stands in where there is no page.
	empty fyne.CanvasObject
}

func newPages(t *tab, empty fyne.CanvasObject, fixed []*page) *pages {
	p := &pages{tab: t, all: fixed, empty: empty, left: kit.NewHolder(), right: kit.NewHolder()}
	p.strip = kit.NewTabs(func(at int) { p.choose(p.all[at]) })
	p.strip.Apart, p.strip.Menu = true, func(at int) []*fyne.MenuItem { return p.menu(p.all[at]) }
	p.strip.OnClose = func(at int) { p.askClose(p.all[at]) }
	p.strip.OnKeep = func(at int) { p.keep(p.all[at]) }
	p.back = kit.NewIconButton("Back", theme.NavigateBackIcon(), func() { p.step(-1) })
	p.forward = kit.NewIconButton("Forward", theme.NavigateNextIcon(), func() { p.step(+1) })
	twin := kit.NewIconButton("Side by side", kit.ColumnsIcon, p.toggleBeside)
	ruled := func(buttons ...fyne.CanvasObject) fyne.CanvasObject {
		return kit.Frame(nil, kit.Pad(1, 4, kit.Row(buttons...)), kit.Rule())
	}
	p.split = kit.NewSplit(p.left.Container, kit.Hidden(p.right.Container), 0.5)
	bar := kit.Across(ruled(p.back, p.forward), p.strip, ruled(twin))
	p.root = kit.Frame(bar, container.NewStack(p.split.Container), nil)
	return p
}

// find returns the page that shows something, or nil.
func (p *pages) find(id string) *page {
	if at := slices.IndexFunc(p.all, func(other *page) bool { return other.id == id }); at >= 0 {
		return p.all[at]
	}
	return nil
}

// open brings the page with an id to the front and gives it the keyboard. If there is none, create makes it.
func (p *pages) open(id string, create func() *page) {
	found := p.find(id)
	if found == nil {
		found = create()
		found.id = id
		p.add(found)
	}
	p.choose(found)
}

func (p *pages) add(added *page) {
	p.all = slices.Insert(p.all, slices.IndexFunc(p.all, func(other *page) bool { return other.fixed }), added)
}

// choose is show, with the keyboard.
func (p *pages) choose(chosen *page) {
	p.show(chosen)
	call(chosen.focus)
}

// show brings a page into view. The keyboard stays where it is.
func (p *pages) show(shown *page) {
	if shown != p.beside {
		p.main = shown
	}
	p.active = shown
	p.trail.visit(shown)
	p.arrange()
}

// arrange puts main and beside on the screen, and tells the pages that came or went.
func (p *pages) arrange() {
	if !slices.Contains(p.inView(), p.active) {
		p.active = cmp.Or(p.main, p.beside)
	}
	left, right := p.empty, fyne.CanvasObject(nil)
	if p.main != nil {
		left = p.main.root
	}
	if p.beside != nil {
		right = p.beside.root
	}
	hadKeyboard := p.hasKeyboard()
	kit.SetVisible(p.right.Container, right != nil)
	kit.Relayout(p.split.Container)
	p.left.Set(left)
	p.right.Set(right)
	if p.tab.app.current == p.tab {
		p.setEntered(p.inView())
	}
	// Fyne would go on giving keys to a widget that is out of sight.
	if hadKeyboard && !p.hasKeyboard() {
		p.tab.env.Dialogs.Canvas.Unfocus()
		p.tab.focusPage()
	}
	p.tab.app.refresh()
}

func (p *pages) hasKeyboard() bool {
	focused, ok := p.tab.env.Dialogs.Canvas.Focused().(fyne.CanvasObject)
	return ok && p.tab.app.current == p.tab && p.tab.env.Dialogs.Front() == nil && kit.Holds(p.split.Container, focused)
}

func (p *pages) inView() []*page {
	return slices.DeleteFunc([]*page{p.main, p.beside}, func(shown *page) bool { return shown == nil })
}

func (p *pages) setEntered(now []*page) {
	before := p.entered
	p.entered = now
	for _, gone := range before {
		if !slices.Contains(now, gone) {
			call(gone.leave)
		}
	}
	for _, come := range now {
		if !slices.Contains(before, come) {
			call(come.enter)
		}
	}
}

// front is the page that the menus work on, or nil: of two, the one that last had the keyboard.
func (p *pages) front() *page {
	focused, ok := p.tab.env.Dialogs.Canvas.Focused().(fyne.CanvasObject)
	switch {
	case p.beside == nil || !ok:
	case kit.Holds(p.beside.root, focused):
		p.active = p.beside
	case p.main != nil && kit.Holds(p.main.root, focused):
		p.active = p.main
	}
	return p.active
}

func (p *pages) subject() pane.Subject {
	if front := p.front(); front != nil && front.subject != nil {
		return front.subject()
	}
	return pane.Subject{Document: p.tab.env.Conn.RowsDocument("", nil)}
}

// keep makes a preview stay. kept may be nil.
func (p *pages) keep(kept *page) {
	if kept != nil && kept.preview {
		kept.preview = false
		p.refresh()
	}
}

// neighbour returns the page that was last seen, other than those in view, or nil.
func (p *pages) neighbour() *page {
	for _, visit := range slices.Backward(p.trail.visits) {
		if seen := p.find(visit.id); seen != nil && !slices.Contains(p.inView(), seen) {
			return seen
		}
	}
	return nil
}

// putBeside moves a page to the right, where it stays while others are opened on the left.
func (p *pages) putBeside(moved *page) {
	if moved == p.main {
		p.main = cmp.Or(p.beside, p.neighbour())
	}
	p.beside, moved.preview = moved, false
	p.choose(moved)
}

func (p *pages) toggleBeside() {
	switch {
	case p.beside != nil:
		p.main, p.beside = p.front(), nil
		p.arrange()
	case p.main != nil:
		p.putBeside(p.main)
	}
}

// cycle goes to the next or the previous tab.
func (p *pages) cycle(step int) {
	p.choose(p.all[(slices.Index(p.all, p.front())+step+len(p.all))%len(p.all)])
}

func (p *pages) askClose(closed *page) {
	if closed.unfinished != nil && closed.unfinished() != "" {
		p.tab.env.Confirm("Close now?", closed.unfinished(), "Close", func() { p.close(closed) })
		return
	}
	p.close(closed)
}

func (p *pages) close(closed *page) {
	p.all = slices.DeleteFunc(p.all, func(other *page) bool { return other == closed })
	switch closed {
	case p.beside:
		p.beside = nil
	case p.main:
		p.main, p.beside = p.beside, nil
		p.main = cmp.Or(p.main, p.neighbour())
	}
	if p.main == nil && p.beside == nil && !p.all[0].fixed {
		p.main = p.all[0]
	}
	p.arrange()
	call(closed.close)
}

func (p *pages) menu(of *page) []*fyne.MenuItem {
	closeOthers := func() {
		for _, other := range slices.Clone(p.all) {
			if other != of && !other.fixed {
				p.askClose(other)
			}
		}
	}
	return []*fyne.MenuItem{
		{Label: "Keep Open", Disabled: !of.preview, Action: func() { p.keep(of) }},
		{Label: "Show Beside", Disabled: of == p.beside, Action: func() { p.putBeside(of) }},
		{Label: "Close", Disabled: of.fixed, Action: func() { p.askClose(of) }},
		{Label: "Close Others", Action: closeOthers},
	}
}

// refresh brings the strip up to date.
func (p *pages) refresh() {
	tabs := make([]kit.Tab, len(p.all))
	for i, each := range p.all {
		tabs[i] = kit.Tab{
			Title: each.title, Closable: !each.fixed, Preview: each.preview, Shown: each == p.main || each == p.beside,
		}
	}
	p.strip.Set(tabs, slices.Index(p.all, p.front()))
	p.back.SetEnabled(p.reachable(-1) >= 0)
	p.forward.SetEnabled(p.reachable(+1) >= 0)
}
