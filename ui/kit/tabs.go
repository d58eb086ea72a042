package kit

import (
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"keyplan/ui/guard"
)

// Tab is one entry of a [Tabs] strip.
type Tab struct {
	Title string
	// Dot, if set, is the colour of a dot before the title.
	Dot fyne.ThemeColorName
	// Badge is a word after the title, in BadgeInk.
	Badge    string
	BadgeInk fyne.ThemeColorName
	Closable bool
}

// Tabs is a strip of titles of which one is chosen. It holds no pages, so a page
// need not exist until it is first chosen.
type Tabs struct {
	Drawing
	OnSelect, OnClose func(index int)

	tabs     []Tab
	selected int
	focused  bool
	// edges are where each tab ends.
	edges []float32
}

// NewTabs returns a strip with the first title chosen.
func NewTabs(onSelect func(index int), titles ...string) *Tabs {
	t := &Tabs{OnSelect: onSelect}
	for _, title := range titles {
		t.tabs = append(t.tabs, Tab{Title: title})
	}
	t.init(t, func() fyne.Size { return fyne.NewSize(8*Em(), round(Em()*2.5)) }, t.paint)
	return t
}

// Set replaces the tabs.
func (t *Tabs) Set(tabs []Tab, selected int) {
	if selected != t.selected || !slices.Equal(tabs, t.tabs) {
		t.tabs, t.selected = tabs, selected
		t.Refresh()
	}
}

// Selected is the chosen tab.
func (t *Tabs) Selected() int { return t.selected }

// Select chooses a tab as the user would.
func (t *Tabs) Select(index int) {
	t.Set(t.tabs, index)
	t.OnSelect(index)
}

// margins is the width of all of a tab but its title.
func (tab Tab) margins() float32 {
	width := 2 * Em()
	if tab.Dot != "" {
		width += Em()
	}
	if tab.Badge != "" {
		width += Caption.Width(tab.Badge) + 0.6*Em()
	}
	if tab.Closable {
		width += 1.1 * Em()
	}
	return width
}

// titleRoom is the widest that a title may be for all tabs to fit.
func (t *Tabs) titleRoom(width float32) float32 {
	room := 18 * Em()
	for ; room > 2*Em(); room -= Em() {
		var need float32
		for _, tab := range t.tabs {
			need += tab.margins() + min(room, Bold.Width(tab.Title))
		}
		if need <= width {
			break
		}
	}
	return room
}

func (t *Tabs) paint(p *Painter) {
	height, room := p.Size.Height, t.titleRoom(p.Size.Width)
	p.Box(0, height-1, p.Size.Width, 1, 0, Outline)
	t.edges = t.edges[:0]
	var left float32
	for i, tab := range t.tabs {
		title := Bold.FitMiddle(tab.Title, room)
		right := left + tab.margins() + Bold.Width(title)
		face, ink := Body, Muted
		if i == t.selected {
			face, ink = Bold, Ink
			if t.focused {
				p.Box(left, 0, right-left, height, 0, theme.ColorNameSelection)
			}
			p.Box(left+4, height-2, right-left-8, 2, 0, Accent)
		}
		x := left + Em()
		if tab.Dot != "" {
			p.Box(x, (height-0.6*Em())/2, 0.6*Em(), 0.6*Em(), 0.3*Em(), tab.Dot)
			x += Em()
		}
		p.Text(x, 0, height, title, face, ink)
		p.Text(x+Bold.Width(title)+0.6*Em(), 0, height, tab.Badge, Caption, tab.BadgeInk)
		if tab.Closable {
			p.TextBefore(right-0.7*Em(), 0, height, "×", Body, Muted)
		}
		t.edges, left = append(t.edges, right), right
	}
}

// Tapped implements [fyne.Tappable].
func (t *Tabs) Tapped(event *fyne.PointEvent) {
	defer guard.Recover()
	for i, edge := range t.edges {
		switch x := event.Position.X; {
		case x >= edge:
			continue
		case t.tabs[i].Closable && x > edge-1.8*Em():
			t.OnClose(i)
		default:
			t.Select(i)
		}
		return
	}
}

// FocusGained implements [fyne.Focusable].
func (t *Tabs) FocusGained() { t.focused = true; t.Refresh() }

// FocusLost implements [fyne.Focusable].
func (t *Tabs) FocusLost() { t.focused = false; t.Refresh() }

// TypedRune implements [fyne.Focusable].
func (t *Tabs) TypedRune(rune) {}

// TypedKey implements [fyne.Focusable].
func (t *Tabs) TypedKey(event *fyne.KeyEvent) {
	defer guard.Recover()
	if step := map[fyne.KeyName]int{fyne.KeyRight: 1, fyne.KeyLeft: -1}[event.Name]; step != 0 {
		t.Select((t.selected + step + len(t.tabs)) % len(t.tabs))
	}
	bubble(t, event)
}
