package kit

import (
	"image/color"
	"sort"
	"strings"
	"time"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer/view"
	"keyplan/internal/texts"
)

// MaxEditorBytes is the most that an editor holds.
const MaxEditorBytes = 4 << 20

// Editor is a box for several lines of code. It stands in for Fyne's Entry, which
// lays all of its text out for each key, and so stalls the window from some 8 KiB on.
// It keeps any bytes, and shows those that would be invisible as escapes.
type Editor struct {
	Rows
	buffer
	PlaceHolder string
	// LeastRows is the editor's height, and MostRows, if set, how far it grows with its text.
	LeastRows, MostRows int

	// OnChanged follows each change of the text, and OnMoved each of the selection alone.
	OnChanged, OnMoved func()
	// OnKey sees each key first, unless Shift is down, and reports whether it used it.
	OnKey func(*fyne.KeyEvent) bool
	// WantsTab, if set, says whether Tab goes to OnKey. Otherwise Tab moves the focus.
	WantsTab func() bool
	// OnOverflow is given the text as a paste would have left it, if that is too long to hold.
	OnOverflow func(text string)

	oneLine, active bool
	shifted         func() bool
	// aim is the distance from the left that Up and Down keep, or 0.
	aim       float32
	clicks    int
	clickedAt time.Time
	// The marked text lies between markFrom and markTo.
	markFrom, markTo int
}

// editorMargin is the space between an editor's border and its text.
const editorMargin = 7

// NewEditor returns an editor that is at least so many rows high.
func NewEditor(placeholder string, leastRows int) *Editor {
	e := &Editor{PlaceHolder: placeholder, LeastRows: leastRows, shifted: shiftHeld}
	e.init(e, e.paintRow)
	e.Dense, e.margin = true, editorMargin-2
	e.wrap(80)
	e.count = 1
	return e
}

// CreateRenderer implements [fyne.Widget].
func (e *Editor) CreateRenderer() fyne.WidgetRenderer {
	inner := e.renderer()
	ground, border := canvas.NewRectangle(color.Transparent), canvas.NewRectangle(color.Transparent)
	return &renderer{
		objects: append(append([]fyne.CanvasObject{ground}, inner.objects...), border),
		size:    e.Size,
		min:     func() fyne.Size { return fyne.NewSize(8*Em(), float32(e.wantedRows())*e.RowHeight()+2*e.margin) },
		layout: func(size fyne.Size) {
			ground.FillColor = theme.Color(theme.ColorNameInputBackground)
			border.StrokeColor = theme.Color(theme.ColorNameInputBorder)
			border.StrokeWidth = 1
			if e.active {
				border.StrokeColor = theme.Color(Accent)
			}
			outline(ground, size)
			outline(border, size)
			if columns := int((size.Width - 3*editorMargin) / Advance()); columns > 0 && columns != e.columns {
				e.wrap(columns)
				e.count = len(e.pieces)
				defer func() { e.reveal(e.rowOf(e.cursor)); e.Update(e.count, -1, 0) }()
			}
			inner.layout(size.SubtractWidthHeight(0, 2))
		},
	}
}

func (e *Editor) wantedRows() int { return max(e.LeastRows, min(len(e.pieces), e.MostRows)) }

// Find selects the next place that holds a text, going on from the start.
// With again, it looks past the selection. It reports whether there is one.
func (e *Editor) Find(text string, again bool) bool {
	from, to := e.selection()
	if again {
		from = to
	}
	for _, start := range []int{from, 0} {
		if at := strings.Index(e.text[start:], text); at >= 0 {
			e.edit(func() { e.anchor, e.cursor = start+at, start+at+len(text) })
			return true
		}
	}
	return false
}

// Text is all of the text.
func (e *Editor) Text() string { return e.text }

// SelectedText is the selected part.
func (e *Editor) SelectedText() string {
	from, to := e.selection()
	return e.text[from:to]
}

// Offset is the cursor's place in the text.
func (e *Editor) Offset() int { return e.cursor }

// OnEdge reports whether the cursor is on the first row, and on the last.
func (e *Editor) OnEdge() (first, last bool) {
	row := e.rowOf(e.cursor)
	return row == 0, row == len(e.pieces)-1
}

// With gives a new editor its text, which Undo does not take back.
func (e *Editor) With(text string) *Editor {
	e.Replace(text, len(text))
	e.done = nil
	return e
}

// Submitting makes the editor one for a single line, in which Enter calls submit.
func (e *Editor) Submitting(submit func()) *Editor {
	e.oneLine, e.MostRows = true, 4
	e.OnKey = func(event *fyne.KeyEvent) bool {
		if isEnter(event) {
			submit()
		}
		return isEnter(event)
	}
	return e
}

