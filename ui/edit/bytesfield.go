package edit

import (
	"fyne.io/fyne/v2"

	"keyplan/explorer"
	"keyplan/ui/kit"
)

// bytesField edits any bytes. Those that are not plain text are edited as escapes.
type bytesField struct {
	root    fyne.CanvasObject
	box     *kit.Editor
	escapes *kit.Check
}

// newBytesField returns a field for one line, in which Enter calls submit, or with nil for many.
func newBytesField(value string, submit func()) *bytesField {
	multiline := submit == nil
	f := &bytesField{escapes: kit.NewCheck(`\x escapes`, !explorer.SafeToType(value, multiline))}
	if multiline {
		f.box = kit.NewEditor("", 10)
		f.root = f.box
	} else {
		f.box = kit.NewEditor("", 1).Submitting(submit)
		f.root = kit.Beside(f.box, f.escapes)
	}
	if f.escapes.Checked {
		value = explorer.ToEscapes(value)
	}
	f.box.With(value)
	f.escapes.OnChanged = func(on bool) {
		if on {
			f.box.With(explorer.ToEscapes(f.box.Text()))
		} else if plain, err := explorer.FromEscapes(f.box.Text()); err == nil && explorer.SafeToType(plain, multiline) {
			f.box.With(plain)
		} else {
			f.escapes.Checked = true
			f.escapes.Refresh()
		}
	}
	return f
}

func (f *bytesField) value() (string, error) {
	if f.escapes.Checked {
		return explorer.FromEscapes(f.box.Text())
	}
	return f.box.Text(), nil
}
