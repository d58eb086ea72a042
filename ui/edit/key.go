package edit

import (
	"cmp"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/kit"
)

// Delete deletes keys as one change.
func (a *Actions) Delete(names ...string) {
	if len(names) == 1 {
		a.writeIntent(providers.Intent{Op: providers.OpDelete, Key: names[0]}, nil)
		return
	}
	a.deleteKeys(providers.Selection{Keys: names}, nil)
}

// Rename asks for a key's new name.
func (a *Actions) Rename(key inventory.Key) { a.askName("Rename", providers.EditRename, key) }

// Duplicate asks for the name of a key's copy.
func (a *Actions) Duplicate(key inventory.Key) { a.askName("Duplicate", providers.EditDuplicate, key) }

func (a *Actions) askName(verb string, kind providers.EditKind, key inventory.Key) {
	form := a.newForm(verb+" "+shortName(key.Name), providers.Edit{Kind: kind, Key: key, Name: key.Name})
	form.addBytes("New name", &form.edit.Name, form.submit)
	form.opens = &form.edit.Name
	form.show(verb)
}

// SetExpiry asks for the expiry of a key, or of the hash field in row if that is not nil.
func (a *Actions) SetExpiry(key inventory.Key, row []providers.Cell) {
	name := key.Name
	if row != nil {
		name = row[0].Text
	}
	form := a.newForm("Expiry of "+shortName(name), providers.Edit{Kind: providers.EditExpiry, Key: key, Row: row})
	form.dialog.Width = 36
	form.addExpiry()
	form.show("Set")
}

// NewKey asks for a key to add, whose name starts with a prefix.
func (a *Actions) NewKey(prefix string) {
	if !a.env.Conn.Can.Edit {
		a.editInConsole(cmp.Or(prefix, "prefix:")+"new", providers.Text("value"))
		return
	}
	a.askNewKey(providers.Edit{Kind: providers.EditCreate, Key: inventory.Key{Name: prefix, Type: inventory.TypeString}})
}

func (a *Actions) askNewKey(edit providers.Edit) {
	form := a.newForm("New key", edit)
	form.addBytes("Name", &form.edit.Key.Name, form.submit)
	var names []string
	for _, valueType := range a.env.Conn.Can.Types {
		names = append(names, string(valueType))
	}
	types := kit.NewSelect(names, string(edit.Type))
	// Each type has fields of its own, so the form is made again with what was typed.
	types.OnChanged = func(name string) {
		_ = form.read() // a field that cannot be read starts empty
		form.dialog.Close()
		form.edit.Type = inventory.ValueType(name)
		a.askNewKey(form.edit)
	}
	form.fields = append(form.fields, kit.NewField("Type", types))
	form.addElement(explorer.EditedJSON{})
	form.addExpiry()
	form.opens = &form.edit.Key.Name
	form.show("Create")
}
