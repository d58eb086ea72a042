package ui

import (
	"cmp"
	"slices"

	"keyplan/explorer"
	"keyplan/internal/texts"
	"keyplan/internal/workbench"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/jobs"
	"keyplan/ui/kit"
)

// applyEdit turns an edit into a statement, which goes through the gate like any other.
func (t *tab) applyEdit(edit providers.Edit, from *kit.Dialog, then func()) {
	t.write("Writing", from, func(job *jobs.Job, ask workbench.Asker) (string, error) {
		return t.conn.Edit(job, edit, ask)
	}, then)
}

func shortName(name string) string { return texts.Name(explorer.Abridge(name, 60)) }

// askElement edits edit.Row, or asks for an element to add.
func (t *tab) askElement(edit providers.Edit) {
	title := "Add to "
	if edit.Kind == providers.EditReplace {
		if slices.ContainsFunc(edit.Row, providers.Cell.Partial) {
			t.tellTooLarge(edit.Key)
			return
		}
		title, edit.Value = "Edit ", workbench.EditedCell(edit.Row).Text
		if edit.Type == inventory.TypeHash || edit.Type == inventory.TypeZSet {
			edit.Name = edit.Row[0].Text
		}
	}
	jobs.Start(t.jobs, &t.opening, "", func(*jobs.Job) (explorer.EditedJSON, error) {
		return explorer.EditJSON(edit.Value, kit.MaxEditorBytes/2), nil
	},
		func(json explorer.EditedJSON, _ error) {
			form := t.newEditForm(title+shortName(edit.Key.Name), edit)
			form.addElement(json)
			form.show("Save")
		})
}

func (t *tab) askName(verb string, kind providers.EditKind, key inventory.Key) {
	form := t.newEditForm(verb+" "+shortName(key.Name), providers.Edit{Kind: kind, Key: key, Name: key.Name})
	form.addBytes("New name", &form.edit.Name, form.submit)
	form.opens = func() string { return form.edit.Name }
	form.show(verb)
}

// askExpiry sets the expiry of a key, or of the hash field in row.
func (t *tab) askExpiry(key inventory.Key, row []providers.Cell) {
	name := key.Name
	if row != nil {
		name = row[0].Text
	}
	form := t.newEditForm("Expiry of "+shortName(name), providers.Edit{Kind: providers.EditExpiry, Key: key, Row: row})
	form.dialog.Width = 36
	form.addExpiry()
	form.show("Set")
}

func (t *tab) newKey() {
	prefix := t.sidebar.selectedPrefix()
	if t.editor() == nil {
		t.editAsPut(cmp.Or(prefix, "prefix:")+"new", providers.Text("value"))
		return
	}
	t.askNewKey(providers.Edit{Kind: providers.EditCreate, Key: inventory.Key{Name: prefix, Type: inventory.TypeString}})
}

func (t *tab) askNewKey(edit providers.Edit) {
	form := t.newEditForm("New key", edit)
	form.addBytes("Name", &form.edit.Key.Name, form.submit)
	var names []string
	for _, valueType := range t.editor().EditableTypes() {
		names = append(names, string(valueType))
	}
	types := kit.NewSelect(names, string(edit.Type))
	// Each type has fields of its own, so the form is made again with what was typed.
	types.OnChanged = func(name string) {
		_ = form.read() // a field that cannot be read starts empty
		form.dialog.Close()
		form.edit.Type = inventory.ValueType(name)
		t.askNewKey(form.edit)
	}
	form.fields = append(form.fields, field("Type", types))
	form.addElement(explorer.EditedJSON{})
	form.addExpiry()
	form.opens = func() string { return form.edit.Key.Name }
	form.show("Create")
}
