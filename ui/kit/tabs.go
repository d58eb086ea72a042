package kit

import (
	"slices"
	"strconv"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/driver/desktop"
	"fyne.io/fyne/v2/theme"

	"keyplan/ui/guard"
)

// Tab is one entry of a [Tabs] strip.
type Tab struct {
	Title string
	// Dot, if set, is the colour of a dot before the title.
	Dot fyne.ThemeColorName
	// Badge is a word after the title, in BadgeInk. A crowded strip shows only the chosen tab's.
	Badge    string
	BadgeInk fyne.ThemeColorName
	// Closable tabs come first. Those that do not fit are in a menu.
	Closable bool
	// Preview slants the title. Shown underlines a tab that is in view beside the chosen one.
	Preview, Shown bool
}

// Tabs is a strip of titles of which one is chosen, or with -1 none. It holds no pages,
// so a page need not exist until it is first chosen.
type Tabs struct {
	Drawing
	OnSelect, OnClose func(index int)
	// OnKeep, if set, is called for a double click, and Menu for a right click.
	OnKeep func(index int)
	Menu   func(index int) []*fyne.MenuItem
	// Apart sets the tabs that cannot be closed at the far end.
	Apart bool

	tabs     []Tab
	selected int
	focused  bool
	// first is the first tab in view.
	first    int
	places   []tabPlace
	tappedAt time.Time
}

