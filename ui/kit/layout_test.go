package kit

import (
	"strings"
	"testing"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"
)

func TestAParagraphThatAppearsGetsAllItsLines(t *testing.T) {
	test.NewTempApp(t)
	paragraph, below := NewProse("", Body, Ink), NewLine("below", Body, Ink)
	column := Column(paragraph, below)
	test.NewTempWindow(t, column).Resize(fyne.NewSize(300, 400))
	paragraph.Set(strings.Repeat("word ", 40) + "end")
	column.Refresh()

	if height := paragraph.MinSize().Height; height < 3*Em() || height > below.Position().Y {
		t.Errorf("the paragraph is %v high, and the next object starts at %v", height, below.Position().Y)
	}
}

func TestTheLastOfAMillionRowsIsReachedAndHit(t *testing.T) {
	test.NewTempApp(t)
	const count = 1_000_000
	var lastTop float32
	rows := NewRows(func(_ *Painter, row int, _, y, _ float32) {
		if row == count-1 {
			lastTop = y
		}
	})
	test.NewTempWindow(t, rows).Resize(fyne.NewSize(300, 400))
	rows.Reset(count, 0)
	rows.TypedKey(&fyne.KeyEvent{Name: fyne.KeyEnd})
	if lastTop <= 0 || lastTop+rows.RowHeight() > rows.Size().Height+2 {
		t.Fatalf("the last row is painted at %v of %v", lastTop, rows.Size().Height)
	}
	if test.TapAt(rows, fyne.NewPos(10, lastTop-rows.RowHeight()/2)); rows.Selected() != count-2 {
		t.Errorf("a click above it selects row %d", rows.Selected())
	}
}

func TestAFrameMakesRoomForATopThatGrows(t *testing.T) {
	test.NewTempApp(t)
	top, main := canvas.NewRectangle(nil), canvas.NewRectangle(nil)
	top.SetMinSize(fyne.NewSize(10, 20))
	frame := Frame(top, main, nil)
	frame.Resize(fyne.NewSize(100, 100))
	top.SetMinSize(fyne.NewSize(10, 60))
	frame.MinSize()
	if main.Position().Y != 60 || main.Size().Height != 40 {
		t.Errorf("the main part is at %v with %v", main.Position(), main.Size())
	}
}
