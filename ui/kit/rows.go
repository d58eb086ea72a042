package kit

import (
	"image/color"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"keyplan/ui/guard"
)

// Rows shows any number of rows of one height, painting only those in view. It
// stands in for Fyne's List, Tree and Table, which place rows by float32 and miss
// the last ones past some thousands, and which build a widget for every cell.
type Rows struct {
	widget.BaseWidget

	// Paint paints one row. x is its left edge, which is negative when scrolled.
	Paint func(p *Painter, row int, x, y, height float32)
	// Header, if set, paints a row that stays on top.
	Header func(p *Painter, x, height float32)
	// Width, if set, is the width of a row, which may need scrolling.
	Width func() float32
	// Edges, if set, returns where each column starts and where the last ends. Dragging one calls OnResize.
	Edges    func() []float32
	OnResize func(column int, width float32)
	// IsLink, if set, reports whether a click at a place, as in OnTap, would open something.
	IsLink func(row int, x float32) bool
	// Dense sets rows as close as lines of text, with no mark on the selected one.
	Dense bool
	// Multiple lets Shift, Ctrl and Ctrl+A select several rows. That calls OnSelection, and not OnSelect or OnTap.
	Multiple    bool
	OnSelection func()

	// OnSelect is called when the user moves the selection.
	OnSelect func(row int)
	// OnPress sees a click on a row first, with x as in OnTap, and reports whether it used it.
	OnPress func(row int, x float32) bool
	// OnTap is called for a click, with x measured from the row's left edge. The header is row -1.
	OnTap func(row int, x float32)
	// OnActivate is called for Enter and for a double click.
	OnActivate func(row int)
	// OnMenu is called for a right click and for F10.
	OnMenu func(row int, at fyne.Position)
	// OnPoint comes before OnMenu for a right click, with x as in OnTap.
	OnPoint func(x float32)
	// OnHeaderMenu is called for a right click on the header, with x as in OnTap.
	OnHeaderMenu func(x float32, at fyne.Position)
	// OnKey sees each key first, and reports whether it used it.
	OnKey  func(*fyne.KeyEvent) bool
	OnCopy func() string
	// OnShown is told after each painting which rows are in view, as a half-open range.
	OnShown func(first, last int)

	count, selected int
	focused         bool
	tappedAt        time.Time
	// several says of each row whether it is selected. It is nil while selected alone is.
	several []bool
	// pivot is where a range starts, and held the keys that were down for the latest click.
	pivot int
	held  fyne.KeyModifier
	// margin is the space above the first row, where there is no header.
	margin float32
	// pointer is nil while that is elsewhere.
	pointer *fyne.Position
	edge    *edgeGrip

	scroll     *container.Scroll
	extent     *canvas.Rectangle
	body, head *Painter
}

// NewRows returns an empty list.
func NewRows(paint func(p *Painter, row int, x, y, height float32)) *Rows {
	r := &Rows{}
	r.init(r, paint)
	return r
}

func (r *Rows) init(outer fyne.Widget, paint func(p *Painter, row int, x, y, height float32)) {
	r.Paint, r.selected, r.edge = paint, -1, newEdgeGrip(r)
	r.extent, r.body, r.head = canvas.NewRectangle(color.Transparent), newPainter(), newPainter()
	r.scroll = container.NewScroll(r.extent)
	r.scroll.OnScrolled = func(fyne.Position) { r.repaint() }
	r.ExtendBaseWidget(outer)
}

// RowHeight is the height of each row, in whole units.
func (r *Rows) RowHeight() float32 {
	if r.Dense {
		return round(Em() * 1.4)
	}
	return round(Em() * 1.9)
}

func (r *Rows) headerHeight() float32 {
	if r.Header == nil {
		return r.margin
	}
	return r.RowHeight()
}

// CreateRenderer implements [fyne.Widget].
func (r *Rows) CreateRenderer() fyne.WidgetRenderer { return r.renderer() }

func (r *Rows) renderer() *renderer {
	body, head := container.NewClip(r.body.layer), container.NewClip(r.head.layer)
	return &renderer{
		objects: []fyne.CanvasObject{body, head, r.scroll, r.edge},
		size:    r.Size,
		min:     func() fyne.Size { return fyne.NewSize(4*Em(), r.headerHeight()+r.RowHeight()) },
		layout: func(size fyne.Size) {
			top := r.headerHeight()
			head.Resize(fyne.NewSize(size.Width, top))
			r.measure()
			for _, part := range []fyne.CanvasObject{body, r.scroll} {
				part.Move(fyne.NewPos(0, top))
				part.Resize(fyne.NewSize(size.Width, size.Height-top))
			}
			r.scroll.Refresh()
			r.repaint()
		},
	}
}

