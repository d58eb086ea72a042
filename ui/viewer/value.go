package viewer

import (
	"cmp"
	"strings"
	"sync"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/explorer/view"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// Choices remembers the format that the user chose for keys of one shape.
type Choices interface {
	FormatOf(key string) decode.Choice
	ChooseFormat(key string, choice decode.Choice)
}

// Value shows one value in a format of the user's choice. Every engine shares it.
type Value struct {
	Root    *fyne.Container
	Text    *Text
	Caption *kit.Line

	// Choices, AskSchema and OnColumn may be nil.
	Choices   Choices
	AskSchema func(use func(decode.Choice))
	// OnColumn makes a column of the member at a path such as $.a.b.
	OnColumn func(path string)

	formats *kit.Button
	bytes   *kit.Button
	remark  *kit.Prose
	finder  *finder
	body    *kit.Holder

	key, title string
	cell       providers.Cell
	choice     decode.Choice
	// showsBytes sets the choice aside until another value is shown.
	showsBytes bool
	// content decodes the cell when it is first called, which is in the background.
	content func() *view.Content
}

// NewValue returns an empty view. copying is told of a cell that goes to the clipboard.
func NewValue(group *jobs.Group, copying func(...providers.Cell)) *Value {
	v := &Value{
		Text: NewText(group), Caption: kit.NewLine("", kit.Caption, kit.Muted), remark: kit.Note(""), body: kit.NewHolder(),
	}
	v.formats = kit.NewMenuButton(autoLabel, v.formatItems)
	v.formats.Tip = "Format"
	v.bytes = kit.Hidden(kit.NewQuiet("Bytes", nil, func() { v.showsBytes = !v.showsBytes; v.read(true) }))
	v.finder = newFinder(v.Text, v.closeFind)
	v.Text.onRendered = v.rendered
	v.Text.Rows.OnCopy = func() string { copying(v.cell); return v.Text.document.Text }
	v.Text.Rows.OnTap = func(row int, _ float32) { v.toggleFold(row) }
	v.Text.Rows.OnMenu = func(row int, at fyne.Position) { kit.ShowMenu(v.Text.Rows, at, v.menu(row, copying)) }
	v.body.Set(v.Text.Rows)
	tools := kit.Beside(v.Caption, v.bytes, v.formats, kit.NewIconButton("Find in Value", theme.SearchIcon(), v.Find),
		kit.NewIconButton("Copy Value", theme.ContentCopyIcon(), func() { kit.Copy(v.Text.Rows.OnCopy()) }))
	v.Root = kit.Frame(kit.Column(kit.Pad(2, 4, tools), v.finder.root, v.remark), v.body.Container, nil)
	return v
}

// Cell is what is shown.
func (v *Value) Cell() providers.Cell { return v.cell }

// Show shows a cell that belongs to no key. The same title keeps the place in it.
func (v *Value) Show(title string, cell providers.Cell) { v.ShowKey("", title, cell) }

// ShowKey is [Value.Show] for a key's value or element, in the format that was chosen for such keys.
func (v *Value) ShowKey(key, title string, cell providers.Cell) {
	another := key != v.key || title != v.title
	if !another && cell == v.cell {
		return
	}
	if key != v.key {
		v.choice = decode.Choice{}
	}
	if key != "" && v.Choices != nil {
		v.choice = v.Choices.FormatOf(key)
	}
	v.key, v.title, v.cell, v.showsBytes = key, title, cell, v.showsBytes && !another
	caption := title
	if cell.Kind != providers.KindNull {
		caption = strings.TrimPrefix(title+", ", ", ") + explorer.Size(max(cell.Size, int64(len(cell.Text))))
	}
	v.Caption.Set(caption)
	v.read(another)
}

func (v *Value) choose(choice decode.Choice) {
	v.choice, v.showsBytes = choice, false
	if v.key != "" && v.Choices != nil {
		v.Choices.ChooseFormat(v.key, choice)
	}
	v.read(true)
}

func (v *Value) read(fromTop bool) {
	cell, choice := v.cell, v.choice
	if v.showsBytes || cell.Text == "" {
		choice = decode.Choice{Format: view.Hex}
	}
	v.content = sync.OnceValue(func() *view.Content { return view.Read(cell.Text, choice, cell.Partial()) })
	if label := cmp.Or(string(v.choice.Format), autoLabel); label != v.formats.Text {
		v.formats.SetText(label)
		v.Root.Refresh()
	}
	v.layOut(nil, fromTop)
}

func (v *Value) layOut(folds view.Folds, fromTop bool) {
	content := v.content
	v.Text.folds = folds
	v.Text.layOut(func(width int) *view.Document { return content().Document(width, folds) }, fromTop)
}

func (v *Value) rendered() {
	content, note := v.content(), v.Text.document.Note
	switch {
	case v.cell.Kind == providers.KindNull:
		note = "No value."
	case v.cell.Text == "":
		note = "Empty: a value of 0 bytes."
	case v.cell.Partial():
		shown := explorer.Size(int64(len(v.cell.Text)))
		note = "Preview: the first " + shown + " of " + explorer.Size(v.cell.Size) + ". " + note
	}
	v.remark.Set(note)
	label := "Bytes"
	if v.showsBytes {
		label = "Decoded"
	}
	v.bytes.SetText(label)
	kit.SetVisible(v.bytes, content.Decoded || v.showsBytes)
	if content.Image == nil {
		v.body.Set(v.Text.Rows)
	} else {
		v.body.Set(kit.Pad(8, 8, newPicture(content.Image)))
	}
	kit.Relayout(v.Root)
	v.finder.search()
}

// Find puts the focus in a box that finds text in the value. It unfolds all of it.
func (v *Value) Find() {
	if len(v.Text.folds) > 0 {
		v.layOut(nil, false)
	}
	v.finder.root.Show()
	kit.Relayout(v.Root)
	kit.Focus(v.finder.box)
	v.finder.box.SelectAll()
}

func (v *Value) closeFind() {
	v.finder.box.SetText("")
	v.finder.root.Hide()
	kit.Relayout(v.Root)
	kit.Focus(v.Text.Rows)
}
