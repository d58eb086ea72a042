package kit

import (
	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/theme"
	"fyne.io/fyne/v2/widget"

	"keyplan/ui/guard"
)

// NewMenuButton returns a button that drops a menu down.
func NewMenuButton(label string, items func() []*fyne.MenuItem) *Button {
	button := NewQuiet(label, theme.MenuDropDownIcon(), nil)
	button.IconPlacement = widget.ButtonIconTrailingText
	button.OnTapped = func() { DropDown(button, items()) }
	return button
}

// DropDown pops a menu up below an object.
func DropDown(from fyne.CanvasObject, items []*fyne.MenuItem) {
	ShowMenu(from, fyne.CurrentApp().Driver().AbsolutePositionForObject(from).AddXY(0, from.Size().Height), items)
}

// ShowMenu pops a menu up at a place in the window.
func ShowMenu(over fyne.CanvasObject, at fyne.Position, items []*fyne.MenuItem) {
	items = Tidy(items)
	if len(items) > 0 {
		guardItems(items)
		widget.ShowPopUpMenuAtPosition(fyne.NewMenu("", items...), canvasOf(over), at)
	}
}

// Tidy leaves out the separators that part nothing.
func Tidy(items []*fyne.MenuItem) (tidy []*fyne.MenuItem) {
	for i, item := range items {
		parts := len(tidy) > 0 && i+1 < len(items) && !items[i+1].IsSeparator
		if !item.IsSeparator || parts {
			tidy = append(tidy, item)
		}
	}
	return tidy
}

func guardItems(items []*fyne.MenuItem) {
	for _, item := range items {
		if item.Action != nil {
			item.Action = guard.Func(item.Action)
		}
		if item.ChildMenu != nil {
			guardItems(item.ChildMenu.Items)
		}
	}
}

// Choice returns a menu item with a tick.
func Choice(label string, chosen bool, action func()) *fyne.MenuItem {
	return &fyne.MenuItem{Label: label, Checked: chosen, Action: action}
}
