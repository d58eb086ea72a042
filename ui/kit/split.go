package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/driver/desktop"
)

// Split parts two objects by a thin line that can be dragged. One that is hidden leaves its room to the other.
type Split struct {
	*fyne.Container
	// Offset is the first object's share, from 0 to 1.
	Offset float64

	first, second fyne.CanvasObject
	grip          *grip
	stacked       bool
}

// NewSplit sets two objects side by side.
func NewSplit(left, right fyne.CanvasObject, offset float64) *Split {
	s := &Split{Offset: offset, first: left, second: right}
	s.grip = &grip{split: s}
	s.grip.init(s.grip, func() fyne.Size { return fyne.Size{} }, func(p *Painter) {
		at, size := s.along(fyne.NewSize(gripReach, 0)), s.along(fyne.NewSize(1, s.along(p.Size).Height))
		p.Box(at.Width, at.Height, size.Width, size.Height, 0, Outline)
	})
	s.Container = container.New(splitLayout{s}, left, right, s.grip)
	return s
}

// NewStackedSplit sets one object above another.
func NewStackedSplit(top, bottom fyne.CanvasObject, offset float64) *Split {
	s := NewSplit(top, bottom, offset)
	s.stacked = true
	Relayout(s.Container)
	return s
}

// SetOffset moves the line.
func (s *Split) SetOffset(offset float64) {
	s.Offset = max(0.05, min(offset, 0.95))
	Relayout(s.Container)
}

// along turns a size so that its width runs from the first object to the second, and back again.
func (s *Split) along(size fyne.Size) fyne.Size {
	if s.stacked {
		return fyne.NewSize(size.Height, size.Width)
	}
	return size
}

func (s *Split) least(part fyne.CanvasObject) fyne.Size {
	if !part.Visible() {
		return fyne.Size{}
	}
	return s.along(part.MinSize())
}

// gripReach is how far from the line the pointer can take it.
const gripReach = 3

type splitLayout struct{ split *Split }

func (l splitLayout) MinSize([]fyne.CanvasObject) fyne.Size {
	s := l.split
	first, second := s.least(s.first), s.least(s.second)
	return s.along(fyne.NewSize(first.Width+second.Width+1, max(first.Height, second.Height)))
}

func (l splitLayout) Layout(_ []fyne.CanvasObject, size fyne.Size) {
	s := l.split
	room, both := s.along(size), s.first.Visible() && s.second.Visible()
	place := func(part fyne.CanvasObject, from, to float32) {
		at := s.along(fyne.NewSize(from, 0))
		part.Move(fyne.NewPos(at.Width, at.Height))
		part.Resize(s.along(fyne.NewSize(to-from, room.Height)))
	}
	SetVisible(s.grip, both)
	if !both {
		place(s.first, 0, room.Width)
		place(s.second, 0, room.Width)
		return
	}
	line := min(float32(s.Offset)*room.Width, room.Width-1-s.least(s.second).Width)
	line = round(max(line, s.least(s.first).Width))
	place(s.first, 0, line)
	place(s.second, line+1, room.Width)
	place(s.grip, line-gripReach, line+1+gripReach)
}

type grip struct {
	Drawing
	split *Split
}

func (g *grip) Cursor() desktop.Cursor {
	if g.split.stacked {
		return desktop.VResizeCursor
	}
	return desktop.HResizeCursor
}

func (g *grip) Dragged(event *fyne.DragEvent) {
	s := g.split
	at := event.AbsolutePosition.Subtract(fyne.CurrentApp().Driver().AbsolutePositionForObject(s.Container))
	s.SetOffset(float64(s.along(fyne.NewSize(at.X, at.Y)).Width / s.along(s.Size()).Width))
}

func (g *grip) DragEnd() {}
