package viewer

import (
	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// finder is the box that finds text in a view. Enter and the arrows go from line to line.
type finder struct {
	root  *fyne.Container
	box   *kit.Entry
	count *kit.Line

	text *Text
	slot jobs.Slot
	// lines hold the text, and at is the one of them that is marked.
	lines []int
	at    int
}

func newFinder(text *Text, onEscape func()) *finder {
	f := &finder{text: text, box: kit.NewEntry("Find in value…"), count: kit.NewWord("", kit.Caption, kit.Muted)}
	f.root = kit.Hidden(kit.Pad(2, 8, kit.Beside(f.box, f.count)))
	f.box.OnChanged, f.box.OnSubmitted = func(string) { f.search() }, func(string) { f.step(1) }
	f.box.OnKey = func(event *fyne.KeyEvent) bool {
		switch event.Name {
		case fyne.KeyEscape:
			onEscape()
		case fyne.KeyDown:
			f.step(1)
		case fyne.KeyUp:
			f.step(-1)
		default:
			return false
		}
		return true
	}
	return f
}

func (f *finder) search() {
	document, wanted := f.text.document, f.box.Text
	if wanted == "" && f.text.found == "" {
		return
	}
	f.text.found, f.lines = wanted, nil
	work := func(*jobs.Job) ([]int, error) { return document.Find(wanted), nil }
	jobs.Start(f.text.group, &f.slot, "", work, func(lines []int, _ error) {
		f.lines, f.at = lines, 0
		f.step(0)
	})
}

func (f *finder) step(by int) {
	var count string
	if n := len(f.lines); n > 0 {
		f.at = (f.at + by + n) % n
		count = explorer.Number(int64(f.at+1)) + " of " + explorer.Number(int64(n))
		f.text.mark(f.lines[f.at])
	} else {
		if f.box.Text != "" {
			count = "Not found"
		}
		f.text.marked = -1
		f.text.Rows.Refresh()
	}
	f.count.Set(count)
	f.root.Refresh()
}
