package viewer

import (
	"fyne.io/fyne/v2"

	"keyplan/explorer/view"
	"keyplan/providers/decode"
	"keyplan/ui/kit"
)

const autoLabel = "Auto"

// submenus part [view.Formats], which would not fit a screen. Each is named by its first format.
var submenus = map[decode.Format]string{
	decode.Java: "Objects of a Language", decode.BSON: "Data Formats",
	decode.Gzip: "Compressed or Packed", decode.Latin1: "Text Encodings",
}

func (v *Value) formatItems() []*fyne.MenuItem {
	item := func(label string, format decode.Format) *fyne.MenuItem {
		chosen := v.choice.Format == format && v.choice.Schema == ""
		return kit.Choice(label, chosen, func() { v.choose(decode.Choice{Format: format}) })
	}
	top := fyne.NewMenu("", item(autoLabel, ""))
	menu := top
	for _, format := range view.Formats() {
		if title, starts := submenus[format]; starts {
			menu = fyne.NewMenu("")
			top.Items = append(top.Items, &fyne.MenuItem{Label: title, ChildMenu: menu})
		}
		menu.Items = append(menu.Items, item(string(format), format))
		if format == decode.Protobuf && v.AskSchema != nil {
			ask := func() { v.AskSchema(v.choose) }
			menu.Items = append(menu.Items, kit.Choice("Protobuf with .proto…", v.choice.Schema != "", ask))
		}
	}
	return top.Items
}