// measure gives the scroll bars their range. Rows are not placed inside it, so its rounding harms nothing.
func (r *Rows) measure() {
	extent := fyne.NewSize(0, float32(r.count)*r.RowHeight())
	if r.Width != nil {
		extent.Width = r.Width()
	}
	if extent.Height > r.scroll.Size().Height {
		extent.Height += r.RowHeight() / 2
	}
	r.extent.SetMinSize(extent)
	r.extent.Resize(extent.Max(r.scroll.Size()))
}

// rowAt returns the row at a height in the body, which may be past the last.
func (r *Rows) rowAt(y float32) int {
	return int((float64(r.scroll.Offset.Y) + float64(y)) / float64(r.RowHeight()))
}

func (r *Rows) topOf(row int) float32 {
	return float32(float64(row)*float64(r.RowHeight()) - float64(r.scroll.Offset.Y))
}

func (r *Rows) repaint() {
	defer guard.Recover() // scrolling and the focus call it too
	size, height, x := r.scroll.Size(), r.RowHeight(), -r.scroll.Offset.X
	first, last := max(0, r.rowAt(0)), min(r.count, r.rowAt(size.Height)+1)
	r.body.paint(size, func(p *Painter) {
		for row := first; row < last; row++ {
			if r.IsSelected(row) && !r.Dense {
				p.Box(0, r.topOf(row), size.Width, height, 0, theme.ColorNameSelection)
			}
			r.Paint(p, row, x, r.topOf(row), height)
		}
		if row := r.pointed(); row >= 0 && !r.Dense {
			p.Box(0, r.topOf(row), size.Width, height, 0, theme.ColorNameHover)
		}
		switch {
		case r.focused && (r.Dense || r.selected < 0):
			p.Box(0, 0, 2, size.Height, 0, Accent)
		case r.focused:
			p.Box(0, r.topOf(r.selected), 2, height, 0, Accent)
		}
	})
	if r.Header != nil {
		r.head.paint(fyne.NewSize(size.Width, height), func(p *Painter) {
			p.Box(0, 0, size.Width, height, 0, Surface)
			p.Box(0, height-1, size.Width, 1, 0, Outline)
			r.Header(p, x, height)
		})
	}
	if r.OnShown != nil && size.Height > 0 && first < last {
		r.OnShown(first, last)
	}
}

// Len is the number of rows.
func (r *Rows) Len() int { return r.count }

// Selected is the selected row, or -1.
func (r *Rows) Selected() int { return r.selected }

// Top is the first row in view.
func (r *Rows) Top() int { return r.rowAt(0) }

// Update sets the number of rows and the selection, and keeps the place, moved by shift rows.
func (r *Rows) Update(count, selected, shift int) {
	r.count, r.selected, r.several = count, min(selected, count-1), nil
	r.measure()
	end := r.extent.MinSize().Height - r.scroll.Size().Height
	r.scroll.Offset.Y = max(0, min(r.scroll.Offset.Y+float32(shift)*r.RowHeight(), end))
	r.Refresh()
}

// Reset shows new rows from their start.
func (r *Rows) Reset(count, selected int) {
	r.scroll.Offset = fyne.Position{}
	r.Update(count, selected, 0)
}

// Select selects a row, or the nearest that exists, as the user would.
func (r *Rows) Select(row int) {
	if r.count == 0 {
		return
	}
	r.selected, r.several = max(0, min(row, r.count-1)), nil
	r.reveal(r.selected)
	r.Refresh()
	if r.OnSelect != nil {
		r.OnSelect(r.selected)
	}
}

// reveal scrolls until a row is in view.
func (r *Rows) reveal(row int) {
	if top, room := r.topOf(row), r.scroll.Size().Height-r.RowHeight(); top < 0 {
		r.scroll.Offset.Y += top
	} else if top > room && room > 0 {
		r.scroll.Offset.Y += top - room
	}
}

