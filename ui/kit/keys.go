package kit

import (
	"cmp"

	"fyne.io/fyne/v2"
)

// Keys is a key and the modifiers that are held with it. The zero value is no shortcut.
type Keys struct {
	Key      fyne.KeyName
	Modifier fyne.KeyModifier
}

var modifierNames = []struct {
	modifier fyne.KeyModifier
	name     string
}{
	{fyne.KeyModifierControl, "Ctrl"}, {fyne.KeyModifierSuper, "Cmd"},
	{fyne.KeyModifierAlt, "Alt"}, {fyne.KeyModifierShift, "Shift"},
}

var keyNames = map[fyne.KeyName]string{
	fyne.KeyReturn: "Enter", fyne.KeyEscape: "Esc",
	fyne.KeyPageDown: "PgDn", fyne.KeyPageUp: "PgUp",
}

// String spells the keys: "Ctrl+Enter".
func (k Keys) String() (text string) {
	for _, held := range modifierNames {
		if k.Modifier&held.modifier != 0 {
			text += held.name + "+"
		}
	}
	return text + cmp.Or(keyNames[k.Key], string(k.Key))
}

// RunKeys run a statement, or submit a form.
var RunKeys = Keys{Key: fyne.KeyReturn, Modifier: fyne.KeyModifierShortcutDefault}