// Replace sets the text, and puts the cursor at a byte offset in it.
func (e *Editor) Replace(text string, cursor int) {
	e.edit(func() {
		if text != e.text {
			e.replace(0, len(e.text), text)
		}
		e.anchor, e.cursor = cursor, cursor
	})
}

// Mark sets a part of the text off with a tint. An empty part marks nothing.
func (e *Editor) Mark(from, to int) {
	if from != e.markFrom || to != e.markTo {
		e.markFrom, e.markTo = from, to
		e.Refresh()
	}
}

// MarkedText is the marked part.
func (e *Editor) MarkedText() string { return e.text[e.markFrom:e.markTo] }

// SelectAll selects the text, so that typing replaces it.
func (e *Editor) SelectAll() { e.edit(func() { e.anchor, e.cursor = 0, len(e.text) }) }

// edit works on the buffer, brings the cursor into view, and tells of what happened.
func (e *Editor) edit(work func()) {
	before := e.text
	e.aim = 0
	work()
	// Typing is at the cursor, in the marked part, which so grows with it until it is set again.
	if e.markFrom < e.markTo {
		e.markTo = max(0, min(e.markTo+len(e.text)-len(before), len(e.text)))
	}
	e.markFrom = min(e.markFrom, e.markTo)
	e.count = len(e.pieces)
	e.measure()
	e.reveal(e.rowOf(e.cursor))
	if e.count <= e.MostRows {
		e.scroll.Offset.Y = 0 // the box is about to grow
	}
	e.Update(e.count, -1, 0)
	if e.text != before && e.OnChanged != nil {
		e.OnChanged()
	} else if e.text == before && e.OnMoved != nil {
		e.OnMoved()
	}
}

// spell returns how text is shown. A tab is as wide as its escape, by which lines are wrapped.
func spell(text string) string { return texts.Escape(strings.ReplaceAll(text, "\t", "  ")) }

// leftOf is the distance of a position on a row from the editor's left edge.
func (e *Editor) leftOf(row, at int) float32 {
	return editorMargin + Mono.Width(spell(e.text[e.pieces[row].From:at]))
}

// nearest returns the position on a row that is closest to a distance from the left edge.
func (e *Editor) nearest(row int, x float32) int {
	row = max(0, min(row, len(e.pieces)-1))
	stops := []int{int(e.pieces[row].From)}
	for end := e.rowEnd(row); stops[len(stops)-1] < end; {
		stops = append(stops, min(end, e.next(stops[len(stops)-1])))
	}
	isNearerThanNext := func(i int) bool { return e.leftOf(row, stops[i])+e.leftOf(row, stops[i+1]) > 2*x }
	return stops[sort.Search(len(stops)-1, isNearerThanNext)]
}

func (e *Editor) paintRow(p *Painter, row int, _, y, height float32) {
	start, end := int(e.pieces[row].From), int(e.pieces[row].To)
	if from, to := e.markFrom, e.markTo; from < to && from <= end && to > start {
		left, right := e.leftOf(row, max(from, start)), e.leftOf(row, min(to, end))
		p.Box(left-2, y, right-left+4, height, 0, MarkTint)
		p.Box(1, y, 3, height, 0, Accent)
	}
	if from, to := e.selection(); from < to && from <= end && to > start {
		left, right := e.leftOf(row, max(from, start)), e.leftOf(row, min(to, end))
		if to > end {
			right += Advance() / 2
		}
		p.Box(left, y, right-left, height, 0, theme.ColorNameFocus)
	}
	if e.text == "" {
		placeholder := Mono.Fit(e.PlaceHolder, p.Size.Width-2*editorMargin)
		p.Text(editorMargin, y, height, placeholder, Mono, theme.ColorNamePlaceHolder)
	}
	// An escape has a colour of its own, so that it does not pass for a typed backslash.
	for at, text := start, e.text[start:end]; text != ""; {
		run, ink := view.VisibleStart(text), Ink
		if run == "" {
			run, ink = text[:min(len(text), e.next(at)-at)], Red
		}
		p.Text(e.leftOf(row, at), y, height, spell(run), Mono, ink)
		at, text = at+len(run), text[len(run):]
	}
	if e.active && e.rowOf(e.cursor) == row {
		p.Box(round(e.leftOf(row, e.cursor))-1, y, 2, height, 0, Accent)
	}
}

// FocusGained implements [fyne.Focusable].
func (e *Editor) FocusGained() { e.active = true; e.Refresh() }

// FocusLost implements [fyne.Focusable].
func (e *Editor) FocusLost() { e.active = false; e.Refresh() }