// Below is the place in the window just under a row.
func (r *Rows) Below(row int, x float32) fyne.Position {
	return fyne.CurrentApp().Driver().AbsolutePositionForObject(r).AddXY(x, r.headerHeight()+r.topOf(row+1))
}

// page is how many rows Page Down moves.
func (r *Rows) page() int { return max(1, int(r.scroll.Size().Height/r.RowHeight())-1) }

// Reveal scrolls sideways until a part of the row is in view.
func (r *Rows) Reveal(from, to float32) {
	r.scroll.Offset.X = min(from, max(r.scroll.Offset.X, to-r.scroll.Size().Width))
	r.Refresh()
}

// doubleClick is the longest pause within a double click. Fyne's own detection
// would hold back every single click for that long.
const doubleClick = 350 * time.Millisecond

// Tapped implements [fyne.Tappable].
func (r *Rows) Tapped(event *fyne.PointEvent) {
	defer guard.Recover()
	Focus(r)
	row := -1
	if y := event.Position.Y - r.headerHeight(); y >= 0 {
		row = r.rowAt(y)
	}
	if row >= r.count || r.tappedWithKeys(row) {
		return
	}
	x := event.Position.X + r.scroll.Offset.X
	if row >= 0 && r.OnPress != nil && r.OnPress(row, x) {
		return
	}
	if row >= 0 && row == r.selected && time.Since(r.tappedAt) < doubleClick && r.OnActivate != nil {
		r.tappedAt = time.Time{}
		r.OnActivate(row)
		return
	}
	r.tappedAt = time.Now()
	if row >= 0 {
		r.Select(row)
	}
	if r.OnTap != nil {
		r.OnTap(row, x)
	}
}

// TappedSecondary implements [fyne.SecondaryTappable].
func (r *Rows) TappedSecondary(event *fyne.PointEvent) {
	defer guard.Recover()
	y := event.Position.Y - r.headerHeight()
	if y < 0 && r.OnHeaderMenu != nil {
		r.OnHeaderMenu(event.Position.X+r.scroll.Offset.X, event.AbsolutePosition)
	}
	if row := r.rowAt(y); y >= 0 && row < r.count && r.OnMenu != nil {
		Focus(r)
		if r.several == nil || !r.several[row] {
			r.Select(row)
		}
		if r.OnPoint != nil {
			r.OnPoint(event.Position.X + r.scroll.Offset.X)
		}
		r.OnMenu(row, event.AbsolutePosition)
	}
}

// FocusGained implements [fyne.Focusable].
func (r *Rows) FocusGained() { r.focused = true; r.repaint() }

// FocusLost implements [fyne.Focusable].
func (r *Rows) FocusLost() { r.focused = false; r.repaint() }

// TypedRune implements [fyne.Focusable].
func (r *Rows) TypedRune(rune) {}

// TypedKey implements [fyne.Focusable].
func (r *Rows) TypedKey(event *fyne.KeyEvent) {
	defer guard.Recover()
	if r.OnKey != nil && r.OnKey(event) {
		return
	}
	page := r.page()
	step, moves := map[fyne.KeyName]int{
		fyne.KeyDown: 1, fyne.KeyUp: -1, fyne.KeyPageDown: page, fyne.KeyPageUp: -page,
		fyne.KeyEnd: r.count, fyne.KeyHome: -r.count,
	}[event.Name]
	switch {
	case moves && r.Dense:
		r.Update(r.count, -1, step)
	case moves && r.Multiple && shiftHeld():
		r.Extend(r.selected + step)
	case moves:
		r.Select(r.selected + step)
	case isEnter(event) && r.selected >= 0 && r.OnActivate != nil:
		r.OnActivate(r.selected)
	case event.Name == fyne.KeyF10 && r.selected >= 0 && r.OnMenu != nil:
		r.OnMenu(r.selected, r.Below(r.selected, 3*Em()))
	default:
		bubble(r, event)
	}
}

// TypedShortcut implements [fyne.Shortcutable].
func (r *Rows) TypedShortcut(shortcut fyne.Shortcut) {
	defer guard.Recover()
	if _, isCopy := shortcut.(*fyne.ShortcutCopy); isCopy && r.OnCopy != nil {
		Copy(r.OnCopy())
	}
	if _, isAll := shortcut.(*fyne.ShortcutSelectAll); isAll && r.Multiple {
		r.SelectAll()
	}
	bubbleShortcut(r, shortcut)
}
