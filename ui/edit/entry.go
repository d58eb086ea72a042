package edit

import (
	"slices"

	"fyne.io/fyne/v2/theme"

	"keyplan/explorer"
	"keyplan/providers"
	"keyplan/providers/inventory"
	"keyplan/ui/kit"
)

// askEntry asks for an entry to add to a stream. It starts with the fields that the others have.
func (a *Actions) askEntry(key inventory.Key, fields []string) {
	var names, values []*kit.Editor
	dialog, list := &kit.Dialog{Title: "Add to " + shortName(key.Name), Width: 50}, kit.Column()
	submit := func() {
		intent := providers.Intent{Op: providers.OpSetMembers, Key: key.Name, Type: key.Type}
		for i, value := range values {
			if value.Text() != "" {
				intent.Members, intent.Values = append(intent.Members, names[i].Text()), append(intent.Values, value.Text())
			}
		}
		if len(intent.Members) == 0 || slices.Contains(intent.Members, "") {
			dialog.Fail("Give at least one value, and a field for each value.")
			return
		}
		a.writeIntent(intent, dialog)
	}
	add := func(field string) {
		name, value := kit.NewEditor("Field", 1).Submitting(submit).With(field), kit.NewEditor("Value", 1).Submitting(submit)
		name.OnChanged, value.OnChanged = dialog.Edited, dialog.Edited
		names, values = append(names, name), append(values, value)
		list.Add(kit.Pad(2, 0, kit.Across(kit.Pad(0, 4, kit.Sized(13, 0, name)), value, nil)))
	}
	for _, field := range fields {
		if explorer.SafeToType(field, false) {
			add(field)
		}
	}
	if names == nil {
		add("")
		dialog.Focus = names[0]
	} else {
		dialog.Focus = values[0]
	}
	dialog.Changed = func() bool {
		return slices.ContainsFunc(values, func(box *kit.Editor) bool { return box.Text() != "" })
	}
	dialog.Body = kit.Column(kit.Pad(4, 2, list), kit.Note("A field without a value is left out."))
	dialog.Aside = []*kit.Button{kit.NewButton("Another field", theme.ContentAddIcon(), func() {
		add("")
		dialog.Fit()
		kit.Focus(names[len(names)-1])
	})}
	dialog.Buttons = []*kit.Button{kit.NewPrimary("Add", nil, submit)}
	a.env.Dialogs.Show(dialog)
}
