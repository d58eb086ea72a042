package viewer

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/explorer/view"
	"keyplan/providers"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

const autoFormat = "Auto"

// Value shows one value in a format of the user's choice. Every engine shares it.
type Value struct {
	Root    *fyne.Container
	Text    *Text
	Caption *kit.Line

	formats *kit.Select
	cell    providers.Cell
	title   string
}

// NewValue returns an empty view. copying is told of a cell that goes to the clipboard.
func NewValue(group *jobs.Group, copying func(...providers.Cell)) *Value {
	v := &Value{Text: NewText(group), Caption: kit.NewLine("", kit.Caption, kit.Muted)}
	options := []string{autoFormat}
	for _, format := range view.Formats {
		options = append(options, string(format))
	}
	v.formats = kit.NewSelect(options, autoFormat)
	v.formats.OnChanged = func(string) { v.render(true) }
	remark := kit.Note("")
	v.Text.onRendered = func() {
		note := v.Text.document.Note
		if v.cell.Partial() {
			shown := explorer.Size(int64(len(v.cell.Text)))
			note = "Preview: the first " + shown + " of " + explorer.Size(v.cell.Size) + ". " + note
		}
		remark.Set(note)
		kit.Relayout(v.Root)
	}
	v.Text.Rows.OnCopy = func() string { copying(v.cell); return v.Text.document.Text }
	copyButton := kit.NewQuiet("", theme.ContentCopyIcon(), func() { kit.Copy(v.Text.Rows.OnCopy()) })
	v.Root = kit.Frame(kit.Column(kit.Pad(2, 4, kit.Beside(v.Caption, v.formats, copyButton)), remark), v.Text.Rows, nil)
	return v
}

// Cell is what is shown.
func (v *Value) Cell() providers.Cell { return v.cell }

// Show shows a cell. The same title keeps the place in it.
func (v *Value) Show(title string, cell providers.Cell) {
	if title == v.title && cell == v.cell {
		return
	}
	fromTop := title != v.title
	v.title, v.cell = title, cell
	caption := title
	if cell.Kind != providers.KindNull {
		caption = strings.TrimPrefix(title+", ", ", ") + explorer.Size(max(cell.Size, int64(len(cell.Text))))
	}
	v.Caption.Set(caption)
	v.render(fromTop)
}

func (v *Value) render(fromTop bool) {
	cell, chosen := v.cell, v.formats.Selected
	v.Text.layOut(func(width int) *view.Document {
		switch {
		case cell.Text == "":
			document := view.Lines("", width)
			document.Note = "Empty: a value of 0 bytes."
			if cell.Kind == providers.KindNull {
				document.Note = "No value."
			}
			return document
		case chosen == autoFormat:
			return view.Auto(cell.Text, width)
		}
		return view.Forgiving(cell.Text, view.Format(chosen), width)
	}, fromTop)
}
