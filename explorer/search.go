package explorer

import (
	"strings"

	"keyplan/providers"
	"keyplan/providers/inventory"
)

// FilterMode is how the text of the filter box is read.
type FilterMode string

// The modes, named as the window shows them.
const (
	// Wildcard takes * for any text and everything else literally. Without a *,
	// the text may stand anywhere in the name.
	Wildcard FilterMode = "Text, * for anything"
	Exact    FilterMode = "Literal text"
	Glob     FilterMode = "Redis pattern"
)

// Filter reads what was typed into the filter box.
func Filter(text string, mode FilterMode, valueType inventory.ValueType) providers.KeyFilter {
	filter := providers.KeyFilter{Text: text, Pattern: mode == Glob && text != "", Type: valueType}
	if mode == Wildcard && strings.Contains(text, "*") {
		parts := strings.Split(text, "*")
		for i, part := range parts {
			parts[i] = inventory.EscapeGlob(part)
		}
		filter.Text, filter.Pattern = strings.Join(parts, "*"), true
	}
	return filter
}
