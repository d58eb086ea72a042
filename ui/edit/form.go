package edit

import (
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"

	"keyplan/explorer"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/decode"
	"keyplan/providers/inventory"
	"keyplan/ui/kit"
)

// form is a dialog whose fields fill in an edit.
type form struct {
	actions *Actions
	dialog  *kit.Dialog
	edit    providers.Edit
	fields  []kit.Field
	// readers each move one field into edit.
	readers []func() error
	// opens, if set, points to the name of the key to show after the edit.
	opens   *string
	changed bool
	// multiline says that Enter adds a line in one of the fields.
	multiline bool
}

func (a *Actions) newForm(title string, edit providers.Edit) *form {
	f := &form{actions: a, edit: edit}
	f.dialog = &kit.Dialog{
		Title: title, Width: 50, Actions: map[string]func(){"Run": f.submit}, Changed: func() bool { return f.changed },
	}
	return f
}

func (f *form) add(label string, root fyne.CanvasObject, box *kit.Editor, read func() error) {
	box.OnOverflow = func(string) {
		f.dialog.Fail("That is too much to edit here. Use Load Value from File in the Key menu.")
	}
	box.OnChanged = func() { f.changed = true; f.dialog.Edited() }
	if f.dialog.Focus == nil {
		f.dialog.Focus = box
	}
	f.fields, f.readers = append(f.fields, kit.NewField(label, root)), append(f.readers, read)
}

// addBytes adds a field that starts with *into and is read back into it. submit is as in [newBytesField].
func (f *form) addBytes(label string, into *string, submit func()) {
	input := newBytesField(*into, submit)
	if submit == nil {
		input.root = f.withFind(input.box, input.escapes)
	}
	f.add(label, input.root, input.box, func() (err error) {
		*into, err = input.value()
		return err
	})
}

// withFind puts an option below a large editor, and a box that finds text in a long value.
func (f *form) withFind(box *kit.Editor, option *kit.Check) fyne.CanvasObject {
	f.multiline = true
	find := kit.NewEntry("Find…")
	look := func(again bool) {
		f.dialog.Edited()
		if !box.Find(find.Text, again) {
			f.dialog.Fail(shortName(find.Text) + " is not in the value. Letter case counts.")
		}
	}
	find.OnChanged, find.OnSubmitted = func(string) { look(false) }, func(string) { look(true) }
	find.OnKey = func(event *fyne.KeyEvent) bool {
		if event.Name == fyne.KeyEscape {
			kit.Focus(box)
		}
		return event.Name == fyne.KeyEscape
	}
	below := container.NewHBox(option)
	if box.Text() != "" {
		below.Objects = append(below.Objects, layout.NewSpacer(), kit.Sized(14, 0, find))
		f.dialog.Actions["Filter"] = func() { kit.Focus(find); find.SelectAll() }
	}
	return container.NewBorder(nil, below, nil, nil, box)
}

func (f *form) addExpiry() {
	box := kit.NewEditor("never; or 90s, 15m, 2h, 7d", 1).Submitting(f.submit)
	f.add("Expires in", box, box, func() (err error) {
		f.edit.TTL, err = explorer.ParseTTL(box.Text())
		return err
	})
}

// addElement adds the fields of one element of the edit's type. json is its value, if that is JSON.
func (f *form) addElement(json explorer.EditedJSON) {
	name, value := "", "Value"
	switch f.edit.Type {
	case inventory.TypeHash, inventory.TypeStream:
		name = "Field"
	case inventory.TypeSet:
		value = "Member"
	case inventory.TypeZSet:
		name, value = "Member", "Score"
	}
	if name != "" && f.edit.Kind == providers.EditReplace {
		label := explorer.Label(decode.Name(f.edit.Name))
		f.fields = append(f.fields, kit.NewField(name, kit.NewName(label, kit.Mono, kit.Ink)))
	} else if name != "" {
		f.addBytes(name, &f.edit.Name, f.submit)
	}
	switch {
	case value == "Score":
		box := kit.NewEditor("a number", 1).Submitting(f.submit).With(f.edit.Value)
		f.add(value, box, box, func() error {
			f.edit.Value = strings.TrimSpace(box.Text())
			return nil
		})
	case value == "Member":
		f.addBytes(value, &f.edit.Value, f.submit)
	case json.Text != "":
		f.addJSON(json)
	default:
		f.addBytes(value, &f.edit.Value, nil)
	}
}

// addPacking says how the value is stored, and packs what the fields before it have read.
func (f *form) addPacking(value explorer.EditedValue) {
	if value.Note != "" {
		f.fields = append(f.fields, kit.NewField("Format", kit.NewLine(value.Note, kit.Body, kit.Muted)))
	}
	f.readers = append(f.readers, func() (err error) {
		f.edit.Value, err = value.Pack(f.edit.Value)
		return err
	})
}

// addJSON edits a value that is JSON, and keeps it so.
func (f *form) addJSON(json explorer.EditedJSON) {
	box := kit.NewEditor("", 16).With(json.Text)
	anything := kit.NewCheck("Store the text as it stands, JSON or not", false)
	box.Replace(json.Text, 0)
	f.add("JSON", f.withFind(box, anything), box, func() error {
		if anything.Checked {
			f.edit.Value = box.Text()
			return nil
		}
		value, mistake, err := json.Stored(box.Text())
		if err != nil {
			box.Replace(box.Text(), mistake)
			kit.Focus(box)
		}
		f.edit.Value = value
		return err
	})
}

func (f *form) show(verb string) {
	f.dialog.Body = kit.Pad(4, 2, kit.Form(f.submit, f.fields...))
	if f.multiline {
		verb += "   " + kit.RunKeys.String()
	}
	f.dialog.Buttons = []*kit.Button{kit.NewPrimary(verb, nil, f.submit)}
	f.actions.env.Dialogs.Show(f.dialog)
}

func (f *form) read() error {
	for _, read := range f.readers {
		if err := read(); err != nil {
			return err
		}
	}
	return nil
}

func (f *form) submit() {
	if err := f.read(); err != nil {
		f.dialog.Fail(workbench.Message(err))
		return
	}
	request := write{label: "Writing", from: f.dialog, work: f.actions.editing(f.edit)}
	if f.opens != nil {
		request.opens = f.actions.env.Conn.KeyDocument(*f.opens)
	}
	f.actions.start(request)
}
