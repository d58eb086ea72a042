package ui

import (
	"cmp"
	"strings"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/test"

	"keyplan/ui/kit"
)

// These find things by what is on the screen, under either of Fyne's drivers.

// visible returns what the user can see of the front dialog, or else of the window.
func (u *App) visible() []fyne.CanvasObject {
	if top := u.window.Canvas().Overlays().Top(); top != nil {
		return within(top)
	}
	return within(u.window.Content())
}

// within returns an object and all that is visible inside it.
func within(root fyne.CanvasObject) (objects []fyne.CanvasObject) {
	var walk func(fyne.CanvasObject)
	walk = func(object fyne.CanvasObject) {
		if object == nil || !object.Visible() {
			return
		}
		objects = append(objects, object)
		var children []fyne.CanvasObject
		switch parent := object.(type) {
		case *fyne.Container:
			children = parent.Objects
		case fyne.Widget:
			children = test.WidgetRenderer(parent).Objects()
		}
		for _, child := range children {
			walk(child)
		}
	}
	walk(root)
	return objects
}

func textOf(object fyne.CanvasObject) string {
	switch shown := object.(type) {
	case *canvas.Text:
		return shown.Text
	case *kit.Prose:
		return shown.Text() // whole, as its own lines are wrapped
	}
	return ""
}

// screen is all the text in view.
func (u *App) screen() string {
	var texts []string
	for _, object := range u.visible() {
		if text := textOf(object); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func allOf[T fyne.CanvasObject](objects []fyne.CanvasObject) (found []T) {
	for _, object := range objects {
		if one, ok := object.(T); ok {
			found = append(found, one)
		}
	}
	return found
}

// button is the one whose label is, or else starts with, label.
func (u *App) button(label string) (found *kit.Button) {
	name := func(button *kit.Button) string { return cmp.Or(button.Text, button.Tip, button.Name) }
	for _, button := range allOf[*kit.Button](u.visible()) {
		better := found == nil || len(name(button)) < len(name(found)) || strings.HasPrefix(button.Text, label+"  ")
		if strings.HasPrefix(name(button), label) && better {
			found = button
		}
	}
	return found
}

func (u *App) explorer() *kit.Rows { return allOf[*kit.Rows](within(u.window.Content()))[0] }

func (u *App) rowOf(id string) int { return u.current.sidebar.RowOf(id) }

// tapRow scrolls the explorer to a folder or key, and clicks it.
func (u *App) tapRow(id string) bool {
	rows, row := u.explorer(), u.rowOf(id)
	if row < 0 {
		return false
	}
	if y := rows.Below(row, 0).Y - rows.Below(rows.Top()-1, 0).Y; y <= 0 || y > rows.Size().Height {
		rows.Update(rows.Len(), rows.Selected(), row-rows.Top())
	}
	top := u.fyne.Driver().AbsolutePositionForObject(rows).Y
	rows.Tapped(&fyne.PointEvent{Position: fyne.NewPos(200, rows.Below(row, 0).Y-top-2)})
	return true
}