// tabPlace is where a tab is painted, and what there is room for. The menu of all tabs has index -1.
type tabPlace struct {
	Tab
	index       int
	left, right float32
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

func (tab Tab) width() float32 {
	width := 1.6*Em() + Body.Width(tab.Title)
	if tab.Dot != "" {
		width += Em()
	}
	if tab.Badge != "" {
		width += BadgeWidth(tab.Badge) + 0.5*Em()
	}
	if tab.Closable {
		width += Em()
	}
	return round(width)
}

func widthOf(tabs []Tab) (width float32) {
	for _, tab := range tabs {
		width += tab.width()
	}
	return width
}

// shortened returns the tabs cut down until they fit, or as far as they stay readable.
func (t *Tabs) shortened(room float32) []Tab {
	tabs := slices.Clone(t.tabs)
	for step, ems := range []float32{20, 20, 14, 10} {
		for i := range tabs {
			tabs[i].Title = Body.FitMiddle(t.tabs[i].Title, ems*Em())
			if step > 0 && i != t.selected {
				tabs[i].Badge = ""
			}
		}
		if widthOf(tabs) <= room {
			break
		}
	}
	return tabs
}

// place lays out the tabs that fit, of which the chosen one is always one.
func (t *Tabs) place(room float32) {
	tabs := t.shortened(room)
	fixed := len(tabs)
	for fixed > 0 && !tabs[fixed-1].Closable {
		fixed--
	}
	if fixed == 0 && !t.Apart {
		fixed = len(tabs) // with none to close, any may go to the menu
	}
	tail := widthOf(tabs[fixed:])
	last := t.scroll(tabs[:fixed], room-tail)
	t.places = t.places[:0]
	var left float32
	add := func(index int, tab Tab) {
		t.places = append(t.places, tabPlace{tab, index, left, left + tab.width()})
		left += tab.width()
	}
	for i := t.first; i < last; i++ {
		add(i, tabs[i])
	}
	if hidden := fixed - (last - t.first); hidden > 0 {
		add(-1, Tab{Title: strconv.Itoa(hidden) + " more"})
	}
	if t.Apart {
		left = max(left, room-tail)
	}
	for i := fixed; i < len(tabs); i++ {
		add(i, tabs[i])
	}
}

// scroll moves first so that the chosen tab is in view, and returns the end of those that fit.
func (t *Tabs) scroll(tabs []Tab, room float32) (last int) {
	if widthOf(tabs) <= room || len(tabs) == 0 {
		t.first = 0
		return len(tabs)
	}
	room -= Tab{Title: "00 more"}.width()
	t.first = min(t.first, len(tabs)-1)
	if t.selected >= 0 && t.selected < len(tabs) {
		t.first = min(t.first, t.selected)
		for t.first < t.selected && widthOf(tabs[t.first:t.selected+1]) > room {
			t.first++
		}
	}
	for t.first > 0 && widthOf(tabs[t.first-1:]) <= room {
		t.first--
	}
	last = t.first + 1
	for last < len(tabs) && widthOf(tabs[t.first:last+1]) <= room {
		last++
	}
	return last
}

func (t *Tabs) paint(p *Painter) {
	height := p.Size.Height
	t.place(p.Size.Width)
	p.Box(0, height-1, p.Size.Width, 1, 0, Outline)
	for _, tab := range t.places {
		ink, width := Muted, tab.right-tab.left
		switch {
		case tab.index == t.selected && tab.index >= 0:
			ink = Ink
			if t.focused {
				p.Box(tab.left, 0, width, height, 0, theme.ColorNameSelection)
			}
			p.Box(tab.left+4, height-2, width-8, 2, 0, Accent)
		case tab.Shown:
			ink = Ink
			p.Box(tab.left+4, height-2, width-8, 2, 0, theme.ColorNameDisabled)
		}
		x := tab.left + 0.8*Em()
		if tab.Dot != "" {
			p.Box(x, (height-0.6*Em())/2, 0.6*Em(), 0.6*Em(), 0.3*Em(), tab.Dot)
			x += Em()
		}
		if tab.Preview {
			p.Italic(x, 0, height, tab.Title, ink)
		} else {
			p.Text(x, 0, height, tab.Title, Body, ink)
		}
		if tab.Badge != "" {
			p.Badge(x+Body.Width(tab.Title)+0.5*Em(), 0, height, tab.Badge, tab.BadgeInk)
		}
		if tab.Closable {
			p.TextBefore(tab.right-0.6*Em(), 0, height, "×", Body, Muted)
		}
	}
}

// at returns the tab under the pointer.
func (t *Tabs) at(pointer fyne.Position) (tabPlace, bool) {
	for _, tab := range t.places {
		if tab.left <= pointer.X && pointer.X < tab.right && tab.index < len(t.tabs) {
			return tab, true
		}
	}
	return tabPlace{}, false
}

// Tapped implements [fyne.Tappable].
func (t *Tabs) Tapped(event *fyne.PointEvent) {
	defer guard.Recover()
	t.MouseOut()
	switch tab, found := t.at(event.Position); {
	case !found:
	case tab.index < 0:
		var items []*fyne.MenuItem
		for i, tab := range t.tabs {
			items = append(items, Choice(tab.Title, i == t.selected, func() { t.Select(i) }))
		}
		ShowMenu(t, event.AbsolutePosition, items)
	case tab.Closable && event.Position.X > tab.right-1.6*Em():
		t.OnClose(tab.index)
	case tab.index == t.selected && time.Since(t.tappedAt) < doubleClick && t.OnKeep != nil:
		t.OnKeep(tab.index)
	default:
		t.tappedAt = time.Now()
		t.Select(tab.index)
	}
}

// TappedSecondary implements [fyne.SecondaryTappable].
func (t *Tabs) TappedSecondary(event *fyne.PointEvent) {
	defer guard.Recover()
	if tab, found := t.at(event.Position); found && tab.index >= 0 && t.Menu != nil {
		ShowMenu(t, event.AbsolutePosition, t.Menu(tab.index))
	}
}

// MouseDown implements [desktop.Mouseable]. The middle button closes a tab.
func (t *Tabs) MouseDown(event *desktop.MouseEvent) {
	defer guard.Recover()
	if tab, _ := t.at(event.Position); tab.Closable && event.Button == desktop.MouseButtonTertiary {
		t.OnClose(tab.index)
	}
}

// MouseUp implements [desktop.Mouseable].
func (t *Tabs) MouseUp(*desktop.MouseEvent) {}

// MouseIn implements [desktop.Hoverable].
func (t *Tabs) MouseIn(event *desktop.MouseEvent) { t.MouseMoved(event) }

// MouseMoved implements [desktop.Hoverable]. A tab that was cut down is named in full.
func (t *Tabs) MouseMoved(event *desktop.MouseEvent) {
	defer guard.Recover()
	tab, found := t.at(event.Position)
	if !found || tab.index < 0 || tab.Tab == t.tabs[tab.index] {
		t.MouseOut()
		return
	}
	showTip(t.tabs[tab.index].Title+"  "+t.tabs[tab.index].Badge, t, (tab.left+tab.right)/2)
}

// MouseOut implements [desktop.Hoverable].
func (t *Tabs) MouseOut() { showTip("", t, 0) }

// FocusGained implements [fyne.Focusable].
func (t *Tabs) FocusGained() { t.focused = true; t.Refresh() }

// FocusLost implements [fyne.Focusable].
func (t *Tabs) FocusLost() { t.focused = false; t.Refresh() }

// TypedRune implements [fyne.Focusable].
func (t *Tabs) TypedRune(rune) {}

// TypedKey implements [fyne.Focusable].
func (t *Tabs) TypedKey(event *fyne.KeyEvent) {
	defer guard.Recover()
	if step := map[fyne.KeyName]int{fyne.KeyRight: 1, fyne.KeyLeft: -1}[event.Name]; step != 0 && len(t.tabs) > 0 {
		t.Select((t.selected + step + len(t.tabs)) % len(t.tabs))
	}
	bubble(t, event)
}
